"""Games as arrays, for programs that learn."""

from draughts_core._base.errors import from_extra

with from_extra("ml", "draughts_core.ml"):
    from draughts_core.ml._archive import Samples, read_pdn
    from draughts_core.ml._batch import Batch
    from draughts_core.ml._boards import actions_of, encode, hops, move_of
    from draughts_core.ml._environments import env, gym_env

__all__ = [
    "Batch",
    "Samples",
    "actions_of",
    "encode",
    "env",
    "gym_env",
    "hops",
    "move_of",
    "read_pdn",
]
