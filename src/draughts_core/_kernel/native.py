"""The C back end, behind the same names as the Python one. Unbuilt, it fails to import."""

import functools
from collections.abc import Iterable, Mapping

from draughts_core._core import reference
from draughts_core._core.board import Board, Position
from draughts_core._core.compiled import compiled
from draughts_core._core.move import Move
from draughts_core._core.movegen import too_many_routes
from draughts_core._core.outcome import Outcome, Termination
from draughts_core._core.pieces import Color, Piece
from draughts_core._core.rules import Rules
from draughts_core._core.variants import ENGLISH
from draughts_core._kernel import _native
from draughts_core._kernel._native import apply, legal_moves, outcome
from draughts_core._kernel.description import make_engine

__all__ = ["apply", "engine_for", "legal_moves", "outcome"]


def engine_for(rules: Rules) -> _native.Engine | None:
    """Return a rule set's engine, or None if it must run in Python."""
    compiled_rules = rules._compiled or compiled(rules)
    if compiled_rules.engine is ...:
        compiled_rules.engine = make_engine(rules)
    engine: _native.Engine | None = compiled_rules.engine
    return engine


@functools.cache
def _make_outcome(termination: str, winner: str | None) -> Outcome:
    return Outcome(Termination(termination), Color(winner) if winner else None)


def _apply_fallback(board: Board, move: Move | str | Iterable[int]) -> Board:
    """Take the calls that the kernel does not: unusual text, illegal moves and wrong types."""
    if type(board) is Board and not isinstance(move, Move):
        return apply(board, reference.move_reader()(board, move, legal_moves(board)))
    return reference.apply(board, move)


_METHODS = ("fen", "pieces", "bitboards", "key", "flipped")
#: Python's own versions of the members of Board that the kernel takes over.
REPLACED = {name: getattr(Board, name) for name in (*_METHODS, "position", "from_fen")}
_from_pieces_fallback = Board.from_pieces


@functools.wraps(Board.from_pieces)
def _from_pieces(
    pieces: Mapping[int, Piece], *, turn: Color | str, rules: Rules = ENGLISH
) -> Board:
    board = _native.from_pieces(pieces, turn, rules) if type(rules) is Rules else None
    return board or _from_pieces_fallback(pieces, turn=turn, rules=rules)


_apply_fallback.__qualname__ = "apply"  # the name in a TypeError about its arguments
_native.bind(
    board_type=Board,
    move_type=Move,
    position_type=Position,
    piece_type=Piece,
    engine_for=engine_for,
    make_outcome=_make_outcome,
    too_many_routes=too_many_routes,
    legal_moves=reference.legal_moves,
    apply=_apply_fallback,
    outcome=reference.outcome,
    default_rules=ENGLISH,
    **{name: REPLACED[name] for name in (*_METHODS, "from_fen")},
)
for _name in _METHODS:
    setattr(Board, _name, _native.as_method(getattr(_native, _name)))
Board.position = property(_native.position, doc=REPLACED["position"].__doc__)  # type: ignore[assignment, method-assign]
# A C function cannot show a default such as ENGLISH. A partial can, and adds no Python frame.
_from_fen = functools.wraps(Board.from_fen)(functools.partial(_native.from_fen))
Board.from_fen = staticmethod(_from_fen)  # type: ignore[method-assign]
Board.from_pieces = staticmethod(_from_pieces)  # type: ignore[method-assign]
