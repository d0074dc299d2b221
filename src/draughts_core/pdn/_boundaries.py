"""Where one game ends and the next begins, even in files that do not mark it.

A title, a move 1 or a tag may begin a game, and may also stand within one. The lexer asks here.
"""

import enum
import functools
import re
from typing import NamedTuple

from draughts_core._base.wording import DASHES
from draughts_core._core.move_text import square_names
from draughts_core.pdn import _grammar as g
from draughts_core.pdn._results import results_agree
from draughts_core.pdn._tags import standard_result

# Most of these are kept as text, since few files need them and they are slow to compile.
_FIRST_MOVE = rf"0{{0,2}}1(?: ?\.|\))\s*+(?P<move>{g.MOVE})"
FIRST_MOVE = re.compile(_FIRST_MOVE)
_COMMENT = r"\{[^{}]{0,1500}+\}"
_GAME_BEGINS = rf"{g.TAG_START}|(?:{_COMMENT}\s*+)?(?:{_FIRST_MOVE}|{g.SET_UP})"
_ANNOTATIONS = rf"(?:\s|[!?]|\$[0-9]++|{_COMMENT}|\([^()]{{0,2000}}+\))*+"
_NEXT_NUMBER = rf"(?:{_ANNOTATIONS}{g.MOVE}){{0,2}}{_ANNOTATIONS}(?P<number>[0-9]{{1,4}}) ?\."
_TAGS = r"(?:\s{0,80}+\[[^\[\]]{0,999}+\]){1,3}+"
_ENDS_HERE = rf"{_ANNOTATIONS}{g.TERMINATOR}"
_OPENS_A_GAME = r"(?i)\[\s*+(?:Event|FEN)\b"

_MOST_TITLE_LINES = 8
LONGEST_TITLE = 600  # characters
_TITLE_LINE = rf"(?:(?!(?<![^\s,;:]){_FIRST_MOVE}|{g.TAG_START})[^\n{{}}%*]){{1,300}}+"
_BLANKS = re.compile(f"{g.BLANK}*+")
_DATE = re.compile(rf"[0-9]{{1,4}}([{DASHES}./])[0-9]{{1,2}}\1[0-9]{{2,4}}|[0-9]{{1,2}}:[0-9]{{2}}")
_MOVE = rf"(?<![^\s.(]){g.MOVE}"
_RESULT = rf"(?<![^\s(\[,;:|=]){g.RESULT}(?![^\s)\],;.|])"
_WORD = re.compile(rf"{g.LETTER}{{2}}")
_PLAYERS = (
    rf"(?:{g.LETTER}|[.)])(?:\s*+[{DASHES}/]\s*+|\s++(?i:vs?\.?|versus|against|[x:]|{g.RESULT})\s++)"
    rf"{g.LETTER}"
)
_ENDING = r"(?i)\b(?:resign|wins?\b|won\b|los[est]|drawn?\b|agreed|time\b|forfeit|default)"
_STANDINGS = r"(?i)\b(?:score|standings?|total|so far|leads?)\b"

_TAG = re.compile(g.TAG)
# These start with a few letters, and so pass over all others quickly.
_NEAR_GAME_START = re.compile(
    rf"[\[*0125\u00bd](?:(?<=\[)(?<=(?={g.TAG_START}).)|(?<!\[)(?={g.BLANK}++{g.FIRST_NUMBER}))"
)
_ENDS_IN_TERMINATOR = re.compile(rf"(?<!\S){g.TERMINATOR}\Z")
_LONGEST_TERMINATOR = 16

#: More than a match in this module looks at around its place.
MARGIN = 4096

# Each begins with a fixed text, and so passes over all else quickly.
_FIRST_MOVE_AFTER_END = re.compile(rf"1\.(?<=[*0125\u00bd\s]\s1\.)(?=\s{{0,80}}+(?:{g.MOVE}|\{{))")
_BLANK_LINE_AFTER_END = re.compile(r"\n(?<=[*0125\u00bd ]\n)[^\S\n]*+\n")
_AFTER_A_GAME = re.compile(rf"(?:(?<!\S){g.TERMINATOR}\s*+|\n[^\S\n]*+\n)\Z")
_MORE_TAGS = re.compile(r"(?:[^\S\n]*+\n?[^\S\n]*+\[[^\[\]]{0,999}+\]){0,99}+")
_ANY_COMMENT = r"\{[^{}]{0,9999}+\}"
_NEXT_TAG = re.compile(rf"{_ANY_COMMENT}|({g.TAG_START})")
_LINE_OF_WORDS = rf"(?<=\n){g.LETTER}{{2}}(?![^\n]{{0,200}}?\d{g.SIGN}\d)[^\n]*+"
_NO_MORE_MOVES = (
    rf"(?=(?:{g.BLANK}|{_ANY_COMMENT}|%[^\n]*+|{_LINE_OF_WORDS})*+(?:\Z|\[|{g.FIRST_NUMBER}))"
)


