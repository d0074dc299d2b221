"""The check of move lists: conventions, planted faults, and the mistakes of adapters."""

import functools
import itertools
import pickle
import shlex
import sys
from unittest.mock import Mock

import pytest
from bench.test_check_counts import EVERY_LANDING, FAULTS, SOURCE, planted, sampled
from draughts_core.bench._listers import FunctionLister, open_lister
from helpers import board, needs_kernel

import draughts_core as dc
from draughts_core import bench
from draughts_core._core.routes import landings
from draughts_core.bench import _check_moves
from draughts_core.bench._check_moves import fault_data, run_move_check
from draughts_core.bench._games import games

CONVENTIONS = {"every landing square": EVERY_LANDING}


class Plain:
    """Gets moves and positions out of the plain generator, by watching it count."""

    def __init__(self, game, *faults):
        source = SOURCE.replace('"english"', repr(game), 1)
        for right, wrong in ((FAULTS[game] | CONVENTIONS)[fault] for fault in faults):
            assert right in source
            source = source.replace(right, f"{wrong}\n{right}" if right[0] == "#" else wrong, 1)
        self.code, self.rules = {}, dc.RULE_SETS[game]
        exec(source, self.code)
        self.count, self.code["count"] = self.code["count"], self.note
        self.state_after = functools.cache(self.state_after)

    def note(self, *state):
        self.states.append(state[:4])
        return 0

    def children(self, state):
        self.states = []
        self.count(*state, 2)
        return list(zip(self.code["moves"](*state), self.states, strict=False))

    def read(self, fen):
        self.states = []
        self.code["perft"](fen, 1)
        return self.states[0]

    def listed(self, state):
        return {
            "x".join([origin, to, *taken]): self.fen(*after)
            for (origin, to, taken, _), after in self.children(state)
        }

    def fen(self, pieces, kings, side, runs):
        lists = [
            color + ",".join("K" * (s in kings) + s for s in pieces if pieces[s] == color)
            for color in "WB"
        ]
        alive = [
            run if run and pieces.get(run[0]) == c else None for c in "BW" for run in [runs.get(c)]
        ]
        ends = "".join(
            f"+{min(run[1], 3)}{int(run[0]):02}" if run else "+0"
            for run in alive
            if self.rules == dc.FRISIAN
        )
        return ":".join(filter(None, [side, *lists, ends]))

    def by_position(self, position):
        return self.listed(self.read(position.fen()))

    def state_after(self, played):
        if not played:
            return self.read(dc.Board(self.rules).fen())
        name = self.rules.square_name
        wanted = (
            name(played[-1].origin),
            name(played[-1].destination),
            {*map(name, played[-1].captured)},
        )
        children = self.children(self.state_after(played[:-1]))
        return next(after for (a, b, taken, _), after in children if (a, b, set(taken)) == wanted)

    def by_game(self, played):
        return self.listed(self.state_after(played))

    def faults(self, from_start=False):
        generator = self.by_game if from_start else self.by_position
        return bench.check_moves(generator, rules=self.rules, from_start=from_start)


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
    "a short ray": "no step from 5 to 46",
    "a short jump ray": "no jump from 47 to 15",
    "a missing jump back": "no jump from 45 to 34",
    "a list of 128": "holds only 128 moves",
    "twelve jumps": "more than 12 pieces",
    "victims leave at once": "may turn straight back",  # and the next says that they leave
    "crowns in passing": "captures on as a king",
    "merged by ends alone": "same ends",
    "a king counts double": "the most kings must be taken",
    "Black is not crowned in passing": "for Black alone, a man that reaches the far row does not",
    "d8 does not crown in passing": "must be crowned is not",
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
    ("game", "changes", "from_start"),
    [
        *(sampled(game, [], False, slow=game != "frisian") for game in FAULTS),
        sampled("english", [], True, slow=True),
        sampled("english", ["merged routes"], False, slow=True),
        sampled("russian", ["every landing square"], False, slow=True),
    ],
)
def test_a_right_generator_passes(game, changes, from_start):
    assert Plain(game, *changes).faults(from_start) == ()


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


