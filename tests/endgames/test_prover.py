"""Verdicts under the draw rules, held to searches that know only `apply` and `outcome`."""

import functools
import math
import random
from collections import Counter

import pytest
from attrs import evolve
from helpers import after, board, needs_kernel
from hypothesis import given, settings
from hypothesis import strategies as st

import draughts_core as dc
from draughts_core import Color, endgames
from draughts_core._core.board import draw_counters, make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.outcome import stands
from draughts_core.endgames import Verdict, _tables
from draughts_core.endgames._prover import NEVER, Prover

DRAW = Verdict(None, None)
IN_C = dc.backend() == "c"
SMALL = {
    "english": dc.ENGLISH.with_options(width=4, height=6),
    "giveaway": dc.ENGLISH.with_options(width=6, height=4, giveaway=True),
    "optional": dc.ENGLISH.with_options(width=4, height=6, forced_capture=False),
    "russian": dc.RUSSIAN.with_options(width=4, height=6, flying_kings=False),
    "czech": dc.CZECH.with_options(width=4, height=6),
    "spanish": dc.SPANISH.with_options(width=4, height=6, flying_kings=False),
    "turkish": dc.TURKISH.with_options(width=4, height=4, flying_kings=False),
}


@pytest.fixture(scope="module", params=[*SMALL, "turkish, classical tables alone"])
def small(request, tmp_path_factory):
    name, _, is_classical = request.param.partition(",")
    tables = endgames.build(tmp_path_factory.mktemp("small"), rules=SMALL[name], pieces=3)
    if is_classical:
        tables._with_draws = tables._classical
    return tables


def with_short_limits(rules, rng):
    """Choose the limits, and give a small board its parent's clocks, for a piece fewer."""

    def shrunk(force):
        pieces, kings = ((min(least, 2), most) for least, most in (force.pieces, force.kings))
        return force._replace(pieces=pieces, kings=kings)

    clocks = [
        each._replace(moves=each.moves and rng.randint(1, 4), one=shrunk(each.one), pieces=(3, 9))
        if each.moves
        else each
        for each in compiled(dc.RULE_SETS[rules.name]).endgames
        if not each.moves or rng.random() < 0.6
    ]
    rules = rules.with_options(
        move_limit=rng.randint(1, 3),
        repetition_limit=rng.choice([None, 2, 2, 3]),
        # Men that step sideways for ever would make the search endless.
        progress="capture-or-crowning"
        if rules.name == "turkish"
        else rng.choice(list(dc.Progress)),
    )
    return evolve(rules, endgames=tuple(clocks))


def random_ending(rules, tables, rng):
    """Set a classical win up, and shuffle a few moves into its history."""
    while True:
        colors = [*Color, *(rng.choice(list(Color)) for _ in range(tables.pieces - 2))]
        squares, pieces = rng.sample(rules.squares, tables.pieces), {}
        for square, color in zip(squares, colors, strict=True):
            is_inner = 0 < rules.locate(square)[0] < rules.height - 1
            pieces[square] = dc.Piece(color, king=not is_inner or rng.random() < 0.6)
        state = state_of(dc.Board.from_pieces(pieces, turn=rng.choice(list(Color)), rules=rules))
        clocks = tuple(
            rng.randint(0, each.moves) if stands(rules, each, state) else 0
            for each in compiled(rules).endgames
        )
        quiet_plies = rng.randint(0, rules.move_limit or 0)
        now = make_board(rules, state, (), quiet_plies, clocks if any(clocks) else ())
        played = []
        for _ in range(rng.choice([0, 1, 3, 6, 7])):
            steps = [move for move in dc.legal_moves(now) if dc.apply(now, move)._history]
            back = [m for m in steps if len(played) > 1 and m.path == played[-2].path[::-1]]
            if steps:
                played.append(rng.choice(back if back and rng.random() < 0.8 else steps))
                now = dc.apply(now, played[-1])
        if rng.random() < 0.5:  # counts that start again leave the history more to decide
            now = make_board(rules, state_of(now), now._history)
        if tables.probe(now, draw_rules=False).plies and (
            rng.random() < 0.1 or not dc.outcome(now)
        ):
            return now


