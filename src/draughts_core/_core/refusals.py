"""Saying in plain words why a move is illegal."""

from collections.abc import Iterator, Sequence

from draughts_core._base.wording import listed, shortened
from draughts_core._core.board import Board, judge
from draughts_core._core.compiled import compiled
from draughts_core._core.errors import IllegalMoveError, Refusal
from draughts_core._core.geometry import Directions
from draughts_core._core.move import Move
from draughts_core._core.options import Priority
from draughts_core._core.pieces import Color
from draughts_core._core.routes import all_captures, begins_route, between, fitting, fitting_legal
from draughts_core._core.state import KINGS

_Cause = tuple[Refusal, str]
_LONGEST_MOVE = 240  # characters; more than any real one has

_OUTRANKED: dict[Priority, _Cause] = {
    Priority.MOST_PIECES: (
        Refusal.LONGER_CAPTURE_REQUIRED,
        "a longer capture is required, one that takes the most pieces",
    ),
    Priority.MOST_VALUE: (
        Refusal.STRONGER_CAPTURE_REQUIRED,
        "a more valuable capture is required, where a king is worth just under two men",
    ),
    Priority.BY_KING: (Refusal.STRONGER_CAPTURE_REQUIRED, "the capture must be made by a king"),
    Priority.MOST_KINGS: (
        Refusal.STRONGER_CAPTURE_REQUIRED,
        "the capture that takes the most kings is required",
    ),
    Priority.KINGS_EARLIEST: (
        Refusal.STRONGER_CAPTURE_REQUIRED,
        "the capture that takes a king first is required",
    ),
}


def illegal(
    board: Board, text: str, reason: Refusal, why: str, legal: Sequence[Move]
) -> IllegalMoveError:
    """Build the error for a move, with the legal ones listed."""
    ending = None if legal else judge(board)
    fate = "won" if ending and ending.winner is board.turn else "lost"
    instead = f"legal: {listed(legal)}" if legal else f"{board.turn} has no move and has {fate}"
    return IllegalMoveError(f"{text} is illegal: {why}; {instead}", reason)


def refuse(board: Board, text: str, path: Sequence[int], legal: Sequence[Move]) -> IllegalMoveError:
    """Build the error for squares that are not a legal move."""
    cause = (
        _too_late(board)
        or _wrong_piece(board, path)
        or _wrong_capture(board, path)
        or _wrong_target(board, path)
        or _lands_too_far(board, path, legal)
        or _wrong_route(board, path)
    )
    return illegal(board, text, *cause, legal)


def refuse_move(board: Board, move: Move, legal: Sequence[Move]) -> IllegalMoveError:
    """Build the error for a move that is not among the legal ones, though its path may be."""
    text = shortened(str(move), _LONGEST_MOVE)
    error = refuse(board, text, move.path, legal)
    if error.reason is not Refusal.FOREIGN_MOVE:
        return error
    real = fitting_legal(board, move.path, legal)
    differences = [
        f"{name}={shortened(str(getattr(move, name)), _LONGEST_MOVE)}, "
        f"where the legal one has {name}={getattr(real[0], name)}"
        for name in ("path", "captured", "crowns")
        if getattr(move, name) != getattr(real[0], name)
    ]
    why = (
        f"it has {', and '.join(differences)}, so it was made by hand or for another position; "
        f"play the path {list(move.path)} instead"
    )
    return illegal(board, text, Refusal.FOREIGN_MOVE, why, legal)


def refuse_pick(board: Board, square: int) -> IllegalMoveError:
    """Build the error for a square that no legal move starts on."""
    generator, (own, enemy, kings, side, _) = compiled(board.rules).generator, board._state
    name, bit = board.rules.square_name(square), board.rules._geometry.bit_of[square]
    cause = _too_late(board) or _wrong_piece(board, [square])
    if cause is None:
        captures = [move for move in all_captures(board) if move.origin == square]
        steps = generator.steps((own, enemy, kings, side, ()), bit)
        if captures:
            cause = _wrong_capture(board, captures[0].path)
        elif steps:
            cause = _wrong_route(board, steps[0].path)
    reason, why = cause or (Refusal.PIECE_BLOCKED, "the piece can neither step nor jump")
    return IllegalMoveError(f"no move starts on {name}: {why}", reason)


