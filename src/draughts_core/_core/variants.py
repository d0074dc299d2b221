"""The rule sets that the library plays. docs/rules.md gives their sources in full."""

from collections.abc import Mapping
from types import MappingProxyType

from attrs import evolve

from draughts_core._core.geometry import DIAGONAL, ORTHOGONAL, Geometry, never_back
from draughts_core._core.pieces import Color
from draughts_core._core.rules import (
    MANY,
    STANDARD,
    Endgame,
    Force,
    Goal,
    Movement,
    Priority,
    Rules,
    shared,
)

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
        movement=_FLYING._replace(ranking=(Priority.MOST_PIECES,)),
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
        movement=_FLYING._replace(crowns_in_passing=True),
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

_EIGHT_WAYS = DIAGONAL | ORTHOGONAL

#: Frisian draughts, whose captures follow rows and columns too.
FRISIAN = _listed(
    evolve(
        INTERNATIONAL,
        name="frisian",
        game_type=40,
        geometry=Geometry(10, 10, lines=_EIGHT_WAYS),
        movement=Movement(  # official rules of 2011, articles 7 to 17
            man_captures=_EIGHT_WAYS,
            king_captures=_EIGHT_WAYS,
            flying_kings=True,
            ranking=(Priority.MOST_VALUE, Priority.BY_KING),
            longest_king_run=3,
        ),
        two_point_wins=False,
        move_limit=None,
        repetition_limit=None,
        endgames=(
            _against_one("two-kings-against-one", 7, Force(pieces=(2, 2), men=_NO_MEN)),
            _against_one("king-against-king", 2, _LONE_KING),
        ),
    )
)

#: Frysk!: Frisian draughts with five men a side.
FRYSK = _listed(
    evolve(
        FRISIAN,
        name="frysk",
        own_title="Frysk!",
        game_type=97,
        start_rows=(0,),
        two_point_wins=True,
    )
)

#: Antidraughts: International draughts as giveaway.
ANTIDRAUGHTS = _listed(
    evolve(
        INTERNATIONAL,
        name="antidraughts",
        own_title="Antidraughts",
        game_type=98,
        goal=Goal(giveaway=True),
        move_limit=None,
        endgames=(),
    )
)

#: Breakthrough: International draughts, won by the first king.
BREAKTHROUGH = _listed(
    evolve(
        ANTIDRAUGHTS,
        name="breakthrough",
        own_title="Breakthrough",
        game_type=96,
        goal=Goal(first_king=True),
        repetition_limit=None,
    )
)

#: Canadian draughts: International rules on 12x12.
CANADIAN = _listed(
    evolve(
        INTERNATIONAL,
        name="canadian",
        game_type=27,
        geometry=Geometry(12, 12),
        start_rows=(0, 1, 2, 3, 4),
    )
)

#: Spanish draughts.
SPANISH = _listed(
    Rules(
        name="spanish",
        game_type=24,
        geometry=Geometry(8, 8, mirrored=True, on_low_squares=Color.WHITE),
        first_player=Color.WHITE,
        movement=Movement(flying_kings=True, ranking=(Priority.MOST_PIECES, Priority.MOST_KINGS)),
        move_limit=20,  # this and the endgame: Portuguese federation's rules, 3.2
        endgames=(
            _against_one(
                "long-diagonal", 12, _THREE_KINGS._replace(on_long_diagonal=True)
            )._replace(replaces_move_limit=True),
        ),
    )
)

#: Portuguese draughts, which is played as Spanish is.
PORTUGUESE = _listed(evolve(SPANISH, name="portuguese", game_type=28))

_ONE_PIECE = Force(pieces=(1, 1), kings=(0, 1))

#: Turkish draughts, along the rows and columns of all 64 squares.
TURKISH = _listed(
    Rules(
        name="turkish",
        game_type=30,
        geometry=Geometry(8, 8, lines=ORTHOGONAL),
        start_rows=(1, 2),
        first_player=Color.WHITE,
        movement=Movement(
            man_steps=never_back(ORTHOGONAL),
            man_captures=never_back(ORTHOGONAL),
            king_steps=ORTHOGONAL,
            king_captures=ORTHOGONAL,
            flying_kings=True,
            victims_leave_at_once=True,
            ranking=(Priority.MOST_PIECES,),
        ),
        merge_routes=True,
        algebraic=True,
        move_limit=None,
        endgames=(_against_one("one-piece-each", 0, _ONE_PIECE, _ONE_PIECE),),
    )
)

#: Thai draughts, or makhos.
THAI = _listed(
    Rules(
        name="thai",
        game_type=31,
        geometry=Geometry(8, 8, on_low_squares=Color.WHITE),
        start_rows=(0, 1),
        first_player=Color.BLACK,
        movement=Movement(
            flying_kings=True, lands_right_behind=True, victims_leave_at_once=True, turns_back=True
        ),
        capture_sign="-",
        move_limit=None,
    )
)

#: Spantsiretti draughts: Russian rules on a board ten squares wide.
SPANTSIRETTI = _listed(
    evolve(
        RUSSIAN,
        name="spantsiretti",
        game_type=41,
        geometry=Geometry(10, 8),
        move_limit=None,
        endgames=(),
    )
)
