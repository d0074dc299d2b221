"""Referee a match between two players, and estimate their difference in strength."""

import argparse
import contextlib
import json
import math
import os
import re
import stat
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from draughts_core import Color, DraughtsError, Termination, engines, pdn
from draughts_core._base import signals
from draughts_core._base.files import append_whole, write_all
from draughts_core._base.processes import FUNCTION_NAME
from draughts_core._base.wording import counted, printable, quoted
from draughts_core.cli._inputs import Input
from draughts_core.cli._options import add_reading, given_rules, whole_number
from draughts_core.cli._terminal import OK, complain, progress, say
from draughts_core.coach import Level
from draughts_core.coach._opponent import STRENGTHS
from draughts_core.engines._match import DEFAULT_GAMES, REPEATS
from draughts_core.engines._result import repeats_in
from draughts_core.pdn._files import kind_by_name
from draughts_core.pdn._termination import read_termination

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
    add("--jobs", type=whole_number(1), default=1, metavar="N", help="games to play at once (1)")
    for which in ("first", "second"):
        add(f"--{which}-dir", metavar="FOLDER", help=f"to run the {which} player's engine in")
        add(
            f"--{which}-option",
            action="append",
            type=_option,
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


def _option(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not (name and sign):
        raise argparse.ArgumentTypeError(f"{quoted(text)} is not like threads=2")
    return name, value


def run(options: argparse.Namespace) -> int:
    """Play, and save each game as it ends. A match that is cut short still gives its score."""
    openings = list(Input(options.openings, options).games()) if options.openings else None
    total = options.games or (2 * len(openings) if openings else DEFAULT_GAMES)
    timeout = {} if options.timeout is None else {"timeout": options.timeout}
    _require_text(options.output)
    latest: list[engines.MatchResult] = []
    with contextlib.ExitStack() as stack:
        stack.enter_context(signals.unwinding(then=lambda number: sys.exit(128 + number)))
        first, second = (_player(stack, which, options, timeout) for which in ("first", "second"))
        _warn_of_limits([first, second], options)
        # This one is given below as soon as it is true, and not only at the end.
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", re.escape(REPEATS))
        output = stack.enter_context(_appending(options.output))
        stack.callback(lambda: _print_result(latest[0], total, options) if latest else None)
        report = stack.enter_context(progress("match"))

        def on_game(result: engines.MatchResult) -> None:
            game = result.games[-1]
            had_repeats = bool(latest and repeats_in(latest[0]))
            # The score must count just the games that are saved. A pipe may block for ever.
            with signals.deferred() if options.output.is_file() else contextlib.nullcontext():
                _save(options.output, output, game)
                latest[:] = [result]
            if not options.json:
                say(_describe(game))
                sys.stdout.flush()
            if repeats_in(result) and not had_repeats:
                complain(REPEATS)
            report(len(result.games), total)

        names = ("games", "opening_plies", "seconds", "depth", "clock", "max_plies", "seed", "jobs")
        given = {name: getattr(options, name) for name in names} | timeout
        engines.match(
            first, second, rules=given_rules(options), openings=openings, on_game=on_game, **given
        )
    return OK


def _player(
    stack: contextlib.ExitStack, which: str, given: argparse.Namespace, timeout: dict[str, Any]
) -> str | int | engines.Hub:
    text: str = getattr(given, which)
    options, folder = dict(getattr(given, f"{which}_option")), getattr(given, f"{which}_dir")
    strength = _strength(text)
    if strength or text.lower() in list(Level) or re.fullmatch(FUNCTION_NAME, text):
        if options or folder:
            extra = "options" if options else "folder"
            raise DraughtsError(f"{quoted(text)} is no Hub engine, and takes no {extra}")
        return strength or text
    if folder and not Path(folder).is_dir():
        raise DraughtsError(f"--{which}-dir {folder} is no folder")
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
    is_timed = options.clock or options.seconds or (has_engine and not options.depth)
    cores = os.cpu_count()
    if is_timed and cores and options.jobs > cores:
        complain(f"{options.jobs} jobs share {counted(cores, 'core')}, so players will lose time")


def _strength(text: str) -> int | None:
    """Read ``12`` or ``strength:12``. A number that is no strength is not tried as a command."""
    found = re.fullmatch(r"(?:strength[: ] *)?([-+]?[0-9][0-9.]*)", text.strip().lower())
    if found and found[1] not in map(str, STRENGTHS):
        raise DraughtsError(f"{quoted(text)} is no strength. A player is {_PLAYER}")
    return int(found[1]) if found else None


def _require_text(path: Path) -> None:
    """Games that are added to a file in another form would spoil it."""
    if str(path) == "-" or kind_by_name(path):
        raise DraughtsError(f"--output needs a plain file to add games to, not {quoted(str(path))}")
    with contextlib.suppress(UnicodeDecodeError):
        if not path.is_file() or "\0" not in path.read_text("utf-8"):
            return
    raise DraughtsError(
        f"{path} is not UTF-8 text, so no games are added to it; give another --output"
    )


@contextlib.contextmanager
def _appending(path: Path) -> Iterator[IO[bytes] | None]:
    """Open a pipe or a device. A file is only tried: Windows cannot replace one that is open."""
    is_new = not os.path.lexists(path)
    with path.open("ab", buffering=0) as stream:
        if not stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
            yield stream
            return
    try:
        yield None
    finally:
        with contextlib.suppress(OSError):  # this must not hide why the match has ended
            if is_new and not path.stat().st_size:
                path.unlink()


def _save(path: Path, stream: IO[bytes] | None, game: pdn.Game) -> None:
    """A file is opened anew for each game, as an editor may have put another in its place."""
    data = pdn.dumps(game).encode()
    try:
        if stream is None:
            append_whole(path, data, gap=b"\n")
        else:
            write_all(stream, data)
    except OSError as error:
        cause = f"{error.strerror}, so game {game.tags['Round']} was not saved"
        raise OSError(error.errno, cause, str(path)) from None


def _describe(game: pdn.Game) -> str:
    tags, ending = game.tags, game.outcome()
    remarks = game.mainline[-1].comments if game.mainline else game.comments
    remarks = tuple(each for each in remarks if not each.startswith("[%clk"))
    players = f"Game {tags['Round']}: White {tags['White']}, Black {tags['Black']}."
    return printable(f"{players} {remarks[-1] if remarks else ending}.")


def _print_result(result: engines.MatchResult, total: int, options: argparse.Namespace) -> None:
    game, played = result.games[0], len(result.games)
    assert game.rules is not None
    colors: list[Color] = [game.rules.first_player, game.rules.first_player.opponent]
    if int(game.tags["Round"]) % 2 == 0:  # the match was cut short before its first game ended
        colors.reverse()
    first, second = (game.tags[str(color)] for color in colors)
    forfeits, on_time = (
        _losses_by(ending, result, first) for ending in (Termination.FORFEIT, Termination.TIME_OUT)
    )
    if not options.json:
        say(f"Pairs with 0, 0.5, 1, 1.5 and 2 points: {', '.join(map(str, result.pairs))}.")
        for losses, how in ((forfeits, "by forfeit"), (on_time, "on time")):
            for name, count in zip((first, second), losses.values(), strict=True):
                if count:
                    say(printable(f"{name} lost {counted(count, 'game')} {how}."))
        short = f", cut short after {played} of {total} games" if played < total else ""
        say(printable(f"{first} against {second}{short}: {result}."))
        say(printable(f"The games are in {options.output}."))
        return
    # JSON has no infinity.
    elo, *interval = (
        x if math.isfinite(x) else None for x in (result.elo(), *result.elo_interval())
    )
    facts = {"first": first, "second": second, "rules": game.rules.name, "games": played}
    facts |= {name: getattr(result, name) for name in ("wins", "draws", "losses", "score", "pairs")}
    faults = {"repeated_games": repeats_in(result), "forfeits": forfeits, "time_forfeits": on_time}
    ending = {"complete": played == total, "output": str(options.output)}
    say(json.dumps({**facts, "elo": elo, "elo_interval": interval, **faults, **ending}))


def _losses_by(ending: Termination, result: engines.MatchResult, first: str) -> dict[str, int]:
    losses = {"first": 0, "second": 0}
    for game in result.games:
        # The tag spares a replay of every game.
        if read_termination(game.tags.get("Termination", "")) is ending and (end := game.outcome()):
            losses["second" if game.tags[str(end.winner)] == first else "first"] += 1
    return losses
