"""What the ten further rule sets and the house rules for movement add."""

import pickle

import pytest
from helpers import RULE_SETS, after, board, each_rule_set, game, moves

import draughts_core as dc
from draughts_core import Color, Outcome, Termination, pdn

GIVEAWAY = dc.ENGLISH.with_options(giveaway=True)


def test_the_catalogue_is_read_only_and_finds_all_by_name():
    assert len(dc.RULE_SETS) == 17
    assert all(getattr(dc, name.upper()) is rules for name, rules in dc.RULE_SETS.items())
    with pytest.raises(TypeError):
        dc.RULE_SETS["mine"] = dc.ENGLISH


@pytest.mark.parametrize(
    ("rules", "square", "name", "cell"),
    [
        (dc.SPANISH, 1, "h1", (7, 7)),
        (dc.SPANISH, 4, "b1", (7, 1)),
        (dc.SPANISH, 32, "a8", (0, 0)),
        (dc.THAI, 1, "b8", (7, 6)),  # as Black, who moves first, sees it
        (dc.TURKISH, 1, "a8", (0, 0)),
        (dc.SPANTSIRETTI, 5, "j8", (0, 9)),
        (dc.SPANTSIRETTI, 5, "K8", (0, 9)),
        (dc.INTERNATIONAL, 5, "j10", (0, 9)),
        (dc.CANADIAN, 6, "l12", (0, 11)),
        (dc.CANADIAN, 72, "k1", (11, 10)),
    ],
)
def test_where_the_squares_are(rules, square, name, cell):
    assert (rules.parse_square(name), rules.locate(square)) == (square, cell)


@pytest.mark.parametrize(
    ("rules", "fen", "standard"),
    [
        (dc.SPANTSIRETTI, "W:Wk2,Kk4:BK8", "W:WKj4,j2:Bj8"),
        (dc.SPANTSIRETTI, "W:WK2:BK8", "W:WKd8:BKe7"),
        (dc.SPANTSIRETTI, "W:WA1,K2:BKK8", "W:Wj2,a1:BKj8"),
        (dc.INTERNATIONAL, "w:wk2:bk8", "W:WK2:BK8"),
        (dc.CANADIAN, "W:Wk1,a1:BKl12", "W:W67,72:BK6"),
        (dc.FRISIAN, "W:WK5,30:BK46,9:H3:F20:+246+105", "W:WK5,30:B9,K46:+246+105"),
        (dc.FRISIAN, "W:WK5,30:B9:+0+0:H0:F1", "W:WK5,30:B9"),
        (dc.FRISIAN, "W:WK5:B9:+0+305", "W:WK5:B9"),
    ],
)
def test_fens(rules, fen, standard):
    assert board(fen, rules).fen() == standard


@pytest.mark.parametrize(
    ("rules", "ending", "cause"),
    [
        (dc.FRISIAN, "+0+406", "3 is the most"),
        (dc.FRISIAN, "+0+230", "a king on 30, but none is there"),
        (dc.FRISIAN, "+205+0", "Black's run"),
        (dc.FRISIAN, "+2", "not each side's king run"),
        (dc.INTERNATIONAL, "+0+205", "counts none"),
    ],
)
def test_a_bad_run_is_refused(rules, ending, cause):
    with pytest.raises(dc.FenError, match=cause):
        board(f"W:WK5,30:B9:{ending}", rules)


def test_runs_are_part_of_the_position():
    tired = after(board("W:WK46,50:B1", dc.FRISIAN), "46-41 1-6 41-47 6-11 47-42 11-16")
    fresh = board(tired.fen().rpartition(":")[0], dc.FRISIAN)
    assert tired.fen() == "W:WK42,50:B16:+0+342"
    assert (tired.pieces(), tired.position == fresh.position) == (fresh.pieces(), False)
    assert pickle.loads(pickle.dumps(tired)) == tired == board(tired.fen(), dc.FRISIAN)
    assert dc.next_squares(tired) == {50}
    assert dc.perft(tired, 4, hash_mb=1) == dc.perft(tired, 4) < dc.perft(fresh, 4)


