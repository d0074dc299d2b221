"""Growing one line of moves, token by token."""

import functools
import operator
import re

from attrs import Factory, define

from draughts_core._base.wording import CAPTURE_SIGNS
from draughts_core._core.move_text import square_names
from draughts_core._core.notation import FILE
from draughts_core.pdn._node import ASIDE, COMMENT, VARIATION, Line, Node, make_node
from draughts_core.pdn._record import Layout

_LONGEST_MOVE = 150  # in characters
_LONGEST_STEP = 6  # in square numbers, on most boards


@define
class Notes:
    """The annotations of one move, or those that come before the first."""

    comments: list[str] = Factory(list)
    nags: list[int] = Factory(list)
    variations: list[Line] = Factory(list)
    strength: str = ""
    asides: list[str] = Factory(list)
    order: list[str] = Factory(list)

    def add_comment(self, text: str) -> None:
        """Add a comment."""
        self.comments.append(text)
        self.order.append(COMMENT)

    def add_aside(self, text: str) -> None:
        """Add what will be written as line comments."""
        for line in text.split("\n"):
            self.asides.append(line.rstrip())
            self.order.append(ASIDE)

    def add_variation(self, line: Line) -> None:
        """Add a variation."""
        self.variations.append(line)
        self.order.append(VARIATION)


@functools.lru_cache(maxsize=4096)
def _ends(text: str) -> tuple[Node, str, str | None]:
    """Return a move's shared node, its first square, and its last if another hop could follow."""
    first, *_, last = square_names(text)
    if first.isdigit():
        far = abs(int(first) - int(last)) > _LONGEST_STEP
    else:
        far = abs(ord(first[0]) - ord(last[0])) > 1
    may_jump = far or any(sign in text for sign in CAPTURE_SIGNS)
    return make_node(text), first, last if may_jump else None


class LineBuilder:
    """The main line or a variation, while it is being read."""

    def __init__(self, offset: int) -> None:
        self.offset = offset
        self.layout = Layout([], {})
        self.damaged = False
        #: What came before the first move.
        self.opening = Notes()
        #: Variations that came before the first move, which they are alternatives to.
        self.early: list[LineBuilder] = []
        self.nodes: list[Node] = []
        self._notes: dict[int, Notes] = {}
        self._landing: str | None = None

    @property
    def notes(self) -> Notes:
        """The annotations of the latest move."""
        if not self.nodes:
            return self.opening
        return self._notes.setdefault(len(self.nodes) - 1, Notes())

    def add_moves(self, texts: list[str], offsets: list[int]) -> None:
        """Add several moves: in one go, unless some are hops of one capture."""
        nodes, origins, landings = zip(*map(_ends, texts), strict=True)
        if any(map(operator.eq, origins, (self._landing, *landings))):
            for text, offset in zip(texts, offsets, strict=True):
                self.add_move(text, offset)
        else:
            self.nodes += nodes
            self.layout.offsets.extend(offsets)
            self._landing = landings[-1]

    def add_move(self, text: str, offset: int) -> None:
        """Add a move, or the next hop of the one before."""
        node, origin, landing = _ends(text)
        if origin == self._landing and len(self.nodes[-1].text + text) < _LONGEST_MOVE:
            # The opponent has no piece where a capture just landed, so this is the same move.
            hops = re.sub(f"^{FILE}?[0-9]+", "", text)
            self.nodes[-1] = make_node(self.nodes[-1].text + hops)
        else:
            self.nodes.append(node)
            self.layout.offsets.append(offset)
        self._landing = landing

    def add_other(self, text: str, offset: int) -> None:
        """Add a set-up command, or a word that was meant as a move."""
        self.nodes.append(make_node(text))
        self.layout.offsets.append(offset)
        self._landing = None

    def add_variation(self, variation: "LineBuilder") -> None:
        """Add an alternative to the latest move."""
        if not variation.nodes:  # it held comments or other variations alone
            for comment in variation.opening.comments:
                self.notes.add_comment(comment)
            for aside in variation.opening.asides:
                self.notes.add_aside(aside)
            for inner in variation.early:
                self.add_variation(inner)
        elif self.nodes:
            self._landing = None
            self._attach(len(self.nodes) - 1, variation)
        else:
            self.early.append(variation)

    def _attach(self, index: int, variation: "LineBuilder") -> None:
        line = variation.finish(is_variation=True)
        self._notes.setdefault(index, Notes()).add_variation(line)
        self.layout.variations.setdefault(index, []).append(variation.layout)

    def finish(self, *, is_variation: bool) -> Line:
        """Return the nodes."""
        for variation in self.early if self.nodes else ():
            self._attach(0, variation)
        opening = self.opening if is_variation else None
        if opening and opening.order:
            first = self._notes.setdefault(0, Notes())
            for aside in opening.asides:
                first.add_aside(aside)
        for index, notes in self._notes.items():
            self.nodes[index] = make_node(
                self.nodes[index].text,
                tuple(notes.comments),
                tuple(notes.nags),
                tuple(notes.variations),
                notes.strength,
                tuple(opening.comments) if opening and index == 0 else (),
                tuple(notes.asides),
                "".join(notes.order),
            )
        return tuple(self.nodes)
