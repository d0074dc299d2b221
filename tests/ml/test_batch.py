import copy
import os
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import after, any_board, board, crowded, each_rule_set, needs_kernel, python
from hypothesis import given, settings

import draughts_core as dc
from draughts_core import ml
from draughts_core._core.compiled import hash_words
from draughts_core.ml._encoding import encoding_of

FORK = "B:W18,19,26,27,32:B2,3,8,11,15,20,21"


def contents(batch):
    return [(batch.board(i), batch.path(i)) for i in range(len(batch))]


def hold_to_the_rules(boards, steps, seed):
    """Play a batch at random, beside boards that know nothing of it."""
    batch, rng = ml.Batch.from_boards(boards), np.random.default_rng(seed)
    taken, ended = [() for _ in boards], 0
    for _ in range(steps):
        masks, planes, turns = batch.masks(), batch.observations(), batch.turns()
        actions, keys = batch.random_actions(rng), batch.keys()
        for i, now in enumerate(boards):
            assert (batch.board(i), list(dc.Color)[turns[i]]) == (now, now.turn)
            assert batch.path(i) or keys[i] == now.key()
            stated = np.empty_like(planes[i])
            encoding_of(now.rules).write_planes(now, batch.path(i), stated)
            assert (planes[i] == stated).all()
        rewards, done = batch.step(actions)
        for i, now in enumerate(boards):
            whole = {ml.actions_of(now, move): move for move in dc.legal_moves(now)}
            assert len(whole) == len(dc.legal_moves(now))
            hops = len(taken[i])
            assert set(np.flatnonzero(masks[i])) == {a[hops] for a in whole if a[:hops] == taken[i]}
            taken[i] += (actions[i],)
            ending = None
            if move := whole.get(taken[i]):
                assert ml.move_of(now, taken[i]) == move
                ending = dc.outcome(child := dc.apply(now, move))
                boards[i], taken[i] = dc.Board(now.rules) if ending else child, ()
            winner = ending and ending.winner
            assert rewards[i] == (0 if not winner else 1 if winner is now.turn else -1)
            assert done[i] == bool(ending)
        ended += done.sum()
    return ended


@each_rule_set
def test_a_batch_plays_by_the_rules(rules):
    rng = random.Random(1)
    kings = "W:WK{1},K{2}:BK{0}".format(*rules.squares[-3:])
    boards = [dc.Board(rules), board(kings, rules), *(crowded(rules, rng) for _ in range(3))]
    boards.append(board(f"W:W{rules.squares[12]}:B{rules.squares[-13]}", rules))
    assert hold_to_the_rules([b for b in boards if not dc.outcome(b)], 90, seed=1)


@settings(max_examples=60)
@given(any_board)
def test_a_batch_plays_by_any_house_rules_with_any_past(start):
    if not dc.outcome(start):
        hold_to_the_rules([start], 25, seed=start.key())


ENDINGS = [
    ("B:W18:B15", dc.ENGLISH, "15x22", "no-pieces", 1),
    ("B:W5:B1,K6", dc.ENGLISH, "6-2", "blocked", 1),
    ("W:W6:B20", dc.BREAKTHROUGH, "6-1", "first-king", 1),
    ("W:W28:B23", dc.ANTIDRAUGHTS, "28x19", "giveaway-no-pieces", -1),
    ("B:W6:B1,K7", dc.ANTIDRAUGHTS, "7-2", "giveaway-blocked", -1),
    ("B:WK32:BK1", dc.ENGLISH, "1-5 32-28 5-1 28-32 " * 2, "repetition", 0),
    ("B:WK32:BK1", dc.ENGLISH.with_options(move_limit=1), "1-5 32-28", "move-limit", 0),
    (
        "W:WK47:BK1",
        dc.INTERNATIONAL,
        "47-42 1-6 42-48 6-11 48-25 11-2 25-3 2-35 3-26 35-49",
        "endgame-limit",
        0,
    ),
]


@pytest.mark.parametrize(("fen", "rules", "moves", "termination", "reward"), ENDINGS)
def test_a_game_may_stay_at_its_end(fen, rules, moves, termination, reward):
    now = board(fen, rules)
    batch = ml.Batch.from_boards([now])
    for move in moves.split():
        assert batch.outcomes() == (None,)
        rewards, done = batch.step(ml.actions_of(now, move), restart=False)
        now = dc.apply(now, move)
    assert (rewards[0], done[0], dc.outcome(now).termination.value) == (reward, True, termination)
    for twin in (batch, batch[0], ml.Batch.concatenate([batch]), pickle.loads(pickle.dumps(batch))):
        for ignored in (-1, 0, 2**40):
            rewards, done = twin.step([ignored], restart=False)
            assert (rewards[0], done[0]) == (0, True)
        assert (twin.outcomes(), contents(twin)) == ((dc.outcome(now),), [(now, ())])
        assert (twin.keys()[0], list(dc.Color)[twin.turns()[0]]) == (now.key(), now.turn)
        assert (twin.observations() == ml.encode([now])).all() and not twin.masks().any()
        assert twin.random_actions(np.random.default_rng(1)).tolist() == [-1]
    assert batch.__reduce__()[1][0] == 2  # which an earlier release refuses
    rewards, done = batch.step([-1])
    assert (rewards[0], done[0], contents(batch)) == (0, True, [(dc.Board(rules), ())])
    assert batch.outcomes() == (None,) and batch.masks().any()


