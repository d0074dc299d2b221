import json
import math
import pickle
import random
from pathlib import Path

import pytest
from helpers import ROOT

import draughts_core as dc
from draughts_core import engines
from draughts_core.engines import MatchResult
from draughts_core.engines._result import Tally


def first(board):
    return dc.legal_moves(board)[0]


def last(board):
    return dc.legal_moves(board)[-1]


def result_of(half_points, keys=None):
    tally = Tally()
    for number, each in enumerate(half_points):
        tally.add(number, each, [keys[number] if keys else number])
    return tally.result()


def width(result):
    least, most = result.elo_interval()
    return most - least


def test_a_result_made_of_counts():
    assert round(MatchResult(75, 0, 25).elo()) == 191
    # Without draws this is Wilson's interval, whose ends for 75 of 100 are 0.657 and 0.825.
    assert [round(end) for end in MatchResult(75, 0, 25).elo_interval()] == [113, 269]
    assert 0 < MatchResult(0, 20, 0).elo_interval()[1] < MatchResult(10, 0, 10).elo_interval()[1]
    assert (MatchResult(20, 0, 0).elo(), MatchResult(20, 0, 0).elo_interval()[1]) == (math.inf,) * 2
    assert MatchResult(0, 0, 20).elo_interval()[0] == -math.inf


def test_many_pairs_give_the_usual_pentanomial_interval():
    counts = 100, 900, 2500, 1300, 200
    games = [(0, 0), (0, 1), (2, 0), (1, 2), (2, 2)]
    result = result_of([x for pair, n in zip(games, counts, strict=True) for x in pair * n])
    variance = sum(n * (i / 4 - result.score) ** 2 for i, n in enumerate(counts)) / sum(counts)
    ends = [result.score + z * math.sqrt(variance / sum(counts)) for z in (-1.96, 1.96)]
    assert result.pairs == counts
    assert result.elo_interval() == pytest.approx(
        [400 * math.log10(end / (1 - end)) for end in ends], abs=0.05
    )


def test_a_few_games_prove_little():
    for half_points in ([2], [2, 2], [2, 2, 2], [2] * 6):
        least, most = result_of(half_points).elo_interval()
        assert (least < 0, most) == (True, math.inf)
    assert result_of([2] * 8).elo_interval()[0] > 0
    assert width(result_of([1] * 20)) > 150


def test_repeats_never_narrow_the_interval():
    games, keys = [2, 1, 0, 1, 2, 2, 1, 1], list("abcdefgh")
    once = result_of(games, keys)
    assert result_of(games * 25, keys * 25).elo_interval() == pytest.approx(once.elo_interval())
    assert width(result_of(games + games[:2] * 25, keys + keys[:2] * 25)) > width(once)
    # One game of every pair is the same, so no two pairs are independent.
    assert width(result_of([1, 1] * 4, list("abacadae"))) == pytest.approx(width(result_of([1, 1])))


def test_copies_of_two_games_are_two_games(cli):
    two = engines.match(first, last, openings=[dc.Board()])
    with pytest.warns(UserWarning, match="add nothing to the Elo interval"):
        many = engines.match(first, last, openings=[dc.Board()], games=40)
    assert many.elo_interval() == pytest.approx(two.elo_interval())
    assert str(many).endswith("with 38 repeated games")
    assert pickle.loads(pickle.dumps(many)) == many

    Path("open.pdn").write_text("11-15 23-19 9-13 * 9-13 23-19 11-15 *")  # one position
    Path("bot.py").write_text("import draughts_core as dc\ndef f(b): return dc.legal_moves(b)[0]")
    ran = cli("match", "bot:f", "bot:f", "--openings", "open.pdn", "--json")
    facts = json.loads(ran.out)
    assert (facts["repeated_games"], facts["pairs"]) == (2, [0, 0, 2, 0, 0])
    assert ran.err.count("add nothing") == 1


def test_a_stored_result_keeps_its_pairs():
    stored = pickle.loads((ROOT / "tests/data/stored/match-v1.pickle").read_bytes())
    assert stored == result_of([2, 1, 2, 1, 0, 1, 2], list("ababcde"))


def simulated(rng, pairs, lead, bias, draws, copies):
    """Each opening favours one side by ``bias``, and luck with it spreads to both of its games."""
    side, luck = bias
    half_points = []
    for _ in range(pairs):
        favour, shared = rng.choice((-side, side)), rng.choice((-luck, luck))
        for sign in (1, -1):
            score = 0.5 + lead + sign * favour + shared
            drawn = draws * 2 * min(score, 1 - score)
            half_points += rng.choices(range(3), (1 - score - drawn / 2, drawn, score - drawn / 2))
    return result_of(half_points * copies, list(range(2 * pairs)) * copies)


def covers(result, lead):
    least, most = result.elo_interval()
    return least <= 400 * math.log10((0.5 + lead) / (0.5 - lead)) <= most


@pytest.mark.parametrize(
    ("pairs", "lead", "bias", "draws", "copies", "as_single_games"),
    [
        pytest.param(50, 0.05, (0, 0), 0.5, 1, (0.93, 0.97), id="independent"),
        pytest.param(50, 0.03, (0.4, 0), 0.5, 1, (0.99, 1), id="lopsided openings"),
        pytest.param(50, 0.03, (0, 0.4), 0.5, 1, (0, 0.9), id="openings that suit a player"),
        pytest.param(20, 0.1, (0.1, 0.1), 0.3, 3, (0, 0.8), id="repeated"),
    ],
)
@pytest.mark.mostly_slow
def test_the_interval_holds_the_truth_nineteen_times_in_twenty(
    pairs, lead, bias, draws, copies, as_single_games
):
    rng = random.Random(1)
    results = [simulated(rng, pairs, lead, bias, draws, copies) for _ in range(600)]
    assert 0.93 <= sum(covers(each, lead) for each in results) / 600 <= 0.975
    single = [MatchResult(each.wins, each.draws, each.losses) for each in results]
    least, most = as_single_games
    assert least <= sum(covers(each, lead) for each in single) / 600 <= most


@pytest.mark.parametrize(("pairs", "lead", "draws"), [(2, 0, 0), (5, 0.4, 0.2), (10, 0.03, 0.95)])
def test_a_short_match_is_not_trusted_too_far(pairs, lead, draws):
    rng = random.Random(1)
    results = [simulated(rng, pairs, lead, (0, 0), draws, 1) for _ in range(400)]
    assert sum(covers(each, lead) for each in results) / 400 >= 0.93
