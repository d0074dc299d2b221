import contextlib
import gc
import os
import random
import shlex
import signal
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest
from helpers import COMMAND, ROOT, after, board, send_signal, start_alone, windows_only

import draughts_core as dc
from draughts_core import coach, engines
from draughts_core.engines import _protocol, _referee

PROGRAM = ROOT / "tests" / "engines" / "stand_in.py"
START = dc.Board(dc.INTERNATIONAL)


class StandIn:
    def __init__(self, log):
        self._log = log

    def __call__(self, fault="none", *move, **options):
        return engines.Hub([sys.executable, "-S", PROGRAM, fault, self._log, *move], **options)

    def told(self, command):
        logs = [log.read_text() for log in sorted(self._log.parent.glob("log.*"))]
        return [line for log in logs for line in log.splitlines() if line.startswith(command)]

    def running(self):
        return [line for line in self.told("pid") if self._is_running(int(line.split()[1]))]

    def left_no_process(self):
        for _ in range(200):  # a signal takes a moment
            if not self.running():
                return bool(self.told("pid"))
            time.sleep(0.01)
        return False

    @contextlib.contextmanager
    def in_a_match(self, *arguments, processes):
        """Start the command with an engine that hangs. The block must make the command end."""
        engine = shlex.join(map(str, [sys.executable, "-S", PROGRAM, "hang", self._log]))
        words = [*COMMAND, "match", engine, "easy", "--clock", "600", *arguments]
        with start_alone(words, cwd=self._log.parent) as match:
            try:
                while len(self.running()) < processes and match.poll() is None:
                    time.sleep(0.01)
                yield match
                match.wait(60)
            finally:
                match.kill()

    def _is_running(self, pid):
        try:
            return str(self._log) in psutil.Process(pid).cmdline()  # a number is soon used again
        except psutil.Error:
            return False


@pytest.fixture
def stand_in(tmp_path):
    return StandIn(tmp_path / "log")


def test_options_limits_and_analysis(stand_in):
    with stand_in(options={"book": False}) as hub:
        assert (hub.name, hub.options["book"], hub.options["hash"]) == ("Stand in 1", "false", "1")
        assert str(hub.choose(START, seconds=0.25)) == "32-28"
        found = hub.analyse(START, depth=3, nodes=100)
        assert len(stand_in.running()) == 1
    assert isinstance(found, coach.Analysis)
    assert (found.score, found.depth, list(map(str, found.line))) == (
        0.25,
        3,
        ["32-28", "19-23", "28x19"],
    )
    assert stand_in.told(("set-param", "level", "go", "quit")) == [
        "set-param name=book value=false",
        "set-param name=variant value=normal",
        *("level move-time=0.25", "go think", "level depth=3 nodes=100", "go analyze", "quit"),
    ]
    assert stand_in.left_no_process()
    with pytest.raises(dc.DraughtsError, match="has been closed"):
        hub.choose(START)


def test_the_engine_is_told_the_past_that_it_needs(stand_in):
    fen, moves = "W:WK47,32:BK4,6", "47-42 4-9 42-47 6-11 47-42 9-4"
    game = dc.LiveGame(board(fen, dc.FRISIAN))
    for move in moves.split():
        game = game.play(move)
    with stand_in() as hub:
        hub.choose(after(board(fen, dc.INTERNATIONAL), moves))
        hub.choose(game)
    assert stand_in.told("pos") == [
        f'pos pos=W{"e" * 8}Beb{"e" * 20}w{"e" * 14}Weee moves="47-42 9-4"',
        f'pos pos=WeeeBeb{"e" * 25}w{"e" * 14}Weee moves="{moves}"',
    ]
    assert stand_in.told("set-param")[-1].endswith("frisian")


def test_a_capture_is_read_by_its_victims(stand_in):
    start = board("W:W38:B32,33,22,23", dc.INTERNATIONAL.with_options(merge_routes=False))
    with stand_in("none", "38x38x33x32x22x23") as hub:
        assert set(hub.choose(start).captured) == {22, 23, 32, 33}
    with stand_in("none", "38x38x33") as hub, pytest.raises(engines.EngineError, match="illegal"):
        hub.choose(start)


