"""Counts the planted blunders that a review finds, and the marks that it gives to a master.

python benchmarks/reviews.py planted tinsley.pdn --positions 40
python benchmarks/reviews.py marks tinsley.pdn --player tinsley --every 10

A blunder is any legal move, in a position of a real game, that a far longer search than the
review's shows to throw away a man or more while neither side led by a man. The review sees the game
only up to that move. It has found the blunder if it gives ? or ??.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Iterator

import draughts_core as dc
from draughts_core import coach, pdn

DEEP_NODES = 5_000_000
GLANCE = 2  # plies; a blunder that these do not show is a hidden one


def losses(board: dc.Board, **limit: int) -> tuple[float, dict[dc.Move, float]]:
    """Return the best score, and how far each move falls short of it."""
    scores = {each.move: each.score or 0.0 for each in coach.rank_moves(board, **limit)}
    best = max(scores.values())
    return best, {move: best - score for move, score in scores.items()}


def blunders(games: list[pdn.Game], positions: int) -> Iterator[tuple[dc.Board, dc.Move, bool]]:
    """Yield the blunders of some undecided positions, and whether each is hidden."""
    rng = random.Random(1)
    while positions:
        board = rng.choice(rng.choice(games).boards())
        if dc.outcome(board) or len(dc.legal_moves(board)) < 2:
            continue
        best, deep = losses(board, nodes=DEEP_NODES)
        if abs(best) < 1:
            positions -= 1
            _, quick = losses(board, depth=GLANCE)
            yield from ((board, move, quick[move] < 0.5) for move in deep if deep[move] >= 1)


def planted(games: list[pdn.Game], options: argparse.Namespace, effort: dict[str, int]) -> None:
    """Print the share of blunders found."""
    marks: dict[str, list[str]] = {"all": [], "hidden": []}
    for board, move, is_hidden in blunders(games, options.positions):
        (judged,) = coach.review(dc.LiveGame(board).play(move), **effort)
        for kind in ("all", "hidden") if is_hidden else ("all",):
            marks[kind].append(judged.mark)
    for kind, given in marks.items():
        print(f"{kind} blunders: {share(Counter(given))}")


def marked(games: list[pdn.Game], options: argparse.Namespace, effort: dict[str, int]) -> None:
    """Print the share of moves marked, for one player and for the others."""
    own, others, blamed, start = Counter[str](), Counter[str](), 0, time.process_time()
    games, bare = games[:: options.every], 0
    for game in games:
        review = coach.review(game, **effort)
        blamed += any(judged.lost_game for judged in review)
        bare += sum(bool(judged.mark) and not judged.idea for judged in review)
        for board, judged in zip(game.boards(), review, strict=False):
            is_own = options.player.lower() in game.tags.get(str(board.turn), "").lower()
            (own if is_own else others)[judged.mark] += 1
    won = sum(bool(ending and ending.winner) for ending in map(pdn.Game.outcome, games))
    print(f"{options.player}: {share(own)}\nothers: {share(others)}")
    marks = own.total() + others.total() - own[""] - others[""]
    print(f"{marks - bare} of {marks} marks name a consequence")
    print(f"a losing move is named in {blamed} of {won} games that were won")
    print(f"{len(games)} games in {time.process_time() - start:.1f} CPU-seconds")


def share(marks: Counter[str]) -> str:
    """Say how many moves got ? or worse."""
    bad, total = marks["?"] + marks["??"], marks.total()
    return f"{bad} of {total} get ? or ?? ({bad / max(total, 1):.1%}), and {marks['?!']} get ?!"


def main() -> None:
    """Measure one thing on the games of a file that have no errors."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["planted", "marks"])
    parser.add_argument("file")
    parser.add_argument("--positions", type=int, default=40, help="to plant blunders in")
    parser.add_argument("--player", default="tinsley", help="whose marks are counted apart")
    parser.add_argument("--every", type=int, default=1, help="review one game in so many")
    parser.add_argument("--nodes", type=int, help="the review's effort")
    options = parser.parse_args()
    games = [
        game
        for game in pdn.read(options.file)
        if not any(each.severity is pdn.Severity.ERROR for each in game.check())
    ]
    measure = planted if options.what == "planted" else marked
    measure(games, options, {"nodes": options.nodes} if options.nodes else {})


if __name__ == "__main__":
    main()
