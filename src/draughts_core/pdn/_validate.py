"""Everything that is wrong with one game."""

import datetime
import functools
import re
from collections import deque
from collections.abc import Sequence
from operator import attrgetter
from typing import Literal, NamedTuple

from draughts_core._api.backend import legal_moves, outcome, replay_packed
from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import DASHES, counted, listed, quoted
from draughts_core._core.board import Board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.errors import FenError, NotationError
from draughts_core._core.move import Move
from draughts_core._core.move_text import AmbiguousMoveError, write_move
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core._core.state import OWN, by_side
from draughts_core.pdn._diagnostics import Code, Diagnostic, Finding, PdnError, Severity, Suggestion
from draughts_core.pdn._grammar import MOVE
from draughts_core.pdn._node import Line, Node, rewritten, set_up_fen
from draughts_core.pdn._numbering import has_numbers, jumps
from draughts_core.pdn._record import Examined, GameData, Layout, Record
from draughts_core.pdn._repair import FURTHEST_BACK, Repairer
from draughts_core.pdn._replay import (
    is_standard_fen,
    lists_victims,
    others_that_fit,
    packed_start,
    play_line,
    spelled_ply,
    start_board,
)
from draughts_core.pdn._tags import (
    DECIDED,
    on_own_scale,
    results_agree,
    standard_result,
    winner_of,
    write_result,
)

_NO_MOVE = (Code.DAMAGED_MOVE, Code.UNKNOWN_MOVE)
_SLIPS = (Code.ILLEGAL_MOVE, *_NO_MOVE)

_NO_RULES = (Code.UNSUPPORTED_RULES, Code.RULES_NEEDED)
_AROUND = 50
_LEAP_YEAR = 2000
_STANDARD_DATE = r"[0-9?]{4}\.[0-9?]{2}\.[0-9?]{2}"
_PART = rf"\s*+[{DASHES}./]\s*+([0-9?]{{1,2}})"
_YEAR_FIRST = rf"([0-9?]{{4}}){_PART}{_PART}"
_YEAR_LAST = rf"([0-9?]{{1,2}}){_PART}\s*+[{DASHES}./]\s*+([0-9?]{{4}})"


class Remark(NamedTuple):
    """A diagnostic, with what a report shows beside it."""

    diagnostic: Diagnostic
    #: The text of its line on either side of it.
    before: str = ""
    after: str = ""
    board: Board | None = None
    #: The rules that its game is read under, and the tag that it is about.
    rules: Rules | None = None
    tag: str = ""


class Review(NamedTuple):
    """All that is wrong with a game, or with a file as a whole."""

    #: None for a file.
    status: Literal["valid", "invalid", "not_replayed"] | None
    remarks: Sequence[Remark]


_FLAWLESS = Review("valid", ())


def review(game: GameData, *, strict: bool) -> Review:
    """Check a game."""
    if not (findings := examine(game, strict=strict)):
        return _FLAWLESS
    text = game.source.text or ""
    remarks = [
        Remark(
            diagnostic,
            text[max(finding.offset - _AROUND, 0) : finding.offset].rpartition("\n")[2],
            text[finding.offset : finding.offset + _AROUND].partition("\n")[0],
            finding.board,
            game.choice.rules,
            finding.tag,
        )
        for finding, diagnostic in zip(findings, game.source.diagnose(findings), strict=True)
    ]
    errors = [finding.code for finding in findings if finding.is_error]
    if any(code not in _NO_RULES for code in errors):
        return Review("invalid", remarks)
    return Review("not_replayed" if errors else "valid", remarks)


def is_broken(game: GameData) -> bool:
    """Tell whether a game has an error, without looking for what was meant."""
    findings = examine(game, strict=False, suggest=False)
    return bool(findings) and any(finding.is_error for finding in findings)


def examine(game: GameData, *, strict: bool, suggest: bool = True) -> list[Finding]:
    """Return a game's findings in the order of its text."""
    if not strict and (findings := _kernel_findings(game)) is not None:
        return findings
    record = game.record
    if not strict and (known := record.known()):
        return known.findings
    return _findings(record, _Validator(record, strict=strict, variations=True, suggest=suggest))


def examined(game: GameData) -> GameData:
    """Return a game that is checked and written with one replay in Python, and not two."""
    if _kernel_findings(game) is not None or game.record.known():
        return game
    record = game.record
    validator = _Validator(record, strict=False, variations=True, suggest=True, spell=True)
    findings = _findings(record, validator)
    return record._replace(examined=Examined(record.mainline, findings, validator.spelled))


