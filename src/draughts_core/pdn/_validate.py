"""Everything that is wrong with one game."""

import functools
import re
from collections import deque
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from draughts_core._api.backend import legal_moves, outcome
from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import counted, listed, quoted
from draughts_core._core.board import Board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.errors import FenError, NotationError
from draughts_core._core.move_text import AmbiguousMoveError, write_move
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core._core.state import OWN, by_side
from draughts_core.pdn._dates import is_in_calendar
from draughts_core.pdn._diagnostics import Code, Diagnostic, Finding, PdnError, Severity, Suggestion
from draughts_core.pdn._grammar import LINE_SIGN, MOVE
from draughts_core.pdn._node import Line, Node, rewritten, set_up_fen
from draughts_core.pdn._numbering import has_numbers, jumps, move_number
from draughts_core.pdn._record import CachedCheck, Check, GameData, Layout, Record
from draughts_core.pdn._repair import FURTHEST_BACK, Repairer
from draughts_core.pdn._replay import (
    Effort,
    NodePath,
    is_standard_fen,
    kernel_trial,
    lists_victims,
    main_line,
    others_that_fit,
    play_line,
    spelled_ply,
    start_board,
    trial_ending_at,
)
from draughts_core.pdn._results import Trial, on_own_scale, same_result, write_result
from draughts_core.pdn._tags import DECIDED, is_placeholder, standard_result

_NO_MOVE = (Code.DAMAGED_MOVE, Code.UNKNOWN_MOVE)
_SLIPS = (Code.ILLEGAL_MOVE, *_NO_MOVE)

_AROUND = 50
_STANDARD_DATE = r"[0-9?]{4}\.[0-9?]{2}\.[0-9?]{2}"


class DetailedDiagnostic(NamedTuple):
    """A diagnostic, with what a report shows beside it."""

    diagnostic: Diagnostic
    #: The text of its line on either side of it.
    before: str = ""
    after: str = ""
    board: Board | None = None
    #: The rules that its game is read under, and the tag that it is about.
    rules: Rules | None = None
    tag: str = ""


_NOT_PLAYED = Trial(False, 0)
_BY_OFFSET = attrgetter("offset")


def detailed(game: GameData, findings: Sequence[Finding]) -> list[DetailedDiagnostic]:
    """Place some of a game's findings, which are in the order of its text."""
    text = game.source.text or ""
    return [
        DetailedDiagnostic(
            diagnostic,
            text[max(finding.offset - _AROUND, 0) : finding.offset].rpartition("\n")[2],
            text[finding.offset : finding.offset + _AROUND].partition("\n")[0],
            finding.board,
            game.choice.rules,
            finding.tag,
        )
        for finding, diagnostic in zip(findings, game.source.diagnose(findings), strict=True)
    ]


def is_broken(game: GameData) -> bool:
    """Tell whether a game has an error, without looking for what was meant."""
    check = check_game(game, suggest=False)
    return bool(check.findings) and check.is_broken


def check_game(game: GameData, *, strict: bool = False, suggest: bool = True) -> Check:
    """Return a game's findings in the order of its text, and how its main line ends."""
    if strict:
        return _check_with(_Validator(game.record, strict=True, suggest=suggest))
    if played := kernel_trial(game, game.choice.rules):
        return _all_checks(game, *played, [])
    if (cached := game.record.valid_cache()) and cached.check:
        return cached.check
    return _check_with(_Validator(game.record, suggest=suggest))


def with_cached_check(game: GameData) -> tuple[GameData, Check]:
    """Check a game, and return it in a form that is written with no second replay in Python."""
    if played := kernel_trial(game, game.choice.rules):
        return game, _all_checks(game, *played, [])
    if (record := game.record).valid_cache():
        return game, check_game(game)
    validator = _Validator(record, spell=True)
    check = _check_with(validator)
    return record._replace(cached=CachedCheck(record.mainline, check, validator.spelled)), check


def main_line_error(record: Record) -> PdnError:
    """Say why a game's main line cannot be replayed."""
    if record.syntax.fatal:
        return record.error(record.syntax.fatal)
    validator = _Validator(record, variations=False)
    validator.replay()
    findings = (*record.placed(record.choice.findings), *validator.findings)
    return record.error(next(finding for finding in findings if finding.is_error))


