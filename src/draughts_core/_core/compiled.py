"""A rule set as the library's own code sees it.

:class:`Rules` shows users little, as all that it shows is frozen for good. Features ask
:func:`compiled` for the rest.
"""

import functools
from collections.abc import Iterable, Mapping
from typing import Any

from draughts_core._core.geometry import Notation
from draughts_core._core.movegen import Generator
from draughts_core._core.options import DEFINING, options_to_data
from draughts_core._core.rules import STANDARD, Rules
from draughts_core._core.state import make_state

_64_BITS = 2**64 - 1


class CompiledRules:
    """The parts of a rule set, and all that is worked out from them once."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.geometry = geometry = rules._geometry
        self.movement = rules._movement
        self.goal = rules._goal
        self.endgames = rules._endgames
        self.notation = rules._notation
        #: The name of the standard rule set that it is made from.
        self.base = rules._base
        #: Its name in a sentence, such as "Russian draughts".
        self.title = rules._title
        #: PDN's number for it.
        self.game_type = rules._game_type
        #: Whether results are 2-0, 1-1 and 0-2.
        self.two_point_wins = rules._two_point_wins
        #: The options that differ from those of the standard rule set.
        self.house_rules: Mapping[str, Any] = rules._house_rules
        #: Whether it is a game of a user's own, and not a standard one with house rules.
        self.is_own_game = not DEFINING.keys().isdisjoint(rules._house_rules)
        low = geometry.rows(rules._start_rows)
        high = geometry.rows(geometry.height - 1 - row for row in rules._start_rows)
        #: The position that a game starts from.
        self.start = make_state((low, high), 0, geometry.colors.index(rules.first_player))
        # Keys never change, so they leave out an option that says just what the standard game does.
        stated = dict(rules._house_rules)
        if rules.repetition_limit == STANDARD[rules._base].repetition_limit:
            stated.pop("repetition_limit", None)
        options = sorted(options_to_data(stated).items())
        spelled = " ".join([rules._base, *(f"{name}={value}" for name, value in options)])
        #: What the keys of its positions start from.
        self.key = hash_words(0, spelled.encode())
        #: The kernel's form of the rules once it has been asked, or None if it cannot hold them.
        self.engine: Any = ...

    @functools.cached_property
    def generator(self) -> Generator:
        """The Python generator."""
        return Generator(self._rules)

    def notation_in(self, algebraic: bool | None) -> Notation:
        """Return the algebraic or the numeric notation, or for None the usual one."""
        return self.notation if algebraic is None else self._rules._notation_in(algebraic)


def compiled(rules: Rules) -> CompiledRules:
    """Return a rule set's compiled form. Equal rules are one object, and so share it."""
    result: CompiledRules | None = rules._compiled
    if result is None:
        result = CompiledRules(rules)
        object.__setattr__(rules, "_compiled", result)
    return result


def hash_words(key: int, words: Iterable[int]) -> int:
    """Take each 64-bit word into a key, with one step of SplitMix64. Users store the result."""
    for word in words:
        key = (key ^ word) + 0x9E3779B97F4A7C15 & _64_BITS
        key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 & _64_BITS
        key = (key ^ key >> 27) * 0x94D049BB133111EB & _64_BITS
        key ^= key >> 31
    return key
