"""Sum PDN files up: each player's record, or the moves that were played in a position."""

import argparse
import csv
import json
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

from draughts_core import ENGLISH, RULE_SETS, Board, DraughtsError, Rules, pdn
from draughts_core._base.wording import counted, format_table, printable
from draughts_core._core.compiled import compiled
from draughts_core._core.rules import rules_to_text
from draughts_core.cli._options import add_reading, given_rules
from draughts_core.cli._selection import Selection, add_conditions
from draughts_core.cli._terminal import csv_cell, say, start_csv
from draughts_core.pdn._replay import play_line
from draughts_core.pdn._search import written_line
from draughts_core.pdn._statistics import (
    Continuations,
    Players,
    Result,
    Tally,
    has_guessed_rules,
    judge,
)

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
    tables: _Tables = _MoveTables(options) if options.next else _PlayerTables()
    # With --next these two name the position, which a game may reach by other moves.
    conditions: dict[str, Any] = vars(options) | ({"moves": [], "fen": []} if options.next else {})
    selection = Selection(argparse.Namespace(**conditions), count_broken=False)
    for game in selection.found():
        if game.rules is None:
            tables.notes["no_rules"] += 1
        else:
            tables.add(game, game.rules)
    tables.finish()
    if options.json:
        _print_json(tables, selection)
    elif options.csv:
        _print_csv(tables)
    else:
        _print_text(tables)
    sys.stdout.flush()
    say(selection.summary(), sys.stderr)
    for key, words in _NOTES.items():
        if tables.notes[key]:
            say(f"{counted(tables.notes[key], 'game')} {words}", sys.stderr)
    return selection.status


class _Tables:
    """A table for each rule set, since results in different games do not add up."""

    #: The CSV's columns between the rules and the numbers. The last names a row.
    columns: tuple[str, ...]

    def __init__(self) -> None:
        self.games: Counter[Rules] = Counter()
        self.notes = dict.fromkeys(_NOTES, 0)

    def add(self, game: pdn.Game, rules: Rules) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        raise NotImplementedError

    def heading(self, rules: Rules) -> str:
        games = counted(self.games[rules], "game")
        return f"{rules_to_text(rules)}: {games}, where 1-0 is a win for {rules.first_player}"

    def rows(self, rules: Rules) -> Iterator[dict[str, Any]]:
        raise NotImplementedError

    def rule_sets(self) -> list[Rules]:
        return [rules for rules, _ in self.games.most_common()]

    def all_rows(self) -> Iterator[dict[str, Any]]:
        for rules in self.rule_sets():
            name = rules_to_text(rules)  # house rules leave rules.name as it was
            yield from ({"rules": name} | row for row in self.rows(rules))

    def _count(self, game: pdn.Game, rules: Rules) -> Result:
        result, is_broken = judge(game)
        self.games[rules] += 1
        if is_broken:
            self.notes["broken"] += 1
        if result in (Result.UNFINISHED, Result.UNCLEAR):
            self.notes[result.name.lower()] += 1
        if has_guessed_rules(game):
            self.notes["guessed_rules"] += 1
        return result


class _PlayerTables(_Tables):
    columns = ("player",)

    def __init__(self) -> None:
        super().__init__()
        self._players: dict[Rules, Players] = {}

    def add(self, game: pdn.Game, rules: Rules) -> None:
        if rules not in self._players:
            self._players[rules] = Players(rules)
        self._players[rules].add(game, self._count(game, rules))

    def finish(self) -> None:
        for players in self._players.values():
            self.notes["nameless"] += players.nameless
            self.notes["against_self"] += players.against_self

    def rows(self, rules: Rules) -> Iterator[dict[str, Any]]:
        for spellings, tally in self._players[rules].records():
            yield {"player": spellings[0], "spellings": spellings} | _numbers(tally)


class _MoveTables(_Tables):
    columns = ("fen", "move")

    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__()
        if len(options.fen) > 1 or len(options.moves) > 1:
            raise DraughtsError("--next looks at one position; give --fen and --moves once each")
        self._given = given_rules(options)
        self._fen: str | None = options.fen[0] if options.fen else None
        self._line = written_line(options.moves[0]) if options.moves else ()
        self._books: dict[Rules, Continuations] = {}
        self._refusals: dict[Rules, DraughtsError] = {}

    def add(self, game: pdn.Game, rules: Rules) -> None:
        book = self._books.get(rules) or self._open(rules)
        if book and (move := book.move_in(game)):
            book.add(move, self._count(game, rules), rules.first_player)
        else:
            self.notes["not_reached"] += 1

    def finish(self) -> None:
        """Raise if the position makes sense under none of the games' rules."""
        if not (self._books or self._refusals):  # no game told them
            for rules in (self._given or ENGLISH, *RULE_SETS.values()):
                self._open(rules)
        if not self._books:
            rules, cause = next(iter(self._refusals.items()))
            raise DraughtsError(
                f"--next finds no such position in {compiled(rules).title}: {cause}"
            )

    def heading(self, rules: Rules) -> str:
        return f"{super().heading(rules)}; results for {self._books[rules].board.turn}, who moves"

    def rows(self, rules: Rules) -> Iterator[dict[str, Any]]:
        book = self._books[rules]
        for row in book.rows():
            tally = Tally(row.games, row.wins, row.draws, row.losses)
            yield {"fen": book.board.fen(), "move": str(row.move)} | _numbers(tally)

    def _open(self, rules: Rules) -> Continuations | None:
        if rules in self._refusals:
            return None
        try:
            start = Board(rules) if self._fen is None else Board.from_fen(self._fen, rules=rules)
            boards = [start, *(after for _, after, _ in play_line(start, self._line))]
        except DraughtsError as cause:
            self._refusals[rules] = cause
            return None
        return self._books.setdefault(rules, Continuations(boards[-1]))


def _numbers(tally: Tally) -> dict[str, Any]:
    known = tally.wins + tally.draws + tally.losses
    score = round(100 * (tally.wins + tally.draws / 2) / known, 1) if known else None
    return tally._asdict() | {"unknown": tally.games - known, "score": score}


def _print_json(tables: _Tables, selection: Selection) -> None:
    rows = ",".join(f"\n  {json.dumps(row)}" for row in tables.all_rows())
    summary = selection.totals | {"counted": tables.games.total()} | tables.notes
    ending = f'"summary": {json.dumps(summary)}, "lacking": {json.dumps(selection.lacking)}'
    say(f'{{"version": {_JSON_VERSION}, "{tables.columns[-1]}s": [{rows}\n], {ending}}}')


def _print_csv(tables: _Tables) -> None:
    start_csv()
    columns = ("rules", *tables.columns, *_NUMBERS)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([csv_cell(row[name]) for name in columns] for row in tables.all_rows())


def _print_text(tables: _Tables) -> None:
    texts, label = [], tables.columns[-1]
    for rules in tables.rule_sets():
        cells = [[label, *_NUMBERS]]
        for row in tables.rows(rules):
            score = "-" if row["score"] is None else f"{row['score']:.1f}%"
            counts = (f"{row[name]:,}" for name in _NUMBERS[:-1])
            cells.append([printable(" ".join(row[label].split())), *counts, score])
        lines = format_table(cells) if len(cells) > 1 else []
        texts.append("\n".join([printable(tables.heading(rules)), *lines]))
    if texts:
        say("\n\n".join(texts))
