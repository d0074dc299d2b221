"""One whole turn."""

from collections.abc import Iterable, Mapping
from typing import Any

from attrs import field, frozen

from draughts_core._base.errors import (
    DraughtsError,
    as_bool,
    as_int,
    damaged,
    require_saved,
    require_version,
    stored,
)
from draughts_core._base.public import exported
from draughts_core._core.options import options_to_data
from draughts_core._core.rules import STANDARD, Rules, stored_rules
from draughts_core._core.variants import ENGLISH

_PICKLE_VERSION = _SAVED_VERSION = 1
_SAVED_KEYS = ("version", "rules", "path", "captured", "crowns")
_LARGEST_SQUARE = 9999


@exported
@frozen(init=False, repr=False)
class Move:
    """One whole turn: a step, or a capture played to its end.

    Moves usually come from :func:`legal_moves` or :func:`parse_move`. ``str(move)`` is the
    whole path in the notation of the rules that made it: ``11-15``, ``9x18x25``, ``c3:e5``.

    Attributes:
        path: Every square that the piece lands on, the one that it starts from included.
        captured: The squares of the pieces that it takes, in order.
        crowns: Whether a man becomes a king.
    """

    path: tuple[int, ...]
    captured: tuple[int, ...]
    crowns: bool
    _rules: Rules = field(eq=False)  # for the notation alone

    def __init__(
        self, path: Iterable[int], captured: Iterable[int] = (), crowns: bool = False
    ) -> None:
        path, captured = (
            tuple([as_int("a square", square, 1, _LARGEST_SQUARE) for square in squares])
            for squares in (path, captured)
        )
        crowns = as_bool("crowns", crowns)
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

    def to_dict(self) -> dict[str, Any]:
        """Return the move as versioned data that JSON can hold."""
        rules = self._rules
        parts = rules._base, list(self.path), list(self.captured), self.crowns
        data: dict[str, Any] = dict(zip(_SAVED_KEYS, (_SAVED_VERSION, *parts), strict=True))
        if rules._geometry is not STANDARD[rules._base]._geometry:  # its squares have other names
            data["options"] = options_to_data(rules._house_rules)
        return data

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Move":
        """Restore what :meth:`to_dict` returned. Damaged data raises :class:`DraughtsError`."""
        has_options = isinstance(data, Mapping) and "options" in data
        keys = (*_SAVED_KEYS, "options") if has_options else _SAVED_KEYS
        require_saved("saved move", data, _SAVED_VERSION, keys)
        try:
            rules = stored_rules(data["rules"], stored("options", data.get("options", {}), dict))
            path, captured = (stored(name, data[name], list) for name in ("path", "captured"))
            move = cls(path, captured, data["crowns"])
            for square in move.path + move.captured:
                rules._geometry.as_square(square)
        except (DraughtsError, TypeError) as cause:
            raise damaged("saved move", cause) from None
        return make_move(move.path, move.captured, move.crowns, rules)

    def __str__(self) -> str:
        return self._rules._notation.write(self.path, capture=bool(self.captured))

    def __repr__(self) -> str:
        return f"<Move {self}>"

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> Any:
        from draughts_core._core import schemas

        return schemas.for_move(cls)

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
