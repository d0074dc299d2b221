"""Rewriting or searching files changes no game's moves, rules, winner or doubts."""

import io
import random

import pytest
from helpers import game
from hypothesis import given, settings
from hypothesis import strategies as st

import draughts_core as dc
from draughts_core import pdn
from draughts_core.pdn._archive._selection import Selection
from draughts_core.pdn._game import data_of
from draughts_core.pdn._reading import GameReader
from draughts_core.pdn._replay import judge, main_line
from draughts_core.pdn._rewrite import Rewriter
from draughts_core.pdn._sources import Source

RULES = [dc.ENGLISH, dc.ITALIAN, dc.RUSSIAN, dc.BRAZILIAN, dc.CZECH, dc.INTERNATIONAL, dc.FRISIAN]
RESULTS = st.sampled_from(["1-0", "0-1", "1/2-1/2", "2-0", "0-0", "*"])
DOUBTFUL_TAGS = [
    *('[Date "1985.02.30"]', '[PlyCount "99"]', '[Result "won"]', '[White "A"] [White "B"]'),
    *('[HouseRules "move_limit=9"]', '[GameType "100"]', '[Variant "Standard"]'),
]
#: The warnings about a game's data. The others are about its spelling, which writing mends.
DOUBTS = {
    *("result-mismatch", "missing-moves", "bad-result", "bad-ply-count", "bad-date"),
    *("too-many-pieces", "guessed-turn", "rules-mismatch", "suspect-comment"),
}


@st.composite
def game_texts(draw, rules):
    rng, board = random.Random(draw(st.integers(0, 999))), dc.Board(rules)
    tags = ['[Event "e"]', *draw(st.lists(st.sampled_from(DOUBTFUL_TAGS), max_size=2, unique=True))]
    tags += [f'[Result "{result}"]' for result in draw(st.lists(RESULTS, max_size=2))]
    if draw(st.integers(0, 3)) == 0:
        tags.insert(
            1, f'[GameType "{pdn.Game.from_moves([], start=board).tags.get("GameType", 21)}"]'
        )
    number, words = 1, []
    if draw(st.integers(0, 3)) == 0:
        while len(board.pieces()) > 5 and not dc.outcome(board):
            board = dc.apply(board, rng.choice(dc.legal_moves(board)))
        tags.append(f'[FEN "{board.fen()}"]')
        number = draw(st.integers(1, 60))
    gap_at = draw(st.integers(0, 30))
    for ply in range(draw(st.integers(0, 24))):
        if not (legal := dc.legal_moves(board)):
            break
        if board.turn is rules.first_player:
            number += 2 * (ply == gap_at)
            words.append(f"{number}.")
        else:
            words += [] if words else [f"{number}..."]
            number += 1
        words.append(str(move := rng.choice(legal)))
        board = dc.apply(board, move)
    flaw = draw(st.sampled_from(["", "", "", "{a {b}", "1-32", "{oops", "; oops"]))
    ending = draw(RESULTS) + draw(st.sampled_from(["", "", "\n\n[Empty]", "\n\nThe end"]))
    return f"{' '.join(tags)}\n{' '.join([*words, flaw, ending])}\n"


@st.composite
def files(draw):
    rules = draw(st.sampled_from(RULES))
    return "\n".join(draw(st.lists(game_texts(rules), min_size=1, max_size=3)))


def facts(read):
    data, found = data_of(read), read.check()
    errors = sorted(d.code for d in found if d.severity is pdn.Severity.ERROR)
    doubts = {d.code for d in found} & DOUBTS
    line = main_line(data)
    is_empty = not (read.mainline or data.fen or judge(data).is_known)
    rules = None if is_empty else (read.rules, data.choice.has_rivals)
    return rules, line.moves, judge(data), errors, doubts


def sources(texts):
    return [Source(io.BytesIO(text.encode()), f"{n}.pdn") for n, text in enumerate(texts)]


@settings(max_examples=4 * settings().max_examples)
@given(st.lists(files(), min_size=1, max_size=3), st.randoms(use_true_random=False))
@pytest.mark.slow
def test_format_and_find_change_no_game(texts, rng):
    games = [each for text in texts for each in pdn.loads(text)]
    if any(each.rules is None for each in games):
        return  # with no rules of its own, a game takes those of any new neighbours
    formatted = "".join(Rewriter(GameReader(), pytest.fail, pytest.fail).texts(sources(texts)))
    search = Selection(GameReader(), {}, None, pytest.fail, pytest.fail)
    found = "".join(search.texts(sources(texts), label_ballots=False))
    some = [each for each in games if rng.random() < 0.5]
    picked = "".join(pdn._io.texts_of(some, as_read=True))
    for before, text in ((games, formatted), (games, found), (some, picked)):
        after = pdn.loads(text)
        assert len(after) == len(before)
        for old, new in zip(before, after, strict=True):
            (old_rules, *old_rest), (new_rules, *new_rest) = facts(old), facts(new)
            assert new_rest == old_rest
            # A guess may lose its rivals only by the evidence of its own file.
            assert not old_rules or (new_rules[0] is old_rules[0] and new_rules[1] >= old_rules[1])


