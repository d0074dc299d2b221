"""Times perft beside a native program on every table that it can count, and charts the ratios.

    python benchmarks/native.py 'peer {rules} {merge} {fen} {depth}' [--chart docs/native.svg]

{merge} is 0 or 1, and {fen} is "start" or numeric. The program prints its leaves and its seconds,
or fails if it lacks the rule set. The two take turns, and each keeps its best round.
"""

import argparse
import os
import shlex
import subprocess
import time
from pathlib import Path

import draughts_core as dc
from draughts_core import bench
from draughts_core._api.perft import code_path

VECTORS = {"vector, AVX-512": "512", "vector, AVX2": "256", "vector, NEON": "256"}
FEWEST_LEAVES = 1_000_000


def paths_here() -> dict[str, str]:
    """Return the vector paths of this CPU, with the setting that chooses each."""
    paths = {}
    for bits in VECTORS.values():
        os.environ["DRAUGHTS_CORE_VECTOR"] = bits
        paths[code_path(dc.ENGLISH)] = bits
    return paths


def depth_and_leaves(table: bench.Table, most: float) -> tuple[int, int]:
    """Return the deepest count within `most` leaves, going past a table too short to time."""
    counts = [count for count in table.counts if count <= most]
    while 0 < counts[-1] < min(FEWEST_LEAVES, most):
        counts.append(dc.perft(table.board, len(counts) + 1))
    return len(counts), counts[-1]


def ours(board: dc.Board, depth: int, bits: str) -> float:
    """Return the seconds of one count."""
    os.environ["DRAUGHTS_CORE_VECTOR"] = bits
    started = time.perf_counter()
    dc.perft(board, depth)
    return time.perf_counter() - started


def theirs(command: str, table: bench.Table, depth: int) -> tuple[int, float] | None:
    """Return the program's leaves and seconds, or None if it fails."""
    board, rules = table.board, table.board.rules
    fen = "start" if board == dc.Board(rules) else board.fen()
    fields = {"rules": rules.name, "merge": int(rules.merge_routes), "fen": fen, "depth": depth}
    words = [word.format(**fields) for word in shlex.split(command)]
    ran = subprocess.run(words, capture_output=True, text=True, check=False)
    if ran.returncode:
        return None
    leaves, seconds = ran.stdout.split()
    return int(leaves), float(seconds)


def draw(ratios: dict[str, dict[str, float]], file: Path) -> None:
    """Draw a group of bars for each rule set."""
    from matplotlib import pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(7, 4.5), layout="constrained")
    paths = list(next(iter(ratios.values())))
    for place, path in enumerate(paths):
        rows = [row + 0.4 * place for row in range(len(ratios))]
        bars = axes.barh(rows, [each[path] for each in ratios.values()], 0.4, label=path)
        axes.bar_label(bars, fmt="%.1f", padding=2, fontsize=8)
    axes.set_yticks([row + 0.2 * (len(paths) - 1) for row in range(len(ratios))], list(ratios))
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xlabel("Perft from the start: our rate over the native program's")
    axes.invert_yaxis()
    axes.legend()
    figure.savefig(file, metadata={"Date": None, "Creator": None})


def main() -> None:
    """Print a row for each table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--leaves", type=float, default=1e8, help="the most for one count")
    parser.add_argument("--chart", type=Path, help="an .svg file; needs matplotlib")
    options = parser.parse_args()

    paths, starts = paths_here(), {}
    print(f"rules, table, routes, depth, their million leaves a second, ratio with {list(paths)}")
    for table in bench.tables():
        rules = table.board.rules
        depth, leaves = depth_and_leaves(table, options.leaves)
        best: dict[str, float] = {}
        for _ in range(options.rounds):
            if not (answer := theirs(options.command, table, depth)):
                break
            times = {path: ours(table.board, depth, bits) for path, bits in paths.items()}
            for name, seconds in (times | {"theirs": answer[1]}).items():
                best[name] = min(seconds, best.get(name, seconds))
        if answer:
            rate = answer[0] / best["theirs"]
            ratios = {path: leaves / best[path] / rate for path in paths}
            routes = "merged" if rules.merge_routes else "apart"
            figures = (f"{figure:.1f}" for figure in (rate / 1e6, *ratios.values()))
            note = [f"it counts {answer[0]:,}, not {leaves:,}"] * (answer[0] != leaves)
            print(rules.name, table.name, routes, depth, *figures, *note, sep=" | ", flush=True)
            if table.name == "start" and rules == dc.RULE_SETS[rules.name]:
                starts[rules.name.title()] = ratios
    if options.chart:
        draw(starts, options.chart)


if __name__ == "__main__":
    main()
