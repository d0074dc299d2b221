"""Games as PDN 3.0 text. Nothing is changed or dropped in silence: it is kept, or refused."""

import contextlib
import functools
import re
import textwrap
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from draughts_core._base.wording import quoted
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core._core.variants import ENGLISH
from draughts_core.pdn import _grammar as g
from draughts_core.pdn._boundaries import game_start, result_in
from draughts_core.pdn._detect_rules import MOST_GAMES_AHEAD
from draughts_core.pdn._diagnostics import Code, Finding, PdnError
from draughts_core.pdn._grammar import WIDTH, comment_words
from draughts_core.pdn._lexer import Lexer
from draughts_core.pdn._node import (
    COMMENT,
    LINE_COMMENT,
    NAG_OF_STRENGTH,
    Line,
    Node,
    Texts,
    annotations_of,
    clock_comment,
    set_up_fen,
)
from draughts_core.pdn._numbering import count_at_fen, number_text, ply_counts
from draughts_core.pdn._parser import parse
from draughts_core.pdn._record import NO_SOURCE, NO_SYNTAX, GameData, PlayedGame, Record, SourceText
from draughts_core.pdn._replay import (
    bare_texts,
    canonical,
    others_that_fit,
    stated_result,
    trial,
)
from draughts_core.pdn._results import Result
from draughts_core.pdn._rule_tags import (
    RuleChoice,
    RuleHints,
    guess_rules,
    missing_tags,
    tags_to_add,
)
from draughts_core.pdn._tags import DECIDED, Tags, write_value
from draughts_core.pdn._validate import check_game

_NOTES = ("text", "comment", "line_comment", "pgn_comment")
_FULL_LINE = re.compile(rf"(.{{1,{WIDTH}}}|\S+) ")


def write_games(games: Iterable[GameData], *, as_read: bool = False) -> Iterator[str]:
    """Yield the text of each game, with whatever keeps it apart from the one before.

    :param as_read: whether each keeps its own text. One that cannot be replayed always does.
    """
    joint = ""
    held: _OpenEnded | None = None  # the game before, if its end depends on what follows
    try:
        for game, hints, is_mixed in _with_context(games):
            rewritten = None
            if not as_read:
                rewritten = _rewritten(game, hints, is_mixed=is_mixed, line_comments_first=not held)
            text = rewritten or _own_text(game, is_mixed=is_mixed)
            if held:
                before, between = held.kept_apart_from(text, may_add_tag=as_read)
                yield joint + before
                joint, held = between, None
            if rewritten or (as_read and game.syntax is NO_SYNTAX):
                yield joint + text
                joint = "\n"
            else:
                held = _OpenEnded(text, game.record)
    except (PdnError, OSError):  # the games before a fault still come out
        if held:
            yield joint + held.text
        raise
    if held:
        yield joint + held.text


def _with_context(games: Iterable[GameData]) -> Iterator[tuple[GameData, RuleHints, bool]]:
    """Tell for each game whether games of other rules stand near enough to sway a reader's guess.

    An English game with no hint follows its nearest neighbours, and the rules of a family are voted
    on by the whole file. Such a game waits until its neighbours are known.
    """
    waiting: deque[tuple[GameData, RuleHints]] = deque()
    seen: set[Rules] = set()
    latest = ENGLISH  # the rules of the last game that waits, or that shows them
    for game in games:
        hints, choice = game.hints, game.choice
        rules, depends = choice.rules or latest, _depends_on_context(hints, choice)
        if choice.rules:
            seen.add(rules)
        if rules is not latest or (choice.rules is ENGLISH and not depends):
            while waiting:
                yield *waiting.popleft(), rules is not latest
        is_mixed = latest is not ENGLISH if rules is ENGLISH else len(seen) > 1
        if not (rules is ENGLISH and depends):
            latest = rules
        if waiting or (depends and not is_mixed):
            waiting.append((game, hints))
            if len(waiting) > MOST_GAMES_AHEAD:
                yield *waiting.popleft(), False
        else:
            yield game, hints, is_mixed
    for game, hints in waiting:
        yield game, hints, False


