"""Choosing each game's rules, from the rest of its file too, while the file streams."""

import functools
import itertools
import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from draughts_core._base.wording import quoted
from draughts_core._core.compiled import compiled
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core._core.variants import ENGLISH, RULE_SETS
from draughts_core.pdn._diagnostics import Code, Finding, PdnError
from draughts_core.pdn._node import Line, rewritten
from draughts_core.pdn._record import GameData, Record
from draughts_core.pdn._replay import others_that_fit, trial
from draughts_core.pdn._rule_tags import (
    LETTERED,
    LETTERS,
    NO_MOVE,
    NO_RULES,
    Family,
    RuleChoice,
    RuleGuess,
    RuleHints,
    disputed,
    guess_rules,
    guessed,
    is_foreign_game_type,
    read_game_type,
    refusal,
    with_game_type,
    with_house_rules,
)
from draughts_core.pdn._tags import DECIDED

#: How far a game with no hint looks ahead for a neighbour.
MOST_GAMES_AHEAD, _MOST_TEXT_AHEAD = 1000, 1 << 20
_VOTERS = 100
_AT_ONCE = 6  # plies
_DEFAULT = RuleChoice(ENGLISH, is_stated=False)


#: A game, and what it says of its own rules. A plain tuple, as every game of a file gets one.
_Entry = tuple[GameData, RuleHints, RuleGuess]


def resolve_rules(games: Iterator[GameData], asked: Rules | None) -> Iterator[GameData]:
    """Choose the rules for each game of a file. This is the one place where that is done."""
    # A start colour that one game's moves confirm holds for the set-ups after it.
    confirmed_tag, confirmed = "", NO_RULES
    for (game, hints, guess), choice in RuleDetector(games, asked).choices():
        if hints.game_type and choice.rules:
            if "first_player" in compiled(choice.rules).house_rules:
                confirmed_tag, confirmed = hints.game_type, choice
            elif confirmed_tag == hints.game_type and (hints.fen or hints.opening == NO_MOVE):
                choice = confirmed
        if hints.game_type or hints.house_rules:
            choice = _amended(choice, hints)
        turned = None
        if guess.corner is not None:
            turned = _renumbered(game, choice, guess.corner)
        if hints.opening == LETTERED and choice.is_stated and not turned:
            turned = _mirrored(game, choice)
        yield turned or game.with_rules(choice)


def resolve_alone(record: Record) -> Record:
    """Choose the rules for a game on its own, and leave its tags as they are."""
    (((_, hints, _), choice),) = RuleDetector(
        iter([record._replace(retagged=True)]), None
    ).choices()
    return record._replace(choice=_amended(choice, hints), cached=None)


def _amended(choice: RuleChoice, hints: RuleHints) -> RuleChoice:
    """Apply a game's house rules, and warn of a GameType that was passed over."""
    if hints.game_type and is_foreign_game_type(hints.game_type):
        message = f"PDN has no GameType {quoted(hints.game_type)}, so the tag is ignored"
        findings = (Finding(Code.GUESSED_TAG, message, tag="GameType"), *choice.findings)
        # The tag may mean rules that are not known here, so no guess takes its place.
        choice = choice._replace(findings=findings, has_rivals=not choice.is_stated)
    return with_house_rules(choice, hints.house_rules) if hints.house_rules else choice


def as_first_released(record: Record) -> Record:
    """Choose the rules for a game that was stored without them: its GameType counted whole."""
    record = resolve_alone(record)
    rules = record.choice.rules
    first_player = read_game_type(record.tags.given("GameType")).first_player
    if rules and first_player and "first_player" not in record.tags.given("HouseRules"):
        rules = rules.with_options(first_player=first_player)
        return record._replace(choice=record.choice._replace(rules=rules, findings=()))
    return record


class _Score(NamedTuple):
    votes: int
    fits: int
    plies: int

    def rank(self) -> tuple[int, int, int]:
        """How far the games got counts only where none got to its end."""
        return self.votes, self.fits, 0 if self.fits else self.plies


class _Vote(NamedTuple):
    winner: Rules
    #: Whether it rests on more than one slip could explain, and most of the games fit it.
    is_settled: bool
    family: Family
    #: Whether as many of the games fit another rule set of the family.
    has_rivals: bool

    def choice(self, reason: str) -> RuleChoice:
        """Return the choice for one game of the family."""
        if len(self.family) > 1:
            reason += " and the file fits these rules best"
        # Letters stay letters while they may yet be read under other rules.
        keeps_letters = self.has_rivals and self.family is LETTERS
        algebraic = keeps_letters or compiled(self.winner).notation.algebraic
        return guessed(self.winner, reason, has_rivals=self.has_rivals, algebraic=algebraic)


class _Neighbour(NamedTuple):
    game: GameData
    is_stated: bool
    has_rivals: bool


