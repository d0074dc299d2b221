"""A rule set as one frozen value: movement, goal and draws, and the house rules on top."""

import enum
import threading
import weakref
from collections.abc import Mapping
from operator import attrgetter
from types import EllipsisType, NoneType
from typing import Any, NamedTuple

from attrs import evolve, field, fields, frozen

from draughts_core._base.errors import (
    DraughtsError,
    ValueEnum,
    as_int,
    require_type,
    require_version,
    unboxed,
)
from draughts_core._base.public import exported
from draughts_core._base.wording import listed, quoted
from draughts_core._core.errors import NotationError
from draughts_core._core.geometry import (
    DIAGONAL,
    Direction,
    Directions,
    Geometry,
    Notation,
    never_back,
    shared_notation,
)
from draughts_core._core.pieces import Color

MANY = 1000
_PICKLE_VERSION = 1


class Priority(enum.Enum):
    """A reason why one capture must be played before another."""

    MOST_PIECES = enum.auto()
    #: A king is worth just under two men.
    MOST_VALUE = enum.auto()
    BY_KING = enum.auto()
    MOST_KINGS = enum.auto()
    KINGS_EARLIEST = enum.auto()


class Movement(NamedTuple):
    """The defaults are those of English draughts."""

    man_steps: Directions = never_back(DIAGONAL)
    man_captures: Directions = never_back(DIAGONAL)
    king_steps: Directions = DIAGONAL
    king_captures: Directions = DIAGONAL
    #: Whether a king goes any distance along a line.
    flying_kings: bool = False
    #: Whether a flying king must land on the first square past its victim.
    lands_right_behind: bool = False
    #: Whether it must do so where the last victim of its capture is a king.
    stops_behind_last_king: bool = False
    #: Otherwise they stay, and block, until the move ends.
    victims_leave_at_once: bool = False
    #: Whether a capture may go straight back over the square that a victim has left.
    turns_back: bool = False
    men_capture_kings: bool = True
    #: Whether a man that touches the far row in a capture goes on as a king.
    crowns_in_passing: bool = False
    #: Which captures must be played. Each priority settles the ties of those before it.
    ranking: tuple[Priority, ...] = ()
    #: The steps that one king may make in a row while its side has a man; 0 for any number.
    longest_king_run: int = 0

    @property
    def men_capture_backwards(self) -> bool:
        """Whether any of a man's captures leads backwards."""
        return self.man_captures != never_back(self.man_captures)

    def changed(self, *, flying_kings: bool, men_capture_backwards: bool) -> "Movement":
        """Return this movement under house rules. Men capture back along their own lines."""
        directions = never_back(self.man_captures)
        if men_capture_backwards:
            directions |= {Direction(-ahead, across) for ahead, across in directions}
        return self._replace(flying_kings=flying_kings, man_captures=directions)


class Goal(NamedTuple):
    """By default the side that cannot move loses."""

    #: Whether the first king wins, after which there are no moves.
    first_king: bool = False
    #: Whether whatever would lose wins instead.
    giveaway: bool = False


@exported
class Progress(ValueEnum):
    """What restarts the count toward the move limit."""

    #: A capture, or any move of a man.
    CAPTURE_OR_MAN_MOVE = "capture-or-man-move"
    #: A capture, or the crowning of a man.
    CAPTURE_OR_CROWNING = "capture-or-crowning"


class Force(NamedTuple):
    """What one side must have. Each pair is the fewest and the most."""

    pieces: tuple[int, int] = (1, MANY)
    kings: tuple[int, int] = (1, MANY)
    men: tuple[int, int] = (0, MANY)
    #: Whether one of its kings must stand on the long diagonal.
    on_long_diagonal: bool = False


class Endgame(NamedTuple):
    """An ending that must be won in some moves. Its clock runs for as long as it stands."""

    #: Saved boards hold it, so it never changes.
    name: str
    moves: int
    #: Either side may be either of these two.
    one: Force = Force()
    other: Force = Force()
    #: The fewest and the most on the board.
    pieces: tuple[int, int] = (2, MANY)
    #: Whether a capture or a crowning restarts the clock.
    restarts: bool = False
    #: Whether the move limit is set aside for as long as it stands.
    replaces_move_limit: bool = False


