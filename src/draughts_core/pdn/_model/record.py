"""A game as data: what the parser makes, and what replay and the writer work on."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from draughts_core.pdn._model.diagnostics import Diagnostic, Finding, PdnError
from draughts_core.pdn._model.node import Line
from draughts_core.pdn._model.tags import Tags


class Excerpt(NamedTuple):
    """One game's text, and its place in the file."""

    text: str | None  # None for a game past the size limit
    number: int
    line: int
    column: int
    guessed_encoding: str = ""  # set on the first game that needed the guess
    guess_offset: int = 0


class Layout(NamedTuple):
    """Where the nodes of a line stand in the text. Nodes are shared, so they cannot know."""

    offsets: list[int]
    variations: dict[int, list["Layout"]]

    def offset(self, index: int) -> int:
        """Return a node's offset; a game that a program built has none."""
        return self.offsets[index] if self.offsets else 0

    def variation(self, index: int, number: int) -> "Layout":
        """Return the layout of one of a node's variations."""
        return self.variations[index][number] if self.offsets else self


class Source(NamedTuple):
    """The text that a game was read from, and what the parser noticed in it."""

    excerpt: Excerpt
    findings: list[Finding]
    #: The fault that makes it unsafe to replay anything.
    fatal: Finding | None
    layout: Layout
    tag_offsets: Mapping[str, int]
    terminator: str | None
    terminator_offset: int


BUILT = Source(Excerpt("", 1, 1, 1), [], None, Layout([], {}), {}, "*", 0)


class Record(NamedTuple):
    """The parts of a game."""

    tags: Tags
    comments: tuple[str, ...]
    mainline: Line
    #: Line comments and text that was passed over, up to the first move.
    asides: tuple[str, ...] = ()
    source: Source = BUILT
    #: Whether the tags are no longer those of the source.
    retagged: bool = False

    def tag_offset(self, name: str) -> int:
        """Return where a tag stands in the text."""
        return self.source.tag_offsets.get(name, 0)

    def diagnose(self, findings: Iterable[Finding]) -> Iterator[Diagnostic]:
        """Give findings, which are in the order of the text, their game and their place."""
        text, number, line, column, *_ = self.source.excerpt
        at = 0
        for code, message, offset, _ in findings:
            passed = (text or "")[at:offset]
            line += passed.count("\n")
            column = len(passed) - passed.rfind("\n") if "\n" in passed else column + len(passed)
            at = offset
            joint = ", " if re.match(r"move \d", message) else ": "
            message = f"game {number}{joint}{message}"
            yield Diagnostic(code.severity, code.label, message, number, line, column)

    def error(self, finding: Finding) -> PdnError:
        """Turn a finding into an exception."""
        (diagnostic,) = self.diagnose([finding])
        place = f"line {diagnostic.line}, column {diagnostic.column}: "
        return PdnError(("" if self.source is BUILT else place) + diagnostic.message, diagnostic)
