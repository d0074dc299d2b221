"""The second stage of reading: the tokens of one game, and where that game ends.

Whatever is left open ends where the next game starts, so a fault stays in its own game.
"""

import re
from typing import Literal, NamedTuple, TypeAlias, cast

from draughts_core.pdn import _grammar as g

Kind: TypeAlias = Literal[
    "tag",
    "damaged_tag",
    "run",
    "move",
    "unknown_move",
    "damaged_move",
    "set_up",
    "number",
    "strength",
    "forced",
    "nag",
    "comment",
    "unclosed_comment",
    "line_comment",
    "prose",
    "text",
    "open",
    "close",
    "stray_brace",
    "inner_result",
    "terminator",
    "end",
]

_GLANCE = 200  # how far a guess about a line looks, so that a file of one line stays linear
_MOVE_KINDS = ("run", "move", "unknown_move", "set_up")

_BLANKS = re.compile(f"{g.BLANK}*+")
_TAG = re.compile(g.TAG)
_GAME_START = re.compile(g.GAME_START)
_BRACE = re.compile("[{}]")
_PROSE_LIMIT = re.compile(rf"[(){{}}]|{g.GAME_START}")
_ANY_MOVE = re.compile(rf"(?<![^\s.(*]){g.MOVE}")
_WORD = re.compile(rf"{g.LETTER}{{3}}")
_LETTERS = re.compile(g.LETTER)
_ONLY_WORDS = (
    rf"[^\S\n]++{_WORD.pattern}(?![^\n]{{0,{_GLANCE}}}?\s(?<!\n)(?:{g.MOVE}|{g.TERMINATOR}))"
)
_STARTS_MOVES = re.compile(
    rf"{g.NUMBER}[\s.]*+(?:{g.MOVE}|[{{(/])|(?:[0-9]++\)?\s++)?{g.MOVE}(?!{_ONLY_WORDS})|{g.SET_UP}"
)
_TITLE = re.compile(rf"(?:(?!{g.TAG_START}|(?<!\S){g.FIRST_NUMBER}\s*+{g.MOVE})[^\n{{])++")
_LINE_END = re.compile(rf"\n|{g.TAG_START}|(?<!\S){g.TERMINATOR}")
_REST_OF_TEXT = re.compile(rf"(?:(?!(?<!\S){g.TERMINATOR})[^\n{{}}\[])*+")
_HEADING = re.compile(rf"(?<=\n\n){g.LETTER}{{2}}[^\n{{}}\[]*+(?=\n\s*+{g.TAG_START})")
_ENDS_GAME = re.compile(rf"{g.BLANK}*+(?:\Z|{g.TAG_START}|{g.FIRST_NUMBER})")
_MORE_MOVES = re.compile(
    rf"(?:\s|\{{[^{{}}]*+\}})*+(?!{g.FIRST_NUMBER})(?:{g.NUMBER}|{g.MOVE}|[()])"
)


class Token(NamedTuple):
    """A stretch of the text, and what it is."""

    kind: Kind
    start: int
    end: int
    name: str = ""  # this and the value belong to a tag
    value: str = ""


