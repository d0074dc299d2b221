"""The promise to programs. Lines may be added to public_api.txt, but never changed or removed."""

import argparse
import doctest
import enum
import importlib.util
import inspect
import pkgutil
import re
import sys

import pytest
from helpers import DATA, ROOT, python

import draughts_core
from draughts_core.cli import _parser

MODULES = [
    "",
    ".pdn",
    ".bench",
    ".coach",
    ".svg",
    ".strategies",
    ".four_in_a_row",
    ".ml",
    ".endgames",
    ".engines",
]
#: Classes whose constructors are not public.
ONLY_RETURNED = (
    *(".Rules", ".Position", ".Tables"),
    *("bench.Report", "bench.GeneratorReport", "bench.TableResult", "bench.Failure"),
)
#: What programs, notebooks and pydantic call without naming it.
PROTOCOLS = {
    *("__str__", "__len__", "__getitem__", "__setitem__", "__enter__", "__exit__"),
    *("_repr_svg_", "_repr_html_", "__get_pydantic_core_schema__"),
}


def signature(function):
    """Annotations are left out, as the C functions have none."""
    whole = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in whole.parameters.values() if p.name != "self"]
    return str(inspect.Signature(bare))


def describe(name, value):
    if isinstance(value, enum.EnumType):
        yield from (f"{name}.{member.name} = {member.value!r}" for member in value)
    elif isinstance(value, type) and issubclass(value, Exception):
        yield f"{name}({value.__base__.__name__})"
        yield from (f"{name}.{attribute}" for attribute in inspect.get_annotations(value))
    elif callable(value) and not name.endswith(ONLY_RETURNED):
        yield name + signature(value)
    else:
        yield name
    for attribute in sorted(vars(value)) if isinstance(value, type) else ():
        if attribute in PROTOCOLS and not isinstance(value, enum.EnumType):
            yield f"{name}.{attribute}"
        elif not attribute.startswith("_") and not isinstance(getattr(value, attribute), enum.Enum):
            yield from describe(f"{name}.{attribute}", getattr(value, attribute))


def public_api():
    for suffix in MODULES:
        module = importlib.import_module("draughts_core" + suffix)
        for name in module.__all__:
            yield from describe(f"{module.__name__}.{name}", getattr(module, name))
    yield from flags_of("draughts-core", _parser())


def flags_of(name, parser):
    for action in parser._actions[1:]:
        if isinstance(action, argparse._SubParsersAction):
            for word, command in action.choices.items():
                yield from flags_of(f"{name} {word}", command)
        else:
            yield f"{name} {' '.join(action.option_strings) or action.dest.upper()}"


def test_the_public_names_signatures_and_flags_are_pinned():
    assert list(public_api()) == (DATA / "public_api.txt").read_text().splitlines()


def test_a_class_that_names_a_public_module_is_public_there():
    homes = {"draughts_core" + suffix for suffix in MODULES}
    for found in pkgutil.walk_packages(draughts_core.__path__, "draughts_core."):
        if "._kernel" in found.name or "._base" in found.name:  # these need a compiler or a system
            continue
        if found.name.endswith("._pettingzoo") and not importlib.util.find_spec("pettingzoo"):
            continue
        for name, value in vars(importlib.import_module(found.name)).items():
            if isinstance(value, type) and value.__module__ in homes and not name.startswith("_"):
                assert value.__name__ in sys.modules[value.__module__].__all__


def test_the_reference_lists_every_core_name():
    words = re.findall(r"\w+", (ROOT / "docs" / "reference.md").read_text("utf-8"))
    assert set(draughts_core.__all__) <= set(words)
    assert {suffix.removeprefix(".") for suffix in MODULES if suffix} <= set(words)


def test_importing_loads_attrs_and_nothing_else_from_outside():
    ran = python(
        "import sys, attrs; before = set(sys.modules); import draughts_core\n"
        "print(*set(sys.modules) - before)"
    )
    loaded = {name for name in ran.stdout.split() if not name.startswith("draughts_core._")}
    outside = {name for name in loaded if name.split(".")[0] not in sys.stdlib_module_names}
    assert outside == {"draughts_core"}


@pytest.mark.slow
def test_the_readmes_examples():
    examples = re.findall(r"```pycon\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    parsed = doctest.DocTestParser().get_doctest("".join(examples), {}, "README", None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(parsed) == (0, 7)
