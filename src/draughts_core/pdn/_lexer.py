"""Cutting one game's text into tokens, and finding where that game ends.

Whatever is left open ends where the next game starts, so a fault stays in its own game.
"""

import re
from typing import Literal, NamedTuple, TypeAlias, cast

from draughts_core.pdn import _boundaries as boundaries
from draughts_core.pdn import _grammar as g
from draughts_core.pdn._boundaries import MARGIN, Owner, game_start, next_game, own_result
from draughts_core.pdn._tags import standard_result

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
    "pgn_comment",
    "prose",
    "evaluation",
    "abandoned",
    "text",
    "unclear",
    "open",
    "close",
    "stray_brace",
    "inner_result",
    "terminator",
    "end",
]

_LOOK_AHEAD = 200  # how far a guess about a line looks, so that a file of one line stays linear

ANY_MOVE = re.compile(rf"(?<![^\s.(*]){g.MOVE}")
_BLANKS = re.compile(f"{g.BLANK}*+")
_TOKEN = re.compile(g.TOKEN)
_TAG = re.compile(g.TAG)
_LOOSE_TAGS = [re.compile(form) for form in (g.LOOSE_TAG, g.ONE_QUOTE_TAG, g.ODD_TAG)]
_UNQUOTED_TAG = re.compile(g.UNQUOTED_TAG)
_DAMAGED_TAG = re.compile(g.DAMAGED_TAG)
_ANOTHER_TAG = re.compile(r"\s*+\[")
GAME_START = re.compile(g.GAME_START)
MOVE_IN_RUN = re.compile(g.MOVE_IN_RUN)
_KINDS_OF_WORD: list[tuple[re.Pattern[str], Kind]] = [
    (re.compile(rf"(?:{g.UNKNOWN_MOVE})\Z"), "unknown_move"),
    (re.compile(rf"(?:{g.EVALUATION})\Z"), "evaluation"),
    (re.compile(g.DAMAGED_MOVE), "damaged_move"),
]
_BRACE = re.compile(r"\{[{\s]*+|\}")
_WORD = re.compile(rf"{g.LETTER}{{3}}")
_ONLY_WORDS = (
    rf"[^\S\n]++{_WORD.pattern}(?![^\n]{{0,{_LOOK_AHEAD}}}?\s(?<!\n)(?:{g.MOVE}|{g.TERMINATOR}))"
)
_STARTS_MOVES = re.compile(
    rf"{g.NUMBER}[\s.]*+(?:{g.MOVE}|[{{(/])|(?:[0-9]++\)?\s++)?{g.MOVE}(?!{_ONLY_WORDS})|{g.SET_UP}"
)
_TITLE = re.compile(
    rf"(?:[^\n{{\[1]++|(?!{g.TAG_START}|(?<!\S){g.FIRST_NUMBER}\s*+{g.MOVE})[\[1])++"
)
_LINE_END = re.compile(rf"\n|{g.TAG_START}|(?<!\S){g.TERMINATOR}")
_REST_OF_TEXT = re.compile(rf"(?:[^\n{{}}\[*012\u00bd]++|(?!(?<!\S){g.TERMINATOR})[^\n{{}}\[])*+")
_HEADING = re.compile(
    rf"(?<=\n\n){g.LETTER}{{2}}(?:(?!{g.NUMBER}\s*+{g.MOVE})[^\n{{}}\[*])*+(?=\n\s*+{g.TAG_START})"
)
_SHAPED_LIKE_A_MOVE = re.compile(rf"\w?\d\w?{g.SIGN}\w{{0,2}}(?!\S)|\w\w?{g.SIGN}\w?\d(?!\S)")


class Token(NamedTuple):
    """A stretch of the text, and what it is."""

    kind: Kind
    start: int
    end: int
    name: str = ""  # this and the value belong to a tag
    value: str = ""


def skip_blanks(text: str, at: int) -> int:
    """Return the offset of the next character that means something."""
    blanks = _BLANKS.match(text, at)
    return blanks.end() if blanks else at


