import bz2
import gzip
import lzma

import pytest
from helpers import played
from hypothesis import assume, given
from hypothesis import strategies as st
from invariants import PDN_PIECES, read_any_packed, read_any_pdn

from draughts_core import pdn

GAMES = [
    '[Event "One } {"]\n[Result "1-0"]\n\n1. 11-15 {good} 22-18 (1... 23-19 (so?)) 2. 15x22 1-0',
    '[Event "Two"]\n[FEN "B:W8,16,30:B3"]\n\n{Start} 1. 3x12x19! $4 30-26 % a } note\n*',
    '[Event "Three"]\n[GameType "25"]\n\n1. c3-d4 (1. cb4) 1... fe5 2. d4:f6 *',
]
JUNK = st.lists(st.sampled_from(PDN_PIECES) | st.text(max_size=2), max_size=30).map("".join)


@given(JUNK.map(lambda text: text.encode(errors="replace")) | st.binary())
def test_random_text_raises_only_our_errors_and_is_written_back_whole(data):
    read_any_pdn(data)


@pytest.mark.parametrize("between", ["\n\n", "\n"])
@given(st.permutations(GAMES), st.data())
def test_damage_to_one_game_leaves_the_others_alone(between, texts, data):
    before, victim, after = texts
    at = data.draw(st.integers(0, len(victim)))
    piece = data.draw(st.sampled_from(["", *PDN_PIECES]))
    damaged = victim[:at] + piece + victim[at + data.draw(st.integers(0, 4)) :]
    assume(not damaged.rstrip("*\n ").endswith('"]'))  # a last tag could be either game's
    games = pdn.loads(between.join([before, damaged, after]))
    assert games[0] == pdn.loads(before)[0]
    (last,) = pdn.loads(after)
    assert (games[-1].tags, games[-1].mainline) == (last.tags, last.mainline)
    assert played(games[-1]) == played(last)
    assert not any(found.severity is pdn.Severity.ERROR for found in games[-1].check())


def test_a_broken_set_up_keeps_the_rules_that_its_neighbour_gave_it():
    data = b'[FEN "4:W5"] 1. 11x27 *\n[GameType "20"] 32-28 *'
    read_any_pdn(data)
    assert pdn.dumps(pdn.loads(data.decode())[0]).startswith('[GameType "20"]\n[FEN "4:W5"] 1.')


@pytest.mark.parametrize("kind", [gzip, bz2, lzma])
def test_a_packed_file_with_any_byte_changed_or_cut_off(kind):
    whole = kind.compress(b'[Event "a"] 1. 11-15 {b} 22-18 1-0')
    for at in range(len(whole)):
        read_any_packed(whole[:at])
        read_any_packed(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
