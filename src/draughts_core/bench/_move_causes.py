"""Sorting a generator's wrong move lists into kinds, each with a cause that is true or absent.

A cause is either other rules, under which its answers are right and none that was right goes
wrong, or a statement that holds in every position that was asked.
"""

import functools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from draughts_core._core.move import Move
from draughts_core.bench._classify import Sorter
from draughts_core.bench._games import plies_since_capture, steps_of_kings
from draughts_core.bench._move_lists import Observation
from draughts_core.bench._theories import Theory, best_theory

_MOST_THEORIES = 4
_FEWEST_QUIET_PLIES = 8  # a generator that falls silent sooner has no draw rule, but another fault


class Kind(NamedTuple):
    """One fault."""

    cause: str | None
    examples: list[Observation]
    #: Whether another position has it too.
    shows: Callable[[Observation], bool]
    #: Whether it is only something that is seen. One fault may have several of those.
    is_symptom: bool = False


def kinds_of_fault(observations: Sequence[Observation], *, from_start: bool) -> list[Kind]:
    """Return each kind of fault once, the commonest first."""
    kinds, theories = list[Kind](), list[Theory]()
    if from_start and (early_end := _early_end(observations)):
        # Set aside, as these answers lack moves of every sort and so would blur any other fault.
        kinds.append(early_end)
        observations = [each for each in observations if not early_end.shows(each)]
    seen = list(observations)
    while len(theories) < _MOST_THEORIES and (best := best_theory(seen)):
        cause, theory, later = best
        shows = functools.partial(_is_mended, tuple(theories), theory)
        mended = zip(observations, seen, later, strict=True)
        examples = [o for o, a, b in mended if a.difference.is_fault and not b.difference.is_fault]
        kinds.append(Kind(cause, examples, shows))
        theories.append(theory)
        seen = later
    pairs = list(zip(observations, seen, strict=True))
    if from_start:
        pairs = _up_to_first_faults(pairs)
    kinds += _remaining_kinds(pairs, theories)
    return sorted(kinds, key=lambda kind: -len(kind.examples))


def _early_end(observations: Sequence[Observation]) -> Kind | None:
    """Find a draw rule of the generator's own, by which it lists nothing in a game that goes on."""
    clocks: dict[str, Callable[[Observation], int]] = {
        "a capture": lambda each: plies_since_capture(each.played),
        "a capture or a man's move": lambda each: steps_of_kings(each.board, each.played),
    }
    for what, clock in clocks.items():
        limit = 1 + max((clock(each) for each in observations if each.answer.moves), default=0)
        shows = functools.partial(_is_silent_from, clock, limit)
        examples = list(filter(shows, observations))
        # One game may fall silent at its last ply by chance.
        if sum(clock(each) == limit for each in examples) > 1 and limit > _FEWEST_QUIET_PLIES:
            return Kind(f"it lists no move after {limit} plies without {what}", examples, shows)
    return None


def _is_silent_from(clock: Callable[[Observation], int], limit: int, each: Observation) -> bool:
    is_silent = bool(each.difference.missing) and not (each.answer.moves or each.answer.failure)
    return is_silent and clock(each) >= limit


def _through(theories: Iterable[Theory], observation: Observation) -> Observation:
    for theory in theories:
        observation = theory(observation)
    return observation


def _is_mended(earlier: Sequence[Theory], theory: Theory, observation: Observation) -> bool:
    before = _through(earlier, observation)
    mended = before.difference.is_fault and not theory(before).difference.is_fault
    return mended and observation.difference.is_fault


def _up_to_first_faults(
    pairs: list[tuple[Observation, Observation]],
) -> list[tuple[Observation, Observation]]:
    """Once a generator's own board may be wrong, what it says later in that game means nothing."""
    is_wrong = {seen.played: seen.difference.is_fault for _, seen in pairs}

    def is_first(played: tuple[Move, ...]) -> bool:
        return not any(is_wrong.get(played[:plies], True) for plies in range(len(played)))

    return [pair for pair in pairs if not pair[1].difference.is_fault or is_first(pair[1].played)]


def _remaining_kinds(
    pairs: list[tuple[Observation, Observation]], theories: Sequence[Theory]
) -> Iterator[Kind]:
    seen = [each for _, each in pairs]
    if not any(each.difference.is_fault for each in seen):
        return
    symptoms = Sorter(seen)
    groups: dict[Hashable, list[Observation]] = {}
    for observation, each in pairs:
        for name in symptoms(each) if each.difference.is_fault else ():
            groups.setdefault(name, []).append(observation)

    def shows(name: Hashable, observation: Observation) -> bool:
        return name in symptoms(_through(theories, observation))

    for name, examples in groups.items():
        cause = symptoms.words(name, examples)
        yield Kind(cause, examples, functools.partial(shows, name), is_symptom=True)
