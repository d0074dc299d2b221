"""One web page that shows games, and needs no other file.

The games go into it as JSON, with what each move does to the board, so its script knows no rules.
That script, in ``page/``, builds one game's elements at a time, and sets users' text only as text.
"""

import base64
import hashlib
import html
import json
import re
import string
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from typing import Any

from draughts_core import svg
from draughts_core._base.errors import DraughtsError, as_bool, as_int, as_member, require_type
from draughts_core._base.wording import printable
from draughts_core._core.board import Board
from draughts_core._core.compiled import compiled
from draughts_core._core.move import Move
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core.pdn._archive._games import games_in, result_text
from draughts_core.pdn._archive._glyphs import SIGNS, in_words
from draughts_core.pdn._archive._names import players_in, players_in_turn
from draughts_core.pdn._diagnostics import Code, Diagnostic
from draughts_core.pdn._game import Game, data_of
from draughts_core.pdn._io import GamesOrFile
from draughts_core.pdn._node import COMMAND, NAG_OF_STRENGTH, VARIATION, Line, Node, annotations_of
from draughts_core.pdn._numbering import ply_counts
from draughts_core.pdn._record import GameData
from draughts_core.pdn._replay import Effort, certain_line, first_board, judge, main_line, play_line
from draughts_core.pdn._results import Result
from draughts_core.pdn._validate import check_game, main_line_error

_FORCED_WIN = 100  # in men, as a review writes it
_LOST_THE_GAME = "This move lost the game."  # likewise
_COMMAND_WORDS = {"emt": "took", "egt": "time used", "mct": "the clock showed"}
_DOUBTS = (Code.RESULT_MISMATCH, Code.GUESSED_MOVE, Code.MISSING_MOVES)


class _Page:
    """Some games, ready to be written as a page. What games share is held once, in tables."""

    def __init__(self, games: Iterable[Game]) -> None:
        self._rules: dict[tuple[str, Color, int], int] = {}
        self._boards: dict[object, tuple[int, Rules]] = {}
        self._set_ups: dict[tuple[Color, tuple[int, ...]], int] = {}
        self._moves: dict[tuple[str, Move], int] = {}
        self._effort = Effort()  # of the game that is being read
        self._games = [_as_json(self._entry(game)) for game in games]

    def _entry(self, game: Game) -> dict[str, Any]:
        data, rules = data_of(game), game.rules
        check = check_game(data)
        result = judge(data, check.main_line)
        entry: dict[str, Any] = {"tags": dict(data.tags), "result": result_text(data, result)}
        if rules:
            entry["rules"] = self._rule_set(rules)
            entry["players"] = players_in_turn(data.names, rules.first_player)
            entry["ending"] = _ending(result, rules)
        else:
            entry["players"] = players_in(data.names)
        entry |= self._play(data)
        if shown := [each for each in check.findings if each.is_error or each.code in _DOUBTS]:
            entry["faults"] = list(map(_fault_text, data.source.diagnose(shown)))
        if check.is_broken:
            entry["source"] = data.source.text  # some of it may be in no line
            if not check.main_line.fits and (cause := main_line_error(data.record).diagnostic):
                entry["stop"] = _fault_text(cause)
        return entry

    def html(self, title: str, ply: int, bottom: Color | None, numbers: bool) -> str:
        """Return the page, which opens at a ply of its first game."""
        if not self._games:
            raise DraughtsError("a page needs at least one game")
        tables = {
            "rules": [
                {"title": name, "first": first.value, "board": board}
                for name, first, board in self._rules
            ],
            "boards": [_drawing(rules) for _, rules in self._boards.values()],
            # The squares of each kind of piece are in the order of the stencils.
            "setUps": [(turn.value, list(map(_squares_in, sets))) for turn, sets in self._set_ups],
            "moves": [(text, m.path, m.captured, int(m.crowns)) for text, m in self._moves],
            "view": {"ply": ply, "bottom": bottom and bottom.value, "numbers": numbers},
        }
        style, script = _asset("page.css"), _asset("search.js") + _asset("page.js")
        return string.Template(_asset("page.html")).substitute(
            title=html.escape(printable(title)),
            policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}",
            style=style,
            script=script,
            tables=_as_json(tables),
            games="[" + ",\n".join(self._games) + "]",
        )

    def _rule_set(self, rules: Rules) -> int:
        look = compiled(rules).geometry, compiled(rules).notation.algebraic
        board, _ = self._boards.setdefault(look, (len(self._boards), rules))
        key = compiled(rules).title, rules.first_player, board
        return self._rules.setdefault(key, len(self._rules))

    def _play(self, data: GameData) -> dict[str, Any]:
        if data.is_bare and not data.fen:  # this spares building its tree
            start, moves, is_whole, _ = main_line(data)
            if start and is_whole:
                return {"start": self._set_up(start), "line": list(map(self._move, moves))}
        record = data.record
        start, self._effort = first_board(record), Effort()
        return {
            "start": self._set_up(start) if start else None,
            "before": _texts([*record.line_comments, *record.comments]),
            "line": list(self._line(start, certain_line(record), record.ply_counts(), 0, None)),
        }

    def _line(
        self,
        board: Board | None,
        line: Line,
        counts: Iterable[int],
        expected: int,
        effort: Effort | None,
    ) -> Iterator[int | dict[str, Any]]:
        """Yield a move's number in the table, or an object where there is more to say."""
        plies = play_line(board, line, effort) if board else iter(())
        for node, count in zip(line, counts, strict=False):
            entry = self._notes(node, board, count)
            try:
                move, after, _ = next(plies, (None, None, False))
            except DraughtsError as error:  # the rest of the line is then only text
                move, after, entry["fault"] = None, None, str(error)
            if count != expected:
                entry["count"] = count
            if after is None:
                yield entry | {"text": node.text}
            elif move is None:
                yield entry | {"setUp": self._set_up(after)}
            else:
                yield entry | {"move": self._move(move)} if entry else self._move(move)
            board, expected = after, count + 1

    def _notes(self, node: Node, board: Board | None, count: int) -> dict[str, Any]:
        if not (node.nags or node.strength or node.starting_comments or annotations_of(node)):
            return {}
        score, clock = _score(node), node.clock()
        shown = [] if score is None else ["eval"]  # in the graph, and beside the player
        if clock is not None:
            shown += ["clk", "clkms", "clock"]
        after: list[object] = []
        for kind, part in annotations_of(node):
            if kind == VARIATION:
                counts = ply_counts(part, count, board.rules.first_player if board else None)
                after.append(list(self._line(board, part, counts, count, self._effort)))
            else:
                after += _texts([re.sub(COMMAND, "", part)])
        marks = [SIGNS[nag] for nag in node.nags if nag in NAG_OF_STRENGTH.values()]
        mark = node.strength or (marks[0] if marks else "")
        signs = (SIGNS[nag] for nag in node.nags if nag in SIGNS)
        glyphs = (in_words(nag) for nag in node.nags if nag not in SIGNS)
        commands = (each for each in node.commands().items() if each[0] not in shown)
        notes = {
            "mark": mark,
            "signs": " ".join(sign for sign in signs if sign != mark),
            "lost": _LOST_THE_GAME in " ".join(" ".join(node.comments).split()) or None,
            "facts": [_command_text(*each) for each in commands],
            "score": score,
            "clock": clock,
            "before": _texts(node.starting_comments),
            "after": [*(f"{words}." for words in glyphs if words), *after],
        }
        return {name: value for name, value in notes.items() if value not in (None, "", [])}

    def _move(self, move: Move) -> int:
        return self._moves.setdefault((str(move), move), len(self._moves))

    def _set_up(self, board: Board) -> int:
        key = board.turn, board.bitboards()
        return self._set_ups.setdefault(key, len(self._set_ups))


