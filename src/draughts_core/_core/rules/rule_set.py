"""What a rule set is made of, and the seven that the library plays."""

import enum
import functools
from types import EllipsisType, NoneType
from typing import Any

from attrs import evolve, frozen

from draughts_core._base.public import Choice, exported
from draughts_core._base.wording import listed, quoted
from draughts_core._core.errors import (
    DraughtsError,
    NotationError,
    require_int,
    require_type,
    require_version,
)
from draughts_core._core.game.state import State, make_state
from draughts_core._core.rules.draws import MANY, EndgameLimit, KingsOnBothSides, LoneKing
from draughts_core._core.rules.geometry import BOARD_8X8, BOARD_8X8_MIRRORED, BOARD_10X10, Geometry
from draughts_core._core.rules.notation import Notation
from draughts_core._core.rules.pieces import Color

_PICKLE_VERSION = 1
_LARGEST_LIMIT = 1_000_000
_OPTIONS = (
    "forced_capture",
    "first_player",
    "move_limit",
    "progress",
    "repetition_limit",
    "merge_routes",
)


@exported
class Progress(Choice):
    """What restarts the count toward the move limit."""

    #: A capture, or any move of a man.
    CAPTURE_OR_MAN_MOVE = "capture-or-man-move"
    #: A capture, or the crowning of a man.
    CAPTURE_OR_CROWNING = "capture-or-crowning"


class Priority(enum.Enum):
    """A reason why one capture must be played before another. They apply in this order."""

    MOST_PIECES = enum.auto()
    BY_KING = enum.auto()
    MOST_KINGS = enum.auto()
    KINGS_EARLIEST = enum.auto()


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

    _game_type: int  # PDN's number for the rule set
    _geometry: Geometry = BOARD_8X8
    _rows_of_men: int = 3
    _men_capture_backwards: bool = False
    _men_capture_kings: bool = True
    _flying_kings: bool = False
    _crowns_in_passing: bool = False  # and the new king goes on capturing
    _priorities: tuple[Priority, ...] = ()
    _endgame_limits: tuple[EndgameLimit, ...] = ()
    _algebraic: bool = False
    _capture_sign: str = "x"
    _two_point_wins: bool = False  # results are 2-0, 1-1 and 0-2

    def __attrs_post_init__(self) -> None:
        require_type("forced_capture", self.forced_capture, bool)
        require_type("first_player", self.first_player, Color)
        require_type("progress", self.progress, Progress)
        require_type("merge_routes", self.merge_routes, bool)
        for name, least in (("move_limit", 1), ("repetition_limit", 2)):
            limit = getattr(self, name)
            require_type(name, limit, int, NoneType)
            if limit is not None:
                require_int(name, limit, least, _LARGEST_LIMIT)
        if self._priorities and not self.forced_capture:
            raise DraughtsError(
                f"forced_capture=False makes no sense in {self.name.title()} draughts, "
                "whose rules say which capture must be played"
            )

    def with_options(
        self,
        *,
        forced_capture: bool | EllipsisType = ...,
        first_player: Color | EllipsisType = ...,
        move_limit: int | EllipsisType | None = ...,
        progress: Progress | EllipsisType = ...,
        repetition_limit: int | EllipsisType | None = ...,
        merge_routes: bool | EllipsisType = ...,
    ) -> "Rules":
        """Return these rules with house rules. An option left out stays as it is."""
        given = (forced_capture, first_player, move_limit, progress, repetition_limit, merge_routes)
        changes: dict[str, Any] = {
            name: value for name, value in zip(_OPTIONS, given, strict=True) if value is not ...
        }
        return evolve(self, **changes)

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
        self._geometry.require_square(square)
        return self._geometry.cell_of[square]

    def square_name(self, square: int) -> str:
        """Return a square as this rule set writes it: ``"22"`` or ``"c3"``."""
        self._geometry.require_square(square)
        return notation_of(self).name_of[square]

    def parse_square(self, name: str) -> int:
        """Return the number of a square such as ``"22"`` or ``"c3"``.

        Raises :class:`NotationError` if the board has no such square.
        """
        require_type("name", name, str)
        if (square := notation_of(self).square_named(name.strip())) is None:
            raise NotationError(f"the {self.name.title()} board has no square {quoted(name)}")
        return square

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in _house_rules(self).items())
        return self.name.upper() + (f".with_options({options})" if options else "")

    def __reduce__(self) -> tuple[Any, ...]:
        return Rules._restore, (_PICKLE_VERSION, self.name, options_to_data(self))

    @classmethod
    def _restore(cls, version: int, *data: Any) -> "Rules":
        require_version("pickled rule set", version, _PICKLE_VERSION)
        name, options = data
        return options_from_data(rule_set_named(name), options)


#: American checkers, or English draughts: the default.
ENGLISH = Rules(name="english", game_type=21, first_player=Color.BLACK, move_limit=40)  # WCDF 1.32

_TWO_AGAINST_ONE = LoneKing(name="up-to-two-against-one", moves=5, pieces=(1, 2))

#: International draughts, on 10x10.
INTERNATIONAL = Rules(
    name="international",
    game_type=20,
    geometry=BOARD_10X10,
    rows_of_men=4,
    first_player=Color.WHITE,
    men_capture_backwards=True,
    flying_kings=True,
    priorities=(Priority.MOST_PIECES,),
    merge_routes=True,
    two_point_wins=True,
    move_limit=25,  # this and the endgames: FMJD Annex 1, article 6
    endgame_limits=(
        LoneKing(name="up-to-three-against-one", moves=16, pieces=(1, 3)),
        _TWO_AGAINST_ONE,
    ),
)

