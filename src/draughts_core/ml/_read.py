"""Recorded games as arrays."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import IO, TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from draughts_core import DraughtsError, Rules
from draughts_core._base.errors import as_int, require_type
from draughts_core._base.public import exported_from

if TYPE_CHECKING:
    from draughts_core.pdn import Game

_LARGEST_CHUNK = 2**31


@exported_from("draughts_core.ml")
class Samples(NamedTuple):
    """A row for each hop of some games, in their order."""

    #: The planes before the hop.
    observations: NDArray[np.uint8]
    #: The hop that was played.
    actions: NDArray[np.int64]
    #: How the game ended for the side that played it: 1, 0 or -1, or NaN if that is not clear.
    results: NDArray[np.float32]


def read_pdn(
    source: "str | os.PathLike[str] | IO[bytes] | IO[str] | Iterable[Game]",
    *,
    rules: Rules | None = None,
    chunk_size: int = 16_384,
    on_skip: "Callable[[Game, DraughtsError], object] | None" = None,
) -> Iterator[Samples]:
    """Yield the main lines of games, or of what :func:`~draughts_core.pdn.read` takes, in chunks.

    :param rules: the rules of the games to take, and of those that name none. By default they
        are the first game's.
    :param chunk_size: the rows in each chunk but the last.
    :param on_skip: is told each game that is broken or has other rules, and why. Without it, one
        warning at the end counts them.
    """
    from draughts_core.ml._rows import chunks  # pdn loads only for those who read it
    from draughts_core.pdn._io import games_from

    require_type("rules", rules, Rules, type(None))
    size = as_int("chunk_size", chunk_size, 1, _LARGEST_CHUNK)
    return map(Samples._make, chunks(games_from(source, rules), rules, size, on_skip))
