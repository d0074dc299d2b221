"""Check and time perft against the published tables, and check and compare your generators."""

import argparse
import contextlib
import functools
import json
import math
import re
import time
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Any

from draughts_core import ENGLISH, Board, DraughtsError, Rules
from draughts_core._base import signals
from draughts_core._base.processes import split_command
from draughts_core._base.wording import listed, quoted
from draughts_core._core.compiled import compiled
from draughts_core._core.variants import RULE_SETS
from draughts_core.bench import Table, tables
from draughts_core.bench._check_counts import boards_in
from draughts_core.bench._reports import Run, as_data, as_junit, as_markdown, as_text
from draughts_core.bench._run import (
    Entrant,
    Task,
    Trial,
    Verdict,
    time_ours,
    try_counter,
    try_lister,
)
from draughts_core.bench._saved_runs import SavedRun, Speeds, read_run
from draughts_core.bench._tables import OUR_OWN, RunSettings, label_of, tables_for
from draughts_core.cli._options import add_counting, add_rules, given_rules, whole_number
from draughts_core.cli._output import check_report_path, write_report
from draughts_core.cli._terminal import BAD_CALL, FAULTS, OK, complain, progress, say

_LARGEST_NUMBER = 1e6
_LONGEST_NAME = 40
_KINDS = ("python", "command", "pipe")


class _InOrder(argparse.Action):
    """Keeps options in one list, as some belong to the generator before them."""

    def __call__(
        self, _parser: object, options: argparse.Namespace, value: Any, _flag: object = None
    ) -> None:
        options.in_order = [*options.in_order, (self.dest, value)]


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
    parser.add_argument(
        "--fail-below",
        type=_positive("ratio"),
        metavar="RATIO",
        help="least speed over the saved one",
    )
    parser.add_argument(
        "--seconds", type=_positive("time"), metavar="N", help="end the whole run within this time"
    )
    add_counting(parser)
    parser.add_argument("--markdown", action="store_true", help="print the result as Markdown")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write it as JUnit XML")
    parser.set_defaults(in_order=[])
    ordered = functools.partial(parser.add_argument, action=_InOrder)
    ordered("--python", metavar="MODULE:FUNCTION", help="your (fen, depth) -> int; give any number")
    ordered("--command", help="your program, as in 'prog {fen} {depth}'")
    ordered("--pipe", metavar="COMMAND", help="your program, sent lines 'FEN DEPTH'")
    ordered("--name", help="what to call the generator before it")
    parser.add_argument("--moves", action="store_true", help="your generators list moves")
    ordered(
        "--from-start",
        nargs=0,
        help="the generator before it (or all, if it is first) lists moves after the moves played",
    )
    parser.add_argument(
        "--count-regex", type=_pattern, metavar="REGEX", help=r"as in 'Nodes searched: (\d+)'"
    )
    parser.add_argument("--fen", action="append", default=[], help="check this position too")
    parser.add_argument(
        "--fens", type=Path, action="append", default=[], metavar="FILE", help="a FEN on each line"
    )
    parser.add_argument(
        "--timeout",
        type=_positive("time"),
        default=60,
        metavar="SECONDS",
        help="for each of your answers",
    )


def _positive(noun: str) -> Callable[[str], float]:
    def convert(text: str) -> float:
        with contextlib.suppress(ValueError):
            if 0 < float(text) <= _LARGEST_NUMBER:
                return float(text)
        raise argparse.ArgumentTypeError(f"{quoted(text)} is no {noun} from over 0 to a million")

    return convert


def _pattern(text: str) -> re.Pattern[str]:
    try:
        pattern = re.compile(text, re.MULTILINE)
    except re.error as cause:
        raise argparse.ArgumentTypeError(f"{quoted(text)} is no regex: {cause}") from None
    if pattern.groups != 1:
        raise argparse.ArgumentTypeError(f"{quoted(text)} needs one group, around the count")
    return pattern


