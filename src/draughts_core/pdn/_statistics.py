"""Summing games up: each player's record, and the moves that were played in a position."""

import enum
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from attrs import astuple, frozen

from draughts_core._api.backend import apply, legal_moves, packed_reaches
from draughts_core._base.errors import require_type
from draughts_core._core.board import Board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.move import Move
from draughts_core._core.movegen import result_of
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core._core.state import ENEMY, OWN, RUNS
from draughts_core.pdn._diagnostics import Code, exported
from draughts_core.pdn._game import Game, data_of, packed_line
from draughts_core.pdn._io import PathOrFile, games_from
from draughts_core.pdn._names import folded, player_key, players_in_turn
from draughts_core.pdn._node import set_up_fen
from draughts_core.pdn._replay import kernel_main_line, walk
from draughts_core.pdn._tags import DRAW, FIRST_WINS, SECOND_WINS, says_nothing
from draughts_core.pdn._validate import examine


class Result(enum.IntEnum):
    """How a game ended for one side."""

    WIN, DRAW, LOSS, UNFINISHED, UNCLEAR = range(5)


#: Each result as the opponent sees it.
_REVERSED = (Result.LOSS, Result.DRAW, Result.WIN, Result.UNFINISHED, Result.UNCLEAR)
_WRITTEN = {
    **dict.fromkeys(FIRST_WINS, Result.WIN),
    **dict.fromkeys(DRAW, Result.DRAW),
    **dict.fromkeys(SECOND_WINS, Result.LOSS),
}
# With these, the Result may be another game's, or mean the other side.
_CASTS_DOUBT = (Code.RESULT_MISMATCH, Code.UNCLEAR_OWNER)


def judge(game: Game) -> tuple[Result, bool]:
    """Return a game's result for the side that moves first, and whether the game has errors."""
    data = data_of(game)
    findings = examine(data, strict=False, suggest=False)
    is_broken, is_doubtful = False, data.choice.is_disputed
    for finding in findings:
        is_broken |= finding.is_error
        is_doubtful |= finding.code in _CASTS_DOUBT
    written = data.result
    if (result := _WRITTEN.get(written)) is None:
        is_open = written == "*" or says_nothing(written)
        return Result.UNFINISHED if is_open else Result.UNCLEAR, is_broken
    return Result.UNCLEAR if is_doubtful else result, is_broken


def has_guessed_rules(game: Game) -> bool:
    """Tell whether the rules are a guess. English is one too where no move bears it out."""
    data = data_of(game)
    if data.choice.is_stated:
        return False
    return bool(data.choice.findings) or not (
        data.scan.packed_moves if data.scan else game.mainline
    )


class Tally(NamedTuple):
    """Some games from one side. Those with no clear result count only among the games."""

    games: int
    wins: int
    draws: int
    losses: int


def _no_results() -> list[int]:
    return [0] * len(_REVERSED)


def _tally(results: list[int]) -> Tally:
    return Tally(sum(results), results[Result.WIN], results[Result.DRAW], results[Result.LOSS])


class PlayerRecord(NamedTuple):
    """One player's games."""

    #: Every way in which the name was written, the most frequent first.
    spellings: tuple[str, ...]
    tally: Tally


class Players:
    """The records of the players of one rule set. It holds no game."""

    def __init__(self, rules: Rules) -> None:
        self._first_player = rules.first_player
        self._by_name: defaultdict[str, list[int]] = defaultdict(_no_results)
        #: The games that lack a name, and those with the same one on both sides.
        self.nameless = self.against_self = 0

    def add(self, game: Game, result: Result) -> None:
        """Count a game for each side that has a name."""
        first, second = players_in_turn(data_of(game).names, self._first_player)
        self._by_name[first][result] += 1
        self._by_name[second][_REVERSED[result]] += 1
        if not (first and second):
            self.nameless += 1
        elif _identity(first) == _identity(second):
            self.against_self += 1

    def records(self) -> list[PlayerRecord]:
        """Return the players, with the most games first."""
        spellings: defaultdict[object, Counter[str]] = defaultdict(Counter)
        for name, results in self._by_name.items():
            if name:
                spellings[_identity(name)][name] = sum(results)
        records = []
        for names in spellings.values():
            columns = zip(*(self._by_name[name] for name in names), strict=True)
            in_order = tuple(name for name, _ in names.most_common())
            records.append(PlayerRecord(in_order, _tally(list(map(sum, columns)))))
        return sorted(records, key=lambda each: (-each.tally.games, folded(each.spellings[0])))


