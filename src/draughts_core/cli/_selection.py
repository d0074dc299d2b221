"""The games of some files that meet the conditions on a command line."""

import argparse
import sys
from collections.abc import Iterable, Iterator

from draughts_core import pdn
from draughts_core._base.wording import counted, printable, quoted
from draughts_core.cli._inputs import Input, files_in, is_output
from draughts_core.cli._options import given_rules
from draughts_core.cli._terminal import BAD_CALL, FAULTS, OK, complain, say
from draughts_core.pdn._game import data_of, source_of
from draughts_core.pdn._search import (
    blind_spots,
    by_opening,
    by_position,
    have_same_players,
    result_in,
)
from draughts_core.pdn._tags import same_result
from draughts_core.pdn._validate import is_broken

_CONDITIONS = {
    "player": ("NAME", "the starts of words in one player's name, in any order, case and accents"),
    "date": ("DATE", "1985, 1985.03.17, or a range such as 1980..1989"),
    "result": ("RESULT", "on either scale, or white, black or draw"),
    "moves": ("MOVES", "the opening, such as '11-15 23-19'"),
    "fen": ("FEN", "a position that some line reaches"),
    "material": ("PIECES", "kings and men that some line reaches, such as 3Kv2K or 1K2Mv3M"),
    "ballot": ("BALLOT", "an English three-move opening, by number, name or status"),
}
_LACKING = {
    "player": "a player's name",
    "date": "a date",
    "exact date": "a date exact enough to tell",
    "result": "a result",
    "clear result": "a clear result",
}
# These may make sense only under the rules that the command is given.
_ON_A_BOARD = {"moves": by_opening, "fen": by_position}


def add_conditions(parser: argparse.ArgumentParser) -> None:
    """Declare the files, and the conditions on their games."""
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, a folder, or -")
    for name, (metavar, meaning) in _CONDITIONS.items():
        parser.add_argument(f"--{name}", action="append", default=[], metavar=metavar, help=meaning)
    parser.add_argument(
        "--tag", action="append", type=_tag, default=[], metavar="NAME=TEXT", help="text in a tag"
    )
    parser.add_argument("--unique", action="store_true", help="drop games that repeat another")
    parser.add_argument(
        "--same-players", action="store_true", help="as --unique, but only with the same players"
    )


def _tag(text: str) -> dict[str, str]:
    name, sign, value = text.partition("=")
    if not (name.strip() and sign):
        raise argparse.ArgumentTypeError(f"{quoted(text)} is not like Event=Open")
    return {name.strip(): value}


class Selection:
    """Reads the files, picks the games that meet the conditions, and keeps count.

    :param count_broken: False spares a replay to a caller that checks the games itself.
    """

    def __init__(self, options: argparse.Namespace, *, count_broken: bool = True) -> None:
        self._options, self._count_broken = options, count_broken
        self.totals = dict.fromkeys(("files", "games", "found", "broken", "repeats"), 0)
        self._blind_spots = blind_spots(
            player=bool(options.player),
            dates=options.date,
            result=bool(options.result),
            tags=[name for tags in options.tag for name in tags],
        )
        self.lacking = dict.fromkeys(self._blind_spots, 0)
        self.status = OK

    def found(self) -> Iterator[pdn.Game]:
        """Yield the games that meet every condition. One that makes no sense raises at once."""
        options = self._options
        games: Iterable[pdn.Game] = self._games()
        for tags in options.tag:
            games = pdn.find(games, tags=tags)
        for name in _CONDITIONS:
            for text in getattr(options, name):
                if name in _ON_A_BOARD:
                    games = filter(_ON_A_BOARD[name](text, given_rules(options)), games)
                else:
                    games = pdn.find(games, **{name: text})
        if options.unique or options.same_players:
            games = self._without_repeats(games)
        return self._counted(games)

    def _games(self) -> Iterator[pdn.Game]:
        pending = list(reversed(self._options.files))
        while pending:
            try:
                name, *others = files_in(pending.pop())
                pending += reversed(others)
                if not is_output(name, None):
                    yield from self._games_in(name)
                elif name in self._options.files:  # in a folder it is just the new file
                    complain(f"{name} is not read, as it is the output too")
                    self.status = BAD_CALL
            except OSError as error:
                complain(error)
                self.status = BAD_CALL

    def _games_in(self, name: str) -> Iterator[pdn.Game]:
        totals = self.totals
        for label, games in Input(name, self._options).parts():
            totals["files"] += 1
            try:
                for game in games:
                    totals["games"] += 1
                    totals["broken"] += self._count_broken and is_broken(data_of(game))
                    for what, lacks in self._blind_spots.items():
                        self.lacking[what] += lacks(game)
                    yield game
            except pdn.PdnError as error:
                complain(f"{label}: {error}")
                self.status = max(self.status, FAULTS)

    def _without_repeats(self, games: Iterable[pdn.Game]) -> list[pdn.Game]:
        self.totals |= {"other_players": 0, "result_conflicts": 0}
        copies: dict[int, list[pdn.Game]] = {}

        def note(dropped: pdn.Game, kept: pdn.Game) -> None:
            copies.setdefault(id(kept), [kept]).append(dropped)
            self._note_repeat(dropped, kept)

        left = pdn.unique(games, same_players=self._options.same_players, on_repeat=note)
        for group in copies.values():
            self._compare_results(group)
        return left

    def _note_repeat(self, dropped: pdn.Game, kept: pdn.Game) -> None:
        self.totals["repeats"] += 1
        text = f"{source_of(dropped).place} is dropped, as it repeats {source_of(kept).place}"
        if not have_same_players(dropped, kept):
            self.totals["other_players"] += 1
            text += ", between other players"
        if result_in(dropped) and not result_in(kept):
            text += f", which lacks its result, {result_in(dropped)}"
        say(printable(text), sys.stderr)

    def _compare_results(self, copies: list[pdn.Game]) -> None:
        """The copy that is kept may have no result, and the others still disagree."""
        finished = [game for game in copies if result_in(game)]
        for game in finished[1:]:
            result, first = result_in(game), result_in(finished[0])
            if not same_result(result, first):
                self.totals["result_conflicts"] += 1
                here, there = source_of(game).place, source_of(finished[0]).place
                text = f"{here} has {result}, but {there} has {first}"
                say(printable(f"copies disagree on the result: {text}"), sys.stderr)

    def _counted(self, games: Iterable[pdn.Game]) -> Iterator[pdn.Game]:
        for game in games:
            self.totals["found"] += 1
            yield game

    def summary(self) -> str:
        """Say how many games were found, and what the conditions could not judge."""
        totals = self.totals
        text = f"{totals['found']:,} of {counted(totals['games'], 'game')}"
        text += f" in {counted(totals['files'], 'file')}"
        if self._options.unique or self._options.same_players:
            text += f"; {counted(totals['repeats'], 'repeat')} dropped"
        if others := totals.get("other_players"):
            text += f", {others:,} of them between other players (see --same-players)"
        if conflicts := totals.get("result_conflicts"):
            text += f"; {conflicts:,} with a different result"
        if totals["broken"]:
            text += f"; {totals['broken']:,} broken, and searched as far as legal"
        for what, number in self.lacking.items():
            if number:
                verb = "lacks" if number == 1 else "lack"
                text += f"; {counted(number, 'game')} {verb} {_LACKING.get(what, f'the {what}')}"
        return printable(text)
