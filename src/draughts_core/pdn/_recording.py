"""The tags that say how a played game began and ended."""

import contextlib
from collections.abc import Sequence

from draughts_core._api.backend import apply
from draughts_core._api.backend import outcome as outcome_of
from draughts_core._base.errors import DraughtsError
from draughts_core._core.board import Board, make_board
from draughts_core._core.move import Move
from draughts_core._core.outcome import Outcome, Termination
from draughts_core.pdn._canonical import canonical
from draughts_core.pdn._diagnostics import PdnError
from draughts_core.pdn._record import Record
from draughts_core.pdn._replay import play_line, start_board
from draughts_core.pdn._results import DECIDED, winner_of, write_result
from draughts_core.pdn._rule_tags import with_game_type, with_options
from draughts_core.pdn._settling import chosen
from draughts_core.pdn._tags import Tags
from draughts_core.pdn._validate import examine

_OTHER_GAMES = (Termination.FOUR_IN_A_ROW, Termination.GRID_FULL)
_TERMINATIONS = {ending.value: ending for ending in Termination if ending not in _OTHER_GAMES}


def record_play(
    record: Record, played: Sequence[object], start: Board | None, outcome: Outcome | None
) -> Record:
    """Check some moves, and complete their tags."""
    board = start = start or _start_in_tags(record)
    plies = play_line(start, record.mainline)
    for given in played:
        if isinstance(given, Move):
            apply(board, given)  # its text alone might be legal where the move is not
        _, board, _ = next(plies)
    record = _with_start(record, start)
    if outcome and (start.quiet_plies or start._clocks):
        # A FEN has no past, so a reader may find another end on the board.
        bare = make_board(start.rules, start._state)
        board = [bare, *(after for _, after, _ in play_line(bare, record.mainline))][-1]
    record = record._replace(tags=_with_ending(record.tags, board, outcome))
    if standard := canonical(record):
        return standard
    raise record.error(next(f for f in examine(record, strict=False) if f.is_error))


def _start_in_tags(record: Record) -> Board:
    tagged = chosen(record._replace(mainline=()))
    if tagged.choice.rules is None:
        raise record.error(tagged.doubts()[0])
    return start_board(tagged.choice.rules, record)


def _with_start(record: Record, start: Board) -> Record:
    """Keep the caller's tags where they tell the same start, and replace them elsewhere."""
    rules, tags = start.rules, record.tags
    tagged = None
    with contextlib.suppress(DraughtsError):
        tagged = start_board(rules, record).position
    if tagged != start.position:
        usual = start.position == Board(rules).position
        tags = tags.changed({"SetUp": None, "FEN": None if usual else start.fen()})
    record = chosen(record._replace(tags=tags))
    choice = record.choice
    # Without a GameType, only the usual start and its first moves tell English from the rest.
    is_told = choice.is_stated or not (choice.doubts or tags.given("FEN"))
    if choice.rules is None or choice.rules.name != rules.name or not is_told:
        record = chosen(record._replace(tags=with_game_type(tags, rules)))
    if record.choice.rules != rules:
        record = chosen(record._replace(tags=with_options(record.tags, rules)))
    if record.choice.rules != rules:
        tags = with_game_type(record.tags, rules).changed({"Variant": None})
        record = chosen(record._replace(tags=tags))
    return record


def _with_ending(tags: Tags, final: Board, outcome: Outcome | None) -> Tags:
    on_board = outcome_of(final)
    if outcome is None:
        if tags.given("Result") not in ("", "*"):
            return tags
        result = write_result(final.rules, on_board.winner) if on_board else "*"
        return tags.changed({"Result": result})
    if on_board and on_board.winner and on_board.winner is not outcome.winner:
        raise PdnError(f"the outcome is '{outcome}', but the final position says '{on_board}'")
    tags = tags.changed({"Result": write_result(final.rules, outcome.winner)})
    if recorded_outcome(tags, final) != outcome:
        tags = tags.changed({"Termination": outcome.termination.value})
    return tags


def recorded_outcome(tags: Tags, final: Board) -> Outcome | None:
    """Read how a game ended. A win on the board counts before any tag."""
    on_board, result = outcome_of(final), tags.given("Result")
    if on_board and on_board.winner:
        return on_board
    if result not in DECIDED:
        return None
    winner = winner_of(final.rules, result)
    if named := _TERMINATIONS.get(tags.given("Termination").lower()):
        with contextlib.suppress(DraughtsError):  # it may contradict the result
            return Outcome(named, winner)
    return on_board if on_board and winner is None else Outcome(Termination.UNKNOWN, winner)
