"""Laying a generator's answer beside the legal moves, whatever conventions it follows."""

import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from attrs import evolve

from draughts_core._api.backend import apply, legal_moves
from draughts_core._core.board import Board, make_board, state_of
from draughts_core._core.errors import FenError
from draughts_core._core.fen import read_lax_fen
from draughts_core._core.move import Move
from draughts_core._core.movegen import result_of
from draughts_core._core.routes import fitting, landings
from draughts_core._core.rules import Rules
from draughts_core._core.state import RUNS
from draughts_core.bench._listers import Answer, Listed


class Convention(Enum):
    """A choice that is the generator's own."""

    WHOLE_PATH = "writes a capture's whole path"
    TWO_ENDS = "writes a capture by its two ends"
    SOME_SQUARES = "writes some of a capture's squares"
    HUB = "writes a capture as Hub does, its ends and then its victims"
    WITH_VICTIMS = "writes a capture's victims within its path"
    MERGED = "lists routes with the same ends and victims once"
    APART = "lists routes with the same ends and victims apart"
    ONE_LANDING = "lists one landing square between two victims on a line"
    EVERY_LANDING = "lists every landing square between two victims on a line"


class Difference(NamedTuple):
    """How an answer differs from the legal moves."""

    missing: tuple[Move, ...] = ()
    extra: tuple[Listed, ...] = ()
    #: The legal moves that it takes to a wrong position, each with its FEN.
    misplayed: tuple[tuple[Move, str], ...] = ()
    #: The legal moves that it lists, each as all of its routes.
    found: tuple[Sequence[Move], ...] = ()
    conventions: frozenset[Convention] = frozenset()
    failure: str | None = None

    @property
    def is_fault(self) -> bool:
        """Whether anything is wrong."""
        return bool(self.missing or self.extra or self.misplayed or self.failure)


@functools.lru_cache(256)
def routes_apart(rules: Rules) -> Rules:
    """Return rules under which each route of a legal capture is a move."""
    return evolve(rules, merge_routes=False) if rules.merge_routes else rules


def difference(board: Board, answer: Answer) -> Difference:
    """Give each listed move a legal one of its own, and see what is left on either side."""
    legal = legal_moves(board)
    if answer.failure:
        return Difference(legal, failure=answer.failure)
    if _lists_just_these_steps(board, legal, answer):
        return Difference(found=tuple((move,) for move in legal))
    apart = make_board(routes_apart(board.rules), state_of(board))
    routes = legal_moves(apart)
    by_result: dict[object, list[Move]] = {}
    by_ends: dict[tuple[int, int], list[Move]] = {}
    for route in routes:
        by_result.setdefault(result_of(route), []).append(route)
        by_ends.setdefault((route.path[0], route.path[-1]), []).append(route)
    readings = []
    for listed in answer.moves:
        squares = listed.squares
        ends = {(squares[0], squares[1]), (squares[0], squares[-1])} if squares else ()
        near = [route for pair in ends for route in by_ends.get(pair, ())]
        readings.append((listed, _one_for_each_result(meanings(board, squares, near))))
    # Two ends may fit several captures, and a mapping or a set can hold them only once.
    keys_are_ends = answer.is_keyed and all(len(listed.squares) == 2 for listed in answer.moves)

    conventions: set[Convention] = set()
    taken: dict[object, list[Listed]] = {}
    extra, misplayed = [], []
    # Those with one meaning go first, and the rest take what is left.
    for listed, forms in sorted(readings, key=lambda reading: len(reading[1])):
        free = [
            route
            for route, form in forms.items()
            if _has_room(board, by_result[result_of(route)], taken, listed, form)
        ]
        if not free:
            extra.append(listed)
            continue
        leading_there = [route for route in free if leads_to(apart, route, listed.after)]
        route = min(leading_there or free, key=lambda each: len(taken.get(result_of(each), ())))
        if listed.after is not None and not leading_there:
            move = next(move for move in legal if result_of(move) == result_of(route))
            misplayed.append((move, listed.after))
        taken.setdefault(result_of(route), []).append(listed)
        conventions.update(filter(None, [forms[route]]))
        for other in free if keys_are_ends else ():
            taken.setdefault(result_of(other), [listed])

    for result, given in taken.items():
        is_telling = not answer.is_keyed or Convention.WHOLE_PATH in conventions
        if is_telling and len(by_result[result][0].captured) > 1:
            conventions.update(_ways_to_count(board, by_result[result], len(given)))
    missing = tuple(move for move in legal if result_of(move) not in taken)
    found = tuple(by_result[result] for result in taken)
    return Difference(missing, tuple(extra), tuple(misplayed), found, frozenset(conventions))


