# ruff: noqa: RUF001
import io
import itertools
import types
from pathlib import Path

import pytest
from helpers import codes, python

from draughts_core import pdn

NAMES = {
    "cp1252": ["André Müller", "Sørensen", "Città", "São Paulo", "Jean-Noël", "Sébastien"],
    "cp1250": ["Dvořák", "Černý, Jiří", "Łukasz Wałęsa", "Šťastný"],
    "cp1251": ["Иванов", "Ли", "Шварцман А.", "Пётр Чижов", "Рёв", "Иванов Сергей, ВІТ"],
    "cp866": ["Иванов", "Шварцман А.", "Абрамов"],
    "koi8_r": ["Иванов", "Шварцман А.", "Абрамов"],
    "mac_roman": ["André Müller", "Sébastien"],
    "gbk": ["毛", "谢", "王伟", "中国国际跳棋锦标赛"],
    "shift_jis": ["田中太郎", "たなか", "表示 ソ"],
    "cp874": ["สมชาย", "หมากฮอส"],
    "cp1253": ["Παπαδόπουλος", "Νίκος"],
    "cp1255": ["דוד לוי", "תל אביב"],
}
FILLER = '[White "plain"]\n\n1. 11-15 {' + "x" * 1000 + "} *\n"


def tagged(name):
    return f'[White "{name}"]\n\n1. 11-15 {{{name}}} *\n'


def whites(data, **options):
    return [game.tags["White"] for game in pdn.read(io.BytesIO(data), **options)]


@pytest.mark.parametrize("page", NAMES)
def test_a_file_in_one_code_page_is_guessed(page):
    data = "".join(map(tagged, NAMES[page])).encode(page)
    assert (whites(data), codes(data)) == (NAMES[page], ["guessed-encoding"])


@pytest.mark.parametrize(("page", "name"), [(p, n) for p, names in NAMES.items() for n in names])
def test_one_short_name_is_read_right_or_kept(cli, page, name):
    Path("a.pdn").write_bytes(data := tagged(name).encode(page))
    ran = cli("format", "--in-place", "a.pdn", "--encoding", page)
    if name not in ("毛", "谢"):  # in GBK these two are UTF-8 as well, and need no change
        assert (whites(Path("a.pdn").read_bytes()), codes(data)) == ([name], ["guessed-encoding"])
        assert "kept as a.pdn.orig" in ran.err
    assert (ran.status, data in [file.read_bytes() for file in Path().iterdir()]) == (0, True)


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8"])
def test_the_first_accent_may_come_megabytes_in(encoding):
    data = (FILLER * 3000 + tagged("Иванов")).encode(encoding)
    assert whites(data)[-1] == "Иванов"
    places = [(found.code, found.game, found.column) for found in pdn.validate(io.BytesIO(data))]
    assert places == ([("guessed-encoding", 3001, 9)] if encoding == "cp1251" else [])


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8", "utf-16-le"])
@pytest.mark.slow
def test_an_endless_file_streams(encoding):
    data = (tagged("Иванов") * 1000).encode(encoding)
    games = pdn.read(types.SimpleNamespace(read=lambda _size: data))
    assert {game.tags["White"] for game in itertools.islice(games, 15_000)} == {"Иванов"}


@pytest.mark.parametrize("between", [0, 2000])
def test_lines_that_happen_to_be_utf8_do_not_overrule_the_caller(between):
    data = (tagged("毛") + tagged("谢") + FILLER * between + tagged("王伟")).encode("gbk")
    assert whites(data, encoding="gbk") == ["毛", "谢", *["plain"] * between, "王伟"]
    assert codes(data, encoding="gbk") == []


def test_a_file_that_is_utf8_by_chance_is_kept(cli):
    Path("a.pdn").write_bytes(data := '[White "毛"] [Black "谢"] 11-15'.encode("gbk"))
    assert "kept as" in cli("format", "--in-place", "a.pdn", "--encoding", "gbk").err
    assert Path("a.pdn.orig").read_bytes() == data


def test_a_long_utf8_file_is_not_read_as_asked_wherever_it_is_cut():
    for shift in range(3):
        data = (" " * shift + tagged("王伟" * 500) * 200).encode()
        assert set(whites(data, encoding="cp1251")) == {"王伟" * 500}


