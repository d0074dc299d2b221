import pytest

from draughts_core import endgames


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """English tables for three pieces. Copy it to change it."""
    path = tmp_path_factory.mktemp("tables")
    endgames.build(path, pieces=3)
    return path


@pytest.fixture(scope="session")
def tables(folder):
    return endgames.load(folder)
