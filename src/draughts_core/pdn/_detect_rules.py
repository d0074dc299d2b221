"""Choosing each game's rules, from the rest of its file too, while the file streams."""

import functools
import itertools
import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from draughts_core._core.compiled import compiled
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core._core.variants import ENGLISH
from draughts_core.pdn._diagnostics import Code, PdnError
from draughts_core.pdn._node import Line, rewritten
from draughts_core.pdn._reader import PlainGame, Read
from draughts_core.pdn._record import Doubt, Record, RuleChoice, RuleHints
from draughts_core.pdn._replay import others_that_fit, trial
from draughts_core.pdn._rule_tags import (
    LETTERED,
    LETTERS,
    NO_MOVE,
    Family,
    Lead,
    clues_in,
    disputed,
    lead_of,
    names_giveaway,
    read_game_type,
    read_variant,
    refusal,
    with_game_type,
    with_house_rules,
    with_options,
)
from draughts_core.pdn._tags import DECIDED, Tags, on_own_scale, says_nothing


def settled(games: Iterator[Read], asked: Rules | None) -> Iterator[Read]:
    """Choose the rules for each game of a file. This is the one place where that is done."""
    borne_out: tuple[str, RuleChoice] | None = None
    for (game, clues, lead), choice in Neighbours(games, asked).choices():
        game_type, _, house_rules, fen, opening, _ = clues
        if game_type and choice.rules:
            # A start colour that one game's moves bear out holds for the set-ups after it.
            if "first_player" in compiled(choice.rules).house_rules:
                borne_out = game_type, choice
            elif borne_out and borne_out[0] == game_type and (fen or opening == NO_MOVE):
                choice = borne_out[1]
        if house_rules and not says_nothing(house_rules):
            choice = with_house_rules(choice, house_rules.strip())
        elif asked and game_type and choice.rules and choice.rules.name == asked.name:
            choice = choice._replace(rules=choice.rules.with_options(**compiled(asked).house_rules))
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


def with_choice(record: Record, choice: RuleChoice) -> Record:
    """Return a game that was just parsed, under its rules."""
    result_is_added = "Result" not in record.source.tag_offsets
    return record._replace(tags=completed(record.tags, result_is_added, choice), choice=choice)


def completed(tags: Tags, result_is_added: bool, choice: RuleChoice) -> Tags:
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
    if compiled(rules).house_rules and not tags.given("HouseRules"):
        told = {"giveaway"} if names_giveaway(tags.given("Variant")) else set()
        tags = with_options(tags, rules) if compiled(rules).house_rules.keys() - told else tags
    return tags


def _renumbered(game: Read, choice: RuleChoice, corner: int) -> Record | None:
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


#: How far a game with no clue looks ahead for a neighbour.
MOST_GAMES_AHEAD, _MOST_TEXT_AHEAD = 1000, 1 << 20
_VOTERS = 100
_AT_ONCE = 6  # plies
_TO_BE_SURE = "to be sure, add a GameType tag or give --rules"
_DEFAULT = RuleChoice(ENGLISH, is_stated=False)


#: A game, and what it says of its own rules.
_Entry = tuple[Read, RuleHints, Lead]


class _Vote(NamedTuple):
    winner: Rules
    #: Whether it rests on more than one slip could explain, and most of the games fit it.
    is_settled: bool
    had_rivals: bool

    def guess(self, reason: str) -> RuleChoice:
        """Return the choice for one game of the family."""
        reason += " and the file fits these rules best" * self.had_rivals
        return _guess(self.winner, reason, is_own=True)


