"""One search of our Hub engine, from ``go`` to ``done``."""

import math
import random
import threading
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from draughts_core import Board, DraughtsError, LiveGame, Move, apply, legal_moves
from draughts_core._base.wording import quoted
from draughts_core._core.move_text import read_any
from draughts_core.coach._analysis import MAX_NODES, MAX_SEARCH_DEPTH, moves_of, run, tables_for
from draughts_core.coach._evaluation import MAN
from draughts_core.coach._opponent import STRENGTH_OF, STRENGTHS, Level, request_at
from draughts_core.coach._search import DECIDED, WIN, Results
from draughts_core.coach._weights import evaluation_at
from draughts_core.engines import _protocol as hub
from draughts_core.engines._clock import Clock
from draughts_core.engines._players import Coach, Limits, Player, describe_failure

_DEFAULT_SECONDS = 1.0
_LEAST_SECONDS = 0.0001
_TIME_TO_STOP = 0.5  # seconds
_TIME_FOR_TABLES = 0.4  # seconds at a stretch, as their work does not heed a stop
_NODES_FOR_ONLY_MOVE = 2000  # enough to have a score, and a reply to ponder on
_HUB_WIN, _HUB_BEST_GUESS = 10_000, 8_999  # in hundredths of a man, as Scan's clients read them


class Budget(NamedTuple):
    """What a ``level`` command allows."""

    depth: int
    nodes: int
    seconds: float
    is_infinite: bool


def read_level(pairs: hub.Pairs) -> Budget:
    """Read the limits. All that are given hold together, and with none a move takes a second."""
    given = {}
    for name in pairs.keys() & {"depth", "nodes", "move-time", "moves", "time", "inc"}:
        number = hub.read_number(pairs[name])
        # A clock may be below 0, once a client has taken its margin off.
        least = {"depth": 1, "nodes": 1, "move-time": 0, "moves": 0}.get(name, -math.inf)
        if number is None or number < least:
            bound = f" of at least {least}" if least >= 0 else ""
            raise DraughtsError(f"{name} must be a number{bound}, not {quoted(pairs[name])}")
        given[name] = number
    is_infinite = "infinite" in pairs
    seconds = given.get("move-time", math.inf)
    if "time" in given:
        clock = Clock(given["time"], given.get("inc", 0))
        seconds = min(seconds, clock.share(int(given.get("moves", 0))))
    if seconds == math.inf and not (is_infinite or "depth" in given or "nodes" in given):
        seconds = _DEFAULT_SECONDS
    depth, nodes = int(given.get("depth", MAX_SEARCH_DEPTH)), int(given.get("nodes", MAX_NODES))
    return Budget(depth, nodes, seconds, is_infinite)


