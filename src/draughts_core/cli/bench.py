"""Check and time perft against the published tables, and check your generator."""

import argparse
import contextlib
import json
import math
import platform
import re
from pathlib import Path

from draughts_core import ENGLISH, Board, DraughtsError, Rules, __version__, backend
from draughts_core._base import signals
from draughts_core._base.wording import counted, listed, quoted
from draughts_core._core.compiled import compiled
from draughts_core._core.variants import RULE_SETS
from draughts_core.bench import Table, tables
from draughts_core.bench._check import Conformance, boards_in, run_conformance
from draughts_core.bench._counters import CommandCounter, PipeCounter, PythonCounter, TimedCounter
from draughts_core.bench._tables import (
    OUR_OWN,
    RUN_VERSION,
    Row,
    RunSettings,
    label_of,
    recounted,
    run_table,
    saved_seconds,
    tables_for,
    target_depth,
)
from draughts_core.cli._options import add_counting, add_rules, given_rules, whole_number
from draughts_core.cli._terminal import FAULTS, OK, progress, say

_COLUMNS = "{:<13} {:<17}{:<7}{:>5}{:>15}{:>9}{:>15}  {:<18}"
_MAX_TIME_LIMIT = 1e6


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
    theirs.add_argument("--pipe", metavar="COMMAND", help="your program, sent lines 'FEN DEPTH'")
    parser.add_argument(
        "--count-regex", type=_pattern, metavar="REGEX", help=r"as in 'Nodes searched: (\d+)'"
    )
    parser.add_argument("--fen", action="append", default=[], help="check this position too")
    parser.add_argument(
        "--fens", type=Path, action="append", default=[], metavar="FILE", help="a FEN on each line"
    )
    parser.add_argument(
        "--timeout", type=_seconds, default=60, metavar="SECONDS", help="for each of your counts"
    )


def _seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) <= _MAX_TIME_LIMIT:
            return float(text)
    raise argparse.ArgumentTypeError(f"{quoted(text)} is no time from over 0 to a million seconds")


def _pattern(text: str) -> re.Pattern[str]:
    try:
        pattern = re.compile(text, re.MULTILINE)
    except re.error as cause:
        raise argparse.ArgumentTypeError(f"{quoted(text)} is no regex: {cause}") from None
    if pattern.groups != 1:
        raise argparse.ArgumentTypeError(f"{quoted(text)} needs one group, around the count")
    return pattern


def run(options: argparse.Namespace) -> int:
    """Run the check and the tables. Somebody else's generator stops at its first fault."""
    settings = RunSettings(
        options.deep, options.depth, options.jobs, options.hash_mb, options.repeat
    )
    saved = saved_seconds(options.compare, settings) if options.compare else None
    show = (lambda _text: None) if options.json else say
    rules = _their_rules(options)
    chosen, left_out = _chosen_tables(options, rules, settings)
    boards = _boards(options, rules)
    rows: list[Row] = []
    checked = None
    with contextlib.ExitStack() as stack:
        if other := _their_counter(options):
            stack.enter_context(signals.unwinding())
            stack.callback(other.close)
        if other and (boards or not options.table):
            with progress("conformance") as report:
                whole = None if options.table else rules
                checked = run_conformance(other, whole, boards, settings.depth, report)
            show(str(checked))
        if not (checked and checked.fault):
            report = stack.enter_context(progress("bench"))
            show(_heading(settings, theirs=other is not None, saved=saved is not None))
            for table in chosen:
                row = run_table(table, settings, other)
                rows.append(row)
                show(_line(row, saved))
                report(len(rows), len(chosen))
                if row.fault and other:
                    break
    if options.json:
        say(json.dumps(_as_data(settings, rows, saved, checked), indent=2))
    elif rows:
        if left_out:
            say(f"Left out: {counted(left_out, 'table')} with routes counted the other way.")
        short = sum(r.depth < target_depth(t, settings) for r, t in zip(rows, chosen, strict=False))
        is_only_timed = not other and all(table.source == OUR_OWN for table in chosen)
        if is_only_timed:
            say("No table is known for these rules, so the counts are only timed.")
        else:
            say(_summary(rows, short, unchecked=bool(other and options.table)))
    return FAULTS if not rows or any(row.fault for row in rows) else OK


