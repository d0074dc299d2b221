"""Summing games up: each player's record, and the moves that were played in a position."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from attrs import astuple, frozen

from draughts_core._api.backend import legal_moves
from draughts_core._base.errors import require_type
from draughts_core._base.wording import counted
from draughts_core._core.board import Board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.move import Move
from draughts_core._core.movegen import result_of
from draughts_core._core.rules import Rules, rules_to_text
from draughts_core._core.state import RUNS
from draughts_core.pdn._archive._games import games_in
from draughts_core.pdn._archive._names import folded, group_spellings, players_in, players_in_turn
from draughts_core.pdn._archive._search import ByRules, written_line
from draughts_core.pdn._diagnostics import exported
from draughts_core.pdn._game import Game, data_of
from draughts_core.pdn._io import GamesOrFile, is_file
from draughts_core.pdn._record import GameData
from draughts_core.pdn._replay import judge, main_line, may_reach, play_line
from draughts_core.pdn._results import Result
from draughts_core.pdn._rule_tags import NO_MOVE, RuleChoice, guess_rules, with_house_rules
from draughts_core.pdn._validate import check_game, is_broken


@exported
@frozen
class PlayerRecord:
    """One player's games under one rule set.

    Attributes:
        name: The most frequent spelling of the name.
        spellings: Every way in which the name was written, the most frequent first.
        rules: The rules of these games.
        games: How many there are, those with no known result included.
        wins: Those that the player won.
        draws: Those that were drawn.
        losses: Those that the player lost.
    """

    name: str
    spellings: tuple[str, ...]
    rules: Rules
    games: int
    wins: int
    draws: int
    losses: int

    def __reduce__(self) -> tuple[Any, ...]:
        return PlayerRecord, astuple(self, recurse=False)


@exported
@frozen
class NextMove:
    """A move that was played in a position, and how its games ended for the mover.

    Attributes:
        move: The move.
        games: The games in which it was played, those with no known result included.
        wins: Those that the mover won.
        draws: Those that were drawn.
        losses: Those that the mover lost.
    """

    move: Move
    games: int
    wins: int
    draws: int
    losses: int

    def __reduce__(self) -> tuple[Any, ...]:
        return NextMove, astuple(self, recurse=False)


def _counts(results: Counter[Result]) -> tuple[int, int, int, int]:
    return results.total(), results[Result.WIN], results[Result.DRAW], results[Result.LOSS]


def _columns(row: PlayerRecord | NextMove) -> dict[str, Any]:
    known = row.wins + row.draws + row.losses
    score = round(100 * (row.wins + row.draws / 2) / known, 1) if known else None
    counts = {"games": row.games, "wins": row.wins, "draws": row.draws, "losses": row.losses}
    return {**counts, "unknown": row.games - known, "score": score}


class Statistics:
    """A table for each rule set, since results in different games do not add up."""

    def __init__(self) -> None:
        #: The games that were counted.
        self.games: Counter[Rules] = Counter()
        #: Those that were not counted in full, by the cause.
        self.notes: Counter[str] = Counter()

    def add_all(self, games: Iterable[Game]) -> None:
        """Count some games."""
        for game in map(data_of, games):
            if rules := game.choice.rules:
                self._add(game, rules)
            else:
                self.notes["no_rules"] += 1

    def note_meeting(self, game: GameData) -> None:
        """Learn that a game's players are two people, though it may not be counted."""

    def rule_sets(self) -> list[Rules]:
        """Return the rules of the tables, with the most games first."""
        return [rules for rules, _ in self.games.most_common()]

    def heading(self, rules: Rules) -> str:
        """Say what a table counts."""
        games = counted(self.games[rules], "game")
        return f"{rules_to_text(rules)}: {games}, where 1-0 is a win for {rules.first_player}"

    def rows(self, rules: Rules) -> Iterator[dict[str, Any]]:
        """Yield the rows of a table, as data that JSON can hold."""
        raise NotImplementedError

    def _add(self, game: GameData, rules: Rules) -> None:
        raise NotImplementedError

    def _count(self, game: GameData, rules: Rules) -> Result:
        """Note a game that goes into a table, and return its result."""
        check = check_game(game, suggest=False)
        result, choice = judge(game, check.main_line), game.choice
        self.games[rules] += 1
        if check.findings and check.is_broken:
            self.notes["broken"] += 1
        if not result.is_known:
            self.notes[result.name.lower()] += 1
        # English is a guess too where no move bears it out.
        if not choice.is_stated and (choice.findings or game.hints.opening == NO_MOVE):
            self.notes["guessed_rules"] += 1
        return result


class PlayerStatistics(Statistics):
    """Each player's record."""

    def __init__(self) -> None:
        super().__init__()
        self._results: defaultdict[Rules, defaultdict[str, Counter[Result]]]
        self._results = defaultdict(lambda: defaultdict(Counter))
        self._pairings: set[tuple[str, str]] = set()

    def _add(self, game: GameData, rules: Rules) -> None:
        result, by_name = self._count(game, rules), self._results[rules]
        first, second = players_in_turn(game.names, rules.first_player)
        by_name[first][result] += 1
        by_name[second][result.opposite()] += 1
        if not (first and second):
            self.notes["nameless"] += 1
        elif first == second:
            self.notes["against_self"] += 1
        else:
            self._pairings.add((first, second))

    def note_meeting(self, game: GameData) -> None:
        self._pairings.add(players_in(game.names))

    def records(self, rules: Rules) -> list[PlayerRecord]:
        """Return the players of one rule set, with the most games first."""
        by_name, records = self._results[rules], []
        for names in group_spellings(filter(None, by_name), self._pairings):
            names.sort(key=lambda name: -by_name[name].total())
            results = sum((by_name[name] for name in names), Counter[Result]())
            records.append(PlayerRecord(names[0], tuple(names), rules, *_counts(results)))
        return sorted(records, key=lambda each: (-each.games, folded(each.name)))

    def rows(self, rules: Rules) -> Iterator[dict[str, Any]]:
        for each in self.records(rules):
            names = {"player": each.name, "spellings": each.spellings}
            yield {"rules": rules_to_text(rules), **names, **_columns(each)}


