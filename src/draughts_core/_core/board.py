"""A position with its past: playing on, judging, and its forms as text, numbers and data."""

import functools
import itertools
import operator
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from attrs import frozen

from draughts_core._base.errors import (
    DraughtsError,
    as_int,
    as_member,
    damaged,
    require_saved,
    require_type,
    require_version,
    stored,
)
from draughts_core._base.public import exported
from draughts_core._base.wording import quoted
from draughts_core._core.compiled import compiled, hash_words
from draughts_core._core.fen import read_fen, set_up, write_fen
from draughts_core._core.geometry import Geometry
from draughts_core._core.move import Move
from draughts_core._core.options import Progress, options_to_data
from draughts_core._core.outcome import (
    Clocks,
    Outcome,
    Termination,
    clocks_after,
    has_run_out,
    move_limit_is_replaced,
    stands,
    without_sole_occupancy,
)
from draughts_core._core.pieces import Color, Piece
from draughts_core._core.rules import Rules, stored_rules
from draughts_core._core.state import KINGS, SIDE, State, by_side, flipped_state
from draughts_core._core.variants import ENGLISH

_PICKLE_VERSION = _SAVED_VERSION = 1
_SAVED_KEYS = ("version", "rules", "options", "fen", "history", "quiet_plies", "endgame_plies")
_PARTS, _KINDS = operator.itemgetter(*_SAVED_KEYS[2:]), (dict, str, list, int, dict)
_MOST_PLIES = 2**53  # the largest count that every JSON reader keeps exact
# Each colour's man and king.
_LETTERS = {Color.WHITE: "wW", Color.BLACK: "bB"}
_SYMBOLS = {Color.WHITE: "⛀⛁", Color.BLACK: "⛂⛃"}
# Looking an enum's member up is slow.
_BLACK, _ANY_MAN_MOVE = Color.BLACK, Progress.CAPTURE_OR_MAN_MOVE


@exported
@frozen(repr=False)
class Position:
    """An opaque key for the pieces, the side to move and the rules: see :attr:`Board.position`."""

    _state: State
    _rules: Rules

    def __hash__(self) -> int:
        return hash(self._state)

    def __repr__(self) -> str:
        return f"<Position {write_fen(self._rules, self._state)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        fen = write_fen(self._rules, self._state)
        return Position._restore, (_PICKLE_VERSION, self._rules, fen)

    @classmethod
    def _restore(cls, version: int, *data: Any) -> "Position":
        require_version("pickled position", version, _PICKLE_VERSION)
        rules, fen = data
        return cls(read_fen(rules, fen), rules)


