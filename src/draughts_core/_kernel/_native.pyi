from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias, TypeVar, final

from draughts_core._core.board import Board, Position
from draughts_core._core.move import Move
from draughts_core._core.outcome import Outcome
from draughts_core._core.pieces import Piece
from draughts_core._core.rules import Rules
from draughts_core._core.state import State

_Scan = TypeVar("_Scan", bound=tuple[Any, ...])

BITBOARD_BITS: int

def legal_moves(board: Board) -> tuple[Move, ...]: ...
def apply(board: Board, move: Move | str | Iterable[int]) -> Board: ...
def outcome(board: Board) -> Outcome | None: ...
def fen(self: Board) -> str: ...
def pieces(self: Board) -> dict[int, Piece]: ...
def from_pieces(pieces: Mapping[int, Piece], turn: object, rules: Rules, /) -> Board | None: ...
def from_fen(text: str, *, rules: Rules = ...) -> Board: ...
def position(board: Board, /) -> Position: ...
def as_method(function: Callable[..., object], /) -> Any: ...
def scan_game(
    text: str,
    at: int,
    final: bool,
    line: int,
    column: int,
    scan_class: type[_Scan],
    hints_class: type[tuple[Any, ...]],
    header_class: type[tuple[Any, ...]],
    declined_tags: bytes,
    /,
) -> _Scan | None: ...
def replay_packed(start: Board, packed: bytes, /) -> tuple[int, int | None] | None: ...
def unpack_moves(start: Board, packed: bytes, /) -> tuple[Move, ...] | None: ...
def packed_reaches(
    start: Board, packed: bytes, goal: State | tuple[int, int, int, int], /
) -> bool | None: ...
def spell_moves(
    start: Board, moves: tuple[Move, ...], capture_sign: str, /
) -> tuple[tuple[str, ...], Board] | None: ...
def bind(**classes_and_functions: object) -> None: ...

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
        key: int,
    ) -> Engine: ...

@final
class Counter:
    def __new__(cls, engine: Engine, hash_mb: int, vector_bits: int) -> Counter: ...
    def count(self, state: State, depth: int, /) -> int | None: ...
    def stop(self) -> None: ...
    def path(self) -> str: ...

@final
class Encoding:
    def __new__(cls, start: Board, cell_count: int, cells: bytes, hops: bytes, /) -> Encoding: ...
    def observe(
        self, boards: tuple[Board, ...], paths: tuple[tuple[int, ...], ...], planes: Any, /
    ) -> None: ...
    def hop(
        self, board: Board, path: tuple[int, ...], action: int, /
    ) -> tuple[tuple[int, ...], bool] | None: ...
    def view(self, board: Board, path: tuple[int, ...], planes: Any, mask: Any, /) -> bool: ...
    def record(
        self,
        start: Board,
        packed: bytes,
        at: int,
        planes: Any,
        actions: Any,
        sides: Any,
        masks: Any,
        /,
    ) -> tuple[int, int | None] | None: ...

@final
class Games:
    def __new__(cls, encoding: Encoding, size: int, /) -> Games: ...
    def load(self, index: int, board: Board, path: tuple[int, ...], /) -> None: ...
    def save(self, index: int, /) -> tuple[Board, tuple[int, ...]]: ...
    def copy_from(self, other: Any, targets: Any, sources: Any, /) -> None: ...
    def observe(self, planes: Any, /) -> None: ...
    def masks(self, masks: Any, /) -> None: ...
    def sides(self, sides: Any, /) -> None: ...
    def outcomes(self, codes: Any, /) -> None: ...
    def keys(self, keys: Any, /) -> None: ...
    def pick(self, chances: Any, actions: Any, /) -> None: ...
    def step(self, actions: Any, rewards: Any, done: Any, restart: bool, /) -> int | None: ...

_Material: TypeAlias = tuple[tuple[int, int], tuple[int, int]]
_Tables: TypeAlias = tuple[Callable[[_Material, int], tuple[bytes, int]], bool, bytes]

def index_in_tables(board: Board, /) -> tuple[_Material, int] | None: ...

@final
class Solver:
    def __new__(
        cls,
        engine: Engine,
        material: _Material,
        solved: tuple[tuple[_Material, bytes], ...],
        values: tuple[Any, ...],
        has_instant_draws: bool,
        /,
    ) -> Solver: ...
    def __iter__(self) -> Solver: ...
    def __next__(self) -> int: ...

@final
class Prover:
    def __new__(
        cls,
        engine: Engine,
        board: Board,
        tables: _Tables,
        max_work: int,
        max_entries: int,
        seconds: float,
        /,
    ) -> Prover: ...
    @property
    def work(self) -> int: ...
    def plies(self, board: Board, value: int, within: int, /) -> int | None: ...

@final
class Searcher:
    def __new__(
        cls,
        engine: Engine,
        cells: bytes,
        regions: bytes,
        weights: bytes,
        start_pieces: int,
        chases: bool,
        trades: bool,
        men_can_return: bool,
    ) -> Searcher: ...
    def search(
        self,
        board: Board,
        drawing: tuple[State, ...],
        move_indices: tuple[int, ...],
        exact: tuple[int, ...],
        depth: int,
        nodes: int,
        seconds: float,
        seed: int,
        noise: int,
        tables: _Tables | None,
        on_progress: Callable[[Any], bool] | None = None,
        remembers: bool = False,
        /,
    ) -> tuple[tuple[tuple[int, tuple[int, ...]], ...], int, int]: ...
