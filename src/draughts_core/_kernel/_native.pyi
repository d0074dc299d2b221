from collections.abc import Callable
from typing import final

from draughts_core._core.board.board import Board
from draughts_core._core.game.move import Move
from draughts_core._core.game.state import State
from draughts_core._core.rules.draws import Clocks
from draughts_core._core.rules.rule_set import Rules

def legal_moves(board: Board) -> tuple[Move, ...]: ...
def apply(board: Board, move: Move | str) -> Board: ...
def bind(
    board_type: type[Board],
    move_type: type[Move],
    describe: Callable[[Rules], tuple[tuple[int, ...], bool, bool]],
    clocks_after: Callable[[Board, State], Clocks],
    legal_moves: Callable[[Board], tuple[Move, ...]],
    apply: Callable[[Board, Move | str], Board],
    /,
) -> None: ...

@final
class Counter:
    def __new__(cls, rules: tuple[int, ...], hash_mb: int, vector: bool) -> Counter: ...
    def count(self, state: State, depth: int, /) -> int | None: ...
    def stop(self) -> None: ...
    def path(self) -> str: ...
