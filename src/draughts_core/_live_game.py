"""A game in progress."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from attrs import define, frozen

from draughts_core._api.backend import apply, legal_moves, outcome
from draughts_core._api.moves import as_clicks, next_squares, pieces_along, refusal_of
from draughts_core._base.errors import (
    DraughtsError,
    damaged,
    require_saved,
    require_type,
    stored,
    unboxed,
)
from draughts_core._base.public import exported
from draughts_core._base.wording import counted, quoted
from draughts_core._core.board import (
    Board,
    draft_of,
    draw_counters,
    history_of,
    state_of,
    with_history,
)
from draughts_core._core.compiled import compiled
from draughts_core._core.errors import IllegalMoveError, Refusal
from draughts_core._core.move import Move
from draughts_core._core.move_text import AmbiguousMoveError, read_any
from draughts_core._core.outcome import Outcome, Termination, stands, without_sole_occupancy
from draughts_core._core.pieces import Color, Piece, as_color
from draughts_core._core.state import State

if TYPE_CHECKING:
    from draughts_core.pdn import Game

# Version 1 has no clocks. Versions 1 and 2 were played under other draw rules.
_VERSION = 3
_KEYS = ("version", "start", "moves", "declared", "unclaimed_draws", "clocks")
_LONGEST_CLOCK = 9999 * 3600  # PDN's reader takes four digits of hours
_USUAL_START = Board()
_RECENT_HISTORY = 100  # positions; the standard rules end a game before it has many more
_PAST_A_DRAW = "it goes on after a draw by rule"
#: A draw by rule is among these, as a record that starts from a FEN lacks the past that led to it.
_DECLARABLE = {
    Termination.RESIGNATION,
    Termination.AGREEMENT,
    Termination.TIME_OUT,
    Termination.FORFEIT,
    Termination.UNKNOWN,
    Termination.MOVE_LIMIT,
    Termination.REPETITION,
    Termination.ENDGAME_LIMIT,
}


class _Block(NamedTuple):
    """Some positions of a long history."""

    states: tuple[State, ...]
    counts: Counter[State]


@define(eq=False, repr=False, weakref_slot=False)
class _PlyLink:
    """The start, or a move and what it led to. Games share the plies that they have in common."""

    previous: "_PlyLink | None"
    move: Move | None
    #: The board with its latest history alone. All would cost each ply as much as those before it.
    recent: Board
    #: The rest of its history, oldest first.
    older: tuple[_Block, ...]
    outcome: Outcome | None
    passed_a_draw: bool
    #: The seconds that the mover had left.
    clock: float | None

    def after(self, move: Move, clock: float | None) -> "_PlyLink":
        """Add a move, or raise if it is illegal."""
        board = apply(self.recent, move)
        history = board._history
        older = self.older if history else ()
        if len(history) > _RECENT_HISTORY:
            board, older = with_history(board, ()), _with_block(older, history)
        ending = outcome(board)
        if older and not ending and (limit := board.rules.repetition_limit):
            earlier = sum(block.counts[state_of(board)] for block in older)
            if board.repetitions + earlier >= limit:
                ending = Outcome(Termination.REPETITION)
        passed = self.passed_a_draw or self.outcome is not None
        return _PlyLink(self, move, board, older, ending, passed, clock)

    def board(self) -> Board:
        """Return the board with all its history."""
        if not self.older:
            return self.recent
        states = (*(block.states for block in self.older), history_of(self.recent))
        return with_history(self.recent, sum(states, ()))

    def line(self) -> list["_PlyLink"]:
        """Return the plies that lead here from the start, which is left out."""
        plies, ply = [], self
        while (previous := ply.previous) is not None:
            plies.append(ply)
            ply = previous
        plies.reverse()
        return plies


def _with_block(older: tuple[_Block, ...], states: tuple[State, ...]) -> tuple[_Block, ...]:
    """Join blocks of like size, so that a history of any length has only a few."""
    while older and len(older[-1].states) <= len(states):
        older, states = older[:-1], older[-1].states + states
    return (*older, _Block(states, Counter(states)))


@exported
@frozen(init=False, repr=False, eq=False)
class LiveGame:
    """A game in progress. Each change returns a new one.

    Unlike a :class:`Board`, it ends at a draw by rule, and takes no move after its end.
    """

    _start: Board
    _last: _PlyLink
    _declared: Outcome | None  # an end that the board does not show

    def __init__(self, start: Board = _USUAL_START) -> None:
        require_type("start", start, Board)
        first = _PlyLink(None, None, start, (), outcome(start), False, None)
        self.__attrs_init__(start, first, None)

    @property
    def moves(self) -> tuple[Move, ...]:
        """The moves so far."""
        return tuple([ply.move for ply in self._last.line() if ply.move])

    @property
    def clocks(self) -> tuple[float | None, ...]:
        """For each of :attr:`moves`, the seconds that its player had left, or None."""
        return tuple([ply.clock for ply in self._last.line()])

    @property
    def start(self) -> Board:
        """The board before the first move."""
        return self._start

    @property
    def board(self) -> Board:
        """The board now. After over 100 reversible plies in a row, this copies their positions."""
        return self._last.board()

    def boards(self) -> tuple[Board, ...]:
        """Return the board before each of :attr:`moves`, and then the board now."""
        return (self._start, *(ply.board() for ply in self._last.line()))

    def outcome(self) -> Outcome | None:
        """Return how the game has ended, or None if it goes on."""
        return self._declared or self._last.outcome

    def time_left(self, color: Color | str) -> float | None:
        """Return the seconds that a side had after its last move, or None if it was given none.

        A side that has lost on time has 0.
        """
        color, ply = as_color(color), self._last
        if self._declared == Outcome(Termination.TIME_OUT, color.opponent):
            return 0.0
        if ply.recent.turn is color and ply.previous:
            ply = ply.previous
        return ply.clock

    def play(self, move: Move | str | Iterable[int], *, clock: float | None = None) -> "LiveGame":
        """Make a move, as :func:`apply` does. After the end it raises :class:`IllegalMoveError`.

        :param clock: the seconds that the mover has left. It is kept to the millisecond.
        """
        last = self._last
        if clock is not None:
            clock = _as_clock(clock)
        if (self._declared or last.outcome) and (error := self._too_late()):
            raise error
        # A move of other rules may be equal, but is spelled their way.
        if type(move) is not Move or move._rules is not last.recent.rules:
            move = read_any(last.recent, move, legal_moves(last.recent))
        return self._at(last.after(move, clock))

    def undo(self) -> "LiveGame":
        """Take back the last thing done: a move, a resignation, an agreed draw or a time-out."""
        if self._declared:
            return self._at(self._last)
        if not self._last.previous:
            raise DraughtsError("there is no move to take back")
        return self._at(self._last.previous)

    def resign(self, color: Color | str) -> "LiveGame":
        """End the game with a side's resignation, whoever is to move."""
        return self._lost(color, Termination.RESIGNATION)

    def time_out(self, color: Color | str) -> "LiveGame":
        """End the game with a side's loss on time. The clock is yours to keep."""
        return self._lost(color, Termination.TIME_OUT)

    def agree_draw(self) -> "LiveGame":
        """End the game in an agreed draw."""
        return self._ended(Outcome(Termination.AGREEMENT))

    def next_squares(self, path: Iterable[int] = ()) -> frozenset[int]:
        """Return what may be clicked next, as :func:`next_squares` does: nothing after the end."""
        squares = next_squares(self._last.recent, path)
        return frozenset() if self.outcome() else squares

    def pieces(self, path: Iterable[int] = ()) -> dict[int, Piece]:
        """Return the pieces as they stand after some clicks, part-way through a capture.

        The moving piece is on the last square, and those that it has jumped are gone. Clicks that
        begin no move raise their :meth:`refusal`.
        """
        clicked = as_clicks(path)
        if clicked and (error := self.refusal(clicked)):
            raise error
        return pieces_along(self._last.recent, clicked)

    def refusal(self, path: Iterable[int]) -> IllegalMoveError | AmbiguousMoveError | None:
        """Return why some clicks lead nowhere, or None if they begin a move or stand for one.

        A number that is no square is refused like any other wrong click, and does not raise.
        """
        return self._too_late() or refusal_of(self._last.recent, as_clicks(path))

    def to_dict(self) -> dict[str, Any]:
        """Return the whole game as versioned data that JSON can hold."""
        return {
            "version": _VERSION,
            "start": self.start.to_dict(),
            "moves": [list(move.path) for move in self.moves],
            "declared": self._declared and self._declared.to_dict(),
            "unclaimed_draws": self._passed_a_draw(),
            "clocks": list(self.clocks),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "LiveGame":
        """Restore what :meth:`to_dict` returned, and check every move.

        Damaged data raises :class:`DraughtsError`.
        """
        require_type("data", data, Mapping)
        version = next((old for old in (1, 2) if data.get("version") == old), _VERSION)
        require_saved("saved game", data, version, _KEYS[:-1] if version == 1 else _KEYS)
        try:
            return _load(data)
        except DraughtsError as cause:
            raise damaged("saved game", cause) from None

    def to_pdn(self, *, tags: Mapping[str, str] | None = None) -> "Game":
        """Record the game, with its clocks, its result and how that came about."""
        return record_of(self, tags, self.outcome())

    @classmethod
    def from_pdn(cls, game: "Game") -> "LiveGame":
        """Take up a record's main line, its clocks and its result, or raise :class:`~pdn.PdnError`.

        A record may have played on past a draw that nobody claimed, and keeps those moves.
        """
        from draughts_core import pdn
        from draughts_core.pdn._game import whole_line

        require_type("game", game, pdn.Game)
        moves, ending = game.moves(), game.outcome()
        if len(moves) != len(game.mainline):
            raise pdn.PdnError("it sets a new position up among its moves")
        live = LiveGame(next(whole_line(game).boards()))
        for move, node in zip(moves, game.mainline, strict=True):
            time = node.clock() if node.comments else None
            clock = None if time is None or time > _LONGEST_CLOCK else _as_clock(time)
            live = live._at(live._last.after(move, clock))
        if ending == live.outcome():
            return live
        if ending and ending.termination not in _DECLARABLE:  # a tag says what the board does not
            ending = Outcome(Termination.UNKNOWN, ending.winner)
        return live._at(live._last, ending)

    def _at(self, last: _PlyLink, declared: Outcome | None = None) -> "LiveGame":
        game: LiveGame = _Draft()
        game._start, game._last, game._declared = self._start, last, declared  # type: ignore[misc]
        game.__class__ = LiveGame
        return game

    def _too_late(self) -> IllegalMoveError | None:
        if ending := self.outcome():
            return IllegalMoveError(f"the game is over ({ending})", Refusal.GAME_OVER)
        return None

    def _lost(self, color: Color | str, how: Termination) -> "LiveGame":
        return self._ended(Outcome(how, as_color(color).opponent))

    def _ended(self, ending: Outcome) -> "LiveGame":
        if error := self._too_late():
            raise error
        return self._at(self._last, ending)

    def _passed_a_draw(self) -> bool:
        return self._last.passed_a_draw or bool(self._declared and self._last.outcome)

    def _identity(self) -> tuple[object, ...]:
        return self.start, self.moves, self.clocks, self._declared

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, LiveGame) or type(other) is not type(self):
            return NotImplemented
        return self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        state = self.outcome() or f"{self._last.recent.turn} to move"
        return f"<LiveGame {counted(len(self.moves), 'move')}, {state}>"

    def _repr_svg_(self) -> str:
        from draughts_core import svg

        return svg.render(self.board, last_move=self._last.move)

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> Any:
        from draughts_core._core import schemas

        return schemas.for_live_game(cls, Termination)

    def __reduce__(self) -> tuple[Any, ...]:
        return LiveGame.from_dict, (self.to_dict(),)


