"""The speeds in a run that ``bench --json`` saved, in this release or an earlier one."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from draughts_core._base.errors import DraughtsError, require_version
from draughts_core._base.wording import printable
from draughts_core.bench._tables import Row, Table, label_of

#: Keys may be added within a version.
RUN_VERSION = 1
_LARGEST_NUMBER = 1e100  # no ratio of these is infinite, which JSON could not hold


class Speeds(NamedTuple):
    """One generator's saved rows, those with a fault left out."""

    rows: tuple[Row, ...] = ()
    #: Whether the speeds are a user's, and not ours.
    are_theirs: bool = True
    #: For a generator that lists moves, and so has no rows.
    moves_per_second: float = 0.0

    def depth_of(self, table: Table) -> int | None:
        """Return the depth at which a table was timed."""
        key = label_of(table.board.rules), table.name
        return next((row.depth for row in self.rows if (row.rules, row.table) == key), None)

    def match(self, now: Row) -> Row | None:
        """Return the saved row. A user's may have another depth, as their speed chooses it."""
        for row in self.rows:
            depth = now.depth if self.are_theirs else row.depth
            if row._replace(depth=depth).key == now.key:
                return row
        return None

    def ratio(self, rows: Iterable[Row]) -> float | None:
        """Return the speed of some rows over the saved speed, or None if none of them was saved."""
        before = now = 0.0
        for row in rows:
            if not row.fault and (saved := self.match(row)):
                before += self._seconds(saved) * max(row.leaves, 1) / max(saved.leaves, 1)
                now += self._seconds(row)
        return before / now if now else None

    def _seconds(self, row: Row) -> float:
        return (row.their_seconds or 0.0) if self.are_theirs else row.seconds


class SavedRun(NamedTuple):
    """Our speeds, and those of the user's generators by name."""

    ours: Speeds
    theirs: dict[str, Speeds]

    def of(self, name: str, *, is_alone: bool) -> Speeds:
        """Return a generator's speeds. Where each run has just one, its name does not matter."""
        if is_alone and len(self.theirs) == 1:
            return next(iter(self.theirs.values()))
        return self.theirs.get(name, Speeds())


def read_run(path: Path, *, hashed: bool) -> SavedRun:
    """Read a saved run, if one with or without a hash table can be compared with it."""
    name = printable(str(path))
    try:
        run = json.loads(path.read_bytes())
        require_version(f"run in {name}", run["version"], RUN_VERSION)
        was_hashed = bool(run["hash_mb"])
        ours = Speeds(_rows(run), are_theirs=False)
        # Earlier releases saved one generator, with no name.
        generators = run.get("generators", [run | {"name": ""}])
        theirs = {each["name"]: _their_speeds(each) for each in generators}
    except DraughtsError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        raise DraughtsError(f"{name} is no run that bench --json saved") from None
    if was_hashed != hashed:
        raise DraughtsError(
            f"the run in {name} had {'a' if was_hashed else 'no'} hash table, unlike this one, "
            "so their rates cannot be compared"
        )
    return SavedRun(ours, theirs)


def _their_speeds(generator: dict[str, Any]) -> Speeds:
    if generator.get("asked_for") == "moves":
        return Speeds(moves_per_second=_number(generator["leaves_per_second"] or 0))
    return Speeds(tuple(row for row in _rows(generator) if row.their_seconds))


def _rows(holder: dict[str, Any]) -> tuple[Row, ...]:
    rows = (Row(**{field: row[field] for field in Row._fields}) for row in holder["results"])
    return tuple(
        row._replace(
            depth=int(_number(row.depth)),
            leaves=int(_number(row.leaves)),
            seconds=_number(row.seconds),
            their_seconds=_number(row.their_seconds or 0),
        )
        for row in rows
        if not row.fault
    )


def _number(value: Any) -> float:
    if not 0 <= (number := float(value)) < _LARGEST_NUMBER:
        raise ValueError(value)
    return number
