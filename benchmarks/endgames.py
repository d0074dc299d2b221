"""Build endgame tables from nothing, time that and a probe, and compare with the known figures.

With --peer, a command that builds the same tables is timed in the same run.
"""

import argparse
import json
import random
import resource
import shlex
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator
from pathlib import Path

import draughts_core as dc
from draughts_core import endgames
from draughts_core.endgames._index import name_of

KNOWN = json.loads((Path(__file__).parent.parent / "tests/data/endgames.json").read_bytes())
PROBES = 20_000


def figures(tables: endgames.Tables) -> dict[str, tuple[int, int, int]]:
    """Return each material's wins, losses and longest win, for values of one byte."""
    found = {}
    for material, file in tables._classical.file_of.items():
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


def probe_time(tables: endgames.Tables) -> float:
    """Return the seconds for one probe of a random position."""
    rng, rules = random.Random(1), tables.rules
    inner = [square for square in rules.squares if 0 < rules.locate(square)[0] < rules.height - 1]
    boards = []
    for _ in range(PROBES):
        squares = enumerate(rng.sample(inner, tables.pieces))
        pieces = {
            square: dc.Piece(list(dc.Color)[n % 2], rng.random() < 0.5) for n, square in squares
        }
        boards.append(dc.Board.from_pieces(pieces, turn=dc.Color.BLACK, rules=rules))
    return min(timeit.repeat(lambda: list(map(tables.probe, boards)), number=1, repeat=3)) / PROBES


def main() -> int:
    """Print the figures, and return 1 if a known one differs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", default="english", choices=dc.RULE_SETS)
    parser.add_argument("--pieces", type=int, default=4)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--peer", help="a command")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        rules, started = dc.RULE_SETS[options.rules], time.perf_counter()
        tables = endgames.build(folder, rules=rules, pieces=options.pieces, jobs=options.jobs)
        seconds = time.perf_counter() - started
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        disk = sum(file.stat().st_size for file in Path(folder).iterdir()) / 1e6
        print(f"built in {seconds:.1f} s, {memory:.0f} MB of memory, {disk:.1f} MB of disk")
        print(f"a probe takes {probe_time(tables) * 1e6:.1f} microseconds")
        compared = list(comparisons(tables))
    wrong = [row for row in compared if row[1] != row[2]]
    print(f"{len(compared) - len(wrong)} of {len(compared)} known figures match", *wrong, sep="\n")
    if options.peer:
        started = time.perf_counter()
        subprocess.run(shlex.split(options.peer), check=True, capture_output=True)
        theirs = time.perf_counter() - started
        print(f"the peer takes {theirs:.1f} s, {theirs / seconds:.1f} times as long")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
