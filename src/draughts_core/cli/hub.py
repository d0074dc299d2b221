"""Be an engine: speak the Hub protocol to a GUI, to lidraughts-bot or to a match."""

import argparse
import sys

from draughts_core import engines
from draughts_core._base import signals


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    parser.add_argument(
        "player",
        nargs="?",
        default=20,
        metavar="PLAYER",
        help="easy, medium or hard; a strength from 1 to 20; or a function module:name (20)",
    )


def run(options: argparse.Namespace) -> int:
    """Answer the client until it says quit, or closes our input."""
    with signals.unwinding(then=lambda number: sys.exit(128 + number)):
        engines.serve(options.player)
    return 0
