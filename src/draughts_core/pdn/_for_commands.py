"""What the commands need beyond the public names. They import nothing else that is private."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from draughts_core._base.wording import quoted
from draughts_core._core.board.board import Board
from draughts_core._core.game.move import Move
from draughts_core.pdn._files import at_least_one
from draughts_core.pdn._game import Game
from draughts_core.pdn._model.diagnostics import Code, Diagnostic, PdnError
from draughts_core.pdn._model.node import Node, rewritten
from draughts_core.pdn._replay.checks import examine
from draughts_core.pdn._write.writer import write_games

__all__ = ["CODES", "Remark", "at_least_one", "in_full", "replay_to", "review", "texts_of"]

CODES = tuple(code.label for code in Code)

_NO_RULES = (Code.UNSUPPORTED_RULES, Code.RULES_NEEDED)
_AROUND = 50
# Western words seldom have three accents in a row, but a misread alphabet has little else.
_GARBLED = re.compile("[\xc0-\xff]{3,}")

Verdict = Literal["valid", "invalid", "not_replayed"]


class Remark(NamedTuple):
    """A diagnostic, with the text of its line on either side of it, and its position."""

    diagnostic: Diagnostic
    before: str
    after: str
    board: Board | None


def review(game: Game, *, strict: bool) -> tuple[Verdict, list[Remark]]:
    """Check a game."""
    record = game._record
    findings, text = examine(record, strict=strict), record.source.excerpt.text or ""
    remarks = [
        Remark(
            diagnostic,
            text[max(at - _AROUND, 0) : at].rpartition("\n")[2],
            text[at : at + _AROUND].partition("\n")[0],
            board,
        )
        for (_, _, at, board), diagnostic in zip(findings, record.diagnose(findings), strict=True)
    ]
    errors = [finding.code for finding in findings if finding.is_error]
    broken = any(code not in _NO_RULES for code in errors)
    return "invalid" if broken else "not_replayed" if errors else "valid", remarks


def texts_of(games: Iterable[Game], *, replaces: bool) -> Iterator[str]:
    """Yield the games as PDN. If they are to replace their file, its encoding must be sure."""
    return write_games(game._record for game in (_surely_read(games) if replaces else games))


def _surely_read(games: Iterable[Game]) -> Iterator[Game]:
    guessed = False
    for game in games:
        excerpt = game._record.source.excerpt
        guessed = guessed or excerpt.guessed_encoding == "cp1252"
        if guessed and (word := _GARBLED.search(excerpt.text or "")):
            raise PdnError(f"{quoted(word[0])} looks misread as cp1252; give --encoding")
        yield game


def replay_to(game: Game, plies: int | None) -> tuple[tuple[Move, ...], tuple[Board, ...]]:
    """Return a game's first moves and boards, even if it goes wrong later."""
    return game._replay(plies)


def in_full(node: Node, move: Move) -> Node:
    """Return a node whose text is a move's whole path, so that it needs no later move."""
    return rewritten(node, str(move), node.variations)
