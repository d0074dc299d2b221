"""The record of one game."""

from collections.abc import Iterable, Mapping
from types import NoneType
from typing import Any

from attrs import frozen

from draughts_core._base.checks import require_type, require_version
from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import counted, quoted
from draughts_core._core.board.board import Board
from draughts_core._core.game.move import Move
from draughts_core._core.game.outcome import Outcome
from draughts_core._core.rules.rule_set import Rules
from draughts_core.pdn._model import stored
from draughts_core.pdn._model.diagnostics import Diagnostic, PdnError, exported
from draughts_core.pdn._model.node import Node, as_comments, as_line, several
from draughts_core.pdn._model.record import Record
from draughts_core.pdn._model.tags import Tags
from draughts_core.pdn._replay.checks import examine, main_line_error
from draughts_core.pdn._replay.lines import play_line, start_board
from draughts_core.pdn._replay.rule_choice import choose_rules
from draughts_core.pdn._write.canonical import canonical
from draughts_core.pdn._write.recording import record_play, recorded_outcome

_PICKLE_VERSION = 1


@exported
@frozen(init=False, repr=False, eq=False)
class Game:
    """Tags and a tree of moves.

    Games come from :func:`read` and :meth:`from_moves`. The constructor takes the parts as
    they are, and neither replays them nor adds tags. Two games are equal when their tags,
    moves and annotations are, however the moves were spelled.
    """

    _record: Record

    def __init__(
        self,
        *,
        tags: Mapping[str, str] | None = None,
        mainline: Iterable[Node | Move | str] = (),
        comments: Iterable[str] = (),
    ) -> None:
        line = as_line("mainline", mainline)
        if line and line[0].starting_comments:
            raise PdnError("give the comments before the first move as the game's comments")
        tagged = Tags().changed({} if tags is None else tags)
        self.__attrs_init__(Record(tagged, as_comments("comments", comments), line))

    @classmethod
    def from_moves(
        cls,
        moves: Iterable[Node | Move | str],
        *,
        start: Board | None = None,
        tags: Mapping[str, str] | None = None,
        outcome: Outcome | None = None,
        comments: Iterable[str] = (),
    ) -> "Game":
        """Record a played game, with the FEN, GameType and Result tags that it needs.

        Every move is checked as :func:`~draughts_core.apply` does. Give a :class:`Node` to
        annotate a move, and an ``outcome`` for a resignation or an agreed draw.
        """
        require_type("start", start, Board, NoneType)
        require_type("outcome", outcome, Outcome, NoneType)
        played = several("moves", moves)
        record = cls(tags=tags, mainline=played, comments=comments)._record
        return make_game(record_play(record, played, start, outcome))

    @property
    def tags(self) -> Mapping[str, str]:
        """The tags in their order, read-only. Names are found in any letter case."""
        return self._record.tags

    @property
    def mainline(self) -> tuple[Node, ...]:
        """The moves as they are written."""
        return self._record.mainline

    @property
    def comments(self) -> tuple[str, ...]:
        """The comments before the first move."""
        return self._record.comments

    @property
    def rules(self) -> Rules | None:
        """The rules that the game is replayed under, or None if they are unknown or lacking."""
        return choose_rules(self._record).rules

    def with_tags(self, tags: Mapping[str, str | None]) -> "Game":
        """Return this game with some tags set, and those given as None removed.

        A game with a syntax error raises :class:`PdnError`.
        """
        record = self._record
        for finding in record.source.findings:
            if finding.is_error:
                raise record.error(finding)  # writing it anew would lose the part not read
        return make_game(record._replace(tags=record.tags.changed(tags), retagged=True))

    def moves(self) -> tuple[Move, ...]:
        """Replay the main line. If any of it is wrong or was not read, raise :class:`PdnError`."""
        return self._replay()[0]

    def boards(self) -> tuple[Board, ...]:
        """Return the board before each of :meth:`moves`, and then the final one."""
        return self._replay()[1]

    def outcome(self) -> Outcome | None:
        """Return how the game ended, by its final position and its tags, or None.

        The main line is replayed, so this raises where :meth:`moves` does.
        """
        return recorded_outcome(self._record.tags, self.boards()[-1])

    def check(self, *, strict: bool = False) -> tuple[Diagnostic, ...]:
        """Return all that is wrong with the game, variations included. This never raises."""
        return tuple(self._record.diagnose(examine(self._record, strict=strict)))

    def _replay(self, plies: int | None = None) -> tuple[tuple[Move, ...], tuple[Board, ...]]:
        record = self._record
        if record.source.fatal:
            raise record.error(record.source.fatal)
        if rules := self.rules:
            try:
                moves, boards = [], [start_board(rules, record)]
                for move, board, _ in play_line(boards[0], record.mainline) if plies != 0 else ():
                    if move is None:
                        boards[-1] = board
                    else:
                        moves.append(move)
                        boards.append(board)
                        if len(moves) == plies:
                            break
                return tuple(moves), tuple(boards)
            except DraughtsError:
                pass  # the checks say what is wrong, and where
        raise main_line_error(record)

    def _identity(self) -> tuple[object, ...]:
        record = canonical(self._record) or self._record
        unread = record.source.fatal and (record.source.excerpt.text or "").rstrip("*\n ")
        return tuple(record.tags.items()), record.comments, record.mainline, unread

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        return self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        event = self._record.tags.given("Event")
        return (
            f"<Game {quoted(event) + ', ' if event else ''}{counted(len(self.mainline), 'move')}>"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Game._restore, (_PICKLE_VERSION, stored.save(self._record))

    @classmethod
    def _restore(cls, version: int, *data: Any) -> "Game":
        require_version("pickled game", version, _PICKLE_VERSION)
        return make_game(stored.load(*data))

    def __copy__(self) -> "Game":
        return self

    def __deepcopy__(self, _memo: object) -> "Game":
        return self


def make_game(record: Record) -> Game:
    """Wrap a record."""
    game = object.__new__(Game)
    game.__attrs_init__(record)
    return game
