"""Looking positions up."""

import functools
import os
from pathlib import Path
from types import NoneType
from typing import Any, Self

from attrs import frozen

from draughts_core import Board, Color, DraughtsError, Move, Rules, apply, legal_moves, outcome
from draughts_core._api.backend import place_in_tables
from draughts_core._base.errors import as_int, require_type
from draughts_core._base.public import exported_from
from draughts_core._core.board import state_of
from draughts_core._core.compiled import compiled
from draughts_core.endgames._files import SUFFIX, TableError, TableFile, path_of
from draughts_core.endgames._places import MOST_PIECES, balances, place_of, rules_of_tables
from draughts_core.endgames._solver import mover_wins

_exported = exported_from("draughts_core.endgames")


@_exported
@frozen
class Verdict:
    """How a position ends with best play, if no move limit ends it first."""

    #: Who wins, or None in a draw.
    winner: Color | None
    #: The plies to the end when the winner hurries and the loser delays, or None in a draw.
    plies: int | None

    def __attrs_post_init__(self) -> None:
        require_type("winner", self.winner, Color, NoneType)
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

    __slots__ = ("_file_of", "_folder", "_pieces", "_rules")

    def __init__(self, folder: Path, files: list[TableFile], pieces: int) -> None:
        self._folder, self._rules, self._pieces = folder, files[0].rules, pieces
        self._file_of = {material: file for file in files for material in file.spans}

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
        own, enemy, _, side, _ = state_of(board)
        if (own | enemy).bit_count() > self._pieces:
            return None
        material, index = place_in_tables(board) or place_of(board.rules, state_of(board))
        if not (file := self._file_of.get(material)):
            return self._at_the_end(board)
        if not (value := file.value(material, index)):
            return _verdict(None, None)
        winner = side if mover_wins(self._rules, value) else 1 - side
        return _verdict(compiled(self._rules).geometry.colors[winner], value - 1)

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
        if board.rules.name != self._rules.name or _rules_of_tables(board.rules) is not self._rules:
            raise TableError(
                f"the tables in {self._folder} are for {self._rules!r}, not {board.rules!r}"
            )

    def __repr__(self) -> str:
        return f"<Tables for {self._rules!r} with up to {self._pieces} pieces>"

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (str(self._folder),)


_rules_of_tables = functools.lru_cache(maxsize=64)(rules_of_tables)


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
    for pieces in range(2, MOST_PIECES + 2):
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