@pytest.mark.parametrize(
    ("fault", "limit", "words"),
    [
        (["crash"], {}, r"crashed with exit status 1: out of \\x1b\[31mcheese"),
        (["hang"], {"seconds": 0.1}, "hung: it gave no move in"),
        (["hang"], {"depth": 5}, "hung: it went silent"),
        (["errors"], {"seconds": 0.1}, "hung"),
        (["flood"], {"depth": 5}, "flooded its output"),
        (["long"], {}, "flooded its output with a line of over"),
        (["error"], {}, "reports an error: no weights"),
        (["none", "32-26"], {}, "illegal move '32-26' in W:W31"),
        (["none", ""], {}, "illegal move ''"),
    ],
)
def test_a_fault_is_named_and_leaves_no_process(stand_in, fault, limit, words):
    hub = stand_in(*fault)
    hub.new_game(START.rules)
    hub._timeout = 0.4 if words.startswith("hung") else 10
    with pytest.raises(engines.EngineError, match=f"the engine 'Stand in 1' .*{words}"):
        hub.choose(START, **limit)
    assert stand_in.left_no_process()


def test_a_late_engine_is_told_to_stop(stand_in):
    with stand_in("slow", timeout=2) as hub:
        assert str(hub.choose(START, seconds=0.01)) == "31-26"


def test_an_engine_that_is_dropped_ends(stand_in):
    stand_in()
    gc.collect()
    assert stand_in.left_no_process()


def test_what_cannot_start_or_play(stand_in):
    for call, words in [
        (lambda: engines.Hub("no-such-program hub"), "No such file.*: 'no-such-program'"),
        (lambda: engines.Hub(""), "is empty"),
        (lambda: stand_in("mute", timeout=1), "in Hub mode"),
        (lambda: stand_in(options={"threads": 2}), "no option 'threads'; it has book, variant"),
        (lambda: stand_in(options={"hash": 10}), "a whole number from 1 to 9"),
        (lambda: stand_in(options={"book": "yes\nquit"}), "takes true, false"),
        (lambda: stand_in().choose(dc.Board()), "cannot play ENGLISH"),
        (lambda: stand_in().choose(dc.Board(dc.ANTIDRAUGHTS)), "cannot play Antidraughts"),
        (lambda: stand_in().choose(board("W:W:B1", dc.INTERNATIONAL)), "the game is over"),
    ]:
        with pytest.raises(dc.DraughtsError, match=words):
            call()


def test_closing_from_another_thread_ends_a_search(stand_in):
    hub = stand_in("slow")
    hub.new_game(START.rules)
    threading.Timer(0.1, hub.close).start()
    with pytest.raises(dc.DraughtsError, match="has been closed"):
        hub.choose(START, depth=9)
    assert stand_in.left_no_process()


@pytest.mark.parametrize("name", ["SIGBREAK"] if os.name == "nt" else ["SIGTERM", "SIGHUP"])
def test_a_signal_ends_a_match_and_its_engine(stand_in, name):
    number = getattr(signal, name)
    with stand_in.in_a_match(processes=2) as match:
        send_signal(match, number)
    assert (match.returncode, stand_in.left_no_process()) == (128 + number, True)


@windows_only
def test_a_match_that_is_killed_takes_its_engine_along(stand_in):
    with stand_in.in_a_match(processes=2) as match:
        match.kill()
    assert stand_in.left_no_process()


def test_in_a_match_an_engine_that_thinks_for_ever_forfeits(stand_in):
    with stand_in("slow", timeout=100) as hub:
        result = engines.match(hub, "easy", games=2, depth=3, timeout=0.2)
    assert result.losses == 2
    assert "hung" in result.games[0].mainline[-1].comments[0]


def test_an_engine_is_told_its_clock(stand_in, monkeypatch):
    monkeypatch.setattr(_referee, "perf_counter", iter(range(0, 99, 2)).__next__)
    with stand_in() as hub:
        result = engines.match(hub, "easy", openings=[START], clock="600+0.5", depth=4)
    assert stand_in.told("level")[:2] == [
        "level depth=4 time=600 inc=0.5",
        "level depth=4 time=598.5 inc=0.5",
    ]
    assert result.games[0].mainline[0].clock() == 598.5


def test_an_engine_that_hangs_on_a_clock_loses_on_time(stand_in):
    with stand_in("hang", timeout=100) as hub:
        result = engines.match(hub, hub, games=4, clock=0.05, jobs=2)
    assert {game.outcome().termination for game in result.games} == {dc.Termination.TIME_OUT}
    assert stand_in.left_no_process()


