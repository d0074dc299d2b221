"""Thousands of games that are stepped in one call, one hop at a time."""

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from draughts_core import (
    ENGLISH,
    Board,
    Color,
    DraughtsError,
    IllegalMoveError,
    Outcome,
    Rules,
    Termination,
    apply,
    legal_moves,
    outcome,
)
from draughts_core._base.errors import as_bool, as_int, require_type, require_version, unboxed
from draughts_core._base.public import exported_from
from draughts_core._base.wording import counted, quoted
from draughts_core._core.board import state_of
from draughts_core._core.compiled import hash_words
from draughts_core._core.state import SIDE
from draughts_core.ml._encoding import (
    CapturePath,
    Encoding,
    encoding_of,
    of_one_rule_set,
    reward_for,
)
from draughts_core.ml._locks import fork_safe_lock

if TYPE_CHECKING:
    from draughts_core._kernel import _native

_PICKLE_VERSION = 2  # version 1 has the same form, and no game that is over

#: In the order of the kernel's enum.
_TERMINATIONS = (
    None,
    Termination.NO_PIECES,
    Termination.BLOCKED,
    Termination.FIRST_KING,
    Termination.GIVEAWAY_NO_PIECES,
    Termination.GIVEAWAY_BLOCKED,
    Termination.ENDGAME_LIMIT,
    Termination.MOVE_LIMIT,
    Termination.REPETITION,
)

_MAX_GAMES = 2**31

_Array: TypeAlias = NDArray[Any]


