"""Cutting a stream of text into games, while holding little more than one of them."""

import re
from collections.abc import Iterator

from draughts_core.pdn._model import grammar as g
from draughts_core.pdn._model.diagnostics import no_game
from draughts_core.pdn._model.record import Excerpt
from draughts_core.pdn._read.decode import Guess
from draughts_core.pdn._read.scanner import Scanner
from draughts_core.pdn._read.tokens import Token, skip_blanks

_MARGIN = 4096  # more than the scanner looks ahead without saying so
_LEAST_READ = 1 << 16
_NEXT_GAME = re.compile(
    rf"(?<=[^\s\]])\s*+(?={g.TAG_START})|(?<!\S){g.TERMINATOR}(?=\s++{g.FIRST_NUMBER})"
)


#: An excerpt, its tokens, and the offset that they count from.
Scanned = tuple[Excerpt, list[Token], int]


class _Window:
    """The part of a file that is in memory."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self.text = ""
        self.at = 0
        self.line = self.column = 1
        self.final = False
        self._guess = ""
        self._guess_at = 0

    def read_more(self) -> None:
        """Double the text ahead, so that scanning it again costs linear time in all."""
        parts = [self.text[self.at :]]
        size = len(parts[0])
        wanted = min(max(2 * size, _LEAST_READ), g.MAX_GAME_SIZE + _LEAST_READ)
        self._guess_at -= self.at
        for chunk in self._chunks:
            if isinstance(chunk, Guess):
                self._guess, self._guess_at = str(chunk), size
                continue
            parts.append(chunk)
            size += len(chunk)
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
            self.advance(skip_blanks(self.text, self.at))
            if self.at < len(self.text) or self.final:
                return self.at < len(self.text)
            self.read_more()

    def scan(self) -> Scanner:
        """Scan the next game, with enough text ahead to be sure of it."""
        while True:
            scanner = Scanner(self.text, self.at, final=self.final)
            full = len(self.text) - self.at > g.MAX_GAME_SIZE + _MARGIN
            if self.final or full or scanner.reach < len(self.text) - _MARGIN:
                return scanner
            self.read_more()

    def take(self, end: int, number: int) -> Excerpt:
        """Cut a game out."""
        excerpt = Excerpt(self.text[self.at : end], number, self.line, self.column)
        if self._guess and self._guess_at + 1 < end:
            offset = max(self._guess_at - self.at, 0)
            excerpt = excerpt._replace(guessed_encoding=self._guess, guess_offset=offset)
            self._guess = ""
        self.advance(end)
        return excerpt

    def skip_to_next_game(self) -> None:
        """Pass the rest of a game that is too large to keep."""
        self.advance(self.at + g.MAX_GAME_SIZE - _MARGIN)
        start = self.at + _MARGIN - 8  # the limit may fall within the terminator
        while not (found := _NEXT_GAME.search(self.text, start)) and not self.final:
            self.advance(max(self.at, len(self.text) - _MARGIN))
            self.read_more()
            start = 1
        self.advance(found.end() if found else len(self.text))


def split(chunks: Iterator[str]) -> Iterator[Scanned]:
    """Yield each game of a text. Text with no game in it raises :class:`PdnError`."""
    window, number = _Window(chunks), 0
    while window.find_text():
        number += 1
        scanner = window.scan()
        start = window.at
        if scanner.tokens and scanner.tokens[-1].end - start > g.MAX_GAME_SIZE:
            yield Excerpt(None, number, window.line, window.column), [], start
            window.skip_to_next_game()
        elif not scanner.has_game and number == 1 and window.final:
            raise no_game("the text has no tag and no move")
        else:
            yield window.take(scanner.end, number), scanner.tokens, start
