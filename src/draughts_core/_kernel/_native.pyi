from collections.abc import Callable
from typing import Any, final

from draughts_core._core.board.board import Board
from draughts_core._core.board.position import Position
from draughts_core._core.game.move import Move
from draughts_core._core.game.outcome import Outcome
from draughts_core._core.game.state import State
from draughts_core._core.rules.pieces import Piece
from draughts_core._core.rules.rule_set import Rules

def legal_moves(board: Board) -> tuple[Move, ...]: ...
def apply(board: Board, move: Move | str) -> Board: ...
def outcome(board: Board) -> Outcome | None: ...
def fen(self: Board) -> str: ...
def pieces(self: Board) -> dict[int, Piece]: ...
def position(board: Board, /) -> Position: ...
def as_method(function: Callable[..., object], /) -> Any: ...
def outline_game(
    text: str, at: int, final: bool, line: int, column: int, /
) -> (
    tuple[
        int,
        int,
        int,
        int,
        tuple[str, str, str, str, int, int],
        tuple[str, str, str, str, int, int],
        bytes,
    ]
    | None
): ...
def replay_words(start: Board, words: bytes, /) -> tuple[int, int | None] | None: ...
def moves_of_words(start: Board, words: bytes, /) -> tuple[Move, ...] | None: ...
def words_reach(
    start: Board, words: bytes, goal: State | tuple[int, int, int, int], /
) -> bool | None: ...
def bind(
    board_type: type[Board],
    move_type: type[Move],
    position_type: type[Position],
    engine_for: Callable[[Rules], Engine | None],
    make_outcome: Callable[[str, str | None], Outcome],
    too_many_routes: Callable[[], Exception],
    legal_moves: Callable[[Board], tuple[Move, ...]],
    apply: Callable[[Board, Move | str], Board],
    outcome: Callable[[Board], Outcome | None],
    fen: Callable[[Board], str],
    pieces: Callable[[Board], dict[int, Piece]],
) -> None: ...

@final
class Engine:
    def __new__(
        cls,
        owner: Rules,
        rules: dict[str, Any],
        endgames: tuple[dict[str, Any], ...],
        names: tuple[bytes, ...],
        coordinates: tuple[bytes, ...],
        pieces: tuple[Piece, ...],
        white: int,
    ) -> Engine: ...

@final
class Counter:
    def __new__(cls, engine: Engine, hash_mb: int, vector_bits: int) -> Counter: ...
    def count(self, state: State, depth: int, /) -> int | None: ...
    def stop(self) -> None: ...
    def path(self) -> str: ...
