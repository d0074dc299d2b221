"""The kinds of player in a match, behind one interface."""

import functools
import inspect
import random
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from draughts_core import Board, DraughtsError, LiveGame, Rules, legal_moves
from draughts_core._base.processes import ChildError, HungError, RemoteFunction
from draughts_core._core.move_text import AnyMove, read_any
from draughts_core.coach._opponent import choose
from draughts_core.coach._skill import Skill, read_skill, skill_name, strength_of
from draughts_core.coach._weights import evaluation_at
from draughts_core.engines._clock import Clock, OutOfTimeError
from draughts_core.engines._hub import EngineError, Hub, match_move

if TYPE_CHECKING:
    from draughts_core.endgames import Tables

#: Takes a board, and perhaps ``seconds``.
Function: TypeAlias = Callable[..., AnyMove]

AnyPlayer: TypeAlias = Skill | Hub | str | Function

_DEFAULT_SECONDS = 0.1
_MIN_TIME_TO_START = 60.0
_MAX_CAUSE = 1000
_PACKAGE = Path(__file__).parent.parent


class Limits(NamedTuple):
    """What a match allows for each move, apart from its clock."""

    #: Those of ``seconds`` and ``depth`` that the user gave.
    given: dict[str, float]
    timeout: float

    def seconds(self, clock: Clock | None) -> float | None:
        """Return the time to offer a function."""
        return clock.share() if clock else self.given.get("seconds")


class Player:
    """One side of one job."""

    def __init__(self, name: str, limits: Limits) -> None:
        self.name, self.limits = name, limits

    def new_game(self, rules: Rules, seed: str | None) -> None:
        """Get ready, or raise. No clock runs meanwhile."""

    def move_in(self, game: LiveGame, clock: Clock | None) -> AnyMove:
        """Return a move, or raise."""
        raise NotImplementedError

    def interrupt(self) -> None:
        """Give up the move that another thread is waiting for, if that can be done."""

    def close(self) -> None:
        """End whatever the match has started. Another thread may be waiting for a move."""


def make_player(given: AnyPlayer, limits: Limits, tables: "Tables | None" = None) -> Player:
    """Wrap what a user gave."""
    if skill := read_skill(given):
        return Coach(skill, limits, tables)
    if isinstance(given, str):
        return _RemotePlayer(given, limits)
    if isinstance(given, Hub):
        return _HubPlayer(given, limits)
    if not callable(given):
        raise TypeError(
            f"a player must be Level, int, Hub, str or a function, not {type(given).__name__}"
        )
    return _LocalPlayer(given, limits)


class Coach(Player):
    """The coach at a strength."""

    def __init__(self, skill: Skill, limits: Limits, tables: "Tables | None") -> None:
        super().__init__(f"Coach ({skill_name(skill)})", limits)
        self.strength = strength_of(skill)
        self._rng, self._tables = random.Random(), tables

    def new_game(self, rules: Rules, seed: str | None) -> None:
        self._rng.seed(seed)
        evaluation_at(Board(rules))  # the first call builds its tables
        if self._tables:
            self._tables.probe(Board(rules))  # this raises if they are for other rules

    def move_in(self, game: LiveGame, clock: Clock | None) -> AnyMove:
        seconds = clock.share() if clock else None
        return choose(
            game.board, strength=self.strength, seconds=seconds, rng=self._rng, tables=self._tables
        )


class _HubPlayer(Player):
    def __init__(self, hub: Hub, limits: Limits) -> None:
        super().__init__(hub.name, limits)
        self._hub = hub

    def new_game(self, rules: Rules, seed: str | None) -> None:
        self._hub.new_game(rules)

    def move_in(self, game: LiveGame, clock: Clock | None) -> AnyMove:
        given, timeout = self.limits
        limits = given if given or clock else {"seconds": _DEFAULT_SECONDS}
        return match_move(self._hub, game, limits, timeout, clock)


class _LocalPlayer(Player):
    """A function in this process."""

    def __init__(self, function: Function, limits: Limits) -> None:
        super().__init__(getattr(function, "__name__", type(function).__name__), limits)
        self._call = _with_seconds(function)

    def move_in(self, game: LiveGame, clock: Clock | None) -> AnyMove:
        return self._call(game.board, self.limits.seconds(clock))


class _RemotePlayer(Player):
    """A function in a process of its own, where it may hang or crash."""

    def __init__(self, name: str, limits: Limits) -> None:
        super().__init__(name, limits)
        self._function = RemoteFunction(name, _remote_move)
        self._seed: str | None = None
        self._is_closed = False

    def new_game(self, rules: Rules, seed: str | None) -> None:
        self._seed = seed
        try:
            self._function.start(max(self.limits.timeout, _MIN_TIME_TO_START))
        except ChildError as error:
            raise EngineError(f"{self.name} {error}") from None
        if self._is_closed:  # just now, by another thread
            self.close()

    def move_in(self, game: LiveGame, clock: Clock | None) -> AnyMove:
        seconds = self.limits.seconds(clock)
        question = {"board": game.board.to_dict(), "seconds": seconds, "seed": self._seed}
        self._seed = None  # once for each game
        patience = clock.limit if clock else self.limits.timeout + (seconds or 0)
        try:
            answer: list[int] | str = self._function.ask(question, patience)
        except ChildError as error:
            if clock and isinstance(error, HungError):
                raise OutOfTimeError from None
            raise EngineError(f"{self.name} {error}") from None
        if isinstance(answer, str):
            raise DraughtsError(answer)
        return answer

    def interrupt(self) -> None:
        self._function.close()

    def close(self) -> None:
        self._is_closed = True
        self._function.close()


def _with_seconds(function: Function) -> Callable[[Board, float | None], AnyMove]:
    """Give any function one form. It keeps its own default time unless the match has one."""
    try:
        _board, *others = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # as for some that are written in C
        others = []
    taken = next((each for each in others if each.name == "seconds"), None)
    is_fixed = isinstance(function, functools.partial) and "seconds" in function.keywords
    if not taken or is_fixed or taken.kind not in (taken.POSITIONAL_OR_KEYWORD, taken.KEYWORD_ONLY):
        return lambda board, _seconds: function(board)
    usual = {"seconds": _DEFAULT_SECONDS} if taken.default is taken.empty else {}
    return lambda board, seconds: function(board, **({"seconds": seconds} if seconds else usual))


def _remote_move(function: Function, question: dict[str, Any]) -> tuple[int, ...] | str:
    """Return a move's path, or why there is none. This runs in the function's process."""
    board = Board.from_dict(question["board"])
    if question["seed"] is not None:
        random.seed(question["seed"])
    try:
        move = _with_seconds(function)(board, question["seconds"])
        return read_any(board, move, legal_moves(board)).path
    except DraughtsError as cause:
        return str(cause)[:_MAX_CAUSE]
    except (Exception, SystemExit) as cause:
        frames = traceback.extract_tb(cause.__traceback__)
        own = [each for each in frames if not Path(each.filename).is_relative_to(_PACKAGE)]
        place = f", at {Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""
        return describe_failure(cause)[:_MAX_CAUSE] + place


def describe_failure(cause: BaseException) -> str:
    """Say why a player gave no move."""
    if isinstance(cause, DraughtsError):
        return str(cause)
    return f"{type(cause).__name__}: {cause}".strip(": ")
