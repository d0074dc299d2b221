"""The speeds in a run that ``bench --json`` saved, in this release or an earlier one."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from draughts_core import DraughtsError
from draughts_core._base.errors import require_version
from draughts_core._base.wording import printable
from draughts_core.bench._reports import RUN_VERSION, TableResult

_LARGEST_NUMBER = 1e100  # no ratio of these is infinite, which JSON could not hold


class SavedSpeeds(NamedTuple):
    """One generator's saved speeds."""

    #: For the rules, the name and the ``merge_routes`` of each table: its depth and seconds a leaf.
    tables: dict[tuple[str, str, bool], tuple[int, float]]
    #: For a generator that was timed by its move lists.
    moves_per_second: float = 0.0

    def ratio(self, results: Iterable[TableResult]) -> float | None:
        """Return the speed on some tables over the saved speed, or None if none was saved."""
        before = now = 0.0
        for row in results:
            depth, seconds_a_leaf = self.tables.get(
                (row.rules, row.table, row.merge_routes), (0, 0)
            )
            # A user's generator may stop at another depth, as its speed chooses that.
            if depth and (row.their_seconds or depth == row.depth):
                before += seconds_a_leaf * max(row.their_leaves or row.leaves, 1)
                now += row.their_seconds or row.seconds
        return before / now if now else None


def read_run(path: Path, *, hashed: bool) -> tuple[SavedSpeeds, dict[str, SavedSpeeds]]:
    """Return our speeds, and those of the user's generators by name."""
    name = printable(str(path))
    try:
        run = json.loads(path.read_bytes())
        if run["version"] != 1:  # which has the same keys, and more
            require_version(f"run in {name}", run["version"], RUN_VERSION)
        was_hashed = bool(run["hash_mb"])
        ours = _speeds(run, "leaves", "seconds")
        # The first release saved one generator, with no name.
        generators = run.get("generators", [run | {"name": ""}])
        theirs = {g["name"]: _speeds(g, "their_leaves", "their_seconds") for g in generators}
    except DraughtsError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        raise DraughtsError(f"{name} is not a saved run of bench") from None
    if was_hashed != hashed:
        raise DraughtsError(
            f"the run in {name} had {'a' if was_hashed else 'no'} hash table, unlike this one, "
            "so their rates cannot be compared"
        )
    return ours, theirs


def _speeds(holder: dict[str, Any], leaves: str, seconds: str) -> SavedSpeeds:
    if holder.get("asked_for") in ("moves", "games"):
        return SavedSpeeds({}, _number(holder["leaves_per_second"] or 0))
    tables = {}
    for row in holder["results"]:
        if row[seconds] and not row.get("fault"):
            key = row["rules"], row["table"], row["merge_routes"]
            seconds_a_leaf = _number(row[seconds]) / max(_number(row[leaves]), 1)
            tables[key] = int(_number(row["depth"])), seconds_a_leaf
    return SavedSpeeds(tables)


def _number(value: Any) -> float:
    if not 0 <= (number := float(value)) < _LARGEST_NUMBER:
        raise ValueError(value)
    return number
