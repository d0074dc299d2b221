"""A match: its openings, its players and its games."""

import contextlib
import functools
import itertools
import random
import threading
import warnings
from collections.abc import Callable, Iterable
from types import NoneType
from typing import TYPE_CHECKING, TypeAlias

from draughts_core import (
    ENGLISH,
    INTERNATIONAL,
    Board,
    DraughtsError,
    LiveGame,
    Move,
    Rules,
    legal_moves,
    pdn,
)
from draughts_core._base.errors import as_int, as_seconds, require_type, unboxed
from draughts_core._base.threads import ThreadPool
from draughts_core._core.compiled import compiled
from draughts_core.coach._analysis import checked_limits, require_tables
from draughts_core.engines._clock import AnyClock, as_clock
from draughts_core.engines._hub import MAX_ENGINE_DEPTH, Hub, copy_of, kill
from draughts_core.engines._players import AnyPlayer, Limits, Player, make_player
from draughts_core.engines._protocol import lost_run, past_of
from draughts_core.engines._referee import Opening, Played, Referee
from draughts_core.engines._result import MatchResult, Tally, repeats_in
from draughts_core.pdn._archive._ballots import Ballot, BallotStatus, ballots

if TYPE_CHECKING:
    from draughts_core.endgames import Tables

AnyOpening: TypeAlias = Ballot | pdn.Game | LiveGame | Board

DEFAULT_GAMES = 20
REPEATS = (
    "some games repeat earlier ones move for move, and add nothing to the Elo interval; "
    "give more openings, or players that vary"
)

