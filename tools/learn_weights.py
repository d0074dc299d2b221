"""Learn the coach's evaluation for a rule set from its own play.

    python tools/learn_weights.py --rules english

Each round plays games with the latest weights, and then fits new ones to them: a logistic
regression of each quiet position on what later searches and the result made of it. The general
evaluation is the prior, so whatever is rare keeps a sensible weight. It needs NumPy and the kernel.
"""

import argparse
import functools
import itertools
import math
import random
import tempfile
import time
from array import array
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

import draughts_core as dc
from draughts_core._core.compiled import compiled
from draughts_core.cli._options import add_rules
from draughts_core.coach import _evaluation as terms
from draughts_core.coach._evaluation import MAN, PIECES, Evaluation, general_weights, layout_of
from draughts_core.coach._search import KNOWN
from draughts_core.coach._weights import SUFFIX, write_weights
from draughts_core.endgames import Tables

Array: TypeAlias = np.ndarray[Any, Any]

SHIPPED = Path(terms.__file__).parent / "weights"
#: The share of all games that each round plays. The early ones are poor, and are soon dropped.
ROUNDS = (0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.14, 0.18, 0.2, 0.2)
ROUNDS_KEPT = 5
LOOK_AHEAD = 0.85  # the lambda of TD(lambda)
MOST_PLIES = 400
#: Most games stop at such a lead, or after so many quiet plies. The rest teach the endings.
CLEAR_LEAD, FEW_QUIET_PLIES, MANY_QUIET_PLIES, PLAYED_OUT = 160, 6, 24, 0.25
OPENING_NOISE = 70
PLIES_IN_TABLES = 10
NOISES = (3, 6, 6, 12, 25)
SLIPS = 0.01  # the share of moves that are made at random, which shows what a lost man is worth
EPOCHS, BATCH, STEP, OWN_STEP = 3, 8192, 0.05, 0.025
PRIOR_WEIGHT = 2.0  # in positions


class Positions(NamedTuple):
    """Quiet positions as their movers see them."""

    #: For each rank, 0 for nothing or 1 more than the piece.
    squares: Array
    #: The mover's share of the points.
    targets: Array


class Player(NamedTuple):
    """Both sides of a game."""

    evaluation: Evaluation
    #: The logits for each point of a score.
    scale: float
    nodes: int
    #: A short search cannot win the slow endings of short kings, and so would learn them as draws.
    tables: Tables | None


def share_of(logits: float) -> float:
    """Return the share of the points that a lead is worth."""
    return 0.5 + 0.5 * math.tanh(logits / 2)


def play(player: Player, rng: random.Random) -> Iterator[Any]:
    """Play one game, and yield the bitboards, side and target of each position with no capture."""
    evaluation, scale, nodes, tables = player
    searcher, board = evaluation.searcher, dc.Board(evaluation.rules)
    assert searcher, "learning needs the kernel"
    random_plies, opening_plies, noise = rng.randint(0, 4), rng.randint(4, 14), rng.choice(NOISES)
    lead, quiet = (
        (KNOWN, MANY_QUIET_PLIES) if rng.random() < PLAYED_OUT else (CLEAR_LEAD, FEW_QUIET_PLIES)
    )
    steps: list[tuple[dc.Board, int | None, bool]] = []
    score, mover, clear_plies, plies_in_tables = 0, board.turn, 0, 0
    while not (ending := dc.outcome(board)) and len(steps) < MOST_PLIES:
        moves, mover = dc.legal_moves(board), board.turn
        if len(moves) == 1 or len(steps) < random_plies:
            steps.append((board, None, len(moves) > 1))
            board = dc.apply(board, rng.choice(moves))
            continue
        places, seed = tuple(range(len(moves))), rng.getrandbits(62)
        is_opening = len(steps) < opening_plies
        bonus = OPENING_NOISE if is_opening else noise
        found = searcher.search(board, (), places, (), 60, nodes, math.inf, seed, bonus, None)
        score, line = found[0][0]
        slips = rng.random() < SLIPS
        steps.append((board, score, slips))
        clear_plies = clear_plies + 1 if abs(score) > lead else 0
        plies_in_tables += bool(tables and tables.probe(board))
        if abs(score) > KNOWN or clear_plies == 4 or board.quiet_plies >= quiet:
            break
        if plies_in_tables == PLIES_IN_TABLES:
            break
        board = dc.apply(board, rng.choice(moves) if slips else moves[line[0]])

    # Back from the end. `target` is for the side that is to move in the step at hand.
    if ending and ending.winner:
        target = float(ending.winner is mover)
    else:
        counts = Counter(piece.color for piece in board.pieces().values())
        may_yet_be_won = tables and len(set(counts.values())) > 1
        is_stuck = board.quiet_plies >= MANY_QUIET_PLIES and not may_yet_be_won
        target = 0.5 if ending or is_stuck else share_of(scale * score)
    for board, searched, slips in reversed(steps):
        if tables and (verdict := tables.probe(board)):
            target = float(verdict.winner is board.turn) if verdict.winner else 0.5
        elif searched is not None:
            seen = share_of(scale * searched)
            # What follows a random move says nothing of the position before it.
            target = seen if slips else LOOK_AHEAD * target + (1 - LOOK_AHEAD) * seen
        if searched is not None and not dc.must_capture(board):
            yield board.bitboards(), board.turn, target
        target = 1 - target


