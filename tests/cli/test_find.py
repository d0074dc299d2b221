"""Searching, and reading archives as they are published."""

import bz2
import csv
import gzip
import io
import json
import lzma
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from helpers import DATA

import draughts_core as dc
from draughts_core import pdn

GAMES = [
    '[Black "M\u00fcller, \u0141ukasz"] [Date "1985.03.17"] [Round "1"]\n11-15  23-19 9-14 1-0',
    '[White "=cmd()"] [Date "17-03-1990"] [Round "10"]\n9-14 23-19 11-15 (5-9) {why} 1/2-1/2',
    '[Event "broken"] [Date "1985.??.??"]\n11-15 23-19 9-20',
    '[GameType "20"] [FEN "W:WK46,K47,32:BK5,28"]\n32x23 2-0',
    '[Event "again"]\n9-14 23-19 11-15 *',
]
BOTH_WAYS = "W:W19,21,22,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,10,12,14,15"
CLEAN = (DATA / "pdn" / "clean.pdn").read_bytes()


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        (["--player", "lukasz MULLER"], [1]),
        (["--date", "1985"], [1, 3]),
        (["--date", "1985.03"], [1]),
        (["--date", "1985.03.18..1990-03-17"], [2]),
        (["--date", "1980-1989"], [1, 3]),
        (["--date", "1986.."], [2]),
        (["--result", "1-0"], [1, 4]),
        (["--result", "white"], [4]),
        (["--result", "draw"], [2]),
        (["--tag", "round=1"], [1]),
        (["--moves", "1. 11-15 23-19"], [1, 3]),
        (["--fen", BOTH_WAYS], [1, 2, 5]),
        (["--fen", BOTH_WAYS.replace("5,6,7,8,10,12,14,15", "6-12,14")], [2]),
        (["--material", "1Kv2K1M"], [4]),
        (["--unique"], [1, 2, 3, 4]),
        (["--date", "1985", "--result", "black", "--moves", "11-15"], [1]),
    ],
)
def test_each_condition(cli, options, numbers):
    ran = cli("find", "-", *options, stdin="\n\n".join(GAMES))
    assert (ran.status, ran.out) == (0, "\n".join(f"{GAMES[n - 1]}\n" for n in numbers))
    assert f"{len(numbers)} of 5 games in 1 file" in ran.err
    assert "1 broken" in ran.err


def test_the_other_forms(cli):
    Path("a.pdn").write_text("\n\n".join(GAMES), encoding="utf-8")
    ran = cli("find", ".", "--count", "--unique")
    assert (ran.out, "game 5 is dropped, as it repeats a.pdn:4: game 2" in ran.err) == ("4\n", True)
    rows = list(csv.DictReader(io.StringIO(cli("find", ".", "--csv").out)))
    assert (rows[1]["White"], [row["plies"] for row in rows]) == ("'=cmd()", list("33213"))
    data = json.loads(cli("find", ".", "--json", "--tag", "Event=broken").out)
    assert [(g["game"], g["moves"], g["broken"]) for g in data["games"]] == [
        (3, ["11-15", "23-19"], True)
    ]
    assert data["summary"] == {"files": 1, "games": 5, "found": 1, "broken": 1, "repeats": 0}
    assert data["lacking"] == {"Event tag": 3}


@pytest.mark.parametrize(
    "condition",
    ["--date=soon", "--date=1990..1980", "--result=won", "--moves=11-30", "--moves=a", "--fen=x"],
)
def test_a_condition_that_makes_no_sense_is_a_wrong_call(cli, condition):
    ran = cli("find", "-", condition, stdin="11-15 *")
    assert (ran.status, ran.out) == (2, "")


@pytest.mark.parametrize("name", ["english/tricks_traps_and_shots", "international/dutch_1996"])
@pytest.mark.slow
def test_find_agrees_with_a_plain_loop(archive, name):
    games = list(pdn.read(archive / f"{name}.pdn"))
    walks = [[game.boards()[0], *(step.after for step in game.walk())] for game in games]

    def material(board):
        pieces = list(board.pieces().values())
        return sorted(
            "{}K{}M".format(*(pieces.count(dc.Piece(c, k)) for k in (True, False)))
            for c in dc.Color
        )

    sides = [[material(board) for board in boards] for boards in walks]
    for boards in walks[::15]:
        for wanted in (boards[3], boards[-1]):
            expected = [any(at.position == wanted.position for at in each) for each in walks]
            found = set(map(id, pdn.find(games, fen=wanted.fen())))
            assert [id(game) in found for game in games] == expected
            found = set(map(id, pdn.find(games, material="v".join(material(wanted)))))
            assert [id(game) in found for game in games] == [material(wanted) in s for s in sides]


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("in/a.pdn", data)
        archive.writestr("readme.txt", "11-19")
    return file.getvalue()


