"""Cutting a stream of text into games, while holding little more than one of them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from draughts_core._api.backend import scan_game
from draughts_core.pdn import _grammar as g
from draughts_core.pdn._decode import Piece
from draughts_core.pdn._diagnostics import Code, Finding, PdnError, no_game
from draughts_core.pdn._lexer import MARGIN, Scanner, next_game
from draughts_core.pdn._parser import parse
from draughts_core.pdn._record import Excerpt, Header, Record, RuleChoice, RuleHints
from draughts_core.pdn._tags import DECIDED, Tags, says_nothing, standard_result

LEAST_READ = 1 << 16
_BLANKS = re.compile(f"{g.BLANK}*+")


class Window:
    """Some text, a place in it, and that place's line and column in the file."""

    def __init__(self, pieces: Iterator[Piece], file: str | None) -> None:
        self._pieces = self._until_damage(pieces)
        self.file = file
        #: What cut the file short. It is raised after the games before it.
        self.error: PdnError | None = None
        self.text = ""
        self.at = 0
        self.line = self.column = 1
        self.games = 0
        #: Whether the file ends with this text.
        self.final = False
        #: What decoding found ahead, with offsets in the text.
        self.findings: list[Finding] = []
        self.is_guessed = False

    def _until_damage(self, pieces: Iterator[Piece]) -> Iterator[Piece]:
        try:
            yield from pieces
        except PdnError as error:
            self.error = error

    def read_more(self) -> None:
        """Double the text ahead, so that scanning it again costs linear time in all."""
        parts = [self.text[self.at :]]
        size = len(parts[0])
        wanted = min(max(2 * size, LEAST_READ), g.MAX_GAME_SIZE + LEAST_READ)
        self.findings = [f._replace(offset=f.offset - self.at) for f in self.findings]
        for piece in self._pieces:
            if isinstance(piece, Finding):
                self.findings.append(piece._replace(offset=size))
                self.is_guessed |= piece.code is Code.GUESSED_ENCODING
                continue
            parts.append(piece)
            size += len(piece)
            if size >= wanted:
                break
        else:
            self.final = True
        self.text, self.at = "".join(parts), 0

    def advance(self, to: int) -> None:
        """Let go of the text before an offset."""
        if lines := self.text.count("\n", self.at, to):
            self.line += lines
            self.column = to - self.text.rfind("\n", self.at, to)
        else:
            self.column += to - self.at - self.text.count("\ufeff", self.at, to)
        self.at = to

    def find_text(self) -> bool:
        """Pass the blanks, and tell whether anything follows."""
        while True:
            self.advance(blanks.end() if (blanks := _BLANKS.match(self.text, self.at)) else self.at)
            if self.at < len(self.text) or self.final:
                return self.at < len(self.text)
            self.read_more()

    def take(self, end: int) -> Excerpt:
        """Cut the next game out."""
        self.games += 1
        is_last = self.final and end == len(self.text)
        count = sum(finding.offset <= end or is_last for finding in self.findings)
        findings = [f._replace(offset=max(f.offset - self.at, 0)) for f in self.findings[:count]]
        del self.findings[:count]
        place = self.games, self.line, self.column
        excerpt = Excerpt(
            self.text[self.at : end], *place, tuple(findings), self.is_guessed, self.file
        )
        self.advance(end)
        return excerpt


_TAG = re.compile(r'\[(\w+) +"([^"]*)"\]')


class _Scan(NamedTuple):
    """The kernel's account of one game."""

    end: int
    #: The offset, line and column of the next game.
    following: int
    line: int
    column: int
    hints: RuleHints
    header: Header
    packed_moves: bytes


