"""Sum PDN files up: each player's record, or the moves that were played in a position."""

import argparse
from collections.abc import Iterator

from draughts_core import DraughtsError
from draughts_core._base.wording import counted, format_table, printable
from draughts_core.cli._conditions import add_conditions, selection_for
from draughts_core.cli._inputs import add_files, reader_for, sources_of, without_output
from draughts_core.cli._options import add_reading
from draughts_core.cli._output import csv_parts, json_parts, print_parts
from draughts_core.cli._report import Report
from draughts_core.cli._terminal import note, say
from draughts_core.pdn._archive._statistics import MoveStatistics, PlayerStatistics

_JSON_VERSION = 1
_NUMBERS = ("games", "wins", "draws", "losses", "unknown", "score")
#: The games that are not counted in full, and what is said of them.
_NOTES = {
    "no_rules": "left out, as the rules are not known",
    "not_reached": "left out, as the main line makes no move in the position",
    "nameless": "without a name for a side, which is left out",
    "against_self": "with one name on both sides, counted for each",
    "unfinished": "without a result, counted as unknown",
    "unclear": "with an unclear or contradicted result, counted as unknown (see validate)",
    "broken": "with errors, counted as far as legal and by the Result (see validate)",
    "guessed_rules": "counted under guessed rules, which say whose win 1-0 is (see --rules)",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    add_files(parser)
    add_conditions(parser)
    parser.add_argument(
        "--next",
        action="store_true",
        help="list the moves played at the start, or in the position of --fen and --moves",
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--csv", action="store_true", help="print the rows as CSV")
    form.add_argument("--json", action="store_true", help="print the result as JSON")
    add_reading(parser)


def run(options: argparse.Namespace) -> int:
    """Print a table for each rule set, and on standard error what was left out."""
    report, conditions = Report(), dict(options.conditions)
    statistics: PlayerStatistics | MoveStatistics = PlayerStatistics()
    if options.next:
        # These two then name the position, which a game may reach by other moves.
        (fen, *more_fens), (moves, *more) = (
            conditions.pop(key, [None]) for key in ("fen", "moves")
        )
        if more_fens or more:
            raise DraughtsError("--next looks at one position; give --fen and --moves once each")
        statistics = MoveStatistics(fen, moves, options.rules)
    reader = reader_for(options.rules, options.encoding, report)
    search = selection_for(reader, report, conditions, options.repeats, unique=options.unique)
    sources = without_output(sources_of(options.files), report)
    watchers = [statistics.note_meeting] if conditions or options.repeats else []
    statistics.add_all(search.games(sources, *watchers, count_broken=False))
    label, notes = "move" if options.next else "player", {k: statistics.notes[k] for k in _NOTES}
    rows = (row for rules in statistics.rule_sets() for row in statistics.rows(rules))
    if options.json:
        summary = search.totals | {"counted": statistics.games.total()} | notes
        ending = {"summary": summary, "lacking": search.lacking}
        print_parts(json_parts(f"{label}s", rows, lambda: ending, version=_JSON_VERSION))
    elif options.csv:
        print_parts(
            csv_parts(["rules", *(["fen"] if options.next else []), label, *_NUMBERS], rows)
        )
    elif tables := list(_tables(statistics, label)):
        say("\n\n".join(tables))
    status = report.finish()
    note(search.summary())
    for key, games in notes.items():
        if games:
            note(f"{counted(games, 'game')} {_NOTES[key]}")
    return status


def _tables(statistics: PlayerStatistics | MoveStatistics, label: str) -> Iterator[str]:
    for rules in statistics.rule_sets():
        cells = [[label, *_NUMBERS]]
        for row in statistics.rows(rules):
            score = "-" if row["score"] is None else f"{row['score']:.1f}%"
            counts = (f"{row[name]:,}" for name in _NUMBERS[:-1])
            cells.append([printable(" ".join(row[label].split())), *counts, score])
        lines = format_table(cells) if len(cells) > 1 else []
        yield "\n".join([printable(statistics.heading(rules)), *lines])
