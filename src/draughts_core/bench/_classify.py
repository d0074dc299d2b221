"""Naming what is seen in wrong move lists that no theory explains."""

import functools
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import pairwise

from draughts_core._api.backend import apply, legal_moves
from draughts_core._base.wording import DASHES, counted
from draughts_core._core.board import Board
from draughts_core._core.compiled import compiled
from draughts_core._core.errors import Refusal
from draughts_core._core.move import Move
from draughts_core._core.pieces import Color
from draughts_core._core.refusals import refuse
from draughts_core._core.routes import between
from draughts_core._core.rules import Rules
from draughts_core.bench._listers import Listed
from draughts_core.bench._move_lists import (
    Observation,
    as_hub_writes,
    meanings,
    read_after,
    routes_apart,
)
from draughts_core.bench._mutations import under, with_every_route

_MOST_SQUARE_FAULTS = 4  # more are not slips in a table
_SHORTEST_FULL_LIST = 8
_MOST_ROUTES = 8
_ENOUGH_TO_SAY_ONLY = 6

_RANKING = "it chooses wrongly among captures"
_OFF_LINE = "it goes from"
_EXTRA = ("extra",)
_UNEXPLAINED_CAPTURE, _UNEXPLAINED_STEP = ("missing", "capture"), ("missing", "step")
_REFUSED = {
    Refusal.NO_PIECE: "it moves from an empty square",
    Refusal.WRONG_COLOR: "it moves a piece of the side that is not to move",
    Refusal.OCCUPIED: "a piece lands on a square that is occupied",
    Refusal.MAN_MOVES_FORWARD: "a man goes backwards",
    Refusal.CAPTURE_REQUIRED: "it allows a step where a capture is compulsory",
    Refusal.CAPTURE_UNFINISHED: "a capture stops where it can go on",
    Refusal.LONGER_CAPTURE_REQUIRED: _RANKING,
    Refusal.STRONGER_CAPTURE_REQUIRED: _RANKING,
    Refusal.MAN_CANNOT_CAPTURE_KING: "a man captures a king",
    Refusal.MOVE_ALREADY_ENDED: "a move goes on after it has ended",
    Refusal.KING_MUST_REST: "a king steps more often in a row than it may",
    Refusal.GAME_OVER: "it moves after the first king has ended the game",
}
#: A generator that overlooks a capture lists these in its place.
_STAND_INS = {_RANKING, _REFUSED[Refusal.CAPTURE_REQUIRED], _REFUSED[Refusal.CAPTURE_UNFINISHED]}
_TOO_SOON, _MARK = (
    "a man is crowned too soon",
    "a king's mark stays on its square, for the next man",
)


