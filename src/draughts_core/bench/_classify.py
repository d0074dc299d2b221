"""Sorting a generator's wrong move lists into faults, each with a cause that is true or absent.

A cause is either a mutation, under which its answers are right and none that was right goes
wrong, or a statement that holds in every position that was asked.
"""

import functools
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from draughts_core import Board, Color, Move, Refusal, Rules, apply, legal_moves
from draughts_core._base.wording import DASHES, counted
from draughts_core._core.compiled import compiled
from draughts_core._core.refusals import refuse
from draughts_core._core.routes import between
from draughts_core.bench._conventions import Convention, conventions_for
from draughts_core.bench._drivers import crash_signature
from draughts_core.bench._games import plies_since_capture, steps_of_kings
from draughts_core.bench._move_lists import (
    NAMES_THE_ROUTE,
    Listed,
    Observation,
    hub_victims,
    meanings,
    read_position,
)
from draughts_core.bench._mutations import Mutation, mutations, with_every_route, with_rules

_MAX_MUTATIONS = 4
_SAMPLE = 40  # wrong answers, of which a mutation must explain one to be tried on them all
_LONG_LIST = 24
_MIN_QUIET_PLIES = 8  # a generator that falls silent sooner has no draw rule, but another fault
_MAX_SQUARE_FAULTS = 4  # more are not slips in a table
_SHORTEST_FULL_LIST = 8
_MAX_ROUTES = 8
_ENOUGH_TO_SAY_ONLY = 6

_RANKING = "it chooses wrongly among captures"
_OFF_LINE = "it goes from"
_EXTRA = ("extra",)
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
#: A generator that omits a capture lists these in its place.
_SUBSTITUTES = {_RANKING, _REFUSED[Refusal.CAPTURE_REQUIRED], _REFUSED[Refusal.CAPTURE_UNFINISHED]}
_TOO_SOON = "a man is crowned too soon"
_STALE_KING = "a king's mark stays on its square, for the next man"


class FaultGroup(NamedTuple):
    """The wrong answers that share one fault."""

    cause: str | None
    examples: list[Observation]
    #: Tells whether another answer has it too.
    shows: Callable[[Observation], bool]
    #: Whether it is only something that is seen. One bug may have several symptoms.
    is_symptom: bool = False
    #: The convention that the answers break, if nothing else is wrong with them.
    convention: Convention | None = None


def group_faults(observations: Sequence[Observation], *, from_start: bool) -> list[FaultGroup]:
    """Return each fault once."""
    groups, applied = list[FaultGroup](), list[Mutation]()
    if from_start and (early_end := _early_end(observations)):
        # Set aside, as these answers lack moves of every sort and so would blur any other fault.
        groups.append(early_end)
        observations = [each for each in observations if not early_end.shows(each)]
    seen = list(observations)
    while len(applied) < _MAX_MUTATIONS and (best := _best_mutation(seen)):
        mutation, later = best
        shows = functools.partial(_is_explained, tuple(applied), mutation)
        judged = zip(observations, seen, later, strict=True)
        examples = [o for o, a, b in judged if a.difference.is_fault and not b.difference.is_fault]
        groups.append(FaultGroup(mutation.cause, examples, shows))
        applied.append(mutation)
        seen = later
    pairs = list(zip(observations, seen, strict=True))
    return [*groups, *_symptom_groups(_up_to_first_faults(pairs) if from_start else pairs, applied)]


def check_convention(
    rules: Rules, seen: Sequence[Observation], allowed: Sequence[Convention]
) -> tuple[list[Convention], FaultGroup | None]:
    """Return the conventions that fit all the lists, and the fault if no allowed one does."""
    every = conventions_for(rules)
    right = [each for each in seen if not each.difference.is_fault]
    telling = [each for each in right if any(len(m.captured) > 1 for m in legal_moves(each.board))]
    broken = {way: [each for each in telling if _breaks(way, each)] for way in every}
    fitting = [way for way in every if not broken[way]]
    names_routes = any(each.difference.notations & NAMES_THE_ROUTE for each in right)
    if fitting and not names_routes and any(each.answer.is_keyed for each in right):
        # A mapping or a set merges the routes that are written alike, whatever the generator does.
        fitting = [way for way in every if Convention.MERGED in fitting or not way.merges_routes]
    if any(way in fitting for way in allowed):
        return fitting, None
    nearest = min(allowed, key=lambda way: len(broken[way]))
    if fitting:
        cause = f"{fitting[0]}, as with merge_routes={fitting[0].merges_routes}"
    else:
        cause = f"it counts routes by no one convention; here it breaks this one: {nearest}"
    shows = functools.partial(_breaks, nearest)
    return fitting, FaultGroup(cause, broken[nearest], shows, convention=nearest)


