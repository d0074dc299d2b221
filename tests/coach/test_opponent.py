import os
import pickle
import random
import subprocess
import sys

import pytest
from helpers import needs_kernel, python
from hypothesis import given
from hypothesis import strategies as st

import draughts_core as dc
from draughts_core import coach
from draughts_core.coach import Level
from draughts_core.coach._analysis import search
from draughts_core.coach._opponent import STRENGTH_OF, STRENGTHS

OPTIONAL_JUMPS = dc.ENGLISH.with_options(forced_capture=False)
RULES = [
    dc.ENGLISH,
    dc.INTERNATIONAL,
    dc.BRAZILIAN,
    dc.RUSSIAN,
    dc.POOL,
    dc.ITALIAN,
    dc.CZECH,
    OPTIONAL_JUMPS,
    dc.ENGLISH.with_options(first_player=dc.Color.WHITE, move_limit=None, repetition_limit=None),
]

# 23-19 gives a man to the king, and then 21x14x5 takes it and another.
TWO_FOR_ONE = "W:W18,21,22,23,25:B4,9,11,13,K26"


@pytest.fixture
def quick_hard(monkeypatch):
    """Shrink the largest budget, which takes seconds a move on the Python back end."""
    hard = STRENGTH_OF[Level.HARD]
    monkeypatch.setitem(STRENGTHS, hard, STRENGTHS[hard]._replace(nodes=2_000))


def position(fen, moves="", rules=dc.ENGLISH):
    return after(dc.Board.from_fen(fen, rules=rules), moves.split())


def after(board, moves):
    for move in moves:
        board = dc.apply(board, move)
    return board


def choices(board, level, tries=5):
    return {str(coach.choose(board, level=level, rng=random.Random(n))) for n in range(tries)}


def can_force_a_win(board, winner, plies):
    """Try every line, with none of the search's short cuts."""
    if ending := dc.outcome(board):
        return ending.winner is winner
    enough = any if board.turn is winner else all
    return plies > 0 and enough(
        can_force_a_win(dc.apply(board, move), winner, plies - 1) for move in dc.legal_moves(board)
    )


@st.composite
def unfinished_boards(draw):
    board = dc.Board(draw(st.sampled_from(RULES)))
    rng = random.Random(draw(st.integers(0, 2**32)))
    for _ in range(rng.randrange(120)):
        child = dc.apply(board, rng.choice(dc.legal_moves(board)))
        if dc.outcome(child):
            break
        board = child
    return board


def test_the_levels():
    assert [level.value for level in Level] == ["easy", "medium", "hard"]


@pytest.mark.usefixtures("quick_hard")
class TestChoose:
    @pytest.mark.parametrize("rules", RULES, ids=repr)
    @pytest.mark.parametrize("level", Level)
    def test_the_move_is_legal(self, rules, level):
        board = dc.Board(rules)
        assert coach.choose(board, level=level, rng=random.Random(0)) in dc.legal_moves(board)

    @pytest.mark.parametrize("level", [Level.MEDIUM, Level.HARD])
    def test_it_gives_one_piece_to_win_two(self, level):
        assert choices(position(TWO_FOR_ONE), level) == {"23-19"}

    def test_only_easy_gives_a_man_away(self):
        board = position("B:W23,30,31,32:B1,2,3,14")
        assert "14-18" in choices(board, Level.EASY, tries=40)
        assert "14-18" not in choices(board, Level.MEDIUM, tries=15)

    def test_easy_mostly_looks_before_it_moves(self):
        board, rng = position("B:W23,30,31,32:B1,2,3,14"), random.Random(1)
        moves = [str(coach.choose(board, level=Level.EASY, rng=rng)) for _ in range(400)]
        assert 5 < moves.count("14-18") < 80

    def test_it_may_decline_a_jump_that_loses_two_pieces(self):
        board = position("B:W18,26,27,30,32:B5,14,15", rules=OPTIONAL_JUMPS)
        assert "14x23" in map(str, dc.legal_moves(board))
        assert "14x23" not in choices(board, Level.MEDIUM)

    def test_the_side_behind_takes_a_draw_by_repetition(self):
        board = position("W:WK4,K23:BK1", "4-8 1-5 8-4 5-1 4-8 1-5 8-4")
        assert choices(board, Level.MEDIUM) == {"5-1"}

    def test_the_side_ahead_moves_a_man_to_escape_the_move_limit(self):
        rules = dc.ENGLISH.with_options(move_limit=1)
        board = position("W:WK32:B5,K3,K11", "32-28", rules)
        assert choices(board, Level.MEDIUM) == {"5-9"}

    def test_seeds_vary_the_play(self):
        assert len(choices(dc.Board(), Level.EASY, tries=10)) > 1

    def test_the_global_generator_is_left_alone(self):
        state = random.getstate()
        coach.choose(dc.Board(), level=Level.EASY)
        assert random.getstate() == state


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    with dc.endgames.build(tmp_path_factory.mktemp("tables"), pieces=4) as built:
        yield built


