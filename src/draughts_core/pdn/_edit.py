"""Making a record: from a played game, or by changing one place in another."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from draughts_core._api.backend import apply
from draughts_core._api.backend import outcome as outcome_of
from draughts_core._base.errors import DraughtsError, require_type, unboxed
from draughts_core._base.wording import counted, quoted
from draughts_core._core.board import Board, make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.move import Move
from draughts_core._core.outcome import Outcome
from draughts_core._core.rules import Rules
from draughts_core._core.state import State
from draughts_core.pdn._detect_rules import resolve_alone
from draughts_core.pdn._diagnostics import Code, Finding, PdnError
from draughts_core.pdn._grammar import RULE_TAGS
from draughts_core.pdn._node import (
    Clocks,
    Line,
    Node,
    as_comments,
    as_line,
    bare_node,
    changed,
    line_comments_of,
    node_at,
    set_up_fen,
    several,
    with_clocks,
)
from draughts_core.pdn._record import NO_SOURCE, NO_SYNTAX, GameData, PlayedGame, Record
from draughts_core.pdn._replay import (
    LONGEST_HISTORY,
    MainLine,
    NodePath,
    Ply,
    canonical,
    first_board,
    is_standard_fen,
    main_line,
    play_line,
    spell_line,
    start_board,
)
from draughts_core.pdn._results import as_outcome, read_result, write_result, write_termination
from draughts_core.pdn._rule_tags import (
    RuleChoice,
    RuleHints,
    missing_tags,
    with_game_type,
    with_house_rules_tag,
)
from draughts_core.pdn._tags import Tags, as_tags
from draughts_core.pdn._validate import check_game

#: Takes a line, its first board if that is known, and an index. Returns the new line.
_Change = Callable[[Line, Board | None, int], Line]
_KEPT_AS_NODES = (Code.DAMAGED_MOVE, Code.UNKNOWN_MOVE)
_START_TAGS = {*RULE_TAGS, "FEN", "SetUp"}


def as_path(path: Iterable[int]) -> NodePath:
    """Check a user's path."""
    steps = tuple(map(unboxed, several("path", path)))
    for step in steps:
        require_type("each part of a path", step, int)
    return steps


def with_comment(record: Record, path: NodePath, text: str) -> Record:
    """Add a comment after a move, or with an empty path before the first."""
    require_type("text", text, str)
    if not path:
        return _edited(record, record.mainline, (*record.comments, text))
    return _at(record, path, lambda line, _, index: _with_comments(line, index, (text,)))


def with_variation(record: Record, path: NodePath, variation: Line) -> Record:
    """Add an alternative to a move."""

    def change(line: Line, start: Board | None, index: int) -> Line:
        node = line[index].replace(variations=[*line[index].variations, variation])
        _require_legal(_board_before(line, start, index), variation)
        return _put(line, index, node)

    return _at(record, path, change)


def with_node(record: Record, path: NodePath, node: Node) -> Record:
    """Replace a node. The moves after it must get at least as far as they did."""

    def change(line: Line, start: Board | None, index: int) -> Line:
        if node.starting_comments and (index or len(path) == 1):
            raise PdnError("only the first move of a variation can have starting_comments")
        old, reached = line[index], len(_plies(start, line))
        new = node if line_comments_of(node) else changed(node, line_comments=line_comments_of(old))
        board = _board_before(line, start, index)
        line = _put(line if new.text == old.text else _pinned(line, start, index), index, new)
        for variation in node.variations:
            if variation not in old.variations:
                _require_legal(board, variation)
        plies = play_line(board, line[index:])
        for _ in range(max(reached - index, new.text != old.text)):
            next(plies)
        return line

    return _at(record, path, change)


def with_annotated(record: Record, mainline: Line) -> Record:
    """Take the same moves with other annotations. Nothing is replayed, so all go in at once."""
    return _edited(record, mainline, record.comments)