_Draft = draft_of(LiveGame)


def record_of(game: LiveGame, tags: Mapping[str, str] | None, ending: Outcome | None) -> "Game":
    """Record a game with some end, which may be a referee's."""
    moves, clocks, ply = [], [], game._last
    while (move := ply.move) is not None:
        moves.append(move)
        clocks.append(ply.clock)
        ply = ply.previous  # type: ignore[assignment]  # only the start has none
    timed = clocks[::-1] if clocks.count(None) < len(clocks) else ()
    return _recorder()(game._start, tuple(moves[::-1]), timed, tags, ending)


@functools.cache
def _recorder() -> Callable[..., "Game"]:
    from draughts_core.pdn._game import record_live

    return record_live


def _as_clock(seconds: float | None) -> float | None:
    """Check a time, and round it to what comes back unchanged from PDN."""
    if seconds is None:
        return None
    require_type("clock", seconds := unboxed(seconds), float, int)
    if not 0 <= seconds <= _LONGEST_CLOCK:
        raise DraughtsError(
            f"clock must be from 0 to {_LONGEST_CLOCK:,} seconds, not {quoted(seconds)}"
        )
    return round(float(seconds) * 1000) / 1000


def _load(data: Mapping[str, Any]) -> LiveGame:
    game = LiveGame(Board.from_dict(stored("start", data["start"], dict)))
    paths = stored("moves", data["moves"], list)
    clocks = stored("clocks", data.get("clocks", [None] * len(paths)), list)
    if len(clocks) != len(paths):
        raise DraughtsError(
            f"it has {counted(len(clocks), 'clock')} for {counted(len(paths), 'move')}"
        )
    is_old = data["version"] < _VERSION
    may_pass_draws = stored("unclaimed_draws", data["unclaimed_draws"], bool)
    declared = None
    if data["declared"] is not None:
        declared = Outcome.from_dict(stored("declared", data["declared"], dict))
    last = game._last
    for index, path in enumerate(paths):
        try:
            move = read_any(last.recent, stored("it", path, list), legal_moves(last.recent))
            clock = _as_clock(clocks[index])
        except (DraughtsError, TypeError) as cause:
            raise DraughtsError(f"moves[{index}]: {cause}") from None
        if last.outcome and not (may_pass_draws or (is_old and _is_a_newer_draw(last))):
            raise DraughtsError(_PAST_A_DRAW)
        last = last.after(move, clock)
    on_board = last.outcome
    if declared and (declared.termination not in _DECLARABLE or (on_board and on_board.winner)):
        truth = on_board or "the game goes on"
        raise DraughtsError(f"it declares '{declared}', but the board says '{truth}'")
    if declared and on_board and not (may_pass_draws or (is_old and _is_a_newer_draw(last))):
        raise DraughtsError(_PAST_A_DRAW)
    if is_old and not (declared or on_board) and _ended_on_the_long_diagonal(last):
        declared = Outcome(Termination.ENDGAME_LIMIT)
    return game._at(last, declared)


def _is_a_newer_draw(ply: _PlyLink) -> bool:
    """Tell whether a ply's draw may have been none when an old game was played."""
    parts = compiled(ply.recent.rules)
    if ply.outcome == Outcome(Termination.REPETITION):
        return parts.is_own_game or bool(parts.generator.sideways_steps)
    has_new_clock = parts.base in ("international", "canadian")
    return has_new_clock and ply.outcome == Outcome(Termination.ENDGAME_LIMIT)


def _ended_on_the_long_diagonal(last: _PlyLink) -> bool:
    """Tell whether an old game was over by a clock that ran with both sides on the diagonal."""
    rules = last.recent.rules
    if compiled(rules).base not in ("russian", "brazilian"):
        return False
    for index, endgame in enumerate(compiled(rules).endgames):
        if endgame.one.off_long_diagonal:
            former, ply, plies = without_sole_occupancy(endgame), last, 0
            while ply.previous and stands(rules, former, state_of(ply.previous.recent)):
                ply, plies = ply.previous, plies + 1
            clocks = () if ply.previous else draw_counters(ply.recent).clocks
            plies += clocks[index] if clocks else 0
            return plies >= 2 * former.moves and stands(rules, former, state_of(last.recent))
    return False
