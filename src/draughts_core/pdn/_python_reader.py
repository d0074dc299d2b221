"""The Python reader, which reads any game. The kernel's is held to it by the tests."""

from draughts_core.pdn import _grammar as g
from draughts_core.pdn._diagnostics import no_game
from draughts_core.pdn._endings import MARGIN, next_game
from draughts_core.pdn._lexer import Scanner
from draughts_core.pdn._parser import parse
from draughts_core.pdn._reader import Window
from draughts_core.pdn._record import Excerpt, Record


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
