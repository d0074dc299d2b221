"""A review in PDN replaces an earlier one, and nobody else's words."""

import pickle

import pytest
from helpers import DATA, game

import draughts_core as dc
from draughts_core import coach, pdn
from draughts_core.coach import ReviewedMove
from draughts_core.coach._annotation import with_review

MOVES = "1. 11-15 23-19 2. 9-14"
OTHER = dc.parse_move(dc.Board(), "9-13"), dc.Move([22, 18])


def reviewed(read, mark="", score=0.5):
    """Give the first move a mark, and every move a score."""
    first, *others = read.moves()
    rows = [ReviewedMove(first, OTHER[0], score, 1, mark, "It misses 9-13." * bool(mark), OTHER)]
    rows += [ReviewedMove(move, move, score, 0, "", "", (move,)) for move in others]
    return game(pdn.dumps(with_review(read, rows)))


@pytest.mark.parametrize(
    "first_move",
    [
        *("11-15", "11-15??", "11-15 $4", "11-15 {[%eval 0.50]}", "11-15 {Coach: keep calm.}"),
        "11-15? {Coach: A mistake. Bo says 9-14.} (9-14)",
        *("11-15 (9-13 22-18)", "11-15! {a} (10-14) {b}\n% c\n"),
    ],
)
@pytest.mark.parametrize(("earlier", "later"), [("??", ""), ("??", "?!"), ("", "?"), ("?", "?")])
def test_a_second_review_is_as_if_it_were_the_first(first_move, earlier, later):
    read = game(f"{MOVES} *".replace("11-15", first_move))
    twice = reviewed(reviewed(read, earlier, score=0.25), later)
    assert pdn.dumps(twice) == pdn.dumps(reviewed(read, later))
    assert set(read.mainline[0].comments) <= set(twice.mainline[0].comments)
    assert twice.mainline[0].nags[:1] == read.mainline[0].nags or not read.mainline[0].nags


def test_another_programs_scores_stay_even_if_they_look_like_ours():
    read = game("1. 11-15 {[%eval 1.50]} 23-19 {[%eval -2.00]} *")
    assert reviewed(reviewed(read)) == read


@pytest.mark.parametrize(
    ("old", "new", "left"),
    [
        ("11-15??", "11-15?", "11-15?"),
        ("9-13.}", "9-13. I disagree.}", "{I disagree.}"),
        ("[%eval -0.50] Coach", "[%eval 0.35] Coach", "11-15 {[%eval 0.35]} 1..."),
        ("{[%eval 0.50]}", "{[%eval 0.35] Mine}", "23-19 {[%eval 0.35] Mine} 2."),
        ("A blunder.", "No blunder.", "Coach: No blunder."),
        ("22-18)", "22-18 2. 6-9)", "(1. 9-13 22-18 2. 6-9)"),
        ("22-18)", "22-18 {Mine})", "22-18 {Mine})"),
    ],
)
def test_what_somebody_changed_is_theirs(old, new, left):
    text = " ".join(pdn.dumps(reviewed(game(f"{MOVES} *"), "??")).split())
    assert old in text
    assert left in " ".join(pdn.dumps(reviewed(game(text.replace(old, new)))).split())


def test_a_remark_of_the_first_format_goes_with_its_mark_and_its_line():
    (stored,) = pdn.read(DATA / "stored" / "reviewed-v1.pdn")
    blunder = reviewed(stored).mainline[2]
    assert blunder == pdn.Node("15-18", comments=["[%eval -0.50]"])


def test_annotate_gives_what_the_command_writes(cli):
    text = '[Result "0-1"] 1. 11-15 23-19 2. 15-18 22x15 *'
    annotated = coach.annotate(game(text), nodes=100)
    assert pdn.dumps(annotated) == cli("review", "-", "--nodes", 100, stdin=text).out
    assert annotated.mainline[2].strength == "??"
    live = dc.LiveGame.from_pdn(game(text))
    assert coach.annotate(live, nodes=100).mainline == annotated.mainline


def test_a_game_with_errors_is_refused():
    with pytest.raises(pdn.PdnError, match="9-18 is illegal"):
        coach.annotate(game("11-15 (9-18) *"))


def test_a_stored_review_with_its_tag_is_replaced_whole():
    (stored,) = pdn.read(DATA / "stored" / "reviewed-v2.pdn")
    blunder = stored.mainline[2]
    assert [line[0].text for line in blunder.variations][::2] == ["9-13", "15-18"]
    mine = reviewed(game("11-15 23-19 15-18 {Mine} (9-13) *"))
    assert reviewed(stored).mainline == mine.mainline
    # Without the tag, the remark still takes its mark and its lines with it.
    assert reviewed(stored.with_tags({"ReviewAdded": None})).mainline[2] == mine.mainline[2]


def test_a_stored_judgement_has_its_refutation():
    judged = pickle.loads((DATA / "stored" / "reviewed-v2.pickle").read_bytes())
    assert (str(judged.move), *map(str, judged.refutation)) == ("15-18", "22x15")
    assert (judged.mark, judged.idea, judged.squares) == ("??", coach.Idea.WIN_PIECE, (18,))
