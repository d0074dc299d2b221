"""A board without its past."""

from typing import Any

from attrs import frozen

from draughts_core._base.checks import require_version
from draughts_core._base.public import exported
from draughts_core._core.fen import read_fen, write_fen
from draughts_core._core.rules import Rules
from draughts_core._core.state import State

_PICKLE_VERSION = 1


@exported
@frozen(repr=False)
class Position:
    """An opaque key for the pieces, the side to move and the rules: see :attr:`Board.position`."""

    _state: State
    _rules: Rules

    def __hash__(self) -> int:
        return hash(self._state)

    def __repr__(self) -> str:
        return f"<Position {write_fen(self._rules, self._state)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        fen = write_fen(self._rules, self._state)
        return Position._restore, (_PICKLE_VERSION, self._rules, fen)

    @classmethod
    def _restore(cls, version: int, *data: Any) -> "Position":
        require_version("pickled position", version, _PICKLE_VERSION)
        rules, fen = data
        return cls(read_fen(rules, fen), rules)
