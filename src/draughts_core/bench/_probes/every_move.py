"""Positions that between them use every step and jump from every square."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random
from typing import NamedTuple

from draughts_core._api.backend import legal_moves
from draughts_core._api.perft import divide
from draughts_core._core.compiled import compiled
from draughts_core._core.move import Move
from draughts_core._core.rules import Rules
from draughts_core.bench._probes.setups import Probe, Setup, pick, probe_of

_TRIES = 60
_NEIGHBOURS_TRIED = 12


class Hop(NamedTuple):
    """A step, or one jump of a capture. The squares are bits, and a step's victim is 0."""

    king: bool
    origin: int
    victim: int
    target: int


def hops(rules: Rules) -> dict[Hop, int]:
    """Return all the hops of side 0, each with the squares that it needs empty."""
    geometry, movement = compiled(rules).geometry, compiled(rules).movement
    found = {}
    for king in (False,) if compiled(rules).goal.first_king else (False, True):
        reach = None if king and movement.flying_kings else 1
        glide = 1 if movement.lands_right_behind else reach
        steps = movement.king_steps if king else movement.man_steps
        captures = movement.king_captures if king else movement.man_captures
        for origin in geometry.square_of:
            if origin & geometry.crowning_row[0] and not king:
                continue
            for shift in geometry.shifts(steps, 0):
                line = geometry.ray(origin, shift, geometry.all_squares)
                for place, target in enumerate(line[:reach]):
                    found[Hop(king, origin, 0, target)] = sum(line[: place + 1])
            for shift in geometry.shifts(captures, 0):
                line = geometry.ray(origin, shift, geometry.all_squares)
                for place, victim in enumerate(line[:reach]):
                    for end, target in enumerate(line[place + 1 :][:glide], place + 2):
                        found[Hop(king, origin, victim, target)] = sum(line[:end]) - victim
    return found


def hops_of(setup: Setup, move: Move) -> Iterator[Hop]:
    """Yield the hops that a move is made of."""
    bit_of = compiled(setup.rules).geometry.bit_of
    king = bool(setup.kings & bit_of[move.origin])
    victims = [bit_of[square] for square in move.captured] or [0]
    for (origin, target), victim in zip(pairwise(move.path), victims, strict=True):
        yield Hop(king, bit_of[origin], victim, bit_of[target])


def use_every_hop(rules: Rules, rng: Random) -> tuple[list[Probe], set[Hop]]:
    """Return the probes, and the hops that they play with more play after them."""
    unused, probes = hops(rules), []
    every = set(unused)
    # The longest first, as their positions hold the shorter ones too.
    for hop in sorted(unused, key=lambda hop: -unused[hop].bit_count()):
        for _ in range(_TRIES):
            if hop not in unused:
                break
            setup = _around(rules, hop, unused, rng)
            if not any(hop in hops_of(setup, move) for move in legal_moves(setup.board)):
                continue
            probe = probe_of(setup.board)
            counts = divide(setup.board, probe.depth)
            used = {each for move in counts if counts[move] for each in hops_of(setup, move)}
            if hop in used:
                probes.append(probe)
                for each in used:
                    unused.pop(each, None)
    return probes, every - set(unused)


def _around(rules: Rules, first: Hop, unused: dict[Hop, int], rng: Random) -> Setup:
    """Set up one hop, add others of its kind that leave it legal, and then a few bystanders."""
    alike = tuple(h for h in unused if (h.king, bool(h.victim)) == (first.king, bool(first.victim)))
    same_piece = tuple(hop for hop in alike if hop.origin == first.origin)
    most_movers = 2 if first.king and rules.flying_kings else 4
    setup, empty = Setup(rules), 0
    placed: list[Hop] = []
    for hop in (first, *same_piece, *(pick(rng, alike) for _ in range(_NEIGHBOURS_TRIED))):
        clash = hop.origin & (setup.enemy | empty) or hop.victim & (setup.own | empty)
        if clash or unused[hop] & (setup.own | setup.enemy):
            continue
        larger = setup.put(hop.origin, own=True, king=hop.king)
        if hop.victim:
            larger = larger.put(hop.victim, own=False, king=rng.random() < 0.2)
        if larger != setup:
            legal = {each for move in legal_moves(larger.board) for each in hops_of(larger, move)}
            if larger.own.bit_count() > most_movers or not legal.issuperset([*placed, hop]):
                continue
        setup, empty = larger, empty | unused[hop]
        placed += [hop] * (hop in legal)
    free = compiled(rules).geometry.all_squares & ~empty
    return setup.sprinkled(rng, pick(rng, (0, 1)), pick(rng, (1, 2, 3)), 0.1, free)
