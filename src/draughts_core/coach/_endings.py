"""The coach's questions to the endgame tables, which may go unanswered. It loads only with them."""

import contextlib
from typing import NamedTuple

from draughts_core import Board, Move, apply, outcome
from draughts_core._core.board import board_after, history_of, state_of
from draughts_core.endgames import Tables, Verdict
from draughts_core.endgames._index import mover_wins
from draughts_core.endgames._prover import NEVER, Prover
from draughts_core.endgames._tables import Lookup, UndecidedError, table_set

_PROOF_WORK, _PROOF_WORK_FOR_EACH_NODE, _PROOF_ENTRIES = 20_000, 2, 1 << 16

_QUICK_WORK = 20_000  # moves, for a proof that only the words or the line depend on


def verdict_of(board: Board, tables: Tables, deadline: float, is_quick: bool) -> Verdict | None:
    """Return a board's verdict, or None if the tables lack it or cannot tell in time."""
    try:
        return _lookup(board, tables, deadline, is_quick).verdict(board)
    except UndecidedError:
        return None


def best_moves(
    board: Board, tables: Tables, deadline: float
) -> tuple[tuple[Move, ...], Verdict | None]:
    """Return a board's best moves and the verdict after them, unless the tables cannot tell."""
    lookup = Lookup(tables, board, deadline=deadline)
    try:
        moves, verdict = lookup.best_moves(), lookup.verdict(board)
    except UndecidedError:
        return (), None
    if verdict and verdict.plies:
        verdict = Verdict(verdict.winner, verdict.plies - 1)
    return moves, verdict


def perfect_line(
    board: Board,
    line: tuple[Move, ...],
    verdict: Verdict | None,
    tables: Tables,
    deadline: float,
    is_quick: bool,
) -> tuple[Move, ...]:
    """Hold a line to the tables: play a win to its end, and stop before a draw is thrown away.

    :param verdict: that after its first move, if it is known.
    """
    for plies, move in enumerate(line):
        board = board_after(board, move)
        if plies or not verdict:
            before, verdict = verdict, verdict_of(board, tables, deadline, is_quick)
            if before and verdict != before:
                return line[:plies]
        if verdict and verdict.winner:
            return (*line[: plies + 1], *_played_out(board, verdict, tables, deadline, is_quick))
    return line


def _played_out(
    board: Board, verdict: Verdict, tables: Tables, deadline: float, is_quick: bool
) -> list[Move]:
    """Where a proof is too long, the classical line will do, if the win still comes in time."""
    line: list[Move] = []
    with contextlib.suppress(UndecidedError):
        for plies in range(verdict.plies or 0, 0, -1):
            lookup = _lookup(board, tables, deadline, is_quick)
            line.append(lookup.best_move(Verdict(verdict.winner, plies)))
            board = apply(board, line[-1])
    rest: list[Move] = []
    while not (ending := outcome(board)) and (moves := tables.best_moves(board, draw_rules=False)):
        rest.append(moves[0])
        board = apply(board, moves[0])
    is_won = ending is not None and ending.winner is verdict.winner
    return line + rest if is_won and len(line + rest) <= (verdict.plies or 0) else line


def _lookup(board: Board, tables: Tables, deadline: float, is_quick: bool) -> Lookup:
    return Lookup(tables, board, deadline=deadline, max_work=_QUICK_WORK if is_quick else None)


class TableHit(NamedTuple):
    """What the tables say of a node of the search."""

    #: 1 if the side to move wins, -1 if it loses, and 0 in a draw.
    sign: int
    plies: int = 0
    #: If false, the result is the classical one, and a draw rule may change it.
    is_proved: bool = True


class LeafProber:
    """Looks up the nodes of one search. Its proofs get a share of that search's work."""

    def __init__(self, tables: Tables, root: Board) -> None:
        self._values = table_set(tables, root)
        self._prover = Prover(root.rules, self._values, (), 0, _PROOF_ENTRIES)

    def probe(self, board: Board, nodes: int) -> TableHit | None:
        """Look up a game that goes on, once the search has visited some nodes."""
        own, enemy, _, _, _ = state = state_of(board)
        if not (own and enemy) or (own | enemy).bit_count() > self._values.pieces:
            return None
        if not (value := self._values.value(state)):
            return TableHit(0)
        prover, sign = self._prover, 1 if mover_wins(board.rules, value) else -1
        prover.max_work = _PROOF_WORK + min(_PROOF_WORK_FOR_EACH_NODE * nodes, prover.work)
        # A capture has ended the history, unless the root is in the tables too.
        plies = None if history_of(board) else prover.plies(board, value, NEVER)
        if plies is None:
            return TableHit(sign, value - 1, is_proved=False)
        return TableHit(0) if plies == NEVER else TableHit(sign, plies)
