"""The stored form of a board: JSON-safe, versioned, and checked when it comes back."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from draughts_core._base.checks import as_int, damaged, require_saved, stored
from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import quoted
from draughts_core._core.clocks import Clocks, stands
from draughts_core._core.compiled import plan_of
from draughts_core._core.fen import read_fen
from draughts_core._core.house_rules import options_to_data
from draughts_core._core.rules import Rules, stored_rules
from draughts_core._core.state import State

VERSION = 1
_KEYS = ("version", "rules", "options", "fen", "history", "quiet_plies", "endgame_plies")
_MOST_PLIES = 2**53  # the largest count that every JSON reader keeps exact

BoardParts: TypeAlias = tuple[Rules, State, tuple[State, ...], int, Clocks]


def save(
    rules: Rules, fen: str, history: list[str], quiet_plies: int, clocks: Clocks
) -> dict[str, Any]:
    """Turn the parts of a board into plain data."""
    timed = zip(rules._endgames, clocks, strict=False)
    return {
        "version": VERSION,
        "rules": rules.name,
        "options": options_to_data(rules._house_rules),
        "fen": fen,
        "history": history,
        "quiet_plies": quiet_plies,
        "endgame_plies": {endgame.name: plies for endgame, plies in timed if plies},
    }


def load(data: Mapping[str, Any]) -> BoardParts:
    """Turn plain data back into the parts of a board."""
    require_saved("saved board", data, VERSION, _KEYS)
    try:
        return _load(data)
    except DraughtsError as cause:
        raise damaged("saved board", cause) from None


def _load(data: Mapping[str, Any]) -> BoardParts:
    rules = stored_rules(data["rules"], stored("options", data["options"], dict))
    state = read_fen(rules, stored("fen", data["fen"], str))
    history = _history(rules, stored("history", data["history"], list), state)
    quiet_plies = _plies("quiet_plies", data["quiet_plies"], least=len(history))
    clocks = _clocks(rules, state, stored("endgame_plies", data["endgame_plies"], dict))
    return rules, state, history, quiet_plies, clocks


def _history(rules: Rules, fens: list[object], now: State) -> tuple[State, ...]:
    if not fens:
        return ()
    history = [read_fen(rules, stored("each entry of history", fen, str)) for fen in fens]
    follows = list(map(plan_of(rules).generator.is_king_step, history, [*history[1:], now]))
    if not all(follows):
        index = follows.index(False)
        raise DraughtsError(f"no king's step leads from history[{index}] to the next position")
    return tuple(history)


def _clocks(rules: Rules, state: State, plies: dict[str, Any]) -> Clocks:
    if not plies:
        return ()
    endgames = rules._endgames
    running = [endgame.name for endgame in endgames if stands(rules, endgame, state)]
    for name in plies:
        if name not in running:
            raise DraughtsError(f"the position is no endgame called {quoted(name)}")
    clocks = tuple(_plies("endgame_plies", plies.get(each.name, 0), least=0) for each in endgames)
    return clocks if any(clocks) else ()


def _plies(name: str, value: object, *, least: int) -> int:
    return as_int(name, stored(name, value, int), least, _MOST_PLIES)
