"""Count the move sequences of some length."""

import argparse
import json
import sys
import time

from draughts_core import ENGLISH, backend
from draughts_core._api.perft import code_path, count_by_move, count_leaves
from draughts_core.cli._options import add_counting, add_rules, board_for, whole_number
from draughts_core.cli._terminal import OK, progress, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    parser.add_argument("depth", type=whole_number(0), metavar="DEPTH", help="in plies")
    parser.add_argument("--fen", help="the position, if it is not the start")
    parser.add_argument("--divide", action="store_true", help="count each first move apart")
    add_rules(parser)
    add_counting(parser)


def run(options: argparse.Namespace) -> int:
    """Print the count alone on the last line, so that scripts can read it."""
    rules = options.rules or ENGLISH
    if options.merge_routes is not None:
        rules = rules.with_options(merge_routes=options.merge_routes)
    board, by_move = board_for(options.fen, rules), {}
    with progress(f"perft {options.depth}") as report:
        on_terminal = sys.stderr.isatty()
        how = {"jobs": options.jobs, "hash_mb": options.hash_mb}
        started = time.perf_counter()
        if options.divide:
            counts = count_by_move(board, options.depth, progress=report, **how)
            by_move = {str(move): leaves for move, leaves in counts.items()}
            total = sum(by_move.values())
        else:
            total = count_leaves(board, options.depth, progress=report, **how)
        seconds = time.perf_counter() - started
    path = code_path(board.rules)
    if options.json:
        asked = {"rules": board.rules.name, "merge_routes": board.rules.merge_routes}
        asked |= {"fen": board.fen(), "depth": options.depth}
        found = {"leaves": total, "seconds": seconds, "backend": backend(), "code_path": path}
        say(json.dumps(asked | how | found | ({"divide": by_move} if options.divide else {})))
        return OK
    for move, leaves in by_move.items():
        say(f"{move} {leaves}")
    say(str(total))
    if on_terminal:
        rate = f"{total / max(seconds, 1e-9):,.0f} leaves a second"
        table = " with a hash table" if options.hash_mb else ""
        say(f"{seconds:.3f} s, {rate}{table} ({backend()} back end, {path})", sys.stderr)
    return OK
