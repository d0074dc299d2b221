"""Reading a generator's move list, in any of its forms, and comparing it with the legal moves."""

import enum
import functools
import json
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import islice
from typing import Any, NamedTuple

from draughts_core import Board, Color, FenError, Move, Piece, Rules, apply, legal_moves
from draughts_core._base.errors import unboxed
from draughts_core._base.wording import DASHES, quoted
from draughts_core._core.board import make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.fen import read_lax_fen
from draughts_core._core.move_text import square_names
from draughts_core._core.movegen import result_of
from draughts_core._core.routes import all_captures, fitting
from draughts_core._core.state import RUNS
from draughts_core.bench._conventions import Convention
from draughts_core.bench._drivers import Program, describe_exception

_MAX_MOVES = 10_000
_LETTERS = {
    letter: Piece(color, king=letter.isupper())
    for color in Color
    for letter in (color.value[0], color.name[0])
}
_SQUARE = "(?:[0-9]{1,4}|[a-n][0-9]{1,2})"
_MOVE = re.compile(rf"(?i){_SQUARE}(?:(?:[{DASHES}x:,>\s]++|(?=[a-n])){_SQUARE})+")
_FEN = re.compile(r"(?i)\s*[BW]:[BW]")


class Listed(NamedTuple):
    """One move of an answer."""

    given: object
    #: Its square numbers, on the board or not. It is empty if they cannot be read.
    squares: tuple[int, ...]
    #: The FEN after it, if that was given.
    after: str | None = None
    #: Whether only that position was given. The squares are then inferred from it.
    is_position: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        # A generator's own objects may not pickle, and a report shows only their text.
        return Listed, (text_of(self.given), *self[1:])


def text_of(given: object) -> str:
    """Show a move as its generator gave it."""
    return str(given) if isinstance(given, str | Move) else quoted(given)


class Answer(NamedTuple):
    """What a generator said of one position."""

    moves: tuple[Listed, ...] = ()
    #: Whether it came as a mapping or a set, where no move can stand twice.
    is_keyed: bool = False
    #: Why there are no moves, as the end of a sentence that begins with "it".
    failure: str | None = None


class MovesQuery(NamedTuple):
    """A request for the legal moves."""

    board: Board
    #: The game so far, for a generator that is given that in place of the board.
    played: tuple[Move, ...] | None = None

    def fields(self) -> dict[str, str]:
        if self.played is None:
            return {"fen": self.board.fen()}
        return {"moves": " ".join(map(str, self.played))}

    def call(self, function: Callable[..., Any]) -> tuple[Answer, float]:
        started = time.perf_counter()
        try:
            given = function(self.board if self.played is None else self.played)
            pairs = _pairs(given)
            seconds = time.perf_counter() - started
            return _answer(self.board, given, pairs), seconds
        except (Exception, SystemExit) as cause:
            return Answer(failure=f"raises {describe_exception(cause)}"), 0.0

    def parse(self, output: str, program: Program) -> Answer | None:
        """Read a program's output. A pipe's line that begins with no move is no answer."""
        answer = read_answer(self.board, output)
        is_unread = answer.failure or any(
            not (first.squares or first.is_position) for first in answer.moves[:1]
        )
        return None if program.pipe and is_unread else answer

    def advice(self, program: Program) -> str:
        return "print the moves on one line, which is empty if there are none"


def read_answer(board: Board, text: str) -> Answer:
    """Read JSON, or words that are each a move, a FEN, or ``move=FEN``."""
    if text.lstrip().startswith(("[", "{")):
        try:
            given = json.loads(text)
        except (ValueError, RecursionError):
            return _answer(board, text, None)
        return _answer(board, given, _pairs(given))
    pairs = []
    for word in text.split():
        moves, _, after = word.strip(",;").partition("=")
        # Between whole moves a comma does as well as a blank.
        has_several = re.search("[-x:]", moves) and not _FEN.match(moves)
        pairs += [(m, after or None) for m in (moves.split(",") if has_several else [moves]) if m]
    return _answer(board, text, pairs)


