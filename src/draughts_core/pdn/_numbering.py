"""What move numbers tell. They never decide a move, but they show where some were left out."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_NUMBER_AHEAD = r"(?<![0-9x:-])([0-9]{1,4}) ?\.(\s*+\.\.++)?\s*+\Z"
_LONGEST_NUMBER = 16
_WIDEST_LAST_JUMP = 8  # plies; with no number to bear it out, a wider one is a slip


class Jump(NamedTuple):
    """A place from which on the numbers are out of step with the moves."""

    #: The first node whose number shows it.
    node: int
    before: int
    after: int
    #: The plies that the numbers call for and the text lacks; negative if it has too many.
    missing: int

    def __str__(self) -> str:
        if self.after > self.before + 1:
            return f"the numbers jump from {self.before} to {self.after}, so moves are missing"
        if self.missing > 0:
            return f"a move is missing before number {self.after}"
        return f"by the numbers, move {self.before} is written twice or in part twice"


class _Numbered(NamedTuple):
    node: int
    number: int
    #: How far the number is ahead of the node's place, in plies.
    lead: int


def _numbered(text: str, offsets: Sequence[int], nodes: Iterable[int]) -> Iterator[_Numbered]:
    for node in nodes:
        start = max(offsets[node] - _LONGEST_NUMBER, 0)
        if found := re.compile(_NUMBER_AHEAD).search(text, start, offsets[node]):
            number = int(found[1])
            yield _Numbered(node, number, 2 * number + bool(found[2]) - node)


def runs_ahead(text: str, offsets: Sequence[int]) -> bool:
    """Tell quickly whether a line's last number is too high for its first."""
    nodes = range(len(offsets))
    first = next(_numbered(text, offsets, nodes[:3]), None)
    last = next(_numbered(text, offsets, nodes[:-4:-1]), None)
    return bool(first and last and last.lead > first.lead + 1)


def has_numbers(text: str, offsets: Sequence[int]) -> bool:
    """Tell whether a line is numbered up to its end."""
    return any(_numbered(text, offsets, range(len(offsets))[-3:]))


def jumps(text: str, offsets: Sequence[int]) -> list[Jump]:
    """Return the jumps of a line. A number that is wrong on its own is none."""
    numbered = list(_numbered(text, offsets, range(len(offsets))))
    in_step = sum(one.lead == other.lead for one, other in itertools.pairwise(numbered))
    if 2 * in_step + 2 < len(numbered):
        return []  # these numbers count something else
    found = []
    trusted = numbered[0] if numbered else None
    for index, this in enumerate(numbered):
        assert trusted is not None
        missing = this.lead - trusted.lead
        if index + 1 < len(numbered):
            is_confirmed = numbered[index + 1].lead == this.lead
        else:
            is_confirmed = abs(missing) <= _WIDEST_LAST_JUMP
        if missing and not is_confirmed:
            continue
        # The second player may open a set-up, and each hop of a capture may have its own number.
        between = text[offsets[trusted.node] : offsets[this.node]]
        is_written = re.search(rf"(?<![0-9x:-]){this.number - 1} ?\.", between)
        is_excused = (missing == 1 and this.node == 1) or (missing > 0 and is_written)
        if missing and not is_excused and "/" not in between:
            found.append(Jump(this.node, trusted.number, this.number, missing))
        trusted = this
    return found
