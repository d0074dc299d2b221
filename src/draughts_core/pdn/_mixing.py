"""Games of several rule sets in one file, where a game with no clue would follow its neighbours."""

from collections import deque
from collections.abc import Iterable, Iterator

from draughts_core._core.variants import ENGLISH
from draughts_core.pdn._detect_rules import MOST_GAMES_AHEAD
from draughts_core.pdn._record import BUILT, Record
from draughts_core.pdn._rule_tags import with_game_type
from draughts_core.pdn._settling import tells_english


def kept_apart(records: Iterable[Record]) -> Iterator[Record]:
    """Give a GameType to each English game that a reader could take to be like its neighbours."""
    waiting: deque[Record] = deque()
    after_other = False
    for record in records:
        rules = record.choice.rules
        is_new_set_up = record.tags.given("FEN") and (record.source is BUILT or record.retagged)
        if (
            rules
            and is_new_set_up
            and not (record.choice.is_stated or record.tags.given("GameType"))
        ):
            record = record._replace(tags=with_game_type(record.tags, rules))
        is_english = rules is not None and rules.name == ENGLISH.name
        if is_english and not tells_english(record):
            waiting.append(_tagged(record) if after_other else record)
            if after_other or len(waiting) > MOST_GAMES_AHEAD:
                yield waiting.popleft()
            continue
        after_other = rules is not ENGLISH and not (rules is None and record.choice.doubts[0].tag)
        yield from map(_tagged, waiting) if after_other else waiting
        waiting.clear()
        yield record
    yield from waiting


def _tagged(record: Record) -> Record:
    return record._replace(tags=with_game_type(record.tags, ENGLISH))