def self_play(player: Player, games: int, rng: random.Random) -> Positions:
    """Play many games."""
    rules = player.evaluation.rules
    count, low = len(rules.squares), compiled(rules).geometry.colors[0]
    width, packed, turned, targets = -(-count // 8), bytearray(), [], []
    for _ in range(games):
        for sets, turn, target in play(player, rng):
            for pieces in sets if turn is dc.Color.BLACK else sets[2:] + sets[:2]:
                packed += pieces.to_bytes(width, "little")
            turned.append(turn is not low)
            targets.append(target)
    planes = np.frombuffer(packed, np.uint8).reshape(-1, PIECES, width)
    bits = np.unpackbits(planes, axis=2, count=count, bitorder="little")
    squares = sum(bits[:, piece] * np.uint8(piece + 1) for piece in range(PIECES))
    squares = np.where(np.array(turned)[:, None], squares[:, ::-1], squares)
    return Positions(squares, np.array(targets, np.float32))


def features(rules: dc.Rules, squares: Array) -> tuple[Array, Array]:
    """Return the row and the number of each weight that the positions have."""
    layout, count = layout_of(rules), squares.shape[1]
    rows, ranks = np.nonzero(squares)
    pieces = squares[rows, ranks].astype(np.int64) - 1
    places = pieces * count + ranks
    totals = np.bincount(rows * PIECES + pieces, minlength=len(squares) * PIECES).reshape(
        -1, PIECES
    )
    material = np.zeros(len(squares), np.int64)
    for piece, most in zip(
        (0, 2, 1, 3), (terms.MOST_MEN,) * 2 + (terms.MOST_KINGS,) * 2, strict=True
    ):
        material = material * (most + 1) + np.minimum(totals[:, piece], most)
    system = [row % 2 == 0 for row, _ in compiled(rules).geometry.cell_of.values()]
    opposition = np.count_nonzero(squares[:, system], axis=1) % 2
    digits = np.array([0, 1, 0, 2, 0], np.float32)[squares]
    powers = np.zeros((count, len(layout.regions)), np.float32)
    for column, (_, region) in enumerate(layout.regions):
        powers[list(region), column] = 3 ** np.arange(len(region))
    regions = (digits @ powers).astype(np.int64) + [first for first, _ in layout.regions]
    once = np.column_stack([layout.material + 2 * material + opposition, regions])

    # Each king with each piece of its row.
    kings, sizes = np.nonzero(pieces % 2)[0], totals.sum(axis=1)
    repeats, row_starts = sizes[rows[kings]], np.cumsum(sizes) - sizes
    king = np.repeat(kings, repeats)
    nth = np.arange(len(king)) - np.repeat(np.cumsum(repeats) - repeats, repeats)
    owner_rank = pieces[king] // 2 * count + ranks[king]
    pairs = layout.king_pairs + owner_rank * PIECES * count + places[row_starts[rows[king]] + nth]
    each_row = np.repeat(np.arange(len(squares)), once.shape[1])
    numbers = np.concatenate([places, once.ravel(), pairs])
    return np.concatenate([rows, each_row, rows[king]]).astype(np.int32), numbers.astype(np.int32)


class Batch(NamedTuple):
    """Some positions, ready to be summed."""

    rows: Array
    numbers: Array
    phases: Array
    targets: Array

    def logits(self, weights: Array) -> Array:
        """Take a row of opening weights, and one of ending weights."""
        opening, ending = (
            np.bincount(self.rows, each[self.numbers], len(self.phases)) for each in weights
        )
        return opening * self.phases + ending * (1 - self.phases)

    def sums(self, values: Array, size: int) -> Array:
        """Add up a value of each position for each weight that it has."""
        shares = values * self.phases, values * (1 - self.phases)
        return np.stack([np.bincount(self.numbers, each[self.rows], size) for each in shares])


def batch_of(rules: dc.Rules, squares: Array, targets: Array) -> Batch:
    """Prepare some positions."""
    start = len(dc.Board(rules).pieces())
    phases = np.minimum(np.count_nonzero(squares, axis=1), start) / start
    return Batch(*features(rules, squares), phases, targets)


@functools.cache
def twins_of(rules: dc.Rules) -> Array:
    """Return for each weight that of the same thing as the opponent sees it, or else its own."""
    layout, count = layout_of(rules), len(rules.squares)
    twins = np.arange(layout.size)
    places = twins[: layout.material].reshape(2, 2, count)[::-1, :, ::-1].ravel()
    twins[: layout.material] = places
    men, kings = terms.MOST_MEN + 1, terms.MOST_KINGS + 1
    material = twins[layout.material : layout.king_pairs]
    material[:] = material.reshape(men, men, kings, kings, 2).transpose(1, 0, 3, 2, 4).ravel()
    pairs = twins[layout.king_pairs : layout.regions[0][0]]
    pairs[:] = pairs.reshape(2 * count, -1)[::-1, places].ravel()
    for (first, ranks), (other, _) in zip(layout.regions, reversed(layout.regions), strict=True):
        numbers = other + np.arange(3 ** len(ranks)).reshape((3,) * len(ranks)).T
        twins[first : first + numbers.size] = numbers[np.ix_(*[[0, 2, 1]] * len(ranks))].ravel()
    return twins


def fit(
    rules: dc.Rules, data: Positions, prior: Array, weights: Array, rng: random.Random
) -> Array:
    """Return better weights, in logits, by Adagrad."""
    order = np.random.default_rng(rng.getrandbits(32)).permutation(len(data.targets))
    parts = np.array_split(order, -(-len(order) // BATCH))
    batches = [batch_of(rules, data.squares[part], data.targets[part]) for part in parts]
    weights, squared, mean = weights.copy(), np.ones_like(weights), np.zeros_like(weights)
    twins, shared_squared = twins_of(rules), np.ones_like(weights)
    for epoch in range(EPOCHS):
        for batch in batches:
            errors = 1 / (1 + np.exp(-batch.logits(weights))) - batch.targets
            gradient = batch.sums(errors, weights.shape[1])
            gradient += PRIOR_WEIGHT / len(batches) * (weights - prior)
            # What is good for the mover is mostly bad for it in the opponent's hands.
            shared = gradient - gradient[:, twins]
            squared += gradient * gradient
            shared_squared += shared * shared
            weights -= STEP * shared / np.sqrt(shared_squared) + OWN_STEP * gradient / np.sqrt(
                squared
            )
            if epoch == EPOCHS - 1:  # the mean of the last steps is steadier than the last one
                mean += weights / len(batches)
    return mean


def worth_of_a_man(rules: dc.Rules, data: Positions, weights: Array) -> float:
    """Take an enemy man off some level positions, and return the mean gain in logits."""
    squares = data.squares[abs(data.targets - 0.5) < 0.2][::7][:BATCH]
    squares = squares[np.count_nonzero(squares == 3, axis=1) >= 4]
    chances = np.random.default_rng(0).random(squares.shape) * (squares == 3)
    fewer = squares.copy()
    fewer[np.arange(len(fewer)), chances.argmax(axis=1)] = 0
    before, after = (
        batch_of(rules, each, np.empty(0)).logits(weights) for each in (squares, fewer)
    )
    return float(abs(np.mean(after - before)))


def learn(
    rules: dc.Rules, games: int, nodes: int, seed: int, tables: Tables | None = None
) -> Iterator["array[int]"]:
    """Yield the weights after each round."""
    rng, started = random.Random(seed), time.process_time()
    evaluation, scale = Evaluation(rules, general_weights(rules)), 1.5 / MAN  # logits to a point
    prior = np.zeros((2, layout_of(rules).size))
    general = np.array(evaluation.weights).reshape(-1, 2).T
    prior[:, : general.shape[1]] = general
    weights, rounds = prior * scale, []
    for share in ROUNDS:
        rounds.append(
            self_play(Player(evaluation, scale, nodes, tables), math.ceil(share * games), rng)
        )
        data = Positions(*map(np.concatenate, zip(*rounds[-ROUNDS_KEPT:], strict=True)))
        weights = fit(rules, data, prior * scale, weights, rng)
        scale = worth_of_a_man(rules, data, weights) / MAN
        points = np.clip(np.rint(weights / scale), -2000, 2000).astype(int)
        evaluation = Evaluation(rules, array("h", itertools.chain.from_iterable(points.T.tolist())))
        spent = time.process_time() - started
        print(
            f"{len(data.targets):,} positions, a man is {scale * MAN:.2f} logits, {spent:.0f} s",
            flush=True,
        )
        yield evaluation.weights


def main() -> None:
    """Write the weights after each round, so that a run may be stopped."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_rules(parser)
    parser.add_argument("--games", type=int, default=40_000)
    parser.add_argument("--nodes", type=int, default=700, help="for each move")
    parser.add_argument("--table-pieces", type=int, default=0, help="solve endings with so many")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", type=Path, help="by default the file that the package ships")
    options = parser.parse_args()
    rules = options.rules or dc.ENGLISH
    if compiled(rules).house_rules and not options.output:
        parser.error("the package ships weights for standard rule sets alone, so give --output")
    output = options.output or SHIPPED / f"{rules.name}{SUFFIX}"
    made_by = f"--games {options.games} --nodes {options.nodes} --seed {options.seed}"
    with tempfile.TemporaryDirectory() as folder:
        tables = None
        if pieces := options.table_pieces:
            made_by += f" --table-pieces {pieces}"
            tables = dc.endgames.build(folder, pieces=pieces, rules=rules)
        for weights in learn(rules, options.games, options.nodes, options.seed, tables):
            output.write_bytes(write_weights(weights, rules, made_by))


if __name__ == "__main__":
    main()
