"""The games that the functions on archives are given, and their results as they are listed."""

import warnings
from collections.abc import Iterator

from draughts_core._core.rules import Rules
from draughts_core.pdn._diagnostics import Code
from draughts_core.pdn._game import Game, data_of
from draughts_core.pdn._io import GamesOrFile, games_from, is_file
from draughts_core.pdn._record import GameData
from draughts_core.pdn._results import Result, read_result, write_result


def games_in(source: GamesOrFile, rules: Rules | None = None) -> Iterator[Game]:
    """Pass games on, or read a file and warn if its letters may be wrong.

    The game that holds that diagnostic may never reach the caller.
    """
    games = games_from(source, rules)
    return _with_warnings(games) if is_file(source) else games


def _with_warnings(games: Iterator[Game]) -> Iterator[Game]:
    for game in games:
        data = data_of(game)
        for finding in data.syntax.findings:
            if finding.code in (Code.GUESSED_ENCODING, Code.BAD_ENCODING):
                advice = "pdn.read takes encoding=, and its games serve in place of the file"
                warnings.warn(f"{data.source.place}: {finding.message} ({advice})", stacklevel=2)
        yield game


def result_text(game: GameData, judged: Result) -> str:
    """Write a game's judged result, on the scale that the game uses if it says the same."""
    if not judged.is_known:
        return "0-0" if game.result == "0-0" and not game.other_results else "*"
    rules = game.choice.rules
    if rules is None or read_result(game.result) is judged:
        return game.result
    return write_result(rules, judged.winner(rules))