@functools.lru_cache(maxsize=64)
def _depends_on_context(hints: RuleHints, choice: RuleChoice) -> bool:
    if not (tags := missing_tags(hints, choice, is_mixed=True)):
        return False
    return tags != missing_tags(hints, choice, is_mixed=False)


def _own_text(game: GameData, *, is_mixed: bool) -> str:
    """Return a game as it was read, with the tags without which it would be misread."""
    text, hints, choice = game.source.text or "", game.hints, game.choice
    is_voted = choice.rules and not choice.is_stated and guess_rules(hints, None).family
    if is_voted and choice.rules and not game.syntax.fatal and not trial(game, choice.rules).fits:
        # Among other games it could be voted other rules, and those that it fits are in doubt.
        has_rivals = choice.has_rivals or bool(others_that_fit(game.record, choice.rules))
        choice, is_mixed = choice._replace(has_rivals=has_rivals), True
    if not (game.syntax.fatal and not game.record.mainline):
        for name, value in reversed(missing_tags(hints, choice, is_mixed=is_mixed).items()):
            text = _with_tag(text, name, value)
    return re.sub(g.NO_TEXT, "\ufffd", text).strip() + "\n"


def _with_tag(text: str, name: str, value: str | None) -> str:
    """Set or remove a tag in a game's own text."""
    tag = "" if value is None else _format_tag(name, value)
    if text.startswith("[") and name.lower() not in text.lower():  # this spares the lexer
        return f"{tag}\n{text}"
    lexer = Lexer(text, 0, final=True)
    for token in lexer.tokens:
        if token.kind == "tag" and token.name.lower() == name.lower():
            return text[: token.start] + tag + text[token.end :]
    return f"{text[: lexer.body]}{tag}\n{text[lexer.body :]}"


class _OpenEnded(NamedTuple):
    """A game in its own words, which may lack a terminator or have a note after it."""

    text: str
    record: Record

    def kept_apart_from(self, following: str, *, may_add_tag: bool) -> tuple[str, str]:
        """Return its text and what must stand before the next game's, so that each reads back."""
        apart = []
        for text, joint, may_take in self._ways_to_end(following, may_add_tag=may_add_tag):
            whole = text + joint + following
            lexer = Lexer(whole, 0, final=True)
            if len(text.rstrip()) <= lexer.end <= len(text + joint) + may_take:
                # A blank line can turn a move into a heading, or settle whose a result is.
                again = parse(SourceText(whole[: lexer.end], 1, 1, 1), lexer.tokens, 0)
                if _outline(again) == _outline(self.record):
                    return text, joint
                if _outline(again)[-1] or not _outline(self.record)[-1]:  # no error may vanish
                    apart.append((text, joint))
        if not apart:
            cause = "this broken game would run into the one after it; mend it first"
            raise self.record.error(Finding(Code.UNCLEAR_OWNER, cause))
        return apart[0]

    def _ways_to_end(self, following: str, *, may_add_tag: bool) -> Iterator[tuple[str, str, int]]:
        """Yield its text, a joint, and how much of the next game it may take: the best first."""
        joints = ("\n", "", "*\n\n", "\n\n")
        yield from ((self.text, joint, 0) for joint in joints)
        closed_up = self._with_notes_closed_up()
        yield from ((closed_up, joint, 0) for joint in joints)
        heading = following[: Lexer(following, 0, final=True).body]
        if not result_in(heading):  # such words may stand with either game
            yield self.text, "\n", len(heading)
        if may_add_tag and "[event" not in following.lower():  # nothing runs on past this tag
            yield self.text, '\n[Event "?"]\n', 0

    def _with_notes_closed_up(self) -> str:
        """Put the notes at its end right below it, where no other game takes them for a title."""
        tokens, notes = Lexer(self.text, 0, final=True).tokens, list[str]()
        while len(tokens) > 1 and tokens[-1].kind in _NOTES:
            if "\n" not in self.text[tokens[-2].end - 1 : tokens[-1].start]:
                break
            kind, start, end, _, _ = tokens.pop()
            note = self.text[start:end].rstrip()
            notes.insert(0, textwrap.indent(note, "% ") if kind == "text" else note)
        return "\n".join([self.text[: tokens[-1].end].rstrip(), *notes, ""]) if notes else self.text


