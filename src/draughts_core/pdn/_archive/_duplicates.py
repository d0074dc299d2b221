"""Finding the games that repeat another, from a small summary of each."""

import enum
import functools
import hashlib
import io
import itertools
import pickle
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, NamedTuple

from draughts_core._base.errors import DraughtsError, as_bool
from draughts_core._core.rules import rules_to_text
from draughts_core.pdn._archive._games import games_in
from draughts_core.pdn._archive._names import folded, index_keys, names_agree, players_in
from draughts_core.pdn._archive._names import same_players as players_agree
from draughts_core.pdn._dates import Span, span_in
from draughts_core.pdn._game import Game, data_of
from draughts_core.pdn._io import GamesOrFile
from draughts_core.pdn._node import Line, line_comments_of
from draughts_core.pdn._record import GameData
from draughts_core.pdn._replay import canonical, main_line
from draughts_core.pdn._results import Result, read_result
from draughts_core.pdn._tags import is_placeholder

_NOTE_SIZE = 8  # bytes of a note's hash


class Likeness(enum.Enum):
    """What a game must share with another, beside its moves, to be dropped for it."""

    TRUE_COPY = enum.auto()
    SAME_PLAYERS = enum.auto()
    SAME_MOVES = enum.auto()


class _Facts(NamedTuple):
    """What tells one occasion from another. Whatever is not known is empty."""

    players: tuple[str, str]
    #: The results in its text, on one scale.
    results: tuple[Result | str, ...]
    date: Span | str
    event: str
    round: str


class Summary(NamedTuple):
    """All that is needed to compare a game, in a few hundred bytes."""

    #: The hash of its rules, start and main line. It is empty if the game repeats none.
    play: bytes
    facts: _Facts
    #: The hashes of its comments, marks and variations, joined.
    notes: bytes
    #: Of several copies the one with the most is kept: notes, then a result, then tags.
    worth: tuple[int, bool, int]
    result: str
    #: Where it is, for a message.
    place: str

    def note_hashes(self) -> set[bytes]:
        """Return the notes one by one."""
        return {self.notes[at : at + _NOTE_SIZE] for at in range(0, len(self.notes), _NOTE_SIZE)}


def _summarize(game: GameData) -> Summary:
    tags, notes = game.tags, [] if game.is_bare else list(_notes_of(game))
    result = "" if game.result == "*" else game.result
    written = (each for each in (result, *game.other_results) if each)
    results = tuple(r if (r := read_result(each)).is_known else each for each in written)
    date = span_in(tags) or _plain(tags.given("Date"))
    event, round_ = _plain(tags.given("Event")), _plain(tags.given("Round"))
    facts = _Facts(players_in(game.names), results, date, event, round_)
    given_tags = sum(not is_placeholder(value) for value in tags.values())
    worth = sum(size for _, size in notes), bool(result), given_tags
    hashes = b"".join(sorted({_hash(note, _NOTE_SIZE) for note, _ in notes}))
    return Summary(_play_of(game), facts, hashes, worth, result, game.source.place)


@functools.lru_cache(maxsize=4096)
def _plain(value: str) -> str:
    """Return a tag's words and numbers, whatever their case, punctuation or leading zeros."""
    return " ".join(word.lstrip("0") or "0" for word in re.findall(r"\w+", folded(value)))


def _hash(value: object, size: int) -> bytes:
    return hashlib.blake2b(ascii(value).encode(), digest_size=size).digest()


def _play_of(game: GameData) -> bytes:
    if game.syntax.fatal:
        return b""  # the rest of it was not read
    start, moves, is_whole, set_ups = main_line(game)
    if start and is_whole:
        # Routes that do the same are one move here, as a short text does not tell them apart.
        line: list[object] = [
            move.path
            if len(move.path) == 2
            else (move.origin, move.destination, *sorted(move.captured))
            for move in moves
        ]
        starts: object = [(at, board.fen()) for at, board in ({0: start} | dict(set_ups)).items()]
    else:
        line, starts = [node.text for node in game.record.mainline], game.fen
    rules = game.choice.rules
    return _hash((rules and rules_to_text(rules), starts, line), 16) if line else b""