_DRAUGHTS_64_ENDGAMES = (  # FMJD-64 rules, 7.2
    LoneKing(name="three-kings-against-one", moves=15, pieces=(3, MANY), least_kings=3),
    LoneKing(name="long-diagonal", moves=5, pieces=(3, 3), on_long_diagonal=True),
    _TWO_AGAINST_ONE,
    KingsOnBothSides(name="four-or-five-pieces", moves=30, pieces=(4, 5)),
    KingsOnBothSides(name="six-or-seven-pieces", moves=60, pieces=(6, 7)),
)

#: Brazilian draughts: International rules on 8x8.
BRAZILIAN = Rules(
    name="brazilian",
    game_type=26,
    first_player=Color.WHITE,
    men_capture_backwards=True,
    flying_kings=True,
    priorities=(Priority.MOST_PIECES,),
    algebraic=True,
    move_limit=15,
    endgame_limits=_DRAUGHTS_64_ENDGAMES,
)

#: Russian draughts.
RUSSIAN = Rules(
    name="russian",
    game_type=25,
    first_player=Color.WHITE,
    men_capture_backwards=True,
    flying_kings=True,
    crowns_in_passing=True,
    algebraic=True,
    capture_sign=":",
    move_limit=15,
    endgame_limits=_DRAUGHTS_64_ENDGAMES,
)

#: American pool checkers.
POOL = Rules(
    name="pool",
    game_type=23,
    first_player=Color.BLACK,
    men_capture_backwards=True,
    flying_kings=True,
    move_limit=30,
    endgame_limits=(  # APCA rule 26
        LoneKing(name="three-kings-against-one", moves=13, pieces=(3, 3), kings_only=True),
    ),
)

#: Italian draughts.
ITALIAN = Rules(
    name="italian",
    game_type=22,
    geometry=BOARD_8X8_MIRRORED,
    first_player=Color.WHITE,
    men_capture_kings=False,
    priorities=tuple(Priority),
    move_limit=40,
    repetition_limit=4,
)

#: Czech draughts.
CZECH = Rules(
    name="czech",
    game_type=29,
    first_player=Color.WHITE,
    flying_kings=True,
    priorities=(Priority.BY_KING,),
    algebraic=True,
    move_limit=15,  # this and the endgames: Czech federation's rules, article 6
    endgame_limits=(
        LoneKing(name="up-to-three-kings-against-one", moves=15, pieces=(1, 3), kings_only=True),
        LoneKing(
            name="long-diagonal", moves=5, pieces=(1, 3), kings_only=True, on_long_diagonal=True
        ),
        _TWO_AGAINST_ONE,
    ),
)

RULE_SETS = {
    rules.name: rules
    for rules in (ENGLISH, INTERNATIONAL, BRAZILIAN, RUSSIAN, POOL, ITALIAN, CZECH)
}


def rule_set_named(name: object) -> Rules:
    """Look a rule set up by its name."""
    if not isinstance(name, str) or name not in RULE_SETS:
        raise DraughtsError(f"{quoted(name)} is no rule set; there are {listed(RULE_SETS)}")
    return RULE_SETS[name]


def _house_rules(rules: Rules) -> dict[str, object]:
    standard = RULE_SETS[rules.name]
    return {
        name: getattr(rules, name)
        for name in _OPTIONS
        if getattr(rules, name) != getattr(standard, name)
    }


def options_to_data(rules: Rules) -> dict[str, object]:
    """Return the options that differ from the standard rule set, as JSON-safe values."""
    return {
        name: value.value if isinstance(value, enum.Enum) else value
        for name, value in _house_rules(rules).items()
    }


def options_from_data(rules: Rules, options: dict[str, Any]) -> Rules:
    """Apply options that :func:`options_to_data` stored."""
    for name, value in options.items():
        if name not in _OPTIONS:
            raise DraughtsError(f"{quoted(name)} is no house rule; there are {listed(_OPTIONS)}")
        standard = getattr(rules, name)
        try:
            option: Any = type(standard)(value) if isinstance(standard, enum.Enum) else value
            rules = rules.with_options(**{name: option})
        except DraughtsError:
            raise
        except (TypeError, ValueError):
            raise DraughtsError(f"the house rule {name} cannot be {quoted(value)}") from None
    return rules


@functools.lru_cache(maxsize=64)
def notation_of(rules: Rules, algebraic: bool | None = None) -> Notation:
    """Return the rule set's notation, or its algebraic or numeric form."""
    return Notation(
        rules._geometry,
        algebraic=rules._algebraic if algebraic is None else algebraic,
        capture_sign=rules._capture_sign,
        # Where numbers are the custom, sites that write algebraic put the first mover on a1.
        black_on_a1=not rules._algebraic and rules.first_player is Color.BLACK,
    )


@functools.lru_cache(maxsize=64)
def start_state(rules: Rules) -> State:
    """Return the position that a game starts from."""
    geometry = rules._geometry
    black = geometry.rows(range(rules._rows_of_men))
    white = geometry.rows(range(geometry.height - rules._rows_of_men, geometry.height))
    return make_state(black, white, 0, rules.first_player)