class Thinking:
    """A search, which one thread runs and another steers. It sends ``done`` just once."""

    def __init__(
        self,
        player: Player,
        board: Board,
        budget: Budget,
        mode: str,
        send: Callable[..., None],
        *,
        from_a1: bool,
    ) -> None:
        self._player, self._board, self._budget, self._mode = player, board, budget, mode
        self._send, self._from_a1 = send, from_a1
        self._began = time.monotonic()
        self._line: Sequence[Move] = ()
        self._depth = 0
        self._is_pondering, self._is_stopped = mode == "ponder", False
        self._changed = threading.Condition()
        self.is_done = False

    def run(self) -> None:
        """Think, and answer as soon as the client wants the move."""
        problem = ""
        try:
            if isinstance(self._player, Coach):
                self._search(self._player.strength)
            else:
                self._call_function()
        except BaseException as cause:  # whatever it is, the client is waiting
            problem = describe_failure(cause)
        with self._changed:
            self._changed.wait_for(
                lambda: self._is_stopped or not (self._is_pondering or self._budget.is_infinite)
            )
            self._finish(problem)

    def ponder_hit(self) -> None:
        """Start the clock."""
        with self._changed:
            self._is_pondering = False
            self._changed.notify_all()

    def stop(self) -> None:
        """End the search, and return once ``done`` has been sent."""
        with self._changed:
            self._is_stopped = True
            self._changed.notify_all()
            if not self._changed.wait_for(lambda: self.is_done, _TIME_TO_STOP):
                self._player.interrupt()
                is_wanted = not (self._line or self._is_pondering)
                self._finish("it had no move when it was stopped" if is_wanted else "")

    def _finish(self, problem: str) -> None:
        if self.is_done:
            return
        self.is_done = True
        if problem:
            message = f"{self._player.name} failed, so any legal move follows: {problem}"
            self._send("error", message=message)
        move, *later = self._written(self._line or legal_moves(self._board)[:1])
        self._send("done", move=move, **({"ponder": later[0]} if self._can_ponder() else {}))
        self._changed.notify_all()

    def _can_ponder(self) -> bool:
        """A client must not be led to send a finished position."""
        if len(self._line) < 2:
            return False
        return bool(legal_moves(apply(apply(self._board, self._line[0]), self._line[1])))

    def _written(self, moves: Sequence[Move]) -> list[str]:
        texts = [hub.write_move(move) for move in moves]
        if self._from_a1:
            return [hub.with_rows_reversed(self._board.rules, text) for text in texts]
        return texts

    def _call_function(self) -> None:
        """A function does not ponder: it cannot be stopped, so a wrong guess would cost it time."""
        with self._changed:
            self._changed.wait_for(lambda: self._is_stopped or not self._is_pondering)
            if self._is_pondering or self.is_done:
                return
        player, board, seconds = self._player, self._board, self._budget.seconds
        given = {"seconds": max(seconds, _LEAST_SECONDS)} if seconds < math.inf else {}
        player.limits = Limits(given, math.inf)
        player.new_game(board.rules, None)  # its process may have ended
        self._line = [read_any(board, player.move_in(LiveGame(board), None), legal_moves(board))]

    def _search(self, strength: int) -> None:
        """Let the coach think. The top strength, and any analysis, use all that they are given."""
        board, budget = self._board, self._budget
        is_analysis = self._mode == "analyze"
        number = None if is_analysis or strength == len(STRENGTHS) else strength
        if is_analysis or strength >= STRENGTH_OF[Level.HARD]:
            self._solve_any_ending()
        indices = tuple(range(len(legal_moves(board))))
        seconds = min(self._seconds_left(), _TIME_FOR_TABLES)
        request = request_at(board, indices, number, random.Random(), seconds, None)
        is_forced = len(request.move_indices) == 1 and not is_analysis
        request = request._replace(
            depth=min(request.depth, budget.depth),
            nodes=min(
                request.nodes, budget.nodes, _NODES_FOR_ONLY_MOVE if is_forced else MAX_NODES
            ),
            seconds=self._seconds_left(),
            noise=0 if is_analysis else request.noise,
            on_progress=self._on_progress,
        )
        self._report(run(request, evaluation_at(board)))

    def _seconds_left(self) -> float:
        """Time spent pondering counts, so a right guess saves the clock or deepens the search."""
        if self._is_stopped:
            return 0
        left = self._began + self._budget.seconds - time.monotonic()
        return math.inf if self._is_pondering else max(left, 0)

    def _solve_any_ending(self) -> None:
        """Spend up to half of the time on it, in steps that are short enough for a stop."""
        while (left := self._seconds_left()) and left >= self._budget.seconds / 2:
            step = min(left, _TIME_FOR_TABLES) / 4
            end = time.monotonic() + step
            if tables_for(self._board, None, 2 * step) or time.monotonic() < end:
                return

    def _on_progress(self, results: Results) -> bool:
        if results[1] > self._depth:
            self._report(results)
        return not self._seconds_left()

    def _report(self, results: Results) -> None:
        ((score, indices),), depth, nodes = results
        line = moves_of(self._board, legal_moves(self._board), indices)
        with self._changed:
            self._line, self._depth = line, depth
            if depth and not self.is_done:
                self._send(
                    "info",
                    depth=depth,
                    score=f"{_hub_score(score):.2f}",
                    nodes=nodes,
                    time=f"{time.monotonic() - self._began:.3f}",
                    pv=" ".join(self._written(line)),
                )


def _hub_score(score: int) -> float:
    """Return a score in men. A proved win is 100, less a hundredth for each ply that it takes."""
    if abs(score) > DECIDED:
        hundredths = max(_HUB_WIN - (WIN - abs(score)), _HUB_BEST_GUESS)
    else:
        hundredths = min(abs(score) * 100 // MAN, _HUB_BEST_GUESS)
    return (hundredths if score > 0 else -hundredths) / 100
