"""The known bugs, which both checks name."""

import re

import pytest
from bench.planted import FAULTS, generator, paths, playing
from helpers import needs_kernel

import draughts_core as dc
from draughts_core import bench


def hop_by_hop(fen, depth):
    def count(board, begun, plies):
        if not plies:
            return 1
        moves = [m for m in dc.legal_moves(board) if m.path[: len(begun)] == begun]
        hops = {m.path[: max(len(begun), 1) + 1]: m for m in moves}
        return sum(
            count(dc.apply(board, m), (), plies - 1)
            if m.path == path
            else count(board, path, plies - 1)
            for path, m in hops.items()
        )

    return count(dc.Board.from_fen(fen), (), depth)


def reading(change):
    right = generator("english")
    return lambda fen, depth: right(change(fen), depth)


def renumbered(number):
    return reading(lambda fen: re.sub(r"\d+", lambda found: str(number(int(found[0]))), fen))


SWAP = str.maketrans("BW", "WB")


@pytest.mark.parametrize(
    ("counter", "words"),
    [
        (hop_by_hop, "each hop of a capture is counted as a ply"),
        (
            generator("english", "        return found\n    has_men", "    has_men"),
            "may be declined",
        ),
        (generator("english", "longer or ending", "longer + ending"), "may be broken off"),
        (generator("english", "king or FLYING else", "FLYING else"), "kings capture as men do"),
        (
            renumbered(lambda n: n + 3 - 2 * ((n - 1) % 4)),
            "each row is numbered from its other end",
        ),
        (renumbered(lambda n: 33 - n), "the squares are numbered from the other end"),
        (reading(lambda fen: fen.translate(SWAP)), "the colours are swapped"),
        (reading(lambda fen: fen[0].translate(SWAP) + fen[1:]), "the turn is swapped"),
        (reading(lambda fen: fen[0] + fen[1:].translate(SWAP)), "but not the turn"),
        (generator("english", *FAULTS["english"]["merged routes"]), "as with merge_routes=True"),
        (generator("international"), "rules=INTERNATIONAL"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
@pytest.mark.slow
def test_counts_name_a_cause_that_holds_on_further_positions(counter, words):
    cause = bench.check(counter).cause
    assert words in cause
    assert "; or" not in cause


def mirror(square):
    return square + 3 - 2 * ((square - 1) % 4)


def mirrored(position):
    pieces = {mirror(square): piece for square, piece in position.pieces().items()}
    return [
        [*map(mirror, path)] for path in paths(dc.Board.from_pieces(pieces, turn=position.turn))
    ]


@needs_kernel
@pytest.mark.parametrize(
    ("generator", "words"),
    [
        (playing(dc.ENGLISH.with_options(forced_capture=False)), "a capture may be declined"),
        (playing(dc.POOL), "rules=POOL"),
        (mirrored, "its squares are mirrored"),
        (lambda b: paths(b.passed()), "the turn is swapped"),
        (lambda b: [[n - 1 for n in path] for path in paths(b)], "numbered from 0"),
        (lambda b: paths(b.flipped()), "numbered from the other end"),
        (lambda b: [path[::-1] for path in paths(b)], "last square to their first"),
        (lambda b: list({path[:2] for path in paths(b)}), "counted as a ply"),
        (lambda b: {p[:n] for p in paths(b) for n in range(2, len(p) + 1)}, "may be broken off"),
        (lambda b: [p for p in paths(b) if p[0] != p[-1]], "ends on its first square"),
        (lambda b: paths(b) * 2, "lists a move twice"),
        (lambda b: {str(m): dc.apply(b, m).passed() for m in dc.legal_moves(b)}, "turn does not"),
        (lambda b: None, "gives no list of moves, but None"),
        (lambda b: paths(b)[:: 1 // (not b.piece_at(1))], "raises ZeroDivisionError"),
    ],
)
@pytest.mark.mostly_slow
def test_move_lists_name_one_fault(generator, words):
    (fault,) = bench.check_moves(generator)
    assert words in fault.cause


@needs_kernel
def test_both_checks_name_a_bug_of_one_side():
    lax = playing(dc.ENGLISH.with_options(forced_capture=False))

    def moves(position):
        return lax(position) if position.turn is dc.Color.WHITE else paths(position)

    declining = (
        "        return found\n    has_men",
        "        if side == 'B': return found\n    has_men",
    )
    (fault,) = bench.check_moves(moves)
    bug = bench.check(generator("english", *declining))
    assert fault.cause == bug.cause == "for White alone, a capture may be declined"
