import copy
import pickle
import random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import each_rule_set, python

import draughts_core as dc
from draughts_core import coach, ml

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # the checkers' advice

ID = "draughts_core/Draughts-v0"


@each_rule_set
def test_gymnasiums_own_checks(rules):
    check_env(ml.gym_env(rules, render_mode="rgb_array"))


@pytest.mark.parametrize(
    "opponent", [coach.Level.MEDIUM, "random", 2, lambda board: dc.legal_moves(board)[0]]
)
def test_one_agent_against_an_opponent(opponent):
    env = ml.gym_env(opponent=opponent, color=dc.Color.WHITE)
    _, info = env.reset(seed=1)
    env.action_space.seed(1)
    is_over = False
    while not is_over:
        assert info["board"].turn is dc.Color.WHITE
        assert (env.action_masks() == info["action_mask"]).all()
        _, reward, is_over, _, info = env.step(env.action_space.sample(info["action_mask"]))
    assert (
        reward == {dc.Color.WHITE: 1, dc.Color.BLACK: -1, None: 0}[dc.outcome(info["board"]).winner]
    )
    env.reset()
    _, reward, is_over, _, info = env.step(0)
    assert (reward, is_over, "action 0" in info["illegal_action"]) == (-1, True, True)


def test_starting_from_a_board_and_an_opponent_that_fails():
    start = dc.Board.from_fen("W:W32:B1")
    solo = ml.gym_env(opponent=lambda board: "9-13", color=dc.Color.WHITE)
    solo.reset(seed=np.int64(1), options={"board": start})
    (action,) = ml.actions_of(start, "32-28")
    with pytest.raises(dc.IllegalMoveError, match="came from the opponent"):
        solo.step(action)
    with pytest.raises(dc.DraughtsError, match="call reset"):
        solo.step(action)


def play(env, steps, **start):
    """Return the boards that some seeded steps pass through."""
    rng, (_, info), boards = random.Random(1), env.reset(**start), []
    for _ in range(steps):
        _, _, is_over, _, info = env.step(rng.choice(np.flatnonzero(info["action_mask"])))
        boards.append(info["board"])
        if is_over:
            _, info = env.reset()
    return boards


@each_rule_set
def test_the_agent_sees_what_a_batch_shows(rules):
    env, rng = ml.gym_env(rules, opponent="random"), np.random.default_rng(1)
    planes, info = env.reset(seed=1)
    batch = ml.Batch.from_boards([info["board"]])
    for _ in range(60):
        assert (planes == batch.observations()[0]).all()
        assert (info["action_mask"] == batch.masks()[0]).all()
        batch.step(actions := batch.random_actions(rng), restart=False)
        planes, _, is_over, _, info = env.step(actions[0])
        if not batch.path(0):
            replies = [dc.apply(batch.board(0), move) for move in dc.legal_moves(batch.board(0))]
            assert info["board"] in ([batch.board(0)] if batch.outcomes()[0] else replies)
            assert is_over == bool(dc.outcome(info["board"]))
            if is_over:
                break
            batch = ml.Batch.from_boards([info["board"]])


@pytest.mark.parametrize(
    ("opponent", "strength"), [(None, 4), ("Easy", 4), ("4", 4), (np.int64(8), 8)]
)
def test_the_opponent_is_the_coach_with_seeds_from_the_environment(opponent, strength):
    env = ml.gym_env(opponent=opponent, color="black")
    _, info = env.reset(seed=3)
    rng = random.Random(np.random.default_rng(3).bit_generator.random_raw())
    batch = ml.Batch.from_boards([info["board"]])
    for _ in range(12):
        batch.step([action := info["action_mask"].argmax()], restart=False)
        info = env.step(action)[4]
        if not batch.path(0):
            reply = coach.choose(batch.board(0), strength=strength, rng=rng)
            assert info["board"] == dc.apply(batch.board(0), reply)
            batch = ml.Batch.from_boards([info["board"]])


def test_the_random_opponent_follows_the_seed_and_plays_every_move():
    env = ml.gym_env(opponent="random", color="white")
    assert play(env, 20, seed=1) == play(env, 20, seed=1) != play(env, 20, seed=2)
    assert len({env.reset()[1]["board"] for _ in range(100)}) == 7


def test_a_copy_of_an_environment_plays_the_same_games():
    env = ml.gym_env(opponent="random")
    play(env, 5, seed=1)
    twins = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    assert play(env, 10) == play(twins[0], 10) == play(twins[1], 10)


def test_reset_never_returns_a_finished_game():
    start, env = dc.Board.from_fen("B:W18:B15"), ml.gym_env()
    for seed in range(8):
        _, info = env.reset(seed=seed, options={"board": start})
        assert (info["board"], info["color"], info["action_mask"].sum()) == (start, start.turn, 1)
        assert env.step(info["action_mask"].argmax())[1:3] == (1, True)
    env = ml.gym_env(color="white")
    env.reset()
    with pytest.raises(dc.DraughtsError, match="first move in B:W18:B15 ends the game"):
        env.reset(options={"board": start})
    assert not env.action_masks().any()


def test_making_by_id():
    env = gymnasium.make(ID, rules="russian", opponent=3, render_mode="rgb_array_list")
    assert play(env, 3, seed=1) == play(ml.gym_env(dc.RUSSIAN, opponent=3), 3, seed=1)
    assert len(env.render()) == 4 and env.get_wrapper_attr("action_masks")().shape == (280,)
    spec = gymnasium.envs.registration.EnvSpec.from_json(gymnasium.make(ID).spec.to_json())
    assert spec.entry_point == "draughts_core.ml:gym_env"
    check_env(gymnasium.make(spec).unwrapped)
    ran = python(f"import gymnasium; print(gymnasium.make('draughts_core.ml:{ID}').action_space)")
    assert (ran.stdout, ran.stderr) == ("Discrete(170)\n", "")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # of fork beside pytest's threads
@pytest.mark.parametrize("mode", ["sync", "async"])
def test_making_many_by_id(mode):
    envs = gymnasium.make_vec(ID, 2, mode, rules="english,width=6,height=6", opponent="random")
    try:
        (planes, info), ended = envs.reset(seed=1), 0
        for _ in range(50):
            assert (info["action_mask"] == np.array(envs.call("action_masks"))).all()
            planes, _, is_over, _, info = envs.step(info["action_mask"].argmax(axis=1))
            assert "illegal_action" not in info
            ended += is_over.sum()
    finally:
        envs.close()
    assert planes.shape == (2, 10, 6, 6) and ended >= 2


def test_wrong_calls():
    env = ml.gym_env()
    env.reset(seed=1)
    for call, error, words in [
        (lambda: env.step(1.0), TypeError, "the action must be int"),
        (lambda: env.step(True), TypeError, "the action must be int"),
        (lambda: env.reset(options=dc.Board()), TypeError, "options must be Mapping"),
        (lambda: ml.gym_env("chess"), dc.DraughtsError, "not a rule set; there are .*english"),
        (lambda: ml.gym_env(20), TypeError, "rules must be Rules or str"),
        (lambda: ml.gym_env(opponent="best"), dc.DraughtsError, "there are random.*easy"),
        (lambda: ml.gym_env(opponent=0), dc.DraughtsError, "from 1 to 20, not 0"),
        (lambda: ml.gym_env(opponent=True), TypeError, "opponent must be"),
    ]:
        with pytest.raises(error, match=words):
            call()
    for wrong in (-1, 170, 2**70):
        env.reset()
        assert "they are 0 to 169" in env.step(wrong)[4]["illegal_action"]
