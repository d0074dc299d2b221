"""A position as plain text."""

from draughts_core._core.game.state import COLOR_OF, State, by_color
from draughts_core._core.rules.rule_set import Rules, notation_of


def draw_diagram(rules: Rules, state: State) -> str:
    """Draw the board from White's side, with a key to its squares. Kings are capitals."""
    geometry, notation = rules._geometry, notation_of(rules)
    black, white = by_color(state)
    pieces = [[" "] * geometry.width for _ in range(geometry.height)]
    names = [["  "] * geometry.width for _ in range(geometry.height)]
    for square, (row, column) in geometry.cell_of.items():
        bit = geometry.bit_of[square]
        letter = "b" if bit & black else "w" if bit & white else "."
        pieces[row][column] = letter.upper() if bit & state[2] else letter
        names[row][column] = f"{notation.name_of[square]:>2}"
    rows = [
        f"| {' '.join(left)} |  {''.join(right)}".rstrip()
        for left, right in zip(pieces, names, strict=True)
    ]
    edge = "+" + "-" * (2 * geometry.width + 1) + "+"
    return "\n".join([edge, *rows, edge, f"{COLOR_OF[state[3]]} to move"])
