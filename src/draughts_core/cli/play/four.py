"""The dialogue of a game of four in a row."""

import re

from draughts_core import DraughtsError, four_in_a_row
from draughts_core.cli._terminal import say

_HELP = "Type a column from 1 to 7, or undo, rematch or quit. Four in a line wins."


def play_four_in_a_row() -> None:
    """Go on until the players quit."""
    boards = [four_in_a_row.Board()]
    say(f"{_HELP}\n\n{boards[-1]}")
    while True:
        over = four_in_a_row.outcome(boards[-1])
        word = input("> " if over else f"{boards[-1].turn}> ").strip().lower()
        if word in ("quit", "q", "exit"):
            return
        if word == "undo":
            boards = boards[:-1] or boards
        elif word == "rematch":
            boards = boards[:1]
        elif re.fullmatch("[0-9]{1,9}", word):
            try:
                boards.append(four_in_a_row.apply(boards[-1], int(word)))
            except DraughtsError as error:
                say(f"{error}.")
                continue
        else:
            say(_HELP)
            continue
        say(f"\n{boards[-1]}")
        if outcome := four_in_a_row.outcome(boards[-1]):
            say(f"{outcome}. Type rematch, undo or quit.")
