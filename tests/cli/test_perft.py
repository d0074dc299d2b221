"""The perft command."""

import json

import pytest


def test_perft(cli):
    assert cli("perft", 5) == (0, "7361\n", "")
    assert cli("perft", 3, "--rules", "International").out == "658\n"
    assert cli("perft", 2, "--fen", "B:W32:B1", "--divide").out == "1-5 2\n1-6 2\n4\n"
    assert cli("perft", 1, "--fen", "B:W15,16,23,24:BK11", "--merge-routes").out == "1\n"
    data = json.loads(cli("perft", 4, "--divide", "--json", "--jobs", 2, "--hash-mb", 1).out)
    assert (data["leaves"], sum(data["divide"].values())) == (1469, 1469)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["perft", "-1"], "must be a whole number"),
        (["perft", "256"], "from 0 to 255"),
        (["perft", "2", "--fen", "B:W33:B1"], "no square '33'"),
        (["perft", "2", "--rules", "chess"], "is not a rule set"),
        ([], "COMMAND"),
    ],
)
def test_a_wrong_call_is_status_2(cli, arguments, words):
    ran = cli(*arguments)
    assert (ran.status, ran.out) == (2, "")
    assert words in ran.err
