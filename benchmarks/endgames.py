"""Build endgame tables from nothing, time that and a probe, and compare with the known figures.

With --peer, a command that builds the same tables is timed in the same run. With --endings, so many
random endings are played out with the best moves, and must end as their verdicts say. With --hints,
so many long won endings are played by the coach's default hints, against the best defence.
"""

import argparse
import functools
import json
import random
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator
from pathlib import Path

import draughts_core as dc
from draughts_core import coach, endgames
from draughts_core._core.board import make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.outcome import stands
from draughts_core.endgames._index import name_of

KNOWN = json.loads((Path(__file__).parent.parent / "tests/data/endgames.json").read_bytes())
PROBES = 20_000
LONG_WIN = 15  # plies


def figures(tables: endgames.Tables) -> dict[str, tuple[int, int, int]]:
    """Return each material's wins, losses and longest win, for values of one byte."""
    found = {}
    for material, file in tables._classical.table_of.items():
        values = file.values(material)
        wins = values.translate(None, bytes([0, *range(1, 256, 2)]))
        losses = len(values) - len(wins) - values.count(0)
        found[name_of(material)] = len(wins), losses, max(set(wins), default=1) - 1
    return found


def comparisons(tables: endgames.Tables) -> Iterator[tuple[str, object, object]]:
    """Yield the name of each known figure, ours, and the known one."""
    found = figures(tables)
    rows = KNOWN.get(tables.rules.name) or KNOWN.get(f"{tables.rules.name}_longest_wins", [])
    for row in rows:
        if ours := found.get(name := f"{row['mover']}v{row['other']}"):
            if "wdl" in row:
                yield name, ours, (row["wdl"][0], row["wdl"][2], row["longest_win"])
            else:
                board = dc.Board.from_fen(row["fen"], rules=tables.rules)
                verdict = tables.probe(board, draw_rules=False)
                yield name, (ours[2], verdict and verdict.plies), (row["plies"], row["plies"])
    for pieces, row in KNOWN.get(f"{tables.rules.name}_totals", {}).items():
        own = [
            v
            for name, v in found.items()
            if sum(map(int, filter(str.isdigit, name))) == int(pieces)
        ]
        if own:
            totals = sum(wins for wins, _, _ in own), sum(losses for _, losses, _ in own)
            yield f"{pieces} pieces", totals, (row["wdl"][0], row["wdl"][2])


def random_ending(tables: endgames.Tables, rng: random.Random, *, has_a_past: bool) -> dc.Board:
    """Set up a game that goes on. A past is random counts, and some steps to and fro."""
    rules = tables.rules
    while True:
        kings = 0 if rules.first_king_wins else rng.choice([0.2, 0.5, 0.9])
        colors = [*dc.Color, *rng.choices(list(dc.Color), k=tables.pieces - 2)]
        squares = rng.sample(rules.squares, tables.pieces)
        pieces = {
            s: dc.Piece(c, rng.random() < kings) for s, c in zip(squares, colors, strict=True)
        }
        try:
            board = dc.Board.from_pieces(pieces, turn=rng.choice(colors[:2]), rules=rules)
        except dc.FenError:  # a man is on its far row
            continue
        board = with_a_past(board, rng) if has_a_past else board
        if not dc.outcome(board):
            return board


def with_a_past(board: dc.Board, rng: random.Random) -> dc.Board:
    """Start the counts at random, and play some moves that can be undone."""
    rules, state = board.rules, state_of(board)
    clocks = tuple(
        rng.randint(0, 2 * each.moves) if stands(rules, each, state) else 0
        for each in compiled(rules).endgames
    )
    quiet_plies = rng.randint(1, 2 * (rules.move_limit or 1))
    board = make_board(rules, state, (), quiet_plies, clocks if any(clocks) else ())
    played: list[dc.Move] = []
    for _ in range(rng.choice([0, 4, 7, 12])):
        steps = [move for move in dc.legal_moves(board) if dc.apply(board, move)._history]
        back = [move for move in steps if played[1:] and move.path == played[-2].path[::-1]]
        if steps:
            played.append(rng.choice(back if back and rng.random() < 0.8 else steps))
            board = dc.apply(board, played[-1])
    return board


