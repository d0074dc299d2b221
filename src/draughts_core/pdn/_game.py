"""The record of one game."""

import contextlib
import html
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from types import NoneType
from typing import Any

from attrs import frozen

from draughts_core._base.errors import DraughtsError, require_type, require_version
from draughts_core._base.wording import counted, quoted
from draughts_core._core.board import Board
from draughts_core._core.compiled import compiled
from draughts_core._core.move import Move
from draughts_core._core.outcome import Outcome
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core.pdn import _edit
from draughts_core.pdn._detect_rules import as_first_released, resolve_alone
from draughts_core.pdn._diagnostics import Diagnostic, PdnError, exported
from draughts_core.pdn._edit import record_play, recorded_outcome
from draughts_core.pdn._grammar import RULE_TAGS
from draughts_core.pdn._node import Node, as_comments, as_line, several
from draughts_core.pdn._record import GameData, Record, SourceText, record_from_data, record_to_data
from draughts_core.pdn._replay import (
    Step,
    boards_along,
    canonical,
    first_board,
    kernel_main_line,
    packed_start,
    play_line,
    start_board,
    walk,
)
from draughts_core.pdn._tags import DECIDED, Tags, results_agree, winner_of
from draughts_core.pdn._validate import examine, main_line_error, move_number

_PICKLE_VERSION = 1


@exported
@frozen(init=False, repr=False, eq=False)
class Game:
    """Tags and a tree of moves.

    Games come from :func:`read` and :meth:`from_moves`. The constructor takes the parts as
    they are, and neither replays them nor adds tags. Two games are equal when their tags,
    moves and annotations are, however the moves were spelled.

    ``str(game)`` is its PDN. Where :func:`dumps` would raise, it gives the reason instead.
    """

    _data: GameData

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
        asides = tags.asides if isinstance(tags, Tags) else ()
        self.__attrs_init__(
            resolve_alone(Record(tagged, as_comments("comments", comments), line, asides))
        )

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
        record = cls(tags=tags, mainline=played, comments=comments)._data.record
        return make_game(record_play(record, played, start, outcome))

    @property
    def tags(self) -> Mapping[str, str]:
        """The tags in their order, read-only. Names are found in any letter case."""
        return self._data.tags.with_asides(self._data.asides)

    @property
    def mainline(self) -> tuple[Node, ...]:
        """The moves as they are written."""
        return self._data.record.mainline

    @property
    def comments(self) -> tuple[str, ...]:
        """The comments before the first move."""
        return self._data.record.comments

    @property
    def rules(self) -> Rules | None:
        """The rules that the game is replayed under, or None if they are unknown or lacking."""
        return self._data.choice.rules

    def with_tags(self, tags: Mapping[str, str | None]) -> "Game":
        """Return this game with some tags set, and those given as None removed.

        A game with a syntax error raises :class:`PdnError`.
        """
        record = self._data.record
        for finding in record.syntax.findings:
            if finding.is_error:
                raise record.error(finding)  # writing it anew would lose the part not read
        new = record._replace(tags=record.tags.changed(tags), retagged=True)
        same_rules = all(
            new.tags.get(name) == record.tags.get(name) for name in (*RULE_TAGS, "FEN")
        )
        return make_game(new if same_rules else resolve_alone(new))

    def with_comment(self, path: Iterable[int], text: str) -> "Game":
        """Return this game with one more comment after a move, or for ``()`` before the first.

        Like every edit, this takes a path as :meth:`walk` gives it, keeps all other text, and
        raises :class:`PdnError` for a game with a syntax error.
        """
        return make_game(_edit.with_comment(self._data.record, _edit.as_path(path), text))

    def with_variation(self, path: Iterable[int], moves: Iterable[Node | Move | str]) -> "Game":
        """Return this game with a line that could have been played instead of a move."""
        line = as_line("moves", moves)
        return make_game(_edit.with_variation(self._data.record, _edit.as_path(path), line))

    def with_node(self, path: Iterable[int], node: Node | Move | str) -> "Game":
        """Return this game with a node replaced. The later moves must still be legal."""
        new = node if isinstance(node, Node) else Node(node)
        return make_game(_edit.with_node(self._data.record, _edit.as_path(path), new))

    def promoted(self, path: Iterable[int]) -> "Game":
        """Return this game with a move's variation in place of the line that it branches from."""
        return make_game(_edit.promoted(self._data.record, _edit.as_path(path)))

    def truncated(self, path: Iterable[int]) -> "Game":
        """Return this game without a move, its variations, and the rest of its line."""
        return make_game(_edit.truncated(self._data.record, _edit.as_path(path)))

    def walk(self) -> Iterator[Step]:
        """Yield every move that can be played, variations included, in the order of the text.

        A line stops where it goes wrong. This never raises.
        """
        return walk(self._data.record)

    def moves(self) -> tuple[Move, ...]:
        """Replay the main line. If any of it is wrong or was not read, raise :class:`PdnError`."""
        if line := kernel_main_line(self._data):
            _, moves = line
            return moves
        return tuple([move for move, _ in replay(self._data) if move])

    def boards(self) -> tuple[Board, ...]:
        """Return the board before each of :meth:`moves`, and then the final one."""
        boards: list[Board] = []
        for move, board in replay(self._data):
            if boards and move is None:  # a set-up takes the place of the board before it
                boards.pop()
            boards.append(board)
        return tuple(boards)

    def outcome(self) -> Outcome | None:
        """Return how the game ended, by its final position and its tags, or None.

        The main line is replayed, so this raises where :meth:`moves` does.
        """
        ((_, final),) = deque(replay(self._data), maxlen=1)
        return recorded_outcome(self._data.tags, final)

    def check(self, *, strict: bool = False) -> tuple[Diagnostic, ...]:
        """Return all that is wrong with the game, variations included. This never raises."""
        findings = examine(self._data, strict=strict)
        return tuple(self._data.source.diagnose(findings)) if findings else ()

    def _identity(self) -> tuple[object, ...]:
        record = canonical(self._data.record) or self._data.record
        unread = record.syntax.fatal and (record.source.text or "").rstrip("*\n ")
        # The writer names the rules wherever it must, which makes no other game of it.
        rules = record.choice.rules
        tags = tuple(
            t
            for t in record.tags.items()
            if not rules or t != ("GameType", str(compiled(rules).game_type))
        )
        return rules, tags, record.comments, record.mainline, unread

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        return self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __str__(self) -> str:
        from draughts_core.pdn._writer import write_games

        try:
            return "".join(write_games([self._data.record]))
        except DraughtsError as error:  # printing or logging a game must not fail
            return f"{self!r} cannot be written: {error}"

    def __repr__(self) -> str:
        event = self._data.record.tags.given("Event")
        return (
            f"<Game {quoted(event) + ', ' if event else ''}{counted(len(self.mainline), 'move')}>"
        )

    def _repr_html_(self) -> str:
        return _as_html(self._data.record)

    def __reduce__(self) -> tuple[Any, ...]:
        return Game._restore, (_PICKLE_VERSION, record_to_data(self._data.record))

    @classmethod
    def _restore(cls, version: int, *data: Any) -> "Game":
        require_version("pickled game", version, _PICKLE_VERSION)
        record = record_from_data(*data)
        return make_game(
            record if record.choice.rules or record.choice.findings else as_first_released(record)
        )

    def __copy__(self) -> "Game":
        return self

    def __deepcopy__(self, _memo: object) -> "Game":
        return self


