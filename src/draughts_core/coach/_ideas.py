"""The ideas that a hint can teach, and the words that they share."""

from collections.abc import Iterable
from typing import NamedTuple

from draughts_core import Board, Move
from draughts_core._base.errors import ValueEnum
from draughts_core._base.public import exported_from

#: The plies of the next two moves of each side.
SOON = 4

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


@exported_from("draughts_core.coach")
class Idea(ValueEnum):
    """The point of a move. Each says what :attr:`Hint.squares` holds. Releases may add ideas."""

    #: It is the only legal move. Squares: the pieces that it takes.
    FORCED = "forced"
    #: It wins the game, now or against any defence. Squares: those of the first step, if any.
    WIN = "win"
    #: It ends the game in a draw, or holds one in a solved ending. Squares: as for a win.
    DRAW = "draw"
    #: Every move loses the game. Squares: as for a win.
    RESIST = "resist"
    #: It gives pieces up to take more. Squares: where those are taken.
    SHOT = "shot"
    #: It wins pieces without a shot. Squares: where they are taken.
    WIN_PIECE = "win-piece"
    #: It gives pieces up for a king or a strong position. Squares: where they are lost.
    SACRIFICE = "sacrifice"
    #: It gets rid of pieces, in giveaway. Squares: where they are taken.
    GIVE_AWAY = "give-away"
    #: The natural move walks into a shot. Squares: the path of that move.
    AVOID_SHOT = "avoid-shot"
    #: The natural move, or most others, would lose pieces. Squares: the path of one such move.
    AVOID_LOSS = "avoid-loss"
    #: Pieces are lost whatever is played. Squares: where they are taken.
    LIMIT_LOSS = "limit-loss"
    #: It threatens to win pieces. Squares: where they would be taken.
    THREAT = "threat"
    #: It meets a threat to win pieces. Squares: where they would be taken.
    PARRY = "parry"
    #: It makes a king. Squares: the king's.
    CROWN = "crown"
    #: A man heads for the far row. Squares: the man's, and where it can be crowned.
    RUN_FOR_KING = "run-for-king"
    #: It makes an even trade for the side with more pieces. Squares: where pieces are taken.
    TRADE_AHEAD = "trade-ahead"
    #: It trades as many pieces as it loses. Squares: where pieces are taken.
    TRADE = "trade"
    #: A king works to drive another from the double corner. Squares: that corner's two.
    DOUBLE_CORNER = "double-corner"
    #: A king closes in on an enemy piece. Squares: that piece's.
    CHASE = "chase"
    #: The weaker side's king makes for a double corner, or keeps to it. Squares: that corner's.
    SHELTER = "shelter"
    #: A flying king takes the long diagonal, or keeps it. Squares: that diagonal's.
    LONG_DIAGONAL = "long-diagonal"
    #: A piece takes the centre, or comes towards it. Squares: the piece's.
    CENTRE = "centre"
    #: It leaves the guards of the back row at home. Squares: theirs.
    BACK_ROW = "back-row"
    #: It fills the square behind a man. Squares: that man's.
    SUPPORT = "support"
    #: It leaves enemy pieces without a safe step. Squares: theirs.
    RESTRAIN = "restrain"
    #: It brings a man up from the rear. Squares: the man's.
    DEVELOP = "develop"


class Reason(NamedTuple):
    """An idea as it applies to one move, and what its words claim of the line that follows."""

    idea: Idea | None
    text: str
    squares: tuple[int, ...] = ()
    #: The plies of the line whose captures it names.
    told: int = 0
    #: Pieces, by their squares before the move, that are not soon taken, and that do not soon move.
    needs: tuple[int, ...] = ()
    stays: tuple[int, ...] = ()
    #: The square of a man that is never taken.
    runner: int | None = None
    #: That the side does not end up with less, and that the opponent crowns nothing.
    saves: bool = False
    stops_kings: bool = False


def format_line(line: Iterable[Move]) -> str:
    """Write some moves in a row."""
    return " ".join(map(str, line))


def number(count: int) -> str:
    """Write a small number as a word."""
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def pieces(count: int) -> str:
    """Write ``one piece`` or ``two pieces``."""
    return f"{number(count)} piece{'' if count == 1 else 's'}"


def square_names(board: Board, squares: Iterable[int]) -> str:
    """Write ``1, 2 and 3``."""
    *others, last = map(board.rules.square_name, squares)
    return f"{', '.join(others)} and {last}" if others else last


def pieces_on(board: Board, squares: tuple[int, ...]) -> str:
    """Write ``king on 5`` or ``men on 1 and 3``."""
    kinds = {piece.king for piece in map(board.piece_at, squares) if piece}
    if len(squares) == 1:
        noun = "king" if True in kinds else "man"
    elif len(kinds) > 1:
        noun = "pieces"
    else:
        noun = "kings" if True in kinds else "men"
    return f"{noun} on {square_names(board, squares)}"
