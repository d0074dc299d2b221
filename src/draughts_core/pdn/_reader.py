"""The part of a file that is in memory."""

import re
from collections.abc import Iterator

from draughts_core.pdn import _grammar as g
from draughts_core.pdn._decode import Piece
from draughts_core.pdn._diagnostics import Code, Finding, PdnError
from draughts_core.pdn._record import Excerpt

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
