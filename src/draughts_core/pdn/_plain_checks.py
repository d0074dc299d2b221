"""Telling quickly that a plain game is sound. Any doubt sends it to the checks in checks.py."""

import functools

from draughts_core._api.backend import replay_words
from draughts_core._core.rules import Rules
from draughts_core.pdn._diagnostics import Code, Finding
from draughts_core.pdn._results import DECIDED, same_result, standard_result, winner_of
from draughts_core.pdn._scanned import PlainGame
from draughts_core.pdn._tag_checks import date_fault, too_many_pieces
from draughts_core.pdn._tags import says_nothing
from draughts_core.pdn._trials import plain_start


def examine_plain(game: PlainGame) -> list[Finding] | None:
    """Return the findings of a game that has none but for the guess at its rules, or else None."""
    (rules, doubts, _, _, _), (_, _, _, fen, _, _) = game.choice, game.clues
    if rules is None or not (start := plain_start(game, rules)):
        return None
    if not (ending := replay_words(start, game.words)):
        return None
    (plies, winner), (result, date, ply_count, terminator, _, first_move) = ending, game.facts
    if not (_is_sound_date(date) and results_agree(result, terminator)):
        return None
    if winner is not None and not _may_win(rules, winner, game.result()):
        return None
    if (ply_count and ply_count != str(plies)) or (fen and too_many_pieces(start)):
        return None
    if not doubts:
        return []
    (code, message, tag), *others = doubts
    return None if tag or others or not plies else [Finding(code, message, first_move)]


@functools.lru_cache(maxsize=4096)
def _is_sound_date(date: str) -> bool:
    fault = date_fault(date.strip())
    return fault is None or fault[0] is Code.DATE_FORMAT


@functools.lru_cache(maxsize=256)
def results_agree(result: str, terminator: str) -> bool:
    """Tell whether a Result tag and a terminator can both be true."""
    if says_nothing(result):
        return True
    tagged = standard_result(result)
    return bool(
        tagged and (terminator == "*" or same_result(tagged, standard_result(terminator) or ""))
    )


def _may_win(rules: Rules, side: int, claimed: str) -> bool:
    return claimed not in DECIDED or winner_of(rules, claimed) is rules._geometry.colors[side]
