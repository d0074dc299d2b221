import pickle

import pytest
from helpers import board, each_rule_set, game, needs_kernel

import draughts_core as dc
from draughts_core import coach, pdn
from draughts_core.coach import _review

NODES = 200


def live(start, texts):
    played = dc.LiveGame(start)
    for text in texts.split():
        played = played.play(text)
    return played


def review(played):
    return coach.review(played, nodes=NODES)


def test_the_move_that_lost_the_game_is_named_with_a_better_one():
    played = live(board("B:W23,32:B10,15"), "15-19 23x16 10-15").resign("black")
    first, reply, last = review(played)
    assert (first.mark, first.lost_game, first.move) == ("??", True, played.moves[0])
    assert first.best == first.line[0] != first.move
    assert str(first.best) in first.reason
    assert first.score < -0.5 < 0.5 < min(first.loss, reply.score)
    assert (reply.best, reply.loss, reply.mark, reply.reason) == (reply.move, 0, "", "")
    assert not last.lost_game
    assert live(played.start, " ".join(map(str, first.line))).moves == first.line


def test_a_record_gets_the_same_review_which_pickles():
    played = live(board("B:W23,32:B10,15"), "15-19 23x16").resign("black")
    found = review(played)
    assert found == review(played.to_pdn()) == pickle.loads(pickle.dumps(found))
    assert len(set(found)) == 2


def test_only_a_lost_game_has_a_losing_move():
    played = live(board("B:W23,32:B10,15"), "15-19 23x16")
    for ended in (played, played.agree_draw(), played.time_out("white")):
        assert [(each.mark, each.lost_game) for each in review(ended)] == [
            ("??", False),
            ("", False),
        ]


def test_a_man_given_away_in_a_decided_game_is_not_marked():
    (judged,) = review(live(board("B:W21,22,23,25,26,27,29,30,31,32:B1,2,15"), "15-19"))
    assert judged.score < -5
    assert judged.mark == ""


def test_a_missed_win_counts_as_100():
    (judged,) = review(live(board("B:W5:BK6,K32"), "32-28"))
    assert (str(judged.best), round(judged.score + judged.loss)) == ("6-1", 100)


def test_a_mistake_that_a_longer_search_clears_is_not_marked(monkeypatch):
    real, budgets = _review.search_each, []

    def hasty(position, moves, *, nodes, tables):
        budgets.append(nodes)
        (best,) = [each for each in real(position, nodes=1) if each.line[0] not in moves][:1]
        result = type(best)
        return [result(best.line, 0), result(tuple(moves), -200 if nodes == NODES else -1)]

    monkeypatch.setattr(_review, "search_each", hasty)
    (judged,) = review(live(dc.Board(), "11-15"))
    assert (judged.mark, judged.loss) == ("", 0.01)
    assert budgets[1] > 5 * budgets[0]


def test_a_repetition_loses_a_win_only_if_the_game_ends_there():
    start = '[FEN "B:WK32:BK1,K2,K3"]' + " 1-5 32-28 5-1 28-32" * 2
    assert all(each.score != 0 for each in review(game(f"{start} 1-5 32-28 5-1 *")))
    assert review(game(f"{start} 1/2-1/2"))[-1].score == 0


def test_a_set_up_among_the_moves_and_a_game_with_none():
    found = review(game('11-15 /FEN "B:W23,32:B10,15"/ 15-19 23x16 *'))
    assert [each.mark for each in found] == ["", "??", ""]
    assert review(dc.LiveGame().resign("black")) == ()


@each_rule_set
def test_every_rule_set(rules):
    played = dc.LiveGame(dc.Board(rules))
    for _ in range(4):
        played = played.play(dc.legal_moves(played.board)[-1])
    found = coach.review(played, nodes=5)
    assert tuple(each.move for each in found) == played.moves
    for before, each in zip(played.boards(), found, strict=False):
        assert each.best in dc.legal_moves(before)
        assert each.loss >= 0


def test_bad_arguments():
    with pytest.raises(TypeError, match="game must be LiveGame or Game"):
        coach.review(dc.Board())
    with pytest.raises(dc.DraughtsError, match="nodes must be from 1"):
        coach.review(dc.LiveGame(), nodes=0)
    with pytest.raises(pdn.PdnError, match="9-13 is illegal"):
        review(game("11-15 22-18 9-13 *"))


@needs_kernel
def test_a_shot_that_the_players_saw_counts_though_a_search_is_too_short_for_it():
    moves = """11-15 23-18 9-14 18x11 8x15 22-18 15x22 25x9 5x14 27-23 4-8 29-25 8-11 24-19 6-9
    26-22 11-15 32-27 15x24 28x19 7-11 30-26 3-7 22-18 12-16 19x12 10-15"""  # Fuller, Tinsley, 1946
    found = coach.review(live(dc.Board(), moves).resign("white"))
    (losing,) = [index for index, each in enumerate(found) if each.lost_game]
    assert losing in (21, 23)
    assert found[23].score < -0.5
