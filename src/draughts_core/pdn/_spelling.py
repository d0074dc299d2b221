"""How PDN 3.0 spells a move and a set-up."""

import re

from draughts_core._api.backend import legal_moves
from draughts_core._core.board import Board
from draughts_core._core.fen import write_fen
from draughts_core._core.move import Move
from draughts_core._core.move_text import write_move
from draughts_core._core.notation import Notation
from draughts_core.pdn._node import Node, set_up_fen


def spelled_ply(
    node: Node, move: Move | None, before: Board, after: Board, notation: Notation
) -> str:
    """Return the text of a node that has been played."""
    if move is None:
        return f'/FEN "{spelled_fen(set_up_fen(node) or "", after, notation)}"/'
    # Only a longer path depends on the other moves.
    return write_move(move, legal_moves(before) if len(move.path) > 2 else (), notation)


def spelled_fen(fen: str, board: Board, notation: Notation) -> str:
    """Return a FEN as it is written, if that will do, and otherwise the board's."""
    return fen if plain_fen(fen) else write_fen(board.rules, board._state, notation)


def plain_fen(fen: str) -> bool:
    """Tell whether a FEN is spelled as PDN 3.0 asks: no blank, empty item or final dot."""
    entry = r"K?(?:[a-l]?[1-9][0-9]?|0[1-9])(?:-[0-9]++)?"
    runs = r"(?::(?:\+[0-9]++){2})?"
    return bool(re.fullmatch(rf"[BW?](?::[BW](?:{entry}(?:,{entry})*+)?){{2}}{runs}", fen))
