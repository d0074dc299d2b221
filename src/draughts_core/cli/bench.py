"""Check and time perft against the published tables: ours, and your generator's."""

import argparse
import contextlib
import json
import math
import platform
from pathlib import Path

from draughts_core import ENGLISH, DraughtsError, __version__, backend
from draughts_core._base.wording import counted, listed, quoted
from draughts_core._core.rules.catalogue import RULE_SETS
from draughts_core.bench import Table, tables
from draughts_core.bench._counters import CommandCounter, PythonCounter, TimedCounter
from draughts_core.bench._suite import RUN_VERSION, Plan, Row, run_table, saved_seconds
from draughts_core.cli._options import add_counting, add_rules, whole_number
from draughts_core.cli._terminal import FAULTS, OK, progress, say

_COLUMNS = "{:<14}{:<17}{:<7}{:>5}{:>15}{:>9}{:>15}  {:<18}"
_LONGEST_TIME_LIMIT = 1e6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    reach = parser.add_mutually_exclusive_group()
    reach.add_argument("--quick", action="store_true", help="take seconds (the default)")
    reach.add_argument("--deep", action="store_true", help="take minutes")
    reach.add_argument("--depth", type=whole_number(1), metavar="N", help="count to this depth")
    add_rules(parser, "run one rule set's tables (all, or english for your generator)")
    parser.add_argument("--table", metavar="NAME", help="run one position, such as start")
    parser.add_argument(
        "--repeat", type=whole_number(1), default=1, metavar="N", help="keep the fastest of N times"
    )
    parser.add_argument("--compare", type=Path, metavar="FILE", help="a run that --json saved")
    add_counting(parser)
    theirs = parser.add_mutually_exclusive_group()
    theirs.add_argument("--python", metavar="MODULE:FUNCTION", help="your (fen, depth) -> int")
    theirs.add_argument("--command", help="your program, as in 'prog {fen} {depth}'")
    parser.add_argument(
        "--timeout", type=_seconds, default=60, metavar="SECONDS", help="for each of your counts"
    )


def _seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) <= _LONGEST_TIME_LIMIT:
            return float(text)
    raise argparse.ArgumentTypeError(f"{quoted(text)} is no time from over 0 to a million seconds")


def run(options: argparse.Namespace) -> int:
    """Run the tables. Somebody else's generator stops at its first fault."""
    plan = Plan(options.deep, options.depth, options.jobs, options.hash_mb, options.repeat)
    saved = saved_seconds(options.compare, plan) if options.compare else None
    chosen, rows = _chosen_tables(options), []
    with contextlib.ExitStack() as stack:
        if other := _their_counter(options):
            stack.callback(other.close)
        report = stack.enter_context(progress("bench"))
        if not options.json:
            say(_heading(plan, theirs=other is not None, saved=saved is not None))
        for table in chosen:
            rows.append(row := run_table(table, plan, other))
            if not options.json:
                say(_line(row, saved))
            report(len(rows), len(chosen))
            if row.fault and other:
                break
    faults = sum(bool(row.fault) for row in rows)
    if options.json:
        say(json.dumps(_as_data(plan, rows, saved), indent=2))
    else:
        say(
            f"{counted(len(rows), 'table')}: {f'{faults} failed' if faults else 'all counts right'}"
        )
    return FAULTS if faults else OK


def _their_counter(options: argparse.Namespace) -> TimedCounter | None:
    if options.python is not None:
        return PythonCounter(options.python, options.timeout)
    return None if options.command is None else CommandCounter(options.command, options.timeout)


def _chosen_tables(options: argparse.Namespace) -> list[Table]:
    name, merged = options.rules, options.merge_routes
    if options.python or options.command:  # one generator plays one game, one way
        name = name or ENGLISH.name
        merged = RULE_SETS[name].merge_routes if merged is None else merged
    fitting = [
        table
        for table in tables()
        if name in (None, table.board.rules.name)
        and merged in (None, table.board.rules.merge_routes)
    ]
    chosen = [table for table in fitting if options.table in (None, table.name)]
    if not chosen:
        names = listed(dict.fromkeys(table.name for table in fitting))
        raise DraughtsError(f"there is no table {quoted(options.table)} here; there are {names}")
    return chosen


def _heading(plan: Plan, *, theirs: bool, saved: bool) -> str:
    table = f"a hash table of {plan.hash_mb} MB" if plan.hash_mb else "no hash table"
    names = ("rules", "table", "routes", "depth", "leaves", "seconds", "leaves/s", "code path")
    extra = f"{'their leaves/s':>15}{'ours/theirs':>13}" * theirs + f"{'now/saved':>11}" * saved
    setting = f"{backend()} back end, {counted(plan.jobs, 'job')}, {table}"
    return f"draughts_core {__version__}, {setting}\n{(_COLUMNS.format(*names) + extra).rstrip()}"


def _ratio(slower: float, faster: float) -> float:
    return slower / faster if faster else math.inf


def _line(row: Row, saved: dict[tuple[object, ...], float] | None) -> str:
    routes = "merged" if row.merge_routes else "apart"
    figures = f"{row.leaves:,}", f"{row.seconds:.3f}", f"{_ratio(row.leaves, row.seconds):,.0f}"
    line = _COLUMNS.format(row.rules, row.table, routes, row.depth, *figures, row.code_path)
    if row.fault:
        return f"{line}FAILED\n{row.fault}"
    if row.their_seconds is not None:
        line += f"{_ratio(row.leaves, row.their_seconds):>15,.0f}"
        line += f"{_ratio(row.their_seconds, row.seconds):>12,.2f}x"
    if saved is not None:
        line += (
            f"{_ratio(saved[row.key], row.seconds):>10.2f}x" if row.key in saved else "  not saved"
        )
    return line.rstrip()


def _as_data(
    plan: Plan, rows: list[Row], saved: dict[tuple[object, ...], float] | None
) -> dict[str, object]:
    results = [
        row._asdict()
        | {"leaves_per_second": round(row.leaves / max(row.seconds, 1e-9))}
        | ({} if saved is None else {"saved_seconds": saved.get(row.key)})
        for row in rows
    ]
    return {
        "version": RUN_VERSION,
        "draughts_core": __version__,
        "python": platform.python_version(),
        "machine": platform.machine(),
        "backend": backend(),
        "jobs": plan.jobs,
        "hash_mb": plan.hash_mb,
        "results": results,
    }
