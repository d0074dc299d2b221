"""No game is lost to packing, damage, an edit at the wrong moment or a full disk."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import random
import re
import zipfile
from pathlib import Path

import pytest
from helpers import DATA

from draughts_core import pdn
from draughts_core.pdn import _writer

PACK = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}
each_packing = pytest.mark.parametrize("ending", PACK)


def text(*numbers):
    return "".join(f'[Event "e{n}"] 11x15 {{c{n}}} 22-18 *\n' for n in numbers).encode()


def events(source):
    return [int(game.tags["Event"][1:]) for game in pdn.read(source)]


def files():
    return {file.name: file.read_bytes() for file in Path().iterdir()}


@each_packing
@pytest.mark.parametrize("zeros", [0, 4, 200_000])
def test_every_stream_is_read(cli, ending, zeros):
    streams = [PACK[ending](part) + bytes(zeros) for part in (text(1), b"", text(2, 3))]
    (file := Path(f"a.pdn{ending}")).write_bytes(b"".join(streams))
    assert cli("format", "--in-place", file).status == 0
    assert events(file) == [1, 2, 3]


@each_packing
@pytest.mark.parametrize("tail", ["text", "padded text", "byte", "bad start", "cut", "other kind"])
def test_anything_else_after_a_stream_is_damage(cli, ending, tail):
    second = PACK[ending](text(2))
    tails = {
        "text": text(2),
        "padded text": bytes(8) + text(2),
        "byte": b"x",
        "bad start": b"?" + second[1:],
        "cut": second[:-5],
        "other kind": PACK[".xz" if ending == ".gz" else ".gz"](text(2)),
    }
    (file := Path(f"a.pdn{ending}")).write_bytes(PACK[ending](text(1)) + tails[tail])
    before = files()
    assert [found.code for found in pdn.validate(file)] == ["damaged-archive"]
    for how in (["--in-place"], ["--output", file]):
        ran = cli("format", file, *how)
        assert (ran.status, str(file) in ran.err, "[damaged-archive]" in ran.err) == (1, True, True)
    with pytest.raises(pdn.PdnError, match="cannot be unpacked"):
        pdn.write(file, pdn.read(file))
    assert files() == before


def test_a_damaged_output_in_an_input_folder_is_kept(cli):
    Path("a.pdn").write_bytes(text(1))
    cli("format", ".", "--output", "all.pdn.xz")
    Path("all.pdn.xz").write_bytes(old := Path("all.pdn.xz").read_bytes() + text(2))
    assert "kept as" in cli("format", ".", "--output", "all.pdn.xz").err
    assert Path("all.pdn.xz.orig").read_bytes() == old


def zipped(*numbers):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number in numbers:
            archive.writestr(f"m{number}.pdn", text(number))
    return data.getvalue()


@pytest.mark.parametrize("offset", [-30, 0, 6, 16], ids=["mark", "name", "start", "middle"])
def test_a_damaged_member_is_named_and_hides_no_other(cli, offset):
    data = bytearray(zipped(1, 2, 3, 4, 5))
    for name in (b"m2.pdn", b"m4.pdn"):
        data[data.index(name) + offset] ^= 0x55
    Path("a.zip").write_bytes(data)
    found = [(each.file, each.code) for each in pdn.validate("a.zip")]
    assert found == [("a.zip/m2.pdn", "damaged-archive"), ("a.zip/m4.pdn", "damaged-archive")]
    games = pdn.read("a.zip")
    assert [next(games).tags["Event"] for _ in range(3)] == ["e1", "e3", "e5"]
    with pytest.raises(pdn.PdnError, match=r"a.zip/m2.pdn: .*a.zip/m4.pdn: "):
        next(games)
    for command in (["validate"], ["find"], ["format"], ["format", "--output", "b.pdn"]):
        status, out, err = cli(*command, "a.zip")
        assert (status, re.findall(r"a.zip/m(\d)", out + err)) == (1, ["2", "4"])
        assert "3 valid" in out or '"e5"' in out or events("b.pdn") == [1, 3, 5]
    Path("b.pdn").write_bytes(text(2))
    assert "b.pdn is left alone" in cli("format", "a.zip", "--output", "b.pdn").err
    assert events("b.pdn") == [2]


def test_no_changed_byte_of_a_zip_hides_a_game_in_silence():
    whole = zipped(1, 2)
    changed = [
        whole[:at] + bytes([whole[at] ^ 64]) + whole[at + 1 :] for at in range(4, len(whole))
    ]
    for data in changed:
        with contextlib.suppress(pdn.PdnError):
            assert events(io.BytesIO(data)) == [1, 2]
    for data in (whole + text(3), whole + zipped(3), whole + zipped()):
        assert "damaged-archive" in [found.code for found in pdn.validate(io.BytesIO(data))]
    assert events(io.BytesIO(whole + bytes(500))) == [1, 2]


def test_a_zip_under_another_name_is_not_rewritten(cli):
    Path("a.pdn").write_bytes(data := zipped(1))
    assert cli("format", "a.pdn", "--output", "a.pdn").status == 2
    assert files() == {"a.pdn": data}


@contextlib.contextmanager
def meanwhile(edit):
    """Make an edit once every game has been read."""
    write_games = _writer.write_games

    def slowly(*arguments, **options):
        yield from write_games(*arguments, **options)
        edit()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_writer, "write_games", slowly)
        yield


def replace(cli, file, how):
    """Return the complaint of one way to replace a file with its own games, if it fails."""
    if how == "write":
        try:
            pdn.write(file, pdn.read(file))
        except (OSError, pdn.PdnError) as error:
            return str(error)
        return None
    ran = cli("format", file, *(["--output", file] if how == "output" else how.split()))
    return ran.err if ran.status else None


WAYS = ["--in-place", "--in-place --fix", "output", "write"]


@pytest.mark.parametrize("how", WAYS)
@pytest.mark.parametrize("kind", ["appended", "same size and time", "renamed", "deleted", "linked"])
def test_an_edit_that_is_saved_meanwhile_stays(cli, how, kind):
    (file := Path("a.pdn")).write_bytes(text(1) + b'[White "J\xf6rg"] 9-13 *')
    if kind == "linked":
        os.link(file, "b.pdn")
    edited = {}

    def edit():
        status, old = file.stat(), file.read_bytes()
        if kind == "deleted":
            file.unlink()
        elif kind == "renamed":
            Path("new").write_bytes(text(2))
            Path("new").replace(file)
        elif kind == "same size and time":
            file.write_bytes(old.replace(b"e1", b"e2"))
            os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
        else:
            file.write_bytes(old + text(2))
        edited.update({name: data for name, data in files().items() if name.endswith(".pdn")})

    with meanwhile(edit):
        complaint = replace(cli, file, how)
    assert ("a.pdn" in complaint, "changed it meanwhile" in complaint) == (True, True)
    assert files() == edited


@pytest.mark.filterwarnings("ignore:.*the original is kept")
@pytest.mark.parametrize("how", WAYS)
@pytest.mark.parametrize("ending", ["", *PACK])
@pytest.mark.slow
def test_whatever_replaces_a_file_keeps_every_game_or_every_byte(cli, how, ending):
    rng, file = random.Random(how + ending), Path(f"a.pdn{ending}")
    pack, outcomes = PACK.get(ending, bytes), set()
    for _ in range(40):
        numbers, data = [], b""
        for part in range(rng.randint(1, 4)):
            numbers += (new := range(10 * part, 10 * part + rng.randint(1, 3)))
            stream = bytearray(pack(text(*new)))
            fault = rng.randrange(10) if ending and part else None
            if fault == 0:
                stream = text(*new)
            elif fault == 1:
                stream[rng.randrange(len(stream))] ^= 1 << rng.randrange(8)
            elif fault == 2:
                stream = stream[: rng.randrange(1, len(stream))]
            data += stream + bytes(rng.choice([0, 0, 3, 4, 70_000]) if ending else 0)
        file.write_bytes(data)
        saved = data + pack(text(99)) if rng.random() < 0.2 else None
        with meanwhile(lambda saved=saved: saved and file.write_bytes(saved)):
            complaint = replace(cli, file, how)
        if complaint:
            assert file.read_bytes() in (data, saved)
        else:
            kept = [(game.tags["Event"], game.mainline[0].comments) for game in pdn.read(file)]
            assert (saved, kept) == (None, [(f"e{n}", (f"c{n}",)) for n in numbers])
        assert list(files()) == [file.name]
        outcomes.add(bool(complaint))
    assert outcomes == {True, False}


def test_a_diagram_does_not_replace_the_games_that_it_shows(cli):
    Path("a.txt").write_bytes(text(1))
    assert cli("show", "a.txt", "--output", "./a.txt").status == 2
    assert files() == {"a.txt": text(1)}


CLEAN = (DATA / "pdn" / "clean.pdn").read_bytes()


def zip_of(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("in/a.pdn", data)
        archive.writestr("readme.txt", "11-19")
    return file.getvalue()


PACKERS = {"pdn.gz": gzip.compress, "pdn.bz2": bz2.compress, "pdn.xz": lzma.compress, "zip": zip_of}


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
    Path("b.zip").write_bytes(data := zip_of(b"11x15 *"))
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
    (tmp_path / "b.zip").write_bytes(zip_of(b"11-19 *"))
    found = [(Path(d.file).name, d.code) for d in pdn.validate(tmp_path)]
    assert found == [("a.pdn", "no-game"), ("a.pdn", "illegal-move")]
