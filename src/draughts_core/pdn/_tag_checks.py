"""Whether the tags are well formed, and agree with the moves."""

import datetime
import re
from collections.abc import Iterator

from draughts_core._api.backend import outcome
from draughts_core._base.wording import DASHES, counted, quoted
from draughts_core._core.board import Board
from draughts_core._core.compiled import plan_of
from draughts_core._core.state import OWN, by_side
from draughts_core.pdn._diagnostics import Code, Finding
from draughts_core.pdn._node import set_up_fen
from draughts_core.pdn._record import Record
from draughts_core.pdn._results import (
    DECIDED,
    on_own_scale,
    standard_result,
    winner_of,
    write_result,
)

_LEAP_YEAR = 2000
_PART = rf"\s*+[{DASHES}./]\s*+([0-9?]{{1,2}})"
_YEAR_FIRST = rf"([0-9?]{{4}}){_PART}{_PART}"
_YEAR_LAST = rf"([0-9?]{{1,2}}){_PART}\s*+[{DASHES}./]\s*+([0-9?]{{4}})"


def check_tags(record: Record) -> Iterator[Finding]:
    """Check what needs no board."""
    tags, source = record.tags, record.source
    if (date := tags.given("Date")) and (fault := date_fault(date)):
        yield Finding(*fault, record.tag_offset("Date"))
    result, rules = "" if tags.given("ResultFormat") else tags.given("Result"), record.choice.rules
    if rules and result != (usual := on_own_scale(rules, result)):
        message = f"the Result is {result}, which {rules._title} writes as {usual}"
        yield Finding(Code.RESULT_SCALE, message, record.tag_offset("Result"))
    if result and not standard_result(result):
        message = f"the Result {quoted(result)} is none of 1-0, 0-1, 1/2-1/2, 2-0, 0-2, 1-1, 0-0, *"
        yield Finding(Code.BAD_RESULT, message, record.tag_offset("Result"))
    if source.terminator != "*" and source.fatal is None:
        message = f"it ends with {source.terminator or 'nothing'}; PDN 3.0 ends every game with *"
        yield Finding(Code.TERMINATOR, message, source.terminator_offset)


def too_many_pieces(board: Board) -> list[str]:
    """Say which sides of a set-up have more pieces than a game begins with."""
    full = plan_of(board.rules).start[OWN].bit_count()
    return [
        f"{color} has {pieces.bit_count()} pieces, and a game begins with {full}"
        for color, pieces in zip(board.rules._geometry.colors, by_side(board._state), strict=True)
        if pieces.bit_count() > full
    ]


def check_ending(record: Record, final: Board) -> Iterator[Finding]:
    """Check the tags against a main line that was played to its end."""
    result, ending = record.tags.given("Result"), outcome(final)
    # A draw must be claimed, so only a win on the board binds the result.
    winner = ending.winner if ending else None
    if winner and result in DECIDED and winner_of(final.rules, result) is not winner:
        right = write_result(final.rules, winner)
        message = f"the Result is {result}, but the final position is {right} ({ending})"
        yield Finding(Code.RESULT_MISMATCH, message, record.tag_offset("Result"))
    if claimed := record.tags.given("PlyCount"):
        plies = sum(set_up_fen(node) is None for node in record.mainline)
        if (claimed.lstrip("0") or "0") != str(plies):
            message = (
                f"the PlyCount is {quoted(claimed)}, but the game has {counted(plies, 'move')}"
            )
            yield Finding(Code.BAD_PLY_COUNT, message, record.tag_offset("PlyCount"))


def date_fault(date: str) -> tuple[Code, str] | None:
    """Say what is wrong with a Date."""
    readings = []
    if match := re.fullmatch(_YEAR_FIRST, date):
        readings = [match.group(1, 2, 3)]
    elif match := re.fullmatch(_YEAR_LAST, date):
        readings = [match.group(3, 2, 1), match.group(3, 1, 2)]
    if readings and not any(_exists(*reading) for reading in readings):
        return Code.BAD_DATE, f"the Date {quoted(date)} is no day of the calendar"
    if not re.fullmatch(r"[0-9?]{4}\.[0-9?]{2}\.[0-9?]{2}", date):
        return Code.DATE_FORMAT, f"the Date is {quoted(date)}; PDN 3.0 writes YYYY.MM.DD"
    return None


def _exists(year: str, month: str, day: str) -> bool:
    parts = zip((year, month, day), (_LEAP_YEAR, 1, 1), strict=True)
    try:
        datetime.date(*(unknown if "?" in part else int(part) for part, unknown in parts))
    except ValueError:
        return False
    return True
