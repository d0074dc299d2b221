"""One move of a record, with its annotations."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from attrs import field, frozen

from draughts_core._base.errors import as_int, require_type, require_version
from draughts_core._base.wording import quoted
from draughts_core._core.errors import NotationError
from draughts_core._core.move import Move
from draughts_core.pdn import _grammar as g
from draughts_core.pdn._diagnostics import PdnError, exported

_PICKLE_VERSION = 1
COMMAND = r'\[%(\w++)((?:[^\[\]"]|"[^"]*+")*+)\]'
_TIME = r"(?:([0-9]{1,4}):)?([0-9]{1,4}):([0-9]{1,2}(?:\.[0-9]+)?)"
_FIELDS = (
    "text",
    "comments",
    "nags",
    "variations",
    "strength",
    "starting_comments",
    "line_comments",
)

NAG_OF_STRENGTH = {"!": 1, "?": 2, "!!": 3, "??": 4, "!?": 5, "?!": 6}
#: The letters of a node's order: what followed its move in the text.
COMMENT, VARIATION, LINE_COMMENT = "c", "v", "a"

Line: TypeAlias = tuple["Node", ...]
#: For each move of a line: its text; and the seconds left after it, unless no move has them.
Texts: TypeAlias = tuple[str, ...]
Clocks: TypeAlias = Sequence[float | None]


@exported
@frozen(init=False, repr=False)
class Node:
    """A move as it is written, and what is said about it.

    Build one to annotate a game: ``Node("11-15", comments=["Old Faithful"], nags=[1])``.
    A variation is a sequence of nodes, moves or texts.

    Attributes:
        text: The move, or a set-up command such as ``/FEN "B:W18:B14"/``.
        comments: The comments after the move.
        nags: The numeric annotation glyphs, such as 1 for ``$1``. A strength mark's glyph is
            included.
        variations: The lines that could have been played instead of this move.
        strength: The strength mark, such as ``!?`` or ``(!)``, or an empty string.
        starting_comments: The comments before the move. Only the first move of a variation has
            them.
    """

    text: str
    comments: tuple[str, ...]
    nags: tuple[int, ...]
    variations: tuple[tuple["Node", ...], ...]
    strength: str
    starting_comments: tuple[str, ...]
    # Line comments and text that was passed over, and the order that the writer keeps.
    _line_comments: tuple[str, ...] = field(eq=False)
    _order: str = field(eq=False)
    _nesting: int = field(eq=False)

    def __init__(
        self,
        text: Move | str,
        *,
        comments: Iterable[str] = (),
        nags: Iterable[int] = (),
        variations: Iterable[Iterable["Node | Move | str"]] = (),
        strength: str = "",
        starting_comments: Iterable[str] = (),
    ) -> None:
        require_type("text", text, Move, str)
        if not re.fullmatch(f"{g.MOVE}|{g.SET_UP}", str(text)):
            raise NotationError(f"{quoted(text)} is neither a move nor a set-up command")
        require_type("strength", strength, str)
        if strength and not re.fullmatch(g.STRENGTH, strength):
            raise PdnError(f"{quoted(strength)} is not a strength mark, such as ! or ?!")
        nags = tuple([as_int("a NAG", nag, 0, 999) for nag in nags])
        lines = tuple(as_line("a variation", line) for line in several("variations", variations))
        if not all(lines):
            raise PdnError("a variation needs at least one move")
        before = as_comments("starting_comments", starting_comments)
        _fill(self, str(text), as_comments("comments", comments), nags, lines, strength, before)
        if self._nesting > g.MAX_NESTING:
            raise PdnError(f"variations nest at most {g.MAX_NESTING} deep")

    def replace(
        self,
        *,
        text: Move | str | None = None,
        comments: Iterable[str] | None = None,
        nags: Iterable[int] | None = None,
        variations: Iterable[Iterable["Node | Move | str"]] | None = None,
        strength: str | None = None,
        starting_comments: Iterable[str] | None = None,
    ) -> "Node":
        """Return this node with some parts replaced. Its ``%`` lines stay with it."""
        given = {name: value for name, value in locals().items() if value is not None}
        del given["self"]
        checked = Node(**{"text": "11-15", **given})
        parts = {name: getattr(checked, name) for name in given}
        if strength is not None and nags is None:  # the old mark's glyph goes with it
            parts["nags"] = tuple(n for n in self.nags if n != NAG_OF_STRENGTH.get(self.strength))
        return changed(self, **parts)

    def commands(self) -> dict[str, str]:
        """Return the text of each command in the comments, such as ``[%clk 0:09:00]``, by name."""
        found = re.findall(COMMAND, " ".join(self.comments))
        return {name: value.strip() for name, value in found}

    def clock(self) -> float | None:
        """Return the seconds left to the player who made this move, if a command gives them."""
        commands = self.commands()
        # Of two times, the one with a small letter is the clock that has just been stopped.
        times = " ".join(commands.get(name, "") for name in ("clk", "clock"))
        time = re.search(rf"(?<!\S)[wb]?{_TIME}(?!\S)", times)
        if time is None:
            return None
        seconds = 3600 * int(time[1] or 0) + 60 * int(time[2]) + float(time[3])
        exact = re.fullmatch("[0-9]{1,11}", commands.get("clkms", ""))
        # Another program may have changed the one that it knows.
        return int(exact[0]) / 1000 if exact and int(exact[0]) // 1000 == seconds else seconds

    def __repr__(self) -> str:
        notes = {"comments": self.comments, "nags": self.nags, "variations": self.variations}
        counts = "".join(f" {name}={len(values)}" for name, values in notes.items() if values)
        return f"<Node {self.text}{self.strength}{counts}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Node._restore, (_PICKLE_VERSION, *_parts(self))

    @classmethod
    def _restore(cls, version: int, *data: Any) -> "Node":
        require_version("pickled node", version, _PICKLE_VERSION)
        return make_node(*data)

    def __deepcopy__(self, _memo: object) -> "Node":
        return self


def _fill(
    node: Node,
    text: str,
    comments: tuple[str, ...] = (),
    nags: tuple[int, ...] = (),
    variations: tuple[Line, ...] = (),
    strength: str = "",
    starting_comments: tuple[str, ...] = (),
    line_comments: tuple[str, ...] = (),
    order: str = "",
) -> Node:
    if (nag := NAG_OF_STRENGTH.get(strength)) and nag not in nags:
        nags = (nag, *nags)
    order = order or COMMENT * len(comments) + VARIATION * len(variations)
    nesting = max((inner._nesting + 1 for line in variations for inner in line), default=0)
    node.__attrs_init__(
        text, comments, nags, variations, strength, starting_comments, line_comments, order, nesting
    )
    return node


def _parts(node: Node) -> tuple[Any, ...]:
    public = node.text, node.comments, node.nags, node.variations, node.strength
    return *public, node.starting_comments, node._line_comments, node._order


def make_node(*parts: Any) -> Node:
    """Build a node from parts that are known to be sound, in the order of its fields."""
    return _fill(object.__new__(Node), *parts)


@functools.lru_cache(maxsize=4096)
def bare_node(text: str) -> Node:
    """Return the node of a sound move with no annotation, which any game may share."""
    return make_node(text)


def changed(node: Node, **parts: Any) -> Node:
    """Return a node with some sound parts replaced. An empty variation goes, and its place too."""
    new = dict(zip(_FIELDS, _parts(node), strict=False)) | parts
    left = {
        COMMENT: list(new["comments"]),
        VARIATION: list(new["variations"]),
        LINE_COMMENT: list(new["line_comments"]),
    }
    order = [kind for kind in node._order if left[kind] and left[kind].pop(0) != ()]
    order += [kind for kind, rest in left.items() for _ in rest]
    new["variations"] = tuple(filter(None, new["variations"]))
    return make_node(*new.values(), "".join(order))


def without(node: Node, *, comments: Sequence[str] = (), variations: Sequence[Line] = ()) -> Node:
    """Return a node without some of its own comments and variations. The rest keep their order."""
    gone = {id(part) for part in (*comments, *variations)}
    kept = [(kind, part) for kind, part in annotations_of(node) if id(part) not in gone]
    parts = {
        kind: tuple(part for each, part in kept if each == kind) for kind in (COMMENT, VARIATION)
    }
    text, _, nags, _, strength, before, line_comments, _ = _parts(node)
    order = "".join(kind for kind, _ in kept)
    return make_node(
        text, parts[COMMENT], nags, parts[VARIATION], strength, before, line_comments, order
    )


def rewritten(node: Node, text: str, variations: tuple[Line, ...]) -> Node:
    """Return a node with its move and its variations spelled another way."""
    if text == node.text and not variations:
        return node
    _, comments, nags, _, *rest = _parts(node)
    return make_node(text, comments, nags, variations, *rest)


def annotations_of(node: Node) -> list[tuple[str, Any]]:
    """Return what follows a move in the text, each with its kind, in the order that it was read."""
    if not node._order:
        return []
    of_kind: dict[str, Iterator[Any]] = {
        COMMENT: iter(node.comments),
        VARIATION: iter(node.variations),
        LINE_COMMENT: iter(node._line_comments),
    }
    return [(kind, next(of_kind[kind])) for kind in node._order]


def line_comments_of(node: Node) -> tuple[str, ...]:
    """Return the ``%`` lines that follow a move."""
    return node._line_comments


def node_at(line: Line, path: tuple[int, ...]) -> Node:
    """Return the node at a path that is known to exist."""
    node = line[path[0]]
    return node_at(node.variations[path[1]], path[2:]) if path[1:] else node


def clock_comment(seconds: float) -> str:
    """Write a time. PDN's ``clk`` has whole seconds, so our ``clkms`` follows where they differ."""
    milliseconds = round(seconds * 1000)
    whole = milliseconds // 1000
    standard = f"[%clk {whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}]"
    return f"{standard} [%clkms {milliseconds}]" if milliseconds % 1000 else standard


