"""Calls that a user's type checker must accept. mypy reads this, and nothing runs it."""

from typing import assert_type

import numpy as np
from numpy.typing import NDArray

from draughts_core import Outcome, ml

env = ml.gym_env("russian", opponent=7)
assert_type(env.action_masks(), NDArray[np.bool_])
env.step(env.action_masks().argmax())

assert_type(ml.Batch.concatenate([ml.Batch(1)]).outcomes(), tuple[Outcome | None, ...])
assert_type(next(ml.read_pdn("games.pdn")), ml.Samples)
assert_type(next(ml.read_pdn("games.pdn", details=True)), ml.DetailedSamples)
assert_type(next(ml.read_pdn("games.pdn", details=True)).masks, NDArray[np.bool_])
assert_type(next(ml.read_pdn("games.pdn", details=True)).games, NDArray[np.int64])
