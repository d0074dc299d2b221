"""What one game says of its rules, and the tags that make it say so."""

import functools
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import quoted
from draughts_core._core import variants
from draughts_core._core.board import Board
from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import FILE, Notation
from draughts_core._core.move_text import square_names
from draughts_core._core.options import options_from_text, options_to_text
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core._core.variants import INTERNATIONAL, RULE_SETS, TURKISH
from draughts_core.pdn import _grammar as g
from draughts_core.pdn._diagnostics import Code, Finding
from draughts_core.pdn._node import Line, set_up_fen
from draughts_core.pdn._results import on_own_scale
from draughts_core.pdn._tags import Tags, is_placeholder

_BY_GAME_TYPE = {compiled(rules).game_type: rules for rules in RULE_SETS.values()}
_BY_GAME_TYPE |= {43: TURKISH, 99: INTERNATIONAL}  # hcheckers' number, and lidraughts' for set-ups
_GAME_TYPE = (
    r"([0-9]{1,4})(?:,([WB])(?:,([0-9]{1,3}),([0-9]{1,3})(?:,([ANS])([0-3])?(?:,[01])?)?)?)?,?"
)
_VARIANT_ALIASES = {"american": "english", "checkers": "english", "polish": "international"}
_VARIANT_ALIASES |= {"makhos": "thai", "spanciretti": "spantsiretti", "brkthru": "breakthrough"}
_VARIANT_ALIASES |= {"anti": "antidraughts", "fries": "frisian"}
#: The standard has no number for these, so programs give them that of the game they come from.
_PARENTS = {variants.FRYSK: variants.FRISIAN}
_PARENTS |= {variants.ANTIDRAUGHTS: INTERNATIONAL, variants.BREAKTHROUGH: INTERNATIONAL}
_GIVEAWAY_WORDS = {"giveaway", "suicide", "losing", "poddavki"}
#: The standard's type numbers end in the fifties. Programs write others for a board's squares.
_LAST_GAME_TYPE = 59
_FILLER_WORDS = {"standard", "normal", "from", "position", "draughts"}


class RuleHints(NamedTuple):
    """What a game's own text tells of its rules. The kernel fills the fields in this order."""

    game_type: str
    variant: str
    house_rules: str
    guessed_rules: str
    fen: str
    #: The first move's square, or NO_MOVE or LETTERED.
    opening: int
    #: The largest square number among its moves.
    largest: int


class RuleChoice(NamedTuple):
    """The rules that a game is read under, if there are any."""

    rules: Rules | None
    #: What is doubtful about them. Each stands at its tag, or else at the first move.
    findings: tuple[Finding, ...] = ()
    #: Whether a tag or the caller gave them.
    is_stated: bool = True
    #: Whether the game's own text speaks against them, so that they must not be written into it.
    is_disputed: bool = False
    algebraic: bool | None = None  # as the GameType tag asks
    #: Whether they are a guess that other rules fit as well, which must not become a GameType.
    has_rivals: bool = False

    @property
    def notation(self) -> Notation:
        """The notation that the game is to be written in."""
        assert self.rules is not None
        return compiled(self.rules).notation_in(self.algebraic)


NO_RULES = RuleChoice(None)


class GameType(NamedTuple):
    """What the tag says. Files often get the last two wrong, so the moves must bear them out."""

    choice: RuleChoice
    first_player: Color | None = None
    #: Where square 1 is for the first player: 0 and 1 below, 2 and 3 above, left first.
    corner: int | None = None


def refusal(code: Code, message: str, tag: str = "") -> RuleChoice:
    """Return the choice of no rules."""
    return RuleChoice(None, (Finding(code, message, tag=tag),))


def _unsupported(tag: str, value: str) -> RuleChoice:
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
        RuleChoice(rules, algebraic=letter != "N" if letter else None),
        {"W": Color.WHITE, "B": Color.BLACK}.get(first),
        int(corner) if corner and letter == "N" else None,
    )


@functools.lru_cache(maxsize=64)
def is_foreign_game_type(value: str) -> bool:
    """Tell whether a GameType has a number that names no game, such as 100 for the 10x10 board."""
    match = re.fullmatch(_GAME_TYPE, "".join(value.upper().split()))
    return bool(match and int(match[1]) > _LAST_GAME_TYPE and int(match[1]) not in _BY_GAME_TYPE)


def _game_type_in(value: str) -> str:
    return "" if is_foreign_game_type(value) else _given(value)


