"""A rule set as one frozen value: its board, movement, goal and draws."""

import threading
import weakref
from collections.abc import Iterable
from operator import attrgetter
from types import EllipsisType
from typing import Any, NamedTuple

from attrs import evolve, field, fields, frozen

from draughts_core._base.errors import DraughtsError, require_type, require_version, unboxed
from draughts_core._base.public import exported
from draughts_core._base.wording import listed, quoted
from draughts_core._core.errors import NotationError
from draughts_core._core.geometry import (
    DIAGONAL,
    MOST_BITS,
    ORTHOGONAL,
    Directions,
    Geometry,
    Notation,
    never_back,
    shared_geometry,
    shared_notation,
)
from draughts_core._core.options import (
    CHANGING_PLAY,
    DEFINING,
    OPTIONS,
    Landing,
    Lines,
    Priority,
    Progress,
    options_from_data,
    options_from_text,
    options_to_data,
    options_to_text,
)
from draughts_core._core.pieces import Color

MANY = 1000
_PICKLE_VERSION = 1
_DIRECTIONS = {
    Lines.DIAGONAL: DIAGONAL,
    Lines.ORTHOGONAL: ORTHOGONAL,
    Lines.BOTH: DIAGONAL | ORTHOGONAL,
}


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


class Goal(NamedTuple):
    """By default the side that cannot move loses."""

    #: Whether the first king wins, after which there are no moves.
    first_king: bool = False
    #: Whether whatever would lose wins instead.
    giveaway: bool = False


