"""Sorting wrong move lists into faults, and naming their causes."""

import pytest
from bench.planted import Plain, after, check_boards, paths, planted, sampled
from helpers import board, needs_kernel

import draughts_core as dc
from draughts_core import bench
from draughts_core.bench._conventions import Convention

#: What the commonest fault's cause must say. These need the moves from the start.
KEEPS_STATE = {
    "a captured king's flag stays": "mark stays",
    "a flag stays on 18": "mark stays on its square, for the next man (seen only on 18)",
    "a white king's flag stays": "mark stays",
    "a limit with no men": None,
}
CAUSES = KEEPS_STATE | {
    "a missing step": "no step from 20 to 24",
    "a step to the wrong square": "from 14 to 19",
    "a step round the edge": "from 13 to 12",
    "a missing jump": "no jump from 4 to 11",
    "a wrong landing": "from 10 to 20",
    "a jump round the edge": "from 16 to 21",
    "one square does not crown": "must be crowned is not (seen only for White and on 4)",
    "one square crowns too soon": "too soon (seen only for Black and on 28)",
    "a capture to 32 does not crown": "on 32 by a capture",
    "jumps on after crowning": "captures on as a king",
    "a list of 32": "holds only 32 moves",
    "eight jumps": "more than 8 pieces",
    "no ring": "comes back to its first square",
    "Black always moves": "Black always moves",
    "a ring of Black's counts once": "no one convention",
    "steps from 7 are repeated": "lists a move twice",
    "a ring of four counts twice": "no one convention",
    "a short ray": "no step from 5 to 46",
    "a short jump ray": "no jump from 47 to 15",
    "a missing jump back": "no jump from 45 to 34",
    "a list of 128": "holds only 128 moves",
    "twelve jumps": "more than 12 pieces",
    "victims leave at once": "victims leave during the move, and",
    "crowns in passing": "captures on as a king",
    "merged by ends alone": "same ends",
    "a king counts double": "the most kings must be taken",
    "Black is not crowned in passing": "for Black alone, a man that reaches the far row does not",
    "d8 does not crown in passing": "no jump from d8",
    "may stop short": "stops where it can go on",
    "the most pieces": "the most pieces must be taken",
    "loses its crown on leaving the row": "loses its crown",
    "a wrong far landing": "from a1 to f8",
    "seven jumps": "more than 7 pieces",
    "a king is worth two men": "chooses wrongly among captures",
    "a king is worth a man and a half": "chooses wrongly among captures",
    "a man may capture before a king": "a king must capture before a man",
    "no limit on a run": "more often in a row",
    "a capture adds to a run": "run of steps",
    "another king takes the run over": "run of steps",
    "a run of two": "in a row",
    "no limit for Black": "in a row than it may (seen only for Black)",
    "a man's move ends no run": "run of steps",
    "a missing jump along the edge": "no jump from 46 to 48",
    "a short file": "no jump from 3 to 43",
}


SAMPLE = [
    ("english", "a capture to 32 does not crown"),
    ("english", "a flag stays on 18"),
    ("english", "a list of 32"),
    ("english", "a wrong landing"),
    ("english", "Black always moves"),
    ("english", "eight jumps"),
    ("english", "a ring of Black's counts once"),
    ("english", "steps from 7 are repeated"),
    ("international", "a ring of four counts twice"),
    ("international", "merged by ends alone"),
    ("russian", "Black is not crowned in passing"),
    ("russian", "may stop short"),
]


@needs_kernel
@pytest.mark.parametrize(("game", "fault"), planted(SAMPLE, CAUSES))
def test_a_planted_fault_is_caught_and_named(game, fault):
    first, *_ = Plain(game, fault).faults(from_start=fault in KEEPS_STATE)
    assert first.missing or first.extra or first.misplayed
    assert first.cause is None if CAUSES[fault] is None else CAUSES[fault] in first.cause


@needs_kernel
@pytest.mark.parametrize(
    "faults",
    [
        ("a missing step", "no ring"),
        sampled(("jumps on after crowning", "one square crowns too soon"), slow=True),
        sampled(("a step round the edge", "a missing jump"), slow=True),
    ],
    ids=" and ".join,
)
def test_two_faults_are_both_named(faults):
    causes = [fault.cause for fault in Plain("english", *faults).faults()]
    assert [sum(CAUSES[fault] in cause for cause in causes) for fault in faults] == [1, 1]
    assert len(causes) == 2


@needs_kernel
@pytest.mark.parametrize(
    ("most_steps", "most_of_kings", "lacking", "causes"),
    [
        (40, 80, None, ["it lists no move after 40 plies without a capture"]),
        (999, 50, None, ["it lists no move after 50 plies without a capture or a man's move"]),
        (999, 80, None, []),
        (
            20,
            80,
            (26, 31),
            ["it lists no move after 20 plies without a capture", "it lists no step from 26 to 31"],
        ),
    ],
)
def test_a_draw_rule_of_its_own_is_one_fault(most_steps, most_of_kings, lacking, causes):
    def generator(played):
        position, steps, of_kings = after(played)
        is_over = steps >= most_steps or of_kings >= most_of_kings
        return [] if is_over else [path for path in paths(position) if path != lacking]

    assert sorted(f.cause for f in bench.check_moves(generator, from_start=True)) == causes