@exported
@frozen(init=False, repr=False, weakref_slot=False)
class Board:
    """A position, and as much of its past as the draw rules need.

    ``Board()`` is the start of a game. Equal boards have equal futures, so ``==`` covers the
    draw history; compare :attr:`position` to leave it out.

    Attributes:
        rules: The rules of this game.
        quiet_plies: The plies since the last progress.
    """

    rules: Rules
    _state: State
    _history: tuple[State, ...]  # the positions since a move that cannot be undone, oldest first
    quiet_plies: int
    _clocks: Clocks

    def __init__(self, rules: Rules = ENGLISH) -> None:
        require_type("rules", rules, Rules)
        self.__attrs_init__(rules, compiled(rules).start, (), 0, ())

    @classmethod
    def from_fen(cls, text: str, *, rules: Rules = ENGLISH) -> "Board":
        """Set a position up, with no history. Raises :class:`FenError`."""
        if type(text) is not str or type(rules) is not Rules:
            require_type("text", text, str)
            require_type("rules", rules, Rules)
        return make_board(rules, read_fen(rules, text))

    @classmethod
    def from_pieces(
        cls, pieces: Mapping[int, Piece], *, turn: Color | str, rules: Rules = ENGLISH
    ) -> "Board":
        """Set up what :meth:`pieces` returns, with no history. Raises :class:`FenError`."""
        return make_board(rules, set_up(rules, pieces, as_member("turn", turn, Color)))

    def fen(self) -> str:
        """Return the position as PDN FEN, such as ``B:W21,K30:B1,K9``. It has no history."""
        return write_fen(self.rules, self._state)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Board":
        """Restore what :meth:`to_dict` returned. Damaged data raises :class:`DraughtsError`."""
        require_saved("saved board", data, _SAVED_VERSION, _SAVED_KEYS)
        try:
            return _load(data)
        except DraughtsError as cause:
            raise damaged("saved board", cause) from None

    def to_dict(self) -> dict[str, Any]:
        """Return the whole state, draw history included, as versioned data that JSON can hold."""
        rules = self.rules
        data = {
            "version": _SAVED_VERSION,
            "rules": rules._base,
            "options": options_to_data(rules._house_rules) if rules._house_rules else {},
            "fen": self.fen(),
            "history": [],
            "quiet_plies": self.quiet_plies,
            "endgame_plies": {},
        }
        if self._history:
            data["history"] = [make_board(rules, state).fen() for state in self._history]
        if self._clocks:
            timed = zip(rules._endgames, self._clocks, strict=True)
            data["endgame_plies"] = {endgame.name: plies for endgame, plies in timed if plies}
        return data

    @property
    def turn(self) -> Color:
        """The side to move."""
        return self.rules._geometry.colors[self._state[SIDE]]

    @property
    def repetitions(self) -> int:
        """How often this position has stood with this side to move, this time included."""
        return self._history.count(self._state) + 1

    @property
    def position(self) -> Position:
        """A hashable key of pieces, side to move and rules, for transposition tables."""
        return Position(self._state, self.rules)

    def piece_at(self, square: int | str) -> Piece | None:
        """Return the piece on a square, by its PDN number or a name such as ``"c3"``, or None."""
        geometry = self.rules._geometry
        if type(square) is not int or square not in geometry.bit_of:
            if isinstance(square, str):
                square = self.rules.parse_square(square)
            square = geometry.as_square(square)
        bit, (own, enemy, kings, side, _) = geometry.bit_of[square], self._state
        if not bit & (own | enemy):
            return None
        return pieces_on(geometry)[side if bit & own else 1 - side][bit & kings != 0]

    def pieces(self) -> dict[int, Piece]:
        """Return a new dict of every piece by its square, ascending."""
        geometry, (own, enemy, kings, side, _) = self.rules._geometry, self._state
        ours, theirs = pieces_on(geometry)[side], pieces_on(geometry)[1 - side]
        square_of, occupied, found = geometry.square_of, own | enemy, {}
        while bit := occupied & -occupied:
            occupied ^= bit
            found[square_of[bit]] = (ours if bit & own else theirs)[bit & kings != 0]
        return found

    def bitboards(self) -> tuple[int, int, int, int]:
        """Return Black's men, Black's kings, White's men and White's kings.

        In each number, bit n-1 is square n.
        """
        return _bitboards(self.rules._geometry, self._state)

    def key(self) -> int:
        """Return an unsigned 64-bit hash of :attr:`position`, the same in every release."""
        return _key(self.rules, self._state)

    def flipped(self) -> "Board":
        """Return the board turned round with the colours swapped, draw history included.

        Of n squares, square s becomes n+1-s.
        """
        geometry = self.rules._geometry
        history = tuple([flipped_state(geometry, state) for state in self._history])
        state = flipped_state(geometry, self._state)
        return make_board(self.rules, state, history, self.quiet_plies, self._clocks)

    def passed(self) -> "Board":
        """Return the same pieces with the other side to move, and no history.

        No rule set lets a player pass. This is for finding threats, and for null moves.
        """
        own, enemy, kings, side, runs = self._state
        return make_board(self.rules, (enemy, own, kings, 1 - side, runs))

    def unicode(self) -> str:
        """Return the diagram of ``str(board)``, with draughts symbols for its letters."""
        return _diagram(self.rules, self._state, _SYMBOLS)

    def __str__(self) -> str:
        return _diagram(self.rules, self._state, _LETTERS)

    def __repr__(self) -> str:
        rules = "" if self.rules == ENGLISH else f" {self.rules!r}"
        quiet = f" quiet_plies={self.quiet_plies}" if self.quiet_plies else ""
        return f"<Board {self.fen()}{rules}{quiet}>"

    def _repr_svg_(self) -> str:
        # Notebooks look for the picture here, so this one import points outward.
        from draughts_core import svg

        return svg.render(self)

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, _handler: object) -> Any:
        from draughts_core._core import schemas

        return schemas.for_board(cls)

    def __reduce__(self) -> tuple[Any, ...]:
        return Board.from_dict, (self.to_dict(),)

    def __copy__(self) -> "Board":
        return self

    def __deepcopy__(self, _memo: object) -> "Board":
        return self


@functools.cache
def pieces_on(geometry: Geometry) -> tuple[tuple[Piece, Piece], ...]:
    """Return the man and the king of each side."""
    return tuple((Piece(color), Piece(color, king=True)) for color in geometry.colors)


