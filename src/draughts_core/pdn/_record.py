"""A game as data: what the parser makes, and what replay and the writer work on."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from draughts_core.pdn._decode import Recoding
from draughts_core.pdn._diagnostics import Code, Diagnostic, Finding, PdnError
from draughts_core.pdn._grammar import RULE_TAGS
from draughts_core.pdn._node import Clocks, Line, Texts, bare_node, with_clocks
from draughts_core.pdn._numbering import OwnNumbers, count_at_fen, ply_counts
from draughts_core.pdn._results import Trial, results_agree, same_result
from draughts_core.pdn._rule_tags import (
    NO_RULES,
    RuleChoice,
    RuleHints,
    completed_tags,
    hints_of,
)
from draughts_core.pdn._tags import Names, Tags, standard_result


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
    """What the kernel picks out of a game's text, in the order in which it fills it."""

    result: str
    date: str
    ply_count: str
    terminator: str
    #: These two are offsets in a scanned game's text.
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
    """A game behind the public class: a :class:`Record`, or what builds one when asked."""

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
    def syntax(self) -> Syntax:
        """What the parser noticed. The kernel scans only games in which it would notice nothing."""

    @property
    def tags(self) -> Tags:
        """The tags, with those that the reader adds."""

    @property
    def names(self) -> Names:
        """The tags that name the players."""

    @property
    def header(self) -> Header:
        """The tags that every check of a game looks at, as they are written."""

    @property
    def fen(self) -> str:
        """The FEN tag."""

    @property
    def line_comments(self) -> tuple[str, ...]:
        """Line comments and text that was passed over, up to the first move."""

    @property
    def is_bare(self) -> bool:
        """Whether it surely has nothing below its tags but a main line of moves."""

    @property
    def result(self) -> str:
        """The Result tag, or else the terminator, spelled as PDN does."""

    @property
    def other_results(self) -> tuple[str, ...]:
        """The results elsewhere in its text that contradict that one."""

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

    def placed(self, findings: Iterable[Finding]) -> list[Finding]:
        """Give findings the offset of their tag, or with none that of the first move."""


class Check(NamedTuple):
    """What replaying a game found."""

    findings: Sequence[Finding]
    main_line: Trial

    @property
    def is_broken(self) -> bool:
        """Whether the game has an error."""
        return any(finding.is_error for finding in self.findings)


class CachedCheck(NamedTuple):
    """Any check of one main line, and that line as PDN 3.0 spells it if all of it can be played."""

    mainline: Line
    check: Check | None
    spelled: Line | None


class Record(NamedTuple):
    """The parts of a game. It is a :class:`GameData`."""

    tags: Tags
    comments: tuple[str, ...]
    mainline: Line
    line_comments: tuple[str, ...] = ()
    source: SourceText = NO_SOURCE
    syntax: Syntax = NO_SYNTAX
    #: Whether the tags are no longer those of the source.
    retagged: bool = False
    choice: RuleChoice = NO_RULES
    # The next three are written back, as they hold doubts and numbers that the rest does not.
    #: Tags that give a second value for a name.
    repeated_tags: tuple[tuple[str, str], ...] = ()
    #: A result that contradicts the Result tag, or else a star.
    last_word: str = "*"
    own_numbers: OwnNumbers = ()
    #: The hints of its source, once the reader has added to its tags.
    source_hints: RuleHints | None = None
    cached: CachedCheck | None = None

    @property
    def scan(self) -> None:
        return None

    @property
    def record(self) -> "Record":
        return self

    @property
    def names(self) -> Names:
        given = self.tags.given
        return given("White"), given("Black"), given("P1"), given("P2")

    @property
    def header(self) -> Header:
        given = self.tags.given
        return Header(
            given("Result"), given("Date"), given("PlyCount"), self.terminator or "", 0, 0
        )

    @property
    def fen(self) -> str:
        return self.tags.given("FEN")

    @property
    def is_bare(self) -> bool:
        return False

    @property
    def result(self) -> str:
        return self.tags.given("Result")  # the parser has put the terminator's result there

    @property
    def other_results(self) -> tuple[str, ...]:
        tagged = [value for name, value in self.repeated_tags if name == "Result"]
        if self.last_word != "*":
            tagged.append(self.last_word)
        results = (standard_result(value) or value for value in tagged)
        return tuple(result for result in results if not same_result(self.result, result))

    @property
    def terminator(self) -> str | None:
        return self.syntax.terminator

    @property
    def hints(self) -> RuleHints:
        if self.source_hints and self.is_as_read:
            return self.source_hints
        return hints_of(self.tags, self.mainline)

    @property
    def is_as_read(self) -> bool:
        """Whether its text still says all that it does."""
        return self.source is not NO_SOURCE and not self.retagged

    def with_rules(self, choice: RuleChoice) -> "Record":
        hints, result_is_added = self.hints, "Result" not in self.syntax.tag_offsets
        tags = completed_tags(self.tags, hints, choice, result_is_added=result_is_added)
        return self._replace(tags=tags, choice=choice, source_hints=hints)

    def with_tags(self, changes: Mapping[str, str | None]) -> "Record":
        """Return it with some tags set or removed, which settles any doubt about their values."""
        tags, names = self.tags.changed(changes), {name.lower() for name in changes}
        return self._replace(
            tags=tags,
            retagged=True,
            repeated_tags=tuple(tag for tag in self.repeated_tags if tag[0].lower() not in names),
            last_word="*" if "result" in names else self.last_word,
        )

    def valid_cache(self) -> CachedCheck | None:
        """Return what a replay gave, unless the moves have been edited since."""
        return self.cached if self.cached and self.cached.mainline is self.mainline else None

    def ply_counts(self) -> list[int]:
        """Return the ply count that each node of the main line is numbered by."""
        first_player = self.choice.rules.first_player if self.choice.rules else None
        start = count_at_fen(self.fen, 0, first_player)
        return list(ply_counts(self.mainline, start, first_player, self.own_numbers))

    def placed(self, findings: Iterable[Finding]) -> list[Finding]:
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