def token_at(text: str, at: int, stop: int | None = None) -> Token:
    """Return the next token. Of a comment that is its opening brace."""
    match = _TOKEN.match(text, at, len(text) if stop is None else stop)
    assert match is not None  # its last choices take any character, and the end
    kind = cast(Kind, match.lastgroup)
    start = match.start(kind)
    if kind == "tag":
        return Token(kind, start, match.end(), match["name"], match["value"])
    return (kind == "text" and _odd_tag(text, start)) or Token(kind, start, match.end())


def _odd_tag(text: str, at: int) -> Token | None:
    for form in _LOOSE_TAGS if text[at] == "[" else ():
        if match := form.match(text, at):
            return Token("tag", at, match.end(), match["name"], match["value"])
    if tag := unquoted_tag(text, at):
        # Only a known name at the head of a line, or beside other tags, is sure to be no prose.
        before = text[max(at - _LOOK_AHEAD, 0) : at].rstrip(" \t\ufeff")[-1:]
        is_apart = before in ("", "\n", "]") or _ANOTHER_TAG.match(text, tag.end)
        return tag if tag.name.lower() in g.KNOWN_TAGS and is_apart else tag._replace(kind="text")
    if match := _DAMAGED_TAG.match(text, at):
        name = re.search(g.TAG_NAME, match[0])
        return Token("damaged_tag", at, match.end(), name[0] if name else "")
    return None


def unquoted_tag(text: str, at: int) -> Token | None:
    """Return what could be a tag whose value has no quotes, unless it may hide a move."""
    if not (match := _UNQUOTED_TAG.match(text, at)):
        return None
    value = (match["value"] or "").strip()
    if match["name"].lower() not in g.KNOWN_TAGS and ANY_MOVE.search(value):
        return None
    is_quoted = len(value) > 1 and value[0] == value[-1] == "'"
    return Token("tag", at, match.end(), match["name"], value[1:-1] if is_quoted else value)


def title_at(text: str, at: int) -> Token | None:
    """Return the line of text that stands outside a game, or None if moves begin here."""
    is_dated = boundaries.is_dated_title(text, at)
    if _STARTS_MOVES.match(text, at) and not is_dated:
        return None
    ahead = _TITLE.match(text, at, at + _LOOK_AHEAD)
    start_of_line = re.split(g.TERMINATOR, ahead[0])[0] if ahead else ""
    if ANY_MOVE.search(start_of_line) and not (is_dated or _WORD.search(start_of_line)):
        return None  # the first of the moves is damaged
    title = _TITLE.match(text, at)
    return Token("text", at, title.end()) if title else None


def line_of_words(text: str, word: Token, last: Token, game: int) -> Token | None:
    """Return the text that a word in a game begins, unless it stands in a line of moves."""
    if heading := _HEADING.match(text, word.start):
        return Token("text", word.start, heading.end())
    before = text[max(word.start - _LOOK_AHEAD, game) : word.start].rpartition("\n")[2]
    numbered = last.kind == "number" and bool(before.strip())
    if (numbered or not before.strip()) and _SHAPED_LIKE_A_MOVE.match(text, word.start):
        return None
    line = before + _LINE_END.split(text[word.start : word.start + _LOOK_AHEAD], 1)[0]
    if not _WORD.search(line) or ANY_MOVE.search(line) or any(mark in line for mark in "{}[]"):
        return None
    rest = _REST_OF_TEXT.match(text, word.end)
    return Token("text", last.start if numbered else word.start, rest.end() if rest else word.end)


def word_among_moves(text: str, word: Token) -> Token:
    """Tell a damaged move from text that was never meant as a move."""
    for pattern, kind in _KINDS_OF_WORD if not word.name else ():
        if pattern.match(text, word.start, min(word.end, word.start + _LOOK_AHEAD)):
            return word._replace(kind=kind)
    return word


def comment_at(text: str, start: int) -> tuple[Token, int]:
    """Return a comment, and how far the text was read. A later game's brace does not close it."""
    at = start + 1
    while True:
        brace = _BRACE.search(text, at)
        stop = brace.start() if brace else len(text)
        game = game_start(text, at, stop)
        if brace and brace[0][0] == "}" and not (game and _is_quoted(text, game, stop)):
            return Token("comment", start, stop + 1), stop
        if game or not brace:
            return Token("unclosed_comment", start, game or stop), stop
        at = brace.end()


