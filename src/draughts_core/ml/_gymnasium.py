"""One agent against the coach or a function, for Gymnasium."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import Env
from numpy.typing import NDArray

from draughts_core import Board, Color, DraughtsError, IllegalMoveError, Rules, apply, outcome
from draughts_core._base.errors import as_member, require_type, unboxed
from draughts_core._core.move_text import AnyMove
from draughts_core.coach import Level, choose
from draughts_core.ml._encoding import Planes
from draughts_core.ml._episode import METADATA, Episode


class SoloEnv(Env[Planes, int]):
    """See :func:`~draughts_core.ml.gym_env`."""

    metadata = METADATA

    def __init__(
        self,
        rules: Rules,
        opponent: Level | str | Callable[[Board], AnyMove] | None,
        color: Color | str | None,
        render_mode: str | None,
    ) -> None:
        if isinstance(opponent, str):
            opponent = as_member("opponent", opponent, Level)
        require_type("opponent", opponent, Level, Callable, type(None))  # type: ignore[arg-type]
        color = None if color is None else as_member("color", color, Color)
        self._episode = Episode(rules, render_mode)
        self._opponent, self._wanted_color = Level.EASY if opponent is None else opponent, color
        self._color, self._is_over = color or rules.first_player, True
        self.render_mode = render_mode
        self.observation_space = self._episode.plane_space()
        self.action_space = self._episode.action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Planes, dict[str, Any]]:
        super().reset(seed=unboxed(seed))
        self._color = self._wanted_color or list(Color)[self.np_random.integers(2)]
        self._episode.restart(options)
        self._let_the_opponent_move()
        return self._episode.planes(self._color), self._info()

    def step(self, action: int) -> tuple[Planes, float, bool, bool, dict[str, Any]]:
        episode = self._episode
        if self._is_over:
            raise DraughtsError("no game is going on; call reset()")
        try:
            episode.act(action)
        except IllegalMoveError as error:
            self._is_over = True
            info = self._info() | {"illegal_action": str(error)}
            return episode.planes(self._color), -1.0, True, False, info
        self._let_the_opponent_move()
        reward = episode.reward(self._color)
        return episode.planes(self._color), reward, self._is_over, False, self._info()

    def action_masks(self) -> NDArray[np.bool_]:
        """Return which actions are legal now."""
        return self._episode.mask(self._color).astype(np.bool_) & (not self._is_over)

    def render(self) -> Any:
        return self._episode.render()

    def _let_the_opponent_move(self) -> None:
        board, self._is_over = self._episode.board, True  # it stays so if the opponent fails
        if board.turn is not self._color and not outcome(board):
            if isinstance(self._opponent, Level):
                rng = random.Random(int(self.np_random.integers(2**63)))
                board = apply(board, choose(board, level=self._opponent, rng=rng))
            else:
                try:
                    board = apply(board, self._opponent(board))
                except Exception as error:
                    error.add_note(f"This came from the opponent, in {board.fen()}.")
                    raise
        self._episode.board, self._is_over = board, outcome(board) is not None
        if self.render_mode == "human":
            self.render()

    def _info(self) -> dict[str, Any]:
        mask = self.action_masks().astype(np.int8)
        return {"action_mask": mask, "board": self._episode.board, "color": self._color}
