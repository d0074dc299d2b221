"""A guess at who stands better, in hundredths of a man."""

from typing import TypeAlias

from draughts_core import Board, Color, Move, Piece, Rules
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
_TRADE_URGE = 6  # with this many pieces left, a lead counts double
_PATIENCE = 200  # after this many quiet plies, a lead counts half


class Evaluator:
    """Scores the positions that can follow from one board, for the side to move."""

    def __init__(self, root: Board) -> None:
        rules = root.rules
        endgame = len(root.pieces()) <= _ENDGAME_PIECES
        flying = rules.flying_kings
        self._giveaway = rules.giveaway
        self._hunting = endgame and not (flying or rules.giveaway)
        self._cell_of = {square: rules.locate(square) for square in rules.squares}
        kings = {square: _king_worth(rules, square, flying=flying) for square in rules.squares}
        black_men, white_men = (
            {square: _man_worth(rules, square, color, endgame=endgame) for square in rules.squares}
            for color in (Color.BLACK, Color.WHITE)
        )
        self._tables = ((black_men, kings), (white_men, kings))

    def tally(self, board: Board) -> Tally:
        """Add a board up from nothing."""
        pieces = board.pieces()
        lead = sum(
            self._worth(piece, square) * (1 if piece.color is board.turn else -1)
            for square, piece in pieces.items()
        )
        return lead, len(pieces)

    def tally_after(self, board: Board, tally: Tally, move: Move) -> Tally:
        """Return the tally once a move is played, when it is the other side's turn."""
        lead, pieces = tally
        origin, destination = move.path[0], move.path[-1]
        mover = board.piece_at(origin)
        assert mover is not None
        tables = self._tables[mover.color is Color.WHITE]
        lead += tables[mover.king or move.crowns][destination] - tables[mover.king][origin]
        for square in move.captured:
            victim = board.piece_at(square)
            assert victim is not None
            lead += self._worth(victim, square)
        return -lead, pieces - len(move.captured)

    def score(self, board: Board, tally: Tally) -> int:
        """Judge a position without looking ahead."""
        lead, pieces = tally
        if self._giveaway:
            return -lead
        if self._hunting and lead >= _CLEAR_LEAD:
            lead -= self._distance_to_prey(board, board.turn)
        elif self._hunting and lead <= -_CLEAR_LEAD:
            lead += self._distance_to_prey(board, board.turn.opponent)
        # The leader should trade pieces, and make progress before a draw rule ends the game.
        lead += lead * _TRADE_URGE // pieces
        return lead * _PATIENCE // (_PATIENCE + board.quiet_plies)

    def _worth(self, piece: Piece, square: int) -> int:
        return self._tables[piece.color is Color.WHITE][piece.king][square]

    def _distance_to_prey(self, board: Board, hunter: Color) -> int:
        """Measure how far slow kings are from the enemy, as the catch lies beyond the search."""
        kings, prey = [], []
        for square, piece in board.pieces().items():
            if piece.color is not hunter:
                prey.append(self._cell_of[square])
            elif piece.king:
                kings.append(self._cell_of[square])
        gaps = [
            abs(row - prey_row) + abs(column - prey_column)
            for row, column in kings
            for prey_row, prey_column in prey
        ]
        return 2 * sum(gaps) // len(gaps) if gaps else 0


def _king_worth(rules: Rules, square: int, *, flying: bool) -> int:
    if flying:
        return _FLYING_KING
    row, column = rules.locate(square)
    return _SHORT_KING + 2 * (_from_edge(row, rules.height) + _from_edge(column, rules.width))


def _man_worth(rules: Rules, square: int, color: Color, *, endgame: bool) -> int:
    row, column = rules.locate(square)
    advance = row if color is Color.BLACK else rules.height - 1 - row
    if compiled(rules).goal.first_king:  # a race, in which the last rows count most
        return MAN + advance * advance + (_BACK_ROW_GUARD if advance == 0 else 0)
    if endgame:
        return MAN + 3 * advance
    guard = _BACK_ROW_GUARD if advance == 0 else 0
    return MAN + advance + guard + 2 * _from_edge(column, rules.width)


def _from_edge(index: int, length: int) -> int:
    return min(index, length - 1 - index)
