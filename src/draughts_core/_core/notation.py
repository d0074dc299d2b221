"""The names of squares and the signs between them."""

import functools
from collections.abc import Sequence

from draughts_core._core.geometry import Geometry

_FILES = "abcdefghijklmnopqrstuvwxyz"
#: Match the name of a file and of a row, on any of our boards.
FILE, ROW = "[a-lA-L]", "(?:1[0-2]|[0-9])"


class Notation:
    """Writes squares in one style, and reads them in any."""

    def __init__(
        self, geometry: Geometry, algebraic: bool, capture_sign: str, black_on_a1: bool
    ) -> None:
        self.geometry = geometry
        self.algebraic = algebraic
        self.capture_sign = capture_sign
        self._black_on_a1 = black_on_a1
        #: The letters of the files. Some programs skip j, and call the last of ten k.
        self.files = {letter: letter for letter in _FILES[: geometry.width]}
        self.files |= {"k": "j"} if geometry.width == 10 else {}

    @functools.cached_property
    def coordinates(self) -> dict[int, str]:
        """Each square's file and row."""
        width, height = self.geometry.width, self.geometry.height
        cells = {square: self.geometry.locate(square) for square in self.geometry.squares}
        return {
            square: f"{_FILES[width - 1 - column]}{row + 1}"
            if self._black_on_a1
            else f"{_FILES[column]}{height - row}"
            for square, (row, column) in cells.items()
        }

    @functools.cached_property
    def name_of(self) -> dict[int, str]:
        """Each square as this style writes it."""
        return self.coordinates if self.algebraic else {n: str(n) for n in self.geometry.squares}

    @functools.cached_property
    def _square_named(self) -> dict[str, int]:
        return {name: n for n, lettered in self.coordinates.items() for name in (str(n), lettered)}

    def square_named(self, name: str) -> int | None:
        """Read ``9``, ``09`` or ``c3``; None if this board has no such square."""
        name = name.lower().lstrip("0")
        return self._square_named.get(self.files.get(name[:1], name[:1]) + name[1:])

    def write(self, path: Sequence[int], *, capture: bool) -> str:
        """Join the names of some squares as a step or as a capture."""
        sign = self.capture_sign if capture else "-"
        return sign.join([self.name_of.get(square) or str(square) for square in path])


#: There are only a few notations, and tables hang on each.
shared_notation = functools.cache(Notation)
