"""The conformance check, tried on a right generator and on many with one fault each."""

import hashlib
import pickle
import re
from itertools import islice
from pathlib import Path

import pytest
from helpers import needs_kernel, python

import draughts_core as dc
from draughts_core import bench
from draughts_core.bench._conventions import Counting
from draughts_core.bench._positions import positions, selection

SOURCE = (Path(__file__).parent / "plain.py").read_text(encoding="utf-8")


def entry(change):
    return "# tables are ready", change


def cap(most):
    return "moves(board, kings, side, runs), 0", f"moves(board, kings, side, runs)[:{most}], 0"


def most_jumps(most):
    return "    found, far =", f"    if len(taken) == {most}: return []\n    found, far ="


STALE_KING = "kings - {origin} - set(taken)", "kings - {origin}"
STAYS_ON_ITS_START = "del lifted[origin]", "pass"
EVERY_LANDING = "way == barred", "False"
MERGED = "(a, b, frozenset(c), d)"
FAULTS = {
    "english": {
        "a missing step": entry("STEPS['B', False]['20', (1, -1)] = []"),
        "a step to the wrong square": entry("STEPS['W', True]['14', (1, 1)] = ['19']"),
        "a step round the edge": entry("STEPS['W', False]['13', (-1, -1)] = ['12']"),
        "a missing jump": entry("JUMPS['W', True]['4', (1, -1)] = []"),
        "a wrong landing": entry("JUMPS['B', False]['10', (1, 1)] = ['15', '20']"),
        "a jump round the edge": entry("JUMPS['B', True]['16', (1, 1)] = ['20', '21']"),
        "one square does not crown": entry("FAR_ROW['W'].remove('4')"),
        "one square crowns too soon": entry("FAR_ROW['B'].add('28')"),
        "a capture to 32 does not crown": (
            "king or to in FAR_ROW[side]:",
            "king or to in FAR_ROW[side] and not (taken and to == '32'):",
        ),
        "jumps on after crowning": ('GAME == "russian" and to', "to"),
        "a list of 32": cap(32),
        "eight jumps": most_jumps(8),
        "a captured king's flag stays": STALE_KING,
        "a flag stays on 18": (STALE_KING[0], "kings - {origin} - (set(taken) - {'18'})"),
        "a white king's flag stays": (
            "kings - {origin} -",
            "kings - ({origin} if side == 'B' else set()) -",
        ),
        "no ring": STAYS_ON_ITS_START,
        "merged routes": ("if SIZE == 10:", "if True:"),
        "Black always moves": (
            "count(board, kings, side, runs, depth)\n",
            "count(board, kings, 'B', runs, depth)\n",
        ),
        "a lost position is a leaf": (
            "    if depth == 1:",
            "    if not legal: return 1\n    if depth == 1:",
        ),
    },
    "international": {
        "a short ray": entry("STEPS['B', True]['5', (1, -1)].pop()"),
        "a short jump ray": entry("JUMPS['W', True]['47', (-1, 1)].pop()"),
        "a missing jump back": entry("JUMPS['B', False]['45', (-1, -1)] = []"),
        "a list of 128": cap(128),
        "twelve jumps": most_jumps(12),
        "victims leave at once": (
            "longer += jumps(board,",
            "longer += jumps({s: c for s, c in board.items() if s != line[gap]},",
        ),
        "crowns in passing": ('GAME == "russian" and to', "to"),
        "merged by ends alone": (MERGED, "(a, b)"),
        "routes apart": (MERGED, "(a, b, c)"),
        "a king counts double": (
            "return len(taken) if",
            "return len(taken) + len(kings & set(taken)) if",
        ),
        "a captured king's flag stays": STALE_KING,
        "no ring": STAYS_ON_ITS_START,
    },
    "russian": {
        "Black is not crowned in passing": ('GAME == "russian" and to', 'side == "W" and to'),
        "d8 does not crown in passing": ('GAME == "russian" and to', 'to != "d8" and to'),
        "may stop short": ("longer or ending", "longer + ending[len(longer) > 0 :]"),
        "the most pieces": ('if GAME == "international" else', "if True else"),
        "loses its crown on leaving the row": (
            "line[gap]), crowned))",
            "line[gap]), at in kings))",
        ),
        "a wrong far landing": entry("JUMPS['B', True]['a1', (-1, 1)][-1] = 'f8'"),
        "seven jumps": most_jumps(7),
        "merged routes": ("if SIZE == 10:", "if True:"),
    },
    "frisian": {
        "a king is worth two men": ("1.99", "2"),
        "a king is worth a man and a half": ("1.99", "1.5"),
        "a man may capture before a king": ("), origin in kings\n", "), 0\n"),
        "no limit on a run": ("(origin, 3)", "(origin, 9)"),
        "a capture adds to a run": ("if king and not taken else", "if king else"),
        "another king takes the run over": ("if last == origin else 1", "if last else 1"),
        "a run of two": ("(origin, 3)", "(origin, 2)"),
        "a limit with no men": ("and has_men ", ""),
        "no limit for Black": ("and has_men ", "and has_men and side == 'W' "),
        "a man's move ends no run": (
            "if king and not taken else None",
            "if king and not taken else runs.get(side)",
        ),
        "a missing jump along the edge": entry("JUMPS['W', False]['46', (0, 2)] = []"),
        "a short file": entry("JUMPS['B', True]['3', (2, 0)].pop()"),
    },
}
# The check is the same on both back ends, as a test below shows, so one runs the slow tests.
on_one_back_end = needs_kernel


