"""The names of squares and the signs between them."""

import functools
import string
from collections.abc import Sequence

from draughts_core._core.rules.geometry import Geometry

_FILES = string.ascii_lowercase[:8]


class Notation:
    """Writes squares in one style, and reads them in any."""

    def __init__(
        self, geometry: Geometry, algebraic: bool, capture_sign: str, black_on_a1: bool
    ) -> None:
        self.geometry = geometry
        self.algebraic = algebraic
        self.capture_sign = capture_sign
        numbers = {square: str(square) for square in geometry.squares}
        self.coordinates: dict[int, str] = {}
        for square in geometry.squares if geometry.width <= len(_FILES) else ():
            row, column = geometry.locate(square)
            self.coordinates[square] = (
                f"{_FILES[geometry.width - 1 - column]}{row + 1}"
                if black_on_a1
                else f"{_FILES[column]}{geometry.height - row}"
            )
        self.name_of = self.coordinates if algebraic else numbers
        self._square_named = {
            name: square for names in (numbers, self.coordinates) for square, name in names.items()
        }

    def square_named(self, name: str) -> int | None:
        """Read ``9``, ``09`` or ``c3``; None if this board has no such square."""
        return self._square_named.get(name.lower().lstrip("0"))

    def write(self, path: Sequence[int], *, capture: bool) -> str:
        """Join the names of some squares as a step or as a capture."""
        sign = self.capture_sign if capture else "-"
        return sign.join([self.name_of.get(square) or str(square) for square in path])


#: There are only a few notations, and tables hang on each.
shared_notation = functools.cache(Notation)
