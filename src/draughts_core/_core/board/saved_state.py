"""The stored form of a board: JSON-safe, versioned, and checked when it comes back."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar

from draughts_core._base.wording import quoted
from draughts_core._core.board.fen import read_fen, write_fen
from draughts_core._core.errors import DraughtsError, require_int, require_version
from draughts_core._core.game.generator import generator_for
from draughts_core._core.game.state import State
from draughts_core._core.rules.draws import Clocks
from draughts_core._core.rules.rule_set import (
    Rules,
    options_from_data,
    options_to_data,
    rule_set_named,
)

VERSION = 1
_KEYS = ("version", "rules", "options", "fen", "history", "quiet_plies", "endgame_plies")
_MOST_PLIES = 2**53  # the largest count that every JSON reader keeps exact

_T = TypeVar("_T")
BoardParts: TypeAlias = tuple[Rules, State, tuple[State, ...], int, Clocks]


def save(
    rules: Rules, state: State, history: tuple[State, ...], quiet_plies: int, clocks: Clocks
) -> dict[str, Any]:
    """Turn the parts of a board into plain data."""
    limits = zip(rules._endgame_limits, clocks, strict=False)
    return {
        "version": VERSION,
        "rules": rules.name,
        "options": options_to_data(rules),
        "fen": write_fen(rules, state),
        "history": [write_fen(rules, earlier) for earlier in history],
        "quiet_plies": quiet_plies,
        "endgame_plies": {limit.name: plies for limit, plies in limits if plies},
    }


def load(data: Mapping[str, Any]) -> BoardParts:
    """Turn plain data back into the parts of a board."""
    if "version" not in data:
        raise DraughtsError("the data is no saved board: it has no 'version'")
    require_version("saved board", data["version"], VERSION)
    try:
        return _load(data)
    except DraughtsError as cause:
        raise DraughtsError(f"the saved board is damaged: {cause}") from None


def _load(data: Mapping[str, Any]) -> BoardParts:
    for key in (*_KEYS, *data):
        if key not in _KEYS or key not in data:
            raise DraughtsError(f"{quoted(key)} is {'unknown' if key in data else 'missing'}")
    rules = rule_set_named(data["rules"])
    rules = options_from_data(rules, _typed("options", data["options"], dict))
    state = read_fen(rules, _typed("fen", data["fen"], str))
    history = tuple(
        read_fen(rules, _typed("each entry of history", fen, str))
        for fen in _typed("history", data["history"], list)
    )
    generator = generator_for(rules)
    for index, (before, after) in enumerate(pairwise((*history, state))):
        king_steps = generator.steps(before, before[0] & before[2])
        if all(generator.play(before, step) != after for step in king_steps):
            raise DraughtsError(f"no king's step leads from history[{index}] to the next position")
    quiet_plies = _plies("quiet_plies", data["quiet_plies"], least=len(history))
    clocks = _clocks(rules, state, _typed("endgame_plies", data["endgame_plies"], dict))
    return rules, state, history, quiet_plies, clocks


def _clocks(rules: Rules, state: State, plies: dict[str, Any]) -> Clocks:
    limits = rules._endgame_limits
    running = [limit.name for limit in limits if limit.holds(state, rules._geometry)]
    for name in plies:
        if name not in running:
            raise DraughtsError(f"the position is no endgame called {quoted(name)}")
    clocks = tuple(_plies("endgame_plies", plies.get(limit.name, 0), least=0) for limit in limits)
    return clocks if any(clocks) else ()


def _plies(name: str, value: object, *, least: int) -> int:
    plies = _typed(name, value, int)
    require_int(name, plies, least, _MOST_PLIES)
    return plies


def _typed(name: str, value: object, kind: type[_T]) -> _T:
    if not isinstance(value, kind) or isinstance(value, bool):
        raise DraughtsError(f"{name} must be {kind.__name__}, not {type(value).__name__}")
    return value
