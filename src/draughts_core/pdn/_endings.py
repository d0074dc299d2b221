"""Finding where a game ends without reading its words."""

import functools
import re

from draughts_core.pdn import _grammar as g

#: More than a match below looks at around its place.
MARGIN = 4096

# Each begins with a fixed text, and so passes over all else quickly.
_WHOLE_TAG = re.compile(g.TAG)
_FIRST_MOVE = re.compile(rf"1\.(?<=[*0125\u00bd\s]\s1\.)(?=\s{{0,80}}+(?:{g.MOVE}|\{{))")
_BLANK_LINE = re.compile(r"\n(?<=[*0125\u00bd ]\n)[^\S\n]*+\n")
_AFTER_A_GAME = re.compile(rf"(?:(?<!\S){g.TERMINATOR}\s*+|\n[^\S\n]*+\n)\Z")
_MORE_TAGS = re.compile(r"(?:[^\S\n]*+\n?[^\S\n]*+\[[^\[\]]{0,999}+\]){0,99}+")
_COMMENT = r"\{[^{}]{0,9999}+\}"
_NEXT_TAG = re.compile(rf"{_COMMENT}|({g.TAG_START})")
_TITLE = rf"(?<=\n){g.LETTER}{{2}}(?![^\n]{{0,200}}?\d{g.SIGN}\d)[^\n]*+"
_NOTHING_MORE = rf"(?=(?:{g.BLANK}|{_COMMENT}|%[^\n]*+|{_TITLE})*+(?:\Z|\[|{g.FIRST_NUMBER}))"


def next_game(text: str, at: int) -> int | None:
    """Return where the text that follows a hopeless game begins."""
    tags = (tag.start() for tag in _WHOLE_TAG.finditer(text, at) if _opens(text, tag))
    found = next(tags, None)
    for sign in (_FIRST_MOVE, _BLANK_LINE):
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
    return re.compile(rf"(?<![^\s}}]){spelled}(?<=\S)(?![^\s{{\x1a]){_NOTHING_MORE}")
