"""Writing a review into a game's record, in place of an earlier one and of nothing else."""

import base64
import itertools
import re
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from draughts_core import Board, Color, LiveGame
from draughts_core._base.errors import require_type
from draughts_core._core.move_text import square_names
from draughts_core.coach._analysis import PV
from draughts_core.coach._review import ReviewedMove, better_line, review
from draughts_core.pdn import Game, Node, PdnError, Severity
from draughts_core.pdn._edit import with_annotated
from draughts_core.pdn._game import data_of, make_game
from draughts_core.pdn._node import (
    NAG_OF_STRENGTH,
    Line,
    changed,
    line_comments_of,
    set_up_fen,
    without,
)
from draughts_core.pdn._replay import fitting_moves

if TYPE_CHECKING:
    from draughts_core.endgames import Tables

#: Opens each of our remarks, so that a reader knows whose it is.
_SIGNATURE = "Coach: "
_LOST_THE_GAME = "This move lost the game."
_VERDICTS = {"?!": "A doubtful move.", "?": "A mistake.", "??": "A blunder."}

#: This tag lists what a review has added, as its scores and marks look like anyone else's. After
#: the version come two letters for each ply's score, and a checksum for each other addition.
_TAG, _VERSION, _NO_SCORE = "ReviewAdded", "v2", "--"
_SCORE = r"\[%eval -?[0-9]+\.[0-9]{2}\]"
#: A remark of version 1, which had no such tag: a verdict and one sentence, which began with "It".
_FIRST_REMARK = (
    rf"(?P<score>{_SCORE} )?{_SIGNATURE}"
    rf"(?P<verdict>{'|'.join(map(re.escape, [*_VERDICTS.values(), _LOST_THE_GAME]))})"
    r"(?(score)|(?= It |\Z))(?P<reason>.*?(?:\.(?= |\Z)|\Z))"
)


def annotate(
    game: "Game | LiveGame", *, nodes: int | None = None, tables: "Tables | None" = None
) -> Game:
    """Return a game with its :func:`review` in it, as the ``review`` command writes it.

    Each move gets a score, and a mistake a mark, a remark, the better line and the refutation. They
    replace those of an earlier review, and nobody else's. A game with errors raises
    :class:`~draughts_core.pdn.PdnError`.
    """
    require_type("game", game, Game, LiveGame)
    record = game.to_pdn() if isinstance(game, LiveGame) else game
    for diagnostic in record.check():
        if diagnostic.severity is Severity.ERROR:
            raise PdnError(str(diagnostic), diagnostic)
    return with_review(record, review(game, nodes=nodes, tables=tables))


def remark(judged: ReviewedMove) -> str:
    """Say what is wrong with a marked move."""
    return f"{_LOST_THE_GAME if judged.lost_game else _VERDICTS[judged.mark]} {judged.reason}"


def with_review(game: Game, moves: Sequence[ReviewedMove]) -> Game:
    """Add each move's score, and for a mistake its mark, a remark and two lines."""
    nodes = list(game.mainline)
    indices = [index for index, node in enumerate(nodes) if set_up_fen(node) is None]
    old, new = _Additions(game.tags[_TAG]) if _TAG in game.tags else None, _Additions()
    for ply, index, board, judged in zip(itertools.count(1), indices, game.boards(), moves):
        node = old.remove_from(nodes[index], ply) if old else _without_first_review(nodes[index])
        played = tuple(later.move for later in moves[ply : ply + len(judged.refutation)])
        lines = [better_line(judged)] if judged.mark else []
        if played != judged.refutation:  # or the game itself shows it
            lines.append((judged.move, *judged.refutation))
        nodes[index] = new.add_to(node, ply, board, judged, lines)
    tag = new.tag()
    if tuple(nodes) == game.mainline and tag == game.tags.get(_TAG):
        return game
    return make_game(with_annotated(data_of(game).record, tuple(nodes)).with_tags({_TAG: tag}))


