import gc
import shlex
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from helpers import COMMAND, ROOT, after, board

import draughts_core as dc
from draughts_core import coach, engines

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="looks for processes in /proc")
PROGRAM = ROOT / "tests" / "engines" / "stand_in.py"
START = dc.Board(dc.INTERNATIONAL)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


class StandIn:
    def __init__(self, log):
        self._log = log

    def __call__(self, fault="none", *move, **options):
        return engines.Hub([sys.executable, "-S", PROGRAM, fault, self._log, *move], **options)

    def told(self, command):
        return [line for line in self._log.read_text().splitlines() if line.startswith(command)]

    def left_no_process(self):
        pids = [line.split()[1] for line in self.told("pid")]
        for _ in range(200):  # a signal takes a moment
            time.sleep(0.01 * any(map(is_running, pids)))
        return pids and not any(map(is_running, pids))


@pytest.fixture
def stand_in(tmp_path):
    return StandIn(tmp_path / "log")


def test_options_limits_and_analysis(stand_in):
    with stand_in(options={"book": False}) as hub:
        assert (hub.name, hub.options["book"], hub.options["hash"]) == ("Stand in 1", "false", "1")
        assert str(hub.choose(START, seconds=0.25)) == "32-28"
        found = hub.analyse(START, depth=3, nodes=100)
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
        (lambda: engines.Hub("no-such-program hub"), "cannot be started: No such file"),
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


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_ends_a_match_and_its_engine(stand_in, tmp_path, name):
    engine = shlex.join(map(str, [sys.executable, PROGRAM, "hang", tmp_path / "log"]))
    (tmp_path / "log").touch()
    number = getattr(signal, name)
    with subprocess.Popen(
        [*COMMAND, "match", engine, "easy"],
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as match:
        while len(stand_in.told("pid")) < 2 and match.poll() is None:
            time.sleep(0.01)
        match.send_signal(number)
    assert (match.returncode, stand_in.left_no_process()) == (128 + number, True)


def test_in_a_match_an_engine_that_thinks_for_ever_forfeits(stand_in):
    with stand_in("slow", timeout=100) as hub:
        result = engines.match(hub, "easy", games=2, depth=3, timeout=0.2)
    assert result.losses == 2
    assert "hung" in result.games[0].mainline[-1].comments[0]
