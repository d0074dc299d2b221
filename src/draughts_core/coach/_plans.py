"""The ideas of quiet play, which can be seen on the board without a search.

Each says whether it is true of a move. Whether it is also the move's point is for the scores, and
whether it stays true is for the line.
"""

from collections.abc import Callable
from typing import TypeAlias

from draughts_core import Board, Color, Lines, Move, Piece, Rules, apply, legal_moves
from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import bits_of
from draughts_core.coach._exchanges import can_jump, lead
from draughts_core.coach._ideas import Idea, Reason, number, pieces_on, square_names

Plan: TypeAlias = Callable[[Board, Move], Reason | None]

_LONGEST_RUN = 4  # steps; a longer one gives the opponent too much time

_ENDING = 10  # pieces


def advance(rules: Rules, square: int, color: Color) -> int:
    """Return how many rows a square is from a side's own edge."""
    row = rules.locate(square)[0]
    return row if color is Color.BLACK else rules.height - 1 - row


def is_central(rules: Rules, square: int) -> bool:
    """Whether a square is in the middle two rows, and clear of the two columns on each side."""
    row, column = rules.locate(square)
    return abs(2 * row - rules.height + 1) == 1 and 2 <= column < rules.width - 2


def crowns(board: Board, move: Move) -> Reason | None:
    """A new king."""
    if not move.crowns:
        return None
    rules, square = board.rules, move.destination
    power = "move any distance along a line" if rules.flying_kings else "move backwards too"
    text = f"It makes a king on {rules.square_name(square)}, and a king can {power}."
    return Reason(Idea.CROWN, text, (square,), needs=(move.origin,))


def runs_for_king(board: Board, move: Move) -> Reason | None:
    """A man with a short way to the far row, on which nothing attacks it as the pieces stand."""
    rules, square = board.rules, move.destination
    rows = rules.height - 1 - advance(rules, square, board.turn)
    if _is_king(board, move) or not 0 < rows <= _LONGEST_RUN or not _goes_forward(board, move):
        return None
    goal = _crowning_square(apply(board, move), square)
    if goal is None:
        return None
    steps = f"{number(rows)} more step{'' if rows == 1 else 's'}"
    prize = "the first king, which wins" if rules.first_king_wins else "a king"
    way = f"{steps} to {rules.square_name(goal)}"
    text = f"It runs for {prize}: your man needs {way}, and for now the way is open."
    return Reason(Idea.RUN_FOR_KING, text, (square, goal), runner=move.origin)


def storms_double_corner(board: Board, move: Move) -> Reason | None:
    """The stronger side's king comes to a double corner where an enemy king hides."""
    rules = board.rules
    if not _is_king(board, move) or lead(board) <= 0 or len(board.pieces()) > _ENDING:
        return None
    for corner in double_corners(rules):
        hiding = tuple(s for s in corner if board.piece_at(s) == Piece(board.turn.opponent, True))
        before, after = (_distance(rules, s, corner) for s in (move.origin, move.destination))
        if not hiding or after >= before:
            continue
        target = f"{board.turn.opponent}'s {pieces_on(board, hiding)}"
        if after:
            text = f"It brings your king nearer, to drive {target} out of the double corner"
        else:
            text = f"It steps into the double corner, to drive {target} out"
        text += ". A king is much easier to trap once it has left those two squares."
        return Reason(Idea.DOUBLE_CORNER, text, corner, needs=(move.origin,))
    return None


def shelters(board: Board, move: Move) -> Reason | None:
    """The weaker side's king makes for the nearer double corner."""
    rules = board.rules
    corners = double_corners(rules)
    if not corners or not _is_king(board, move) or lead(board) >= 0:
        return None
    if len(board.pieces()) > _ENDING or not _squares(board, board.turn.opponent, king=True):
        return None
    corner = min(corners, key=lambda corner: _distance(rules, move.origin, corner))
    before, after = (_distance(rules, s, corner) for s in (move.origin, move.destination))
    if after and after >= before:
        return None
    way = "heads for"
    if not after:
        way = "steps into" if before else "stays in"
    text = (
        f"Your king {way} the double corner, {square_names(board, corner)}, "
        "where it is hardest to trap."
    )
    return Reason(Idea.SHELTER, text, corner, needs=(move.origin,))