class PlayedGame:
    """Moves that were checked and spelled at once. It is a :class:`GameData`.

    Most such games are only written, so it has no tree until asked.
    """

    source, scan = NO_SOURCE, None
    line_comments: tuple[str, ...] = ()

    def __init__(
        self, tags: Tags, choice: RuleChoice, hints: RuleHints, texts: Texts, clocks: Clocks
    ) -> None:
        self.tags, self.choice, self.hints = tags, choice, hints
        self.texts, self.clocks = texts, clocks

    @functools.cached_property
    def record(self) -> Record:
        """The whole tree."""
        line = with_clocks(tuple(map(bare_node, self.texts)), self.clocks)
        return Record(self.tags, (), line, choice=self.choice, cached=CachedCheck(line, None, line))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.record, name)


# A pickle holds plain data, since it must not name a private class.
_CODES = {code.label: code for code in Code}


def record_to_data(record: Record) -> dict[str, Any]:
    """Take a record apart."""
    rules, findings, *rest = record.choice
    return {
        "tags": tuple(record.tags.items()),
        "comments": record.comments,
        "mainline": record.mainline,
        "asides": record.line_comments,
        "retagged": record.retagged,
        "source": None if record.source is NO_SOURCE else _save_source(record),
        "choice": (rules, [(f.code.label, f.message, f.tag) for f in findings], *rest),
        "repeated_tags": record.repeated_tags,
        "last_word": record.last_word,
        "own_numbers": record.own_numbers,
        "source_hints": record.source_hints and tuple(record.source_hints),
    }


def record_from_data(data: dict[str, Any]) -> Record:
    """Put a record together again. Its choice of rules is left out where none was stored."""
    source, syntax = _load_source(data["source"]) if data["source"] else (NO_SOURCE, NO_SYNTAX)
    rules, stored, *rest = data.get("choice", (None, ()))
    findings = tuple(Finding(_CODES[label], message, tag=tag) for label, message, tag in stored)
    parts = Tags(data["tags"]), data["comments"], data["mainline"], data["asides"]
    record = Record(*parts, source, syntax, data["retagged"], RuleChoice(rules, findings, *rest))
    if "last_word" not in data:
        return _migrated(record)
    return record._replace(
        repeated_tags=data["repeated_tags"],
        last_word=data["last_word"],
        own_numbers=data["own_numbers"],
        source_hints=data["source_hints"] and RuleHints(*data["source_hints"]),
    )


def _migrated(record: Record) -> Record:
    """Work out from the syntax what the first pickles did not hold."""
    terminator = record.terminator or "*"
    added = {name: None for name in RULE_TAGS if name not in record.syntax.tag_offsets}
    return record._replace(
        last_word="*" if results_agree(record.result, terminator) else terminator,
        source_hints=hints_of(record.tags.changed(added), record.mainline),
    )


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
