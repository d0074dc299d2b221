"""Does a little of each job with no thread and no second process, as in a web page.

It needs nothing but the library, so the release runs it in Pyodide, under node.
"""

import contextlib
import io
import pickle
import tempfile
import threading
from pathlib import Path

import draughts_core as dc
from draughts_core.cli import main


def refuse(_thread):
    raise AssertionError("a thread was started")


def command(*arguments):
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as output:
        assert main([str(argument) for argument in arguments]) == 0, arguments
    return output.buffer.getvalue().decode()


def the_library(folder):
    start = dc.Board()
    assert dc.perft(start, 5, jobs=1) == dc.perft(start, 5, hash_mb=1) == 7361
    assert dc.perft(dc.Board(dc.TURKISH), 4) == 7538
    assert dc.perft(dc.Board(dc.CANADIAN), 3) == 1222
    (game,) = dc.pdn.loads('[White "Müller"]\n1. 11-15 22-18 2. 15x22 *')
    assert [str(move) for move in game.moves()] == ["11-15", "22-18", "15x22"]
    ending = dc.Board.from_fen("B:WK29:BK18")
    assert pickle.loads(pickle.dumps(ending)) == ending
    assert str(dc.coach.analyse(ending, depth=5).move) == "18-22"
    assert dc.coach.analyse(start, seconds=0.01).move in dc.legal_moves(start)
    assert "<svg" in dc.svg.render(start)
    assert len(dc.engines.match("easy", "easy", games=2, seed=1, jobs=1).games) == 2
    tables = dc.endgames.build(folder, pieces=2, jobs=1)
    assert tables.probe(ending) == dc.endgames.Verdict(dc.Color.BLACK, 3)


def the_commands(folder):
    games = folder / "match.pdn"
    command("match", "easy", "easy", "--games", 2, "--max-plies", 20, "--output", games)
    assert "2 valid" in command("validate", games)
    assert "11-15" in command("perft", 3, "--divide")
    assert command("review", games, "--nodes", 100).count("[Result ") == 2
    assert "302" in command("bench", "--table", "start", "--rules", "english", "--depth", 3)
    command("endgames", "build", "--pieces", 2, "--jobs", 1, "--tables", folder / "tables")


if __name__ == "__main__":
    threading.Thread.start = refuse
    for job in (the_library, the_commands):
        with tempfile.TemporaryDirectory() as name:
            job(Path(name))
    print(f"All is well on the {dc.backend()} back end.")
