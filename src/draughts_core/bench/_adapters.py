"""The mistakes of an adapter, which give a right generator another position than was meant."""

import functools
from collections.abc import Callable, Mapping
from typing import TypeAlias

from draughts_core._core.board import Board, make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import bits_of
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules

#: Gives the board that the generator sees.
Reading: TypeAlias = Callable[[Board], Board]

HOP_BY_HOP = "each hop of a capture is counted as a ply"


def wrong_sides() -> dict[str, Reading]:
    """Return the ways to get the colours or the turn wrong, by their causes in words."""
    return {
        "the turn is swapped, so the other side moves": Board.passed,
        **{
            f"the side to move is ignored, and {color} always moves": functools.partial(
                _with_turn, color
            )
            for color in Color
        },
        "the colours of the pieces are swapped, but not the turn": lambda b: _recolored(b).passed(),
        "the colours are swapped, or the squares are numbered from the other end": _recolored,
    }


def _with_turn(color: Color, board: Board) -> Board:
    return board if board.turn is color else board.passed()


def _recolored(board: Board) -> Board:
    own, enemy, kings, side, runs = state_of(board)
    return make_board(board.rules, (own, enemy, kings, 1 - side, runs))


def mirrorings(rules: Rules) -> dict[str, dict[int, int]]:
    """Return each square's number in a mirror, by words that can follow "the squares are"."""
    rows: dict[int, list[int]] = {}
    for square in rules.squares:
        rows.setdefault(rules.locate(square)[0], []).append(square)
    mirrored = {a: b for row in rows.values() for a, b in zip(row, reversed(row), strict=True)}
    last = len(rules.squares) + 1
    return {
        "mirrored, so each row is numbered from its other end": mirrored,
        "mirrored, so the rows are numbered from the far side": {
            a: last - b for a, b in mirrored.items()
        },
    }


def renumberings(rules: Rules) -> dict[str, dict[int, int]]:
    """Return the mirrorings, and two more that a count cannot show as such."""
    return mirrorings(rules) | {
        "numbered from the other end of the board": dict(
            zip(rules.squares, reversed(rules.squares), strict=True)
        ),
        "numbered from 0, and not from 1": {n: n - 1 for n in rules.squares},
    }


def renumbered(
    board: Board, numbers: Mapping[int, int] | None = None, rules: Rules | None = None
) -> Board:
    """Put each piece on the square of another number, or on a board of other rules."""
    rules = rules or board.rules
    ours, theirs = compiled(board.rules).geometry, compiled(rules).geometry
    *sets, _, _ = state_of(board)
    squares = ([ours.square_of[bit] for bit in bits_of(each)] for each in sets)
    own, enemy, kings = (
        sum(theirs.bit_of[numbers[n] if numbers else n] for n in each) for each in squares
    )
    return make_board(rules, (own, enemy, kings, theirs.colors.index(board.turn), ()))
