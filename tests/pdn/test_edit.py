import pickle
import re
from collections import Counter

import pytest
from helpers import game, played
from hypothesis import given
from hypothesis import strategies as st

import draughts_core as dc
from draughts_core import pdn

TREE = """% top
[Event "e"] [PlyCount "4"]
{start} 1. 11-15 {a} ; semi
23-19 ({b} 1... 22-18 $1 (1... 24-20 {c}) 2. 15x22 % note
25x18) {d} (1... 21-17!) 2. 8-11 % late
22-17 {e} *"""
FORKED = '[FEN "B:W15,16,23,24:B11"] 11x27 15-10 *'


def paths(read):
    return [step.path for step in read.walk()]


def words(read):
    return Counter(re.findall(r"(?<!\d)[a-z]+|\$\d|!", pdn.dumps(read)))


def test_walk_gives_every_move_in_the_order_of_the_text():
    steps = list(game(TREE).walk())
    assert [step.path for step in steps] == [
        *((0,), (1,), (1, 0, 0), (1, 0, 0, 0, 0), (1, 0, 1), (1, 0, 2), (1, 1, 0), (2,), (3,))
    ]
    assert all(dc.apply(step.before, step.move) == step.after for step in steps)
    assert pickle.loads(pickle.dumps(steps)) == steps
    assert [str(step.move) for step in game(FORKED).walk()] == ["11x20x27", "15-10"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("11-15 23-18 (22-19 9-13) 15-11 (9-14) 22-17 *", [(0,), (1,), (2, 0, 0)]),
        ("11-15 22-l8 15x22 *", [(0,)]),
        ("11-15 23-19 {oops 8-11 *", [(0,), (1,)]),
        ("11-15 ) 23-19 *", [(0,)]),
        ('11-15 /FEN "W:W30:B1"/ 30-25 *', [(0,), (2,)]),
        ('[GameType "55"] 11-15 *', []),
        ('[FEN "B:W0"] 11-15 *', []),
    ],
)
def test_walk_gives_the_legal_part(text, expected):
    assert paths(game(text)) == expected


@pytest.mark.parametrize(
    ("comment", "seconds"),
    [
        ("[%clk 1:02:03.5]", 3723.5),
        ("[%clk 0:00:03] [%clkms 3097]", 3.097),
        ("[%clk 0:00:09] [%clkms 3097]", 9),
        ("[%clk 0:00:09] [%clkms -1]", 9),
        ("so [%clock W0:00:10 b0:00:15] far", 15),
        ("[%clk w0:00:10 B0:00:03]", 10),
        ("[%clock 0:49:11]", 2951),
        ("[%emt 0:00:03] [%clk soon]", None),
    ],
)
def test_clock(comment, seconds):
    assert pdn.Node("11-15", comments=[comment]).clock() == seconds


def test_commands():
    node = pdn.Node("11-15", comments=['[%emt 0:03] a [%note "x]y",2]', "[%flag]"])
    assert node.commands() == {"emt": "0:03", "note": '"x]y",2', "flag": ""}


def test_a_notebook_shows_the_board_and_escapes_the_names():
    shown = game('[White "<b>"] 11-15 23-19 9-20 *')._repr_html_()
    assert all(part in shown for part in ("<svg", "&lt;b&gt;", "1. 11-15 23-19 (the rest"))


@given(st.data())
def test_random_edits_keep_every_other_word_and_round_trip(data):
    now = game(pdn.dumps(game(TREE)))
    for _ in range(data.draw(st.integers(1, 5))):
        step, expected = data.draw(st.sampled_from(list(now.walk()))), words(now)
        lines = {step.after for step in now.walk()}
        edit = data.draw(st.sampled_from(["comment", "variation", "node", "promote", "truncate"]))
        if edit == "comment":
            now, expected = now.with_comment(step.path, "new"), expected + Counter(["new"])
        elif edit == "variation":
            move = data.draw(st.sampled_from(dc.legal_moves(step.before)))
            now = now.with_variation(step.path, [move])
            lines.add(dc.apply(step.before, move))
        elif edit == "node":
            now = now.with_node(step.path, step.node.replace(nags=[*step.node.nags, 7]))
            expected += Counter(["$7"])
        elif edit == "promote":
            now = now.promoted(step.path)
        elif step.path != (0,):
            *line, index = step.path
            cut = [s for s in now.walk() if list(s.path[: len(line)]) == line]
            cut = [s for s in cut if len(s.path) > len(line) and s.path[len(line)] >= index]
            lines = {s.after for s in now.walk() if s not in cut}
            for node in (s.node for s in cut):
                texts = [
                    *node.comments,
                    *node.starting_comments,
                    *node._line_comments,
                    node.strength,
                ]
                marks = [f"${nag}" for nag in node.nags[bool(node.strength) :]]
                expected -= Counter(re.findall(r"[a-z]+|!", " ".join(texts)) + marks)
            now = now.truncated(step.path)
        assert (words(now), {step.after for step in now.walk()}) == (expected, lines)
        assert (now.check(), now.tags["PlyCount"]) == ((), str(len(now.moves())))
        assert game(pdn.dumps(now)) == now == pickle.loads(pickle.dumps(now))


def test_promoting_swaps_two_lines():
    once = game(TREE).promoted((1, 0, 1))
    assert played(once) == "11-15 22-18 15x22 25x18"
    assert played(once.promoted((1, 0))) == played(game(TREE))


def test_a_capture_that_later_moves_settled_stays_settled():
    read = game(FORKED)
    assert played(game(pdn.dumps(read.truncated((1,))))) == "11x20x27"
    assert pdn.Game.from_moves(read.mainline, tags=read.tags).moves() == read.moves()


def test_rebuilding_keeps_the_line_comments():
    read = game(TREE)
    rebuilt = pdn.Game(tags=read.tags, mainline=read.mainline, comments=read.comments)
    assert pdn.dumps(rebuilt) == pdn.dumps(read)
    assert "% late" in pdn.dumps(read.with_node((2,), pdn.Node("8-11")))


def test_a_broken_game_can_be_annotated_and_mended():
    read = game("11-15 22-l8 15x22 *").with_comment((0,), "so far")
    assert [found.code for found in read.check()] == ["damaged-move"]
    assert pdn.dumps(read.with_node((1,), "22-18")) == "1. 11-15 {so far} 1... 22-18 2. 15x22 *\n"


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda g: g.with_variation((0,), ["11-19"]), "11-19 is illegal"),
        (lambda g: g.with_variation((0,), []), "at least one move"),
        (lambda g: g.with_node((0,), "8-12"), "8-12 is illegal"),
        (lambda g: g.with_node((0,), "9-13"), "is illegal"),
        (lambda g: g.with_node((3,), pdn.Node("22-17", variations=[["1-5"]])), "1-5 is illegal"),
        (lambda g: g.with_comment((9,), "x"), "its line has 4 moves"),
        (lambda g: g.with_comment((-1,), "x"), "no move at"),
        (lambda g: g.truncated((0, 0, 0)), "11-15 has 0 variations"),
        (lambda g: g.truncated((1, 0)), "not a move's path"),
        (lambda g: game("11-15 {oops").with_comment((0,), "x"), "no closing"),
    ],
)
def test_a_wrong_edit_is_refused(edit, cause):
    with pytest.raises(dc.DraughtsError, match=cause):
        edit(game(TREE))
