"""Finding games, and dropping those that repeat."""

import contextlib
import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import NoneType
from typing import TypeAlias, TypeVar

from draughts_core._api.backend import packed_reaches
from draughts_core._base.errors import DraughtsError, ValueEnum, require_type, unboxed
from draughts_core._base.wording import quoted
from draughts_core._core.board import Board, state_of
from draughts_core._core.move import Move
from draughts_core._core.movegen import result_of
from draughts_core._core.rules import Rules
from draughts_core._core.state import RUNS, State
from draughts_core._core.variants import ENGLISH, RULE_SETS
from draughts_core.pdn._dates import span_in, wanted_span
from draughts_core.pdn._diagnostics import PdnError
from draughts_core.pdn._game import Game, data_of, packed_line, replay
from draughts_core.pdn._io import PathOrFile, each_game, games_from, loads
from draughts_core.pdn._names import folded, name_test, names_agree, player_key, players_in
from draughts_core.pdn._node import Line, asides_of, set_up_fen
from draughts_core.pdn._replay import first_board, legal_part, play_line, usual_start
from draughts_core.pdn._tags import (
    DECIDED,
    DRAW,
    results_agree,
    same_result,
    says_nothing,
    standard_result,
    winner_of,
)

Test: TypeAlias = Callable[[Game], bool]
_T = TypeVar("_T")
#: The kings and men of one side, and those of the other.
_Material: TypeAlias = tuple[int, int, int, int]
_SIDE = r"(?=.)(?:([0-9]{0,2})K)?\+?(?:([0-9]{0,2})M)?"


def find(
    source: PathOrFile | Iterable[Game],
    *,
    player: str | None = None,
    date: str | None = None,
    result: str | None = None,
    tags: Mapping[str, str] | None = None,
    moves: str | None = None,
    fen: str | None = None,
    material: str | None = None,
    ballot: int | str | None = None,
) -> Iterator[Game]:
    """Yield the games that meet every condition, from what :func:`read` takes or from games.

    Text is compared with no regard to letter case or accents. A broken game is matched as far as
    it can be replayed.

    :param player: words that each begin a different word of one player's name, in any order.
    :param date: ``"1985"``, ``"1985.03.17"``, or a range such as ``"1980..1989"`` or ``"1990.."``.
    :param result: a result on either scale, or ``"white"``, ``"black"`` or ``"draw"``.
    :param tags: text that must stand in each of some tags.
    :param moves: the opening, such as ``"11-15 23-19"``.
    :param fen: a position that the main line or a variation reaches, by any order of moves.
    :param material: the kings and men that some position has, such as ``"3Kv2K"`` or
        ``"1K2Mv3M"``, whichever side has which.
    :param ballot: an English three-move opening, by its number, its name or its status: see
        :func:`~draughts_core.engines.ballots`.
    """
    from draughts_core.pdn import _ballots as ballots

    require_type("tags", tags, Mapping, NoneType)
    if type(unboxed(ballot)) is int:
        ballot = quoted(unboxed(ballot))  # str() would raise at a huge number
    tests = []
    for name, text in (tags or {}).items():
        require_type("a tag's name", name, str)
        require_type(f"the tag {quoted(name)}", text, str)
        tests.append(_by_tag(name, text))
    for name, given, make_test in (
        ("player", player, _by_player),
        ("date", date, _by_date),
        ("result", result, _by_result),
        ("moves", moves, by_opening),
        ("fen", fen, by_position),
        ("material", material, _by_material),
        ("ballot", ballot, ballots.by_ballot),
    ):
        require_type(name, given, str, NoneType)
        if given is not None:
            tests.append(make_test(given.value if isinstance(given, ValueEnum) else str(given)))
    games = games_from(source)
    for test in tests:
        games = filter(test, games)
    return games


def unique(
    games: Iterable[Game],
    *,
    same_players: bool = False,
    on_repeat: Callable[[Game, Game], object] | None = None,
) -> list[Game]:
    """Keep the best annotated of the games that have the same start and main line.

    They stay in their order. A game with no moves repeats none. Results are not compared.

    :param same_players: a repeat must also have the same player on each side, whatever the order
        of a name's words and the spelling of its initials.
    :param on_repeat: is told each game that is dropped, and the one that is kept instead.
    """
    require_type("same_players", unboxed(same_players), bool)
    given = list(each_game(games))
    alike: dict[object, list[int]] = {}
    for place, game in enumerate(given):
        alike.setdefault(_play_of(game) or place, []).append(place)
    kept_for: dict[int, int] = {}
    for places in alike.values():
        if len(places) > 1:
            places.sort(key=lambda place: _worth(given[place]), reverse=True)
            for best, *copies in _split_by_players(given, places) if same_players else [places]:
                kept_for |= dict.fromkeys(copies, best)
    if on_repeat:
        for place in sorted(kept_for):
            on_repeat(given[place], given[kept_for[place]])
    return [game for place, game in enumerate(given) if place not in kept_for]