def draft_of(frozen_class: type) -> Callable[[], Any]:
    """Return a subclass whose slots are filled at full speed. Setting ``__class__`` freezes it."""
    plain = {name: getattr(object, name) for name in ("__init__", "__setattr__", "__delattr__")}
    return type("_Draft", (frozen_class,), {"__slots__": (), **plain})


_Draft = draft_of(Board)


def make_board(
    rules: Rules,
    state: State,
    history: tuple[State, ...] = (),
    quiet_plies: int = 0,
    clocks: Clocks = (),
) -> Board:
    """Build a board from parts that are known to be sound."""
    board = _Draft()
    board.rules, board._state, board._history = rules, state, history
    board.quiet_plies, board._clocks = quiet_plies, clocks
    board.__class__ = Board
    return board  # type: ignore[no-any-return]


class DrawCounters(NamedTuple):
    """A board's past, in the order that :func:`make_board` takes it."""

    history: tuple[State, ...]
    quiet_plies: int
    clocks: Clocks


def state_of(board: Board) -> State:
    """Return a board's bare position."""
    return board._state


def history_of(board: Board) -> tuple[State, ...]:
    """Return the positions since the last move that cannot be undone."""
    return board._history


def draw_counters(board: Board) -> DrawCounters:
    """Return what a board remembers for the draw rules."""
    return DrawCounters(board._history, board.quiet_plies, board._clocks)


def with_history(board: Board, history: tuple[State, ...]) -> Board:
    """Return a board that remembers other positions, and keeps its counts of plies."""
    return make_board(board.rules, board._state, history, board.quiet_plies, board._clocks)


def board_after(board: Board, move: Move) -> Board:
    """Play a move that the board's generator has found to be legal."""
    rules, before = board.rules, board._state
    child = _Draft()  # as in make_board, whose call would cost a search a twentieth of its time
    child.rules = rules
    generator = rules._compiled.generator
    child._state = after = generator.play(before, move)
    child._clocks = clocks_after(rules, board._clocks, before, after) if rules._endgames else ()

    # Only a king's step or a sideways one can be undone. Any other move ends all repetition.
    kings = before[KINGS]
    if kings and not move.captured and kings & rules._geometry.bit_of[move.path[0]]:
        child._history = (*board._history, before)
        child.quiet_plies = board.quiet_plies + 1
    else:
        progress = rules.progress is _ANY_MAN_MOVE or move.captured or move.crowns
        sideways = generator.sideways_steps and move.path in generator.sideways_steps
        child._history = (*board._history, before) if sideways else ()
        child.quiet_plies = 0 if progress else board.quiet_plies + 1
    child.__class__ = Board
    return child  # type: ignore[no-any-return]


def judge(board: Board) -> Outcome | None:
    """Return how the game stands. A win comes before any draw on the same ply."""
    rules = board.rules
    if not compiled(rules).generator.can_move(board._state):
        return _win(board)
    if rules._endgames and has_run_out(rules, board._clocks, board._state):
        return Outcome(Termination.ENDGAME_LIMIT)
    is_overdue = rules.move_limit and board.quiet_plies >= 2 * rules.move_limit
    if is_overdue and not move_limit_is_replaced(rules, board._state):
        return Outcome(Termination.MOVE_LIMIT)
    if board._history and rules.repetition_limit and board.repetitions >= rules.repetition_limit:
        return Outcome(Termination.REPETITION)
    return None


def _win(board: Board) -> Outcome:
    """Say who has won a position that has no move."""
    goal, mover = board.rules._goal, board.turn
    own, _, kings, _, _ = board._state
    if goal.first_king and kings:
        crowned = mover if own & kings else mover.opponent
        return Outcome(Termination.FIRST_KING, crowned.opponent if goal.giveaway else crowned)
    if goal.giveaway:
        ending = Termination.GIVEAWAY_BLOCKED if own else Termination.GIVEAWAY_NO_PIECES
        return Outcome(ending, mover)
    return Outcome(Termination.BLOCKED if own else Termination.NO_PIECES, mover.opponent)


