"""The conformance check: many positions, each to a small depth."""

import contextlib
from collections.abc import Iterable, Sequence

from draughts_core._api.perft import perft
from draughts_core._base.errors import require_type
from draughts_core._core.rules import Rules
from draughts_core._core.variants import ENGLISH
from draughts_core.bench._counters import CounterError, CountFunction, ask, require_function
from draughts_core.bench._diagnosis import diagnose
from draughts_core.bench._find_bug import Bug
from draughts_core.bench._probes.king_runs import without_runs
from draughts_core.bench._probes.selection import selection
from draughts_core.bench._probes.setups import Probe


def check(counter: CountFunction, *, rules: Rules = ENGLISH) -> Bug | None:
    """Run the whole conformance check, and return the first fault or None.

    ``counter(fen, depth)`` is the generator's perft. The fault's position is shrunk until no
    piece can go. If the counter raises or returns no count, this raises :class:`CounterError`.
    """
    require_function(counter)
    require_type("rules", rules, Rules)
    ours = selection(rules)
    return first_fault(counter, ours.probes) or first_fault(
        counter, readable(counter, ours.with_runs)
    )


def readable(counter: CountFunction, with_runs: Sequence[Probe]) -> Sequence[Probe]:
    """Return the probes, or none if a counter ignores or refuses the runs at the end of a FEN."""
    for board, depth, _ in with_runs[:1]:
        with contextlib.suppress(CounterError):
            if ask(counter, board.fen(), depth) != perft(without_runs(board), depth):
                return with_runs
    return ()


def first_fault(counter: CountFunction, probes: Iterable[Probe]) -> Bug | None:
    """Put the probes to a counter until it gets one wrong."""
    for board, depth, leaves in probes:
        if (found := ask(counter, board.fen(), depth)) != leaves:
            return diagnose(counter, board, depth, found)
    return None
