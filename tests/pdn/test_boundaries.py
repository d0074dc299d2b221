"""However games are joined, each keeps its own moves, result and comments."""

import random

import pytest
from helpers import codes, played
from hypothesis import given
from hypothesis import strategies as st
from invariants import PDN_PIECES

import draughts_core as dc
from draughts_core import pdn

#: A game's text, what parts it from the next, and whether it shows its result.
LAYOUTS = [
    ('[Event "{title}"]\n[Result "{result}"]\n\n{moves} {result}', ["\n\n", "\n", " ", ""], True),
    ('[Event "{title}"]\n[Result "{result}"]\n\n{moves}', ["\n\n", "\n"], True),
    ('[Event "{title}"]\n{moves}\n[Result "{result}"]', ["\n\n", "\n"], True),
    ('{title} {result}\n[Event "x"]\n{moves}', ["\n\n", "\n"], True),
    ("{moves} {result}", ["\n\n", "\n", " ", ""], True),
    ("{moves}\n{result}", ["\n\n", "\n", ""], True),
    ("{moves}\nThe loser resigned {result}", ["\n\n", "\n"], True),
    ("{moves}\n{title} {result}", ["\n\n"], True),
    ("{title}   {result}   14-03-21  pier-1\n   {moves}", ["\n\n", "\n"], True),
    ("{title} ({result})\n\n{moves}", ["\n\n", "\n"], True),
    ("{title}, {result}\n{moves} *", ["\n\n", "\n"], True),
    ("{title} {result}\n\n{moves} {result}", ["\n\n", "\n"], True),
    ("{result} {title}\n{moves}", ["\n\n", "\n"], True),
    ("7. {title} {result}\n{moves}", ["\n\n", "\n"], True),
    ("{title}\nClub night\nResult: {result}\n{moves}", ["\n\n"], True),
    ("{title} {result} {moves}", ["\n"], True),
    ("{title}\n{moves} {result}", ["\n\n", "\n"], True),
    ("{title}\n{moves}", ["\n\n", "\n"], False),
    ("{moves}", ["\n\n", "\n"], False),
]
TITLES = ["Alder - Birch", "Cedar, C. vs Dogwood, D.", "Elm-Fir", "van Hazel v. Ivy"]


def some_game(rules, rng):
    board, words, comments, moves = dc.Board(rules), [], [], []
    for ply in range(rng.randint(2, 9)):
        move = rng.choice(dc.legal_moves(board))
        words.append(
            f"{ply // 2 + 1}{rng.choice(['.', '. '])}{move}" if ply % 2 == 0 else str(move)
        )
        comments.append((f"note {rng.randint(0, 999)}",) if rng.random() < 0.3 else ())
        words += [f"{{{comment}}}" for comment in comments[-1]]
        board, moves = dc.apply(board, move), [*moves, move]
    results = ["2-0", "1-1", "0-2"] if rules.width > 8 else ["1-0", "1/2-1/2", "0-1"]
    return " ".join(words), rng.choice(results), tuple(moves), comments


@pytest.mark.parametrize(
    ("layout", "joint", "has_result"),
    [(layout, joint, shows) for layout, joints, shows in LAYOUTS for joint in joints],
)
@pytest.mark.parametrize("rules", [dc.ENGLISH, dc.INTERNATIONAL, dc.RUSSIAN], ids=repr)
def test_each_game_comes_back_with_what_is_its_own(layout, joint, has_result, rules):
    rng = random.Random(1)
    for _ in range(4):
        games = [some_game(rules, rng) for _ in range(rng.randint(2, 4))]
        texts = [
            layout.format(title=rng.choice(TITLES), moves=text, result=result)
            for text, result, _, _ in games
        ]
        expected = [
            (moves, result if has_result else None, notes) for _, result, moves, notes in games
        ]
        text = joint.join(texts) + "\n"
        written = pdn.dumps(pdn.loads(text))
        for source in (text, written):
            found = [
                (each.moves(), each.tags.get("Result"), [node.comments for node in each.mainline])
                for each in pdn.loads(source)
            ]
            assert found == expected, source
        assert pdn.dumps(pdn.loads(written)) == written


