"""Everything that is wrong with one game."""

import re
from operator import attrgetter

from draughts_core._api.backend import legal_moves, outcome
from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import quoted
from draughts_core._core.board.board import Board
from draughts_core._core.errors import FenError
from draughts_core._core.game.move import Move
from draughts_core._core.game.plan import plan_of
from draughts_core._core.game.state import OWN, by_side
from draughts_core._core.text.move_text import AmbiguousMoveError, write_move
from draughts_core.pdn._model.diagnostics import Code, Finding, PdnError, Severity
from draughts_core.pdn._model.node import Line, Node, set_up_fen
from draughts_core.pdn._model.record import Layout, Record
from draughts_core.pdn._replay.lines import play_line, start_board
from draughts_core.pdn._replay.rule_choice import Choice, choose_rules
from draughts_core.pdn._replay.tag_checks import check_ending, check_tags

_NO_MOVE = (Code.DAMAGED_MOVE, Code.UNKNOWN_MOVE)


def examine(record: Record, *, strict: bool) -> list[Finding]:
    """Return a game's findings in the order of its text."""
    findings = [*record.source.findings, *check_tags(record)]
    if record.source.fatal is None:
        choice = choose_rules(record)
        findings += [choice.finding] if choice.finding else []
        findings += _Referee(choice, strict=strict, variations=True).check_game(record)
    shown = (f for f in findings if strict or f.code.severity is not Severity.STYLE)
    return sorted(shown, key=attrgetter("offset"))


def main_line_error(record: Record) -> PdnError:
    """Say why a game's main line cannot be replayed."""
    choice = choose_rules(record)
    offsets = set(record.source.layout.offsets)
    findings = [
        *([choice.finding] if choice.finding else []),
        *_Referee(choice, strict=False, variations=False).check_game(record),
        *(f for f in record.source.findings if f.code in _NO_MOVE and f.offset in offsets),
    ]
    return record.error(next(finding for finding in findings if finding.is_error))


def plain_fen(fen: str) -> bool:
    """Tell whether a FEN is spelled as PDN 3.0 asks: no blanks, and capitals for the sides."""
    return bool(re.fullmatch(r"[BW?](?::[BW][-Ka-l0-9,]*+){2}(?::(?:\+[0-9]++){2})?\.?", fen))


class _Referee:
    """Replays every line of a game, and notes the first fault in each."""

    def __init__(self, choice: Choice, *, strict: bool, variations: bool) -> None:
        self._choice, self._strict, self._variations = choice, strict, variations
        self._findings: list[Finding] = []
        self._damaged: set[int] = set()  # the offsets of moves that the parser has reported

    def check_game(self, record: Record) -> list[Finding]:
        if self._choice.rules is None:
            return []
        self._damaged = {f.offset for f in record.source.findings if f.code in _NO_MOVE}
        fen, offset = record.tags.given("FEN"), record.tag_offset("FEN")
        try:
            board = start_board(self._choice.rules, record)
        except FenError as error:
            return [Finding(Code.BAD_FEN, str(error), offset)]
        if fen:
            self._check_set_up(fen, board, offset)
        if final := self._check_line(board, record.mainline, record.source.layout, 0):
            self._findings += check_ending(record, final)
        return self._findings

    def _check_line(self, board: Board, line: Line, layout: Layout, ply: int) -> Board | None:
        """Return the last board, or None after a fault."""
        plies = play_line(board, line)
        watch_draws = self._strict and ply == 0
        for index, node in enumerate(line):
            if node.variations and self._variations:
                for number, variation in enumerate(node.variations):
                    self._check_line(board, variation, layout.variation(index, number), ply)
            try:
                move, after, guessed = next(plies)
            except DraughtsError as error:
                if layout.offset(index) not in self._damaged:
                    self._note(*_fault(error), board, ply, layout.offset(index))
                return None
            if move is None:
                self._check_set_up(set_up_fen(node) or "", after, layout.offset(index))
            elif guessed:
                message = f"{node.text} is ambiguous; the later moves fit only {move}"
                self._note(Code.GUESSED_MOVE, message, board, ply, layout.offset(index))
            elif self._strict:
                self._check_spelling(node, move, board, ply, layout.offset(index))
            if watch_draws and move and (draw := outcome(board)):
                watch_draws = False
                message = f"play goes on, though a {str(draw).lower()} could have been claimed"
                self._note(Code.PLAY_AFTER_DRAW, message, board, ply, layout.offset(index))
            board = after
            ply += move is not None
        return board

    def _note(self, code: Code, message: str, board: Board, ply: int, offset: int) -> None:
        self._findings.append(
            Finding(code, f"move {move_number(board, ply)}: {message}", offset, board)
        )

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
        full = plan_of(board.rules).start[OWN].bit_count()
        for color, pieces in zip(board.rules._geometry.colors, by_side(board._state), strict=True):
            if pieces.bit_count() > full:
                message = f"{color} has {pieces.bit_count()} pieces, and a game begins with {full}"
                report(Code.TOO_MANY_PIECES, message)


def move_number(board: Board, plies_played: int) -> int:
    """Return the number of the move to be played. The second player may open a set-up."""
    return (plies_played + (board.turn is board.rules.first_player)) // 2 + 1


def _fault(error: DraughtsError) -> tuple[Code, str]:
    if isinstance(error, FenError):
        return Code.BAD_FEN, str(error)
    code = Code.AMBIGUOUS_MOVE if isinstance(error, AmbiguousMoveError) else Code.ILLEGAL_MOVE
    return code, str(error)
