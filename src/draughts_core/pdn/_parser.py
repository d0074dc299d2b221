"""Tokens become tags and a tree of moves. No board is consulted."""

import functools
import itertools
import operator
import re
from collections.abc import Iterable
from typing import NamedTuple

from attrs import Factory, define

from draughts_core._base.wording import CAPTURE_SIGNS, quoted
from draughts_core._core.geometry import FILE
from draughts_core._core.move_text import square_names
from draughts_core.pdn import _grammar as g
from draughts_core.pdn._boundaries import LONGEST_TITLE, is_lone_result, result_in, title_result
from draughts_core.pdn._diagnostics import UNDECODED_BYTES, Code, Finding
from draughts_core.pdn._grammar import read_comment
from draughts_core.pdn._lexer import ANY_MOVE, MOVE_IN_RUN, Lexer, Token
from draughts_core.pdn._node import (
    COMMENT,
    LINE_COMMENT,
    NAG_OF_STRENGTH,
    VARIATION,
    Line,
    Node,
    make_node,
    set_up_fen,
)
from draughts_core.pdn._numbering import (
    OwnNumbers,
    count_after_set_up,
    jumps,
    numbers_in_step,
    runs_ahead,
)
from draughts_core.pdn._record import Layout, Record, SourceText, Syntax
from draughts_core.pdn._results import results_agree, same_result
from draughts_core.pdn._tags import (
    Tags,
    is_placeholder,
    mended_name,
    read_value,
    standard_name,
    standard_result,
)

_LONGEST_MOVE = 150  # in characters
_LONGEST_STEP = 6  # in square numbers, on most boards

_FORCED_MOVE_NAG = 7
_TAG = re.compile(g.TAG)
_SUSPECT = re.compile(rf"\{{|\n{g.TAG_START}")
# These two are kept as text, since few files need them.
_NUMBERED_MOVE = rf"(?<!\S){g.NUMBER}[\s.]*+{g.MOVE}"
_LAST_MOVE_OR_RESULT = rf"(?<![^\s.(])(?:{g.MOVE}|{g.TERMINATOR})[!?()$0-9. \t]{{0,20}}+(?:\n|\Z)"


class _Swallower(NamedTuple):
    """A comment whose text looks like the rest of a game."""

    line: "LineBuilder"
    #: The index of the line's next node.
    node: int
    offset: int
    text: str


def parse(
    source: SourceText, tokens: list[Token], base: int, findings: Iterable[Finding] = ()
) -> Record:
    """Read one game, whose tokens count from an offset. Faults are findings, never exceptions."""
    parser = _Parser(source, findings)
    parser.check_text()
    parser.read_tokens(tokens, base)
    return parser.finish()


def parse_alone(source: SourceText) -> Record:
    """Read a game that has been cut out already."""
    return parse(source, Lexer(source.text or "", 0, final=True).tokens, 0)


