"""A game in progress."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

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
from draughts_core._core.board import Board, draw_counters, history_of, state_of, with_history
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


@define(eq=False, repr=False, weakref_slot=False)
class _PlyLink:
    """The start, or a move and what it led to. Games share the plies that they have in common."""

    previous: "_PlyLink | None"
    move: Move | None
    number: int
    #: The board without its history, which would cost each ply as much as all those before it.
    bare: Board
    #: Where that history begins in :attr:`_FlatGame.states`.
    history_start: int
    outcome: Outcome | None
    passed_a_draw: bool
    #: The seconds that the mover had left.
    clock: float | None = None


class _FlatGame:
    """The plies of one game laid out flat. It follows to a related game, ply by ply."""

    def __init__(self, start: Board, first: _PlyLink) -> None:
        self._plies = [first]
        self._moves: list[Move] = []
        #: The start's history, and then the position of each ply.
        self.states = [*history_of(start), state_of(start)]
        self._seen: Counter[tuple[int, State]] = Counter((0, state) for state in self.states)
        self._latest_board: Board | None = start
        self._latest_moves: tuple[Move, ...] | None = ()

    def go_to(self, ply: _PlyLink) -> None:
        """Make a ply the last."""
        ahead = []
        while ply.number >= len(self._plies) or self._plies[ply.number] is not ply:
            ahead.append(ply)
            assert ply.previous
            ply = ply.previous
        while self._plies[-1] is not ply:
            self._pop()
        for later in reversed(ahead):
            self._push(later)

    def play(self, move: Move, clock: float | None) -> _PlyLink:
        """Add a legal move."""
        last = self._plies[-1]
        after = apply(last.bare, move)
        history_start = last.history_start if history_of(after) else len(self.states)
        bare = with_history(after, ())
        ending, limit = outcome(bare), after.rules.repetition_limit
        if not ending and limit and self._seen[history_start, state_of(after)] + 1 >= limit:
            ending = Outcome(Termination.REPETITION)
        passed = last.passed_a_draw or last.outcome is not None
        ply = _PlyLink(last, move, last.number + 1, bare, history_start, ending, passed, clock)
        self._push(ply)
        return ply

    def board(self) -> Board:
        """Return the last board, with its history."""
        if self._latest_board is None:
            self._latest_board = self._board_at(self._plies[-1])
        return self._latest_board

    def boards(self) -> tuple[Board, ...]:
        """Return every board, each with its history."""
        return tuple(map(self._board_at, self._plies))

    def clocks(self) -> tuple[float | None, ...]:
        """Return the clock of each move."""
        return tuple([ply.clock for ply in self._plies[1:]])

    def moves(self) -> tuple[Move, ...]:
        """Return all the moves."""
        if self._latest_moves is None:
            self._latest_moves = tuple(self._moves)
        return self._latest_moves

    def _board_at(self, ply: _PlyLink) -> Board:
        before_start = len(self.states) - len(self._plies)
        history = self.states[ply.history_start : before_start + ply.number]
        return with_history(ply.bare, tuple(history))

    def _push(self, ply: _PlyLink) -> None:
        assert ply.move
        self._plies.append(ply)
        self._moves.append(ply.move)
        self.states.append(state_of(ply.bare))
        self._seen[ply.history_start, self.states[-1]] += 1
        self._latest_board = self._latest_moves = None

    def _pop(self) -> None:
        self._moves.pop()
        key = self._plies.pop().history_start, self.states.pop()
        self._seen[key] -= 1
        if not self._seen[key]:
            del self._seen[key]
        self._latest_board = self._latest_moves = None


@frozen(eq=False, repr=False)
class _Origin:
    """What all the games that go on from one start share."""

    start: Board
    first: _PlyLink
    _idle: list[_FlatGame]

    @contextlib.contextmanager
    def line_to(self, ply: _PlyLink) -> Iterator[_FlatGame]:
        """Lend a line. No other thread has it meanwhile, and after an error it is dropped."""
        try:
            line = self._idle.pop()
        except IndexError:
            line = _FlatGame(self.start, self.first)
        line.go_to(ply)
        yield line
        self._idle.append(line)


@exported
@frozen(init=False, repr=False, eq=False)
class LiveGame:
    """A game in progress. Each change returns a new one.

    Unlike a :class:`Board`, it ends at a draw by rule, and takes no move after its end.
    """

    _origin: _Origin
    _last: _PlyLink
    _declared: Outcome | None  # an end that the board does not show

    def __init__(self, start: Board = _USUAL_START) -> None:
        require_type("start", start, Board)
        first = _PlyLink(None, None, 0, with_history(start, ()), 0, outcome(start), False)
        self.__attrs_init__(_Origin(start, first, []), first, None)

    @property
    def moves(self) -> tuple[Move, ...]:
        """The moves so far."""
        with self._origin.line_to(self._last) as line:
            return line.moves()

    @property
    def clocks(self) -> tuple[float | None, ...]:
        """For each of :attr:`moves`, the seconds that its player had left, or None."""
        with self._origin.line_to(self._last) as line:
            return line.clocks()

    @property
    def start(self) -> Board:
        """The board before the first move."""
        return self._origin.start

    @property
    def board(self) -> Board:
        """The board now."""
        with self._origin.line_to(self._last) as line:
            return line.board()

    def boards(self) -> tuple[Board, ...]:
        """Return the board before each of :attr:`moves`, and then the board now."""
        with self._origin.line_to(self._last) as line:
            return line.boards()

    def outcome(self) -> Outcome | None:
        """Return how the game has ended, or None if it goes on."""
        return self._declared or self._last.outcome

    def play(self, move: Move | str | Iterable[int], *, clock: float | None = None) -> "LiveGame":
        """Make a move, as :func:`apply` does. After the end it raises :class:`IllegalMoveError`.

        :param clock: the seconds that the mover has left. It is kept to the millisecond.
        """
        clock = _as_clock(clock)
        if error := self._too_late():
            raise error
        bare = self._last.bare
        return self._after([read_any(bare, move, legal_moves(bare))], [clock])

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
        squares = next_squares(self._last.bare, path)
        return frozenset() if self.outcome() else squares

    def pieces(self, path: Iterable[int] = ()) -> dict[int, Piece]:
        """Return the pieces as they stand after some clicks, part-way through a capture.

        The moving piece is on the last square, and those that it has jumped are gone. Clicks that
        begin no move raise their :meth:`refusal`.
        """
        clicked = as_clicks(path)
        if clicked and (error := self.refusal(clicked)):
            raise error
        return pieces_along(self._last.bare, clicked)

    def refusal(self, path: Iterable[int]) -> IllegalMoveError | AmbiguousMoveError | None:
        """Return why some clicks lead nowhere, or None if they begin a move or stand for one.

        A number that is no square is refused like any other wrong click, and does not raise.
        """
        return self._too_late() or refusal_of(self._last.bare, as_clicks(path))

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
        times = [node.clock() if node.comments else None for node in game.mainline]
        clocks = [
            None if time is None or time > _LONGEST_CLOCK else _as_clock(time) for time in times
        ]
        live = LiveGame(next(whole_line(game).boards()))._after(moves, clocks)
        if ending == live.outcome():
            return live
        if ending and ending.termination not in _DECLARABLE:  # a tag says what the board does not
            ending = Outcome(Termination.UNKNOWN, ending.winner)
        return live._at(live._last, ending)

    def _at(self, last: _PlyLink, declared: Outcome | None = None) -> "LiveGame":
        game = object.__new__(LiveGame)
        game.__attrs_init__(self._origin, last, declared)
        return game

    def _after(self, legal: Iterable[Move], clocks: Iterable[float | None]) -> "LiveGame":
        last = self._last
        with self._origin.line_to(last) as line:
            for move, clock in zip(legal, clocks, strict=True):
                last = line.play(move, clock)
        return self._at(last)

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
        state = self.outcome() or f"{self._last.bare.turn} to move"
        return f"<LiveGame {counted(self._last.number, 'move')}, {state}>"

    def _repr_svg_(self) -> str:
        from draughts_core import svg

        return svg.render(self.board, last_move=self._last.move)

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> Any:
        from draughts_core._core import schemas

        return schemas.for_live_game(cls, Termination)

    def __reduce__(self) -> tuple[Any, ...]:
        return LiveGame.from_dict, (self.to_dict(),)


def record_of(game: LiveGame, tags: Mapping[str, str] | None, ending: Outcome | None) -> "Game":
    """Record a game with some end, which may be a referee's."""
    from draughts_core import pdn
    from draughts_core.pdn._results import describes

    given = pdn.Game(tags=tags).with_tags({"Result": None})
    if not describes(given.tags.get("Termination", ""), ending):
        given = given.with_tags({"Termination": None})
    moves = [
        move if clock is None else pdn.Node(move, comments=[_clock_command(clock)])
        for move, clock in zip(game.moves, game.clocks, strict=True)
    ]
    return pdn.Game.from_moves(moves, start=game.start, tags=given.tags, outcome=ending)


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


