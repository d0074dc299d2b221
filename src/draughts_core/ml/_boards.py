"""Boards and moves as planes and actions."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from draughts_core import ENGLISH, Board, DraughtsError, IllegalMoveError, Move, Refusal, Rules
from draughts_core._api.backend import legal_moves
from draughts_core._base.errors import require_type, unboxed
from draughts_core._core.move_text import read_any
from draughts_core.ml._encoding import Path, encoding_of


def encode(boards: Iterable[Board]) -> NDArray[np.uint8]:
    """Return the planes of some boards of one rule set, as :meth:`Batch.observations` does."""
    rules, listed = of_one_rule_set(boards)
    return encoding_of(rules).observe(listed)


def hops(rules: Rules = ENGLISH) -> NDArray[np.int64]:
    """Return a row for each action: the squares that it goes from and to.

    For the side that starts on the low squares, square s of n stands for n+1-s.
    """
    require_type("rules", rules, Rules)
    return np.array(encoding_of(rules).hops, np.int64)


def actions_of(board: Board, move: Move | str | Iterable[int]) -> tuple[int, ...]:
    """Return the actions that play a legal move: one for a step, and one for each jump."""
    found = read_any(board, move, legal_moves(board))
    encoding = encoding_of(board.rules)
    return tuple(encoding.actions_along(board, encoding.path_of(board, found)))


def move_of(board: Board, actions: Iterable[int]) -> Move:
    """Return the legal move that some actions play, or raise :class:`~.IllegalMoveError`."""
    moves = legal_moves(board)
    path: Path = ()
    for action in map(unboxed, actions):
        require_type("an action", action, int)
        path = encoding_of(board.rules).path_after(board, path, action)
    if path and not encoding_of(board.rules).legal_actions(board, path):
        return read_any(board, path, moves)
    raise IllegalMoveError("the actions stop before the move is whole", Refusal.CAPTURE_UNFINISHED)


def of_one_rule_set(boards: Iterable[Board]) -> tuple[Rules, tuple[Board, ...]]:
    """Check a user's boards, and return their rules too."""
    require_type("boards", boards, Iterable)
    listed = tuple(boards)
    rules = listed[0].rules if listed and isinstance(listed[0], Board) else ENGLISH
    for index, board in enumerate(listed):
        if type(board) is not Board or board.rules is not rules:
            require_type(f"board {index}", board, Board)
            raise DraughtsError(f"board {index} has the rules {board.rules!r}, not {rules!r}")
    return rules, listed