def _kernel_findings(game: GameData) -> list[Finding] | None:
    """Return the findings of a scanned game that has none but a guess at its rules, or None."""
    rules, scan = game.choice.rules, game.scan
    if not (rules and scan and (packed := packed_start(game, rules))):
        return None
    start, packed_moves = packed
    if not (ending := replay_packed(start, packed_moves)):
        return None
    plies, side = ending
    winner = None if side is None else compiled(rules).geometry.colors[side]
    result = game.result
    tagged, date, ply_count, terminator, _, first_move = scan.header
    if _check_tags(date, result):
        return None
    if tagged != terminator and not results_agree(tagged, terminator):
        return None
    if (winner or ply_count) and _check_ending(rules, result, ply_count, plies, winner):
        return None
    if scan.hints.fen and _too_many_pieces(start):
        return None
    if not (findings := game.choice.findings):
        return []
    if plies and not any(finding.tag for finding in findings):
        return [finding._replace(offset=first_move) for finding in findings]
    return None


def _findings(record: Record, validator: "_Validator") -> list[Finding]:
    tags, syntax = record.tags, record.syntax
    result = "" if tags.given("ResultFormat") else record.result
    findings = syntax.findings + record.placed(_check_tags(tags.given("Date"), result))
    if validator.strict:
        findings += _check_style(record, result)
    if syntax.fatal is None:
        played = validator.check_game()
        # The parser knew of a damaged move, but not of its position.
        placed = {(finding.code, finding.offset) for finding in played}
        findings = [
            f for f in findings if f.code not in _NO_MOVE or (f.code, f.offset) not in placed
        ]
        findings += [*record.placed(record.choice.findings), *played]
    shown = (f for f in findings if validator.strict or f.code.severity is not Severity.STYLE)
    return sorted(shown, key=attrgetter("offset"))


def main_line_error(record: Record) -> PdnError:
    """Say why a game's main line cannot be replayed."""
    played = _Validator(record, strict=False, variations=False, suggest=True).check_game()
    return record.error(
        next(f for f in (*record.placed(record.choice.findings), *played) if f.is_error)
    )


