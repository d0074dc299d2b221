"""King runs at the end of a FEN, as lidraughts writes them.

``+0+346`` is Black's run and then White's, each a count and the king's square in two digits.
"""

import re
from collections.abc import Mapping

from draughts_core._base.wording import quoted
from draughts_core._core.errors import FenError
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core._core.state import RUNS, Runs, State, by_side

_ORDER = (Color.BLACK, Color.WHITE)
_RUN = r"\+(?:0(?:[0-9]{2})?|([1-9])([0-9]{2}))"


def write_runs(rules: Rules, state: State) -> str:
    """Write both sides' runs."""
    geometry, text = rules._geometry, ""
    for color in _ORDER:
        pieces = by_side(state)[geometry.colors.index(color)]
        runs = [f"{n}{geometry.square_of[king]:02}" for king, n in state[RUNS] if king & pieces]
        text += f"+{runs[0] if runs else 0}"
    return text


def read_runs(rules: Rules, text: str, pieces: Mapping[Color, int], kings: int) -> Runs:
    """Read both sides' runs. That of a side with no man means nothing, and is dropped."""
    if not (match := re.fullmatch(_RUN * 2, text)):
        raise FenError(f"{quoted(text)} is not each side's king run, as +0+346 is")
    longest, runs = rules._movement.longest_king_run, []
    for color, (steps, square) in zip(_ORDER, (match.group(1, 2), match.group(3, 4)), strict=True):
        if steps and not longest:
            raise FenError(f"it has a king run, {text}, and {rules._title} counts none")
        if steps and int(steps) > longest:
            raise FenError(f"{color}'s king has a run of {steps}, and {longest} is the most")
        if steps and pieces[color] & ~kings:
            if not (king := rules._geometry.bit_of.get(int(square), 0) & pieces[color] & kings):
                raise FenError(f"{color}'s run is by a king on {int(square)}, but none is there")
            runs.append((king, int(steps)))
    return tuple(sorted(runs))