def beats_perfect_defence(board, tables, rng, **how):
    attacker = board.turn
    while not (ending := dc.outcome(board)):
        if board.turn is attacker:
            board = dc.apply(board, coach.choose(board, rng=rng, **how))
        else:
            board = dc.apply(board, coach.choose(board, strength=1, rng=rng, tables=tables))
    return ending.winner is attacker


# The Python back end plays the same games, but far more slowly.
@needs_kernel
@pytest.mark.slow
def test_medium_wins_two_kings_against_one(tables):
    rng, won = random.Random(1), []
    while len(won) < 25:
        board = position("B:WK{}:BK{},K{}".format(*rng.sample(range(1, 33), 3)))
        if (verdict := tables.probe(board)).winner is board.turn and verdict.plies > 20:
            won.append(beats_perfect_defence(board, tables, rng, level="medium"))
    assert all(won)


@needs_kernel
@pytest.mark.slow
@pytest.mark.parametrize("fen", ["W:WK7,K8:B12,K32", "W:W8,K23:B12,K32", "B:W21,K1:B13,K14"])
def test_hard_wins_first_position(fen, tables):
    assert beats_perfect_defence(position(fen), tables, random.Random(1), level="hard")


@pytest.mark.slow
def test_a_weak_opponent_misses_a_shot_but_sees_a_plain_jump():
    def chosen(fen, strength):
        rng = random.Random(0)
        return {str(coach.choose(position(fen), strength=strength, rng=rng)) for _ in range(60)}

    assert "14-18" not in chosen("B:W23,30,31,32:B1,2,3,14", 7)
    # 10-15 allows 23-18 14x23 27x18x11.
    assert "10-15" in chosen("B:W22,23,27,32:B1,2,10,14", 7)
    assert "10-15" not in chosen("B:W22,23,27,32:B1,2,10,14", 15)


@needs_kernel
@pytest.mark.parametrize("weaker", [1, 5, 9])
def test_a_higher_strength_is_stronger(weaker):
    result = dc.engines.match(weaker + 4, weaker, games=20, seed=1)
    assert result.wins > 2 * result.losses + 2


def test_a_level_a_strength_or_a_time():
    start = dc.Board()
    assert coach.choose(start, seconds=0.01) in dc.legal_moves(start)
    assert coach.choose(start, strength=20, seconds=0.01) in dc.legal_moves(start)
    for wrong in ({"strength": 0}, {"strength": 21}, {"strength": 3, "level": "easy"}):
        with pytest.raises(dc.DraughtsError, match="strength"):
            coach.choose(start, **wrong)
    with pytest.raises(TypeError, match="needs a level"):
        coach.choose(start)


def test_each_move_is_ranked_at_one_depth():
    board = position(TWO_FOR_ONE)
    ranked = coach.rank_moves(board, depth=4)
    assert {each.move for each in ranked} == set(dc.legal_moves(board))
    assert [each.score for each in ranked] == sorted((each.score for each in ranked), reverse=True)
    assert (str(ranked[0].move), {each.depth for each in ranked}) == ("23-19", {4})
    assert all(each.line[0] == each.move and after(board, each.line) for each in ranked)


def test_a_win_that_the_move_limit_cuts_off_is_no_win():
    fen = "W:WK4,K5,K11:BK14"
    assert coach.analyse(position(fen), nodes=20_000).score > 1000
    assert (
        coach.analyse(position(fen, rules=dc.ENGLISH.with_options(move_limit=1)), depth=8).score
        == 0
    )


def test_tables_guide_a_search_from_outside_them(tmp_path):
    small = dc.ENGLISH.with_options(width=6, height=6)
    board = position("B:WK8,14:BK1,K11", rules=small)
    with dc.endgames.build(tmp_path, pieces=3, rules=small) as built:
        assert coach.analyse(board, depth=1, tables=built).score > 1000
        with pytest.raises(dc.endgames.TableError, match="are for"):
            coach.analyse(dc.Board(), depth=1, tables=built)
    assert coach.analyse(board, depth=1).score < 1000


