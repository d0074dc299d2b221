"""The kernel's reader is held to the Python one."""

from unittest import mock

import pytest
from helpers import house_rules, needs_kernel
from hypothesis import given, settings
from hypothesis import strategies as st
from invariants import PDN_PIECES, read_both_ways

import draughts_core as dc
from draughts_core import pdn, strategies
from draughts_core.pdn._reader import ScannedGame

PLAIN = [
    '[Event "a"]\n[Result "1-0"]\n1. 11-15 {ok} 22-18 (1... 23-19! $1 (24-20)) 2. 15x22 1-0',
    '[FEN "B:W15,16,23,24:BK11"] [GameType "21"] [Date "2001.02.28"]\n\n11x18x27x20x11 2-0',
    '[Event "\u0418"]\n[PlyCount "3"]\n1.cd4 fe5 2.d4:f6 1/2:1/2',
    '[GameType "20,W,10,10,N1,0"]\n 1. 32-28 19-23  2. 28x19 14x23 3. 37-32 10-14 4. 41-37  5-10 *',
    '[White "\U0001f600"]\n1. 22-18 10-14 2. 26-22 5-10 *',
    '[Event "forfeit"]\n[GameType "29"]\n[Result "0-1"]\n0-1',
    '[Variant "Frisian"] [FEN "W:W28,50:B27,K29,1"] 28x30 1- 6 *',
]
SMALL = [*PDN_PIECES, *"0123456789abk:$\t", "1-1", "1...", " *", '[Result "7-3"]', "{a}", "[%c]"]


@needs_kernel
def test_the_samples_are_scanned_and_build_no_tree():
    text = "\n\n".join(PLAIN)
    with mock.patch("draughts_core.pdn._reader.scan_game", return_value=None):
        parsed = pdn.loads(text)
    for game, other in zip(pdn.loads(text), parsed, strict=True):
        assert isinstance(game._data, ScannedGame)
        assert not isinstance(other._data, ScannedGame)
        assert {found.code for found in game.check()} <= {"guessed-rules"}, game.check()
        assert (len(game.moves()), game.tags) == (len(game.boards()) - 1, other.tags)
        assert "record" not in vars(game._data)


@needs_kernel
@settings(max_examples=15 * settings().max_examples)
@given(st.lists(st.sampled_from(PLAIN), min_size=1, max_size=3), st.data())
def test_on_games_that_are_nearly_plain(games, data):
    text = data.draw(st.sampled_from(["\n\n", "\n", " "])).join(games)
    for _ in range(data.draw(st.integers(0, 2))):
        at = data.draw(st.integers(0, len(text)))
        cut = data.draw(st.integers(0, 2))
        text = text[:at] + data.draw(st.sampled_from(["", *SMALL])) + text[at + cut :]
    read_both_ways(text.encode(), data.draw(st.sampled_from([None, None, dc.RUSSIAN, dc.ENGLISH])))


@needs_kernel
@given(strategies.games(rules=house_rules()))
def test_on_games_of_every_rule_set(game):
    read_both_ways(pdn.dumps(game).encode())


@needs_kernel
@pytest.mark.slow
def test_on_the_public_files(archive):
    for file in archive.glob("*/*.pdn"):
        read_both_ways(file.read_bytes()[:200_000])
