"""A guess at who stands better, in hundredths of a man. The kernel has a twin of it.

The board is seen from the side to move, and a square's *rank* is its number from 0 in that view.
The guess is a sum of weights, one for each of these that is on the board:

- a piece on a square;
- the material, and whether the mover has the opposition;
- a king on a square together with any piece on a square;
- the men within a region of 4x4 squares.

A rule set that has not been learnt has the first sort alone. Each weight is a pair, for the
opening and for the ending, and the number of pieces blends the two.

To that sum a small neural network adds what it makes of the whole board, if the weights have one.
"""

import functools
import struct
from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, product
from typing import TYPE_CHECKING, NamedTuple

from draughts_core import Rules
from draughts_core._api.backend import engine_for
from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import bits_of
from draughts_core._core.state import ENEMY, OWN, State

if TYPE_CHECKING:
    from draughts_core._kernel._native import Searcher

MAN = 100
#: The mover's men and kings, and then the opponent's.
PIECES = 4
#: More count as this many.
MOST_MEN, MOST_KINGS = 20, 3
#: The network's hidden units, the sum at which one is fully on, and its output for one point.
HIDDEN, FULLY_ON, OUTPUT_SCALE = 64, 128, 1 << 18

_SHORT_KING, _FLYING_KING = 135, 280
_BACK_ROW_GUARD = 12
_WAITING_MOVE = 48  # for a whole board's length of them
_SPARE_PIECE, _SPARE_PIECE_FROM, _SPARE_PIECE_RISE = 30, 21, 3  # it rises as pieces fall
_CHASE_PIECES = 10
_SURE_WIN, _SURE_WIN_FOR_EACH_PIECE = 175, -10
_TRADE_BONUS = 6  # with this many pieces left, a lead counts half as much again
_IDLE_DAMPING = 200  # after this many idle plies, a lead counts half
_MOST_IDLE_PLIES = 1000
_LARGEST_GUESS = 100_000
_UNITS = struct.Struct(f"<{2 * HIDDEN}h")


class Layout(NamedTuple):
    """Where each sort of weight begins."""

    material: int
    king_pairs: int
    #: For each region, its first weight and its ranks.
    regions: tuple[tuple[int, tuple[int, ...]], ...]
    #: The number of pairs.
    size: int
    #: The number of single weights that follow them, if there is a network.
    network_size: int


