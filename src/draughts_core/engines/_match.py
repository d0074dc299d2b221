"""Refereeing two players."""

import contextlib
import datetime
import itertools
import random
from collections.abc import Callable, Iterable, Mapping
from types import NoneType

from draughts_core import (
    ENGLISH,
    INTERNATIONAL,
    Color,
    DraughtsError,
    LiveGame,
    Outcome,
    Rules,
    Termination,
    pdn,
)
from draughts_core._base.errors import as_int, as_seconds, require_type, unboxed
from draughts_core._base.wording import printable
from draughts_core.coach._analysis import checked_limits
from draughts_core.engines._hub import DEEPEST, Hub
from draughts_core.engines._openings import AnyOpening, drawn_openings, given_openings
from draughts_core.engines._players import AnyPlayer, Player, cause_in_words, player_of
from draughts_core.engines._result import MatchResult

USUAL_GAMES = 20
_USUAL_SECONDS = 0.1
_LARGEST = 1_000_000
_LONGEST_REMARK = 400


def match(
    first: AnyPlayer,
    second: AnyPlayer,
    *,
    rules: Rules | None = None,
    games: int | None = None,
    openings: Iterable[AnyOpening] | None = None,
    opening_plies: int | None = None,
    seconds: float | None = None,
    depth: int | None = None,
    timeout: float = 60.0,
    max_plies: int = 1000,
    seed: int | None = None,
    on_game: Callable[[MatchResult], object] | None = None,
) -> MatchResult:
    """Play each opening from both sides, under our rules and draws.

    A player is a level of the coach, a :class:`Hub`, a function from board to move, or the name of
    such a function as ``"module:name"``, which runs in a process of its own. One that crashes or
    gives an illegal move forfeits that game. One that cannot start at all raises.

    :param rules: by default those of the openings, or International with a Hub, or English.
    :param games: an even number. By default two for each of the given openings, or 20.
    :param openings: ballots, records, games in progress or boards. By default English draws from
        the ballots that are not barred, and other rules begin with four random plies.
    :param opening_plies: how many plies to take of each opening, or to play at random. By
        default all, but eight of a record that has a result and over twenty plies.
    :param seconds: a Hub engine's time for each move; 0.1 unless there is a ``depth``.
    :param depth: the plies that a Hub engine may search.
    :param timeout: the seconds that a move may take, by a ``"module:name"`` or by an engine
        with only a ``depth``.
    :param max_plies: a game that lasts so long is scored as a draw.
    :param seed: makes the openings and the coach's play repeatable.
    :param on_game: is told how the match stands after each game, which is the last of its games.
    """
    require_type("rules", rules, Rules, NoneType)
    require_type("seed", seed := unboxed(seed), int, NoneType)
    if games is not None and (games := as_int("games", games, 2, _LARGEST)) % 2:
        raise DraughtsError(f"each opening is played from both sides, so games cannot be {games}")
    plies = None if opening_plies is None else as_int("opening_plies", opening_plies, 0, _LARGEST)
    limits = checked_limits(seconds, depth, None, DEEPEST) or {"seconds": _USUAL_SECONDS}
    timeout, max_plies = as_seconds("timeout", timeout), as_int("max_plies", max_plies, 1, _LARGEST)
    rng = random.Random(seed)
    if openings is None:
        usual = INTERNATIONAL if isinstance(first, Hub) or isinstance(second, Hub) else ENGLISH
        deck = drawn_openings(rules or usual, (games := games or USUAL_GAMES) // 2, plies, rng)
    else:
        deck = given_openings(itertools.islice(openings, games and games // 2), rules, plies)

    with contextlib.ExitStack() as stack:
        players = [player_of(given, limits, timeout, rng) for given in (first, second)]
        for player in players:
            stack.callback(player.close)
            player.new_game(deck[0].game.board.rules)
        if players[0].name == players[1].name:
            players[1].name += " (2)"
        records: tuple[pdn.Game, ...] = ()
        counts = [0, 0, 0]
        for number in range(games or 2 * len(deck)):
            game, tags = deck[number // 2 % len(deck)]
            opener = game.board.rules.first_player
            color = opener.opponent if number % 2 else opener
            seats = {color: players[0], color.opponent: players[1]}
            game, ending, remark = _play(game, seats, max_plies)
            records += (_record(game, ending, remark, _tags(number + 1, seats) | tags),)
            counts[[color, None, color.opponent].index(ending.winner)] += 1
            if on_game:
                on_game(MatchResult(counts[0], counts[1], counts[2], records))
    return MatchResult(counts[0], counts[1], counts[2], records)


def _play(
    game: LiveGame, seats: Mapping[Color, Player], max_plies: int
) -> tuple[LiveGame, Outcome, str]:
    """Return the game at its end, that end, and the reason for one that the board does not show."""
    try:
        for color in seats:
            seats[color].new_game(game.board.rules)
        while not (ending := game.outcome()):
            if len(game.moves) >= max_plies:
                return (
                    game,
                    Outcome(Termination.UNKNOWN),
                    f"Scored as a draw after {max_plies} plies",
                )
            game = game.play(seats[color := game.board.turn].move_in(game))
    except (Exception, SystemExit) as cause:
        remark = f"{color} forfeits: {cause_in_words(cause)}"
        return game, Outcome(Termination.FORFEIT, color.opponent), remark
    return game, ending, ""


def _tags(number: int, seats: Mapping[Color, Player]) -> dict[str, str]:
    today = datetime.date.today().strftime("%Y.%m.%d")
    names = {str(color): printable(seats[color].name) for color in (Color.WHITE, Color.BLACK)}
    return {"Event": "Match", "Site": "?", "Date": today, "Round": str(number), **names}


def _record(game: LiveGame, ending: Outcome, remark: str, tags: dict[str, str]) -> pdn.Game:
    record = pdn.Game.from_moves(game.moves, start=game.start, tags=tags, outcome=ending)
    # A player's words must neither end the comment nor be read as a command in it.
    text = printable(remark[:_LONGEST_REMARK]).translate(str.maketrans("{}[]", "()()"))
    return record.with_comment([len(game.moves) - 1][: len(game.moves)], text) if text else record