class Scanner:
    """Scans the game that starts at an offset."""

    def __init__(self, text: str, start: int, *, final: bool) -> None:
        self._text, self._start = text, start
        self._final = final  # whether the file ends with this text
        self._at = start
        self._open: list[int] = []  # the index of each open parenthesis's token
        self._not_prose: set[int] = set()
        self.tokens: list[Token] = []
        #: How far the text was looked at. Near its end, more text could change the result.
        self.reach = start

        self._scan_between_games(after_game=False)
        #: Whether there is a game here at all.
        self.has_game = self._at < len(text)
        if self._scan_game():
            self._scan_trailer()
        self.end = self._at
        self.reach = max(self.reach, self.end)

    def _add(self, kind: Kind, start: int, end: int) -> None:
        self.tokens.append(Token(kind, start, end))
        self._at = end

    def _scan_between_games(self, *, after_game: bool) -> None:
        """Take the comments and text that stand before a game's first tag or move."""
        text, commented = self._text, False
        while self._at - self._start <= g.MAX_GAME_SIZE:
            before = self._at
            at = self._at = skip_blanks(text, before)
            after_game = after_game and "\n" not in text[before:at]
            if at == len(text) or _TAG.match(text, at):
                return
            token = _token_at(text, at)
            if token.kind == "comment":
                kind, end = self._comment(token.start)
                if kind != "comment" and _ANY_MOVE.search(text, at, end):
                    return
                commented = commented or (kind == "comment" and not after_game)
                self._add(kind if kind == "comment" else "text", token.start, end)
            elif token.kind == "line_comment":
                self._add(token.kind, token.start, token.end)
            elif token.kind == "terminator" and commented:
                return
            elif token.kind == "terminator":  # alone it makes no game, and a star says nothing
                self._add("number" if text[at : token.end] == "*" else "text", at, token.end)
            elif title := self._title(at):
                self._add("text", at, title.end())
            else:
                return

    def _title(self, at: int) -> re.Match[str] | None:
        text = self._text
        if _STARTS_MOVES.match(text, at) or _odd_tag(text, at):
            return None
        glance = _TITLE.match(text, at, at + _GLANCE)
        start_of_line = re.split(g.TERMINATOR, glance[0])[0] if glance else ""
        if _ANY_MOVE.search(start_of_line) and not _WORD.search(start_of_line):
            return None  # moves, the first of them damaged
        return _TITLE.match(text, at)

    def _scan_trailer(self) -> None:
        """Keep what follows the terminator on its line, or all that follows the last game."""
        end, kept = self._at, len(self.tokens)
        self._scan_between_games(after_game=True)
        self.reach = max(self.reach, self._at)
        if self._final and self._at == len(self._text):
            return
        for token in self.tokens[kept:]:
            if "\n" in self._text[end : token.start]:
                break
            end, kept = token.end, kept + 1
        del self.tokens[kept:]
        self._at = end

    def _scan_game(self) -> bool:
        """Take tokens up to the next game, and tell whether a terminator ended this one."""
        text, tokens = self._text, self.tokens
        names: set[str] = set()
        has_moves = False
        while self._at - self._start <= g.MAX_GAME_SIZE:
            token = _token_at(text, self._at)
            if token.kind == "text":
                token = _odd_tag(text, token.start) or self._classify_word(token)
            kind, start, end, name, _ = token
            if kind == "end":
                self._at = end
                break
            if kind in ("tag", "damaged_tag"):
                if has_moves or (name.lower() in names and self._is_apart(start)):
                    self.reach = max(self.reach, end)
                    break
                names.add(name.lower())
            elif kind == "terminator":
                token = Token(self._classify_terminator(token), start, end)
            elif kind == "comment":
                kind, end = self._comment(start)
                token = Token(kind, start, end)
            elif kind == "open":
                self._open.append(len(tokens))
            elif self._open and self._is_prose(token) and self._take_prose():
                continue
            elif kind == "close" and self._open:
                self._open.pop()
            tokens.append(token)
            self._at = end
            if token.kind == "terminator":
                return True
            if kind == "unclosed_comment":
                break
            has_moves = has_moves or kind in _MOVE_KINDS
        return False

    def _is_apart(self, tag: int) -> bool:
        """Tell whether a blank line, or a damaged tag that may hide moves, is before a tag."""
        return self._text.count("\n", self._at, tag) > 1 or self.tokens[-1].kind == "damaged_tag"

    def _classify_terminator(self, token: Token) -> Kind:
        text, last = self._text, self.tokens[-1] if self.tokens else token
        glued = last.kind in ("move", "strength") and last.end == token.start
        if glued and text[token.start] == "*" and _MORE_MOVES.match(text, token.end):
            return "forced"  # PDN 2.0's mark for the only good move
        inside = self._open and not _ENDS_GAME.match(text, token.end)
        return "inner_result" if inside else "terminator"

    def _classify_word(self, token: Token) -> Token:
        """Tell a damaged move from text that was never meant as a move."""
        text, (_, start, end, _, _) = self._text, token
        if not self._open:
            if heading := _HEADING.match(text, start):
                return Token("text", start, heading.end())
            before = text[max(start - _GLANCE, self._start) : start].rpartition("\n")[2]
            line = before + _LINE_END.split(text[start : start + _GLANCE], 1)[0]
            is_words = _WORD.search(line) and not _ANY_MOVE.search(line)
            if is_words and not any(bracket in line for bracket in "{}[]"):
                rest = _REST_OF_TEXT.match(text, end)
                if self.tokens and self.tokens[-1].kind == "number" and before.strip():
                    start = self.tokens.pop().start
                return Token("text", start, rest.end() if rest else end)
        if g.UNKNOWN_MOVE.fullmatch(text, start, end):
            return Token("unknown_move", start, end)
        return (
            Token("damaged_move", start, end) if g.DAMAGED_MOVE.match(text, start, end) else token
        )

    def _is_prose(self, token: Token) -> bool:
        """Tell whether a token shows that the innermost parenthesis holds no variation."""
        if token.kind == "close":  # a year or a score, as in (1985)
            opened = self.tokens[self._open[-1]].end
            return token.start - opened <= 12 and bool(
                re.fullmatch(r"[\d.,/ ]+|\d{4}\W\d+", self._text[opened : token.start])
            )
        return token.kind == "text" and bool(_LETTERS.search(self._text, token.start, token.end))

    def _take_prose(self) -> bool:
        """Turn the innermost parenthesis into one token, if a comment could hold it."""
        first = self._open[-1]
        start, depth = self.tokens[first].start, 0
        if start in self._not_prose or len(self._open) > g.MAX_NESTING:
            return False
        for mark in _PROSE_LIMIT.finditer(self._text, start):
            self.reach = max(self.reach, mark.end())
            if mark[0] not in ("(", ")"):
                break
            depth += 1 if mark[0] == "(" else -1
            if depth == 0:
                del self.tokens[self._open.pop() :]
                self._add("prose", start, mark.end())
                return True
        else:
            self.reach = len(self._text)
        self._not_prose.add(start)
        return False

    def _comment(self, start: int) -> tuple[Kind, int]:
        """Find a comment's end. A brace that belongs to a later game does not close it."""
        text, at = self._text, start + 1
        while True:
            brace = _BRACE.search(text, at)
            stop = brace.start() if brace else len(text)
            self.reach = max(self.reach, stop)
            game = _GAME_START.search(text, at, stop)
            if brace and brace[0] == "}" and not (game and _is_quoted(text, game.end(), stop)):
                return "comment", stop + 1
            if game or not brace:
                return "unclosed_comment", game.end() if game else stop
            at = stop + 1


