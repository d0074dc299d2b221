"""Learn the coach's evaluation for a rule set from its own play.

    python tools/learn_weights.py --rules english

Each round plays games with the latest weights, and then fits new ones to them: a logistic
regression of each quiet position on what later searches and the result made of it. The weights that
it starts from are the prior, so whatever is rare keeps a sensible weight. It needs NumPy and the
kernel. One seed gives one result on one machine; on another, NumPy may round differently.
"""

import argparse
import contextlib
import functools
import json
import math
import random
import tempfile
import time
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

import draughts_core as dc
from draughts_core._core.compiled import compiled
from draughts_core.cli._options import add_rules
from draughts_core.coach import _evaluation as terms
from draughts_core.coach._evaluation import (
    HIDDEN,
    MAN,
    PIECES,
    Evaluation,
    general_weights,
    layout_of,
)
from draughts_core.coach._search import KNOWN
from draughts_core.coach._weights import SUFFIX, read_weights, write_weights
from draughts_core.endgames import Tables

Array: TypeAlias = np.ndarray[Any, Any]

SHIPPED = Path(terms.__file__).parent / "weights"
#: The share of all games that each round plays. The early ones are poor, and are soon dropped.
ROUNDS = (0.02, 0.04, 0.09, 0.2, 0.3, 0.35)
LATER_ROUNDS = (0.2, 0.3, 0.5)  # for a network that is learnt, which few games would make forget
ROUNDS_KEPT = 4
LOOK_AHEAD = 0.8  # the lambda of TD(lambda)
HASTE = 0.001  # the share of the points that a win loses for each ply that it takes
MOST_PLIES = 400
#: Most games stop at such a lead, or after so many quiet plies. The rest teach the endings.
CLEAR_LEAD, FEW_QUIET_PLIES, MANY_QUIET_PLIES, PLAYED_OUT = 160, 6, 24, 0.25
PLIES_IN_TABLES = 6
#: What a spare short king is worth once nothing else moves. It wins by forcing trades, but that
#: lies beyond a short search, which would learn five kings against four as a draw.
SLOW_WIN = 0.9
ENDINGS = 0.15  # the share of games that begin with several short kings, which few others reach
OPENING_NOISE, NOISE = 70, 2
SLIPS = 0.06  # the share of later moves that are made as loosely as those of the opening
#: The share of positions from which some random moves are tried too. In a game, whoever is a man
#: down has mostly given it up for a reason; in the lines of a search, mostly not.
DETOURS = 0.4
EPOCHS, BATCH, BATCHES_FOR_EACH_STEP = 2, 2048, 4
#: Adagrad's step and the prior's worth in positions, for general weights and for learnt ones.
FROM_GENERAL, FROM_LEARNT = (0.1, 2.0), (0.03, 6.0)
NETWORK_STEP, NETWORK_DECAY = 0.008, 0.005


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


class Step(NamedTuple):
    """A ply of a game."""

    board: dc.Board
    score: int | None
    #: The mover's share of the points by the tables.
    known: float | None
    #: Whether the move that was played is not the best.
    slips: bool


def share_of(logits: float) -> float:
    """Return the share of the points that a lead is worth."""
    return 0.5 + 0.5 * math.tanh(logits / 2)


def search(
    player: Player, board: dc.Board, nodes: int, seed: int, noise: int
) -> tuple[int, dc.Move]:
    """Return a score and a move."""
    searcher, moves = player.evaluation.searcher, dc.legal_moves(board)
    assert searcher, "learning needs the kernel"
    indices = tuple(range(len(moves)))
    found = searcher.search(board, (), indices, (), 60, nodes, math.inf, seed, noise, None)
    score, line = found[0][0]
    return score, moves[line[0]]


def known_share(board: dc.Board, tables: Tables | None) -> float | None:
    """Return the mover's share of the points, if the tables hold the board."""
    if not (tables and (verdict := tables.probe(board))):
        return None
    lead = 0.5 - HASTE * verdict.plies if verdict.plies else 0
    return 0.5 + lead if verdict.winner is board.turn else 0.5 - lead


