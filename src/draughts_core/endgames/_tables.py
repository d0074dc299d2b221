"""Looking boards up: the tables' values, and the verdicts that follow under the draw rules."""

import functools
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from attrs import field, frozen

from draughts_core import Board, Color, DraughtsError, Move, Rules, apply, legal_moves, outcome
from draughts_core._api.backend import engine_for, index_in_tables
from draughts_core._base.errors import as_bool, as_int, require_type
from draughts_core._base.public import exported_from
from draughts_core._core.board import history_of, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.pieces import as_winner
from draughts_core.endgames._files import (
    Table,
    TableError,
    TableFile,
    TableSet,
    path_of,
    require_rules,
    table_paths,
)
from draughts_core.endgames._index import (
    Material,
    balances,
    has_instant_draws,
    index_of,
    mover_wins,
    rules_of_tables,
)
from draughts_core.endgames._prover import NEVER, Prover
from draughts_core.endgames._solver import MemoryTable

if TYPE_CHECKING:
    from draughts_core._kernel import _native

#: The moves that the search for one answer may try, and the positions that it may hold.
MAX_WORK, MAX_ENTRIES = 4_000_000, 500_000

#: Of the tables that an older Turkish folder lacks, those to solve unasked, and those to solve
#: rather than leave a verdict out of reach.
_PIECES_IN_MEMORY, _MOST_PIECES_IN_MEMORY = 3, 4

_exported = exported_from("draughts_core.endgames")

_rules_of_tables = functools.lru_cache(maxsize=64)(rules_of_tables)


class UndecidedError(TableError):
    """A verdict that needs a longer search than is allowed."""

    def __reduce__(self) -> tuple[type[TableError], tuple[str]]:
        return TableError, (str(self),)


@_exported
@frozen
class Verdict:
    """How a position ends with best play.

    Attributes:
        winner: Who wins, or None in a draw.
        plies: The plies to the end when the winner hurries and the loser delays, or None in a draw.
    """

    winner: Color | None = field(converter=as_winner)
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
_DRAW = Verdict(None, None)


@_exported
class Tables:
    """The tables in one folder, from :func:`load` or :func:`build`. Threads may share them."""

    __slots__ = ("_classical", "_folder", "_pieces", "_rules", "_with_draws")

    def __init__(self, folder: Path, classical: TableSet, with_draws: TableSet) -> None:
        self._folder, self._rules, self._pieces = folder, classical.rules, classical.pieces
        self._classical, self._with_draws = classical, with_draws

    @property
    def rules(self) -> Rules:
        """The rules. The tables also serve these with other draws, or another first player."""
        return self._rules

    @property
    def pieces(self) -> int:
        """The most pieces that a board may have, of both sides together."""
        return self._pieces

    def probe(self, board: Board, *, draw_rules: bool = True) -> Verdict | None:
        """Return a board's verdict, or None if it has too many pieces.

        It holds under :func:`~draughts_core.outcome`, with the board's counts and history. With
        ``draw_rules=False`` it is that of classical tables, which know no draw by rule.

        Other rules raise :class:`TableError`. So do a damaged file, and a verdict that would need
        too long a search.
        """
        try:
            return Lookup(self, board, draw_rules).verdict(board)
        except UndecidedError:
            if not self._add_missing_tables():
                raise
        return Lookup(self, board).verdict(board)

    def best_moves(self, board: Board, *, draw_rules: bool = True) -> tuple[Move, ...]:
        """Return the moves that keep the verdict of :meth:`probe`.

        They win soonest, or else draw, or else lose latest. There are none for a board with too
        many pieces, or once the game is over.
        """
        try:
            return Lookup(self, board, draw_rules).best_moves()
        except UndecidedError:
            if not self._add_missing_tables():
                raise
        return Lookup(self, board).best_moves()

    def rank_moves(
        self, board: Board, *, draw_rules: bool = True
    ) -> tuple[tuple[Move, Verdict], ...]:
        """Return each move with its verdict, the best first. The plies count the move itself.

        There are none where :meth:`best_moves` has none.
        """
        ranked = []
        for move in Lookup(self, board, draw_rules).moves():
            later = self.probe(apply(board, move), draw_rules=draw_rules)
            assert later
            plies = None if later.plies is None else later.plies + 1
            ranked.append((move, _verdict(later.winner, plies)))
        return tuple(sorted(ranked, key=lambda pair: -_worth(pair[1], board.turn)))

    def close(self) -> None:
        """Close the files that probes have opened, as dropping the tables does too."""
        self._classical.close()
        self._with_draws.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _add_missing_tables(self) -> bool:
        """Complete an older Turkish folder in memory. Tell whether a search may now do better."""
        if self._with_draws is self._classical or not engine_for(self._rules):
            return False
        most = min(self._pieces, _MOST_PIECES_IN_MEMORY)
        if self._with_draws.pieces < most:
            self._with_draws = _with_instant_draws(self._rules, self._with_draws.table_of, most)
        return any(isinstance(each, MemoryTable) for each in self._with_draws.table_of.values())

    def _require_rules(self, board: Board) -> None:
        require_type("board", board, Board)
        if board.rules.longest_king_run or _rules_of_tables(board.rules) is not self._rules:
            raise TableError(
                f"the tables in {self._folder} are for {self._rules!r}, not {board.rules!r}"
            )

    def __str__(self) -> str:
        return f"{compiled(self._rules).title} with up to {self._pieces} pieces"

    def __repr__(self) -> str:
        return f"<Tables for {self._rules!r} with up to {self._pieces} pieces>"

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (str(self._folder),)


