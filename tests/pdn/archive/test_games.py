"""What the functions on archives say of the files that they read."""

import warnings

import pytest

import draughts_core as dc
from draughts_core import pdn


@pytest.mark.parametrize(
    "use",
    [
        *(pdn.players, pdn.unique, pdn.to_html),
        lambda games: list(pdn.find(games, player="nobody")),
        lambda games: pdn.next_moves(games, dc.Board()),
    ],
)
def test_a_guessed_encoding_is_warned_of_once(tmp_path, use):
    file = tmp_path / "a.pdn"
    file.write_bytes('[White "M\u00fcller"] 11-15 *\n\n'.encode("cp1252") * 3)
    with warnings.catch_warnings(record=True, action="always") as said:
        use(pdn.read(file, encoding="cp1252"))
        assert said == []
        use(file)
    assert ["not UTF-8" in str(each.message) for each in said] == [True]
