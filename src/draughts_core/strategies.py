"""Hypothesis strategies for your own tests. They need the ``strategies`` extra."""

from collections.abc import Sequence

from draughts_core import (
    ENGLISH,
    Board,
    Color,
    DraughtsError,
    Move,
    Rules,
    apply,
    legal_moves,
    outcome,
    pdn,
)
from draughts_core._base.errors import as_int, from_extra, require_type
from draughts_core._core.compiled import compiled

with from_extra("draughts_core.strategies"):
    from hypothesis import strategies as st

__all__ = ["boards", "games"]

_MAX_PLIES = 2000  # Hypothesis gives up on longer examples


def boards(
    *, rules: Rules | st.SearchStrategy[Rules] = ENGLISH, reachable: bool = False
) -> st.SearchStrategy[Board]:
    """Return a strategy for boards, finished ones included.

    Some come from random play and carry its history. The others are set-ups with any number
    of men and kings, and ``reachable=True`` leaves those out.
    """
    played = _rule_sets(rules).flatmap(_played_boards)
    if reachable:
        return played
    return played | _rule_sets(rules).flatmap(_set_ups).filter(_can_be_listed)


def games(
    *, rules: Rules | st.SearchStrategy[Rules] = ENGLISH, max_plies: int = 120
) -> st.SearchStrategy[pdn.Game]:
    """Return a strategy for legal games from the start. They shrink to fewer moves."""
    max_plies = as_int("max_plies", max_plies, 0, _MAX_PLIES)

    def record(rules: Rules, choices: bytes) -> pdn.Game:
        return pdn.Game.from_moves(_play(rules, choices)[0], start=Board(rules))

    return st.builds(record, _rule_sets(rules), _choices(max_plies))


def _rule_sets(rules: Rules | st.SearchStrategy[Rules]) -> st.SearchStrategy[Rules]:
    require_type("rules", rules, Rules, st.SearchStrategy)
    return st.just(rules) if isinstance(rules, Rules) else rules


def _choices(most: int) -> st.SearchStrategy[bytes]:
    # The length is drawn first, since lists left to themselves are nearly always short.
    return st.integers(0, most).flatmap(lambda size: st.binary(min_size=size, max_size=size))


def _play(rules: Rules, choices: Sequence[int]) -> tuple[list[Move], Board]:
    moves, board = [], Board(rules)
    for choice in choices:
        if outcome(board):
            break
        legal = legal_moves(board)
        moves.append(legal[choice % len(legal)])
        board = apply(board, moves[-1])
    return moves, board


def _played_boards(rules: Rules) -> st.SearchStrategy[Board]:
    return _choices(150).map(lambda choices: _play(rules, choices)[1])


@st.composite
def _set_ups(draw: st.DrawFn, rules: Rules) -> Board:
    size = len(rules.squares)
    crowded, whites, kings = (draw(st.integers(1, 15)) for _ in range(3))
    dice = draw(st.binary(min_size=3 * size, max_size=3 * size))
    first_king_ends = compiled(rules).goal.first_king
    rarer = 8 if first_king_ends else 0
    lists: dict[str, list[str]] = {"W": [], "B": []}
    certain = draw(st.sampled_from(rules.squares))  # a board needs a piece
    for index, square in enumerate(rules.squares):
        filled, white, king = (15 - die % 16 for die in dice[3 * index : 3 * index + 3])
        if filled < crowded or square == certain:
            side = "W" if white < whites else "B"
            crowned = rules.locate(square)[0] == (0 if side == "W" else rules.height - 1)
            # Where the first king ends the game, few boards should have one.
            if not first_king_ends or square == certain:
                lists[side].append(f"K{square}" if crowned or king < kings - rarer else str(square))
            elif not crowned:
                lists[side].append(str(square))
    turn = draw(st.sampled_from(Color)).name[0]
    return Board.from_fen(f"{turn}:W{','.join(lists['W'])}:B{','.join(lists['B'])}", rules=rules)


def _can_be_listed(board: Board) -> bool:
    try:
        legal_moves(board)
    except DraughtsError:  # it has too many capture routes
        return False
    return True