class Observation(NamedTuple):
    """One question, its answer, and what is wrong with that."""

    board: Board
    played: tuple[Move, ...]
    answer: Answer
    difference: Difference


def observe(board: Board, played: tuple[Move, ...], answer: Answer) -> Observation:
    """Judge an answer."""
    return Observation(board, played, answer, difference(board, answer))


def _lists_just_these_steps(board: Board, legal: Sequence[Move], answer: Answer) -> bool:
    """The usual case, quickly."""
    after = {listed.squares: listed.after for listed in answer.moves}
    return len(answer.moves) == len(legal) and all(
        not move.captured and move.path in after and leads_to(board, move, after[move.path])
        for move in legal
    )


def meanings(
    board: Board, squares: tuple[int, ...], routes: Sequence[Move]
) -> Iterator[tuple[Move, Convention | None]]:
    """Yield the routes that some squares can stand for, each with the way it is then written."""
    if not squares:
        return
    fits = fitting(board, squares, routes) if len(squares) > 2 else _with_ends(squares, routes)
    for route in fits:
        if len(route.path) == 2:
            yield route, None
        elif len(squares) == len(route.path):
            yield route, Convention.WHOLE_PATH
        else:
            yield route, Convention.TWO_ENDS if len(squares) == 2 else Convention.SOME_SQUARES
    if len(squares) > 2:
        victims = set(squares[2:])
        for route in _with_ends(squares[:2], routes):
            if len(route.path) == len(squares) - 1 and victims.issuperset(route.captured):
                yield route, Convention.HUB
        for route in fitting(board, squares[::2], routes) if len(squares) % 2 else ():
            if route.captured == squares[1::2]:
                yield route, Convention.WITH_VICTIMS


def as_hub_writes(board: Board, squares: tuple[int, ...]) -> tuple[int, ...]:
    """Return the victims, if the squares can only be a capture's ends and then its victims."""
    pieces = board.pieces() if squares[2:] else {}
    are_enemies = all(n in pieces and pieces[n].color is not board.turn for n in squares[2:])
    return squares[2:] if are_enemies else ()


def _one_for_each_result(
    found: Iterable[tuple[Move, Convention | None]],
) -> dict[Move, Convention | None]:
    first: dict[object, tuple[Move, Convention | None]] = {}
    for route, form in found:
        first.setdefault(result_of(route), (route, form))
    return dict(first.values())


def _with_ends(ends: tuple[int, ...], routes: Sequence[Move]) -> list[Move]:
    """The shortest comes first, as the squares may be its whole path."""
    found = [route for route in routes if (route.path[0], route.path[-1]) == ends]
    return sorted(found, key=lambda route: len(route.path))


def _has_room(
    board: Board,
    routes: list[Move],
    taken: dict[object, list[Listed]],
    listed: Listed,
    form: Convention | None,
) -> bool:
    """Tell whether a move has more ways to be played than have been listed."""
    earlier = taken.get(result_of(routes[0]))
    if not earlier:
        return True
    names_one_way = form in (Convention.WHOLE_PATH, Convention.WITH_VICTIMS)
    if names_one_way and any(each.squares == listed.squares for each in earlier):
        return False
    return len(earlier) < len(routes) or len(earlier) < sum(_ways(board, route) for route in routes)


def _ways(board: Board, route: Move) -> int:
    return math.prod(len(landings(board, route, index)) for index in range(len(route.path)))


def _ways_to_count(board: Board, routes: list[Move], listed: int) -> Iterator[Convention]:
    ways = [_ways(board, route) for route in routes]
    if len(routes) > 1 and (listed == 1 or max(ways) == 1):
        yield Convention.MERGED if listed == 1 else Convention.APART
    if len(routes) == 1 and ways[0] > 1:
        yield Convention.ONE_LANDING if listed == 1 else Convention.EVERY_LANDING


def read_after(rules: Rules, fen: str) -> Board | None:
    """Read a position that a generator gave, which may be one that no game can reach."""
    try:
        return make_board(rules, read_lax_fen(rules, fen))
    except FenError:
        return None


def leads_to(board: Board, move: Move, fen: str | None) -> bool:
    """Tell whether a FEN is the position after a move. It need not hold the kings' runs."""
    if fen is None:
        return True
    right = apply(board, move)
    text = right.fen()
    if fen == text or _in_any_order(fen) == _in_any_order(text):  # far quicker than reading it
        return True
    given = read_after(board.rules, fen)
    if given is None:
        return False
    if ":+" in fen:
        return state_of(given) == state_of(right)
    return state_of(given)[:RUNS] == state_of(right)[:RUNS]


def _in_any_order(fen: str) -> list[tuple[str, list[str]]]:
    return [(field[:1], sorted(field[1:].split(","))) for field in fen.split(":")]
