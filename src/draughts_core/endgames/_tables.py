"""The tables' files, and looking positions up in them. docs/endgames.md gives the format."""

import functools
import json
import os
import sys
import threading
import weakref
import zlib
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from attrs import field, frozen

from draughts_core import Board, Color, DraughtsError, Move, Rules, apply, legal_moves, outcome
from draughts_core._api.backend import place_in_tables
from draughts_core._base.errors import as_int, require_saved, require_type, stored
from draughts_core._base.files import replacing
from draughts_core._base.public import exported_from
from draughts_core._core.board import state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.options import options_to_data
from draughts_core._core.pieces import as_winner
from draughts_core._core.rules import stored_rules
from draughts_core.endgames._places import (
    MAX_PIECES,
    Material,
    balances,
    either_way,
    entries,
    mover_wins,
    name_of,
    place_of,
    rules_of_tables,
)

SUFFIX = ".endgame"

_VERSION = 1

_MAGIC = b"draughts_core endgame table\n"

_KEYS = ("version", "rules", "options", "material", "width")

_MAX_HEADER = 1024

_BLOCK, _CHECKSUM = 512, 4

_PAGE_ENTRIES, _PAGES_KEPT = 1 << 16, 256

_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)

_seeking = threading.Lock()

_exported = exported_from("draughts_core.endgames")

_rules_of_tables = functools.lru_cache(maxsize=64)(rules_of_tables)


