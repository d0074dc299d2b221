import json

import pytest
from helpers import DATA, board

import draughts_core as dc

CASES = json.loads((DATA / "rules.json").read_text(encoding="utf-8"))


def cases(key):
    return pytest.mark.parametrize("case", [c for c in CASES if key in c], ids=lambda c: c["about"])


@cases("moves")
def test_moves_and_where_they_lead(case):
    start = board(case["fen"])
    assert {str(m): dc.apply(start, m).fen() for m in dc.legal_moves(start)} == case["moves"]


@cases("raises")
def test_refusals(case):
    with pytest.raises(getattr(dc, case["raises"])) as caught:
        dc.apply(board(case["fen"]), case.get("play", ""))
    if "reason" in case:
        assert caught.value.reason is dc.Refusal[case["reason"]]
