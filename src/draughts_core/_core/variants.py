"""The rule sets that the library plays. docs/rules.md gives their sources in full."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from attrs import evolve

from draughts_core._core.geometry import DIAGONAL, shared_geometry
from draughts_core._core.options import OPTIONS
from draughts_core._core.pieces import Color
from draughts_core._core.rules import MANY, STANDARD, Endgame, Force, Rules, changed, shared

#: Every rule set, by its name.
RULE_SETS: Mapping[str, Rules] = MappingProxyType(STANDARD)


def _listed(rules: Rules) -> Rules:
    STANDARD[rules.name] = shared(rules)
    return rules


def _variant(
    parent: Rules, name: str, *, on_low_squares: Color | None = None, **facts: Any
) -> Rules:
    """List a game as its parent with other options, and any customs and endings of its own."""
    options = {key: OPTIONS[key](key, facts.pop(key)) for key in OPTIONS if key in facts}
    rules = changed(parent, options, on_low_squares=on_low_squares)
    return _listed(evolve(rules, name=name, base=name, **{"own_title": "", **facts}))


_NO_MEN = (0, 0)
_LONE_KING = Force(pieces=(1, 1))
_LONE_KING_ON_DIAGONAL = Force(pieces=(1, 1), on_long_diagonal=True)
_THREE_KINGS = Force(pieces=(3, 3), men=_NO_MEN)
_UP_TO_THREE_KINGS = Force(pieces=(1, 3), men=_NO_MEN)


def _against_one(name: str, moves: int, force: Force, lone: Force = _LONE_KING) -> Endgame:
    return Endgame(name=name, moves=moves, one=force, other=lone)


_TWO_AGAINST_ONE = _against_one("up-to-two-against-one", 5, Force(pieces=(1, 2)))
_ALONE_ON_DIAGONAL = _against_one(
    "long-diagonal", 5, Force(pieces=(3, 3), off_long_diagonal=True), _LONE_KING_ON_DIAGONAL
)

#: American checkers, or English draughts: the default.
ENGLISH = _listed(
    Rules(
        name="english",
        base="english",
        game_type=21,
        geometry=shared_geometry(
            8, 8, lines=DIAGONAL, dark_only=True, mirrored=False, on_low_squares=Color.BLACK
        ),
        first_player=Color.BLACK,
        move_limit=40,  # WCDF 1.32
    )
)

#: International draughts, on 10x10.
INTERNATIONAL = _variant(
    ENGLISH,
    "international",
    game_type=20,
    width=10,
    height=10,
    first_player="white",
    flying_kings=True,
    men_capture_backwards=True,
    capture_priority=["most-pieces"],
    merge_routes=True,
    two_point_wins=True,
    move_limit=25,  # this and the endgames: FMJD Annex 1, article 6
    endgames=(
        _against_one("up-to-three-against-one", 16, Force(pieces=(1, 3))),
        _ALONE_ON_DIAGONAL,
        _TWO_AGAINST_ONE,
    ),
)

#: Brazilian draughts: International rules on 8x8.
BRAZILIAN = _variant(
    INTERNATIONAL,
    "brazilian",
    game_type=26,
    width=8,
    height=8,
    merge_routes=False,
    two_point_wins=False,
    lettered=True,
    move_limit=15,  # this and the endgames: FMJD-64 rules, 7.2
    endgames=(
        _against_one("three-kings-against-one", 15, Force(kings=(3, MANY))),
        _ALONE_ON_DIAGONAL,
        _TWO_AGAINST_ONE,
        Endgame(name="four-or-five-pieces", moves=30, pieces=(4, 5), restarts=True),
        Endgame(name="six-or-seven-pieces", moves=60, pieces=(6, 7), restarts=True),
    ),
)

#: Russian draughts.
RUSSIAN = _variant(
    BRAZILIAN,
    "russian",
    game_type=25,
    capture_priority=[],
    crowns_in_passing=True,
    capture_sign=":",
)

#: American pool checkers.
POOL = _variant(
    ENGLISH,
    "pool",
    game_type=23,
    flying_kings=True,
    men_capture_backwards=True,
    move_limit=30,
    endgames=(_against_one("three-kings-against-one", 13, _THREE_KINGS),),  # APCA rule 27
)

#: Italian draughts.
ITALIAN = _variant(
    ENGLISH,
    "italian",
    game_type=22,
    mirrored=True,
    first_player="white",
    men_capture_kings=False,
    capture_priority=["most-pieces", "by-king", "most-kings", "kings-earliest"],
    repetition_limit=4,
)

#: Czech draughts.
CZECH = _variant(
    ENGLISH,
    "czech",
    game_type=29,
    first_player="white",
    flying_kings=True,
    capture_priority=["by-king"],
    lettered=True,
    move_limit=15,  # this and the endgames: Czech federation's rules, article 6
    endgames=(
        _against_one("up-to-three-kings-against-one", 15, _UP_TO_THREE_KINGS),
        _against_one("long-diagonal", 5, _UP_TO_THREE_KINGS, _LONE_KING_ON_DIAGONAL),
        _TWO_AGAINST_ONE,
    ),
)

#: Frisian draughts, whose captures follow rows and columns too.
FRISIAN = _variant(
    INTERNATIONAL,
    "frisian",
    game_type=40,
    captures="both",  # this and the next two: official rules of 2011, articles 7 to 17
    capture_priority=["most-value", "by-king"],
    longest_king_run=3,
    two_point_wins=False,
    move_limit=None,
    repetition_limit=None,
    endgames=(
        _against_one("two-kings-against-one", 7, Force(pieces=(2, 2), men=_NO_MEN)),
        _against_one("king-against-king", 2, _LONE_KING),
    ),
)

#: Frysk!: Frisian draughts with five men a side.
FRYSK = _variant(
    FRISIAN, "frysk", own_title="Frysk!", game_type=97, start_rows=[0], two_point_wins=True
)

#: Antidraughts: International draughts as giveaway.
ANTIDRAUGHTS = _variant(
    INTERNATIONAL,
    "antidraughts",
    own_title="Antidraughts",
    game_type=98,
    giveaway=True,
    move_limit=None,
    endgames=(),
)

#: Breakthrough: International draughts, won by the first king.
BREAKTHROUGH = _variant(
    INTERNATIONAL,
    "breakthrough",
    own_title="Breakthrough",
    game_type=96,
    first_king_wins=True,
    move_limit=None,
    repetition_limit=None,
    endgames=(),
)

#: Canadian draughts: International rules on 12x12.
CANADIAN = _variant(
    INTERNATIONAL, "canadian", game_type=27, width=12, height=12, endgames=INTERNATIONAL._endgames
)

_DIAGONAL_TAKEN = _against_one("long-diagonal", 12, _THREE_KINGS._replace(on_long_diagonal=True))

#: Spanish draughts.
SPANISH = _variant(
    ENGLISH,
    "spanish",
    game_type=24,
    mirrored=True,
    on_low_squares=Color.WHITE,
    first_player="white",
    flying_kings=True,
    capture_priority=["most-pieces", "most-kings"],
    move_limit=20,  # this and the endgame: Portuguese federation's rules, 3.2
    endgames=(_DIAGONAL_TAKEN._replace(replaces_move_limit=True),),
)

#: Portuguese draughts, which is played as Spanish is.
PORTUGUESE = _variant(SPANISH, "portuguese", game_type=28)

_ONE_PIECE = Force(pieces=(1, 1), kings=(0, 1))

#: Turkish draughts, along the rows and columns of all 64 squares.
TURKISH = _variant(
    ENGLISH,
    "turkish",
    game_type=30,
    steps="orthogonal",
    captures="orthogonal",
    start_rows=[1, 2],
    first_player="white",
    flying_kings=True,
    victims_leave_at_once=True,
    capture_priority=["most-pieces"],
    merge_routes=True,
    lettered=True,
    move_limit=None,
    endgames=(_against_one("one-piece-each", 0, _ONE_PIECE, _ONE_PIECE),),
)

#: Thai draughts, or makhos.
THAI = _variant(
    ENGLISH,
    "thai",
    game_type=31,
    on_low_squares=Color.WHITE,
    start_rows=[0, 1],
    flying_kings=True,
    king_landing="behind-victim",
    victims_leave_at_once=True,
    turns_back=True,
    capture_sign="-",
    move_limit=None,
)

#: Spantsiretti draughts: Russian rules on a board ten squares wide.
SPANTSIRETTI = _variant(RUSSIAN, "spantsiretti", game_type=41, width=10, move_limit=None)
