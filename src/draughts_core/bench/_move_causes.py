"""Sorting a generator's wrong move lists into kinds, each with a cause that is true or absent.

A cause is either other rules, under which its answers are right and none that was right goes
wrong, or a statement that holds in every position that was asked.
"""

import contextlib
import functools
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import NamedTuple, TypeAlias

from draughts_core._api.backend import apply, legal_moves
from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import counted
from draughts_core._core.board import Board, make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.errors import Refusal
from draughts_core._core.move import Move
from draughts_core._core.pieces import Color
from draughts_core._core.refusals import refuse
from draughts_core._core.routes import begins_route, between
from draughts_core._core.rules import Rules
from draughts_core._core.variants import RULE_SETS
from draughts_core.bench._differences import (
    Difference,
    difference,
    meanings,
    read_after,
    routes_apart,
)
from draughts_core.bench._listers import Answer, Listed
from draughts_core.bench._misreadings import misreadings, under, with_every_route

_SAMPLE = 40  # wrong answers, of which a theory must explain one to be tried on them all
_MOST_THEORIES = 4
_MOST_SQUARE_FAULTS = 4  # more are not slips in a table
_SHORTEST_FULL_LIST = 8
_MOST_ROUTES = 8
_ENOUGH_TO_SAY_ONLY = 6


class Observation(NamedTuple):
    """One question, its answer, and what is wrong with that."""

    board: Board
    played: tuple[Move, ...]
    answer: Answer
    difference: Difference


def observe(board: Board, played: tuple[Move, ...], answer: Answer) -> Observation:
    """Judge an answer."""
    return Observation(board, played, answer, difference(board, answer))


class Kind(NamedTuple):
    """One fault."""

    cause: str | None
    examples: list[Observation]
    #: Whether another position has it too.
    shows: Callable[[Observation], bool]
    #: Whether it is only something that is seen. One fault may have several of those.
    is_symptom: bool = False


#: Gives an observation as it would be judged if the generator had some mistake.
_Theory: TypeAlias = Callable[[Observation], Observation]
#: Gives the names of the faults that an observation shows.
_Symptoms: TypeAlias = Callable[[Observation], Iterable[Hashable]]


def kinds_of_fault(observations: Sequence[Observation], *, from_start: bool) -> list[Kind]:
    """Return each kind of fault once, the commonest first."""
    kinds, theories, seen = [], list[_Theory](), list(observations)
    while len(theories) < _MOST_THEORIES and (best := _best_theory(seen)):
        cause, theory, later = best
        shows = functools.partial(_is_mended, tuple(theories), theory)
        mended = zip(observations, seen, later, strict=True)
        examples = [o for o, a, b in mended if a.difference.is_fault and not b.difference.is_fault]
        kinds.append(Kind(cause, examples, shows))
        theories.append(theory)
        seen = later
    pairs = list(zip(observations, seen, strict=True))
    if from_start:
        pairs = _up_to_first_faults(pairs)
    kinds += _remaining_kinds(pairs, theories)
    return sorted(kinds, key=lambda kind: -len(kind.examples))


def _through(theories: Iterable[_Theory], observation: Observation) -> Observation:
    for theory in theories:
        observation = theory(observation)
    return observation


def _is_mended(earlier: Sequence[_Theory], theory: _Theory, observation: Observation) -> bool:
    before = _through(earlier, observation)
    mended = before.difference.is_fault and not theory(before).difference.is_fault
    return mended and observation.difference.is_fault


def _up_to_first_faults(
    pairs: list[tuple[Observation, Observation]],
) -> list[tuple[Observation, Observation]]:
    """Once a generator's own board may be wrong, what it says later in that game means nothing."""
    is_wrong = {seen.played: seen.difference.is_fault for _, seen in pairs}

    def is_first(played: tuple[Move, ...]) -> bool:
        return not any(is_wrong.get(played[:plies], True) for plies in range(len(played)))

    return [pair for pair in pairs if not pair[1].difference.is_fault or is_first(pair[1].played)]


# Other rules, and the mistakes of adapters.


