"""What the limits on a game's length are made of."""

from typing import NamedTuple

from draughts_core._base.public import Choice, exported

MANY = 1000


@exported
class Progress(Choice):
    """What restarts the count toward the move limit."""

    #: A capture, or any move of a man.
    CAPTURE_OR_MAN_MOVE = "capture-or-man-move"
    #: A capture, or the crowning of a man.
    CAPTURE_OR_CROWNING = "capture-or-crowning"


class Force(NamedTuple):
    """What one side must have. Each pair is the fewest and the most."""

    pieces: tuple[int, int] = (1, MANY)
    kings: tuple[int, int] = (1, MANY)
    men: tuple[int, int] = (0, MANY)
    #: Whether one of its kings must stand on the long diagonal.
    on_long_diagonal: bool = False


class Endgame(NamedTuple):
    """An ending that must be won in some moves. Its clock runs for as long as it stands."""

    #: Saved boards hold it, so it never changes.
    name: str
    moves: int
    #: Either side may be either of these two.
    one: Force = Force()
    other: Force = Force()
    #: The fewest and the most on the board.
    pieces: tuple[int, int] = (2, MANY)
    #: Whether a capture or a crowning restarts the clock.
    restarts: bool = False
