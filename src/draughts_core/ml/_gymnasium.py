"""One agent against the coach or a function, for Gymnasium."""

import random
from collections.abc import Callable
from enum import Enum
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from gymnasium import Env
from numpy.typing import NDArray

from draughts_core import (
    Board,
    Color,
    DraughtsError,
    IllegalMoveError,
    Rules,
    apply,
    legal_moves,
    outcome,
)
from draughts_core._base.errors import as_member, require_type, unboxed
from draughts_core._base.wording import listed, quoted
from draughts_core._core.move_text import AnyMove
from draughts_core.coach._opponent import STRENGTH_OF, STRENGTHS, Level, choose_move_index
from draughts_core.coach._skill import read_skill, strength_of
from draughts_core.ml._encoding import Planes
from draughts_core.ml._episode import Episode
from draughts_core.ml._registry import METADATA

_Player: TypeAlias = Callable[[Board], AnyMove]

_RANDOM = 0  # the strength that stands for random play
_COLORS = tuple(Color)


class SoloEnv(Env[Planes, int]):
    """See :func:`~draughts_core.ml.gym_env`."""

    def __init__(
        self,
        rules: Rules | str,
        opponent: Level | str | int | _Player | None,
        color: Color | str | None,
        render_mode: str | None,
    ) -> None:
        self._opponent = opponent if callable(opponent) else _opponent_strength(opponent)
        self._wanted_color = None if color is None else as_member("color", color, Color)
        self._episode = Episode(rules, render_mode)
        self._color, self._is_over = self._wanted_color or self._episode.board.turn, True
        self._rng = random.Random(0)  # the coach's, which each reset seeds anew
        self._chances: list[float] = []
        self.metadata = dict(METADATA)  # vector environments write in it
        self.render_mode = render_mode
        self.observation_space = self._episode.plane_space()
        self.action_space = self._episode.action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Planes, dict[str, Any]]:
        super().reset(seed=None if seed is None else unboxed(seed))
        episode, self._is_over = self._episode, True
        self._color = self._wanted_color or _COLORS[self.np_random.integers(2)]
        episode.restart(options)
        self._chances.clear()
        if isinstance(self._opponent, int) and self._opponent != _RANDOM:
            self._rng.seed(self.np_random.bit_generator.random_raw())
        if (start := episode.board).turn is not self._color:
            after = self._after_reply(start)
            if not (ending := outcome(after)):
                episode.board = after
            elif self._wanted_color is None:
                self._color = start.turn  # the other lot would leave the agent nothing to play
            else:
                raise DraughtsError(
                    f"the opponent's first move in {start.fen()} ends the game ({ending}); "
                    "start with the agent to move, or give no color"
                )
        planes, mask, self._is_over = episode.view()
        if self.render_mode == "human":
            self.render()
        return planes, {"action_mask": mask, "board": episode.board, "color": self._color}

    def step(self, action: SupportsIndex) -> tuple[Planes, float, bool, bool, dict[str, Any]]:
        episode = self._episode
        if self._is_over:
            raise DraughtsError("no game is going on; call reset()")
        try:
            is_whole = episode.act(action)
        except IllegalMoveError as error:
            planes, info = self._end()
            return planes, -1.0, True, False, info | {"illegal_action": str(error)}
        if is_whole and outcome(episode.board) is None:
            self._is_over = True  # it stays so if the opponent fails
            episode.board = self._after_reply(episode.board)
        if self.render_mode == "human":
            self.render()
        planes, mask, self._is_over = episode.view()
        if self._is_over:
            planes, info = self._end()
            return planes, episode.reward(self._color), True, False, info
        info = {"action_mask": mask, "board": episode.board, "color": self._color}
        return planes, 0.0, False, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Return which actions are legal now."""
        _, mask, _ = self._episode.view()
        if self._is_over:
            mask.fill(0)
        return mask.view(np.bool_)

    def render(self) -> Any:
        return self._episode.render()

    def _after_reply(self, board: Board) -> Board:
        opponent = self._opponent
        if not isinstance(opponent, int):
            try:
                return apply(board, opponent(board))
            except Exception as error:
                error.add_note(f"This came from the opponent, in {board.fen()}.")
                raise
        moves = legal_moves(board)
        if opponent == _RANDOM:
            if not self._chances:  # NumPy draws many in the time of a few
                self._chances = self.np_random.random(64).tolist()
            return apply(board, moves[int(self._chances.pop() * len(moves))])
        if len(moves) == 1:
            return apply(board, moves[0])
        return apply(
            board, moves[choose_move_index(board, tuple(range(len(moves))), opponent, self._rng)]
        )

    def _end(self) -> tuple[Planes, dict[str, Any]]:
        """End the episode, and return the agent's last sight of it."""
        self._is_over = True
        planes, mask = self._episode.seen_by(self._color)
        mask.fill(0)
        return planes, {"action_mask": mask, "board": self._episode.board, "color": self._color}


def _opponent_strength(opponent: Level | str | int | None) -> int:
    if opponent is None:
        return STRENGTH_OF[Level.EASY]
    opponent = unboxed(opponent)
    require_type("opponent", opponent, Level, str, int, Callable)  # type: ignore[arg-type]
    if isinstance(opponent, Enum):
        require_type("opponent", opponent, Level)
    if str(opponent).lower() == "random":
        return _RANDOM
    if (skill := read_skill(opponent)) is None:
        names = listed(["random", *(level.value for level in Level)])
        raise DraughtsError(
            f"{quoted(opponent)} is not an opponent; there are {names}, "
            f"and the strengths from 1 to {len(STRENGTHS)}"
        )
    return strength_of(skill)
