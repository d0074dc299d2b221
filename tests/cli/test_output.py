"""How CSV and JSON are written."""

import os
import subprocess

import pytest
from helpers import COMMAND, posix_only

IVANOV = "\u0418\u0432\u0430\u043d\u043e\u0432"


def game(result="*", note="", **tags):
    head = "".join(f'[{name} "{value}"]\n' for name, value in tags.items())
    return f"{head}1. 11-15 {note} 23-19 {result}\n\n"


def print_csv(tmp_path, encoding, stdout):
    file = tmp_path / "a.pdn"
    file.write_text(game(White=IVANOV, Black="=\u00e9()"), encoding="utf-8")
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    words = [*COMMAND, "find", file, "--csv"]
    return subprocess.run(words, env=environment, stdout=stdout, check=True).stdout


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_redirected_csv_is_utf8_with_a_mark(tmp_path, encoding):
    text = print_csv(tmp_path, encoding, subprocess.PIPE).decode()
    assert text.startswith("\ufefffile,")
    assert f",{IVANOV},'=\u00e9()," in text


@posix_only
def test_csv_on_a_terminal_has_its_encoding_and_no_mark(tmp_path):
    ours, theirs = os.openpty()
    with os.fdopen(ours, "rb", 0) as screen, os.fdopen(theirs, "wb", 0) as terminal:
        print_csv(tmp_path, "cp1251", terminal)
        shown = b""
        while shown.count(b"\n") < 2:
            shown += screen.read(4096)
    assert shown.startswith(b"file,")
    assert IVANOV.encode("cp1251") in shown