class PlainGame:
    """What the kernel saw in a game's text."""

    __slots__ = ("_parsed", "_place", "choice", "clues", "facts", "record", "tags", "text", "words")

    #: Set once the rules are chosen.
    choice: RuleChoice
    _parsed: Record

    def __init__(
        self,
        text: str,
        place: tuple[int, int, int, bool, str | None],
        clues: RuleHints,
        facts: tuple[str, str, str, str, int, int],
        words: bytes,
    ) -> None:
        self.text, self._place, self.clues = text, place, clues
        #: The Result, Date and PlyCount, the terminator, and where the tags end and moves begin.
        self.facts = facts
        #: The moves and variations, in the form that the kernel replays.
        self.words = words
        #: These two are made, under the chosen rules, when somebody asks.
        self.tags: Tags | None = None
        self.record: Record | None = None

    @property
    def excerpt(self) -> Excerpt:
        """The text, with its place in the file."""
        number, line, column, is_guessed, file = self._place
        return Excerpt(self.text, number, line, column, (), is_guessed, file)

    def result(self) -> str:
        """Return the result that the tag or else the terminator gives, as PDN spells it."""
        result, _, _, terminator, _, _ = self.facts
        if result in DECIDED:
            return result
        return standard_result(terminator if says_nothing(result) else result) or ""

    def written_tags(self) -> tuple[Tags, bool]:
        """Return the tags as the parser does, and whether the Result is the terminator's."""
        result, _, _, terminator, tags_end, _ = self.facts
        pairs = _TAG.findall(self.text, 0, tags_end)
        if is_added := terminator != "*" and says_nothing(result):
            pairs.append(("Result", standard_result(terminator)))
        return Tags(pairs), is_added

    def parsed(self) -> Record:
        """Return the game as the Python reader reads it, before its rules are chosen."""
        if not hasattr(self, "_parsed"):
            self._parsed = read_alone(self.excerpt)
        return self._parsed


def plain_games(window: Window) -> Iterator[PlainGame]:
    """Yield the games at a window's place, up to the first that is not plain."""
    text, at, final, is_guessed = window.text, window.at, window.final, window.is_guessed
    number, line, column, file = window.games, window.line, window.column, window.file
    stop = window.findings[0].offset if window.findings else len(text) + 1
    while (
        outline := scan_game(text, at, final, line, column, _Scan, RuleHints, Header)
    ) and outline[0] < stop:
        end, following, next_line, next_column, clues, facts, words = outline
        number += 1
        yield PlainGame(text[at:end], (number, line, column, is_guessed, file), clues, facts, words)
        at, line, column = following, next_line, next_column
    window.at, window.games, window.line, window.column = at, number, line, column


def read_game(window: Window) -> Record:
    """Read the game at a window's place. Text with no game in it raises :class:`PdnError`."""
    scanner, start = _scan(window), window.at
    if scanner.tokens and scanner.tokens[-1].end - start > g.MAX_GAME_SIZE:
        del scanner
        window.games += 1
        excerpt = Excerpt(None, window.games, window.line, window.column, file=window.file)
        _skip_to_next_game(window)
        return parse(excerpt, [], start)
    if not scanner.has_game and not window.games and window.final:
        raise window.error or no_game("the text has no tag and no move")
    return parse(window.take(scanner.end), scanner.tokens, start)


def read_alone(excerpt: Excerpt) -> Record:
    """Read a game that has been cut out already."""
    return parse(excerpt, Scanner(excerpt.text or "", 0, final=True).tokens, 0)


def _scan(window: Window) -> Scanner:
    """Scan the next game, with enough text ahead to be sure of it."""
    while True:
        scanner = Scanner(window.text, window.at, final=window.final)
        full = len(window.text) - window.at > g.MAX_GAME_SIZE + MARGIN
        if window.final or full or scanner.reach < len(window.text) - MARGIN:
            return scanner
        window.read_more()


def _skip_to_next_game(window: Window) -> None:
    window.advance(window.at + g.MAX_GAME_SIZE - MARGIN)
    start = window.at + MARGIN - 8  # the limit may fall within the terminator
    while (found := next_game(window.text, start)) is None and not window.final:
        window.advance(max(window.at, len(window.text) - MARGIN))
        window.read_more()
        start = 100  # what stands before a tag tells whether it opens a game
    window.advance(len(window.text) if found is None else found)


#: A game as it was read. Its rules are still to be chosen.
Read = PlainGame | Record


def split(pieces: Iterator[Piece], file: str | None) -> Iterator[Read]:
    """Yield each game of a text. Text with no game in it raises :class:`PdnError`."""
    window = Window(pieces, file)
    while window.find_text():
        yield from plain_games(window)
        if not window.final and len(window.text) - window.at < LEAST_READ // 2:
            window.read_more()  # the game may only have been cut short
        elif window.at < len(window.text):
            # This takes longer to load than a plain file takes to read.
            yield read_game(window)
    if window.error:
        raise window.error