def _too_late(board: Board) -> _Cause | None:
    if board.rules._goal.first_king and board._state[KINGS]:
        return Refusal.GAME_OVER, "the first king has ended the game"
    return None


def _wrong_piece(board: Board, path: Sequence[int]) -> _Cause | None:
    for square in path:
        if square not in board.rules.squares:
            return Refusal.UNREACHABLE, f"this board has no square {square}"
    origin, piece = board.rules.square_name(path[0]), board.piece_at(path[0])
    if piece is None:
        return Refusal.NO_PIECE, f"there is no piece on {origin}"
    if piece.color is not board.turn:
        why = f"the piece on {origin} is {piece.color}'s, and {board.turn} is to move"
        return Refusal.WRONG_COLOR, why
    return None


def _wrong_capture(board: Board, path: Sequence[int]) -> _Cause | None:
    generator, state = compiled(board.rules).generator, board._state
    is_blocked = path[-1] != path[0] and board.piece_at(path[-1])
    if is_blocked and not board.rules._movement.victims_leave_at_once:
        return None  # no capture can stop there, and listing them all may be dear
    captures = all_captures(board)
    required = generator.captures.required(state, captures)
    if fitting(board, path, required) or fitting(board, path, generator.legal_moves(state)):
        return Refusal.FOREIGN_MOVE, "it was made for another position or other rules"
    tried = fitting(board, path, captures)
    if not tried and _cut_short(board, path, required):
        stop = board.rules.square_name(path[-1])
        return Refusal.CAPTURE_UNFINISHED, f"the capture cannot stop on {stop}; it must go on"
    tried = tried or _cut_short(board, path, captures)
    for priority in board.rules._movement.ranking if tried else ():
        best, *ranks = generator.captures.ranks(state, [required[0], *tried], priority)
        tried = [move for move, rank in zip(tried, ranks, strict=True) if rank == best]
        if not tried:
            return _OUTRANKED[priority]
    return None


def _cut_short(board: Board, path: Sequence[int], captures: list[Move]) -> list[Move]:
    """Return the captures that go on, where the squares stop behind one of their victims."""
    captures = [move for move in captures if move.path[0] == path[0]]
    if not captures:
        return []
    last_hops, hops = _hops_to(board, path[0], path[-1]), len(path) - 1
    # Two squares may abridge a route, but more must follow it hop by hop.
    if hops == 1:
        return [
            move
            for move in captures
            if path[-1] in move.path[1:-1]
            or (last_hops and not last_hops.isdisjoint(_hops_before_last(move)))
        ]
    return [
        move
        for move in captures
        if hops < len(move.captured)
        and (
            path[-1] in move.path[hops:-1]
            or (move.path[hops - 1], move.captured[hops - 1]) in last_hops
        )
        and begins_route(board, path[:-1], move)
    ]


def _hops_before_last(move: Move) -> Iterator[tuple[int, int]]:
    return zip(move.path, move.captured[:-1], strict=False)


def _hops_to(board: Board, origin: int, stop: int) -> set[tuple[int, int]]:
    """Return each take-off and victim of a jump that could land a piece on a square."""
    hops: set[tuple[int, int]] = set()
    if board.piece_at(stop):
        return hops
    for takeoff in board.rules.squares:
        flight = between(board.rules._geometry, takeoff, stop)
        pieces = [square for square in flight if board.piece_at(square)]
        if len(pieces) == 1 and _can_fly(board, origin, flight, pieces[0]):
            hops.add((takeoff, pieces[0]))
    return hops