_RANDOM_PLIES = 4
_MAX_OPENING, _PLIES_OF_A_GAME = 20, 8  # a longer record with a result is a whole game
_TRIES_FOR_EACH = 50
_MAX_COUNT = 1_000_000
_MAX_JOBS = 1024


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
    clock: AnyClock | None = None,
    timeout: float = 60.0,
    max_plies: int = 1000,
    seed: int | None = None,
    jobs: int = 1,
    tables: "Tables | None" = None,
    on_game: Callable[[MatchResult], object] | None = None,
) -> MatchResult:
    """Play each opening from both sides, under our rules and draws.

    A player is a level of the coach, its strength from 1 to 20, a :class:`Hub`, a function from
    board to move, or the name of such a function as ``"module:name"``, which runs in a process of
    its own. One that crashes or gives an illegal move forfeits that game. One that cannot start at
    all raises. If any game repeats an earlier one, there is a warning.

    :param rules: by default those of the openings or the tables, or else International with a
        Hub and English without.
    :param games: an even number. By default two for each of the given openings, or 20.
    :param openings: ballots, records, games in progress or boards. By default English draws from
        the ballots that are not barred, and other rules begin with four random plies.
    :param opening_plies: how many plies to take of each opening, or to play at random. By
        default all, but eight of a record that has a result and over twenty plies.
    :param seconds: the time for each move of a Hub engine, and of a function that has a parameter
        of this name. An engine has 0.1 unless there is a ``depth`` or a ``clock``.
    :param depth: the plies that a Hub engine may search.
    :param clock: each player's seconds for a game and those added for each move, as ``"10+0.1"``
        or ``(10, 0.1)``. A player that runs out of them loses. Its process is ended then, but a
        function object loses only when it returns.
    :param timeout: with no ``clock``, the seconds that a move may take beyond ``seconds``, by a
        ``"module:name"`` or by an engine with only a ``depth``.
    :param max_plies: a game that lasts so long is scored as a draw.
    :param seed: makes the openings, the coach's play and :mod:`random` in a ``"module:name"``
        repeatable, with any number of jobs.
    :param jobs: how many games to play at once. Each job starts its own engines and its own
        ``"module:name"``. Any other function is called from several threads.
    :param tables: endgame tables for the coach, on whichever side it plays.
    :param on_game: is told how the match stands after each game, which is the last of its games.
        It is called in your thread, in the order of the rounds, and after Ctrl-C for every game
        that had ended.
    """
    require_type("rules", rules, Rules, NoneType)
    require_tables(tables)
    seed = unboxed(seed)
    require_type("seed", seed, int, NoneType)
    games = None if games is None else as_int("games", games, 2, _MAX_COUNT)
    if games and games % 2:
        raise DraughtsError(f"each opening is played from both sides, so games cannot be {games}")
    plies = None if opening_plies is None else as_int("opening_plies", opening_plies, 0, _MAX_COUNT)
    limits = Limits(
        checked_limits(seconds, depth, None, MAX_ENGINE_DEPTH), as_seconds("timeout", timeout)
    )
    start_clock = None if clock is None else as_clock(clock)
    if start_clock and seconds is not None:
        raise DraughtsError("give seconds for each move or a clock for the game, not both")
    max_plies = as_int("max_plies", max_plies, 1, _MAX_COUNT)
    jobs = as_int("jobs", jobs, 1, _MAX_JOBS)
    has_engine = isinstance(first, Hub) or isinstance(second, Hub)
    if openings is None:
        games = games or DEFAULT_GAMES
        usual = INTERNATIONAL if has_engine else ENGLISH
        rules = rules or (tables.rules if tables else usual)
        deck = _random_openings(rules, games // 2, plies, random.Random(seed))
    else:
        deck = _given_openings(itertools.islice(openings, games and games // 2), rules, plies)
    if has_engine:
        _require_sendable(deck)
    referee = Referee(deck, start_clock, max_plies, seed)
    result = _run(referee, (first, second), limits, tables, games or 2 * len(deck), jobs, on_game)
    if repeats_in(result):
        warnings.warn(REPEATS, stacklevel=2)
    return result


def _require_sendable(deck: list[Opening]) -> None:
    """An engine that knows too little would lose by no fault of its own."""
    for number, (game, _) in enumerate(deck, start=1):
        if lost := past_of(game).lost_runs:
            raise DraughtsError(f"opening {number} cannot be played: {lost_run(game.board, lost)}")


def _run(
    referee: Referee,
    given: tuple[AnyPlayer, AnyPlayer],
    limits: Limits,
    tables: "Tables | None",
    games: int,
    jobs: int,
    on_game: Callable[[MatchResult], object] | None,
) -> MatchResult:
    tally = Tally()
    records: list[pdn.Game] = []
    players: list[Player] = []
    copies: list[Hub] = []
    idle: list[list[Player]] = []  # a pair for each job
    ended: dict[int, Played] = {}
    stopped, jobs = threading.Event(), min(jobs, games)

    def play(number: int) -> None:
        pair = idle.pop()
        played = referee.play(pair, number, stopped)
        idle.append(pair)
        if not stopped.is_set():  # or else the abort may have decided it
            ended[number] = played

    def report(number: int) -> None:
        played = ended.pop(number)
        tally.add(number, played.half_points, played.keys)
        records.append(played.record)
        if on_game:
            on_game(tally.result(tuple(records)))

    def abort() -> None:
        stopped.set()
        for engine in copies:
            kill(engine)
        for player in players:
            player.close()

    with contextlib.ExitStack() as stack:
        # All start before any clock does, since loading one would slow the others.
        for _ in range(jobs):
            # A user's own engine stays out of the threads, as stopping them closes theirs for good.
            shared = {each for each in given if isinstance(each, Hub) and jobs > 1}
            own = {id(each): stack.enter_context(copy_of(each)) for each in shared}
            copies += own.values()
            pair = [make_player(own.get(id(each), each), limits, tables) for each in given]
            players += pair
            for player in pair:
                stack.callback(player.close)
                player.new_game(referee.deck[0].game.board.rules, None)
            if pair[0].name == pair[1].name:
                pair[1].name += " (2)"
            idle.append(pair)
        is_reporting = False
        try:
            with ThreadPool(jobs, play, abort) as pool:
                pool.submit(range(games))
                for _ in pool.results():
                    is_reporting = True
                    while len(records) in ended:
                        report(len(records))
                    is_reporting = False
        except BaseException as error:
            # Games that ended ahead of their turn are kept, unless on_game asked for no more.
            if isinstance(error, KeyboardInterrupt) or not is_reporting:
                for number in sorted(ended):
                    report(number)
            raise
    return tally.result(tuple(records))
