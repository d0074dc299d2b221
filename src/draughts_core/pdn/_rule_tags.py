"""The tags that state a game's rules: GameType, Variant, and our HouseRules."""

import re
from typing import NamedTuple

from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import quoted
from draughts_core._core.house_rules import options_from_data, options_to_data
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core._core.variants import INTERNATIONAL, RULE_SETS, TURKISH
from draughts_core.pdn._diagnostics import Code
from draughts_core.pdn._record import Choice, Doubt
from draughts_core.pdn._tags import Tags

_BY_GAME_TYPE = {rules._game_type: rules for rules in RULE_SETS.values()}
_BY_GAME_TYPE |= {43: TURKISH, 99: INTERNATIONAL}  # hcheckers' number, and lidraughts' for set-ups
_GAME_TYPE = (
    r"([0-9]{1,4})(?:,([WB])(?:,([0-9]{1,3}),([0-9]{1,3})(?:,([ANS])([0-3])?(?:,[01])?)?)?)?,?"
)
_VARIANT_ALIASES = {"american": "english", "checkers": "english", "polish": "international"}
_VARIANT_ALIASES |= {"makhos": "thai", "spanciretti": "spantsiretti"}
_GIVEAWAY_WORDS = {"giveaway", "suicide", "losing", "poddavki"}
_SAYS_NOTHING = {"standard", "normal", "from", "position", "draughts"}
_LITERALS = {"true": True, "false": False, "none": None}


class GameType(NamedTuple):
    """What the tag says. Files often get the last two wrong, so the moves must bear them out."""

    choice: Choice
    first_player: Color | None = None
    #: Where square 1 is for the first player: 0 and 1 below, 2 and 3 above, left first.
    corner: int | None = None


def refusal(code: Code, message: str, tag: str = "") -> Choice:
    """Return the choice of no rules."""
    return Choice(None, (Doubt(code, message, tag),))


def _unsupported(tag: str, value: str) -> Choice:
    message = f"not replayed, as there are no rules here for {tag} {quoted(value)}"
    return refusal(Code.UNSUPPORTED_RULES, message, tag)


def read_game_type(value: str) -> GameType:
    """Read a GameType tag."""
    if not (match := re.fullmatch(_GAME_TYPE, "".join(value.upper().split()))):
        message = f"the GameType {quoted(value)} is neither a number nor like 20,W,10,10,N2,0"
        return GameType(refusal(Code.BAD_RULES_TAG, message, "GameType"))
    number, first, width, height, letter, corner = match.groups()
    rules, size = _BY_GAME_TYPE.get(int(number)), (int(width or 0), int(height or 0))
    if rules is None or size not in ((0, 0), (rules.width, rules.height)):
        return GameType(_unsupported("GameType", value))
    return GameType(
        Choice(rules, algebraic=letter != "N" if letter else None),
        {"W": Color.WHITE, "B": Color.BLACK}.get(first),
        int(corner) if corner and letter == "N" else None,
    )


def read_variant(value: str) -> Choice | None:
    """Read a Variant tag, which may say nothing of the rules."""
    words = set(re.findall(r"\w+", value.lower())) - _SAYS_NOTHING
    giveaway, words = bool(words & _GIVEAWAY_WORDS), words - _GIVEAWAY_WORDS
    if "pool" in words:
        words -= {"american"}
    if len(words) > 1:
        words -= {"checkers"}
    names = {_VARIANT_ALIASES.get(word, word) for word in words}
    if len(names) == 1 and names <= RULE_SETS.keys():
        rules = RULE_SETS[names.pop()]
        return Choice(rules.with_options(giveaway=True) if giveaway else rules)
    return _unsupported("Variant", value) if names or giveaway else None


def names_giveaway(value: str) -> bool:
    """Tell whether a Variant tag says that the goal is to lose."""
    return not _GIVEAWAY_WORDS.isdisjoint(re.findall(r"\w+", value.lower()))


def with_house_rules(choice: Choice, value: str) -> Choice:
    """Apply a HouseRules tag."""
    if not (value and choice.rules):
        return choice
    data: dict[str, object] = {}
    for option in value.lower().split(","):
        name, _, text = (part.strip() for part in option.partition("="))
        data[name] = int(text) if re.fullmatch("[0-9]{1,9}", text) else _LITERALS.get(text, text)
    try:
        return choice._replace(rules=choice.rules.with_options(**options_from_data(data)))
    except DraughtsError as cause:
        return refusal(Code.BAD_RULES_TAG, f"the HouseRules tag is wrong: {cause}", "HouseRules")


def with_game_type(tags: Tags, rules: Rules) -> Tags:
    """Name a rule set in some tags."""
    return tags.changed({"GameType": str(rules._game_type)})


def with_options(tags: Tags, rules: Rules) -> Tags:
    """Name any house rules in some tags."""
    options = options_to_data(rules._house_rules)
    text = ",".join(f"{name}={value}".lower() for name, value in options.items())
    return tags.changed({"HouseRules": text or None})
