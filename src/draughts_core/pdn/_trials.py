"""Trying a game under rules that may not be its own."""

import contextlib
from typing import NamedTuple

from draughts_core._api.backend import replay_words
from draughts_core._base.errors import DraughtsError
from draughts_core._core.board import Board
from draughts_core._core.rules import Rules
from draughts_core._core.variants import RULE_SETS
from draughts_core.pdn._record import Record
from draughts_core.pdn._replay import play_line, start_board
from draughts_core.pdn._scanned import PlainGame
from draughts_core.pdn._split import Read

_LONG_ENOUGH = 10  # plies; a shorter game fits other boards by chance


class Trial(NamedTuple):
    """Whether a main line replays to its end, and how many of its moves do."""

    fits: bool
    plies: int


_latest_start = Board()


def usual_start(rules: Rules) -> Board:
    """Return the start of a game, which most games of a file share."""
    global _latest_start
    start = _latest_start
    if start.rules is not rules:
        _latest_start = start = Board(rules)
    return start


def plain_start(game: PlainGame, rules: Rules) -> Board | None:
    """Return the board that a plain game begins with, unless its FEN needs a closer look."""
    _, _, _, fen, _, _ = game.clues
    try:
        return Board.from_fen(fen, rules=rules) if fen else usual_start(rules)
    except DraughtsError:
        return None


def trial(game: Read, rules: Rules) -> Trial:
    """Replay a game's main line."""
    if isinstance(game, PlainGame):
        start = plain_start(game, rules)
        if start and (ending := replay_words(start, game.words)):
            return Trial(True, ending[0])
        game = game.parsed()
    plies = 0
    with contextlib.suppress(DraughtsError):
        for _ in play_line(start_board(rules, game), game.mainline):
            plies += 1
        return Trial(game.source.fatal is None, plies)
    return Trial(False, plies)


def others_that_fit(record: Record, rules: Rules) -> list[Rules]:
    """Return the other rule sets that a whole game is legal in: one for each way to move."""
    found: dict[object, Rules] = {}
    for other in RULE_SETS.values():
        is_near = other._geometry is rules._geometry or len(record.mainline) >= _LONG_ENOUGH
        kind = other._geometry, other._movement
        if is_near and other is not rules and kind not in found and trial(record, other).fits:
            found[kind] = other
    return list(found.values())
