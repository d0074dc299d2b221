"""The board as a player sees it in the terminal."""

import functools
import sys
from collections.abc import Collection, Mapping

from draughts_core import Color, Piece, Rules
from draughts_core._core.compiled import compiled
from draughts_core.cli._terminal import has_color, paint

_LIGHT, _DARK, _MARKED = "48;5;187", "48;5;65", "48;5;136"
_DARKER = "48;5;59"  # where every square is played on
_NAME = "38;5;253"
_PIECES = {Color.BLACK: "1;38;5;231;48;5;16", Color.WHITE: "1;38;5;16;48;5;231"}


def draw_board(
    rules: Rules, pieces: Mapping[int, Piece], bottom: Color, marked: Collection[int]
) -> str:
    """Draw each square with its name and its piece. Kings are capitals."""
    colored = has_color(sys.stdout)
    styled = functools.partial(paint, stream=sys.stdout)
    cells = [[styled("     ", _LIGHT)] * rules.width for _ in range(rules.height)]
    for square in rules.squares:
        row, column = rules.locate(square)
        darker = not compiled(rules).geometry.dark_only and (row + column) % 2
        ground = _MARKED if square in marked else _DARKER if darker else _DARK
        cell = styled(f"{rules.square_name(square):>2}", f"{_NAME};{ground}")
        if piece := pieces.get(square):
            letter = piece.color.name[0] if piece.king else piece.color.value[0]
            cell += styled(f"[{letter}]" if piece.king else f"({letter})", _PIECES[piece.color])
        else:
            cell += styled("   " if colored else " . ", ground)
        cells[row][column] = cell
    if bottom is Color.BLACK:
        cells = [row[::-1] for row in reversed(cells)]
    return "\n".join(("  " + "".join(row)).rstrip() for row in cells)
