"""Rules that are in no catalogue: what one twin can express, the other can too."""

import random

import pytest
from attrs import evolve
from helpers import attempt, crowded, kernel_bits, needs_kernel

import draughts_core as dc
from draughts_core._api.backend import engine_for
from draughts_core._core import reference
from draughts_core._core.geometry import DIAGONAL, ORTHOGONAL, Geometry
from draughts_core._core.options import Priority
from draughts_core._core.reference import LeafCounter
from draughts_core._core.rules import Endgame, Force, Goal, Movement

BOARDS = [
    Geometry(8, 8, mirrored=True, on_low_squares=dc.Color.WHITE),
    Geometry(10, 8),
    Geometry(12, 12),
    Geometry(10, 10, lines=DIAGONAL | ORTHOGONAL),
    Geometry(8, 8, lines=ORTHOGONAL),
    Geometry(6, 6, lines=ORTHOGONAL),
]
SWITCHES = ["flying_kings", "lands_right_behind", "victims_leave_at_once", "turns_back"]
SWITCHES += ["men_capture_kings", "crowns_in_passing", "stops_behind_last_king"]


def invented(rng):
    geometry = rng.choice(BOARDS)

    def some_ways():
        return frozenset(way for way in sorted(geometry.lines) if rng.random() < 0.75)

    def force():
        most = {
            name: (rng.randint(0, 1), rng.randint(1, 20)) for name in ("pieces", "kings", "men")
        }
        return Force(
            **most, on_long_diagonal=rng.random() < 0.2, off_long_diagonal=rng.random() < 0.2
        )

    def coin():
        return rng.random() < 0.5

    movement = Movement(
        **{
            name: some_ways()
            for name in ("man_steps", "man_captures", "king_steps", "king_captures")
        },
        **{name: coin() for name in SWITCHES},
        ranking=tuple(rng.sample(list(Priority), rng.randint(0, 3))),
        longest_king_run=rng.choice([0, 1, 3]),
    )
    endgames = [
        Endgame(name=name, moves=rng.randint(0, 3), one=force(), other=force(), restarts=coin())
        for name in "ab"
    ]
    return evolve(
        dc.ENGLISH,
        geometry=geometry,
        movement=movement,
        goal=Goal(first_king=rng.random() < 0.1, giveaway=coin()),
        endgames=tuple(endgames),
        forced_capture=coin(),
        merge_routes=coin(),
        move_limit=rng.randint(1, 6),
        progress=rng.choice(list(dc.Progress)),
        repetition_limit=2,
    )


@needs_kernel
@pytest.mark.parametrize("seed", range(8))
def test_the_twins_agree_on_invented_rules(seed, monkeypatch):
    for module in ("_core.movegen", "_kernel.description"):
        monkeypatch.setattr(f"draughts_core.{module}.MOST_JUMPS", 150)  # they refuse alike, too
    rng, in_c = random.Random(seed), 0
    for _ in range(40):
        rules = invented(rng)
        in_c += engine_for(rules) is not None
        for _ in range(3):
            now = crowded(rules, rng)
            assert attempt(dc.perft, now, 2) == attempt(LeafCounter(rules, 0).count, now._state, 2)
            for _ in range(12):
                legal = attempt(reference.legal_moves, now)
                assert dc.outcome(now) == reference.outcome(now)
                assert attempt(dc.legal_moves, now) == legal, (rules._movement, now)
                if legal and isinstance(legal[0], dc.Move):
                    move = rng.choice(legal)
                    now, expected = dc.apply(now, move), reference.apply(now, move)
                    assert now == expected
            if len(now.pieces()) < 5 and engine_for(rules):
                assert dc.perft(now, 5, hash_mb=1) == dc.perft(now, 5)
    assert in_c > (25 if kernel_bits() == 128 else 15)


@pytest.mark.parametrize(
    ("ranking", "best"),
    [
        ((Priority.MOST_PIECES, Priority.BY_KING), "29x22x13"),
        ((Priority.BY_KING, Priority.MOST_PIECES), "32x23"),
    ],
)
def test_priorities_apply_in_the_order_given(ranking, best):
    rules = evolve(dc.ITALIAN, movement=Movement(ranking=ranking))
    start = dc.Board.from_fen("W:W29,K32:B26,18,28", rules=rules)
    assert [str(move) for move in dc.legal_moves(start)] == [best]


@pytest.mark.parametrize(
    "change",
    [{"geometry": Geometry(16, 16)}, {"endgames": dc.RUSSIAN._endgames * 2}],
    ids=["board", "endgames"],
)
def test_rules_that_the_kernel_cannot_hold_run_in_python(change):
    rules = evolve(dc.ENGLISH, **change)
    start, moves = dc.Board(rules), rules.width - 1
    assert engine_for(rules) is None
    later = dc.apply(start, str(dc.legal_moves(start)[0]))
    assert (dc.outcome(later), len(dc.legal_moves(later))) == (None, moves)
    assert dc.Board.from_fen(later.fen(), rules=rules).pieces() == later.pieces()
    assert dc.perft(start, 2) == moves**2
