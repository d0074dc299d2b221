"""A game as data: what the parser makes, and what replay and the writer work on."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, Protocol

from draughts_core.pdn._decode import Recoding
from draughts_core.pdn._diagnostics import Code, Diagnostic, Finding, PdnError
from draughts_core.pdn._node import Line
from draughts_core.pdn._rule_tags import (
    NO_RULES,
    Company,
    RuleChoice,
    RuleHints,
    completed_tags,
    hints_of,
)
from draughts_core.pdn._tags import Names, Tags


class SourceText(NamedTuple):
    """One game's text, and its place in the file."""

    text: str | None  # None for a game past the size limit
    number: int
    line: int
    column: int
    file: str | None = None
    #: Set once the file's encoding is in doubt, here or earlier.
    recoding: Recoding | None = None

    @property
    def place(self) -> str:
        """Where the game is, for a message about all of it."""
        return f"{self.file}:{self.line}: game {self.number}"

    def diagnose(self, findings: Iterable[Finding]) -> Iterator[Diagnostic]:
        """Give findings, which are in the order of the text, their game and their place."""
        line, column, at = self.line, self.column, 0
        for finding in findings:
            passed = (self.text or "")[at : finding.offset]
            line += passed.count("\n")
            column = len(passed) - passed.rfind("\n") if "\n" in passed else column + len(passed)
            at = finding.offset
            move = f", move {finding.move_number}" if finding.move_number else ""
            yield Diagnostic(
                finding.code.severity,
                finding.code.label,
                f"game {self.number}{move}: {finding.message}",
                self.number,
                line,
                column,
                ply=finding.ply,
                fen=finding.board.fen() if finding.board else None,
                suggestion=finding.suggestion,
                file=self.file,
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


class Syntax(NamedTuple):
    """What the parser noticed in a game's text."""

    findings: list[Finding]
    #: The fault that makes it unsafe to replay anything.
    fatal: Finding | None
    layout: Layout
    tag_offsets: Mapping[str, int]
    terminator: str | None
    terminator_offset: int


#: These two are those of a game that a program built.
NO_SOURCE = SourceText("", 1, 1, 1)
NO_SYNTAX = Syntax([], None, Layout([], {}), {}, "*", 0)


class Header(NamedTuple):
    """What is checked of a scanned game beside its moves. The kernel fills it in this order."""

    result: str
    date: str
    ply_count: str
    terminator: str
    #: These two are offsets in the game's text.
    tags_end: int
    first_move: int


class Scan(NamedTuple):
    """The kernel's account of a game that is plainly well formed. It fills it in this order."""

    end: int
    #: The offset, line and column of the next game.
    following: int
    line: int
    column: int
    hints: RuleHints
    header: Header
    #: The moves and variations, in the form that the kernel replays.
    packed_moves: bytes


class GameData(Protocol):
    """A game behind the public class: a :class:`Record`, or a scan that is parsed when asked."""

    @property
    def source(self) -> SourceText:
        """The text that it was read from."""

    @property
    def scan(self) -> Scan | None:
        """What lets the kernel replay it, if anything."""

    @property
    def record(self) -> "Record":
        """The whole tree."""

    @property
    def tags(self) -> Tags:
        """The tags, with those that the reader adds."""

    @property
    def names(self) -> Names:
        """The tags that name the players."""

    @property
    def asides(self) -> tuple[str, ...]:
        """Line comments and text that was passed over, up to the first move."""

    @property
    def result(self) -> str:
        """The Result tag, or else the terminator, spelled as PDN does."""

    @property
    def terminator(self) -> str | None:
        """The game's last word, if that is a result or a star."""

    @property
    def hints(self) -> RuleHints:
        """What it tells of its rules, before the reader adds to its tags."""

    @property
    def choice(self) -> RuleChoice:
        """The rules that it is read under."""

    def with_rules(self, choice: RuleChoice) -> "GameData":
        """Return a game that was just read, under its rules and with the tags that name them."""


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
    asides: tuple[str, ...] = ()
    source: SourceText = NO_SOURCE
    syntax: Syntax = NO_SYNTAX
    #: Whether the tags are no longer those of the source.
    retagged: bool = False
    choice: RuleChoice = NO_RULES
    examined: Examined | None = None

    @property
    def scan(self) -> None:
        """The kernel never replays a record."""

    @property
    def record(self) -> "Record":
        """This record."""
        return self

    @property
    def names(self) -> Names:
        """See :class:`GameData`."""
        given = self.tags.given
        return given("White"), given("Black"), given("P1"), given("P2")

    @property
    def result(self) -> str:
        """The parser has put the terminator's result into the tags."""
        return self.tags.given("Result")

    @property
    def terminator(self) -> str | None:
        """See :class:`GameData`."""
        return self.syntax.terminator

    @property
    def hints(self) -> RuleHints:
        """See :class:`GameData`."""
        hints = hints_of(self.tags, self.mainline)
        is_added = self.is_as_read and "GameType" not in self.syntax.tag_offsets
        if hints.game_type and is_added:
            return hints_of(self.tags.changed({"GameType": None}), self.mainline)
        return hints

    @property
    def is_as_read(self) -> bool:
        """Whether its text still says all that it does."""
        return self.source is not NO_SOURCE and not self.retagged

    def with_rules(self, choice: RuleChoice) -> "Record":
        """See :class:`GameData`."""
        result_is_added = "Result" not in self.syntax.tag_offsets
        tags = completed_tags(self.tags, self.hints, choice, result_is_added=result_is_added)
        return self._replace(tags=tags, choice=choice)

    def known(self) -> Examined | None:
        """Return what a replay gave, unless the moves have been edited since."""
        return self.examined if self.examined and self.examined.mainline is self.mainline else None

    def placed(self, findings: Iterable[Finding]) -> list[Finding]:
        """Give findings the offset of their tag, or with none that of the first move."""
        offsets = self.syntax.tag_offsets
        first = self.syntax.layout.offset(0) if self.mainline else offsets.get("FEN", 0)
        return [f._replace(offset=offsets.get(f.tag, 0) if f.tag else first) for f in findings]

    def error(self, finding: Finding) -> PdnError:
        """Turn a finding into an exception."""
        (diagnostic,) = self.source.diagnose([finding])
        if self.source is NO_SOURCE:
            return PdnError(diagnostic.message, diagnostic)
        file = f"{diagnostic.file}, " if diagnostic.file else ""
        place = f"{file}line {diagnostic.line}, column {diagnostic.column}"
        return PdnError(f"{place}: {diagnostic.message}", diagnostic)


def company_of(record: Record) -> Company:
    """A set-up that a program made may end up in any file, where no move tells its rules."""
    is_new_set_up = record.tags.given("FEN") and not record.is_as_read
    return Company.MIXED if is_new_set_up else Company.NONE


# A pickle holds plain data, since it must not name a private class.
_CODES = {code.label: code for code in Code}


def record_to_data(record: Record) -> dict[str, Any]:
    """Take a record apart."""
    rules, findings, *rest = record.choice
    return {
        "tags": tuple(record.tags.items()),
        "comments": record.comments,
        "mainline": record.mainline,
        "asides": record.asides,
        "retagged": record.retagged,
        "source": None if record.source is NO_SOURCE else _save_source(record),
        "choice": (rules, [(f.code.label, f.message, f.tag) for f in findings], *rest),
    }


def record_from_data(data: dict[str, Any]) -> Record:
    """Put a record together again. Its choice of rules is left out where none was stored."""
    source, syntax = _load_source(data["source"]) if data["source"] else (NO_SOURCE, NO_SYNTAX)
    rules, stored, *rest = data.get("choice", (None, ()))
    findings = tuple(Finding(_CODES[label], message, tag=tag) for label, message, tag in stored)
    parts = Tags(data["tags"]), data["comments"], data["mainline"], data["asides"]
    return Record(*parts, source, syntax, data["retagged"], RuleChoice(rules, findings, *rest))


def _save_source(record: Record) -> dict[str, Any]:
    source, syntax = record.source, record.syntax
    return {
        "text": source.text,
        "place": (source.number, source.line, source.column),
        "file": (source.recoding is not None, source.file),
        "recoding": tuple(source.recoding or ()),
        "findings": [(f.code.label, f.message, f.offset) for f in syntax.findings],
        "fatal": syntax.findings.index(syntax.fatal) if syntax.fatal else None,
        "layout": _save_layout(syntax.layout),
        "tag_offsets": syntax.tag_offsets,
        "terminator": (syntax.terminator, syntax.terminator_offset),
    }


def _load_source(data: dict[str, Any]) -> tuple[SourceText, Syntax]:
    is_recoded, file = data.get("file", (False, None))
    recoding = Recoding(*data.get("recoding", (None, False))) if is_recoded else None
    number, line, column = data["place"]
    findings = [Finding(_CODES[label], text, offset) for label, text, offset in data["findings"]]
    fatal = None if data["fatal"] is None else findings[data["fatal"]]
    layout = _load_layout(data["layout"])
    syntax = Syntax(findings, fatal, layout, data["tag_offsets"], *data["terminator"])
    return SourceText(data["text"], number, line, column, file, recoding), syntax


def _save_layout(layout: Layout) -> tuple[Any, ...]:
    inner = {index: list(map(_save_layout, lines)) for index, lines in layout.variations.items()}
    return layout.offsets, inner


def _load_layout(data: tuple[Any, ...]) -> Layout:
    offsets, inner = data
    return Layout(
        offsets, {index: list(map(_load_layout, lines)) for index, lines in inner.items()}
    )
