"""A rule set in the engine's terms. The names are those of the fields in engine/rules.h."""

import functools
from typing import Any

from draughts_core._core.board import pieces_on
from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import Direction, Directions
from draughts_core._core.movegen import MOST_JUMPS
from draughts_core._core.options import Progress
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Endgame, Rules
from draughts_core._kernel import _native

_AXES = (Direction(0, 1), Direction(1, -1), Direction(1, 1), Direction(1, 0))
_DIRECTIONS = (*_AXES, *(Direction(-ahead, -across) for ahead, across in _AXES))


def make_engine(rules: Rules) -> _native.Engine | None:
    """Return the kernel's form of a rule set, or None if it cannot hold it."""
    geometry = rules._geometry
    fields = {
        **{f"movement.{name}": value for name, value in _movement(rules).items()},
        "giveaway": rules._goal.giveaway,
        "move_limit": rules.move_limit or 0,
        "repetition_limit": rules.repetition_limit or 0,
        "man_moves_are_progress": rules.progress is Progress.CAPTURE_OR_MAN_MOVE,
        "long_diagonal": geometry.long_diagonal,
    }
    try:
        return _native.Engine(
            owner=rules,
            rules=fields,
            endgames=tuple(map(_endgame, rules._endgames)),
            names=tuple(map(str.encode, rules._notation.name_of.values())),
            coordinates=tuple(map(str.encode, rules._notation.coordinates.values())),
            pieces=tuple(piece for pair in pieces_on(geometry) for piece in pair),
            white=geometry.colors.index(Color.WHITE),
            key=compiled(rules).key,
        )
    except NotImplementedError:
        return None


def _movement(rules: Rules) -> dict[str, Any]:
    geometry = rules._geometry
    axes = [geometry.shifts(frozenset([axis]), side=0)[0] for axis in _AXES]
    # Every field goes, so one that C does not know sends the rules to Python.
    stated = rules._movement._asdict()
    return {
        **{name: _mask(v) if isinstance(v, frozenset) else v for name, v in stated.items()},
        "ranking": tuple(getattr(_native, each.name, None) for each in rules._movement.ranking),
        "all_squares": geometry.all_squares,
        "crowning_row": geometry.crowning_row,
        "axes": tuple(
            shift if axis in geometry.lines else 0 for axis, shift in zip(_AXES, axes, strict=True)
        ),
        "forced_capture": rules.forced_capture,
        "merge_routes": rules.merge_routes,
        "ends_with_a_king": rules._goal.first_king,
        "max_jumps": MOST_JUMPS,
    }


@functools.cache
def _mask(directions: Directions) -> int:
    return sum(1 << _DIRECTIONS.index(direction) for direction in directions)


def _endgame(endgame: Endgame) -> dict[str, Any]:
    fields = endgame._asdict()
    del fields["name"]
    for side in ("one", "other"):
        force = fields.pop(side)._asdict()
        fields |= {f"{side}.{name}": value for name, value in force.items()}
    return fields