def _notes_of(game: GameData) -> Iterator[tuple[object, int]]:
    """Yield each note with its place, and its size in letters."""
    record = canonical(game.record) or game.record
    for text in (*record.comments, *record.line_comments):
        yield text.split(), len("".join(text.split()))
    yield from ((tag, 0) for tag in record.repeated_tags)
    yield from _notes_in(record.mainline, b"", is_main=True)


def _notes_in(line: Line, place: bytes, *, is_main: bool) -> Iterator[tuple[object, int]]:
    for index, node in enumerate(line):
        for variation in node.variations:
            yield from _notes_in(variation, place, is_main=False)
        # The main lines are known to be the same, however their moves are spelled.
        place = str(index).encode() if is_main else _hash((place, node.text), _NOTE_SIZE)
        if not is_main:
            yield place, len(node.text)
        for text in (*node.starting_comments, *node.comments, *line_comments_of(node)):
            yield (place, text.split()), len("".join(text.split()))
        for mark in (*node.nags, *filter(None, [node.strength])):
            yield (place, mark), 1


class Summaries:
    """The summaries of many games, in a file, so that each takes few bytes of memory."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._offsets = array("q")
        self._plays: list[bytes] = []
        self._namesakes: set[frozenset[str]] = set()  # who have met, and so are two players

    def add(self, game: GameData) -> None:
        """Add the next game. All are added before any is looked up."""
        summary = _summarize(game)
        self._offsets.append(self._spool.tell())
        self._plays.append(summary.play)
        pickle.dump(summary, self._spool)

    def note_meeting(self, game: GameData) -> None:
        """Learn that a game's players are two people, whether or not it is to be compared."""
        if names_agree(*(players := players_in(game.names))):
            self._namesakes.add(frozenset(map(folded, players)))

    def __getitem__(self, index: int) -> Summary:
        self._spool.seek(self._offsets[index])
        summary: Summary = pickle.load(self._spool)
        return summary

    def repeats(self, likeness: Likeness) -> dict[int, int]:
        """Return the index of each game that can go, with that of the game that is kept for it."""
        kept_for: dict[int, int] = {}
        play_of = self._plays.__getitem__
        for play, alike in itertools.groupby(sorted(range(len(self._plays)), key=play_of), play_of):
            if len(indices := list(alike)) > 1 and play:
                groups = _Groups(likeness, self._namesakes)
                for index in sorted(indices, key=lambda each: self[each].worth, reverse=True):
                    if (kept := groups.join(index, self[index])) != index:
                        kept_for[index] = kept
        return dict(sorted(kept_for.items()))


class _Groups:
    """Sorts games with the same moves into groups of copies, given the best first."""

    def __init__(self, likeness: Likeness, namesakes: set[frozenset[str]]) -> None:
        self._likeness, self._namesakes = likeness, namesakes
        self._members: dict[int, list[Summary]] = {}  # by the index of the game that is kept
        self._joined: dict[object, int] = {}
        # Copies share a key of each kind that both have, so none is held against every group.
        self._by_key: defaultdict[tuple[int, object], list[int]] = defaultdict(list)

    def join(self, index: int, game: Summary) -> int:
        """Put a game into a group, and return the index of that group's first."""
        if self._likeness is Likeness.SAME_MOVES:
            return self._joined.setdefault(None, index)
        is_strict = self._likeness is Likeness.TRUE_COPY
        identity = (game.facts, game.notes) if is_strict else game.facts.players
        if identity in self._joined:
            return self._joined[identity]
        keys = _keys_of(game)[: None if is_strict else 2]
        kept = next((first for first in self._candidates(keys) if self._fits(game, first)), index)
        if kept == index:
            for kind, of_kind in enumerate(keys):
                for key in of_kind or [None]:
                    self._by_key[kind, key].append(index)
        self._members.setdefault(kept, []).append(game)
        return self._joined.setdefault(identity, kept)

    def _candidates(self, keys: Sequence[Sequence[object]]) -> Iterable[int]:
        choices = [
            [self._by_key.get((kind, key), []) for key in (*of_kind, None)]
            for kind, of_kind in enumerate(keys)
            if of_kind
        ]
        if not choices:
            return self._members
        fewest = min(choices, key=lambda lists: sum(map(len, lists)))
        return sorted({first for firsts in fewest for first in firsts}, key=self._rank)

    def _rank(self, first: int) -> tuple[list[int], int]:
        return [-part for part in self._members[first][0].worth], first

    def _fits(self, game: Summary, first: int) -> bool:
        """A game must agree with all of a group, or a bare surname would join two players."""
        members = self._members[first]
        for pair in zip(game.facts.players, members[0].facts.players, strict=True):
            if len(names := frozenset(map(folded, pair))) > 1 and names in self._namesakes:
                return False
        if self._likeness is Likeness.SAME_PLAYERS:
            return all(players_agree(game.facts.players, each.facts.players) for each in members)
        return _holds_all_of(members[0], game) and not any(
            _contradict(game.facts, each.facts) for each in members
        )


