"""Results as text. The first number is the first player's, whichever colour that is."""

import re

from draughts_core._base.wording import DASHES
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core.pdn import _grammar as g

FIRST_WINS, DRAW, SECOND_WINS = ("1-0", "2-0"), ("1/2-1/2", "1-1"), ("0-1", "0-2")
DECIDED = FIRST_WINS + DRAW + SECOND_WINS


def standard_result(text: str) -> str | None:
    """Spell a result or a terminator as PDN does; None if the text is neither."""
    if text in DECIDED or text == "*":
        return text
    text = text.strip()
    if not re.fullmatch(g.TERMINATOR, text):
        return None
    if re.search("[/5\u00bd]", text):
        return DRAW[0]
    return re.sub(rf"\s*[{DASHES}:]\s*", "-", text)


def same_result(one: str, other: str) -> bool:
    """Tell whether two results agree, on either scale of points."""
    return one == other or any(one in k and other in k for k in (FIRST_WINS, DRAW, SECOND_WINS))


def winner_of(rules: Rules, result: str) -> Color | None:
    """Return the winner that a decided result names, or None for a draw."""
    if result in DRAW:
        return None
    return rules.first_player if result in FIRST_WINS else rules.first_player.opponent


def write_result(rules: Rules, winner: Color | None) -> str:
    """Return the result for a winner, or for a draw."""
    kind = DRAW if winner is None else FIRST_WINS if winner is rules.first_player else SECOND_WINS
    return kind[rules._two_point_wins]


def on_own_scale(rules: Rules, result: str) -> str:
    """Return a result as a rule set writes it. Some programs take English 2-0 for a draw."""
    return write_result(rules, winner_of(rules, result)) if result in DECIDED else result
