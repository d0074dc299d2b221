"""Boards, live games and batches draw just where the naive rules do."""

import json
import pickle
import random

import naive
import pytest
from helpers import DATA, after, board, each_rule_set

import draughts_core as dc
from draughts_core import LiveGame, Outcome, Termination, coach, ml, pdn

REPETITION = Outcome(Termination.REPETITION)
MEN = board("W:Wa2,c2:Bf7,h7", dc.TURKISH)
SHUFFLE = "a2-b2 h7-g7 b2-a2 g7-h7 "
KEPT = {(n, n) for n in range(8)}  # the Spanish long diagonal, whose ending needs it held
# Each side's kings and men.
MATERIALS = [
    ((0, 2), (0, 2)),
    ((0, 2), (0, 1)),
    ((0, 1), (0, 1)),
    ((1, 0), (1, 0)),
    ((2, 0), (1, 0)),
    ((1, 2), (1, 0)),
    ((3, 0), (1, 0)),
    ((2, 0), (2, 0)),
    ((2, 1), (2, 0)),
    ((2, 1), (2, 2)),
]


def set_up(rules, material, rng):
    inner = [square for square in rules.squares if 0 < rules.locate(square)[0] < rules.height - 1]
    pieces = [
        dc.Piece(color, king=number < kings)
        for color, (kings, men) in zip(rng.sample(list(dc.Color), 2), material, strict=True)
        for number in range(kings + men)
    ]
    placed = dict(zip(rng.sample(inner, len(pieces)), pieces, strict=True))
    return dc.Board.from_pieces(placed, turn=rng.choice(list(dc.Color)), rules=rules)


def dawdle(now, played, goes_back, rng):
    """Choose a move that leads toward a draw: back again, or a king's that offers nothing."""
    legal = list(dc.legal_moves(now))
    rng.shuffle(legal)
    back = [move for move in legal if len(played) > 1 and move.path == played[-2].path[::-1]]
    if back and rng.random() < goes_back:
        return back[0]
    legal.sort(key=lambda move: now.rules.locate(move.origin) in KEPT)
    legal.sort(key=lambda move: (move in back, not now.piece_at(move.origin).king))
    safe = (m for m in legal if not any(r.captured for r in dc.legal_moves(dc.apply(now, m))))
    return next(safe, legal[0]) if rng.random() < 0.97 else legal[-1]


def play_and_compare(start, goes_back, rng, plies=125):
    """Play to the first end, and name it if it is a draw."""
    now, record, played = start, naive.Record(start), []
    if ending := dc.outcome(start):
        assert ending.winner or ending.termination.value == record.draw()
        return None if ending.winner else record.draw()
    live, batch = LiveGame(start), ml.Batch.from_boards([start])
    for _ in range(plies):
        played.append(move := dawdle(now, played, goes_back, rng))
        for action in ml.actions_of(now, move):
            rewards, done = batch.step([action])
        now, live = dc.apply(now, move), live.play(move)
        record.add(now)
        ending = dc.outcome(now)
        assert (now.repetitions, now.quiet_plies) == (record.repetitions(), record.quiet_plies())
        assert (live.outcome(), done[0]) == (ending, ending is not None)
        if not dc.legal_moves(now):
            assert ending.winner is naive.winner(now)
            return None
        assert (ending and ending.termination.value, rewards[0]) == (record.draw(), 0), now
        if ending:
            break
        assert batch.board(0) == now
    assert dc.Board.from_dict(now.to_dict()) == live.board == now
    return record.draw()


@each_rule_set
def test_draws_agree_with_the_naive_rules(rules):
    rng, seen = random.Random(1), set()
    for material in MATERIALS:
        for goes_back in (0, 0.9):
            seen.add(play_and_compare(set_up(rules, material, rng), goes_back, rng))
    limits = {
        "repetition": rules.repetition_limit,
        "move-limit": rules.move_limit,
        "endgame-limit": rules.name in naive.ENDINGS,
    }
    wanted = {name for name, limit in limits.items() if limit}
    for material in MATERIALS * 30:
        if not wanted <= seen:
            seen.add(play_and_compare(set_up(rules, material, rng), 0, rng))
    assert seen - {None} == wanted