def _pairs(given: Any) -> list[tuple[Any, Any]] | None:
    """Return each move with the position after it, or None if the answer is no list of moves."""
    if isinstance(given, Mapping):
        return list(given.items())
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        return None
    return [(move, None) for move in islice(given, _MAX_MOVES + 1)]


def _answer(board: Board, given: object, pairs: list[tuple[Any, Any]] | None) -> Answer:
    if pairs is None or len(pairs) > _MAX_MOVES:
        return Answer(failure=f"gives no list of moves, but {quoted(given)}")
    moves = tuple(_listed(board, move, after) for move, after in pairs)
    return Answer(moves, isinstance(given, Mapping | Set))


def _listed(board: Board, move: object, after: object) -> Listed:
    if isinstance(move, Board | Mapping) or (isinstance(move, str) and _FEN.match(move)):
        move, after = None, move
    elif after is not None and isinstance(unboxed(move), int):  # a bit mask, which we cannot read
        move = None
    fen = None if after is None else _fen(board, after)
    if move is None and fen:
        return Listed(fen, _inferred_squares(board, fen), fen, is_position=True)
    return Listed(move, squares_of(board.rules, move), fen)


def squares_of(rules: Rules, move: object) -> tuple[int, ...]:
    """Return the square numbers in a path or in a move's text."""
    if isinstance(move, Move):
        return move.path
    if isinstance(move, str):
        return _squares_in_text(rules, move)
    if not isinstance(move, Iterable) or isinstance(move, bytes | Set | Mapping):
        return ()
    squares = tuple(_square(rules, each) for each in move)
    return () if len(squares) < 2 or -1 in squares else squares


@functools.lru_cache(1 << 12)
def _squares_in_text(rules: Rules, text: str) -> tuple[int, ...]:
    return squares_of(rules, square_names(text)) if _MOVE.fullmatch(text.strip()) else ()


def _square(rules: Rules, square: object) -> int:
    """Return a square's number, or -1."""
    if type(square) is not int:
        square = unboxed(square)
    if isinstance(square, str):
        if re.fullmatch("[0-9]{1,4}", square):
            return int(square)
        return compiled(rules).notation.square_named(square) or -1
    return square if type(square) is int and 0 <= square < 10_000 else -1


def _fen(board: Board, after: object) -> str:
    """Spell the position after a move as a FEN, however wrong it is."""
    if isinstance(after, str):
        return after
    if isinstance(after, Board):
        return after.fen()
    if not isinstance(after, Mapping):
        return quoted(after)
    names = compiled(board.rules).notation.name_of
    lists: dict[Color, list[str]] = {Color.WHITE: [], Color.BLACK: []}
    for square, piece in after.items():
        piece = _LETTERS.get(piece, piece) if isinstance(piece, str) else piece
        if not isinstance(piece, Piece):
            return quoted(piece)
        lists[piece.color].append(f"{'K' if piece.king else ''}{names.get(square, square)}")
    white, black = map(",".join, lists.values())
    return f"{board.turn.opponent.name[0]}:W{white}:B{black}"


def _inferred_squares(board: Board, fen: str) -> tuple[int, ...]:
    """Return the ends and the victims of the move to a position, if just one piece has moved."""
    after = read_position(board.rules, fen)
    if after is None:
        return ()
    before, now = ({(n, p.color) for n, p in each.pieces().items()} for each in (board, after))
    if len(now - before) != 1:
        return ()
    ((destination, mover),) = now - before
    origins = [square for square, color in before - now if color is mover]
    victims = sorted(square for square, color in before - now if color is not mover)
    return (origins[0], destination, *victims) if len(origins) == 1 else ()


def read_position(rules: Rules, fen: str) -> Board | None:
    """Read a position that a generator gave, which may be one that no game can reach."""
    try:
        return make_board(rules, read_lax_fen(rules, fen))
    except FenError:
        return None


