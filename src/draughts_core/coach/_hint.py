"""The teacher: a good move, with its reason."""

from typing import TYPE_CHECKING, Any

from attrs import frozen

from draughts_core import Board, Move, apply
from draughts_core._base.errors import require_type
from draughts_core._base.public import exported_from
from draughts_core.coach._endings import require_tables
from draughts_core.coach._levels import NODES, Level
from draughts_core.coach._reasons import explain
from draughts_core.coach._search import playable_moves, search

if TYPE_CHECKING:
    from draughts_core.endgames import Tables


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


def hint(board: Board, *, tables: "Tables | None" = None) -> Hint:
    """Suggest a move, thinking as long as :attr:`Level.HARD`. One board always gets one hint.

    With ``tables``, a hint for an ending that they hold is perfect, and counts the plies.

    Raises :class:`~draughts_core.DraughtsError` if the game is over, by a draw rule too.
    """
    require_tables(tables)
    has_choice = len(playable_moves(board)) > 1
    found = search(board, nodes=NODES[Level.HARD] if has_choice else 0, tables=tables)
    verdict = None if tables is None else tables.probe(apply(board, found.line[0]))
    return Hint(found.line[0], explain(board, found, verdict))
