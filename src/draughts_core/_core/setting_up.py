"""Putting pieces on an empty board, where they could stand in a game."""

from collections.abc import Mapping

from draughts_core._base.checks import plain, require_type
from draughts_core._base.wording import quoted
from draughts_core._core.errors import FenError
from draughts_core._core.pieces import Color, Piece
from draughts_core._core.rules import Rules
from draughts_core._core.state import State, make_state


class SetUp:
    """The pieces so far. Each fault is a :class:`FenError`."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.pieces = dict.fromkeys(rules._geometry.colors, 0)
        self.kings = self._occupied = 0

    def put(self, square: int, color: Color, king: bool) -> None:
        """Add a piece."""
        rules, geometry = self._rules, self._rules._geometry
        if not (bit := geometry.bit_of.get(square, 0)):
            raise FenError(f"the {rules.name.title()} board has no square {quoted(square)}")
        if bit & self._occupied:
            raise FenError(f"square {rules.square_name(square)} is used twice")
        if not king and bit & geometry.crowning_row[color is not geometry.colors[0]]:
            name = rules.square_name(square)
            raise FenError(f"{color} has a man on {name}, its own crowning row; a king is K{name}")
        self._occupied |= bit
        self.pieces[color] |= bit
        self.kings |= bit if king else 0

    def state(self, turn: Color) -> State:
        """Return the position, with no king runs."""
        if not self._occupied:
            raise FenError("it has no pieces")
        low, high = self.pieces.values()
        return make_state((low, high), self.kings, self._rules._geometry.colors.index(turn))


def set_up(rules: Rules, pieces: Mapping[int, Piece], turn: Color) -> State:
    """Check a user's pieces."""
    require_type("pieces", pieces, Mapping)
    require_type("turn", turn, Color)
    require_type("rules", rules, Rules)
    board = SetUp(rules)
    try:
        for square, piece in pieces.items():
            if (type(square), type(piece)) != (int, Piece):
                require_type("a square", square := plain(square), int)
                require_type(f"the piece on {quoted(square)}", piece, Piece)
            if type(piece.color) is not Color:
                require_type(f"the colour on {quoted(square)}", piece.color, Color)
            if piece.king not in (True, False):
                require_type(f"king, on {quoted(square)},", piece.king, bool)
            board.put(square, piece.color, piece.king)
        return board.state(turn)
    except FenError as cause:
        raise FenError(f"bad set-up: {cause}") from None
