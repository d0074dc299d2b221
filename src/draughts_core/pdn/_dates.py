"""The days that a date may mean, as a search gives it and as files write it."""

import datetime
import functools
import re
from typing import NamedTuple, TypeAlias

from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import DASHES, quoted
from draughts_core.pdn._tags import Tags

Day: TypeAlias = tuple[int, int, int]
#: The first day and the last.
Span: TypeAlias = tuple[Day, Day]

_PART = r"([0-9?]{1,2})"
_DATE = rf"([0-9]{{4}})(?:[-./]{_PART}(?:[-./]{_PART})?)?(?![0-9])"
_JOINT = rf"\s*+[{DASHES}./]\s*+"
_LEAP_YEAR = 2000  # the calendar repeats every 400 years from it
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
        raise DraughtsError(f"{quoted(text)} is not a date, such as 1985, 1985.03.17 or 1980..1989")
    return first, last


def span_in(tags: Tags) -> Span | None:
    """Return the days on which a game may have been played, or None if no year is given."""
    return _read(tags.given("Date")).span or _read(tags.given("UTCDate")).span


def is_in_calendar(date: str) -> bool:
    """Tell whether some reading of a Date exists. One that cannot be read at all is left alone."""
    return _read(date.strip()).exists


class _Date(NamedTuple):
    span: Span | None
    #: False if it names a month or a day that cannot be. The span then leaves that part open.
    exists: bool = True


@functools.lru_cache(maxsize=1024)
def _read(date: str) -> _Date:
    if match := re.fullmatch(r"([0-9]{4})([0-9]{2})([0-9]{2})", date):
        return _date(*match.groups())
    years = re.findall(_YEAR, date)
    if len(years) > 1:  # 2007/2008
        return _Date(_years(years))
    if match := re.fullmatch(rf"([0-9]{{4}})[{DASHES}/](1[3-9]|[2-9][0-9])", date):  # 1950-51
        year = int(match[1])
        return _Date(((year, 1, 1), (year + (int(match[2]) - year) % 100, 12, 31)))
    if match := re.match(rf"(?:{_PART}{_JOINT})?{_PART}{_JOINT}([0-9?]{{4}})", date):
        day, month, written = match.groups()
        is_month_first = _number(month) > 12 and day
        return _date(written, day, month) if is_month_first else _date(written, month, day)
    if years and (months := _named_months(date)):
        days = re.findall(r"(?<![0-9:])[0-9]{1,2}(?![0-9:])", date) or [""]
        first, last = _date(years[0], months[0], days[0]), _date(years[0], months[-1], days[-1])
        assert first.span and last.span
        span = first.span[0], last.span[1]
        return _Date(span if span[0] <= span[1] else _years(years), first.exists and last.exists)
    year_first = rf"({_YEAR}|\?{{4}})(?:{_JOINT}{_PART}(?:{_JOINT}{_PART})?)?(?![0-9])"
    match = re.search(year_first, date)
    return _date(*match.groups()) if match else _Date(None)


def _years(years: list[str]) -> Span:
    """Return all the days of some years. The last digits of one may be open, as in ``195?``."""
    first = min(int(year.replace("?", "0")) for year in years)
    return (first, 1, 1), (max(int(year.replace("?", "9")) for year in years), 12, 31)


def _named_months(date: str) -> list[str]:
    return [
        str(number)
        for word in re.findall("[a-z]{3,}", date.lower())
        for number, name in enumerate(_MONTHS, 1)
        if name.startswith(word)
    ]


def _number(part: str | None) -> int:
    return int(part) if part and part.isdigit() else 0


def _date(written_year: str, written_month: str | None, written_day: str | None) -> _Date:
    year = int(written_year) if written_year.isdigit() else _LEAP_YEAR
    month, day = _number(written_month), _number(written_day)
    length = _month_length(year, month) if 1 <= month <= 12 else 31
    exists = year > 0 and all(
        not (written or "").isdigit() or 1 <= number <= most
        for written, number, most in ((written_month, month, 12), (written_day, day, length))
    )
    if not written_year.isdigit():
        return _Date(_years([written_year]) if written_year[:2].isdigit() else None, exists)
    if not 1 <= month <= 12:
        return _Date(_years([written_year]), exists)
    first, last = (day, day) if 1 <= day <= length else (1, length)
    return _Date(((year, month, first), (year, month, last)), exists)


def _month_length(year: int, month: int) -> int:
    following = datetime.date(_LEAP_YEAR + year % 400 + month // 12, month % 12 + 1, 1)
    return (following - datetime.timedelta(days=1)).day