def with_play(record: Record, played: Sequence[Move], outcome: Outcome | None) -> Record:
    """Take another main line and its end. The moves that it begins with keep their annotations."""
    start, old, _, _ = main_line(record)
    pairs = enumerate(zip(old, played, strict=False))
    same = next((at for at, (one, other) in pairs if one != other), min(len(old), len(played)))
    kept = truncated(record, (same,)) if same < len(old) else record
    new = _edited(kept, (*kept.mainline, *map(Node, played[same:])), record.comments)
    new = new.with_tags({"Result": None, "Termination": None})
    *_, final = MainLine(start, tuple(played), True, {}).boards()
    return new._replace(tags=_with_ending(new.tags, {}, final, outcome))


def truncated(record: Record, path: NodePath) -> Record:
    """Drop a move and those after it. A variation that is left empty goes too."""
    return _at(record, path, lambda line, start, index: _pinned(line, start, index)[:index])


def promoted(record: Record, path: NodePath) -> Record:
    """Let the variation that holds a move change places with the line that it branches from."""
    path = path if len(path) % 2 else (*path, 0)
    _at(record, path, lambda line, _start, _index: line)
    if len(path) == 1:
        return record
    game_comments: list[str] = []

    def change(line: Line, start: Board | None, index: int) -> Line:
        old, which = line[index], path[-2]
        variation, others = old.variations[which], list(old.variations)
        _require_legal(_board_before(line, start, index), variation)
        others[which] = (old.replace(variations=()), *line[index + 1 :])
        before = _pinned(line, start, index)[:index]
        first = variation[0].replace(variations=[*others, *variation[0].variations])
        if index or len(path) == 3:  # its opening words now follow whatever stands before it
            words, first = first.starting_comments, first.replace(starting_comments=())
            if index:
                before = _with_comments(before, index - 1, words)
            else:
                game_comments.extend(words)
        return (*before, first, *variation[1:])

    result = _at(record, path[:-2], change)
    # The numbers after a new branch in the main line were the old line's.
    numbers = tuple(each for each in result.own_numbers if len(path) > 3 or each[0] <= path[0])
    return result._replace(comments=(*result.comments, *game_comments), own_numbers=numbers)


def _at(record: Record, path: NodePath, change: _Change) -> Record:
    def descend(line: Line, start: Board | None, rest: NodePath) -> Line:
        index, *deeper = rest
        if not 0 <= index < len(line):
            raise DraughtsError(
                f"there is no move at {quoted(path)}: its line has {counted(len(line), 'move')}"
            )
        if not deeper:
            return change(line, start, index)
        variations, which = list(line[index].variations), deeper[0]
        if not 0 <= which < len(variations):
            has = counted(len(variations), "variation")
            raise DraughtsError(f"there is no move at {quoted(path)}: {line[index].text} has {has}")
        board = None
        with contextlib.suppress(DraughtsError):
            board = _board_before(line, start, index)
        variations[which] = descend(variations[which], board, rest[2:])
        return _put(line, index, changed(line[index], variations=tuple(variations)))

    if len(path) % 2 == 0:
        raise DraughtsError(f"{quoted(path)} is not a move's path, such as (4,) or (4, 0, 1)")
    return _edited(record, descend(record.mainline, first_board(record), path), record.comments)


def _edited(record: Record, mainline: Line, comments: tuple[str, ...]) -> Record:
    for finding in record.syntax.findings:
        if finding.is_error and finding.code not in _KEPT_AS_NODES:
            raise record.error(finding)  # writing it anew would lose the part not read
    tags, source = record.tags, record.source
    plies = sum(set_up_fen(node) is None for node in mainline)
    if tags.given("PlyCount") and plies != sum(set_up_fen(n) is None for n in record.mainline):
        tags = tags.changed({"PlyCount": str(plies)})
    if source is not NO_SOURCE:  # the old text no longer holds, but the game's place does
        source = source._replace(text="")
    return record._replace(
        tags=tags,
        mainline=mainline,
        comments=comments,
        source=source,
        syntax=NO_SYNTAX,
        retagged=True,
        own_numbers=tuple(each for each in record.own_numbers if each[0] < max(len(mainline), 1)),
    )


