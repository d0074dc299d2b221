"""Referee a match between two players, and estimate their difference in strength."""

import argparse
import contextlib
import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from draughts_core import DraughtsError, endgames, engines
from draughts_core._base import signals
from draughts_core._base.processes import FUNCTION_NAME
from draughts_core._base.wording import counted, printable, quoted
from draughts_core.cli._inputs import one_source, reader_for
from draughts_core.cli._options import add_reading, name_and_value, whole_number
from draughts_core.cli._report import Report
from draughts_core.cli._terminal import complain, progress, say
from draughts_core.coach._opponent import STRENGTHS
from draughts_core.coach._skill import read_skill
from draughts_core.engines._log import MatchLog
from draughts_core.engines._match import DEFAULT_GAMES

_PLAYER = (
    f"easy, medium or hard; a strength from 1 to {len(STRENGTHS)}; "
    "a function module:name; or the command of a Hub engine"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    add = parser.add_argument
    add("first", metavar="FIRST", help=_PLAYER)
    add("second", metavar="SECOND", help="the same")
    add("--games", type=whole_number(2), metavar="N", help="an even number (20, or two an opening)")
    add("--openings", metavar="FILE", help="a PDN file (English ballots, or random moves)")
    add(
        "--opening-plies",
        type=whole_number(0),
        metavar="N",
        help="to take of each opening (all, or 8 of a whole game)",
    )
    add("--seed", type=int, metavar="N", help="make the openings and the coach repeatable")
    add("--seconds", type=float, metavar="S", help="for a move of an engine (0.1) or a function")
    add("--clock", metavar="S+S", help="seconds for a game, and those added for a move: 10+0.1")
    add("--depth", type=whole_number(1), metavar="N", help="an engine's depth")
    add("--tables", type=Path, metavar="FOLDER", help="endgame tables for the coach")
    add("--jobs", type=whole_number(1), default=1, metavar="N", help="games to play at once (1)")
    for which in ("first", "second"):
        add(f"--{which}-dir", metavar="FOLDER", help=f"to run the {which} player's engine in")
        add(
            f"--{which}-option",
            action="append",
            type=name_and_value("threads=2"),
            default=[],
            metavar="NAME=VALUE",
            help=f"a parameter of the {which} player's engine",
        )
    add(
        "--timeout",
        type=float,
        metavar="S",
        help="before a function (60) or an engine (10) has hung",
    )
    add("--max-plies", type=whole_number(1), default=1000, metavar="N", help="make a draw (1000)")
    add(
        "--output",
        type=Path,
        default="match.pdn",
        metavar="FILE",
        help="to add the games to (match.pdn)",
    )
    add("--json", action="store_true", help="print the result as JSON")
    add_reading(parser)


def run(options: argparse.Namespace) -> int:
    """Play, and save each game as it ends. A match that is cut short still gives its score."""
    openings, report = None, Report()
    reader = reader_for(options.rules, options.encoding, report)
    if options.openings:
        openings = list(reader.games([one_source(options.openings)]))
    total = options.games or (2 * len(openings) if openings else DEFAULT_GAMES)
    timeout = {} if options.timeout is None else {"timeout": options.timeout}
    with contextlib.ExitStack() as stack:
        stack.enter_context(signals.unwinding(then=lambda number: sys.exit(128 + number)))
        tables = stack.enter_context(endgames.load(options.tables)) if options.tables else None
        log = stack.enter_context(MatchLog(options.output, complain))
        first, second = (_player(stack, which, options, timeout) for which in ("first", "second"))
        _warn_of_limits([first, second], options)
        stack.callback(lambda: _print_result(log, total, options))
        show_progress = stack.enter_context(progress("match"))

        def on_game(result: engines.MatchResult) -> None:
            line = log.add(result)
            if not options.json:
                say(printable(line))
                sys.stdout.flush()
            show_progress(len(result.games), total)

        names = ("games", "opening_plies", "seconds", "depth", "clock", "max_plies", "seed", "jobs")
        given = {name: getattr(options, name) for name in names} | timeout
        given |= {"rules": options.rules, "openings": openings, "tables": tables}
        engines.match(first, second, on_game=on_game, **given)
    return report.finish()


def _player(
    stack: contextlib.ExitStack, which: str, given: argparse.Namespace, timeout: dict[str, Any]
) -> str | int | engines.Hub:
    text: str = getattr(given, which)
    options, folder = dict(getattr(given, f"{which}_option")), getattr(given, f"{which}_dir")
    skill = read_skill(text)
    if skill or re.fullmatch(FUNCTION_NAME, text):
        if options or folder:
            extra = "options" if options else "folder"
            raise DraughtsError(f"{quoted(text)} is not a Hub engine, and takes no {extra}")
        return skill or text
    if folder and not Path(folder).is_dir():
        raise DraughtsError(f"--{which}-dir {folder} is not a folder")
    try:
        return stack.enter_context(engines.Hub(text, options=options, cwd=folder, **timeout))
    except engines.EngineError as error:
        advice = "" if folder else f", which runs in the folder that --{which}-dir names"
        raise DraughtsError(f"{error}. A player is {_PLAYER}{advice}") from None


def _warn_of_limits(players: list[str | int | engines.Hub], options: argparse.Namespace) -> None:
    has_engine = any(isinstance(each, engines.Hub) for each in players)
    has_function = any(isinstance(each, str) and ":" in each for each in players)
    if options.depth and not has_engine:
        complain("--depth limits only Hub engines, and none is playing")
    if options.seconds and not (has_engine or has_function):
        complain("--seconds limits only Hub engines and functions, and none is playing")
    if options.tables and not any(map(read_skill, players)):
        complain("--tables serves only the coach, which is not playing")
    is_timed = options.clock or options.seconds or (has_engine and not options.depth)
    cores = os.cpu_count()
    if is_timed and cores and options.jobs > cores:
        complain(f"{options.jobs} jobs share {counted(cores, 'core')}, so players will lose time")


def _print_result(log: MatchLog, total: int, options: argparse.Namespace) -> None:
    if (result := log.result) is None:
        return
    facts = log.description()
    played, first, second = facts["games"], facts["first"], facts["second"]
    if options.json:
        say(json.dumps(facts | {"complete": played == total, "output": str(options.output)}))
        return
    say(f"Pairs with 0, 0.5, 1, 1.5 and 2 points: {', '.join(map(str, result.pairs))}.")
    for key, how in (("forfeits", "by forfeit"), ("time_forfeits", "on time")):
        for which, count in facts[key].items():
            if count:
                say(printable(f"{facts[which]} lost {counted(count, 'game')} {how}."))
    short = f", cut short after {played} of {total} games" if played < total else ""
    say(printable(f"{first} against {second}{short}: {result}."))
    say(printable(f"The games are in {options.output}."))
