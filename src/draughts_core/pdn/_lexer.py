"""The second stage of reading: the tokens of one game, and where that game ends.

Whatever is left open ends where the next game starts, so a fault stays in its own game.
"""

import re

from draughts_core.pdn import _grammar as g
from draughts_core.pdn._endings import next_game, own_result
from draughts_core.pdn._results import standard_result
from draughts_core.pdn._tokens import (
    ANY_MOVE,
    GAME_START,
    MOVE_IN_RUN,
    Kind,
    Token,
    comment_at,
    line_of_words,
    skip_blanks,
    title_at,
    token_at,
    unquoted_tag,
    word_among_moves,
)

_MOVE_KINDS = ("move", "damaged_move", "unknown_move", "set_up")
_ODD_KINDS = {"text", "damaged_tag", "damaged_move", "unknown_move", "stray_brace", "prose"}
_SELDOM_TWICE = {"number", "strength", "evaluation", "nag"}
_LONGEST_RESULT = 40
_PROSE_LIMIT = re.compile(rf"[(){{}}]|{g.GAME_START}")
_LETTER = re.compile(g.LETTER)
_YEAR_OR_SCORE = re.compile(r"[\d.,/ ]{1,12}|\d{4}\W\d{1,4}")
_NO_MOVE_NUMBER = re.compile(rf"[0-9]{{4,}}+\.(?![.\s]*+{g.MOVE})")
_FIRST_MOVE = re.compile(rf"1\.\s*+{g.MOVE}")
_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")
_NOTHING_MORE = re.compile(rf"{g.BLANK}*+(?:\Z|{g.TAG_START})")
# One tag that touches the moves above it, and stands apart from whatever follows.
_TAG_BELOW = re.compile(
    rf"[^\S\n]*+\n?[^\S\n]*+{g.TAG}(?=(?P<last>\s*+\Z)|[^\S\n]*+\n[^\S\n]*+\n\s*+\[)"
)
_MORE_MOVES = re.compile(
    rf"(?:\s|\{{[^{{}}]*+\}})*+(?!{g.FIRST_NUMBER})(?:{g.NUMBER}|{g.MOVE}|[()])"
)