class RuleDetector:
    """The games of one file."""

    def __init__(self, games: Iterator[GameData], asked: Rules | None) -> None:
        self._games, self._asked = games, asked
        self._ahead: deque[_Entry] = deque()
        self._hinted: deque[_Entry] = deque()  # those ahead that have a hint
        self._text_ahead = 0
        self._before: _Entry | None = None  # the latest that had one
        self._votes: dict[Family, _Vote] = {}
        self._error: Exception | None = None

    def choices(self) -> Iterator[tuple[_Entry, RuleChoice]]:
        """Yield each game with its rules."""
        for game in self._games:
            hints = game.hints
            guess = guess_rules(hints, self._asked)
            entry = game, hints, guess
            vote = self._votes.get(guess.family) if guess.family else None
            choice = vote.choice(guess.reason) if vote and vote.is_settled else guess.choice
            if choice:
                self._before = entry
                yield entry, choice
                continue
            self._hold(entry)
            while self._ahead:
                entry = self._ahead[0]
                game, _, guess = entry
                choice = self._elect(entry) if guess.family else guess.choice or self._follow(entry)
                self._ahead.popleft()
                self._text_ahead -= len(game.source.text or "")
                if self._hinted and self._hinted[0] is entry:
                    self._before = self._hinted.popleft()
                yield entry, choice
        if self._error:
            raise self._error

    def _hold(self, entry: _Entry) -> None:
        game, _, guess = entry
        self._ahead.append(entry)
        self._text_ahead += len(game.source.text or "")
        if guess.choice or guess.family:
            self._hinted.append(entry)

    def _near(self, wanted: int) -> list[_Entry]:
        """Return the last game with a hint and the next few, as far as the bounds allow."""
        try:
            while len(self._hinted) < wanted and len(self._ahead) < MOST_GAMES_AHEAD:
                if self._text_ahead > _MOST_TEXT_AHEAD or (game := next(self._games, None)) is None:
                    break
                self._hold((game, game.hints, guess_rules(game.hints, self._asked)))
        except (PdnError, OSError) as error:  # the games before it come first
            self._error = error
        return [*filter(None, [self._before]), *itertools.islice(self._hinted, wanted)]

    def _elect(self, entry: _Entry) -> RuleChoice:
        game, _, guess = entry
        vote = self._vote(guess.family)
        refused = None if vote.is_settled else _rules_needed(game, vote.winner, guess.reason)
        return refused or vote.choice(guess.reason)

    def _vote(self, family: Family) -> _Vote:
        """Ask the first games of a family, and tagged ones in its notation, once for the file."""
        if family not in self._votes:
            near = self._near(_VOTERS)
            games = [game for game, _, guess in near if guess.family is family]
            stated = [
                guess.choice.rules
                for _, hints, guess in near
                if guess.choice
                and guess.choice.is_stated
                and (hints.opening == LETTERED) == (family is LETTERS)
            ]
            scores: dict[Rules, _Score] = {}
            for rules in family:
                trials = [trial(game, rules) for game in games]
                fits = sum(each.fits for each in trials)
                plies = sum(each.plies for each in trials)
                scores[rules] = _Score(fits + stated.count(rules), fits, plies)
                if fits == len(games) and not stated:
                    break
            winner = max(scores, key=lambda rules: scores[rules].rank())
            votes, _, plies = scores[winner]
            is_settled = (votes > 1 or plies > 1) and 2 * votes >= len(games)
            misses = len(games) - scores[winner].fits
            rivals = (rules for rules in family if rules is not winner)
            has_rivals = any(_misses_at_most(misses, games, rules) for rules in rivals)
            self._votes[family] = _Vote(winner, is_settled, family, has_rivals)
        return self._votes[family]

    def _follow(self, entry: _Entry) -> RuleChoice:
        """Give a game with no hint the rules of the nearest game before it or after it."""
        game, hints, _ = entry
        near = self._near(1)
        if self._asked:
            return _asked_beside(self._asked, [guess for _, _, guess in near], bool(hints.fen))
        found: dict[Rules | None, _Neighbour] = {}
        for other, other_hints, guess in near:
            if choice := guess.choice:
                rules, is_sure = choice.rules, True
                neighbour = _Neighbour(other, choice.is_stated, choice.has_rivals)
            else:
                vote = self._vote(guess.family)
                rules, is_sure = vote.winner, vote.is_settled or guess.family is LETTERS
                neighbour = _Neighbour(other, False, vote.has_rivals)
            if is_sure and (hints.opening == NO_MOVE or other_hints.opening != LETTERED):
                found.setdefault(rules, neighbour)
        if not found or list(found) == [ENGLISH]:
            return _DEFAULT

        def likeness(rules: Rules | None) -> tuple[bool, bool]:
            same_event = found[rules].game.tags.given("Event") == game.tags.given("Event")
            return rules is not None and trial(game, rules).fits, same_event

        rules = max(found, key=likeness) if len(found) > 1 else next(iter(found))
        _, is_stated, has_rivals = found[rules]
        is_empty = not hints.fen and hints.opening == NO_MOVE and game.result not in DECIDED
        if rules is ENGLISH:
            return _DEFAULT
        if is_empty:  # with no move and no result, nothing depends on its rules
            return RuleChoice(rules or ENGLISH, is_stated=False, has_rivals=has_rivals)
        if rules is None:
            reason = "the rules of the games beside it are not known"
            return guessed(ENGLISH, reason, has_rivals=True)
        # Programs that tag other games leave English untagged, as our first release did.
        may_be_english = is_stated and trial(game, ENGLISH).fits
        is_as_ours = game.terminator == "*" and game.result in ("1-0", "0-1")
        if may_be_english and (hints.fen or is_as_ours):
            reason = f"it has no GameType, unlike the {compiled(rules).title} beside it"
            return guessed(ENGLISH, reason, has_rivals=True)
        return guessed(rules, "the games beside it are", has_rivals=has_rivals or may_be_english)