def test_a_finished_game_leaves_the_others_as_they_would_be():
    batch, rng = ml.Batch.from_boards([board("B:W18:B15"), dc.Board()]), np.random.default_rng(1)
    alone = batch[1]
    for _ in range(5):
        actions = batch.random_actions(rng)
        assert batch.step(actions, restart=False)[1].tolist() == [True, False]
        alone.step(actions[1:])
    with pytest.raises(dc.IllegalMoveError, match="game 1"):
        batch.step([-1, -1])
    assert contents(batch) == [(board("W:W:B22"), ()), *contents(alone)]


def test_each_hop_of_a_capture_has_a_key_of_its_own():
    start = board(FORK)
    batch = ml.Batch.from_boards([start] * 2)
    routes = np.array([ml.actions_of(start, move) for move in ("15x22x31", "15x24x31")])
    batch.step(routes[:, 0])
    assert batch.keys().dtype == np.uint64
    assert batch.keys().tolist() == [hash_words(start.key(), (15, to)) for to in (22, 24)]
    assert len({start.key(), *batch.keys().tolist()}) == 3


def test_batches_are_joined_as_copies():
    one = ml.Batch.from_boards([after(board("B:WK32:BK1"), "1-5"), board(FORK)])
    one.step(one.random_actions(rng := np.random.default_rng(1)))
    parts, before = [one, ml.Batch(0), ml.Batch(1), one], contents(one)
    joined = ml.Batch.concatenate(iter(parts))
    assert contents(joined) == [*before, (dc.Board(), ()), *before]
    joined.step(joined.random_actions(rng))
    assert contents(one) == before


def test_one_seed_gives_the_same_games_on_each_back_end():
    batch, rng = ml.Batch(4, rules=dc.RUSSIAN), np.random.default_rng(5)
    for _ in range(30):
        batch.step(batch.random_actions(rng))
    assert batch.board(3).fen() == "W:Wa3,b2,d2,a1,e1:Bd8,h8,c7,e7,g7,h2"


def test_captures_with_the_same_ends_have_different_actions():
    start = board(FORK)
    one, other = ml.actions_of(start, "15x22x31"), ml.actions_of(start, "15x24x31")
    assert not set(one) & set(other)
    assert (33 - ml.hops()[list(one)]).tolist() == [[15, 22], [22, 31]]
    with pytest.raises(dc.IllegalMoveError, match="before the move is whole"):
        ml.move_of(start, one[:1])
    for wrong in ([one[0], other[1]], [*one, one[0]], [-1], [170]):
        with pytest.raises(dc.IllegalMoveError):
            ml.move_of(start, wrong)


def test_the_planes_show_a_capture_under_way_and_the_draw_counts():
    batch = ml.Batch.from_boards([board(FORK)])
    batch.step(ml.actions_of(board(FORK), "15x22x31")[:1])
    planes = batch.observations()[0]
    assert planes.sum(axis=(1, 2)).tolist() == [7, 0, 4, 0, 1, 1, 0, 0, 0, 0]
    assert (planes[4, 2, 5], planes[5, 3, 4], planes[0, 2, 5], batch.path(0)) == (1, 1, 1, (15, 22))
    shuffled = after(board("W:WK47,K48:BK1", dc.INTERNATIONAL), "47-42 1-6 42-47 6-1")
    assert ml.encode([shuffled])[0, 7:, 0, 0].tolist() == [1, 4, 6]
    assert ml.encode([board("W:WK46,40:B6:+0+246", dc.FRISIAN)])[0, 6, 9, 0] == 2


@given(any_board)
def test_both_colours_see_the_same(start):
    planes = ml.encode([start, start.flipped()])
    assert (planes[0] == planes[1]).all()


@pytest.mark.parametrize("wrong", [-1, 0, 170, 2**40])
def test_an_illegal_action_changes_nothing(wrong):
    batch = ml.Batch.from_boards([board("B:WK32:BK1"), board(FORK), dc.Board()])
    actions, before = batch.random_actions(np.random.default_rng(1)), contents(batch)
    masks = batch.masks()
    with pytest.raises(dc.IllegalMoveError, match=f"game 2: .*action {wrong}"):
        batch.step([*actions[:2], wrong])
    assert contents(batch) == before
    assert (batch.masks() == masks).all()


