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


FURTHER = json.loads((DATA / "further_rules.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", FURTHER, ids=lambda c: f"{c['rules']}: {c['about']}")
def test_the_further_rule_sets(case):
    start = board(case["fen"], dc.RULE_SETS[case["rules"]].with_options(**case.get("options", {})))
    assert {str(m): dc.apply(start, m).fen() for m in dc.legal_moves(start)} == case["moves"]
    if "winner" in case:
        assert dc.outcome(start).winner is dc.Color(case["winner"])
