"""Which moves a written list of squares can mean."""

import functools
from collections.abc import Iterable, Sequence

from draughts_core._core.board import Board
from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import Geometry
from draughts_core._core.move import Move
from draughts_core._core.movegen import result_of


@functools.lru_cache(maxsize=1 << 14)
def between(geometry: Geometry, one: int, other: int) -> tuple[int, ...]:
    """Return the squares between two others, if they share a line."""
    return tuple(geometry.between(one, other) or ())


def landings(board: Board, move: Move, index: int) -> tuple[int, ...]:
    """Return every square that a player could use for one square of a move's path.

    Only a flying king has a choice: it may land anywhere between two victims on one line.
    """
    square, victims = move.path[index], move.captured
    if 0 < index < len(victims) and not board.rules._movement.lands_right_behind:
        gap = between(board.rules._geometry, victims[index - 1], victims[index])
        if square in gap:
            return gap
    return (square,)


def begins_route(board: Board, path: Sequence[int], move: Move) -> bool:
    """Tell whether the squares are the first landings, or all the landings, of a move."""
    if len(path) > len(move.path) or path[0] != move.origin:
        return False
    for index, square in enumerate(path):
        if square != move.path[index] and square not in landings(board, move, index):
            return False
    return True


def fitting(board: Board, path: Sequence[int], moves: Iterable[Move]) -> list[Move]:
    """Return the moves whose whole route the squares are, or else those that they abridge."""
    same_ends = [move for move in moves if move.path[0] == path[0] and move.path[-1] == path[-1]]
    whole = [m for m in same_ends if len(m.path) == len(path) and begins_route(board, path, m)]
    return whole or [move for move in same_ends if _passes_through(board, path[1:-1], move)]


def _passes_through(board: Board, squares: Sequence[int], move: Move) -> bool:
    if not squares:
        return True
    if len(squares) > len(move.path) - 2:
        return False
    choices = (landings(board, move, index) for index in range(1, len(move.path) - 1))
    # The squares share this one generator, so their order must hold.
    return all(any(square in choice for choice in choices) for square in squares)


def fitting_legal(board: Board, path: Sequence[int], legal: Sequence[Move]) -> list[Move]:
    """Return the legal moves that the squares fit, by any route, merged away or not."""
    if not (board.rules.merge_routes and any(move.captured for move in legal)):
        return fitting(board, path, legal)
    same_ends = [move for move in legal if (move.origin, move.destination) == (path[0], path[-1])]
    if not same_ends or (len(path) == 2 and len(same_ends) == 1):
        return same_ends
    standing_for = {result_of(move): move for move in same_ends}
    steps = [move for move in same_ends if not move.captured]
    fits = fitting(board, path, [*every_route(board, path[0], same_ends), *steps])
    return list(dict.fromkeys(standing_for[result_of(move)] for move in fits))


def every_route(board: Board, origin: int, legal: Iterable[Move]) -> list[Move]:
    """Return the routes of the legal captures from a square, those merged away included."""
    if not (results := {result_of(m) for m in legal if m.captured and m.origin == origin}):
        return []
    sizes = {len(captured) for _, _, captured, _ in results}  # far quicker to compare
    return [m for m in all_captures(board) if len(m.captured) in sizes and result_of(m) in results]


def all_captures(board: Board) -> list[Move]:
    """Return every route of every capture, legal or outranked."""
    captures = compiled(board.rules).generator.captures
    return captures.routes(board._state, captures.capturers(board._state))


def moves_begun(board: Board, path: tuple[int, ...], legal: Sequence[Move]) -> list[Move]:
    """Return the routes of legal moves that begin with some squares, or consist of them."""
    begun = [move for move in legal if move.path[: len(path)] == path]
    if begun or not path:
        return begun
    is_blocked = any(square != path[0] and board.piece_at(square) for square in path)
    if is_blocked and not board.rules._movement.victims_leave_at_once:
        return []  # which spares a search for the routes that were merged away
    # The route may be one that was merged away, and a flying king has a choice of landings.
    return [move for move in every_route(board, path[0], legal) if begins_route(board, path, move)]


def is_king_along(board: Board, path: Sequence[int]) -> bool:
    """Tell whether the piece that is part-way through a capture is a king by now."""
    geometry, (_, _, kings, side, _) = board.rules._geometry, board._state
    far_row = geometry.crowning_row[side] if board.rules._movement.crowns_in_passing else 0
    passed = sum({geometry.bit_of[square] for square in path})
    return bool(kings & geometry.bit_of[path[0]] or passed & far_row)
