"""The positions that generators are asked about."""

import hashlib

import pytest
from bench.planted import on_one_back_end, sampled
from helpers import board, needs_kernel, python

import draughts_core as dc
from draughts_core._core.board import state_of
from draughts_core._core.state import SIDE
from draughts_core.bench._positions import (
    coverage,
    hops,
    hops_of,
    positions,
    probes,
    probes_with_runs,
)


@on_one_back_end
@pytest.mark.parametrize(
    "rules",
    [
        sampled(rules, slow=rules in (dc.ENGLISH, dc.INTERNATIONAL, dc.RUSSIAN), name=repr(rules))
        for rules in (*dc.RULE_SETS.values(), dc.RUSSIAN.with_options(flying_kings=False))
    ],
)
def test_every_step_and_jump_is_used_on_boards_that_a_fen_can_hold(rules):
    played = {
        hop
        for probe in probes(rules)
        if not state_of(probe.board)[SIDE]
        for move, leaves in dc.divide(probe.board, probe.depth).items()
        if leaves
        for hop in hops_of(probe.board, move)
    }
    assert played >= hops(rules).keys()
    assert all(
        dc.Board.from_fen(p.board.fen(), rules=rules) == p.board
        for p in (*probes(rules), *probes_with_runs(rules))
    )


def test_positions_are_distinct_and_one_look_at_them_spoils_no_later_one():
    rules = dc.ENGLISH.with_options(width=6, height=6)
    assert next(positions(rules)) == dc.Board(rules)
    boards = list(positions(rules))
    assert len(boards) == len(set(boards)) > 100
    assert set(boards) == {board.flipped() for board in boards}
    assert set(boards) == {probe.board for probe in probes(rules)}


@pytest.mark.slow
def test_english_has_its_510_hops_and_its_longest_capture():
    # 49 steps and 36 jumps each way: a man has one way of each, and a king two.
    covered = coverage(list(positions(dc.ENGLISH)), [])
    assert f"510 of the {2 * 3 * (49 + 36)} steps" in covered
    assert "captures of up to 9 pieces, rings" in covered


@pytest.mark.slow
@needs_kernel
def test_the_positions_are_the_same_in_another_process_and_on_the_other_back_end():
    code = (
        "import hashlib, draughts_core as dc, draughts_core.bench._positions as s;"
        "print(hashlib.md5(repr([*s.probes(dc.ENGLISH)]).encode()).hexdigest())"
    )
    here = hashlib.md5(repr([*probes(dc.ENGLISH)]).encode()).hexdigest()
    assert python(code, DRAUGHTS_CORE_BACKEND="python").stdout.strip() == here


def test_coverage_names_what_is_lacking():
    assert coverage([board("B:W32:B1"), board("W:W18:B14")], ["more"]) == (
        "Covered: 3 of the 510 steps and jumps of men and kings of both colours, captures of up to "
        "1 piece and lists of up to 2 moves.\nNot covered: the other 507 steps and jumps; "
        "rings; more."
    )
