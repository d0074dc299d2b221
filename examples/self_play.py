"""Learn checkers from nothing by self-play, with NumPy alone. Give it the seconds to train for.

The value of a position is a weighted sum of a few features. Each move goes to the position that
is valued best, and the weights learn from the difference between one value and the next.
"""

import sys
import time
from collections.abc import Iterable

import numpy as np

from draughts_core import ml

GAMES, EXPLORING, RATE = 256, 0.1, 0.2
IS_JUMP = np.ptp(ml.hops(), axis=1) > 5


def features(batch: ml.Batch) -> np.ndarray:
    """Return a row for each game: where the pieces stand, the leads, and whether it must jump."""
    planes = batch.observations()[:, :4].astype(np.float32)
    counts = planes.sum(axis=(2, 3))
    must_jump = batch.masks()[:, IS_JUMP].any(axis=1)
    leads = counts[:, :2] - counts[:, 2:]
    return np.column_stack([planes.reshape(len(batch), -1) / 4, leads / 2, must_jump])


def best_actions(batch: ml.Batch, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Try every legal action on a copy. Return each game's best, and its value to the mover."""
    masks = batch.masks()
    games, actions = np.nonzero(masks)
    children = batch[games]
    rewards, done = children.step(actions)
    # In the middle of a capture it is the same side's turn again.
    signs = np.where(children.turns() == batch.turns()[games], 1, -1)
    values = np.full(masks.shape, -np.inf)
    values[games, actions] = np.where(done, rewards, signs * np.tanh(features(children) @ weights))
    return values.argmax(axis=1), values.max(axis=1)


def train(steps: Iterable[object], rng: np.random.Generator) -> np.ndarray:
    """Play one hop in every game for each of some steps, and return the weights."""
    batch = ml.Batch(GAMES)
    weights = np.zeros(features(batch).shape[1], np.float32)
    for _ in steps:
        seen, (actions, targets) = features(batch), best_actions(batch, weights)
        weights += RATE * (targets - np.tanh(seen @ weights)) @ seen / GAMES
        batch.step(np.where(rng.random(GAMES) < EXPLORING, batch.random_actions(rng), actions))
    return weights


def score_against_random(weights: np.ndarray, games: int, rng: np.random.Generator) -> float:
    """Return the share of the points, with each colour in half of the games."""
    batch, sides, points = ml.Batch(games), np.arange(games) % 2, 0.0
    while len(batch):
        ours = batch.turns() == sides
        actions = np.where(ours, best_actions(batch, weights)[0], batch.random_actions(rng))
        rewards, done = batch.step(actions)
        points += (np.where(ours, rewards, -rewards)[done] + 1).sum() / 2
        batch, sides = batch[~done], sides[~done]
    return points / games


if __name__ == "__main__":
    generator = np.random.default_rng(1)
    deadline = time.monotonic() + float(sys.argv[1] if sys.argv[1:] else 60)
    learned = train(iter(lambda: time.monotonic() < deadline, False), generator)
    for name, each in (("untrained", 0 * learned), ("trained", learned)):
        print(f"{name}: {score_against_random(each, 1000, generator):.1%} against random play")
