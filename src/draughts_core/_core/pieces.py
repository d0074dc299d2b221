"""The two sides and their pieces."""

from typing import Any

from attrs import field, frozen

from draughts_core._base.errors import ValueEnum, unboxed
from draughts_core._base.public import exported


@exported
class Color(ValueEnum):
    """A side. ``str(color)`` is ``Black`` or ``White``."""

    #: Starts on the low square numbers.
    BLACK = "black"
    #: Starts on the high square numbers.
    WHITE = "white"

    @property
    def opponent(self) -> "Color":
        """The other side."""
        return Color.WHITE if self is Color.BLACK else Color.BLACK

    def __str__(self) -> str:
        return self.name.title()


@exported
@frozen
class Piece:
    """A man or a king."""

    #: The side that owns it.
    color: Color
    #: Whether it has been crowned.
    king: bool = field(default=False, converter=unboxed)

    def __reduce__(self) -> tuple[Any, ...]:
        return Piece, (self.color, self.king)