class _Continuations:
    """The moves that games played in one position."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self._state = state_of(board)
        # Routes that do the same are one move here, as a short text does not tell them apart.
        self._legal = set(map(result_of, legal_moves(board)))
        self._played: dict[object, tuple[Move, Counter[Result]]] = {}

    def move_in(self, game: GameData) -> Move | None:
        """Return the move that a game's main line first made in the position, if any."""
        if not may_reach(game, self._state):
            return None
        line = main_line(game)
        for before, move in zip(line.boards(), line.moves, strict=False):
            # The count of a king's run may differ, and with it the legal moves.
            if state_of(before)[:RUNS] == self._state[:RUNS] and result_of(move) in self._legal:
                return move
        return None

    def add(self, move: Move, result: Result, rules: Rules) -> None:
        """Count a game by its move, and by its result for the side that moves first."""
        _, results = self._played.setdefault(result_of(move), (move, Counter()))
        results[result if self.board.turn is rules.first_player else result.opposite()] += 1

    def rows(self) -> tuple[NextMove, ...]:
        """Return the moves, with the most played first."""
        rows = (NextMove(move, *_counts(results)) for move, results in self._played.values())
        return tuple(sorted(rows, key=lambda row: (-row.games, row.move.path)))


class MoveStatistics(Statistics):
    """The moves that were played after a FEN, some moves, both or neither."""

    def __init__(self, fen: str | None, moves: str | None, given: Rules | None) -> None:
        super().__init__()
        line = () if moves is None else written_line(moves)

        def position(rules: Rules) -> Board:
            start = Board(rules) if fen is None else Board.from_fen(fen, rules=rules)
            return [start, *(after for _, after, _ in play_line(start, line))][-1]

        self._positions = ByRules(position, given)
        self._books: dict[Rules, _Continuations] = {}
        self._refused: Rules | None = None

    def add_all(self, games: Iterable[Game]) -> None:
        """Count some games. Raise if the position makes sense under none of their rules."""
        super().add_all(games)
        self._positions.require_meaning(only=self._refused)

    def _add(self, game: GameData, rules: Rules) -> None:
        if rules not in self._books and (board := self._positions.get(rules)):
            self._books[rules] = _Continuations(board)
        book = self._books.get(rules)
        if book and (move := book.move_in(game)):
            book.add(move, self._count(game, rules), rules)
        else:
            self.notes["not_reached"] += 1
            self._refused = self._refused or rules

    def heading(self, rules: Rules) -> str:
        return f"{super().heading(rules)}; results for {self._books[rules].board.turn}, who moves"

    def rows(self, rules: Rules) -> Iterator[dict[str, Any]]:
        book = self._books[rules]
        for row in book.rows():
            place = {"fen": book.board.fen(), "move": str(row.move)}
            yield {"rules": rules_to_text(rules), **place, **_columns(row)}


def players(games: GamesOrFile) -> tuple[PlayerRecord, ...]:
    """Return each player's record under each rule set, as the ``stats`` command lists them.

    The rule set with the most games comes first, and within it the player with the most.

    :param games: games, or what :func:`read` takes. They are not held.
    """
    statistics = PlayerStatistics()
    statistics.add_all(games_in(games))
    return tuple(each for rules in statistics.rule_sets() for each in statistics.records(rules))


def next_moves(games: GamesOrFile, board: Board) -> tuple[NextMove, ...]:
    """Return the moves that games played in a position, with the most played first.

    A main line may reach the position by any order of moves, and counts once, by the move that it
    first made there. A broken game counts as far as it can be replayed. Games whose rules differ
    from the board's in how pieces move or how a game is won are left out.

    :param games: games, or what :func:`read` takes. They are not held. A file's games are read
        under the board's rules, unless their tags or their moves show others.
    """
    require_type("board", board, Board)
    book, way = _Continuations(board), _way_of_play(board.rules)
    for game in map(data_of, games_in(games)):
        if is_file(games) and _way_of_play(game.choice.rules) != way:
            game = _assuming(board.rules, game)
        rules = game.choice.rules
        if rules and _way_of_play(rules) == way and (move := book.move_in(game)):
            book.add(move, judge(game), rules)
    return book.rows()


def _way_of_play(rules: Rules | None) -> object:
    """What a move is worth does not depend on a name, a start or the rules for draws."""
    return rules and (compiled(rules).geometry, compiled(rules).movement, compiled(rules).goal)


def _assuming(rules: Rules, game: GameData) -> GameData:
    """Return a game under some rules, unless it shows that it has others."""
    hints, choice = game.hints, game.choice
    asked = guess_rules(hints, rules).choice or RuleChoice(rules)
    is_shown = choice.is_stated or (
        choice.findings and not choice.has_rivals and not is_broken(game)
    )
    if asked.is_disputed or (choice.rules and is_shown):
        return game
    return game.with_rules(with_house_rules(asked, hints.house_rules))