class _Parser:
    def __init__(self, source: SourceText, findings: Iterable[Finding]) -> None:
        self._source = source
        self._text = source.text or ""
        self._findings = list(findings)
        self._fatal: Finding | None = None
        self._tags: dict[str, tuple[str, str]] = {}
        self._tag_offsets: dict[str, int] = {}
        self._repeated_tags: list[tuple[str, str]] = []
        self._synonyms: dict[str, str] = {}
        self._swallowers: list[_Swallower] = []
        self._stray_results: list[str] = []  # in text that may be this game's
        self._last_word = "*"
        self._later_result = "*", 0  # one that follows the terminator, and its offset
        self._lines = [LineBuilder(0)]
        self._terminator: str | None = None
        self._terminator_offset = len(self._text.rstrip())
        self._title_result: str | None = None
        self._title_offsets: list[int] = []

    def _report(self, code: Code, message: str, offset: int) -> None:
        self._findings.append(Finding(code, message, offset))

    def _give_up(self, code: Code, message: str, offset: int) -> None:
        """Report a fault in the structure. Those after the first are its consequences."""
        if self._fatal is None:
            self._fatal = Finding(code, message, offset)
            self._findings.append(self._fatal)

    def check_text(self) -> None:
        """Report what went wrong before there were tokens."""
        text = self._text
        if self._source.text is None:
            size = g.MAX_GAME_SIZE >> 20
            self._give_up(Code.TOO_LARGE, f"its text is over {size} MiB, and was not read", 0)
        if (not text.isascii() or "\0" in text) and (bad := re.search(g.UNDECODED, text)):
            self._report(Code.BAD_ENCODING, UNDECODED_BYTES, bad.start())

    def read_tokens(self, tokens: list[Token], base: int) -> None:
        """Build the tags and the tree."""
        last = Token("end", -1, -1)
        tokens = _joined_text(tokens, self._text, base)
        self._read_title(tokens, base)
        self._synonyms = _synonyms_in(tokens)
        for token in tokens:
            kind, start, end = token.kind, token.start - base, token.end - base
            line, text = self._lines[-1], self._text[start:end]
            glued = last.end == token.start
            if kind == "tag":
                self._read_tag(token, text, start)
            elif kind == "run":
                moves = list(MOVE_IN_RUN.finditer(self._text, start, end))
                line.add_moves([move[1] for move in moves], [move.start(1) for move in moves])
            elif kind == "move":
                line.add_move(text.replace("\n", ""), start)
            elif kind == "terminator":
                self._terminator = token.value or standard_result(text)
                self._terminator_offset = start
            elif kind == "open" and len(self._lines) > g.MAX_NESTING:
                self._give_up(Code.TOO_DEEP, f"variations nest over {g.MAX_NESTING} deep", start)
                return
            elif kind == "open":
                self._lines.append(LineBuilder(start))
                if text[0] == "[":
                    if sign := text[1:].strip():
                        self._lines[-1].notes.add_comment(sign)
                    message = "the moves in square brackets are read as a variation"
                    self._report(Code.GUESSED_VARIATION, message, start)
            elif kind == "close" and len(self._lines) > 1:
                self._lines[-2].add_variation(self._lines[-1])
                self._lines.pop()
            elif kind == "close" and glued and last.kind == "number":
                pass  # moves numbered as in 1) 11-15
            elif kind == "text" and glued and last.kind == "move" and text[0].isalpha():
                self._read_prose(text, start, "is glued to a move")
            elif kind == "text" and len(self._lines) > 1 and self._text[line.offset] == "[":
                line.notes.add_comment(text)
            elif kind == "text" and start in self._title_offsets:
                line.notes.add_line_comment(" " + text.rstrip())
            elif kind in ("strength", "nag", "forced"):
                self._read_mark(token, text, start)
            elif kind != "number":
                self._read_other(token, text, start)
            last = token

    def _read_title(self, tokens: list[Token], base: int) -> None:
        """Look for a result in the last paragraph of words above the game."""
        lines: list[Token] = []
        for token in tokens:
            if token.kind not in ("text", "comment", "line_comment", "pgn_comment"):
                break
            if token.kind != "text":
                continue
            if lines and self._text.count("\n", lines[-1].end - base, token.start - base) > 1:
                lines = []
            lines.append(token)
        title = "\n".join(self._text[line.start - base : line.end - base] for line in lines)
        self._title_result = title_result(title[-LONGEST_TITLE:]) if title else None
        if self._title_result:
            self._title_offsets = [line.start - base for line in lines]

    def _read_tag(self, token: Token, text: str, offset: int) -> None:
        name, value = self._synonyms.get(token.name, token.name), read_value(token.value)
        if name != token.name or not _TAG.fullmatch(text):
            name = name if re.fullmatch(g.TAG_NAME, name) else mended_name(name)
            value = re.sub(r"\s*\n\s*", " ", value)
            if not re.fullmatch(g.TAG_NAME, name):
                self._pass_over(text, offset)
                return
            if fault := _fault_in_tag(token, text, name):
                message = f"the {name} tag {fault}, and is read as {quoted(value)}"
                self._report(Code.GUESSED_TAG, message, offset)
        name = standard_name(name)
        is_last = not self._text[offset + len(text) :].strip()
        if self._lines[0].nodes and self._terminator is None and not is_last:
            message = f"the {name} tag stands among the moves, and is read as this game's"
            self._report(Code.GUESSED_TAG, message, offset)
        if name.lower() in self._tags:
            self._read_repeated_tag(name, value, text, offset)
        else:
            self._tags[name.lower()] = name, value
            self._tag_offsets[name] = offset

    def _read_repeated_tag(self, name: str, value: str, text: str, offset: int) -> None:
        name, first = self._tags[name.lower()]
        message = f"the {name} tag is repeated; the first that has a value counts"
        self._report(Code.REPEATED_TAG, message, offset)
        if is_placeholder(value) or value.strip() == first.strip():
            self._lines[0].opening.add_line_comment(" " + text)
        elif is_placeholder(first):
            self._tags[name.lower()] = name, value
            self._tag_offsets[name] = offset
        else:
            self._repeated_tags.append((name, value))
            results = [standard_result(each) or each for each in (first, value)]
            if name == "Result" and not same_result(*results):
                message = f"one Result tag is {quoted(first)}, and another {quoted(value)}"
                self._report(Code.RESULT_MISMATCH, message, offset)

    def _read_mark(self, token: Token, text: str, offset: int) -> None:
        line = self._lines[-1]
        if not line.nodes:
            self._pass_over(text, offset)
        elif token.kind != "strength":
            line.notes.nags.append(int(text[1:]) if token.kind == "nag" else _FORCED_MOVE_NAG)
        elif not line.notes.strength:
            line.notes.strength = text
        elif text in NAG_OF_STRENGTH:
            line.notes.nags.append(NAG_OF_STRENGTH[text])
        else:
            self._pass_over(text, offset)

    def _read_other(self, token: Token, text: str, offset: int) -> None:
        line = self._lines[-1]
        match token.kind:
            case "comment":
                line.notes.add_comment(read_comment(self._text, offset + 1, offset + len(text) - 1))
                if _SUSPECT.search(text, 1):
                    message = "this comment holds a { or a tag; is its own } missing?"
                    self._report(Code.SUSPECT_COMMENT, message, offset)
                    self._watch(text[: text.rfind("{")], offset)
            case "line_comment":
                line.notes.add_line_comment(text[1:])
                self._watch(text, offset)
            case "pgn_comment":
                self._pass_over(text.rstrip(), offset)
                self._watch(text, offset)
            case "abandoned":
                message = f"over {g.MAX_ODD_WORDS:,} of its words are not PDN, so it was not read"
                self._give_up(Code.NOT_PDN, message, offset)
            case "inner_result" | "evaluation":
                line.notes.add_comment(text)
            case "prose":
                self._read_prose(text[1:-1], offset, "in parentheses is not a variation")
            case "set_up":
                line.add_other(text, offset)
            case "damaged_move" | "unknown_move":
                if not line.damaged and token.kind == "damaged_move":
                    self._report(
                        Code.DAMAGED_MOVE, f"{quoted(text)} is not a complete move", offset
                    )
                elif not line.damaged:
                    message = (
                        f"the move {quoted(text)} is not known, so the rest cannot be replayed"
                    )
                    self._report(Code.UNKNOWN_MOVE, message, offset)
                line.damaged = True
                line.add_other(text, offset)
            case "unclear":
                message = (
                    f"{quoted(text)} may belong to this game or to the next; "
                    "join it to its game, with a blank line on its other side"
                )
                self._report(Code.UNCLEAR_OWNER, message, offset)
                line.notes.add_line_comment(" " + text)
                self._stray_results += filter(None, [result_in(text)])
            case "damaged_tag":
                self._read_damaged_tag(token, text, offset)
            case "unclosed_comment":
                self._give_up(Code.UNCLOSED_COMMENT, "this comment has no closing }", offset)
            case "close" | "stray_brace":
                why = "; comments do not nest" if text == "}" else ""
                self._give_up(Code.UNMATCHED_BRACKET, f"this {text} closes nothing{why}", offset)
            case "text" if self._terminator and is_lone_result(text):
                self._pass_over(text.rstrip(), offset)
                self._later_result = result_in(text) or "*", offset
            case _:
                self._pass_over(text.rstrip(), offset)

    def _watch(self, text: str, offset: int) -> None:
        """Note a comment that may have taken in moves or a result."""
        before = self._text[max(offset - _LONGEST_MOVE, 0) : offset].rpartition("\n")[2]
        if not text or (text[0] != "{" and not before.strip()):
            return  # a line of its own is meant as a comment
        if re.search(f"{_NUMBERED_MOVE}|{_LAST_MOVE_OR_RESULT}", " " + text[1:]):
            line = self._lines[-1]
            self._swallowers.append(_Swallower(line, len(line.nodes), offset, text))

    def _has_swallowed(self, comment: _Swallower) -> bool:
        """Tell a comment that lacks its end from one that cites moves, by how the game goes on."""
        offsets, text = comment.line.layout.offsets, comment.text
        in_step = numbers_in_step(self._text, offsets, comment.node)
        if in_step or text[0] == "{":
            return not in_step
        moves, numbered = len(ANY_MOVE.findall(text)), len(re.findall(_NUMBERED_MOVE, text))
        has_result = bool(re.search(rf"\s{g.TERMINATOR}\s*+\Z", text))
        if has_result and moves:
            return True
        if comment.node < len(offsets):
            return in_step is False and (moves > 1 or numbered > 0)
        if self._terminator:
            return numbered > 1 and comment.offset < self._terminator_offset
        if has_result:
            return "result" not in self._tags
        ends_in_move = bool(re.search(rf"{g.MOVE}\s*+\Z", text))
        return numbered > 1 or (ends_in_move and moves + numbered > 1)

    def _report_swallowed(self) -> None:
        """This comes before any fault that is found later, as it may be that fault's cause."""
        comment = next(filter(self._has_swallowed, self._swallowers), None)
        if comment is None or (self._fatal and self._fatal.offset < comment.offset):
            return
        _, _, offset, text = comment
        message = "this comment has no closing }, so it takes in the moves up to the next comment"
        if text[0] != "{":
            message = (
                f"this {text[0]} makes a comment of the rest of the line, with its moves; "
                "write the comment as {...}"
            )
        self._findings = [f for f in self._findings if f.offset != offset and f is not self._fatal]
        self._fatal = None
        self._give_up(Code.UNCLOSED_COMMENT, message, offset)
        self._stray_results += filter(None, [result_in(text)])

    def _read_damaged_tag(self, token: Token, text: str, offset: int) -> None:
        name = g.KNOWN_TAGS.get(token.name.lower())
        harmless = name not in (None, "FEN", *g.RULE_TAGS) and not re.search(g.MOVE, text)
        report = self._report if harmless else self._give_up
        message = f'{quoted(text)} is not a complete tag; write [Name "value"]'
        report(Code.DAMAGED_TAG, message, offset)

    def _read_prose(self, text: str, offset: int, how: str) -> None:
        self._lines[-1].notes.add_comment(read_comment(text, 0, len(text)))
        self._report(Code.PROSE, f"{quoted(text)} {how}, and is read as a comment", offset)

    def _pass_over(self, text: str, offset: int) -> None:
        self._lines[-1].notes.add_line_comment(" " + text)
        self._report(Code.PASSED_OVER, f"{quoted(text)} is not PDN, and is skipped", offset)

    def finish(self) -> Record:
        """Return the game."""
        main = self._lines[0]
        self._report_swallowed()
        if len(self._lines) > 1:
            offset = self._lines[1].offset
            sign = "]" if self._text[offset] == "[" else ")"
            self._give_up(Code.UNCLOSED_VARIATION, f"this variation has no closing {sign}", offset)
        elif main.early and not main.nodes:
            offset = main.early[0].offset
            self._pass_over(self._text[offset : self._terminator_offset].rstrip(), offset)
        if self._terminator not in (None, "*"):
            self._keep_result(self._terminator or "", self._terminator_offset)
        if self._later_result[0] != "*" and "result" in self._tags:
            self._keep_result(*self._later_result)
        if self._title_result:
            self._keep_title_result(self._title_result)
        for result in self._stray_results:
            self._note_conflict(result)
        own_numbers = self._read_numbers(main)
        mainline = main.finish(is_variation=False)
        has_error = any(finding.is_error for finding in self._findings)
        if not (mainline or self._tags or main.opening.comments or has_error):
            self._give_up(Code.NO_GAME, "this text has no tag and no move", 0)
        syntax = Syntax(
            self._findings,
            self._fatal,
            main.layout,
            self._tag_offsets,
            self._terminator,
            self._terminator_offset,
        )
        comments, line_comments = tuple(main.opening.comments), tuple(main.opening.line_comments)
        return Record(
            *(Tags(self._tags.values()), comments, mainline, line_comments, self._source, syntax),
            repeated_tags=tuple(self._repeated_tags),
            last_word=self._last_word,
            own_numbers=own_numbers,
        )

    def _keep_result(self, terminator: str, offset: int) -> None:
        """Games are written with a star at their end, so the result needs another home."""
        _, tagged = self._tags.get("result", ("", ""))
        if terminator == tagged.strip():
            return
        if is_placeholder(tagged):
            self._tags["result"] = "Result", terminator
            self._tag_offsets.pop("Result", None)
        elif not results_agree(tagged, terminator):
            message = f"the Result tag is {quoted(tagged)}, but the moves end with {terminator}"
            self._report(Code.RESULT_MISMATCH, message, offset)
            self._note_conflict(terminator)

    def _note_conflict(self, result: str) -> None:
        """Keep the first result that contradicts the game's own, so that the doubt is written."""
        _, tagged = self._tags.get("result", ("", ""))
        if self._last_word == "*" and not results_agree(tagged, result):
            self._last_word = result

    def _read_numbers(self, main: "LineBuilder") -> OwnNumbers:
        """Report where numbers are left out. Return those that counting would not give again."""
        text, offsets = self._text, main.layout.offsets
        found = jumps(text, offsets) if runs_ahead(text, offsets) else []
        gaps = [jump for jump in found if jump.is_gap]
        for jump in gaps:
            self._report(Code.MISSING_MOVES, str(jump), offsets[jump.node])
        # Another move 1 would begin another game.
        own = {jump.node: jump.count_written for jump in found if gaps and jump.after > 1}
        starts = [0] if "fen" in self._tags else []
        if "/" in text:
            starts += [at + 1 for at, node in enumerate(main.nodes) if set_up_fen(node) is not None]
        for start, end in itertools.pairwise([*starts, len(offsets) + 1]):
            if (count := count_after_set_up(text, offsets[: end - 1], start)) is not None:
                own[start] = count
        return tuple(sorted(own.items()))

    def _keep_title_result(self, result: str) -> None:
        _, known = self._tags.get("result", ("", ""))
        offset = self._title_offsets[0]
        if is_placeholder(known) or known.strip() == "*":
            self._tags["result"] = "Result", result
            self._tag_offsets.pop("Result", None)
            self._report(
                Code.GUESSED_RESULT, f"the result {result} is taken from the title", offset
            )
        elif results_agree(known, result):
            self._report(Code.PASSED_OVER, "the title is not PDN, and is skipped", offset)
        else:
            message = f"the title says {result}, but the game's result is {quoted(known)}"
            self._report(Code.RESULT_MISMATCH, message, offset)
            self._note_conflict(result)


