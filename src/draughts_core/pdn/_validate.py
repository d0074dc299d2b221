"""Everything that is wrong with one game."""

import datetime
import functools
import re
from collections import deque
from collections.abc import Iterator, Sequence
from operator import attrgetter

from draughts_core._api.backend import legal_moves, outcome, replay_packed
from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import DASHES, counted, listed, quoted
from draughts_core._core.board import Board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.errors import FenError, NotationError
from draughts_core._core.move import Move
from draughts_core._core.move_text import AmbiguousMoveError, write_move
from draughts_core._core.rules import Rules
from draughts_core._core.state import OWN, by_side
from draughts_core.pdn._diagnostics import Code, Finding, PdnError, Severity, Suggestion
from draughts_core.pdn._grammar import MOVE
from draughts_core.pdn._node import Line, Node, rewritten, set_up_fen
from draughts_core.pdn._reader import PlainGame
from draughts_core.pdn._record import Examined, Layout, Record
from draughts_core.pdn._repair import FURTHEST_BACK, Repairer
from draughts_core.pdn._replay import (
    others_that_fit,
    plain_fen,
    plain_start,
    play_line,
    spelled_ply,
    start_board,
)
from draughts_core.pdn._tags import (
    DECIDED,
    on_own_scale,
    same_result,
    says_nothing,
    standard_result,
    winner_of,
    write_result,
)

_NO_MOVE = (Code.DAMAGED_MOVE, Code.UNKNOWN_MOVE)
_SLIPS = (Code.ILLEGAL_MOVE, *_NO_MOVE)


def examine(record: Record, *, strict: bool, suggest: bool = True) -> list[Finding]:
    """Return a game's findings in the order of its text."""
    if not strict and (known := record.known()):
        return known.findings
    return _findings(record, _Referee(record, strict=strict, variations=True, suggest=suggest))


def examined(record: Record) -> Record:
    """Replay a game once, for both its findings and its spelling."""
    referee = _Referee(record, strict=False, variations=True, suggest=True, spell=True)
    findings = _findings(record, referee)
    return record._replace(examined=Examined(record.mainline, findings, referee.spelled))


def _findings(record: Record, referee: "_Referee") -> list[Finding]:
    findings = [*record.source.findings, *check_tags(record)]
    if record.source.fatal is None:
        played = referee.check_game()
        # The parser knew of a damaged move, but not of its position.
        placed = {(finding.code, finding.offset) for finding in played}
        findings = [
            f for f in findings if f.code not in _NO_MOVE or (f.code, f.offset) not in placed
        ]
        findings += [*record.doubts(), *played]
    shown = (f for f in findings if referee.strict or f.code.severity is not Severity.STYLE)
    return sorted(shown, key=attrgetter("offset"))


def main_line_error(record: Record) -> PdnError:
    """Say why a game's main line cannot be replayed."""
    played = _Referee(record, strict=False, variations=False, suggest=True).check_game()
    return record.error(next(f for f in (*record.doubts(), *played) if f.is_error))


class _Referee:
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
        fen, offset = record.tags.given("FEN"), record.tag_offset("FEN")
        try:
            board = start_board(rules, record)
        except FenError as error:
            return [Finding(Code.BAD_FEN, str(error), offset)]
        if fen:
            self._check_set_up(fen, board, offset)
        if final := self._check_line(board, record.mainline, record.source.layout, 0, ()):
            self._findings += check_ending(record, final)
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
                self._findings.append(self._with_help(fault, line, recent, (*path, index)))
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
        for finding in self._record.source.findings:
            if finding.code in _NO_MOVE and finding.offset == at:
                return finding._replace(board=board, ply=ply + 1)
        code = Code.AMBIGUOUS_MOVE if isinstance(error, AmbiguousMoveError) else Code.ILLEGAL_MOVE
        if isinstance(error, NotationError) and not re.fullmatch(MOVE, node.text):
            code = Code.DAMAGED_MOVE  # in a game that has been edited
        return _about(
            Code.BAD_FEN if isinstance(error, FenError) else code, str(error), board, ply, at
        )

    def _with_help(
        self, fault: Finding, line: Line, recent: Sequence[Board], path: tuple[int, ...]
    ) -> Finding:
        """Add the rules that the game would fit, and the move that was meant."""
        rules, is_main, index = self._choice.rules, len(path) == 1, path[-1]
        if not (self._suggest and rules and (at_ply := fault.ply) and fault.code in _SLIPS):
            return fault
        is_doubtful = is_main and fault.code is Code.ILLEGAL_MOVE and not self._choice.is_stated
        if is_doubtful and (others := others_that_fit(self._record, rules)):
            # The error stands, as a slip may fit other rules by chance.
            names = listed(other.name for other in others)
            fault = fault._replace(
                message=f"{fault.message}; it would all be legal with --rules {names}"
            )
        repairer = self._repairers.setdefault(is_main, Repairer(self._choice.notation))
        if not (repair := repairer.repair(line, recent, index)):
            return fault
        ply, written = at_ply - index + repair.at, line[repair.at].text
        where = f" for {written} at move {move_number(repair.before, ply - 1)}" * (
            repair.at < index
        )
        later = " The later moves fit." * (repair.at + 1 < len(line))
        return fault._replace(
            message=f"{fault.message}; did you mean {repair.meant}{where}?{later}",
            suggestion=Suggestion(ply, written, repair.meant),
            suggestion_path=(*path[:-1], repair.at),
        )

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
        if not plain_fen(fen):
            report(Code.FEN_FORMAT, f"PDN 3.0 writes this FEN as {board.fen()}")
        for message in too_many_pieces(board):
            report(Code.TOO_MANY_PIECES, message)