def takes_long_diagonal(board: Board, move: Move) -> Reason | None:
    """A flying king on the line from corner to corner, which no enemy king shares."""
    rules = board.rules
    if not rules.flying_kings or rules.captures is not Lines.DIAGONAL or not _is_king(board, move):
        return None
    geometry = compiled(rules).geometry
    diagonal = tuple(geometry.square_of[bit] for bit in bits_of(geometry.long_diagonal))
    rivals = _squares(board, board.turn.opponent, king=True)
    if rules.width != rules.height or move.destination not in diagonal or {*rivals} & {*diagonal}:
        return None
    text = (
        f"Your king {'keeps' if move.origin in diagonal else 'takes'} the long diagonal, "
        f"from corner to corner, which makes it hard for {board.turn.opponent}'s pieces to cross."
    )
    return Reason(Idea.LONG_DIAGONAL, text, diagonal, needs=(move.origin,), stops_kings=True)


def chases(board: Board, move: Move) -> Reason | None:
    """A slow king comes nearer to the closest enemy piece that it can hope to catch."""
    rules, opponent = board.rules, board.turn.opponent
    if rules.flying_kings or not _is_king(board, move) or move.captured or lead(board) < 0:
        return None
    targets = _squares(board, opponent, king=False)
    if lead(board) > 0:  # it takes more kings to catch a king
        targets += _squares(board, opponent, king=True)
    targets = tuple(s for s in targets if 0 < rules.locate(s)[0] < rules.height - 1 or lead(board))
    before, after = (_distance(rules, s, targets) for s in (move.origin, move.destination))
    if after >= before or (after > 3 and not lead(board)):
        return None
    target = min(targets, key=lambda square: _distance(rules, move.destination, (square,)))
    text = f"Your king closes in on {opponent}'s {pieces_on(board, (target,))}."
    return Reason(Idea.CHASE, text, (target,), needs=(move.origin,))


def takes_centre(board: Board, move: Move) -> Reason | None:
    """A piece enters the centre, or comes towards it from a side or, if a king, from any edge."""
    rules, origin, square = board.rules, move.origin, move.destination
    is_king = _is_king(board, move)
    if is_king and rules.flying_kings:  # it is never more than a move from anywhere
        return None
    is_midway = 2 <= advance(rules, square, board.turn) < rules.height // 2
    noun, name = "king" if is_king else "man", rules.square_name(square)
    if is_central(rules, square) and not is_central(rules, origin):
        text = f"It takes the centre: from {name} your {noun} can go to either side of the board."
    elif is_king and _off_centre(rules, square) < _off_centre(rules, origin):
        text = "It brings your king towards the centre, where it has more room and more to attack."
    elif not is_king and is_midway and _from_side(rules, origin) == 0 < _from_side(rules, square):
        text = "It brings a man towards the centre from the side, where it had fewer ways to go."
    else:
        return None
    return Reason(Idea.CENTRE, text, (square,), needs=(origin,))


def supports(board: Board, move: Move) -> Reason | None:
    """A piece fills the square where a jump over one of the front men would land."""
    rules, after = board.rules, apply(board, move)
    row, column = rules.locate(move.destination)
    ahead = 1 if board.turn is Color.BLACK else -1
    enemies = _squares(after, after.turn, king=False) + _squares(after, after.turn, king=True)
    for across in (0,) if rules.captures is Lines.ORTHOGONAL else (-1, 1):
        man = rules.square_at(row + ahead, column + across)
        front = rules.square_at(row + 2 * ahead, column + 2 * across)
        if not man or not front or after.piece_at(man) != Piece(board.turn):
            continue
        # An attacker must be able to get there soon.
        if front in _squares(after, board.turn, king=False) or _distance(rules, front, enemies) > 1:
            continue
        text = (
            f"It backs up your {pieces_on(after, (man,))}: with "
            f"{rules.square_name(move.destination)} filled, {after.turn} cannot jump it from "
            f"{rules.square_name(front)}."
        )
        return Reason(Idea.SUPPORT, text, (man,), needs=(move.origin, man))
    return None


def restrains(board: Board, move: Move) -> Reason | None:
    """The piece that moves would take for nothing an enemy piece that had a safe step before."""
    after, passed = apply(board, move), board.passed()
    if can_jump(after) or can_jump(passed) or can_jump(after.passed()):
        return None
    steps: dict[int, list[Move]] = {}
    for step in legal_moves(after):
        if _distance(board.rules, step.origin, (move.destination,)) == 2:
            steps.setdefault(step.origin, []).append(step)
    held = tuple(
        square
        for square, own in sorted(steps.items())
        if all(_hangs(after, step) for step in own)
        and not all(_hangs(passed, step) for step in legal_moves(passed) if step.origin == square)
    )
    if not held:
        return None
    text = (
        f"It holds back {after.turn}'s {pieces_on(after, held)}, "
        "which now cannot move without being taken."
    )
    return Reason(Idea.RESTRAIN, text, held, needs=(move.origin,))


