"""Endgames that must be won within a number of moves, and the clocks that time them."""

from typing import ClassVar, TypeAlias

from attrs import frozen

from draughts_core._core.game.state import State
from draughts_core._core.rules.geometry import Geometry

MANY = 1000


@frozen(kw_only=True)
class LoneKing:
    """Some pieces against one king. The clock runs for as long as that holds."""

    restarts_when_material_changes: ClassVar[bool] = False

    name: str
    moves: int
    pieces: tuple[int, int]  # the fewest and the most that the stronger side has
    least_kings: int = 1
    kings_only: bool = False
    on_long_diagonal: bool = False

    def holds(self, state: State, geometry: Geometry) -> bool:
        """Tell whether the position is this endgame."""
        own, enemy, kings, _ = state
        refuge = geometry.long_diagonal if self.on_long_diagonal else geometry.everywhere
        return any(
            lone.bit_count() == 1
            and lone & kings & refuge
            and self.pieces[0] <= strong.bit_count() <= self.pieces[1]
            and (strong & kings).bit_count() >= self.least_kings
            and not (self.kings_only and strong & ~kings)
            for lone, strong in ((own, enemy), (enemy, own))
        )


@frozen(kw_only=True)
class KingsOnBothSides:
    """Few pieces, and a king on each side. A capture or a crowning restarts the clock."""

    restarts_when_material_changes: ClassVar[bool] = True

    name: str
    moves: int
    pieces: tuple[int, int]  # the fewest and the most on the board

    def holds(self, state: State, _geometry: Geometry) -> bool:
        """Tell whether the position is this endgame."""
        own, enemy, kings, _ = state
        few = self.pieces[0] <= (own | enemy).bit_count() <= self.pieces[1]
        return bool(few and own & kings and enemy & kings)


EndgameLimit: TypeAlias = LoneKing | KingsOnBothSides

#: The plies that each limit of a rule set has run for; empty when all stand at zero.
Clocks: TypeAlias = tuple[int, ...]


def advance_clocks(
    limits: tuple[EndgameLimit, ...],
    geometry: Geometry,
    clocks: Clocks,
    before: State,
    after: State,
) -> Clocks:
    """Return the clocks after one ply."""
    captured = after[0] != before[1]
    material_changed = captured or after[2].bit_count() != before[2].bit_count()
    advanced = tuple(
        plies + 1
        if limit.holds(before, geometry)
        and limit.holds(after, geometry)
        and not (material_changed and limit.restarts_when_material_changes)
        else 0
        for limit, plies in zip(limits, clocks or (0,) * len(limits), strict=True)
    )
    return advanced if any(advanced) else ()