def sampled(*values, slow, name=None):
    """A case that is in the sample that CI runs, or else among the exhaustive tests."""
    return pytest.param(
        *values, marks=pytest.mark.slow if slow else pytest.mark.exhaustive, id=name
    )


def planted(sample, known=None):
    """A case for each planted fault, or for each that is among the known ones."""
    every = [(g, fault) for g in FAULTS for fault in FAULTS[g] if known is None or fault in known]
    assert set(every) >= set(sample)
    return [sampled(*case, slow=case in sample) for case in every]


def generator(game, right="", wrong="", also=("", "")):
    assert right in SOURCE
    namespace = {}
    exec(
        SOURCE.replace('"english"', repr(game), 1).replace(right, wrong, 1).replace(*also, 1),
        namespace,
    )
    return namespace["perft"]


def bug_of(game, fault):
    return bench.check(generator(game, *FAULTS[game][fault]), rules=dc.RULE_SETS[game])


@on_one_back_end
@pytest.mark.parametrize("game", [sampled(game, slow=game == "english") for game in FAULTS])
def test_a_right_generator_passes(game):
    assert bench.check(generator(game), rules=dc.RULE_SETS[game]) is None


SAMPLE = [
    ("english", "a capture to 32 does not crown"),
    ("english", "a flag stays on 18"),
    ("english", "a list of 32"),
    ("english", "a lost position is a leaf"),
    ("international", "merged by ends alone"),
    ("international", "victims leave at once"),
    ("russian", "d8 does not crown in passing"),
    ("frisian", "a king is worth two men"),
]


@on_one_back_end
@pytest.mark.parametrize(("game", "fault"), planted(SAMPLE))
def test_a_planted_fault_is_caught(game, fault):
    bug = bug_of(game, fault)
    assert bug.expected == dc.perft(bug.board, bug.depth) != bug.found
    assert bug.found == generator(game, *FAULTS[game][fault])(bug.board.fen(), bug.depth)


@pytest.mark.parametrize(
    ("fault", "pieces", "words"),
    [
        ("a missing step", 2, "Legal moves: 20-24\nIt counts 0 moves"),
        ("eight jumps", 11, "may lead to a wrong position"),
        ("merged routes", 7, "as with --merge-routes"),
        ("Black always moves", 2, "the side to move is ignored"),
    ],
)
@pytest.mark.slow
def test_the_position_is_shrunk_and_the_cause_named(fault, pieces, words):
    bug = bug_of("english", fault)
    assert len(bug.board.pieces()) <= pieces
    assert words in str(pickle.loads(pickle.dumps(bug)))


@on_one_back_end
@pytest.mark.parametrize(
    "rules",
    [
        sampled(rules, slow=rules in (dc.ENGLISH, dc.INTERNATIONAL, dc.RUSSIAN), name=repr(rules))
        for rules in (*dc.RULE_SETS.values(), dc.RUSSIAN.with_options(flying_kings=False))
    ],
)
def test_every_step_and_jump_is_used_on_boards_that_a_fen_can_hold(rules):
    chosen = selection(rules)
    assert chosen.hops_used == chosen.hops_in_all
    assert all(
        dc.Board.from_fen(p.board.fen(), rules=rules) == p.board
        for p in (*chosen.probes, *chosen.with_runs)
    )


def test_positions_are_distinct_and_one_look_at_them_spoils_no_later_one():
    rules = dc.ENGLISH.with_options(width=6, height=6)
    assert next(positions(rules)) == dc.Board(rules)
    boards = list(positions(rules))
    assert len(boards) == len(set(boards)) > 100
    assert set(boards) == {board.flipped() for board in boards}
    assert set(boards) == {probe.board for probe in selection(rules).probes}


@pytest.mark.slow
def test_english_has_its_510_hops_and_its_longest_capture():
    # 49 steps and 36 jumps each way: a man has one way of each, and a king two.
    assert selection(dc.ENGLISH)[2:5] == (2 * 3 * (49 + 36), 510, 9)


