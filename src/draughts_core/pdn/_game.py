"""The record of one game."""

import html
import itertools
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
from draughts_core._core.rules import Rules
from draughts_core.pdn import _edit
from draughts_core.pdn._detect_rules import as_first_released, resolve_alone
from draughts_core.pdn._diagnostics import Diagnostic, exported
from draughts_core.pdn._grammar import RULE_TAGS
from draughts_core.pdn._node import Clocks, Node, as_line, set_up_fen, several
from draughts_core.pdn._numbering import number_text
from draughts_core.pdn._record import GameData, Record, SourceText, record_from_data, record_to_data
from draughts_core.pdn._replay import (
    MainLine,
    Step,
    canonical,
    first_board,
    judge,
    main_line,
    trial_ending_at,
    walk,
)
from draughts_core.pdn._results import as_outcome, describes
from draughts_core.pdn._tags import as_tags
from draughts_core.pdn._validate import check_game, main_line_error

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
        self.__attrs_init__(resolve_alone(_edit.new_record(tags, mainline, comments)))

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
        return make_game(_edit.record_play(tags, played, comments, start, outcome))

    @property
    def tags(self) -> Mapping[str, str]:
        """The tags in their order, read-only. Names are found in any letter case."""
        return self._data.tags.with_line_comments(self._data.line_comments)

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
        new = record.with_tags(tags)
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

    def repaired(self) -> "Game":
        """Return this game with each suggestion of :meth:`check` applied, as ``format --fix`` does.

        What was written stays in a comment. An error that has no suggestion stays too.
        """
        return make_game(_edit.with_suggestions(self._data)[0])

    def walk(self) -> Iterator[Step]:
        """Yield every move that can be played, variations included, in the order of the text.

        A line stops where it goes wrong. This never raises.
        """
        return walk(self._data.record)

    def moves(self) -> tuple[Move, ...]:
        """Replay the main line. If any of it is wrong or was not read, raise :class:`PdnError`."""
        return whole_line(self).moves

    def boards(self) -> tuple[Board, ...]:
        """Return the board before each of :meth:`moves`, and then the final one."""
        return tuple(whole_line(self).boards())

    def outcome(self) -> Outcome | None:
        """Return how the game ended, or None if that is not known.

        A win on the board decides. Otherwise the Result tags and the terminator must agree. The
        main line is replayed, so this raises where :meth:`moves` does.
        """
        line = whole_line(self)
        (final,) = deque(line.boards(), maxlen=1)
        result = judge(self._data, trial_ending_at(final, len(line.moves)))
        return as_outcome(result, final, self._data.tags.given("Termination"))

    def check(self, *, strict: bool = False) -> tuple[Diagnostic, ...]:
        """Return all that is wrong with the game, variations included. This never raises."""
        findings = check_game(self._data, strict=strict).findings
        return tuple(self._data.source.diagnose(findings)) if findings else ()

    def _identity(self) -> tuple[object, ...]:
        record = canonical(self._data.record) or self._data.record
        unread = record.syntax.fatal and (record.source.text or "").rstrip("*\n ")
        # The writer names the rules wherever it must, which makes no other game of it.
        rules = record.choice.rules
        added = rules and {
            ("GameType", str(compiled(rules).game_type)),
            ("GuessedRules", compiled(rules).base),
        }
        tags = tuple(tag for tag in record.tags.items() if tag not in (added or ()))
        return rules, tags, record.other_results, record.comments, record.mainline, unread

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        return self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __str__(self) -> str:
        from draughts_core.pdn._writer import write_games

        try:
            return "".join(write_games([self._data]))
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


def record_live(
    start: Board,
    moves: tuple[Move, ...],
    clocks: Clocks,
    tags: Mapping[str, str] | None,
    ending: Outcome | None,
) -> Game:
    """Record a game in progress. Its tags may be an older state's, so they do not tell its end."""
    if tags is not None:
        given = as_tags(tags)
        is_true = describes(given.given("Termination"), ending)
        kept = given.changed({"Result": None} | ({} if is_true else {"Termination": None}))
        tags = kept.with_line_comments(given.line_comments)
    return make_game(_edit.record_play(tags, moves, (), start, ending, clocks))


def data_of(game: Game) -> GameData:
    """Return what stands behind a game, for the library's own use."""
    return game._data


def source_of(game: Game) -> SourceText:
    """Return a game's text, with its file, its number there and its first line."""
    return game._data.source


def describe(game: Game) -> dict[str, Any]:
    """Return a game's place, rules and tags, with which its entry in a report begins."""
    source, rules = game._data.source, game.rules and game.rules.name
    place = {"file": source.file, "game": source.number, "line": source.line}
    return {**place, "rules": rules, "tags": dict(game.tags)}


def whole_line(game: Game) -> MainLine:
    """Replay a game's main line, or raise the error that says why it cannot be."""
    line = main_line(game._data)
    if not line.is_whole:
        raise main_line_error(game._data.record)
    return line


def position_in(game: Game, ply: int | None) -> tuple[Board, Move | None]:
    """Return the board after some plies, or all, and the last move. Later faults do no harm."""
    line = main_line(game._data)
    if ply is None or ply > len(line.moves) or line.start is None:
        plies = len(whole_line(game).moves)
        if ply is not None:
            number = source_of(game).number
            raise DraughtsError(f"game {number} has plies 0 to {plies}, and no ply {ply}")
        ply = plies
    else:  # the position as that move left it, before any set-up
        line = line._replace(set_ups={at: b for at, b in line.set_ups.items() if at < max(ply, 1)})
    return next(itertools.islice(line.boards(), ply, None)), line.moves[ply - 1] if ply else None


def ply_counts_of(game: Game) -> list[int]:
    """Return the ply count that each move of the main line is numbered by."""
    record = game._data.record
    counts = zip(record.ply_counts(), record.mainline, strict=True)
    return [count for count, node in counts if set_up_fen(node) is None]


def _as_html(record: Record) -> str:
    """Show the last position that the main line reaches, beside the players and the moves."""
    from draughts_core import svg

    steps = [step for step in walk(record) if len(step.path) == 1]
    final: Board | None = steps[-1].after if steps else first_board(record)
    picture = (
        svg.render(final, size=300, last_move=steps[-1].move if steps else None) if final else ""
    )
    words, counts = list[str](), record.ply_counts()
    for step in steps:
        count = counts[step.path[0]]
        if count % 2 == 0 or not words:
            words.append(number_text(count))
        words.append(str(step.move))
    if len(steps) < len(record.mainline) or record.syntax.fatal:
        words.append("(the rest cannot be replayed)")
    names = ("Event", "Date", "White", "Black", "Result")
    facts = [f"{name}: {record.tags.given(name)}" for name in names if record.tags.given(name)]
    text = "".join(f"<p>{html.escape(part)}</p>" for part in (", ".join(facts), " ".join(words)))
    return f'<div style="display:flex;gap:1em"><div>{picture}</div><div>{text}</div></div>'
