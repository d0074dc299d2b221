"""A game's tags, and how their names and values are spelled."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from draughts_core._base.errors import require_type
from draughts_core._base.wording import DASHES, quoted
from draughts_core.pdn import _grammar as g
from draughts_core.pdn._diagnostics import PdnError

#: The values of White, Black, P1 and P2. One that is not known is empty.
Names: TypeAlias = tuple[str, str, str, str]


@functools.lru_cache(maxsize=256)
def standard_name(name: str) -> str:
    """Spell a tag's name as PDN does: with a capital, and in full if it is a known one."""
    if not re.fullmatch(g.TAG_NAME, name):
        raise PdnError(
            f"{quoted(name)} is not a tag name: use a letter, then up to 254 letters, digits or _"
        )
    return g.KNOWN_TAGS.get(name.lower()) or name[0].upper() + name[1:]


def mended_name(name: str) -> str:
    """Turn a name with blanks or accents into one that PDN can hold, if it has Latin letters."""
    import html

    parts = unicodedata.normalize("NFKD", html.unescape(name))
    bare = "".join(char for char in parts if not unicodedata.combining(char))
    joined = "_".join(re.findall(r"\w+", bare))
    return g.KNOWN_TAGS.get(joined.replace("_", "").lower(), joined)


def read_value(written: str) -> str:
    """Return the value between a tag's quotes."""
    value = written.replace('\\"', '"')
    return value[:-1] if value[-1:] == " " and value.rstrip(" ")[-1:] == "\\" else value


def write_value(value: str) -> str:
    """Return what stands between a tag's quotes. A blank keeps a last backslash off the quote."""
    written = value.replace('"', '\\"')
    return f"{written} " if value.rstrip(" ").endswith("\\") else written


def is_placeholder(value: str) -> bool:
    """Tell whether a value is empty, or one of the marks for a fact that is not known."""
    return not value.strip(" ?-")


class Tags(Mapping[str, str]):
    """An ordered, read-only mapping whose names are found in any letter case."""

    __slots__ = ("_pairs", "line_comments")

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._pairs = {name.lower(): (standard_name(name), value) for name, value in pairs}
        #: The game's own ``%`` lines, which so stay with a game that is built from its tags.
        self.line_comments: tuple[str, ...] = ()
        if "result" in self._pairs and (value := self._pairs["result"][1]) not in DECIDED:
            self._pairs["result"] = "Result", standard_result(value) or value

    def changed(self, changes: Mapping[str, str | None]) -> "Tags":
        """Return these tags with some set, and those given as None removed."""
        if type(changes) is not dict:
            require_type("tags", changes, Mapping)
        tags = Tags()
        pairs = tags._pairs = dict(self._pairs)
        for name, value in changes.items():
            if type(name) is not str or type(value) is not str:
                require_type("a tag's name", name, str)
                if value is None:
                    pairs.pop(name.lower(), None)
                    continue
                require_type(f"the tag {quoted(name)}", value, str)
            key = name.lower()
            value = (key == "result" and standard_result(value)) or value
            pairs[key] = pairs[key][0] if key in pairs else standard_name(name), value
        return tags

    def with_line_comments(self, line_comments: tuple[str, ...]) -> "Tags":
        """Return these tags with the lines that stood among them."""
        if not line_comments:
            return self
        tags = Tags(self._pairs.values())
        tags.line_comments = line_comments
        return tags

    def pairs(self) -> tuple[tuple[str, str], ...]:
        """Return the items, with no search for each name."""
        return tuple(self._pairs.values())

    def given(self, name: str) -> str:
        """Return a tag's value, or nothing if it is missing or says that it is not known."""
        pair = self._pairs.get(name.lower())
        return pair[1].strip() if pair and not is_placeholder(pair[1]) else ""

    def __getitem__(self, name: str) -> str:
        if isinstance(name, str) and (
            pair := self._pairs.get(name.lower()) or self._pairs.get(mended_name(name).lower())
        ):
            return pair[1]
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in self._pairs.values())

    def __len__(self) -> int:
        return len(self._pairs)

    def __hash__(self) -> int:
        return hash(frozenset(self._pairs.values()))

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (list(self.items()),)  # a pickle must not name a private class


def as_tags(tags: Mapping[str, str] | None) -> Tags:
    """Check a user's tags."""
    if isinstance(tags, Tags):
        return tags
    return Tags() if tags is None else Tags().changed(tags)


# The first number of a result is the first player's, whichever colour that is.
FIRST_WINS, DRAW, SECOND_WINS = ("1-0", "2-0"), ("1/2-1/2", "1-1"), ("0-1", "0-2")
DECIDED = FIRST_WINS + DRAW + SECOND_WINS


def standard_result(text: str) -> str | None:
    """Spell a result or a terminator as PDN does; None if the text is neither."""
    if text in DECIDED or text == "*":
        return text
    text = text.strip()
    if not re.fullmatch(g.TERMINATOR, text):
        return None
    if re.search("[/5\u00bd]", text):
        return DRAW[0]
    return re.sub(rf"\s*[{DASHES}:]\s*", "-", text)