@pytest.mark.slow
@needs_kernel
def test_the_positions_are_the_same_in_another_process_and_on_the_other_back_end():
    code = (
        "import hashlib, draughts_core as dc, draughts_core.bench._positions as s;"
        "print(hashlib.md5(repr(s.selection(dc.ENGLISH)).encode()).hexdigest())"
    )
    here = hashlib.md5(repr(selection(dc.ENGLISH)).encode()).hexdigest()
    assert python(code, DRAUGHTS_CORE_BACKEND="python").stdout.strip() == here


@pytest.mark.exhaustive
@on_one_back_end
def test_a_route_for_every_landing_square_is_no_fault_and_hides_none():
    assert bench.check(generator("russian", *EVERY_LANDING), rules=dc.RUSSIAN) is None
    faulty = generator("russian", *EVERY_LANDING, FAULTS["russian"]["the most pieces"])
    assert "the most pieces must" in bench.check(faulty, rules=dc.RUSSIAN).cause


@on_one_back_end
def test_every_landing_square_is_counted_as_a_plain_generator_counts_it():
    theirs, ours = generator("russian", *EVERY_LANDING), Counting(dc.RUSSIAN, every_landing=True)
    boards = list(islice(positions(dc.RUSSIAN), 150))
    counts = [ours.perft(board, 2) for board in boards]
    assert counts == [theirs(board.fen(), 2) for board in boards]
    assert counts != [dc.perft(board, 2) for board in boards]


def hop_by_hop(fen, depth):
    def count(board, begun, plies):
        if not plies:
            return 1
        moves = [m for m in dc.legal_moves(board) if m.path[: len(begun)] == begun]
        hops = {m.path[: max(len(begun), 1) + 1]: m for m in moves}
        return sum(
            count(dc.apply(board, m), (), plies - 1)
            if m.path == path
            else count(board, path, plies - 1)
            for path, m in hops.items()
        )

    return count(dc.Board.from_fen(fen), (), depth)


def reading(change):
    right = generator("english")
    return lambda fen, depth: right(change(fen), depth)


def renumbered(number):
    return reading(lambda fen: re.sub(r"\d+", lambda found: str(number(int(found[0]))), fen))


SWAP = str.maketrans("BW", "WB")


@pytest.mark.parametrize(
    ("counter", "words"),
    [
        (hop_by_hop, "each hop of a capture is counted as a ply"),
        (
            generator("english", "        return found\n    has_men", "    has_men"),
            "may be declined",
        ),
        (generator("english", "longer or ending", "longer + ending"), "may be broken off"),
        (generator("english", "king or FLYING else", "FLYING else"), "kings capture as men do"),
        (
            renumbered(lambda n: n + 3 - 2 * ((n - 1) % 4)),
            "each row is numbered from its other end",
        ),
        (renumbered(lambda n: 33 - n), "the squares are numbered from the other end"),
        (reading(lambda fen: fen.translate(SWAP)), "the colours are swapped"),
        (reading(lambda fen: fen[0].translate(SWAP) + fen[1:]), "the turn is swapped"),
        (reading(lambda fen: fen[0] + fen[1:].translate(SWAP)), "but not the turn"),
        (generator("english", *FAULTS["english"]["merged routes"]), "as with --merge-routes"),
        (generator("international"), "--rules international"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
@pytest.mark.slow
def test_a_cause_that_holds_on_further_positions_is_named_alone(counter, words):
    cause = bench.check(counter).cause
    assert words in cause
    assert "; or" not in cause


@pytest.mark.parametrize("fault", ["a missing jump", "a step round the edge", "no ring"])
def test_no_cause_is_guessed(fault):
    assert bug_of("english", fault).cause is None


def test_a_cause_that_holds_for_one_colour_is_not_named():
    counter = generator("english", "king or FLYING else", "king and side == 'W' else")
    assert bench.check(counter).cause is None


@pytest.mark.slow
@on_one_back_end
def test_a_generator_need_not_read_a_run_from_the_fen():
    def counter(fen, depth):
        return dc.perft(dc.Board.from_fen(fen.partition(":+")[0], rules=dc.FRYSK), depth)

    assert bench.check(counter, rules=dc.FRYSK) is None


def test_counts_that_vary_are_named_as_that():
    answers = iter(range(1000, 2000))
    assert "another count" in bench.check(lambda fen, depth: next(answers)).cause


def test_bad_arguments():
    with pytest.raises(TypeError, match="counter must be a function"):
        bench.check("my:perft")
    with pytest.raises(TypeError, match="rules"):
        bench.check(len, rules="english")
    with pytest.raises(bench.CounterError, match="crashed"):
        bench.check(len)