def _worth(verdict: Verdict, mover: Color) -> float:
    """Rate quick wins highest, and quick losses lowest."""
    if not verdict.plies:
        return 0
    return (1 if verdict.winner is mover else -1) / verdict.plies


class Lookup:
    """The verdicts of a board and of those a move later, which share one search and its limits."""

    __slots__ = ("_board", "_draw_rules", "_prover", "_seconds", "_tables", "_values")

    def __init__(
        self, tables: Tables, board: Board, draw_rules: bool = True, seconds: float = math.inf
    ) -> None:
        self._draw_rules = draw_rules is True or as_bool("draw_rules", draw_rules)
        self._values = table_set(tables, board, self._draw_rules)
        self._tables, self._board, self._seconds = tables, board, seconds
        self._prover: Prover | _native.Prover | None = None

    def verdict(self, board: Board, within: int = NEVER) -> Verdict | None:
        """Return a verdict, or None for too many pieces. A win past ``within`` counts as a draw."""
        own, enemy, _, side, _ = state = state_of(board)
        if (own | enemy).bit_count() > self._tables._pieces:
            return None
        material, index = index_in_tables(board) or index_of(board.rules, state)
        if (table := self._values.table_of.get(material)) is None:
            verdict = self._at_the_end(board)
            return _DRAW if (verdict.plies or 0) > within else verdict
        if not (value := table.value(material, index)):
            return _DRAW
        plies = value - 1
        if self._draw_rules and 0 < plies <= within:
            plies = NEVER if outcome(board) else self._plies(board, value, within)
        if plies > within or plies == NEVER:
            return _DRAW
        winner = side if mover_wins(board.rules, value) else 1 - side
        return _verdict(compiled(board.rules).geometry.colors[winner], plies)

    def moves(self) -> tuple[Move, ...]:
        """Return the legal moves, if the tables hold the board and the game goes on."""
        own, enemy, _, _, _ = state_of(self._board)
        is_over = self._draw_rules and outcome(self._board)
        if is_over or (own | enemy).bit_count() > self._tables._pieces:
            return ()
        return legal_moves(self._board)

    def best_moves(self) -> tuple[Move, ...]:
        """Return the moves that keep the board's verdict."""
        verdict = self.verdict(self._board)
        return tuple(move for move in self.moves() if verdict and self._keeps(move, verdict))

    def best_move(self, verdict: Verdict) -> Move:
        """Return one move that keeps the board's known win or loss, with little search."""
        assert verdict.plies
        wins = verdict.winner is self._board.turn
        classical = self._tables.rank_moves(self._board, draw_rules=False)
        moves = [
            move
            for move, each in classical
            if (each.plies or NEVER) <= verdict.plies and each.winner is verdict.winner
        ]
        # A loss cannot come sooner than the classical one, and some move must keep the verdict.
        if not wins and classical[0][1] == verdict:
            return moves[0]
        return next((move for move in moves[:-1] if self._keeps(move, verdict)), moves[-1])

    def _keeps(self, move: Move, verdict: Verdict) -> bool:
        """No move does better than the verdict, so this asks only whether one does worse."""
        after, mover = apply(self._board, move), self._board.turn
        if verdict.plies is None:
            classical = self._tables.probe(after, draw_rules=False)
            return classical is None or classical.winner is mover or self.verdict(after) == _DRAW
        if verdict.winner is mover:
            later = self.verdict(after, verdict.plies - 1)
            return later is not None and later.winner is mover
        return self.verdict(after, verdict.plies - 2) == _DRAW

    def _plies(self, board: Board, value: int, within: int) -> int:
        if self._prover is None:
            self._prover = _prover_for(self._values, self._board, self._seconds)
        plies = self._prover.plies(board, value, within)
        if plies is None:
            remedy = "draw_rules=False gives the classical verdict"
            if has_instant_draws(board.rules) and not self._values.has_instant_draws:
                remedy = "build the tables again, which adds those with the draw at one piece each"
            raise UndecidedError(
                f"the verdict of {self._board.fen()} is out of reach: a draw rule may delay or "
                f"prevent a win, and to tell would take over {MAX_WORK:,} moves or "
                f"{MAX_ENTRIES:,} positions of search; {remedy}"
            )
        return plies

    def _at_the_end(self, board: Board) -> Verdict:
        """Judge a board that no table holds: a side has no piece, or a first king has won."""
        ending = outcome(board)
        if ending and ending.winner:
            return _verdict(ending.winner, 0)
        if ending and self._draw_rules:
            return _DRAW
        return _verdict(self._at_the_end(apply(board, legal_moves(board)[0])).winner, 1)


