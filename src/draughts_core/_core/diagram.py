"""A position as plain text."""

from draughts_core._core.rules import Rules
from draughts_core._core.state import State, by_side


def draw_diagram(rules: Rules, state: State) -> str:
    """Draw the board from White's side, with a key to its squares. Kings are capitals."""
    geometry, notation = rules._geometry, rules._notation
    (low, high), (_, _, kings, side, _) = by_side(state), state
    low_letter, high_letter = (color.value[0] for color in geometry.colors)
    pieces = [[" "] * geometry.width for _ in range(geometry.height)]
    names = [["  "] * geometry.width for _ in range(geometry.height)]
    for square, bit in geometry.bit_of.items():
        row, column = geometry.locate(square)
        letter = low_letter if bit & low else high_letter if bit & high else "."
        pieces[row][column] = letter.upper() if bit & kings else letter
        names[row][column] = f"{notation.name_of[square]:>2}"
    gap = "" if geometry.dark_only else " "
    rows = [
        f"| {' '.join(left)} |  {gap.join(right)}".rstrip()
        for left, right in zip(pieces, names, strict=True)
    ]
    edge = "+" + "-" * (2 * geometry.width + 1) + "+"
    return "\n".join([edge, *rows, edge, f"{geometry.colors[side]} to move"])
