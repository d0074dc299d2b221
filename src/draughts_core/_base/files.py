"""Writing files so that nothing is lost: not by a failure, a signal or a short write."""

import contextlib
import errno
import io
import itertools
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from draughts_core._base import signals


def write_all(file: IO[Any] | io.RawIOBase, data: bytes) -> None:
    """Write every byte. An unbuffered file may take only some at a time."""
    while data:
        written = file.write(data)
        if written is None and not isinstance(file, io.RawIOBase):
            return  # an object that does not count
        if not written:
            raise OSError(errno.EIO, "the file takes no more bytes")
        data = data[written:]


def append_whole(path: str | os.PathLike[str], data: bytes, *, gap: bytes) -> None:
    """Add all of the data to a file or none of it, with a gap after what is there."""
    with signals.deferred(), Path(path).open("ab", buffering=0) as file:
        size = file.tell()
        try:
            write_all(file, gap + data if size else data)
            os.fsync(file.fileno())  # some disks tell only now that they are full
        except OSError:
            file.truncate(size)
            raise


def watch(path: str | os.PathLike[str]) -> Callable[[], None]:
    """Return a function that raises OSError if a file is no longer as it is now."""
    before = _fingerprint(Path(path))

    def require_unchanged() -> None:
        if _fingerprint(Path(path)) != before:
            cause = "something else changed it meanwhile, so it is left alone; try again"
            raise OSError(errno.EBUSY, cause, os.fspath(path))

    return require_unchanged


def _fingerprint(path: Path) -> tuple[object, ...] | None:
    """Time stamps are too coarse to show every edit, and content hides one that was undone."""
    import hashlib  # slow to load, and most runs replace nothing

    if not path.is_file():
        return None
    digest = None
    with contextlib.suppress(PermissionError), path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").digest()
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, digest


def keep_original(path: str | os.PathLike[str]) -> Path:
    """Copy a file to a new name beside it, and return that name."""
    for number in itertools.count():
        kept = Path(f"{os.fspath(path)}.orig{number or ''}")
        if not os.path.lexists(kept):
            break
    with replacing(kept, like=path) as copy, Path(path).open("rb") as original:
        shutil.copyfileobj(original, copy)
    return kept


@contextlib.contextmanager
def replacing(
    path: str | os.PathLike[str],
    *,
    like: str | os.PathLike[str] | None = None,
    check: Callable[[], None] | None = None,
) -> Iterator[IO[bytes]]:
    """Open a file whose content takes the path's place once the block ends well.

    The file keeps its owner, mode, extended attributes and links, or takes those of ``like``.
    ``check`` is called at the last moment, and may raise to leave the file alone.
    """
    if Path(path).exists() and not Path(path).is_file():  # a device or a pipe
        with Path(path).open("wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))  # a link stays a link
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
    model = Path(like or target)
    draft = target.with_name(f".draughts-{os.urandom(16).hex()}.tmp")
    with signals.unwinding():
        try:
            with draft.open("xb") as file:
                has_same_owner = not model.exists() or _copy_metadata(model, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            if check:
                check()
            if target.exists() and (target.stat().st_nlink > 1 or not has_same_owner):
                _overwrite(draft, target)
            else:
                draft.replace(target)
        except OSError as error:
            if error.filename in (None, str(draft)):
                error.filename, error.filename2 = os.fspath(path), None
            raise
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()


def _copy_metadata(model: Path, draft: Path) -> bool:
    """Copy what is known about a file, and tell whether its owner could be copied too."""
    old = model.stat()
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.chown(draft, old.st_uid, old.st_gid)
    shutil.copystat(model, draft)
    os.utime(draft)
    return (draft.stat().st_uid, draft.stat().st_gid) == (old.st_uid, old.st_gid)


def _overwrite(draft: Path, target: Path) -> None:
    """Put new content into the same file, which alone keeps its hard links and its owner."""
    size = target.stat().st_size
    with signals.deferred():
        # What goes past the old end is written first, so that a full disk changes nothing.
        try:
            _copy_from(size, draft, target)
        except OSError:
            os.truncate(target, size)
            raise
        try:
            _copy_from(0, draft, target)
        except OSError as error:
            rescued = draft.rename(draft.with_suffix(".rescued"))
            raise OSError(error.errno, f"{error.strerror}; its games are in {rescued}") from None


def _copy_from(offset: int, draft: Path, target: Path) -> None:
    with draft.open("rb") as new, target.open("r+b") as old:
        new.seek(offset)
        old.seek(offset)
        shutil.copyfileobj(new, old)
        old.truncate()
        os.fsync(old.fileno())