def _clock_command(clock: float) -> str:
    minutes, milliseconds = divmod(round(clock * 1000), 60_000)
    hours, minutes = divmod(minutes, 60)
    seconds = f"{milliseconds / 1000:06.3f}".rstrip("0").removesuffix(".")
    return f"[%clk {hours}:{minutes:02}:{seconds}]"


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
    with game._origin.line_to(last) as line:
        for index, path in enumerate(paths):
            try:
                move = read_any(last.bare, stored("it", path, list), legal_moves(last.bare))
                clock = _as_clock(clocks[index])
            except (DraughtsError, TypeError) as cause:
                raise DraughtsError(f"moves[{index}]: {cause}") from None
            if last.outcome and not (may_pass_draws or (is_old and _is_a_newer_draw(last))):
                raise DraughtsError(_PAST_A_DRAW)
            last = line.play(move, clock)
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
    parts = compiled(ply.bare.rules)
    if ply.outcome == Outcome(Termination.REPETITION):
        return parts.is_own_game or bool(parts.generator.sideways_steps)
    has_new_clock = parts.base in ("international", "canadian")
    return has_new_clock and ply.outcome == Outcome(Termination.ENDGAME_LIMIT)


def _ended_on_the_long_diagonal(last: _PlyLink) -> bool:
    """Tell whether an old game was over by a clock that ran with both sides on the diagonal."""
    rules = last.bare.rules
    if compiled(rules).base not in ("russian", "brazilian"):
        return False
    for index, endgame in enumerate(compiled(rules).endgames):
        if endgame.one.off_long_diagonal:
            former, ply = without_sole_occupancy(endgame), last
            while ply.previous and stands(rules, former, state_of(ply.previous.bare)):
                ply = ply.previous
            clocks = () if ply.previous else draw_counters(ply.bare).clocks
            plies = last.number - ply.number + (clocks[index] if clocks else 0)
            return plies >= 2 * former.moves and stands(rules, former, state_of(last.bare))
    return False