def only_fault(fen, rules, extra):
    position = board(fen, rules)

    def generator(asked):
        moves = dict.fromkeys(paths(asked))
        return moves | extra if asked == position else moves

    (fault,) = check_boards(generator, position).faults
    return fault


@pytest.mark.parametrize(
    ("extra", "is_passed_over"),
    [
        ({"f1-f5": None}, True),
        ({("f1", "f5"): "W:Wc5:BKf4,Kf5"}, True),
        ({"f1xf5": "W:Wc5:BKf5"}, False),
        ({"f1xf5": None}, False),
    ],
)
def test_a_piece_in_the_way_is_named_only_if_it_is_known_to_stay(extra, is_passed_over):
    cause = only_fault("B:Wc5:BKf4,Kf1", dc.TURKISH, extra).cause
    assert cause == ("a piece passes over one that it does not take" if is_passed_over else None)


@pytest.mark.parametrize(
    ("move", "line"),
    [
        ("14x21x26x25x18", "14x21x26x25x18 (14 to 21, taking 26, 25, 18)"),
        ((14, 21, 26, 25, 18), "(14, 21, 26, 25, 18) (14 to 21, taking 26, 25, 18)"),
        ("14x23x30", "14x23x30"),
    ],
)
def test_an_extra_move_as_hub_writes_it_is_explained(move, line):
    assert f"Extra: {line}\n" in str(only_fault("B:W17,18,25,26:BK14", dc.ENGLISH, {move: None}))


def lacks_a_double_jump_to_the_far_row(position, move):
    return len(move.captured) == 2 and move.crowns


def lacks_some_captures_of_kings(position, move):
    is_king = position.piece_at(move.origin).king
    return is_king and len(move.captured) == 1 and (move.origin + len(position.pieces())) % 5 == 0


def lacks_some_steps(position, move):
    is_man = not position.piece_at(move.origin).king
    return is_man and not move.captured and not move.crowns and len(position.pieces()) == 7


def without(*bugs):
    return lambda b: [m.path for m in dc.legal_moves(b) if not any(bug(b, m) for bug in bugs)]


@needs_kernel
def test_bugs_with_no_known_cause_are_kept_apart():
    bugs = lacks_a_double_jump_to_the_far_row, lacks_some_captures_of_kings, lacks_some_steps
    faults = bench.check_moves(without(*bugs))
    shown = [{bug for bug in bugs for m in f.missing if bug(f.board, m)} for f in faults]
    assert sorted(map(len, shown)) == [1, 1, 1]
    assert set().union(*shown) == set(bugs)


@needs_kernel
def test_a_multiple_jump_that_cannot_crown_is_named():
    (fault,) = bench.check_moves(without(lambda b, m: len(m.captured) > 1 and m.crowns))
    assert (
        fault.cause == "for a man, it lists no capture of several pieces that ends on the far row"
    )
    assert len(fault.board.pieces()) == 3


def as_hub(moves):
    return ["x".join(map(str, (m.origin, m.destination, *sorted(m.captured)))) for m in moves]


RING = board("B:W13,18,K21,31,38:BK26", dc.INTERNATIONAL)
OTHER_RINGS = RING.flipped(), board("W:WK2:B7,8,17,18", dc.INTERNATIONAL)


def apart(position):
    return as_hub(dc.legal_moves(Convention.APART.board(position)))


def merged(position):
    return as_hub(dc.legal_moves(position))


@pytest.mark.parametrize("merge_routes", [None, True])
def test_one_repeated_route_among_merged_ones_is_a_fault(merge_routes):
    def mixed(position):
        return apart(position) if position == RING else merged(position)

    (fault,) = check_boards(mixed, RING, *OTHER_RINGS, merge_routes=merge_routes).faults
    assert (fault.board, fault.missing) == (RING, ())
    assert "26x26x13x21x31x38" in fault.extra
    assert "no one convention" in fault.cause


@pytest.mark.parametrize(("generator", "is_merged"), [(merged, True), (apart, False)])
def test_a_convention_that_is_asked_for_is_required(generator, is_merged):
    for merge_routes in (None, is_merged):
        assert check_boards(generator, RING, merge_routes=merge_routes).faults == ()
    (fault,) = check_boards(generator, RING, merge_routes=not is_merged).faults
    assert fault.cause.endswith(f"as with merge_routes={is_merged}")
    assert bool(fault.missing) == is_merged != bool(fault.extra)


def test_a_set_shows_no_convention():
    checked = check_boards(lambda b: set(apart(b)), RING, merge_routes=False)
    assert (checked.faults, len(checked.fitting)) == ((), 3)
