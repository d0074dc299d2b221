"""Referee a match between two players, and estimate their difference in strength."""

import argparse
import contextlib
import json
import math
import os
import re
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from draughts_core import Color, DraughtsError, Termination, engines, pdn
from draughts_core._base import signals
from draughts_core._base.files import append_whole, write_all
from draughts_core._base.processes import FUNCTION_NAME
from draughts_core._base.wording import printable, quoted
from draughts_core.cli._inputs import Input
from draughts_core.cli._options import add_reading, given_rules, whole_number
from draughts_core.cli._terminal import OK, complain, progress, say
from draughts_core.coach import Level
from draughts_core.coach._opponent import STRENGTHS
from draughts_core.engines._match import DEFAULT_GAMES
from draughts_core.pdn._files import kind_by_name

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
    add("--seconds", type=float, metavar="S", help="an engine's time for a move (0.1)")
    add("--depth", type=whole_number(1), metavar="N", help="an engine's depth")
    for which in ("first", "second"):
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
        first = _player(stack, options.first, dict(options.first_option), timeout)
        second = _player(stack, options.second, dict(options.second_option), timeout)
        has_engine = isinstance(first, engines.Hub) or isinstance(second, engines.Hub)
        if (options.seconds or options.depth) and not has_engine:
            complain("--seconds and --depth limit only Hub engines, and none is playing")
        output = stack.enter_context(_appending(options.output))
        stack.callback(lambda: _print_result(latest[0], total, options) if latest else None)
        report = stack.enter_context(progress("match"))

        def on_game(result: engines.MatchResult) -> None:
            game = result.games[-1]
            _save(options.output, output, game)
            latest[:] = [result]
            if not options.json:
                say(_describe(game))
                sys.stdout.flush()
            report(len(result.games), total)

        names = ("games", "opening_plies", "seconds", "depth", "max_plies", "seed")
        given = {name: getattr(options, name) for name in names} | timeout
        engines.match(
            first, second, rules=given_rules(options), openings=openings, on_game=on_game, **given
        )
    return OK


def _player(
    stack: contextlib.ExitStack, text: str, options: dict[str, str], timeout: dict[str, Any]
) -> str | int | engines.Hub:
    strength = _strength(text)
    if strength or text.lower() in list(Level) or re.fullmatch(FUNCTION_NAME, text):
        if options:
            raise DraughtsError(f"{quoted(text)} is no Hub engine, and takes no options")
        return strength or text
    try:
        return stack.enter_context(engines.Hub(text, options=options, **timeout))
    except engines.EngineError as error:
        raise DraughtsError(f"{error}. A player is {_PLAYER}") from None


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
def _appending(path: Path) -> Iterator[IO[bytes]]:
    is_new = not os.path.lexists(path)
    with path.open("ab", buffering=0) as file:
        try:
            yield file
        finally:
            if is_new and path.is_file() and not path.stat().st_size:
                path.unlink()


def _save(path: Path, stream: IO[bytes], game: pdn.Game) -> None:
    """A file is opened anew for each game, as an editor may have put another in its place."""
    data = pdn.dumps(game).encode()
    try:
        if stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
            append_whole(path, data, gap=b"\n")
        else:
            write_all(stream, data)
    except OSError as error:
        cause = f"{error.strerror}, so game {game.tags['Round']} was not saved"
        raise OSError(error.errno, cause, str(path)) from None


def _describe(game: pdn.Game) -> str:
    tags, ending = game.tags, game.outcome()
    remarks = game.mainline[-1].comments if game.mainline else game.comments
    players = f"Game {tags['Round']}: White {tags['White']}, Black {tags['Black']}."
    return printable(f"{players} {remarks[-1] if remarks else ending}.")


def _print_result(result: engines.MatchResult, total: int, options: argparse.Namespace) -> None:
    game, played = result.games[0], len(result.games)
    assert game.rules is not None
    colors: tuple[Color, Color] = game.rules.first_player, game.rules.first_player.opponent
    first, second = (game.tags[str(color)] for color in colors)
    if not options.json:
        short = f", cut short after {played} of {total} games" if played < total else ""
        say(printable(f"{first} against {second}{short}: {result}."))
        say(printable(f"The games are in {options.output}."))
        return
    # JSON has no infinity.
    elo, *interval = (
        x if math.isfinite(x) else None for x in (result.elo(), *result.elo_interval())
    )
    facts = {"first": first, "second": second, "rules": game.rules.name, "games": played}
    facts |= {name: getattr(result, name) for name in ("wins", "draws", "losses", "score")}
    forfeits = {"first": 0, "second": 0}
    for game in result.games:
        end = game.outcome()
        if end and end.winner and end.termination is Termination.FORFEIT:
            forfeits["second" if game.tags[str(end.winner)] == first else "first"] += 1
    ending = {"forfeits": forfeits, "complete": played == total, "output": str(options.output)}
    say(json.dumps({**facts, "elo": elo, "elo_interval": interval, **ending}))