def move_number(board: Board, plies_played: int) -> int:
    """Return the number of the move to be played. The second player may open a set-up."""
    return (plies_played + (board.turn is board.rules.first_player)) // 2 + 1


def _about(code: Code, message: str, board: Board, ply: int, offset: int) -> Finding:
    return Finding(code, f"move {move_number(board, ply)}: {message}", offset, board, ply + 1)


def examine_plain(game: PlainGame) -> list[Finding] | None:
    """Return the findings of a game that has none but for the guess at its rules, or else None."""
    (rules, doubts, _, _, _), (_, _, _, fen, _, _) = game.choice, game.clues
    if rules is None or not (start := plain_start(game, rules)):
        return None
    if not (ending := replay_packed(start, game.words)):
        return None
    (plies, winner), (result, date, ply_count, terminator, _, first_move) = ending, game.facts
    if not (_is_sound_date(date) and results_agree(result, terminator)):
        return None
    if winner is not None and not _may_win(rules, winner, game.result()):
        return None
    if (ply_count and ply_count != str(plies)) or (fen and too_many_pieces(start)):
        return None
    if not doubts:
        return []
    (code, message, tag), *others = doubts
    return None if tag or others or not plies else [Finding(code, message, first_move)]


@functools.lru_cache(maxsize=4096)
def _is_sound_date(date: str) -> bool:
    fault = date_fault(date.strip())
    return fault is None or fault[0] is Code.DATE_FORMAT


@functools.lru_cache(maxsize=256)
def results_agree(result: str, terminator: str) -> bool:
    """Tell whether a Result tag and a terminator can both be true."""
    if says_nothing(result):
        return True
    tagged = standard_result(result)
    return bool(
        tagged and (terminator == "*" or same_result(tagged, standard_result(terminator) or ""))
    )


def _may_win(rules: Rules, side: int, claimed: str) -> bool:
    return (
        claimed not in DECIDED or winner_of(rules, claimed) is compiled(rules).geometry.colors[side]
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
        message = f"the Result is {result}, which {compiled(rules).title} writes as {usual}"
        yield Finding(Code.RESULT_SCALE, message, record.tag_offset("Result"))
    if result and not standard_result(result):
        message = f"the Result {quoted(result)} is none of 1-0, 0-1, 1/2-1/2, 2-0, 0-2, 1-1, 0-0, *"
        yield Finding(Code.BAD_RESULT, message, record.tag_offset("Result"))
    if source.terminator != "*" and source.fatal is None:
        message = f"it ends with {source.terminator or 'nothing'}; PDN 3.0 ends every game with *"
        yield Finding(Code.TERMINATOR, message, source.terminator_offset)


def too_many_pieces(board: Board) -> list[str]:
    """Say which sides of a set-up have more pieces than a game begins with."""
    full = compiled(board.rules).start[OWN].bit_count()
    return [
        f"{color} has {pieces.bit_count()} pieces, and a game begins with {full}"
        for color, pieces in zip(
            compiled(board.rules).geometry.colors, by_side(state_of(board)), strict=True
        )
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
