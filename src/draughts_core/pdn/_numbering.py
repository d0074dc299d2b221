"""Move numbers. They decide no move, but comments cite them, and they show what is missing."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from draughts_core._core.pieces import Color
from draughts_core.pdn._node import Line, set_up_fen

_NUMBER_AHEAD = (
    r"(?:(?<![0-9x:-])(?=[0-9]++ ?\.)|(?<!\S)(?<![x:-] ))"  # as in 41., or else in 41) and 41
    r"([0-9]{1,4})(?: ?\.(\s*+\.\.++)?|\)|\s)\s*+\Z"
)
_LONGEST_NUMBER = 16
_WIDEST_LAST_JUMP = 8  # plies; with no number to bear it out, a wider one is a slip

#: Where a main line's numbers are its own and not counted on: a node's index, and its ply count.
#: That count is 0 for ``1.``, 1 for ``1...`` and 2 for ``2.``
OwnNumbers: TypeAlias = tuple[tuple[int, int], ...]


class Jump(NamedTuple):
    """A place from which on the numbers are out of step with the moves."""

    #: The first node whose number shows it.
    node: int
    before: int
    after: int
    #: The plies that the numbers call for and the text lacks; negative if it has too many.
    missing: int
    #: The ply count that its number stands for.
    count_written: int

    @property
    def is_gap(self) -> bool:
        """Whether a whole number is left out."""
        return self.missing > 1 and self.after > self.before + 1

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

    def count_at(self, node: int) -> int:
        return self.lead + node - 2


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
            found.append(
                Jump(this.node, trusted.number, this.number, missing, this.count_at(this.node))
            )
        trusted = this
    return found


def numbers_in_step(text: str, offsets: Sequence[int], node: int) -> bool | None:
    """Tell whether the numbers from a node on continue those before it. None if there are none."""
    nodes = range(len(offsets))
    before = next(_numbered(text, offsets, reversed(nodes[max(node - 3, 0) : node])), None)
    after = next(_numbered(text, offsets, nodes[node : node + 2]), None)
    if not (before and after):
        return None
    return after.lead - before.lead in (0, -1)  # a reply's number may lack its dots


def count_after_set_up(text: str, offsets: Sequence[int], node: int) -> int | None:
    """Return the ply count that the numbers give to the first move after a set-up, if any."""
    nodes = range(len(offsets))[node : node + 6]
    numbered = list(_numbered(text, offsets, nodes))
    if not numbered:
        return None
    trusted, *later = numbered
    if later and all(each.lead == trusted.lead + 1 for each in later):
        trusted = later[0]  # the second player opened, and the number lacks its dots
    count = trusted.count_at(node)
    # A lone move 1 does not show how the numbers go on, so the side to move decides.
    return None if count < 0 or (count == 0 and len(nodes) == 1) else count


def ply_counts(
    line: Line, count: int, first_player: Color | None, own: OwnNumbers = ()
) -> Iterator[int]:
    """Yield the ply count that each node of a line is numbered by, given that of its start."""
    written = dict(own)
    for index, node in enumerate(line):
        count = written.get(index, count)
        yield count
        fen = set_up_fen(node)
        count = count + 1 if fen is None else count_at_fen(fen, count, first_player)


def count_at_fen(fen: str, count: int, first_player: Color | None) -> int:
    """Return the next ply count that suits a FEN: odd if the second player is to move."""
    is_second = first_player and fen.lstrip()[:1].upper() == first_player.opponent.name[0]
    return count + (count + bool(is_second)) % 2


def move_number(count: int) -> int:
    """Return the number of the move at a ply count."""
    return count // 2 + 1


def number_text(count: int) -> str:
    """Write the number of the move at a ply count, with its dots."""
    return f"{move_number(count)}{'...' if count % 2 else '.'}"
