"""Our own engine, as a client sees it."""

import json
import queue
import shlex
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from helpers import COMMAND, RULE_SETS, board, needs_kernel

import draughts_core as dc
from draughts_core import engines, pdn
from draughts_core.engines import _protocol as hub
from draughts_core.engines._players import Limits, make_player
from draughts_core.engines._server import Server
from draughts_core.engines._thinking import read_level

START = dc.Board(dc.INTERNATIONAL)
BOT = """
import os, sys, time
import draughts_core as dc
print("loading")
def noisy(board):
    print("done move=1-2", end="")
    print("error", end="", file=sys.stderr, flush=True)
    os.write(1, b"junk")
    assert sys.stdin.read() == ""
    return dc.legal_moves(board)[-1]
def slow_once(board):
    if not os.path.exists("slept"):
        open("slept", "w").close()
        time.sleep(600)
    return dc.legal_moves(board)[-1]
if __name__ == "__main__":
    dc.engines.serve(noisy)
"""


def pos(start, moves=""):
    return hub.write_position(hub.Past(start, moves.split(), []))


class Client:
    """Talks to a server in this process."""

    def __init__(self, player):
        self.lines = queue.SimpleQueue()
        self.server = Server(make_player(player, Limits({}, 60)), self.lines.put)

    def send(self, *lines):
        for line in lines:
            self.server.answer(line)

    def until(self, last):
        heard = [hub.read_line(self.lines.get(timeout=60))]
        while heard[-1][0] != last:
            heard.append(hub.read_line(self.lines.get(timeout=60)))
        return heard

    def so_far(self, *lines):
        self.send(*lines, "ping")
        return [line for line in self.until("pong")[:-1] if line[0] != "info"]

    def search(self, *lines):
        self.send(*lines)
        *others, (_, done) = self.until("done")
        assert {command for command, _ in others} <= {"info"}
        return done, [pairs for _, pairs in others]


@pytest.fixture
def client():
    clients = []
    yield lambda player=20: clients.append(Client(player)) or clients[-1]
    for each in clients:
        each.server.close()


def test_it_introduces_itself_and_passes_over_what_it_does_not_know(client):
    engine = client("easy")
    assert engine.so_far("", "set-param name=tt-size value=23", "new-game", "x y=1", "stop") == []
    (_, name), *params, wait, ready = engine.so_far("hub", "init")
    params = {pairs["name"]: pairs for _, pairs in params}
    assert (name["version"], wait[0], ready[0]) == (dc.__version__, "wait", "ready")
    assert params["strength"]["value"] == "4"
    assert {"normal", "bt", "losing", *dc.RULE_SETS} <= set(params["variant"]["values"].split())


@pytest.mark.parametrize("rules", RULE_SETS, ids=repr)
def test_it_plays_every_rule_set(client, rules):
    start = dc.Board(rules)
    first = dc.legal_moves(start)[0]
    variant = f"set-param name=variant value={rules.name}"
    done, infos = client().search(
        variant, pos(start, hub.write_move(first)), "level depth=2", "go think"
    )
    now = dc.apply(start, first)
    analysis = hub.read_analysis(now, hub.read_move(now, done["move"]), infos[-1])
    assert (analysis.depth, hub.write_move(analysis.line[1])) == (2, done["ponder"])


def test_the_limits(client):
    engine = client()
    assert engine.search(pos(START), "level nodes=900", "go think")[1][-1]["nodes"] == "901"
    info = engine.search("level depth=3 move-time=99", "go analyze")[1][-1]
    assert float(info["score"]) == dc.coach.analyse(START, depth=3).score
    for level in ("move-time=0", "move-time=0.01", "time=-2.5 inc=-0.1", "moves=1 time=0.02"):
        assert hub.read_move(START, engine.search(f"level {level}", "go think")[0]["move"])
    info = engine.search("set-param name=strength value=12", "level time=999", "go think")[1][-1]
    assert info["nodes"] == "391"


@pytest.mark.parametrize(
    ("level", "seconds"),
    [
        ("", 1),
        ("time=25.5", 1),
        ("time=25.5 inc=4", 4),
        ("moves=5 time=25.5", 5),
        ("moves=1 time=8", 4),
    ],
)
def test_the_time_for_a_move(level, seconds):
    assert read_level(hub.read_line(f"level {level}")[1]).seconds == seconds