def read_variant(value: str) -> RuleChoice | None:
    """Read a Variant tag, which may say nothing of the rules."""
    words = set(re.findall(r"\w+", re.sub(r"break\W", "break", value.lower()))) - _FILLER_WORDS
    giveaway, words = bool(words & _GIVEAWAY_WORDS), words - _GIVEAWAY_WORDS
    if "pool" in words:
        words -= {"american"}
    if len(words) > 1:
        words -= {"checkers"}
    names = {_VARIANT_ALIASES.get(word, word) for word in words}
    names -= {parent.name for child, parent in _PARENTS.items() if child.name in names}
    if len(names) == 1 and names <= RULE_SETS.keys():
        rules = RULE_SETS[names.pop()]
        return RuleChoice(rules.with_options(giveaway=True) if giveaway else rules)
    return _unsupported("Variant", value) if names or giveaway else None


def names_giveaway(value: str) -> bool:
    """Tell whether a Variant tag says that the goal is to lose."""
    return not _GIVEAWAY_WORDS.isdisjoint(re.findall(r"\w+", value.lower()))


def with_house_rules(choice: RuleChoice, value: str) -> RuleChoice:
    """Apply a HouseRules tag."""
    if not (_given(value) and choice.rules):
        return choice
    try:
        return choice._replace(rules=_with_options(choice.rules, value))
    except DraughtsError as cause:
        return refusal(Code.BAD_RULES_TAG, f"the HouseRules tag is wrong: {cause}", "HouseRules")


@functools.lru_cache(maxsize=64)
def _with_options(rules: Rules, text: str) -> Rules:
    return rules.with_options(**options_from_text(text))


#: Rule sets that a game's squares cannot tell apart. The first wins a tie.
Family = tuple[Rules, ...]

_ITALIAN = (variants.ITALIAN,)
_LARGE = (variants.INTERNATIONAL, variants.FRISIAN, variants.FRYSK, variants.CANADIAN)
LETTERS: Family = (
    variants.RUSSIAN,
    variants.BRAZILIAN,
    variants.CZECH,
    variants.ENGLISH,
    variants.ITALIAN,
)
LETTERS += (variants.SPANISH, variants.TURKISH, variants.SPANTSIRETTI, variants.INTERNATIONAL)
_ENGLISH_OPENINGS, _ITALIAN_OPENINGS, _LARGE_OPENINGS = range(9, 13), range(21, 25), range(31, 36)
_LONGEST_HINT = 1000  # characters; what is cached must be small
#: In place of the first move's square.
NO_MOVE, LETTERED = -1, -2


class RuleGuess(NamedTuple):
    """A choice of rules, or a family to choose from, or with neither no hint at all."""

    choice: RuleChoice | None = None
    family: Family = ()
    #: Why it is that family.
    reason: str = ""
    #: What a GameType tag claims for the corner of square 1.
    corner: int | None = None


def hints_of(tags: Tags, mainline: Line) -> RuleHints:
    """Return for any game what the kernel finds in one that it scans."""
    # One character more shows that a value is too long.
    game_type, variant, house_rules, guessed_rules, fen = [
        tags.given(name)[: _LONGEST_HINT + 1] for name in (*g.RULE_TAGS, "FEN")
    ]
    names = _squares_in(mainline)
    opening = NO_MOVE
    if first := next(names, ""):
        opening = int(first) if first.isdigit() else LETTERED
    if mainline and not fen:
        fen = (set_up_fen(mainline[0]) or "")[:_LONGEST_HINT]
    opening_tells = not fen and opening in (*_ENGLISH_OPENINGS, *_LARGE_OPENINGS)
    is_told = opening_tells or _game_type_in(game_type)
    numbers = [] if is_told else [int(name) for name in names if name.isdigit()]
    largest = max([opening, 0, *numbers])
    return RuleHints(game_type, variant, house_rules, guessed_rules, fen, opening, largest)


@functools.lru_cache(maxsize=512)
def guess_rules(hints: RuleHints, asked: Rules | None) -> RuleGuess:
    """GameType comes first, then the caller's rules, then a Variant tag, and then the squares."""
    for name, value in zip(g.RULE_TAGS, hints[: len(g.RULE_TAGS)], strict=True):
        if len(str(value)) > _LONGEST_HINT:
            message = f"the {name} tag is over {_LONGEST_HINT:,} characters long"
            return RuleGuess(refusal(Code.BAD_RULES_TAG, message, name))
    game_type, variant, fen = (
        _game_type_in(hints.game_type),
        _given(hints.variant),
        _given(hints.fen),
    )
    opening, largest = hints.opening, hints.largest
    named = read_variant(variant)
    if game_type:
        return _from_game_type(game_type, named, variant, opening, has_fen=bool(fen))
    guess = _from_squares(fen, opening, largest)
    if asked is None:
        choice = named or _guessed_before(hints)
        return RuleGuess(choice) if choice else guess
    if asked.name != compiled(asked).base and variant.lower() == asked.name.lower():
        return RuleGuess(RuleChoice(asked))
    if named and (named.rules is None or named.rules.name != compiled(asked).base):
        return RuleGuess(disputed(asked, f"its Variant is {quoted(variant)}", "Variant"))
    lettered = guess.family is LETTERS
    # The FEN of a game with lettered moves may have numbers, so those alone say nothing.
    if (
        not named
        and (lettered or opening != NO_MOVE)
        and lettered != compiled(asked).notation.algebraic
    ):
        cause = "its squares are lettered" if lettered else "its squares are numbered"
        return RuleGuess(disputed(asked, cause))
    if not (named or fen or opening < 0 or _may_open(asked, opening)):
        return RuleGuess(disputed(asked, f"its first move is from {opening}"))
    if named and named.rules and named.rules.giveaway:
        asked = asked.with_options(giveaway=True)
    return RuleGuess(RuleChoice(asked)) if named or guess.choice or guess.family else guess


