"""Writing files so that nothing is lost: not by a failure, a signal or a short write."""

import contextlib
import errno
import io
import itertools
import os
import shutil
import signal
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def write_all(file: IO[Any] | io.RawIOBase, data: bytes) -> None:
    """Write every byte. An unbuffered file may take only some at a time."""
    while data:
        written = file.write(data)
        if written is None and not isinstance(file, io.RawIOBase):
            return  # an object that does not count
        if not written:
            raise OSError(errno.EIO, "the file takes no more bytes")
        data = data[written:]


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
    path: str | os.PathLike[str], *, like: str | os.PathLike[str] | None = None
) -> Iterator[IO[bytes]]:
    """Open a file whose content takes the path's place once the block ends well.

    The file keeps its owner, mode, extended attributes and links, or takes those of ``like``.
    """
    if Path(path).exists() and not Path(path).is_file():  # a device or a pipe
        with Path(path).open("wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))  # a link stays a link
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
    model, draft = Path(like or target), target.with_name(f".draughts-{os.urandom(16).hex()}.tmp")
    try:
        with _removed_at_the_end(draft):
            with draft.open("xb") as file:
                is_alike = not model.exists() or _make_like(draft, model)
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists() and not (is_alike and target.stat().st_nlink == 1):
                _write_over(target, draft)
            else:
                draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename, error.filename2 = os.fspath(path), None
        raise


def _make_like(draft: Path, model: Path) -> bool:
    """Copy what is known about a file, and tell whether its owner could be copied too."""
    old = model.stat()
    with contextlib.suppress(OSError, AttributeError):
        os.chown(draft, old.st_uid, old.st_gid)
    shutil.copystat(model, draft)
    os.utime(draft)
    return (draft.stat().st_uid, draft.stat().st_gid) == (old.st_uid, old.st_gid)


def _write_over(target: Path, draft: Path) -> None:
    """Put new content into the same file, which alone keeps its hard links and its owner."""
    size = target.stat().st_size
    with _signals_held(), draft.open("rb") as new, target.open("r+b", buffering=0) as old:
        # What goes past the old end is written first, so that a full disk changes nothing.
        try:
            _copy(new, old, size, draft.stat().st_size)
            os.fsync(old.fileno())
        except OSError:
            old.truncate(size)
            raise
        try:
            _copy(new, old, 0, min(size, draft.stat().st_size))
            old.truncate(draft.stat().st_size)
            os.fsync(old.fileno())
        except OSError as error:
            rescued = draft.rename(draft.with_suffix(".rescued"))
            raise OSError(error.errno, f"{error.strerror}; its games are in {rescued}") from None


def _copy(source: IO[bytes], target: IO[bytes], start: int, end: int) -> None:
    source.seek(start)
    target.seek(start)
    for at in range(start, end, 1 << 20):
        write_all(target, source.read(min(1 << 20, end - at)))


@contextlib.contextmanager
def _signals_held() -> Iterator[None]:
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, *ENDING_SIGNALS])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextlib.contextmanager
def _removed_at_the_end(draft: Path) -> Iterator[None]:
    """Remove a file when the block ends, even if a signal ends the process."""
    handlers: dict[int, Any] = {}

    def remove() -> None:
        with contextlib.suppress(OSError):
            draft.unlink()
        for number, handler in handlers.items():
            signal.signal(number, handler)

    def die(number: int, _frame: object) -> None:
        remove()
        signal.raise_signal(number)

    for number in ENDING_SIGNALS if threading.current_thread() is threading.main_thread() else ():
        handler = signal.getsignal(number)
        if handler is signal.SIG_DFL or getattr(handler, "__code__", None) is die.__code__:
            handlers[number] = signal.signal(number, die)
    try:
        yield
    finally:
        remove()
