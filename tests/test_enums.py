"""An enum's value serves wherever the enum does."""

import enum
import importlib

import pytest

import draughts_core as dc
from draughts_core import coach, endgames, engines, ml, pdn, svg

MODULES = [dc, *(importlib.import_module(f"draughts_core.{name}") for name in dc._MODULES), ml]
PUBLIC = [getattr(module, name) for module in MODULES for name in module.__all__]
ENUMS = [value for value in PUBLIC if isinstance(value, enum.EnumType)]


def first_view(**options):
    _, info = ml.gym_env(**options).reset(seed=1)
    return info["color"], info["board"]


WHITE = dc.Color.WHITE
TAKERS = {
    "Piece": (dc.Piece, WHITE),
    "termination": (lambda x: dc.Outcome(x, WHITE), dc.Termination.TIME_OUT),
    "winner": (lambda x: dc.Outcome("resignation", x), WHITE),
    "reason": (lambda x: dc.IllegalMoveError("no", x).reason, dc.Refusal.NO_PIECE),
    "resign": (dc.LiveGame().resign, WHITE),
    "time_out": (dc.LiveGame().time_out, WHITE),
    "bottom": (lambda x: svg.render(dc.Board(), bottom=x), WHITE),
    "Verdict": (lambda x: endgames.Verdict(x, 3), WHITE),
    "Ballot": (lambda x: engines.Ballot(1, (), x), engines.BallotStatus.BARRED),
    "Diagnostic": (lambda x: pdn.Diagnostic(x, "code", "words", 1, 1, 1), pdn.Severity.STYLE),
    "color": (lambda x: first_view(color=x), WHITE),
    "opponent": (lambda x: first_view(color=WHITE, opponent=x), coach.Level.EASY),
}


@pytest.mark.parametrize("kind", ENUMS)
def test_every_enum_reads_back_its_own_text(kind):
    for member in kind:
        assert kind(str(member)) is kind(f"{member}") is kind(member.value) is member
    with pytest.raises(dc.DraughtsError, match="'purple' is not a valid"):
        kind("purple")


@pytest.mark.parametrize(("take", "member"), TAKERS.values(), ids=TAKERS)
def test_a_value_serves_for_its_member(take, member):
    assert repr(take(member.value)) == repr(take(member))  # == cannot tell the two apart
    for wrong in ("purple", ""):
        with pytest.raises(dc.DraughtsError, match=f"there are .*{next(iter(type(member))).value}"):
            take(wrong)
    for wrong in (0.5, b"white", dc.Progress.CAPTURE_OR_CROWNING):
        with pytest.raises(TypeError, match="must be"):
            take(wrong)


def test_a_search_takes_a_ballots_status_in_both_forms():
    games = [pdn.Game.from_moves(ballot.moves) for ballot in engines.ballots()]
    barred = engines.BallotStatus.BARRED
    found = list(pdn.find(games, ballot=barred))
    assert found and found == list(pdn.find(games, ballot="barred"))
