"""Cutting a stream of text into games, while holding little more than one of them.

The kernel scans the games that are plainly well formed, and the lexer and the parser take all
others. Those two take longer to load than a clean file takes to read, so they load on demand.
"""

import functools
import re
from collections.abc import Iterable, Iterator

from draughts_core._api.backend import scan_game
from draughts_core.pdn import _grammar as g
from draughts_core.pdn._decode import Decoder
from draughts_core.pdn._diagnostics import UNDECODED_BYTES, Finding, no_game
from draughts_core.pdn._record import NO_SYNTAX, GameData, Header, Record, Scan, SourceText
from draughts_core.pdn._results import results_agree
from draughts_core.pdn._rule_tags import NO_RULES, RuleChoice, RuleHints, completed_tags
from draughts_core.pdn._tags import DECIDED, Names, Tags, is_placeholder, standard_result

_LEAST_READ = 1 << 16
_BLANKS = re.compile(f"{g.BLANK}*+")
_SCANNED_TAG = re.compile(r'\[(\w+) +"([^"]*)"\]')
_SCANNED_NAME = re.compile(r'\[((?ai:white|black|p1|p2)) +"([^"]*)"\]')
_NAME_PLACES = {"white": 0, "black": 1, "p1": 2, "p2": 3}
_MORE_THAN_MOVES = re.compile(r"[^0-9a-zA-Z \n\r\t.*/:-]")
#: The scanner leaves a game to the parser if a tag's name stands between two of these blanks.
_TAGS_TO_PARSE = f" {' '.join(g.TAG_SYNONYMS)} ".encode()


def split(decoder: Decoder, file: str | None) -> Iterator[GameData]:
    """Yield each game of a text. Text with no game in it raises :class:`PdnError`."""
    window = _Window(decoder, file)
    while window.find_text():
        yield from window.scanned_games()
        if not window.final and len(window.text) - window.at < _LEAST_READ // 2:
            window.read_more()  # the game may only have been cut short
        elif window.at < len(window.text):
            yield window.parse_game()
    if decoder.error:
        raise decoder.error


class ScannedGame:
    """A game that the kernel has scanned. It is a :class:`GameData` with no tree until asked."""

    line_comments: tuple[str, ...] = ()
    other_results: tuple[str, ...] = ()
    syntax = NO_SYNTAX

    def __init__(self, source: SourceText, scan: Scan, choice: RuleChoice) -> None:
        self.source = source
        self.scan = scan
        self.hints, self.header = scan.hints, scan.header
        self.choice = choice

    @functools.cached_property
    def record(self) -> Record:
        """The game as the parser reads it."""
        from draughts_core.pdn._parser import parse_alone

        return parse_alone(self.source).with_rules(self.choice)

    @functools.cached_property
    def tags(self) -> Tags:
        """The tags that the record would have."""
        header = self.header
        pairs = _SCANNED_TAG.findall(self.source.text or "", 0, header.tags_end)
        is_added = header.terminator != "*" and is_placeholder(header.result)
        if is_added:
            pairs.append(("Result", header.terminator))
        return completed_tags(Tags(pairs), self.hints, self.choice, result_is_added=is_added)

    @property
    def names(self) -> Names:
        """The players alone, since to build all the tags takes as long as to replay the game."""
        names = ["", "", "", ""]
        text, end = self.source.text or "", self.header.tags_end
        for tag, value in _SCANNED_NAME.findall(text, 0, end):
            if not is_placeholder(value):
                names[_NAME_PLACES[tag.lower()]] = value.strip()
        white, black, first, second = names
        return white, black, first, second

    @property
    def fen(self) -> str:
        return self.hints.fen

    @property
    def is_bare(self) -> bool:
        return not _MORE_THAN_MOVES.search(self.source.text or "", self.header.tags_end)

    @property
    def result(self) -> str:
        header = self.header
        if header.result in DECIDED:
            return header.result
        written = header.terminator if is_placeholder(header.result) else header.result
        return standard_result(written) or written.strip()

    @property
    def terminator(self) -> str | None:
        return self.header.terminator

    def with_rules(self, choice: RuleChoice) -> "ScannedGame":
        return ScannedGame(self.source, self.scan, choice)

    def placed(self, findings: Iterable[Finding]) -> list[Finding]:
        findings = list(findings)
        if not self.scan.packed_moves or any(finding.tag for finding in findings):
            return self.record.placed(findings)
        return [finding._replace(offset=self.header.first_move) for finding in findings]