def run(options: argparse.Namespace) -> int:
    """Run our generator on the tables, or each of the user's on the check and the tables."""
    deadline = time.monotonic() + (options.seconds or math.inf)
    settings = RunSettings(
        options.deep, options.depth, options.jobs, options.hash_mb, options.repeat, deadline
    )
    entrants = _entrants(options)
    _refuse_clashes(options, entrants)
    saved = read_run(options.compare, hashed=bool(options.hash_mb)) if options.compare else None
    with signals.unwinding():
        if entrants:
            done = _run_theirs(options, entrants, settings, saved)
        else:
            done = _run_ours(options, settings, saved)
    for trial, speeds in done.trials:
        if speeds is not None:
            trial.compare(speeds, options.fail_below)
    if options.json:
        say(json.dumps(as_data(done), indent=2))
    else:
        say(as_markdown(done) if options.markdown else as_text(done))
    if options.junit:
        write_report(options.junit, as_junit(done))
    return max(_status(trial) for trial, _ in done.trials)


def _status(trial: Trial) -> int:
    if trial.verdict is Verdict.NOT_RUN:
        return BAD_CALL
    return OK if trial.verdict in (Verdict.PASSED, Verdict.PARTLY_CHECKED) else FAULTS


def _entrants(options: argparse.Namespace) -> list[Entrant]:
    entrants: list[Entrant] = []
    all_from_start = False
    for option, value in options.in_order:
        if option in _KINDS:
            lists_moves = options.moves or all_from_start
            entrants.append(Entrant(option, value, "", lists_moves, all_from_start))
        elif option == "from_start" and entrants:
            entrants[-1] = entrants[-1]._replace(lists_moves=True, from_start=True)
        elif option == "from_start":
            all_from_start = True
        elif not entrants or entrants[-1].name:
            raise DraughtsError(
                f"--name {quoted(value)} must follow a --python, --command or --pipe of its own"
            )
        elif not value.strip():
            raise DraughtsError(f"the --name of {quoted(entrants[-1].source)} is empty")
        elif any(each.name == value for each in entrants):
            raise DraughtsError(f"two generators have the --name {quoted(value)}")
        else:
            entrants[-1] = entrants[-1]._replace(name=value)
    if (options.moves or all_from_start) and not entrants:
        raise DraughtsError("--moves and --from-start need a --python, --command or --pipe")
    return _all_named(entrants)


def _all_named(entrants: list[Entrant]) -> list[Entrant]:
    for place, entrant in enumerate(entrants):
        if not entrant.name:
            taken, usual = {each.name for each in entrants}, _usual_name(entrant)
            names = (f"{usual} ({n})" if n > 1 else usual for n in range(1, len(entrants) + 1))
            entrants[place] = entrant._replace(name=next(n for n in names if n not in taken))
    return entrants


def _usual_name(entrant: Entrant) -> str:
    """Return the function, or the command without its folders and placeholders."""
    with contextlib.suppress(DraughtsError):  # that is reported when it is started
        if entrant.kind != "python":
            words = split_command(entrant.source)
            name = " ".join(
                PurePath(w).name for w in words if not re.search("{(fen|depth|moves)}", w)
            )
            return " ".join(name.split())[:_LONGEST_NAME].strip() or entrant.kind
    return entrant.source


def _refuse_clashes(options: argparse.Namespace, entrants: list[Entrant]) -> None:
    if options.count_regex and all(each.kind == "python" for each in entrants):
        raise DraughtsError("--count-regex reads a program's output: give --command or --pipe")
    if (options.fen or options.fens) and not entrants:
        raise DraughtsError("--fen and --fens check your generator; to time ours, use perft --fen")
    has_boards = options.fen or options.fens
    if entrants and all(each.lists_moves for each in entrants):
        if options.count_regex:
            raise DraughtsError("--count-regex finds a count, and these generators list moves")
        if options.table and not has_boards:
            raise DraughtsError("--table is for counts, and these generators list moves")
    if options.fail_below and not options.compare:
        raise DraughtsError("--fail-below needs a saved run to compare with: give --compare FILE")
    if options.json and options.markdown:
        raise DraughtsError("--json and --markdown both go to standard output: give one of them")
    # Found now, and not after a run of minutes.
    if options.junit and (options.junit.is_dir() or not options.junit.parent.is_dir()):
        raise DraughtsError(
            f"--junit {quoted(str(options.junit))} is no file in an existing folder"
        )
    if options.junit:
        check_report_path(options.junit)