@pytest.mark.parametrize("go", [("level infinite", "go analyze"), ("level time=0", "go ponder")])
def test_an_open_search_goes_on_until_it_is_stopped(client, go):
    engine = client()
    engine.send(pos(START), *go)
    assert int(engine.until("info")[-1][1]["depth"]) < int(engine.until("info")[-1][1]["depth"])
    assert engine.so_far() == []
    assert "is running" in engine.so_far("go think")[0][1]["message"]
    ((command, done),) = engine.so_far("stop", "stop", "ponder-hit")
    assert (command, bool(hub.read_move(START, done["move"]))) == ("done", True)


def test_a_right_guess_keeps_what_was_found(client):
    engine = client()
    engine.send(pos(START), "level move-time=0", "go ponder")
    depth = int(engine.until("info")[-1][1]["depth"])
    assert int(engine.search("ponder-hit")[1][-1]["depth"]) >= depth


def test_a_win_is_scored_as_clients_read_it_and_its_end_is_not_pondered(client):
    engine = client()
    done, infos = engine.search(pos(board("W:W28:B23", dc.INTERNATIONAL)), "go think")
    assert (done, infos[-1]["score"]) == ({"move": "28x19x23"}, "99.99")
    done, infos = engine.search(pos(board("W:W46:B37,32,K5", dc.INTERNATIONAL)), "go think")
    assert (done, infos[-1]["score"]) == ({"move": "46-41"}, "-99.98")


@pytest.mark.parametrize("player", [20, lambda board: dc.coach.choose(board, level="easy")])
def test_it_plays_on_past_a_draw_that_the_client_has_not_called(client, player):
    start = board("W:WK47,K50,45:BK1,K4,6", dc.INTERNATIONAL)
    done, _ = client(player).search(
        pos(start, "47-42 4-9 42-47 9-4 " * 30), "level depth=1", "go think"
    )
    assert hub.read_move(start, done["move"])


@needs_kernel
@pytest.mark.slow
def test_it_solves_a_small_ending_and_can_be_stopped_meanwhile(client):
    engine, start = client(), board("W:WK48:B8,15,19", dc.INTERNATIONAL)
    done, _ = engine.search(pos(start), "level infinite", "go analyze", "stop")
    assert hub.read_move(start, done["move"])
    assert engine.search("level depth=2", "go think")[0]["move"] == "48-34"  # the only win


def test_moves_that_count_from_a1_are_answered_in_kind(client):
    engine, start = client(lambda board: dc.legal_moves(board)[0]), dc.Board(dc.RUSSIAN)
    engine.send("set-param name=variant value=russian")
    assert engine.search(pos(start, "22-18 11-15"), "go think")[0]["move"] == "18x11x15"
    assert engine.search(pos(start, "10-14 23-19"), "go think")[0]["move"] == "14x23x19"
    assert engine.search(pos(start), "go think")[0]["move"] == "21-17"
    engine.send("set-param name=a1-first value=true")
    assert engine.search(pos(start), "go think")[0]["move"] == "9-13"


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["pos pos=Wbb"], "50 of the letters"),
        (["pos"], "50 of the letters"),
        ([f"pos pos=Ww{'e' * 48}B"], "crowning row"),
        ([pos(START, "32-28 32-27")], "move 2, '32-27', is not legal"),
        ([pos(START, "32-28 19-23")[:-1]], "is not like"),
        (["\x1b[0m=\ufffd"], "is not like"),
        (["pos pos=?", "go think"], "no position"),
        ([pos(board("W:W:B1", dc.INTERNATIONAL)), "go think"], "the game is over"),
        (["go"], "think, ponder, analyze"),
        (["level depth=0"], "depth must be a number of at least 1"),
        (["level time=nan"], "time must be a number, not 'nan'"),
        (["set-param name=variant value=chess"], "no variant 'chess'"),
        (["set-param name=strength value=21"], "from 1 to 20"),
        (["set-param name=strength"], "not a level or a strength"),
        (["set-param value=1"], "needs a name"),
    ],
)
def test_a_bad_line_gets_an_error_and_the_engine_goes_on(client, lines, words):
    engine = client()
    command, pairs = engine.so_far(pos(START), *lines)[-1]
    assert (command, words in pairs["message"]) == ("error", True), pairs
    assert engine.search(pos(START), "level depth=1", "go think")


def test_a_function_gets_its_time_and_does_not_ponder(client):
    offered = []

    def timed(board, seconds=7):
        offered.append(seconds)
        return dc.legal_moves(board)[-1]

    engine = client(timed)
    assert engine.search(pos(START), "level time=50.5", "go think") == ({"move": "35-30"}, [])
    assert engine.search("go ponder", "stop")[0]["move"] == "31-26"
    assert engine.so_far("level depth=3", "go ponder") == []
    assert engine.search("ponder-hit")[0]["move"] == "35-30"
    assert offered == [2, 7]


