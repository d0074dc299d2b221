"""One game of an environment: what its agents see, and its picture."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from draughts_core import Board, Color, DraughtsError, Piece, Rules, outcome
from draughts_core._api.moves import pieces_along
from draughts_core._base.errors import require_type, unboxed
from draughts_core._base.wording import listed, quoted
from draughts_core._core.compiled import compiled
from draughts_core.ml._encoding import (
    KING_RUNS,
    MAX_COUNT,
    CapturePath,
    Planes,
    after_action,
    encoding_of,
    reward_for,
)
from draughts_core.svg import palette

METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 2}

_PIXELS = 48  # along a square

_COLORS = {part: tuple(bytes.fromhex(color[1:])) for part, color in palette(None).items()}


class Episode:
    """A board, and any capture that is under way on it."""

    def __init__(self, rules: Rules, render_mode: str | None) -> None:
        require_type("rules", rules, Rules)
        if render_mode not in (None, *METADATA["render_modes"]):
            modes = listed(METADATA["render_modes"])
            raise DraughtsError(f"{quoted(render_mode)} is no render mode; there are {modes}")
        self._render_mode = render_mode
        self.board = Board(rules)
        self.path: CapturePath = ()

    def restart(self, options: Mapping[str, Any] | None) -> None:
        """Go back to the start, or to the board among the options of a reset."""
        rules = self.board.rules
        board = (options or {}).get("board", Board(rules))
        require_type("the board", board, Board)
        if board.rules != rules:
            raise DraughtsError(f"the board has the rules {board.rules!r}, not {rules!r}")
        if ending := outcome(board):
            raise DraughtsError(f"the game on that board is over ({ending})")
        self.board, self.path = board, ()

    def act(self, action: int) -> None:
        """Take one hop."""
        action = unboxed(action)
        require_type("the action", action, int)
        encoding = encoding_of(self.board.rules)
        self.board, self.path = after_action(encoding, self.board, self.path, action)

    def reward(self, color: Color) -> float:
        """Return a side's reward."""
        return reward_for(color, outcome(self.board))

    def planes(self, color: Color) -> Planes:
        """Return the planes as one side sees them, on move or not."""
        planes: Planes = encoding_of(self.board.rules).observe([self.board], [self.path])[0]
        if color is not self.board.turn:
            planes[:4] = planes[[2, 3, 0, 1]]
            planes = planes[:, ::-1, ::-1].copy()
        return planes

    def mask(self, color: Color) -> NDArray[np.int8]:
        """Return the actions that one side may take now."""
        encoding = encoding_of(self.board.rules)
        mask = np.zeros(len(encoding.hops), np.int8)
        if color is self.board.turn and not outcome(self.board):
            mask[encoding.legal_actions(self.board, self.path)] = 1
        return mask

    def plane_space(self) -> "spaces.Space[Any]":
        """Return the bounds of the planes."""
        high = np.ones(encoding_of(self.board.rules).shape, np.uint8)
        high[KING_RUNS:] = MAX_COUNT
        return spaces.Box(np.zeros_like(high), high, dtype=np.uint8)

    def action_space(self) -> "spaces.Discrete[Any]":
        """Return the actions."""
        return spaces.Discrete(len(encoding_of(self.board.rules).hops))

    def render(self) -> Any:
        """Show the game as the render mode asks."""
        if self._render_mode == "rgb_array":
            return draw_pixels(self.board.rules, pieces_along(self.board, self.path))
        jumps = compiled(self.board.rules).notation.write(self.path, capture=True)
        text = f"{self.board}, after {jumps}" if jumps else str(self.board)
        if ending := outcome(self.board):
            text += f"\n{ending}"
        if self._render_mode == "human":
            print(text)
        return text if self._render_mode == "ansi" else None


def draw_pixels(rules: Rules, pieces: Mapping[int, Piece]) -> NDArray[np.uint8]:
    """Draw the board as White sees it. A king has a yellow spot."""
    picture = np.full((rules.height, _PIXELS, rules.width, _PIXELS, 3), _COLORS["light"], np.uint8)
    from_centre = np.hypot(*(np.indices((_PIXELS, _PIXELS)) - (_PIXELS - 1) / 2)) / _PIXELS
    for square in rules.squares:
        row, column = rules.locate(square)
        tile = picture[row, :, column]
        tile[1:, 1:] = _COLORS["dark"]
        if piece := pieces.get(square):
            tile[from_centre < 0.38] = _COLORS[piece.color.value]
            if piece.king:
                tile[from_centre < 0.16] = _COLORS["last_move"]
    return picture.reshape(rules.height * _PIXELS, rules.width * _PIXELS, 3)
