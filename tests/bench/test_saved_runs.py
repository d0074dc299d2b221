"""Comparing speeds with a saved run."""

import json

import attrs
import pytest
from bench.planted import RIGHT, SMALL, paths, taking
from helpers import DATA

import draughts_core as dc
from draughts_core import bench

STORED = DATA / "stored"


@pytest.fixture
def saved(tmp_path):
    """Saves a run, with its times made so much longer that no machine's noise matters."""

    def save(*generators, theirs=1.0, ours=1.0, named=True):
        run = json.loads(json.dumps(bench.run(*generators, **SMALL).to_dict()))
        if not named:
            del run["generators"]
        for holder in (run, *run.get("generators", ())):
            for row in holder["results"]:
                row["seconds"] *= ours
                row["their_seconds"] = row["their_seconds"] and row["their_seconds"] * theirs
        (tmp_path / "run.json").write_text(json.dumps(run))
        return SMALL | {"compare": tmp_path / "run.json", "fail_below": 0.9}

    return save


def verdicts(report):
    return [each.verdict for each in report.generators]


@pytest.mark.parametrize("named", [True, False])
def test_the_users_speed_is_compared(saved, named):
    slower = saved(RIGHT, theirs=1e-9, ours=1e9, named=named)
    assert verdicts(bench.run(RIGHT, **slower)) == ["too slow"]
    # A slower generator stops at a lesser depth, and must not get away by that.
    assert "below 0.9" in str(bench.run(RIGHT, **slower | {"depth": 2}))
    faster = saved(RIGHT, theirs=1e9, ours=1e-9, named=named)
    assert bench.run(attrs.evolve(RIGHT, name="renamed"), **faster).passed


def test_our_speed_is_compared_in_our_own_run(saved):
    assert bench.run(**saved(ours=1e9)).passed
    assert verdicts(bench.run(**saved(ours=1e-9))) == ["too slow"]
    assert "not saved" in str(bench.run(**saved() | {"depth": 2}))


def test_generators_are_matched_by_name_and_one_that_was_not_saved_is_no_pass(saved):
    report = bench.run(attrs.evolve(RIGHT, name="new"), RIGHT, **saved(RIGHT, theirs=1e9))
    assert verdicts(report) == ["too slow", "partly checked"]
    with pytest.raises(dc.DraughtsError, match="holds no speed of 'right'"):
        bench.run(RIGHT, **saved())


def test_runs_with_and_without_a_hash_table_are_never_compared(saved):
    with pytest.raises(dc.DraughtsError, match="cannot be compared"):
        bench.run(hash_mb=1, **saved())


def test_the_speed_of_move_lists_is_compared(tmp_path):
    lister, keywords = bench.Generator("lister", moves=paths), SMALL | {"positions": ["B:W32:B1"]}
    run, file = bench.run(lister, **keywords).to_dict(), tmp_path / "run.json"
    for speed, passed in ((1e15, False), (1e-6, True)):
        run["generators"][0]["leaves_per_second"] = speed
        file.write_text(json.dumps(run))
        assert bench.run(lister, compare=file, fail_below=1, **keywords).passed == passed


@pytest.mark.parametrize("name", ["bench-v1-generators.json", "bench-v2.json"])
def test_a_stored_run_of_several_generators_is_compared(name):
    before = json.loads((STORED / name).read_bytes())["generators"]
    again = [attrs.evolve(RIGHT, name=each["name"]) for each in before]
    for now, then in zip(
        bench.run(*again, compare=STORED / name, **SMALL).generators, before, strict=True
    ):
        expected = now.leaves_per_second / then["leaves_per_second"]
        assert now.now_over_saved == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("text", "words"), [("[]", "is not a saved run"), ('{"version": 3}', "a newer release")]
)
def test_another_file_is_refused(text, words, tmp_path):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(dc.DraughtsError, match=words):
        bench.run(compare=tmp_path / "run.json")


@pytest.mark.parametrize("saved_depth", [2, 3])
def test_a_generator_is_timed_at_its_saved_depth_even_if_it_has_slowed(
    saved_depth, tmp_path, clock
):
    file = tmp_path / "run.json"
    file.write_text(json.dumps(bench.run(RIGHT, table="start", depth=saved_depth).to_dict()))
    slowed = taking(clock, "slowed", lambda depth, leaves: 0.5)
    (row,) = bench.run(slowed, table="start", compare=file).generators[0].results
    assert row.depth == saved_depth
