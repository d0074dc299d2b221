"""Games that are plainly well formed. The kernel reads these, and no tree is built for them."""

import re
from collections.abc import Iterator

from draughts_core._api.backend import outline_game
from draughts_core.pdn._reader import Window
from draughts_core.pdn._record import Choice, Clues, Excerpt, Record
from draughts_core.pdn._results import DECIDED, standard_result
from draughts_core.pdn._tags import Tags, says_nothing

_TAG = re.compile(r'\[(\w+) +"([^"]*)"\]')


class PlainGame:
    """What the kernel saw in a game's text."""

    __slots__ = ("_parsed", "_place", "choice", "clues", "facts", "record", "tags", "text", "words")

    #: Set once the rules are chosen.
    choice: Choice
    _parsed: Record

    def __init__(
        self,
        text: str,
        place: tuple[int, int, int, bool, str | None],
        clues: Clues,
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
            from draughts_core.pdn._python_reader import read_alone

            self._parsed = read_alone(self.excerpt)
        return self._parsed


def plain_games(window: Window) -> Iterator[PlainGame]:
    """Yield the games at a window's place, up to the first that is not plain."""
    text, at, final, is_guessed = window.text, window.at, window.final, window.is_guessed
    number, line, column, file = window.games, window.line, window.column, window.file
    stop = window.findings[0].offset if window.findings else len(text) + 1
    while (outline := outline_game(text, at, final, line, column)) and outline[0] < stop:
        end, following, next_line, next_column, clues, facts, words = outline
        number += 1
        yield PlainGame(text[at:end], (number, line, column, is_guessed, file), clues, facts, words)
        at, line, column = following, next_line, next_column
    window.at, window.games, window.line, window.column = at, number, line, column
