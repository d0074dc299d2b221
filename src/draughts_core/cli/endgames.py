"""Build endgame tables, or look a position up in them."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from draughts_core import Board, DraughtsError, endgames
from draughts_core._base.wording import printable
from draughts_core.cli._options import add_rules, whole_number
from draughts_core.cli._terminal import FAULTS, OK, complain, progress, say
from draughts_core.endgames._builder import Builder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    build, probe = (
        actions.add_parser(name, help=work.__doc__, description=work.__doc__, allow_abbrev=False)
        for name, work in (("build", _build), ("probe", _probe))
    )
    build.add_argument(
        "--pieces", type=whole_number(2), default=4, metavar="N", help="of both sides together (4)"
    )
    build.add_argument("--jobs", type=whole_number(1), metavar="N", help="cores to use (all)")
    add_rules(build, "the rule set (that of any tables there, or english)")
    probe.add_argument("fen", metavar="FEN", help="the position")
    add_rules(probe, "the rule set (that of the tables)")
    probe.add_argument(
        "--no-draw-rules",
        dest="draw_rules",
        action="store_false",
        help="give the verdicts of classical tables, which know no draw by rule",
    )
    for action, work in ((build, _build), (probe, _probe)):
        action.add_argument(
            "--tables",
            type=Path,
            default="endgames",
            metavar="FOLDER",
            help="where they are (endgames)",
        )
        action.add_argument("--json", action="store_true", help="print the result as JSON")
        action.set_defaults(action=work)


def run(options: argparse.Namespace) -> int:
    """Do what the action's name says."""
    try:
        status: int = options.action(options)
    except endgames.TableError as error:
        complain(error)
        return FAULTS
    return status


def _build(options: argparse.Namespace) -> int:
    """Solve every position with up to some number of pieces. It goes on where it stopped."""
    builder = Builder(options.tables, options.rules, options.pieces, options.jobs)
    if builder.files:
        say(builder.plan(), sys.stderr if options.json else sys.stdout)
        sys.stdout.flush()
    with progress("endgames") as report:
        tables = builder.run(report)
    if options.json:
        facts = {"folder": str(options.tables), "rules": tables.rules.name, "pieces": tables.pieces}
        say(json.dumps(facts | {"files_built": builder.files}))
    else:
        say(f"{printable(str(options.tables))} holds {tables}.")
    return OK


def _probe(options: argparse.Namespace) -> int:
    """Print a position's verdict, and each move with its own, the best first."""
    if not options.tables.exists():
        raise DraughtsError(
            f"there is no folder {options.tables}; run endgames build, or give --tables"
        )
    tables = endgames.load(options.tables)
    board = Board.from_fen(options.fen, rules=options.rules or tables.rules)
    if (verdict := tables.probe(board, draw_rules=options.draw_rules)) is None:
        raise DraughtsError(
            f"it has {len(board.pieces())} pieces, and the tables go up to {tables.pieces}"
        )
    moves = {str(m): v for m, v in tables.rank_moves(board, draw_rules=options.draw_rules)}
    if options.json:
        listed = [{"move": move, **_as_data(each)} for move, each in moves.items()]
        position = {"fen": board.fen(), "rules": board.rules.name}
        say(json.dumps({**position, **_as_data(verdict), "moves": listed}))
        return OK
    say(f"{verdict}.")
    for move, each in moves.items():
        say(f"  {move:{max(map(len, moves))}}  {each}")
    return OK


def _as_data(verdict: endgames.Verdict) -> dict[str, Any]:
    return {"winner": verdict.winner, "plies": verdict.plies}