def have_same_players(one: Game, other: Game) -> bool:
    """Tell whether the names on each side agree. A return game has them the other way round."""
    return all(map(names_agree, players_in(data_of(one).names), players_in(data_of(other).names)))


def _split_by_players(games: list[Game], places: list[int]) -> list[list[int]]:
    """A game must agree with all of its group, or a bare surname would join two players."""
    groups: list[list[int]] = []
    spellings: list[dict[tuple[str, str], Game]] = []
    # Names that agree share a word, so a game need not be held against every group.
    by_words: dict[tuple[str, ...], set[int]] = {}
    for place in places:
        game = games[place]
        names = players_in(data_of(game).names)
        pairs = list(itertools.product(*(player_key(name) or ("",) for name in names)))
        for number in sorted({number for pair in pairs for number in by_words.get(pair, ())}):
            if all(have_same_players(game, other) for other in spellings[number].values()):
                break
        else:
            number = len(groups)
            groups.append([])
            spellings.append({})
        groups[number].append(place)
        spellings[number][names] = game
        for pair in pairs:
            by_words.setdefault(pair, set()).add(number)
    return groups


def result_in(game: Game) -> str:
    """Return a game's result, or nothing if it is not known."""
    result = data_of(game).result
    return "" if result == "*" or says_nothing(result) else result


def blind_spots(
    *, player: bool, dates: Iterable[str], result: bool, tags: Iterable[str]
) -> dict[str, Test]:
    """Return what some conditions need of a game, each with a test of whether a game lacks it."""
    tests: dict[str, Test] = {}
    if player:
        tests["player"] = lambda game: not all(players_in(data_of(game).names))
    if spans := [wanted_span(text) for text in dates]:
        first, last = max(start for start, _ in spans), min(end for _, end in spans)

        def is_vague(game: Game) -> bool:
            if (span := span_in(data_of(game).tags)) is None:
                return False
            start, end = span
            return max(start, first) <= min(end, last) and (start < first or last < end)

        tests["date"] = lambda game: span_in(data_of(game).tags) is None
        tests["exact date"] = is_vague
    if result:
        tests["result"] = lambda game: not result_in(game)
        tests["clear result"] = _has_unclear_result
    for name in tags:
        tests[f"{name} tag"] = functools.partial(_lacks_tag, name)
    return tests


def _has_unclear_result(game: Game) -> bool:
    result, terminator = result_in(game), data_of(game).terminator or "*"
    return bool(result) and not (standard_result(result) and results_agree(result, terminator))


def _lacks_tag(name: str, game: Game) -> bool:
    return says_nothing(data_of(game).tags.get(name, ""))


def _play_of(game: Game) -> object:
    try:
        moves: list[object] = [
            move if len(move.path) == 2 else result_of(move) for move in game.moves()
        ]
        start: object = _set_ups(game)
    except PdnError:
        if data_of(game).record.syntax.fatal:
            return None  # the rest of it was not read
        moves, start = [node.text for node in game.mainline], data_of(game).tags.given("FEN")
    return (game.rules, start, tuple(moves)) if moves else None


def _set_ups(game: Game) -> tuple[tuple[int, str], ...]:
    """Return the start and each later set-up, with its place in the main line."""
    steps = replay(data_of(game))
    if packed_line(game) or not any(map(set_up_fen, game.mainline)):
        steps = itertools.islice(steps, 1)
    return tuple((at, board.fen()) for at, (move, board) in enumerate(steps) if move is None)


def _worth(game: Game) -> tuple[int, bool, int]:
    notes = sum(map(len, game.comments)) + _notes_in(game.mainline)
    facts = sum(not says_nothing(value) for value in game.tags.values())
    return notes, bool(result_in(game)), facts


def _notes_in(line: Line) -> int:
    """Count the letters of the comments, marks and variations."""
    return sum(
        sum(map(len, (*node.comments, *node.starting_comments, *asides_of(node))))
        + len(node.nags)
        + sum(_notes_in(other) + sum(len(each.text) for each in other) for other in node.variations)
        for node in line
    )


def _by_player(name: str) -> Test:
    """Each word begins a different word of one player's name."""
    is_wanted = name_test(name)

    def test(game: Game) -> bool:
        return any(map(is_wanted, data_of(game).names))

    return test