def test_wrong_calls():
    batch = ml.Batch(2)
    for call, error, words in [
        (lambda: batch.step([1.0, 2.0]), TypeError, "integers, not float64"),
        (lambda: batch.step([1]), dc.DraughtsError, "give 2 actions"),
        (lambda: batch.board(2), IndexError, "no game 2"),
        (lambda: batch[[0, -3]], IndexError, "no game -3"),
        (lambda: batch[[True]], TypeError, "a bool for each game"),
        (lambda: batch.random_actions(random.Random()), TypeError, "Generator"),
        (lambda: batch.__setitem__(0, ml.Batch(1, rules=dc.POOL)), dc.DraughtsError, "POOL"),
        (lambda: batch.__setitem__(0, batch), dc.DraughtsError, "cannot fill"),
        (lambda: batch.step([1, 1], restart="no"), TypeError, "restart must be bool"),
        (lambda: ml.Batch.concatenate([]), dc.DraughtsError, "at least one batch"),
        (lambda: ml.Batch.concatenate(batch), TypeError, "batches must be Iterable"),
        (lambda: ml.Batch.concatenate([batch, 1]), TypeError, "batch 1 must be Batch"),
        (
            lambda: ml.Batch.concatenate([batch, ml.Batch(1, rules=dc.POOL)]),
            dc.DraughtsError,
            "batch 1 has the rules POOL",
        ),
        (lambda: ml.Batch._restore(3, dc.ENGLISH, []), dc.DraughtsError, "version 3"),
        (lambda: ml.Batch(-1), dc.DraughtsError, "size must be"),
        (lambda: ml.Batch.from_boards([board("B:W18:B")]), dc.DraughtsError, "board 0 is over"),
        (lambda: ml.encode([dc.Board(), dc.Board(dc.POOL)]), dc.DraughtsError, "board 1 has"),
        (lambda: ml.encode(["x"]), TypeError, "board 0 must be Board"),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_copies_go_their_own_ways():
    rng = np.random.default_rng(1)
    batch = ml.Batch.from_boards([after(board("B:WK32:BK1"), "1-5"), board(FORK), dc.Board()])
    batch.step(batch.random_actions(rng))
    before = contents(batch)
    assert before[1][1]
    for twin in (
        batch.copy(),
        copy.copy(batch),
        copy.deepcopy(batch),
        pickle.loads(pickle.dumps(batch)),
    ):
        assert contents(twin) == before
        assert (twin.observations() == batch.observations()).all()
        twin.step(twin.random_actions(rng))
    assert contents(batch) == before
    for index, picked in [(-1, [2]), (slice(None, None, -2), [2, 0]), ([1, 1], [1, 1]), ([], [])]:
        assert contents(batch[index]) == [before[i] for i in picked]
    assert contents(batch[np.array([True, False, True])]) == before[::2]
    batch[::-1] = batch
    assert contents(batch) == before[::-1]
    batch[[0, 1]] = batch[2]
    assert contents(batch) == [before[0]] * 3


@needs_kernel
def test_threads_may_share_a_batch():
    batch = ml.Batch(200)

    def work(seed):
        rng, stepped = np.random.default_rng(seed), 0
        for _ in range(100):
            own = batch.copy()
            own.step(own.random_actions(rng))
            batch[:] = own
            stepped += batch.masks().any(axis=1).all()
        return stepped

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(work, range(3))) == [100] * 3


FORKING = """
import os, signal, threading
import numpy as np, draughts_core as dc
batch, stop = dc.ml.Batch(5000 if dc.backend() == "c" else 50), threading.Event()
def play(seed):
    batch.step(batch.random_actions(np.random.default_rng(seed)))
def work():
    while not stop.is_set():
        play(1)
play(1)
thread = threading.Thread(target=work)
thread.start()
for _ in range(10):
    stop.wait(0.002)
    if not (child := os.fork()):
        signal.alarm(20)  # so that a child that hangs fails the test
        play(2)
        (other := threading.Thread(target=batch.copy)).start()
        other.join()
        os._exit(0 if batch.masks().any(axis=1).all() else 1)
    print(status := os.waitpid(child, 0)[1])
    if status:
        break
stop.set()
thread.join()
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_a_child_forked_while_a_thread_steps_can_use_the_batch():
    assert python(FORKING).stdout.split() == ["0"] * 10


@pytest.mark.parametrize("rules", [dc.INTERNATIONAL, dc.FRISIAN, dc.TURKISH], ids=repr)
@pytest.mark.slow
def test_merged_routes_have_the_same_actions_for_both_colours(rules):
    rng, turned = random.Random(2), 0
    for start in (crowded(rules, rng) for _ in range(60)):
        if len(dc.legal_moves(start)) > 20:
            continue
        pair = start, start.flipped()
        one, other = ({ml.actions_of(b, move) for move in dc.legal_moves(b)} for b in pair)
        assert one == other
        for each in () if dc.outcome(start) else pair:
            hold_to_the_rules([each], 3, seed=1)
            move = dc.legal_moves(each)[0]
            turned += encoding_of(rules).path_of(each, move) != move.path
            text = dc.pdn.dumps(dc.LiveGame(each).play(move).to_pdn())
            (samples,) = ml.read_pdn(dc.pdn.loads(text), details=True)
            assert samples.masks[range(len(samples.actions)), samples.actions].all()
            assert tuple(samples.actions) == ml.actions_of(each, move)
    assert turned