def one_ply_earlier(verdict):
    return verdict if verdict == DRAW else Verdict(verdict.winner, verdict.plies + 1)


def best_of(verdicts, mover):
    def worth(verdict):
        return 0 if verdict == DRAW else (1 if verdict.winner is mover else -1) / verdict.plies

    return max(verdicts, key=worth)


def exhaustive_search(depth=math.inf):
    """Return minimax under `outcome`. A game that lasts beyond the depth counts as a draw."""
    known = {}

    def search(now, left=depth):
        if ending := dc.outcome(now):
            return Verdict(ending.winner, 0) if ending.winner else DRAW
        history, *counts = draw_counters(now)
        key = now.position, frozenset(Counter(history).items()), *counts, left
        if left and key not in known:
            later = [search(dc.apply(now, move), left - 1) for move in dc.legal_moves(now)]
            known[key] = best_of(map(one_ply_earlier, later), now.turn)
        return known.get(key, DRAW)

    return search


def assert_agrees(tables, start, search):
    moves = () if dc.outcome(start) else dc.legal_moves(start)
    expected = search(start)
    verdicts = {move: one_ply_earlier(search(dc.apply(start, move))) for move in moves}
    assert tables.probe(start) == expected, start.to_dict()
    assert tables.best_moves(start) == tuple(m for m in moves if verdicts[m] == expected)
    assert dict(tables.rank_moves(start)) == verdicts
    if expected.plies:
        assert verdicts[_tables.Lookup(tables, start).best_move(expected)] == expected


