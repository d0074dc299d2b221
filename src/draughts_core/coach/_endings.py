"""What endgame tables tell the coach."""

from typing import TYPE_CHECKING

from draughts_core import Board, Move, apply, legal_moves, outcome
from draughts_core._base.errors import require_type

if TYPE_CHECKING:
    from draughts_core.endgames import Tables, Verdict

# Far above any guess, but short of a proof, since a move limit may come first.
_TABLE_WIN = 400_000


def require_tables(tables: "Tables | None") -> None:
    """Check a user's tables, without loading their module for those who have none."""
    if tables is not None:
        from draughts_core.endgames import Tables

        require_type("tables", tables, Tables, type(None))


def table_score(board: Board, verdict: "Verdict", ply: int) -> int:
    """Return a verdict's worth to the side to move."""
    if verdict.plies is None:
        return 0
    return (_TABLE_WIN - ply - verdict.plies) * (1 if verdict.winner is board.turn else -1)


def perfect_moves(board: Board, tables: "Tables") -> list[Move]:
    """Return the best moves, or none if the tables do not know the board.

    Unlike the tables, this sees a draw by rule that a move would bring at once.
    """
    scores = {}
    for move in legal_moves(board) if tables.probe(board) else ():
        after = apply(board, move)
        verdict, ending = tables.probe(after), outcome(after)
        is_drawn = ending and not ending.winner
        scores[move] = -table_score(after, verdict, 0) if verdict and not is_drawn else 0
    best = max(scores.values(), default=0)
    return [move for move, score in scores.items() if score == best]


def perfect_line(board: Board, first: Move, tables: "Tables") -> tuple[Move, ...]:
    """Play a position that is won or lost to its end."""
    line = [first]
    while moves := tables.best_moves(board := apply(board, line[-1])):
        line.append(moves[0])
    return tuple(line)