def _is_quoted(text: str, start: int, brace: int) -> bool:
    """Tell whether a brace stands in a tag or a line comment that begins after an offset."""
    line = text.rfind("\n", start, brace) + 1
    if line and text[line:brace].lstrip().startswith("%"):
        return True
    tags = _TAG.finditer(text, max(line, start), brace + _LOOK_AHEAD * 10)
    return any(tag.start() < brace < tag.end() for tag in tags)


_MOVE_KINDS = ("move", "damaged_move", "unknown_move", "set_up")
_ODD_KINDS = {"text", "damaged_tag", "damaged_move", "unknown_move", "stray_brace", "prose"}
_SELDOM_TWICE = {"number", "strength", "evaluation", "nag"}
_MOST_TAGS_BELOW = 8
_LONGEST_RESULT = 40
_PROSE_LIMIT = re.compile(rf"[(){{}}]|{g.GAME_START}")
_LETTER = re.compile(g.LETTER)
_ENGINE_SCORE = re.compile(g.ENGINE_SCORE)
_YEAR_OR_SCORE = re.compile(r"[\d.,/ ]{1,12}|\d{4}\W\d{1,4}")
_NO_MOVE_NUMBER = re.compile(rf"[0-9]{{4,}}+\.(?![.\s]*+{g.MOVE})")
_NUMBER_AT_END = re.compile(r"(?s).*(?<![0-9x:-])([0-9]{1,4}) ?[.)\u2026]")
_IN_BRACKETS = r"[^\[\]]{0,2000}+"
_VARIATION_IN_BRACKETS = (
    rf"(?P<open>\[(?:\s*+{g.LINE_SIGN})?)"
    rf"\s*+(?:{g.NUMBER}[\s.]*+|\.\.++\s*+)?{g.MOVE}(?:{_IN_BRACKETS}(?!{g.TAG_START})\[{_IN_BRACKETS}\]){{0,20}}+"
    rf"{_IN_BRACKETS}\]"
)
_ANY_GAME = rf"{g.TAG_START}|{ANY_MOVE.pattern}"
_NOTE_KINDS = ("comment", "line_comment", "pgn_comment", "text")
_NOTHING_MORE = re.compile(rf"{g.BLANK}*+(?:\Z|{g.TAG_START})")
_TAG_BELOW = re.compile(rf"[^\S\n]*+\n?[^\S\n]*+(?P<tag>{g.TAG})")
_APART_FROM_TAGS = re.compile(r"[^\S\n]*+\n[^\S\n]*+\n\s*+\[")
_MORE_MOVES = re.compile(
    rf"(?:\s|\{{[^{{}}]*+\}})*+(?!{g.FIRST_NUMBER})(?:{g.NUMBER}|{g.MOVE}|[()])"
)