_LARGEST_LIMIT = 1_000_000
_LEAST = {"move_limit": 1, "repetition_limit": 2}

#: The type of each option. A limit may also be None.
OPTIONS: dict[str, type] = {
    "forced_capture": bool,
    "first_player": Color,
    "move_limit": int,
    "progress": Progress,
    "repetition_limit": int,
    "merge_routes": bool,
    "giveaway": bool,
    "flying_kings": bool,
    "men_capture_backwards": bool,
}
#: Those that change which moves are legal or who wins, and not only the draws or the counting.
CHANGING_PLAY = frozenset({"forced_capture", "giveaway", "flying_kings", "men_capture_backwards"})


def as_option(name: str, value: Any) -> Any:
    """Return a value that an option can have, or raise."""
    value = unboxed(value)
    if name not in _LEAST:
        require_type(name, value, OPTIONS[name])
    elif value is not None:
        require_type(name, value, int, NoneType)
        as_int(name, value, _LEAST[name], _LARGEST_LIMIT)
    return value


def options_to_data(options: Mapping[str, object]) -> dict[str, object]:
    """Return options as JSON-safe values."""
    return {
        name: value.value if isinstance(value, enum.Enum) else value
        for name, value in options.items()
    }


def options_from_data(data: Mapping[str, Any]) -> dict[str, Any]:
    """Read what :func:`options_to_data` stored."""
    options = {}
    for name, value in data.items():
        if name not in OPTIONS:
            raise DraughtsError(f"{quoted(name)} is no house rule; there are {listed(OPTIONS)}")
        kind = OPTIONS[name]
        try:
            options[name] = as_option(name, kind(value) if issubclass(kind, enum.Enum) else value)
        except DraughtsError:
            raise
        except (TypeError, ValueError):
            raise DraughtsError(f"the house rule {name} cannot be {quoted(value)}") from None
    return options


#: The standard rule sets by name. The catalogue fills it.
STANDARD: dict[str, "Rules"] = {}
_IN_USE: "weakref.WeakValueDictionary[tuple[object, ...], Rules]" = weakref.WeakValueDictionary()
_SHARING = threading.RLock()