class Notation(enum.StrEnum):
    """How a generator writes a capture of several pieces."""

    WHOLE_PATH = "writes a capture's whole path"
    TWO_ENDS = "writes a capture by its two ends"
    SOME_SQUARES = "writes some of a capture's squares"
    HUB = "writes a capture as Hub does, its ends and then its victims"
    WITH_VICTIMS = "writes a capture's victims within its path"
    POSITION = "gives only the position after a move"


#: In these, two routes of one capture are never written alike.
NAMES_THE_ROUTE = frozenset({Notation.WHOLE_PATH, Notation.WITH_VICTIMS})


class Difference(NamedTuple):
    """How an answer differs from the legal moves."""

    missing: tuple[Move, ...] = ()
    extra: tuple[Listed, ...] = ()
    #: The legal moves that it takes to a wrong position, each with its FEN.
    misplayed: tuple[tuple[Move, str], ...] = ()
    #: The legal moves that it lists, each as all of its routes.
    found: tuple[Sequence[Move], ...] = ()
    notations: frozenset[Notation] = frozenset()
    failure: str | None = None

    @property
    def is_fault(self) -> bool:
        """Whether anything is wrong."""
        return bool(self.missing or self.extra or self.misplayed or self.failure)


class Observation(NamedTuple):
    """One question, its answer, and what is wrong with that."""

    board: Board
    played: tuple[Move, ...]
    answer: Answer
    difference: Difference

    def judged_by(self, convention: Convention) -> "Observation":
        """Return it with each capture held to the number of routes that a convention gives it."""
        return self._replace(difference=compare(self.board, self.answer, convention))


def observe(board: Board, played: tuple[Move, ...], answer: Answer) -> Observation:
    """Judge an answer, and allow each capture any number of routes that a convention could."""
    return Observation(board, played, answer, compare(board, answer))


def compare(board: Board, answer: Answer, convention: Convention | None = None) -> Difference:
    """Match each listed move with a legal one of its own, and see what is left over."""
    legal = legal_moves(board)
    if answer.failure:
        return Difference(legal, failure=answer.failure)
    apart = Convention.APART.board(board)
    routes_of: dict[object, list[Move]] = {}
    for route in legal_moves(apart):
        routes_of.setdefault(result_of(route), []).append(route)
    taken: dict[object, list[Listed]] = {}

    def has_room(route: Move, listed: Listed, notation: Notation | None) -> bool:
        earlier = taken.get(result_of(route))
        if not earlier:
            return True
        if notation in NAMES_THE_ROUTE and any(e.squares == listed.squares for e in earlier):
            return False
        return len(earlier) < multiplicity(result_of(route))

    @functools.cache
    def multiplicity(result: object) -> int:
        return (convention or Convention.EVERY_LANDING).multiplicity(board, routes_of[result])

    # Two ends, or a position, may fit several captures, and a mapping or a set holds them once.
    are_keys_shared = answer.is_keyed and all(
        len(listed.squares) == 2 or listed.is_position for listed in answer.moves
    )
    notations: set[Notation] = set()
    extra, misplayed = [], []
    # Those with one meaning go first, and the rest take what is left.
    for listed, meant in sorted(_readings(apart, answer), key=lambda reading: len(reading[1])):
        free = [route for route, notation in meant.items() if has_room(route, listed, notation)]
        if not free:
            extra.append(listed)
            continue
        leading_there = [route for route in free if _leads_to(apart, route, listed.after)]
        route = min(leading_there or free, key=lambda each: len(taken.get(result_of(each), ())))
        if listed.after is not None and not leading_there:
            move = next(move for move in legal if result_of(move) == result_of(route))
            misplayed.append((move, listed.after))
        taken.setdefault(result_of(route), []).append(listed)
        notations.update(filter(None, [meant[route]]))
        for other in free if are_keys_shared else ():
            taken.setdefault(result_of(other), [listed])

    missing = [move for move in legal if result_of(move) not in taken]
    for result, given in taken.items() if convention else ():
        if len(given) < multiplicity(result):
            paths = {listed.squares for listed in given}
            routes = sorted(routes_of[result], key=lambda each: each.path not in paths)
            missing += routes[len(given) :] or routes[:1]
    found = tuple(routes_of[result] for result in taken)
    return Difference(tuple(missing), tuple(extra), tuple(misplayed), found, frozenset(notations))


