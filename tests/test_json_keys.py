"""The promise to scripts. Lines may be added to json_keys.txt, but never changed or removed."""

import json
from pathlib import Path

import pytest
from helpers import DATA

GAMES = """
[White "Ann"] [Black "Bob"] [Result "0-1"] [FEN "B:W18:B14"] 1. 14x23 0-1

[White "Ann"] [Black "Bob"] [Result "1-0"] 1. 11-15 23-19 1-0

[White "Cy"] [Black "Bob"] [Result "0-1"] 1. 11-15 23-19 0-1

[Event "A slip"] 1. 11-15 22-19 2. 15x22 25x18 3. 8-11 29-25 4. 4-8 25-22 *
"""
GENERATORS = """
def miscounts(fen, depth):
    return 0
def crashes(fen, depth):
    raise ValueError
def misplays(board):
    return {"14x23": board.fen()}
"""
SMALL = "bench --rules english --table start --depth 1"
COMMANDS = {
    "validate": "validate games.pdn",
    "find": "find games.pdn --unique --date 1985.. --result 1-0 --player Ann",
    "find (games)": "find games.pdn",
    "stats": "stats games.pdn --same-players",
    "stats --next": "stats games.pdn --next",
    "review": "review games.pdn --nodes 10",
    "perft": "perft 1 --divide",
    "bench": f"{SMALL} --compare saved.json",
    "bench (counts)": f"{SMALL} --python theirs:miscounts --python theirs:crashes",
    "bench (conformance)": f"{SMALL} --python theirs:crashes --fen B:W18:B14",
    "bench --moves": f"{SMALL} --python theirs:misplays --moves --fen B:W18:B14",
    "endgames probe": "endgames probe B:WK29:BK18 --tables tables",
    "endgames build": "endgames build --pieces 2 --rules english,width=4,height=4",
    "match": "match 1 1 --games 2 --max-plies 4 --seed 1",
}
#: Objects whose keys come from the input.
OPEN_ENDED = ("tags", "divide")


def keys_in(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from keys_in(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            if key not in OPEN_ENDED:
                yield from keys_in(item, f"{path}.{key}")


@pytest.mark.parametrize("name", COMMANDS)
def test_the_keys_are_pinned(cli, name):
    Path("games.pdn").write_text(GAMES, "utf-8")
    Path("theirs.py").write_text(GENERATORS, "utf-8")
    stored = {"saved.json": "bench-v1.json", "tables": "endgames-v1"}
    words = [DATA / "stored" / stored[w] if w in stored else w for w in COMMANDS[name].split()]
    found = set(keys_in(json.loads(cli(*words, "--json").out)))
    lines = (DATA / "json_keys.txt").read_text("utf-8").splitlines()
    assert found == {line.partition(": ")[2] for line in lines if line.startswith(f"{name}: ")}
