"""The page on PyPI leads to the manual of whichever repository the release is made in."""

import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from helpers import ROOT

REPOSITORY, MANUAL = "https://example.org/club/game", "https://club.example.org/game/"


@pytest.fixture
def fill(tmp_path):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    for name in ("README.md", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    if "[project.urls]" in (ROOT / "pyproject.toml").read_text("utf-8"):
        pytest.skip("this is a release, which has its addresses")

    def run(manual=MANUAL):
        tool = [sys.executable, ROOT / "tools" / "fill_addresses.py"]
        words = [*tool, "--repository", REPOSITORY, "--manual", manual]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_every_link_leads_into_the_manual(fill, tmp_path):
    assert fill().returncode == 0
    links = re.findall(r"\]\(([^)]+)\)", (tmp_path / "README.md").read_text("utf-8"))
    assert {f"{MANUAL}board.svg", f"{MANUAL}pdn.html"} < set(links)
    assert all(link.startswith("https://") and ".md" not in link for link in links)
    assert tomllib.loads((tmp_path / "pyproject.toml").read_text("utf-8"))["project"]["urls"] == {
        "Documentation": MANUAL,
        "Source": REPOSITORY,
        "Issues": f"{REPOSITORY}/issues",
    }


def test_only_what_is_published_installs_by_name(fill, tmp_path):
    def pages():
        files = (tmp_path / "README.md", *(tmp_path / "docs").glob("*.md"))
        return {file.name: file.read_text("utf-8") for file in files}

    by_name = r'install[ ("]+draughts-core'
    for name, page in pages().items():
        assert not re.search(by_name, re.sub(r"(?s)<!--.*?-->", "", page)), name
    assert fill().returncode == 0
    published = pages()
    assert "\npip install draughts-core\n" in published["README.md"]
    assert "\npip install draughts-core\n" in published["getting-started.md"]
    assert '\npip install "draughts-core[ml]"\n' in published["ml.md"]
    assert "micropip.install" in published["getting-started.md"]
    assert not [name for name, page in published.items() if re.search("<!--|clone\n", page)]


def test_a_dead_link_or_a_missing_address_stops_the_release(fill, tmp_path):
    ran = fill("null")
    assert ran.returncode and "'null' is no web address" in ran.stderr
    (tmp_path / "docs" / "pdn.md").unlink()
    ran = fill()
    assert ran.returncode and "links to docs/pdn.md" in ran.stderr