def _summary(rows: list[Row], cut_short: int, *, unchecked: bool) -> str:
    tables_run = counted(len(rows), "table")
    if faults := sum(bool(row.fault) for row in rows):
        return f"{tables_run}: {faults} failed"
    limits = [f"{cut_short} cut short for time (--depth N goes on)"] if cut_short else []
    if unchecked:
        limits.append("--table leaves out the conformance check")
    if limits:
        return f"{tables_run}: no fault to the depths shown; {'; '.join(limits)}"
    return f"{tables_run}: all counts right"


def _their_rules(options: argparse.Namespace) -> Rules | None:
    """One generator plays one game, one way."""
    has_program = options.command is not None or options.pipe is not None
    if options.count_regex and not has_program:
        raise DraughtsError("--count-regex reads a program's output: give --command or --pipe")
    if options.python is None and not has_program:
        return None
    rules, merged = given_rules(options) or ENGLISH, options.merge_routes
    return rules if merged is None else rules.with_options(merge_routes=merged)


def _their_counter(options: argparse.Namespace) -> TimedCounter | None:
    if options.python is not None:
        return PythonCounter(options.python, options.timeout)
    if options.command is not None:
        return CommandCounter(options.command, options.timeout, options.count_regex)
    if options.pipe is not None:
        return PipeCounter(options.pipe, options.timeout, options.count_regex)
    return None


def _boards(options: argparse.Namespace, rules: Rules | None) -> list[Board]:
    if rules:
        typed = [Board.from_fen(fen, rules=rules) for fen in options.fen]
        return typed + [board for path in options.fens for board in boards_in(path, rules)]
    if options.fen or options.fens:
        raise DraughtsError("--fen and --fens check your generator; to time ours, use perft --fen")
    return []


def _chosen_tables(
    options: argparse.Namespace, theirs: Rules | None, settings: RunSettings
) -> tuple[list[Table], int]:
    """Return the tables to run, and how many hold counts only for the other ``merge_routes``."""
    rules = theirs or given_rules(options)
    merged = theirs.merge_routes if theirs else options.merge_routes
    if rules and RULE_SETS.get(label_of(rules)) is None:
        rules = rules if merged is None else rules.with_options(merge_routes=merged)
        fitting = tables_for(rules, settings)
    else:
        if rules and merged is None and "merge_routes" in compiled(rules).house_rules:
            merged = rules.merge_routes
        fitting = [each for each in tables() if not rules or each.board.rules.name == rules.name]
    named = [table for table in fitting if options.table in (None, table.name)]
    if not named:
        names = listed(dict.fromkeys(table.name for table in fitting))
        raise DraughtsError(f"there is no table {quoted(options.table)} here; there are {names}")
    chosen = [table for table in named if merged in (None, table.board.rules.merge_routes)]
    have = {(table.board.rules.name, table.name) for table in chosen}
    others = [table for table in named if (table.board.rules.name, table.name) not in have]
    if theirs:
        return chosen + [recounted(table, settings, merge_routes=merged) for table in others], 0
    if not chosen:
        raise DraughtsError("the tables chosen hold counts only for routes counted the other way")
    return chosen, len(others)


def _heading(settings: RunSettings, *, theirs: bool, saved: bool) -> str:
    table = f"a hash table of {settings.hash_mb} MB" if settings.hash_mb else "no hash table"
    names = ("rules", "table", "routes", "depth", "leaves", "seconds", "leaves/s", "code path")
    columns = _COLUMNS.format(*names)
    if theirs:
        columns += f"{'their leaves/s':>15}{'ours/theirs':>13}"
    if saved:
        columns += f"{'now/saved':>11}"
    setup = f"{backend()} back end, {counted(settings.jobs, 'job')}, {table}"
    return f"draughts_core {__version__}, {setup}\n{columns.rstrip()}"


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
    settings: RunSettings,
    rows: list[Row],
    saved: dict[tuple[object, ...], float] | None,
    checked: Conformance | None,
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
        "jobs": settings.jobs,
        "hash_mb": settings.hash_mb,
        "conformance": checked and checked._asdict(),
        "results": results,
    }
