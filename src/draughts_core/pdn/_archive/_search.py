"""Finding games by their tags and their moves."""

import contextlib
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType, NoneType
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from draughts_core._base.errors import DraughtsError, ValueEnum, require_type, unboxed
from draughts_core._base.wording import quoted
from draughts_core._core.board import Board, state_of
from draughts_core._core.geometry import LONGEST_SIDE
from draughts_core._core.move import Move
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core._core.variants import ENGLISH, INTERNATIONAL, RULE_SETS, TURKISH
from draughts_core.pdn._archive._games import games_in, result_text
from draughts_core.pdn._archive._names import folded, name_test, players_in
from draughts_core.pdn._dates import span_in, wanted_span
from draughts_core.pdn._game import Game, data_of
from draughts_core.pdn._io import GamesOrFile, loads
from draughts_core.pdn._node import Line
from draughts_core.pdn._record import GameData
from draughts_core.pdn._replay import (
    judge,
    main_line,
    play_line,
    reaches,
    stated_result,
    usual_start,
)
from draughts_core.pdn._results import Result, read_result
from draughts_core.pdn._tags import DRAW, is_placeholder, standard_result

_Test: TypeAlias = Callable[[GameData], bool]
_T = TypeVar("_T")
_SIDE = r"(?=.)(?:([0-9]{0,2})K)?\+?(?:([0-9]{0,2})M)?"
_MOST_RULE_SETS_CACHED = 1000
_LARGEST_BOARDS = (
    *((INTERNATIONAL, LONGEST_SIDE, LONGEST_SIDE, mirrored) for mirrored in (False, True)),
    (TURKISH, LONGEST_SIDE, 8, False),
    (TURKISH, 8, LONGEST_SIDE, False),
    (TURKISH, 10, 10, False),
)


class Need(NamedTuple):
    """Data without which a condition cannot judge a game."""

    key: str
    #: Completes "the game lacks ...".
    words: str


class Criterion(NamedTuple):
    """A condition with its value."""

    matches: _Test
    #: For each thing that it needs, a test of whether a game lacks it.
    lacks: Mapping[Need, _Test] = MappingProxyType({})
    #: Raises if its value has made sense under no game's rules.
    finish: Callable[[], None] = lambda: None


class ByRules(Generic[_T]):
    """What a text means under each rule set: something else in each, and nothing in some."""

    def __init__(self, read: Callable[[Rules], _T], given: Rules | None) -> None:
        self._read, self._given = read, given or ENGLISH
        self._meanings: dict[Rules, _T | None] = {}
        self._has_meaning = False

    def get(self, rules: Rules | None) -> _T | None:
        """Return the meaning under some rules, if there is one."""
        if rules is None:
            return None
        if rules not in self._meanings:
            if len(self._meanings) > _MOST_RULE_SETS_CACHED:
                self._meanings.clear()
            self._meanings[rules] = None
            with contextlib.suppress(DraughtsError):
                self._meanings[rules], self._has_meaning = self._read(rules), True
        return self._meanings[rules]

    def require_meaning(self, others: Iterable[Rules] = (), *, only: Rules | None = None) -> None:
        """Raise unless it has had a meaning, or has one under standard rules or some others.

        :param only: the rules to try in place of those.
        """
        if self._has_meaning:
            return
        for rules in [only] if only else itertools.chain([self._given], RULE_SETS.values(), others):
            with contextlib.suppress(DraughtsError):
                self._read(rules)
                return
        self._read(only or self._given)  # this raises, and says why


def written_line(text: str) -> Line:
    """Read a user's moves, such as ``11-15 23-19``, with no board."""
    games = []
    with contextlib.suppress(DraughtsError):
        games = loads(text)
    if len(games) != 1 or data_of(games[0]).syntax.findings or not games[0].mainline:
        raise DraughtsError(f"{quoted(text)} is not a line of moves, such as '11-15 23-19'")
    return games[0].mainline


def _by_player(name: str, _rules: Rules | None) -> Criterion:
    is_wanted = name_test(name)
    return Criterion(
        lambda game: any(map(is_wanted, game.names)),
        {Need("player", "a player's name"): lambda game: not all(players_in(game.names))},
    )


