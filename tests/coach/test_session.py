"""A casual game: what is saved of it, and when the computer takes a draw."""

import pytest
from attrs import evolve
from helpers import board

import draughts_core as dc
from draughts_core import pdn
from draughts_core.coach._session import Session
from draughts_core.pdn._reading import GameReader

HEAD = '% From the club\n[White "Ann"]\n[Black "Bo"]\n[FEN "W:W22,30:B1,9"]\n'


def resumed(tmp_path, text):
    (file := tmp_path / "a.pdn").write_text(text)
    return Session.resume(GameReader(), file), file


def test_a_resumed_game_keeps_its_line_comments_and_its_numbers(tmp_path):
    session, file = resumed(tmp_path, f"{HEAD}\n30... 22-18\n% Slow\n*")
    later = evolve(session, game=session.game.play("1-5"))
    assert later.save(file, is_own_file=True) is None
    assert file.read_text().startswith(HEAD)
    assert file.read_text().endswith("30... 22-18\n% Slow\n31. 1-5 *\n")


def test_saving_settles_no_doubt(tmp_path):
    text = '[White "Ann"]\n[Black "Bo"]\n[Result "1-0"]\n\n1. c3-d4 0-1\n'
    session, _ = resumed(tmp_path, text)
    assert pdn.dumps(session.to_pdn()) == text
    assert "GameType" not in evolve(session, game=session.game.play("f6-e5")).to_pdn().tags


def test_moves_that_were_taken_back_stay_in_a_copy(tmp_path):
    session, file = resumed(tmp_path, "11-15 {mine} *")
    assert "kept as" in evolve(session, game=session.game.undo()).save(file, is_own_file=True)
    assert file.with_suffix(".pdn.orig").read_text() == "11-15 {mine} *"


@pytest.mark.parametrize(
    ("fen", "accepts"),
    [("B:WK30:B1", False), ("B:WK30,K31:B1,2,3", True), ("B:WK30,K31,K32:B1,2,3,4", False)],
)
@pytest.mark.parametrize("giveaway", [False, True])
def test_a_king_is_a_man_and_a_half_in_an_offer_of_a_draw(fen, accepts, giveaway):
    start = board(fen, dc.ENGLISH.with_options(giveaway=giveaway))
    session = Session(dc.LiveGame(start), computer=dc.Color.WHITE)
    assert session.computer_accepts_draw() == (accepts or giveaway)


def test_a_file_of_two_games_is_not_resumed(tmp_path):
    with pytest.raises(pdn.PdnError, match="must hold one game"):
        resumed(tmp_path, "11-15 *\n\n9-13 *")


def test_a_person_who_takes_the_computers_side_is_not_named_after_it(tmp_path):
    session, _ = resumed(tmp_path, '[Black "Ann"] [White "Computer (easy)"] 11-15 *')
    assert (session.computer, session.skill) == (dc.Color.WHITE, "easy")
    assert dict(evolve(session, computer=None).to_pdn().tags) == {"Black": "Ann", "White": "Player"}
