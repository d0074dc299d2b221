"""The state of a game."""

from collections.abc import Callable, Mapping
from typing import Any

from attrs import frozen

from draughts_core._base.public import exported
from draughts_core._core.board import saved_state
from draughts_core._core.board.diagram import draw_diagram
from draughts_core._core.board.fen import read_fen, write_fen
from draughts_core._core.errors import require_type, require_version
from draughts_core._core.game.state import COLOR_OF, State
from draughts_core._core.rules.draws import Clocks
from draughts_core._core.rules.geometry import bits_of
from draughts_core._core.rules.pieces import Color, Piece
from draughts_core._core.rules.rule_set import ENGLISH, Rules, start_state

_POSITION_PICKLE_VERSION = 1
_MAN_AND_KING_OF = [(Piece(color, king=False), Piece(color, king=True)) for color in COLOR_OF]


@exported
@frozen(repr=False)
class Position:
    """An opaque key for the pieces, the side to move and the rules: see :attr:`Board.position`."""

    _state: State
    _rules: Rules

    def __hash__(self) -> int:
        return hash(self._state)

    def __repr__(self) -> str:
        return f"<Position {write_fen(self._rules, self._state)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        fen = write_fen(self._rules, self._state)
        return Position._restore, (_POSITION_PICKLE_VERSION, self._rules, fen)

    @classmethod
    def _restore(cls, version: int, *data: Any) -> "Position":
        require_version("pickled position", version, _POSITION_PICKLE_VERSION)
        rules, fen = data
        return cls(read_fen(rules, fen), rules)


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
        self.__attrs_init__(rules, start_state(rules), (), 0, ())

    @classmethod
    def from_fen(cls, text: str, *, rules: Rules = ENGLISH) -> "Board":
        """Set a position up, with no history. Raises :class:`FenError`."""
        require_type("text", text, str)
        require_type("rules", rules, Rules)
        return make_board(rules, read_fen(rules, text))

    def fen(self) -> str:
        """Return the position as PDN FEN, such as ``B:W21,K30:B1,K9``. It has no history."""
        return write_fen(self.rules, self._state)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Board":
        """Restore what :meth:`to_dict` returned. Damaged data raises :class:`DraughtsError`."""
        require_type("data", data, Mapping)
        return make_board(*saved_state.load(data))

    def to_dict(self) -> dict[str, Any]:
        """Return the whole state, draw history included, as versioned data that JSON can hold."""
        return saved_state.save(
            self.rules, self._state, self._history, self.quiet_plies, self._clocks
        )

    @property
    def turn(self) -> Color:
        """The side to move."""
        return COLOR_OF[self._state[3]]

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
        geometry.require_square(square)
        bit = geometry.bit_of[square]
        return self._piece_on(bit) if bit & (self._state[0] | self._state[1]) else None

    def pieces(self) -> dict[int, Piece]:
        """Return a new dict of every piece by its square, ascending."""
        square_of = self.rules._geometry.square_of
        occupied = self._state[0] | self._state[1]
        return {square_of[bit]: self._piece_on(bit) for bit in bits_of(occupied)}

    def _piece_on(self, bit: int) -> Piece:
        own, _, kings, side = self._state
        return _MAN_AND_KING_OF[side if bit & own else 1 - side][bool(bit & kings)]

    def __str__(self) -> str:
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