def _check_with(validator: "_Validator") -> Check:
    record = validator.record
    start, played = (None, _NOT_PLAYED) if record.syntax.fatal else validator.replay()
    findings, _ = _all_checks(record, start, played, validator.findings)
    if validator.strict:
        return Check(sorted([*findings, *_check_style(record, start)], key=_BY_OFFSET), played)
    return Check([f for f in findings if f.code.severity is not Severity.STYLE], played)


def _all_checks(
    game: GameData, start: Board | None, played: Trial, of_moves: list[Finding]
) -> Check:
    """Run the one list of checks, whether the kernel or Python has replayed the moves."""
    syntax, (result, date, ply_count, _, _, _) = game.syntax, game.header
    of_tags = _check_date_and_result(date, result)
    if of_tags and game.tags.given("ResultFormat"):
        of_tags = _check_date_and_result(date, "")
    if game.choice.findings and syntax.fatal is None:
        of_tags += game.choice.findings
    if played.winner:
        of_tags += _check_winner(game, played.winner)
    if ply_count and played.fits:
        of_tags += _check_ply_count(ply_count, played.plies)
    if game.hints.fen and start and game.fen:
        of_tags += _check_set_up(game.fen, start)
    if not (of_tags or of_moves or syntax.findings):
        return _clean_check(played)
    # The parser knew of a damaged move, but not of its position.
    replayed = {(f.code, f.offset) for f in of_moves if f.code in _NO_MOVE}
    of_syntax = [f for f in syntax.findings if (f.code, f.offset) not in replayed]
    return Check(sorted([*of_syntax, *game.placed(of_tags), *of_moves], key=_BY_OFFSET), played)


@functools.lru_cache(maxsize=1024)
def _clean_check(played: Trial) -> Check:
    return Check((), played)  # to look one up is quicker than to build it


