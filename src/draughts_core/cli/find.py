"""Search PDN files, and print the games that meet every condition."""

import argparse
from typing import Any

from draughts_core.cli._conditions import add_conditions, selection_for
from draughts_core.cli._inputs import add_files, reader_for, sources_of, without_output
from draughts_core.cli._options import add_reading
from draughts_core.cli._output import csv_parts, json_parts, print_parts
from draughts_core.cli._report import Report
from draughts_core.cli._terminal import note, say

_CSV_TAGS = ("Event", "Site", "Date", "Round", "White", "Black", "Result")
_CSV_COLUMNS = ("file", "game", "line", "rules", *_CSV_TAGS, "plies", "ballot", "winner")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    add_files(parser)
    add_conditions(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--csv", action="store_true", help="print a row for each game")
    form.add_argument("--json", action="store_true", help="print the result as JSON")
    form.add_argument("--count", action="store_true", help="print only their number")
    form.add_argument(
        "--label-ballots", action="store_true", help="write PDN 3.0 with a Ballot tag"
    )
    add_reading(parser)


def run(options: argparse.Namespace) -> int:
    """Print the games, and on standard error a summary."""
    report = Report()
    reader = reader_for(options.rules, options.encoding, report)
    search = selection_for(
        reader, report, options.conditions, options.repeats, unique=options.unique
    )
    sources = without_output(sources_of(options.files), report)
    if options.count:
        say(str(sum(1 for _ in search.games(sources))))
    elif options.csv:
        print_parts(csv_parts(_CSV_COLUMNS, map(_as_row, search.descriptions(sources))))
    elif options.json:
        ending = {"summary": search.totals, "lacking": search.lacking}
        print_parts(json_parts("games", search.descriptions(sources), lambda: ending))
    else:
        print_parts(search.texts(sources, label_ballots=options.label_ballots))
    status = report.finish()
    note(search.summary())
    return status


def _as_row(game: dict[str, Any]) -> dict[str, Any]:
    return {**game["tags"], **game, "Result": game["result"], "plies": len(game["moves"])}
