"""Filling arrays with the hops of recorded games."""

import warnings
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from draughts_core import Color, DraughtsError, Rules, outcome
from draughts_core._base.wording import counted
from draughts_core._core.board import state_of
from draughts_core._core.state import SIDE
from draughts_core.ml._encoding import DetailedSamples, Encoding, encoding_of
from draughts_core.pdn import Game
from draughts_core.pdn._game import data_of, source_of
from draughts_core.pdn._replay import judge, packed_line
from draughts_core.pdn._results import Trial

_UNKNOWN = float("nan")


def chunks(
    games: Iterable[Game],
    rules: Rules | None,
    size: int,
    on_skip: Callable[[Game, DraughtsError], object] | None,
    *,
    with_masks: bool,
) -> Iterator[DetailedSamples]:
    """Yield the arrays of some games, in chunks of a size. Masks that are not wanted are empty."""
    chunk, skipped, first_cause = None, 0, ""
    for place, game in enumerate(games):
        try:
            if game.rules is None:
                game.moves()  # this raises, and says why
            rules = rules or game.rules
            if rules is None or game.rules is not rules:
                raise DraughtsError(
                    f"game {source_of(game).number} is {game.rules!r}, not {rules!r}"
                )
            chunk = chunk or _Chunk(encoding_of(rules), size, with_masks)
            overflow = chunk.add(game, place)
        except DraughtsError as cause:
            skipped, first_cause = skipped + 1, first_cause or str(cause)
            if on_skip:
                on_skip(game, cause)
            continue
        while overflow and overflow.count:
            chunk.take_from(overflow)
            if chunk.count == size:
                yield chunk.filled()
                chunk = _Chunk(chunk.encoding, size, with_masks)
    if chunk and chunk.count:
        yield chunk.filled()
    if skipped and not on_skip:
        warnings.warn(f"skipped {counted(skipped, 'game')}; the first: {first_cause}", stacklevel=2)


class _Chunk:
    """Arrays that are being filled."""

    def __init__(self, encoding: Encoding, size: int, with_masks: bool) -> None:
        self.encoding, self.count, self._with_masks = encoding, 0, with_masks
        self._planes = np.empty((size, *encoding.shape), np.uint8)
        self._actions = np.empty(size, np.int64)
        self._sides = np.empty(size, np.uint8)
        self._results = np.empty(size, np.float32)  # for side 0
        self._masks = np.empty((size, len(encoding.hops) if with_masks else 0), np.bool_)
        self._games = np.empty(size, np.int64)

    def add(self, game: Game, place: int) -> "_Chunk | None":
        """Add a game if there is room, and otherwise return it in rows of its own."""
        rows, winner = self._write_scanned(game) or self._write(game)
        if self.count + rows > len(self._actions):
            overflow = _Chunk(self.encoding, rows, self._with_masks)
            overflow.add(game, place)
            return overflow
        assert game.rules is not None
        judged = judge(data_of(game), Trial(True, rows, winner))
        if (winner := judged.winner(game.rules)) is None:
            result = 0.0 if judged.is_known else _UNKNOWN
        else:
            result = 1.0 if winner is self.encoding.geometry.colors[0] else -1.0
        self._results[self.count : self.count + rows] = result
        self._games[self.count : self.count + rows] = place
        self.count += rows
        return None

    def take_from(self, other: "_Chunk") -> None:
        """Move over as many rows as there is room for."""
        rows = min(other.count, len(self._actions) - self.count)
        for name in ("_planes", "_actions", "_sides", "_results", "_masks", "_games"):
            getattr(self, name)[self.count : self.count + rows] = getattr(other, name)[:rows]
            setattr(other, name, getattr(other, name)[rows:])
        self.count, other.count = self.count + rows, other.count - rows

    def filled(self) -> DetailedSamples:
        """Return the rows that are filled."""
        rows = slice(self.count)
        results = np.where(self._sides[rows], 0 - self._results[rows], self._results[rows])
        return DetailedSamples(
            self._planes[rows], self._actions[rows], results, self._masks[rows], self._games[rows]
        )

    def _write_scanned(self, game: Game) -> tuple[int, Color | None] | None:
        """Let the kernel write a game that it is sure of."""
        native = self.encoding.native
        packed = packed_line(data_of(game), game.rules) if native else None
        if native is None or packed is None:
            return None
        done = native.record(
            *packed, self.count, self._planes, self._actions, self._sides, self._masks
        )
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
            if self._with_masks:
                self._masks[rows] = False
                for mask, board, path in zip(self._masks[rows], boards, paths, strict=True):
                    mask[self.encoding.legal_actions(board, path)] = True
        ending = outcome(final)
        return len(actions), ending.winner if ending else None
