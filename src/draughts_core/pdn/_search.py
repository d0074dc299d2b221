"""Finding games, and dropping those that repeat."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from types import NoneType

from draughts_core._base.checks import plain, require_type
from draughts_core._core.captures import result_of
from draughts_core.pdn._diagnostics import PdnError
from draughts_core.pdn._game import Game
from draughts_core.pdn._io import PathOrFile, each_game, games_from
from draughts_core.pdn._node import Line
from draughts_core.pdn._tags import says_nothing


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

    :param player: words that all stand in one player's name.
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
    from draughts_core.pdn import _move_queries as move_queries
    from draughts_core.pdn import _tag_queries as tag_queries

    require_type("tags", tags, Mapping, NoneType)
    tests = []
    for name, text in (tags or {}).items():
        require_type("a tag's name", name, str)
        require_type(f"the tag {name}", text, str)
        tests.append(tag_queries.by_tag(name, text))
    for name, given, make_test in (
        ("player", player, tag_queries.by_player),
        ("date", date, tag_queries.by_date),
        ("result", result, tag_queries.by_result),
        ("moves", moves, move_queries.by_opening),
        ("fen", fen, move_queries.by_position),
        ("material", material, move_queries.by_material),
        ("ballot", str(ballot) if type(plain(ballot)) is int else ballot, ballots.by_ballot),
    ):
        require_type(name, given, str, NoneType)
        tests += [] if given is None else [make_test(str(given))]
    games = games_from(source)
    for test in tests:
        games = filter(test, games)
    return games


def unique(
    games: Iterable[Game], *, on_repeat: Callable[[Game, Game], object] | None = None
) -> list[Game]:
    """Keep the best annotated of the games that have the same start and main line.

    They stay in their order. A game with no moves repeats none.

    :param on_repeat: is told each game that is dropped, and the one that is kept instead.
    """
    alike: dict[object, list[tuple[int, Game]]] = {}
    for place, game in enumerate(each_game(games)):
        alike.setdefault(_play_of(game) or place, []).append((place, game))
    kept: dict[int, Game] = {}
    dropped: dict[int, tuple[Game, Game]] = {}
    for group in alike.values():
        best = max(group, key=lambda each: _worth(each[1])) if len(group) > 1 else group[0]
        kept[best[0]] = best[1]
        dropped |= {place: (game, best[1]) for place, game in group if place != best[0]}
    if on_repeat:
        for place in sorted(dropped):
            on_repeat(*dropped[place])
    return [kept[place] for place in sorted(kept)]


def _play_of(game: Game) -> object:
    try:
        moves: list[object] = [
            move if len(move.path) == 2 else result_of(move) for move in game.moves()
        ]
        start = next(game._replay())[1].fen()
    except PdnError:
        if game._record.source.fatal:
            return None  # the rest of it was not read
        moves, start = [node.text for node in game.mainline], game._tags.given("FEN")
    return (game.rules, start, tuple(moves)) if moves else None


def _worth(game: Game) -> tuple[int, int]:
    notes = sum(map(len, game.comments)) + _notes_in(game.mainline)
    return notes, sum(not says_nothing(value) for value in game.tags.values())


def _notes_in(line: Line) -> int:
    """Count the letters of the comments, marks and variations."""
    return sum(
        sum(map(len, (*node.comments, *node.starting_comments, *node._asides)))
        + len(node.nags)
        + sum(_notes_in(other) + sum(len(each.text) for each in other) for other in node.variations)
        for node in line
    )
