"""Two agents that take turns, for PettingZoo."""

import re
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from draughts_core import Rules, outcome
from draughts_core.ml._episode import Episode
from draughts_core.ml._registry import METADATA


def make_env(
    rules: Rules | str, render_mode: str | None, board_info: bool
) -> "AECEnv[str, Any, int]":
    """Return the environment, with PettingZoo's errors for calls that are out of order."""
    return OrderEnforcingWrapper(DraughtsEnv(rules, render_mode, board_info))


class DraughtsEnv(AECEnv):  # type: ignore[misc]
    """See :func:`~draughts_core.ml.env`."""

    def __init__(self, rules: Rules | str, render_mode: str | None, board_info: bool) -> None:
        super().__init__()
        self._episode = episode = Episode(rules, render_mode)
        self.render_mode, self._board_info = render_mode, board_info
        rules = episode.board.rules
        name = re.sub(r"\W+", "_", rules.name)  # tools make file names of it
        self.metadata = METADATA | {"name": f"draughts_{name}_v0", "is_parallelizable": False}
        self._color_of = {"player_0": rules.first_player, "player_1": rules.first_player.opponent}
        self.possible_agents = list(self._color_of)
        self.action_spaces = {agent: episode.action_space() for agent in self._color_of}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=episode.plane_space(),
                action_mask=spaces.Box(0, 1, (int(actions.n),), np.int8),
            )
            for agent, actions in self.action_spaces.items()
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._episode.restart(options)  # nothing is left to chance, so the seed has no use
        self.agents = list(self._color_of)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self._note_position()

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        self._episode.act(action)
        self._note_position()
        self._accumulate_rewards()

    def observe(self, agent: str) -> dict[str, Any]:
        planes, mask = self._episode.seen_by(self._color_of[agent])
        return {"observation": planes, "action_mask": mask}

    def render(self) -> Any:
        return self._episode.render()

    def close(self) -> None:
        """There is no window to close."""

    def _note_position(self) -> None:
        board, colors = self._episode.board, self._color_of.items()
        self.agent_selection = next(agent for agent, color in colors if color is board.turn)
        self.rewards = {agent: self._episode.reward(color) for agent, color in colors}
        self.terminations = dict.fromkeys(self.agents, outcome(board) is not None)
        self.infos = {agent: {"board": board} if self._board_info else {} for agent in self.agents}
        if self.render_mode == "human":
            self.render()