class _Validator:
    """Replays every line of a game, and notes the first fault in each."""

    def __init__(
        self,
        record: Record,
        *,
        strict: bool = False,
        variations: bool = True,
        suggest: bool = True,
        spell: bool = False,
    ) -> None:
        self.record, self._choice = record, record.choice
        self.strict, self._variations, self._suggest = strict, variations, suggest
        self._spell = spell
        #: If it was asked to spell, the latest line that it could play whole, with its variations.
        self.spelled: Line | None = None
        self.findings: list[Finding] = []
        self._effort = Effort()
        self._repairers: dict[bool, Repairer] = {}  # the main line has a budget of its own

    def replay(self) -> tuple[Board | None, Trial]:
        """Return the start, and how the main line ends."""
        record, rules = self.record, self._choice.rules
        if rules is None:
            return None, _NOT_PLAYED
        try:
            start = start_board(rules, record)
        except FenError as error:
            fault = Finding(Code.BAD_FEN, f"{error}{self._other_rules()}", tag="FEN")
            self.findings += record.placed([fault])
            return None, _NOT_PLAYED
        if not (final := self._check_line(start, record.mainline, record.syntax.layout, 0, ())):
            return start, _NOT_PLAYED
        plies = sum(set_up_fen(node) is None for node in record.mainline)
        return start, trial_ending_at(final, plies)

    def _check_line(
        self, board: Board, line: Line, layout: Layout, ply: int, path: NodePath
    ) -> Board | None:
        """Return the last board, or None after a fault."""
        plies = play_line(board, line, self._effort if path else None)
        recent = deque([board], maxlen=FURTHEST_BACK)
        watch_draws = self.strict and ply == 0
        nodes: list[Node] = []

        def about(code: Code, message: str) -> Finding:
            """Describe the node that is being played."""
            number = self._move_number((*path, index))
            return Finding(
                code, message, layout.offset(index), board=board, ply=ply + 1, move_number=number
            )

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
                fault = self._as_parsed(about(_code_of(error, node), str(error)))
                if fault.code is Code.ILLEGAL_MOVE and _is_programs_line(line):
                    message = f"a program's line cannot be played here: {fault.message}"
                    fault = fault._replace(code=Code.GUESSED_VARIATION, message=message)
                self.findings.append(self._with_help(fault, line, layout, recent, (*path, index)))
                self.spelled = None
                return None
            if self._spell and len(others) == len(node.variations):
                text = spelled_ply(node, move, board, after, self._choice.notation)
                nodes.append(rewritten(node, text, tuple(others)))
            if move is None:
                fen = set_up_fen(node) or ""
                found = [*_check_set_up(fen, after), *_check_fen_style(fen, after)]
                self.findings += [f._replace(offset=layout.offset(index), tag="") for f in found]
                recent.clear()
            elif guessed:
                message = f"{node.text} is ambiguous; the later moves fit only {move}"
                if lists_victims(board.rules, node, move):
                    message = f"{node.text} is read as the two ends and the victims of {move}"
                self.findings.append(about(Code.GUESSED_MOVE, message))
            elif self.strict:
                standard = write_move(move, legal_moves(board), self._choice.notation)
                if node.text != standard:
                    message = f"PDN 3.0 writes {quoted(node.text)} as {standard}"
                    self.findings.append(about(Code.MOVE_NOTATION, message))
            if watch_draws and move and (draw := outcome(board)):
                watch_draws = False
                message = f"play goes on, though a {str(draw).lower()} could have been claimed"
                self.findings.append(about(Code.PLAY_AFTER_DRAW, message))
            recent.append(board := after)
            ply += move is not None
        self.spelled = tuple(nodes) if len(nodes) == len(line) else None
        return board

    @functools.cached_property
    def _ply_counts(self) -> list[int]:
        return self.record.ply_counts()

    def _move_number(self, path: NodePath) -> int:
        """A variation counts on from the move that it replaces."""
        return move_number(self._ply_counts[path[0]] + sum(path[2::2]))

    def _as_parsed(self, fault: Finding) -> Finding:
        """Prefer the parser's words for a word that is no move."""
        for finding in self.record.syntax.findings:
            if finding.code in _NO_MOVE and finding.offset == fault.offset:
                return finding._replace(board=fault.board, ply=fault.ply)
        return fault

    def _with_help(
        self,
        fault: Finding,
        line: Line,
        layout: Layout,
        recent: Sequence[Board],
        path: NodePath,
    ) -> Finding:
        """Add the rules that the game would fit, and the move that was meant."""
        rules, is_main, index = self._choice.rules, len(path) == 1, path[-1]
        if not (self._suggest and rules and (at_ply := fault.ply) and fault.code in _SLIPS):
            return fault
        if is_main and fault.code is Code.ILLEGAL_MOVE and (others := self._other_rules()):
            # The error stands, as a slip may fit other rules by chance. It may as well be no slip.
            return fault._replace(message=fault.message + others)
        # The number that shows a move to be missing or doubled may stand just behind the fault.
        text = self.record.source.text or ""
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
            where = f" for {written} at move {self._move_number((*path[:-1], repair.at))}"
        later = " The later moves fit." if repair.at + 1 < len(line) else ""
        return fault._replace(
            message=f"{fault.message}; did you mean {repair.meant}{where}?{later}",
            suggestion=Suggestion(ply, written, repair.meant),
            suggestion_path=(*path[:-1], repair.at),
        )

    def _other_rules(self) -> str:
        """Name the rules that a game would fit, if its own are only a guess."""
        rules = self._choice.rules
        if not (self._suggest and rules and self.record.mainline) or self._choice.is_stated:
            return ""
        names = listed(other.name for other in others_that_fit(self.record, rules))
        return names and f"; it would all be legal with rules={names}"


def _is_programs_line(line: Line) -> bool:
    """Tell a line that a database has added to the game, as in ``[ >3.33-28 ]``."""
    return any(re.fullmatch(LINE_SIGN, text) for text in line[0].starting_comments[:1])


