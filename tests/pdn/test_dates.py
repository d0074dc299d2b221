"""One reading of a date, for searches and for checks."""

import pytest
from helpers import codes

from draughts_core import pdn


@pytest.mark.parametrize(
    ("written", "within", "not_within"),
    [
        ("2007/2008", "2007..2008", "2007"),
        ("1950-51", "1950..1951", "1950"),
        ("195?.??.??", "1950..1959", "1950..1958"),
        ("19850317", "1985.03.17", "..1900"),
        ("1-2 June 2002", "2002.06.01..2002.06.02", "2002.06.01"),
        ("March 17th, 1985", "1985.03.17", "1985.03.18"),
        ("??.03.1985", "1985.03", "1985.03.01"),
        ("03/17/1985", "1985.03.17", "1985.04"),
        ("1985.02.??", "1985.02.01..1985.02.28", "1985.02.01..1985.02.27"),
        ("1985.17.03", "1985", "1985.06.."),
    ],
)
def test_dates_as_files_write_them(written, within, not_within):
    games = [pdn.Game(tags={"Date": written})]
    assert [len(list(pdn.find(games, date=text))) for text in (within, not_within)] == [1, 0]


@pytest.mark.parametrize(
    ("date", "exists"),
    [
        *((text, False) for text in ("1985.02.30", "19850230", "30 February 1985", "30-02-1985")),
        *((text, False) for text in ("1985.13.01", "1900.02.29", "????.02.30", "1985.04.00")),
        *((text, True) for text in ("2000.02.29", "????.02.29", "02/28/1985", "1950-51")),
        *((text, True) for text in ("1985.??.31", "195?.??.??", "spring", "1985.12.31 20:00")),
    ],
)
def test_a_day_that_cannot_be_is_bad_however_it_is_written(date, exists):
    assert codes(f'[Date "{date}"] 11-15 *') == ([] if exists else ["bad-date"])
