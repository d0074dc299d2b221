import numpy as np
import pytest
from helpers import each_rule_set

import draughts_core as dc
from draughts_core import ml

checks = pytest.importorskip("pettingzoo.test", reason="PettingZoo is not made for every Python")

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # the checkers' advice


@each_rule_set
def test_pettingzoos_own_checks(rules):
    checks.api_test(ml.env(rules), num_cycles=30)
    checks.seed_test(lambda: ml.env(rules), num_cycles=10)


def test_rendering(capsys):
    checks.render_test(lambda render_mode: ml.env(render_mode=render_mode))
    assert "Black to move" in capsys.readouterr().out
    with pytest.raises(dc.DraughtsError, match="not a render mode"):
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


def test_starting_from_a_board():
    start, env = dc.Board.from_fen("W:W32:B1"), ml.env()
    env.reset(options={"board": start})
    assert (env.agent_selection, env.infos["player_0"]["board"]) == ("player_1", start)
    with pytest.raises(dc.DraughtsError, match="has the rules POOL"):
        env.reset(options={"board": dc.Board(dc.POOL)})


def test_the_board_can_be_left_out_of_the_infos():
    env = ml.env("pool", board_info=False)
    checks.api_test(env, num_cycles=5)
    env.reset()
    assert env.infos == {"player_0": {}, "player_1": {}}
    assert env.metadata["name"] == "draughts_pool_v0"
    with pytest.raises(TypeError, match="board_info must be bool"):
        ml.env(board_info="no")