def table_set(tables: Tables, board: Board, draw_rules: bool = True) -> TableSet:
    """Return the values that know most of the draws, for a board and all that may follow it."""
    if type(board) is not Board or board.rules is not tables._rules:
        tables._require_rules(board)
    if tables._with_draws is tables._classical or not draw_rules:
        return tables._classical
    own, enemy, _, _, _ = state_of(board)
    pieces = min((own | enemy).bit_count(), tables._pieces)
    return tables._with_draws if pieces <= tables._with_draws.pieces else tables._classical


def _prover_for(values: TableSet, board: Board, seconds: float) -> "Prover | _native.Prover":
    if engine := engine_for(board.rules):
        return _native_prover()(engine, board, values.for_kernel, MAX_WORK, MAX_ENTRIES, seconds)
    history = (*history_of(board), state_of(board))
    return Prover(board.rules, values, history, MAX_WORK, MAX_ENTRIES, seconds)


@functools.cache
def _native_prover() -> "type[_native.Prover]":
    from draughts_core._kernel import _native

    return _native.Prover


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
    rules = files[0].rules
    classical = TableSet(rules, (f for f in files if not f.has_instant_draws), False)
    most = max(sum(file.balance[0] + file.balance[1]) for file in files)
    if classical.pieces < max(most - 1, 2):
        raise TableError(f"{path_of(folder, classical.missing)} is missing; build the tables again")
    if not has_instant_draws(rules):
        return Tables(folder, classical, classical)
    stored = {material: f for f in files if f.has_instant_draws for material in f.spans}
    unasked = min(classical.pieces, _PIECES_IN_MEMORY) if engine_for(rules) else 0
    return Tables(folder, classical, _with_instant_draws(rules, stored, unasked))


load.__module__ = "draughts_core.endgames"  # pickles name it


def _with_instant_draws(rules: Rules, known: Mapping[Material, Table], most: int) -> TableSet:
    """Gather the second set. Older folders lack it, and the kernel can solve its smallest."""
    table_of = dict(known)
    for pieces in range(2, most + 1):
        for balance in balances(rules, pieces):
            if balance not in table_of:
                table = MemoryTable(rules, balance, table_of, with_draws=True)
                table_of |= dict.fromkeys(table.spans, table)
    return TableSet(rules, table_of.values(), has_instant_draws=True)
