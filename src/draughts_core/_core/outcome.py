"""How a game ends, and the clocks that time a rule set's endgames."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from attrs import field, frozen

from draughts_core._base.errors import (
    DraughtsError,
    ValueEnum,
    as_member,
    damaged,
    require_saved,
    stored,
)
from draughts_core._base.public import exported
from draughts_core._core.pieces import Color, as_winner
from draughts_core._core.rules import Endgame, Force, Rules
from draughts_core._core.state import ENEMY, KINGS, OWN, State


@exported
class Termination(ValueEnum):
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


def _as_termination(termination: Termination | str) -> Termination:
    return as_member("termination", termination, Termination)


@exported
@frozen
class Outcome:
    """The end of a game. ``str(outcome)`` says it in words.

    Attributes:
        termination: What ended it.
        winner: Who won, or None in a draw.
    """

    termination: Termination = field(converter=_as_termination)
    winner: Color | None = field(default=None, converter=as_winner)

    def __attrs_post_init__(self) -> None:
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
            winner = (
                None if data["winner"] is None else Color(stored("winner", data["winner"], str))
            )
            return cls(Termination(stored("termination", data["termination"], str)), winner)
        except ValueError as cause:
            raise damaged("saved outcome", cause) from None

    def __str__(self) -> str:
        words = _IN_WORDS.get(self.termination, "{winner} wins" if self.winner else "Draw")
        return words.format(winner=self.winner, loser=self.winner and self.winner.opponent)

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> Any:
        from draughts_core._core import schemas

        return schemas.for_outcome(cls, Termination)

    def __reduce__(self) -> tuple[Any, ...]:
        return Outcome, (self.termination, self.winner)


#: The plies that each endgame of a rule set has stood for; empty when all are at zero.
Clocks: TypeAlias = tuple[int, ...]


def stands(rules: Rules, endgame: Endgame, state: State) -> bool:
    """Tell whether a position is an endgame."""
    own, enemy, kings, _, _ = state
    if not endgame.pieces[0] <= (own | enemy).bit_count() <= endgame.pieces[1]:
        return False
    diagonal, one, other = rules._geometry.long_diagonal, endgame.one, endgame.other
    return (_has(other, own, kings, diagonal) and _has(one, enemy, kings, diagonal)) or (
        _has(other, enemy, kings, diagonal) and _has(one, own, kings, diagonal)
    )


def _has(force: Force, pieces: int, kings: int, long_diagonal: int) -> bool:
    return (
        force.kings[0] <= (pieces & kings).bit_count() <= force.kings[1]
        and force.pieces[0] <= pieces.bit_count() <= force.pieces[1]
        and force.men[0] <= (pieces & ~kings).bit_count() <= force.men[1]
        and (not force.on_long_diagonal or bool(pieces & kings & long_diagonal))
        and not (force.off_long_diagonal and pieces & long_diagonal)
    )


def without_sole_occupancy(endgame: Endgame) -> Endgame:
    """Return an endgame as stored data may have timed it, with both sides on the long diagonal."""
    return endgame._replace(one=endgame.one._replace(off_long_diagonal=False))


def clocks_after(rules: Rules, clocks: Clocks, before: State, after: State) -> Clocks:
    """Return the clocks after one ply. They run only while each side has a king."""
    if not (after[OWN] & after[KINGS] and after[ENEMY] & after[KINGS]):
        return ()
    captured = after[OWN] != before[ENEMY]
    material_changed = captured or after[KINGS].bit_count() != before[KINGS].bit_count()
    advanced = [
        plies + 1
        if stands(rules, endgame, after)
        and stands(rules, endgame, before)
        and not (material_changed and endgame.restarts)
        else 0
        for endgame, plies in _paired(rules, clocks)
    ]
    return tuple(advanced) if any(advanced) else ()


def has_run_out(rules: Rules, clocks: Clocks, state: State) -> bool:
    """Tell whether some endgame has had all its moves. One of no moves has only to stand."""
    for endgame, plies in _paired(rules, clocks):
        if plies >= 2 * endgame.moves and (plies or stands(rules, endgame, state)):
            return True
    return False


def is_timed_endgame(rules: Rules, state: State) -> bool:
    """Tell whether any of the rules' endgames stands."""
    return any(stands(rules, each, state) for each in rules._endgames)


def move_limit_is_replaced(rules: Rules, state: State) -> bool:
    """Tell whether an endgame stands whose own moves count instead of the move limit."""
    return any(each.replaces_move_limit and stands(rules, each, state) for each in rules._endgames)


def endgame_plies_left(rules: Rules, clocks: Clocks) -> int:
    """Return the plies until the first clock that is running runs out, or 0 if none runs."""
    running = [2 * endgame.moves - plies for endgame, plies in _paired(rules, clocks) if plies]
    return max(min(running, default=0), 0)


def _paired(rules: Rules, clocks: Clocks) -> "zip[tuple[Endgame, int]]":
    return zip(rules._endgames, clocks or (0,) * len(rules._endgames), strict=True)