@pytest.mark.mostly_slow
def test_verdicts_and_best_moves_are_those_of_an_exhaustive_search(small):
    @settings(max_examples=settings().max_examples // (2 if IN_C else 10))
    @given(st.integers(0, 2**32))
    def check(seed):
        rng = random.Random(seed)
        rules, search = with_short_limits(small.rules, rng), exhaustive_search()
        assert_agrees(small, random_ending(rules, small, rng), search)

    check()


def solve_without_counts(start):
    """Return the verdicts of a game whose only past that matters is the start's."""
    times = Counter([*start._history, state_of(start)])

    def placed(now):
        return make_board(now.rules, state_of(now))

    graph, open_boards = {}, [placed(dc.apply(start, move)) for move in dc.legal_moves(start)]
    while open_boards:
        if (now := open_boards.pop()) not in graph:
            is_over = dc.outcome(now) or times[state_of(now)] + 1 >= now.rules.repetition_limit
            moves = () if is_over else dc.legal_moves(now)
            graph[now] = [placed(dc.apply(now, move)) for move in moves]
            open_boards += graph[now]
    known = {now: Verdict(dc.outcome(now).winner, 0) for now in graph if not dc.legal_moves(now)}
    for plies in range(1, len(graph)):
        found = {
            now: best_of((one_ply_earlier(known.get(each, DRAW)) for each in later), now.turn)
            for now, later in graph.items()
            if later and now not in known
        }
        if not (found := {now: each for now, each in found.items() if each.plies == plies}):
            break
        known |= found

    def search(now):
        if now is not start:
            return known.get(placed(now), DRAW)
        later = [search(dc.apply(now, move)) for move in dc.legal_moves(now)]
        return best_of(map(one_ply_earlier, later), now.turn)

    return search


@pytest.mark.mostly_slow
def test_with_no_move_limit_the_history_alone_decides(small):
    rng = random.Random(1)
    for _ in range(4 if IN_C else 1):
        rules = small.rules.with_options(move_limit=None, repetition_limit=rng.choice([2, 3]))
        starts = (random_ending(rules, small, rng) for _ in range(500))
        changed = (s for s in starts if small.probe(s) != small.probe(s, draw_rules=False))
        start = next(each for each in changed if not dc.outcome(each))
        assert_agrees(small, start, solve_without_counts(start))


@needs_kernel
def test_the_two_provers_visit_the_same_nodes(small):
    from draughts_core._kernel import _native

    rng, searched = random.Random(2), 0
    for _ in range(60):
        rules = with_short_limits(small.rules, rng).with_options(
            move_limit=rng.choice([None, 2, 5]), progress=rng.choice(list(dc.Progress))
        )
        rules = evolve(rules, endgames=with_short_limits(small.rules, rng)._endgames)
        start = random_ending(rules, small, rng)
        values = _tables.table_set(small, start)
        if dc.outcome(start) or not (value := values.value(state_of(start))):
            continue
        limits = rng.choice([50, 3000]), rng.choice([20, 3000])
        twins = [
            Prover(rules, values, (*start._history, state_of(start)), *limits),
            _native.Prover(compiled(rules).engine, start, values.for_kernel, *limits, math.inf),
        ]
        one, other = ((each.plies(start, value, NEVER), each.work) for each in twins)
        assert one == other, start.to_dict()
        searched += one[1] > 0
    assert searched > 3


def test_a_clock_is_not_restarted_through_a_position_that_may_not_come_again(tmp_path):
    tables = endgames.build(tmp_path, rules=SMALL["spanish"], pieces=3)
    (three,) = compiled(dc.SPANISH).endgames
    two = three._replace(moves=4, one=three.one._replace(pieces=(2, 2)))
    verdicts = []
    for limit in (2, 3):
        rules = tables.rules.with_options(move_limit=6, repetition_limit=limit)
        start = board("W:WK1,K9:BK6", evolve(rules, endgames=(two,)))
        start = make_board(start.rules, state_of(start), (), 5, (3,))
        assert play_out(tables, start, random.Random(1).choice) == tables.probe(start)
        verdicts.append(tables.probe(start))
    assert verdicts == [DRAW, Verdict(Color.WHITE, 13)]


def aged(start, quiet_plies):
    return dc.Board.from_dict(start.to_dict() | {"quiet_plies": quiet_plies})


def play_out(tables, start, choose):
    now, plies = start, 0
    while moves := tables.best_moves(now):
        now, plies = dc.apply(now, choose(moves)), plies + 1
    winner = dc.outcome(now).winner
    return Verdict(winner, plies if winner else None)


@pytest.mark.slow
def test_best_play_ends_as_the_verdict_says(tables):
    rng = random.Random(3)
    for _ in range(40 if IN_C else 4):
        rules = dc.ENGLISH.with_options(move_limit=rng.randint(3, 20))
        start = random_ending(rules, tables, rng)
        assert play_out(tables, start, rng.choice) == tables.probe(start)


def test_a_win_on_the_last_ply_counts_and_a_later_one_does_not(tables):
    start = board("B:WK29:BK18")
    assert tables.probe(aged(start, 77)) == Verdict(Color.BLACK, 3)
    assert tables.probe(aged(start, 78)) == DRAW
    assert tables.probe(aged(start, 78), draw_rules=False) == Verdict(Color.BLACK, 3)
    assert (tables.probe(over := aged(start, 80)), tables.best_moves(over)) == (DRAW, ())
    assert list(map(str, tables.best_moves(over, draw_rules=False))) == ["18-22"]


def test_a_defender_heads_for_a_repetition(tables):
    now = after(board("B:WK32:BK1,K2"), "1-5 32-28 5-1 28-32 1-5 32-28 5-1")
    assert (tables.probe(now), list(map(str, tables.best_moves(now)))) == (DRAW, ["28-32"])
    assert tables.probe(now, draw_rules=False).winner is Color.BLACK


def test_a_verdict_out_of_reach_is_refused(tables, monkeypatch):
    start = aged(board("B:WK32:BK1,K2"), 48)
    assert tables.probe(start) == DRAW
    monkeypatch.setattr(_tables, "MAX_WORK", 5)
    for ask in (tables.probe, tables.best_moves, tables.rank_moves):
        with pytest.raises(endgames.TableError, match=r"out of reach: .* over 5 moves"):
            ask(start)
    choose = functools.partial(dc.coach.choose, level="easy", tables=tables)
    assert choose(start) in dc.legal_moves(start)
    assert dc.coach.analyse(start, depth=3, tables=tables).score < 1000