class _Validator:
    """Replays every line of a game, and notes the first fault in each."""

    def __init__(
        self, record: Record, *, strict: bool, variations: bool, suggest: bool, spell: bool = False
    ) -> None:
        self._record, self._choice = record, record.choice
        self.strict, self._variations, self._suggest = strict, variations, suggest
        self._spell = spell
        #: If it was asked to spell, the latest line that it could play whole, with its variations.
        self.spelled: Line | None = None
        self._findings: list[Finding] = []
        self._repairers: dict[bool, Repairer] = {}  # the main line has a budget of its own

    def check_game(self) -> list[Finding]:
        record, rules = self._record, self._choice.rules
        if rules is None:
            return []
        fen, offset = record.tags.given("FEN"), record.syntax.tag_offsets.get("FEN", 0)
        try:
            board = start_board(rules, record)
        except FenError as error:
            return [Finding(Code.BAD_FEN, f"{error}{self._other_rules()}", offset)]
        if fen:
            self._check_set_up(fen, board, offset)
        if final := self._check_line(board, record.mainline, record.syntax.layout, 0, ()):
            ending = outcome(final)
            winner = ending.winner if ending else None
            plies = sum(set_up_fen(node) is None for node in record.mainline)
            ply_count = record.tags.given("PlyCount")
            faults = _check_ending(rules, record.result, ply_count, plies, winner, str(ending))
            self._findings += record.placed(faults)
        return self._findings

    def _check_line(
        self, board: Board, line: Line, layout: Layout, ply: int, path: tuple[int, ...]
    ) -> Board | None:
        """Return the last board, or None after a fault."""
        plies = play_line(board, line)
        recent = deque([board], maxlen=FURTHEST_BACK)
        watch_draws = self.strict and ply == 0
        nodes: list[Node] = []
        for index, node in enumerate(line):
            others = []
            for which, other in enumerate(node.variations) if self._variations else ():
                self._check_line(
                    board, other, layout.variation(index, which), ply, (*path, index, which)
                )
                others += [self.spelled] if self.spelled else []
            try:
                move, after, guessed = next(plies)
            except DraughtsError as error:
                fault = self._fault(error, node, board, ply, layout.offset(index))
                self._findings.append(self._with_help(fault, line, layout, recent, (*path, index)))
                self.spelled = None
                return None
            if self._spell and len(others) == len(node.variations):
                text = spelled_ply(node, move, board, after, self._choice.notation)
                nodes.append(rewritten(node, text, tuple(others)))
            if move is None:
                self._check_set_up(set_up_fen(node) or "", after, layout.offset(index))
                recent.clear()
            elif guessed:
                message = f"{node.text} is ambiguous; the later moves fit only {move}"
                if lists_victims(board.rules, node, move):
                    message = f"{node.text} is read as the two ends and the victims of {move}"
                self._note(Code.GUESSED_MOVE, message, board, ply, layout.offset(index))
            elif self.strict:
                self._check_spelling(node, move, board, ply, layout.offset(index))
            if watch_draws and move and (draw := outcome(board)):
                watch_draws = False
                message = f"play goes on, though a {str(draw).lower()} could have been claimed"
                self._note(Code.PLAY_AFTER_DRAW, message, board, ply, layout.offset(index))
            recent.append(board := after)
            ply += move is not None
        self.spelled = tuple(nodes) if len(nodes) == len(line) else None
        return board

    def _fault(self, error: DraughtsError, node: Node, board: Board, ply: int, at: int) -> Finding:
        for finding in self._record.syntax.findings:
            if finding.code in _NO_MOVE and finding.offset == at:
                return finding._replace(board=board, ply=ply + 1)
        code = Code.AMBIGUOUS_MOVE if isinstance(error, AmbiguousMoveError) else Code.ILLEGAL_MOVE
        if type(error) is DraughtsError:  # the generator's; the faults of a move have classes
            code = Code.TOO_MANY_ROUTES
        if isinstance(error, NotationError) and not re.fullmatch(MOVE, node.text):
            code = Code.DAMAGED_MOVE  # in a game that has been edited
        return _about(
            Code.BAD_FEN if isinstance(error, FenError) else code, str(error), board, ply, at
        )

    def _with_help(
        self,
        fault: Finding,
        line: Line,
        layout: Layout,
        recent: Sequence[Board],
        path: tuple[int, ...],
    ) -> Finding:
        """Add the rules that the game would fit, and the move that was meant."""
        rules, is_main, index = self._choice.rules, len(path) == 1, path[-1]
        if not (self._suggest and rules and (at_ply := fault.ply) and fault.code in _SLIPS):
            return fault
        if is_main and fault.code is Code.ILLEGAL_MOVE and (others := self._other_rules()):
            # The error stands, as a slip may fit other rules by chance. It may as well be no slip.
            return fault._replace(message=fault.message + others)
        # The number that shows a move to be missing or doubled may stand just behind the fault.
        text = self._record.source.text or ""
        for jump in reversed(jumps(text, layout.offsets)):
            if jump.node <= index + 2:
                return fault._replace(message=f"{fault.message}; {jump}")
        repairer = self._repairers.setdefault(is_main, Repairer(self._choice.notation))
        is_numbered = has_numbers(text, layout.offsets)
        if not (repair := repairer.repair(line, recent, index, is_numbered=is_numbered)):
            return fault
        ply, written = at_ply - index + repair.at, line[repair.at].text
        where = ""
        if repair.at < index:
            where = f" for {written} at move {move_number(repair.before, ply - 1)}"
        later = " The later moves fit." if repair.at + 1 < len(line) else ""
        return fault._replace(
            message=f"{fault.message}; did you mean {repair.meant}{where}?{later}",
            suggestion=Suggestion(ply, written, repair.meant),
            suggestion_path=(*path[:-1], repair.at),
        )

    def _other_rules(self) -> str:
        """Name the rules that a game would fit, if its own are only a guess."""
        rules = self._choice.rules
        if not (self._suggest and rules and self._record.mainline) or self._choice.is_stated:
            return ""
        names = listed(other.name for other in others_that_fit(self._record, rules))
        return names and f"; it would all be legal with --rules {names}"

    def _note(self, code: Code, message: str, board: Board, ply: int, offset: int) -> None:
        self._findings.append(_about(code, message, board, ply, offset))

    def _check_spelling(self, node: Node, move: Move, board: Board, ply: int, offset: int) -> None:
        standard = write_move(move, legal_moves(board), self._choice.notation)
        if node.text != standard:
            message = f"PDN 3.0 writes {quoted(node.text)} as {standard}"
            self._note(Code.MOVE_NOTATION, message, board, ply, offset)

    def _check_set_up(self, fen: str, board: Board, offset: int) -> None:
        def report(code: Code, message: str) -> None:
            self._findings.append(Finding(code, message, offset))

        if fen.lstrip().startswith("?"):
            report(Code.GUESSED_TURN, f"the FEN has no side to move; {board.turn} is assumed")
        if not is_standard_fen(fen):
            report(Code.FEN_FORMAT, f"PDN 3.0 writes this FEN as {board.fen()}")
        for message in _too_many_pieces(board):
            report(Code.TOO_MANY_PIECES, message)