class Lexer:
    """Scans the game that starts at an offset."""

    def __init__(self, text: str, start: int, *, final: bool) -> None:
        self._text, self._start, self._at = text, start, start
        self._final = final  # whether the file ends with this text
        self._moves = 0  # at least this many so far
        self._set_up_at = 0  # that many at the latest set-up, where the numbers may begin again
        self._is_cut = False  # whether the next game is known to begin here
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
        #: Where its tags or its moves begin, behind any title.
        self.body = skip_blanks(text, self._at)
        title = "\n".join(text[t.start : t.end] for t in self.tokens if t.kind == "text")
        self._is_titled = bool(title) and boundaries.is_title(title[-boundaries.LONGEST_TITLE :])
        self._has_result_above = bool(title) and boundaries.is_lone_result(title)
        self._scan_game()
        if self._is_hopeless():
            self._abandon()
        elif not self._is_cut:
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
        self._scan_tags_below()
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
            only_comments = all(token.kind == "comment" for token in trailer)
            if only_comments and breaks[0] == breaks[-1] == max(breaks) > 0:
                comments = Token("unclear", trailer[0].start, trailer[-1].end)
                owner = boundaries.owner_of_comments(text, comments.start, comments.end, breaks[0])
                if owner is Owner.UNCLEAR:
                    self.tokens[kept:] = [comments]
                    self._at = comments.end
                    return
                count = len(trailer) if owner is Owner.BEFORE else 0
            elif only_comments and breaks[-1] == max(breaks) > 1:
                count = len(trailer)
            if self._is_titled:  # then a title like its own is the next game's
                titles = (n for n, token in enumerate(trailer) if self._is_title(token, breaks[n]))
                count = min(count, next(titles, count))
            end, kept = ends[count], kept + count
        del self.tokens[kept:]
        self._at = end

    def _scan_tags_below(self) -> None:
        """Keep the tags that touch the moves, unless they may begin the next game."""
        text, at = self._text, self._at
        below: dict[str, Token] = {}
        while tag := _TAG_BELOW.match(text, at):
            name = tag["name"].lower()
            if name in (*self._tags, *below, "event") or len(below) > _MOST_TAGS_BELOW:
                break
            below[name] = Token("tag", tag.start("tag"), tag.end(), tag["name"], tag["value"])
            at = tag.end()
        if not below:
            return
        if tag:  # the next game's tags follow at once, and begin as this game's did
            is_ours = list(below) == ["result"] and tag["name"].lower() == next(
                iter(self._tags), ""
            )
        elif skip_blanks(text, at) == len(text):
            is_ours = "result" in below and "fen" not in below
        else:
            is_ours = (len(below) == 1 or "fen" not in below) and bool(
                _APART_FROM_TAGS.match(text, at)
            )
        for token in below.values() if is_ours else ():
            self._add(token)

    def _is_title(self, token: Token, breaks_above: int) -> bool:
        is_line = token.kind == "text" and breaks_above > 0
        end = min(token.end, token.start + boundaries.LONGEST_TITLE)
        return is_line and boundaries.is_title(self._text[token.start : end])

    def _scan_game(self) -> None:
        while self._goes_on():
            token = self._next()
            if token.kind == "text" and self.tokens and self.tokens[-1].kind == "tag":
                token = unquoted_tag(self._text, token.start) or token
            if token.kind in ("tag", "damaged_tag"):
                if not self._take_tag(token):
                    self._give_back_heading(token)
                    return
                continue
            if token.kind == "end":
                return
            if self._moves and not self._open and self._ends_before(token):
                return
            token = self._in_context(token)
            kind = token.kind
            in_parentheses = self._open and not self._is_in_brackets()
            if in_parentheses and self._shows_prose(token) and self._take_prose():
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
            if kind == "set_up":
                self._set_up_at = self._moves
            self._add(token)
            if kind in ("terminator", "unclosed_comment"):
                return

    def _take_tag(self, tag: Token) -> bool:
        """Add a tag, unless it shows that the next game has begun."""
        name, index = tag.name.lower(), len(self.tokens)
        if self._moves:
            is_apart = self._gap_above(tag) > 1
            if is_apart and name == "event" and name in self._tags:
                return False  # however the numbers go on
            is_new = name not in self._tags and not is_apart
            number = self._last_number()
            if not boundaries.is_stray_tag(self._text, tag.start, number, is_new_name=is_new):
                return False
            self._tags.setdefault(name, index)
            self._add(tag)
            return True
        if self._tags and (
            self.tokens[-1].kind not in ("tag", "damaged_tag")
            or self._text.count("\n", self._at, tag.start) > 1
        ):
            self._after_gap = index
        after_a_block = (
            self._after_gap == index > 1 and self._gap_above(self.tokens[-1], index - 1) < 2
        )
        if (
            name == "event"
            and after_a_block
            and "result" in self._tags
            and self._gap_above(tag) > 1
        ):
            self._is_cut = True
            return False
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

    def _gap_above(self, token: Token, index: int | None = None) -> int:
        """Count the line breaks between a token and the one before, up to two."""
        last = self.tokens[-1 if index is None else index - 1]
        end = last.end
        while last.kind == "run" and self._text[end - 1].isspace():
            end -= 1
        return min(self._text.count("\n", end, token.start), 2)

    def _last_number(self) -> int | None:
        """Return the latest move number of the line that is being read."""
        depth = 0
        for token in reversed(self.tokens[-_LOOK_AHEAD:]):
            depth += (token.kind == "close") - (token.kind == "open")
            if depth <= 0 and token.kind in ("run", "number"):
                found = _NUMBER_AT_END.match(self._text, token.start, token.end + 1)
                if found:
                    return int(found[1])
        return None

    def _ends_before(self, token: Token) -> bool:
        """Tell whether a game with no terminator ends ahead of a token among its moves."""
        if token.kind in ("run", "number") and self._starts_again(token):
            self._give_back_heading(token)
            return True
        is_words = token.kind in ("text", "number", "terminator") and token is not self._result
        if not (is_words or boundaries.is_dated_title(self._text, token.start)):
            return False
        gap = self._gap_above(token)
        if token.kind == "terminator" and gap > 1 and self._has_result_above:
            following = skip_blanks(self._text, token.end)
            if boundaries.FIRST_MOVE.match(self._text, following):
                self._add(token._replace(kind="unclear"))
                self._is_cut = True
                return True
        between = gap and boundaries.lines_before_a_game(self._text, token.start)
        if not between:
            return False
        result_tag = self.tokens[self._tags["result"]].value if "result" in self._tags else ""
        owner = between.owner(gap, after_titled_game=self._is_titled, result_tag=result_tag)
        if owner is Owner.UNCLEAR:
            self._add(Token("unclear", token.start, between.end))
        elif owner is Owner.AFTER and not re.compile(_ANY_GAME).search(
            self._text, between.end, between.end + MARGIN
        ):
            self._add(Token("text", token.start, between.end))  # a title with no game below it
            return True
        self._is_cut = owner is not Owner.BEFORE
        return self._is_cut

    def _starts_again(self, token: Token) -> bool:
        """Tell whether a token is a move 1 that begins another game."""
        first = boundaries.FIRST_MOVE.match(self._text, token.start)
        moves = self._moves - self._set_up_at
        if not first or not moves:
            return False
        if moves == 1:  # some programs number the reply too
            start = next((t.start for t in self.tokens if t.kind in ("run", "move")), token.start)
            opening = ANY_MOVE.search(self._text, start, token.start)
            is_usual = "fen" not in self._tags and not self._set_up_at
            return bool(is_usual and opening and boundaries.is_same_side(opening[0], first["move"]))
        last, gap = self._last_number() or 0, self._gap_above(token)
        following = boundaries.next_number(self._text, first.start("move"))
        if last > 1 and following == last + 2:
            return False  # it is a slip for the number between those
        return gap > 0 or (last > 1 and following == 2)

    def _give_back_heading(self, first: Token) -> None:
        """Leave to the next game the comments that touch it, and stand apart from this one."""
        if not self.tokens or self._open or self._gap_above(first) > 1:
            return
        for index in range(len(self.tokens) - 1, 0, -1):
            token = self.tokens[index]
            if token.kind not in _NOTE_KINDS:
                return
            if self._gap_above(token, index) > 1:
                del self.tokens[index:]
                self._at, self._is_cut = self.tokens[-1].end, True
                return

    def _is_in_brackets(self) -> bool:
        return bool(self._open) and self._text[self.tokens[self._open[-1]].start] == "["

    def _in_context(self, token: Token) -> Token:
        """Settle what a token means here."""
        text, last = self._text, self.tokens[-1] if self.tokens else token
        if (
            token.kind == "text"
            and self._moves
            and (variation := re.compile(_VARIATION_IN_BRACKETS).match(text, token.start))
        ):
            return Token("open", *variation.span("open"))
        if token.kind == "open" and (score := _ENGINE_SCORE.match(text, token.start)):
            return Token("prose", *score.span())
        if token.kind == "text" and self._is_in_brackets():
            bracket = text.find("]", token.start, token.end)
            if bracket == token.start:
                return Token("close", bracket, bracket + 1)
            token = token._replace(end=bracket) if bracket > 0 else token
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
