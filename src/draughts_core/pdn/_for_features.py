"""What the commands and the other features need beyond the public names, and all they may use."""

import contextlib
from typing import IO, Literal, NamedTuple

from draughts_core._base.errors import DraughtsError
from draughts_core._core.board import Board
from draughts_core._core.move import Move
from draughts_core.pdn import _validate as checks
from draughts_core.pdn._as_read import as_read
from draughts_core.pdn._decode import decode
from draughts_core.pdn._diagnostics import Code, Diagnostic, Finding
from draughts_core.pdn._files import ZIP, files_in, kind_by_name, kind_of, members, packing
from draughts_core.pdn._game import Game, make_game
from draughts_core.pdn._io import at_least_one, games_from, games_in, texts_of
from draughts_core.pdn._node import Line, Node
from draughts_core.pdn._reader import PlainGame
from draughts_core.pdn._validate import examine_plain

__all__ = [
    "CODES",
    "ZIP",
    "Remark",
    "as_read",
    "at_least_one",
    "ballot_number",
    "examined",
    "files_in",
    "fixed",
    "games_from",
    "games_in",
    "is_broken",
    "is_guessed",
    "kind_by_name",
    "kind_of",
    "legal_part",
    "members",
    "packing",
    "place_of",
    "replay_to",
    "review",
    "text_in",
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
            text[max(finding.offset - _AROUND, 0) : finding.offset].rpartition("\n")[2],
            text[finding.offset : finding.offset + _AROUND].partition("\n")[0],
            finding.board,
        )
        for finding, diagnostic in zip(findings, excerpt.diagnose(findings), strict=True)
    ]
    errors = [finding.code for finding in findings if finding.is_error]
    broken = any(code not in _NO_RULES for code in errors)
    return "invalid" if broken else "not_replayed" if errors else "valid", remarks


def examined(game: Game) -> Game:
    """Return a game that is checked and written with one replay in Python, and not two."""
    if isinstance(game._held, PlainGame) and examine_plain(game._held) is not None:
        return game  # the kernel checks it
    return game if game._record.known() else make_game(checks.examined(game._record))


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


def is_broken(game: Game) -> bool:
    """Tell whether a game has an error, without looking for what was meant."""
    findings = game._findings(strict=False, suggest=False)
    return bool(findings) and any(finding.is_error for finding in findings)


def legal_part(game: Game) -> tuple[Move, ...]:
    """Return the main line as far as it can be played."""
    return tuple(game._legal_part()[1])


def ballot_number(game: Game) -> int | None:
    """Return the number of a game's three-move opening."""
    from draughts_core.pdn._ballots import ballot_of

    return ballot.number if (ballot := ballot_of(game)) else None


def place_of(game: Game) -> tuple[str, int, int]:
    """Return a game's file, its number there, and its first line."""
    excerpt = game._excerpt
    return excerpt.file or "", excerpt.number, excerpt.line


def text_in(file: IO[bytes], encoding: str | None) -> str:
    """Return all of a file's text, as the reader sees it."""
    return "".join(piece for piece in decode(file, encoding) if isinstance(piece, str))


def fixed(game: Game) -> tuple[Game, list[Diagnostic]]:
    """Apply a game's suggestions, and keep what was written in comments. Also return them."""
    applied: list[Diagnostic] = []
    findings = [finding for finding in game._findings(strict=False) if finding.suggestion]
    places = list(game._excerpt.diagnose(findings))
    for finding, diagnostic in sorted(zip(findings, places, strict=True), key=_depth):
        path, meant = finding.suggestion_path, diagnostic.suggestion
        assert meant is not None
        with contextlib.suppress(DraughtsError):  # an earlier change may have undone its ground
            node = _node_at(game.mainline, path).replace(text=meant.meant)
            game = game.with_node(path, node).with_comment(path, f"Written as {meant.written}")
            applied.append(diagnostic)
    return game, applied


def _depth(pair: tuple[Finding, Diagnostic]) -> int:
    return len(pair[0].suggestion_path)


def _node_at(line: Line, path: tuple[int, ...]) -> Node:
    node = line[path[0]]
    return _node_at(node.variations[path[1]], path[2:]) if path[1:] else node