def game_start(text: str, at: int, stop: int) -> int | None:
    """Return where the next game begins: at its tags, or after the end of the one before."""
    for sign in _NEAR_GAME_START.finditer(text, at, stop):
        if sign[0] == "[":
            return sign.start()
        if _ENDS_IN_TERMINATOR.search(
            text, max(at, sign.start() - _LONGEST_TERMINATOR), sign.end()
        ):
            return sign.end()
    return None


def next_game(text: str, at: int) -> int | None:
    """Return where the text that follows a hopeless game begins."""
    tags = (tag.start() for tag in _TAG.finditer(text, at) if _opens(text, tag))
    found = next(tags, None)
    for sign in (_FIRST_MOVE_AFTER_END, _BLANK_LINE_AFTER_END):
        places = map(re.Match.start, sign.finditer(text, at, len(text) if found is None else found))
        found = next((end for end in places if _AFTER_A_GAME.search(text, end - 30, end)), found)
    return found


def _opens(text: str, tag: re.Match[str]) -> bool:
    """Tell whether a tag is the first of its game."""
    before = text[max(tag.start() - 80, 0) : tag.start()]
    last = before.rstrip()
    return last[-1:] != "]" or before.count("\n", len(last)) > 1 or tag["name"].lower() == "event"


def own_result(text: str, at: int, result: str) -> tuple[re.Match[str] | None, int]:
    """Find an unusual Result as its game's last word. Also return how far the text was read."""
    if tags := _MORE_TAGS.match(text, at):
        at = tags.end()
    following = next((found for found in _NEXT_TAG.finditer(text, at) if found[1]), None)
    stop = following.start() if following else len(text)
    for found in _as_last_word(result).finditer(text, at, stop):
        if text.rfind("{", at, found.start()) <= text.rfind("}", at, found.start()):
            return found, stop
    return None, stop


@functools.lru_cache(maxsize=64)
def _as_last_word(result: str) -> re.Pattern[str]:
    parts = [r"\s*+".join(map(re.escape, part.split())) for part in re.split(g.SIGN, result)]
    # A blank may stand on either side of a sign, but not before the first word.
    spelled = rf" ?{g.SIGN} ?".join(parts).removeprefix(" ?")
    return re.compile(rf"(?<![^\s}}]){spelled}(?<=\S)(?![^\s{{\x1a]){_NO_MORE_MOVES}")


def _result_in(lines: str) -> re.Match[str] | None:
    return re.compile(_RESULT).search(_DATE.sub(" ", lines))


def result_in(lines: str) -> str | None:
    """Return the first result that stands among some words."""
    found = _result_in(lines)
    return standard_result(found[0]) if found else None


def _tells_an_ending(lines: str) -> bool:
    return bool(re.compile(_ENDING).search(lines)) and not re.compile(_PLAYERS).search(lines)


def title_result(title: str) -> str | None:
    """Return the result that the lines above a game give for it."""
    results = {
        standard_result(found) for found in re.compile(_RESULT).findall(_DATE.sub(" ", title))
    }
    if len(results) > 1 and "\n" in title:  # those above its own were games with no moves
        return title_result(title.partition("\n")[2])
    if len(results) != 1 or not _WORD.search(title):
        return None
    # "White resigned 0-1" and "Score so far 1-1" speak of other games.
    if re.compile(_STANDINGS).search(title) or _tells_an_ending(title):
        return None
    return results.pop()


def is_title(lines: str) -> bool:
    """Tell whether some lines name one game, and not a whole file."""
    return bool(title_result(lines) or re.compile(_PLAYERS).search(lines))


class Owner(enum.Enum):
    """Which game some lines between two games belong to."""

    BEFORE = enum.auto()
    AFTER = enum.auto()
    UNCLEAR = enum.auto()


