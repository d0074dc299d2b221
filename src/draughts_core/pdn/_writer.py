"""Games as PDN 3.0 text. Nothing is changed or dropped in silence: it is kept, or refused."""

import contextlib
import re
from collections import deque
from collections.abc import Iterable, Iterator

from draughts_core._base.wording import quoted
from draughts_core._core.pieces import Color
from draughts_core._core.variants import ENGLISH
from draughts_core.pdn import _grammar as g
from draughts_core.pdn._detect_rules import MOST_GAMES_AHEAD, tells_english
from draughts_core.pdn._diagnostics import Code, PdnError
from draughts_core.pdn._grammar import WIDTH, comment_words
from draughts_core.pdn._lexer import Scanner, game_start
from draughts_core.pdn._node import ASIDE, COMMENT, NAG_OF_STRENGTH, Line, Node, set_up_fen
from draughts_core.pdn._record import BUILT, Record
from draughts_core.pdn._replay import canonical
from draughts_core.pdn._rule_tags import with_game_type
from draughts_core.pdn._tags import write_value
from draughts_core.pdn._validate import examine


def write_games(records: Iterable[Record]) -> Iterator[str]:
    """Yield the text of each game, with a blank line between them."""
    joint = ""
    broken = ""  # the game before, if it was kept as it was read
    for record in kept_apart(records):
        rewritten = _rewritten(record, asides_first=not broken)
        text = rewritten or _as_read(record)
        yield (joint_after(broken, text) if broken else joint) + text
        joint, broken = "\n", "" if rewritten else text


def _as_read(record: Record) -> str:
    text, game_type = (record.source.excerpt.text or "").strip(), record.tags.given("GameType")
    # Once its neighbours have their GameType, a set-up with none would be tried as English.
    is_guess = game_type and not record.choice.is_stated and record.tags.given("FEN")
    needs_tag = is_guess and record.choice.algebraic is None and not record.source.fatal
    return f'[GameType "{game_type}"]\n' * bool(needs_tag) + text + "\n"


def joint_after(broken: str, following: str) -> str:
    """Return what keeps two games apart, as the first may lack its terminator."""
    for joint in ("\n", "*\n\n"):
        if Scanner(broken + joint + following, 0, final=True).end <= len(broken + joint):
            return joint
    raise PdnError("a broken game would run into the one after it; mend it first")


def _rewritten(record: Record, *, asides_first: bool) -> str | None:
    """Return a game's text, or None if it must stay as it was read."""
    source = record.source
    for finding in source.findings:
        if finding.code in (Code.TOO_LARGE, Code.BAD_ENCODING):
            raise record.error(finding)
    standard = None if any(finding.is_error for finding in source.findings) else canonical(record)
    if source is not BUILT and not record.retagged:
        with contextlib.suppress(PdnError):
            return standard and _format(standard, asides_first=asides_first)
        return None
    if standard is None and source is BUILT:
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
        tokens = Scanner(text, 0, final=True).tokens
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
            self._add_notes(node, ply)
            numbered = bool(node._order) or fen is not None
            ply = ply + 1 if fen is None else self.ply_of(fen, ply)

    def _add_notes(self, node: Node, ply: int) -> None:
        nags = node.nags
        if nags and nags[0] == NAG_OF_STRENGTH.get(node.strength) and nags[0] not in nags[1:]:
            nags = nags[1:]
        for nag in nags:
            self.add(f"${nag}")
        comments, variations, asides = (
            iter(node.comments),
            iter(node.variations),
            iter(node._asides),
        )
        for kind in node._order:
            if kind == COMMENT:
                self.add_comment(next(comments))
            elif kind == ASIDE:
                self._joint = "\n"
                self.add(f"%{next(asides)}")
                self._joint = "\n"
            else:
                self._prefix += "("
                self.add_line(next(variations), ply)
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
