"""The errors about positions and moves."""

from typing import Any

from draughts_core._base.errors import DraughtsError, ValueEnum, as_member
from draughts_core._base.public import exported


@exported
class Refusal(ValueEnum):
    """Why a move is illegal."""

    #: The first square is empty.
    NO_PIECE = "no-piece"
    #: The piece belongs to the side that is not on move.
    WRONG_COLOR = "wrong-color"
    #: The piece would land on another.
    OCCUPIED = "occupied"
    #: A man would go backwards.
    MAN_MOVES_FORWARD = "man-moves-forward"
    #: A step was played where a capture is compulsory.
    CAPTURE_REQUIRED = "capture-required"
    #: The piece stopped where it can jump again.
    CAPTURE_UNFINISHED = "capture-unfinished"
    #: Another capture takes more pieces.
    LONGER_CAPTURE_REQUIRED = "longer-capture-required"
    #: Another capture comes first, as it is made by a king, takes kings or is worth more.
    STRONGER_CAPTURE_REQUIRED = "stronger-capture-required"
    #: A man would jump a king, which these rules forbid.
    MAN_CANNOT_CAPTURE_KING = "man-cannot-capture-king"
    #: The path goes on after the move has ended.
    MOVE_ALREADY_ENDED = "move-already-ended"
    #: No step or jump leads along the path.
    UNREACHABLE = "unreachable"
    #: The path is legal, but the :class:`Move` was made for another position or other rules.
    FOREIGN_MOVE = "foreign-move"
    #: Four in a row: the column has no free cell.
    COLUMN_FULL = "column-full"
    #: The game has ended: a :class:`LiveGame`, four in a row, or Breakthrough by its first king.
    GAME_OVER = "game-over"
    #: Frisian: the king has made all the steps in a row that it may.
    KING_MUST_REST = "king-must-rest"
    #: The piece that was picked can neither step nor jump.
    PIECE_BLOCKED = "piece-blocked"


@exported
class FenError(DraughtsError):
    """The text is no FEN, or sets up an impossible position."""


@exported
class NotationError(DraughtsError):
    """The text is no move at all."""


@exported
class IllegalMoveError(DraughtsError):
    """The move is not legal on this board.

    Attributes:
        reason: Why not; the message says the same in plain words.
    """

    reason: Refusal

    def __init__(self, message: str, reason: Refusal | str) -> None:
        super().__init__(message)
        self.reason = as_member("reason", reason, Refusal)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.reason)
