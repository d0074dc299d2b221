"""Looking boards up: the tables' values, and the verdicts that follow under the draw rules."""

import functools
import math
import os
import time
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
from draughts_core._core.state import ENEMY, OWN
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
    has_instant_draws,
    index_of,
    mover_wins,
    rules_of_tables,
)
from draughts_core.endgames._prover import NEVER, Prover
from draughts_core.endgames._solver import in_memory

if TYPE_CHECKING:
    from draughts_core._kernel import _native

#: The moves that the search for one answer may try, and the positions that it may hold.
MAX_WORK, MAX_ENTRIES = 4_000_000, 500_000

#: Of the tables that an older Turkish folder lacks, those that are quick enough to use always.
_QUICK_PIECES = 3

_exported = exported_from("draughts_core.endgames")

_rules_of_tables = functools.lru_cache(maxsize=64)(rules_of_tables)


class UndecidedError(TableError):
    """A verdict that needs a longer search than is allowed."""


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

    def __init__(self, folder: Path | None, classical: TableSet, with_draws: TableSet) -> None:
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
        return Lookup(self, board, draw_rules).verdict(board)

    def best_moves(self, board: Board, *, draw_rules: bool = True) -> tuple[Move, ...]:
        """Return the moves that keep the verdict of :meth:`probe`.

        They win soonest, or else draw, or else lose latest. There are none for a board with too
        many pieces, or once the game is over.
        """
        return Lookup(self, board, draw_rules).best_moves()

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

    def __str__(self) -> str:
        return f"{compiled(self._rules).title} with up to {self._pieces} pieces"

    def __repr__(self) -> str:
        return f"<Tables for {self._rules!r} with up to {self._pieces} pieces>"

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (str(self._folder),)


def serves(tables: Tables, rules: Rules | None) -> bool:
    """Tell whether some tables are for a rule set."""
    return bool(rules and not rules.longest_king_run and _rules_of_tables(rules) is tables.rules)


def _worth(verdict: Verdict, mover: Color) -> float:
    """Rate quick wins highest, and quick losses lowest."""
    if not verdict.plies:
        return 0
    return (1 if verdict.winner is mover else -1) / verdict.plies


class Lookup:
    """The verdicts of a board and of those a move later, which share one search and its limits."""

    __slots__ = ("_board", "_deadline", "_draw_rules", "_max_work", "_prover", "_tables", "_values")

    def __init__(
        self,
        tables: Tables,
        board: Board,
        draw_rules: bool = True,
        deadline: float = math.inf,
        max_work: int | None = None,
    ) -> None:
        self._draw_rules = draw_rules is True or as_bool("draw_rules", draw_rules)
        self._values = table_set(tables, board, self._draw_rules)
        self._tables, self._board, self._deadline = tables, board, deadline
        self._max_work = max_work
        self._prover: Prover | _native.Prover | None = None
        if self._values is not tables._with_draws and self._draw_rules:
            self._switch_to_memory(-math.inf)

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
            proved = NEVER if outcome(board) else self._plies(board, value, within)
            if proved is None:
                if self._max_work or not self._switch_to_memory(self._deadline):
                    raise self._out_of_reach()
                return self.verdict(board, within)
            plies = proved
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

    def _plies(self, board: Board, value: int, within: int) -> int | None:
        if self._prover is None:
            limits = self._max_work or MAX_WORK, MAX_ENTRIES, self._deadline - time.monotonic()
            root, values = self._board, self._values
            if engine := engine_for(root.rules):
                self._prover = _native_prover()(engine, root, values.for_kernel, *limits)
            else:
                history = *history_of(root), state_of(root)
                self._prover = Prover(root.rules, values, history, *limits)
        return self._prover.plies(board, value, within)

    def _switch_to_memory(self, deadline: float) -> bool:
        """Use the draws that an older Turkish folder lacks, if they can be solved by a time."""
        rules, state = self._values.rules, state_of(self._board)
        if self._values is self._tables._with_draws or not engine_for(rules):
            return False
        values = in_memory(rules)
        is_too_large = (state[OWN] | state[ENEMY]).bit_count() > values.pieces
        if self._values is values or is_too_large or not values.solve_for(state, deadline):
            return False
        self._values, self._prover = values, None
        return True

    def _out_of_reach(self) -> UndecidedError:
        remedy = "draw_rules=False gives the classical verdict"
        if has_instant_draws(self._board.rules) and not self._values.has_instant_draws:
            remedy = "build the tables again, which adds those with the draw at one piece each"
        return UndecidedError(
            f"the verdict of {self._board.fen()} is out of reach: a draw rule may delay or "
            f"prevent a win, and to tell would take over {MAX_WORK:,} moves or "
            f"{MAX_ENTRIES:,} positions of search; {remedy}"
        )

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
        require_type("board", board, Board)
        if not serves(tables, board.rules):
            raise TableError(
                f"the tables in {tables._folder} are for {tables._rules!r}, not {board.rules!r}"
            )
    if tables._with_draws is tables._classical or not draw_rules:
        return tables._classical
    own, enemy, _, _, _ = state_of(board)
    pieces = min((own | enemy).bit_count(), tables._pieces)
    return tables._with_draws if pieces <= tables._with_draws.pieces else tables._classical


def solved_for(board: Board, deadline: float) -> Tables | None:
    """Return tables in memory for a board of few pieces, if they can be solved by a time.

    That takes the kernel, and a standard game, so that users' options cannot fill the memory.
    """
    if board.rules.longest_king_run:
        return None
    rules = _rules_of_tables(board.rules)
    if compiled(rules).house_rules or not engine_for(rules):
        return None
    values = in_memory(rules)
    return Tables(None, values, values) if values.solve_for(state_of(board), deadline) else None


@functools.cache
def _native_prover() -> "type[_native.Prover]":
    from draughts_core._kernel import _native  # an import in each probe would cost it a tenth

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
    with_draws: list[Table] = [file for file in files if file.has_instant_draws]
    if engine_for(rules):  # older folders lack these, and a file takes the place of one in memory
        small = in_memory(rules).table_of.items()
        most = min(classical.pieces, _QUICK_PIECES)
        with_draws[:0] = [table for (one, other), table in small if sum(one + other) <= most]
    return Tables(folder, classical, TableSet(rules, with_draws, has_instant_draws=True))


load.__module__ = "draughts_core.endgames"  # pickles name it
