"""Imports point one way, as docs/architecture.md says."""

import ast
import graphlib
import re

from helpers import ROOT

PACKAGE = ROOT / "src" / "draughts_core"

#: Each may import from itself and from those before it. The empty name is the package's root.
LAYERS = [
    *("_base", "_core", "_kernel", "_api", "", "svg", "pdn", "_live_game", "four_in_a_row"),
    *("endgames", "coach", "engines", "ml", "bench", "strategies", "cli", "__main__"),
]
FOR_NOTEBOOKS = {("_core.board", "svg")}


def name_of(file):
    return (
        ".".join(file.relative_to(PACKAGE).with_suffix("").parts)
        .removesuffix("__init__")
        .strip(".")
    )


FILES = {name_of(file): file for file in PACKAGE.rglob("*.py")}


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for name in names:
            if name.startswith("draughts_core."):
                inner = name.removeprefix("draughts_core.")
                yield inner if inner in FILES else inner.rpartition(".")[0]


IMPORTS = {(name, other) for name, file in FILES.items() for other in imported_by(file)}
# The root names the other modules for type checkers alone.
IMPORTS -= {("", name) for name in FILES if not name.startswith(("_base", "_core", "_api"))}


def layer_of(name):
    return LAYERS.index(
        max((layer for layer in LAYERS if f"{name}.".startswith(f"{layer}.")), key=len)
    )


def test_no_module_imports_from_a_higher_layer():
    assert {(a, b) for a, b in IMPORTS if layer_of(b) > layer_of(a)} == FOR_NOTEBOOKS


def test_there_is_no_circle():
    order = graphlib.TopologicalSorter()
    for name, other in IMPORTS - FOR_NOTEBOOKS:
        order.add(name, other)
    names = list(order.static_order())  # this raises at a circle
    assert names.index("_base.errors") < names.index("_api.backend") < names.index("cli")


def test_other_features_keep_out_of_the_pdn_parser():
    private = {b for a, b in IMPORTS if b.startswith("pdn.") and not a.startswith("pdn")}
    assert private
    assert not private & {"pdn._grammar", "pdn._lexer", "pdn._parser", "pdn._reader", "pdn._record"}


def test_only_the_bindings_know_of_python():
    for file in PACKAGE.glob("_kernel/**/*.[ch]"):
        included = re.findall(r'#include [<"](?:\.\./)*([\w.]+)[/>]', file.read_text("utf-8"))
        barred = {"engine": {"perft", "python", "Python.h"}, "python": set()}
        assert not set(included) & barred.get(file.parent.name, {"python", "Python.h"}), file


def test_the_commands_use_few_private_names_of_the_features():
    features = tuple(f"draughts_core.{layer}" for layer in LAYERS[LAYERS.index("svg") : -2])
    private = {
        (node.module, alias.name)
        for file in PACKAGE.glob("cli/*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith(features)
        for alias in node.names
        if "._" in f"{node.module}.{alias.name}"
    }
    assert 0 < len(private) < 25, sorted(private)


def test_the_pdn_format_knows_nothing_of_what_stands_on_it():
    on_top = {(a, b) for a, b in IMPORTS if b.startswith("pdn._archive") and a.startswith("pdn.")}
    assert on_top
    assert all(a.startswith("pdn._archive") for a, _ in on_top)
