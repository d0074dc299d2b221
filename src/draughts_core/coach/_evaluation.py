"""A guess at who stands better, in hundredths of a man."""

from typing import TypeAlias

from draughts_core import Board, Color, Move, Piece, Rules
from draughts_core._core.board import draw_counters
from draughts_core._core.compiled import compiled

#: The lead of the side to move, and the number of pieces. The search carries it from move to
#: move, which is several times cheaper than reading the whole board at every leaf.
Tally: TypeAlias = tuple[int, int]

MAN = 100
_SHORT_KING = 135
_FLYING_KING = 280
_BACK_ROW_GUARD = 12
_CLEAR_LEAD = 60
_ENDGAME_PIECES = 10
_TRADE_BONUS = 6  # with this many pieces left, a lead counts double
_QUIET_DAMPING = 200  # after this many quiet plies, a lead counts half


class Evaluator:
    """Scores the positions that can follow from one board, for the side to move."""

    def __init__(self, root: Board) -> None:
        rules = root.rules
        endgame = len(root.pieces()) <= _ENDGAME_PIECES
        flying = rules.flying_kings
        self._giveaway = rules.giveaway
        self._men_can_return = bool(compiled(rules).generator.sideways_steps)
        self._chases = endgame and not (flying or rules.giveaway)
        self._cell_of = {square: rules.locate(square) for square in rules.squares}
        kings = {square: _king_value(rules, square, flying=flying) for square in rules.squares}
        black_men, white_men = (
            {square: _man_value(rules, square, color, endgame=endgame) for square in rules.squares}
            for color in (Color.BLACK, Color.WHITE)
        )
        self._piece_squares = ((black_men, kings), (white_men, kings))

    def tally(self, board: Board) -> Tally:
        """Add a board up from nothing."""
        pieces = board.pieces()
        lead = sum(
            self._value(piece, square) * (1 if piece.color is board.turn else -1)
            for square, piece in pieces.items()
        )
        return lead, len(pieces)

    def tally_after(self, board: Board, tally: Tally, move: Move) -> Tally:
        """Return the tally once a move is played, when it is the other side's turn."""
        lead, pieces = tally
        origin, destination = move.path[0], move.path[-1]
        mover = board.piece_at(origin)
        assert mover is not None
        tables = self._piece_squares[mover.color is Color.WHITE]
        lead += tables[mover.king or move.crowns][destination] - tables[mover.king][origin]
        for square in move.captured:
            victim = board.piece_at(square)
            assert victim is not None
            lead += self._value(victim, square)
        return -lead, pieces - len(move.captured)

    def score(self, board: Board, tally: Tally) -> int:
        """Judge a position without looking ahead."""
        lead, pieces = tally
        if self._giveaway:
            return -lead
        if self._chases and lead >= _CLEAR_LEAD:
            lead -= self._distance_to_targets(board, board.turn)
        elif self._chases and lead <= -_CLEAR_LEAD:
            lead += self._distance_to_targets(board, board.turn.opponent)
        # The leader should trade pieces, and make progress before a draw rule ends the game.
        lead += lead * _TRADE_BONUS // pieces
        idle_plies = board.quiet_plies
        if self._men_can_return:  # their sideways steps restart that count, but gain nothing
            idle_plies = max(idle_plies, len(draw_counters(board).history))
        return lead * _QUIET_DAMPING // (_QUIET_DAMPING + idle_plies)

    def _value(self, piece: Piece, square: int) -> int:
        return self._piece_squares[piece.color is Color.WHITE][piece.king][square]

    def _distance_to_targets(self, board: Board, attacker: Color) -> int:
        """Measure how far slow kings are from the enemy, as the catch lies beyond the search."""
        kings, targets = [], []
        for square, piece in board.pieces().items():
            if piece.color is not attacker:
                targets.append(self._cell_of[square])
            elif piece.king:
                kings.append(self._cell_of[square])
        gaps = [
            abs(row - target_row) + abs(column - target_column)
            for row, column in kings
            for target_row, target_column in targets
        ]
        return 2 * sum(gaps) // len(gaps) if gaps else 0


def _king_value(rules: Rules, square: int, *, flying: bool) -> int:
    if flying:
        return _FLYING_KING
    row, column = rules.locate(square)
    return _SHORT_KING + 2 * (_from_edge(row, rules.height) + _from_edge(column, rules.width))


def _man_value(rules: Rules, square: int, color: Color, *, endgame: bool) -> int:
    row, column = rules.locate(square)
    advance = row if color is Color.BLACK else rules.height - 1 - row
    guard = _BACK_ROW_GUARD if advance == 0 else 0
    if compiled(rules).goal.first_king:  # a race, in which the last rows count most
        return MAN + advance * advance + guard
    if endgame:
        return MAN + 3 * advance
    return MAN + advance + guard + 2 * _from_edge(column, rules.width)


def _from_edge(index: int, length: int) -> int:
    return min(index, length - 1 - index)
