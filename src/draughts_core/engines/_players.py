"""The kinds of player in a match, behind one face."""

import json
import os
import random
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from draughts_core import Board, DraughtsError, LiveGame, Rules
from draughts_core._base.processes import load_function, require_function_name
from draughts_core._core.move_text import AnyMove
from draughts_core.coach import Level, choose
from draughts_core.engines._conversation import Conversation
from draughts_core.engines._hub import Hub

AnyPlayer: TypeAlias = Level | Hub | str | Callable[[Board], AnyMove]

_LEAST_TIME_TO_START = 60.0

_SERVE = (
    "import sys; sys.path[:] = sys.argv[2:]; del sys.argv[2:];"
    "from draughts_core.engines._players import serve; serve(sys.argv.pop())"
)

_LONGEST_CAUSE = 1000


class Player:
    """A function in this process."""

    def __init__(self, name: str, move_in: Callable[[LiveGame], AnyMove]) -> None:
        self.name, self.move_in = name, move_in

    def new_game(self, rules: Rules) -> None:
        """Get ready, or raise."""

    def close(self) -> None:
        """End whatever the match has started."""


def player_of(
    given: AnyPlayer, limits: dict[str, float], timeout: float, rng: random.Random
) -> Player:
    """Wrap what a user gave."""
    if isinstance(given, str) and given.lower() in list(Level):
        level = Level(given.lower())
        return Player(
            f"Coach ({level.value})", lambda game: choose(game.board, level=level, rng=rng)
        )
    if isinstance(given, str):
        return _FunctionApart(given, timeout)
    if isinstance(given, Hub):
        return _Engine(given, limits, timeout)
    if not callable(given):
        raise TypeError(
            f"a player must be Level, Hub, str or a function, not {type(given).__name__}"
        )
    return Player(getattr(given, "__name__", type(given).__name__), lambda game: given(game.board))


class _Engine(Player):
    def __init__(self, hub: Hub, limits: dict[str, float], timeout: float) -> None:
        super().__init__(hub.name, lambda game: hub._search("think", game, limits, timeout).move)
        self._hub = hub

    def new_game(self, rules: Rules) -> None:
        self._hub.new_game(rules)


class _FunctionApart(Player):
    """A function in a process of its own, where it may hang or crash."""

    def __init__(self, name: str, timeout: float) -> None:
        require_function_name(name)
        super().__init__(name, self._move_in)
        self._function, self._timeout = name, timeout
        self._running: Conversation | None = None

    def new_game(self, rules: Rules) -> None:
        if self._running is None:
            words = [sys.executable, "-c", _SERVE, self._function, *map(str, sys.path)]
            self._running = Conversation(words, self.name, is_heard=True)
            try:
                self._ask(None, max(self._timeout, _LEAST_TIME_TO_START))
            except DraughtsError:
                self.close()
                raise

    def close(self) -> None:
        if self._running:
            self._running.close(at_once=True)
        self._running = None

    def _move_in(self, game: LiveGame) -> AnyMove:
        return self._ask(game.board.to_dict(), self._timeout)

    def _ask(self, question: object, seconds: float) -> list[int]:
        assert self._running is not None
        try:
            self._running.send(json.dumps(question))
            if (line := self._running.receive(time.monotonic() + seconds)) is None:
                raise self._running.error(f"hung: it gave no answer in {seconds:g} s")
        except BaseException:
            self.close()
            raise
        answer: list[int] | str = json.loads(line)
        if isinstance(answer, str):
            raise DraughtsError(answer)
        return answer


def cause_in_words(cause: BaseException) -> str:
    """Say why a player gave no move."""
    return (
        str(cause)
        if isinstance(cause, DraughtsError)
        else f"{type(cause).__name__}: {cause}".strip(": ")
    )


def serve(name: str) -> None:
    """Answer until the input ends. The first line only asks whether the function has loaded."""
    with os.fdopen(os.dup(0)) as questions, os.fdopen(os.dup(1), "w", 1) as answers:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        questions.readline()
        if isinstance(function := load_function(name), str):
            print(json.dumps(f"{name} cannot be loaded: {function}"[:_LONGEST_CAUSE]), file=answers)
            return
        print("[]", file=answers)
        for line in questions:
            board = Board.from_dict(json.loads(line))
            try:
                answer: object = LiveGame(board).play(function(board)).moves[0].path
            except (Exception, SystemExit) as cause:
                answer = cause_in_words(cause)[:_LONGEST_CAUSE]
                if not isinstance(cause, DraughtsError):
                    frame = traceback.extract_tb(cause.__traceback__)[-1]
                    answer = f"{answer}, at {Path(frame.filename).name}:{frame.lineno}"
            sys.stdout.flush()
            print(json.dumps(answer), file=answers)
