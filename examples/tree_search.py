"""Monte Carlo tree search on a Batch, against random play. Give it the simulations for each hop.

Each game has a tree of its own, and the trees grow in step. So one batch expands a leaf of every
tree, and one call values them all: a network would take the place of `playouts`.
"""

import math
import sys
from dataclasses import dataclass, field

import numpy as np

from draughts_core import ml

EXPLORING = 1.0


@dataclass
class Node:
    """A position, and the results of the simulations that passed through it, for Black."""

    game: ml.Batch
    sign: int  # 1 where Black acts, and -1 where White does. In a capture it does not alternate.
    untried: list[int]  # none from the start if the game is over
    children: dict[int, "Node"] = field(default_factory=dict)
    visits: int = 0
    total: float = 0.0

    def most_promising(self) -> "Node":
        """Choose a child by its upper confidence bound."""
        spread = EXPLORING * math.sqrt(math.log(self.visits))
        return max(
            self.children.values(),
            key=lambda child: self.sign * child.total / child.visits + spread / child.visits**0.5,
        )


def nodes_of(batch: ml.Batch) -> list[Node]:
    """Return a node for each game."""
    signs, masks = (1 - 2 * batch.turns()).tolist(), batch.masks()
    return [Node(batch[i], signs[i], masks[i].nonzero()[0].tolist()) for i in range(len(batch))]


def results(batch: ml.Batch) -> np.ndarray:
    """Return 1, 0 or -1 for Black in each game, all of which are over."""
    return np.array([{"black": 1, None: 0, "white": -1}[end.winner] for end in batch.outcomes()])


def playouts(batch: ml.Batch, rng: np.random.Generator) -> np.ndarray:
    """Play each game to its end at random, and return the results."""
    while not batch.step(batch.random_actions(rng), restart=False)[1].all():
        pass
    return results(batch)


def best_actions(batch: ml.Batch, simulations: int, rng: np.random.Generator) -> list[int]:
    """Return each game's most visited action, or -1 if it is over."""
    roots = nodes_of(batch)
    for _ in range(simulations):
        paths = [[root] for root in roots]
        for path in paths:
            while path[-1].children and not path[-1].untried:
                path.append(path[-1].most_promising())
        leaves = ml.Batch.concatenate(path[-1].game for path in paths)
        actions = [path[-1].untried.pop() if path[-1].untried else -1 for path in paths]
        leaves.step(actions, restart=False)  # a game that is over ignores its -1
        for path, action, child in zip(paths, actions, nodes_of(leaves), strict=True):
            if action >= 0:
                path[-1].children[action] = child
                path.append(child)
        for path, result in zip(paths, playouts(leaves, rng).tolist(), strict=True):
            for node in path:
                node.visits += 1
                node.total += result
    return [max(r.children, key=lambda a: r.children[a].visits, default=-1) for r in roots]


def score_against_random(games: int, simulations: int, rng: np.random.Generator) -> float:
    """Return the share of the points, with each colour in half of the games."""
    batch, sides = ml.Batch(games), np.arange(games) % 2
    while not all(batch.outcomes()):
        actions = batch.random_actions(rng)
        thinking = (batch.turns() == sides) & (batch.masks().sum(axis=1) > 1)
        if thinking.any():
            actions[thinking] = best_actions(batch[thinking], simulations, rng)
        batch.step(actions, restart=False)
    return (1 + (results(batch) * (1 - 2 * sides)).mean()) / 2


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 50
    print(f"{score_against_random(100, count, np.random.default_rng(1)):.1%} against random play")