class _Additions:
    """What one review has put into a game. Whatever somebody changes afterwards is theirs."""

    def __init__(self, tag: str = _VERSION) -> None:
        version, scores, *checksums = [*tag.split(), "", ""]
        # Of an unknown version nothing is taken to be ours.
        self._scores = scores if version == _VERSION else ""
        self._checksums = list(filter(None, checksums)) if version == _VERSION else []

    def tag(self) -> str | None:
        """Return the tag's value, unless nothing was added."""
        is_empty = not (self._scores.strip("-") or self._checksums)
        return None if is_empty else " ".join([_VERSION, self._scores, *self._checksums])

    def add_to(
        self, node: Node, ply: int, board: Board, judged: ReviewedMove, lines: Sequence[PV]
    ) -> Node:
        """Return a node with what it lacks of a move's review."""
        score = judged.score if board.turn is Color.WHITE else -judged.score
        words = [] if "eval" in node.commands() else [f"[%eval {score:z.2f}]"]
        self._scores += _checksum(ply, words[0])[:2] if words else _NO_SCORE
        if judged.mark:
            words.append(_SIGNATURE + remark(judged))
            self._checksums.append(_checksum(ply, words[-1]))
            # The annotator's own mark stands, as a sign or as a glyph.
            if not (node.strength or set(node.nags) & set(NAG_OF_STRENGTH.values())):
                node = changed(node, strength=judged.mark)
                self._checksums.append(_checksum(ply, judged.mark))
        if words:
            node = changed(node, comments=(*node.comments, " ".join(words)))
        for line in filter(None, [_new_variation(node, board, each) for each in lines]):
            self._checksums.append(_checksum(ply, _squares_of(line)))
            node = changed(node, variations=(*node.variations, line))
        return node

    def remove_from(self, node: Node, ply: int) -> Node:
        """Return a node without what is listed here."""
        if node.strength and _checksum(ply, node.strength) in self._checksums:
            node = node.replace(strength="")
        plain = {_squares_of(line): line for line in node.variations if _is_plain(line)}
        ours = [line for text, line in plain.items() if _checksum(ply, text) in self._checksums]
        node = without(node, variations=ours)
        for comment in node.comments:
            score = "".join(re.findall(rf"\A{_SCORE}\s*", comment))
            rest = self._without_remark(comment.removeprefix(score), ply)
            if score and _checksum(ply, score)[:2] != self._scores[2 * ply - 2 : 2 * ply]:
                rest = comment if score + rest == comment else (score + rest).rstrip()
            node = _with_comment_cut(node, comment, rest)
        return node

    def _without_remark(self, text: str, ply: int) -> str:
        """Somebody may have written on behind our last sentence."""
        ends = (stop.end() for stop in re.finditer(r"\.\s*", text)) if _SIGNATURE in text else ()
        return next((text[e:] for e in ends if _checksum(ply, text[:e]) in self._checksums), text)


def _without_first_review(node: Node) -> Node:
    """Remove a remark that no tag lists, with the mark and the lines that it names."""
    for comment in node.comments:
        text = " ".join(comment.split())
        if not (found := re.match(_FIRST_REMARK, text)):
            continue
        marks = [
            m for m, verdict in _VERDICTS.items() if found["verdict"] in (verdict, _LOST_THE_GAME)
        ]
        node = node.replace(strength="") if node.strength in marks else node
        named = {_ends(word) for word in re.findall(r"\w+(?:[-x:]\w+)+", found["reason"])}
        lines = list(node.variations)
        ours = [lines.pop()] if lines and _ends(lines[-1][0].text) == _ends(node.text) else []
        ours += [line for line in lines[-1:] if _ends(line[0].text) in named]
        ours = list(filter(_is_plain, ours))
        return _with_comment_cut(
            without(node, variations=ours), comment, text[found.end() :].lstrip()
        )
    return node


def _with_comment_cut(node: Node, comment: str, rest: str) -> Node:
    if rest == comment:
        return node
    if not rest:
        return without(node, comments=[comment])
    return changed(
        node, comments=tuple(rest if each is comment else each for each in node.comments)
    )


def _new_variation(node: Node, board: Board, line: PV) -> Line:
    is_known = any(line[0] in fitting_moves(board, other[0]) for other in node.variations)
    return () if is_known else tuple(map(Node, line))


def _is_plain(line: Line) -> bool:
    return all(node == Node(node.text) and not line_comments_of(node) for node in line)


def _ends(move: str) -> tuple[str, ...]:
    """Return a move's first square and its last, which stay however it is spelled."""
    names = square_names(move)
    return (*names[:1], *names[-1:])


def _squares_of(line: Line) -> str:
    return " ".join(itertools.chain.from_iterable(_ends(node.text) for node in line))


def _checksum(ply: int, text: str) -> str:
    number = zlib.crc32(ascii([ply, *text.split()]).encode())
    return base64.b32encode(number.to_bytes(4)).decode()[:5].lower()
