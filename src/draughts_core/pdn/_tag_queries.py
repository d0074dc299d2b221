"""Questions that a game's tags answer. Each function turns a user's text into a test."""

import re
import unicodedata
from collections.abc import Callable
from typing import TypeAlias

from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import DASHES, quoted
from draughts_core.pdn._game import Game
from draughts_core.pdn._results import DECIDED, DRAW, same_result, standard_result, winner_of

Test: TypeAlias = Callable[[Game], bool]
_Day: TypeAlias = tuple[int, int, int]

_PLAYER_TAGS = ("White", "Black", "P1", "P2")
# Unicode does not take these apart into a letter and its accent.
_PLAIN_LETTERS = str.maketrans("\u0142\u00f8\u0111\u0131", "lodi")
_DATE = r"([0-9]{4})(?:[-./]([0-9?]{1,2})(?:[-./]([0-9?]{1,2}))?)?(?![0-9])"


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    parts = unicodedata.normalize("NFKD", text.casefold()).translate(_PLAIN_LETTERS)
    return "".join(char for char in parts if not unicodedata.combining(char))


def by_player(name: str) -> Test:
    """Each word stands in one player's name."""
    if not (words := re.findall(r"[^\s,.]+", _folded(name))):
        raise DraughtsError(f"the player {quoted(name)} has no name to look for")

    def test(game: Game) -> bool:
        names = (_folded(game._tags.given(tag)) for tag in _PLAYER_TAGS)
        return any(all(word in name for word in words) for name in names)

    return test


def by_tag(name: str, text: str) -> Test:
    """The text stands in the tag. A number is matched whole, so 1 does not find round 10."""
    start, end = r"(?<!\d)" * text[:1].isdigit(), r"(?!\d)" * text[-1:].isdigit()
    pattern = re.compile(start + re.escape(_folded(text)) + end)
    return lambda game: name in game.tags and bool(pattern.search(_folded(game.tags[name])))


def by_result(text: str) -> Test:
    """A result on either scale, or who won."""
    word = text.strip().lower()
    if word in ("white", "black"):

        def has_won(game: Game) -> bool:
            rules, result = game.rules, game._tags.given("Result")
            return bool(
                rules and result in DECIDED and str(winner_of(rules, result)).lower() == word
            )

        return has_won
    if not (wanted := DRAW[0] if word == "draw" else standard_result(text)):
        raise DraughtsError(
            f"{quoted(text)} is no result, as 1-0, 1-1, *, white, black and draw are"
        )
    return lambda game: same_result(game._tags.given("Result") or "*", wanted)


def by_date(text: str) -> Test:
    """The game lies wholly within a year, a month, a day, or a range of them."""
    joint = rf"\s*(?:\.\.|[{DASHES}:/]|to)\s*"
    one = re.fullmatch(_DATE, text.strip())
    two = one or re.fullmatch(rf"(?:{_DATE})?{joint}(?:{_DATE})?", text.strip())
    parts = (two.groups() * 2)[:6] if two else (None,) * 6
    first = _span(*parts[:3])[0] if parts[0] else (0, 1, 1)
    last = _span(*parts[3:])[1] if parts[3] else (9999, 12, 31)
    is_real = all(month <= 12 and day <= 31 for _, month, day in (first, last))
    if not (any(parts) and is_real and first <= last):
        raise DraughtsError(f"{quoted(text)} is no date, as 1985, 1985.03.17 and 1980..1989 are")

    def test(game: Game) -> bool:
        span = _days_of(game._tags.given("Date") or game._tags.given("UTCDate"))
        return span is not None and first <= span[0] and span[1] <= last

    return test


def _days_of(date: str) -> tuple[_Day, _Day] | None:
    if match := re.match(r"([0-9]{1,2})[-./]([0-9]{1,2})[-./]([0-9]{4})", date):
        day, month, year = match.groups()
        return _span(year, month, day) if int(month) <= 12 else _span(year, day, month)
    match = re.search(_DATE, date)
    return _span(*match.groups()) if match else None


def _span(*parts: str | None) -> tuple[_Day, _Day]:
    year, month, day = (int(part) if part and part.isdigit() else 0 for part in parts)
    day *= bool(month)
    return (year, month or 1, day or 1), (year, month or 12, day or 31)