class Sorter:
    """Names the faults of an observation, in the light of all the others.

    A name is the cause in words, or a tuple where there are none.
    """

    def __init__(self, seen: Sequence[Observation]) -> None:
        wrong = [each for each in seen if each.difference.is_fault]
        self._known_extras: dict[Hashable, set[Hashable]] = {}
        extras = {name for each in wrong for name in self._extras(each)}
        hops = {name for name in extras if isinstance(name, str) and name.startswith(_OFF_LINE)}
        self._lumped = hops if len(hops) > _MOST_SQUARE_FAULTS else set()
        self._ranks_wrongly = _RANKING in extras
        self._crowns_too_soon = any(
            _why_misplayed(each, *move) == _TOO_SOON
            for each in wrong
            for move in each.difference.misplayed
        )
        self._longest = max(len(each.answer.moves) for each in seen)
        full = {len(legal_moves(each.board)) for each in wrong if self._is_full(each)}
        if len(full) < 2 or self._longest < _SHORTEST_FULL_LIST:
            self._longest = -1
        self._never = _never_listed(seen, [each for each in wrong if self._overlooks(each)])
        # A move to a wrong square and the lack of the right one are one fault.
        self._same_as: dict[str, Hashable] = {}
        for name in hops - self._lumped:
            having = [each for each in wrong if name in self._impossible(each)]
            lacks = [set[str]().union(*_missing_traits(each)) for each in having]
            for cause in self._never:
                if 2 * sum(cause in traits for traits in lacks) > len(having):
                    self._same_as[cause] = name

    def _extras(self, each: Observation) -> set[Hashable]:
        key = each.board, each.played
        if key not in self._known_extras:
            self._known_extras[key] = {_why_extra(each.board, one) for one in each.difference.extra}
        return self._known_extras[key]

    def _is_full(self, each: Observation) -> bool:
        lacks = each.difference.missing and not each.difference.extra
        return bool(lacks) and len(each.answer.moves) == self._longest

    def _impossible(self, each: Observation) -> set[Hashable]:
        names = self._extras(each) - _STAND_INS
        return {_EXTRA if name in self._lumped else name for name in names}

    def _overlooks(self, each: Observation) -> bool:
        """An impossible capture pushes legal moves out of the list, which is no second fault."""
        is_pushed_out = self._impossible(each) or self._is_full(each) or each.answer.failure
        return bool(each.difference.missing) and not is_pushed_out

    def __call__(self, each: Observation) -> set[Hashable]:
        _, _, answer, (missing, extra, misplayed, found, _, _) = each
        if answer.failure:
            return {("failure", answer.failure.partition(":")[0].partition(", but")[0])}
        names = self._impossible(each)
        for move, fen in misplayed:
            name = _why_misplayed(each, move, fen)
            names.add(_TOO_SOON if name == _MARK and self._crowns_too_soon else name)
        if self._is_full(each):
            names.add(f"its list holds only {self._longest} moves")
        stand_ins = self._extras(each) & _STAND_INS
        if not self._overlooks(each):
            return names or stand_ins
        unexplained = []
        for move, traits in zip(missing, _missing_traits(each), strict=True):
            if cause := next((cause for cause in self._never if cause in traits), None):
                names.add(self._same_as.get(cause, cause))
            else:
                unexplained.append(move)
        if len(unexplained) == len(missing):
            is_ranked = self._ranks_wrongly and missing[0].captured and (found or extra)
            unnamed = _UNEXPLAINED_CAPTURE if missing[0].captured else _UNEXPLAINED_STEP
            names.add(_RANKING if is_ranked else unnamed)
        return names

    def words(self, name: Hashable, examples: Sequence[Observation]) -> str | None:
        """Return the cause, with what all its examples share."""
        if not isinstance(name, str):
            failure = examples[0].answer.failure
            return f"it {failure}" if failure else None
        if name in self._never:
            return name
        limits = []
        if len(examples) >= _ENOUGH_TO_SAY_ONLY and len({e.board.turn for e in examples}) == 1:
            limits.append(f"for {examples[0].board.turn}")
        moves = [
            move
            for each in examples
            for move, fen in each.difference.misplayed
            if _why_misplayed(each, move, fen) == name
        ]
        if len(moves) > 1 and len({move.destination for move in moves}) == 1:
            how = " by a capture" if all(move.captured for move in moves) else ""
            limits.append(f"on {examples[0].board.rules.square_name(moves[0].destination)}{how}")
        return f"{name} (seen only {' and '.join(limits)})" if limits else name


def _why_extra(board: Board, listed: Listed) -> Hashable:
    rules, path = board.rules, listed.squares
    if not path:
        return "it lists something that is neither a path of squares nor a move's text"
    if not all(square in rules.squares for square in path):
        return "it names a square that this board does not have"
    every = legal_moves(under(with_every_route(rules), board))
    legal = legal_moves(board)
    victims = set(as_hub_writes(board, path))
    routes = [route for route, _ in meanings(board, path, every)]
    is_legal = any(meanings(board, path, legal_moves(under(routes_apart(rules), board))))
    if routes and not is_legal:
        return _RANKING
    if victims and any(_begins(route, path[0], victims) for route in every):
        return _REFUSED[Refusal.CAPTURE_UNFINISHED]
    if routes:
        return "it lists a move twice"
    if victims:
        if any(meanings(board, path[:2], every)):
            return "a capture takes the wrong pieces"
        path = path[:2]
    reason = refuse(board, "", path, legal).reason
    if reason in (Refusal.UNREACHABLE, Refusal.MAN_MOVES_FORWARD, Refusal.MOVE_ALREADY_ENDED):
        for hop in pairwise(path):
            if compiled(rules).geometry.between(*hop) is None:
                origin, target = map(rules.square_name, hop)
                is_one_hop = len(victims) < 2
                return (
                    f"{_OFF_LINE} {origin} to {target}, which share no line"
                    if is_one_hop
                    else _EXTRA
                )
    if reason is Refusal.UNREACHABLE and _passes_over(board, listed, path, victims):
        return "a piece passes over one that it does not take"
    return _REFUSED.get(reason, _EXTRA)