@_exported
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
    return data_bytes + -(-data_bytes // _BLOCK) * _CHECKSUM


def write_table(
    folder: Path, rules: Rules, balance: Material, values: "Sequence[array[int]]"
) -> None:
    """Write a balance's values, in one byte each if they all fit."""
    if sys.byteorder == "big":
        for part in values:
            part.byteswap()
    parts = [memoryview(part).cast("B") for part in values]
    is_narrow = all(bytes(part[1::2]).count(0) == len(part) // 2 for part in parts)
    data = memoryview(b"".join(bytes(part[::2]) if is_narrow else part for part in parts))
    options = options_to_data(compiled(rules).house_rules)
    facts = _VERSION, compiled(rules).base, options, name_of(balance), 1 if is_narrow else 2
    header = _MAGIC + json.dumps(dict(zip(_KEYS, facts, strict=True))).encode() + b"\n"
    seed = zlib.crc32(header)
    with replacing(path_of(folder, balance)) as file:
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


class TableFile:
    """A file whose header has been checked. Each block is checked whenever it is read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            magic = file.read(len(_MAGIC))
            line = file.readline(_MAX_HEADER)
            check = file.read(_CHECKSUM)
            self._start, size = file.tell(), os.fstat(file.fileno()).st_size
        self._seed = zlib.crc32(magic + line)
        if magic != _MAGIC:
            raise DamagedError(path, "it does not begin as an endgame table does")
        if check != self._seed.to_bytes(_CHECKSUM, "little"):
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
            start, end = end, end + entries(self.rules, material) * self._width
            self.spans[material] = start, end
        expected = self._start + size_of(end)
        if size != expected:
            raise DamagedError(path, f"it has {size:,} bytes, not {expected:,}")
        self._open: _Descriptor | None = None

    def value(self, material: Material, index: int) -> int:
        """Return one value."""
        number, at = divmod(self.spans[material][0] + index * self._width, _BLOCK)
        block = self._block(number)
        return block[at] if self._width == 1 else block[at] | block[at + 1] << 8

    def values(self, material: Material) -> bytes:
        """Return all of one material's values."""
        return self._bytes(*self.spans[material])

    def page(self, material: Material, number: int) -> tuple[bytes, int]:
        """Return a run of one material's values, and the bytes in each."""
        first, last = self.spans[material]
        start = first + number * _PAGE_ENTRIES * self._width
        return self._bytes(start, min(start + _PAGE_ENTRIES * self._width, last)), self._width

    def _bytes(self, start: int, end: int) -> bytes:
        blocks = map(self._block, range(start // _BLOCK, -(-end // _BLOCK)))
        return b"".join(blocks)[start % _BLOCK :][: end - start]

    def close(self) -> None:
        """Let go of the file, until it is next read."""
        self._open = None

    def _block(self, number: int) -> bytes:
        descriptor = self._open = self._open or _Descriptor(self.path)
        at = number * (_BLOCK + _CHECKSUM)
        read = _read_at(descriptor.number, _BLOCK + _CHECKSUM, self._start + at)
        block = read[:-_CHECKSUM]
        if not block or read[-_CHECKSUM:] != _checksum(block, self._seed, number):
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


@_exported
@frozen
class Verdict:
    """How a position ends with best play, if no move limit ends it first."""

    #: Who wins, or None in a draw.
    winner: Color | None = field(converter=as_winner)
    #: The plies to the end when the winner hurries and the loser delays, or None in a draw.
    plies: int | None

    def __attrs_post_init__(self) -> None:
        if (self.winner is None) != (self.plies is None):
            raise DraughtsError("a win has a winner and its plies, and a draw has neither")
        if self.plies is not None:
            object.__setattr__(self, "plies", as_int("plies", self.plies, 0, 2**16))

    def __str__(self) -> str:
        if not self.plies:
            return f"{self.winner} has won" if self.winner else "Draw"
        return f"{self.winner} wins in {self.plies} {'ply' if self.plies == 1 else 'plies'}"

    def __reduce__(self) -> tuple[Any, ...]:
        return Verdict, (self.winner, self.plies)


_verdict = functools.cache(Verdict)


@_exported
class Tables:
    """The tables in one folder, from :func:`load` or :func:`build`. Threads may share them."""

    __slots__ = ("_colors", "_file_of", "_folder", "_pages", "_pieces", "_rules")

    def __init__(self, folder: Path, files: list[TableFile], pieces: int) -> None:
        self._folder, self._rules, self._pieces = folder, files[0].rules, pieces
        self._colors = compiled(self._rules).geometry.colors
        self._file_of = {material: file for file in files for material in file.spans}
        self._pages = functools.lru_cache(_PAGES_KEPT)(TableFile.page)

    @property
    def rules(self) -> Rules:
        """The rules. The tables also serve these with other draws, or another first player."""
        return self._rules

    @property
    def pieces(self) -> int:
        """The most pieces that a board may have, of both sides together."""
        return self._pieces

    def probe(self, board: Board) -> Verdict | None:
        """Return a board's verdict, or None if it has too many pieces.

        Other rules raise :class:`TableError`, and so does a damaged file.
        """
        if type(board) is not Board or board.rules is not self._rules:
            self._require_rules(board)
        own, enemy, _, side, _ = state = state_of(board)
        if (own | enemy).bit_count() > self._pieces:
            return None
        material, index = place_in_tables(board) or place_of(board.rules, state)
        file = self._file_of.get(material)
        if file is None:
            return self._at_the_end(board)
        value = file.value(material, index)
        if value == 0:
            return _verdict(None, None)
        winner = side if mover_wins(self._rules, value) else 1 - side
        return _verdict(self._colors[winner], value - 1)

    def best_moves(self, board: Board) -> tuple[Move, ...]:
        """Return the moves that win soonest, or else draw, or else lose latest.

        There are none for a board with too many pieces.
        """
        if (verdict := self.probe(board)) is None:
            return ()
        wanted = Verdict(verdict.winner, verdict.plies - 1) if verdict.plies else verdict
        return tuple(
            move for move in legal_moves(board) if self.probe(apply(board, move)) == wanted
        )

    def close(self) -> None:
        """Close the files that probes have opened, as dropping the tables does too."""
        for file in self._file_of.values():
            file.close()
        self._pages.cache_clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _at_the_end(self, board: Board) -> Verdict:
        """Judge a board that no table holds: a side has no piece, or a first king has won."""
        if (ending := outcome(board)) and ending.winner:
            return Verdict(ending.winner, 0)
        return Verdict(self._at_the_end(apply(board, legal_moves(board)[0])).winner, 1)

    def _require_rules(self, board: Board) -> None:
        require_type("board", board, Board)
        if board.rules.longest_king_run or _rules_of_tables(board.rules) is not self._rules:
            raise TableError(
                f"the tables in {self._folder} are for {self._rules!r}, not {board.rules!r}"
            )

    def __repr__(self) -> str:
        return f"<Tables for {self._rules!r} with up to {self._pieces} pieces>"

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (str(self._folder),)


def page_of(tables: Tables, material: Material, number: int) -> tuple[bytes, int]:
    """Return values for the kernel's search, which reads them without the GIL, or no bytes."""
    file = tables._file_of.get(material)
    return (b"", 1) if file is None else tables._pages(file, material, number)


def load(folder: str | os.PathLike[str]) -> Tables:
    """Open the tables in a folder. This reads only their headers.

    After a build that was stopped, they cover the pieces that it finished.
    """
    folder = Path(folder).absolute()
    files = [TableFile(path) for path in table_paths(folder)]
    if not files:
        raise TableError(f"{folder} holds no endgame tables")
    for file in files:
        require_rules(file, files[0].rules)
    held, rules = {file.balance for file in files}, files[0].rules
    for pieces in range(2, MAX_PIECES + 2):
        if missing := [balance for balance in balances(rules, pieces) if balance not in held]:
            break
    if pieces == 2 or any(sum(one + other) > pieces for one, other in held):
        raise TableError(f"{path_of(folder, missing[0])} is missing; build the tables again")
    return Tables(folder, files, pieces - 1)


load.__module__ = "draughts_core.endgames"  # pickles name it


def table_paths(folder: Path) -> list[Path]:
    """List a folder's tables. Hidden files are what other systems leave beside them."""
    return sorted(p for p in folder.iterdir() if p.suffix == SUFFIX and not p.name.startswith("."))


def require_rules(file: TableFile, rules: Rules) -> None:
    """Refuse a file that was made for other rules."""
    if file.rules is not rules:
        raise TableError(
            f"{file.path} is for {file.rules!r}, not {rules!r}; a folder holds one rule set"
        )