class _Window:
    """The text that is in memory, a place in it, and that place's line and column in the file."""

    def __init__(self, decoder: Decoder, file: str | None) -> None:
        self._decoder = decoder
        self._pieces = iter(decoder)
        self._file = file
        self.text = ""
        self.at = 0
        self._line = self._column = 1
        self._games = 0
        #: Whether the file ends with this text.
        self.final = False
        self._findings: list[Finding] = []  # what decoding found ahead, with offsets in the text

    def read_more(self) -> None:
        """Double the text ahead, so that scanning it again costs linear time in all."""
        parts = [self.text[self.at :]]
        size = len(parts[0])
        wanted = min(max(2 * size, _LEAST_READ), g.MAX_GAME_SIZE + _LEAST_READ)
        self._findings = [f._replace(offset=f.offset - self.at) for f in self._findings]
        for piece in self._pieces:
            if isinstance(piece, Finding):
                self._findings.append(piece._replace(offset=size))
                continue
            parts.append(piece)
            size += len(piece)
            if size >= wanted:
                break
        else:
            self.final = True
        self.text, self.at = "".join(parts), 0

    def _advance(self, to: int) -> None:
        if lines := self.text.count("\n", self.at, to):
            self._line += lines
            self._column = to - self.text.rfind("\n", self.at, to)
        else:
            self._column += to - self.at - self.text.count("\ufeff", self.at, to)
        self.at = to

    def find_text(self) -> bool:
        """Pass the blanks, and tell whether anything follows."""
        while True:
            if blanks := _BLANKS.match(self.text, self.at):
                self._advance(blanks.end())
            if self.at < len(self.text) or self.final:
                return self.at < len(self.text)
            self.read_more()

    def scanned_games(self) -> Iterator[ScannedGame]:
        """Yield the games from here on, up to the first that the kernel leaves to the parser."""
        text, final, file, recoding = self.text, self.final, self._file, self._decoder.recoding
        at, number, line, column = self.at, self._games, self._line, self._column
        stop = self._findings[0].offset if self._findings else len(text) + 1
        while scan := scan_game(
            text, at, final, line, column, Scan, RuleHints, Header, _TAGS_TO_PARSE
        ):
            tagged, _, _, terminator, _, _ = scan.header
            if scan.end >= stop or (tagged != terminator and not results_agree(tagged, terminator)):
                break
            number += 1
            source = SourceText(text[at : scan.end], number, line, column, file, recoding)
            yield ScannedGame(source, scan, NO_RULES)
            at, line, column = scan.following, scan.line, scan.column
        self.at, self._games, self._line, self._column = at, number, line, column

    def parse_game(self) -> Record:
        """Read the game that stands here. Text with no game in it raises :class:`PdnError`."""
        from draughts_core.pdn._boundaries import MARGIN
        from draughts_core.pdn._lexer import Lexer
        from draughts_core.pdn._parser import parse

        while True:  # until there is enough text ahead to be sure of the game's end
            lexer = Lexer(self.text, self.at, final=self.final)
            is_full = len(self.text) - self.at > g.MAX_GAME_SIZE + MARGIN
            if self.final or is_full or lexer.reach < len(self.text) - MARGIN:
                break
            del lexer
            self.read_more()
        start, end = self.at, lexer.end
        self._games += 1
        place = self._games, self._line, self._column, self._file, self._decoder.recoding
        if lexer.tokens and lexer.tokens[-1].end - start > g.MAX_GAME_SIZE:
            del lexer
            self._skip_to_next_game()
            return parse(SourceText(None, *place), [], start)
        if not lexer.has_game and self._games == 1 and self.final:
            is_garbled = re.search(g.UNDECODED, self.text)
            cause = UNDECODED_BYTES if is_garbled else "the text has no tag and no move"
            raise self._decoder.error or no_game(cause)
        is_last = self.final and end == len(self.text)
        count = sum(finding.offset <= end or is_last for finding in self._findings)
        findings = [f._replace(offset=max(f.offset - start, 0)) for f in self._findings[:count]]
        del self._findings[:count]
        self._advance(end)
        return parse(SourceText(self.text[start:end], *place), lexer.tokens, start, findings)

    def _skip_to_next_game(self) -> None:
        from draughts_core.pdn._boundaries import MARGIN, next_game

        self._advance(self.at + g.MAX_GAME_SIZE - MARGIN)
        start = self.at + MARGIN - 8  # the limit may fall within the terminator
        while (found := next_game(self.text, start)) is None and not self.final:
            self._advance(max(self.at, len(self.text) - MARGIN))
            self.read_more()
            start = 100  # what stands before a tag tells whether it opens a game
        self._advance(len(self.text) if found is None else found)
