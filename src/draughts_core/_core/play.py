"""What a move does to a board's past, and how that past ends a game."""

from draughts_core._core.board import Board, make_board
from draughts_core._core.clocks import clocks_after, has_run_out
from draughts_core._core.compiled import plan_of
from draughts_core._core.draws import Progress
from draughts_core._core.move import Move
from draughts_core._core.outcome import Outcome, Termination
from draughts_core._core.state import KINGS

_ANY_MAN_MOVE = Progress.CAPTURE_OR_MAN_MOVE  # looking a member up is slow


def board_after(board: Board, move: Move) -> Board:
    """Play a move that the board's generator has found to be legal."""
    rules, before = board.rules, board._state
    after = rules._plan.generator.play(before, move)
    clocks = clocks_after(rules, board._clocks, before, after) if rules._endgames else ()

    # Only a king's step can be undone, so any other move ends all chance of repetition.
    kings = before[KINGS]
    if kings and not move.captured and kings & rules._geometry.bit_of[move.path[0]]:
        return make_board(rules, after, (*board._history, before), board.quiet_plies + 1, clocks)
    progress = rules.progress is _ANY_MAN_MOVE or move.captured or move.crowns
    return make_board(rules, after, (), 0 if progress else board.quiet_plies + 1, clocks)


def turn_passed(board: Board) -> Board:
    """Return the same pieces with the other side to move, and no past."""
    own, enemy, kings, side, runs = board._state
    return make_board(board.rules, (enemy, own, kings, 1 - side, runs))


def judge(board: Board) -> Outcome | None:
    """Return how the game stands. A win comes before any draw on the same ply."""
    rules = board.rules
    if not plan_of(rules).generator.can_move(board._state):
        return _win(board)
    if rules._endgames and has_run_out(rules, board._clocks, board._state):
        return Outcome(Termination.ENDGAME_LIMIT)
    if rules.move_limit and board.quiet_plies >= 2 * rules.move_limit:
        return Outcome(Termination.MOVE_LIMIT)
    if board._history and rules.repetition_limit and board.repetitions >= rules.repetition_limit:
        return Outcome(Termination.REPETITION)
    return None


def _win(board: Board) -> Outcome:
    """Say who has won a position that has no move."""
    goal, mover = board.rules._goal, board.turn
    own, _, kings, _, _ = board._state
    if goal.first_king and kings:
        crowned = mover if own & kings else mover.opponent
        return Outcome(Termination.FIRST_KING, crowned.opponent if goal.giveaway else crowned)
    if goal.giveaway:
        ending = Termination.GIVEAWAY_BLOCKED if own else Termination.GIVEAWAY_NO_PIECES
        return Outcome(ending, mover)
    return Outcome(Termination.BLOCKED if own else Termination.NO_PIECES, mover.opponent)
