"""What one game says of its rules, with no look at its neighbours."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from draughts_core._base.wording import quoted
from draughts_core._core import variants as sets
from draughts_core._core.board import Board
from draughts_core._core.move_text import square_names
from draughts_core._core.notation import FILE
from draughts_core._core.rules import Rules
from draughts_core.pdn import _grammar as g
from draughts_core.pdn._diagnostics import Code
from draughts_core.pdn._node import Line, set_up_fen
from draughts_core.pdn._record import Choice, Clues, Doubt, Record
from draughts_core.pdn._rule_tags import names_giveaway, read_game_type, read_variant
from draughts_core.pdn._tags import says_nothing

#: Rule sets that a game's squares cannot tell apart. The first wins a tie.
Family = tuple[Rules, ...]

_ITALIAN = (sets.ITALIAN,)
_LARGE = (sets.INTERNATIONAL, sets.FRISIAN, sets.FRYSK, sets.CANADIAN)
LETTERS: Family = (sets.RUSSIAN, sets.BRAZILIAN, sets.CZECH, sets.ENGLISH, sets.ITALIAN)
LETTERS += (sets.SPANISH, sets.TURKISH, sets.SPANTSIRETTI, sets.INTERNATIONAL)
_ENGLISH_OPENINGS, _ITALIAN_OPENINGS, _LARGE_OPENINGS = range(9, 13), range(21, 25), range(31, 36)
_LONGEST_CLUE = 1000  # what is cached must be small
#: In place of the first move's square.
NO_MOVE, LETTERED = -1, -2


class Lead(NamedTuple):
    """A choice of rules, or a family to choose from, or with neither no clue at all."""

    choice: Choice | None = None
    family: Family = ()
    #: Why it is that family.
    reason: str = ""
    #: What a GameType tag claims for the corner of square 1.
    corner: int | None = None


def clues_in(record: Record) -> Clues:
    """Return for any game what the kernel finds in a plain one."""
    game_type, variant, house_rules, fen = (
        record.tags.given(name)[:_LONGEST_CLUE] for name in (*g.RULE_TAGS, "FEN")
    )
    names = _squares_in(record.mainline)
    first = next(names, "")
    opening = int(first) if first.isdigit() else LETTERED if first else NO_MOVE
    if record.mainline and set_up_fen(record.mainline[0]):
        fen = fen or (set_up_fen(record.mainline[0]) or "")[:_LONGEST_CLUE]
    told = game_type or (not fen and opening in (*_ENGLISH_OPENINGS, *_LARGE_OPENINGS))
    numbers = [0] if told else [int(name) for name in names if name.isdigit()]
    return game_type, variant, house_rules, fen, opening, max([opening, 0, *numbers])


@functools.lru_cache(maxsize=512)
def lead_of(clues: Clues, asked: Rules | None) -> Lead:
    """GameType comes first, then the caller's rules, then a Variant tag, and then the squares."""
    game_type, variant, _, fen = ("" if says_nothing(tag) else tag.strip() for tag in clues[:4])
    opening, largest = clues[4:]
    named = read_variant(variant)
    if game_type:
        return _from_game_type(game_type, named, variant, NO_MOVE if fen else opening)
    lead = _from_squares(fen, opening, largest)
    if asked is None:
        return Lead(named) if named else lead
    if named and (named.rules is None or named.rules.name != asked.name):
        return Lead(disputed(asked, f"its Variant is {quoted(variant)}", "Variant"))
    lettered = lead.family is LETTERS
    # The FEN of a game with lettered moves may have numbers, so those alone say nothing.
    if not named and (lettered or opening != NO_MOVE) and lettered != asked._algebraic:
        return Lead(disputed(asked, f"its squares are {'lettered' if lettered else 'numbered'}"))
    if not (named or fen or opening < 0 or _may_open(asked, opening)):
        return Lead(disputed(asked, f"its first move is from {opening}"))
    if named and named.rules and named.rules.giveaway:
        asked = asked.with_options(giveaway=True)
    return Lead(Choice(asked)) if named or lead.choice or lead.family else lead


def disputed(asked: Rules, cause: str, tag: str = "") -> Choice:
    """Return the caller's rules for a game that speaks against them."""
    message = f"read as {asked._title}, as was asked, though {cause}; no GameType is written"
    return Choice(asked, (Doubt(Code.RULES_MISMATCH, message, tag),), is_disputed=True)


def _from_game_type(value: str, named: Choice | None, variant: str, opening: int) -> Lead:
    choice, first_player, corner = read_game_type(value)
    if (rules := choice.rules) is None:
        return Lead(choice)
    if first_player and opening > 0 and not _may_open(rules, opening):
        other = rules.with_options(first_player=first_player)
        rules = other if _may_open(other, opening) else rules
    if first_player not in (None, rules.first_player):
        message = (
            f"the GameType lets {first_player} start, but no move bears that out, "
            f"so 1-0 is a win for {rules.first_player}"
        )
        choice = choice._replace(doubts=(Doubt(Code.RULES_MISMATCH, message, "GameType"),))
    if names_giveaway(variant):
        rules = rules.with_options(giveaway=True)
    if named and named.rules and named.rules.name != rules.name:
        message = f"the GameType decides for {rules._title}, but the Variant is {quoted(variant)}"
        choice = choice._replace(doubts=(Doubt(Code.RULES_MISMATCH, message, "Variant"),))
    return Lead(choice._replace(rules=rules), corner=corner)


def _may_open(rules: Rules, square: int) -> bool:
    piece = Board(rules).piece_at(square) if square in rules.squares else None
    return piece is not None and piece.color is rules.first_player


def _from_squares(fen: str, opening: int, largest: int) -> Lead:
    if not fen and opening in _ENGLISH_OPENINGS:
        return Lead(Choice(sets.ENGLISH, is_stated=False))
    if not fen and opening in (*_ITALIAN_OPENINGS, *_LARGE_OPENINGS):
        family = _ITALIAN if opening in _ITALIAN_OPENINGS else _LARGE
        return Lead(family=family, reason=f"the first move is from {opening}")
    names = _squares_in_fen(fen)
    if opening == LETTERED or not all(map(str.isdigit, names)):
        return Lead(family=LETTERS, reason="its squares are lettered")
    largest = max([largest, *map(int, names)])
    if len(sets.ENGLISH.squares) < largest <= len(sets.CANADIAN.squares):
        return Lead(family=_LARGE, reason="it has squares above 32")
    return Lead()


def _squares_in_fen(fen: str) -> list[str]:
    lists = " ".join(re.findall(r"(?i):\s*+[BW]([^:]*)", fen))
    return re.findall(rf"(?!K|k){FILE}[0-9]+|(?<![0-9])[0-9]{{1,2}}(?![0-9])", lists)


def _squares_in(line: Line) -> Iterator[str]:
    for node in line:
        if re.fullmatch(g.MOVE, node.text):
            yield from square_names(node.text)
        for variation in node.variations:
            yield from _squares_in(variation)