class Force(NamedTuple):
    """What one side must have. Each pair is the fewest and the most."""

    pieces: tuple[int, int] = (1, MANY)
    kings: tuple[int, int] = (1, MANY)
    men: tuple[int, int] = (0, MANY)
    #: Whether one of its kings must stand on the long diagonal.
    on_long_diagonal: bool = False
    #: Whether none of its pieces may stand there.
    off_long_diagonal: bool = False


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

    Attributes:
        name: The rule set's name, such as ``"english"``. Options keep it, unless they give another.
        forced_capture: Whether a side that can capture must.
        first_player: The side that opens the game.
        move_limit: The moves for each side without progress that make a draw, or None.
        progress: What counts as progress.
        repetition_limit: How often a position must stand to make a draw, or None.
        merge_routes: Whether capture routes with the same ends and victims count as one move.
    """

    name: str
    forced_capture: bool = True
    first_player: Color
    move_limit: int | None
    progress: Progress = Progress.CAPTURE_OR_MAN_MOVE
    repetition_limit: int | None = 3
    merge_routes: bool = False

    _base: str  # the name of the standard rule set that it is made from
    _geometry: Geometry
    _start_rows: tuple[int, ...] = (0, 1, 2)  # counted from each side's own edge
    _movement: Movement = Movement()
    _goal: Goal = Goal()
    _endgames: tuple[Endgame, ...] = ()
    _adds_repetition: bool = False  # the repetition limit is our own, as the game had no draw

    _own_title: str = ""  # where it is not the name and "draughts"
    _game_type: int  # PDN's number for the rule set
    _lettered: bool = False  # the custom of that rule set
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
        standard = STANDARD.get(self._base)
        if standard is None:
            return {}
        values, usual = self._options(), standard._options()
        if (self.width, self.height) != (standard.width, standard.height):
            usual["start_rows"] = _all_but_the_middle(self.height)
        if _lacks_a_draw(values, standard):  # whatever the author said of repetition is stored
            usual["repetition_limit"] = self.repetition_limit if self._adds_repetition else ...
        return {name: value for name, value in values.items() if value != usual[name]}

    def _options(self) -> dict[str, Any]:
        return dict(zip(OPTIONS, _option_values(self), strict=True))

    def with_options(
        self,
        *,
        forced_capture: bool | EllipsisType = ...,
        first_player: Color | str | EllipsisType = ...,
        move_limit: int | EllipsisType | None = ...,
        progress: Progress | str | EllipsisType = ...,
        repetition_limit: int | EllipsisType | None = ...,
        merge_routes: bool | EllipsisType = ...,
        giveaway: bool | EllipsisType = ...,
        flying_kings: bool | EllipsisType = ...,
        men_capture_backwards: bool | EllipsisType = ...,
        name: str | EllipsisType = ...,
        width: int | EllipsisType = ...,
        height: int | EllipsisType = ...,
        start_rows: Iterable[int] | EllipsisType = ...,
        mirrored: bool | EllipsisType = ...,
        steps: Lines | str | EllipsisType = ...,
        captures: Lines | str | EllipsisType = ...,
        capture_priority: Iterable[Priority | str] | EllipsisType = ...,
        king_landing: Landing | str | EllipsisType = ...,
        men_capture_kings: bool | EllipsisType = ...,
        crowns_in_passing: bool | EllipsisType = ...,
        victims_leave_at_once: bool | EllipsisType = ...,
        turns_back: bool | EllipsisType = ...,
        first_king_wins: bool | EllipsisType = ...,
        longest_king_run: int | EllipsisType | None = ...,
    ) -> "Rules":
        """Return these rules with house rules, or another game made from them.

        Each option is described at the attribute of its name. One that is left out stays as it is,
        but a new size without ``start_rows`` fills all but the two middle rows, and a new game from
        one with neither a move limit nor a repetition limit is drawn at the third repetition.
        A mixture that makes no sense raises :class:`DraughtsError`.
        """
        given = locals()
        changes = {key: OPTIONS[key](key, given[key]) for key in OPTIONS if given[key] is not ...}
        if changes.get("name", "").lower() in STANDARD:
            raise DraughtsError(f"the name {quoted(name)} belongs to a standard rule set")
        return shared(changed(self, changes))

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
    def start_rows(self) -> tuple[int, ...]:
        """The rows that men start on, from 0 at a side's own edge."""
        return self._start_rows

    @property
    def mirrored(self) -> bool:
        """Whether the dark corner is on a player's right, as in Italian draughts."""
        return self._geometry.mirrored

    @property
    def steps(self) -> Lines:
        """The lines that pieces step along. If only diagonals, play keeps to the dark squares."""
        return _lines_of(self._movement.king_steps)

    @property
    def captures(self) -> Lines:
        """The lines that pieces jump along."""
        return _lines_of(self._movement.king_captures)

    @property
    def capture_priority(self) -> tuple[Priority, ...]:
        """Which capture must be played. Each priority settles the ties of those before it."""
        return self._movement.ranking

    @property
    def king_landing(self) -> Landing:
        """Where a flying king may land after a jump."""
        if self._movement.lands_right_behind:
            return Landing.BEHIND_VICTIM
        if self._movement.stops_behind_last_king:
            return Landing.BEHIND_LAST_KING
        return Landing.ANYWHERE

    @property
    def men_capture_kings(self) -> bool:
        """Whether a man may jump a king."""
        return self._movement.men_capture_kings

    @property
    def crowns_in_passing(self) -> bool:
        """Whether a man that touches the far row in a capture goes on as a king."""
        return self._movement.crowns_in_passing

    @property
    def victims_leave_at_once(self) -> bool:
        """Whether a piece goes as it is jumped. Otherwise it blocks until the move ends."""
        return self._movement.victims_leave_at_once

    @property
    def turns_back(self) -> bool:
        """Whether a capture may go straight back over the square that a victim has left."""
        return self._movement.turns_back

    @property
    def first_king_wins(self) -> bool:
        """Whether the first king ends the game, as in Breakthrough."""
        return self._goal.first_king

    @property
    def longest_king_run(self) -> int | None:
        """The steps that one king may make in a row while its side has a man, or None."""
        return self._movement.longest_king_run or None

    @property
    def _algebraic(self) -> bool:
        return self._lettered or not self._geometry.dark_only

    @property
    def _title(self) -> str:
        if self.name == self._base and self._own_title:
            return self._own_title
        is_whole = self.name != self._base and self.name.lower().endswith(("draughts", "checkers"))
        return self.name[0].upper() + self.name[1:] + ("" if is_whole else " draughts")

    @property
    def _board_name(self) -> str:
        is_usual = self.name == self._base and self._geometry is STANDARD[self._base]._geometry
        return self.name.title() if is_usual else f"{self.width}x{self.height}"

    @property
    def width(self) -> int:
        """The number of columns: an even one from 4 to 14."""
        return self._geometry.width

    @property
    def height(self) -> int:
        """The number of rows: an even one from 4 to 14."""
        return self._geometry.height

    @property
    def squares(self) -> tuple[int, ...]:
        """The numbers of the playing squares, ascending."""
        return self._geometry.squares

    def locate(self, square: int) -> tuple[int, int]:
        """Return a square's row and column, from 0 at the top left as White sees the board."""
        return self._geometry.locate(self._geometry.as_square(square))

    def square_at(self, row: int, column: int) -> int | None:
        """Return the square that :meth:`locate` puts there, or None if no piece can stand there."""
        cell = unboxed(row), unboxed(column)
        require_type("row", cell[0], int)
        require_type("column", cell[1], int)
        return self._geometry.square_at.get(cell)

    def square_name(self, square: int) -> str:
        """Return a square as this rule set writes it: ``"22"`` or ``"c3"``."""
        return self._notation.name_of[self._geometry.as_square(square)]

    def parse_square(self, name: str) -> int:
        """Return the number of a square such as ``"22"`` or ``"c3"``.

        Raises :class:`NotationError` if the board has no such square.
        """
        require_type("name", name, str)
        if (square := self._notation.square_named(name.strip())) is None:
            raise NotationError(f"the {self._board_name} board has no square {quoted(name)}")
        return square

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self._house_rules.items())
        return self._base.upper() + (f".with_options({options})" if options else "")

    def _stored(self) -> tuple[str, dict[str, object]]:
        """Return what :func:`stored_rules` takes."""
        return self._base, options_to_data(self._house_rules)

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> Any:
        from draughts_core._core import schemas

        return schemas.for_rules(cls, stored_rules, cls._stored)

    def __reduce__(self) -> tuple[Any, ...]:
        return Rules._restore, (_PICKLE_VERSION, *self._stored())

    @classmethod
    def _restore(cls, version: int, *data: Any) -> "Rules":
        require_version("pickled rule set", version, _PICKLE_VERSION)
        return stored_rules(*data)


