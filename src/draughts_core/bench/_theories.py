"""Other rules and the mistakes of adapters, under which wrong move lists would be right."""

import contextlib
import functools
from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import product
from typing import TypeAlias

from draughts_core._api.backend import legal_moves
from draughts_core._base.errors import DraughtsError
from draughts_core._core.board import Board
from draughts_core._core.compiled import compiled
from draughts_core._core.pieces import Color
from draughts_core._core.routes import begins_route
from draughts_core._core.rules import Rules
from draughts_core._core.variants import RULE_SETS
from draughts_core.bench._adapters import HOP_BY_HOP, Reading, renumbered, renumberings, wrong_sides
from draughts_core.bench._listers import Answer, Listed
from draughts_core.bench._move_lists import (
    Observation,
    difference,
    observe,
    routes_apart,
)
from draughts_core.bench._mutations import misreadings, under, with_every_route

_SAMPLE = 40  # wrong answers, of which a theory must explain one to be tried on them all
_LONG_LIST = 24

#: Gives an observation as it would be judged if the generator had some mistake.
Theory: TypeAlias = Callable[[Observation], Observation]


def best_theory(seen: list[Observation]) -> tuple[str, Theory, list[Observation]] | None:
    """Return the cause that mends the most answers and spoils none, with them all judged anew."""
    wrong = [each for each in seen if each.difference.is_fault and not each.answer.failure]
    if not wrong:
        return None
    # Long lists are dear to judge, and the likeliest to hold a second fault.
    short = [each for each in wrong if len(each.answer.moves) < _LONG_LIST] or wrong
    sample = short[:: max(len(short) // _SAMPLE, 1)]
    # From the start, a wrong first answer leaves no other to go by.
    fewest = 1 if len(seen) == 1 else 2
    best, most = None, fewest - 1
    for cause, theory in _theories(seen[0].board.rules, wrong[0].board.rules):
        if all(theory(each).difference.is_fault for each in sample):
            continue
        later, mended, changed = [], 0, 0
        for before in seen:
            later.append(after := theory(before))
            was, now = before.difference, after.difference
            if now.is_fault and not was.is_fault:
                break
            mended += was.is_fault and not now.is_fault
            changed += (len(was.missing), len(was.extra)) != (len(now.missing), len(now.extra))
        else:
            if mended > most and 4 * mended >= changed:
                best, most = (cause, theory, later), mended
        if most >= len(wrong):
            break
    return best


def _theories(rules: Rules, now: Rules) -> Iterator[tuple[str, Theory]]:
    """Of two that explain as much, the earlier is named."""
    standard = {_essence(each): name for name, each in reversed([*RULE_SETS.items()])}
    for words, other in misreadings(now).items():
        if other.merge_routes == now.merge_routes:
            alike = standard.get(_essence(other))
            if now.longest_king_run and not other.longest_king_run:
                cause = f"{words}, or its run is not read from the position"
            else:
                cause = f"{words}, as with --rules {alike}" if alike else words
            yield cause, functools.partial(_misread, words)
    yield HOP_BY_HOP, _hop_by_hop
    for cause, read in wrong_sides().items():
        yield cause, _adapter(read)
    for how, numbers in renumberings(rules).items():
        back = {theirs: ours for ours, theirs in numbers.items()}
        yield f"the squares of its moves are {how}", _adapter(written=back)
        if set(back) == set(numbers):
            read = functools.partial(renumbered, numbers=numbers)
            yield f"its squares are {how}", _adapter(read, written=numbers)
            yield f"the squares of the position that it reads are {how}", _adapter(read)
    yield "its moves are written from their last square to their first", _backwards
    for name, other in RULE_SETS.items():
        if _essence(other) != _essence(now) and len(other.squares) >= len(rules.squares):
            yield f"it plays {compiled(other).title}: give --rules {name}", _adapter(rules=other)
    for words, color in product(misreadings(now), Color):
        only = functools.partial(_for_color, color, functools.partial(_misread, words))
        yield f"for {color} alone, {words}", only


def _essence(rules: Rules) -> Hashable:
    parts = compiled(rules)
    return parts.geometry, parts.movement, rules.forced_capture, parts.goal.first_king


def _misread(words: str, observation: Observation) -> Observation:
    board, played, answer, _ = observation
    if rules := misreadings(board.rules).get(words):
        with contextlib.suppress(DraughtsError):  # other rules may allow too many routes
            return observe(under(rules, board), played, answer)
    return observation


def _for_color(color: Color, theory: Theory, observation: Observation) -> Observation:
    return theory(observation) if observation.board.turn is color else observation


def _adapter(
    read: Reading | None = None,
    *,
    rules: Rules | None = None,
    written: Mapping[int, int] | None = None,
) -> Theory:
    """Suppose that the generator is given another position, or that its moves are misspelled."""

    def theory(observation: Observation) -> Observation:
        board, played, answer, now = observation
        theirs = read(board) if read else renumbered(board, rules=rules)
        if theirs is board:
            return observation
        if rules and len(rules.squares) > len(board.rules.squares) and board == Board(board.rules):
            theirs = min(theirs, Board(rules), key=lambda b: len(difference(b, answer).extra))
        moves = (
            Listed(given, tuple(written.get(n, 0) for n in squares) if written else squares)
            for given, squares, _ in answer.moves
        )
        with contextlib.suppress(DraughtsError):
            judged = observe(theirs, played, answer._replace(moves=tuple(moves)))
            # It leaves the positions after the moves aside, and so cannot explain wrong ones.
            if judged.difference.is_fault or not now.misplayed or now.missing or now.extra:
                return judged
        return observation

    return theory


def _hop_by_hop(observation: Observation) -> Observation:
    """Suppose that the generator lists first jumps alone, by the ranking or not."""
    board, played, answer, _ = observation
    routes = legal_moves(under(routes_apart(board.rules), board))
    if all(len(route.path) == 2 for route in routes):
        return observation
    every = legal_moves(under(with_every_route(board.rules), board))
    enemies = {square for square, piece in board.pieces().items() if piece.color is not board.turn}
    given = {tuple(n for n in each.squares if n not in enemies) for each in answer.moves}
    fits = {route.path[:2] for route in routes} <= given and all(
        len(hop) == 2 and any(begins_route(board, hop, route) for route in every) for hop in given
    )
    whole = tuple(Listed(route, route.path) for route in routes) if fits else ()
    return observe(board, played, Answer(whole))


def _backwards(observation: Observation) -> Observation:
    board, played, answer, _ = observation
    moves = tuple(each._replace(squares=each.squares[::-1]) for each in answer.moves)
    return observe(board, played, answer._replace(moves=moves))
