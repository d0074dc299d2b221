"""The errors that bad input raises."""

from typing import TYPE_CHECKING, Any

from draughts_core._base.public import Choice, exported
from draughts_core._base.wording import quoted

if TYPE_CHECKING:
    from draughts_core._core.game.move import Move


@exported
class Refusal(Choice):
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
    #: Another capture comes first, as it is made by a king or takes kings.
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
    #: Four in a row: the game has ended.
    GAME_OVER = "game-over"


@exported
class DraughtsError(ValueError):
    """The base of every error about bad input."""


@exported
class FenError(DraughtsError):
    """The text is no FEN, or sets up an impossible position."""


@exported
class NotationError(DraughtsError):
    """The text is no move at all."""


@exported
class IllegalMoveError(DraughtsError):
    """The move is not legal on this board."""

    #: Why not; the message says the same in plain words.
    reason: Refusal

    def __init__(self, message: str, reason: Refusal) -> None:
        super().__init__(message)
        self.reason = reason

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.reason)


@exported
class AmbiguousMoveError(DraughtsError):
    """The text fits legal moves with different results."""

    #: The moves that it fits.
    candidates: "tuple[Move, ...]"

    def __init__(self, message: str, candidates: "tuple[Move, ...]") -> None:
        super().__init__(message)
        self.candidates = candidates

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.candidates)


def require_type(name: str, value: object, *kinds: type) -> None:
    """Raise TypeError unless the value is of one of the kinds. A bool is no int here."""
    if not isinstance(value, kinds) or (isinstance(value, bool) and bool not in kinds):
        wanted = " or ".join("None" if kind is type(None) else kind.__name__ for kind in kinds)
        raise TypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def require_int(name: str, value: int, least: int, most: int) -> None:
    """Raise unless the value is a whole number within the bounds."""
    require_type(name, value, int)
    if not least <= value <= most:
        raise DraughtsError(f"{name} must be from {least} to {most}, not {quoted(value)}")


def require_version(what: str, found: object, known: int) -> None:
    """Refuse stored data in a format that this release does not know."""
    if type(found) is not int or found != known:
        raise DraughtsError(
            f"the {what} has format version {quoted(found)}, and this release of draughts_core "
            f"reads version {known}; a newer release may read it"
        )