@pytest.mark.slow
def test_a_crash_in_one_job_costs_one_game(stand_in):
    with stand_in("crash", options={"hash": 2}) as hub:
        result = engines.match(hub, "easy", games=4, jobs=2, seed=1)
    assert (result.losses, len(stand_in.told("go"))) == (4, 4)
    assert len(stand_in.told("set-param name=hash")) == len(stand_in.told("hub"))
    assert stand_in.left_no_process()


def test_ctrl_c_ends_the_engines_of_every_job(stand_in, tmp_path):
    with stand_in.in_a_match("--jobs", "2", processes=5) as match:
        send_signal(match, signal.SIGINT)
    assert not stand_in.told("interrupted")
    assert (match.returncode, stand_in.left_no_process()) == (130, True)
    assert not (tmp_path / "match.pdn").exists()


def test_an_engine_runs_in_its_folder(cli):
    Path("home").mkdir()
    engine = f'"{sys.executable}" "{PROGRAM}" none log'
    if os.name == "nt":
        Path("home/scan.bat").write_text(f"@if exist scan.bat {engine}\n")
    else:
        Path("home/scan").write_text(f"#!/bin/sh\ntest -f scan && exec {engine}\n")
        Path("home/scan").chmod(0o755)
    short = "easy", "--games", 2, "--max-plies", 1
    for command in ("scan hub", "./scan hub", "home/scan hub"):
        assert cli("match", command, *short, "--first-dir", "home").status == 0
    assert cli("match", "scan", *short, "--first-dir", "home", "--jobs", 2).status == 0
    assert "--first-dir" in cli("match", "home/scan hub", *short).err
    assert (
        "--first-dir away is not a folder"
        in cli("match", "scan", *short, "--first-dir", "away").err
    )
    assert "takes no folder" in cli("match", "easy", "easy", "--second-dir", "home").err
    with pytest.raises(engines.EngineError, match=r"there is no folder .*away"):
        engines.Hub("scan", cwd="away")


def test_the_past_is_short_and_gives_the_same_runs_and_repetitions():
    rng, longest, crossed = random.Random(1), 0, 0
    for _ in range(12):
        game = dc.LiveGame(board("W:WK47,K49,41,42,43,45:BK2,K4,6,8,9,10", dc.FRISIAN))
        while not game.outcome() and len(game.moves) < 60:
            past = _protocol.past_of(game)
            told = past.start.from_fen(past.start.fen().partition(":+")[0], rules=dc.FRISIAN)
            for text in past.moves:
                told = dc.apply(told, _protocol.read_move(told, text))
            history = game.board.to_dict()["history"]
            assert (told.position, told.to_dict()["history"]) == (game.board.position, history)
            assert (len(past.moves) <= len(history) + 6, past.lost_runs) == (True, [])
            longest, crossed = (
                max(longest, len(game.moves)),
                crossed + (len(past.moves) > len(history)),
            )
            game = game.play(rng.choice(dc.legal_moves(game.board)))
    assert (longest > 30, crossed > 30) == (True, True)


def test_an_endless_game_fits_in_an_engine():
    game = dc.LiveGame(board("W:WK47,K48:BK3,K4", dc.FRISIAN))
    for move in ["47-42", "4-9", "42-47", "9-4"] * 300:
        game = game.play(move)
    assert len(_protocol.past_of(game).moves) == 500


def test_a_run_in_the_first_position_is_not_the_engines_fault(stand_in):
    start = board("W:WK47,32:BK4,6:+0+347", dc.FRISIAN)
    with stand_in("none", "47-42") as hub:
        with pytest.raises(
            dc.DraughtsError, match="cannot be told of the king's run on 47"
        ) as info:
            hub.choose(start)
        assert not isinstance(info.value, engines.EngineError)
        with pytest.raises(dc.DraughtsError, match=r"opening 2 cannot be played: .* run on 47"):
            engines.match(hub, "easy", openings=[dc.Board(dc.FRISIAN), start])
        after_the_run = dc.LiveGame(start).play("32-28")
        assert engines.match(hub, "easy", openings=[after_the_run], max_plies=1).draws == 2
    with stand_in() as hub, pytest.warns(UserWarning, match="cannot be told"):
        assert str(hub.choose(start)) == "32-28"
    with stand_in("none", "47-1") as hub, pytest.raises(engines.EngineError, match="illegal"):
        hub.choose(start)
