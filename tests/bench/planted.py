"""Generators with known faults, made by changing the source of plain.py."""

import functools
from pathlib import Path

import pytest
from helpers import needs_kernel

import draughts_core as dc
from draughts_core import bench
from draughts_core.bench._check_moves import check_lists
from draughts_core.bench._conventions import conventions_for
from draughts_core.bench._drivers import FunctionDriver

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
        "a ring of Black's counts once": (
            "if SIZE == 10:",
            "if side == 'B':",
        ),
        "steps from 7 are repeated": (
            "found.append((origin, to, (), king))",
            "found += [(origin, to, (), king)] * (1 + (origin == '7'))",
        ),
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
        "a ring of four counts twice": (
            MERGED,
            "(a, b, c if a == b and len(c) == 4 else frozenset(c), d)",
        ),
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
        pairs = [
            ("x".join([origin, to, *taken]), self.fen(*after))
            for (origin, to, taken, _), after in self.children(state)
        ]
        has_repeats = len(dict(pairs)) < len(pairs)
        return [move for move, _ in pairs] if has_repeats else dict(pairs)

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


def paths(position):
    return [move.path for move in dc.legal_moves(position)]


def playing(rules):
    def generator(position):
        return paths(dc.Board.from_pieces(position.pieces(), turn=position.turn, rules=rules))

    return generator


def check_boards(generator, *boards, merge_routes=None):
    """Check move lists in some positions alone."""
    rules = boards[0].rules
    allowed = conventions_for(rules, merge_routes)
    return check_lists(FunctionDriver(generator), rules, allowed, boards, is_whole=False)


@functools.cache
def after(played):
    """Return the board, the plies since a capture, and those since a man's move as well."""
    if not played:
        return dc.Board(), 0, 0
    (position, steps, of_kings), move = after(played[:-1]), played[-1]
    if move.captured:
        return dc.apply(position, move), 0, 0
    return dc.apply(position, move), steps + 1, (of_kings + 1) * position.piece_at(move.origin).king


def counting(rules):
    return lambda fen, depth: dc.perft(dc.Board.from_fen(fen, rules=rules), depth)


#: Keywords for a run that takes no time.
SMALL = {"table": "start", "depth": 3}
RIGHT = bench.Generator("right", perft=counting(dc.ENGLISH))
WRONG = bench.Generator("wrong", perft=counting(dc.ENGLISH.with_options(forced_capture=False)))


def taking(clock, name, seconds):
    """A right generator whose time is a function of its depth and its leaves."""

    def perft(fen, depth):
        leaves = RIGHT.perft(fen, depth)
        clock.now += seconds(depth, leaves)
        return leaves

    return bench.Generator(name, perft=perft)
