"""Filling arrays with the hops of recorded games."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from draughts_core import Color, DraughtsError, Rules, outcome
from draughts_core._base.wording import counted
from draughts_core._core.board import state_of
from draughts_core._core.state import SIDE
from draughts_core.ml._encoding import Encoding, encoding_of
from draughts_core.pdn import Game
from draughts_core.pdn._game import packed_line, source_of, tagged_winner

#: The planes, the actions and the results.
Arrays: TypeAlias = tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.float32]]

_UNKNOWN = float("nan")


def chunks(
    games: Iterable[Game],
    rules: Rules | None,
    size: int,
    on_skip: Callable[[Game, DraughtsError], object] | None,
) -> Iterator[Arrays]:
    """Yield the arrays of some games, in chunks of a size."""
    chunk, skipped, first_cause = None, 0, ""
    for game in games:
        try:
            if game.rules is None:
                game.moves()  # this raises, and says why
            rules = rules or game.rules
            if rules is None or game.rules is not rules:
                raise DraughtsError(
                    f"game {source_of(game).number} is {game.rules!r}, not {rules!r}"
                )
            chunk = chunk or _Chunk(encoding_of(rules), size)
            overflow = chunk.add(game)
        except DraughtsError as cause:
            skipped, first_cause = skipped + 1, first_cause or str(cause)
            if on_skip:
                on_skip(game, cause)
            continue
        while overflow and overflow.count:
            chunk.take_from(overflow)
            if chunk.count == size:
                yield chunk.filled()
                chunk = _Chunk(chunk.encoding, size)
    if chunk and chunk.count:
        yield chunk.filled()
    if skipped and not on_skip:
        warnings.warn(f"skipped {counted(skipped, 'game')}; the first: {first_cause}", stacklevel=2)


class _Chunk:
    """Arrays that are being filled."""

    def __init__(self, encoding: Encoding, size: int) -> None:
        self.encoding, self.count = encoding, 0
        self._planes = np.empty((size, *encoding.shape), np.uint8)
        self._actions = np.empty(size, np.int64)
        self._sides = np.empty(size, np.uint8)
        self._results = np.empty(size, np.float32)  # for side 0

    def add(self, game: Game) -> "_Chunk | None":
        """Add a game if there is room, and otherwise return it in rows of its own."""
        rows, winner = self._write_scanned(game) or self._write(game)
        if self.count + rows > len(self._actions):
            overflow = _Chunk(self.encoding, rows)
            overflow.add(game)
            return overflow
        is_decided, winner = (True, winner) if winner else tagged_winner(game)
        if winner is None:
            result = 0.0 if is_decided else _UNKNOWN
        else:
            result = 1.0 if winner is self.encoding.geometry.colors[0] else -1.0
        self._results[self.count : self.count + rows] = result
        self.count += rows
        return None

    def take_from(self, other: "_Chunk") -> None:
        """Move over as many rows as there is room for."""
        rows = min(other.count, len(self._actions) - self.count)
        for name in ("_planes", "_actions", "_sides", "_results"):
            getattr(self, name)[self.count : self.count + rows] = getattr(other, name)[:rows]
            setattr(other, name, getattr(other, name)[rows:])
        self.count, other.count = self.count + rows, other.count - rows

    def filled(self) -> Arrays:
        """Return the rows that are filled."""
        rows = slice(self.count)
        results = np.where(self._sides[rows], 0 - self._results[rows], self._results[rows])
        return self._planes[rows], self._actions[rows], results

    def _write_scanned(self, game: Game) -> tuple[int, Color | None] | None:
        """Let the kernel write a game that it is sure of."""
        native = self.encoding.native
        packed = packed_line(game) if native else None
        if native is None or packed is None:
            return None
        done = native.record(*packed, self.count, self._planes, self._actions, self._sides)
        if done is None:
            return None
        rows, side = done
        return rows, None if side is None else self.encoding.geometry.colors[side]

    def _write(self, game: Game) -> tuple[int, Color | None]:
        """Write a game if it fits. Return its rows, and who has won on the board."""
        boards, paths, actions = [], [], []
        *befores, final = game.boards()
        for board, move in zip(befores, game.moves(), strict=True):
            path = self.encoding.path_of(board, move)
            for hop, action in enumerate(self.encoding.actions_along(board, path)):
                boards.append(board)
                paths.append(path[: hop + 1] if hop else ())
                actions.append(action)
        rows = slice(self.count, self.count + len(actions))
        if rows.stop <= len(self._actions):
            self._planes[rows] = self.encoding.observe(boards, paths)
            self._actions[rows] = actions
            self._sides[rows] = [state_of(board)[SIDE] for board in boards]
        ending = outcome(final)
        return len(actions), ending.winner if ending else None