def _by_date(text: str, _rules: Rules | None) -> Criterion:
    first, last = wanted_span(text)

    def is_within(game: GameData) -> bool:
        span = span_in(game.tags)
        return span is not None and first <= span[0] and span[1] <= last

    def is_partly_within(game: GameData) -> bool:
        span = span_in(game.tags)
        return span is not None and first <= span[1] and span[0] <= last and not is_within(game)

    lacks: dict[Need, _Test] = {
        Need("date", "a date"): lambda game: span_in(game.tags) is None,
        Need("exact date", "a date exact enough to tell"): is_partly_within,
    }
    return Criterion(is_within, lacks)


def _by_result(text: str, _rules: Rules | None) -> Criterion:
    word = text.strip().lower()
    written = DRAW[0] if word == "draw" else standard_result(text)
    if not written and word not in list(Color):
        examples = "1-0, 1-1, *, white, black or draw"
        raise DraughtsError(f"{quoted(text)} is not a result, such as {examples}")

    def matches(game: GameData) -> bool:
        result, rules = judge(game), game.choice.rules
        if not written:
            return rules is not None and result.winner(rules) is Color(word)
        if result.is_known:
            return result is read_result(written)
        return written in ("*", result_text(game, result))

    def is_judged(game: GameData, result: Result) -> bool:
        may_be = game.choice.is_disputed or not stated_result(game).is_known  # spares a replay
        return may_be and judge(game) is result

    lacks: dict[Need, _Test] = {
        Need("result", "a result"): lambda game: is_judged(game, Result.UNFINISHED),
        Need("clear result", "a clear result"): lambda game: is_judged(game, Result.UNCLEAR),
    }
    return Criterion(matches, lacks)


def _by_tag(tag: tuple[str, str], _rules: Rules | None) -> Criterion:
    """A number is matched whole, so 1 does not find round 10."""
    name, text = tag
    start = r"(?<!\d)" if text[:1].isdigit() else ""
    end = r"(?!\d)" if text[-1:].isdigit() else ""
    words = map(re.escape, re.split(r"\s+", folded(text)))
    pattern = re.compile(start + r"\s+".join(words) + end)

    def matches(game: GameData) -> bool:
        value = game.tags.get(name)
        return value is not None and bool(pattern.search(folded(value)))

    need = Need(f"{name} tag", f"the {name} tag")
    return Criterion(matches, {need: lambda game: is_placeholder(game.tags.get(name, ""))})


def _by_opening(text: str, given: Rules | None) -> Criterion:
    line = written_line(text)

    def read(rules: Rules) -> tuple[Move | None, ...]:
        return tuple(move for move, _, _ in play_line(Board(rules), line))

    openings = ByRules(read, given)
    openings.require_meaning()

    def matches(game: GameData) -> bool:
        if (opening := openings.get(game.choice.rules)) is None:
            return False
        start, moves, _, _ = main_line(game)
        is_usual = start is not None and state_of(start) == state_of(usual_start(start.rules))
        return is_usual and moves[: len(opening)] == opening

    return Criterion(matches)


def _by_position(fen: str, given: Rules | None) -> Criterion:
    states = ByRules(lambda rules: state_of(Board.from_fen(fen, rules=rules)), given)
    # A game may bring a board of its own, so only what fits none at all is refused at once.
    states.require_meaning(
        rules.with_options(width=width, height=height, mirrored=mirrored)
        for rules, width, height, mirrored in _LARGEST_BOARDS
    )

    def matches(game: GameData) -> bool:
        wanted = states.get(game.choice.rules)
        return wanted is not None and reaches(game, wanted)

    return Criterion(matches, finish=states.require_meaning)


def _by_material(text: str, _rules: Rules | None) -> Criterion:
    plain = "".join(text.upper().split()).replace("VS", "V")
    if not (match := re.fullmatch(f"{_SIDE}V{_SIDE}", plain)):
        raise DraughtsError(f"{quoted(text)} is not a material, such as 3Kv2K or 1K2Mv3M")
    a, b, c, d = (0 if count is None else int(count or 1) for count in match.groups())
    return Criterion(lambda game: reaches(game, (a, b, c, d)))