def _best_theory(seen: list[Observation]) -> tuple[str, _Theory, list[Observation]] | None:
    wrong = [each for each in seen if each.difference.is_fault and not each.answer.failure]
    if not wrong:
        return None
    sample = wrong[:: max(len(wrong) // _SAMPLE, 1)]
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
    return best


def _theories(rules: Rules, now: Rules) -> Iterator[tuple[str, _Theory]]:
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
    yield "it takes each jump for a ply, where a ply is a whole turn", _hop_by_hop
    yield "it lists the moves of the side that is not to move", _adapter(turn=True)
    for color in Color:
        cause = f"the side to move is ignored, and {color} always moves"
        yield cause, functools.partial(_for_color, color.opponent, _adapter(turn=True))
    yield "the colours of the pieces are swapped", _adapter(colors=True)
    cause = "Black and White are swapped, or the squares are numbered from the other end"
    yield cause, _adapter(colors=True, turn=True)
    for how, numbers in _renumberings(rules).items():
        back = {theirs: ours for ours, theirs in numbers.items()}
        yield f"the squares of its moves are {how}", _adapter(written=back)
        if set(back) == set(numbers):
            yield f"its squares are {how}", _adapter(read=numbers, written=numbers)
            yield f"the squares of the position that it reads are {how}", _adapter(read=numbers)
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


def _for_color(color: Color, theory: _Theory, observation: Observation) -> Observation:
    return theory(observation) if observation.board.turn is color else observation


def _renumberings(rules: Rules) -> dict[str, dict[int, int]]:
    rows: dict[int, list[int]] = {}
    for square in rules.squares:
        rows.setdefault(rules.locate(square)[0], []).append(square)
    mirrored = {a: b for row in rows.values() for a, b in zip(row, reversed(row), strict=True)}
    last = len(rules.squares) + 1
    return {
        "mirrored: each row is numbered from the wrong side": mirrored,
        "numbered from the other end of the board": {n: last - n for n in rules.squares},
        "mirrored: the rows are in the opposite order": {a: last - b for a, b in mirrored.items()},
        "numbered from 0, and not from 1": {n: n - 1 for n in rules.squares},
    }


def _adapter(
    *,
    rules: Rules | None = None,
    read: Mapping[int, int] | None = None,
    written: Mapping[int, int] | None = None,
    colors: bool = False,
    turn: bool = False,
) -> _Theory:
    """Suppose that the generator is given another position, or that its moves are misspelled."""

    def theory(observation: Observation) -> Observation:
        board, played, answer, now = observation
        played_by = rules or board.rules
        geometry, sides, kings = compiled(played_by).geometry, [0, 0], 0
        for square, piece in board.pieces().items():
            bit = geometry.bit_of[read[square] if read else square]
            sides[geometry.colors.index(piece.color) ^ colors] |= bit
            kings |= bit if piece.king else 0
        side = geometry.colors.index(board.turn) ^ turn
        theirs = make_board(played_by, (sides[side], sides[1 - side], kings, side, ()))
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


# What no other rules explain.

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


def _remaining_kinds(
    pairs: list[tuple[Observation, Observation]], theories: Sequence[_Theory]
) -> Iterator[Kind]:
    seen = [each for _, each in pairs]
    if not any(each.difference.is_fault for each in seen):
        return
    symptoms = _Sorter(seen)
    groups: dict[Hashable, list[Observation]] = {}
    for observation, each in pairs:
        for name in symptoms(each) if each.difference.is_fault else ():
            groups.setdefault(name, []).append(observation)

    def shows(name: Hashable, observation: Observation) -> bool:
        return name in symptoms(_through(theories, observation))

    for name, examples in groups.items():
        cause = symptoms.words(name, examples)
        yield Kind(cause, examples, functools.partial(shows, name), is_symptom=True)


class _Sorter:
    """Names the faults of an observation, in the light of all the others.

    A name is the cause in words, or a tuple where there are none.
    """

    def __init__(self, seen: Sequence[Observation]) -> None:
        wrong = [each for each in seen if each.difference.is_fault]
        extras = {
            _why_extra(each.board, listed) for each in wrong for listed in each.difference.extra
        }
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
            for cause in self._never:
                if 2 * sum(cause in _missing_traits(each) for each in having) > len(having):
                    self._same_as[cause] = name

    def _is_full(self, each: Observation) -> bool:
        lacks = each.difference.missing and not each.difference.extra
        return bool(lacks) and len(each.answer.moves) == self._longest

    def _impossible(self, each: Observation) -> set[Hashable]:
        names = {_why_extra(each.board, listed) for listed in each.difference.extra} - _STAND_INS
        return {_EXTRA if name in self._lumped else name for name in names}

    def _overlooks(self, each: Observation) -> bool:
        """An impossible capture pushes legal moves out of the list, which is no second fault."""
        is_pushed_out = self._impossible(each) or self._is_full(each) or each.answer.failure
        return bool(each.difference.missing) and not is_pushed_out

    def __call__(self, each: Observation) -> set[Hashable]:
        board, _, answer, (missing, extra, misplayed, found, _, _) = each
        if answer.failure:
            return {("failure", answer.failure.partition(":")[0].partition(", but")[0])}
        names = self._impossible(each)
        for move, fen in misplayed:
            name = _why_misplayed(each, move, fen)
            names.add(_TOO_SOON if name == _MARK and self._crowns_too_soon else name)
        if self._is_full(each):
            names.add(f"its list holds only {self._longest} moves")
        stand_ins = {_why_extra(board, listed) for listed in extra} & _STAND_INS
        if not self._overlooks(each):
            return names or stand_ins
        unexplained = []
        for move in missing:
            traits = _traits(board, move, found)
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
    enemies = [square for square, piece in board.pieces().items() if piece.color is not board.turn]
    victims = set(path[2:]) if all(square in enemies for square in path[2:]) else set()  # as in Hub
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
    return _REFUSED.get(reason, _EXTRA)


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


def _missing_traits(each: Observation) -> set[str]:
    missing, found = each.difference.missing, each.difference.found
    return {trait for move in missing for trait in _traits(each.board, move, found)}


def _never_listed(seen: Sequence[Observation], lacking: Sequence[Observation]) -> list[str]:
    """Return a few sorts of move that were never listed, and that cover most of those missing."""
    missing = [
        (number, _traits(each.board, move, each.difference.found))
        for number, each in enumerate(lacking)
        for move in each.difference.missing
    ]
    open_to_doubt = {trait: None for _, traits in missing for trait in traits}
    for each in seen if missing else ():
        for routes in (routes for routes in each.difference.found if len(routes) <= _MOST_ROUTES):
            first, *others = (_traits(each.board, r, each.difference.found) for r in routes)
            for trait in set(first).intersection(*others):  # it may have found any of the routes
                open_to_doubt.pop(trait, None)
    causes: list[str] = []
    while len(causes) < _MOST_SQUARE_FAULTS and missing:
        positions: dict[str, set[int]] = {trait: set() for trait in open_to_doubt}
        for number, traits in missing:
            for trait in traits:
                positions.get(trait, set()).add(number)
        cause = max(positions, key=lambda trait: len(positions[trait]), default=None)
        if cause is None or len(positions[cause]) < 2:
            break
        causes.append(cause)
        explained = positions[cause]
        missing = [(number, traits) for number, traits in missing if number not in explained]
    return causes


def _traits(board: Board, move: Move, found: Sequence[Sequence[Move]]) -> list[str]:
    """Describe a move in many ways, each as the fault of never listing such a move."""
    rules, (_, _, kings, _, _) = board.rules, state_of(board)
    bit_of = compiled(rules).geometry.bit_of
    has_twin = any(
        (other.origin, other.destination) == (move.origin, move.destination)
        and set(other.captured) != set(move.captured)
        for other, *_ in found
    )
    king = bool(kings & bit_of[move.origin])
    takes_king = any(kings & bit_of[square] for square in move.captured)
    return _traits_of(rules, board.turn, king, move, takes_king, has_twin)


@functools.lru_cache(1 << 12)
def _traits_of(
    rules: Rules, color: Color, king: bool, move: Move, takes_king: bool, has_twin: bool
) -> list[str]:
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
    piece = "king" if king else "man"
    movers = ("", f"for a {piece}, ", f"for {color}, ", f"for a {color} {piece}, ")
    return [f"{mover}it lists no {sort}" for sort in sorts for mover in movers]
