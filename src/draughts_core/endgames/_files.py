"""The file of one balance of pieces. docs/endgames.md gives the format."""

import json
import os
import sys
import threading
import weakref
import zlib
from array import array
from collections.abc import Sequence
from pathlib import Path

from draughts_core import DraughtsError, Rules
from draughts_core._base.errors import require_saved, stored
from draughts_core._base.files import replacing
from draughts_core._base.public import exported_from
from draughts_core._core.compiled import compiled
from draughts_core._core.rules import options_to_data, stored_rules
from draughts_core.endgames._places import (
    MOST_PIECES,
    Material,
    balances,
    either_way,
    entries,
    name_of,
    rules_of_tables,
)

SUFFIX = ".endgame"
_VERSION = 1
_MAGIC = b"draughts_core endgame table\n"
_KEYS = ("version", "rules", "options", "material", "width")
_LONGEST_HEADER = 1024
_BLOCK, _CHECK = 512, 4
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)


@exported_from("draughts_core.endgames")
class TableError(DraughtsError):
    """A file of the tables is missing, damaged, or made for other rules."""


class DamagedError(TableError):
    """A file that building again would mend."""

    def __init__(self, path: Path, cause: object) -> None:
        self.fault = f"{path} is damaged: {cause}"
        super().__init__(f"{self.fault}; build the tables again to mend it")

    def __reduce__(self) -> tuple[type[TableError], tuple[str]]:
        return TableError, (str(self),)


def path_of(folder: Path, material: Material) -> Path:
    """Return the file that holds a material."""
    return folder / (name_of(either_way(material)[0]) + SUFFIX)


def size_of(data_bytes: int) -> int:
    """Return the size of some values with their checksums."""
    return data_bytes + -(-data_bytes // _BLOCK) * _CHECK


def write_table(
    folder: Path, rules: Rules, balance: Material, values: "Sequence[array[int]]"
) -> None:
    """Write a balance's values, in one byte each if they all fit."""
    for part in values if sys.byteorder == "big" else ():
        part.byteswap()
    parts = [memoryview(part).cast("B") for part in values]
    is_narrow = all(bytes(part[1::2]).count(0) == len(part) // 2 for part in parts)
    data = memoryview(b"".join(bytes(part[::2]) if is_narrow else part for part in parts))
    facts = (
        _VERSION,
        rules.name,
        options_to_data(compiled(rules).house_rules),
        name_of(balance),
        2 - is_narrow,
    )
    header = _MAGIC + json.dumps(dict(zip(_KEYS, facts, strict=True))).encode() + b"\n"
    seed = zlib.crc32(header)
    with replacing(path_of(folder, balance)) as file:
        file.write(header + seed.to_bytes(_CHECK, "little"))
        for number, start in enumerate(range(0, len(data), _BLOCK)):
            file.write(block := data[start : start + _BLOCK])
            file.write(_checksum(block, seed, number))


def _checksum(block: bytes | memoryview, seed: int, number: int) -> bytes:
    """A block from another place, or from another file, fails too."""
    return zlib.crc32(block, seed + number & 0xFFFFFFFF).to_bytes(_CHECK, "little")


class _Descriptor:
    """An open file that closes with its last user, so never under a thread that is reading."""

    def __init__(self, path: Path) -> None:
        self.number = os.open(path, _OPEN_FLAGS)
        weakref.finalize(self, os.close, self.number)


class TableFile:
    """A file whose header has been checked. Each block is checked whenever it is read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            magic, line, check = (
                file.read(len(_MAGIC)),
                file.readline(_LONGEST_HEADER),
                file.read(_CHECK),
            )
            self._start, size = file.tell(), os.fstat(file.fileno()).st_size
        self._seed = zlib.crc32(magic + line)
        if magic != _MAGIC:
            raise DamagedError(path, "it does not begin as an endgame table does")
        if check != self._seed.to_bytes(_CHECK, "little"):
            raise DamagedError(path, "its header fails its checksum")
        try:
            self.rules, self.balance, self._width = _read_header(line)
        except (ValueError, TypeError, RecursionError) as cause:
            raise TableError(f"{path} cannot be read: {cause}") from None
        if path_of(path.parent, self.balance) != path:
            raise DamagedError(path, f"it holds {name_of(self.balance)}")
        #: Where each material's values begin and end.
        self.spans: dict[Material, tuple[int, int]] = {}
        end = 0
        for material in either_way(self.balance):
            self.spans[material] = end, (end := end + entries(self.rules, material) * self._width)
        if size != (right := self._start + size_of(end)):
            raise DamagedError(path, f"it has {size:,} bytes, not {right:,}")
        self._open: _Descriptor | None = None

    def value(self, material: Material, index: int) -> int:
        """Return one value."""
        number, at = divmod(self.spans[material][0] + index * self._width, _BLOCK)
        block = self._block(number)
        return block[at] if self._width == 1 else block[at] | block[at + 1] << 8

    def values(self, material: Material) -> bytes:
        """Return all of one material's values."""
        start, end = self.spans[material]
        blocks = map(self._block, range(start // _BLOCK, -(-end // _BLOCK)))
        return b"".join(blocks)[start % _BLOCK :][: end - start]

    def close(self) -> None:
        """Let go of the file, until it is next read."""
        self._open = None

    def _block(self, number: int) -> bytes:
        descriptor = self._open = self._open or _Descriptor(self.path)
        at = number * (_BLOCK + _CHECK)
        read = _read_at(descriptor.number, _BLOCK + _CHECK, self._start + at)
        block = read[:-_CHECK]
        if not block or read[-_CHECK:] != _checksum(block, self._seed, number):
            raise DamagedError(
                self.path, f"the block at byte {self._start + at:,} fails its checksum"
            )
        return block


def _read_header(line: bytes) -> tuple[Rules, Material, int]:
    facts = json.loads(line)
    require_saved("table", facts, _VERSION, _KEYS)
    rules = rules_of_tables(stored_rules(facts["rules"], stored("options", facts["options"], dict)))
    pieces = sum(
        int(each) for each in stored("material", facts["material"], str) if each.isdecimal()
    )
    named = {name_of(each): each for each in balances(rules, min(pieces, MOST_PIECES))}
    if facts["material"] not in named or stored("width", facts["width"], int) not in (1, 2):
        raise DraughtsError("its material or its width is unknown")
    return rules, named[facts["material"]], facts["width"]


_seeking = threading.Lock()


def _seek_and_read(descriptor: int, size: int, at: int) -> bytes:
    with _seeking:
        os.lseek(descriptor, at, os.SEEK_SET)
        return os.read(descriptor, size)


_read_at = getattr(os, "pread", _seek_and_read)  # Windows has none
