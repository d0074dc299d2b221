"""Tokens, and telling what an odd stretch of text was meant to be."""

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
    "pgn_comment",
    "prose",
    "evaluation",
    "abandoned",
    "text",
    "open",
    "close",
    "stray_brace",
    "inner_result",
    "terminator",
    "end",
]

_GLANCE = 200  # how far a guess about a line looks, so that a file of one line stays linear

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
# These start with a few letters, and so pass over all others quickly.
_NEAR_GAME_START = re.compile(
    rf"[\[*0125\u00bd](?:(?<=\[)(?<=(?={g.TAG_START}).)|(?<!\[)(?={g.BLANK}++{g.FIRST_NUMBER}))"
)
_ENDS_IN_TERMINATOR = re.compile(rf"(?<!\S){g.TERMINATOR}\Z")
_LONGEST_RESULT = 16
_WORD = re.compile(rf"{g.LETTER}{{3}}")
_ONLY_WORDS = (
    rf"[^\S\n]++{_WORD.pattern}(?![^\n]{{0,{_GLANCE}}}?\s(?<!\n)(?:{g.MOVE}|{g.TERMINATOR}))"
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
        before = text[max(at - _GLANCE, 0) : at].rstrip(" \t\ufeff")[-1:]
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
    if _STARTS_MOVES.match(text, at):
        return None
    glance = _TITLE.match(text, at, at + _GLANCE)
    start_of_line = re.split(g.TERMINATOR, glance[0])[0] if glance else ""
    if ANY_MOVE.search(start_of_line) and not _WORD.search(start_of_line):
        return None  # the first of the moves is damaged
    title = _TITLE.match(text, at)
    return Token("text", at, title.end()) if title else None


def line_of_words(text: str, word: Token, last: Token, game: int) -> Token | None:
    """Return the text that a word in a game begins, unless it stands in a line of moves."""
    if heading := _HEADING.match(text, word.start):
        return Token("text", word.start, heading.end())
    before = text[max(word.start - _GLANCE, game) : word.start].rpartition("\n")[2]
    numbered = last.kind == "number" and bool(before.strip())
    if (numbered or not before.strip()) and _SHAPED_LIKE_A_MOVE.match(text, word.start):
        return None
    line = before + _LINE_END.split(text[word.start : word.start + _GLANCE], 1)[0]
    if not _WORD.search(line) or ANY_MOVE.search(line) or any(mark in line for mark in "{}[]"):
        return None
    rest = _REST_OF_TEXT.match(text, word.end)
    return Token("text", last.start if numbered else word.start, rest.end() if rest else word.end)


def word_among_moves(text: str, word: Token) -> Token:
    """Tell a damaged move from text that was never meant as a move."""
    for pattern, kind in _KINDS_OF_WORD if not word.name else ():
        if pattern.match(text, word.start, min(word.end, word.start + _GLANCE)):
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


def game_start(text: str, at: int, stop: int) -> int | None:
    """Return where the next game begins: at its tags, or after the end of the one before."""
    for sign in _NEAR_GAME_START.finditer(text, at, stop):
        if sign[0] == "[":
            return sign.start()
        if _ENDS_IN_TERMINATOR.search(text, max(at, sign.start() - _LONGEST_RESULT), sign.end()):
            return sign.end()
    return None


def _is_quoted(text: str, start: int, brace: int) -> bool:
    """Tell whether a brace stands in a tag or a line comment that begins after an offset."""
    line = text.rfind("\n", start, brace) + 1
    if line and text[line:brace].lstrip().startswith("%"):
        return True
    tags = _TAG.finditer(text, max(line, start), brace + _GLANCE * 10)
    return any(tag.start() < brace < tag.end() for tag in tags)
