"""Many games, played one hop at a time. The kernel's Games is held to this class."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

from draughts_core import Board, Color, IllegalMoveError, Outcome, apply, legal_moves, outcome
from draughts_core._core.board import state_of
from draughts_core._core.state import SIDE
from draughts_core.ml._encoding import Encoding, Path

_Array: TypeAlias = NDArray[Any]


def after_action(encoding: Encoding, board: Board, path: Path, action: int) -> tuple[Board, Path]:
    """Take one hop. The board changes once the move is whole."""
    path = encoding.path_after(board, path, action)
    return (board, path) if encoding.legal_actions(board, path) else (apply(board, path), ())


def reward_for(color: Color, ending: Outcome | None) -> float:
    """Return 1 once a side has won, and -1 once it has lost."""
    return 0.0 if not (ending and ending.winner) else 1.0 if ending.winner is color else -1.0


class Games:
    """Each method fills the arrays that it is given."""

    def __init__(self, encoding: Encoding, size: int) -> None:
        self._encoding = encoding
        self._start: tuple[Board, Path] = Board(encoding.rules), ()
        self._games: list[tuple[Board, Path]] = [self._start] * size

    def load(self, index: int, board: Board, path: Path) -> None:
        """Set a game to a board and a path."""
        legal_moves(board)  # too crowded a board raises now
        self._games[index] = board, path

    def save(self, index: int) -> tuple[Board, Path]:
        """Return a game's board and path."""
        return self._games[index]

    def copy_from(self, other: Any, targets: _Array, sources: _Array) -> None:
        """Set some games to those of another batch."""
        for target, source in zip(targets, sources, strict=True):
            self._games[target] = other._games[source]

    def observe(self, planes: _Array) -> None:
        """Write every game's planes."""
        for game, row in zip(self._games, planes, strict=True):
            self._encoding.write_planes(*game, row)

    def masks(self, masks: _Array) -> None:
        """Write every game's legal actions."""
        masks[:] = False
        for game, mask in zip(self._games, masks, strict=True):
            mask[self._encoding.legal_actions(*game)] = True

    def sides(self, sides: _Array) -> None:
        """Write every game's side to move."""
        sides[:] = [state_of(board)[SIDE] for board, _ in self._games]

    def pick(self, chances: _Array, actions: _Array) -> None:
        """Turn chances from 0 up to 1 into legal actions."""
        for index, game in enumerate(self._games):
            legal = self._encoding.legal_actions(*game)
            actions[index] = legal[int(chances[index] * len(legal))]

    def step(self, actions: _Array, rewards: _Array, done: _Array) -> int | None:
        """Take an action in each game, or return the index of an illegal one."""
        games = []
        for index, (action, game) in enumerate(zip(actions.tolist(), self._games, strict=True)):
            try:
                board, path = after_action(self._encoding, *game, action)
            except IllegalMoveError:
                return index
            ending = None if path else outcome(board)
            rewards[index], done[index] = reward_for(game[0].turn, ending), ending is not None
            legal_moves(board)  # too crowded a board raises now
            games.append(self._start if ending else (board, path))
        self._games = games
        return None