def move_number(board: Board, plies_played: int) -> int:
    """Return the number of the move to be played. The second player may open a set-up."""
    return (plies_played + (board.turn is board.rules.first_player)) // 2 + 1


def _about(code: Code, message: str, board: Board, ply: int, offset: int) -> Finding:
    number = move_number(board, ply)
    return Finding(code, message, offset, board=board, ply=ply + 1, move_number=number)


@functools.lru_cache(maxsize=4096)
def _check_tags(date: str, result: str) -> tuple[Finding, ...]:
    """Check what needs no board. Like the next, this serves scanned games and records alike."""
    findings = []
    if not _is_day(date.strip()):
        message = f"the Date {quoted(date)} is no day of the calendar"
        findings.append(Finding(Code.BAD_DATE, message, tag="Date"))
    if result and not standard_result(result):
        message = f"the Result {quoted(result)} is none of 1-0, 0-1, 1/2-1/2, 2-0, 0-2, 1-1, 0-0, *"
        findings.append(Finding(Code.BAD_RESULT, message, tag="Result"))
    return tuple(findings)


def _check_ending(
    rules: Rules, result: str, ply_count: str, plies: int, winner: Color | None, how: str = ""
) -> list[Finding]:
    """Check the tags against a main line that was played to its end."""
    findings = []
    # A draw must be claimed, so only a win on the board binds the result.
    if winner and result in DECIDED and winner_of(rules, result) is not winner:
        right = write_result(rules, winner)
        message = f"the Result is {result}, but the final position is {right} ({how})"
        findings.append(Finding(Code.RESULT_MISMATCH, message, tag="Result"))
    if ply_count and (ply_count.lstrip("0") or "0") != str(plies):
        message = f"the PlyCount is {quoted(ply_count)}, but the game has {counted(plies, 'move')}"
        findings.append(Finding(Code.BAD_PLY_COUNT, message, tag="PlyCount"))
    return findings


def _check_style(record: Record, result: str) -> list[Finding]:
    findings, rules, syntax = [], record.choice.rules, record.syntax
    date = record.tags.given("Date")
    if date and _is_day(date) and not re.fullmatch(_STANDARD_DATE, date):
        message = f"the Date is {quoted(date)}; PDN 3.0 writes YYYY.MM.DD"
        findings.append(Finding(Code.DATE_FORMAT, message, tag="Date"))
    if rules and result != (usual := on_own_scale(rules, result)):
        message = f"the Result is {result}, which {compiled(rules).title} writes as {usual}"
        findings.append(Finding(Code.RESULT_SCALE, message, tag="Result"))
    findings = record.placed(findings)
    if syntax.terminator != "*" and syntax.fatal is None:
        message = f"it ends with {syntax.terminator or 'nothing'}; PDN 3.0 ends every game with *"
        findings.append(Finding(Code.TERMINATOR, message, syntax.terminator_offset))
    return findings


def _too_many_pieces(board: Board) -> list[str]:
    """Say which sides of a set-up have more pieces than a game begins with."""
    full = compiled(board.rules).start[OWN].bit_count()
    return [
        f"{color} has {pieces.bit_count()} pieces, and a game begins with {full}"
        for color, pieces in zip(
            compiled(board.rules).geometry.colors, by_side(state_of(board)), strict=True
        )
        if pieces.bit_count() > full
    ]


def _is_day(date: str) -> bool:
    """Tell whether some reading of a Date is in the calendar. One in words is left alone."""
    if match := re.fullmatch(_YEAR_FIRST, date):
        return _exists(*match.group(1, 2, 3))
    if match := re.fullmatch(_YEAR_LAST, date):
        return _exists(*match.group(3, 2, 1)) or _exists(*match.group(3, 1, 2))
    return True


def _exists(year: str, month: str, day: str) -> bool:
    parts = zip((year, month, day), (_LEAP_YEAR, 1, 1), strict=True)
    try:
        datetime.date(*(unknown if "?" in part else int(part) for part, unknown in parts))
    except ValueError:
        return False
    return True