@pytest.mark.parametrize(
    ("function", "words"),
    [(lambda _: "1-7", "1-7"), (lambda _: sys.exit('"a"\ndone'), "SystemExit: 'a'\\ndone")],
)
def test_a_function_that_fails_is_reported_and_done_follows(client, function, words):
    engine = client(function)
    engine.send(pos(START), "go think")
    (command, error), (_, done) = engine.until("done")
    assert (command, words in error["message"], done["move"]) == ("error", True, "31-26")


def test_a_slow_function_holds_up_neither_ping_nor_stop(client):
    free = threading.Event()
    engine = client(lambda board: free.wait() and dc.legal_moves(board)[-1])
    assert engine.so_far(pos(START), "go think") == []
    assert [command for command, _ in engine.so_far("stop")] == ["error", "done"]
    free.set()
    assert engine.search(pos(START, "32-28"), "go think")[0]["move"] == "20-25"


def test_a_slow_process_is_ended_by_stop_and_started_again(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text(BOT)
    engine = client("bot:slow_once")
    assert [command for command, _ in engine.so_far(pos(START), "go think", "stop")] == [
        "error",
        "done",
    ]
    Path("slept").touch()
    assert engine.search("go think")[0]["move"] == "35-30"


@pytest.mark.parametrize("command", [[sys.executable, "bot.py"], [*COMMAND, "hub", "bot:noisy"]])
def test_what_a_bot_prints_stays_out_of_the_protocol(tmp_path, command, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    (tmp_path / "bot.py").write_text(BOT)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as engine:
        engine.stdin.write(b"x " * 150_000 + f"\r\n{pos(START)}\r\ngo think\r\n".encode())
        engine.stdin.flush()
        assert engine.stdout.readline().startswith(b'error message="a line must have under')
        assert engine.stdout.readline() == b"done move=35-30\n"
        assert (engine.communicate()[0], engine.returncode) == (b"", 0)


def test_what_cannot_be_served(cli):
    ran = cli("hub", "meduim")
    assert (ran.status, "'meduim' is not a level" in ran.err) == (2, True)
    with pytest.raises(TypeError, match="not NoneType"):
        engines.serve(None)


def test_our_client_meets_our_engine_in_an_english_match_on_a_clock(cli):
    command = shlex.join([*COMMAND, "hub"])
    options = "--rules", "english", "--games", 2, "--clock", "60+1", "--seed", 1, "--json"
    facts = json.loads(cli("match", command, 1, "--first-option", "strength=11", *options).out)
    assert (facts["rules"], facts["games"], facts["losses"]) == ("english", 2, 0)
    assert facts["forfeits"] == facts["time_forfeits"] == {"first": 0, "second": 0}
    assert [game.check(strict=True) for game in pdn.read("match.pdn")] == [(), ()]


def test_our_client_takes_a_name_that_the_engine_lists():
    for rules, offered, name in [
        (dc.INTERNATIONAL, hub.VARIANTS, "normal"),
        (dc.INTERNATIONAL, ["international"], "international"),
        (dc.FRYSK, hub.VARIANTS, "frysk"),
        (dc.FRYSK, ["normal", "frisian"], "frisian"),
        (dc.ENGLISH.with_options(move_limit=9), ["english"], "english"),
    ]:
        assert hub.variant_of(rules, offered) == name
    with pytest.raises(dc.DraughtsError, match="cannot play POOL"):
        hub.variant_of(dc.POOL, ["english", "russian"])


@pytest.mark.exhaustive
@pytest.mark.parametrize("version", ["0.5.7", "0.6.7"])  # lidraughts-bot pins the first
def test_pydraughts_plays_whole_games(tmp_path, version):
    scripts = Path(sys.executable).parent
    subprocess.run([sys.executable, "-m", "venv", tmp_path], check=True)
    python = tmp_path / scripts.name / "python"
    subprocess.run([python, "-m", "pip", "install", "-q", f"pydraughts=={version}"], check=True)
    program = Path(__file__).with_name("pydraughts_client.py")
    games = subprocess.check_output([python, program, scripts / "draughts-core", "hub"], text=True)
    _, plies, hits = zip(*map(str.split, games.splitlines()), strict=True)
    assert (len(plies), min(map(int, plies)) > 8, sum(map(int, hits)) > 14) == (14, True, True)
