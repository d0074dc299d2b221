import pytest

import draughts_core as dc
from draughts_core import Color, Outcome, Termination, pdn


def tagged(word, result="1-0"):
    (game,) = pdn.loads(f'[Result "{result}"] [Termination "{word}"] 11-15 *')
    return game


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
