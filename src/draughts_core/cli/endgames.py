"""Build endgame tables, or look a position up in them."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from draughts_core import Board, Color, DraughtsError, apply, endgames, legal_moves
from draughts_core._base.wording import counted, in_bytes, printable
from draughts_core._core.compiled import compiled
from draughts_core.cli._options import add_rules, given_rules, whole_number
from draughts_core.cli._terminal import FAULTS, OK, complain, progress, say
from draughts_core.endgames._solver import Builder, rules_in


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
    rules = given_rules(options) or rules_in(options.tables)
    builder = Builder(options.tables, rules, options.pieces, options.jobs)
    if builder.files:
        files, cores = counted(builder.files, "file"), counted(builder.jobs, "core")
        needs = f"{in_bytes(builder.disk)} of disk, and about {in_bytes(builder.memory)} of memory"
        say(f"{files} to build: {needs} on {cores}.", sys.stderr if options.json else sys.stdout)
        sys.stdout.flush()
    with progress("endgames") as report:
        tables = builder.run(report)
    if options.json:
        facts = {"folder": str(options.tables), "rules": tables.rules.name, "pieces": tables.pieces}
        say(json.dumps(facts | {"files_built": builder.files}))
    else:
        folder = printable(str(options.tables))
        say(f"{folder} holds {compiled(tables.rules).title} with up to {tables.pieces} pieces.")
    return OK


def _probe(options: argparse.Namespace) -> int:
    """Print a position's verdict, and each move with its own, the best first."""
    if not options.tables.exists():
        raise DraughtsError(
            f"there is no folder {options.tables}; run endgames build, or give --tables"
        )
    tables = endgames.load(options.tables)
    board = Board.from_fen(options.fen, rules=given_rules(options) or tables.rules)
    if (verdict := tables.probe(board)) is None:
        raise DraughtsError(
            f"it has {len(board.pieces())} pieces, and the tables go up to {tables.pieces}"
        )
    afters = {move: tables.probe(apply(board, move)) for move in legal_moves(board)}
    moves = {str(move): _a_ply_earlier(after) for move, after in afters.items() if after}
    moves = dict(sorted(moves.items(), key=lambda item: _sort_key(item[1], board.turn)))
    if options.json:
        listed = [{"move": move, **_as_data(each)} for move, each in moves.items()]
        position = {"fen": board.fen(), "rules": board.rules.name}
        say(json.dumps({**position, **_as_data(verdict), "moves": listed}))
        return OK
    say(f"{verdict}, if no move limit ends the game first." if verdict.plies else f"{verdict}.")
    for move, each in moves.items():
        say(f"  {move:{max(map(len, moves))}}  {each}")
    return OK


def _a_ply_earlier(verdict: endgames.Verdict) -> endgames.Verdict:
    return endgames.Verdict(verdict.winner, None if verdict.plies is None else verdict.plies + 1)


def _sort_key(verdict: endgames.Verdict, mover: Color) -> float:
    """Put quick wins first, then draws, and quick losses last."""
    if not verdict.plies:
        return 0
    return (-1 if verdict.winner is mover else 1) / verdict.plies


def _as_data(verdict: endgames.Verdict) -> dict[str, Any]:
    return {"winner": verdict.winner, "plies": verdict.plies}
