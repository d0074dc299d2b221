"""Threads share the kernel's caches, with a GIL or without one."""

from helpers import python

SCRIPT = """
import random, sys, sysconfig
from concurrent.futures import ThreadPoolExecutor
import draughts_core as dc

def play(seed):
    rng, keys = random.Random(seed), []
    for _ in range(12):
        rules = rng.choice([dc.ENGLISH, dc.RUSSIAN, dc.FRISIAN])
        board = dc.Board(rules.with_options(move_limit=rng.randint(9, 12)))
        while not dc.outcome(board):
            move = rng.choice(dc.legal_moves(board))
            board = dc.apply(board, rng.choice([move, list(move.path)]))
            keys.append((board.key(), board.flipped().fen()))
    return keys

sys.setswitchinterval(1e-6)
with ThreadPoolExecutor(8) as pool:
    print(list(pool.map(play, range(16))) == list(map(play, range(16))))
print(not sysconfig.get_config_var("Py_GIL_DISABLED") or not sys._is_gil_enabled())
"""


def test_threads_play_the_games_that_one_thread_does():
    ran = python(SCRIPT)
    assert (ran.stdout.split(), ran.stderr) == (["True", "True"], "")
