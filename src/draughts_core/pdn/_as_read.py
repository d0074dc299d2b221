"""Games in the words that they were read in."""

import re
from collections.abc import Iterable, Iterator

from draughts_core._core.compiled import compiled
from draughts_core._core.rules import Rules
from draughts_core._core.variants import ENGLISH
from draughts_core.pdn._game import Game
from draughts_core.pdn._grammar import NO_TEXT
from draughts_core.pdn._reader import PlainGame
from draughts_core.pdn._record import Record
from draughts_core.pdn._rule_tags import clues_in, lead_of


def as_read(games: Iterable[Game], *, from_one_file: bool) -> Iterator[str]:
    """Yield each game's own text, with whatever keeps it apart from the one before.

    One that could be read under other rules among its new neighbours gets a GameType.
    """
    before: Game | None = None
    for game in games:
        text = _own_text(game)
        if rules := _untold_rules(game, from_one_file=from_one_file):
            at = _first_tag_in(game)
            text = f'{text[:at]}[GameType "{compiled(rules).game_type}"]\n{text[at:]}'
        if before is None or isinstance(before._held, PlainGame):
            yield "\n" * (before is not None) + text
        else:
            from draughts_core.pdn._writer import joint_after

            yield joint_after(_own_text(before), text) + text
        before = game


def _untold_rules(game: Game, *, from_one_file: bool) -> Rules | None:
    held = game._held
    clues = held.clues if isinstance(held, PlainGame) else clues_in(_as_parsed(held))
    lead, rules = lead_of(clues, None), held.choice.rules
    if rules is None or held.choice.is_disputed or clues[0]:
        return None
    alone = (
        lead.choice.rules if lead.choice else (*lead.family, ENGLISH)[0] if from_one_file else None
    )
    return None if alone and alone.name == rules.name else rules


def _first_tag_in(game: Game) -> int:
    if isinstance(game._held, PlainGame):
        return 0
    text, offsets = game._excerpt.text or "", game._held.source.tag_offsets.values()
    return max(min(offsets, default=0) - (len(text) - len(text.lstrip())), 0)


def _as_parsed(record: Record) -> Record:
    """Drop a GameType that the reader has added."""
    is_written = "GameType" in record.source.tag_offsets
    return record if is_written else record._replace(tags=record.tags.changed({"GameType": None}))


def _own_text(game: Game) -> str:
    text = (game._excerpt.text or "").strip()
    return re.sub(NO_TEXT, "\ufffd", text) + "\n"
