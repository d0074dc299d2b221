"""One timed job for one library, run by peers.py in that library's own environment."""

import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

START = "B:W21,22,23,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,9,10,11,12"
Job = Callable[[], int]


def walk_draughts_core(depth: str) -> Job:
    """Make every move down to the leaves, as each of the walks does."""
    from draughts_core import Board, apply, legal_moves

    def walk(board: Board, depth: int) -> int:
        if depth == 0:
            return 1
        leaves = 0
        for move in legal_moves(board):
            leaves += walk(apply(board, move), depth - 1)
        return leaves

    return lambda: walk(Board(), int(depth))


def _push_and_pop(board: Any, moves: Callable[[Any], Any], depth: int) -> int:
    if depth == 0:
        return 1
    leaves = 0
    for move in moves(board):
        board.push(move)
        leaves += _push_and_pop(board, moves, depth - 1)
        board.pop()
    return leaves


def walk_py_draughts(depth: str) -> Job:
    """Walk with push and pop."""
    from operator import attrgetter

    from draughts import AmericanBoard

    return lambda: _push_and_pop(
        AmericanBoard.from_fen(START), attrgetter("legal_moves"), int(depth)
    )


def walk_pydraughts(depth: str) -> Job:
    """Walk with push and pop."""
    from draughts import Board

    return lambda: _push_and_pop(Board(variant="english"), Board.legal_moves, int(depth))


def walk_open_spiel(depth: str) -> Job:
    """Walk with child states. Each hop is an action there, so a ply ends when the turn does."""
    import pyspiel

    def walk(state: Any, depth: int) -> int:
        if depth == 0:
            return 1
        leaves, mover = 0, state.current_player()
        for action in state.legal_actions():
            child = state.child(action)
            leaves += walk(child, depth - (child.current_player() != mover))
        return leaves

    game = pyspiel.load_game("checkers")
    return lambda: walk(game.new_initial_state(), int(depth))


def replay_draughts_core(file: str) -> Job:
    """Read the file, and replay each main line."""
    from draughts_core import pdn

    return lambda: sum(len(game.moves()) for game in pdn.read(file))


def _cut_out(file: str) -> list[str]:
    """py-draughts reads one game at a time, and must be told that Black starts."""
    texts = re.split(r"\n\n(?=\[Event )", Path(file).read_text(encoding="utf-8"))
    return [f'[FEN "{START}"]\n{text}' for text in texts]


def replay_py_draughts(file: str) -> Job:
    """Read each game, and replay it."""
    from draughts import AmericanBoard

    games = _cut_out(file)
    return lambda: sum(len(AmericanBoard.from_pdn(game)._moves_stack) for game in games)


def export_draughts_core(file: str) -> Job:
    """Write each game in progress as PDN."""
    from draughts_core import LiveGame, pdn

    games = [(LiveGame.from_pdn(game), len(game.moves())) for game in pdn.read(file)]
    pdn.dumps(games[0][0].to_pdn())  # this loads the writer
    return lambda: sum(plies for game, plies in games if pdn.dumps(game.to_pdn()))


def export_py_draughts(file: str) -> Job:
    """Write each board's game as PDN."""
    from draughts import AmericanBoard

    boards = [AmericanBoard.from_pdn(game) for game in _cut_out(file)]
    return lambda: sum(len(board._moves_stack) for board in boards if board.pdn)


if __name__ == "__main__":
    job = globals()[sys.argv[1]](sys.argv[2])
    started = time.process_time()
    count = job()
    print(json.dumps([count, time.process_time() - started]))
