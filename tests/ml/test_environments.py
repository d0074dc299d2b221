import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import each_rule_set
from pettingzoo.test import api_test, render_test, seed_test

import draughts_core as dc
from draughts_core import coach, ml

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # the checkers' advice


@each_rule_set
def test_each_projects_own_checks(rules):
    api_test(ml.env(rules), num_cycles=30)
    seed_test(lambda: ml.env(rules), num_cycles=10)
    check_env(ml.gym_env(rules, render_mode="rgb_array"))


def test_rendering(capsys):
    render_test(lambda render_mode: ml.env(render_mode=render_mode))
    assert "Black to move" in capsys.readouterr().out
    with pytest.raises(dc.DraughtsError, match="no render mode"):
        ml.env(render_mode="svg")


def test_a_game_is_played_to_its_end_and_seen_from_both_sides():
    env, batch, rng = ml.env(), ml.Batch(1), np.random.default_rng(2)
    env.reset()
    assert (env.observe("player_1")["observation"] == batch.observations()[0]).all()
    assert not env.observe("player_1")["action_mask"].any()
    with pytest.raises(dc.IllegalMoveError):
        env.step(0)
    rewards = {}
    for agent in env.agent_iter():
        seen, rewards[agent], is_over, _, info = env.last()
        if is_over:
            env.step(None)
            continue
        assert (seen["observation"] == batch.observations()[0]).all()
        assert (seen["action_mask"] == batch.masks()[0]).all()
        batch.step(actions := batch.random_actions(rng))
        env.step(actions[0])
    first = 1 if dc.outcome(info["board"]).winner is dc.Color.BLACK else -1
    assert rewards == {"player_0": first, "player_1": -first}


@pytest.mark.parametrize("opponent", [coach.Level.MEDIUM, lambda board: dc.legal_moves(board)[0]])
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
    env = ml.env()
    env.reset(options={"board": start})
    assert (env.agent_selection, env.infos["player_0"]["board"]) == ("player_1", start)
    with pytest.raises(dc.DraughtsError, match="has the rules POOL"):
        env.reset(options={"board": dc.Board(dc.POOL)})
    solo = ml.gym_env(opponent=lambda board: "9-13", color=dc.Color.WHITE)
    solo.reset(seed=np.int64(1), options={"board": start})
    (action,) = ml.actions_of(start, "32-28")
    with pytest.raises(dc.IllegalMoveError, match="came from the opponent"):
        solo.step(action)
    with pytest.raises(dc.DraughtsError, match="call reset"):
        solo.step(action)
