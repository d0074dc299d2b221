"""Plays whole games against an engine through pydraughts, whose rules are the referee.

It runs in an environment of its own, and prints each game's variant, plies and right guesses.
"""

import logging
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import draughts
from draughts.engine import HubEngine, Limit

VARIANTS = {
    "standard": "normal",
    "breakthrough": "bt",
    "antidraughts": "losing",
    "frisian": "frisian",
    "frysk!": "frisian",
    "russian": "russian",
    "brazilian": "brazilian",
}
IS_OLD = not hasattr(draughts, "Board")  # 0.5, which lidraughts-bot uses
LIMITS = [Limit(time=1, inc=0.01), Limit(movetime=0.01), Limit(depth=4), Limit(nodes=3000)]


class Strict(logging.Handler):
    def emit(self, record):
        sys.exit(f"pydraughts warns: {record.getMessage()}")


def after(board, move):
    board = board.copy()
    if IS_OLD:
        for step in move.board_move:
            board.move(step)
    else:
        board.push(move)
    return board


def any_move(board, rng):
    if IS_OLD:
        return draughts.Move(board, board_move=rng.choice(board.legal_moves()[0]))
    return rng.choice(board.legal_moves())


def play(variant, engine_begins, rng, pool):
    engine = HubEngine(sys.argv[1:])
    try:
        engine.configure({"book-ply": 20, "tt-size": 23, "variant": VARIANTS[variant]})
        if engine_begins and not IS_OLD:
            engine.configure({"a1-first": True})
        engine.init()
        board, hits, result = (draughts.Game if IS_OLD else draughts.Board)(variant), 0, None
        if not engine_begins:
            board = after(board, any_move(board, rng))
        while not board.is_over():
            result = result or engine.play(board, rng.choice(LIMITS), ponder=False)
            board, guess, result = after(board, result.move), result.ponder, None
            if board.is_over():
                break
            reply = any_move(board, rng)
            if guess:
                pondering = pool.submit(engine.play, after(board, guess), LIMITS[0], True)
                while engine._last_sent != "go ponder" and not pondering.done():
                    time.sleep(0.001)  # a stop must not overtake its go
                is_hit = reply.board_move == guess.board_move
                engine.ponderhit() if is_hit else engine.stop()
                answer = pondering.result(60)
                hits, result = hits + is_hit, answer if is_hit else None
            board = after(board, reply)
        engine.ping()
        engine.quit()
        assert engine.p.wait(60) == 0
        print(variant, len(board.move_stack), hits, flush=True)
    finally:
        engine.p.kill()
        engine.p.communicate()


if __name__ == "__main__":
    logging.getLogger("pydraughts").addHandler(Strict(logging.WARNING))
    with ThreadPoolExecutor(1) as pool:
        for variant in VARIANTS:
            for engine_begins in (True, False):
                play(variant, engine_begins, random.Random(variant), pool)
