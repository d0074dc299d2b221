"""How a rule set's pieces move and capture."""

import enum
from typing import NamedTuple

from draughts_core._core.geometry import DIAGONAL, Direction, Directions, never_back


class Priority(enum.Enum):
    """A reason why one capture must be played before another."""

    MOST_PIECES = enum.auto()
    #: A king is worth just under two men.
    MOST_VALUE = enum.auto()
    BY_KING = enum.auto()
    MOST_KINGS = enum.auto()
    KINGS_EARLIEST = enum.auto()


class Movement(NamedTuple):
    """The defaults are those of English draughts."""

    man_steps: Directions = never_back(DIAGONAL)
    man_captures: Directions = never_back(DIAGONAL)
    king_steps: Directions = DIAGONAL
    king_captures: Directions = DIAGONAL
    #: Whether a king goes any distance along a line.
    flying_kings: bool = False
    #: Whether a flying king must land on the first square past its victim.
    lands_right_behind: bool = False
    #: Otherwise they stay, and block, until the move ends.
    victims_leave_at_once: bool = False
    #: Whether a capture may go straight back over the square that a victim has left.
    turns_back: bool = False
    men_capture_kings: bool = True
    #: Whether a man that touches the far row in a capture goes on as a king.
    crowns_in_passing: bool = False
    #: Which captures must be played. Each priority settles the ties of those before it.
    ranking: tuple[Priority, ...] = ()
    #: The steps that one king may make in a row while its side has a man; 0 for any number.
    longest_king_run: int = 0

    @property
    def men_capture_backwards(self) -> bool:
        """Whether any of a man's captures leads backwards."""
        return self.man_captures != never_back(self.man_captures)

    def changed(self, *, flying_kings: bool, men_capture_backwards: bool) -> "Movement":
        """Return this movement under house rules. Men capture back along their own lines."""
        ways = never_back(self.man_captures)
        if men_capture_backwards:
            ways |= {Direction(-ahead, across) for ahead, across in ways}
        return self._replace(flying_kings=flying_kings, man_captures=ways)