def _by_tag(name: str, text: str) -> Test:
    """The text stands in the tag. A number is matched whole, so 1 does not find round 10."""
    start = r"(?<!\d)" if text[:1].isdigit() else ""
    end = r"(?!\d)" if text[-1:].isdigit() else ""
    words = map(re.escape, re.split(r"\s+", folded(text)))
    pattern = re.compile(start + r"\s+".join(words) + end)

    def test(game: Game) -> bool:
        value = data_of(game).tags.get(name)
        return value is not None and bool(pattern.search(folded(value)))

    return test


def _by_result(text: str) -> Test:
    """A result on either scale, or who won."""
    word = text.strip().lower()
    if word in ("white", "black"):

        def has_won(game: Game) -> bool:
            rules, result = game.rules, data_of(game).tags.given("Result")
            return bool(
                rules and result in DECIDED and str(winner_of(rules, result)).lower() == word
            )

        return has_won
    if not (wanted := DRAW[0] if word == "draw" else standard_result(text)):
        raise DraughtsError(
            f"{quoted(text)} is no result, as 1-0, 1-1, *, white, black and draw are"
        )
    return lambda game: same_result(data_of(game).tags.given("Result") or "*", wanted)


def _by_date(text: str) -> Test:
    """The game lies wholly within a year, a month, a day, or a range of them."""
    first, last = wanted_span(text)

    def test(game: Game) -> bool:
        span = span_in(data_of(game).tags)
        return span is not None and first <= span[0] and span[1] <= last

    return test


def _for_each_rule_set(
    read: Callable[[Rules], _T], given: Rules | None
) -> Callable[[Rules], _T | None]:
    """A text means something else in each rule set, and nothing in some. It must fit one."""

    @functools.lru_cache(maxsize=64)
    def meaning(rules: Rules) -> _T | None:
        with contextlib.suppress(DraughtsError):
            return read(rules)
        return None

    if all(meaning(rules) is None for rules in RULE_SETS.values()):
        read(given or ENGLISH)  # unless it fits these, this raises and says why
    return meaning


def written_line(text: str) -> Line:
    """Read a user's moves, such as ``11-15 23-19``, with no board."""
    games = []
    with contextlib.suppress(DraughtsError):
        games = loads(text)
    faults = [finding.message for game in games for finding in data_of(game).record.syntax.findings]
    if len(games) != 1 or faults or not games[0].mainline:
        raise DraughtsError(f"{quoted(text)} is no line of moves, as '11-15 23-19' is")
    return games[0].mainline


def by_opening(text: str, given: Rules | None = None) -> Test:
    """The main line begins with some moves, from the usual start."""
    line = written_line(text)

    def read(rules: Rules) -> tuple[Move | None, ...]:
        return tuple(move for move, _, _ in play_line(Board(rules), line))

    opening_in = _for_each_rule_set(read, given)

    def test(game: Game) -> bool:
        if game.rules is None or (opening := opening_in(game.rules)) is None:
            return False
        start, moves = legal_part(data_of(game))
        is_usual = start is not None and state_of(start) == state_of(usual_start(game.rules))
        return is_usual and tuple(itertools.islice(moves, len(opening))) == opening

    return test


def by_position(fen: str, given: Rules | None = None) -> Test:
    """Some line reaches the pieces and the turn of a FEN."""
    state_in = _for_each_rule_set(lambda rules: state_of(Board.from_fen(fen, rules=rules)), given)

    def test(game: Game) -> bool:
        wanted = state_in(game.rules) if game.rules else None
        return wanted is not None and _reaches(game, wanted, lambda at: at[:RUNS] == wanted[:RUNS])

    return test


def _by_material(text: str) -> Test:
    """Some line reaches a number of kings and men against another, whichever side has which."""
    if not (
        match := re.fullmatch(f"{_SIDE}V{_SIDE}", "".join(text.upper().split()).replace("VS", "V"))
    ):
        raise DraughtsError(f"{quoted(text)} is no material, as 3Kv2K and 1K2Mv3M are")
    a, b, c, d = (0 if count is None else int(count or 1) for count in match.groups())
    either_way = (a, b, c, d), (c, d, a, b)
    return lambda game: _reaches(game, (a, b, c, d), lambda at: _material(at) in either_way)


def _material(state: State) -> _Material:
    own, enemy, kings, _, _ = state
    a, b, c, d = (
        part.bit_count() for side in (own, enemy) for part in (side & kings, side & ~kings)
    )
    return a, b, c, d


def _reaches(game: Game, goal: State | _Material, is_goal: Callable[[State], bool]) -> bool:
    if (packed := packed_line(game)) and (found := packed_reaches(*packed, goal)) is not None:
        return found
    start = first_board(data_of(game).record)
    boards = (board for step in game.walk() for board in (step.before, step.after))
    return start is not None and any(
        is_goal(state_of(at)) for at in itertools.chain([start], boards)
    )
