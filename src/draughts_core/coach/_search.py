"""Alpha-beta search. The kernel has a twin, which visits the same nodes in the same order."""

import contextlib
import functools
import struct
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from draughts_core import Board, DraughtsError, Move, Rules, legal_moves, outcome
from draughts_core._core.board import board_after, draw_counters, history_of, state_of
from draughts_core._core.compiled import hash_words
from draughts_core._core.geometry import bits_of
from draughts_core._core.movegen import Generator
from draughts_core._core.state import ENEMY, KINGS, OWN, SIDE, State
from draughts_core.coach._evaluation import PIECES, Evaluation, victim_worth

if TYPE_CHECKING:
    from draughts_core.endgames import Tables

WIN = 1_000_000  # less one for each ply that it takes
DECIDED = WIN // 2  # any score beyond it is proved
LIKELY_WIN = 1_000  # a guess, for a classical win that the draw rules may yet undo
KNOWN = 300_000  # no guess comes near this

_UNBOUNDED = WIN + 1
_MAX_PLY = 128
_FIRST_TABLE_SIZE, _MAX_TABLE_SIZE = 1 << 8, 1 << 21  # entries
_NODES_FOR_FIRST_DEPTH, _NODES_BEFORE_CLOCK = 50_000, 128
#: Below the root, captures that make more jumps than this are not listed, and so cost little.
_MOST_JUMPS = 1_000
_HUGE_CAPTURE = 12  # the victims that are assumed for those
_HISTORY_START, _HISTORY_TOP = 0x4040, 0x8000
_FEWEST_PIECES_TO_PRUNE = 7  # with fewer, to have to move is too often a burden
_FUTILITY_DEPTH, _FUTILITY_MARGIN = 2, 35
_PROBCUT_DEPTH, _PROBCUT_MARGIN = 3, 5
_ASPIRATION_DEPTH, _ASPIRATION_MARGIN = 5, 16
_NO_MOVE = 0xFFFF
_64_BITS = 2**64 - 1

#: Moves as their indices among the legal moves, which is how the kernel gives them too.
IndexLine: TypeAlias = tuple[int, ...]


class Request(NamedTuple):
    """What to search, and for how long."""

    board: Board
    #: The moves to choose from, and those whose scores are wanted even if they are not the best.
    move_indices: tuple[int, ...]
    exact: tuple[int, ...]
    #: At 0 it only scores the position after each move.
    depth: int
    nodes: int
    seconds: float
    #: Each move gets a bonus of up to ``noise``, which the seed decides.
    seed: int
    noise: int
    tables: "Tables | None"
    #: Is told the results so far, every few milliseconds. By returning True it ends the search.
    on_progress: "Callable[[Results], bool] | None" = None


#: The score and line of the best move and of each exact one, the depth, and the nodes.
Results: TypeAlias = tuple[tuple[tuple[int, IndexLine], ...], int, int]


class _RootMove(NamedTuple):
    score: int
    line: IndexLine


class _Entry(NamedTuple):
    """What the transposition table knows of a position."""

    key: int
    score: int
    best_move: int
    depth: int
    bounds: int


_PACKED_ENTRY = struct.Struct("=QiHBB")
_LOWER_BOUND, _UPPER_BOUND = 1, 2


class _SearchNode(NamedTuple):
    board: Board
    state: State
    pieces_key: int
    key: int
    ply: int


class _BudgetError(Exception):
    """Unwinds the search when its budget is spent."""


@functools.lru_cache(16)
def _generator_for(rules: Rules) -> Generator:
    """Give a position up long before the rules would, as listing cannot be interrupted."""
    return Generator(rules, _MOST_JUMPS)


@functools.cache
def _piece_key(piece: int, bit: int) -> int:
    return hash_words(0, [piece * 128 + bit.bit_length() - 1])


def _pieces_key(state: State, squares: int) -> int:
    own, enemy, kings, side, _ = state
    key = 0
    for bit in bits_of(squares & (own | enemy)):
        key ^= _piece_key(2 * (side if bit & own else 1 - side) + bool(bit & kings), bit)
    return key


def _make_node(board: Board, parent: _SearchNode | None) -> _SearchNode:
    """Zobrist keys: only the squares that have changed are looked at."""
    state = own, enemy, kings, side, runs = state_of(board)
    if parent:
        before = parent.state
        changed = before[OWN] ^ enemy | before[ENEMY] ^ own | before[KINGS] ^ kings
        pieces_key = parent.pieces_key ^ _pieces_key(before, changed) ^ _pieces_key(state, changed)
    else:
        pieces_key = _pieces_key(state, own | enemy)
    key = pieces_key ^ _64_BITS if side else pieces_key
    for king, steps in runs:
        key ^= _piece_key(PIECES + steps, king)
    return _SearchNode(board, state, pieces_key, key, parent.ply + 1 if parent else 0)


