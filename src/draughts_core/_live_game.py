"""A game in progress."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from attrs import frozen

from draughts_core._api.backend import apply, legal_moves, outcome
from draughts_core._api.moves import next_squares, pieces_along, refusal_of
from draughts_core._base.errors import DraughtsError, damaged, require_saved, require_type, stored
from draughts_core._base.public import exported
from draughts_core._base.wording import counted
from draughts_core._core.board import Board
from draughts_core._core.errors import IllegalMoveError, Refusal
from draughts_core._core.move import Move
from draughts_core._core.move_text import AmbiguousMoveError, as_path, read_any
from draughts_core._core.outcome import Outcome, Termination
from draughts_core._core.pieces import Color, Piece

if TYPE_CHECKING:
    from draughts_core.pdn import Game

_VERSION = 1
_KEYS = ("version", "start", "moves", "declared", "unclaimed_draws")
_USUAL_START = Board()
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


@exported
@frozen(init=False, repr=False)
class LiveGame:
    """A game in progress. Each change returns a new one.

    Unlike a :class:`Board`, it ends at a draw by rule, and takes no move after its end.
    """

    _boards: tuple[Board, ...]
    #: The moves so far.
    moves: tuple[Move, ...]
    _declared: Outcome | None  # an end that the board does not show

    def __init__(self, start: Board = _USUAL_START) -> None:
        require_type("start", start, Board)
        self.__attrs_init__((start,), (), None)

    @property
    def start(self) -> Board:
        """The board before the first move."""
        return self._boards[0]

    @property
    def board(self) -> Board:
        """The board now."""
        return self._boards[-1]

    def outcome(self) -> Outcome | None:
        """Return how the game has ended, or None if it goes on."""
        return self._declared or outcome(self.board)

    def play(self, move: Move | str | Iterable[int]) -> "LiveGame":
        """Make a move, as :func:`apply` does. After the end it raises :class:`IllegalMoveError`."""
        if error := self._too_late():
            raise error
        found = read_any(self.board, move, legal_moves(self.board))
        return _make((*self._boards, apply(self.board, found)), (*self.moves, found))

    def undo(self) -> "LiveGame":
        """Take back the last thing done: a move, a resignation, an agreed draw or a time-out."""
        if self._declared:
            return _make(self._boards, self.moves)
        if not self.moves:
            raise DraughtsError("there is no move to take back")
        return _make(self._boards[:-1], self.moves[:-1])

    def resign(self, color: Color) -> "LiveGame":
        """End the game with a side's resignation, whoever is to move."""
        return self._lost(color, Termination.RESIGNATION)

    def time_out(self, color: Color) -> "LiveGame":
        """End the game with a side's loss on time. The clock is yours to keep."""
        return self._lost(color, Termination.TIME_OUT)

    def agree_draw(self) -> "LiveGame":
        """End the game in an agreed draw."""
        return self._ended(Outcome(Termination.AGREEMENT))

    def next_squares(self, path: Iterable[int] = ()) -> frozenset[int]:
        """Return what may be clicked next, as :func:`next_squares` does: nothing after the end."""
        squares = next_squares(self.board, path)
        return frozenset() if self.outcome() else squares

    def pieces(self, path: Iterable[int] = ()) -> dict[int, Piece]:
        """Return the pieces as they stand after some clicks, part-way through a capture.

        The moving piece is on the last square, and those that it has jumped are gone. Clicks that
        begin no move raise their :meth:`refusal`.
        """
        clicked = as_path(self.board.rules, path)
        if clicked and (error := self.refusal(clicked)):
            raise error
        return pieces_along(self.board, clicked)

    def refusal(self, path: Iterable[int]) -> IllegalMoveError | AmbiguousMoveError | None:
        """Return why some clicks lead nowhere, or None if they begin a move or stand for one."""
        return self._too_late() or refusal_of(self.board, as_path(self.board.rules, path))

    def to_dict(self) -> dict[str, Any]:
        """Return the whole game as versioned data that JSON can hold."""
        return {
            "version": _VERSION,
            "start": self.start.to_dict(),
            "moves": [list(move.path) for move in self.moves],
            "declared": self._declared and self._declared.to_dict(),
            "unclaimed_draws": self._passed_a_draw(),
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "LiveGame":
        """Restore what :meth:`to_dict` returned, and check every move.

        Damaged data raises :class:`DraughtsError`.
        """
        require_saved("saved game", data, _VERSION, _KEYS)
        try:
            return _load(data)
        except DraughtsError as cause:
            raise damaged("saved game", cause) from None

    def to_pdn(self, *, tags: Mapping[str, str] | None = None) -> "Game":
        """Record the game, with its result and how that came about."""
        from draughts_core import pdn

        given = pdn.Game(tags=tags).with_tags(dict.fromkeys(("Result", "Termination"))).tags
        return pdn.Game.from_moves(self.moves, start=self.start, tags=given, outcome=self.outcome())

    @classmethod
    def from_pdn(cls, game: "Game") -> "LiveGame":
        """Take up a record's main line and its result, or raise :class:`~pdn.PdnError`.

        A record may have played on past a draw that nobody claimed, and keeps those moves.
        """
        from draughts_core import pdn

        require_type("game", game, pdn.Game)
        boards, moves, ending = game.boards(), game.moves(), game.outcome()
        if len(moves) != len(game.mainline):
            raise pdn.PdnError("it sets a new position up among its moves")
        if ending == outcome(boards[-1]):
            return _make(boards, moves)
        if ending and ending.termination not in _DECLARABLE:  # a tag says what the board does not
            ending = Outcome(Termination.UNKNOWN, ending.winner)
        return _make(boards, moves, ending)

    def _too_late(self) -> IllegalMoveError | None:
        if ending := self.outcome():
            return IllegalMoveError(f"the game is over ({ending})", Refusal.GAME_OVER)
        return None

    def _lost(self, color: Color, how: Termination) -> "LiveGame":
        require_type("color", color, Color)
        return self._ended(Outcome(how, color.opponent))

    def _ended(self, ending: Outcome) -> "LiveGame":
        if error := self._too_late():
            raise error
        return _make(self._boards, self.moves, ending)

    def _passed_a_draw(self) -> bool:
        return any(map(outcome, self._boards if self._declared else self._boards[:-1]))

    def __repr__(self) -> str:
        state = self.outcome() or f"{self.board.turn} to move"
        return f"<LiveGame {counted(len(self.moves), 'move')}, {state}>"

    def _repr_svg_(self) -> str:
        from draughts_core import svg

        return svg.render(self.board, last_move=self.moves[-1] if self.moves else None)

    def __reduce__(self) -> tuple[Any, ...]:
        return LiveGame.from_dict, (self.to_dict(),)


def _make(
    boards: tuple[Board, ...], moves: tuple[Move, ...], declared: Outcome | None = None
) -> LiveGame:
    game = object.__new__(LiveGame)
    game.__attrs_init__(boards, moves, declared)
    return game


def _load(data: Mapping[str, Any]) -> LiveGame:
    boards, moves = [Board.from_dict(stored("start", data["start"], dict))], []
    for index, path in enumerate(stored("moves", data["moves"], list)):
        try:
            moves.append(read_any(boards[-1], stored("it", path, list), legal_moves(boards[-1])))
        except (DraughtsError, TypeError) as cause:
            raise DraughtsError(f"moves[{index}]: {cause}") from None
        boards.append(apply(boards[-1], moves[-1]))
    declared = None
    if data["declared"] is not None:
        declared = Outcome.from_dict(stored("declared", data["declared"], dict))
        on_board = outcome(boards[-1])
        if declared.termination not in _DECLARABLE or (on_board and on_board.winner):
            truth = on_board or "the game goes on"
            raise DraughtsError(f"it declares '{declared}', but the board says '{truth}'")
    game = _make(tuple(boards), tuple(moves), declared)
    if not stored("unclaimed_draws", data["unclaimed_draws"], bool) and game._passed_a_draw():
        raise DraughtsError("it goes on after a draw by rule")
    return game