def layout_of(rules: Rules) -> Layout:
    """Lay out the weights of a rule set that is learnt."""
    geometry, squares = compiled(rules).geometry, len(rules.squares)
    height = 4 if geometry.dark_only else 2  # so that a region has eight squares
    regions = [
        tuple(
            square - 1
            for square, (row, column) in geometry.cell_of.items()
            if top <= row < top + height and left <= column < left + 4
        )
        for top in range(0, rules.height - height + 1, height // 2)
        for left in range(0, rules.width - 3, 2)
    ]
    material = PIECES * squares
    king_pairs = material + 2 * ((MOST_MEN + 1) * (MOST_KINGS + 1)) ** 2
    first = king_pairs + 2 * squares * PIECES * squares
    *starts, size = accumulate((3 ** len(ranks) for ranks in regions), initial=first)
    network_size = HIDDEN * (PIECES * squares + 1 + 2 * (start_pieces(rules) + 1))
    pairs = tuple(zip(starts, regions, strict=True))
    return Layout(material, king_pairs, pairs, size, network_size)


def start_pieces(rules: Rules) -> int:
    """Count the pieces that a game begins with."""
    start = compiled(rules).start
    return (start[OWN] | start[ENEMY]).bit_count()


def victim_worth(rules: Rules) -> int:
    """Return what it gains to take a piece, where there is no time to look closer."""
    return -MAN if rules.giveaway else MAN


def general_weights(rules: Rules) -> "array[int]":
    """Return what a piece is worth on each square, by what holds in any game of draughts."""
    cells = compiled(rules).geometry.cell_of.values()
    return _with_kings(rules, [_man_weights(rules, *cell) for cell in cells])


def waiting_weights(rules: Rules) -> "array[int]":
    """Return weights for endings that are won by zugzwang, as First Position is.

    There a man's unplayed steps are waiting moves, so the attacker gains by forcing it on.
    """
    cells = compiled(rules).geometry.cell_of.values()
    return _with_kings(
        rules, [(MAN - _WAITING_MOVE * row // rules.height,) * 2 for row, _ in cells]
    )


def _with_kings(rules: Rules, men: list[tuple[int, int]]) -> "array[int]":
    cells = compiled(rules).geometry.cell_of.values()
    kings = [(_king_weight(rules, *cell),) * 2 for cell in cells]
    sign = -1 if rules.giveaway else 1
    own = (sign * weight for pair in (*men, *kings) for weight in pair)
    enemy = (-sign * weight for pair in (*men[::-1], *kings[::-1]) for weight in pair)
    return array("h", [*own, *enemy])


def _man_weights(rules: Rules, advance: int, column: int) -> tuple[int, int]:
    guard = _BACK_ROW_GUARD if advance == 0 else 0
    if compiled(rules).goal.first_king:  # a race, in which the last rows count most
        return (MAN + advance * advance + guard,) * 2
    return MAN + guard + 2 * _from_edge(column, rules.width), MAN + 4 * advance


def _king_weight(rules: Rules, row: int, column: int) -> int:
    if rules.flying_kings:
        return _FLYING_KING
    return _SHORT_KING + 2 * (_from_edge(row, rules.height) + _from_edge(column, rules.width))


def _from_edge(index: int, length: int) -> int:
    return min(index, length - 1 - index)


def _divided(number: int, divisor: int) -> int:
    """Round towards 0, as C does."""
    return number // divisor if number >= 0 else -(-number // divisor)


class Evaluation:
    """Scores one rule set's positions for the side to move.

    :param weights: for each thing in turn, its weight in the opening and that in the ending.
        Those of a network may follow.
    """

    def __init__(self, rules: Rules, weights: "array[int]") -> None:
        parts = compiled(rules)
        self.rules, self.weights = rules, weights
        is_learnt = len(weights) > 2 * PIECES * len(rules.squares)
        self._layout = layout_of(rules) if is_learnt else None
        self._start_pieces = start_pieces(rules)
        self._network_weights = weights[2 * self._layout.size :] if self._layout else array("h")
        self.has_network = bool(self._network_weights)
        self._chases = not (rules.flying_kings or rules.giveaway)
        self._trades = not (is_learnt or rules.giveaway)
        #: Their sideways steps restart the count of quiet plies, but gain nothing.
        self.men_can_return = bool(parts.generator.sideways_steps)
        bits = list(parts.geometry.square_of)
        self._cell_of = dict(zip(bits, parts.geometry.cell_of.values(), strict=True))
        self._views = [
            _View(self._layout, order, self._cell_of.values()) for order in (bits, bits[::-1])
        ]

    @functools.cached_property
    def searcher(self) -> "Searcher | None":
        """The kernel's search with these weights, if it can hold the rules."""
        if (engine := engine_for(self.rules)) is None:
            return None
        from draughts_core._kernel._native import Searcher

        regions = self._layout.regions if self._layout else ()
        return Searcher(
            engine,
            cells=bytes(number for cell in self._cell_of.values() for number in cell),
            regions=bytes(number for _, ranks in regions for number in (len(ranks), *ranks)),
            weights=self.weights.tobytes(),
            start_pieces=self._start_pieces,
            chases=self._chases,
            trades=self._trades,
            men_can_return=self.men_can_return,
        )

    @functools.cached_property
    def _network(self) -> "_Network | None":
        weights = self._network_weights
        return _Network(weights, len(self.rules.squares)) if weights else None

    def score(self, state: State, idle_plies: int) -> int:
        """Judge a position without looking ahead."""
        own, enemy, kings, side, _ = state
        weights, opening, ending = self.weights, 0, 0
        features = self._views[side].features(own, enemy, kings)
        for feature in features:
            opening += weights[2 * feature]
            ending += weights[2 * feature + 1]
        lead, pieces = own.bit_count() - enemy.bit_count(), (own | enemy).bit_count()
        start = self._start_pieces
        phase = min(pieces, start)
        opening, ending = (max(-_LARGEST_GUESS, min(n, _LARGEST_GUESS)) for n in (opening, ending))
        score = _divided(opening * phase + ending * (start - phase), start)
        if self._network:
            score += self._network.output(features[:pieces], phase)
        if self._chases and self._layout and lead:
            # Good players make more of a spare piece than the quick games of learning do.
            extra = min(_SPARE_PIECE_RISE * max(_SPARE_PIECE_FROM - pieces, 0), _SPARE_PIECE)
            score += extra if lead > 0 else -extra
        if self._chases and pieces <= _CHASE_PIECES:
            if lead > 0:
                score = self._chase(score, own & kings, enemy, pieces)
            elif lead < 0:
                score = -self._chase(-score, enemy & kings, own, pieces)
        # The leader should trade pieces, and make progress before a draw rule ends the game.
        if self._trades:
            score += _divided(score * _TRADE_BONUS, pieces + _TRADE_BONUS)
        return _divided(score * _IDLE_DAMPING, _IDLE_DAMPING + min(idle_plies, _MOST_IDLE_PLIES))

    def _chase(self, score: int, kings: int, targets: int, pieces: int) -> int:
        """Return the leader's score where slow kings must catch the enemy, beyond the search.

        Kings that outnumber the enemy win, by closing in and forcing trades. That takes too long
        for the games that the weights are learnt from.
        """
        if kings.bit_count() > targets.bit_count():
            score = max(score, _SURE_WIN + _SURE_WIN_FOR_EACH_PIECE * pieces)
        cells = ([self._cell_of[bit] for bit in bits_of(each)] for each in (kings, targets))
        gaps = [abs(a[0] - b[0]) + abs(a[1] - b[1]) for a, b in product(*cells)]
        return score - 2 * sum(gaps) // len(gaps) if gaps else score


class _Network:
    """One hidden layer, which looks at the board once as each side sees it.

    :param weights: a row for each piece on each square, a row of biases, and then for each number
        of pieces two rows of outputs: for the mover's view and for the opponent's.
    """

    def __init__(self, weights: "array[int]", squares: int) -> None:
        rows = [weights[at : at + HIDDEN] for at in range(0, len(weights), HIDDEN)]
        inputs, (biases, *outputs) = rows[: PIECES * squares], rows[PIECES * squares :]
        turned = [
            inputs[(piece ^ 2) * squares + rank]
            for piece in range(PIECES)
            for rank in reversed(range(squares))
        ]
        # A row is packed into one integer, 16 bits to a unit, so that one addition adds it all.
        self._inputs = [_packed(own + other) for own, other in zip(inputs, turned, strict=True)]
        self._sign_bits = _packed([0x8000] * 2 * HIDDEN)  # they keep a unit from borrowing
        self._biases = _packed(biases * 2) + self._sign_bits
        self._outputs = [
            own + other for own, other in zip(outputs[::2], outputs[1::2], strict=True)
        ]

    def output(self, piece_squares: list[int], pieces: int) -> int:
        """Return the points to add to the mover's score."""
        packed = sum((self._inputs[each] for each in piece_squares), self._biases)
        packed = (packed ^ self._sign_bits) % (1 << 8 * _UNITS.size)
        units = _UNITS.unpack(packed.to_bytes(_UNITS.size, "little"))
        total = sum(
            weight * (unit * unit if unit < FULLY_ON else FULLY_ON * FULLY_ON)
            for unit, weight in zip(units, self._outputs[pieces], strict=True)
            if unit > 0
        )
        return _divided(total, OUTPUT_SCALE)


def _packed(units: Iterable[int]) -> int:
    return sum(unit << 16 * number for number, unit in enumerate(units))


class _View:
    """The board as one side sees it."""

    def __init__(
        self, layout: Layout | None, bits: Sequence[int], cells: Iterable[tuple[int, int]]
    ) -> None:
        self._layout, self._squares = layout, len(bits)
        self._rank_of = {bit: rank for rank, bit in enumerate(bits)}
        #: An odd number of pieces on these rows gives the mover the opposition.
        self._system = sum(bit for bit, (row, _) in zip(bits, cells, strict=True) if row % 2 == 0)
        self._regions = []
        for first, ranks in layout.regions if layout else ():
            digits = {0: 0}  # for each set of the region's squares, its number in base 3
            for power, rank in enumerate(ranks):
                digits |= {men | bits[rank]: number + 3**power for men, number in digits.items()}
            self._regions.append((first, max(digits), digits))

    def features(self, own: int, enemy: int, kings: int) -> list[int]:
        """Return the numbers of the weights that a position has, those of its pieces first."""
        squares, rank_of, layout = self._squares, self._rank_of, self._layout
        sets = men, own_kings, enemy_men, enemy_kings = (
            own & ~kings,
            own & kings,
            enemy & ~kings,
            enemy & kings,
        )
        piece_squares = [
            piece * squares + rank_of[bit]
            for piece, pieces in enumerate(sets)
            for bit in bits_of(pieces)
        ]
        if layout is None:
            return piece_squares
        material = 0
        for pieces, most in (
            (men, MOST_MEN),
            (enemy_men, MOST_MEN),
            (own_kings, MOST_KINGS),
            (enemy_kings, MOST_KINGS),
        ):
            material = material * (most + 1) + min(pieces.bit_count(), most)
        opposition = ((own | enemy) & self._system).bit_count() % 2
        features = [*piece_squares, layout.material + 2 * material + opposition]
        for first, region, digits in self._regions:
            features.append(first + digits[men & region] + 2 * digits[enemy_men & region])
        for king in bits_of(kings):
            row = (squares if king & enemy else 0) + rank_of[king]
            first = layout.king_pairs + row * PIECES * squares
            features += [first + each for each in piece_squares]
        return features
