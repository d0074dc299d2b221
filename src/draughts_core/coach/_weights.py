"""The files of learnt weights, and which evaluation a rule set gets.

A file is a line that names the format, a line of JSON, and then a zlib stream. That holds the low
byte of every weight and then the high one, each weight in 16 bits with its sign as the lowest.
Version 1 has no network.
"""

import functools
import json
import sys
import zlib
from array import array
from importlib import resources

from draughts_core import Board, DraughtsError, Rules
from draughts_core._base.errors import damaged, require_saved
from draughts_core._core.board import state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.options import CHANGING_PLAY
from draughts_core.coach._evaluation import Evaluation, general_weights, layout_of, waiting_weights

SUFFIX = ".weights"

_MAGIC = b"draughts_core weights\n"
_VERSION = 2
_KEYS = ("version", "rules", "count", "made_by")
_FEW_PIECES = 4


def evaluation_at(board: Board) -> Evaluation:
    """Return the evaluation for a search from a board."""
    own, enemy, kings, _, _ = state_of(board)
    rules = board.rules
    is_small_ending = own & kings and enemy & kings and (own | enemy).bit_count() <= _FEW_PIECES
    if is_small_ending and not (rules.flying_kings or rules.giveaway):
        return _waiting_evaluation(rules)
    return evaluation_for(rules)


@functools.lru_cache(16)
def _waiting_evaluation(rules: Rules) -> Evaluation:
    return Evaluation(rules, waiting_weights(rules))


@functools.lru_cache(16)
def evaluation_for(rules: Rules) -> Evaluation:
    """Return the learnt evaluation if the pieces move as in a game that has one, or the general."""
    parts = compiled(rules)
    file = resources.files("draughts_core.coach") / "weights" / f"{parts.base}{SUFFIX}"
    if CHANGING_PLAY.isdisjoint(parts.house_rules) and file.is_file():
        return Evaluation(rules, read_weights(file.read_bytes(), rules))
    return Evaluation(rules, general_weights(rules))


def write_weights(weights: "array[int]", rules: Rules, made_by: str) -> bytes:
    """Return the bytes of a file."""
    facts = dict(zip(_KEYS, (_VERSION, compiled(rules).base, len(weights), made_by), strict=True))
    folded = [2 * weight if weight >= 0 else -2 * weight - 1 for weight in weights]
    planes = bytes(number & 0xFF for number in folded) + bytes(number >> 8 for number in folded)
    return _MAGIC + json.dumps(facts).encode() + b"\n" + zlib.compress(planes, 9)


def read_weights(data: bytes, rules: Rules) -> "array[int]":
    """Check a file against the rules, and return its weights. zlib has a checksum of its own."""
    name, layout = compiled(rules).base, layout_of(rules)
    what = f"file of weights for {name}"
    header, _, packed = data.removeprefix(_MAGIC).partition(b"\n")
    try:
        if not data.startswith(_MAGIC):
            raise ValueError("it does not begin as one does")
        facts = json.loads(header)
        is_first = isinstance(facts, dict) and facts.get("version") == 1
        require_saved(what, facts, 1 if is_first else _VERSION, _KEYS)
        count = 2 * layout.size
        if facts["count"] != count:
            count += layout.network_size
        if (facts["rules"], facts["count"]) != (name, count):
            raise ValueError("it was made for other rules")
        stream = zlib.decompressobj()
        planes = stream.decompress(packed, 2 * count + 1)
        if len(planes) != 2 * count or not stream.eof or stream.unused_data:
            raise ValueError("it has the wrong length")
    except DraughtsError:
        raise
    except (ValueError, TypeError, RecursionError, zlib.error) as cause:
        raise damaged(what, cause) from None
    folded = bytearray(2 * count)
    folded[::2], folded[1::2] = planes[:count], planes[count:]
    # All are unfolded at once, as one number, since the first search waits for this.
    number = int.from_bytes(folded, "little")
    signs = number & int.from_bytes(b"\1\0" * count, "little")
    weights = array(
        "h", ((number ^ signs) >> 1 ^ signs * 0xFFFF).to_bytes(2 * count, sys.byteorder)
    )
    return weights if sys.byteorder == "little" else weights[::-1]
