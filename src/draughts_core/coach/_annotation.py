"""Writing a review into a game's record, in place of an earlier one and of nothing else."""

import itertools
import re
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from draughts_core import Board, Color, LiveGame, Move
from draughts_core._base.errors import require_type
from draughts_core._core.move_text import square_names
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
#: the version come the plies with a score, such as 1-40, and a checksum for each other addition.
_TAG, _VERSION = "ReviewAdded", "v2"
_SCORE = r"\[%eval -?[0-9]+\.[0-9]{2}\]"
#: A remark of version 1, which had no such tag: a verdict and one sentence.
_FIRST_REMARK = (
    rf"(?:{_SCORE} )?{_SIGNATURE}"
    rf"(?P<verdict>{'|'.join(map(re.escape, [*_VERDICTS.values(), _LOST_THE_GAME]))})"
    r"(?P<reason>.*?(?:\.(?= |\Z)|\Z))"
)


def annotate(
    game: "Game | LiveGame", *, nodes: int | None = None, tables: "Tables | None" = None
) -> Game:
    """Return a game with its :func:`review` in it, as the ``review`` command writes it.

    Each move gets a score, and a mistake a mark, a remark and the better line. They replace those
    of an earlier review, and nobody else's. A game with errors raises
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
    """Add each move's score, and for a mistake its mark, a remark and the better line."""
    nodes = list(game.mainline)
    indices = [index for index, node in enumerate(nodes) if set_up_fen(node) is None]
    old, new = _Additions.read(game.tags.get(_TAG)), _Additions()
    for ply, index, board, judged in zip(itertools.count(1), indices, game.boards(), moves):
        node = old.remove_from(nodes[index], ply) if old else _without_first_review(nodes[index])
        nodes[index] = new.add_to(node, ply, board, judged)
    tag = str(new) if new.scores or new.checksums else None
    if tuple(nodes) == game.mainline and tag == game.tags.get(_TAG):
        return game
    return make_game(with_annotated(data_of(game).record, tuple(nodes)).with_tags({_TAG: tag}))


class _Additions:
    """What one review has put into a game. Whatever somebody changes afterwards is theirs."""

    def __init__(self) -> None:
        self.scores: list[range] = []
        self.checksums: list[str] = []

    @classmethod
    def read(cls, tag: str | None) -> "_Additions | None":
        """Read the tag, if there is one. Of an unknown version nothing is taken to be ours."""
        if tag is None:
            return None
        additions, (version, *words) = cls(), tag.split() or [""]
        for word in words if version == _VERSION else ():
            if plies := re.fullmatch("([0-9]{1,9})-([0-9]{1,9})", word):
                additions.scores.append(range(int(plies[1]), int(plies[2]) + 1))
            else:
                additions.checksums.append(word)
        return additions

    def __str__(self) -> str:
        scores = (f"{plies[0]}-{plies[-1]}" for plies in self.scores)
        return " ".join([_VERSION, *scores, *self.checksums])

    def add_to(self, node: Node, ply: int, board: Board, judged: ReviewedMove) -> Node:
        """Return a node with what it lacks of a move's review."""
        words = []
        if "eval" not in node.commands():
            score = judged.score if board.turn is Color.WHITE else -judged.score
            words.append(f"[%eval {score:z.2f}]")
            follows = self.scores and self.scores[-1].stop == ply
            self.scores.append(range(self.scores.pop().start if follows else ply, ply + 1))
        if judged.mark:
            words.append(_SIGNATURE + remark(judged))
            self.checksums.append(_checksum(ply, words[-1]))
            # The annotator's own mark stands, as a sign or as a glyph.
            if not (node.strength or set(node.nags) & set(NAG_OF_STRENGTH.values())):
                node = changed(node, strength=judged.mark)
                self.checksums.append(_checksum(ply, judged.mark))
            if line := _new_variation(node, board, better_line(judged)):
                self.checksums.append(_checksum(ply, _squares_of(line)))
                node = changed(node, comments=(*node.comments, " ".join(words)))
                return changed(node, variations=(*node.variations, line))
        return changed(node, comments=(*node.comments, " ".join(words))) if words else node

    def remove_from(self, node: Node, ply: int) -> Node:
        """Return a node without what is listed here."""
        if node.strength and _checksum(ply, node.strength) in self.checksums:
            node = node.replace(strength="")
        ours = [
            line
            for line in node.variations
            if _is_plain(line) and _checksum(ply, _squares_of(line)) in self.checksums
        ]
        node = without(node, variations=ours[-1:])
        has_score = any(ply in plies for plies in self.scores)
        for comment in reversed(node.comments):
            rest = comment
            if has_score and (score := re.match(rf"{_SCORE}\s*", rest)):
                rest, has_score = rest[score.end() :], False
            node = _with_comment_cut(node, comment, self._without_remark(rest, ply))
        return node

    def _without_remark(self, text: str, ply: int) -> str:
        """Somebody may have written on behind our last sentence."""
        ends = (stop.end() for stop in re.finditer(r"\.\s*", text)) if _SIGNATURE in text else ()
        return next((text[e:] for e in ends if _checksum(ply, text[:e]) in self.checksums), text)


def _without_first_review(node: Node) -> Node:
    """Remove a remark that no tag lists, with the mark and the line that it names."""
    for comment in node.comments:
        text = " ".join(comment.split())
        if not (found := re.match(_FIRST_REMARK, text)):
            continue
        marks = [
            m for m, verdict in _VERDICTS.items() if found["verdict"] in (verdict, _LOST_THE_GAME)
        ]
        node = node.replace(strength="") if node.strength in marks else node
        named = {_ends(word) for word in re.findall(r"\w+(?:[-x:]\w+)+", found["reason"])}
        ours = [v for v in node.variations[-1:] if _is_plain(v) and _ends(v[0].text) in named]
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


def _new_variation(node: Node, board: Board, line: Sequence[Move]) -> Line:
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
    return f"{zlib.crc32(ascii([ply, *text.split()]).encode()) % 16**6:06x}"
