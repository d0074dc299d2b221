"""A match: its score, its openings and its referee."""

import contextlib
import datetime
import functools
import itertools
import math
import random
import statistics
from collections.abc import Callable, Iterable, Mapping
from types import NoneType
from typing import Any, NamedTuple, TypeAlias

from attrs import field, frozen

from draughts_core import (
    ENGLISH,
    INTERNATIONAL,
    Board,
    Color,
    DraughtsError,
    LiveGame,
    Move,
    Outcome,
    Rules,
    Termination,
    legal_moves,
    pdn,
)
from draughts_core._base.errors import as_int, as_seconds, require_type, unboxed
from draughts_core._base.public import exported_from
from draughts_core._base.wording import printable
from draughts_core._core.compiled import compiled
from draughts_core.coach._analysis import checked_limits
from draughts_core.engines._hub import MAX_ENGINE_DEPTH, Hub
from draughts_core.engines._players import AnyPlayer, Player, describe_failure, make_player
from draughts_core.pdn._ballots import Ballot, BallotStatus, ballots

_CONFIDENCE = 0.95

AnyOpening: TypeAlias = Ballot | pdn.Game | LiveGame | Board

_RANDOM_PLIES = 4

_MAX_OPENING, _PLIES_OF_A_GAME = 20, 8  # a longer record with a result is a whole game

_TRIES_FOR_EACH = 50

DEFAULT_GAMES = 20

_DEFAULT_SECONDS = 0.1

_MAX_COUNT = 1_000_000

_MAX_REMARK = 400


@exported_from("draughts_core.engines")
@frozen
class MatchResult:
    """How a match stands for the first player. ``str(result)`` says it in words."""

    #: The games that it won.
    wins: int
    #: Those that were drawn.
    draws: int
    #: Those that it lost.
    losses: int
    #: The records, in the order of play.
    games: tuple[pdn.Game, ...] = field(default=(), repr=False)

    def __attrs_post_init__(self) -> None:
        counts = self.wins, self.draws, self.losses
        if min(counts) < 0 or not any(counts):
            raise DraughtsError(f"a match has at least one game, and cannot stand {counts}")

    @property
    def score(self) -> float:
        """Its share of the points, from 0 to 1."""
        return (self.wins + self.draws / 2) / (self.wins + self.draws + self.losses)

    def elo(self) -> float:
        """Return its lead in Elo points, which is infinite after a clean sweep."""
        return _elo(self.score)

    def elo_interval(self) -> tuple[float, float]:
        """Return the range that holds the true lead with 95% confidence.

        It is Wilson's interval for the score, narrowed as far as draws lower the variance. That
        is estimated with one more win and one more loss, so a few equal results prove little.
        """
        games, score = self.wins + self.draws + self.losses, self.score
        mean = (self.wins + 1 + self.draws / 2) / (games + 2)
        variance = (self.wins + 1 + self.draws / 4) / (games + 2) - mean**2
        z = statistics.NormalDist().inv_cdf((1 + _CONFIDENCE) / 2)
        spread = z**2 * variance / (games * mean * (1 - mean))
        centre, half = score + spread / 2, math.sqrt(spread * score * (1 - score) + spread**2 / 4)
        least, most = (centre - half) / (1 + spread), (centre + half) / (1 + spread)
        return _elo(least if score > 0 else 0), _elo(most if score < 1 else 1)

    def __str__(self) -> str:
        elo, least, most = (f"{each:+z.0f}" for each in (self.elo(), *self.elo_interval()))
        return (
            f"{self.wins} won, {self.draws} drawn, {self.losses} lost: {self.score:.1%}. "
            f"Elo difference {elo} ({_CONFIDENCE:.0%} interval {least} to {most})"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return MatchResult, (self.wins, self.draws, self.losses, self.games)


def _elo(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))


class Opening(NamedTuple):
    """Some moves that have been played, and the tags that say which."""

    game: LiveGame
    tags: dict[str, str]


def _given_openings(
    given: Iterable[AnyOpening], rules: Rules | None, plies: int | None
) -> list[Opening]:
    """Check a user's openings, and cut each to some plies."""
    found: list[Opening] = []
    for number, each in enumerate(given, start=1):
        require_type(f"opening {number}", each, Ballot, pdn.Game, LiveGame, Board)
        try:
            start, moves = _line_of(each, rules)
            rules = rules or start.rules
            if start.rules != rules:
                raise DraughtsError(f"it has the rules {start.rules!r}, and the match {rules!r}")
            is_whole = isinstance(each, pdn.Game) and len(moves) > _MAX_OPENING and each.outcome()
            taken = _PLIES_OF_A_GAME if plies is None and is_whole else plies
            game = functools.reduce(LiveGame.play, moves[:taken], LiveGame(start))
            if ending := game.outcome():
                raise DraughtsError(f"its game is over ({ending}); take fewer of its plies")
        except DraughtsError as cause:
            raise DraughtsError(f"opening {number} cannot be played: {cause}") from None
        if isinstance(each, Ballot) and game.moves == moves:
            found.append(Opening(game, {"Ballot": str(each.number)}))
        else:
            found.append(Opening(game, {"OpeningPlies": str(len(game.moves))}))
    if not found:
        raise DraughtsError("there are no openings")
    return found