def _passes_over(board: Board, listed: Listed, path: tuple[int, ...], victims: set[int]) -> bool:
    """Tell whether the answer itself shows that a piece in the way is not taken."""
    others = board.pieces().keys() - {path[0]}
    if after := listed.after and read_after(board.rules, listed.after):
        victims = others - after.pieces().keys()
    elif not victims and not (
        isinstance(listed.given, str) and re.search(f"[{DASHES}]", listed.given)
    ):
        return False
    if len(victims) >= len(path):  # it leaves out landings, so its way is not known
        return False
    geometry = compiled(board.rules).geometry
    return any(
        n in others and n not in victims for hop in pairwise(path) for n in between(geometry, *hop)
    )


def _begins(route: Move, origin: int, victims: set[int]) -> bool:
    first, later = route.captured[: len(victims)], route.captured[len(victims) :]
    return route.origin == origin and set(first) == victims and bool(later)


def _why_misplayed(each: Observation, move: Move, fen: str) -> Hashable:
    right, given = apply(each.board, move), read_after(each.board.rules, fen)
    if given is None:
        return "what it gives as the next position is neither a FEN nor the pieces"
    wanted, pieces = right.pieces(), given.pieces()
    if pieces == wanted:
        if given.turn is not right.turn:
            return "the turn does not pass to the other side"
        return "a king's run of steps is counted or ended wrongly"
    wrong = {square for square in {*wanted, *pieces} if wanted.get(square) != pieces.get(square)}
    mover, moved = wanted[move.destination], pieces.get(move.destination)
    if wrong == {move.destination} and moved and moved.color is mover.color:
        if mover.king:
            return "a man that must be crowned is not" if move.crowns else "a king loses its crown"
        return _MARK if _has_held_a_king(each, move.destination) else _TOO_SOON
    if wrong <= set(move.captured) and wrong <= set(pieces):
        return "a captured piece stays on the board"
    if wrong == {move.origin} and move.origin != move.destination:
        return "the piece stays on its first square too"
    if wrong == {move.origin} and moved is None:
        return "a piece that ends where it began is lost"
    return ("misplayed",)


def _has_held_a_king(each: Observation, square: int) -> bool:
    board = Board(each.board.rules)
    for move in each.played:
        board = apply(board, move.path)
        piece = board.piece_at(square)
        if piece and piece.king:
            return True
    return False


def _never_listed(seen: Sequence[Observation], lacking: Sequence[Observation]) -> list[str]:
    """Return a few sorts of move that were never listed, and that cover most of those missing."""
    missing = [(n, traits) for n, each in enumerate(lacking) for traits in _missing_traits(each)]
    listed: dict[tuple[Color, bool], set[str]] = {}
    for each in seen if missing else ():
        sorts_of = _describer(each)
        for routes in (routes for routes in each.difference.found if len(routes) <= _MOST_ROUTES):
            first, *others = map(sorts_of, routes)  # it may have found any of the routes
            listed.setdefault(_mover(each, routes[0]), set()).update(
                set(first).intersection(*others)
            )
    refuted = {trait for mover, sorts in listed.items() for trait in _traits(mover, sorts)}
    open_to_doubt = {t: None for _, traits in missing for t in traits if t not in refuted}
    causes: list[str] = []
    while len(causes) < _MOST_SQUARE_FAULTS and missing:
        positions: dict[str, set[int]] = {trait: set() for trait in open_to_doubt}
        for number, traits in missing:
            for trait in positions.keys() & traits:
                positions[trait].add(number)
        cause = max(positions, key=lambda trait: len(positions[trait]), default=None)
        if cause is None or len(positions[cause]) < 2:
            break
        causes.append(cause)
        explained = positions[cause]
        missing = [(number, traits) for number, traits in missing if number not in explained]
    return causes


