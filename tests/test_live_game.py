import copy
import json
import pickle
import random

import pytest
from helpers import DATA, any_board, board, game
from hypothesis import given
from hypothesis import strategies as st

import draughts_core as dc
from draughts_core import Color, LiveGame, Piece, Refusal, Termination, pdn

SHUFFLE = "1-5 32-28 5-1 28-32 " * 2


def played(texts, start=None):
    live = LiveGame(start or dc.Board())
    for text in texts.split():
        live = live.play(text)
    return live


def drawn():
    return played(SHUFFLE, board("B:WK32:BK1"))


def test_each_change_is_a_new_game_and_can_be_undone():
    start = LiveGame()
    one = start.play("11-15")
    two = one.play([22, 18])
    assert (start.moves, two.start, two.board) == ((), dc.Board(), dc.apply(one.board, "22-18"))
    assert two.play([15, 22]).moves[-1].captured == (18,)
    assert (two.undo(), one.undo(), hash(two.undo())) == (one, start, hash(one))
    with pytest.raises(dc.DraughtsError, match="no move to take back"):
        start.undo()


@pytest.mark.parametrize(
    ("end", "words"),
    [
        (lambda live: live.resign(Color.BLACK), "White wins: Black resigned"),
        (lambda live: live.time_out(Color.WHITE), "Black wins: White ran out of time"),
        (LiveGame.agree_draw, "Draw by agreement"),
    ],
)
def test_a_declared_end(end, words):
    before = played("11-15")
    ended = end(before)
    assert (str(ended.outcome()), ended.undo(), ended.next_squares()) == (words, before, set())
    assert LiveGame.from_pdn(game(pdn.dumps(ended.to_pdn(tags={"Result": "*"})))) == ended
    for over in (ended, drawn()):
        for act in (end, lambda live: live.play(dc.legal_moves(live.board)[0])):
            with pytest.raises(dc.IllegalMoveError, match="the game is over") as raised:
                act(over)
            assert raised.value.reason is Refusal.GAME_OVER


@given(any_board, st.binary(max_size=40), st.lists(st.none() | st.floats(0, 9999 * 3600)))
def test_a_game_comes_back_from_each_stored_form(start, choices, times):
    live, boards, clocks = LiveGame(start), [start], iter(times)
    for choice in choices:
        if not live.outcome():
            moves = dc.legal_moves(live.board)
            live = live.play(moves[choice % len(moves)], clock=next(clocks, None))
            boards.append(dc.apply(boards[-1], live.moves[-1]))
    assert live.boards() == tuple(boards)
    assert LiveGame.from_dict(json.loads(json.dumps(live.to_dict()))) == live
    assert pickle.loads(pickle.dumps(live)) == copy.deepcopy(live) == live
    read = LiveGame.from_pdn(game(pdn.dumps(live.to_pdn())))
    assert (read.moves, read.board.position) == (live.moves, live.board.position)
    assert (read.outcome(), read.clocks) == (live.outcome(), live.clocks)


def test_only_a_record_plays_on_past_a_draw():
    live = LiveGame.from_pdn(game(f'[FEN "B:WK32:BK1"] {SHUFFLE} 1-6 *'))
    assert (len(live.moves), live.outcome()) == (9, None)
    assert live.undo().outcome().termination is Termination.REPETITION
    assert LiveGame.from_dict(live.to_dict()) == live
    with pytest.raises(dc.DraughtsError, match="goes on after a draw"):
        LiveGame.from_dict(live.to_dict() | {"unclaimed_draws": False})


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 4}, "a newer release"),
        ({"version": 1}, "'clocks' is unknown"),
        ({"version": 2, "clocks": None}, "clocks must be list"),
        ({"version": 2, "clocks": [1]}, "1 clock for 0 moves"),
        ({"version": 2, "moves": [[11, 15]], "clocks": ["1"]}, "clock must be float"),
        ({"version": 2, "moves": [[11, 15]], "clocks": [-1]}, "clock must be from 0"),
        ({"moves": [[11, 15], [11, 15]], "clocks": [1, 1]}, r"moves\[1\]: 11-15 is illegal"),
        ({"moves": [["11", 15]], "clocks": [1]}, r"moves\[0\]: a square must be int"),
        ({"moves": None}, "moves must be list"),
        ({"start": {}}, "not a saved board"),
        ({"declared": 1}, "declared must be dict"),
        ({"more": 1}, "'more' is unknown"),
    ],
)
def test_damaged_data_is_refused(change, words):
    with pytest.raises(dc.DraughtsError, match=words):
        LiveGame.from_dict(LiveGame().to_dict() | change)