def test_a_guess_that_other_rules_fit_as_well_is_not_written_down():
    text = "1. c3-d4 f6-e5 2. d4:f6 g7:e5 *\n"
    assert (pdn.dumps(game(text)), dict(game(text).tags)) == (text, {})


def test_among_other_games_it_is_written_as_a_guess_that_rules_can_overrule():
    text = pdn.dumps([game("c3-d4 *"), game('[GameType "29"] c3-d4 *')])
    assert text.startswith('[GuessedRules "russian"]\n')
    first, _ = pdn.loads(text)
    assert (first.rules, [d.code for d in first.check()]) == (dc.RUSSIAN, ["guessed-rules"])
    settled, _ = pdn.loads(text, rules=dc.BRAZILIAN)
    assert (dict(settled.tags), settled.check()) == ({"GameType": "26"}, ())
    assert "".join(pdn._io.texts_of(settled, as_read=True)).split() == [
        "[GameType",
        '"26"]',
        "1.",
        "c3-d4",
        "*",
    ]


def test_a_game_that_its_files_rules_do_not_fit_is_not_bound_to_them():
    czech, russian = '[FEN "W:We5:Bd4,b8"] e5-f6 *\n\n', '[FEN "W:We5:Bd4,h8"] e5:c3 *'
    text = pdn.dumps(pdn.loads(2 * czech + russian))
    assert (text.count('[GameType "29"]'), text.count('[GuessedRules "czech"]')) == (2, 1)
    assert pdn.loads(text, rules=dc.RUSSIAN)[-1].check() == ()


@pytest.mark.parametrize("as_read", [False, True])
@pytest.mark.parametrize("tag", ['[HouseRules "move_limit=50"]', '[Event "e"]', ""])
def test_the_rules_that_a_game_was_read_under_are_written(tag, as_read):
    relaxed = dc.ENGLISH.with_options(forced_capture=False)
    read = game(f"{tag} 1. 11-15 22-18 2. 9-13 *", rules=relaxed)
    again = game("".join(pdn._io.texts_of(read, as_read=as_read)))
    assert (again.rules, again.check()) == (read.rules, ())
    assert read.rules is relaxed.with_options(move_limit=50 if "50" in tag else 40)


def test_a_games_own_game_type_holds_against_the_callers_options():
    read = game('[GameType "21"] 11-15 *', rules=dc.ENGLISH.with_options(forced_capture=False))
    assert (read.rules, "HouseRules" in read.tags) == (dc.ENGLISH, False)


def test_a_second_value_of_a_tag_stays_a_tag():
    text = '[White "Ann"]\n[White "Bo"]\n\n1. 11-15 *\n'
    assert pdn.dumps(game(text)) == text
    assert "Bo" not in pdn.dumps(game(text).with_tags({"White": "Cy"}))


@pytest.mark.parametrize(
    "note", ["[Empty]", "Alder - Birch 2-0", "The end\n\nof the file", "{Fin}"]
)
@pytest.mark.parametrize("end", ["*", "0-1"])
def test_a_note_after_a_files_last_game_harms_no_other(note, end):
    texts = [
        f'[Event "a"] 11-15 {end}\n\n{note}',
        "9-13 *",
        f'[Event "b"] 11-19 {end}\n\n{note}',
    ] * 2
    games = [each for text in texts for each in pdn.loads(text)]
    for as_read in (False, True):
        text = "".join(pdn._io.texts_of(games, as_read=as_read))
        assert list(map(facts, pdn.loads(text))) == list(map(facts, games))
        assert text.count(note.split()[0].strip("{")) == 4


def test_the_next_game_never_closes_a_comment_that_was_left_open():
    games = [game("1. 11-15 {open"), game("{lead} 11-15 22-18 *")]
    with pytest.raises(pdn.PdnError, match="would run into"):
        pdn.dumps(games)
    found = pdn.loads("".join(pdn._io.texts_of(games, as_read=True)))
    assert list(map(facts, found)) == list(map(facts, games))
