"""Which rules a game is read under, in the light of its whole file."""

import io
import pickle

import pytest
from helpers import codes, game, played

import draughts_core as dc
from draughts_core import pdn

ENGLISH, ITALIAN = '[Event "e"] 1. 11-15 22-18 *', '[Event "i"] 1. 22-18 10-14 *'
LARGE, FORFEIT = '[Event "l"] 1. 32-28 19-23 *', '[Event "f"] [Result "1-0"] 1-0'
SET_UP = '[Event "i"] [FEN "W:W22:B1"] 22-18 *'
# White's man on e5 must take backwards in Russian, and may not in Czech.
RUSSIAN = '[Event "r"] [FEN "W:We5:Bd4,h8"] e5:c3 *'
CZECH = '[Event "c"] [FEN "W:We5:Bd4,b8"] e5-f6 *'
FRISIAN = '[Event "z"] [FEN "W:W28,50:B29,1"] 28x30 *'


def read(*games, **options):
    return pdn.loads("\n\n".join(games), **options)


@pytest.mark.parametrize(
    ("games", "names"),
    [
        ([FORFEIT], "english"),
        ([FORFEIT, FORFEIT, CZECH], "czech czech czech"),
        ([LARGE, FORFEIT], "international international"),
        (['[GameType "20"] 32-28 *', FORFEIT], "international international"),
        ([SET_UP, ITALIAN], "italian italian"),
        ([ENGLISH, SET_UP, ITALIAN], "english italian italian"),
        ([ITALIAN, FORFEIT, ENGLISH, FORFEIT], "italian italian english english"),
        (['[GameType "22"] 22-18 *', SET_UP], "italian english"),
        ([RUSSIAN, SET_UP], "russian english"),
        (["c3-d4 *"], "russian"),
        (['[GameType "25"] c3-d4 *', '[Result "1-0"] *'], "russian english"),
        ([SET_UP, '[FEN "B:W22,33:B1"] *'], "english international"),
        (['[GameType "21"] 11-15 *', "c3-d4 f6-e5 *"], "english russian"),
        (['[GameType "97"] 46-41 *', LARGE], "frysk international"),
        (['[FEN "B:Wb8:Bg3"] g3-f4 *'], "english"),
        (["c3-d4 *", CZECH], "czech czech"),
        (['[GameType "26"] c3-d4 *', "c3-d4 *"], "brazilian brazilian"),
        (["e3-e4 f6-f5 *"], "turkish"),
        ([LARGE, FRISIAN], "frisian frisian"),
        (["43-37 25-31 *"], "canadian"),
    ],
)
def test_the_file_decides(games, names):
    found = read(*games)
    assert " ".join(game.rules.name for game in found) == names
    for again in (pdn.loads(pdn.dumps(found)), pickle.loads(pickle.dumps(found))):
        assert [(g, g.rules, g.outcome()) for g in again] == [
            (g, g.rules, g.outcome()) for g in found
        ]
    assert [game(pdn.dumps(each)).rules for each in found] == [each.rules for each in found]


def test_a_forfeit_has_the_right_winner_and_a_warning():
    forfeit, _ = read(FORFEIT, CZECH)
    assert (forfeit.outcome().winner, [d.code for d in forfeit.check()]) == (
        dc.Color.WHITE,
        ["guessed-rules"],
    )


def test_games_from_different_files_keep_their_rules_in_one():
    games = [game(FORFEIT), game(CZECH), game(FORFEIT), game(SET_UP), game(ITALIAN)]
    assert [g.rules for g in pdn.loads(pdn.dumps(games))] == [g.rules for g in games]


@pytest.mark.parametrize(
    ("games", "fitting"),
    [([CZECH, CZECH, RUSSIAN], "brazilian, russian"), (['[FEN "B:W15:B19"] 19x10 *'], "pool")],
)
def test_an_error_stands_and_names_the_rules_that_would_fit(games, fitting):
    *_, error = read(*games)[-1].check()
    assert (error.code, fitting in error.message) == ("illegal-move", True)


def test_a_guess_that_the_neighbours_bear_out_makes_an_early_slip_an_error():
    slip = "22-18 11-15 18x11 *"
    assert codes(slip) == ["rules-needed"]
    assert codes(f"{ITALIAN}\n{ITALIAN}\n{slip}")[-1] == "illegal-move"


def test_the_look_ahead_is_bounded():
    source = io.StringIO(f"{FORFEIT}\n\n" * 20_000 + LARGE)
    assert next(pdn.read(source)).rules is dc.ENGLISH
    assert source.tell() < 200_000


@pytest.mark.parametrize(
    ("text", "asked"),
    [('[Variant "Russian"] c3-d4 *', dc.CZECH), ("22-18 *", dc.RUSSIAN), ("c3-d4 *", dc.POOL)],
)
def test_rules_that_the_game_speaks_against_are_used_but_never_written(text, asked):
    disputed = game(text, rules=asked)
    assert (disputed.rules, [d.code for d in disputed.check()]) == (asked, ["rules-mismatch"])
    assert (pdn.dumps(disputed), pickle.loads(pickle.dumps(disputed)).rules) == (f"{text}\n", asked)


