"""A board as an array of pixels, for videos."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from draughts_core import Piece, Rules
from draughts_core.svg._colors import palette

_PIXELS = 48  # along a square
_COLORS = {part: tuple(bytes.fromhex(color[1:])) for part, color in palette(None).items()}


def draw_pixels(rules: Rules, pieces: Mapping[int, Piece]) -> NDArray[np.uint8]:
    """Draw the board as White sees it. A king has a yellow spot."""
    picture = np.full((rules.height, _PIXELS, rules.width, _PIXELS, 3), _COLORS["light"], np.uint8)
    from_centre = np.hypot(*(np.indices((_PIXELS, _PIXELS)) - (_PIXELS - 1) / 2)) / _PIXELS
    for square in rules.squares:
        row, column = rules.locate(square)
        tile = picture[row, :, column]
        tile[1:, 1:] = _COLORS["dark"]
        if piece := pieces.get(square):
            tile[from_centre < 0.38] = _COLORS[piece.color.value]
            tile[from_centre < 0.16 * piece.king] = _COLORS["last_move"]
    return picture.reshape(rules.height * _PIXELS, rules.width * _PIXELS, 3)
