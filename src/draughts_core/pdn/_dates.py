"""The days that a date may mean, as a search gives it and as files write it."""

import functools
import re
from typing import TypeAlias

from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import DASHES, quoted
from draughts_core.pdn._tags import Tags

Day: TypeAlias = tuple[int, int, int]
#: The first day and the last.
Span: TypeAlias = tuple[Day, Day]

_PART = r"([0-9?]{1,2})"
_DATE = rf"([0-9]{{4}})(?:[-./]{_PART}(?:[-./]{_PART})?)?(?![0-9])"
_YEAR = r"(?<![0-9])[0-9]{2}[0-9?]{2}(?![0-9])"
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)


def wanted_span(text: str) -> Span:
    """Read a year, a month, a day, or a range of them."""
    joint = rf"\s*(?:\.\.|[{DASHES}:/]|to)\s*"
    parts: tuple[str | None, ...] = (None,) * 6  # the year, month and day of each end
    if single := re.fullmatch(_DATE, text.strip()):
        parts = single.groups() * 2
    elif ends := re.fullmatch(rf"(?:{_DATE})?{joint}(?:{_DATE})?", text.strip()):
        parts = ends.groups()
    year, month, day = map(_number, parts[:3])
    first = (year, month or 1, day if month and day else 1)
    year, month, day = map(_number, parts[3:])
    last = (year if parts[3] else 9999, month or 12, day if month and day else 31)
    is_real = all(month <= 12 and day <= 31 for _, month, day in (first, last))
    if not (any(parts) and is_real and first <= last):
        raise DraughtsError(f"{quoted(text)} is no date, as 1985, 1985.03.17 and 1980..1989 are")
    return first, last


def span_in(tags: Tags) -> Span | None:
    """Return the days on which a game may have been played, or None if no year is given."""
    return _read(tags.given("Date")) or _read(tags.given("UTCDate"))


@functools.lru_cache(maxsize=1024)
def _read(date: str) -> Span | None:
    if match := re.fullmatch(r"([0-9]{4})([0-9]{2})([0-9]{2})", date):
        return _span(*match.groups())
    if not (years := re.findall(_YEAR, date)):
        return None
    if len(years) > 1 or "?" in years[0]:  # 2007/2008, or 195?
        first = min(int(year.replace("?", "0")) for year in years)
        last = max(int(year.replace("?", "9")) for year in years)
        return (first, 1, 1), (last, 12, 31)
    year = years[0]
    if match := re.fullmatch(rf"[0-9]{{4}}[{DASHES}/](1[3-9]|[2-9][0-9])", date):  # 1950-51
        return (int(year), 1, 1), (int(year) + (int(match[1]) - int(year)) % 100, 12, 31)
    if match := re.match(rf"(?:{_PART}[-./])?{_PART}[-./][0-9]{{4}}", date):
        day, month = match.groups()
        return _span(year, month, day) if _number(month) <= 12 else _span(year, day, month)
    if months := _named_months(date):
        days = re.findall(r"(?<![0-9:])[0-9]{1,2}(?![0-9:])", date) or [""]
        start, _ = _span(year, months[0], days[0])
        _, end = _span(year, months[-1], days[-1])
        return (start, end) if start <= end else _span(year, None, None)
    match = re.search(_DATE, date)
    return _span(*match.groups()) if match else None


def _named_months(date: str) -> list[str]:
    return [
        str(number)
        for word in re.findall("[a-z]{3,}", date.lower())
        for number, name in enumerate(_MONTHS, 1)
        if name.startswith(word)
    ]


def _number(part: str | None) -> int:
    return int(part) if part and part.isdigit() else 0


def _span(*parts: str | None) -> Span:
    """A month or a day that cannot be is one that is not known."""
    year, month, day = map(_number, parts)
    if not 1 <= month <= 12:
        return (year, 1, 1), (year, 12, 31)
    import calendar  # slow to load, and most searches need no date

    _, length = calendar.monthrange(year, month)
    if not 1 <= day <= length:
        return (year, month, 1), (year, month, length)
    return (year, month, day), (year, month, day)
