"""Games as PDN 3.0 text. Nothing is changed or dropped in silence: it is kept, or refused."""

import contextlib
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from draughts_core._base.wording import quoted
from draughts_core._core.compiled import compiled
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core._core.variants import ENGLISH
from draughts_core.pdn import _grammar as g
from draughts_core.pdn._boundaries import game_start
from draughts_core.pdn._detect_rules import MOST_GAMES_AHEAD
from draughts_core.pdn._diagnostics import Code, PdnError
from draughts_core.pdn._grammar import WIDTH, comment_words
from draughts_core.pdn._lexer import Lexer
from draughts_core.pdn._node import (
    ASIDE,
    COMMENT,
    NAG_OF_STRENGTH,
    Line,
    Node,
    annotations_of,
    set_up_fen,
)
from draughts_core.pdn._parser import parse
from draughts_core.pdn._record import NO_SOURCE, GameData, Record, SourceText, company_of
from draughts_core.pdn._replay import canonical
from draughts_core.pdn._rule_tags import Company, needs_game_type, with_game_type
from draughts_core.pdn._tags import write_value
from draughts_core.pdn._validate import examine


def write_games(records: Iterable[Record]) -> Iterator[str]:
    """Yield the text of each game, with a blank line between them."""
    joint = ""
    broken: _OpenEnded | None = None  # the game before, if it was kept as it was read
    for record, company in _in_company(records):
        if not record.tags.given("GameType") and (rules := _untold_rules(record, company)):
            record = record._replace(tags=with_game_type(record.tags, rules))
        rewritten = _rewritten(record, asides_first=not broken)
        company = Company.MIXED if company is Company.MIXED else Company.SAME_FILE
        text = rewritten or _own_text(record, None if record.syntax.fatal else company)
        yield (broken.joint_before(text) if broken else joint) + text
        joint, broken = "\n", None if rewritten else _OpenEnded(text, record)


def write_as_read(games: Iterable[GameData], *, from_one_file: bool) -> Iterator[str]:
    """Yield each game's own text, with whatever keeps it apart from the one before."""
    joint = ""
    before: _OpenEnded | None = None
    for game in games:
        text = _own_text(game, Company.SAME_FILE if from_one_file else Company.MIXED)
        text = re.sub(g.NO_TEXT, "\ufffd", text)
        yield (before.joint_before(text) if before else joint) + text
        joint, before = "\n", None if game.scan else _OpenEnded(text, game.record)


def _untold_rules(game: GameData, company: Company) -> Rules | None:
    return game.choice.rules if needs_game_type(game.hints, game.choice, company) else None


def _own_text(game: GameData, company: Company | None) -> str:
    """Return a game as it was read, with a GameType if it would be misread in some company."""
    text = game.source.text or ""
    if company and (rules := _untold_rules(game, company)):
        at = 0 if game.scan else Lexer(text, 0, final=True).body
        text = f'{text[:at]}[GameType "{compiled(rules).game_type}"]\n{text[at:]}'
    return text.strip() + "\n"


def _in_company(records: Iterable[Record]) -> Iterator[tuple[Record, Company]]:
    """Tell, for each English game with no hint, whether games of other rules stand beside it."""
    waiting: deque[Record] = deque()
    after_other = False
    for record in records:
        rules = record.choice.rules
        follows_others = not record.tags.given("GameType") and company_of(record) is Company.NONE
        if follows_others and _untold_rules(record, Company.MIXED):
            waiting.append(record)
            if after_other or len(waiting) > MOST_GAMES_AHEAD:
                yield waiting.popleft(), Company.MIXED if after_other else Company.NONE
            continue
        is_refused_by_tag = rules is None and record.choice.findings[0].tag
        after_other = rules is not ENGLISH and not is_refused_by_tag
        while waiting:
            yield waiting.popleft(), Company.MIXED if after_other else Company.NONE
        yield record, company_of(record)
    yield from ((record, Company.NONE) for record in waiting)


class _OpenEnded(NamedTuple):
    """A game in its own words, which may lack a terminator."""

    text: str
    record: Record

    def joint_before(self, following: str) -> str:
        """Return what keeps it apart from the next game, so that each reads back as it was."""
        apart = []
        for joint in ("\n", "", "*\n\n", "\n\n"):
            text = self.text + joint + following
            lexer = Lexer(text, 0, final=True)
            if len(self.text.rstrip()) <= lexer.end <= len(self.text + joint):
                # A blank line can turn a move into a heading, or settle whose a result is.
                again = parse(SourceText(text[: lexer.end], 1, 1, 1), lexer.tokens, 0)
                if _gist(again) == _gist(self.record):
                    return joint
                apart.append(joint)
        if not apart:
            raise PdnError("a broken game would run into the one after it; mend it first")
        return apart[0]


def _gist(record: Record) -> tuple[int, list[Code]]:
    return len(record.mainline), [each.code for each in record.syntax.findings if each.is_error]


def _rewritten(record: Record, *, asides_first: bool) -> str | None:
    """Return a game's text, or None if it must stay as it was read."""
    syntax = record.syntax
    for finding in syntax.findings:
        if finding.code in (Code.TOO_LARGE, Code.BAD_ENCODING):
            raise record.error(finding)
    standard = None if any(finding.is_error for finding in syntax.findings) else canonical(record)
    if record.is_as_read:
        with contextlib.suppress(PdnError):
            return standard and _format(standard, asides_first=asides_first)
        return None
    if standard is None and record.source is NO_SOURCE:
        for finding in examine(record, strict=False):
            if finding.is_error and finding.code is not Code.UNSUPPORTED_RULES:
                raise record.error(finding)
    return _format(standard or record, asides_first=asides_first)


