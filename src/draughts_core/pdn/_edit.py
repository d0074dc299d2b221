"""Changing one place in a game, and nothing else."""

import contextlib
from collections.abc import Callable, Iterable

from draughts_core._base.checks import plain, require_type
from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import counted
from draughts_core._core.board import Board
from draughts_core.pdn._diagnostics import Code, PdnError
from draughts_core.pdn._node import Line, Node, changed, set_up_fen, several
from draughts_core.pdn._record import BUILT, Record
from draughts_core.pdn._replay import Ply, play_line
from draughts_core.pdn._walking import Path, first_board

#: Takes a line, its first board if that is known, and an index. Returns the new line.
_Change = Callable[[Line, Board | None, int], Line]
_KEPT_AS_NODES = (Code.DAMAGED_MOVE, Code.UNKNOWN_MOVE)


def as_path(path: Iterable[int]) -> Path:
    """Check a user's path."""
    steps = tuple(map(plain, several("path", path)))
    for step in steps:
        require_type("each part of a path", step, int)
    return steps


def with_comment(record: Record, path: Path, text: str) -> Record:
    """Add a comment after a move, or with an empty path before the first."""
    require_type("text", text, str)
    if not path:
        return _edited(record, record.mainline, (*record.comments, text))
    return _at(record, path, lambda line, _, index: _with_comments(line, index, (text,)))


def with_variation(record: Record, path: Path, variation: Line) -> Record:
    """Add an alternative to a move."""

    def change(line: Line, start: Board | None, index: int) -> Line:
        node = line[index].replace(variations=[*line[index].variations, variation])
        _require_legal(_board_before(line, start, index), variation)
        return _put(line, index, node)

    return _at(record, path, change)


def with_node(record: Record, path: Path, node: Node) -> Record:
    """Replace a node. The moves after it must get at least as far as they did."""

    def change(line: Line, start: Board | None, index: int) -> Line:
        if node.starting_comments and (index or len(path) == 1):
            raise PdnError("only the first move of a variation can have starting_comments")
        old, reached = line[index], len(_plies(start, line))
        new = node if node._asides else changed(node, asides=old._asides)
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


def truncated(record: Record, path: Path) -> Record:
    """Drop a move and those after it. A variation that is left empty goes too."""
    return _at(record, path, lambda line, start, index: _pinned(line, start, index)[:index])


def promoted(record: Record, path: Path) -> Record:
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
        first, before = variation[0], _pinned(line, start, index)[:index]
        first = first.replace(variations=[*others, *first.variations])
        if index or len(path) == 3:  # its opening words now follow whatever stands before it
            words, first = first.starting_comments, first.replace(starting_comments=())
            before = _with_comments(before, index - 1, words) if index else before
            game_comments.extend(() if index else words)
        return (*before, first, *variation[1:])

    result = _at(record, path[:-2], change)
    return result._replace(comments=(*result.comments, *game_comments))


def _at(record: Record, path: Path, change: _Change) -> Record:
    def descend(line: Line, start: Board | None, rest: Path) -> Line:
        index, *deeper = rest
        if not 0 <= index < len(line):
            raise DraughtsError(
                f"there is no move at {path}: its line has {counted(len(line), 'move')}"
            )
        if not deeper:
            return change(line, start, index)
        variations, which = list(line[index].variations), deeper[0]
        if not 0 <= which < len(variations):
            has = counted(len(variations), "variation")
            raise DraughtsError(f"there is no move at {path}: {line[index].text} has {has}")
        board = None
        with contextlib.suppress(DraughtsError):
            board = _board_before(line, start, index)
        variations[which] = descend(variations[which], board, rest[2:])
        return _put(line, index, changed(line[index], variations=tuple(variations)))

    if len(path) % 2 == 0:
        raise DraughtsError(f"{path} is no move's path, as (4,) and (4, 0, 1) are")
    return _edited(record, descend(record.mainline, first_board(record), path), record.comments)


def _edited(record: Record, mainline: Line, comments: tuple[str, ...]) -> Record:
    for finding in record.source.findings:
        if finding.is_error and finding.code not in _KEPT_AS_NODES:
            raise record.error(finding)  # writing it anew would lose the part not read
    tags, source = record.tags, record.source
    plies = sum(set_up_fen(node) is None for node in mainline)
    if tags.given("PlyCount") and plies != sum(set_up_fen(n) is None for n in record.mainline):
        tags = tags.changed({"PlyCount": str(plies)})
    if source is not BUILT:  # the old text's offsets no longer hold, but the game's place does
        source = BUILT._replace(excerpt=source.excerpt._replace(text="", findings=()))
    return record._replace(
        tags=tags, mainline=mainline, comments=comments, source=source, retagged=True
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
