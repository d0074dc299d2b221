"""The back end of a click-to-move game. Its whole state is one JSON text."""

import json
from typing import Any

import draughts_core as dc


def new_game() -> str:
    """Return the state at the start."""
    return _state(dc.LiveGame(), [])


def click(state: str, square: int) -> str:
    """Return the state after a click."""
    game, path, _ = _read(state)
    # Until it has jumped, the picked piece may be swapped for another.
    if len(path) == 1 and square in game.board.pieces():
        path = []
    clicked = [*path, square]
    if refusal := game.refusal(clicked):
        return _state(game, path, str(refusal))
    return _state(game, clicked) if game.next_squares(clicked) else _state(game.play(clicked), [])


def undo(state: str) -> str:
    """Return the state before the clicks so far, or else before the last move."""
    game, path, _ = _read(state)
    return _state(game if path or not game.moves else game.undo(), [])


def view(state: str) -> dict[str, Any]:
    """Return what the front end draws, ready for ``json.dumps``."""
    game, path, refusal = _read(state)
    to_do = "must jump" if dc.must_capture(game.board) else "to move"
    return {
        "pieces": {square: [p.color, p.king] for square, p in game.pieces(path).items()},
        "picked": path,
        "clickable": sorted(game.next_squares(path)),
        "status": refusal or str(game.outcome() or f"{game.board.turn} {to_do}"),
    }


def _state(game: dc.LiveGame, path: list[int], refusal: str = "") -> str:
    return json.dumps({"game": game.to_dict(), "path": path, "refusal": refusal})


def _read(state: str) -> tuple[dc.LiveGame, list[int], str]:
    data = json.loads(state)
    return dc.LiveGame.from_dict(data["game"]), data["path"], data["refusal"]


if __name__ == "__main__":
    now = new_game()
    for picked in (11, 15, 22, 18, 9):
        now = click(now, picked)
        print(picked, view(now)["status"], view(now)["clickable"])
