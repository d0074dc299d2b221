"""The rule sets that the library plays. docs/rules.md gives their sources in full."""

from collections.abc import Mapping
from types import MappingProxyType

from attrs import evolve

from draughts_core._core.rules.draws import MANY, Endgame, Force
from draughts_core._core.rules.geometry import DIAGONAL, Geometry
from draughts_core._core.rules.movement import Movement, Priority
from draughts_core._core.rules.pieces import Color
from draughts_core._core.rules.rule_set import STANDARD, Rules, shared

#: Every rule set, by its name.
RULE_SETS: Mapping[str, Rules] = MappingProxyType(STANDARD)


def _listed(rules: Rules) -> Rules:
    STANDARD[rules.name] = shared(rules)
    return rules


_BOARD_8X8 = Geometry(8, 8)
_FLYING = Movement(man_captures=DIAGONAL, flying_kings=True)

_NO_MEN = (0, 0)
_LONE_KING = Force(pieces=(1, 1))
_LONE_KING_ON_DIAGONAL = Force(pieces=(1, 1), on_long_diagonal=True)
_THREE_KINGS = Force(pieces=(3, 3), men=_NO_MEN)
_UP_TO_THREE_KINGS = Force(pieces=(1, 3), men=_NO_MEN)


def _against_one(name: str, moves: int, force: Force, lone: Force = _LONE_KING) -> Endgame:
    return Endgame(name=name, moves=moves, one=force, other=lone)


_TWO_AGAINST_ONE = _against_one("up-to-two-against-one", 5, Force(pieces=(1, 2)))

#: American checkers, or English draughts: the default.
ENGLISH = _listed(
    Rules(
        name="english",
        game_type=21,
        geometry=_BOARD_8X8,
        first_player=Color.BLACK,
        move_limit=40,  # WCDF 1.32
    )
)

#: International draughts, on 10x10.
INTERNATIONAL = _listed(
    Rules(
        name="international",
        game_type=20,
        geometry=Geometry(10, 10),
        start_rows=(0, 1, 2, 3),
        first_player=Color.WHITE,
        movement=evolve(_FLYING, ranking=(Priority.MOST_PIECES,)),
        merge_routes=True,
        two_point_wins=True,
        move_limit=25,  # this and the endgames: FMJD Annex 1, article 6
        endgames=(
            _against_one("up-to-three-against-one", 16, Force(pieces=(1, 3))),
            _TWO_AGAINST_ONE,
        ),
    )
)

#: Brazilian draughts: International rules on 8x8.
BRAZILIAN = _listed(
    Rules(
        name="brazilian",
        game_type=26,
        geometry=_BOARD_8X8,
        first_player=Color.WHITE,
        movement=INTERNATIONAL._movement,
        algebraic=True,
        move_limit=15,  # this and the endgames: FMJD-64 rules, 7.2
        endgames=(
            _against_one("three-kings-against-one", 15, Force(kings=(3, MANY))),
            _against_one("long-diagonal", 5, Force(pieces=(3, 3)), _LONE_KING_ON_DIAGONAL),
            _TWO_AGAINST_ONE,
            Endgame(name="four-or-five-pieces", moves=30, pieces=(4, 5), restarts=True),
            Endgame(name="six-or-seven-pieces", moves=60, pieces=(6, 7), restarts=True),
        ),
    )
)

#: Russian draughts.
RUSSIAN = _listed(
    evolve(
        BRAZILIAN,
        name="russian",
        game_type=25,
        movement=evolve(_FLYING, crowns_in_passing=True),
        capture_sign=":",
    )
)

#: American pool checkers.
POOL = _listed(
    evolve(
        ENGLISH,
        name="pool",
        game_type=23,
        movement=_FLYING,
        move_limit=30,
        endgames=(_against_one("three-kings-against-one", 13, _THREE_KINGS),),  # APCA rule 27
    )
)

#: Italian draughts.
ITALIAN = _listed(
    Rules(
        name="italian",
        game_type=22,
        geometry=Geometry(8, 8, mirrored=True),
        first_player=Color.WHITE,
        movement=Movement(
            men_capture_kings=False,
            ranking=(
                Priority.MOST_PIECES,
                Priority.BY_KING,
                Priority.MOST_KINGS,
                Priority.KINGS_EARLIEST,
            ),
        ),
        move_limit=40,
        repetition_limit=4,
    )
)

#: Czech draughts.
CZECH = _listed(
    Rules(
        name="czech",
        game_type=29,
        geometry=_BOARD_8X8,
        first_player=Color.WHITE,
        movement=Movement(flying_kings=True, ranking=(Priority.BY_KING,)),
        algebraic=True,
        move_limit=15,  # this and the endgames: Czech federation's rules, article 6
        endgames=(
            _against_one("up-to-three-kings-against-one", 15, _UP_TO_THREE_KINGS),
            _against_one("long-diagonal", 5, _UP_TO_THREE_KINGS, _LONE_KING_ON_DIAGONAL),
            _TWO_AGAINST_ONE,
        ),
    )
)
