"""Writing a review into a game's record. What the record holds is never changed or dropped."""

from collections.abc import Sequence

from draughts_core import Board, Color, Move
from draughts_core.coach._review import ReviewedMove, better_line
from draughts_core.pdn import Game, Node
from draughts_core.pdn._edit import with_annotated
from draughts_core.pdn._game import data_of, make_game
from draughts_core.pdn._node import NAG_OF_STRENGTH, changed, set_up_fen
from draughts_core.pdn._replay import fitting_moves

#: Opens each of our remarks, so that a reader knows whose it is, and a later run finds it.
_SIGNATURE = "Coach: "

_LOST_THE_GAME = "This move lost the game."

_VERDICTS = {"?!": "A doubtful move.", "?": "A mistake.", "??": "A blunder."}


def remark(judged: ReviewedMove) -> str:
    """Say what is wrong with a marked move."""
    return f"{_LOST_THE_GAME if judged.lost_game else _VERDICTS[judged.mark]} {judged.reason}"


def annotated(game: Game, review: Sequence[ReviewedMove]) -> Game:
    """Add each move's score, and for a mistake its mark, a remark and the better line."""
    nodes = list(game.mainline)
    places = [place for place, node in enumerate(nodes) if set_up_fen(node) is None]
    is_blamed = any(_has_remark(node, _LOST_THE_GAME) for node in nodes)
    for place, board, judged in zip(places, game.boards(), review, strict=False):
        node, words = nodes[place], []
        if "eval" not in node.commands():
            score = judged.score if board.turn is Color.WHITE else -judged.score
            words.append(f"[%eval {score:z.2f}]")
        if judged.mark and not _has_remark(node):
            # An earlier review, with another effort, may have blamed another move.
            said = f"{_VERDICTS[judged.mark]} {judged.reason}" if is_blamed else remark(judged)
            node = _with_comment(node, [*words, _SIGNATURE + said])
            nodes[place] = _with_line(_with_mark(node, judged.mark), board, better_line(judged))
        elif words:
            nodes[place] = _with_comment(node, words)
    if tuple(nodes) == game.mainline:
        return game
    return make_game(with_annotated(data_of(game).record, tuple(nodes)))


def _has_remark(node: Node, opening: str = "") -> bool:
    return any(_SIGNATURE + opening in " ".join(text.split()) for text in node.comments)


def _with_comment(node: Node, words: list[str]) -> Node:
    return changed(node, comments=(*node.comments, " ".join(words)))


def _with_mark(node: Node, mark: str) -> Node:
    """The annotator's own mark stands, as a sign or as a glyph."""
    is_marked = node.strength or set(node.nags) & set(NAG_OF_STRENGTH.values())
    return node if is_marked else changed(node, strength=mark)


def _with_line(node: Node, board: Board, line: Sequence[Move]) -> Node:
    if any(line[0] in fitting_moves(board, variation[0]) for variation in node.variations):
        return node
    return changed(node, variations=(*node.variations, tuple(map(Node, line))))
