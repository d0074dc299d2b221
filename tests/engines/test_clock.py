import functools
import itertools
import json
from pathlib import Path

import pytest
from helpers import DATA

import draughts_core as dc
from draughts_core import engines, pdn
from draughts_core.engines import _referee
from draughts_core.engines._clock import Clock

ONE_OPENING = {"openings": [dc.LiveGame().play("11-15")], "max_plies": 7}


def first(board):
    return dc.legal_moves(board)[0]


@pytest.fixture
def a_second_a_move(monkeypatch):
    monkeypatch.setattr(_referee, "perf_counter", itertools.count().__next__)


@pytest.mark.usefixtures("a_second_a_move")
@pytest.mark.parametrize("clock", ["10+0.25", " 10.0 + .25", (10, 0.25)])
def test_the_clocks_are_in_the_record(clock):
    result = engines.match(first, "easy", clock=clock, **ONE_OPENING)
    for game in pdn.loads(pdn.dumps(result.games)):
        assert dc.LiveGame.from_pdn(game).clocks == (None, 9.25, 9.25, 8.5, 8.5, 7.75, 7.75)
        assert (game.tags["TimeControl"], game.tags["ExactTimeControl"]) == ("10+0", "10+0.25")
        assert game.tags["Termination"] == "adjudication"
        assert game.check(strict=True) == ()


@pytest.mark.usefixtures("a_second_a_move")
def test_a_late_move_loses_and_is_not_played(cli):
    Path("open.pdn").write_text("11-15 *")
    ran = cli("match", "easy", "medium", "--clock", 2.5, "--openings", "open.pdn")
    assert ran.out.count("Black wins: White ran out of time.") == 2
    assert "Coach (easy) lost 1 game on time." in ran.out
    for game in pdn.read("match.pdn"):
        assert (len(game.moves()), game.tags["Termination"]) == (5, "time forfeit")
    ran = cli("match", "easy", "medium", "--clock", 2.5, "--openings", "open.pdn", "--json")
    assert json.loads(ran.out)["time_forfeits"] == {"first": 1, "second": 1}


@pytest.mark.usefixtures("a_second_a_move")
def test_the_coach_and_a_function_get_a_share_of_the_clock(monkeypatch):
    offered = []

    def timed(board, *, seconds, **_others):
        offered.append(seconds)
        return first(board)

    monkeypatch.setattr("draughts_core.engines._players.choose", timed)
    engines.match(timed, "hard", clock=(25.5, 0), **ONE_OPENING)
    assert offered == pytest.approx([1, 1, 0.96, 0.96, 0.92, 0.92] * 2)


def test_the_reserve_lasts_for_a_long_game_in_which_every_move_is_late():
    clock = Clock(1, 0)
    for _ in range(150):
        clock = clock.after(clock.share() + 0.003)  # this raises if the flag falls
    assert 0 < clock.share() < clock.left < 0.5


@pytest.mark.parametrize(
    ("clock", "tags"),
    [
        ((60, 0), ["60"]),
        ((180, 2), ["180+2"]),
        ((0.05, 0), ["1", "0.05"]),
        ((5, 1.6), ["5+2", "5+1.6"]),
    ],
)
def test_time_control_has_whole_seconds(clock, tags):
    assert list(Clock(*clock).tags().values()) == tags


def test_a_stored_match_reads_and_takes_more_games(cli):
    """Its first two games have fractions in the standard's own tag and command."""
    stored = (DATA / "stored" / "match-clocks-v1.pdn").read_text()
    Path("match.pdn").write_text(stored)
    ran = cli("match", "easy", "easy", "--games", 2, "--max-plies", 5, "--clock", "60+0.25")
    assert ran.out.count("Scored as a draw after 5 plies.") == 2
    assert Path("match.pdn").read_text().startswith(stored)
    games = list(pdn.read("match.pdn"))
    assert [game.check(strict=True) for game in games] == [()] * 6
    assert [game.tags["TimeControl"] for game in games[:4:2]] == ["10+0.1", "10+0"]
    assert games[2].tags["ExactTimeControl"] == "10+0.1"
    assert [dc.LiveGame.from_pdn(game).clocks[-1] for game in games[:4:2]] == [10.193, 10.199]


def test_a_function_that_takes_seconds_gets_them():
    offered = set()

    def needs(board, seconds):
        offered.add(seconds)
        return first(board)

    def has_its_own(board, seconds=7):
        return needs(board, seconds)

    for player, limit, expected in [
        (needs, {"seconds": 3}, 3),
        (needs, {}, 0.1),
        (has_its_own, {"seconds": 3}, 3),
        (has_its_own, {}, 7),
        (functools.partial(needs, seconds=5), {"seconds": 3}, 5),
    ]:
        offered.clear()
        assert engines.match(player, first, **limit, **ONE_OPENING).draws == 2
        assert offered == {expected}


def test_a_function_in_its_own_process(cli):
    Path("bot.py").write_text(
        "import time\n"
        "def tells(board, seconds): raise ValueError(seconds)\n"
        "def hangs(board): time.sleep(600)\n"
    )
    ran = cli("match", "bot:tells", "easy", "--games", 2, "--seconds", 1.5)
    assert (ran.out.count("ValueError: 1.5"), ran.err) == (2, "")
    ran = cli("match", "bot:hangs", "bot:hangs", "--games", 2, "--clock", 0.05, "--json")
    assert json.loads(ran.out)["time_forfeits"] == {"first": 1, "second": 1}


def test_wrong_clocks(cli):
    for clock in ("", "40/60", "1:30", "10+", "-1", "nan", "1e3", (1, 2, 3)):
        with pytest.raises(dc.DraughtsError, match=r"such as 10\+0\.1"):
            engines.match(first, first, clock=clock)
    for clock in (0, "0+1", (1, -1), float("nan"), 10**400):
        with pytest.raises(dc.DraughtsError, match="must have from"):
            engines.match(first, first, clock=clock)
    for clock in (True, ("1", 2), {}):
        with pytest.raises(TypeError, match="clock"):
            engines.match(first, first, clock=clock)
    ran = cli("match", "easy", "easy", "--clock", 1, "--seconds", 1)
    assert (ran.status, "not both" in ran.err, list(Path().iterdir())) == (2, True, [])