@functools.lru_cache(maxsize=64)
def guessed(
    rules: Rules, reason: str, *, has_rivals: bool, algebraic: bool | None = None
) -> RuleChoice:
    """Return the choice of rules that nobody has stated."""
    advice = "to be sure, add a GameType tag or give rules="
    message = f"read as {compiled(rules).title}, since {reason}; {advice}"
    findings = (Finding(Code.GUESSED_RULES, message),)
    return RuleChoice(rules, findings, is_stated=False, algebraic=algebraic, has_rivals=has_rivals)


def _guessed_before(hints: RuleHints) -> RuleChoice | None:
    """Read a GuessedRules tag, which lets a game take a guess into another file as a guess."""
    if not (rules := RULE_SETS.get(hints.guessed_rules.strip().lower())):
        return None
    algebraic = True if hints.opening == LETTERED else None
    return guessed(rules, "its GuessedRules tag says so", has_rivals=True, algebraic=algebraic)


def disputed(asked: Rules, cause: str, tag: str = "") -> RuleChoice:
    """Return the caller's rules for a game that speaks against them."""
    title = compiled(asked).title
    message = f"read as {title}, as was asked, though {cause}; no GameType is written"
    return RuleChoice(asked, (Finding(Code.RULES_MISMATCH, message, tag=tag),), is_disputed=True)


def _from_game_type(
    value: str, named: RuleChoice | None, variant: str, opening: int, *, has_fen: bool
) -> RuleGuess:
    choice, first_player, corner = read_game_type(value)
    if (rules := choice.rules) is None:
        return RuleGuess(choice)
    if named and named.rules and _PARENTS.get(RULE_SETS[named.rules.name]) is rules:
        rules = named.rules
    if first_player is Color.WHITE and choice.algebraic and opening < 0:
        # Lettered moves fit either colour, as the first mover is always on the first ranks.
        rules = rules.with_options(first_player=first_player)
    elif first_player and opening > 0 and not has_fen and not _may_open(rules, opening):
        other = rules.with_options(first_player=first_player)
        rules = other if _may_open(other, opening) else rules
    if first_player not in (None, rules.first_player):
        message = (
            f"the GameType lets {first_player} start, but no move bears that out, "
            f"so 1-0 is a win for {rules.first_player}"
        )
        choice = choice._replace(findings=(Finding(Code.RULES_MISMATCH, message, tag="GameType"),))
    if names_giveaway(variant):
        rules = rules.with_options(giveaway=True)
    if named and named.rules and named.rules.name != rules.name:
        title = compiled(rules).title
        message = f"the GameType decides for {title}, but the Variant is {quoted(variant)}"
        choice = choice._replace(findings=(Finding(Code.RULES_MISMATCH, message, tag="Variant"),))
    return RuleGuess(choice._replace(rules=rules), corner=corner)


def _may_open(rules: Rules, square: int) -> bool:
    piece = Board(rules).piece_at(square) if square in rules.squares else None
    return piece is not None and piece.color is rules.first_player


def _from_squares(fen: str, opening: int, largest: int) -> RuleGuess:
    if not fen and opening in _ENGLISH_OPENINGS:
        return RuleGuess(RuleChoice(variants.ENGLISH, is_stated=False))
    if not fen and opening in (*_ITALIAN_OPENINGS, *_LARGE_OPENINGS):
        family = _ITALIAN if opening in _ITALIAN_OPENINGS else _LARGE
        return RuleGuess(family=family, reason=f"the first move is from {opening}")
    names = _squares_in_fen(fen)
    if opening == LETTERED or not all(map(str.isdigit, names)):
        return RuleGuess(family=LETTERS, reason="its squares are lettered")
    largest = max([largest, *map(int, names)])
    if len(variants.ENGLISH.squares) < largest <= len(variants.CANADIAN.squares):
        return RuleGuess(family=_LARGE, reason="it has squares above 32")
    return RuleGuess()


