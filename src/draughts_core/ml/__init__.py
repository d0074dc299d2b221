"""Games as arrays, for programs that learn.

Where Gymnasium is installed, importing this registers the id ``draughts_core/Draughts-v0``.
PDN, the coach and PettingZoo are loaded only when they are needed.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import IO, TYPE_CHECKING, Any, Literal, overload

from draughts_core import ENGLISH, Board, Color, DraughtsError, Move, Rules
from draughts_core._base.errors import as_bool, as_int, from_extra, require_type

with from_extra("draughts_core.ml"):
    from draughts_core.ml._batch import Batch
    from draughts_core.ml._encoding import (
        DetailedSamples,
        Samples,
        actions_of,
        encode,
        hops,
        move_of,
    )
    from draughts_core.ml._registry import register as _register

if TYPE_CHECKING:
    from pettingzoo import AECEnv

    from draughts_core.coach import Level
    from draughts_core.ml._gymnasium import SoloEnv
    from draughts_core.pdn import Game

__all__ = [
    "Batch",
    "DetailedSamples",
    "Samples",
    "actions_of",
    "encode",
    "env",
    "gym_env",
    "hops",
    "move_of",
    "read_pdn",
]

_MAX_CHUNK = 2**31


@overload
def read_pdn(
    source: "str | os.PathLike[str] | IO[bytes] | IO[str] | Iterable[Game]",
    *,
    rules: Rules | None = None,
    chunk_size: int = 16_384,
    on_skip: "Callable[[Game, DraughtsError], object] | None" = None,
    details: Literal[False] = False,
) -> Iterator[Samples]: ...
@overload
def read_pdn(
    source: "str | os.PathLike[str] | IO[bytes] | IO[str] | Iterable[Game]",
    *,
    rules: Rules | None = None,
    chunk_size: int = 16_384,
    on_skip: "Callable[[Game, DraughtsError], object] | None" = None,
    details: Literal[True],
) -> Iterator[DetailedSamples]: ...
@overload
def read_pdn(
    source: "str | os.PathLike[str] | IO[bytes] | IO[str] | Iterable[Game]",
    *,
    rules: Rules | None = None,
    chunk_size: int = 16_384,
    on_skip: "Callable[[Game, DraughtsError], object] | None" = None,
    details: bool,
) -> Iterator[Samples | DetailedSamples]: ...
def read_pdn(
    source: "str | os.PathLike[str] | IO[bytes] | IO[str] | Iterable[Game]",
    *,
    rules: Rules | None = None,
    chunk_size: int = 16_384,
    on_skip: "Callable[[Game, DraughtsError], object] | None" = None,
    details: bool = False,
) -> Iterator[Samples | DetailedSamples]:
    """Yield the main lines of games, or of what :func:`~draughts_core.pdn.read` takes, in chunks.

    :param rules: the rules of the games to take, and of those that name none. By default they
        are the first game's.
    :param chunk_size: the rows in each chunk but the last.
    :param on_skip: is told each game that is broken or has other rules, and why. Without it, one
        warning at the end counts them.
    :param details: yields :class:`DetailedSamples` in place of :class:`Samples`, which adds each
        row's legal actions and its game.
    """
    from draughts_core.ml._archive import chunks
    from draughts_core.pdn._io import games_from

    require_type("rules", rules, Rules, type(None))
    size = as_int("chunk_size", chunk_size, 1, _MAX_CHUNK)
    details = as_bool("details", details)
    found = chunks(games_from(source, rules), rules, size, on_skip, with_masks=details)
    return found if details else map(_without_details, found)


def _without_details(chunk: DetailedSamples) -> Samples:
    return Samples(chunk.observations, chunk.actions, chunk.results)


def env(
    rules: Rules | str = ENGLISH, *, render_mode: str | None = None, board_info: bool = True
) -> "AECEnv[str, Any, int]":
    """Return a PettingZoo AEC environment, in which ``player_0`` opens.

    An agent acts once for each hop, so several times running in a multiple capture. An illegal
    action raises :class:`~.IllegalMoveError`.

    :param rules: a rule set, or its name.
    :param render_mode: ``"ansi"``, ``"human"`` or ``"rgb_array"``.
    :param board_info: whether each agent's info has the ``"board"``. Leave it out for tools that
        turn infos into tensors.
    """
    with from_extra("ml.env"):
        from draughts_core.ml._pettingzoo import make_env
    return make_env(rules, render_mode, as_bool("board_info", board_info))


def gym_env(
    rules: Rules | str = ENGLISH,
    *,
    opponent: "Level | str | int | Callable[[Board], Move | str | Iterable[int]] | None" = None,
    color: Color | str | None = None,
    render_mode: str | None = None,
) -> "SoloEnv":
    """Return a Gymnasium environment in which the agent plays one side.

    An illegal action loses the game, as Gymnasium's tools try actions with no mask. The mask is
    ``info["action_mask"]``, and also what the environment's ``action_masks()`` returns.

    :param rules: a rule set, or its name.
    :param opponent: ``"random"``, a level of the coach, a strength from 1 to 20, or a function from
        board to move. By default it is the easy level.
    :param color: the agent's side. By default each game draws it by lot.
    :param render_mode: as for :func:`env`.
    """
    with from_extra("ml.gym_env"):
        from draughts_core.ml._gymnasium import SoloEnv
    return SoloEnv(rules, opponent, color, render_mode)


_register(gym_env)
