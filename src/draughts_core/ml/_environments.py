"""The environments, whose packages load only when one is asked for."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from draughts_core import ENGLISH, Board, Color, Move, Rules
from draughts_core._base.errors import from_extra

if TYPE_CHECKING:
    from gymnasium import Env
    from pettingzoo import AECEnv

    from draughts_core.coach import Level


def env(rules: Rules = ENGLISH, *, render_mode: str | None = None) -> "AECEnv[str, Any, int]":
    """Return a PettingZoo AEC environment, in which ``player_0`` opens.

    An agent acts once for each hop, so several times running in a multiple capture. An illegal
    action raises :class:`~.IllegalMoveError`.

    :param render_mode: ``"ansi"``, ``"human"`` or ``"rgb_array"``.
    """
    with from_extra("envs", "ml.env"):
        from draughts_core.ml._pettingzoo import make_env
    return make_env(rules, render_mode)


def gym_env(
    rules: Rules = ENGLISH,
    *,
    opponent: "Level | Callable[[Board], Move | str | Iterable[int]] | None" = None,
    color: Color | None = None,
    render_mode: str | None = None,
) -> "Env[Any, int]":
    """Return a Gymnasium environment in which the agent plays one side.

    An illegal action loses the game, as Gymnasium's tools try actions with no mask. The mask is
    ``info["action_mask"]``, and also what the environment's ``action_masks()`` returns.

    :param opponent: a level of the coach, or a function from board to move. By default it is the
        easy level.
    :param color: the agent's side. By default each game draws it by lot.
    :param render_mode: as for :func:`env`.
    """
    with from_extra("envs", "ml.gym_env"):
        from draughts_core.ml._gymnasium import SoloEnv
    return SoloEnv(rules, opponent, color, render_mode)
