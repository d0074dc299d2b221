"""Find the mistakes in the games of PDN files, and the move that lost each."""

import argparse
import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from draughts_core import DraughtsError, endgames, pdn
from draughts_core._base.errors import as_int
from draughts_core._base.wording import printable
from draughts_core.cli._inputs import add_files, reader_for, sources_of, without_output
from draughts_core.cli._options import add_ignore, add_reading, whole_number
from draughts_core.cli._output import csv_parts, json_parts, print_parts
from draughts_core.cli._report import Report
from draughts_core.cli._terminal import FAULTS, complain, note, progress, say
from draughts_core.coach._analysis import MAX_NODES
from draughts_core.coach._review import DEFAULT_NODES
from draughts_core.coach._reviewer import Reviewer
from draughts_core.pdn._rewrite import Rewriter

_JSON_VERSION = 1
_CSV_COLUMNS = (
    *("file", "game", "White", "Black", "Result", "ply", "number", "side", "move", "best"),
    *("score", "loss", "mark", "lost_game", "reason", "line", "refutation", "idea"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    add_files(parser)
    target = parser.add_mutually_exclusive_group()
    target.add_argument("--output", metavar="FILE", help="write here, not to standard output")
    target.add_argument("--in-place", action="store_true", help="replace each file")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="write JSON, not PDN")
    form.add_argument("--csv", action="store_true", help="write a row for each move, not PDN")
    parser.add_argument(
        "--nodes",
        type=whole_number(1),
        default=DEFAULT_NODES,
        metavar="N",
        help=f"the effort: positions to search for each move ({DEFAULT_NODES})",
    )
    parser.add_argument("--jobs", type=whole_number(1), default=1, metavar="N", help="cores to use")
    parser.add_argument("--tables", metavar="FOLDER", help="endgame tables, for over four pieces")
    add_ignore(parser)
    add_reading(parser)


def run(options: argparse.Namespace) -> int:
    """Write the reviews, and on standard error the doubtful results and a summary."""
    is_report, is_saved = options.json or options.csv, options.output not in (None, "-")
    if is_report and options.in_place:
        flag = "--json" if options.json else "--csv"
        raise DraughtsError(f"{flag} would replace the games with a report; give a new --output")
    report, sources = Report(ignored=options.ignore), sources_of(options.files)
    nodes = as_int("--nodes", options.nodes, 1, MAX_NODES)
    tables = None if options.tables is None else endgames.load(options.tables)
    reviewer = Reviewer(nodes, options.jobs, note, progress, tables)

    def render(games: Iterator[pdn.Game]) -> Iterator[str]:
        if options.csv:
            return csv_parts(_CSV_COLUMNS, _rows(reviewer.descriptions(games)), is_saved=is_saved)
        if options.json:
            rows, ending = reviewer.descriptions(games), {"summary": reviewer.totals}
            return json_parts("games", rows, lambda: ending, version=_JSON_VERSION)
        return reviewer.texts(games)

    reader = reader_for(options.rules, options.encoding, report)
    rewriter = Rewriter(reader, report.fail, complain, render)
    with contextlib.closing(reviewer):
        if options.in_place:
            for name in rewriter.replace(sources):
                say(f"reviewed {printable(name)}")
        elif is_saved:
            rewriter.write(sources, options.output, is_report=is_report)
        else:
            print_parts(rewriter.texts(without_output(sources, report)))
    status = report.finish()
    note(reviewer.summary())
    return max(status, FAULTS) if reviewer.has_skipped else status


def _rows(games: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for game in games:
        for move in game["moves"]:
            lists = {name: " ".join(move[name]) for name in ("line", "refutation")}
            yield {**game["tags"], **game, **move, **lists}
