# ruff: noqa: RUF001
import io

import pytest
from helpers import codes

from draughts_core import pdn

NAMES = {
    "cp1252": ["André Müller", "Sørensen", "Città", "São Paulo", "Jean-Noël", "l’été – ½"],
    "cp1250": ["Dvořák", "Černý, Jiří", "Łukasz Wałęsa", "Šťastný"],
    "cp1251": ["Иванов", "Ли", "Шварцман А.", "Пётр Чижов", "Рёв", "Иванов Сергей, ВІТ"],
    "cp866": ["Иванов", "Шварцман А.", "Абрамов"],
    "mac_roman": ["André Müller", "Sébastien"],
}


def tagged(name):
    return f'[White "{name}"]\n\n1. 11-15 {{{name}}} *\n'


def whites(data, **options):
    return [game.tags["White"] for game in pdn.read(io.BytesIO(data), **options)]


@pytest.mark.parametrize(("page", "name"), [(p, n) for p, names in NAMES.items() for n in names])
def test_one_short_name_tells_the_code_page(page, name):
    data = tagged(name).encode(page)
    assert (whites(data), codes(data)) == ([name], ["guessed-encoding"])


@pytest.mark.parametrize("asked", ["cp1251", "cp866", "latin-1", "shift_jis", "utf-16"])
def test_utf8_is_never_read_as_something_else(asked):
    assert whites(tagged("Иванов é").encode(), encoding=asked) == ["Иванов é"]


def test_a_code_page_of_two_bytes():
    assert whites(tagged("表示 ソ").encode("shift_jis"), encoding="shift_jis") == ["表示 ソ"]


def test_a_bad_byte_leaves_the_rest_of_its_line_alone():
    assert whites(tagged("André, caf#, Иван").encode().replace(b"#", b"\xe9")) == [
        "André, café, Иван"
    ]


@pytest.mark.parametrize("second", ["utf-16", "utf-16-le", "utf-16-be", "utf-8", "utf-8-sig"])
@pytest.mark.parametrize("first", ["utf-16", "utf-16-be", "utf-8"])
@pytest.mark.parametrize("times", [1, 2000])
def test_files_of_different_widths_that_were_joined(first, second, times):
    if first.startswith("utf-16") and second.startswith("utf-16"):
        second = first
    data = (tagged("Иванов") * times).encode(first) + tagged("Петров").encode(second)
    assert whites(data) == ["Иванов"] * times + ["Петров"]


def test_a_second_mark_is_heeded():
    for mark, order in ((b"\xfe\xff", "utf-16-be"), (b"\xef\xbb\xbf", "utf-8")):
        data = tagged("Ли").encode("utf-16") + mark + ("{Партия}\n" + tagged("Юн")).encode(order)
        assert (whites(data), codes(data)) == (["Ли", "Юн"], [])


def test_unmarked_utf16_that_is_nearly_all_russian():
    text = "{" + "Очень хороший ход, который ведёт к победе. " * 40 + "}\n" + tagged("Ли")
    for order in ("utf-16-le", "utf-16-be"):
        assert whites(text.encode(order)) == ["Ли"]


def test_escaped_line_ends_are_one_warning():
    text = tagged("a").replace("\n", "\\r\n") * 5000
    assert codes(text) == ["escaped-line-ends"]
    assert codes('[Event "a"] 11-15 {C:\\r\n} *') == []