@pytest.mark.parametrize(
    ("text", "winner", "moves"),
    [
        ('[GameType "21,W,8,8,N1,0"] 11-15 1-0', "Black", "11-15"),
        ('[GameType "21,W,8,8,N1,0"] 22-18 1-0', "White", "22-18"),
        ('[GameType "21,W"] [FEN "W:W22:B1"] 1-0', "Black", ""),
        ('[GameType "20,W,10,10,N1,0"] 32-28 2-0', "White", "32-28"),
        ('[GameType "20,W,10,10,N1,0"] 19-23 32-28 2-0', "White", "32-28 19-23"),
        ('[GameType "20,W,10,10,N1,0"] [FEN "W:W1-3,K9:B50"] 1-6 2-0', "White", "50-45"),
    ],
)
def test_a_game_types_details_count_only_where_the_moves_bear_them_out(text, winner, moves):
    for found in (game(text), game(pdn.dumps(game(text)))):
        assert (str(found.outcome().winner), played(found)) == (winner, moves)


@pytest.mark.parametrize("result", ["7-3", "-", "1+ - 1-", "1 1/2 - 1/2", "1.02-0.98"])
def test_a_result_as_the_last_word_is_no_move(result):
    text = f'[Result "{result}"] [ResultFormat "x"] [FEN "W:WK7,40:B20"]\n\n40-34 20-25 {result}'
    games = read(text, text.replace("\n\n", " ") + " {agreed}", ENGLISH)
    assert [played(each) for each in games] == ["40-34 20-25", "40-34 20-25", "11-15 22-18"]
    assert {d.code for each in games for d in each.check()} == {"guessed-rules"}


def test_a_start_colour_that_one_game_bears_out_holds_for_the_set_ups_after_it():
    tag = '[GameType "21,W,8,8,N1,0"]'
    assert [str(g.outcome().winner) for g in read(f"{tag} 22-18 1-0", f"{tag} 1-0")] == [
        "White"
    ] * 2
    assert codes(f"{tag} 1-0") == ["rules-mismatch"]


@pytest.mark.parametrize(
    ("tags", "asked"),
    [('[GameType "25"] [Variant "Giveaway"]', None), ('[Variant "Russian giveaway"]', dc.RUSSIAN)],
)
def test_a_variant_may_ask_for_giveaway(tags, asked):
    assert game(f'{tags} [FEN "W:Wc3:Bd4"] c3:e5 *', rules=asked).outcome().winner is dc.Color.BLACK


def test_tagged_neighbours_speak_against_the_callers_rules_too():
    *_, forfeit = read('[GameType "21"] 11-15 *', FORFEIT, rules=dc.RUSSIAN)
    assert ([d.code for d in forfeit.check()], "GameType" in forfeit.tags) == (
        ["rules-mismatch"],
        False,
    )


def test_writing_never_turns_an_error_into_a_pass():
    text = pdn.dumps(read(ITALIAN, '[FEN "W:W22:B1"] 22-17 *'))
    assert (codes(text), pdn.dumps(pdn.loads(text))) == (["illegal-move"], text)


@pytest.mark.parametrize("after", ["\x1a", "\n\nRound two\n", "\n% end\n", "{x}"])
def test_what_follows_a_score_does_not_make_it_a_move(after):
    text = f'[Result "3-7"] {{[Event "x"] 3-7 }} 11-15 23-19 7-11 26-23 3-7{after}'
    assert played(read(text, ENGLISH)[0]) == "11-15 23-19 7-11 26-23"


@pytest.mark.parametrize(
    ("tags", "name", "winner"),
    [
        ('[GameType "20"] [Variant "Antidraughts"]', "antidraughts", "Black"),
        ('[GameType "20,W,10,10,N2,0"] [Variant "Anti-draughts"]', "antidraughts", "Black"),
        ('[GameType "20"] [Variant "Breakthrough draughts"]', "breakthrough", "White"),
        ('[GameType "40"] [Variant "FRYSK!"]', "frysk", "White"),
    ],
)
def test_a_variant_narrows_a_game_type(tags, name, winner):
    read = game(f'{tags} [FEN "W:W28:B23"] 28x19 *')
    for each in (read, game(pdn.dumps(read))):
        assert (each.rules.name, str(each.outcome().winner), each.check()) == (name, winner, ())


@pytest.mark.parametrize("moves", ["1. c3-d4 b6-c5", '[FEN "W:Wc3:Bb8"] c3-d4', ""])
def test_the_standards_unified_pool_credits_white(moves):
    read = game(f'[GameType "23,W,8,8,A0,0"] {moves} 1-0')
    for each in (read, game(pdn.dumps(read))):
        assert (each.outcome().winner, each.check()) == (dc.Color.WHITE, ())


@pytest.mark.parametrize("text", ["35-25 *", '[FEN "W:W33,38:B9,18"] 18-23 *', "c3-c5 *"])
def test_a_game_that_no_rules_would_mend_is_told_what_is_wrong(text):
    assert codes(text)[-1] == "illegal-move"