def _synonyms_in(tokens: list[Token]) -> dict[str, str]:
    """Return the standard name for each of a game's tags that stands for one which it lacks."""
    names = {token.name: _plain_name(token.name) for token in tokens if token.kind == "tag"}
    synonyms = {name: g.TAG_SYNONYMS.get(plain, "") for name, plain in names.items()}
    return {
        name: standard
        for name, standard in synonyms.items()
        # A second result must be seen, as it may contradict the first.
        if standard == "Result" or (standard and standard.lower() not in names.values())
    }


@functools.lru_cache(maxsize=256)
def _plain_name(name: str) -> str:
    return (name if name.isascii() and name.isalnum() else mended_name(name)).casefold()


def _fault_in_tag(token: Token, text: str, name: str) -> str:
    """Say what had to be guessed. Curly quotes and a last backslash need no guess."""
    if name != token.name:
        return f"is written {quoted(token.name)}"
    if "\n" in token.value:
        return "runs over several lines"
    if re.fullmatch(g.UNQUOTED_TAG, text):
        return "has no quotes"
    if not re.match(g.LOOSE_TAG, text):
        return "has no closing quote"
    if '"' in token.value.replace('\\"', ""):
        return 'has a quote inside that is not written \\"'
    return ""


def _joined_text(tokens: list[Token], text: str, base: int) -> list[Token]:
    """Join the words of a line that are passed over, so that they get one warning."""
    joined: list[Token] = []
    for token in tokens:
        if token.kind == "text" and joined and joined[-1].kind == "text":
            last = joined[-1]
            if "\n" not in text[last.end - base : token.start - base]:
                joined[-1] = last._replace(end=token.end)
                continue
        joined.append(token)
    return joined