def _diagram(rules: Rules, state: State, signs: Mapping[Color, str]) -> str:
    """Draw the board from White's side, with a key to its squares."""
    geometry, notation = rules._geometry, rules._notation
    (low, high), (_, _, kings, side, _) = by_side(state), state
    low_signs, high_signs = (signs[color] for color in geometry.colors)
    room = max(2, *map(len, notation.name_of.values()))
    pieces = [[" "] * geometry.width for _ in range(geometry.height)]
    names = [[" " * room] * geometry.width for _ in range(geometry.height)]
    for square, bit in geometry.bit_of.items():
        row, column = geometry.locate(square)
        if bit & (low | high):
            man_and_king = low_signs if bit & low else high_signs
            pieces[row][column] = man_and_king[1 if bit & kings else 0]
        else:
            pieces[row][column] = "."
        names[row][column] = notation.name_of[square].rjust(room)
    gap = "" if geometry.dark_only else " "
    rows = [
        f"| {' '.join(left)} |  {gap.join(right)}".rstrip()
        for left, right in zip(pieces, names, strict=True)
    ]
    edge = "+" + "-" * (2 * geometry.width + 1) + "+"
    return "\n".join([edge, *rows, edge, f"{geometry.colors[side]} to move"])


def _bitboards(geometry: Geometry, state: State) -> tuple[int, int, int, int]:
    """Users store these and the keys, so neither can ever change."""
    own, enemy, kings, side, _ = state
    numbered = geometry.numbered
    black, white = (own, enemy) if geometry.colors[side] is _BLACK else (enemy, own)
    black, white, kings = numbered(black), numbered(white), numbered(kings)
    return black & ~kings, black & kings, white & ~kings, white & kings


def _key(rules: Rules, state: State) -> int:
    """Hash the four sets, and then the turn with Black's and White's king runs."""
    geometry, (own, _, _, side, runs) = rules._geometry, state
    words = list(_bitboards(geometry, state))
    if len(geometry.squares) > 64:
        words = [half for word in words for half in (word % 2**64, word >> 64)]
    white_moves = geometry.colors[side] is not _BLACK
    last = int(white_moves)
    for king, steps in runs:
        is_white = bool(king & own) == white_moves
        last |= (geometry.square_of[king] << 8 | steps) << (32 if is_white else 16)
    return hash_words(compiled(rules).key, [*words, last])


def _load(data: Mapping[str, Any]) -> Board:
    options, fen, fens, plies, timed = _PARTS(data)
    if (type(options), type(fen), type(fens), type(plies), type(timed)) != _KINDS:
        options, fen, fens, plies, timed = map(stored, _SAVED_KEYS[2:], _PARTS(data), _KINDS)
    rules = stored_rules(data["rules"], options)
    bare = Board.from_fen(fen, rules=rules)  # the kernel's, if it is in use
    if not (fens or plies or timed):
        return bare
    state = bare._state
    history = _load_history(rules, fens, state) if fens else ()
    if not len(history) <= plies <= _MOST_PLIES:
        as_int("quiet_plies", plies, _quiet_plies_in(rules, history, state), _MOST_PLIES)
    clocks = _load_clocks(rules, state, timed) if timed else ()
    return make_board(rules, state, history, plies, clocks)


def _load_history(rules: Rules, fens: list[Any], now: State) -> tuple[State, ...]:
    generator, history = compiled(rules).generator, []
    for fen in fens:
        text = fen if type(fen) is str else stored("each entry of history", fen, str)
        history.append(Board.from_fen(text, rules=rules)._state)
    for index, after in enumerate([*history[1:], now]):
        if not generator.is_reversible_step(history[index], after):
            step = "king's step or sideways step" if generator.sideways_steps else "king's step"
            raise DraughtsError(f"no {step} leads from history[{index}] to the next position")
    return tuple(history)


def _quiet_plies_in(rules: Rules, history: tuple[State, ...], now: State) -> int:
    """Count a history's plies since its last progress, which a man's sideways step may be."""
    plies = 0
    for before, after in itertools.pairwise((*history, now)):
        by_man = before[KINGS] == after[KINGS]
        plies = 0 if by_man and rules.progress is _ANY_MAN_MOVE else plies + 1
    return plies


def _load_clocks(rules: Rules, state: State, plies: dict[str, Any]) -> Clocks:
    endgames = rules._endgames
    # A clock that would not run today keeps its count, and so its draw, until the next move.
    running = [each.name for each in endgames if stands(rules, without_sole_occupancy(each), state)]
    for name in plies:
        if name not in running:
            raise DraughtsError(f"the position is not an endgame called {quoted(name)}")
    clocks = tuple(
        as_int("endgame_plies", stored("endgame_plies", count, int), 0, _MOST_PLIES)
        for count in (plies.get(each.name, 0) for each in endgames)
    )
    return clocks if any(clocks) else ()
