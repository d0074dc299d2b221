"""The score of a match, and what it says about the players' strength."""

import math
import statistics
from typing import Any

from attrs import field, frozen

from draughts_core import DraughtsError, pdn
from draughts_core._base.public import exported_from

_CONFIDENCE = 0.95


@exported_from("draughts_core.engines")
@frozen
class MatchResult:
    """How a match stands for the first player. ``str(result)`` says it in words."""

    #: The games that it won.
    wins: int
    #: Those that were drawn.
    draws: int
    #: Those that it lost.
    losses: int
    #: The records, in the order of play.
    games: tuple[pdn.Game, ...] = field(default=(), repr=False)

    def __attrs_post_init__(self) -> None:
        if min(counts := (self.wins, self.draws, self.losses)) < 0 or not any(counts):
            raise DraughtsError(f"a match has at least one game, and cannot stand {counts}")

    @property
    def score(self) -> float:
        """Its share of the points, from 0 to 1."""
        return (self.wins + self.draws / 2) / (self.wins + self.draws + self.losses)

    def elo(self) -> float:
        """Return its lead in Elo points, which is infinite after a clean sweep."""
        return _elo(self.score)

    def elo_interval(self) -> tuple[float, float]:
        """Return the range that holds the true lead with 95% confidence.

        It is Wilson's interval for the score, narrowed as far as draws lower the variance. That
        is estimated with one more win and one more loss, so a few equal results prove little.
        """
        games, score = self.wins + self.draws + self.losses, self.score
        mean = (self.wins + 1 + self.draws / 2) / (games + 2)
        variance = (self.wins + 1 + self.draws / 4) / (games + 2) - mean**2
        z = statistics.NormalDist().inv_cdf((1 + _CONFIDENCE) / 2)
        spread = z**2 * variance / (games * mean * (1 - mean))
        centre, half = score + spread / 2, math.sqrt(spread * score * (1 - score) + spread**2 / 4)
        least, most = (centre - half) / (1 + spread), (centre + half) / (1 + spread)
        return _elo(least if score > 0 else 0), _elo(most if score < 1 else 1)

    def __str__(self) -> str:
        elo, least, most = (f"{each:+z.0f}" for each in (self.elo(), *self.elo_interval()))
        return (
            f"{self.wins} won, {self.draws} drawn, {self.losses} lost: {self.score:.1%}. "
            f"Elo difference {elo} ({_CONFIDENCE:.0%} interval {least} to {most})"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return MatchResult, (self.wins, self.draws, self.losses, self.games)


def _elo(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))
