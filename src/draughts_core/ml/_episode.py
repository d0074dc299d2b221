"""One game of an environment: what its agents see, and its picture."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy import empty
from numpy.typing import NDArray

from draughts_core import Board, Color, DraughtsError, Piece, Rules, apply, outcome
from draughts_core._api.moves import pieces_along
from draughts_core._base.errors import require_type, unboxed
from draughts_core._base.wording import listed, quoted
from draughts_core._core.compiled import compiled
from draughts_core._core.rules import rules_from_text
from draughts_core.ml._encoding import (
    KING_RUNS,
    MAX_COUNT,
    PLANES,
    CapturePath,
    Planes,
    encoding_of,
    reward_for,
)
from draughts_core.ml._registry import METADATA
from draughts_core.svg import palette

_UINT8, _INT8 = np.dtype(np.uint8), np.dtype(np.int8)

_SIDES_SWAPPED = np.array([2, 3, 0, 1, *range(4, PLANES)])

_PIXELS = 48  # along a square

_COLORS = {part: tuple(bytes.fromhex(color[1:])) for part, color in palette(None).items()}


class Episode:
    """A board, and any capture that is under way on it."""

    def __init__(self, rules: Rules | str, render_mode: str | None) -> None:
        require_type("rules", rules, Rules, str)
        if isinstance(rules, str):
            rules = rules_from_text(rules)
        if render_mode not in (None, *METADATA["render_modes"]):
            modes = listed(METADATA["render_modes"])
            raise DraughtsError(f"{quoted(render_mode)} is not a render mode; there are {modes}")
        self._render_mode, self._encoding = render_mode, encoding_of(rules)
        self._actions = len(self._encoding.hops)
        self.board = self._start = Board(rules)
        self.path: CapturePath = ()

    def restart(self, options: Mapping[str, Any] | None) -> None:
        """Go back to the start, or to the board among the options of a reset."""
        board = self._start
        if options is not None:
            require_type("options", options, Mapping)
            board, rules = options.get("board", board), board.rules
            require_type("the board", board, Board)
            if board.rules != rules:
                raise DraughtsError(f"the board has the rules {board.rules!r}, not {rules!r}")
        if ending := outcome(board):
            raise DraughtsError(f"the game on that board is over ({ending})")
        self.board, self.path = board, ()

    def act(self, action: Any) -> bool:
        """Take one hop, and return whether it ends the move."""
        if type(action) is np.int64:  # what a space samples, and so worth a short cut
            action = action.__index__()
        elif type(action) is not int:
            require_type("the action", action := unboxed(action), int)
        board, encoding = self.board, self._encoding
        taken = encoding.native.hop(board, self.path, action) if encoding.native else None
        # The kernel declines an illegal action, and Python says what is wrong with it.
        path, is_whole = taken or encoding.hop(board, self.path, action)
        if is_whole:
            self.board, self.path = apply(board, path), ()
        else:
            self.path = path
        return is_whole

    def reward(self, color: Color) -> float:
        """Return a side's reward."""
        return reward_for(color, outcome(self.board))

    def view(self) -> tuple[Planes, NDArray[np.int8], bool]:
        """Return the planes and the mask of the side to move, and whether the game is over."""
        encoding = self._encoding
        planes, mask = empty(encoding.shape, _UINT8), empty(self._actions, _INT8)
        return planes, mask, (encoding.native or encoding).view(self.board, self.path, planes, mask)

    def seen_by(self, color: Color) -> tuple[Planes, NDArray[np.int8]]:
        """Return the planes and the mask of one side, on move or not."""
        planes, mask, _ = self.view()
        if color is not self.board.turn:
            planes = planes[:, ::-1, ::-1].take(_SIDES_SWAPPED, axis=0)
            mask.fill(0)
        return planes, mask

    def plane_space(self) -> "spaces.Space[Any]":
        """Return the bounds of the planes."""
        high = np.ones(self._encoding.shape, np.uint8)
        high[KING_RUNS:] = MAX_COUNT
        return spaces.Box(np.zeros_like(high), high, dtype=np.uint8)

    def action_space(self) -> "spaces.Discrete[Any]":
        """Return the actions."""
        return spaces.Discrete(self._actions)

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
