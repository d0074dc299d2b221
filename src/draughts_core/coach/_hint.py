"""The teacher: a good move, with its reason."""

from typing import Any

from attrs import frozen

from draughts_core import Board, Move
from draughts_core._base.checks import require_type
from draughts_core._base.public import exported_from
from draughts_core.coach._levels import NODES, Level
from draughts_core.coach._reasons import explain
from draughts_core.coach._search import analyse, playable_moves


@exported_from("draughts_core.coach")
@frozen
class Hint:
    """A good move, and why it is good."""

    #: The move to play.
    move: Move
    #: One plain sentence for the player. Its wording may change between releases.
    reason: str

    def __attrs_post_init__(self) -> None:
        require_type("move", self.move, Move)
        require_type("reason", self.reason, str)

    def __reduce__(self) -> tuple[Any, ...]:
        return Hint, (self.move, self.reason)


def hint(board: Board) -> Hint:
    """Suggest a move, thinking as long as :attr:`Level.HARD`. One board always gets one hint.

    Raises :class:`~draughts_core.DraughtsError` if the game is over, by a draw rule too.
    """
    has_choice = len(playable_moves(board)) > 1
    analysis = analyse(board, nodes=NODES[Level.HARD] if has_choice else 0)
    return Hint(analysis.line[0], explain(board, analysis))
