"""Giving games their rules, and the tags with which they read back the same."""

import re
from collections.abc import Callable, Iterator

from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core._core.variants import ENGLISH
from draughts_core.pdn._clues import NO_MOVE, clues_in, lead_of
from draughts_core.pdn._detect_rules import Neighbours
from draughts_core.pdn._diagnostics import Code
from draughts_core.pdn._node import Line, rewritten
from draughts_core.pdn._record import Choice, Doubt, Record
from draughts_core.pdn._results import on_own_scale
from draughts_core.pdn._rule_tags import (
    names_giveaway,
    read_game_type,
    read_variant,
    with_game_type,
    with_house_rules,
    with_options,
)
from draughts_core.pdn._scanned import PlainGame
from draughts_core.pdn._split import Read
from draughts_core.pdn._tags import Tags, says_nothing
from draughts_core.pdn._trials import trial


def settled(games: Iterator[Read], asked: Rules | None) -> Iterator[Read]:
    """Choose the rules for each game of a file. This is the one place where that is done."""
    borne_out: tuple[str, Choice] | None = None
    for (game, clues, lead), choice in Neighbours(games, asked).choices():
        game_type, _, house_rules, fen, opening, _ = clues
        if game_type and choice.rules:
            # A start colour that one game's moves bear out holds for the set-ups after it.
            if "first_player" in choice.rules._house_rules:
                borne_out = game_type, choice
            elif borne_out and borne_out[0] == game_type and (fen or opening == NO_MOVE):
                choice = borne_out[1]
        if house_rules and not says_nothing(house_rules):
            choice = with_house_rules(choice, house_rules.strip())
        elif asked and game_type and choice.rules and choice.rules.name == asked.name:
            choice = choice._replace(rules=choice.rules.with_options(**asked._house_rules))
        if lead.corner is not None and (renumbered := _renumbered(game, choice, lead.corner)):
            yield renumbered
        elif isinstance(game, PlainGame):
            game.choice = choice
            yield game
        else:
            yield with_choice(game, choice)


def chosen(record: Record) -> Record:
    """Choose the rules for a game on its own, and leave its tags as they are."""
    ((_, choice),) = Neighbours(iter([record]), None).choices()
    return record._replace(choice=with_house_rules(choice, record.tags.given("HouseRules")))


def as_first_released(record: Record) -> Record:
    """Choose the rules for a game that was stored without them: its GameType counted whole."""
    record = chosen(record)
    rules, (_, first_player, _) = record.choice.rules, read_game_type(record.tags.given("GameType"))
    if rules and first_player and "first_player" not in record.tags.given("HouseRules"):
        rules = rules.with_options(first_player=first_player)
        return record._replace(choice=record.choice._replace(rules=rules, doubts=()))
    return record


def tells_english(record: Record) -> bool:
    """Tell whether a game is English by its own text, whatever stands beside it."""
    choice = lead_of(clues_in(record), None).choice
    return bool(choice and choice.rules and choice.rules.name == ENGLISH.name)


def with_choice(record: Record, choice: Choice) -> Record:
    """Return a game that was just parsed, under its rules."""
    result_is_added = "Result" not in record.source.tag_offsets
    return record._replace(tags=completed(record.tags, result_is_added, choice), choice=choice)


def completed(tags: Tags, result_is_added: bool, choice: Choice) -> Tags:
    """Add the tags that name a game's rules, and put a Result of ours on their scale."""
    rules = choice.rules
    if rules is None or choice.is_disputed:
        return tags
    if result_is_added and (result := tags.given("Result")) != on_own_scale(rules, result):
        tags = tags.changed({"Result": on_own_scale(rules, result)})
    named = None if tags.given("GameType") else read_variant(tags.given("Variant"))
    if not (tags.given("GameType") or named):
        tags = (
            tags
            if rules.name == ENGLISH.name and choice.algebraic is None
            else with_game_type(tags, rules)
        )
    if rules._house_rules and not tags.given("HouseRules"):
        told = {"giveaway"} if names_giveaway(tags.given("Variant")) else set()
        tags = with_options(tags, rules) if rules._house_rules.keys() - told else tags
    return tags


def _renumbered(game: Read, choice: Choice, corner: int) -> Record | None:
    """Return a game in the usual numbers, if it replays only with square 1 where its tag says."""
    rules = choice.rules
    if rules is None or trial(game, rules).fits:
        return None
    record = game.parsed() if isinstance(game, PlainGame) else game
    turn = -1 if rules.first_player is Color.BLACK else 1
    down, right = turn * (1 if corner >= 2 else -1), turn * (-1 if corner % 2 else 1)
    order = sorted(
        rules.squares, key=lambda s: (down * rules.locate(s)[0], right * rules.locate(s)[1])
    )
    usual = {str(number): str(square) for number, square in enumerate(order, start=1)}

    def renumber(text: str) -> str:
        text = re.sub(r"(?<=[,WBK])(K?)(\d\d?)-(\d\d?)", _spelled_out, text)
        return re.sub(r"(?<![HF+\d])\d+", lambda n: usual.get(n[0].lstrip("0"), n[0]), text)

    tags = with_game_type(record.tags, rules)
    if fen := tags.given("FEN"):
        tags = tags.changed({"FEN": renumber(fen)})
    other = record._replace(tags=tags, mainline=_rewritten_line(record.mainline, renumber))
    if not record.mainline or not trial(other, rules).fits:
        return None
    message = "its squares are numbered from the corner that the GameType gives, and are renumbered"
    doubts = (*choice.doubts, Doubt(Code.GUESSED_RULES, message, "GameType"))
    return with_choice(other, choice._replace(doubts=doubts, algebraic=None))


def _spelled_out(squares: re.Match[str]) -> str:
    king, first, last = squares.groups()
    return ",".join(f"{king}{square}" for square in range(int(first), int(last) + 1))


def _rewritten_line(line: Line, change: Callable[[str], str]) -> Line:
    return tuple(
        rewritten(
            node, change(node.text), tuple(_rewritten_line(v, change) for v in node.variations)
        )
        for node in line
    )