def _identity(name: str) -> object:
    return player_key(name) or name  # a name may be all signs


@exported
@frozen
class NextMove:
    """A move that was played in a position, and how its games ended for the mover."""

    #: The move.
    move: Move
    #: The games in which it was played, those with no clear result included.
    games: int
    #: Those that the mover won.
    wins: int
    #: Those that were drawn.
    draws: int
    #: Those that the mover lost.
    losses: int

    def __reduce__(self) -> tuple[Any, ...]:
        return NextMove, astuple(self, recurse=False)


class Continuations:
    """The moves that games played in one position. It holds no game."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self._state = state_of(board)
        self._pieces = _piece_count(board)
        # Routes that do the same are one move here, as a short text does not tell them apart.
        self._legal = set(map(result_of, legal_moves(board)))
        self._played: dict[object, tuple[Move, list[int]]] = {}

    def move_in(self, game: Game) -> Move | None:
        """Return the move that a game's main line first made in the position, if any."""
        for before, move in self._plies(game):
            # The count of a king's run may differ, and with it the legal moves.
            if state_of(before)[:RUNS] == self._state[:RUNS] and result_of(move) in self._legal:
                return move
        return None

    def add(self, move: Move, result: Result, first_player: Color) -> None:
        """Count a game by its move, and by its result for the side that moves first."""
        _, results = self._played.setdefault(result_of(move), (move, _no_results()))
        results[result if self.board.turn is first_player else _REVERSED[result]] += 1

    def rows(self) -> tuple[NextMove, ...]:
        """Return the moves, with the most played first."""
        rows = (NextMove(move, *_tally(results)) for move, results in self._played.values())
        return tuple(sorted(rows, key=lambda row: (-row.games, row.move.path)))

    def _plies(self, game: Game) -> Iterator[tuple[Board, Move]]:
        """Yield the main line's moves with their boards, while the position may yet come."""
        if (packed := packed_line(game)) and packed_reaches(*packed, self._state) is False:
            return
        if line := kernel_main_line(data_of(game)):
            board, moves = line
            for move in moves:
                yield board, move
                board = apply(board, move)
            return
        has_set_up = any(map(set_up_fen, game.mainline))
        for step in walk(data_of(game).record):
            if len(step.path) == 1:
                if not has_set_up and _piece_count(step.before) < self._pieces:
                    return
                yield step.before, step.move


def _piece_count(board: Board) -> int:
    state = state_of(board)
    return (state[OWN] | state[ENEMY]).bit_count()


def _way_of_play(rules: Rules) -> object:
    """What a move is worth does not hang on a name, a start or the rules for draws."""
    return compiled(rules).geometry, compiled(rules).movement, compiled(rules).goal


def next_moves(games: PathOrFile | Iterable[Game], board: Board) -> tuple[NextMove, ...]:
    """Return the moves that games played in a position, with the most played first.

    A main line may reach the position by any order of moves, and counts once, by the move that it
    first made there. A broken game counts as far as it can be replayed. Games whose rules differ
    from the board's in how pieces move or how a game is won are left out.

    :param games: games, or what :func:`read` takes. They are not held.
    """
    require_type("board", board, Board)
    book, way = Continuations(board), _way_of_play(board.rules)
    for game in games_from(games):
        rules = game.rules
        if rules and _way_of_play(rules) == way and (move := book.move_in(game)):
            result, _ = judge(game)
            book.add(move, result, rules.first_player)
    return book.rows()