def skip_blanks(text: str, at: int) -> int:
    """Return the offset of the next character that means something."""
    blanks = _BLANKS.match(text, at)
    return blanks.end() if blanks else at


def _token_at(text: str, at: int) -> Token:
    match = g.TOKEN.match(text, at)
    assert match is not None  # its last choices take any character, and the end
    kind = cast(Kind, match.lastgroup)
    if kind == "tag":
        return Token(kind, match.start(kind), match.end(), match["name"], match["value"])
    return Token(kind, match.start(kind), match.end())


def _odd_tag(text: str, at: int) -> Token | None:
    if match := g.LOOSE_TAG.match(text, at) or g.ONE_QUOTE_TAG.match(text, at):
        return Token("tag", at, match.end(), match["name"], match["value"])
    if match := g.DAMAGED_TAG.match(text, at):
        name = re.search(g.TAG_NAME, match[0])
        return Token("damaged_tag", at, match.end(), name[0] if name else "")
    return None


def _is_quoted(text: str, start: int, brace: int) -> bool:
    """Tell whether a brace stands in a tag or a line comment that begins after an offset."""
    line = text.rfind("\n", start, brace) + 1
    if line and text[line:brace].lstrip().startswith("%"):
        return True
    tags = _TAG.finditer(text, max(line, start), brace + _GLANCE * 10)
    return any(tag.start() < brace < tag.end() for tag in tags)
