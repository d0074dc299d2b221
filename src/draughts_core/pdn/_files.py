"""Where PDN is kept: in folders, and in compressed files."""

import contextlib
import errno
import importlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any, cast

from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import printable
from draughts_core.pdn._diagnostics import Code, PdnError, file_error, no_game, undecodable

#: The module for each kind, its ending, and how its files begin.
_KINDS = (("gzip", ".gz", b"\x1f\x8b"), ("bz2", ".bz2", b"BZh"), ("lzma", ".xz", b"\xfd7zXZ\0"))
ZIP = "zipfile"
_ENDINGS = (".pdn", *(f".pdn{ending}" for _, ending, _ in _KINDS))
_HEAD = 10


def files_in(name: str) -> list[str]:
    """Return a file's name, or those of all the PDN files under a folder."""
    if not (name and Path(name).is_dir()):
        return [name]

    def fail(error: OSError) -> None:
        raise error

    walked = os.walk(name, onerror=fail)
    paths = (str(Path(folder, file)) for folder, _, files in walked for file in files)
    if not (found := sorted(path for path in paths if _is_pdn(path) or _is_zip_of_pdn(path))):
        raise FileNotFoundError(errno.ENOENT, "no .pdn file in this folder", name)
    return found


def _is_pdn(name: str) -> bool:
    return name.lower().endswith(_ENDINGS) and not Path(name).name.startswith("._")  # macOS's notes


def _is_zip_of_pdn(name: str) -> bool:
    if not name.lower().endswith(".zip") or Path(name).name.startswith("._"):
        return False
    import zipfile

    try:
        with zipfile.ZipFile(name) as archive:
            return any(map(_is_pdn, archive.namelist()))
    except Exception:  # reading it will say what is wrong
        return True


def kind_by_name(name: str | os.PathLike[str]) -> str | None:
    """Return the module that packs a file of some name."""
    ending = Path(name).suffix.lower()
    return ZIP if ending == ".zip" else next((kind for kind, e, _ in _KINDS if e == ending), None)


def kind_of(head: bytes) -> str | None:
    """Return the module that unpacks a file which begins with some bytes."""
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        return ZIP
    kind = next((kind for kind, _, magic in _KINDS if head.startswith(magic)), None)
    return None if kind == "bz2" and head[4:6] not in (b"1A", b"\x17r") else kind


@contextlib.contextmanager
def packing(file: IO[bytes], kind: str | None) -> Iterator[IO[bytes]]:
    """Give a file that compresses what is written to it, the same way each time."""
    if kind is None:
        yield file
        return
    if kind == ZIP:
        raise DraughtsError("a zip can be read, but not written; use .gz, .bz2 or .xz")
    module = importlib.import_module(kind)
    is_gzip = kind == "gzip"
    with module.GzipFile("", "wb", 6, file, 0) if is_gzip else module.open(file, "wb") as packed:
        yield packed


def members(file: IO[Any]) -> Iterator[tuple[str | None, IO[Any]]]:
    """Yield a file unpacked, with no name, or for a zip each PDN file in it with its name."""
    head, whole = _peek(file)
    kind = kind_of(head) if isinstance(head, bytes) else None
    if kind != ZIP:
        yield None, _unpacked(whole, kind)
        return
    try:
        yield from _in_zip(file, whole)
    except PdnError as error:
        yield None, _failing(error)


def _failing(error: PdnError) -> IO[bytes]:
    """Return a file that raises when it is read, where its reader expects such errors."""

    def read(_size: int) -> bytes:
        raise error

    return cast(IO[bytes], SimpleNamespace(read=read))


def _peek(file: IO[Any]) -> tuple[Any, IO[Any]]:
    try:
        head = file.read(_HEAD)
    except UnicodeError as error:
        raise undecodable(error) from None
    while 0 < len(head) < _HEAD and (more := file.read(_HEAD - len(head))):
        head += more
    held = [head]

    def read(size: int) -> Any:
        if not held[0]:
            return file.read(size)
        data, held[0] = held[0][:size], held[0][size:]
        return data + file.read(size - len(data)) if len(data) < size else data

    return head, cast(IO[Any], SimpleNamespace(read=read))


def _unpacked(file: IO[Any], kind: str | None) -> IO[Any]:
    if kind is None:
        return file
    return _guarded(importlib.import_module(kind).open(file, "rb").read1)


def _guarded(read: Callable[[int], bytes]) -> IO[bytes]:
    def guarded(size: int) -> bytes:
        with _as_damage():
            return read(size)

    return cast(IO[bytes], SimpleNamespace(read=guarded))


@contextlib.contextmanager
def _as_damage() -> Iterator[None]:
    """Each way of packing has errors of its own. Those of the disk have a number."""
    try:
        yield
    except Exception as error:
        if isinstance(error, PdnError) or getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
        cause = printable(str(error)[:200]) or "it ends too soon"
        raise file_error(Code.DAMAGED_ARCHIVE, f"the file cannot be unpacked: {cause}") from None


def _in_zip(file: IO[bytes], whole: IO[bytes]) -> Iterator[tuple[str | None, IO[Any]]]:
    import shutil
    import tempfile
    import zipfile

    with contextlib.ExitStack() as stack:
        if not getattr(file, "seekable", bool)():  # a zip's index is at its end
            shutil.copyfileobj(whole, file := stack.enter_context(tempfile.TemporaryFile()))
        with _as_damage():
            archive = stack.enter_context(zipfile.ZipFile(file))
        if not (entries := [entry for entry in archive.infolist() if _is_pdn(entry.filename)]):
            raise no_game("the zip holds no .pdn file")
        for entry in entries:
            with _as_damage():
                member = archive.open(entry)
            with member:
                head, rest = _peek(_guarded(member.read))
                kind = kind_of(head)
                yield entry.filename, _unpacked(rest, None if kind == ZIP else kind)