def time_probes(tables: endgames.Tables) -> None:
    """Print the time of a probe, beside that of a classical one."""
    rng, times = random.Random(1), {}
    boards = [random_ending(tables, rng, has_a_past=False) for _ in range(PROBES)]
    for draw_rules in (False, True):
        calls = (functools.partial(tables.probe, each, draw_rules=draw_rules) for each in boards)
        times[draw_rules] = [min(timeit.repeat(call, number=1, repeat=3)) for call in calls]
    for name, average in (("median", statistics.median), ("mean", statistics.fmean)):
        ours, classical = (average(times[each]) * 1e6 for each in (True, False))
        print(
            f"the {name} probe takes {ours:.1f} microseconds, and a classical one {classical:.1f}"
        )


def play_endings(tables: endgames.Tables, count: int) -> int:
    """Play the best moves for both sides. Return how many games did not end as foretold."""
    rng, wrong, refused, changed, slowest = random.Random(2), 0, 0, 0, 0.0
    for number in range(count):
        board = start = random_ending(tables, rng, has_a_past=number % 2 == 1)
        try:
            started = time.process_time()
            verdict, plies = tables.probe(start), 0
            slowest = max(slowest, time.process_time() - started)
            while moves := tables.best_moves(board):
                # Random moves would take long to repeat a position.
                board = dc.apply(board, rng.choice(moves) if plies < 40 else moves[0])
                plies += 1
        except endgames.TableError:
            refused += 1
            continue
        ending = dc.outcome(board)
        wrong += not ending or verdict != endgames.Verdict(ending.winner, ending.winner and plies)
        changed += verdict != tables.probe(start, draw_rules=False)
    print(f"of {count} endings, {wrong} belie their verdicts and {refused} are out of reach")
    print(f"draw rules change {changed} verdicts, and the slowest probe takes {slowest:.2f} s")
    return wrong + refused


def follow_hints(tables: endgames.Tables, count: int) -> int:
    """Play won endings with hints that get no tables. Return how many were not won in time."""
    rng, missed, times = random.Random(3), 0, []
    for _ in range(count):
        verdict = None
        while not (verdict and verdict.plies and verdict.plies >= LONG_WIN):
            verdict = tables.probe(board := random_ending(tables, rng, has_a_past=False))
        for _ in range(verdict.plies):
            if dc.outcome(board):
                break
            if board.turn is verdict.winner:
                started = time.process_time()
                move = coach.hint(board).move
                times.append(time.process_time() - started)
            else:
                move = rng.choice(tables.best_moves(board))
            board = dc.apply(board, move)
        missed += not ((ending := dc.outcome(board)) and ending.winner is verdict.winner)
    print(f"hints win {count - missed} of {count} endings of {LONG_WIN} plies or more")
    print(f"the slowest takes {max(times):.1f} s, and the median {statistics.median(times):.3f} s")
    return missed


def main() -> int:
    """Print the figures, and return 1 if a known one differs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", default="english", choices=dc.RULE_SETS)
    parser.add_argument("--pieces", type=int, default=4)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--peer", help="a command")
    parser.add_argument("--endings", type=int, default=0)
    parser.add_argument("--hints", type=int, default=0)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        rules, started = dc.RULE_SETS[options.rules], time.perf_counter()
        tables = endgames.build(folder, rules=rules, pieces=options.pieces, jobs=options.jobs)
        seconds = time.perf_counter() - started
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        disk = sum(file.stat().st_size for file in Path(folder).iterdir()) / 1e6
        print(f"built in {seconds:.1f} s, {memory:.0f} MB of memory, {disk:.1f} MB of disk")
        time_probes(tables)
        failures = play_endings(tables, options.endings) if options.endings else 0
        failures += follow_hints(tables, options.hints) if options.hints else 0
        compared = list(comparisons(tables))
    wrong = [row for row in compared if row[1] != row[2]]
    print(f"{len(compared) - len(wrong)} of {len(compared)} known figures match", *wrong, sep="\n")
    if options.peer:
        started = time.perf_counter()
        subprocess.run(shlex.split(options.peer), check=True, capture_output=True)
        theirs = time.perf_counter() - started
        print(f"the peer takes {theirs:.1f} s, {theirs / seconds:.1f} times as long")
    return 1 if wrong or failures else 0


if __name__ == "__main__":
    sys.exit(main())
