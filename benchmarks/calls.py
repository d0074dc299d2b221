"""Jobs for against.py, through the public API alone.

This prints their names, and then for each name that it reads, the seconds of one call.
"""

import functools
import gc
import json
import os
import pickle
import random
import sys
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import draughts_core as dc
from draughts_core import bench

Job = tuple[str, Callable[[], object], int]  # a name, the work, and the calls that it makes
FAST = dc.backend() == "c"
KINGS_DEPTHS = {("canadian", "kings"): 8, ("thai", "kings"): 9, ("frisian", "king-runs"): 8}


def walk(board: dc.Board, depth: int) -> int:
    """Make every move down to the leaves."""
    if depth == 0:
        return 1
    leaves = 0
    for move in legal_moves(board):
        leaves += walk(apply(board, move), depth - 1)
    return leaves


def play(start: dc.Board, games: int, keep: list[dc.Board] | None = None) -> None:
    """Play the same random games each time, asking for the outcome at each ply."""
    chance = random.Random(1).random
    for _ in range(games):
        board = start
        while outcome(board) is None:
            moves = legal_moves(board)
            board = apply(board, moves[int(chance() * len(moves))])
            if keep is not None:
                keep.append(board)


def each(name: str, call: Callable[[Any], object], values: Sequence[object]) -> Job:
    """Make one call for each value."""

    def work() -> None:
        for value in values:
            call(value)

    return name, work, len(values)


def everyday_calls() -> Iterator[Job]:
    """Yield the calls that a program makes at each node, on the boards of random games."""
    start, depth = dc.Board(), 6 if FAST else 5
    yield "tree walk", lambda: walk(start, depth), walk(start, depth)
    boards: list[dc.Board] = []
    play(start, 20, boards)
    yield "games with outcome", lambda: play(start, 20), len(boards)
    yield "hash(position)", lambda: [hash(board.position) for board in boards], len(boards)
    yield each("pieces()", dc.Board.pieces, boards)
    yield each("fen()", dc.Board.fen, boards)
    yield each("from_fen", dc.Board.from_fen, [board.fen() for board in boards])
    large: list[dc.Board] = []
    rules = dc.INTERNATIONAL
    play(dc.Board(rules), 10, large)
    fens, from_fen = [board.fen() for board in large], dc.Board.from_fen
    yield "from_fen, International", lambda: [from_fen(f, rules=rules) for f in fens], len(fens)
    yield each("pickle and back", lambda board: pickle.loads(pickle.dumps(board)), boards[::5])
    yield each("pickle the start and back", lambda b: pickle.loads(pickle.dumps(b)), [start] * 50)
    yield "piece_at", lambda: [board.piece_at(15) for board in boards], len(boards)
    texts = [(board, str(legal_moves(board)[0])) for board in boards if legal_moves(board)]
    yield "apply text", lambda: [apply(board, text) for board, text in texts], len(texts)

    yield "is_legal, wrong text", lambda: [is_legal(board, "9-18") for board in boards], len(boards)
    wrong = dc.Move([9, 18])
    yield "is_legal, wrong Move", lambda: [is_legal(board, wrong) for board in boards], len(boards)

    timed = apply(dc.Board.from_fen("W:WKc1,e1:BKb8,h8", rules=dc.RUSSIAN), "c1-d2")
    moves = legal_moves(timed) * 100
    yield each("apply with clocks", functools.partial(apply, timed), moves)
    stored = [dc.Board(dc.ENGLISH.with_options(move_limit=n)).to_dict() for n in range(20, 40)]
    yield each("20 house rules", legal_moves, [dc.Board.from_dict(data) for data in stored] * 20)


def whole_games() -> Iterator[Job]:
    """Yield playing a game in progress, and writing it as PDN. Each call is one move."""
    chance, games = random.Random(1), []
    for _ in range(20):
        game = dc.LiveGame()
        while not game.outcome():
            game = game.play(chance.choice(legal_moves(game.board)))
        games.append(game)
    lines, dumps, from_moves = [game.moves for game in games], dc.pdn.dumps, dc.pdn.Game.from_moves
    plies = sum(map(len, lines))

    def play_live() -> None:
        for line in lines:
            game = dc.LiveGame()
            for move in line:
                game = game.play(move)

    def play_on_the_clock(game: dc.LiveGame, move: dc.Move) -> dc.LiveGame:
        return game.play(move, clock=600 * chance.random())

    yield "LiveGame.play", play_live, plies
    yield "export a LiveGame", lambda: [dumps(game.to_pdn()) for game in games], plies
    timed = [functools.reduce(play_on_the_clock, line, dc.LiveGame()) for line in lines]
    yield "export with clocks", lambda: [dumps(game.to_pdn()) for game in timed], plies
    yield "export from_moves", lambda: [dumps(from_moves(line)) for line in lines], plies


def counts() -> Iterator[Job]:
    """Yield perft from the start."""
    for rules in (dc.ENGLISH, dc.INTERNATIONAL, dc.RUSSIAN, dc.ITALIAN, dc.FRISIAN, dc.CANADIAN):
        start = dc.Board(rules)
        depth = (10 if FAST else 6) - (2 if rules.width > 8 else 0)
        yield f"perft {rules.name}", functools.partial(dc.perft, start, depth), 1
    for table in bench.tables():
        if depth := KINGS_DEPTHS.get((table.board.rules.name, table.name)):
            name = f"perft {table.board.rules.name} {table.name}"
            yield name, functools.partial(dc.perft, table.board, depth - (0 if FAST else 3)), 1
    yield "perft with a table", lambda: dc.perft(dc.Board(), 13 if FAST else 7, hash_mb=64), 1

    def scalar() -> None:
        os.environ["DRAUGHTS_CORE_VECTOR"] = "0"
        dc.perft(dc.Board(), 10 if FAST else 6)
        del os.environ["DRAUGHTS_CORE_VECTOR"]

    yield "perft scalar", scalar, 1


apply, is_legal, legal_moves, outcome = dc.apply, dc.is_legal, dc.legal_moves, dc.outcome

if __name__ == "__main__":
    jobs = {
        name: (work, calls) for name, work, calls in (*everyday_calls(), *whole_games(), *counts())
    }
    print(json.dumps(list(jobs)), flush=True)
    for line in sys.stdin:
        work, calls = jobs[line.strip()]
        print(timeit.timeit(work, gc.enable, time.process_time, number=1) / calls, flush=True)