def paths(position):
    return [move.path for move in dc.legal_moves(position)]


def under(rules):
    def generator(position):
        return paths(dc.Board.from_pieces(position.pieces(), turn=position.turn, rules=rules))

    return generator


def mirror(square):
    return square + 3 - 2 * ((square - 1) % 4)


def mirrored(position):
    pieces = {mirror(square): piece for square, piece in position.pieces().items()}
    return [
        [*map(mirror, path)] for path in paths(dc.Board.from_pieces(pieces, turn=position.turn))
    ]


@needs_kernel
@pytest.mark.parametrize(
    ("generator", "words"),
    [
        (under(dc.ENGLISH.with_options(forced_capture=False)), "a capture may be declined"),
        (under(dc.POOL), "--rules pool"),
        (mirrored, "its squares are mirrored"),
        (lambda b: paths(b.passed()), "the turn is swapped"),
        (lambda b: [[n - 1 for n in path] for path in paths(b)], "numbered from 0"),
        (lambda b: paths(b.flipped()), "numbered from the other end"),
        (lambda b: [path[::-1] for path in paths(b)], "last square to their first"),
        (lambda b: list({path[:2] for path in paths(b)}), "counted as a ply"),
        (lambda b: [p for p in paths(b) if p[0] != p[-1]], "ends on its first square"),
        (lambda b: paths(b) * 2, "lists a move twice"),
        (lambda b: {str(m): dc.apply(b, m).passed() for m in dc.legal_moves(b)}, "turn does not"),
        (lambda b: None, "gives no list of moves, but None"),
        (lambda b: paths(b)[:: 1 // (not b.piece_at(1))], "raises ZeroDivisionError"),
    ],
)
def test_the_mistake_of_an_adapter_is_one_fault(generator, words):
    (fault,) = bench.check_moves(generator)
    assert words in fault.cause


def test_a_fault_is_shrunk_and_holds_the_moves():
    small = dc.ENGLISH.with_options(width=4, height=6)
    (fault,) = bench.check_moves(under(small.with_options(forced_capture=False)), rules=small)
    assert len(fault.board.pieces()) == 2
    assert (fault.missing, fault.played, fault.misplayed) == ((), (), ())
    assert all(not dc.is_legal(fault.board, path) for path in fault.extra) and fault.extra
    assert f"Seen in {fault.positions} positions" in str(fault)
    assert pickle.loads(pickle.dumps(fault)) == fault
    assert fault_data(fault)["fen"] == fault.board.fen()


def every_landing(position):
    for move in dc.legal_moves(position):
        yield from itertools.product(*(landings(position, move, n) for n in range(len(move.path))))


RING = board("W:WK2:B7,8,17,18,29,38", dc.INTERNATIONAL), board("W:WK46:B37,19", dc.INTERNATIONAL)


@pytest.mark.parametrize(
    ("generator", "words"),
    [
        (paths, "one landing square"),
        (every_landing, "every landing square"),
        (lambda b: [str(m) for m in dc.legal_moves(b)], "whole path"),
        (lambda b: [f"{m.origin}x{m.destination}" for m in dc.legal_moves(b)], "two ends"),
        (
            lambda b: [(m.origin, m.destination, *sorted(m.captured)) for m in dc.legal_moves(b)],
            "Hub",
        ),
        (lambda b: {m: dc.apply(b, m).pieces() for m in dc.legal_moves(b)}, "whole path"),
        (under(dc.INTERNATIONAL.with_options(merge_routes=False)), "apart"),
    ],
)
def test_a_convention_is_no_fault(generator, words):
    boards = [*RING, board("W:W32:B27,28,17,18", dc.INTERNATIONAL)]
    report = run_move_check(
        FunctionLister(generator, False), dc.INTERNATIONAL, boards, own_only=True
    )
    assert (report.faults, report.positions) == ((), 3)
    assert words in " ".join(report.conventions)


@needs_kernel
def test_games_from_the_start_reach_rings_and_long_captures():
    moves = [move for node in games(dc.ENGLISH) for move in dc.legal_moves(node.board)]
    assert any(move.origin in move.path[1:] for move in moves)
    assert max(len(move.captured) for move in moves) >= 5


@needs_kernel
def test_a_fault_from_the_start_comes_with_its_game():
    def generator(played):
        return [path for path in paths(after(played)[0]) if path != (26, 31)]

    (fault,) = bench.check_moves(generator, from_start=True)
    assert functools.reduce(dc.apply, fault.played, dc.Board()) == fault.board
    assert [move.path for move in fault.missing] == [(26, 31)]


@functools.cache
def after(played):
    """Return the board, the plies since a capture, and those since a man's move as well."""
    if not played:
        return dc.Board(), 0, 0
    (position, steps, of_kings), move = after(played[:-1]), played[-1]
    if move.captured:
        return dc.apply(position, move), 0, 0
    return dc.apply(position, move), steps + 1, (of_kings + 1) * position.piece_at(move.origin).king


@needs_kernel
def test_quiet_games_stop_just_short_of_a_draw_and_repeat_no_position():
    nodes = list(games(dc.ENGLISH))
    longest = max(nodes, key=lambda node: after(node.played)[1]).played
    assert after(longest)[1] == 120
    assert len({after(longest[:plies])[0].fen() for plies in range(len(longest))}) == len(longest)
    assert max(after(node.played)[2] for node in nodes) == 2 * dc.ENGLISH.move_limit - 1
    assert all(ending.winner for node in nodes if (ending := dc.outcome(node.board)))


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

    (fault,) = run_move_check(
        FunctionLister(generator, False), rules, [position], own_only=True
    ).faults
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


@pytest.mark.parametrize(("generator", "asked"), [(paths, 100), (lambda b: [], 80)])
def test_time_is_kept_back_only_to_shrink_a_fault(generator, asked, monkeypatch):
    questions = []
    monkeypatch.setattr(_check_moves, "time", Mock(monotonic=questions.__len__, perf_counter=float))
    lister = FunctionLister(lambda b: questions.append(b) or generator(b), False)
    report = run_move_check(lister, dc.ENGLISH, (), deadline=100)
    assert (report.cut_short, report.positions) == (True, asked)


PROGRAM = """
import sys, draughts_core as dc
def moves(board):
    return {str(m): dc.apply(board, m).fen() for m in dc.legal_moves(board) if m.origin != 9}
if __name__ == "__main__":
    print("" if sys.argv[1:] else "My engine, version 1", flush=True)
    for line in sys.argv[1:] or sys.stdin:
        print(*map("=".join, moves(dc.Board.from_fen(line)).items()), flush=True)
"""


@pytest.mark.parametrize(
    ("kind", "text"),
    [("python", "mine:moves"), ("pipe", "{} mine.py"), ("command", "{} mine.py {{fen}}")],
)
def test_a_generator_in_another_process(kind, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(PROGRAM)
    text = text.format(shlex.quote(sys.executable))
    lister = open_lister(kind, text, dc.ENGLISH, from_start=False, time_limit=60)
    try:
        boards = [board("B:W32:B9"), board("B:W32:B1"), board("W:W:B1")]
        report = run_move_check(lister, dc.ENGLISH, boards, own_only=True)
    finally:
        lister.close()
    (fault,) = report.faults
    assert ([str(move) for move in fault.missing], report.error) == (["9-13", "9-14"], None)


def test_a_check_with_no_time_left_is_cut_short():
    report = run_move_check(FunctionLister(paths, False), dc.ENGLISH, (), deadline=0)
    assert (report.cut_short, report.positions) == (True, 0)


def test_bad_arguments():
    with pytest.raises(TypeError, match="generator must be a function"):
        bench.check_moves("my:moves")
    with pytest.raises(TypeError, match="rules"):
        bench.check_moves(paths, rules="english")
