"""A game with its moves and set-ups spelled as PDN 3.0 asks."""

import re

from draughts_core._base.errors import DraughtsError
from draughts_core._core.board import Board
from draughts_core._core.notation import Notation
from draughts_core.pdn._node import Line, rewritten
from draughts_core.pdn._record import Record
from draughts_core.pdn._replay import play_line, start_board
from draughts_core.pdn._spelling import spelled_fen, spelled_ply


def canonical(record: Record) -> Record | None:
    """Return the game in its standard spelling, or None if some line cannot be replayed."""
    choice = record.choice
    if choice.rules is None or choice.is_disputed or record.source.fatal:
        return None
    tags, fen = record.tags, record.tags.given("FEN")
    try:
        board = start_board(choice.rules, record)
        known = record.known()
        mainline = known.spelled if known else _line(board, record.mainline, choice.notation)
    except DraughtsError:
        return None
    if mainline is None:
        return None
    asides = record.asides
    if fen:
        tags = tags.changed({"FEN": spelled_fen(fen, board, choice.notation)})
        if (counters := re.findall(r":[HF][0-9]+", fen)) not in ([], [":H0", ":F1"]):
            asides += (f" The FEN ended with {''.join(counters)}",)
    return record._replace(tags=tags, mainline=mainline, asides=asides)


def _line(board: Board, line: Line, notation: Notation) -> Line:
    nodes = []
    for node, (move, after, _) in zip(line, play_line(board, line), strict=True):
        text = spelled_ply(node, move, board, after, notation)
        variations = tuple([_line(board, variation, notation) for variation in node.variations])
        nodes.append(rewritten(node, text, variations))
        board = after
    return tuple(nodes)