def _moved_by(score: int, plies: int) -> int:
    """A known result is stored as plies from its own node, and is used as plies from the root."""
    if abs(score) <= KNOWN:
        return score
    return score + plies if score > 0 else score - plies


def _with_bonus(score: int, bonus: int) -> int:
    return score if abs(score) > KNOWN else score + bonus


def _is_late(rank: int, depth: int, *, is_principal: bool) -> bool:
    """A late move is seldom best: it earns a full search only if a shorter one likes it."""
    return depth >= 3 and rank >= (3 if is_principal else 2)


class Search:
    """One search, with what it learns at each depth to be quicker at the next."""

    def __init__(self, request: Request, evaluation: Evaluation) -> None:
        self._request, self._evaluation = request, evaluation
        self._rules = request.board.rules
        self._generator = _generator_for(self._rules)
        self._victim_worth = victim_worth(self._rules)
        self._exact = frozenset(request.exact)
        self._prober = None
        if request.tables is not None:
            from draughts_core.coach._endings import LeafProber

            self._prober = LeafProber(request.tables, request.board)
        self._root = _make_node(request.board, None)
        self._path = [self._root.key] * (_MAX_PLY + 1)
        self._nodes = self._max_nodes = 0
        self._deadline = time.monotonic() + request.seconds
        self._found: tuple[_RootMove, ...] = ()
        self._depth = 1
        self._table = bytearray(_FIRST_TABLE_SIZE * _PACKED_ENTRY.size)
        self._table_size = _FIRST_TABLE_SIZE
        self._history: defaultdict[tuple[int, int, int], int] = defaultdict(lambda: _HISTORY_START)

    def run(self) -> Results:
        """Search one ply deeper each time, until a limit is met or the result is proved."""
        request = self._request
        moves, guess = legal_moves(request.board), self._static_score(self._root)
        # A move keeps this score if the budget ends before it has been searched at all.
        roots = [
            _RootMove(guess + self._victim_worth * len(moves[index].captured), (index,))
            for index in request.move_indices
        ]
        roots.sort(key=lambda root: (-root.score, root.line))
        self._found = (roots[0],)
        for depth in range(1, max(request.depth, 1) + 1):
            self._max_nodes = max(request.nodes, _NODES_FOR_FIRST_DEPTH if depth == 1 else 0)
            self._grow_table()
            trial = roots.copy()
            has_best, is_whole = self._deepen(trial, moves, depth)
            # Scores can be compared only if they are from one depth.
            if is_whole or (has_best and (depth == 1 or not self._exact)):
                roots, self._depth = trial, depth
            self._found = (roots[0], *(root for root in roots[1:] if root.line[0] in self._exact))
            if not is_whole or all(abs(root.score) >= WIN - depth for root in self._found):
                break
        return self._found, self._depth, self._nodes

    def _must_stop(self) -> bool:
        on_progress = self._request.on_progress
        if on_progress and on_progress((self._found, self._depth, self._nodes)):
            return True
        return time.monotonic() > self._deadline

    def _grow_table(self) -> None:
        """The table keeps pace with the search, so a short one clears little memory.

        It grows in place, by copies of itself, of which one has each entry in its right slot.
        """
        while self._table_size < min(self._nodes // 2, _MAX_TABLE_SIZE):
            self._table *= 2
            self._table_size *= 2

    def _entry_in(self, slot: int) -> _Entry:
        return _Entry._make(_PACKED_ENTRY.unpack_from(self._table, slot * _PACKED_ENTRY.size))

    def _deepen(
        self, roots: list[_RootMove], moves: Sequence[Move], depth: int
    ) -> tuple[bool, bool]:
        """Put the best move first. Return whether there is one, and whether all were searched.

        The last best move is tried first, so even an unfinished pass can only improve on it.
        """
        request, alpha, best, is_whole = self._request, -_UNBOUNDED, None, False
        last_best = roots[0].score
        with contextlib.suppress(_BudgetError):
            for number, (last, (index, *_)) in enumerate(roots):
                child = _make_node(board_after(request.board, moves[index]), self._root)
                bonus = hash_words(0, [request.seed + index]) % (request.noise + 1)
                bound = -_UNBOUNDED if index in self._exact else _with_bonus(alpha, -bonus)
                score, line = self._score_root_move(child, last, depth, bound)
                if score > bound:
                    roots[number] = _RootMove(score, (index, *line))
                    if _with_bonus(score, bonus) > alpha:
                        alpha, best = _with_bonus(score, bonus), number
            is_whole = True
        if best is None:
            return False, False
        if not is_whole and alpha < -DECIDED:  # all that were tried lose, so the next may not
            if last_best < -DECIDED:
                return False, False
            best, roots[number] = number, _RootMove(last_best, (index,))
        roots.insert(0, roots.pop(best))
        return True, is_whole

    def _score_root_move(
        self, child: _SearchNode, last: int, depth: int, bound: int
    ) -> tuple[int, IndexLine]:
        """Return a move's exact score, unless that is at most a bound."""
        if bound > -_UNBOUNDED:
            score, line = self._reply(child, depth - 1, bound, bound + 1)
            return (
                self._reply(child, depth - 1, bound, _UNBOUNDED) if score > bound else (score, line)
            )
        if depth >= _ASPIRATION_DEPTH and abs(last) < KNOWN:
            low, high = last - _ASPIRATION_MARGIN, last + _ASPIRATION_MARGIN
            score, line = self._reply(child, depth - 1, low, high)
            if low < score < high:
                return score, line
        return self._reply(child, depth - 1, -_UNBOUNDED, _UNBOUNDED)

    def _reply(
        self, child: _SearchNode, depth: int, alpha: int, beta: int
    ) -> tuple[int, IndexLine]:
        """Search a child, with the bounds and the score as its parent sees them."""
        score, line = self._negamax(child, depth, -beta, -alpha)
        return -score, line

    def _negamax(
        self, node: _SearchNode, depth: int, alpha: int, beta: int
    ) -> tuple[int, IndexLine]:
        """Return a node's score and its line. A score outside the bounds is only a bound too."""
        self._nodes = nodes = self._nodes + 1
        if nodes > self._max_nodes or (nodes > _NODES_BEFORE_CLOCK and self._must_stop()):
            raise _BudgetError
        self._path[node.ply] = node.key
        if (settled := self._settled(node)) is not None:
            return settled, ()
        if node.ply == _MAX_PLY or not self._request.depth:
            return self._static_score(node), ()
        can_capture = bool(self._generator.captures.capturers(node.state))
        if depth > 0:
            return self._search_deeply(node, depth, alpha, beta, can_capture=can_capture)
        return self._quiesce(node, alpha, beta) if can_capture else (self._static_score(node), ())

    def _settled(self, node: _SearchNode) -> int | None:
        """Return the score if the game ends here, or the tables know how it will."""
        board, ply = node.board, node.ply
        if ending := outcome(board):
            if ending.winner is None:
                return 0
            return WIN - ply if ending.winner is board.turn else ply - WIN
        # Whoever can repeat a position once can repeat it until it is a draw.
        if ply >= 4 and self._rules.repetition_limit and node.key in self._path[ply % 2 : ply : 2]:
            return 0
        if self._prober and (hit := self._prober.probe(board, self._nodes)):
            return hit.sign * ((WIN - ply if hit.is_proved else LIKELY_WIN) - hit.plies)
        return None

    def _static_score(self, node: _SearchNode) -> int:
        idle_plies = node.board.quiet_plies
        if self._evaluation.men_can_return:
            idle_plies = max(idle_plies, len(history_of(node.board)))
        return self._evaluation.score(node.state, idle_plies)

    def _moves(self, node: _SearchNode) -> list[tuple[int, Move]]:
        """Return the moves with their indices, or none if the captures have too many routes."""
        try:
            moves = self._generator.legal_moves(node.state)
        except DraughtsError:
            moves = ()
        # Long captures are slow to list, and a budget of nodes stands for time.
        longest = max((len(move.captured) for move in moves), default=_HUGE_CAPTURE)
        self._nodes += 2 ** min(longest, _HUGE_CAPTURE) // 16
        return list(enumerate(moves))

    def _after_huge_capture(self, node: _SearchNode) -> tuple[int, IndexLine]:
        return self._static_score(node) + self._victim_worth * _HUGE_CAPTURE, ()

    def _quiesce(self, node: _SearchNode, alpha: int, beta: int) -> tuple[int, IndexLine]:
        """Past the horizon, play out the captures."""
        best = -_UNBOUNDED if self._rules.forced_capture else self._static_score(node)
        if best >= beta:
            return best, ()
        if not (moves := [(index, move) for index, move in self._moves(node) if move.captured]):
            return self._after_huge_capture(node)
        return self._search_moves(node, self._ordered(node, moves), 0, max(alpha, best), beta, best)

    def _search_deeply(
        self, node: _SearchNode, depth: int, alpha: int, beta: int, *, can_capture: bool
    ) -> tuple[int, IndexLine]:
        is_principal, slot = beta - alpha > 1, node.key % self._table_size
        entry, best_move = self._entry_in(slot), _NO_MOVE
        if entry.key == node.key:
            if not is_principal and self._is_enough(entry, node, depth, alpha, beta):
                return _moved_by(entry.score, -node.ply), ()
            best_move = entry.best_move

        pieces = (node.state[OWN] | node.state[ENEMY]).bit_count()
        if not is_principal and abs(beta) < KNOWN and pieces >= _FEWEST_PIECES_TO_PRUNE:
            if depth <= _FUTILITY_DEPTH and not can_capture:
                # Near the horizon, a quiet position that is far too good will stay so.
                score = self._static_score(node) - _FUTILITY_MARGIN * depth
                if score >= beta:
                    return score, ()
            elif depth >= _PROBCUT_DEPTH and (can_capture or self._static_score(node) >= beta):
                # ProbCut: so will one that a much shorter search finds too good.
                margin = _PROBCUT_MARGIN * depth
                score, _ = self._negamax(node, depth * 2 // 5, beta + margin - 1, beta + margin)
                if score >= beta + margin:
                    return (score if score > KNOWN else score - margin), ()

        if not (moves := self._ordered(node, self._moves(node), best_move)):
            return self._after_huge_capture(node)
        extended = depth + 1 if len(moves) == 1 else depth  # a move without a choice costs no depth
        score, line = self._search_moves(node, moves, extended, alpha, beta, -_UNBOUNDED)
        old = self._entry_in(slot)
        is_free = old.key % self._table_size != slot
        if is_free or depth + 2 >= old.depth or (old.key == node.key and abs(score) > DECIDED):
            bounds = _LOWER_BOUND * (score > alpha) | _UPPER_BOUND * (score < beta)
            best_move = line[0] if line else best_move
            entry = _Entry(node.key, _moved_by(score, node.ply), best_move, depth, bounds)
            _PACKED_ENTRY.pack_into(self._table, slot * _PACKED_ENTRY.size, *entry)
        return score, line

    def _is_enough(
        self, entry: _Entry, node: _SearchNode, depth: int, alpha: int, beta: int
    ) -> bool:
        """Tell whether an entry shows that a position is too good or too bad to matter."""
        score = _moved_by(entry.score, -node.ply)
        fails_high = bool(entry.bounds & _LOWER_BOUND) and score >= beta
        fails_low = bool(entry.bounds & _UPPER_BOUND) and score <= alpha
        if abs(score) <= DECIDED:
            return entry.depth >= depth and (fails_high or fails_low)
        # A proof holds at any depth, but its draw history may have been another.
        _, quiet_plies, clocks = draw_counters(node.board)
        limit = self._rules.move_limit
        if clocks or (limit and quiet_plies + WIN - abs(entry.score) > 2 * limit):
            return False
        if entry.depth >= depth:
            return fails_high or fails_low
        return fails_high if score > 0 else fails_low

    def _ordered(
        self, node: _SearchNode, moves: list[tuple[int, Move]], best_move: int = -1
    ) -> list[tuple[int, Move]]:
        """Put first what was best here before, then long captures, and then by the history."""
        history, side = self._history, node.state[SIDE]

        def promise(numbered: tuple[int, Move]) -> tuple[bool, int, int]:
            index, move = numbered
            return (
                index == best_move,
                len(move.captured),
                history[side, move.path[0], move.path[-1]],
            )

        return sorted(moves, key=promise, reverse=True) if len(moves) > 1 else moves

    def _search_moves(
        self,
        node: _SearchNode,
        moves: Sequence[tuple[int, Move]],
        depth: int,
        alpha: int,
        beta: int,
        best: int,
    ) -> tuple[int, IndexLine]:
        """Try some moves in turn, until one is so good that the opponent would avoid it."""
        is_principal, best_rank = beta - alpha > 1, None
        best_line: IndexLine = ()
        for rank, (index, move) in enumerate(moves):
            child = _make_node(board_after(node.board, move), node)
            after, score = depth - 1, alpha + 1
            if rank and depth > 0:  # it is cheaper to show that a move is no better
                if not move.captured and _is_late(rank, depth, is_principal=is_principal):
                    score, _ = self._reply(child, after - 1, alpha, alpha + 1)
                if score > alpha and is_principal:
                    score, _ = self._reply(child, after, alpha, alpha + 1)
            if score > alpha:
                score, line = self._reply(child, after, alpha, beta)
                if score > alpha:
                    alpha, best_rank, best_line = score, rank, (index, *line)
            best = max(best, score)
            if alpha >= beta:
                break
        if best_rank is not None and len(moves) > 1 and depth > 0:
            self._reward(node.state[SIDE], [move for _, move in moves[: best_rank + 1]])
        return best, best_line

    def _reward(self, side: int, tried: Sequence[Move]) -> None:
        """The history of a move is how often it has lately been the best, as the last one was."""
        for move in tried:
            key = side, move.path[0], move.path[-1]
            history = self._history[key]
            if move is tried[-1]:
                self._history[key] = history + (_HISTORY_TOP - history >> 5)
            else:
                self._history[key] = history - (history >> 5)