def _code_of(error: DraughtsError, node: Node) -> Code:
    if isinstance(error, FenError):
        return Code.BAD_FEN
    if isinstance(error, AmbiguousMoveError):
        return Code.AMBIGUOUS_MOVE
    if isinstance(error, NotationError) and not re.fullmatch(MOVE, node.text):
        return Code.DAMAGED_MOVE  # in a game that has been edited
    # A plain error is the generator's, as the faults of a move have classes.
    return Code.TOO_MANY_ROUTES if type(error) is DraughtsError else Code.ILLEGAL_MOVE


@functools.lru_cache(maxsize=4096)
def _check_date_and_result(date: str, result: str) -> tuple[Finding, ...]:
    findings = []
    if not is_in_calendar(date):
        message = f"the Date {quoted(date.strip())} is not in the calendar"
        findings.append(Finding(Code.BAD_DATE, message, tag="Date"))
    if not (is_placeholder(result) or standard_result(result)):
        results = "1-0, 0-1, 1/2-1/2, 2-0, 0-2, 1-1, 0-0, *"
        message = f"the Result {quoted(result.strip())} is none of {results}"
        findings.append(Finding(Code.BAD_RESULT, message, tag="Result"))
    return tuple(findings)


def _check_winner(game: GameData, winner: Color) -> tuple[Finding, ...]:
    """A draw must be claimed, so only a win on the board binds the result."""
    assert game.choice.rules is not None
    right = write_result(game.choice.rules, winner)
    if game.result not in DECIDED or same_result(game.result, right):
        return ()
    *_, final = main_line(game).boards()
    message = f"the Result is {game.result}, but the final position is {right} ({outcome(final)})"
    return (Finding(Code.RESULT_MISMATCH, message, tag="Result"),)


def _check_ply_count(written: str, plies: int) -> tuple[Finding, ...]:
    if is_placeholder(written) or (written.strip().lstrip("0") or "0") == str(plies):
        return ()
    message = f"the PlyCount is {quoted(written)}, but the game has {counted(plies, 'move')}"
    return (Finding(Code.BAD_PLY_COUNT, message, tag="PlyCount"),)


def _check_set_up(fen: str, board: Board) -> tuple[Finding, ...]:
    findings = []
    if fen.lstrip().startswith("?"):
        message = f"the FEN has no side to move; {board.turn} is assumed"
        findings.append(Finding(Code.GUESSED_TURN, message, tag="FEN"))
    rules = compiled(board.rules)
    full = rules.start[OWN].bit_count()
    for color, pieces in zip(rules.geometry.colors, by_side(state_of(board)), strict=True):
        if pieces.bit_count() > full:
            message = f"{color} has {pieces.bit_count()} pieces, and a game begins with {full}"
            findings.append(Finding(Code.TOO_MANY_PIECES, message, tag="FEN"))
    return tuple(findings)


def _check_fen_style(fen: str, board: Board) -> list[Finding]:
    if is_standard_fen(fen):
        return []
    return [Finding(Code.FEN_FORMAT, f"PDN 3.0 writes this FEN as {board.fen()}", tag="FEN")]


def _check_style(record: Record, start: Board | None) -> list[Finding]:
    findings, rules, syntax = [], record.choice.rules, record.syntax
    date, result = (
        record.tags.given("Date"),
        "" if record.tags.given("ResultFormat") else record.result,
    )
    if date and is_in_calendar(date) and not re.fullmatch(_STANDARD_DATE, date):
        message = f"the Date is {quoted(date)}; PDN 3.0 writes YYYY.MM.DD"
        findings.append(Finding(Code.DATE_FORMAT, message, tag="Date"))
    if rules and result != (usual := on_own_scale(rules, result)):
        message = f"the Result is {result}, which {compiled(rules).title} writes as {usual}"
        findings.append(Finding(Code.RESULT_SCALE, message, tag="Result"))
    if start and (fen := record.tags.given("FEN")):
        findings += _check_fen_style(fen, start)
    findings = record.placed(findings)
    if syntax.terminator != "*" and syntax.fatal is None:
        message = f"it ends with {syntax.terminator or 'nothing'}; PDN 3.0 ends every game with *"
        findings.append(Finding(Code.TERMINATOR, message, syntax.terminator_offset))
    return findings
