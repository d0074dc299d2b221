"""The published counts, and counting through them."""

import sys

import attrs
import pytest
from bench.planted import EVERY_LANDING, generator
from helpers import needs_kernel

import draughts_core as dc
from draughts_core import bench
from draughts_core.bench import _tables
from draughts_core.bench._check_counts import CountQuery
from draughts_core.bench._conventions import Convention
from draughts_core.bench._drivers import CommandDriver, Deadline


def test_every_table_names_its_source():
    assert {table.board.rules.name for table in bench.tables() if table.source} == {*dc.RULE_SETS}


def test_ours_are_checked_on_every_table():
    (ours,) = bench.run(rules=None, depth=2).generators
    assert (ours.name, ours.verdict) == ("draughts_core", "passed")
    assert [row.leaves for row in ours.results] == [table.counts[1] for table in bench.tables()]


def test_a_count_that_differs_from_the_table_fails(monkeypatch):
    wrong = attrs.evolve(bench.tables()[0], counts=(7, 50, 302))
    monkeypatch.setattr(_tables, "tables", lambda: [wrong])
    report = bench.run()
    (bug,) = report.generators[0].faults
    assert (report.passed, bug.depth, bug.expected, bug.found) == (False, 2, 50, 49)


def test_tables_that_are_left_out_are_counted():
    assert "Left out: 4 tables" in str(bench.run(merge_routes=True, depth=1))


def test_a_wrong_count_in_a_table_is_traced_and_shrunk():
    declining = generator("english", "        return found\n    has_men", "    has_men")
    report = bench.run(bench.Generator("lax", perft=declining), table="start", depth=3)
    (bug,) = report.generators[0].faults
    assert (len(bug.board.pieces()) <= 3, bug.cause) == (True, "a capture may be declined")
    assert "Reached by: 9-13 22-17" in str(report)


@needs_kernel
def test_every_landing_square_is_no_fault_in_the_tables():
    counter = generator("international", *EVERY_LANDING, ("if SIZE == 10:", "if False:"))
    theirs = bench.Generator("plain", perft=counter)
    (result,) = bench.run(theirs, rules=dc.INTERNATIONAL, table="woldouby", depth=9).generators
    (row,) = result.results
    assert (result.faults, result.conventions) == ((), (Convention.EVERY_LANDING,))
    assert row.their_leaves > row.leaves


@pytest.mark.parametrize(("total", "seconds"), [(5, 3), (1.9, 0.1)])
def test_a_commands_start_up_is_taken_off_its_time(total, seconds):
    driver = CommandDriver(bench.Program([sys.executable]), 1, Deadline())
    driver.seconds = {CountQuery(dc.Board(), 1): 2, CountQuery(dc.Board(), 2): total}
    assert _tables.TableRun(driver, bench.tables()[0], dc.Board(), [7, 49]).seconds(2) == seconds