class Scanner:
    """Scans the game that starts at an offset."""

    def __init__(self, text: str, start: int, *, final: bool) -> None:
        self._text, self._start, self._at = text, start, start
        self._final = final  # whether the file ends with this text
        self._moves = 0  # at least this many so far
        # These three hold indices of tokens.
        self._tags: dict[str, int] = {}
        self._after_gap = 0  # the latest tag that stands apart from those before it
        self._open: list[int] = []  # the parentheses
        self._not_prose: set[int] = set()  # the offsets of those that were tried
        self._odd_words = 0
        self._result: Token | None = None  # the last word, where that is an unusual Result
        self.tokens: list[Token] = []
        #: How far the text was looked at. Near its end, more text could change the result.
        self.reach = start

        self._scan_between_games(after_game=False)
        #: Whether there is a game here at all.
        self.has_game = self._at < len(text)
        self._scan_game()
        if self._is_hopeless():
            self._abandon()
        else:
            self._scan_trailer()
        self.end = self._at
        self.reach = max(self.reach, self.end)

    def _add(self, token: Token) -> None:
        kind = token.kind
        if kind in _ODD_KINDS or (
            kind in _SELDOM_TWICE and self.tokens and self.tokens[-1].kind == kind
        ):
            self._odd_words += 1
        self.tokens.append(token)
        self._at = token.end

    def _is_hopeless(self) -> bool:
        return self._odd_words > g.MAX_ODD_WORDS or len(self._open) > g.MAX_NESTING + 1

    def _goes_on(self) -> bool:
        return self._at - self._start <= g.MAX_GAME_SIZE and not self._is_hopeless()

    def _abandon(self) -> None:
        """Take all up to the next game as one token, as reading it would only cost time."""
        end = next_game(self._text, self._at)
        self._add(Token("abandoned", self._at, len(self._text) if end is None else end))

    def _next(self) -> Token:
        result = self._result if self._result and self._result.start >= self._at else None
        token = token_at(self._text, self._at, result.start if result else None)
        if result and token.kind == "end":
            return result
        reach = token.end
        if token.kind == "comment":
            token, reach = comment_at(self._text, token.start)
        if reach > self.reach:
            self.reach = reach
        return token

    def _scan_between_games(self, *, after_game: bool) -> None:
        """Take the comments and text that stand before a game's first tag or move."""
        text, commented = self._text, False
        while self._goes_on():
            token = self._next()
            kind, start, end, _, _ = token
            after_game = after_game and "\n" not in text[self._at : start]
            if kind == "end":
                self._at = end
                return
            if kind in ("comment", "line_comment", "pgn_comment"):
                commented = commented or (kind == "comment" and not after_game)
                self._add(token)
            elif kind == "unclosed_comment" and not ANY_MOVE.search(text, start, end):
                self._add(Token("text", start, end))
            elif kind == "terminator" and not commented:
                # Alone it makes no game, and a star says nothing.
                self._add(Token("number" if text[start] == "*" else "text", start, end))
            elif kind in ("tag", "damaged_tag", "terminator", "unclosed_comment"):
                return
            elif title := title_at(text, start):
                self._add(title)
            else:
                return

    def _scan_trailer(self) -> None:
        """Keep what follows a game, if it is nearer to this game than to another."""
        text = self._text
        if tag := _TAG_BELOW.match(text, self._at):
            name = tag["name"].lower()
            may_begin_a_game = name == "event" or (tag["last"] is not None and name != "result")
            if name not in self._tags and not may_begin_a_game:
                start = skip_blanks(text, self._at)
                self._add(Token("tag", start, tag.end(), tag["name"], tag["value"]))
        end, kept = self._at, len(self.tokens)
        self._scan_between_games(after_game=True)
        if self._final and self._at == len(text):
            return
        if trailer := self.tokens[kept:]:
            ends = [end, *(token.end for token in trailer)]
            starts = [*(token.start for token in trailer), skip_blanks(text, self._at)]
            breaks = [text.count("\n", *gap) for gap in zip(ends, starts, strict=True)]
            # Up to the first blank line, or failing that the first line break.
            least = min(max(breaks), 2)
            count = next(
                (n for n, lines in enumerate(breaks) if least and lines >= least), len(trailer)
            )
            # A comment that is as far from both games is a last word on the one before it.
            if all(token.kind == "comment" for token in trailer) and breaks[-1] == max(breaks) > 1:
                count = len(trailer)
            end, kept = ends[count], kept + count
        del self.tokens[kept:]
        self._at = end

    def _scan_game(self) -> None:
        while self._goes_on():
            token = self._next()
            if token.kind == "text" and self.tokens and self.tokens[-1].kind == "tag":
                token = unquoted_tag(self._text, token.start) or token
            if token.kind in ("tag", "damaged_tag"):
                if not self._take_tag(token):
                    return
                continue
            if token.kind == "end" or self._starts_again(token):
                return
            token = self._in_context(token)
            kind = token.kind
            if self._open and self._shows_prose(token) and self._take_prose():
                continue
            if kind == "open":
                self._open.append(len(self.tokens))
            elif kind == "close" and self._open:
                self._odd_words += self._open.pop() == len(self.tokens) - 1
            elif kind == "close" and self.tokens[-1:] and self.tokens[-1].kind != "number":
                self._odd_words += 1
            elif kind == "run":
                first = MOVE_IN_RUN.match(self._text, token.start)
                self._moves += 2 if first and first.end() < token.end else 1
            elif kind in _MOVE_KINDS and self._text[token.end - 1] != "]":  # not a wrapped tag
                self._moves += 1
            self._add(token)
            if kind in ("terminator", "unclosed_comment"):
                return

    def _take_tag(self, tag: Token) -> bool:
        """Add a tag, unless it shows that the next game has begun."""
        if self._moves:
            return False
        name, index = tag.name.lower(), len(self.tokens)
        if self._tags and (
            self.tokens[-1].kind not in ("tag", "damaged_tag")
            or self._text.count("\n", self._at, tag.start) > 1
        ):
            self._after_gap = index
        # A game with no moves and no terminator shows its end only once a name comes again.
        if self._tags.setdefault(name, index) < self._after_gap:
            del self.tokens[self._after_gap :]
            self._at = self.tokens[-1].end
            return False
        self._odd_words += self._tags[name] != index
        if name == "result" and self._tags[name] == index:
            self._find_result(tag)
        self._add(tag)
        return True

    def _find_result(self, tag: Token) -> None:
        """A score such as 4-6 ends its game, even where it would be a legal move."""
        result = tag.value.strip()
        if 0 < len(result) < _LONGEST_RESULT and not standard_result(result):
            found, reach = own_result(self._text, tag.end, result)
            self.reach = max(self.reach, reach)
            self._result = found and Token("terminator", *found.span(), value=result)

    def _starts_again(self, token: Token) -> bool:
        """Tell whether move 1 follows a blank line, in a game that is past that move."""
        if self._moves < 2 or self._open or not _FIRST_MOVE.match(self._text, token.start):
            return False
        last = self.tokens[-1]
        end = last.start + len(self._text[last.start : last.end].rstrip())
        return bool(_BLANK_LINE.search(self._text, end, token.start))

    def _in_context(self, token: Token) -> Token:
        """Settle what a token means here."""
        text, last = self._text, self.tokens[-1] if self.tokens else token
        if token.kind == "text":
            words = None if self._open else line_of_words(text, token, last, self._start)
            if words and words.start < token.start:
                self.tokens.pop()
            return words or word_among_moves(text, token)
        if token.kind == "terminator" and token is not self._result:
            return Token(self._meaning_of_terminator(token, last), token.start, token.end)
        if token.kind == "number" and _NO_MOVE_NUMBER.match(text, token.start):
            return token._replace(kind="text")
        if token.kind == "strength" and last.kind == "number" and text[token.start] == "?":
            return token._replace(kind="unknown_move")
        return token

    def _meaning_of_terminator(self, token: Token, last: Token) -> Kind:
        text = self._text
        glued = last.kind in ("move", "strength") and last.end == token.start
        if glued and text[token.start] == "*" and _MORE_MOVES.match(text, token.end):
            return "forced"  # PDN 2.0's mark for the only good move
        if not self._open or _NOTHING_MORE.match(text, token.end):
            return "terminator"
        return "terminator" if GAME_START.match(text, token.start) else "inner_result"

    def _shows_prose(self, token: Token) -> bool:
        """Tell whether a token shows that the innermost parenthesis holds no variation."""
        if token.kind == "close":
            inside = self.tokens[self._open[-1]].end, token.start
            return bool(_YEAR_OR_SCORE.fullmatch(self._text, *inside))
        return token.kind == "text" and bool(_LETTER.search(self._text, token.start, token.end))

    def _take_prose(self) -> bool:
        """Turn the innermost parenthesis into one token, if a comment could hold it."""
        start, depth = self.tokens[self._open[-1]].start, 0
        if start in self._not_prose or len(self._open) > g.MAX_NESTING:
            return False
        for mark in _PROSE_LIMIT.finditer(self._text, start):
            self.reach = max(self.reach, mark.end())
            if mark[0] not in ("(", ")"):
                break
            depth += 1 if mark[0] == "(" else -1
            if depth == 0:
                del self.tokens[self._open.pop() :]
                self._add(Token("prose", start, mark.end()))
                return True
        else:
            self.reach = len(self._text)
        self._not_prose.add(start)
        return False