def develops(board: Board, move: Move) -> Reason | None:
    """A man comes up from behind the others, while the board is still full."""
    rules, men = board.rules, _squares(board, board.turn, king=False)
    row = advance(rules, move.destination, board.turn)
    in_front = sum(advance(rules, square, board.turn) >= row for square in men)
    if _is_king(board, move) or not _goes_forward(board, move) or row >= rules.height // 2 - 1:
        return None
    if len(men) < 6 or in_front < 3:
        return None
    text = "It brings a man up from the rear, so that your front men have help close behind."
    return Reason(Idea.DEVELOP, text, (move.destination,), needs=(move.origin,))


def keeps_back_row(board: Board, move: Move) -> Reason | None:
    """The men that guard the row where the enemy would crown stay there."""
    rules, opponent = board.rules, board.turn.opponent
    guards = tuple(
        s for s in _squares(board, board.turn, king=False) if advance(rules, s, board.turn) == 0
    )
    if len(guards) < 2 or move.origin in guards or _squares(board, opponent, king=True):
        return None
    text = (
        f"It keeps your {pieces_on(board, guards)} on the back row, "
        f"where they make it hard for {opponent} to get a king."
    )
    return Reason(Idea.BACK_ROW, text, guards, needs=(move.origin,), stays=guards, stops_kings=True)


def _is_king(board: Board, move: Move) -> bool:
    return board.piece_at(move.origin) == Piece(board.turn, king=True)


def _goes_forward(board: Board, move: Move) -> bool:
    before, after = (advance(board.rules, s, board.turn) for s in (move.origin, move.destination))
    return after > before


def _squares(board: Board, color: Color, *, king: bool) -> tuple[int, ...]:
    wanted = Piece(color, king)
    return tuple(square for square, piece in board.pieces().items() if piece == wanted)


def _distance(rules: Rules, square: int, targets: tuple[int, ...]) -> int:
    """Count a slow king's steps to the nearest target, on an empty board."""
    row, column = rules.locate(square)
    gaps = [(abs(row - other[0]), abs(column - other[1])) for other in map(rules.locate, targets)]
    steps = (sum(gap) if rules.steps is Lines.ORTHOGONAL else max(gap) for gap in gaps)
    return min(steps, default=rules.width + rules.height)


def _from_side(rules: Rules, square: int) -> int:
    column = rules.locate(square)[1]
    return min(column, rules.width - 1 - column)


def _off_centre(rules: Rules, square: int) -> int:
    row, column = rules.locate(square)
    return max(abs(2 * row - rules.height + 1), abs(2 * column - rules.width + 1))


def double_corners(rules: Rules) -> list[tuple[int, ...]]:
    """Return the pairs of squares beside a light corner, where they shelter a king."""
    if rules.flying_kings or not rules.steps is rules.captures is Lines.DIAGONAL:
        return []
    corners: list[tuple[int, ...]] = []
    for row, inner_row in [(0, 1), (rules.height - 1, rules.height - 2)]:
        for column, inner_column in [(0, 1), (rules.width - 1, rules.width - 2)]:
            one, other = rules.square_at(row, inner_column), rules.square_at(inner_row, column)
            if one and other:
                corners.append(tuple(sorted([one, other])))
    return corners


def _crowning_square(board: Board, square: int) -> int | None:
    """Return where the man that has just moved can crown, if the enemy stands still."""
    seen = {square}
    stack = [(board, square)]
    while stack:
        board, square = stack.pop()
        if any(square in reply.captured for reply in legal_moves(board)):
            continue
        if board.piece_at(square) == Piece(board.turn.opponent, king=True):
            return square
        board = board.passed()
        for step in legal_moves(board):
            is_new = step.origin == square and step.destination not in seen
            if is_new and not step.captured and _goes_forward(board, step):
                seen.add(step.destination)
                stack.append((apply(board, step), step.destination))
    return None


def _hangs(board: Board, step: Move) -> bool:
    """Whether a piece that steps can be taken, with no jump in return."""
    after = apply(board, step)
    return any(
        step.destination in jump.captured and not can_jump(apply(after, jump))
        for jump in legal_moves(after)
    )