def test_ctrl_c_stops_a_search_and_other_threads_run_meanwhile():
    ran = python(
        "import draughts_core as dc, signal, threading\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "dc.coach.analyse(dc.Board(), depth=1)\n"
        "threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()\n"
        "dc.coach.analyse(dc.Board(), depth=60)"
    )
    assert ran.stderr.split()[-1] == "KeyboardInterrupt"


def test_one_seed_gives_one_game_on_either_back_end():
    script = """
import random
import draughts_core as dc
from draughts_core.coach import Level, choose
board, rng = dc.Board(), random.Random(5)
for level in [Level.MEDIUM, Level.EASY] * 12:
    move = choose(board, level=level, rng=rng)
    board = dc.apply(board, move)
    print(move)
"""
    ours, reference = (
        subprocess.check_output(
            [sys.executable, "-c", script],
            env=os.environ | {"DRAUGHTS_CORE_BACKEND": backend, "PYTHONHASHSEED": hash_seed},
        ).split()
        for backend, hash_seed in [(dc.backend(), "1"), ("python", "2")]
    )
    assert len(ours) == 24
    assert ours == reference


class TestSearch:
    def test_captures_are_played_out_past_the_horizon(self):
        line = search(position(TWO_FOR_ONE), depth=1).line
        assert list(map(str, line)) == ["23-19", "26x17", "21x14x5"]

    @given(unfinished_boards())
    def test_the_line_is_legal_and_a_claimed_result_is_real(self, board):
        analysis = search(board, nodes=150)
        end = after(board, analysis.line)
        if analysis.wins or analysis.loses:
            winner = board.turn if analysis.wins else board.turn.opponent
            assert dc.outcome(end).winner is winner
            assert len(analysis.line) > 5 or can_force_a_win(board, winner, len(analysis.line))


@pytest.mark.parametrize("ask", [coach.hint, lambda board: coach.choose(board, level=Level.EASY)])
class TestRefusals:
    def test_a_won_game(self, ask):
        with pytest.raises(dc.DraughtsError, match=r"game is over.*White wins"):
            ask(position("B:W21:B"))

    def test_a_drawn_game_although_it_has_legal_moves(self, ask):
        with pytest.raises(dc.DraughtsError, match=r"game is over.*Draw by repetition"):
            ask(position("W:WK32:BK1", "32-28 1-5 28-32 5-1 " * 2))

    def test_no_board(self, ask):
        with pytest.raises(TypeError, match="board must be Board"):
            ask("B:W21:B1")


@pytest.mark.parametrize("options", [{"level": 1}, {"level": Level.EASY, "rng": 1}], ids=str)
def test_an_option_of_the_wrong_type(options):
    with pytest.raises(TypeError, match="must be"):
        coach.choose(dc.Board(), **options)


GIVEAWAY = dc.ENGLISH.with_options(giveaway=True)


@pytest.mark.parametrize("rules", [GIVEAWAY, dc.BREAKTHROUGH, dc.TURKISH, dc.THAI], ids=repr)
def test_the_coach_plays_for_the_goal(rules):
    wins, games = 0, 6 if dc.backend() == "c" else 2
    for seed in range(games):
        rng, now, side = random.Random(seed), dc.Board(rules), list(dc.Color)[seed % 2]
        while not (ending := dc.outcome(now)):
            mine = now.turn is side and coach.choose(now, level=Level.MEDIUM, rng=rng)
            now = dc.apply(now, mine or rng.choice(dc.legal_moves(now)))
        wins += ending.winner is side
    assert wins >= games - games // 4


def test_an_analysis_keeps_to_its_limits_and_scores_for_the_side_to_move():
    start = dc.Board.from_fen("W:W22,23,27,32:B1,2,14,15")
    found = coach.analyse(start, depth=4)
    assert (str(found.move), found.depth, found.line[0]) == ("23-18", 4, found.move)
    assert found.score > 0.5
    assert coach.analyse(dc.apply(start, found.move), nodes=1).score < -0.5
    assert pickle.loads(pickle.dumps(found)) == found
    assert 1 <= coach.analyse(dc.Board(), seconds=0.01).depth < 30
    assert coach.analyse(dc.Board.from_fen("B:W18:B15"), depth=1).score > 1000
    for wrong in ({"depth": 0}, {"seconds": 0}, {"seconds": float("nan")}, {"nodes": -1}):
        with pytest.raises(dc.DraughtsError, match="must be"):
            coach.analyse(start, **wrong)


def test_a_level_may_be_given_by_its_value():
    def chosen(level):
        return [coach.choose(dc.Board(), level=level, rng=random.Random(n)) for n in range(8)]

    assert chosen("easy") == chosen(coach.Level.EASY)
    with pytest.raises(dc.DraughtsError, match="not a valid Level"):
        chosen("expert")
