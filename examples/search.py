"""A search for material, with a transposition table."""

import draughts_core as dc

WIN = 1000
Table = dict[tuple[dc.Position, int], int]


def value(board: dc.Board, depth: int, table: Table) -> int:
    """Return what the position is worth to the side to move."""
    # A draw depends on the history, which the key leaves out, so ask before the table.
    if ended := dc.outcome(board):
        return -WIN - depth if ended.winner else 0
    key = board.position, depth
    if key not in table:
        if depth <= 0 and not dc.must_capture(board):
            table[key] = sum(
                (3 if piece.king else 2) * (1 if piece.color is board.turn else -1)
                for piece in board.pieces().values()
            )
        else:
            children = (dc.apply(board, move) for move in dc.legal_moves(board))
            table[key] = max(-value(child, depth - 1, table) for child in children)
    return table[key]


def best_move(board: dc.Board, depth: int) -> dc.Move:
    """Return the move that leaves the opponent worst off."""
    table: Table = {}
    return min(dc.legal_moves(board), key=lambda m: value(dc.apply(board, m), depth - 1, table))


if __name__ == "__main__":
    print(best_move(dc.Board.from_fen("W:W22,23,27,32:B1,14,15"), 6))
