"""The clocks that time a rule set's endgames."""

from typing import TypeAlias

from draughts_core._core.draws import Endgame, Force
from draughts_core._core.rules import Rules
from draughts_core._core.state import ENEMY, KINGS, OWN, State

#: The plies that each endgame of a rule set has stood for; empty when all are at zero.
Clocks: TypeAlias = tuple[int, ...]


def stands(rules: Rules, endgame: Endgame, state: State) -> bool:
    """Tell whether a position is an endgame."""
    own, enemy, kings, _, _ = state
    if not endgame.pieces[0] <= (own | enemy).bit_count() <= endgame.pieces[1]:
        return False
    diagonal, one, other = rules._geometry.long_diagonal, endgame.one, endgame.other
    return (_has(other, own, kings, diagonal) and _has(one, enemy, kings, diagonal)) or (
        _has(other, enemy, kings, diagonal) and _has(one, own, kings, diagonal)
    )


def _has(force: Force, pieces: int, kings: int, long_diagonal: int) -> bool:
    return (
        force.kings[0] <= (pieces & kings).bit_count() <= force.kings[1]
        and force.pieces[0] <= pieces.bit_count() <= force.pieces[1]
        and force.men[0] <= (pieces & ~kings).bit_count() <= force.men[1]
        and (not force.on_long_diagonal or bool(pieces & kings & long_diagonal))
    )


def clocks_after(rules: Rules, clocks: Clocks, before: State, after: State) -> Clocks:
    """Return the clocks after one ply. They run only while each side has a king."""
    if not (after[OWN] & after[KINGS] and after[ENEMY] & after[KINGS]):
        return ()
    captured = after[OWN] != before[ENEMY]
    material_changed = captured or after[KINGS].bit_count() != before[KINGS].bit_count()
    advanced = [
        plies + 1
        if (plies or stands(rules, endgame, before))  # a clock that runs has stood
        and stands(rules, endgame, after)
        and not (material_changed and endgame.restarts)
        else 0
        for endgame, plies in _paired(rules, clocks)
    ]
    return tuple(advanced) if any(advanced) else ()


def has_run_out(rules: Rules, clocks: Clocks, state: State) -> bool:
    """Tell whether some endgame has had all its moves."""
    for endgame, plies in _paired(rules, clocks):
        if plies >= 2 * endgame.moves and stands(rules, endgame, state):
            return True
    return False


def endgame_plies_left(rules: Rules, clocks: Clocks) -> int:
    """Return the plies until the first clock that is running runs out, or 0 if none runs."""
    running = [2 * endgame.moves - plies for endgame, plies in _paired(rules, clocks) if plies]
    return max(min(running, default=0), 0)


def _paired(rules: Rules, clocks: Clocks) -> "zip[tuple[Endgame, int]]":
    return zip(rules._endgames, clocks or (0,) * len(rules._endgames), strict=True)