@define
class Notes:
    """The annotations of one move, or those that come before the first."""

    comments: list[str] = Factory(list)
    nags: list[int] = Factory(list)
    variations: list[Line] = Factory(list)
    strength: str = ""
    line_comments: list[str] = Factory(list)
    order: list[str] = Factory(list)

    def add_comment(self, text: str) -> None:
        """Add a comment."""
        self.comments.append(text)
        self.order.append(COMMENT)

    def add_line_comment(self, text: str) -> None:
        """Add what will be written as line comments."""
        for line in text.split("\n"):
            self.line_comments.append(line.rstrip())
            self.order.append(LINE_COMMENT)

    def add_variation(self, line: Line) -> None:
        """Add a variation."""
        self.variations.append(line)
        self.order.append(VARIATION)


@functools.lru_cache(maxsize=4096)
def _ends(text: str) -> tuple[Node, str, str | None]:
    """Return a move's shared node, its first square, and its last if another hop could follow."""
    first, *_, last = square_names(text)
    if first.isdigit():
        far = abs(int(first) - int(last)) > _LONGEST_STEP
    else:
        far = abs(ord(first[0]) - ord(last[0])) > 1
    may_jump = far or any(sign in text for sign in CAPTURE_SIGNS)
    return make_node(text), first, last if may_jump else None