def _line_of(opening: AnyOpening, rules: Rules | None) -> tuple[Board, tuple[Move, ...]]:
    if isinstance(opening, Ballot):
        is_english = rules and rules.name == ENGLISH.name and not compiled(rules).is_own_game
        return Board(rules if rules and is_english else ENGLISH), opening.moves
    if isinstance(opening, Board):
        return opening, ()
    game = LiveGame.from_pdn(opening) if isinstance(opening, pdn.Game) else opening
    return game.start, game.moves


def _random_openings(
    rules: Rules, count: int, plies: int | None, rng: random.Random
) -> list[Opening]:
    """Draw different openings by lot, or all that there are."""
    if rules == ENGLISH and plies is None:
        deck = [ballot for ballot in ballots() if ballot.status is not BallotStatus.BARRED]
        return _given_openings(rng.sample(deck, min(count, len(deck))), rules, None)
    found: dict[object, LiveGame] = {}
    for _ in range(count * _TRIES_FOR_EACH):
        game = LiveGame(Board(rules))
        while len(game.moves) < (_RANDOM_PLIES if plies is None else plies) and not game.outcome():
            game = game.play(rng.choice(legal_moves(game.board)))
        if not game.outcome():
            found.setdefault(game.board.position, game)
        if len(found) == count:
            break
    if not found:
        raise DraughtsError("every random opening ended its game; take fewer plies")
    return _given_openings(found.values(), rules, None)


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

    A player is a level of the coach, its strength from 1 to 20, a :class:`Hub`, a function from
    board to move, or the name of such a function as ``"module:name"``, which runs in a process of
    its own. One that crashes or gives an illegal move forfeits that game. One that cannot start at
    all raises.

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
    seed = unboxed(seed)
    require_type("seed", seed, int, NoneType)
    games = None if games is None else as_int("games", games, 2, _MAX_COUNT)
    if games and games % 2:
        raise DraughtsError(f"each opening is played from both sides, so games cannot be {games}")
    plies = None if opening_plies is None else as_int("opening_plies", opening_plies, 0, _MAX_COUNT)
    limits = checked_limits(seconds, depth, None, MAX_ENGINE_DEPTH) or {"seconds": _DEFAULT_SECONDS}
    timeout = as_seconds("timeout", timeout)
    max_plies = as_int("max_plies", max_plies, 1, _MAX_COUNT)
    rng = random.Random(seed)
    if openings is None:
        default = INTERNATIONAL if isinstance(first, Hub) or isinstance(second, Hub) else ENGLISH
        games = games or DEFAULT_GAMES
        deck = _random_openings(rules or default, games // 2, plies, rng)
    else:
        deck = _given_openings(itertools.islice(openings, games and games // 2), rules, plies)

    with contextlib.ExitStack() as stack:
        players = [make_player(given, limits, timeout, rng) for given in (first, second)]
        for player in players:
            stack.callback(player.close)
            player.new_game(deck[0].game.board.rules)
        if players[0].name == players[1].name:
            players[1].name += " (2)"
        records: tuple[pdn.Game, ...] = ()
        wins = draws = losses = 0
        for number in range(games or 2 * len(deck)):
            game, tags = deck[number // 2 % len(deck)]
            opener = game.board.rules.first_player
            color = opener.opponent if number % 2 else opener
            player_of = {color: players[0], color.opponent: players[1]}
            game, ending, remark = _play(game, player_of, max_plies)
            records += (_record(game, ending, remark, _tags(number + 1, player_of) | tags),)
            if ending.winner is None:
                draws += 1
            elif ending.winner is color:
                wins += 1
            else:
                losses += 1
            if on_game:
                on_game(MatchResult(wins, draws, losses, records))
    return MatchResult(wins, draws, losses, records)


def _play(
    game: LiveGame, player_of: Mapping[Color, Player], max_plies: int
) -> tuple[LiveGame, Outcome, str]:
    """Return the game at its end, that end, and the reason for one that the board does not show."""
    try:
        for color in player_of:
            player_of[color].new_game(game.board.rules)
        while not (ending := game.outcome()):
            if len(game.moves) >= max_plies:
                remark = f"Scored as a draw after {max_plies} plies"
                return game, Outcome(Termination.UNKNOWN), remark
            color = game.board.turn
            game = game.play(player_of[color].move_in(game))
    except (Exception, SystemExit) as cause:
        remark = f"{color} forfeits: {describe_failure(cause)}"
        return game, Outcome(Termination.FORFEIT, color.opponent), remark
    return game, ending, ""


def _tags(number: int, player_of: Mapping[Color, Player]) -> dict[str, str]:
    today = datetime.date.today().strftime("%Y.%m.%d")
    names = {str(color): printable(player_of[color].name) for color in (Color.WHITE, Color.BLACK)}
    return {"Event": "Match", "Site": "?", "Date": today, "Round": str(number), **names}


def _record(game: LiveGame, ending: Outcome, remark: str, tags: dict[str, str]) -> pdn.Game:
    record = pdn.Game.from_moves(game.moves, start=game.start, tags=tags, outcome=ending)
    # A player's words must neither end the comment nor be read as a command in it.
    text = printable(remark[:_MAX_REMARK]).translate(str.maketrans("{}[]", "()()"))
    last_move = [len(game.moves) - 1] if game.moves else []
    return record.with_comment(last_move, text) if text else record