def _put(line: Line, index: int, node: Node) -> Line:
    return (*line[:index], node, *line[index + 1 :])


def _with_comments(line: Line, index: int, texts: tuple[str, ...]) -> Line:
    return _put(line, index, changed(line[index], comments=(*line[index].comments, *texts)))


def _plies(start: Board | None, line: Line) -> list[Ply]:
    plies: list[Ply] = []
    with contextlib.suppress(DraughtsError):
        plies.extend(play_line(start, line) if start else ())
    return plies


def _board_before(line: Line, start: Board | None, index: int) -> Board:
    plies = _plies(start, line)
    if start is None or len(plies) < index:
        raise PdnError("the moves cannot be checked, as the game goes wrong before that place")
    return plies[index - 1][1] if index else start


def _pinned(line: Line, start: Board | None, end: int) -> Line:
    """Write out the captures before an index that only later moves had settled."""
    for index, (move, _, guessed) in enumerate(_plies(start, line)[:end]):
        line = _put(line, index, changed(line[index], text=str(move))) if guessed else line
    return line


def _require_legal(board: Board, line: Line) -> None:
    for node, (_, after, _) in zip(line, play_line(board, line), strict=True):
        for variation in node.variations:
            _require_legal(board, variation)
        board = after


def new_record(
    tags: Mapping[str, str] | None, mainline: Iterable[Node | Move | str], comments: Iterable[str]
) -> Record:
    """Check the parts that a user gave. Its rules are not chosen yet."""
    line, tagged = as_line("mainline", mainline), as_tags(tags)
    if line and line[0].starting_comments:
        raise PdnError("give the comments before the first move as the game's comments")
    return Record(tagged, as_comments("comments", comments), line, tagged.line_comments)


def record_play(
    tags: Mapping[str, str] | None,
    played: tuple[Any, ...],
    comments: Iterable[str],
    start: Board | None,
    outcome: Outcome | None,
    clocks: Clocks = (),
) -> GameData:
    """Check some moves, and complete their tags."""
    tagged, comments = as_tags(tags), as_comments("comments", comments)
    is_bare = set(map(type, played)) == {Move} and len(played) < LONGEST_HISTORY
    if is_bare and not (comments or tagged.line_comments):
        first = _start_of(tagged, opening := str(played[0]), start)
        if first.is_plain:
            board = first.for_judging(start, outcome)
            texts, final = spell_line(board, played, first.choice.notation)
            apply(board, opening)  # another rule set's move may have the same squares
            tagged = _with_ending(tagged, first.changes, final, outcome)
            return PlayedGame(tagged, first.choice, first.hints, texts, clocks)
    record = new_record(tagged, played, comments)
    line = with_clocks(record.mainline, clocks) if clocks else record.mainline
    first = _start_of(tagged, line[0].text if line else "", start)
    board = first.for_judging(start, outcome)
    plies = play_line(board, line)
    for given in played:
        if isinstance(given, Move):
            apply(board, given)  # its text alone might be legal where the move is not
        _, board, _ = next(plies)
    tagged = _with_ending(tagged, first.changes, board, outcome)
    record = record._replace(tags=tagged, mainline=line, choice=first.choice)
    if standard := canonical(record):
        return standard
    raise record.error(next(f for f in check_game(record).findings if f.is_error))


class _Start(NamedTuple):
    """How a played game begins."""

    #: With no past, as a reader will see it.
    board: Board
    choice: RuleChoice
    #: What must be set or removed for its tags to tell that.
    changes: Mapping[str, str | None]
    hints: RuleHints
    #: Whether the tags are then as PDN spells them, and leave no doubt of the rules.
    is_plain: bool

    def for_judging(self, given: Board | None, outcome: Outcome | None) -> Board:
        """A past tells how a game has ended, but the tags must explain that to one who lacks it."""
        return given if given and not outcome else self.board