def _squares_in(bitboard: int) -> list[int]:
    return [at + 1 for at in range(bitboard.bit_length()) if bitboard >> at & 1]


def _drawing(rules: Rules) -> dict[str, Any]:
    return {
        "names": {square: rules.square_name(square) for square in rules.squares},
        "views": {color.value: svg.stencils(rules, color) for color in Color},
    }


def to_html(
    games: GamesOrFile,
    *,
    title: str = "Games",
    ply: int = 0,
    bottom: Color | str | None = None,
    numbers: bool = False,
) -> str:
    """Return one web page on which some games can be replayed, as ``show`` writes it.

    :param games: a game or many, or what :func:`read` takes. There must be at least one.
    :param ply: where in its first game the page opens.
    :param bottom: the side at the bottom of the board; None is the one that moves first.
    :param numbers: whether the squares are named at first.
    """
    require_type("title", title, str)
    ply, numbers = as_int("ply", ply, 0, sys.maxsize), as_bool("numbers", numbers)
    side = None if bottom is None else as_member("bottom", bottom, Color)
    return _Page(games_in(games)).html(title, ply, side, numbers)


def _fault_text(fault: Diagnostic) -> str:
    return f"Line {fault.line}, {fault.message}"


def _ending(result: Result, rules: Rules) -> str:
    """Say a result in words, since 1-0 is Black's win in some games and White's in others."""
    if winner := result.winner(rules):
        return f"{winner} won"
    return "Draw" if result is Result.DRAW else ""


def _score(node: Node) -> float | None:
    """Read ``[%eval 0.35]``, which may add a depth, or ``[%eval #-3]`` for a forced win."""
    text = node.commands().get("eval", "")
    if re.fullmatch("#[+-]?[0-9]+(,[0-9]+)?", text):
        return -_FORCED_WIN if "-" in text else _FORCED_WIN
    # Only a decimal point shows that a comma before the depth is not a decimal one.
    match = re.fullmatch(r"([+-]?[0-9]{1,9})(?:(\.[0-9]+)(?:,[0-9]+)?)?", text)
    return float(match[1] + (match[2] or "")) if match else None


def _command_text(name: str, value: str) -> str:
    return f"{_COMMAND_WORDS.get(name, name)} {value.strip()}".rstrip()


def _texts(comments: Sequence[str]) -> list[str]:
    return list(filter(None, map(_text, comments)))


def _text(comment: str) -> str:
    """Return a comment with its paragraphs, but without the breaks that only wrap its lines."""
    text = re.sub(COMMAND, lambda command: f"({_command_text(*command.groups())})", comment)
    text = "\n".join(line.strip() for line in text.strip().splitlines())
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?<![.!?:\n])\n(?!\n)", " ", text))


def _as_json(value: object) -> str:
    """With no ``<`` in it, no text can end the element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _asset(name: str) -> str:
    return (resources.files("draughts_core.pdn._archive") / "page" / name).read_text("utf-8")


def _digest(text: str) -> str:
    """Name a style or a script for the page's policy, which lets nothing else run or load."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