def _outline(record: Record) -> tuple[int, Result, list[Code]]:
    errors = [each.code for each in record.syntax.findings if each.is_error]
    return len(record.mainline), stated_result(record), errors


def _rewritten(
    game: GameData, hints: RuleHints, *, is_mixed: bool, line_comments_first: bool
) -> str | None:
    """Return a game's text, or None if it must stay as it was read."""
    choice = game.choice
    if texts := bare_texts(game):
        missing = tags_to_add(hints, choice, is_mixed or bool(hints.fen))
        with contextlib.suppress(PdnError):
            return _format_bare(game, game.tags.changed(missing) if missing else game.tags, texts)
    record, syntax = game.record, game.syntax
    for finding in syntax.findings:
        if finding.code in (Code.TOO_LARGE, Code.BAD_ENCODING):
            raise record.error(finding)
    # What a program made may end up in any file. In a set-up no move tells the rules.
    needs_rules = not record.mainline and (hints.house_rules or record.result in DECIDED)
    is_mixed |= bool((record.fen or needs_rules) and not record.is_as_read)
    if missing := tags_to_add(hints, choice, is_mixed):
        record = record._replace(tags=record.tags.changed(missing))
    is_broken = syntax.findings and any(finding.is_error for finding in syntax.findings)
    standard = None if is_broken else canonical(record)
    if record.is_as_read:
        with contextlib.suppress(PdnError):
            return standard and _format(standard, line_comments_first=line_comments_first)
        return None
    if standard is None and record.source is NO_SOURCE:
        for finding in check_game(record).findings:
            if finding.is_error and finding.code is not Code.UNSUPPORTED_RULES:
                raise record.error(finding)
    try:
        return _format(standard or record, line_comments_first=line_comments_first)
    except PdnError as error:
        raise PdnError(f"{record.source.place}: {error}") if record.source.file else error from None


def _format(record: Record, *, line_comments_first: bool) -> str:
    if not (record.mainline or record.tags or record.comments):
        raise PdnError("PDN cannot hold a game with no tag, no comment and no move")
    rules = record.choice.rules
    movetext = _Movetext(rules.first_player if rules else None)
    for comment in record.comments:
        movetext.add_comment(comment)
    movetext.add_line(record.mainline, record.ply_counts())
    movetext.add(record.last_word)
    tags = _tag_lines(record.tags, record.repeated_tags)
    line_comments = [f"%{line_comment}" for line_comment in record.line_comments]
    head = line_comments + tags if line_comments_first else tags + line_comments
    text = _joined(head, movetext.text())
    if movetext.doubtful_comment is not None:
        tokens = Lexer(text, 0, final=True).tokens
        is_cut = any(token.kind in ("unclosed_comment", "text") for token in tokens)
        if is_cut or parse(SourceText(text, 1, 1, 1), tokens, 0).syntax.fatal:
            holding = "the start of a game or its next moves, and a { or %"
            raise _refusal("comment", movetext.doubtful_comment, holding)
    return text


