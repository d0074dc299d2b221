"""Write games between the coach's levels as PDN. With no options this is examples/sample.pdn."""

import argparse
import random
import sys

import draughts_core as dc
from draughts_core import coach, pdn


def play(number: int) -> pdn.Game:
    """Play one seeded game."""
    rng, board, moves = random.Random(number), dc.Board(), []
    levels = {color: rng.choice([coach.Level.EASY, coach.Level.MEDIUM]) for color in dc.Color}
    while dc.outcome(board) is None:
        moves.append(coach.choose(board, level=levels[board.turn], rng=rng))
        board = dc.apply(board, moves[-1])
    players = {str(color): f"Computer ({level.value})" for color, level in levels.items()}
    return pdn.Game.from_moves(moves, tags={"Event": "Sample", "Round": str(number), **players})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=6)
    pdn.write(sys.stdout, map(play, range(1, parser.parse_args().games + 1)))