def test_a_win_on_the_board_cannot_be_declared_away():
    data = played("15x22", board("B:W18:B15")).to_dict()
    with pytest.raises(dc.DraughtsError, match="but the board says"):
        LiveGame.from_dict(data | {"declared": LiveGame().agree_draw().outcome().to_dict()})


def test_the_pieces_part_way_through_a_capture():
    live = LiveGame(board("W:Wb6:Bc7,f6,h8", dc.RUSSIAN))
    b6, d8, f6, g5, h8 = map(dc.RUSSIAN.parse_square, ["b6", "d8", "f6", "g5", "h8"])
    man, king = Piece(Color.BLACK), Piece(Color.WHITE, king=True)
    assert live.pieces() == live.pieces([b6]) == live.board.pieces()
    assert live.pieces([b6, d8]) == {d8: king, f6: man, h8: man}
    assert live.pieces([b6, d8, g5]) == {g5: king, h8: man}
    with pytest.raises(dc.IllegalMoveError):
        live.pieces([b6, g5, d8])


@pytest.mark.parametrize(
    ("fen", "rules", "square", "reason"),
    [
        ("B:W18:B9,15", dc.ENGLISH, 9, Refusal.CAPTURE_REQUIRED),
        ("B:W18:B9,15", dc.ENGLISH, 1, Refusal.NO_PIECE),
        ("B:W18:B9,15", dc.ENGLISH, 18, Refusal.WRONG_COLOR),
        ("B:W32:B4,8", dc.ENGLISH, 4, Refusal.PIECE_BLOCKED),
        ("W:W32,35:B27,17,30", dc.INTERNATIONAL, 35, Refusal.LONGER_CAPTURE_REQUIRED),
        ("W:WK46,40:B6:+0+346", dc.FRISIAN, 46, Refusal.KING_MUST_REST),
    ],
)
def test_why_a_first_click_cannot_move(fen, rules, square, reason):
    error = LiveGame(board(fen, rules)).refusal([square])
    assert (error.reason, str(error).startswith(f"no move starts on {square}: ")) == (reason, True)


@given(any_board)
def test_just_the_clicks_that_are_offered_have_no_refusal(start):
    live = LiveGame(start)
    refusals = {square: live.refusal([square]) for square in start.rules.squares}
    assert {square for square, error in refusals.items() if not error} == live.next_squares()
    assert Refusal.FOREIGN_MOVE not in [error.reason for error in refusals.values() if error]


def test_clicks_that_fit_two_moves_are_refused():
    live = LiveGame(board("B:W6,7,14,15:B2"))
    assert isinstance(live.refusal([2, 18]), dc.AmbiguousMoveError)


def test_a_win_on_the_board_cannot_just_be_claimed():
    claim = dc.Outcome(Termination.NO_PIECES, Color.BLACK).to_dict()
    with pytest.raises(dc.DraughtsError, match="the game goes on"):
        LiveGame.from_dict(LiveGame().to_dict() | {"declared": claim})
    live = LiveGame.from_pdn(game('[Termination "no-pieces"] 11-15 1-0'))
    assert LiveGame.from_dict(live.to_dict()).outcome() == dc.Outcome(
        Termination.UNKNOWN, Color.BLACK
    )


@pytest.mark.parametrize("number", [0, -1, 33, 99, 10**5000], ids=lambda n: n.bit_length())
@pytest.mark.parametrize("before", [[], [3], [3, 12], [3, 12, 19], [1]], ids=str)
def test_a_click_beside_the_board_is_refused(before, number):
    live = LiveGame(board("B:W8,16,32:B1,3"))
    for path in ([*before, number], [*before, number, 19]):
        error = live.refusal(iter(path))
        assert (error.reason, "is not a square" in str(error)) == (Refusal.UNREACHABLE, True)
        assert live.next_squares(path) == dc.next_squares(live.board, path) == set()
        with pytest.raises(dc.IllegalMoveError, match="is not a square"):
            live.pieces(path)


