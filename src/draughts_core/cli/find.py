"""Search PDN files, and print the games that meet every condition."""

import argparse
import contextlib
import csv
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from draughts_core import pdn
from draughts_core._core.move import Move
from draughts_core.cli._options import add_reading
from draughts_core.cli._selection import Selection, add_conditions
from draughts_core.cli._terminal import csv_cell, print_pdn, say, start_csv
from draughts_core.pdn._files import ZIP, kind_by_name
from draughts_core.pdn._game import data_of, source_of
from draughts_core.pdn._io import texts_of
from draughts_core.pdn._replay import legal_part
from draughts_core.pdn._validate import is_broken

_CSV_TAGS = ("Event", "Site", "Date", "Round", "White", "Black", "Result")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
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
    search = Selection(options)
    found = search.found()
    if options.count:
        say(str(sum(1 for _ in found)))
    elif options.csv:
        _print_csv(found)
    elif options.json:
        _print_json(found, search)
    elif options.label_ballots:
        print_pdn(texts_of(map(_labelled, found)))
    else:
        from draughts_core.pdn._writer import write_as_read

        first = Path(options.files[0])
        is_one = len(options.files) == 1 and not first.is_dir() and kind_by_name(first) != ZIP
        print_pdn(write_as_read(map(data_of, found), from_one_file=is_one))
    sys.stdout.flush()
    say(search.summary(), sys.stderr)
    return search.status


def _facts(game: pdn.Game) -> dict[str, Any]:
    source, rules = source_of(game), game.rules and game.rules.name
    return {"file": source.file, "game": source.number, "line": source.line, "rules": rules}


def _legal_moves_of(game: pdn.Game) -> list[Move]:
    _, moves = legal_part(data_of(game))
    return list(moves)


def _ballot_number(game: pdn.Game) -> int | None:
    from draughts_core.pdn._ballots import ballot_of

    return ballot.number if (ballot := ballot_of(game)) else None


def _labelled(game: pdn.Game) -> pdn.Game:
    with contextlib.suppress(pdn.PdnError):  # a game with a syntax error stays as it was read
        if (number := _ballot_number(game)) and "Ballot" not in game.tags:
            return game.with_tags({"Ballot": str(number)})
    return game


def _print_csv(games: Iterator[pdn.Game]) -> None:
    start_csv()
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["file", "game", "line", "rules", *_CSV_TAGS, "plies", "ballot"])
    for game in games:
        cells = [*_facts(game).values(), *(game.tags.get(name) for name in _CSV_TAGS)]
        writer.writerow([*map(csv_cell, cells), len(_legal_moves_of(game)), _ballot_number(game)])


def _print_json(games: Iterator[pdn.Game], search: Selection) -> None:
    sys.stdout.write('{"games": [')
    for index, game in enumerate(games):
        moves = list(map(str, _legal_moves_of(game)))
        fields = _facts(game) | {
            "tags": dict(game.tags),
            "moves": moves,
            "broken": is_broken(data_of(game)),
        }
        fields["ballot"] = _ballot_number(game)
        sys.stdout.write(f"{',' if index else ''}\n  {json.dumps(fields)}")
    say(f'\n], "summary": {json.dumps(search.totals)}, "lacking": {json.dumps(search.lacking)}}}')
