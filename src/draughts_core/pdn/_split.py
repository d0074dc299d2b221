"""Cutting a stream of text into games, while holding little more than one of them."""

from collections.abc import Iterator

from draughts_core.pdn._decode import Piece
from draughts_core.pdn._reader import LEAST_READ, Window
from draughts_core.pdn._record import Record
from draughts_core.pdn._scanned import PlainGame, plain_games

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
            from draughts_core.pdn._python_reader import read_game

            yield read_game(window)
    if window.error:
        raise window.error