_set_data = vars(Game)["_data"].__set__  # quicker than a frozen class's own __init__


def make_game(data: GameData) -> Game:
    """Wrap a game whose rules have been chosen."""
    game = object.__new__(Game)
    _set_data(game, data)
    return game


def data_of(game: Game) -> GameData:
    """Return what stands behind a game, for the library's own use."""
    return game._data


def source_of(game: Game) -> SourceText:
    """Return a game's text, with its file, its number there and its first line."""
    return game._data.source


def packed_line(game: Game) -> tuple[Board, bytes] | None:
    """Return the start and the packed moves of a game that the kernel has scanned."""
    return packed_start(game._data, game.rules)


def tagged_winner(game: Game) -> tuple[bool, Color | None]:
    """Return whether a game has one clear result, and for whom. No tree is built for it."""
    rules, result, terminator = game.rules, game._data.result, game._data.terminator
    if rules is None or result not in DECIDED or not results_agree(result, terminator or "*"):
        return False, None
    return True, winner_of(rules, result)


def replay(game: GameData) -> Iterator[tuple[Move | None, Board]]:
    """Yield each move of the main line with the board after it, and each set-up with none."""
    if line := kernel_main_line(game):
        start, moves = line
        yield from zip((None, *moves), boards_along(start, moves), strict=True)
        return
    record = game.record
    if record.syntax.fatal:
        raise record.error(record.syntax.fatal)
    if rules := record.choice.rules:
        with contextlib.suppress(DraughtsError):  # the checks say what is wrong, and where
            start = start_board(rules, record)
            yield None, start
            for move, board, _ in play_line(start, record.mainline):
                yield move, board
            return
    raise main_line_error(record)


def _as_html(record: Record) -> str:
    """Show the last position that the main line reaches, beside the players and the moves."""
    from draughts_core import svg

    steps = [step for step in walk(record) if len(step.path) == 1]
    final: Board | None = steps[-1].after if steps else first_board(record)
    picture = (
        svg.render(final, size=300, last_move=steps[-1].move if steps else None) if final else ""
    )
    words = []
    for ply, step in enumerate(steps):
        opens = step.before.turn is step.before.rules.first_player
        if opens or ply == 0:
            words.append(f"{move_number(step.before, ply)}{'.' if opens else '...'}")
        words.append(str(step.move))
    if len(steps) < len(record.mainline) or record.syntax.fatal:
        words.append("(the rest cannot be replayed)")
    names = ("Event", "Date", "White", "Black", "Result")
    facts = [f"{name}: {record.tags.given(name)}" for name in names if record.tags.given(name)]
    text = "".join(f"<p>{html.escape(part)}</p>" for part in (", ".join(facts), " ".join(words)))
    return f'<div style="display:flex;gap:1em"><div>{picture}</div><div>{text}</div></div>'
