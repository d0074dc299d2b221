"""help() says what the attributes of each public class are."""

import importlib
import inspect
import pydoc
import re

import pytest

import draughts_core as dc

MODULES = [dc, *(importlib.import_module(f"draughts_core.{name}") for name in (*dc._MODULES, "ml"))]
PUBLIC = [getattr(module, name) for module in MODULES for name in module.__all__]


def help_of(value):
    return pydoc.render_doc(value, renderer=pydoc.plaintext)


@pytest.mark.parametrize("cls", [value for value in PUBLIC if isinstance(value, type)])
def test_each_attribute_is_explained_once(cls):
    text = help_of(cls)
    assert cls.__doc__.splitlines()[0] in text
    paragraph = re.split(r"\n \| *\n", text.partition("Attributes:")[2])[0]
    listed = re.findall(r"^ \|      (\w+): \S", paragraph, re.MULTILINE)
    assert listed == [name for name in inspect.get_annotations(cls) if not name.startswith("_")]


def test_the_help_of_a_move():
    for value in (dc.Move, dc.Move([11, 15])):
        assert "captured: The squares of the pieces that it takes, in order." in help_of(value)
    assert dc.Move.__doc__.startswith("One whole turn")