def _start_of(tags: Tags, opening: str, start: Board | None) -> _Start:
    given = tuple([tag for tag in tags.pairs() if tag[0] in _START_TAGS])
    return _cached_start(given, opening, start and (start.rules, state_of(start)))


def _start_in_tags(record: Record) -> Board:
    tagged = resolve_alone(record._replace(mainline=()))
    if tagged.choice.rules is None:
        raise record.error(tagged.placed(tagged.choice.findings)[0])
    return start_board(tagged.choice.rules, record)


@functools.lru_cache(maxsize=64)
def _cached_start(
    given: tuple[tuple[str, str], ...], opening: str, position: tuple[Rules, State] | None
) -> _Start:
    """Keep the caller's tags where they tell the same start, and replace them elsewhere."""
    record = Record(Tags(given), (), (bare_node(opening),) if opening else ())
    start = make_board(*position) if position else _start_in_tags(record)
    rules, tags = start.rules, record.tags
    tagged = None
    with contextlib.suppress(DraughtsError):
        tagged = start_board(rules, record).position
    if tagged != start.position:
        usual = start.position == Board(rules).position
        tags = tags.changed({"SetUp": None, "FEN": None if usual else start.fen()})
    record = resolve_alone(record._replace(tags=tags))
    told = record.choice.rules
    is_misread = told is None or compiled(told).base != compiled(rules).base
    if (
        is_misread
        or compiled(rules).is_own_game
        or "GameType" in missing_tags(record.hints, RuleChoice(rules), is_mixed=bool(record.fen))
    ):
        record = resolve_alone(record._replace(tags=with_game_type(tags, rules)))
    if record.choice.rules != rules:
        record = resolve_alone(record._replace(tags=with_house_rules_tag(record.tags, rules)))
    if record.choice.rules != rules:
        tags = with_game_type(record.tags, rules).changed({"Variant": None})
        record = resolve_alone(record._replace(tags=tags))
    changes = dict.fromkeys(name for name, _ in given) | dict(record.tags)
    is_plain = record.choice.rules is rules and (not record.fen or is_standard_fen(record.fen))
    return _Start(start, record.choice, changes, record.hints, is_plain)


def _with_ending(
    tags: Tags, changes: Mapping[str, str | None], final: Board, outcome: Outcome | None
) -> Tags:
    """Make some changes, and add the Result and any Termination that an outcome needs."""
    on_board = outcome_of(final)
    if outcome is None and tags.given("Result") not in ("", "*"):
        return tags.changed(changes)
    ending = outcome or on_board
    result = write_result(final.rules, ending.winner) if ending else "*"
    tags = tags.changed({**changes, "Result": result})
    termination = tags.given("Termination")
    if outcome is None or (outcome is on_board and not termination):
        return tags
    if on_board and on_board.winner and on_board.winner is not outcome.winner:
        raise PdnError(f"the outcome is '{outcome}', but the final position says '{on_board}'")
    if as_outcome(read_result(result), final, termination) != outcome:
        tags = tags.changed({"Termination": write_termination(outcome.termination)})
    return tags


def with_suggestions(game: GameData) -> tuple[GameData, list[Finding]]:
    """Apply a game's suggestions, and keep what was written in comments. Also return them."""
    findings = [finding for finding in check_game(game).findings if finding.suggestion]
    applied = []
    for finding in sorted(findings, key=lambda each: len(each.suggestion_path)):
        path, suggestion = finding.suggestion_path, finding.suggestion
        assert suggestion is not None
        with contextlib.suppress(DraughtsError):  # an earlier change may have undone its ground
            node = node_at(game.record.mainline, path).replace(text=suggestion.meant)
            repaired = with_node(game.record, path, node)
            game = with_comment(repaired, path, f"Written as {suggestion.written}")
            applied.append(finding)
    return game, sorted(applied, key=lambda each: each.offset)
