"""Everything that is wrong with one game."""

import re
from collections import deque
from collections.abc import Sequence
from operator import attrgetter

from draughts_core._api.backend import legal_moves, outcome
from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import listed, quoted
from draughts_core._core.board import Board
from draughts_core._core.errors import FenError, NotationError
from draughts_core._core.move import Move
from draughts_core._core.move_text import AmbiguousMoveError, write_move
from draughts_core.pdn._diagnostics import Code, Finding, PdnError, Severity, Suggestion
from draughts_core.pdn._grammar import MOVE
from draughts_core.pdn._node import Line, Node, rewritten, set_up_fen
from draughts_core.pdn._record import Examined, Layout, Record
from draughts_core.pdn._repair import FURTHEST_BACK, Repairer
from draughts_core.pdn._replay import play_line, start_board
from draughts_core.pdn._spelling import plain_fen, spelled_ply
from draughts_core.pdn._tag_checks import check_ending, check_tags, too_many_pieces
from draughts_core.pdn._trials import others_that_fit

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