def _tag_lines(tags: Tags, repeated: tuple[tuple[str, str], ...] = ()) -> list[str]:
    pairs = tags.pairs()
    if repeated:
        pairs = tuple(each for tag in pairs for each in (tag, *repeated) if each[0] == tag[0])
    lines = [f'[{name} "{value}"]' for name, value in pairs]
    together = "".join(lines)  # one look at all is quicker than one at each
    if together.isprintable() and together.count('"') == 2 * len(lines) and "\\" not in together:
        return lines
    return [_format_tag(name, value) for name, value in pairs]


def _joined(head: list[str], moves: str) -> str:
    text = "\n".join([*head, "", moves, ""] if head else [moves, ""])
    if len(text) > g.MAX_GAME_SIZE:
        raise PdnError(f"the game's text would be over {g.MAX_GAME_SIZE >> 20} MiB")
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


def _format_bare(game: GameData, tags: Tags, words: Texts) -> str:
    """Lay out moves and clocks as :class:`_Movetext` does, but all at once.

    An underscore is a blank at which no line breaks.
    """
    assert game.choice.rules
    fen, has_comment = game.hints.fen, b""
    if isinstance(game, PlayedGame) and game.clocks:
        has_comment = bytes([seconds is not None for seconds in game.clocks])
        words = tuple(
            text if seconds is None else f"{text} {{{clock_comment(seconds).replace(' ', '_')}}}"
            for text, seconds in zip(words, game.clocks, strict=True)
        )
    first = count_at_fen(fen, 0, game.choice.rules.first_player) if fen else 0
    lines = _FULL_LINE.findall(_numbered(first, len(words), has_comment) % words)
    return _joined(_tag_lines(tags), "\n".join(lines).replace("_", " "))


@functools.lru_cache(maxsize=256)
def _numbered(first: int, plies: int, has_comment: bytes) -> str:
    """Return the numbers and the end of a main line, with ``%s`` for each move."""
    parts = []
    for index, count in enumerate(range(first, first + plies)):
        has_number = index == 0 or count % 2 == 0 or (has_comment and has_comment[index - 1])
        parts.append(f"{number_text(count)}_%s" if has_number else "%s")
    return " ".join([*parts, "* "])


class _Movetext:
    """Lays moves and annotations out in lines."""

    def __init__(self, first_player: Color | None) -> None:
        self._first_player = first_player
        # Each word has the text that joins it to the one before, unless the line breaks there.
        self._words: list[list[str]] = []
        self._prefix = ""
        self._joint = ""
        #: A comment that might not read back, as it looks like one whose } is missing.
        self.doubtful_comment: str | None = None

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
        if "{" in comment or game_start(comment, 0, len(comment)) is not None:
            self.doubtful_comment = comment
        for word in comment_words(comment):
            self.add(word)
            self._joint = ""
        self._joint = " "

    def add_line(self, line: Line, counts: Iterable[int]) -> None:
        """Add the main line or a variation, given the ply count of each node."""
        following = None  # the count that needs no number, unless it is even
        for node, count in zip(line, counts, strict=True):
            for comment in node.starting_comments:
                self.add_comment(comment)
            is_move = set_up_fen(node) is None
            wants_number = is_move and (count != following or count % 2 == 0)
            self.add((f"{number_text(count)} " if wants_number else "") + node.text + node.strength)
            annotations = annotations_of(node)
            self._add_notes(node, annotations, count)
            following = count + 1 if is_move and not annotations else None

    def _add_notes(self, node: Node, annotations: list[tuple[str, Any]], count: int) -> None:
        nags = node.nags
        if nags and nags[0] == NAG_OF_STRENGTH.get(node.strength) and nags[0] not in nags[1:]:
            nags = nags[1:]
        for nag in nags:
            self.add(f"${nag}")
        for kind, annotation in annotations:
            if kind == COMMENT:
                self.add_comment(annotation)
            elif kind == LINE_COMMENT:
                self._joint = "\n"
                self.add(f"%{annotation}")
                self._joint = "\n"
            else:
                self._prefix += "("
                self.add_line(annotation, ply_counts(annotation, count, self._first_player))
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