class Neighbours:
    """The games of one file."""

    def __init__(self, games: Iterator[Read], asked: Rules | None) -> None:
        self._games, self._asked = games, asked
        self._ahead: deque[_Entry] = deque()
        self._telling: deque[_Entry] = deque()  # those ahead that have a clue
        self._text_ahead = 0
        self._before: _Entry | None = None  # the latest that had one
        self._votes: dict[Family, _Vote] = {}
        self._error: Exception | None = None

    def choices(self) -> Iterator[tuple[_Entry, RuleChoice]]:
        """Yield each game with its rules."""
        for game in self._games:
            _, _, lead = entry = self._entry(game)
            vote = self._votes.get(lead.family) if lead.family else None
            if choice := lead.choice or (vote and vote.is_settled and vote.guess(lead.reason)):
                self._before = entry
                yield entry, choice
                continue
            self._hold(entry)
            while self._ahead:
                game, _, lead = entry = self._ahead[0]
                choice = lead.choice or (self._elect if lead.family else self._follow)(entry)
                self._ahead.popleft()
                self._text_ahead -= _size(game)
                if self._telling and self._telling[0] is entry:
                    self._before = self._telling.popleft()
                yield entry, choice
        if self._error:
            raise self._error

    def _entry(self, game: Read) -> _Entry:
        clues = game.clues if isinstance(game, PlainGame) else clues_in(game)
        return game, clues, lead_of(clues, self._asked)

    def _hold(self, entry: _Entry) -> None:
        game, _, lead = entry
        self._ahead.append(entry)
        self._text_ahead += _size(game)
        if lead.choice or lead.family:
            self._telling.append(entry)

    def _near(self, wanted: int) -> list[_Entry]:
        """Return the last game with a clue and the next few, as far as the bounds allow."""
        try:
            while len(self._telling) < wanted and len(self._ahead) < MOST_GAMES_AHEAD:
                if self._text_ahead > _MOST_TEXT_AHEAD or (game := next(self._games, None)) is None:
                    break
                self._hold(self._entry(game))
        except (PdnError, OSError) as error:  # the games before it come first
            self._error = error
        return [*filter(None, [self._before]), *itertools.islice(self._telling, wanted)]

    def _elect(self, entry: _Entry) -> RuleChoice:
        game, _, lead = entry
        vote = self._vote(lead.family)
        tried = None if vote.is_settled else trial(game, vote.winner)
        fails_at_once = tried and not tried.fits and tried.plies < _AT_ONCE
        refused = tried and fails_at_once and _rules_needed(game, vote.winner, lead, tried.plies)
        return refused or vote.guess(lead.reason)

    def _vote(self, family: Family) -> _Vote:
        """Ask the first games of a family, and tagged ones in its notation, once for the file."""
        if family not in self._votes:
            near = self._near(_VOTERS)
            games = [game for game, _, lead in near if lead.family is family]
            stated = [
                lead.choice.rules
                for _, (_, _, _, _, opening, _), lead in near
                if lead.choice and _is_stated(lead) and (opening == LETTERED) == (family is LETTERS)
            ]
            scores: dict[Rules, tuple[int, int, int]] = {}
            for rules in family:
                trials = [trial(game, rules) for game in games]
                fits, plies = (sum(column) for column in zip(*trials, strict=True))
                scores[rules] = fits + stated.count(rules), fits, plies
                if fits == len(games) and not stated:
                    break
            winner = max(scores, key=lambda rules: scores[rules][: 2 if scores[rules][1] else 3])
            votes, _, plies = scores[winner]
            is_settled = (votes > 1 or plies > 1) and 2 * votes >= len(games)
            self._votes[family] = _Vote(winner, is_settled, len(family) > 1)
        return self._votes[family]

    def _follow(self, entry: _Entry) -> RuleChoice:
        """Give a game with no clue the rules of the nearest game before it or after it."""
        (game, (_, _, _, fen, opening, _), _), near = entry, self._near(1)
        if self._asked:
            return _asked_beside(self._asked, [lead for *_, lead in near], bool(fen))
        found: dict[Rules | None, tuple[Read, Lead]] = {}
        for other, (_, _, _, _, other_opening, _), lead in near:
            vote = None if lead.choice else self._vote(lead.family)
            is_sure = vote is None or vote.is_settled or lead.family is LETTERS
            if is_sure and (opening == NO_MOVE or other_opening != LETTERED):
                rules = vote.winner if vote else lead.choice and lead.choice.rules
                found.setdefault(rules, (other, lead))
        if not found or list(found) == [ENGLISH]:
            return _DEFAULT
        tags = _tags(game)
        is_empty = not fen and opening == NO_MOVE and tags.given("Result") not in DECIDED

        def likeness(rules: Rules | None) -> tuple[bool, bool]:
            same_event = _tags(found[rules][0]).given("Event") == tags.given("Event")
            return rules is not None and trial(game, rules).fits, same_event

        rules = max(found, key=likeness) if len(found) > 1 else next(iter(found))
        if rules is ENGLISH or is_empty:  # with no move and no result, nothing hangs on it
            return RuleChoice(rules or ENGLISH, is_stated=False)
        if rules is None:
            return _guess(ENGLISH, "the rules of the games beside it are not known")
        # Programs that tag other games leave English untagged, as our first release did.
        is_as_ours = _terminator(game) == "*" and tags.given("Result") in ("1-0", "0-1")
        if (fen or is_as_ours) and _is_stated(found[rules][1]) and trial(game, ENGLISH).fits:
            return _guess(
                ENGLISH, f"it has no GameType, unlike the {compiled(rules).title} beside it"
            )
        return _guess(rules, "the games beside it are")


def _asked_beside(asked: Rules, near: list[Lead], has_fen: bool) -> RuleChoice:
    """Give a game with no clue the caller's rules, which its neighbours may speak against."""
    choices = [lead.choice for lead in near if lead.choice]
    agree = [c for c in choices if c.rules and c.rules.name == asked.name and not c.is_disputed]
    if any(choice.is_disputed for choice in choices) or (choices and not agree):
        return disputed(asked, "the games beside it are not")
    if has_fen and compiled(asked).notation.algebraic and not agree:
        return disputed(asked, "its squares are numbered")
    return RuleChoice(asked)


def _terminator(game: Read) -> str | None:
    if not isinstance(game, PlainGame):
        return game.source.terminator
    _, _, _, terminator, _, _ = game.facts
    return terminator


def _is_stated(lead: Lead) -> bool:
    return bool(lead.choice and lead.choice.is_stated)


def _size(game: Read) -> int:
    return len(game.text if isinstance(game, PlainGame) else game.source.excerpt.text or "")


def _tags(game: Read) -> Tags:
    return game.written_tags()[0] if isinstance(game, PlainGame) else game.tags


@functools.lru_cache(maxsize=64)
def _guess(rules: Rules, reason: str, *, is_own: bool = False) -> RuleChoice:
    message = f"read as {compiled(rules).title}, since {reason}; {_TO_BE_SURE}"
    # English that was written in letters is told from the default by having a notation.
    notation = compiled(rules).notation.algebraic if is_own else None
    return RuleChoice(
        rules, (Doubt(Code.GUESSED_RULES, message),), is_stated=False, algebraic=notation
    )


def _rules_needed(game: Read, rules: Rules, lead: Lead, plies: int) -> RuleChoice | None:
    record = game.parsed() if isinstance(game, PlainGame) else game
    if any(finding.is_error for finding in record.source.findings):
        return None  # the fault is in the text
    where = f"{record.mainline[plies].text} is illegal" if record.mainline else "its FEN is wrong"
    fitting = ", ".join(other.name for other in others_that_fit(record, rules))
    message = (
        f"not replayed: {lead.reason}, as in {compiled(rules).title}, but there {where}; add a GameType tag "
        f"or give --rules{f' (it fits {fitting})' * bool(fitting)}"
    )
    return refusal(Code.RULES_NEEDED, message)