_option_values = attrgetter(*OPTIONS)
_stated = attrgetter(*(each.name for each in fields(Rules) if each.init))


def _lines_of(directions: Directions) -> Lines:
    if directions <= DIAGONAL:
        return Lines.DIAGONAL
    return Lines.ORTHOGONAL if directions <= ORTHOGONAL else Lines.BOTH


def _all_but_the_middle(height: int) -> tuple[int, ...]:
    return tuple(range(height // 2 - 1))


def _lacks_a_draw(options: dict[str, Any], standard: Rules) -> bool:
    """Tell whether some options make a new game out of one that has no general draw rule."""
    if standard.move_limit or standard.repetition_limit:
        return False
    return any(options[name] != getattr(standard, name) for name in CHANGING_PLAY & DEFINING.keys())


def changed(rules: Rules, changes: dict[str, Any], *, on_low_squares: Color | None = None) -> Rules:
    """Return rules with some checked options.

    The result hangs on the final options alone, so that any road to it can be stored as one step.
    """
    standard, options = STANDARD[rules._base], rules._options() | changes
    width, height = options["width"], options["height"]
    if (width, height) != (rules.width, rules.height) and "start_rows" not in changes:
        options["start_rows"] = _all_but_the_middle(height)
    adds_repetition = False
    if "repetition_limit" not in changes | rules._house_rules:
        adds_repetition = _lacks_a_draw(options, standard)
        options["repetition_limit"] = 3 if adds_repetition else standard.repetition_limit
    if nonsense := _nonsense_in(options, standard):
        raise DraughtsError(nonsense)
    steps, captures = _DIRECTIONS[options["steps"]], _DIRECTIONS[options["captures"]]
    geometry = shared_geometry(
        width,
        height,
        lines=steps | captures,
        dark_only=steps == DIAGONAL,
        mirrored=options["mirrored"],
        on_low_squares=on_low_squares or rules._geometry.colors[0],
    )
    if geometry.all_squares.bit_length() > MOST_BITS:
        raise DraughtsError(f"{width}x{height} is too large for play on all squares; 10x10 is not")
    movement = Movement(
        man_steps=never_back(steps),
        man_captures=captures if options["men_capture_backwards"] else never_back(captures),
        king_steps=steps,
        king_captures=captures,
        lands_right_behind=options["king_landing"] is Landing.BEHIND_VICTIM,
        stops_behind_last_king=options["king_landing"] is Landing.BEHIND_LAST_KING,
        ranking=options["capture_priority"],
        longest_king_run=options["longest_king_run"] or 0,
        **{name: options[name] for name in _SWITCHES},
    )
    # The moves that an ending is given were counted for its own board.
    same_board = all(
        options[name] == getattr(standard, name) for name in ("width", "height", "steps")
    )
    return evolve(
        rules,
        geometry=geometry,
        start_rows=options["start_rows"],
        movement=movement,
        goal=Goal(options["first_king_wins"], options["giveaway"]),
        endgames=tuple(each for each in standard._endgames if same_board or not each.moves),
        adds_repetition=adds_repetition,
        **{name: options[name] for name in _FIELDS},
    )


_SWITCHES = [name for name in Movement._fields if name in OPTIONS.keys() - {"longest_king_run"}]
_FIELDS = [each.name for each in fields(Rules) if each.name in OPTIONS]


def _nonsense_in(options: dict[str, Any], standard: Rules) -> str | None:
    """Say why some options do not go together."""
    rows, landing = options["start_rows"], options["king_landing"]
    if rows[-1] >= options["height"] // 2:
        return f"start_rows has {rows[-1]}, which is beyond the middle of {options['height']} rows"
    if options["mirrored"] and options["steps"] is not Lines.DIAGONAL:
        return "mirrored=True makes no sense where steps are not diagonal, as all squares are used"
    if options["capture_priority"] and not options["forced_capture"]:
        return (
            f"forced_capture=False makes no sense in {standard._title}, "
            "whose rules say which capture must be played"
            if standard.capture_priority
            else "forced_capture=False makes no sense with a capture_priority"
        )
    if options["turns_back"] and not options["victims_leave_at_once"]:
        return "turns_back=True needs victims_leave_at_once=True, or the victim bars the way"
    if landing not in (Landing.ANYWHERE, standard.king_landing) and not options["flying_kings"]:
        return f"king_landing={landing.value!r} makes no sense without flying_kings=True"
    ends_at_a_king = standard.first_king_wins and options["first_king_wins"]
    if ends_at_a_king and options["flying_kings"] != standard.flying_kings:
        return (
            f"flying_kings={options['flying_kings']} makes no sense in {standard._title}, "
            "which ends before a king can move"
        )
    return None


def shared(rules: Rules) -> Rules:
    """Return the one object that stands for all equal rules, so that they are compiled once."""
    value = _stated(rules)
    with _SHARING:
        return _IN_USE.setdefault(value, rules)


def stored_rules(name: object, options: dict[str, Any]) -> Rules:
    """Return a rule set by its name, with house rules in their stored form."""
    if not isinstance(name, str) or name not in STANDARD:
        raise DraughtsError(
            f"{quoted(name)} is not a rule set; there are {listed(STANDARD, most=len(STANDARD))}"
        )
    return STANDARD[name].with_options(**options_from_data(options)) if options else STANDARD[name]


def rules_from_text(text: str) -> Rules:
    """Read a rule set's name and any options, as in ``english,width=6``."""
    name, _, options = text.partition(",")
    return stored_rules(name.strip().lower(), {}).with_options(**options_from_text(options))


def rules_to_text(rules: Rules) -> str:
    """Write what :func:`rules_from_text` reads."""
    options = options_to_text(rules._house_rules)
    return f"{rules._base},{options}" if options else rules._base
