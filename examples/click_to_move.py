"""The back end of a click-to-move game. Its whole state is one JSON text."""

import json
from typing import Any

import draughts_core as dc


def new_game() -> str:
    """Return the state at the start."""
    return _state(dc.Board(), [])


def click(state: str, square: int) -> str:
    """Return the state after a click. A click that leads nowhere drops the picked piece."""
    board, path = _read(state)
    if dc.outcome(board):
        return state
    if square not in dc.next_squares(board, path):
        return _state(board, [square] if square in dc.next_squares(board) else [])
    path.append(square)
    if dc.next_squares(board, path):
        return _state(board, path)
    return _state(dc.apply(board, dc.find_move(board, path)), [])


def view(state: str) -> dict[str, Any]:
    """Return what the front end draws."""
    board, path = _read(state)
    ended = dc.outcome(board)
    to_do = "must jump" if dc.must_capture(board) else "to move"
    return {
        "pieces": {square: [p.color.value, p.king] for square, p in board.pieces().items()},
        "picked": path,
        "clickable": [] if ended else sorted(dc.next_squares(board, path)),
        "status": str(ended) if ended else f"{board.turn} {to_do}",
    }


def _state(board: dc.Board, path: list[int]) -> str:
    return json.dumps({"board": board.to_dict(), "path": path})


def _read(state: str) -> tuple[dc.Board, list[int]]:
    data = json.loads(state)
    return dc.Board.from_dict(data["board"]), data["path"]


if __name__ == "__main__":
    game = new_game()
    for clicked in (11, 15, 22, 18):
        game = click(game, clicked)
        print(clicked, view(game)["status"], view(game)["clickable"])
