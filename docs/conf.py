"""Sphinx settings, and the directive that draws the manual's diagrams with the library."""

import importlib
import inspect
import os
import pkgutil
import re
import sys
from pathlib import Path
from typing import ClassVar

from docutils import nodes
from docutils.parsers.rst import Directive, directives
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.ext.napoleon import Config, GoogleDocstring
from sphinx.util import logging

# The reference needs the annotations of the Python functions. The examples run sooner in C.
if "doctest" not in sys.argv:
    os.environ["DRAUGHTS_CORE_BACKEND"] = "python"

import draughts_core as dc
from draughts_core import svg
from draughts_core._core.rules import rules_from_text

project = "draughts_core"
release = dc.__version__
copyright = "The draughts_core developers"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.doctest"]
html_theme = "furo"
html_extra_path = ["board.svg", "site.png"]  # the page on PyPI shows them from here
html_title = f"draughts_core {release}"
myst_heading_anchors = 3
autodoc_member_order = "bysource"
autodoc_default_options = {"members": True}
python_use_unqualified_type_names = True
suppress_warnings = ["ref.python"]  # four in a row has a Board too
toc_object_entries_show_parents = "hide"


class Diagram(Directive):
    """A FEN or ``start`` as a picture, after an optional move. The content is the caption."""

    required_arguments = 1
    has_content = True
    option_spec: ClassVar = {"rules": directives.unchanged, "move": directives.unchanged}

    def run(self) -> list[nodes.Node]:
        rules = rules_from_text(self.options.get("rules", "english"))
        fen = self.arguments[0]
        board = dc.Board(rules) if fen == "start" else dc.Board.from_fen(fen, rules=rules)
        move = dc.parse_move(board, self.options["move"]) if "move" in self.options else None
        shown = dc.apply(board, move) if move else board
        picture = svg.render(shown, size=300, numbers=True, last_move=move)
        caption = nodes.caption(text=" ".join(self.content))
        style = "display: inline-block; width: 300px; margin: 0 1em 0 0; vertical-align: top"
        return [
            nodes.raw(text=f'<div style="{style}">', format="html"),
            nodes.figure("", nodes.raw(text=picture, format="html"), caption),
            nodes.raw(text="</div>", format="html"),
        ]


def run_examples(_app: Sphinx, _name: str, source: list[str]) -> None:
    """Make every console example a doctest. The pages stay plain Markdown."""
    source[0] = source[0].replace("```pycon", "```{doctest}")


def show_real_modules(app: Sphinx) -> None:
    """Public classes name their public module, but the comments of enums' members are elsewhere."""
    if app.builder.name == "doctest":
        return
    for found in pkgutil.walk_packages(dc.__path__, "draughts_core."):
        module = importlib.import_module(found.name) if "_kernel" not in found.name else dc
        for name, value in vars(module).items():
            if isinstance(value, type) and f"\nclass {name}" in inspect.getsource(module):
                value.__module__ = module.__name__


def list_attributes(
    _app: Sphinx, what: str, name: str, value: object, _options: object, lines: list[str]
) -> None:
    """Give each attribute an entry. Napoleon's own hook would take "A draw: ..." for a type."""
    if "Attributes:" in lines:
        lines[:] = GoogleDocstring(lines, Config(), None, what, name, value).lines()


def skip_tuple_fields(
    _app: Sphinx, _what: str, _name: str, value: object, *_: object
) -> bool | None:
    """A named tuple's fields are in its ``Attributes:`` already."""
    return str(getattr(value, "__doc__", "")).startswith("Alias for field") or None


def require_every_name(app: Sphinx, environment: BuildEnvironment) -> None:
    """Warn, which fails the build, if the reference lacks a name that the tests pin."""
    if app.builder.name == "doctest":
        return
    pinned = Path(app.srcdir).parent / "tests" / "data" / "public_api.txt"
    names = re.findall(r"^draughts_core[\w.]+", pinned.read_text("utf-8"), re.MULTILINE)
    documented = environment.domains["py"].objects
    if missing := [name for name in names if name not in documented and "._" not in name]:
        logging.getLogger(__name__).warning("the reference lacks %s", ", ".join(missing))


def setup(app: Sphinx) -> None:
    app.add_directive("diagram", Diagram)
    app.connect("source-read", run_examples)
    app.connect("autodoc-process-docstring", list_attributes)
    app.connect("autodoc-skip-member", skip_tuple_fields)
    app.connect("env-check-consistency", require_every_name)
    app.connect("builder-inited", show_real_modules)
