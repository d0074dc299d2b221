import json
import random
import shutil
import struct
import zlib

import psutil
import pytest
from helpers import board

import draughts_core as dc
from draughts_core import endgames
from draughts_core.endgames._files import TableFile, write_table

KINGS = "1K0Mv1K0M.endgame"


@pytest.fixture
def small(tmp_path):
    endgames.build(tmp_path / "small", pieces=2)
    return tmp_path / "small"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def probe_all_kings(folder):
    tables, squares = endgames.load(folder), dc.ENGLISH.squares
    return [tables.probe(board(f"B:WK{w}:BK{b}")) for w in squares[::3] for b in squares if w != b]


def test_no_damage_gives_a_verdict_and_a_build_mends_it(small):
    before = contents(small)
    whole = before[KINGS]
    start = len(whole) - 2 * 516
    spoilt = [
        whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(0, len(whole), 23)
    ]
    spoilt += [b"", whole[:40], whole[:-1], whole + b"\0", before["0K1Mv0K1M.endgame"]]
    spoilt.append(whole[:start] + whole[-516:] + whole[start:-516])
    for data in spoilt:
        (small / KINGS).write_bytes(data)
        with pytest.raises(endgames.TableError, match=f"{KINGS} is damaged") as held:
            probe_all_kings(small)
    assert held.value.__traceback__
    assert not [each for each in psutil.Process().open_files() if each.path == str(small / KINGS)]
    endgames.build(small, pieces=2)
    assert contents(small) == before


def test_a_file_that_is_cut_while_in_use(small):
    tables, start = endgames.load(small), board("B:WK1:BK32")
    assert tables.probe(start)
    (small / KINGS).write_bytes(b"")
    with pytest.raises(endgames.TableError, match="damaged"):
        tables.probe(start)


def test_foreign_files_are_refused_and_kept(small, tmp_path):
    endgames.build(tmp_path / "pool", rules=dc.POOL, pieces=2)
    shutil.copy(tmp_path / "pool" / KINGS, small)
    with pytest.raises(endgames.TableError, match="is for POOL, not ENGLISH"):
        endgames.load(small)
    magic, line, _ = (small / KINGS).read_bytes().split(b"\n", 2)
    newer = b"\n".join([magic, json.dumps(json.loads(line) | {"version": 2}).encode(), b""])
    for words in ("is for POOL", "a newer release"):
        before = contents(small)
        with pytest.raises(endgames.TableError, match=words):
            endgames.build(small, pieces=2)
        assert contents(small) == before
        (small / KINGS).write_bytes(newer + zlib.crc32(newer).to_bytes(4, "little"))


def test_missing_files(folder, tmp_path):
    with pytest.raises(endgames.TableError, match="holds no endgame tables"):
        endgames.load(tmp_path)
    shutil.copytree(folder, copy := tmp_path / "copy")
    (copy / "._1K0Mv1K0M.endgame").write_text("what a Mac leaves")
    (copy / "2K0Mv1K0M.endgame").unlink()
    assert endgames.load(copy).pieces == 2
    (copy / KINGS).unlink()
    with pytest.raises(endgames.TableError, match=f"{KINGS} is missing"):
        endgames.load(copy)


def test_a_build_goes_on_where_it_stopped(small, tmp_path):
    def stop(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        endgames.build(folder := tmp_path / "stopped", pieces=2, jobs=1, on_progress=stop)
    (first,) = folder.iterdir()
    written, reports = first.stat().st_mtime_ns, []
    endgames.build(folder, pieces=2, on_progress=lambda *report: reports.append(report))
    assert (contents(folder), first.stat().st_mtime_ns) == (contents(small), written)
    assert reports[-1][0] == reports[-1][1]


def test_long_endings_take_two_bytes(tmp_path):
    material = (1, 0), (1, 0)
    write_table(tmp_path / KINGS, dc.ENGLISH, material, [struct.pack("<1024H", *range(1024))])
    file = TableFile(tmp_path / KINGS)
    assert [file.value(material, index) for index in range(1024)] == list(range(1024))


def test_what_cannot_fit_is_refused_at_once(tmp_path):
    with pytest.raises(dc.DraughtsError, match=r"it takes .* TB of disk"):
        endgames.build(tmp_path / "huge", rules=dc.CANADIAN, pieces=8)
    assert not list(tmp_path.iterdir())


def test_the_commands(cli):
    assert cli("endgames", "probe", "B:WK32:BK1").status == 2
    built = cli("endgames", "build", "--pieces", 2)
    assert built.out.startswith("3 files to build: 3.6 kB of disk, and about ")
    assert json.loads(cli("endgames", "build", "--pieces", 2, "--json").out)["files_built"] == 0
    assert cli("endgames", "probe", "B:WK29:BK18").out.splitlines()[:2] == [
        "Black wins in 3 plies.",
        "  18-22  Black wins in 3 plies",
    ]
    probed = json.loads(cli("endgames", "probe", "B:WK29:BK18", "--json").out)
    assert probed["moves"][0] == {"move": "18-22", "winner": "black", "plies": 3}
    assert "tables go up to 2" in cli("endgames", "probe", "B:WK32:BK1,2").err
    assert cli("endgames", "probe", "B:WK32:BK1", "--rules", "pool").status == 1
    assert "can have no endgame tables" in cli("endgames", "build", "--rules", "frisian").err


def test_the_command_obeys_the_draw_rules_unless_told_not_to(cli, monkeypatch):
    cli("endgames", "build", "--pieces", 2)
    late = "endgames", "probe", "B:WK29:BK18", "--rules", "english,move_limit=2"
    assert cli(*late).out.splitlines()[1:3] == ["  18-22  Black wins in 3 plies", "  18-14  Draw"]
    assert "18-14  Black wins in 7 plies" in cli(*late, "--no-draw-rules").out
    monkeypatch.setattr("draughts_core.endgames._tables.MAX_WORK", 0)
    ran = cli(*late[:-1], "english,repetition_limit=2")
    assert (ran.status, "--no-draw-rules gives the classical" in ran.err) == (1, True)


def test_damage_that_a_build_would_not_mend_is_named_first(small):
    shutil.copy(small / KINGS, small / "copy.endgame")
    with pytest.raises(endgames.TableError, match=r"copy.endgame is damaged: .*; remove it"):
        endgames.build(small, pieces=3)


@pytest.mark.parametrize("seed", range(5))
def test_a_build_replaces_noise(small, seed):
    before = contents(small)
    (small / KINGS).write_bytes(random.Random(seed).randbytes(4000 * seed))
    endgames.build(small, pieces=2)
    assert contents(small) == before


def test_a_build_replaces_no_games(small):
    (small / KINGS).write_text("1. 11-15 23-19 *")
    with pytest.raises(endgames.TableError, match="holds games"):
        endgames.build(small, pieces=2)
    assert (small / KINGS).read_text() == "1. 11-15 23-19 *"


def test_closing_lets_go_of_the_files(small):
    def open_tables():
        return [
            file
            for file in psutil.Process().open_files()
            if file.path.endswith(".endgame") and small.parent.name in file.path
        ]

    with endgames.load(small) as tables:
        tables.probe(board("B:WK1:BK32"))
        assert len(open_tables()) == 1
    assert not open_tables()