def _missing_traits(each: Observation) -> list[list[str]]:
    sorts_of = _describer(each)
    return [_traits(_mover(each, move), sorts_of(move)) for move in each.difference.missing]


def _mover(each: Observation, move: Move) -> tuple[Color, bool]:
    piece = each.board.piece_at(move.origin)
    return each.board.turn, bool(piece and piece.king)


def _traits(mover: tuple[Color, bool], sorts: Iterable[str]) -> list[str]:
    """Word each sort of move as the fault of never listing one, the widest claim first."""
    color, piece = mover[0], "king" if mover[1] else "man"
    limits = ("", f"for a {piece}, ", f"for {color}, ", f"for a {color} {piece}, ")
    return [f"{limit}it lists no {sort}" for sort in sorts for limit in limits]


def _describer(each: Observation) -> Callable[[Move], Sequence[str]]:
    """Return a function that gives all the sorts that a move of this position is of."""
    board = each.board
    kings = {square for square, piece in board.pieces().items() if piece.king}
    victims_between: dict[tuple[int, int], set[frozenset[int]]] = {}
    for move, *_ in each.difference.found:
        victims_between.setdefault((move.origin, move.destination), set()).add(
            frozenset(move.captured)
        )

    def sorts_of(move: Move) -> Sequence[str]:
        alike = victims_between.get((move.origin, move.destination), set())
        has_twin = len(alike) > (frozenset(move.captured) in alike)
        return _sorts(board.rules, board.turn, move, not kings.isdisjoint(move.captured), has_twin)

    return sorts_of


@functools.lru_cache(1 << 13)
def _sorts(
    rules: Rules, color: Color, move: Move, takes_king: bool, has_twin: bool
) -> Sequence[str]:
    what, hop_name = ("capture", "jump") if move.captured else ("step", "step")
    geometry, cells = compiled(rules).geometry, [rules.locate(square) for square in move.path]
    ways = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(cells)]
    ahead = 1 if color is Color.BLACK else -1
    reach = 2 if move.captured else 1
    holds = {
        "move": True,
        what: True,
        f"backward {what}": any(down * ahead < 0 for down, _ in ways),
        f"{what} along a row or a column": any(0 in way for way in ways),
        f"{what} from a distance": any(
            len(between(geometry, *hop)) >= reach for hop in pairwise(move.path)
        ),
        "capture that comes back to its first square": move.origin in move.path[1:]
        or any(move.origin in (between(geometry, *hop)) for hop in pairwise(move.path)),
        "capture that ends on its first square": move.origin == move.destination,
        "capture that lands on a square twice": len(set(move.path[1:])) < len(move.path) - 1,
        "capture of a king": takes_king,
        f"{what} that crowns": move.crowns,
        "second capture with the same ends as one that takes other pieces": has_twin,
    }
    sorts = [sort for sort, is_so in holds.items() if is_so]
    fewer = range(len(move.captured) - 1, 0, -1)
    sorts += [f"capture of more than {counted(number, 'piece')}" for number in fewer]
    for hop in pairwise(move.path):
        origin, target = map(rules.square_name, hop)
        sorts.append(f"{hop_name} from {origin} to {target}")
    for place, square in enumerate(move.captured):
        first = [*between(geometry, move.path[place], square), square][0]
        sorts.append(
            f"jump from {rules.square_name(move.path[place])} by way of {rules.square_name(first)}"
        )
    for origin_square, target_square in pairwise(move.path):
        sorts += [f"{hop_name} from {rules.square_name(origin_square)}"]
        sorts += [f"{hop_name} to {rules.square_name(target_square)}"]
    return sorts
