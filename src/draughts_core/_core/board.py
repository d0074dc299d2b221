"""The state of a game."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from attrs import frozen

from draughts_core._base.checks import require_type
from draughts_core._base.public import exported
from draughts_core._core.clocks import Clocks
from draughts_core._core.compiled import plan_of
from draughts_core._core.fen import read_fen, write_fen
from draughts_core._core.geometry import Geometry
from draughts_core._core.numbers import bitboards_of, key_of
from draughts_core._core.pieces import Color, Piece
from draughts_core._core.position import Position
from draughts_core._core.rules import Rules
from draughts_core._core.setting_up import set_up
from draughts_core._core.state import SIDE, State, flipped_state
from draughts_core._core.variants import ENGLISH


@exported
@frozen(init=False, repr=False, weakref_slot=False)
class Board:
    """A position, and as much of its past as the draw rules need.

    ``Board()`` is the start of a game. Equal boards have equal futures, so ``==`` covers the
    draw history; compare :attr:`position` to leave it out.
    """

    #: The rules of this game.
    rules: Rules
    _state: State
    _history: tuple[State, ...]  # the positions since a capture or a man's move, oldest first
    #: The plies since the last progress.
    quiet_plies: int
    _clocks: Clocks

    def __init__(self, rules: Rules = ENGLISH) -> None:
        require_type("rules", rules, Rules)
        self.__attrs_init__(rules, plan_of(rules).start, (), 0, ())

    @classmethod
    def from_fen(cls, text: str, *, rules: Rules = ENGLISH) -> "Board":
        """Set a position up, with no history. Raises :class:`FenError`."""
        if type(text) is not str or type(rules) is not Rules:
            require_type("text", text, str)
            require_type("rules", rules, Rules)
        return make_board(rules, read_fen(rules, text))

    @classmethod
    def from_pieces(
        cls, pieces: Mapping[int, Piece], *, turn: Color, rules: Rules = ENGLISH
    ) -> "Board":
        """Set up what :meth:`pieces` returns, with no history. Raises :class:`FenError`."""
        return make_board(rules, set_up(rules, pieces, turn))

    def fen(self) -> str:
        """Return the position as PDN FEN, such as ``B:W21,K30:B1,K9``. It has no history."""
        return write_fen(self.rules, self._state)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Board":
        """Restore what :meth:`to_dict` returned. Damaged data raises :class:`DraughtsError`."""
        from draughts_core._core import saved_state

        return make_board(*saved_state.load(data))

    def to_dict(self) -> dict[str, Any]:
        """Return the whole state, draw history included, as versioned data that JSON can hold."""
        from draughts_core._core import saved_state

        history = [make_board(self.rules, state).fen() for state in self._history]
        return saved_state.save(self.rules, self.fen(), history, self.quiet_plies, self._clocks)

    @property
    def turn(self) -> Color:
        """The side to move."""
        return self.rules._geometry.colors[self._state[SIDE]]

    @property
    def repetitions(self) -> int:
        """How often this position has stood with this side to move, this time included."""
        return self._history.count(self._state) + 1

    @property
    def position(self) -> Position:
        """A hashable key of pieces, side to move and rules, for transposition tables."""
        return Position(self._state, self.rules)

    def piece_at(self, square: int) -> Piece | None:
        """Return the piece on the square with this PDN number, or None."""
        geometry = self.rules._geometry
        if type(square) is not int or square not in geometry.bit_of:
            square = geometry.as_square(square)
        bit, (own, enemy, kings, side, _) = geometry.bit_of[square], self._state
        if not bit & (own | enemy):
            return None
        return pieces_on(geometry)[side if bit & own else 1 - side][bit & kings != 0]

    def pieces(self) -> dict[int, Piece]:
        """Return a new dict of every piece by its square, ascending."""
        geometry, (own, enemy, kings, side, _) = self.rules._geometry, self._state
        ours, theirs = pieces_on(geometry)[side], pieces_on(geometry)[1 - side]
        square_of, occupied, found = geometry.square_of, own | enemy, {}
        while bit := occupied & -occupied:
            occupied ^= bit
            found[square_of[bit]] = (ours if bit & own else theirs)[bit & kings != 0]
        return found

    def bitboards(self) -> tuple[int, int, int, int]:
        """Return Black's men, Black's kings, White's men and White's kings.

        In each number, bit n-1 is square n.
        """
        return bitboards_of(self.rules._geometry, self._state)

    def key(self) -> int:
        """Return an unsigned 64-bit hash of :attr:`position`, the same in every release."""
        return key_of(self.rules, self._state)

    def flipped(self) -> "Board":
        """Return the board turned round with the colours swapped, draw history included.

        Of n squares, square s becomes n+1-s.
        """
        geometry = self.rules._geometry
        history = tuple([flipped_state(geometry, state) for state in self._history])
        state = flipped_state(geometry, self._state)
        return make_board(self.rules, state, history, self.quiet_plies, self._clocks)

    def __str__(self) -> str:
        from draughts_core._core.diagram import draw_diagram

        return draw_diagram(self.rules, self._state)

    def __repr__(self) -> str:
        rules = "" if self.rules == ENGLISH else f" {self.rules!r}"
        quiet = f" quiet_plies={self.quiet_plies}" if self.quiet_plies else ""
        return f"<Board {self.fen()}{rules}{quiet}>"

    def _repr_svg_(self) -> str:
        # Notebooks look for the picture here, so this one import points outward.
        from draughts_core import svg

        return svg.render(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Board.from_dict, (self.to_dict(),)

    def __copy__(self) -> "Board":
        return self

    def __deepcopy__(self, _memo: object) -> "Board":
        return self


@functools.cache
def pieces_on(geometry: Geometry) -> tuple[tuple[Piece, Piece], ...]:
    """Return the man and the king of each side."""
    return tuple((Piece(color), Piece(color, king=True)) for color in geometry.colors)


# A board that is not frozen yet, so that its slots are filled at full speed.
_UNFROZEN = {name: getattr(object, name) for name in ("__init__", "__setattr__", "__delattr__")}
_Draft: Callable[[], Any] = type("_Draft", (Board,), {"__slots__": (), **_UNFROZEN})


def make_board(
    rules: Rules,
    state: State,
    history: tuple[State, ...] = (),
    quiet_plies: int = 0,
    clocks: Clocks = (),
) -> Board:
    """Build a board from parts that are known to be sound."""
    board = _Draft()
    board.rules, board._state, board._history = rules, state, history
    board.quiet_plies, board._clocks = quiet_plies, clocks
    board.__class__ = Board
    return board  # type: ignore[no-any-return]