def _misses_at_most(most: int, games: list[GameData], rules: Rules) -> bool:
    """Tell whether all but a few games fit some rules. Each miss is slow, so it stops early."""
    misses = (game for game in games if not trial(game, rules).fits)
    return next(itertools.islice(misses, most, None), None) is None


def _asked_beside(asked: Rules, near: list[RuleGuess], has_fen: bool) -> RuleChoice:
    """Give a game with no hint the caller's rules, which its neighbours may speak against."""
    choices = [guess.choice for guess in near if guess.choice]
    base = compiled(asked).base
    agree = [c for c in choices if c.rules and compiled(c.rules).base == base and not c.is_disputed]
    if any(choice.is_disputed for choice in choices) or (choices and not agree):
        return disputed(asked, "the games beside it are not")
    if has_fen and compiled(asked).notation.algebraic and not agree:
        return disputed(asked, "its squares are numbered")
    return RuleChoice(asked)


def _rules_needed(game: GameData, rules: Rules, reason: str) -> RuleChoice | None:
    """Refuse a guess that fails at once, unless the fault is in the text."""
    fits, plies, _ = trial(game, rules)
    if fits or plies >= _AT_ONCE:
        return None
    record = game.record
    if any(finding.is_error for finding in record.syntax.findings):
        return None
    rivals = RULE_SETS.values() if game.hints.fen else _with_either_colour_first()
    if not any(trial(game, other)[:2] > (fits, plies) for other in rivals):
        return None  # it is wrong whatever its rules, and the replay will say why
    where = f"{record.mainline[plies].text} is illegal" if record.mainline else "its FEN is wrong"
    message = (
        f"not replayed: {reason}, as in {compiled(rules).title}, but there {where}; "
        "add a GameType tag or give rules= (--rules in a command)"
    )
    if others := others_that_fit(record, rules):
        message += f" (it fits {', '.join(other.name for other in others)})"
    return refusal(Code.RULES_NEEDED, message)


@functools.cache
def _with_either_colour_first() -> list[Rules]:
    return [
        rules.with_options(first_player=color) for rules in RULE_SETS.values() for color in Color
    ]


def _renumbered(game: GameData, choice: RuleChoice, corner: int) -> Record | None:
    """Return a game in the usual numbers, if it replays only with square 1 where its tag says."""
    rules = choice.rules
    if rules is None or trial(game, rules).fits:
        return None
    record = game.record
    down = 1 if corner >= 2 else -1
    right = -1 if corner % 2 else 1
    if rules.first_player is Color.BLACK:  # the corner is as the first player sees it
        down, right = -down, -right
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
    findings = (*choice.findings, Finding(Code.GUESSED_RULES, message, tag="GameType"))
    return other.with_rules(choice._replace(findings=findings, algebraic=None))


def _mirrored(game: GameData, choice: RuleChoice) -> Record | None:
    """Return a game with its files reversed, if it was played with a1 dark where that is light."""
    rules = choice.rules
    if rules is None or compiled(rules).notation.square_named("a1") or trial(game, rules).plies:
        return None
    files = "".join(compiled(rules).notation.files)[: rules.width]
    opposite = str.maketrans(files, files[::-1])

    def mirror(text: str) -> str:
        return re.sub(r"[a-n](?=[a-n]?[0-9])", lambda file: file[0].translate(opposite), text)

    record = game.record
    tags = record.tags.changed({"FEN": mirror(record.tags.given("FEN")) or None})
    other = record._replace(tags=tags, mainline=_rewritten_line(record.mainline, mirror))
    if not trial(other, rules).plies:
        return None
    title = compiled(rules).title
    message = f"its squares are lettered with a1 dark, and are mirrored for {title}"
    findings = (*choice.findings, Finding(Code.GUESSED_RULES, message))
    return other.with_rules(choice._replace(findings=findings))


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
