"""Results, and what the Result and Termination tags say of them."""

import contextlib
import enum
import functools
from typing import NamedTuple

from draughts_core._api.backend import outcome
from draughts_core._base.errors import DraughtsError
from draughts_core._core.board import Board
from draughts_core._core.compiled import compiled
from draughts_core._core.outcome import Outcome, Termination
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core.pdn._tags import (
    DECIDED,
    DRAW,
    FIRST_WINS,
    SECOND_WINS,
    is_placeholder,
    standard_result,
)


class Result(enum.IntEnum):
    """How a game ended for one side. Unless said otherwise, that is the side that moves first."""

    WIN, DRAW, LOSS = range(3)
    #: No result is given.
    UNFINISHED = 3
    #: The result is unreadable or contradicted.
    UNCLEAR = 4

    @property
    def is_known(self) -> bool:
        """Whether it is a win, a draw or a loss."""
        return self in _KNOWN

    def opposite(self) -> "Result":
        """Return it as the opponent sees it."""
        return _OPPOSITES[self]

    def winner(self, rules: Rules) -> Color | None:
        """Return the side that won, if either did."""
        if self is Result.WIN:
            return rules.first_player
        return rules.first_player.opponent if self is Result.LOSS else None


_KNOWN = (Result.WIN, Result.DRAW, Result.LOSS)
_OPPOSITES = (Result.LOSS, Result.DRAW, Result.WIN, Result.UNFINISHED, Result.UNCLEAR)


class Trial(NamedTuple):
    """How far a main line replays."""

    #: Whether it does so to its end.
    fits: bool
    plies: int
    #: The side that has then won on the board.
    winner: Color | None = None


_WRITTEN_RESULTS = {
    **dict.fromkeys(FIRST_WINS, Result.WIN),
    **dict.fromkeys(DRAW, Result.DRAW),
    **dict.fromkeys(SECOND_WINS, Result.LOSS),
    **dict.fromkeys(("", "*"), Result.UNFINISHED),
}


@functools.lru_cache(maxsize=256)
def read_result(text: str) -> Result:
    """Return what a result says that is spelled as PDN does."""
    return _WRITTEN_RESULTS.get(text, Result.UNCLEAR)


def same_result(one: str, other: str) -> bool:
    """Tell whether two results agree, on either scale of points."""
    return one == other or (one in DECIDED and read_result(one) is read_result(other))


@functools.lru_cache(maxsize=256)
def results_agree(tagged: str, terminator: str) -> bool:
    """Tell whether a Result tag and a terminator can both be true."""
    if is_placeholder(tagged) or terminator in ("*", tagged.strip()):
        return True
    return same_result(standard_result(tagged) or tagged, standard_result(terminator) or terminator)


def write_result(rules: Rules, winner: Color | None) -> str:
    """Return the result for a winner, or for a draw."""
    one_point, two_points = DRAW
    if winner is not None:
        one_point, two_points = FIRST_WINS if winner is rules.first_player else SECOND_WINS
    return two_points if compiled(rules).two_point_wins else one_point


def on_own_scale(rules: Rules, result: str) -> str:
    """Return a result as a rule set writes it. Some programs take English 2-0 for a draw."""
    return write_result(rules, read_result(result).winner(rules)) if result in DECIDED else result


def as_outcome(result: Result, final: Board, termination: str) -> Outcome | None:
    """Add to a result how it came about, from the final position and the Termination tag."""
    if not result.is_known:
        return None
    on_board, winner = outcome(final), result.winner(final.rules)
    if on_board and on_board.winner:
        return on_board
    if named := read_termination(termination):
        with contextlib.suppress(DraughtsError):  # it may contradict the result
            return Outcome(named, winner)
    return on_board if on_board and winner is None else _UNEXPLAINED[winner]


_UNEXPLAINED = {winner: Outcome(Termination.UNKNOWN, winner) for winner in (*Color, None)}


# The words of the Termination tag are PGN's, and ours where PGN has only "normal".
_OTHER_GAMES = (Termination.FOUR_IN_A_ROW, Termination.GRID_FULL)
_TERMINATION_WORDS = {Termination.TIME_OUT: "time forfeit", Termination.FORFEIT: "rules infraction"}
_TERMINATIONS = {
    **{ending.value: ending for ending in Termination if ending not in _OTHER_GAMES},
    **{word: ending for ending, word in _TERMINATION_WORDS.items()},
    "abandoned": Termination.FORFEIT,
    **dict.fromkeys(("adjudication", "death", "emergency"), Termination.UNKNOWN),
}


def read_termination(text: str) -> Termination | None:
    """Return the end that a value names. ``normal`` names none, and leaves it to the board."""
    return _TERMINATIONS.get(_folded(text))


def write_termination(ending: Termination) -> str:
    """Return the value that is read back as an end."""
    return _TERMINATION_WORDS.get(ending, ending.value)


def describes(text: str, ending: Outcome | None) -> bool:
    """Tell whether a value is true of how a game stands."""
    if ending is None:
        return _folded(text) == "unterminated"
    if _folded(text) == "normal":
        return ending.termination not in _TERMINATION_WORDS
    return read_termination(text) is ending.termination


def _folded(text: str) -> str:
    return " ".join(text.lower().split())
