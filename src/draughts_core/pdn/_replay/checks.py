"""Everything that is wrong with one game."""

import re
from operator import attrgetter

from draughts_core._api.backend import legal_moves, outcome
from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import listed, quoted
from draughts_core._core.board.board import Board
from draughts_core._core.errors import FenError
from draughts_core._core.game.move import Move
from draughts_core._core.rules.rule_set import Rules
from draughts_core._core.text.move_text import AmbiguousMoveError, write_move
from draughts_core.pdn._model.diagnostics import Code, Finding, PdnError, Severity
from draughts_core.pdn._model.node import Line, Node, set_up_fen
from draughts_core.pdn._model.record import Choice, Layout, Record
from draughts_core.pdn._replay.lines import play_line, start_board
from draughts_core.pdn._replay.tag_checks import check_ending, check_tags, too_many_pieces
from draughts_core.pdn._replay.trials import others_that_fit

_NO_MOVE = (Code.DAMAGED_MOVE, Code.UNKNOWN_MOVE)


def examine(record: Record, *, strict: bool) -> list[Finding]:
    """Return a game's findings in the order of its text."""
    findings = [*record.source.findings, *check_tags(record)]
    if record.source.fatal is None:
        findings += record.doubts()
        findings += _Referee(record.choice, strict=strict, variations=True).check_game(record)
    shown = (f for f in findings if strict or f.code.severity is not Severity.STYLE)
    return sorted(shown, key=attrgetter("offset"))


def main_line_error(record: Record) -> PdnError:
    """Say why a game's main line cannot be replayed."""
    offsets = set(record.source.layout.offsets)
    findings = [
        *record.doubts(),
        *_Referee(record.choice, strict=False, variations=False).check_game(record),
        *(f for f in record.source.findings if f.code in _NO_MOVE and f.offset in offsets),
    ]
    return record.error(next(finding for finding in findings if finding.is_error))


def plain_fen(fen: str) -> bool:
    """Tell whether a FEN is spelled as PDN 3.0 asks: no blank, empty item or final dot."""
    entry = r"K?(?:[a-l]?[1-9][0-9]?|0[1-9])(?:-[0-9]++)?"
    runs = r"(?::(?:\+[0-9]++){2})?"
    return bool(re.fullmatch(rf"[BW?](?::[BW](?:{entry}(?:,{entry})*+)?){{2}}{runs}", fen))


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
        elif self._findings and not (self._choice.is_stated or self._damaged):
            self._name_other_rules(record, self._choice.rules)
        return self._findings

    def _name_other_rules(self, record: Record, rules: Rules) -> None:
        """The error stands, as a slip may fit other rules by chance. But the user should know."""
        fault = self._findings[-1]
        if fault.code is Code.ILLEGAL_MOVE and (others := others_that_fit(record, rules)):
            names = listed(other.name for other in others)
            message = f"{fault.message}; the whole game would be legal with --rules {names}"
            self._findings[-1] = fault._replace(message=message)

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
        for message in too_many_pieces(board):
            report(Code.TOO_MANY_PIECES, message)


def move_number(board: Board, plies_played: int) -> int:
    """Return the number of the move to be played. The second player may open a set-up."""
    return (plies_played + (board.turn is board.rules.first_player)) // 2 + 1


def _fault(error: DraughtsError) -> tuple[Code, str]:
    if isinstance(error, FenError):
        return Code.BAD_FEN, str(error)
    code = Code.AMBIGUOUS_MOVE if isinstance(error, AmbiguousMoveError) else Code.ILLEGAL_MOVE
    return code, str(error)
