"""The tables' files. docs/endgames.md gives the format."""

import functools
import itertools
import json
import os
import threading
import weakref
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from draughts_core import DraughtsError, Rules
from draughts_core._base.errors import require_saved, stored
from draughts_core._base.files import replacing
from draughts_core._base.public import exported_from
from draughts_core._core.compiled import compiled
from draughts_core._core.options import options_to_data
from draughts_core._core.rules import stored_rules
from draughts_core._core.state import State
from draughts_core.endgames._index import (
    MAX_PIECES,
    Material,
    balances,
    either_way,
    entries,
    index_of,
    name_of,
    rules_of_tables,
)

#: These two are for classical tables, and for those that have the instant draws.
_SUFFIXES = ".endgame", ".endgame-draws"
_MAGICS = b"draughts_core endgame table\n", b"draughts_core endgame table with draws\n"

_VERSION = 1
_KEYS = ("version", "rules", "options", "material", "width")
_MAX_HEADER = 1024

#: Stands for a longest win that is too long for one byte.
NO_BOUND = 255

_BLOCK, _CHECKSUM = 512, 4
_PAGE_ENTRIES, _PAGES_KEPT = 1 << 13, 2048  # the kernel knows the first

_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)

_seeking = threading.Lock()


@exported_from("draughts_core.endgames")
class TableError(DraughtsError):
    """A table is missing, damaged or made for other rules, or a verdict is out of reach."""

    def __reduce__(self) -> tuple[Any, ...]:
        return TableError, self.args  # its subclasses are private


class DamagedError(TableError):
    """A file that building again would mend."""

    def __init__(self, path: Path, cause: object) -> None:
        self.fault = f"{path} is damaged: {cause}"
        super().__init__(f"{self.fault}; build the tables again to mend it")


def path_of(folder: Path, material: Material, has_instant_draws: bool = False) -> Path:
    """Return the file that holds a material."""
    return folder / (name_of(either_way(material)[0]) + _SUFFIXES[has_instant_draws])


