"""How a game is won."""

from typing import NamedTuple


class Goal(NamedTuple):
    """By default the side that cannot move loses."""

    #: Whether the first king wins, after which there are no moves.
    first_king: bool = False
    #: Whether whatever would lose wins instead.
    giveaway: bool = False
