"""The perft tables that ship with the package."""

import functools
import json
from importlib import resources
from typing import Any

from attrs import astuple, frozen

from draughts_core._base.public import exported_from
from draughts_core._core.board import Board
from draughts_core._core.rules import stored_rules


@exported_from("draughts_core.bench")
@frozen
class Table:
    """The known counts from one position."""

    #: The position's name, such as ``start``. Each rule set has its own.
    name: str
    #: The position. Its rules say whether capture routes are merged.
    board: Board
    #: The leaves at depth 1, 2, 3 and so on.
    counts: tuple[int, ...]
    #: Where the counts come from.
    source: str
    #: False for counts that two programs agreed on, but that nobody has published.
    published: bool = True

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, astuple(self, recurse=False)


@functools.cache
def tables() -> tuple[Table, ...]:
    """Return every table, for every rule set."""
    text = (resources.files("draughts_core.bench") / "tables.json").read_text(encoding="utf-8")
    return tuple(map(_table, json.loads(text)))


def _table(row: dict[str, Any]) -> Table:
    rules = stored_rules(row["rules"], {"merge_routes": row["merge_routes"]})
    board = Board.from_fen(row["fen"], rules=rules)
    return Table(row["name"], board, tuple(row["counts"]), row["source"], row["published"])