def size_of(data_bytes: int) -> int:
    """Return the size of some values with their checksums."""
    return data_bytes + -(-data_bytes // _BLOCK) * _CHECKSUM


def write_table(path: Path, rules: Rules, balance: Material, parts: Iterable[bytes]) -> None:
    """Write a balance's values with each side to move."""
    data = memoryview(b"".join(parts))
    width = len(data) // sum(entries(rules, material) for material in either_way(balance))
    options = options_to_data(compiled(rules).house_rules)
    facts = _VERSION, compiled(rules).base, options, name_of(balance), width
    magic = _MAGICS[_SUFFIXES.index(path.suffix)]
    header = magic + json.dumps(dict(zip(_KEYS, facts, strict=True))).encode() + b"\n"
    seed = zlib.crc32(header)
    with replacing(path) as file:
        file.write(header + seed.to_bytes(_CHECKSUM, "little"))
        for number, start in enumerate(range(0, len(data), _BLOCK)):
            block = data[start : start + _BLOCK]
            file.write(block)
            file.write(_checksum(block, seed, number))


def _checksum(block: bytes | memoryview, seed: int, number: int) -> bytes:
    """A block from another place, or from another file, fails too."""
    return zlib.crc32(block, seed + number & 0xFFFFFFFF).to_bytes(_CHECKSUM, "little")


class _Descriptor:
    """An open file that closes with its last user, so never under a thread that is reading."""

    def __init__(self, path: Path) -> None:
        self.number = os.open(path, _OPEN_FLAGS)
        weakref.finalize(self, os.close, self.number)


class Table:
    """The values of one balance, with each side to move, wherever they are kept."""

    def __init__(self, rules: Rules, balance: Material, with_draws: bool) -> None:
        self.rules, self.balance, self.has_instant_draws = rules, balance, with_draws
        #: The number of each material's values.
        self.sizes = {material: entries(rules, material) for material in either_way(balance)}

    def read(self, material: Material, start: int, end: int) -> tuple[bytes, int]:
        """Return a run of one material's values, and the bytes in each."""
        raise NotImplementedError

    def value(self, material: Material, index: int) -> int:
        """Return one value."""
        return int.from_bytes(self.read(material, index, index + 1)[0], "little")

    def values(self, material: Material) -> bytes:
        """Return all of one material's values."""
        return self.read(material, 0, self.sizes[material])[0]

    def longest_win(self) -> int:
        """Return the most plies that a position takes, or NO_BOUND for values of two bytes."""
        parts = list(map(self.values, self.sizes))
        if sum(map(len, parts)) > sum(self.sizes.values()):
            return NO_BOUND
        return max((n - 1 for n in range(1, 256) if any(n in part for part in parts)), default=0)

    def solve(self, deadline: float) -> bool:
        """Do any work that is left, until a time. Tell whether it can now be read at once."""
        return True

    def close(self) -> None:
        """Let go of any file, until it is next read."""


class TableFile(Table):
    """A file whose header has been checked. Each block is checked whenever it is read."""

    def __init__(self, path: Path) -> None:
        self.path, with_draws = path, path.suffix == _SUFFIXES[1]
        with path.open("rb") as file:
            magic = file.read(len(_MAGICS[with_draws]))
            line = file.readline(_MAX_HEADER)
            check = file.read(_CHECKSUM)
            self._start, size = file.tell(), os.fstat(file.fileno()).st_size
        self._seed = zlib.crc32(magic + line)
        if magic != _MAGICS[with_draws]:
            raise DamagedError(path, "it does not begin as an endgame table does")
        if check != self._seed.to_bytes(_CHECKSUM, "little"):
            raise DamagedError(path, "its header fails its checksum")
        try:
            rules, balance, self._width = _read_header(line)
        except (ValueError, TypeError, RecursionError) as cause:
            raise TableError(f"{path} cannot be read: {cause}") from None
        super().__init__(rules, balance, with_draws)
        self._first = dict(zip(self.sizes, [0, *self.sizes.values()], strict=False))
        if path_of(path.parent, self.balance, self.has_instant_draws) != path:
            raise DamagedError(path, f"it holds {name_of(self.balance)}")
        expected = self._start + size_of(sum(self.sizes.values()) * self._width)
        if size != expected:
            raise DamagedError(path, f"it has {size:,} bytes, not {expected:,}")
        self._open: _Descriptor | None = None

    def value(self, material: Material, index: int) -> int:
        """Return one value. Every probe calls this, so it reads just its block."""
        number, at = divmod((self._first[material] + index) * self._width, _BLOCK)
        block = self._block(number)
        return block[at] if self._width == 1 else block[at] | block[at + 1] << 8

    def read(self, material: Material, start: int, end: int) -> tuple[bytes, int]:
        """Return a run of one material's values, and the bytes in each."""
        start, end = ((self._first[material] + index) * self._width for index in (start, end))
        blocks = map(self._block, range(start // _BLOCK, -(-end // _BLOCK)))
        return b"".join(blocks)[start % _BLOCK :][: end - start], self._width

    def close(self) -> None:
        """Let go of the file, until it is next read."""
        self._open = None

    def _block(self, number: int) -> bytes:
        descriptor = self._open = self._open or _Descriptor(self.path)
        at = number * (_BLOCK + _CHECKSUM)
        read = _read_at(descriptor.number, _BLOCK + _CHECKSUM, self._start + at)
        block = read[:-_CHECKSUM]
        if not block or read[-_CHECKSUM:] != _checksum(block, self._seed, number):
            self._open = None
            del descriptor  # or on Windows no build could replace the file while the error is held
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
    named = {name_of(each): each for each in balances(rules, min(pieces, MAX_PIECES))}
    if facts["material"] not in named or stored("width", facts["width"], int) not in (1, 2):
        raise DraughtsError("its material or its width is unknown")
    return rules, named[facts["material"]], facts["width"]


def _seek_and_read(descriptor: int, size: int, at: int) -> bytes:
    with _seeking:
        os.lseek(descriptor, at, os.SEEK_SET)
        return os.read(descriptor, size)


_read_at = getattr(os, "pread", _seek_and_read)  # Windows has none


class TableSet:
    """The values of all positions with up to some number of pieces, as searches read them.

    :param has_instant_draws: whether they count an endgame of no moves as a draw, as Turkish
        draughts has one. No other draw rule depends on the position alone.
    """

    def __init__(self, rules: Rules, tables: Iterable[Table], has_instant_draws: bool) -> None:
        self.rules, self.has_instant_draws = rules, has_instant_draws
        self.table_of = {material: table for table in tables for material in table.sizes}
        for pieces in range(2, MAX_PIECES + 2):
            if missing := [each for each in balances(rules, pieces) if each not in self.table_of]:
                break
        #: The most pieces for which it has every table, and the first table that it lacks.
        self.pieces, self.missing = pieces - 1, missing[0]
        has_files = any(isinstance(table, TableFile) for table in self.table_of.values())
        cache = functools.lru_cache(_PAGES_KEPT if has_files else 0)
        self._page = cache(functools.partial(_page, self.table_of))
        self._kings_alone = [
            [self.table_of[b] for b in balances(rules, count) if b[0][1] + b[1][1] == 0]
            for count in range(2, self.pieces)
        ]
        self._longest = b""

    def solve_for(self, state: State, deadline: float) -> bool:
        """Solve what a search from a position reads, until a time. Tell whether all is there."""
        own = self.table_of.get(index_of(self.rules, state)[0])
        tables = itertools.chain(*self._kings_alone, [own] if own else [])
        return all(table.solve(deadline) for table in tables)

    def value(self, state: State) -> int:
        """Return the value of a position that has a table."""
        material, index = index_of(self.rules, state)
        return self.table_of[material].value(material, index)

    @property
    def longest_after_capture(self) -> bytes:
        """For each number of kings, the longest win with fewer and no men."""
        if not self._longest:
            wins = (max(map(Table.longest_win, each), default=0) for each in self._kings_alone)
            self._longest = bytes([0, 0, *itertools.accumulate(wins, max, initial=0)])
        return self._longest

    @property
    def for_kernel(self) -> tuple[Callable[[Material, int], tuple[bytes, int]], bool, bytes]:
        """The form that the kernel takes. It reads whole pages, to work without the GIL."""
        return self._page, self.has_instant_draws, self.longest_after_capture

    def close(self) -> None:
        """Let go of the files, until they are next read."""
        for table in self.table_of.values():
            table.close()
        self._page.cache_clear()


def _page(table_of: dict[Material, Table], material: Material, number: int) -> tuple[bytes, int]:
    if (table := table_of.get(material)) is None:
        return b"", 1
    start = number * _PAGE_ENTRIES
    return table.read(material, start, min(start + _PAGE_ENTRIES, table.sizes[material]))


def table_paths(folder: Path) -> list[Path]:
    """List a folder's tables. Hidden files are what other systems leave beside them."""
    paths = (path for path in folder.iterdir() if path.suffix in _SUFFIXES)
    return sorted(path for path in paths if not path.name.startswith("."))


def require_rules(file: TableFile, rules: Rules) -> None:
    """Refuse a file that was made for other rules."""
    if file.rules is not rules:
        raise TableError(
            f"{file.path} is for {file.rules!r}, not {rules!r}; a folder holds one rule set"
        )
