"""A game keeps the move numbers that its comments cite."""

import json
import pickle
import re

import pytest
from helpers import game

from draughts_core import pdn

WHITE, BLACK = (f'[GameType "20"] [FEN "{side}:W28,33,39:B12,13,18"] ' for side in "WB")


@pytest.mark.parametrize(
    ("text", "written"),
    [
        (WHITE + "41.39-34 13-19 42.34-30", "41. 39-34 13-19 42. 34-30"),
        (WHITE + "41. {See 42} 39-34 13-19 42. 34-30", "{See 42} 41. 39-34 13-19 42. 34-30"),
        (WHITE + "41) 39-34 13-19 42) 34-30", "41. 39-34 13-19 42. 34-30"),
        (WHITE + "41 39-34 13-19 42 34-30", "41. 39-34 13-19 42. 34-30"),
        (WHITE + "39- 34 13-19 $2 34-30", "1. 39-34 13-19 $2 2. 34-30"),
        (BLACK + "41... 13-19 42. 39-34", "41... 13-19 42. 39-34"),
        (BLACK + "41. ... 13-19 42. 39-34", "41... 13-19 42. 39-34"),
        (BLACK + "41. 13-19 42. 39-34 19-24", "41... 13-19 42. 39-34 19-24"),
        (BLACK + "1. 13-19 39-34 2. 19-24", "1. 13-19 39-34 2. 19-24"),
        (BLACK + "1. 13-19", "1... 13-19"),
        (BLACK + "13-19 39-34", "1... 13-19 2. 39-34"),
        (
            WHITE + "7. 39-34 (33-29 13-19 29-24) 13-19",
            "7. 39-34 (7. 33-29 13-19 8. 29-24) 7... 13-19",
        ),
        ('1. 11-15 /FEN "W:WK5:B20"/ 30... 5-1', '1. 11-15 /FEN "W:WK5:B20"/ 30... 5-1'),
        ("5. 11-15 23-19 6. 9-14", "1. 11-15 23-19 2. 9-14"),
        ("1. 11-15 23-19 4. 9-14 22-17 5. 5-9", "1. 11-15 23-19 4. 9-14 22-17 5. 5-9"),
    ],
)
def test_the_numbers_that_are_written(text, written):
    read = game(f"{text} *")
    for each in (read, pickle.loads(pickle.dumps(read)), read.with_tags({"Round": "2"})):
        assert pdn.dumps(each).endswith(f"{written} *\n")
    assert pdn.dumps(game(pdn.dumps(read))) == pdn.dumps(read)


def test_messages_give_them():
    (main, variation) = game(WHITE + "41. 39-34 13-19 (18-23 42. 28-27) 42. 34-24 *").check()[::-1]
    assert ("move 42:" in main.message, "move 42:" in variation.message) == (True, True)
    assert (main.ply, variation.ply) == (3, 3)


def test_the_page_and_a_notebook_give_them():
    read = game(BLACK + "41... 13-19 42. 39-34 *")
    (entry,) = json.loads(re.search(r'id="games-data"[^>]*>([^<]*)<', pdn.to_html(read))[1])
    assert entry["line"] == [{"count": 81, "move": 0}, 1]
    assert "41... 13-19 42. 39-34" in read._repr_html_()


def test_a_gap_goes_with_the_moves_that_it_was_among():
    read = game("1. 11-15 23-19 (1... 24-20 2. 8-11) 4. 9-14 22-17 5. 5-9 *")
    assert "2. 8-11 *" in pdn.dumps(read.promoted((1, 0, 0)))
    assert "4. 9-14 {Here}" in pdn.dumps(read.with_comment((2,), "Here"))
