"""How a game ends."""

from collections.abc import Mapping
from types import NoneType
from typing import Any

from attrs import frozen

from draughts_core._base.checks import damaged, require_saved, require_type
from draughts_core._base.errors import DraughtsError
from draughts_core._base.public import Choice, exported
from draughts_core._core.pieces import Color


@exported
class Termination(Choice):
    """What ended a game."""

    #: The loser has no pieces.
    NO_PIECES = "no-pieces"
    #: The loser has pieces, but no move.
    BLOCKED = "blocked"
    #: A draw: too many moves without progress.
    MOVE_LIMIT = "move-limit"
    #: A draw: the same position too often.
    REPETITION = "repetition"
    #: A draw: an endgame was not won in the moves that the rule set allows.
    ENDGAME_LIMIT = "endgame-limit"
    #: Not on the board: the players agreed to a draw.
    AGREEMENT = "agreement"
    #: Not on the board: the loser resigned.
    RESIGNATION = "resignation"
    #: In records only: there is a result, and nothing says how it came about.
    UNKNOWN = "unknown"
    #: Four in a row: the winner has four checkers in a line.
    FOUR_IN_A_ROW = "four-in-a-row"
    #: Four in a row: a draw, as every cell is taken and nobody has a line.
    GRID_FULL = "grid-full"
    #: Breakthrough: a man has been crowned.
    FIRST_KING = "first-king"
    #: Giveaway: the winner has no pieces.
    GIVEAWAY_NO_PIECES = "giveaway-no-pieces"
    #: Giveaway: the winner has pieces, but no move.
    GIVEAWAY_BLOCKED = "giveaway-blocked"
    #: Not on the board: the loser ran out of time.
    TIME_OUT = "time-out"
    #: Not on the board: the loser did not give a legal move.
    FORFEIT = "forfeit"


WINS = (
    Termination.NO_PIECES,
    Termination.BLOCKED,
    Termination.RESIGNATION,
    Termination.FOUR_IN_A_ROW,
    Termination.FIRST_KING,
    Termination.GIVEAWAY_NO_PIECES,
    Termination.GIVEAWAY_BLOCKED,
    Termination.TIME_OUT,
    Termination.FORFEIT,
)

_SAVED_VERSION = 1

_IN_WORDS = {
    Termination.NO_PIECES: "{winner} wins: {loser} has no pieces left",
    Termination.BLOCKED: "{winner} wins: {loser} cannot move",
    Termination.RESIGNATION: "{winner} wins: {loser} resigned",
    Termination.TIME_OUT: "{winner} wins: {loser} ran out of time",
    Termination.FORFEIT: "{winner} wins: {loser} forfeited",
    Termination.FOUR_IN_A_ROW: "{winner} wins with four in a row",
    Termination.FIRST_KING: "{winner} wins: the first king has been crowned",
    Termination.GIVEAWAY_NO_PIECES: "{winner} wins by having no pieces left",
    Termination.GIVEAWAY_BLOCKED: "{winner} wins by having no move",
    Termination.MOVE_LIMIT: "Draw by the move limit",
    Termination.REPETITION: "Draw by repetition",
    Termination.ENDGAME_LIMIT: "Draw by the endgame limit",
    Termination.AGREEMENT: "Draw by agreement",
    Termination.GRID_FULL: "Draw: the grid is full",
}


@exported
@frozen
class Outcome:
    """The end of a game. ``str(outcome)`` says it in words."""

    #: What ended it.
    termination: Termination
    #: Who won, or None in a draw.
    winner: Color | None = None

    def __attrs_post_init__(self) -> None:
        require_type("termination", self.termination, Termination)
        require_type("winner", self.winner, Color, NoneType)
        needs_winner = self.termination in WINS
        if self.termination is not Termination.UNKNOWN and needs_winner == (self.winner is None):
            problem = "needs a winner" if needs_winner else "is a draw, and has no winner"
            raise DraughtsError(f"{self.termination!r} {problem}")

    def to_dict(self) -> dict[str, Any]:
        """Return the outcome as versioned data that JSON can hold."""
        winner = self.winner and self.winner.value
        return {"version": _SAVED_VERSION, "termination": self.termination.value, "winner": winner}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Outcome":
        """Restore what :meth:`to_dict` returned. Damaged data raises :class:`DraughtsError`."""
        require_saved("saved outcome", data, _SAVED_VERSION, ("version", "termination", "winner"))
        try:
            winner = None if data["winner"] is None else Color(data["winner"])
            return cls(Termination(data["termination"]), winner)
        except ValueError as cause:
            raise damaged("saved outcome", cause) from None

    def __str__(self) -> str:
        words = _IN_WORDS.get(self.termination, "{winner} wins" if self.winner else "Draw")
        return words.format(winner=self.winner, loser=self.winner and self.winner.opponent)

    def __reduce__(self) -> tuple[Any, ...]:
        return Outcome, (self.termination, self.winner)