PACKERS = {"pdn.gz": gzip.compress, "pdn.bz2": bz2.compress, "pdn.xz": lzma.compress, "zip": zipped}


@pytest.mark.parametrize("ending", PACKERS)
def test_packed_files_read_as_plain_ones_and_damage_is_an_error(cli, ending):
    file, data = Path(f"a.{ending}"), PACKERS[ending](CLEAN)
    file.write_bytes(data)
    expected = list(pdn.read(io.BytesIO(CLEAN)))
    assert (
        list(pdn.read(file)) == list(pdn.read(".")) == list(pdn.read(io.BytesIO(data))) == expected
    )
    assert cli("validate", ".").out.startswith("3 games in 1 file: 3 valid")
    for damaged in (data[:-30], data[:60] + bytes(9) + data[69:]):
        file.write_bytes(damaged)
        assert [d.code for d in pdn.validate(file)][-1] == "damaged-archive"
        assert (cli("validate", file).status, cli("find", file).status) == (1, 1)


def test_a_packed_file_stays_packed_and_a_zip_stays_as_it_is(cli):
    Path("a.pdn.gz").write_bytes(gzip.compress(b"11x15 *"))
    Path("b.zip").write_bytes(data := zipped(b"11x15 *"))
    assert cli("format", "--in-place", ".").status == cli("format", "--check", ".").status == 0
    assert (gzip.decompress(Path("a.pdn.gz").read_bytes()), Path("b.zip").read_bytes()) == (
        b"1. 11-15 *\n",
        data,
    )
    assert (
        cli("format", "--in-place", "b.zip").status
        == cli("format", ".", "--output", "c.zip").status
        == 2
    )
    pdn.write("c.pdn.xz", pdn.read("b.zip"))
    assert lzma.decompress(Path("c.pdn.xz").read_bytes()) == b"1. 11-15 *\n"


def test_diagnostics_from_a_folder_name_their_file(tmp_path):
    (tmp_path / "a.pdn").write_text("Dear Sir")
    (tmp_path / "b.zip").write_bytes(zipped(b"11-19 *"))
    found = [(Path(d.file).name, d.code) for d in pdn.validate(tmp_path)]
    assert found == [("a.pdn", "no-game"), ("a.pdn", "illegal-move")]


@pytest.mark.parametrize("form", [[], ["--json"], ["--strict"]])
def test_jobs_give_the_same_output(cli, form):
    arguments = ["validate", DATA / "pdn", "missing.pdn", "-", DATA / "pdn_wild", *form]
    assert cli(*arguments, "--jobs", 2, stdin="11-19") == cli(*arguments, stdin="11-19")


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
@pytest.mark.parametrize("name", ["title_line", "no_terminators", "illegal_move", "variations"])
def test_the_diff_applies(cli, name):
    file = Path(shutil.copy(DATA / "pdn" / f"{name}.pdn", "a.pdn"))
    expected, ran = cli("format", file).out, cli("format", "--diff", file)
    subprocess.run(["patch", "-F0", "a.pdn"], input=ran.out.encode(), check=True)
    assert (ran.status, file.read_text(encoding="utf-8")) == (1, expected)
    assert cli("format", "--diff", file, "--ignore", "illegal-move")[:2] == (0, "")


def test_games_keep_their_rules_among_new_neighbours(cli, tmp_path):
    files = {
        "czech.pdn": '[Event "c"] 1. c3-d4 f6-e5 2. d4xf6 g7xe5 *',
        "english.pdn": 'A title\n[Event "e"] [FEN "W:W32:B1"] 32-28 *\n[Result "1-0"] *',
        "italian.pdn": '[Event "i"] 1. 21-17 *\n[Event "set-up"] [FEN "W:W32:B1"] 32-28 1-0',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    for words in (
        [*files],
        ["italian.pdn", "--tag", "Event=set-up"],
        ["czech.pdn", "--rules", "czech"],
    ):
        wanted = [game["rules"] for game in json.loads(cli("find", *words, "--json").out)["games"]]
        assert [game.rules.name for game in pdn.loads(cli("find", *words).out)] == wanted
    assert "GameType" not in cli("find", "english.pdn").out


def test_a_set_up_among_the_first_moves_is_no_ballot(cli):
    ran = cli("find", "-", "--json", stdin='1. 9-13 /FEN "W:W32:B1"/ 32-28 *')
    assert (ran.status, json.loads(ran.out)["games"][0]["ballot"]) == (0, None)