@exported
@frozen(kw_only=True, repr=False, cache_hash=True)
class Rules:
    """A rule set, with any house rules.

    The constructor is private: start from a rule set such as :data:`ENGLISH`, and call
    :meth:`with_options`.
    """

    #: The rule set's name, in lower case: ``"english"``. House rules keep it.
    name: str
    #: Whether a side that can capture must.
    forced_capture: bool = True
    #: The side that opens the game.
    first_player: Color
    #: The moves for each side without progress that make a draw, or None.
    move_limit: int | None
    #: What counts as progress.
    progress: Progress = Progress.CAPTURE_OR_MAN_MOVE
    #: How often a position must stand to make a draw, or None.
    repetition_limit: int | None = 3
    #: Whether capture routes with the same ends and victims count as one move.
    merge_routes: bool = False

    _geometry: Geometry
    _start_rows: tuple[int, ...] = (0, 1, 2)  # counted from each side's own edge
    _movement: Movement = Movement()
    _goal: Goal = Goal()
    _endgames: tuple[Endgame, ...] = ()

    _own_title: str = ""  # where it is not the name and "draughts"
    _game_type: int  # PDN's number for the rule set
    _algebraic: bool = False
    _capture_sign: str = "x"
    _two_point_wins: bool = False  # results are 2-0, 1-1 and 0-2

    # These follow from the rest.
    _notation: Notation = field(init=False, eq=False)
    _house_rules: dict[str, Any] = field(init=False, eq=False)  # what is not standard
    _compiled: Any = field(init=False, eq=False, default=None)  # see compiled.py

    @_notation.default
    def _notation_in(self, algebraic: bool | None = None) -> Notation:
        """Return the usual notation, or its algebraic or numeric form."""
        # Where numbers are the custom, sites that write algebraic put the first mover on a1.
        black_on_a1 = not self._algebraic and self.first_player is Color.BLACK
        algebraic = self._algebraic if algebraic is None else algebraic
        return shared_notation(self._geometry, algebraic, self._capture_sign, black_on_a1)

    @_house_rules.default
    def _differences(self) -> dict[str, object]:
        standard = STANDARD.get(self.name, self)
        values = {name: getattr(self, name) for name in OPTIONS if standard is not self}
        return {name: value for name, value in values.items() if value != getattr(standard, name)}

    def with_options(
        self,
        *,
        forced_capture: bool | EllipsisType = ...,
        first_player: Color | EllipsisType = ...,
        move_limit: int | EllipsisType | None = ...,
        progress: Progress | EllipsisType = ...,
        repetition_limit: int | EllipsisType | None = ...,
        merge_routes: bool | EllipsisType = ...,
        giveaway: bool | EllipsisType = ...,
        flying_kings: bool | EllipsisType = ...,
        men_capture_backwards: bool | EllipsisType = ...,
    ) -> "Rules":
        """Return these rules with house rules. An option left out stays as it is."""
        given = locals()
        changes = {name: as_option(name, given[name]) for name in OPTIONS if given[name] is not ...}
        if changes.get("forced_capture") is False and self._movement.ranking:
            raise DraughtsError(
                f"forced_capture=False makes no sense in {self._title}, "
                "whose rules say which capture must be played"
            )
        if self._goal.first_king and flying_kings not in (..., self.flying_kings):
            raise DraughtsError(
                f"flying_kings={flying_kings} makes no sense in {self._title}, "
                "which ends before a king can move"
            )
        goal = self._goal._replace(giveaway=changes.pop("giveaway", self.giveaway))
        movement = self._movement.changed(
            flying_kings=changes.pop("flying_kings", self.flying_kings),
            men_capture_backwards=changes.pop("men_capture_backwards", self.men_capture_backwards),
        )
        return shared(evolve(self, goal=goal, movement=movement, **changes))

    @property
    def giveaway(self) -> bool:
        """Whether the side that cannot move wins."""
        return self._goal.giveaway

    @property
    def flying_kings(self) -> bool:
        """Whether a king goes any distance along a line."""
        return self._movement.flying_kings

    @property
    def men_capture_backwards(self) -> bool:
        """Whether a man may jump backwards."""
        return self._movement.men_capture_backwards

    @property
    def _title(self) -> str:
        return self._own_title or f"{self.name.title()} draughts"

    @property
    def width(self) -> int:
        """The number of columns."""
        return self._geometry.width

    @property
    def height(self) -> int:
        """The number of rows."""
        return self._geometry.height

    @property
    def squares(self) -> tuple[int, ...]:
        """The numbers of the playing squares, ascending."""
        return self._geometry.squares

    def locate(self, square: int) -> tuple[int, int]:
        """Return a square's row and column, from 0 at the top left as White sees the board."""
        return self._geometry.locate(self._geometry.as_square(square))

    def square_name(self, square: int) -> str:
        """Return a square as this rule set writes it: ``"22"`` or ``"c3"``."""
        return self._notation.name_of[self._geometry.as_square(square)]

    def parse_square(self, name: str) -> int:
        """Return the number of a square such as ``"22"`` or ``"c3"``.

        Raises :class:`NotationError` if the board has no such square.
        """
        require_type("name", name, str)
        if (square := self._notation.square_named(name.strip())) is None:
            raise NotationError(f"the {self.name.title()} board has no square {quoted(name)}")
        return square

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self._house_rules.items())
        return self.name.upper() + (f".with_options({options})" if options else "")

    def __reduce__(self) -> tuple[Any, ...]:
        return Rules._restore, (_PICKLE_VERSION, self.name, options_to_data(self._house_rules))

    @classmethod
    def _restore(cls, version: int, *data: Any) -> "Rules":
        require_version("pickled rule set", version, _PICKLE_VERSION)
        return stored_rules(*data)


_stated = attrgetter(*(each.name for each in fields(Rules) if each.init))


def shared(rules: Rules) -> Rules:
    """Return the one object that stands for all equal rules, so that they are compiled once."""
    value = _stated(rules)
    with _SHARING:
        return _IN_USE.setdefault(value, rules)


def stored_rules(name: object, options: dict[str, Any]) -> Rules:
    """Return a rule set by its name, with house rules in their stored form."""
    if not isinstance(name, str) or name not in STANDARD:
        raise DraughtsError(f"{quoted(name)} is no rule set; there are {listed(STANDARD)}")
    return STANDARD[name].with_options(**options_from_data(options)) if options else STANDARD[name]
