"""The two sides and their pieces."""

from typing import Any

from attrs import field, frozen

from draughts_core._base.errors import ValueEnum, as_member, unboxed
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


def as_color(color: Color | str) -> Color:
    """Return a side, given as itself or as its value."""
    return as_member("color", color, Color)


def as_winner(winner: Color | str | None) -> Color | None:
    """Return the side that wins, or None for a draw."""
    return None if winner is None else as_member("winner", winner, Color)


@exported
@frozen
class Piece:
    """A man or a king.

    Attributes:
        color: The side that owns it.
        king: Whether it has been crowned.
    """

    color: Color = field(converter=as_color)
    king: bool = field(default=False, converter=unboxed)

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> Any:
        from draughts_core._core import schemas

        return schemas.for_piece(cls)

    def __reduce__(self) -> tuple[Any, ...]:
        return Piece, (self.color, self.king)
