"""The kinds of player in a match, behind one interface."""

import random
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from draughts_core import Board, DraughtsError, LiveGame, Move, Rules
from draughts_core._base.errors import as_int, unboxed
from draughts_core._base.processes import (
    ChildError,
    RemoteFunction,
)
from draughts_core._core.move_text import AnyMove
from draughts_core.coach import Level, choose
from draughts_core.coach._opponent import STRENGTHS
from draughts_core.engines._hub import EngineError, Hub, match_move

#: How well the coach plays: a level, or a strength.
Skill: TypeAlias = Level | int

AnyPlayer: TypeAlias = Skill | Hub | str | Callable[[Board], AnyMove]

_MIN_TIME_TO_START = 60.0

_MAX_CAUSE = 1000


class Player:
    """A function in this process."""

    def __init__(self, name: str, move_in: Callable[[LiveGame], AnyMove]) -> None:
        self.name, self.move_in = name, move_in

    def new_game(self, rules: Rules) -> None:
        """Get ready, or raise."""

    def close(self) -> None:
        """End whatever the match has started."""


def make_player(
    given: AnyPlayer, limits: dict[str, float], timeout: float, rng: random.Random
) -> Player:
    """Wrap what a user gave."""
    if isinstance(given, str) and given.lower() in list(Level):
        return _coach(Level(given.lower()), rng)
    if isinstance(number := unboxed(given), int):
        return _coach(as_int("a player's strength", number, 1, len(STRENGTHS)), rng)
    if isinstance(given, str):
        return _RemotePlayer(given, timeout)
    if isinstance(given, Hub):
        return _HubPlayer(given, limits, timeout)
    if not callable(given):
        raise TypeError(
            f"a player must be Level, int, Hub, str or a function, not {type(given).__name__}"
        )
    return Player(getattr(given, "__name__", type(given).__name__), lambda game: given(game.board))


def _coach(skill: Skill, rng: random.Random) -> Player:
    return Player(f"Coach ({skill_name(skill)})", lambda game: choose_at(skill, game.board, rng))


def skill_name(skill: Skill) -> str:
    """Write ``hard`` or ``strength 12``."""
    return skill.value if isinstance(skill, Level) else f"strength {skill}"


def choose_at(skill: Skill, board: Board, rng: random.Random) -> Move:
    """Return the coach's move."""
    if isinstance(skill, Level):
        return choose(board, level=skill, rng=rng)
    return choose(board, strength=skill, rng=rng)


class _HubPlayer(Player):
    def __init__(self, hub: Hub, limits: dict[str, float], timeout: float) -> None:
        super().__init__(hub.name, lambda game: match_move(hub, game, limits, timeout))
        self._hub = hub

    def new_game(self, rules: Rules) -> None:
        self._hub.new_game(rules)


class _RemotePlayer(Player):
    """A function in a process of its own, where it may hang or crash."""

    def __init__(self, name: str, timeout: float) -> None:
        super().__init__(name, self._move_in)
        self._function, self._timeout = RemoteFunction(name, _remote_move), timeout

    def new_game(self, rules: Rules) -> None:
        try:
            self._function.start(max(self._timeout, _MIN_TIME_TO_START))
        except ChildError as error:
            raise EngineError(f"{self.name} {error}") from None

    def close(self) -> None:
        self._function.close()

    def _move_in(self, game: LiveGame) -> AnyMove:
        try:
            answer: list[int] | str = self._function.ask(game.board.to_dict(), self._timeout)
        except ChildError as error:
            raise EngineError(f"{self.name} {error}") from None
        if isinstance(answer, str):
            raise DraughtsError(answer)
        return answer


def _remote_move(
    function: Callable[[Board], AnyMove], data: dict[str, Any]
) -> tuple[int, ...] | str:
    """Return a move's path, or why there is none. This runs in the function's process."""
    board = Board.from_dict(data)
    try:
        return LiveGame(board).play(function(board)).moves[0].path
    except DraughtsError as cause:
        return str(cause)[:_MAX_CAUSE]
    except (Exception, SystemExit) as cause:
        frame = traceback.extract_tb(cause.__traceback__)[-1]
        place = f"{Path(frame.filename).name}:{frame.lineno}"
        return f"{describe_failure(cause)[:_MAX_CAUSE]}, at {place}"


def describe_failure(cause: BaseException) -> str:
    """Say why a player gave no move."""
    if isinstance(cause, DraughtsError):
        return str(cause)
    return f"{type(cause).__name__}: {cause}".strip(": ")