class LineBuilder:
    """The main line or a variation, while it is being read."""

    def __init__(self, offset: int) -> None:
        self.offset = offset
        self.layout = Layout([], {})
        self.damaged = False
        #: What came before the first move.
        self.opening = Notes()
        #: Variations that came before the first move, which they are alternatives to.
        self.early: list[LineBuilder] = []
        self.nodes: list[Node] = []
        self._notes: dict[int, Notes] = {}
        self._landing: str | None = None

    @property
    def notes(self) -> Notes:
        """The annotations of the latest move."""
        return self.notes_of(len(self.nodes) - 1) if self.nodes else self.opening

    def notes_of(self, index: int) -> Notes:
        """Return the annotations of a move."""
        return self._notes.setdefault(index, Notes())

    def add_moves(self, texts: list[str], offsets: list[int]) -> None:
        """Add several moves: in one go, unless some are hops of one capture."""
        nodes, origins, landings = zip(*map(_ends, texts), strict=True)
        if any(map(operator.eq, origins, (self._landing, *landings))):
            for text, offset in zip(texts, offsets, strict=True):
                self.add_move(text, offset)
        else:
            self.nodes += nodes
            self.layout.offsets.extend(offsets)
            self._landing = landings[-1]

    def add_move(self, text: str, offset: int) -> None:
        """Add a move, or the next hop of the one before."""
        node, origin, landing = _ends(text)
        if origin == self._landing and len(self.nodes[-1].text + text) < _LONGEST_MOVE:
            # The opponent has no piece where a capture just landed, so this is the same move.
            hops = re.sub(f"^{FILE}?[0-9]+", "", text)
            self.nodes[-1] = make_node(self.nodes[-1].text + hops)
        else:
            self.nodes.append(node)
            self.layout.offsets.append(offset)
        self._landing = landing

    def add_other(self, text: str, offset: int) -> None:
        """Add a set-up command, or a word that was meant as a move."""
        self.nodes.append(make_node(text))
        self.layout.offsets.append(offset)
        self._landing = None

    def add_variation(self, variation: "LineBuilder") -> None:
        """Add an alternative to the latest move."""
        if not variation.nodes:  # it held comments or other variations alone
            for comment in variation.opening.comments:
                self.notes.add_comment(comment)
            for line_comment in variation.opening.line_comments:
                self.notes.add_line_comment(line_comment)
            for inner in variation.early:
                self.add_variation(inner)
        elif self.nodes:
            self._landing = None
            self._attach(len(self.nodes) - 1, variation)
        else:
            self.early.append(variation)

    def _attach(self, index: int, variation: "LineBuilder") -> None:
        line = variation.finish(is_variation=True)
        self.notes_of(index).add_variation(line)
        self.layout.variations.setdefault(index, []).append(variation.layout)

    def finish(self, *, is_variation: bool) -> Line:
        """Return the nodes."""
        for variation in self.early if self.nodes else ():
            self._attach(0, variation)
        opening = self.opening if is_variation else None
        if opening and opening.order:
            first = self.notes_of(0)
            for line_comment in opening.line_comments:
                first.add_line_comment(line_comment)
        for index, notes in self._notes.items():
            self.nodes[index] = make_node(
                self.nodes[index].text,
                tuple(notes.comments),
                tuple(notes.nags),
                tuple(notes.variations),
                notes.strength,
                tuple(opening.comments) if opening and index == 0 else (),
                tuple(notes.line_comments),
                "".join(notes.order),
            )
        return tuple(self.nodes)