class Between(NamedTuple):
    """Lines of words that stand between some moves and the next game."""

    lines: str
    end: int
    #: The line breaks below them, up to the two that make a blank line.
    gap_below: int
    #: Whether the text ends with them.
    is_last: bool

    def owner(self, gap_above: int, *, after_titled_game: bool, result_tag: str) -> Owner:
        """The layout of the game before counts first, then nearness, and then the words."""
        result, tells_an_ending = _result_in(self.lines), _tells_an_ending(self.lines)
        names_players = bool(re.compile(_PLAYERS).search(self.lines))
        if after_titled_game and is_title(self.lines):
            return Owner.AFTER
        if self.is_last or (result and result.start() == 0 and not names_players):
            return Owner.BEFORE  # no game follows, or they begin with its terminator
        if gap_above != self.gap_below:
            if gap_above > self.gap_below and result and tells_an_ending:
                return Owner.UNCLEAR
            return Owner.AFTER if gap_above > self.gap_below else Owner.BEFORE
        if tells_an_ending:
            return Owner.BEFORE
        if not result:
            return Owner.AFTER if names_players else Owner.BEFORE
        is_confirmed = result_tag and results_agree(result_tag, result[0]) and not names_players
        return Owner.BEFORE if is_confirmed else Owner.UNCLEAR


def owner_of_comments(text: str, start: int, end: int, gap: int) -> Owner:
    """Take comments that have as many line breaks above, to a terminator, as below, to a game."""
    if re.compile(_ENDING).search(text, start, end):
        return Owner.BEFORE
    blanks = _BLANKS.match(text, end)
    if not text.startswith("[", blanks.end() if blanks else end):
        return Owner.AFTER  # as the standard has it
    return Owner.BEFORE if gap > 1 else Owner.UNCLEAR


def lines_before_a_game(text: str, start: int) -> Between | None:
    """Return the paragraph at an offset, if only words stand between it and the next game."""
    lines: list[Between] = []
    at = start
    while len(lines) < _MOST_TITLE_LINES and not re.compile(_GAME_BEGINS).match(text, at):
        line = re.compile(_TITLE_LINE).match(text, at)
        if not line or re.compile(_MOVE).search(_DATE.sub(" ", line[0])):
            break
        end = line.start() + len(line[0].rstrip())
        blanks = _BLANKS.match(text, end)
        at = blanks.end() if blanks else end
        gap = 2 if at == len(text) else min(text.count("\n", end, at), 2)
        lines.append(Between(text[start:end], end, gap, is_last=at == len(text)))
    for each in lines:
        if each.gap_below > 1 or each is lines[-1] or _tells_an_ending(each.lines):
            # Where no move 1 and no tag follows, a result still ends the game.
            is_boundary = re.compile(_GAME_BEGINS).match(text, at) or _result_in(each.lines)
            return each if is_boundary and _WORD.search(each.lines) else None
    return None


def is_dated_title(text: str, at: int) -> bool:
    """Tell whether what looks like a move is the date that a title begins with."""
    date = _DATE.match(text, at)
    line = date and re.compile(_TITLE_LINE).match(text, date.end())
    return bool(
        line and re.compile(_PLAYERS).search(line[0]) and not re.compile(_MOVE).search(line[0])
    )


def is_lone_result(text: str) -> bool:
    """Tell whether a title is a result and no more."""
    return bool(re.compile(_RESULT).fullmatch(text.strip()))


def next_number(text: str, at: int) -> int | None:
    """Return the move number that stands at an offset, or at most two moves on."""
    found = re.compile(_NEXT_NUMBER).match(text, at)
    return int(found["number"]) if found else None


def is_stray_tag(text: str, at: int, last_number: int | None, *, is_new_name: bool) -> bool:
    """Tell whether a game goes on behind a tag among its moves."""
    tags = re.compile(_TAGS).match(text, at)
    if not tags or re.search(r"(?i)\[\s*+FEN\b", tags[0]):
        return False
    if last_number and not FIRST_MOVE.match(text[tags.end() :][:80].lstrip()):
        number = next_number(text, tags.end())
        if number is not None:
            return number in (last_number, last_number + 1)
    is_alone = (
        tags[0].count("[") == 1 and is_new_name and not re.compile(_OPENS_A_GAME).search(tags[0])
    )
    return is_alone and bool(re.compile(_ENDS_HERE).match(text, tags.end()))


def is_same_side(one: str, other: str) -> bool:
    """Tell whether two opening moves begin on one row, which the reply to the first would not."""
    first, second = square_names(one)[0], square_names(other)[0]
    if first.isdigit() and second.isdigit():
        return abs(int(first) - int(second)) < 6
    return len(first) > 1 and first[1:] == second[1:]