def _run_ours(options: argparse.Namespace, settings: RunSettings, saved: SavedRun | None) -> Run:
    with progress("bench") as report:
        rules, merged = given_rules(options), _merged(options)
        chosen, others = _chosen_tables(rules, options.table, settings, merged)
        if not chosen:
            raise DraughtsError(
                "the tables chosen hold counts only for routes counted the other way"
            )
        trial = time_ours(chosen, settings, report)
    is_only_timed = all(table.source == OUR_OWN for table in chosen)
    return Run(None, settings, [(trial, saved and saved.ours)], len(others), is_only_timed)


def _run_theirs(
    options: argparse.Namespace,
    entrants: list[Entrant],
    settings: RunSettings,
    saved: SavedRun | None,
) -> Run:
    task = _task(options, settings)
    speeds = [saved and saved.of(each.name, is_alone=len(entrants) == 1) for each in entrants]
    if options.fail_below and all(each == Speeds() for each in speeds):
        raise DraughtsError(
            f"{options.compare} holds no speed of {listed(quoted(e.name) for e in entrants)}, "
            "so --fail-below has nothing to go by"
        )
    trials = []
    for place, (entrant, before) in enumerate(zip(entrants, speeds, strict=True)):
        # Each gets an equal share of the time that is left.
        now = time.monotonic()
        share = settings._replace(
            deadline=now + (settings.deadline - now) / (len(entrants) - place)
        )
        try:
            with progress(entrant.name) as report:
                if entrant.lists_moves:
                    trial = try_lister(entrant, task, share.deadline, report)
                else:
                    trial = try_counter(entrant, task, share, before, report)
        except (DraughtsError, OSError) as error:
            if len(entrants) == 1:
                raise
            complain(f"{entrant.name}: {error}")
            trial = Trial(entrant, error=str(error))
        trials.append((trial, before))
    return Run(label_of(task.rules), settings, trials)


def _merged(options: argparse.Namespace) -> bool | None:
    """Return whether routes are to be merged, if the user has said."""
    merged: bool | None = options.merge_routes
    rules = given_rules(options)
    if merged is None and rules and "merge_routes" in compiled(rules).house_rules:
        return rules.merge_routes
    return merged


def _task(options: argparse.Namespace, settings: RunSettings) -> Task:
    rules, merged = given_rules(options) or ENGLISH, _merged(options)
    if merged is not None:
        rules = rules.with_options(merge_routes=merged)
    boards = [Board.from_fen(fen, rules=rules) for fen in options.fen]
    boards += [board for path in options.fens for board in boards_in(path, rules)]

    @functools.cache
    def their_tables(merge_routes: bool) -> list[Table]:
        chosen, others = _chosen_tables(rules, options.table, settings, merge_routes)
        return chosen + others

    if options.table:
        their_tables(rules.merge_routes)  # refuses a wrong name before any generator starts
    return Task(
        rules,
        either_way=merged is None,
        boards=boards,
        own_only=bool(options.table),
        tables=their_tables,
        time_limit=options.timeout,
        count_regex=options.count_regex,
    )


def _chosen_tables(
    rules: Rules | None, name: str | None, settings: RunSettings, merged: bool | None
) -> tuple[list[Table], list[Table]]:
    """Return the tables to run, and those that hold counts only for the other ``merge_routes``."""
    if rules and RULE_SETS.get(label_of(rules)) is None:
        rules = rules if merged is None else rules.with_options(merge_routes=merged)
        fitting = tables_for(rules, settings)
    else:
        fitting = [each for each in tables() if not rules or each.board.rules.name == rules.name]
    named = [table for table in fitting if name in (None, table.name)]
    if not named:
        names = listed(dict.fromkeys(table.name for table in fitting))
        raise DraughtsError(f"there is no table {quoted(name)} here; there are {names}")
    chosen = [table for table in named if merged in (None, table.board.rules.merge_routes)]
    have = {(table.board.rules.name, table.name) for table in chosen}
    return chosen, [table for table in named if (table.board.rules.name, table.name) not in have]