def test_an_encoding_that_changes_ascii():
    data = tagged("田中").encode("iso2022_jp")
    assert whites(data, encoding="iso2022_jp") == ["田中"]


def test_ascii_does_not_load_chardet():
    ran = python(
        "import io, sys; from draughts_core import pdn\n"
        "for data in (b'11-15 *', '{é} 11-15 *'.encode()):\n"
        "    list(pdn.read(io.BytesIO(data))); print('chardet' in sys.modules)"
    )
    assert ran.stdout.split() == ["False", "True"]


@pytest.mark.parametrize("asked", ["cp1251", "cp866", "latin-1", "shift_jis", "utf-16"])
def test_utf8_is_never_read_as_something_else(asked):
    assert whites(tagged("Иванов é").encode(), encoding=asked) == ["Иванов é"]


def test_a_code_page_of_two_bytes():
    assert whites(tagged("表示 ソ").encode("shift_jis"), encoding="shift_jis") == ["表示 ソ"]


def assert_no_byte_is_lost(cli, data):
    """The guess is named and the file kept, or the cause is named and the file left alone."""
    Path("a.pdn").write_bytes(data)
    ran = cli("format", "--in-place", "a.pdn")
    if ran.status == 0:
        assert "[guessed-encoding]" in ran.err
        assert Path("a.pdn.orig").read_bytes() == data
    else:
        assert "two encodings" in ran.err
        assert Path("a.pdn").read_bytes() == data


def test_a_bad_byte_among_utf8(cli):
    assert_no_byte_is_lost(cli, tagged("André, caf#, Иван").encode().replace(b"#", b"\xe9"))


JOINED = ["utf-16", "utf-16-be", "utf-8", "utf-8-sig", "cp1251"]


@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(JOINED, 2)))
@pytest.mark.parametrize("times", [1, 600])
@pytest.mark.slow
def test_files_in_two_encodings_that_were_joined(cli, first, second, times):
    data = ((tagged("Иванов") + FILLER) * times).encode(first) + tagged("Петров").encode(second)
    if first.startswith("utf-8") and second.startswith("utf-8"):
        assert (whites(data), codes(data)) == (["Иванов", "plain"] * times + ["Петров"], [])
    else:
        assert_no_byte_is_lost(cli, data)


def test_unmarked_utf16_that_is_nearly_all_russian():
    text = "{" + "Очень хороший ход, который ведёт к победе. " * 40 + "}\n" + tagged("Ли")
    for order in ("utf-16-le", "utf-16-be"):
        assert whites(text.encode(order)) == ["Ли"]


def test_escaped_line_ends_are_one_warning():
    text = tagged("a").replace("\n", "\\r\n") * 5000
    assert codes(text) == ["escaped-line-ends"]
    assert codes('[Event "a"] 11-15 {C:\\r\n} *') == []


READERS = ["find", "stats", "show", "validate", "format", "review --nodes 1", "play --resume"]


@pytest.mark.parametrize("command", [*READERS, "match 1 1 --games 2 --max-plies 4 --openings"])
def test_every_command_reports_a_guess_once(cli, command):
    Path("a.pdn").write_bytes('[White "Иванов"] [Black "Петров"] c3-d4 *'.encode("cp1251"))
    _, out, err = cli(*command.split(), "a.pdn")
    assert [(out + err).count(f"[guessed-{what}]") for what in ("encoding", "rules")] == [1, 1]
    assert ("give --encoding" in out + err, "give --rules" in out + err) == (True, True)


@pytest.mark.parametrize(("saved", "cause"), [("utf-8", "valid UTF-8"), ("utf-16", "marked as")])
def test_an_encoding_that_is_overruled_is_reported(saved, cause):
    data = tagged("Иванов").encode(saved)
    (found,) = pdn.validate(io.BytesIO(data), encoding="cp1251")
    assert (found.code, cause in found.message, "cp1251" in found.message) == (
        "guessed-encoding",
        True,
        True,
    )
    assert codes(data, encoding=saved) == codes(tagged("Ivanov"), encoding="cp1251") == []


def test_find_does_not_pass_on_bad_bytes_in_silence(cli):
    Path("a.pdn").write_bytes(b'[White "\xff"] 11-15 *')
    ran = cli("find", "a.pdn", "--encoding", "utf-8")
    assert (ran.status, "[bad-encoding]" in ran.err) == (1, True)
