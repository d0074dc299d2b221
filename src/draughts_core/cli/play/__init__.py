"""Play in the terminal, against the computer or a friend."""

import argparse
import contextlib
import io
import itertools
import random
import sys
from pathlib import Path

from attrs import evolve

from draughts_core import Color, DraughtsError, LiveGame, pdn
from draughts_core.cli._options import add_rules, given_board, given_rules
from draughts_core.cli._terminal import OK, say
from draughts_core.cli.play.draughts import DraughtsTable
from draughts_core.cli.play.four import play_four_in_a_row
from draughts_core.cli.play.sitting import Sitting
from draughts_core.coach import Level

_DRAUGHTS_ONLY = ("level", "side", "rules", "fen", "resume")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    parser.add_argument(
        "game",
        nargs="?",
        choices=["draughts", "four-in-a-row"],
        default="draughts",
        help="four-in-a-row is for two people",
    )
    parser.add_argument("--friend", action="store_true", help="two people play, and no computer")
    parser.add_argument(
        "--level",
        type=str.lower,
        choices=[level.value for level in Level],
        help="the computer's strength (medium)",
    )
    parser.add_argument(
        "--side",
        type=str.lower,
        choices=[*(color.value for color in Color), "random"],
        help="yours (the side to move); random tosses a coin",
    )
    add_rules(parser)
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--fen", help="start from this position")
    start.add_argument("--resume", type=Path, metavar="FILE", help="go on with a saved game")
    parser.add_argument("--seed", type=int, metavar="N", help="make the computer's play repeatable")


def run(options: argparse.Namespace) -> int:
    """Play until the player leaves."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401  # gives input() its arrow keys
    try:
        if options.game == "draughts":
            rng = random.Random(options.seed)
            DraughtsTable(_sitting(options, rng), rng, options.resume).play()
        else:
            for name in _DRAUGHTS_ONLY:
                if getattr(options, name) is not None:
                    raise DraughtsError(f"--{name} is for draughts, not for four in a row")
            play_four_in_a_row()
    except (EOFError, KeyboardInterrupt):
        say("")
    say("Goodbye.")
    return OK


def _sitting(options: argparse.Namespace, rng: random.Random) -> Sitting:
    if options.friend and (options.level or options.side):
        raise DraughtsError("--level and --side are for a game against the computer")
    sitting = _resumed(options) if options.resume else Sitting(LiveGame(given_board(options)))
    if options.side == "random":
        yours = rng.choice(list(Color))
        say(f"The coin gives you {yours}.")
        sitting = evolve(sitting, computer=yours.opponent)
    elif options.side:
        sitting = evolve(sitting, computer=Color(options.side).opponent)
    elif options.friend:
        sitting = evolve(sitting, computer=None)
    elif sitting.computer is None and (options.level or not options.resume):
        sitting = evolve(sitting, computer=sitting.game.board.turn.opponent)
    return evolve(sitting, level=Level(options.level)) if options.level else sitting


def _resumed(options: argparse.Namespace) -> Sitting:
    try:
        games = list(itertools.islice(pdn.read(options.resume, rules=given_rules(options)), 2))
        if len(games) != 1:
            raise pdn.PdnError(f"it must hold one game, and has {'several' if games else 'none'}")
        return Sitting.from_game(games[0])
    except pdn.PdnError as error:
        raise pdn.PdnError(f"{options.resume} cannot be resumed: {error}") from None
