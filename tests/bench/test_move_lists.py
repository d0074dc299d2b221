"""Reading move lists, and comparing them with the legal moves."""

import itertools

import pytest
from bench.planted import check_boards, paths, playing
from helpers import board

import draughts_core as dc
from draughts_core._core.routes import landings
from draughts_core.bench._conventions import Convention
from draughts_core.bench._move_lists import compare, read_answer


def every_landing(position):
    for move in dc.legal_moves(position):
        yield from itertools.product(*(landings(position, move, n) for n in range(len(move.path))))


RING = board("W:WK2:B7,8,17,18,29,38", dc.INTERNATIONAL), board("W:WK46:B37,19", dc.INTERNATIONAL)


def after_each(position):
    return [dc.apply(position, move) for move in dc.legal_moves(position)]


@pytest.mark.parametrize(
    ("generator", "words"),
    [
        (paths, "count once"),
        (lambda b: every_landing(Convention.APART.board(b)), "every landing square"),
        (lambda b: [str(m) for m in dc.legal_moves(b)], "whole path"),
        (lambda b: [f"{m.origin}x{m.destination}" for m in dc.legal_moves(b)], "two ends"),
        (
            lambda b: [(m.origin, m.destination, *sorted(m.captured)) for m in dc.legal_moves(b)],
            "Hub",
        ),
        (lambda b: {m: dc.apply(b, m).pieces() for m in dc.legal_moves(b)}, "whole path"),
        (playing(dc.INTERNATIONAL.with_options(merge_routes=False)), "count apart"),
        (lambda b: {1 << n: p for n, p in enumerate(after_each(b))}, "only the position"),
        (after_each, "only the position"),
        (lambda b: {each.fen() for each in after_each(b)}, "only the position"),
        (lambda b: [each.pieces() for each in after_each(b)], "only the position"),
    ],
)
def test_a_notation_or_a_convention_is_no_fault(generator, words):
    checked = check_boards(generator, *RING, board("W:W32:B27,28,17,18", dc.INTERNATIONAL))
    assert (checked.faults, len(checked.answers)) == ((), 3)
    assert words in " ".join([*checked.notations(), *checked.fitting])


@pytest.mark.parametrize(
    ("fen", "given", "cause"),
    [
        ("W:W6:B20", ["B:W1:B20", "B:WK2:B20"], "a man that must be crowned is not"),
        ("W:W18:B14", ["B:W9:B14"], "a captured piece stays on the board"),
        ("W:W18:B6,14", ["B:WK2:B6"], "a captured piece stays on the board"),
        ("W:W18:B6,14", ["B:W9:B6", "B:WK2:B"], "a capture stops where it can go on"),
        ("W:W29:B1", ["B:W25:B1", "B:W25:B1"], "it lists a move twice"),
        ("W:W29:B1", ["W:W25:B1"], "the turn does not pass to the other side"),
        ("W:W29:B1", ["B:W25,29:B1"], "it gives a position that no move leads to"),
    ],
)
def test_a_wrong_position_with_no_move_is_named(fen, given, cause):
    asked = board(fen)
    (fault,) = check_boards(lambda b: given if b == asked else after_each(b), asked).faults
    assert (fault.board, fault.cause) == (asked, cause)


@pytest.mark.parametrize(
    "text",
    [
        "1-5 1-6",
        "1-5,1-6;",
        "1-5=W:W31,32:B5 1-6=W:W31,32:B6",
        "W:W31,32:B5 W:W32,31:B6",
        '["W:W31,32:B5", "W:W31,32:B6"]',
        "[[1, 5], [1, 6]]",
    ],
)
def test_the_forms_of_a_programs_answer(text):
    asked = board("B:W31,32:B1")
    assert not compare(asked, read_answer(asked, text)).is_fault
    assert compare(asked, read_answer(asked, text.replace("6", "7"))).is_fault
