import itertools
import json
import sys
import threading
from pathlib import Path

import pytest

import draughts_core as dc
from draughts_core import engines, pdn
from draughts_core._base.threads import ThreadPool
from draughts_core.engines._referee import Referee

PATIENCE = 60  # seconds that pass only if a test fails


def moves_of(games):
    return [(game.tags["Round"], game.tags["White"], game.moves()) for game in games]


def test_one_seed_gives_the_same_games_with_any_jobs():
    seen = []

    def on_game(result):
        seen.append((result.games[-1].tags["Round"], threading.current_thread()))

    one, three, other = (
        engines.match(3, 5, games=8, max_plies=40, seed=seed, jobs=jobs, on_game=on_game)
        for seed, jobs in [(1, 1), (1, 3), (2, 99)]
    )
    assert moves_of(one.games) == moves_of(three.games) != moves_of(other.games)
    assert (one.pairs, one.elo_interval()) == (three.pairs, three.elo_interval())
    assert seen == [(str(number), threading.current_thread()) for number in range(1, 9)] * 3


def test_each_job_has_its_own_process_and_the_seed_reaches_it(cli):
    Path("bot.py").write_text(
        "import os, random, draughts_core as dc\n"
        "open(f'{os.getpid()}.pid', 'w').close()\n"
        "def play(board): return random.choice(dc.legal_moves(board))"
    )
    for jobs in (1, 2):
        options = "--games", 4, "--seed", 5, "--jobs", jobs, "--output", f"{jobs}.pdn"
        assert cli("match", "bot:play", "easy", "--max-plies", 30, *options).status == 0
    assert moves_of(pdn.read("1.pdn")) == moves_of(pdn.read("2.pdn"))
    assert len(list(Path().glob("*.pid"))) == 1 + 2


def test_a_real_engine_plays_the_same_games_with_any_jobs():
    pytest.importorskip("dame")
    with engines.Hub([sys.executable, "-m", "dame", "hub"], options={"hash": 1}) as hub:
        two, one = (
            engines.match(hub, "easy", games=4, depth=3, max_plies=40, seed=1, jobs=jobs)
            for jobs in (2, 1)
        )
    assert moves_of(one.games) == moves_of(two.games)
    assert {game.tags["Termination"] for game in two.games} == {"adjudication"}


def test_games_are_played_at_once():
    both = threading.Barrier(2, timeout=PATIENCE)

    def waits(board):
        both.wait()
        return dc.legal_moves(board)[0]

    assert engines.match(waits, waits, openings=[dc.Board()], max_plies=4, jobs=2).draws == 2


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_what_was_done_ahead_of_its_turn_is_kept(error, monkeypatch):
    play, rounds = Referee.play, []

    def play_or_fail(referee, players, number, stop):
        if number == 1:
            stop.wait(PATIENCE)
        if number == 4:
            raise error
        return play(referee, players, number, stop)

    def on_game(result):
        rounds.append(result.games[-1].tags["Round"])

    monkeypatch.setattr(Referee, "play", play_or_fail)
    with pytest.raises(error):
        engines.match(1, 1, games=6, max_plies=6, jobs=2, on_game=on_game)
    assert rounds == ["1", "3", "4"]


def test_ctrl_c_keeps_the_games_that_have_ended(cli, monkeypatch):
    """The first game hangs, and Ctrl-C comes once all the others are over."""
    Path("open.pdn").write_text("11-15 23-19 * 9-13 22-18 *")
    Path("bot.py").write_text(
        "import time, draughts_core as dc\n"
        "def play(board):\n"
        "    if board == dc.apply(dc.apply(dc.Board(), '11-15'), '23-19'): time.sleep(600)\n"
        "    return dc.legal_moves(board)[0]"
    )
    results = ThreadPool.results

    def interrupted(pool):
        yield from itertools.islice(results(pool), 3)
        raise KeyboardInterrupt

    monkeypatch.setattr(ThreadPool, "results", interrupted)
    options = "--openings", "open.pdn", "--max-plies", 6, "--jobs", 2, "--json"
    ran = cli("match", "bot:play", "easy", *options)
    facts = json.loads(ran.out)
    assert (ran.status, facts["first"], facts["complete"]) == (130, "bot:play", False)
    assert (facts["draws"], facts["pairs"]) == (3, [0, 0, 1, 0, 0])
    assert [game.tags["Round"] for game in pdn.read("match.pdn")] == ["2", "3", "4"]


def test_an_error_in_on_game_ends_the_match():
    seen = []

    def enough(result):
        seen.append(len(result.games))
        raise StopIteration

    with pytest.raises(StopIteration):
        engines.match(1, 2, games=100, jobs=2, on_game=enough)
    assert seen == [1]
    with pytest.raises(dc.DraughtsError, match="jobs must be from 1"):
        engines.match(1, 2, jobs=0)