def _breaks(convention: Convention, each: Observation) -> bool:
    return not each.difference.is_fault and each.judged_by(convention).difference.is_fault


def _best_mutation(seen: list[Observation]) -> tuple[Mutation, list[Observation]] | None:
    """Return the mutation that explains the most answers and spoils none, and them judged anew."""
    wrong = [each for each in seen if each.difference.is_fault and not each.answer.failure]
    if not wrong:
        return None
    # Long lists are slow to judge, and the likeliest to hold a second fault.
    short = [each for each in wrong if len(each.answer.moves) < _LONG_LIST] or wrong
    sample = short[:: max(len(short) // _SAMPLE, 1)]
    # From the start, a wrong first answer leaves no other to go by.
    best, most = None, 0 if len(seen) == 1 else 1
    for mutation in mutations(wrong[0].board.rules):
        if all(mutation.judge(each).difference.is_fault for each in sample):
            continue
        later, explained, changed = [], 0, 0
        for before in seen:
            later.append(after := mutation.judge(before))
            was, now = before.difference, after.difference
            if now.is_fault and not was.is_fault:
                break
            explained += was.is_fault and not now.is_fault
            changed += (len(was.missing), len(was.extra)) != (len(now.missing), len(now.extra))
        else:
            if explained > most and 4 * explained >= changed:
                best, most = (mutation, later), explained
        if most >= len(wrong):
            break
    return best


def _judged_with(applied: Iterable[Mutation], observation: Observation) -> Observation:
    for mutation in applied:
        observation = mutation.judge(observation)
    return observation


def _is_explained(earlier: Sequence[Mutation], mutation: Mutation, each: Observation) -> bool:
    before = _judged_with(earlier, each)
    is_wrong = each.difference.is_fault and before.difference.is_fault
    return is_wrong and not mutation.judge(before).difference.is_fault


def _early_end(observations: Sequence[Observation]) -> FaultGroup | None:
    """Find a draw rule of the generator's own, by which it lists nothing in a game that goes on."""
    clocks: dict[str, Callable[[Observation], int]] = {
        "a capture": lambda each: plies_since_capture(each.played),
        "a capture or a man's move": lambda each: steps_of_kings(each.board, each.played),
    }
    for what, clock in clocks.items():
        limit = 1 + max((clock(each) for each in observations if each.answer.moves), default=0)
        shows = functools.partial(_is_silent_from, clock, limit)
        examples = list(filter(shows, observations))
        # One game may fall silent at its last ply by chance.
        if sum(clock(each) == limit for each in examples) > 1 and limit > _MIN_QUIET_PLIES:
            return FaultGroup(
                f"it lists no move after {limit} plies without {what}", examples, shows
            )
    return None


def _is_silent_from(clock: Callable[[Observation], int], limit: int, each: Observation) -> bool:
    is_silent = bool(each.difference.missing) and not (each.answer.moves or each.answer.failure)
    return is_silent and clock(each) >= limit


def _up_to_first_faults(
    pairs: list[tuple[Observation, Observation]],
) -> list[tuple[Observation, Observation]]:
    """Drop the later faults of each game, as the generator's own board may be wrong by then."""
    is_wrong = {seen.played: seen.difference.is_fault for _, seen in pairs}

    def is_first(played: tuple[Move, ...]) -> bool:
        return not any(is_wrong.get(played[:plies], True) for plies in range(len(played)))

    return [pair for pair in pairs if not pair[1].difference.is_fault or is_first(pair[1].played)]


def _symptom_groups(
    pairs: list[tuple[Observation, Observation]], applied: Sequence[Mutation]
) -> Iterator[FaultGroup]:
    """Group the answers that are still wrong. Each pair is one before and after the mutations."""
    seen = [each for _, each in pairs]
    if not any(each.difference.is_fault for each in seen):
        return
    classify = FaultClassifier(seen)
    groups: dict[Hashable, list[Observation]] = {}
    for observation, each in pairs:
        for name in classify(each) if each.difference.is_fault else ():
            groups.setdefault(name, []).append(observation)

    def shows(name: Hashable, observation: Observation) -> bool:
        return name in classify(_judged_with(applied, observation))

    for name, examples in groups.items():
        cause = classify.cause(name, examples)
        yield FaultGroup(cause, examples, functools.partial(shows, name), is_symptom=True)


class FaultClassifier:
    """Names the symptoms of a wrong list that no mutation explains, given all the other answers.

    A name is the cause in words, or else a tuple that tells the symptom from others.
    """

    def __init__(self, seen: Sequence[Observation]) -> None:
        wrong = [each for each in seen if each.difference.is_fault]
        self._known_extras: dict[Hashable, set[Hashable]] = {}
        extras = {name for each in wrong for name in self._extras(each)}
        hops = {name for name in extras if isinstance(name, str) and name.startswith(_OFF_LINE)}
        self._unnamed = hops if len(hops) > _MAX_SQUARE_FAULTS else set()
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
        self._never = _never_listed(seen, [each for each in wrong if self._omits_moves(each)])
        # A move to a wrong square and the lack of the right one are one fault.
        self._same_as: dict[str, Hashable] = {}
        for name in hops - self._unnamed:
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
        names = self._extras(each) - _SUBSTITUTES
        return {_EXTRA if name in self._unnamed else name for name in names}

    def _omits_moves(self, each: Observation) -> bool:
        """Tell whether moves are missing, other than those that an impossible one outranks."""
        is_pushed_out = self._impossible(each) or self._is_full(each) or each.answer.failure
        return bool(each.difference.missing) and not is_pushed_out

    def __call__(self, each: Observation) -> set[Hashable]:
        _, _, answer, (missing, extra, misplayed, found, _, _) = each
        if answer.failure:
            return {crash_signature(answer.failure)}
        names = self._impossible(each)
        for move, fen in misplayed:
            name = _why_misplayed(each, move, fen)
            names.add(_TOO_SOON if name == _STALE_KING and self._crowns_too_soon else name)
        if self._is_full(each):
            names.add(f"its list holds only {self._longest} moves")
        substitutes = self._extras(each) & _SUBSTITUTES
        if not self._omits_moves(each):
            return names or substitutes
        unexplained = []
        for move, traits in zip(missing, _missing_traits(each), strict=True):
            if cause := next((cause for cause in self._never if cause in traits), None):
                names.add(self._same_as.get(cause, cause))
            else:
                unexplained.append(move)
        if len(unexplained) == len(missing):
            is_ranked = self._ranks_wrongly and missing[0].captured and (found or extra)
            shape = min(_shape(each, move) for move in missing)
            names.add(_RANKING if is_ranked else ("missing", shape))
        return names

    def cause(self, name: Hashable, examples: Sequence[Observation]) -> str | None:
        """Return the cause, with what all its examples share."""
        if not isinstance(name, str):
            return None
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
    if not path and listed.is_position:
        return "it gives a position that no move leads to"
    if not path:
        return "it lists something that is neither a path of squares nor a move's text"
    if not all(square in rules.squares for square in path):
        return "it names a square that this board does not have"
    every = legal_moves(with_rules(with_every_route(rules), board))
    legal = legal_moves(board)
    victims = set(hub_victims(board, path))
    routes = [route for route, _ in meanings(board, path, every)]
    is_legal = any(meanings(board, path, legal_moves(Convention.APART.board(board))))
    if routes and not is_legal:
        return _RANKING
    if victims and any(_begins(rules, route, path) for route in every):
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
    if after := listed.after and read_position(board.rules, listed.after):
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


def _begins(rules: Rules, route: Move, hub_move: tuple[int, ...]) -> bool:
    """Tell whether a capture's ends and victims are those of the first jumps of a route."""
    origin, destination, *victims = hub_move
    last = len(victims) - 1
    if route.origin != origin or len(route.captured) <= len(victims):
        return False
    passed = between(compiled(rules).geometry, route.path[last], destination)
    return set(route.captured[: last + 1]) == set(victims) and route.captured[last] in passed


def _why_misplayed(each: Observation, move: Move, fen: str) -> Hashable:
    right, given = apply(each.board, move), read_position(each.board.rules, fen)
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
        return _STALE_KING if _has_held_a_king(each, move.destination) else _TOO_SOON
    if wrong <= set(move.captured) and wrong <= set(pieces):
        return "a captured piece stays on the board"
    if wrong == {move.origin} and move.origin != move.destination:
        return "the piece stays on its first square too"
    if wrong == {move.origin} and moved is None:
        return "a piece that ends where it began is lost"
    return "misplayed", _shape(each, move)


def _has_held_a_king(each: Observation, square: int) -> bool:
    board = Board(each.board.rules)
    for move in each.played:
        board = apply(board, move.path)
        piece = board.piece_at(square)
        if piece and piece.king:
            return True
    return False


def _never_listed(seen: Sequence[Observation], lacking: Sequence[Observation]) -> list[str]:
    """Return a few categories of move that were never listed, and cover most that are missing."""
    missing = [(n, traits) for n, each in enumerate(lacking) for traits in _missing_traits(each)]
    listed: dict[tuple[Color, bool], set[str]] = {}
    for each in seen if missing else ():
        categories_of = _categorizer(each)
        for routes in (routes for routes in each.difference.found if len(routes) <= _MAX_ROUTES):
            first, *others = map(categories_of, routes)  # it may have found any of the routes
            listed.setdefault(_mover(each, routes[0]), set()).update(
                set(first).intersection(*others)
            )
    refuted = {
        trait for mover, categories in listed.items() for trait in _traits(mover, categories)
    }
    candidates = {t: None for _, traits in missing for t in traits if t not in refuted}
    causes: list[str] = []
    while len(causes) < _MAX_SQUARE_FAULTS and missing:
        positions: dict[str, set[int]] = {trait: set() for trait in candidates}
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
    categories_of = _categorizer(each)
    return [_traits(_mover(each, move), categories_of(move)) for move in each.difference.missing]


def _mover(each: Observation, move: Move) -> tuple[Color, bool]:
    piece = each.board.piece_at(move.origin)
    return each.board.turn, bool(piece and piece.king)


def _shape(each: Observation, move: Move) -> tuple[int, bool, bool, bool]:
    """Return what sets wrong moves apart when no cause is known, as they may be several bugs."""
    _, is_king = _mover(each, move)
    return min(len(move.captured), 2), is_king, move.crowns, move.origin in move.path[1:]


def _traits(mover: tuple[Color, bool], categories: Iterable[str]) -> list[str]:
    """Word each category of move as the fault of never listing one, the widest claim first."""
    color, piece = mover[0], "king" if mover[1] else "man"
    limits = ("", f"for a {piece}, ", f"for {color}, ", f"for a {color} {piece}, ")
    return [f"{limit}it lists no {category}" for category in categories for limit in limits]


def _categorizer(each: Observation) -> Callable[[Move], Sequence[str]]:
    """Return a function that gives all the categories that a move of this position is of."""
    board = each.board
    kings = {square for square, piece in board.pieces().items() if piece.king}
    victims_between: dict[tuple[int, int], set[frozenset[int]]] = {}
    for move, *_ in each.difference.found:
        victims_between.setdefault((move.origin, move.destination), set()).add(
            frozenset(move.captured)
        )

    def categories_of(move: Move) -> Sequence[str]:
        alike = victims_between.get((move.origin, move.destination), set())
        has_twin = len(alike) > (frozenset(move.captured) in alike)
        return _categories(
            board.rules, board.turn, move, not kings.isdisjoint(move.captured), has_twin
        )

    return categories_of


@functools.lru_cache(1 << 13)
def _categories(
    rules: Rules, color: Color, move: Move, takes_king: bool, has_twin: bool
) -> Sequence[str]:
    what, hop_name = ("capture", "jump") if move.captured else ("step", "step")
    geometry, cells = compiled(rules).geometry, [rules.locate(square) for square in move.path]
    ways = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(cells)]
    ahead = 1 if color is Color.BLACK else -1
    far_row = rules.height - 1 if color is Color.BLACK else 0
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
        "capture of several pieces that ends on the far row": len(move.captured) > 1
        and cells[-1][0] == far_row,
        "second capture with the same ends as one that takes other pieces": has_twin,
    }
    categories = [category for category, is_so in holds.items() if is_so]
    fewer = range(len(move.captured) - 1, 0, -1)
    categories += [f"capture of more than {counted(number, 'piece')}" for number in fewer]
    hops = list(pairwise(map(rules.square_name, move.path)))
    categories += [f"{hop_name} from {origin} to {target}" for origin, target in hops]
    for place, square in enumerate(move.captured):
        first = [*between(geometry, move.path[place], square), square][0]
        categories.append(
            f"jump from {rules.square_name(move.path[place])} by way of {rules.square_name(first)}"
        )
    for origin, target in hops:
        categories += [f"{hop_name} from {origin}", f"{hop_name} to {target}"]
    return categories