def with_clocks(line: Line, clocks: Clocks) -> Line:
    """Give moves that have no annotation their times."""
    return tuple(
        node if seconds is None else make_node(node.text, (clock_comment(seconds),))
        for node, seconds in itertools.zip_longest(line, clocks)
    )


def set_up_fen(node: Node) -> str | None:
    """Return the FEN of a set-up command, or None for a move."""
    match = re.match(g.SET_UP, node.text) if node.text[0] == "/" else None
    return match["fen"] if match else None


def as_comments(name: str, comments: Iterable[str]) -> tuple[str, ...]:
    """Check a user's comments."""
    texts = several(name, comments)
    for text in texts:
        require_type("a comment", text, str)
    return texts


def as_line(name: str, moves: Iterable[Node | Move | str]) -> Line:
    """Check a user's line of moves."""
    line = tuple(move if isinstance(move, Node) else Node(move) for move in several(name, moves))
    if any(node.starting_comments for node in line[1:]):
        raise PdnError("only the first move of a variation can have starting_comments")
    return line


def several(name: str, values: Iterable[Any]) -> tuple[Any, ...]:
    """Collect a user's values. One string would fall apart into its letters, so it is refused."""
    if type(values) in (tuple, list):
        return tuple(values)
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list or a tuple, not {type(values).__name__}")
    return tuple(values)
