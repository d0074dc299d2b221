"""A player's clock."""

import re
from typing import NamedTuple, TypeAlias

from draughts_core import DraughtsError
from draughts_core._base.errors import require_type, unboxed
from draughts_core._base.wording import quoted

AnyClock: TypeAlias = str | float | tuple[float, float]

_NUMBER = r"\s*([0-9]+(?:\.[0-9]*)?|\.[0-9]+)\s*"
_LEAST_TIME, _MOST_TIME, _MOST_INCREMENT = 0.001, 1_000_000, 3600
_MOVES_TO_PLAN_FOR = 25
_LEAST_SHARE = 0.0001
_RESERVE = 0.5  # seconds; on a busy machine each move of a long game oversteps by milliseconds


class OutOfTimeError(Exception):
    """A player's flag has fallen."""


class Clock(NamedTuple):
    """The seconds that a player has. As in Hub, each move's increment is added before the move."""

    left: float
    increment: float

    @property
    def limit(self) -> float:
        """The longest that the next move may take."""
        return self.left + self.increment

    def share(self, moves: int | None = None) -> float:
        """Return a fair time for the next move, if the clock must last for some moves or all."""
        moves = min(moves or _MOVES_TO_PLAN_FOR, _MOVES_TO_PLAN_FOR)
        fair = (self.left - _RESERVE) / moves + 0.75 * self.increment
        return max(min(fair, self.limit / 2), _LEAST_SHARE)

    def after(self, seconds: float) -> "Clock":
        """Return the clock after a move that took so long, or raise."""
        if seconds >= self.limit:
            raise OutOfTimeError
        return Clock(self.limit - seconds, self.increment)

    def tags(self) -> dict[str, str]:
        """Return PDN's tag, which has whole seconds, and ours where those are not exact."""
        exact, whole = write_seconds(self.left), str(max(round(self.left), 1))
        if self.increment:
            exact += f"+{write_seconds(self.increment)}"
            whole += f"+{round(self.increment)}"
        return {"TimeControl": whole} | ({} if exact == whole else {"ExactTimeControl": exact})


def as_clock(given: AnyClock) -> Clock:
    """Check a user's ``"10+0.1"``, ``(10, 0.1)`` or ``10``."""
    require_type("clock", given := unboxed(given), str, tuple, list, float, int)
    if isinstance(given, str):
        found = re.fullmatch(rf"{_NUMBER}(?:\+{_NUMBER})?", given)
        parts = [float(part or 0) for part in found.groups()] if found else []
    else:
        parts = [given, 0] if isinstance(given, float | int) else list(map(unboxed, given))
    if len(parts) != 2:
        raise DraughtsError(
            f"the clock {quoted(given)} is not the seconds for a game and those added for each "
            "move, such as 10+0.1"
        )
    for part in parts:
        require_type("each part of a clock", part, float, int)
    left, increment = parts
    if not (_LEAST_TIME <= left <= _MOST_TIME and 0 <= increment <= _MOST_INCREMENT):
        raise DraughtsError(
            f"the clock {quoted(given)} must have from {_LEAST_TIME} to {_MOST_TIME:,} seconds, "
            f"and add from 0 to {_MOST_INCREMENT:,} for each move"
        )
    return Clock(float(left), float(increment))


def write_seconds(seconds: float) -> str:
    """Write a time with no exponent, which neither Hub nor PDN has."""
    return f"{seconds:.6f}".rstrip("0").rstrip(".")