@pytest.mark.parametrize(
    ("rules", "fen", "move", "reason", "words"),
    [
        (dc.FRISIAN, "W:WK46,50:B1:+0+346", "46-41", "KING_MUST_REST", "3 plain moves"),
        (dc.FRISIAN, "W:WK46,50:B1:+0+346", "46-47", "UNREACHABLE", "cannot step or jump"),
        (dc.FRISIAN, "W:W28:B27,K29", "28x26", "STRONGER_CAPTURE_REQUIRED", "more valuable"),
        (dc.FRISIAN, "W:WK46,50:B16,40", "50x30", "STRONGER_CAPTURE_REQUIRED", "by a king"),
        (dc.SPANISH, "W:WK4,12:BK15,21", "4x25", "STRONGER_CAPTURE_REQUIRED", "most kings"),
        (dc.SPANISH, "W:W10:B32", "10-6", "MAN_MOVES_FORWARD", "forward only"),
        (dc.TURKISH, "W:Wd4:Bh7", "d4-d3", "MAN_MOVES_FORWARD", "forward or sideways"),
        (dc.TURKISH, "W:Wd4:Bh7", "d4-e5", "UNREACHABLE", "cannot step or jump"),
        (dc.TURKISH, "W:WKd4:Bb4,g4", "d4xa4xh4", "MOVE_ALREADY_ENDED", "on a4"),
        (dc.TURKISH, "W:WKc1:Be5,g4,c3,e3", "c1xc5xe3", "UNREACHABLE", "that way"),
        (dc.PORTUGUESE, "B:WK5,K6:BK1", "1x10x3x32", "MOVE_ALREADY_ENDED", "on 3"),
        (dc.THAI, "B:W22:BK29", "29-15", "UNREACHABLE", "lands right behind it, on 18"),
        (dc.BREAKTHROUGH, "B:WK3:B20", "20-25", "GAME_OVER", "Black has no move and has lost"),
        (GIVEAWAY, "W:W5:B1", "5-1", "OCCUPIED", "White has no move and has won"),
    ],
)
def test_a_refusal_is_true(rules, fen, move, reason, words):
    with pytest.raises(dc.IllegalMoveError, match=words) as caught:
        dc.apply(board(fen, rules), move)
    assert caught.value.reason is dc.Refusal[reason]


@pytest.mark.parametrize(
    ("rules", "fen", "words"),
    [
        (GIVEAWAY, "W:W5:B1", "White wins by having no move"),
        (dc.ANTIDRAUGHTS, "B:W30:B", "Black wins by having no pieces left"),
        (dc.BREAKTHROUGH, "B:WK3:B20", "White wins: the first king has been crowned"),
        (dc.TURKISH, "W:Wa2:BKh8", "Draw by the endgame limit"),
        (dc.TURKISH, "W:Wa2,b2:BKh8", "None"),
    ],
)
def test_how_games_end(rules, fen, words):
    assert str(dc.outcome(board(fen, rules))) == words


def test_either_route_of_a_merged_ring_may_be_clicked():
    start = board("W:W38:B22,28,32", dc.FRISIAN)
    assert (dc.next_squares(start, [38]), dc.next_squares(start, [38, 27])) == ({18}, {18})
    assert dc.find_move(start, [38, 27, 18, 38]) == dc.legal_moves(start)[0]


def test_house_rules_make_one_game_of_another():
    pool = dc.ENGLISH.with_options(flying_kings=True, men_capture_backwards=True)
    assert dc.perft(dc.Board(pool), 5) == dc.perft(dc.Board(dc.POOL), 5) == 7482
    assert moves("W:WKa1:Bh8", dc.RUSSIAN.with_options(flying_kings=False)) == ["a1-b2"]
    assert moves("W:Wd4:Bd3,h7", dc.TURKISH.with_options(men_capture_backwards=True)) == ["d4xd2"]
    assert moves("W:W28:B38,27", dc.FRISIAN.with_options(men_capture_backwards=False)) == ["28x26"]
    assert pool.with_options(flying_kings=False, men_capture_backwards=False) is dc.ENGLISH
    with pytest.raises(dc.DraughtsError, match="makes no sense in Breakthrough"):
        dc.BREAKTHROUGH.with_options(flying_kings=False)


@each_rule_set
def test_house_rules_travel(rules):
    changed = rules.with_options(
        giveaway=not rules.giveaway, men_capture_backwards=not rules.men_capture_backwards
    )
    start = dc.Board(changed)
    written = pdn.dumps(pdn.Game.from_moves(dc.legal_moves(start)[:1], start=start))
    assert game(written).rules == dc.Board.from_dict(start.to_dict()).rules == changed != rules
    assert eval(f"dc.{changed!r}") == changed


@pytest.mark.parametrize(
    ("tag", "rules"),
    [
        *((f'Variant "{rules.name.title()}"', rules) for rules in RULE_SETS),
        ('Variant "Frysk!"', dc.FRYSK),
        ('Variant "English giveaway"', GIVEAWAY),
        ('GameType "43"', dc.TURKISH),
        ('GameType "24,W,8,8,N1,1"', dc.SPANISH),
        ('GameType "31,B,8,8,N2,0"', dc.THAI),
        ('GameType "41,W,10,8,A0,0"', dc.SPANTSIRETTI),
    ],
)
def test_tags_name_the_rules(tag, rules):
    assert game(f"[{tag}] *").rules == rules


def test_a_large_board_in_algebraic_pdn():
    read = game('[GameType "27,W,12,12,A0,0"] [FEN "W:Wk9:Bl12"] k9-j10 l12-k11 j10xl12 2-0')
    assert read.outcome() == Outcome(Termination.NO_PIECES, Color.WHITE)
    assert pdn.dumps(read).endswith("1. k9-j10 l12-k11 2. j10xl12 *\n")


@pytest.mark.slow
def test_a_position_with_too_many_routes_is_refused_but_can_be_judged():
    fen = "W:WK50:B2,4,6,8,9,10,13,18,19,21,22,27,30,32,35,36,38,42,43,45,K46,K49"
    start = board(fen, dc.FRISIAN)
    for call in (dc.legal_moves, lambda at: dc.perft(at, 2)):
        with pytest.raises(dc.DraughtsError, match=r"too many capture routes.*200,000"):
            call(start)
    assert dc.outcome(start) is None
