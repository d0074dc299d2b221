"""One whole turn."""

from collections.abc import Iterable
from typing import Any

from attrs import field, frozen

from draughts_core._base.checks import require_int, require_type, require_version
from draughts_core._base.errors import DraughtsError
from draughts_core._base.public import exported
from draughts_core._core.rules.catalogue import ENGLISH
from draughts_core._core.rules.rule_set import Rules

_PICKLE_VERSION = 1
_LARGEST_SQUARE = 9999


@exported
@frozen(init=False, repr=False)
class Move:
    """One whole turn: a step, or a capture played to its end.

    Moves usually come from :func:`legal_moves` or :func:`parse_move`. ``str(move)`` is the
    whole path in the notation of the rules that made it: ``11-15``, ``9x18x25``, ``c3:e5``.
    """

    #: Every square that the piece lands on, the one that it starts from included.
    path: tuple[int, ...]
    #: The squares of the pieces that it takes, in order.
    captured: tuple[int, ...]
    #: Whether a man becomes a king.
    crowns: bool
    _rules: Rules = field(eq=False)  # for the notation alone

    def __init__(
        self, path: Iterable[int], captured: Iterable[int] = (), crowns: bool = False
    ) -> None:
        path, captured = tuple(path), tuple(captured)
        for square in path + captured:
            require_int("a square", square, 1, _LARGEST_SQUARE)
        require_type("crowns", crowns, bool)
        if len(path) < 2:
            raise DraughtsError("the path of a move has at least two squares")
        self.__attrs_init__(path, captured, crowns, ENGLISH)

    @property
    def origin(self) -> int:
        """The square that the piece leaves."""
        return self.path[0]

    @property
    def destination(self) -> int:
        """The square where it ends."""
        return self.path[-1]

    def __str__(self) -> str:
        return self._rules._notation.write(self.path, capture=bool(self.captured))

    def __repr__(self) -> str:
        return f"<Move {self}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Move._restore, (_PICKLE_VERSION, self.path, self.captured, self.crowns, self._rules)

    @classmethod
    def _restore(cls, version: int, *data: Any) -> "Move":
        require_version("pickled move", version, _PICKLE_VERSION)
        return make_move(*data)


def make_move(path: tuple[int, ...], captured: tuple[int, ...], crowns: bool, rules: Rules) -> Move:
    """Build a move from parts that are known to be sound."""
    move = object.__new__(Move)
    move.__attrs_init__(path, captured, crowns, rules)
    return move
