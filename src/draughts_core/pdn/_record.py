"""A game as data: what the parser makes, and what replay and the writer work on."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import Notation
from draughts_core._core.rules import Rules
from draughts_core.pdn._diagnostics import Code, Diagnostic, Finding, PdnError
from draughts_core.pdn._node import Line
from draughts_core.pdn._tags import Tags


class Excerpt(NamedTuple):
    """One game's text, and its place in the file."""

    text: str | None  # None for a game past the size limit
    number: int
    line: int
    column: int
    #: What decoding found here. It says each thing once for a file.
    findings: tuple[Finding, ...] = ()
    #: Whether the file's encoding has been guessed, here or earlier.
    is_guessed: bool = False
    file: str | None = None

    def diagnose(self, findings: Iterable[Finding]) -> Iterator[Diagnostic]:
        """Give findings, which are in the order of the text, their game and their place."""
        text, number, line, column, _, _, file = self
        at = 0
        for finding in findings:
            code, passed = finding.code, (text or "")[at : finding.offset]
            line += passed.count("\n")
            column = len(passed) - passed.rfind("\n") if "\n" in passed else column + len(passed)
            at = finding.offset
            joint = ", " if finding.message.startswith("move ") else ": "
            yield Diagnostic(
                *(code.severity, code.label, f"game {number}{joint}{finding.message}"),
                *(number, line, column),
                ply=finding.ply,
                fen=finding.board.fen() if finding.board else None,
                suggestion=finding.suggestion,
                file=file,
            )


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


class RuleHints(NamedTuple):
    """What a game's own text tells of its rules. The kernel fills the fields in this order."""

    game_type: str
    variant: str
    house_rules: str
    fen: str
    #: The first move's square, or NO_MOVE or LETTERED.
    opening: int
    #: The largest square number among its moves.
    largest: int


class Header(NamedTuple):
    """What is checked of a scanned game beside its moves. The kernel fills it in this order."""

    result: str
    date: str
    ply_count: str
    terminator: str
    #: These two are offsets in the game's text.
    tags_end: int
    first_move: int


class Doubt(NamedTuple):
    """A finding about the choice of rules. It stands at a tag, or else at the first move."""

    code: Code
    message: str
    tag: str = ""


class RuleChoice(NamedTuple):
    """The rules that a game is read under, if there are any."""

    rules: Rules | None
    doubts: tuple[Doubt, ...] = ()
    #: Whether a tag or the caller gave them.
    is_stated: bool = True
    #: Whether the game's own text speaks against them, so that they must not be written into it.
    is_disputed: bool = False
    algebraic: bool | None = None  # as the GameType tag asks

    @property
    def notation(self) -> Notation:
        """The notation that the game is to be written in."""
        assert self.rules is not None
        return compiled(self.rules).notation_in(self.algebraic)


class Examined(NamedTuple):
    """What one replay of a main line gave, for the writer's use too."""

    mainline: Line
    findings: list[Finding]
    #: The line as PDN 3.0 spells it, or None if some of it cannot be played.
    spelled: Line | None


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
    choice: RuleChoice = RuleChoice(None)
    examined: Examined | None = None

    def known(self) -> Examined | None:
        """Return what a replay gave, unless the moves have been edited since."""
        return self.examined if self.examined and self.examined.mainline is self.mainline else None

    def tag_offset(self, name: str) -> int:
        """Return where a tag stands in the text."""
        return self.source.tag_offsets.get(name, 0)

    def doubts(self) -> list[Finding]:
        """Return what is doubtful about the choice of rules, each in its place."""
        first = self.source.layout.offset(0) if self.mainline else self.tag_offset("FEN")
        return [
            Finding(code, message, self.tag_offset(tag) if tag else first)
            for code, message, tag in self.choice.doubts
        ]

    def error(self, finding: Finding) -> PdnError:
        """Turn a finding into an exception."""
        (diagnostic,) = self.source.excerpt.diagnose([finding])
        place = f"{diagnostic.file}, " if diagnostic.file else ""
        place += f"line {diagnostic.line}, column {diagnostic.column}: "
        return PdnError(("" if self.source is BUILT else place) + diagnostic.message, diagnostic)


_CODES = {code.label: code for code in Code}


def save(record: Record) -> dict[str, Any]:
    """Take a record apart."""
    choice = record.choice
    return {
        "tags": tuple(record.tags.items()),
        "comments": record.comments,
        "mainline": record.mainline,
        "asides": record.asides,
        "retagged": record.retagged,
        "source": None if record.source is BUILT else _save_source(record.source),
        "choice": (choice.rules, [(d.code.label, *d[1:]) for d in choice.doubts], *choice[2:]),
    }


def load(data: dict[str, Any]) -> Record:
    """Put a record together again. Its choice of rules is left out where none was stored."""
    source = BUILT if data["source"] is None else _load_source(data["source"])
    parts = data["comments"], data["mainline"], data["asides"]
    rules, doubts, *rest = data.get("choice", (None, ()))
    choice = RuleChoice(
        rules, tuple(Doubt(_CODES[label], *parts) for label, *parts in doubts), *rest
    )
    return Record(Tags(data["tags"]), *parts, source, data["retagged"], choice)


def _save_source(source: Source) -> dict[str, Any]:
    return {
        "text": source.excerpt.text,
        "place": (source.excerpt.number, source.excerpt.line, source.excerpt.column),
        "file": (source.excerpt.is_guessed, source.excerpt.file),
        "findings": [(f.code.label, f.message, f.offset) for f in source.findings],
        "fatal": source.findings.index(source.fatal) if source.fatal else None,
        "layout": _save_layout(source.layout),
        "tag_offsets": source.tag_offsets,
        "terminator": (source.terminator, source.terminator_offset),
    }


def _load_source(data: dict[str, Any]) -> Source:
    findings = [Finding(_CODES[label], text, offset) for label, text, offset in data["findings"]]
    is_guessed, file = data.get("file", (False, None))
    return Source(
        Excerpt(data["text"], *data["place"])._replace(is_guessed=is_guessed, file=file),
        findings,
        None if data["fatal"] is None else findings[data["fatal"]],
        _load_layout(data["layout"]),
        data["tag_offsets"],
        *data["terminator"],
    )


def _save_layout(layout: Layout) -> tuple[Any, ...]:
    inner = {index: list(map(_save_layout, lines)) for index, lines in layout.variations.items()}
    return layout.offsets, inner


def _load_layout(data: tuple[Any, ...]) -> Layout:
    offsets, inner = data
    return Layout(
        offsets, {index: list(map(_load_layout, lines)) for index, lines in inner.items()}
    )