def _readings(board: Board, answer: Answer) -> Iterator[tuple[Listed, dict[Move, Notation | None]]]:
    """Yield each listed move with a route for each result that it can mean."""
    by_ends: dict[tuple[int, ...], list[Move]] = {}
    by_position: dict[object, list[Move]] = {}
    has_positions = any(listed.is_position for listed in answer.moves)
    for route in legal_moves(board):
        by_ends.setdefault((route.origin, route.destination), []).append(route)
        if has_positions:
            by_position.setdefault(state_of(apply(board, route))[:RUNS], []).append(route)
    for listed in answer.moves:
        squares = listed.squares
        ends = dict.fromkeys([squares[:2], squares[:1] + squares[-1:]])
        near = [route for pair in ends for route in by_ends.get(pair, ())]
        found = list(meanings(board, squares, near))
        if listed.is_position:
            after = read_position(board.rules, str(listed.after))
            routes = by_position.get(
                after and state_of(after)[:RUNS], [route for route, _ in found]
            )
            # Unless it is a capture that is outranked, it is a legal move that left other pieces.
            if not routes and not any(meanings(board, squares, all_captures(board))):
                routes = by_ends.get(squares[:2], [])
            found = [(route, Notation.POSITION) for route in routes]
        first: dict[object, tuple[Move, Notation | None]] = {}
        for route, notation in found:
            first.setdefault(result_of(route), (route, notation))
        yield listed, dict(first.values())


def meanings(
    board: Board, squares: tuple[int, ...], routes: Sequence[Move]
) -> Iterator[tuple[Move, Notation | None]]:
    """Yield the routes that some squares can stand for, each with the way it is then written."""
    if not squares:
        return
    fits = fitting(board, squares, routes) if len(squares) > 2 else _with_ends(squares, routes)
    for route in fits:
        if len(route.path) == 2:
            yield route, None
        elif len(squares) == len(route.path):
            yield route, Notation.WHOLE_PATH
        else:
            yield route, Notation.TWO_ENDS if len(squares) == 2 else Notation.SOME_SQUARES
    if len(squares) > 2:
        victims = set(squares[2:])
        for route in _with_ends(squares[:2], routes):
            if len(route.path) == len(squares) - 1 and victims.issuperset(route.captured):
                yield route, Notation.HUB
        for route in fitting(board, squares[::2], routes) if len(squares) % 2 else ():
            if route.captured == squares[1::2]:
                yield route, Notation.WITH_VICTIMS


def hub_victims(board: Board, squares: tuple[int, ...]) -> tuple[int, ...]:
    """Return the victims, if the squares can only be a capture's ends and then its victims."""
    pieces = board.pieces() if squares[2:] else {}
    are_enemies = all(n in pieces and pieces[n].color is not board.turn for n in squares[2:])
    return squares[2:] if are_enemies else ()


def _with_ends(ends: tuple[int, ...], routes: Sequence[Move]) -> list[Move]:
    """Return the routes between two squares, shortest first, as those may be its whole path."""
    found = [route for route in routes if (route.path[0], route.path[-1]) == ends]
    return sorted(found, key=lambda route: len(route.path))


def _leads_to(board: Board, move: Move, fen: str | None) -> bool:
    """Tell whether a FEN is the position after a move. It need not hold the kings' runs."""
    if fen is None:
        return True
    right = apply(board, move)
    text = right.fen()
    if fen == text or _in_any_order(fen) == _in_any_order(text):  # far quicker than reading it
        return True
    given = read_position(board.rules, fen)
    if given is None:
        return False
    if ":+" in fen:
        return state_of(given) == state_of(right)
    return state_of(given)[:RUNS] == state_of(right)[:RUNS]


def _in_any_order(fen: str) -> list[tuple[str, list[str]]]:
    return [(field[:1], sorted(field[1:].split(","))) for field in fen.split(":")]