@pytest.mark.parametrize("progress", dc.Progress)
@pytest.mark.parametrize("rules", [dc.SPANISH, dc.TURKISH, dc.RUSSIAN], ids=repr)
def test_draws_agree_under_a_short_move_limit(rules, progress):
    rng, rules = random.Random(2), rules.with_options(move_limit=3, progress=progress)
    seen = {play_and_compare(set_up(rules, each, rng), 0.5, rng) for each in MATERIALS * 3}
    assert "move-limit" in seen


def test_men_repeat_a_position_by_stepping_sideways():
    drawn = after(MEN, SHUFFLE * 2)
    assert (dc.outcome(drawn), drawn.repetitions, drawn.quiet_plies) == (REPETITION, 3, 0)
    assert dc.outcome(after(MEN, SHUFFLE + "a2-b2 h7-g7 b2-a2")) is None
    assert pickle.loads(pickle.dumps(drawn)) == drawn
    assert after(drawn, "a2-a3").to_dict()["history"] == []


def test_a_saved_history_holds_no_step_forward():
    data = after(MEN, "a2-a3").to_dict() | {"history": [MEN.fen()]}
    with pytest.raises(dc.DraughtsError, match="no king's step or sideways step"):
        dc.Board.from_dict(data)


def test_a_saved_count_covers_the_kings_steps_since_a_man_moved():
    now = after(board("W:Wa2,Kc1:Bf7,Kh8", dc.TURKISH), "c1-d1 f7-g7 d1-c1 h8-g8")
    assert dc.Board.from_dict(now.to_dict()).quiet_plies == 2
    with pytest.raises(dc.DraughtsError, match="quiet_plies must be from 2"):
        dc.Board.from_dict(now.to_dict() | {"quiet_plies": 1})


def test_the_coach_takes_a_repetition_by_men_only_when_behind():
    behind = after(board("W:Wa2,c2,e2:Bh7", dc.TURKISH), SHUFFLE + "a2-b2 h7-g7 b2-a2")
    assert str(coach.analyse(behind, depth=3).move) == "g7-h7"
    ahead = after(board("W:Wa2:Bd7,f7,h7", dc.TURKISH), SHUFFLE + "a2-b2 h7-g7 b2-a2")
    assert str(coach.analyse(ahead, depth=3).move) != "g7-h7"


def test_a_long_shuffle_of_men_keeps_a_bounded_history():
    (game,) = pdn.loads(f'[GameType "30"] [FEN "{MEN.fen()}"] {SHUFFLE * 1000} *')
    assert 100 < game.boards()[-1].repetitions <= 251


def test_games_that_were_stored_past_a_repetition_by_men_open_whole():
    stored = DATA / "stored" / "repeated-by-men-v1"
    saved = list(map(LiveGame.from_dict, json.loads(stored.with_suffix(".json").read_bytes())))
    pickled, last_board = pickle.loads(stored.with_suffix(".pickle").read_bytes())
    assert saved == pickled == list(map(LiveGame.from_pdn, pdn.read(stored.with_suffix(".pdn"))))
    assert [(len(game.moves), str(game.outcome())) for game in saved] == [
        (10, "None"),
        (10, "White wins: Black resigned"),
        (8, "Black wins: White resigned"),
    ]
    assert [LiveGame.from_dict(game.to_dict()) for game in saved] == saved
    assert last_board == MEN


@pytest.mark.parametrize("rules", [dc.SPANISH, dc.PORTUGUESE], ids=repr)
def test_taking_the_long_diagonal_gives_twelve_fresh_moves(rules):
    start = board("W:WK2,K3,K8:BK29", rules.with_options(repetition_limit=None))
    late = dc.Board.from_dict(start.to_dict() | {"quiet_plies": 38})
    assert dc.outcome(after(late, "2-6 29-25")) == Outcome(Termination.MOVE_LIMIT)
    held = after(late, "2-5 " + "29-25 3-6 25-29 6-3 " * 5 + "29-25 3-6 25-29")
    assert (held.quiet_plies, dc.outcome(held)) == (62, None)
    assert dc.outcome(after(held, "6-3")) == Outcome(Termination.ENDGAME_LIMIT)
    assert dc.outcome(after(held, "5-2")) == Outcome(Termination.MOVE_LIMIT)