def leader(board: dc.Board, *, by_kings: bool = False) -> dc.Color | None:
    """Return the side that has more pieces, or more kings, if kings are short."""
    pieces = [piece for piece in board.pieces().values() if piece.king or not by_kings]
    lead = sum(1 if piece.color is board.turn else -1 for piece in pieces)
    if board.rules.flying_kings or board.rules.giveaway or not lead:
        return None
    return board.turn if lead > 0 else board.turn.opponent


def random_ending(rules: dc.Rules, rng: random.Random) -> dc.Board:
    """Return a quiet position with a few pieces, most of them kings, and at most one to spare."""
    while True:
        fewer, colors = rng.randint(3, 5), rng.sample(list(dc.Color), 2)
        count = min(2 * fewer + (rng.random() < 0.7), len(rules.squares) // 2)
        pieces = {
            square: dc.Piece(colors[number % 2], king=rng.random() < 0.75)
            for number, square in enumerate(rng.sample(rules.squares, count))
        }
        with contextlib.suppress(dc.DraughtsError):  # a man may stand where it would be crowned
            board = dc.Board.from_pieces(pieces, turn=rng.choice(colors), rules=rules)
            if not (dc.must_capture(board) or dc.must_capture(board.passed())):
                return board


def detour(player: Player, board: dc.Board, rng: random.Random) -> Iterator[tuple[dc.Board, float]]:
    """Make a few random moves and the captures that follow, and judge where they lead."""
    plies = rng.randint(1, 3)
    while (moves := dc.legal_moves(board)) and (plies > 0 or moves[0].captured):
        board, plies = dc.apply(board, rng.choice(moves)), plies - 1
    if not dc.outcome(board):
        if (target := known_share(board, player.tables)) is None:
            target = share_of(player.scale * search(player, board, player.nodes // 2, 0, 0)[0])
        yield board, target


def play(player: Player, rng: random.Random) -> Iterator[tuple[dc.Board, float]]:
    """Play one game, and yield each position with no capture, with its mover's share of points."""
    evaluation, scale, nodes, tables = player
    board = dc.Board(evaluation.rules)
    random_plies, opening_plies = rng.randint(0, 4), rng.randint(4, 12)
    if not board.rules.flying_kings and rng.random() < ENDINGS:
        board, random_plies, opening_plies = random_ending(board.rules, rng), 0, 0
    lead, quiet = (
        (KNOWN, MANY_QUIET_PLIES) if rng.random() < PLAYED_OUT else (CLEAR_LEAD, FEW_QUIET_PLIES)
    )
    steps: list[Step] = []
    score, mover, clear_plies, plies_in_tables = 0, board.turn, 0, 0
    while not (ending := dc.outcome(board)) and len(steps) < MOST_PLIES:
        moves, mover = dc.legal_moves(board), board.turn
        if len(moves) == 1 or len(steps) < random_plies:
            steps.append(Step(board, None, None, slips=False))
            board = dc.apply(board, rng.choice(moves))
            continue
        score, best = search(player, board, nodes, rng.getrandbits(62), NOISE)
        move = best
        if len(steps) < opening_plies or rng.random() < SLIPS:
            _, move = search(player, board, nodes // 8, rng.getrandbits(62), OPENING_NOISE)
        steps.append(Step(board, score, known_share(board, tables), move != best))
        clear_plies = clear_plies + 1 if abs(score) > lead else 0
        plies_in_tables += steps[-1].known is not None
        if abs(score) > KNOWN or clear_plies == 4 or plies_in_tables == PLIES_IN_TABLES:
            break
        if board.quiet_plies >= quiet and (
            board.quiet_plies >= MANY_QUIET_PLIES or not leader(board)
        ):
            break
        board = dc.apply(board, move)

    # Back from the end. `target` is for the side that is to move in the step at hand.
    is_stuck, ahead, slow_plies = ending or board.quiet_plies >= MANY_QUIET_PLIES, leader(board), 0
    if ending and ending.winner:
        target = float(ending.winner is mover)
    elif is_stuck and ahead and ahead is leader(board, by_kings=True):
        target, slow_plies = SLOW_WIN if ahead is mover else 1 - SLOW_WIN, board.quiet_plies
    else:
        target = 0.5 if ending or (is_stuck and not ahead) else share_of(scale * score)
    for back, (board, searched, known, slips) in enumerate(reversed(steps)):
        if known is not None:
            target = known
        elif searched is not None and back >= slow_plies:
            seen = share_of(scale * searched)
            # What follows a slip says nothing of the position before it.
            target = seen if slips else LOOK_AHEAD * target + (1 - LOOK_AHEAD) * seen
        if searched is not None and not dc.must_capture(board):
            yield board, target
            if rng.random() < DETOURS:
                yield from detour(player, board, rng)
        target = 0.5 + (0.5 - target) * (1 - 2 * HASTE)


def self_play(player: Player, games: int, rng: random.Random) -> Positions:
    """Play many games."""
    rules = player.evaluation.rules
    count, low = len(rules.squares), compiled(rules).geometry.colors[0]
    width, packed, turned, targets = -(-count // 8), bytearray(), [], []
    for _ in range(games):
        for board, target in play(player, rng):
            sets, turn = board.bitboards(), board.turn
            for pieces in sets if turn is dc.Color.BLACK else sets[2:] + sets[:2]:
                packed += pieces.to_bytes(width, "little")
            turned.append(turn is not low)
            targets.append(target)
    planes = np.frombuffer(packed, np.uint8).reshape(-1, PIECES, width)
    bits = np.unpackbits(planes, axis=2, count=count, bitorder="little")
    squares = sum(bits[:, piece] * np.uint8(piece + 1) for piece in range(PIECES))
    squares = np.where(np.array(turned)[:, None], squares[:, ::-1], squares)
    return Positions(squares, np.array(targets, np.float32))


def features(rules: dc.Rules, squares: Array) -> Array:
    """Return for each position the numbers of its weight for material and of those for regions."""
    layout = layout_of(rules)
    material = np.zeros(len(squares), np.int32)
    for piece, most in zip(
        (1, 3, 2, 4), (terms.MOST_MEN,) * 2 + (terms.MOST_KINGS,) * 2, strict=True
    ):
        material = material * (most + 1) + np.minimum((squares == piece).sum(axis=1), most)
    system = [row % 2 == 0 for row, _ in compiled(rules).geometry.cell_of.values()]
    opposition = np.count_nonzero(squares[:, system], axis=1) % 2
    digits = np.array([0, 1, 0, 2, 0], np.float32)[squares]
    powers = np.zeros((squares.shape[1], len(layout.regions)), np.float32)
    for column, (_, region) in enumerate(layout.regions):
        powers[list(region), column] = 3 ** np.arange(len(region))
    regions = (digits @ powers).astype(np.int64) + [first for first, _ in layout.regions]
    return np.column_stack([layout.material + 2 * material + opposition, regions])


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


class Model:
    """The evaluation in logits, and in floating point."""

    def __init__(self, rules: dc.Rules, pairs: Array, rng: np.random.Generator) -> None:
        self.rules, self.layout = rules, layout_of(rules)
        #: A row of weights for the opening, and one for the ending.
        self.pairs = pairs.astype(np.float32, order="C")
        #: The network's inputs and biases, and its outputs in the opening and in the ending.
        self.network = [
            rng.normal(0, 0.1, (self.layout.material, HIDDEN)).astype(np.float32),
            np.full(HIDDEN, 0.3, np.float32),
            rng.normal(0, 0.02, (2, 2 * HIDDEN)).astype(np.float32),
        ]

    def take_network(self, weights: Array, scale: float) -> None:
        """Undo :meth:`in_points` for a network."""
        rows, inputs = weights.reshape(-1, HIDDEN).astype(np.float32), self.layout.material
        outputs = rows[inputs + 1 :].reshape(-1, 2 * HIDDEN)[[-1, 0]]
        self.network = [
            rows[:inputs] / terms.FULLY_ON,
            rows[inputs] / terms.FULLY_ON,
            outputs * (scale * terms.FULLY_ON**2 / terms.OUTPUT_SCALE),
        ]

    def judge(self, squares: Array, targets: Array | None = None) -> tuple[Array, list[Array]]:
        """Return logits and, given targets, the gradients of the pairs and then of the network."""
        layout, (inputs, biases, outputs), count = self.layout, self.network, len(squares)
        planes = squares[:, None, :] == np.arange(1, PIECES + 1, dtype=np.uint8)[:, None]
        pieces = planes.reshape(count, -1).astype(np.float32)
        phase = np.minimum(pieces.sum(axis=1) / terms.start_pieces(self.rules), 1)
        blend, numbers = np.column_stack([phase, 1 - phase]), features(self.rules, squares)
        crowned = np.flatnonzero(planes[:, 1::2].any(axis=(1, 2)))
        kings = planes[crowned, 1::2].reshape(-1, layout.material // 2).astype(np.float32)
        king_pairs, partners = slice(layout.king_pairs, layout.regions[0][0]), pieces[crowned]
        turned = twins_of(self.rules)[: layout.material]

        units = pieces @ np.hstack([inputs, inputs[turned]]) + np.tile(biases, 2)
        np.clip(units, 0, 1, out=units)
        active = units * units
        sums = active @ outputs.T + pieces @ self.pairs[:, : layout.material].T
        for stage, weights in enumerate(self.pairs):
            sums[:, stage] += weights.take(numbers).sum(axis=1)
            with_kings = kings @ weights[king_pairs].reshape(-1, layout.material)
            sums[crowned, stage] += np.einsum("ij,ij->i", with_kings, partners)
        logits = (sums * blend).sum(axis=1)
        if targets is None:
            return logits, []

        errors = (0.5 + 0.5 * np.tanh(logits / 2) - targets)[:, None] * blend
        of_pairs = np.zeros_like(self.pairs)
        of_pairs[:, : layout.material] = errors.T @ pieces
        for gradient, error in zip(of_pairs, errors.T, strict=True):
            np.add.at(gradient, numbers.ravel(), np.repeat(error, numbers.shape[1]))
            gradient[king_pairs] = ((kings * error[crowned, None]).T @ partners).ravel()
        of_units = errors @ (2 * outputs)
        of_units *= units
        of_units *= units < 1
        own, other = np.hsplit(pieces.T @ of_units, 2)
        of_biases = of_units.sum(axis=0).reshape(2, HIDDEN).sum(axis=0)
        return logits, [of_pairs, own + other[turned], of_biases, errors.T @ active]

    def in_points(self, scale: float) -> "array[int]":
        """Return the weights as the search takes them, given the logits for each point."""
        inputs, biases, (opening, ending) = self.network
        phase = np.linspace(0, 1, terms.start_pieces(self.rules) + 1)[:, None]
        outputs = (phase * opening + (1 - phase) * ending) / scale
        parts = (
            np.clip(self.pairs.T / scale, -2000, 2000),
            np.clip(np.vstack([inputs, biases]), -4, 4) * terms.FULLY_ON,
            np.clip(outputs * terms.OUTPUT_SCALE / terms.FULLY_ON**2, -4000, 4000),
        )
        return array("h", np.rint(np.concatenate(parts, axis=None)).astype(np.int16).tobytes())


def fit(
    model: Model, data: Positions, prior: Array, pace: tuple[float, float], rng: np.random.Generator
) -> None:
    """Improve the pairs by Adagrad, and the network by Adam."""
    (step, prior_weight), twins = pace, twins_of(model.rules)
    count = -(-len(data.targets) // BATCH)
    batches = [
        part
        for _ in range(EPOCHS)
        for part in np.array_split(rng.permutation(len(data.targets)), count)
    ]
    gradient, squared, shared_squared = (np.full_like(model.pairs, first) for first in (0, 1, 1))
    means, variances = ([np.zeros_like(each) for each in model.network] for _ in range(2))
    for number, batch in enumerate(batches, 1):
        _, (of_pairs, *of_network) = model.judge(data.squares[batch], data.targets[batch])
        rate = min(number / 100, 1, 1.5 * (1 - number / len(batches)))  # warms up, and cools down
        for weights, mean, variance, each in zip(
            model.network, means, variances, of_network, strict=True
        ):
            mean += 0.1 * (each - mean)
            variance += 0.01 * (each * each + 1e-12 - variance)
            weights -= rate * NETWORK_STEP * (mean / np.sqrt(variance) + NETWORK_DECAY * weights)
        gradient += of_pairs
        if number % BATCHES_FOR_EACH_STEP == 0:
            gradient += prior_weight * BATCHES_FOR_EACH_STEP / count * (model.pairs - prior)
            # What is good for the mover is mostly bad for it in the opponent's hands.
            shared = gradient - gradient.take(twins, axis=1)
            squared += gradient * gradient
            shared_squared += shared * shared
            change = shared / np.sqrt(shared_squared) + gradient / np.sqrt(squared) / 2
            model.pairs -= rate * step * change
            gradient.fill(0)


def worth_of_a_man(model: Model, data: Positions) -> float:
    """Take an enemy man off some level positions, and return the mean gain in logits."""
    squares = data.squares[abs(data.targets - 0.5) < 0.2][::7][:8192]
    squares = squares[np.count_nonzero(squares == 3, axis=1) >= 4]
    chances = np.random.default_rng(0).random(squares.shape) * (squares == 3)
    fewer = squares.copy()
    fewer[np.arange(len(fewer)), chances.argmax(axis=1)] = 0
    return float(abs(np.mean(model.judge(fewer)[0] - model.judge(squares)[0])))


def learn(
    rules: dc.Rules,
    games: int,
    nodes: int,
    seed: int,
    tables: Tables | None = None,
    start: "array[int] | None" = None,
) -> Iterator["array[int]"]:
    """Yield the weights after each round."""
    rng, shuffler, started = random.Random(seed), np.random.default_rng(seed), time.process_time()
    evaluation = Evaluation(rules, start or general_weights(rules))
    scale, pace = (2.5 / MAN, FROM_LEARNT) if start else (1.5 / MAN, FROM_GENERAL)
    prior = np.zeros((2, layout_of(rules).size), np.float32)
    given = np.array(evaluation.weights[: prior.size]).reshape(-1, 2).T
    prior[:, : given.shape[1]] = given
    model, rounds = Model(rules, prior * scale, shuffler), []
    if network := evaluation.weights[prior.size :]:
        model.take_network(np.array(network), scale)
    for share in LATER_ROUNDS if network else ROUNDS:
        rounds.append(
            self_play(Player(evaluation, scale, nodes, tables), math.ceil(share * games), rng)
        )
        data = Positions(*map(np.concatenate, zip(*rounds[-ROUNDS_KEPT:], strict=True)))
        fit(model, data, prior * scale, pace, shuffler)
        scale = worth_of_a_man(model, data) / MAN
        evaluation = Evaluation(rules, model.in_points(scale))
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
    parser.add_argument("--start", type=Path, help="a file of weights to improve on")
    parser.add_argument("--output", type=Path, help="by default the file that the package ships")
    options = parser.parse_args()
    rules = options.rules or dc.ENGLISH
    if compiled(rules).house_rules and not options.output:
        parser.error("the package ships weights for standard rule sets alone, so give --output")
    output = options.output or SHIPPED / f"{rules.name}{SUFFIX}"
    made_by = f"--games {options.games} --nodes {options.nodes} --seed {options.seed}"
    start = None
    if options.start:
        saved = options.start.read_bytes()
        start = read_weights(saved, rules)
        made_by += f" --start {options.start.as_posix()}"
        if options.start.resolve() == output.resolve():  # which is about to be lost
            made_by = f"{json.loads(saved.splitlines()[1])['made_by']}; then {made_by}"
    with tempfile.TemporaryDirectory() as folder:
        tables = None
        if pieces := options.table_pieces:
            made_by += f" --table-pieces {pieces}"
            tables = dc.endgames.build(folder, pieces=pieces, rules=rules)
        for weights in learn(rules, options.games, options.nodes, options.seed, tables, start):
            output.write_bytes(write_weights(weights, rules, made_by))


if __name__ == "__main__":
    main()