@pytest.mark.parametrize(
    ("text", "results"),
    [
        ("Al - Bo 1-0\n11-15 23-19\n\nCy - Di 0-1\n9-14 22-17", ["1-0", "0-1"]),
        ("Al - Bo\n1. 11-15 23-19\nBo resigned 1-0\n\nCy - Di\n1. 9-14 22-17", ["1-0", None]),
        ("Al - Bo\n1. 11-15 23-19\nBo resigned 1-0\nCy - Di\n1. 9-14 22-17", ["1-0", None]),
        ("Al - Bo *\n1. 11-15 23-19\nEd - Flo 1-0\nCy - Di 0-1\n1. 9-14", [None, "0-1"]),
        ("Al - Bo\n1. 11-15 23-19\n\nCy - Di 0-1\n", [None]),
        ("14-03-21 Al - Bo 1-0\n1. 11-15 23-19\n\n14-03-21 Cy - Di 0-1\n1. 9-14", ["1-0", "0-1"]),
        ("1-0\n1. 11-15 23-19\n\n0-1\n1. 9-14", [None, None]),
        ('[White "a"]\n[Result "1-0"]\n\n[Event "b"]\n1. 11-15 *', ["1-0", None]),
        ('[Event "a"] 11-15 *\n[Result "1-0"]\n[Site "x"]\n\n[Event "b"] 9-14', ["1-0", None]),
        ("1. 11-15\n1. 9-14\n1. 10-15 1-0", [None, None, "1-0"]),
    ],
)
def test_mixed_layouts(text, results):
    assert [each.tags.get("Result") for each in pdn.loads(text)] == results


@pytest.mark.parametrize(
    "between",
    ["\nCedar - Dogwood 0-1\n", "\n\nCedar - Dogwood 0-1\n\n", "\n\nWhite resigned 1-0\n"],
)
def test_a_result_that_may_be_either_games_is_an_error(between):
    text = f'1. 11-15 23-19{between}[Event "b"]\n1. 9-14 *'
    for source in (text, pdn.dumps(pdn.loads(text))):
        assert codes(source) == ["unclear-owner"]
        assert [each.tags.get("Result") for each in pdn.loads(source)] == [None, None]


@pytest.mark.parametrize("line", ["White resigned 1-0", "Score so far 1-0", "1-0"])
def test_words_on_another_game_are_no_title(line):
    assert "Result" not in pdn.loads(f"1. 11-15 *\n{line}\n1. 9-14 *")[1].tags


@pytest.mark.parametrize("opening", ['[Event "b"]\n', ""])
def test_a_comment_that_touches_the_next_game_is_that_games(opening):
    first, second = pdn.loads(f"1. 11-15 23-19\n\n{{Round two}}\n{opening}1. 9-14 *")
    assert (first.mainline[-1].comments, second.comments) == ((), ("Round two",))


@pytest.mark.parametrize(
    "moves",
    [
        '1. c3-d4 b6-a5\n[Annotator "x"]\n2. b2-c3 a7-b6 1-0',
        '1. c3-d4 [Annotator "x"] b6-a5 2. b2-c3 a7-b6 1-0',
        '1. c3-d4 b6-a5\n\n[Annotator "x"]\n[Site "y"]\n\n2. b2-c3 a7-b6 1-0',
        '1. c3-d4 b6-a5 2. b2-c3 a7-b6\n[Annotator "x"]\n1-0',
        '1. c3-d4 b6-a5 1. b2-c3 a7-b6 [Annotator "x"] 1-0',
    ],
)
def test_a_stray_tag_or_number_splits_no_game(moves):
    (read,) = pdn.loads(f'[GameType "25"]\n{moves}')
    assert (played(read), read.tags["Annotator"]) == ("c3-d4 b6-a5 b2-c3 a7-b6", "x")
    assert read.tags["Result"] == "1-0"


PIECES = [
    *PDN_PIECES,
    *(
        "1. c3-d4 b6-a5 ",
        "2. b2-c3 ",
        "a7-b6 ",
        "1. 32-28 19-23 ",
        "2. 28x19 ",
        "1. 22-18 ",
        "2-0 ",
    ),
    *('[FEN "W:W22:B1"]', '[FEN "W:W40:B1"]', '[Result "1-0"]', '[GameType "20"]', '[Site "x"]'),
    *("\nAlder - Birch 1-0\n", "{c}", "* ", "\n\n", "\n", "3. 9-14 ", "[1. 9-13]"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_a_second_format_changes_nothing(text):
    try:
        written = pdn.dumps(pdn.loads(text))
    except pdn.PdnError:
        return
    assert pdn.dumps(pdn.loads(written)) == written
