from unittest.mock import Mock

import pytest

from draughts_core.bench import _check_counts


@pytest.fixture
def clock(monkeypatch):
    """A clock for the counts of functions, which moves only when a test moves it."""
    clock = Mock(now=0.0)
    clock.perf_counter = lambda: clock.now
    monkeypatch.setattr(_check_counts, "time", clock)
    return clock
