import gc
import io
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from draughts_core.cli import main

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.data_too_large],
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=5000)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Keep "not slow" quick. The exhaustive tests are left out unless -m names them."""
    seen = set()
    for item in items:
        if item.get_closest_marker("mostly_slow") and item.function in seen:
            item.add_marker("slow")
        seen.add(item.function)
    if "exhaustive" not in config.option.markexpr:
        left_out = [item for item in items if item.get_closest_marker("exhaustive")]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if not item.get_closest_marker("exhaustive")]


def pytest_collection_finish():
    # On its first run Hypothesis asks the collector who holds its Random, which freezing hides.
    given(st.none())(lambda _nothing: None)()
    gc.freeze()  # or each full collection walks thousands of test items


@pytest.fixture
def archive():
    """The folder of public game files, which are no part of the project."""
    if not (folder := os.environ.get("DRAUGHTS_CORE_ARCHIVE")):
        pytest.skip("DRAUGHTS_CORE_ARCHIVE is not set")
    return Path(folder)


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Ran(status, *capsys.readouterr())

    return run
