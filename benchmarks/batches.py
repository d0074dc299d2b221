"""Time random steps with observations and masks beside OpenSpiel, and an archive into arrays.

It needs the ml extra and open_spiel. With --gym it times gym_env instead, and needs the envs extra.
The contestants take turns, and each keeps its best round.
"""

import argparse
import random
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

import draughts_core as dc
from draughts_core import ml, pdn

SECONDS = 1.0


def batch_rate(rules: dc.Rules, size: int) -> Callable[[], float]:
    """Return a function that measures our steps a second."""
    batch, rng = ml.Batch(size, rules=rules), np.random.default_rng(1)

    def measure() -> float:
        steps, started = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - started) < SECONDS:
            batch.observations(), batch.masks()
            batch.step(batch.random_actions(rng))
            steps += size
        return steps / elapsed

    return measure


def open_spiel_rate() -> float:
    """Measure OpenSpiel's steps a second, which are hops too."""
    import pyspiel

    game, rng = pyspiel.load_game("checkers"), random.Random(1)
    state, steps, started = game.new_initial_state(), 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < SECONDS:
        for _ in range(100):
            state.observation_tensor(), state.legal_actions_mask()
            state.apply_action(rng.choice(state.legal_actions()))
            state = game.new_initial_state() if state.is_terminal() else state
        steps += 100
    return steps / elapsed


def gym_rate(rules: dc.Rules, opponent: Any) -> float:
    """Measure a random agent's steps for each second of CPU time, its choices and resets too."""
    env, chance = ml.gym_env(rules, opponent=opponent), random.Random(1).random
    (_, info), steps, started = env.reset(seed=1), 0, time.process_time()
    while (elapsed := time.process_time() - started) < SECONDS / 4:
        for _ in range(100):
            (legal,) = info["action_mask"].nonzero()
            _, _, is_over, _, info = env.step(legal[int(chance() * len(legal))])
            if is_over:
                _, info = env.reset()
        steps += 100
    return steps / elapsed


def report_gym(rounds: int) -> None:
    """Print the rate against each kind of opponent."""
    rng = random.Random(1)
    opponents = {name: name for name in ("random", "easy", "medium")}
    opponents["a function"] = lambda board: rng.choice(dc.legal_moves(board))
    for rules in (dc.ENGLISH, dc.INTERNATIONAL):
        rates = [[gym_rate(rules, each) for each in opponents.values()] for _ in range(rounds)]
        for name, best in zip(opponents, np.max(rates, axis=0), strict=True):
            print(f"{rules.name:14} {name:11} {best:9,.0f} steps a second")


def seconds_for(work: Callable[[], object]) -> float:
    """Time one call."""
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main() -> None:
    """Print the rates and the ratios."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1024, help="games in a batch (1024)")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--pdn", help="an archive to turn into arrays")
    parser.add_argument("--gym", action="store_true", help="time gym_env")
    options = parser.parse_args()
    if options.gym:
        report_gym(options.rounds)
        return

    contestants = {"OpenSpiel": open_spiel_rate} | {
        rules.name: batch_rate(rules, options.size)
        for rules in (dc.ENGLISH, dc.RUSSIAN, dc.INTERNATIONAL, dc.FRISIAN, dc.TURKISH, dc.CANADIAN)
    }
    rounds = [{name: rate() for name, rate in contestants.items()} for _ in range(options.rounds)]
    best = {name: max(each[name] for each in rounds) for name in contestants}
    for name, rate in best.items():
        print(f"{name:14} {rate:12,.0f} steps a second {rate / best['OpenSpiel']:7.1f}")
    if options.pdn:
        jobs = (
            lambda: deque(pdn.validate(options.pdn), maxlen=0),
            lambda: deque(ml.read_pdn(options.pdn, on_skip=lambda *_: None), maxlen=0),
        )
        times = [list(map(seconds_for, jobs)) for _ in range(options.rounds)]
        validate, arrays = map(min, zip(*times, strict=True))
        print(f"validate {validate:.2f} s, arrays {arrays:.2f} s: {arrays / validate:.2f} times")


if __name__ == "__main__":
    main()