def _format(record: Record, *, asides_first: bool) -> str:
    if not (record.tags or record.comments or record.mainline):
        raise PdnError("PDN cannot hold a game with no tag, no comment and no move")
    rules = record.choice.rules
    movetext = _Movetext(rules.first_player if rules else None)
    for comment in record.comments:
        movetext.add_comment(comment)
    movetext.add_line(record.mainline, movetext.ply_of(record.tags.given("FEN"), 0))
    movetext.add("*")
    asides = [f"%{aside}" for aside in record.asides]
    tags = [_format_tag(name, value) for name, value in record.tags.items()]
    head = asides + tags if asides_first else tags + asides
    text = "\n".join([*head, "", movetext.text()] if head else [movetext.text()]) + "\n"
    if len(text) > g.MAX_GAME_SIZE:
        raise PdnError(f"the game's text would be over {g.MAX_GAME_SIZE >> 20} MiB")
    if movetext.doubtful_comment is not None:
        tokens = Lexer(text, 0, final=True).tokens
        if any(token.kind in ("unclosed_comment", "text") for token in tokens):
            raise _refusal(
                "comment", movetext.doubtful_comment, "the start of a game, and a { or %"
            )
    return text


def _refusal(what: str, text: str, holding: str) -> PdnError:
    return PdnError(f"PDN cannot hold the {what} {quoted(text)}: it has {holding} in it")


def _format_tag(name: str, value: str) -> str:
    if "\n" in value or "\r" in value:
        raise _refusal(f"{name} tag", value, "a line break")
    if re.search(g.NO_TEXT, value):
        raise _refusal(f"{name} tag", value, "a lone surrogate")
    if value.endswith("\\") and '"]' in value:
        raise _refusal(f"{name} tag", value, 'both "] and a final backslash')
    return f'[{name} "{write_value(value)}"]'


class _Movetext:
    """Lays moves and annotations out in lines."""

    def __init__(self, first_player: Color | None) -> None:
        self._first_player = first_player
        # Each word has the text that joins it to the one before, unless the line breaks there.
        self._words: list[list[str]] = []
        self._prefix = ""
        self._joint = ""
        #: A comment that might not read back, as it looks like the start of a game.
        self.doubtful_comment: str | None = None

    def ply_of(self, fen: str, ply: int) -> int:
        """Return the ply count after a set-up: odd if the second player is to move."""
        second = self._first_player and fen[:1] == self._first_player.opponent.name[0]
        return ply + (ply + bool(second)) % 2

    def add(self, word: str) -> None:
        """Add a word that is not to be broken."""
        self._words.append([self._joint, self._prefix + word])
        self._prefix, self._joint = "", " "

    def add_comment(self, comment: str) -> None:
        """Add a comment, which may be broken at its blanks."""
        for sign, words in (("}", "a }"), ("\r", "a carriage return")):
            if sign in comment:
                raise _refusal("comment", comment, words)
        if re.search(g.NO_TEXT, comment):
            raise _refusal("comment", comment, "a lone surrogate")
        if game_start(comment, 0, len(comment)) is not None:
            self.doubtful_comment = comment
        for word in comment_words(comment):
            self.add(word)
            self._joint = ""
        self._joint = " "

    def add_line(self, line: Line, ply: int) -> None:
        """Add the main line or a variation."""
        numbered = True
        for node in line:
            for comment in node.starting_comments:
                self.add_comment(comment)
            fen = set_up_fen(node)
            number = f"{ply // 2 + 1}{'...' if ply % 2 else '.'} "
            wants_number = fen is None and (numbered or ply % 2 == 0)
            self.add((number if wants_number else "") + node.text + node.strength)
            annotations = annotations_of(node)
            self._add_notes(node, annotations, ply)
            numbered = bool(annotations) or fen is not None
            ply = ply + 1 if fen is None else self.ply_of(fen, ply)

    def _add_notes(self, node: Node, annotations: list[tuple[str, Any]], ply: int) -> None:
        nags = node.nags
        if nags and nags[0] == NAG_OF_STRENGTH.get(node.strength) and nags[0] not in nags[1:]:
            nags = nags[1:]
        for nag in nags:
            self.add(f"${nag}")
        for kind, annotation in annotations:
            if kind == COMMENT:
                self.add_comment(annotation)
            elif kind == ASIDE:
                self._joint = "\n"
                self.add(f"%{annotation}")
                self._joint = "\n"
            else:
                self._prefix += "("
                self.add_line(annotation, ply)
                self._close_variation()

    def _close_variation(self) -> None:
        if self._joint == "\n" or self._words[-1][1].endswith(")" * 8):
            self.add(")")
        else:
            self._words[-1][1] += ")"

    def text(self) -> str:
        """Return the lines."""
        parts, column = [], 0
        for joint, word in self._words:
            first_line = len(word.partition("\n")[0])
            if joint == "\n" or (column and column + len(joint) + first_line > WIDTH):
                joint, column = "\n", 0
            else:
                column += len(joint)
            parts += [joint, word]
            column = len(word.rpartition("\n")[2]) + (0 if "\n" in word else column)
        return "".join(parts)
