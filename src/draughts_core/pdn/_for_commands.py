"""What the commands need beyond the public names. They import nothing else that is private."""

from typing import Literal, NamedTuple

from draughts_core._core.board.board import Board
from draughts_core._core.game.move import Move
from draughts_core.pdn._files import at_least_one, texts_of
from draughts_core.pdn._game import Game
from draughts_core.pdn._model.diagnostics import Code, Diagnostic
from draughts_core.pdn._model.node import Node, rewritten

__all__ = [
    "CODES",
    "Remark",
    "at_least_one",
    "in_full",
    "is_guessed",
    "replay_to",
    "review",
    "texts_of",
]

CODES = tuple(code.label for code in Code)

_NO_RULES = (Code.UNSUPPORTED_RULES, Code.RULES_NEEDED)
_AROUND = 50

Verdict = Literal["valid", "invalid", "not_replayed"]


class Remark(NamedTuple):
    """A diagnostic, with the text of its line on either side of it, and its position."""

    diagnostic: Diagnostic
    before: str
    after: str
    board: Board | None


def review(game: Game, *, strict: bool) -> tuple[Verdict, list[Remark]]:
    """Check a game."""
    if not (findings := game._findings(strict=strict)):
        return "valid", []
    excerpt = game._excerpt
    text = excerpt.text or ""
    remarks = [
        Remark(
            diagnostic,
            text[max(at - _AROUND, 0) : at].rpartition("\n")[2],
            text[at : at + _AROUND].partition("\n")[0],
            board,
        )
        for (_, _, at, board), diagnostic in zip(findings, excerpt.diagnose(findings), strict=True)
    ]
    errors = [finding.code for finding in findings if finding.is_error]
    broken = any(code not in _NO_RULES for code in errors)
    return "invalid" if broken else "not_replayed" if errors else "valid", remarks


def replay_to(game: Game, wanted: int | None) -> tuple[int, Move | None, Board]:
    """Go some plies into a game, even if it goes wrong later: their number, last move and board."""
    steps = game._replay()
    plies, (last, board) = 0, next(steps)
    while plies != wanted and (step := next(steps, None)):
        plies, last, board = plies + (step[0] is not None), step[0] or last, step[1]
    return plies, last, board


def is_guessed(game: Game) -> bool:
    """Tell whether the encoding of a game's file has been guessed, up to this game."""
    return game._excerpt.is_guessed


def in_full(node: Node, move: Move) -> Node:
    """Return a node whose text is a move's whole path, so that it needs no later move."""
    return rewritten(node, str(move), node.variations)
