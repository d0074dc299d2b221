"""Where PDN is kept: in folders, and in compressed files."""

import contextlib
import errno
import importlib
import io
import os
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast

from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import printable
from draughts_core.pdn._diagnostics import Code, PdnError, file_error, no_game, undecodable

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

PathOrFile: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str]

#: The module for each kind, its ending, and how its files begin.
_KINDS = (("gzip", ".gz", b"\x1f\x8b"), ("bz2", ".bz2", b"BZh"), ("lzma", ".xz", b"\xfd7zXZ\0"))
ZIP = "zipfile"
_ENDINGS = (".pdn", *(f".pdn{ending}" for _, ending, _ in _KINDS))
_HEAD = 10
_CHUNK = 1 << 16
#: The record that ends a zip: its mark, the number of members, and the size of the comment.
_ZIP_END = struct.Struct("<4s6xH8xH")
_MANY_MEMBERS = 0xFFFF  # stands for any number that the record cannot hold


class Source(NamedTuple):
    """A file or a folder to read."""

    file: PathOrFile
    #: Its name in messages, if it needs one.
    label: str | None = None
    #: Whether it was found in a folder, and not named.
    is_found: bool = False
    #: Why it cannot be read, if that is known already. It is raised in its turn.
    error: OSError | None = None

    @property
    def path(self) -> str | None:
        """Its path, unless it is an open file."""
        return os.fspath(self.file) if isinstance(self.file, str | os.PathLike) else None

    def files(self) -> list["Source"]:
        """Return itself, or for a folder all the PDN files under it."""
        if self.error or not (self.path and Path(self.path).is_dir()):
            return [self]
        try:
            return [Source(name, name, is_found=True) for name in _files_under(self.path)]
        except OSError as error:
            return [self._replace(error=error)]

    def opened(self) -> contextlib.AbstractContextManager[IO[Any]]:
        """Open it. A file that was open already is not closed."""
        if self.error:
            raise self.error
        if isinstance(self.file, str | os.PathLike):
            return open(self.file, "rb")  # noqa: PTH123  # Path would take "" for "."
        return contextlib.nullcontext(self.file)

    def is_same_file(self, other: "Source") -> bool:
        """Tell whether two are one file, by whatever names or links they are reached."""
        try:
            return os.path.samestat(_status(self.file), _status(other.file))
        except (OSError, ValueError, AttributeError):
            return False

    @contextlib.contextmanager
    def rereadable(self) -> Iterator["Source"]:
        """Give a source that can be read twice, which for a pipe is a temporary copy."""
        if self.error or (
            self.path and (Path(self.path).is_file() or not Path(self.path).exists())
        ):
            yield self
            return
        import shutil
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            with self.opened() as file, (copy := Path(folder, "copy")).open("wb") as spool:
                shutil.copyfileobj(file, spool)
            yield self._replace(file=copy)


def _status(file: PathOrFile) -> os.stat_result:
    return Path(file).stat() if isinstance(file, str | os.PathLike) else os.fstat(file.fileno())


def _files_under(name: str) -> list[str]:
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


def kind_of_file(path: str | os.PathLike[str]) -> str | None:
    """Return the module that unpacks the file at a path, if there is one and it is packed."""
    if not Path(path).is_file():
        return None
    with Path(path).open("rb") as file:
        return kind_of(file.read(_HEAD))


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
    module = importlib.import_module(kind)
    if kind == "gzip":
        return _guarded(module.open(file, "rb").read1)
    if kind == "bz2":
        return _guarded(_Streams(file, module.BZ2Decompressor).read)
    return _guarded(_Streams(file, lambda: module.LZMADecompressor(module.FORMAT_XZ)).read)


class _Streams:
    """Unpacks one stream after another.

    ``bz2.open`` and ``lzma.open`` end in silence at padding, or at a stream that starts badly.
    """

    def __init__(self, file: IO[bytes], new_decompressor: Callable[[], Any]) -> None:
        self._file, self._new_decompressor = file, new_decompressor
        self._decompressor = new_decompressor()

    def read(self, size: int) -> bytes:
        """Return some bytes, or none once the whole file is accounted for."""
        while True:
            packed = b""
            if self._decompressor.eof:
                if not (packed := self._past_padding()):
                    return b""
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input and not (packed := self._file.read(_CHUNK)):
                raise EOFError("it ends in the middle of a stream")
            data: bytes = self._decompressor.decompress(packed, size)
            if data:
                return data

    def _past_padding(self) -> bytes:
        packed: bytes = self._decompressor.unused_data.lstrip(b"\0")
        while not packed and (more := self._file.read(_CHUNK)):
            packed = more.lstrip(b"\0")
        return packed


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
        raise _damaged(printable(str(error)[:200]) or "it ends too soon") from None


def _damaged(cause: str) -> PdnError:
    return file_error(Code.DAMAGED_ARCHIVE, f"the file cannot be unpacked: {cause}")


def _in_zip(file: IO[bytes], whole: IO[bytes]) -> Iterator[tuple[str | None, IO[Any]]]:
    import shutil
    import tempfile
    import zipfile

    with contextlib.ExitStack() as stack:
        if not getattr(file, "seekable", bool)():  # a zip's index is at its end
            shutil.copyfileobj(whole, file := stack.enter_context(tempfile.TemporaryFile()))
        with _as_damage():
            archive = stack.enter_context(zipfile.ZipFile(file))
        for entry in archive.infolist():
            try:
                yield from _member(archive, entry)
            except PdnError as error:
                yield entry.filename, _failing(error)
        _require_whole_index(file, archive.infolist())
        if not any(map(_is_pdn, archive.namelist())):
            raise no_game("the zip holds no .pdn file")


def _member(archive: "ZipFile", entry: "ZipInfo") -> Iterator[tuple[str, IO[bytes]]]:
    """Yield a member of a zip if it is PDN."""
    if not _is_pdn(entry.filename):
        # Opening compares its two names: damage to the index may have changed its ending.
        with _as_damage(), contextlib.suppress(RuntimeError):  # a password, or an unknown method
            archive.open(entry).close()
        return
    with _as_damage():
        member = archive.open(entry)
    with member:
        head, rest = _peek(_guarded(member.read))
        kind = kind_of(head)
        yield entry.filename, _unpacked(rest, None if kind == ZIP else kind)


def _require_whole_index(file: IO[bytes], entries: "list[ZipInfo]") -> None:
    """``zipfile`` reads the last index that it finds, and passes over all else in silence."""
    size = file.seek(0, io.SEEK_END)
    file.seek(max(size - 2 * _CHUNK, 0))
    tail = file.read()
    end = tail[tail.rfind(b"PK\5\6", 0, len(tail) - _ZIP_END.size + 4) :]
    _, count, comment_size = _ZIP_END.unpack_from(end)
    if count != _MANY_MEMBERS and count > len(entries):
        raise _damaged(f"its index lists {len(entries):,} of its {count:,} members")
    if end[_ZIP_END.size + comment_size :].strip(b"\0 \r\n"):
        raise _damaged("something follows the end of the zip")
    if min((entry.header_offset for entry in entries), default=size - len(end)) > 0:
        file.seek(0)
        if kind_of(file.read(_HEAD)) == ZIP:
            raise _damaged("its index leaves its first part out, as when two zips are joined")