def _can_fly(board: Board, origin: int, flight: Sequence[int], victim: int) -> bool:
    """Tell whether a piece can pass over some squares in one jump."""
    piece, movement = board.piece_at(origin), board.rules._movement
    if piece is None or not (piece.king and movement.flying_kings):
        return len(flight) == 1
    return flight[-1] == victim or not movement.lands_right_behind


def _wrong_target(board: Board, path: Sequence[int]) -> _Cause | None:
    rules = board.rules
    vacated = {path[0]}
    if rules._movement.victims_leave_at_once:
        vacated.update(*(move.captured for move in all_captures(board) if move.origin == path[0]))
    for index, square in enumerate(path[1:]):
        if board.piece_at(square) and square not in (vacated if index else path[:1]):
            return Refusal.OCCUPIED, f"{rules.square_name(square)} is occupied"
    piece = board.piece_at(path[0])
    if piece is None or piece.king:
        return None
    jumped = [board.piece_at(square) for square in rules._geometry.between(*path[:2]) or []]
    rows_down = rules.locate(path[1])[0] - rules.locate(path[0])[0]
    if rows_down < 0 if piece.color is Color.BLACK else rows_down > 0:
        steps, jumps = _ways(rules._movement.man_steps), _ways(rules._movement.man_captures)
        if not rules.men_capture_backwards:
            same = f"a man moves and jumps {steps} only"
            why = same if steps == jumps else f"a man steps {steps} and jumps {jumps} only"
            return Refusal.MAN_MOVES_FORWARD, why
        if not any(jumped):
            return Refusal.MAN_MOVES_FORWARD, f"a man steps {steps} only"
    takes_king = len(jumped) == 1 and jumped[0] and jumped[0].king and jumped[0].color != board.turn
    if takes_king and not rules._movement.men_capture_kings:
        return Refusal.MAN_CANNOT_CAPTURE_KING, "a man may not capture a king"
    return None


def _ways(directions: Directions) -> str:
    return "forward or sideways" if any(way.ahead == 0 for way in directions) else "forward"


def _lands_too_far(board: Board, path: Sequence[int], legal: Sequence[Move]) -> _Cause | None:
    """Say so if a king flies on along its line, where it must stop behind its last victim."""
    rules = board.rules
    for move in legal if rules.flying_kings and board.piece_at(path[-1]) is None else ():
        if move.origin != path[0] or not move.captured:
            continue
        victim, piece = move.captured[-1], board.piece_at(path[0])
        if piece and piece.king and move.destination in between(rules._geometry, victim, path[-1]):
            where = f"right behind it, on {rules.square_name(move.destination)}"
            if rules._movement.lands_right_behind:
                return Refusal.UNREACHABLE, f"a king that takes a piece lands {where}"
            last = board.piece_at(victim)
            if rules._movement.stops_behind_last_king and last and last.king:
                return Refusal.UNREACHABLE, f"a king whose last victim is a king stops {where}"
    return None


def _wrong_route(board: Board, path: Sequence[int]) -> _Cause:
    generator, name = compiled(board.rules).generator, board.rules.square_name
    legal = generator.legal_moves(board._state)
    for move in legal:
        if len(move.path) < len(path) and begins_route(board, path[: len(move.path)], move):
            how = "the man is crowned, which ends the move" if move.crowns else "the move ends"
            return Refusal.MOVE_ALREADY_ENDED, f"on {name(move.destination)} {how}"
    own, enemy, kings, side, runs = board._state
    if any(
        step.path == tuple(path[:2]) for step in generator.steps((own, enemy, kings, side, ()), own)
    ):
        if generator.resting(runs) & board.rules._geometry.bit_of[path[0]]:
            steps = board.rules._movement.longest_king_run
            why = f"the king on {name(path[0])} has made {steps} plain moves running, and must rest"
            return Refusal.KING_MUST_REST, why
        return Refusal.CAPTURE_REQUIRED, "a capture is on the board, and capturing is compulsory"
    route = "that way" if len(path) > 2 else f"to {name(path[1])}"
    return Refusal.UNREACHABLE, f"the piece on {name(path[0])} cannot step or jump {route}"
