"""PDN's text form of a position: ``B:W21,K30:B1,K9``."""

import re
from collections.abc import Iterator

from draughts_core._base.wording import DASHES, quoted
from draughts_core._core.errors import FenError
from draughts_core._core.game.state import COLOR_OF, State, by_color, make_state
from draughts_core._core.rules.geometry import bits_of
from draughts_core._core.rules.notation import Notation
from draughts_core._core.rules.pieces import Color
from draughts_core._core.rules.rule_set import Rules, notation_of

_COLOR_NAMED = {"B": Color.BLACK, "W": Color.WHITE}
_ENTRY = rf"(K?)\s*+(?:([A-Z][0-9]+)|([0-9]+)(?:\s*+[{DASHES}]\s*+([0-9]+))?)"


def write_fen(rules: Rules, state: State, notation: Notation | None = None) -> str:
    """Write a position: White first, squares ascending."""
    name_of = (notation or notation_of(rules)).name_of
    square_of = rules._geometry.square_of
    _, _, kings, side = state
    black, white = (
        ",".join(("K" if bit & kings else "") + name_of[square_of[bit]] for bit in bits_of(pieces))
        for pieces in by_color(state)
    )
    return f"{COLOR_OF[side].name[0]}:W{white}:B{black}"


def read_fen(rules: Rules, text: str) -> State:
    """Read a position, and make sure that it could stand on a board."""
    try:
        return _read(rules, text)
    except FenError as cause:
        foreign = not rules._algebraic and re.search("[a-h][1-8]", text)
        doubt = f" (read as {rules.name.title()} draughts; are those the rules?)" if foreign else ""
        raise FenError(f"bad FEN {quoted(text)}: {cause}{doubt}") from None


def _read(rules: Rules, text: str) -> State:
    turn, *lists = (part.strip() for part in text.upper().strip().removesuffix(".").split(":"))
    if turn not in _COLOR_NAMED:
        raise FenError("it must begin with the side to move, B or W, and a colon")

    geometry = rules._geometry
    pieces: dict[Color, int] = {}
    occupied = kings = 0
    for piece_list in filter(None, lists):
        color = _COLOR_NAMED.get(piece_list[0])
        if color is None:
            raise FenError(f"the list {quoted(piece_list)} must begin with its colour, B or W")
        pieces.setdefault(color, 0)
        for square, king in _entries(rules, piece_list[1:]):
            bit = geometry.bit_of[square]
            if bit & occupied:
                raise FenError(f"square {rules.square_name(square)} is used twice")
            if not king and bit & geometry.crowning_row[COLOR_OF.index(color)]:
                name = rules.square_name(square)
                raise FenError(
                    f"{color} has a man on {name}, its own crowning row; a king is K{name}"
                )
            occupied |= bit
            pieces[color] |= bit
            kings |= bit if king else 0

    if not occupied:
        raise FenError("it has no pieces")
    for color in Color:
        # A missing list is far more often a FEN cut short than a side with no pieces.
        if color not in pieces:
            raise FenError(f"it has no list for {color}; an empty one is :{color.name[0]}")
    return make_state(pieces[Color.BLACK], pieces[Color.WHITE], kings, _COLOR_NAMED[turn])


def _entries(rules: Rules, piece_list: str) -> Iterator[tuple[int, bool]]:
    """Yield each square of a list such as ``1-3,K9``, and whether it holds a king."""
    for entry in filter(None, map(str.strip, piece_list.split(","))):
        match = re.fullmatch(_ENTRY, entry)
        if match is None:
            raise FenError(f"{quoted(entry)} is no square, king or range")
        first = _square(rules, match[2] or match[3])
        last = _square(rules, match[4]) if match[4] else first
        if last < first:
            raise FenError(f"the range {quoted(entry)} runs backwards")
        for square in range(first, last + 1):
            yield square, bool(match[1])


def _square(rules: Rules, name: str) -> int:
    square = notation_of(rules).square_named(name)
    if square is None:
        raise FenError(f"the {rules.name.title()} board has no square {quoted(name.lower())}")
    return square
