"""All that is worked out once for a rule set. Equal rules are one object, and share it."""

import functools
from collections.abc import Iterable
from typing import Any

from draughts_core._core.movegen import Generator
from draughts_core._core.rules import Rules, options_to_data
from draughts_core._core.state import make_state


class Plan:
    """A rule set, made ready to play."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        geometry = rules._geometry
        low = geometry.rows(rules._start_rows)
        high = geometry.rows(geometry.height - 1 - row for row in rules._start_rows)
        #: The position that a game starts from.
        self.start = make_state((low, high), 0, geometry.colors.index(rules.first_player))
        options = sorted(options_to_data(rules._house_rules).items())
        spelled = " ".join([rules.name, *(f"{name}={value}" for name, value in options)])
        #: What the keys of its positions start from.
        self.key = hash_words(0, spelled.encode())
        #: The kernel's form of the rules once it has been asked, or None if it cannot hold them.
        self.engine: Any = ...

    @functools.cached_property
    def generator(self) -> Generator:
        """The Python generator."""
        return Generator(self._rules)


def plan_of(rules: Rules) -> Plan:
    """Return a rule set's plan, which lasts as long as the rule set does."""
    plan: Plan | None = rules._plan
    if plan is None:
        object.__setattr__(rules, "_plan", plan := Plan(rules))
    return plan


_64_BITS = 2**64 - 1


def hash_words(key: int, words: Iterable[int]) -> int:
    """Take each 64-bit word into a key, with one step of SplitMix64."""
    for word in words:
        key = (key ^ word) + 0x9E3779B97F4A7C15 & _64_BITS
        key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 & _64_BITS
        key = (key ^ key >> 27) * 0x94D049BB133111EB & _64_BITS
        key ^= key >> 31
    return key
