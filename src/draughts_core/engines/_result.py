"""A match's score, and how far it can be trusted."""

import math
import statistics
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from attrs import field, frozen

from draughts_core import DraughtsError, pdn
from draughts_core._base.errors import require_version
from draughts_core._base.public import exported_from
from draughts_core._base.wording import counted

_CONFIDENCE = 0.95
_Z_SQUARED = statistics.NormalDist().inv_cdf((1 + _CONFIDENCE) / 2) ** 2
_HALVINGS = 52
_PICKLE_VERSION = 1
#: The shares of its points that a pair of games can give.
_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)


@exported_from("draughts_core.engines")
@frozen
class MatchResult:
    """How a match stands for the first player. ``str(result)`` says it in words.

    Attributes:
        wins: The games that it won.
        draws: Those that were drawn.
        losses: Those that it lost.
        games: The records, in the order of their rounds.
        pairs: How many pairs of games gave it 0, 1/2, 1, 3/2 and 2 points. Empty in a result that
            you make.
    """

    wins: int
    draws: int
    losses: int
    games: tuple[pdn.Game, ...] = field(default=(), repr=False)
    pairs: tuple[int, ...] = field(default=(), init=False, repr=False)
    # The losses, draws and wins whose pair lacks its other game.
    _unpaired: tuple[int, ...] = field(default=(), init=False, repr=False)
    # How many independent pairs all the games are worth.
    _samples: float = field(default=0.0, init=False, repr=False)
    _repeats: int = field(default=0, init=False, repr=False)

    def __attrs_post_init__(self) -> None:
        counts = self.wins, self.draws, self.losses
        if min(counts) < 0 or not any(counts):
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

        The two games of an opening are one sample, and repeated games are no new ones. A result
        with no :attr:`pairs` takes each game as a sample.
        """
        losses, draws, wins = self._unpaired or (self.losses, self.draws, self.wins)
        games = [losses, 0, draws, 0, wins]
        for index, count in enumerate(self.pairs):
            games[index] += 2 * count
        samples = self._samples or sum(games)
        least, most = _least_score(games, samples), 1 - _least_score(games[::-1], samples)
        return _elo(least), _elo(most)

    def __str__(self) -> str:
        elo, least, most = (f"{each:+z.0f}" for each in (self.elo(), *self.elo_interval()))
        repeats = f", with {counted(self._repeats, 'repeated game')}" if self._repeats else ""
        return (
            f"{self.wins} won, {self.draws} drawn, {self.losses} lost: {self.score:.1%}. "
            f"Elo difference {elo} ({_CONFIDENCE:.0%} interval {least} to {most}){repeats}"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        given = self.wins, self.draws, self.losses, self.games
        if not self.pairs:
            return MatchResult, given
        by_pairs = self.pairs, self._unpaired, self._samples, self._repeats
        return MatchResult._restore, (_PICKLE_VERSION, given, by_pairs)

    @classmethod
    def _restore(cls, version: int, *data: Any) -> "MatchResult":
        require_version("pickled match result", version, _PICKLE_VERSION)
        given, by_pairs = data
        result = cls(*given)
        names = "pairs", "_unpaired", "_samples", "_repeats"
        for name, value in zip(names, by_pairs, strict=True):
            object.__setattr__(result, name, value)
        return result


def repeats_in(result: MatchResult) -> int:
    """Return how many games were the same as an earlier one."""
    return result._repeats


class Tally:
    """Counts a match's games by pairs. Games 0 and 1 are the first pair, and any may be missing."""

    def __init__(self) -> None:
        self._totals, self._unpaired, self._pairs = [0] * 3, [0] * 3, [0] * 5
        self._waiting: dict[int, int] = {}  # the half points of each pair that has one game
        self._repeats = 0
        # Pairs that have a game in common are one group, which its first pair stands for.
        self._first_pair_with: dict[Hashable, int] = {}
        self._parent: dict[int, int] = {}
        self._size: dict[int, int] = {}  # in games
        self._squared_sizes = 0

    def add(self, number: int, half_points: int, keys: Iterable[Hashable]) -> None:
        """Count a game. It repeats any earlier one that has one of its keys."""
        pair = number // 2
        self._totals[half_points] += 1
        if (other := self._waiting.pop(pair, None)) is None:
            self._waiting[pair] = half_points
            self._unpaired[half_points] += 1
        else:
            self._unpaired[other] -= 1
            self._pairs[other + half_points] += 1
        group = self._group_of(pair)
        self._resize(group, self._size.get(group, 0) + 1)
        earlier = {self._first_pair_with.setdefault(key, pair) for key in keys} - {pair}
        self._repeats += bool(earlier)
        for each in earlier:
            self._join(self._group_of(each), self._group_of(pair))

    def result(self, games: tuple[pdn.Game, ...] = ()) -> MatchResult:
        """Return how the match stands."""
        losses, draws, wins = self._totals
        # Kish's effective sample size: 200 copies of one pair are worth one pair.
        samples = sum(self._totals) ** 2 / self._squared_sizes
        by_pairs = tuple(self._pairs), tuple(self._unpaired), samples, self._repeats
        return MatchResult._restore(_PICKLE_VERSION, (wins, draws, losses, games), by_pairs)

    def _group_of(self, pair: int) -> int:
        while pair in self._parent:
            pair = self._parent[pair]
        return pair

    def _join(self, one: int, other: int) -> None:
        if one != other:
            first, later = sorted((one, other))
            self._parent[later] = first
            self._resize(first, self._size[first] + self._size[later])
            self._resize(later, 0)

    def _resize(self, group: int, size: int) -> None:
        self._squared_sizes += size**2 - self._size.get(group, 0) ** 2
        self._size[group] = size


def _least_score(counts: Sequence[int], samples: float) -> float:
    """Return the lowest true score that a score test accepts, from how often each share was seen.

    Each candidate is judged by the variance of the likeliest distribution that has it for a mean,
    not by the variance that was seen, which is zero after a sweep or a run of draws. With only
    wins and losses this is Wilson's interval.
    """
    shares = [(count / sum(counts), x) for count, x in zip(counts, _SCORES, strict=True) if count]
    seen = sum(share * x for share, x in shares)
    low, high = 0.0, seen
    for _ in range(_HALVINGS if seen else 0):
        mean = (low + high) / 2
        # That distribution is share / (1 + tilt * (x - mean)), with any rest on 0. Its test
        # statistic is samples * tilt * (seen - mean), so this is the most tilt that passes.
        tilt = _Z_SQUARED / (samples * (seen - mean))
        needs_more = tilt * mean < 1 and (
            sum(share * (x - mean) / (1 + tilt * (x - mean)) for share, x in shares) > 0
        )
        low, high = (mean, high) if needs_more else (low, mean)
    return low


def _elo(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))