def _squares_in_fen(fen: str) -> list[str]:
    lists = " ".join(re.findall(r"(?i):\s*+[BW]([^:]*)", fen))
    return re.findall(rf"(?!K|k){FILE}[0-9]+|(?<![0-9])[0-9]{{1,2}}(?![0-9])", lists)


def _squares_in(line: Line) -> Iterator[str]:
    for node in line:
        yield from _squares_of(node.text[:_LONGEST_HINT])
        for variation in node.variations:
            yield from _squares_in(variation)


@functools.lru_cache(maxsize=4096)
def _squares_of(text: str) -> list[str]:
    return square_names(text) if re.fullmatch(g.MOVE, text) else []


def _given(value: str) -> str:
    return "" if is_placeholder(value) else value.strip()


def missing_tags(hints: RuleHints, choice: RuleChoice, *, is_mixed: bool) -> dict[str, str | None]:
    """Return the tags without which a game could be read back under other rules.

    :param is_mixed: whether games of other rules may stand beside it, and sway a reader's guess.
    """
    rules = choice.rules
    if rules is None or choice.is_disputed:
        return {}
    tags: dict[str, str | None] = {}
    if _may_be_misread(hints, choice, is_mixed=is_mixed):
        if choice.has_rivals:
            tags["GuessedRules"] = compiled(rules).base
        else:
            tags["GameType"] = str(compiled(rules).game_type)
            tags |= {"GuessedRules": None} if hints.guessed_rules else {}
    house_rules = compiled(rules).house_rules
    if (house_rules or hints.house_rules) and _house_rules_told(hints, rules) != rules:
        tags["HouseRules"] = options_to_text(house_rules) or None
    return tags


def _may_be_misread(hints: RuleHints, choice: RuleChoice, *, is_mixed: bool) -> bool:
    assert choice.rules is not None
    guess, base = guess_rules(hints, None), compiled(choice.rules).base
    if _game_type_in(hints.game_type):
        return False
    if compiled(choice.rules).is_own_game and choice.is_stated:
        return True  # its squares may look like any rule set's
    if told := guess.choice:
        is_confirmed = told.has_rivals and choice.is_stated
        return told.rules is None or compiled(told.rules).base != base or is_confirmed
    if guess.family:
        return is_mixed or choice.is_stated or guess.family[0].name != base
    if choice.has_rivals and not choice.findings:
        return False  # it has no move and no result
    return is_mixed or base != variants.ENGLISH.name or bool(choice.findings)


def _house_rules_told(hints: RuleHints, rules: Rules) -> Rules | None:
    """Return the rules that a game's own tags give, once its standard rule set is known."""
    told, base = guess_rules(hints, None).choice, compiled(rules).base
    if not (told and told.rules and compiled(told.rules).base == base):
        standard = RULE_SETS[base]
        is_giveaway = standard.giveaway or names_giveaway(hints.variant)
        told = RuleChoice(standard.with_options(giveaway=is_giveaway))
    return with_house_rules(told, hints.house_rules).rules


@functools.lru_cache(maxsize=512)
def tags_to_add(hints: RuleHints, choice: RuleChoice, is_mixed: bool) -> Mapping[str, str | None]:
    """Return the missing tags, and a GameType if no other rules of its family fit the file."""
    is_sure_guess = not choice.has_rivals and bool(guess_rules(hints, None).family)
    return missing_tags(hints, choice, is_mixed=is_mixed or is_sure_guess)


def completed_tags(
    tags: Tags, hints: RuleHints, choice: RuleChoice, *, result_is_added: bool
) -> Tags:
    """Add the tags for a game's rules if those are sure, and put our Result on their scale."""
    rules = choice.rules
    if rules is None or choice.is_disputed:
        return tags
    if result_is_added and (result := tags.given("Result")) != on_own_scale(rules, result):
        tags = tags.changed({"Result": on_own_scale(rules, result)})
    if choice.has_rivals:
        return tags
    missing = tags_to_add(hints, choice, False)
    return tags.changed(missing) if missing else tags


def with_game_type(tags: Tags, rules: Rules) -> Tags:
    """Name a rule set in some tags."""
    return tags.changed({"GameType": str(compiled(rules).game_type), "GuessedRules": None})


def with_house_rules_tag(tags: Tags, rules: Rules) -> Tags:
    """Name any house rules in some tags."""
    return tags.changed({"HouseRules": options_to_text(compiled(rules).house_rules) or None})
