"""Which rules a game is played under: its tags say, or the caller, or failing both its moves."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import quoted
from draughts_core._core.rules.catalogue import ENGLISH, INTERNATIONAL, ITALIAN, RULE_SETS, TURKISH
from draughts_core._core.rules.house_rules import options_from_data, options_to_data
from draughts_core._core.rules.notation import Notation
from draughts_core._core.rules.pieces import Color
from draughts_core._core.rules.rule_set import Rules
from draughts_core._core.text.move_text import square_names
from draughts_core.pdn._model import grammar as g
from draughts_core.pdn._model.diagnostics import Code, Finding
from draughts_core.pdn._model.node import Line, set_up_fen
from draughts_core.pdn._model.record import Record

_BY_GAME_TYPE = {rules._game_type: rules for rules in RULE_SETS.values()}
_BY_GAME_TYPE[43] = TURKISH  # hcheckers' number
_GAME_TYPE = re.compile(
    r"([0-9]{1,4})(?:,([WB])(?:,([0-9]{1,3}),([0-9]{1,3})(?:,([ANS])[0-3]?(?:,[01])?)?)?)?"
)
_VARIANT_ALIASES = {"american": "english", "checkers": "english", "polish": "international"}
_VARIANT_ALIASES |= {"makhos": "thai", "spanciretti": "spantsiretti"}
_GIVEAWAY_WORDS = {"giveaway", "suicide", "losing", "poddavki"}
_SAYS_NOTHING = {"standard", "normal", "from", "position", "draughts"}
_FIRST_SQUARES = {ENGLISH: range(9, 13), ITALIAN: range(21, 25), INTERNATIONAL: range(31, 36)}
_LITERALS = {"true": True, "false": False, "none": None}
_MOVE = re.compile(g.MOVE)
_LONGEST_CLUE = 200  # what is cached must be small


class Choice(NamedTuple):
    """The rules, if there are any, and the doubt or the fault in choosing them."""

    rules: Rules | None
    finding: Finding | None = None
    algebraic: bool | None = None  # as the GameType tag asks

    @property
    def notation(self) -> Notation:
        """The notation that the game is to be written in."""
        assert self.rules is not None
        return self.rules._notation_in(self.algebraic)


def choose_rules(record: Record) -> Choice:
    """Return the rules that a game's own text calls for."""
    tags = record.tags
    if game_type := tags.given("GameType"):
        choice = _placed(record, "GameType", _from_game_type(game_type[:_LONGEST_CLUE]))
    elif named := _from_variant(tags.given("Variant")[:_LONGEST_CLUE]):
        choice = _placed(record, "Variant", named)
    else:
        choice = _from_clues(record)
    if choice.rules and (options := tags.given("HouseRules")):
        try:
            house_rules = options_from_data(_read_options(options))
            return choice._replace(rules=choice.rules.with_options(**house_rules))
        except DraughtsError as cause:
            finding = Finding(Code.BAD_RULES_TAG, f"the HouseRules tag is wrong: {cause}")
            return _placed(record, "HouseRules", Choice(None, finding))
    return choice


def with_rules_recorded(record: Record, rules: Rules) -> Record:
    """Add the tags that make a game read back under some rules. Its own GameType comes first."""
    if not record.tags.given("GameType"):
        own = choose_rules(record._replace(tags=record.tags.changed({"HouseRules": None})))
        if own.finding or own.rules != RULE_SETS[rules.name]:
            record = record._replace(tags=record.tags.changed({"GameType": str(rules._game_type)}))
    options = options_to_data(rules._house_rules)
    if options and not record.tags.given("HouseRules"):
        tagged = choose_rules(record).rules
        if tagged and tagged.name == rules.name and tagged != rules:
            text = ",".join(f"{name}={value}".lower() for name, value in options.items())
            record = record._replace(tags=record.tags.changed({"HouseRules": text}))
    return record


def _placed(record: Record, tag: str, choice: Choice) -> Choice:
    if choice.finding is None:
        return choice
    return choice._replace(finding=choice.finding._replace(offset=record.tag_offset(tag)))


def _unsupported(tag: str, value: str) -> Choice:
    message = f"not replayed, as there are no rules here for {tag} {quoted(value)}"
    return Choice(None, Finding(Code.UNSUPPORTED_RULES, message))


@functools.lru_cache(maxsize=64)
def _from_game_type(value: str) -> Choice:
    match = _GAME_TYPE.fullmatch("".join(value.upper().split()))
    if match is None:
        message = f"the GameType {quoted(value)} is neither a number nor like 20,W,10,10,N2,0"
        return Choice(None, Finding(Code.BAD_RULES_TAG, message))
    number, first, width, height, letter = match.groups()
    rules = _BY_GAME_TYPE.get(int(number))
    if rules is None or (width and (int(width), int(height)) != (rules.width, rules.height)):
        return _unsupported("GameType", value)
    if first:
        rules = rules.with_options(first_player=Color.WHITE if first == "W" else Color.BLACK)
    return Choice(rules, algebraic=letter != "N" if letter else None)


@functools.lru_cache(maxsize=64)
def _from_variant(value: str) -> Choice | None:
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


def _from_clues(record: Record) -> Choice:
    fen, mainline = record.tags.given("FEN"), record.mainline
    if not fen and mainline and (opening := _from_first_move(mainline[0].text[:_LONGEST_CLUE])):
        return _guess(record, *opening)
    names = [*_squares_in_fen(fen), *_squares_in(mainline)]
    if not all(name.isdigit() for name in names):
        message = (
            "not replayed, as algebraic squares fit several rule sets; "
            "add a GameType tag, or give --rules"
        )
        return Choice(None, Finding(Code.RULES_NEEDED, message))
    for name in names:
        if len(ENGLISH.squares) < int(name) <= len(INTERNATIONAL.squares):
            return _guess(record, INTERNATIONAL, f"it has a square {name}")
    return Choice(ENGLISH)


@functools.lru_cache(maxsize=64)
def _from_first_move(text: str) -> tuple[Rules, str] | None:
    origin = square_names(text)[0] if _MOVE.fullmatch(text) else ""
    for rules, squares in _FIRST_SQUARES.items():
        if origin.isdigit() and int(origin) in squares:
            return rules, f"the first move is from {origin}"
    return None


def _guess(record: Record, rules: Rules, clue: str) -> Choice:
    if rules is ENGLISH:
        return Choice(rules)
    message = f"read as {rules._title}, since {clue}; add a GameType tag to be sure"
    offset = record.source.layout.offset(0) if record.mainline else record.tag_offset("FEN")
    return Choice(rules, Finding(Code.GUESSED_RULES, message, offset))


def _squares_in_fen(fen: str) -> list[str]:
    entries = re.sub(r"(?i):\s*+[BW]|K", ",", fen)
    return re.findall(r"(?i)[a-h][1-8]|(?<![0-9])[0-9]{1,2}(?![0-9])", entries)


def _squares_in(line: Line) -> Iterator[str]:
    for node in line:
        if (fen := set_up_fen(node)) is not None:
            yield from _squares_in_fen(fen)
        elif _MOVE.fullmatch(node.text):
            yield from square_names(node.text)
        for variation in node.variations:
            yield from _squares_in(variation)


def _read_options(text: str) -> dict[str, object]:
    options: dict[str, object] = {}
    for option in text.lower().split(","):
        name, _, value = (part.strip() for part in option.partition("="))
        is_number = re.fullmatch("[0-9]{1,9}", value)
        options[name] = int(value) if is_number else _LITERALS.get(value, value)
    return options
