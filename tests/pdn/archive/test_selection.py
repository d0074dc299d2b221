"""A search over files, and its counts."""

import io

from draughts_core.pdn._archive._selection import Selection
from draughts_core.pdn._reading import GameReader
from draughts_core.pdn._sources import Source


def source(text):
    return Source(io.BytesIO(text.encode()), "a.pdn")


def test_a_file_that_cannot_be_opened_is_reported_and_not_counted(tmp_path):
    errors = []
    search = Selection(GameReader(), {}, None, errors.append, print)
    assert len(list(search.games([Source(tmp_path / "none"), source("11-15 *")]))) == 1
    assert (search.totals["files"], list(map(type, errors))) == (1, [FileNotFoundError])


def test_a_game_that_is_too_large_is_reported_and_left_out():
    found, last = [], '[Event "b"] 9-13 *\n'
    search = Selection(GameReader(on_diagnostics=found.extend), {}, None, print, print)
    text = f'[Event "a"] 11-15 {{{"x" * (5 << 20)}}} *\n\n{last}'
    assert "".join(search.texts([source(text)], label_ballots=False)) == last
    assert [each.diagnostic.code for each in found] == ["too-large"]


def test_a_ballot_tag_is_added_only_where_there_is_none():
    search = Selection(GameReader(), {}, None, print, print)
    text = '[Ballot "mine"] 9-13 21-17 5-9 *\n\n9-13 21-17 5-9 *'
    written = "".join(search.texts([source(text)], label_ballots=True))
    assert [line for line in written.splitlines() if "Ballot" in line] == [
        '[Ballot "mine"]',
        '[Ballot "1"]',
    ]


def test_a_guess_is_reported_once_for_each_file():
    found = []
    files = [source("22-18 *\n\n22-18 *") for _ in range(2)]
    assert len(list(GameReader(on_diagnostics=found.extend).games(files))) == 4
    assert [each.diagnostic.game for each in found] == [1, 1]