def _by_ballot(text: str, _rules: Rules | None) -> Criterion:
    from draughts_core.pdn._archive._ballots import ballot_of, ballots_named

    wanted = ballots_named(text)
    return Criterion(lambda game: ballot_of(game) in wanted)


class Condition(NamedTuple):
    """One kind of condition, with the words that describe it on a command line."""

    criterion: Callable[[Any, Rules | None], Criterion]
    metavar: str
    description: str


#: The quick ones come first. A new one needs a row here, and a keyword of :func:`find`.
CONDITIONS = {
    "player": Condition(
        _by_player,
        "NAME",
        "the starts of words in one player's name, in any order, case and accents",
    ),
    "date": Condition(_by_date, "DATE", "1985, 1985.03.17, or a range such as 1980..1989"),
    "result": Condition(_by_result, "RESULT", "on either scale, or white, black or draw"),
    "tag": Condition(_by_tag, "NAME=TEXT", "text in a tag"),
    "moves": Condition(_by_opening, "MOVES", "the opening, such as '11-15 23-19'"),
    "fen": Condition(_by_position, "FEN", "a position that some line reaches"),
    "material": Condition(
        _by_material, "PIECES", "kings and men that some line reaches, such as 3Kv2K or 1K2Mv3M"
    ),
    "ballot": Condition(
        _by_ballot, "BALLOT", "an English three-move opening, by number, name or status"
    ),
}


def criteria_for(values: Mapping[str, Sequence[object]], rules: Rules | None) -> list[Criterion]:
    """Read the values of some conditions. One that makes no sense raises."""
    return [
        condition.criterion(value, rules)
        for name, condition in CONDITIONS.items()
        for value in values.get(name, ())
    ]


def matching(games: Iterable[Game], criteria: Sequence[Criterion]) -> Iterator[Game]:
    """Return the games that meet all of some criteria."""
    found = iter(games)
    for criterion in criteria:
        found = _meeting(found, criterion)
    return found


def _meeting(games: Iterator[Game], criterion: Criterion) -> Iterator[Game]:
    yield from (game for game in games if criterion.matches(data_of(game)))
    criterion.finish()


def find(
    source: GamesOrFile,
    *,
    player: str | None = None,
    date: str | None = None,
    result: str | None = None,
    tags: Mapping[str, str] | None = None,
    moves: str | None = None,
    fen: str | None = None,
    material: str | None = None,
    ballot: int | str | None = None,
    rules: Rules | None = None,
) -> Iterator[Game]:
    """Yield the games that meet every condition, from what :func:`read` takes or from games.

    Text is compared with no regard to letter case or accents. A broken game is matched as far as
    it can be replayed.

    :param player: words that each begin a different word of one player's name, in any order.
    :param date: ``"1985"``, ``"1985.03.17"``, or a range such as ``"1980..1989"`` or ``"1990.."``.
    :param result: a result on either scale, ``"white"``, ``"black"``, ``"draw"``, or ``"*"`` for
        one that is not known. It is judged as :meth:`Game.outcome` does.
    :param tags: text that must stand in each of some tags.
    :param moves: the opening, such as ``"11-15 23-19"``.
    :param fen: a position that the main line or a variation reaches, by any order of moves. It is
        read under each game's own rules.
    :param material: the kings and men that some position has, such as ``"3Kv2K"`` or
        ``"1K2Mv3M"``, whichever side has which.
    :param ballot: an English three-move opening, by its number, its name or its status: see
        :func:`~draughts_core.engines.ballots`.
    :param rules: the rules for a file's games that have no GameType tag.
    """
    if type(unboxed(ballot)) is int:
        ballot = quoted(unboxed(ballot))  # str() would raise at a huge number
    texts = {name: value for name, value in locals().items() if name in CONDITIONS}
    require_type("rules", rules, Rules, NoneType)
    require_type("tags", tags, Mapping, NoneType)
    values: dict[str, Sequence[object]] = {"tag": list((tags or {}).items())}
    for name, text in (tags or {}).items():
        require_type("a tag's name", name, str)
        require_type(f"the tag {quoted(name)}", text, str)
    for name, given in texts.items():
        require_type(name, given, str, NoneType)
        if given is not None:
            values[name] = [given.value if isinstance(given, ValueEnum) else str(given)]
    return matching(games_in(source, rules), criteria_for(values, rules))
