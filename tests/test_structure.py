"""The source keeps to the layers and the habits that docs/architecture.md describes."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

from support.project import PACKAGE

# Each imports only those before it.
LAYERS = (
    *("version", "base", "compat", "catalog", "backends", "kernels", "machines", "matrix"),
    *("plan", "project", "cli", "api", "__init__", "__main__"),
)
TREES = {
    ".".join(file.relative_to(PACKAGE).with_suffix("").parts): ast.parse(file.read_text())
    for file in PACKAGE.rglob("*.py")
}


def imported(tree):
    """Every module that it names: at the top, in a function, or only for type checking."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner.removeprefix("forage_gen.") in TREES else node.module


def own_imports(module):
    names = (name for name in imported(TREES[module]) if name.split(".")[0] == "forage_gen")
    return {name.partition(".")[2] or "__init__" for name in names}


def layer(module):
    return LAYERS.index(module.split(".")[0])


def test_a_layer_imports_only_those_before_it():
    assert {module.split(".")[0] for module in TREES} <= set(LAYERS)
    upward = [(m, other) for m in TREES for other in own_imports(m) if layer(other) > layer(m)]
    assert upward == []


def test_no_modules_import_each_other():
    assert len(list(TopologicalSorter({m: own_imports(m) for m in TREES}).static_order())) > 100


def test_only_the_cli_prints_or_exits():
    for module, tree in TREES.items():
        if not module.startswith("cli."):
            assert not any(name.startswith(("typer", "rich")) for name in imported(tree)), module
            text = ast.unparse(tree)
            assert not any(f"sys.{name}" in text for name in ("stdout", "stderr", "exit")), module


def test_a_type_name_has_one_meaning():
    places = defaultdict(list)
    for module, tree in TREES.items():
        for node in tree.body:
            names = [node.name] if isinstance(node, ast.ClassDef) else []
            names += [getattr(target, "id", "") for target in getattr(node, "targets", ())]
            for name in (name.lstrip("_") for name in names):
                if name[:1].isupper() and not name.isupper():
                    places[name].append(module)
    assert len(places) > 100
    assert {name: found for name, found in places.items() if len(found) > 1} == {}


@pytest.mark.parametrize("module", ["gpu", "cpu", "ceilings", "prebuilt", "rocm_pin"])
def test_no_rule_about_hardware_reads_the_python(module):
    """The planner judges the hardware once for all Pythons."""
    assert "build.python" not in (PACKAGE / f"compat/rules/{module}.py").read_text()