def _keys_of(game: Summary) -> list[Sequence[object]]:
    (white, black), _, date, event, round_ = game.facts
    is_day = isinstance(date, tuple) and date[0] == date[1]
    single = [event, round_, date if is_day else ""]
    return [
        index_keys(white),
        index_keys(black),
        *([key] if key else [] for key in single),
        list(game.note_hashes()),
    ]


def _holds_all_of(kept: Summary, game: Summary) -> bool:
    """Tell whether no name, result or note would be lost with a game."""
    pairs = zip(game.facts.players, kept.facts.players, strict=True)
    results = game.facts.results, kept.facts.results
    if any(given and not held for given, held in (*pairs, results)):
        return False
    return not game.notes or game.note_hashes() <= kept.note_hashes()


def _contradict(one: _Facts, other: _Facts) -> bool:
    """What one game does not say contradicts nothing."""
    names = zip(one.players, other.players, strict=True)
    if any(mine and theirs and not names_agree(mine, theirs) for mine, theirs in names):
        return True
    if isinstance(one.date, tuple) and isinstance(other.date, tuple):
        if one.date[1] < other.date[0] or other.date[1] < one.date[0]:
            return True
    elif one.date and other.date and one.date != other.date:
        return True
    pairs = (one.results, other.results), (one.event, other.event), (one.round, other.round)
    return any(mine and theirs and mine != theirs for mine, theirs in pairs)


def unique(
    games: GamesOrFile,
    *,
    same_players: bool = False,
    same_moves: bool = False,
    on_repeat: Callable[[Game, Game], object] | None = None,
) -> list[Game]:
    """Return the games, in their order, without those that are true copies of another.

    A true copy has the same rules, start and main line as a game that is kept. Its players, result,
    date, event and round do not contradict that game's, and no name, result, comment or variation
    is lost with it. A game with no moves repeats none.

    :param same_players: drops each game that has the moves and the players of a better annotated
        one, whatever else differs.
    :param same_moves: drops each game that has the moves of a better annotated one.
    :param on_repeat: is told each game that is dropped, and the one that is kept instead.
    """
    likeness = Likeness.SAME_MOVES if as_bool("same_moves", same_moves) else Likeness.TRUE_COPY
    if as_bool("same_players", same_players):
        if same_moves:
            raise DraughtsError("give same_players or same_moves, not both")
        likeness = Likeness.SAME_PLAYERS
    given = list(games_in(games))
    summaries = Summaries(io.BytesIO())
    for game in given:
        summaries.note_meeting(data_of(game))
        summaries.add(data_of(game))
    kept_for = summaries.repeats(likeness)
    if on_repeat:
        for dropped, kept in kept_for.items():
            on_repeat(given[dropped], given[kept])
    return [game for index, game in enumerate(given) if index not in kept_for]
