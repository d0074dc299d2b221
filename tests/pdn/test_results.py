"""Who won, and how: one answer, whoever asks."""

import pickle
import re

import pytest
from helpers import codes, game

import draughts_core as dc
from draughts_core import Color, Outcome, Termination, pdn


def tagged(word, result="1-0"):
    return game(f'[Result "{result}"] [Termination "{word}"] 11-15 *')


@pytest.mark.parametrize(
    ("word", "result", "read"),
    [
        ("Time forfeit", "1-0", "time-out"),
        ("TIME  FORFEIT", "0-1", "time-out"),
        ("rules infraction", "1-0", "forfeit"),
        ("Abandoned", "1-0", "forfeit"),
        ("Normal", "1-0", "unknown"),
        ("adjudication", "1/2-1/2", "unknown"),
        ("death", "1-0", "unknown"),
        ("emergency", "0-1", "unknown"),
        ("unterminated", "*", None),
        ("time-out", "1-0", "time-out"),
        ("forfeit", "0-1", "forfeit"),
        ("resignation", "0-1", "resignation"),
        ("agreement", "1/2-1/2", "agreement"),
    ],
)
def test_a_word_is_read_and_kept(word, result, read):
    game = tagged(word, result)
    ending = game.outcome()
    assert (ending and ending.termination) == read
    (written,) = pdn.loads(pdn.dumps(game))
    for again in (written, dc.LiveGame.from_pdn(game).to_pdn(tags=game.tags)):
        assert (again.tags["Termination"], again.outcome()) == (word, ending)


@pytest.mark.parametrize(
    ("ending", "word"),
    [
        (Outcome(Termination.TIME_OUT, Color.WHITE), "time forfeit"),
        (Outcome(Termination.FORFEIT, Color.BLACK), "rules infraction"),
        (Outcome(Termination.RESIGNATION, Color.BLACK), "resignation"),
        (Outcome(Termination.AGREEMENT), "agreement"),
        (Outcome(Termination.REPETITION), "repetition"),
    ],
)
def test_an_outcome_comes_back(ending, word):
    (game,) = pdn.loads(pdn.dumps(pdn.Game.from_moves(["11-15"], outcome=ending)))
    assert (game.tags["Termination"], game.outcome()) == (word, ending)


def test_a_word_that_is_not_true_of_the_game():
    assert tagged("time forfeit", "1/2-1/2").outcome() == Outcome(Termination.UNKNOWN)
    tags = tagged("Normal").tags
    assert "Termination" not in dc.LiveGame().to_pdn(tags=tags).tags
    assert dc.LiveGame().time_out("black").to_pdn(tags=tags).tags["Termination"] == "time forfeit"


WIN_ON_BOARD = '[FEN "B:W18:B14"] 1. 14x23'
RESULTS = [
    (f'[Result "0-1"] {WIN_ON_BOARD} 0-1', "black"),
    (f'[Result "1/2-1/2"] {WIN_ON_BOARD} 0-1', "black"),
    (f"{WIN_ON_BOARD} *", "black"),
    ('[Result "0-1"] [FEN "B:W18:B14"] 1. 14x23 (1. 14-9) 0-1', "black"),
    ('[Result "0-1"] 1. 11-15 *', "white"),
    ('[Result "0-2"] [Result "0-1"] 1. 11-15 0:1', "white"),
    ('[Result "?"] [Result "0-1"] 1. 11-15 *', "white"),
    ("1. 11-15 1-1", "draw"),
    ('[Result "1-0"] 1. 11-15 0-1', None),
    ('[Result "*"] 1. 11-15 0-1', None),
    ('[Result "1-0"] [Result "0-1"] 1. 11-15 1-0', None),
    ('[Result "1-0"] [Result "*"] 1. 11-15 *', None),
    ('[Result "1-0"] [Uitslag "0-1"] 1. 11-15 *', None),
    ('[Result "1-0"] 1. 11-15 1-0 0-1', None),
    ('[Result "Ann won"] 1. 11-15 *', None),
    ("1. 11-15 0-0", None),
    ("1. 11-15 *", None),
]


def named(ending):
    return ending and (ending.winner.value if ending.winner else "draw")


def answers(text):
    """Ask everything that tells who won. Black makes the first move of each game."""
    (read,) = games = pdn.loads(text)
    kinds = ("black", "draw", "white", "*")
    (found,) = (kind for kind in kinds if list(pdn.find(games, result=kind)))
    (row,) = (row for row in pdn.players(games) if row.name == "Ann")
    (move,) = pdn.next_moves(games, read.boards()[0])
    by_counts = {(1, 0, 0): "black", (0, 1, 0): "draw", (0, 0, 1): "white"}.get
    value = float(next(dc.ml.read_pdn(games)).results[0])
    page = re.search('"ending":"([A-Za-z]*)', pdn.to_html(games))[1]
    return {
        "outcome": named(read.outcome()),
        "find": None if found == "*" else found,
        "players": by_counts((row.wins, row.draws, row.losses)),
        "next_moves": by_counts((move.wins, move.draws, move.losses)),
        "ml": {1.0: "black", 0.0: "draw", -1.0: "white"}.get(value),
        "live": named(dc.LiveGame.from_pdn(read).outcome()),
        "page": page.lower() or None,
    }


@pytest.mark.parametrize(("text", "winner"), RESULTS)
def test_all_give_one_answer_before_and_after_writing(text, winner):
    text = f'[Black "Ann"] [White "Bo"] {text}'
    read = game(text)
    edited = read.with_comment((0,), "Seen").with_tags({"Round": "1"})
    for each in (text, pdn.dumps(read), pdn.dumps(edited)):
        assert answers(each) == dict.fromkeys(answers(each), winner)
        assert codes(each).count("result-mismatch") == codes(text).count("result-mismatch")
    assert named(pickle.loads(pickle.dumps(edited)).outcome()) == winner


def test_a_title_that_contradicts_the_result_still_does_once_it_is_a_comment():
    read = game("Alder - Birch 0-1\n1. 11-15 1-0")
    assert read.outcome() is game(pdn.dumps(read)).outcome() is None


def test_setting_the_result_settles_the_doubt():
    read = game('[Result "1-0"] [Result "1-1"] 1. 11-15 0-1').with_tags({"result": "0-1"})
    assert (named(read.outcome()), pdn.dumps(read)) == ("white", '[Result "0-1"]\n\n1. 11-15 *\n')


def test_games_that_differ_in_a_doubt_are_not_equal():
    assert game('[Result "1-0"] 11-15 0-1') != game('[Result "1-0"] 11-15 1-0')


def test_the_result_in_a_comment_that_lacks_its_end_is_not_overruled():
    text = '[Black "Ann"] 1. 9-14 22-18 {resigned 1-0\n10-15 21-17 {ok} 0-1'
    assert [(row.games, row.wins, row.losses) for row in pdn.players(pdn.loads(text))] == [
        (1, 0, 0)
    ]


def test_rules_that_a_file_speaks_against_name_a_winner_only_where_the_moves_fit():
    text = '[GameType "21"] 11-15 *\n\n[Result "1-0"] *\n\n[FEN "W:W22:B1"] 22-18 1-0'
    _, forfeit, played_out = pdn.loads(text, rules=dc.RUSSIAN)
    assert (forfeit.outcome(), named(played_out.outcome())) == (None, "white")