@pytest.mark.parametrize("click", ["11", 11.0, True, None])
def test_a_click_is_a_whole_number(click):
    for ask in (LiveGame().refusal, LiveGame().next_squares, LiveGame().pieces):
        with pytest.raises(TypeError, match="a square must be int"):
            ask([click])


def timed():
    live = LiveGame().play("11-15", clock=3723.5).play("22-18").play("15x22", clock=59.9996)
    return live.play("25x18", clock=0).time_out("white")


def test_each_move_keeps_its_clock():
    assert timed().clocks == (3723.5, None, 60, 0)
    assert timed().undo().undo().play("26x17", clock=7).clocks == (3723.5, None, 60, 7)
    assert LiveGame().play("11-15", clock=0) != played("11-15")
    assert " ".join(str(timed().to_pdn()).split()).endswith(
        "1. 11-15 {[%clk 1:02:03] [%clkms 3723500]} 1... 22-18 2. 15x22 {[%clk 0:01:00]} "
        "2... 25x18 {[%clk 0:00:00]} *"
    )


def test_each_side_has_the_time_of_its_last_move():
    def times(live):
        return live.time_left("black"), live.time_left(dc.Color.WHITE)

    live = LiveGame()
    assert times(live) == (None, None)
    assert times(live := live.play("11-15", clock=59)) == (59, None)
    assert times(live := live.play("22-18", clock=58)) == (59, 58)
    assert times(live := live.play("15x22", clock=50.5)) == (50.5, 58)
    assert times(live.resign("white")) == (50.5, 58)
    assert times(live := live.time_out("white")) == (50.5, 0)
    assert times(LiveGame.from_pdn(live.to_pdn())) == (50.5, 0)
    assert times(live.undo()) == (50.5, 58)


def test_exact_times_are_read_from_stored_pdn():
    (stored,) = pdn.read(DATA / "stored" / "exact-clocks-v1.pdn")
    assert LiveGame.from_pdn(stored) == timed()


def test_version_2_has_clocks():
    stored = json.loads((DATA / "stored" / "game-v2.json").read_bytes())
    assert (LiveGame.from_dict(stored), timed().to_dict()) == (timed(), stored | {"version": 3})
    assert pickle.loads((DATA / "stored" / "game-v2.pickle").read_bytes()) == timed()


@pytest.mark.parametrize("clock", [-0.1, float("nan"), float("inf"), 10**10, "60", True])
def test_a_clock_is_a_number_of_seconds(clock):
    error = TypeError if isinstance(clock, str | bool) else dc.DraughtsError
    with pytest.raises(error, match="clock must be"):
        LiveGame().play("11-15", clock=clock)


def test_the_clocks_of_a_lidraughts_export_are_kept():
    live = LiveGame.from_pdn(
        game(
            '[GameType "20"] 1. 32-28 {[%clock w0:09:57 B0:10:00]} '
            "19-23 {[%clock W0:09:57 b0:09:41]} {Inaccuracy.} 2. 28x19 {[%clk 9999:9999:99]} *"
        )
    )
    assert live.clocks == LiveGame.from_pdn(live.to_pdn()).clocks == (597, 581, None)


def test_each_board_has_its_own_past():
    start = dc.apply(board("B:WK32:BK1"), "1-5")
    live = played("32-28 5-1 28-32 1-5", start)
    assert [each.repetitions for each in live.boards()] == [1, 1, 1, 2, 2]
    assert (live.undo().boards(), LiveGame(start).boards()) == (live.boards()[:-1], (start,))


@pytest.mark.parametrize("limit", [None, 9, 13])
def test_a_long_history_counts_whole(limit):
    rules = dc.ENGLISH.with_options(move_limit=None, repetition_limit=limit)
    now, rng = board("B:WK32:BK1", rules), random.Random(2)
    live, boards = LiveGame(now), [now]
    while len(boards) < 900 and not dc.outcome(now):
        near = [move for move in dc.legal_moves(now) if not 10 < move.destination < 23]
        move = rng.choice(near)
        now, live = dc.apply(now, move), live.play(move)
        boards.append(now)
        assert (live.board, live.outcome()) == (now, dc.outcome(now))
    assert (live.boards(), len(boards) > 100) == (tuple(boards), True)
    assert (live.outcome() is None) == (limit is None)