@exported_from("draughts_core.ml")
class Batch:
    """Games of one rule set, all at their start. Unlike our values, it changes.

    ``batch[index]`` is a new batch of copies, for an integer, a slice, an array of indices or a
    mask, and ``batch[index] = other`` copies games in. Threads may share one.
    """

    __slots__ = ("_encoding", "_games", "_lock", "_size")

    def __init__(self, size: int, *, rules: Rules = ENGLISH) -> None:
        require_type("rules", rules, Rules)
        self._size = as_int("size", size, 0, _MAX_GAMES)
        self._encoding = encoding_of(rules)
        self._games = _games_for(self._encoding, self._size)
        self._lock = fork_safe_lock()

    @classmethod
    def from_boards(cls, boards: Iterable[Board]) -> "Batch":
        """Go on from some boards, with their draw history. None of their games may be over."""
        rules, listed = of_one_rule_set(boards)
        batch = cls(len(listed), rules=rules)
        for index, board in enumerate(listed):
            if ending := outcome(board):
                raise DraughtsError(f"the game on board {index} is over ({ending})")
            batch._games.load(index, board, ())
        return batch

    @classmethod
    def concatenate(cls, batches: Iterable["Batch"]) -> "Batch":
        """Return copies of the games of some batches of one rule set, in their order."""
        require_type("batches", batches, Iterable)
        parts = tuple(batches)
        if not parts:
            raise DraughtsError("give at least one batch to concatenate")
        for index, part in enumerate(parts):
            require_type(f"batch {index}", part, Batch)
            if part.rules != parts[0].rules:
                raise DraughtsError(
                    f"batch {index} has the rules {part.rules!r}, not {parts[0].rules!r}"
                )
        batch, start = cls(sum(map(len, parts)), rules=parts[0].rules), 0
        indices = np.arange(len(batch), dtype=np.int64)
        for part in parts:
            size = len(part)
            with part._lock:
                batch._games.copy_from(part._games, indices[start : start + size], indices[:size])
            start += size
        return batch

    @property
    def rules(self) -> Rules:
        """The rules of every game."""
        return self._encoding.rules

    def observations(self) -> NDArray[np.uint8]:
        """Return each game's planes, in the shape ``(games, 10, height, width)``."""
        planes = np.empty((self._size, *self._encoding.shape), np.uint8)
        with self._lock:
            self._games.observe(planes)
        return planes

    def masks(self) -> NDArray[np.bool_]:
        """Return which actions are legal, in the shape ``(games, actions)``."""
        masks = np.empty((self._size, len(self._encoding.hops)), np.bool_)
        with self._lock:
            self._games.masks(masks)
        return masks

    def turns(self) -> NDArray[np.int8]:
        """Return each game's side to move: 0 for Black and 1 for White."""
        sides = np.empty(self._size, np.int8)
        with self._lock:
            self._games.sides(sides)
        return sides if self._encoding.geometry.colors[0] is Color.BLACK else 1 - sides

    def outcomes(self) -> tuple[Outcome | None, ...]:
        """Return how each game has ended, or None where it goes on.

        Only ``step(..., restart=False)`` leaves a game at its end.
        """
        codes = np.empty((self._size, 2), np.uint8)
        with self._lock:
            self._games.outcomes(codes)
        outcomes: list[Outcome | None] = [None] * self._size
        ended, winners = np.flatnonzero(codes[:, 0]), (None, *self._encoding.geometry.colors)
        for index, termination, winner in zip(
            ended.tolist(), *codes[ended].T.tolist(), strict=True
        ):
            outcomes[index] = _outcome(_TERMINATIONS[termination], winners[winner])
        return tuple(outcomes)

    def keys(self) -> NDArray[np.uint64]:
        """Return each game's :meth:`~draughts_core.Board.key`, which leaves out the draw history.

        The squares of a capture that is under way are hashed in, so each hop has a key of its own.
        """
        keys = np.empty(self._size, np.uint64)
        with self._lock:
            self._games.keys(keys)
        return keys

    def board(self, index: int) -> Board:
        """Return a game's board, as it stood before any capture that is under way."""
        return self._game(index)[0]

    def path(self, index: int) -> tuple[int, ...]:
        """Return the squares so far of a game's capture that is under way, or ``()``."""
        return self._game(index)[1]

    def random_actions(self, rng: np.random.Generator) -> NDArray[np.int64]:
        """Return a legal action for each game, each as likely as any other, or -1 if it is over."""
        require_type("rng", rng, np.random.Generator)
        chances, actions = rng.random(self._size), np.empty(self._size, np.int64)
        with self._lock:
            self._games.pick(chances, actions)
        return actions

    def step(
        self, actions: ArrayLike, *, restart: bool = True
    ) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Take one action in each game, and return the rewards and which games have ended.

        A reward is 1, 0 or -1, for the side that acted. A game that ends begins again from the
        rule set's start. An illegal action raises :class:`~.IllegalMoveError`, and changes no game.

        :param restart: if false, a game that ends stays as it is. From then on it ignores its
            action, has a reward of 0 and is among those that have ended.
        """
        restart = restart if type(restart) is bool else as_bool("restart", restart)
        given = np.asarray(actions)
        if given.dtype.kind not in "iu" and given.size:
            raise TypeError(f"actions must be integers, not {given.dtype}")
        if given.shape != (self._size,):
            wanted = counted(self._size, "action")
            raise DraughtsError(f"give {wanted}, one for each game, not the shape {given.shape}")
        rewards, done = np.empty(self._size, np.float32), np.empty(self._size, np.bool_)
        with self._lock:
            wrong = self._games.step(_as_indices(given), rewards, done, restart)
            try:
                if wrong is not None:
                    self._encoding.path_after(*self._games.save(wrong), int(given[wrong]))
                    raise DraughtsError("the actions were changed while they were being taken")
            except IllegalMoveError as error:
                raise IllegalMoveError(f"game {wrong}: {error}", error.reason) from None
        return rewards, done

    def copy(self) -> "Batch":
        """Return a batch of the same games that goes its own way."""
        return self[:]

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, index: ArrayLike | slice) -> "Batch":
        sources = self._indices(index)
        batch = Batch(len(sources), rules=self.rules)
        with self._lock:
            batch._games.copy_from(self._games, np.arange(len(sources), dtype=np.int64), sources)
        return batch

    def __setitem__(self, index: ArrayLike | slice, other: "Batch") -> None:
        require_type("the value", other, Batch)
        targets = self._indices(index)
        if other.rules != self.rules:
            raise DraughtsError(f"the games have the rules {other.rules!r}, not {self.rules!r}")
        if len(other) not in (1, len(targets)):
            slots = counted(len(targets), "place")
            raise DraughtsError(f"{counted(len(other), 'game')} cannot fill {slots}")
        # With a copy, no two locks are ever held at once.
        games = other.copy()._games
        sources = np.arange(len(targets), dtype=np.int64) % max(len(other), 1)
        with self._lock:
            self._games.copy_from(games, targets, sources)

    def __copy__(self) -> "Batch":
        return self.copy()

    def __deepcopy__(self, _memo: object) -> "Batch":
        return self.copy()

    def __repr__(self) -> str:
        return f"<Batch of {counted(self._size, 'game')}, {self.rules!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        with self._lock:
            games = [self._games.save(index) for index in range(self._size)]
        return Batch._restore, (_PICKLE_VERSION, self.rules, games)

    @classmethod
    def _restore(cls, version: int, *data: Any) -> "Batch":
        require_version("pickled batch", version, 1 if version == 1 else _PICKLE_VERSION)
        rules, games = data
        batch = cls(len(games), rules=rules)
        for index, game in enumerate(games):
            batch._games.load(index, *game)
        return batch

    def _game(self, index: int) -> tuple[Board, CapturePath]:
        index = unboxed(index)
        require_type("index", index, int)
        if not -self._size <= index < self._size:
            games = counted(self._size, "game")
            raise IndexError(f"a batch of {games} has no game {quoted(index)}")
        with self._lock:
            return self._games.save(index % self._size)

    def _indices(self, index: ArrayLike | slice) -> NDArray[np.int64]:
        """Pick games as NumPy picks items, in a time that does not grow with the batch."""
        if isinstance(index, slice):
            return np.arange(*index.indices(self._size), dtype=np.int64)
        if isinstance(index, tuple) and len(index) != 1:
            raise TypeError("a batch has one dimension; give several games as a list")
        given = np.asarray(index[0] if isinstance(index, tuple) else index)
        if given.dtype.kind == "b" and given.shape == (self._size,):
            return _as_indices(np.flatnonzero(given))
        if given.ndim > 1 or (given.dtype.kind not in "iu" and given.size):
            raise TypeError("index with an integer, a slice, integers, or a bool for each game")
        wrong = given[(given < -self._size) | (given >= self._size)]
        if len(wrong):
            raise IndexError(f"a batch of {counted(self._size, 'game')} has no game {wrong[0]}")
        return _as_indices(given.reshape(-1)) % max(self._size, 1)


_outcome = functools.cache(Outcome)


def _games_for(encoding: Encoding, size: int) -> "Games | _native.Games":
    if encoding.native is None:
        return Games(encoding, size)
    from draughts_core._kernel import _native

    return _native.Games(encoding.native, size)


def _as_indices(array: NDArray[Any]) -> NDArray[np.int64]:
    return np.require(array, np.int64, ["C_CONTIGUOUS", "ALIGNED"])


class Games:
    """The reference for the kernel's Games. Each method fills the arrays that it is given."""

    def __init__(self, encoding: Encoding, size: int) -> None:
        self._encoding = encoding
        self._start: tuple[Board, CapturePath] = Board(encoding.rules), ()
        self._games: list[tuple[Board, CapturePath]] = [self._start] * size

    def load(self, index: int, board: Board, path: CapturePath) -> None:
        """Set a game to a board and a path."""
        legal_moves(board)  # too crowded a board raises now
        self._games[index] = board, path

    def save(self, index: int) -> tuple[Board, CapturePath]:
        """Return a game's board and path."""
        return self._games[index]

    def copy_from(self, other: Any, targets: _Array, sources: _Array) -> None:
        """Set some games to those of another batch."""
        for target, source in zip(targets, sources, strict=True):
            self._games[target] = other._games[source]

    def observe(self, planes: _Array) -> None:
        """Write every game's planes."""
        for game, row in zip(self._games, planes, strict=True):
            self._encoding.write_planes(*game, row)

    def masks(self, masks: _Array) -> None:
        """Write every game's legal actions."""
        masks[:] = False
        for game, mask in zip(self._games, masks, strict=True):
            mask[self._legal_actions(*game)] = True

    def sides(self, sides: _Array) -> None:
        """Write every game's side to move."""
        sides[:] = [state_of(board)[SIDE] for board, _ in self._games]

    def outcomes(self, codes: _Array) -> None:
        """Write every game's termination, and then 0 for no winner or the winner's side and one."""
        winners = None, *self._encoding.geometry.colors
        codes[:] = 0
        for (board, _), row in zip(self._games, codes, strict=True):
            if ending := outcome(board):
                row[:] = _TERMINATIONS.index(ending.termination), winners.index(ending.winner)

    def keys(self, keys: _Array) -> None:
        """Write every game's key."""
        for index, (board, path) in enumerate(self._games):
            keys[index] = hash_words(board.key(), path)

    def pick(self, chances: _Array, actions: _Array) -> None:
        """Turn chances from 0 up to 1 into legal actions."""
        for index, game in enumerate(self._games):
            legal = self._legal_actions(*game)
            actions[index] = legal[int(chances[index] * len(legal))] if legal else -1

    def step(self, actions: _Array, rewards: _Array, done: _Array, restart: bool) -> int | None:
        """Take an action in each game, or return the index of an illegal one."""
        games = []
        for index, (board, path) in enumerate(self._games):
            ending, rewards[index] = outcome(board), 0
            if not ending:
                try:
                    path, is_whole = self._encoding.hop(board, path, int(actions[index]))
                except IllegalMoveError:
                    return index
                if is_whole:
                    mover, board, path = board.turn, apply(board, path), ()
                    legal_moves(board)  # too crowded a board raises now
                    ending = outcome(board)
                    rewards[index] = reward_for(mover, ending)
            done[index] = ending is not None
            games.append(self._start if ending and restart else (board, path))
        self._games = games
        return None

    def _legal_actions(self, board: Board, path: CapturePath) -> list[int]:
        return [] if outcome(board) else self._encoding.legal_actions(board, path)
