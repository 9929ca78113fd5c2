"""The repository's own matrix, its public API, its layering and its documentation."""

import ast
import json
import re
from pathlib import Path

import pytest
import yaml

import forage_gen
from kernel_builds.samples import TORCH, V4, kernel, table
from support.project import REPOSITORY, Project, matrix

PACKAGE = REPOSITORY / "generator/forage_gen"
PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def test_the_committed_output_is_current():
    assert "up to date" in Project(REPOSITORY).run("render", "--check").stdout


def test_the_six_sm120_builds():
    isas = ("avx2", "avx512", "avx512vnni", "avx512bf16", "armv8_2", "armv9")
    names = {f"pytorch-python313-cuda12_8-sm120-{isa}" for isa in isas}
    assert names < Project(REPOSITORY).variants().keys()


def test_the_hand_written_flake_has_the_matrixs_pin():
    (pin,) = forage_gen.load_plan(REPOSITORY).pins
    locked = json.loads((REPOSITORY / "flake.lock").read_text())["nodes"]["nixpkgs"]["locked"]
    assert (locked["rev"], locked["narHash"]) == (pin.rev, pin.nar_hash)
    assert pin.rev in (REPOSITORY / "flake.nix").read_text()


def test_the_public_api_is_what_its_page_lists():
    rows = re.findall(r"^\| (`.*?) \|", (REPOSITORY / "docs/api.md").read_text(), re.MULTILINE)
    listed = {name for row in rows for name in re.findall(r"`(\w+)[`(]", row)}
    results = {"Catalog", "Changes", "Combination", "Plan", "Problem"}
    assert listed | results == set(forage_gen.__all__)
    assert all(hasattr(forage_gen, name) for name in forage_gen.__all__)


def imports(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_the_engine_is_pure_and_only_the_cli_has_a_terminal():
    pure = ("forage_gen.compat", "collections.abc", "dataclasses", "re", "typing")
    for file in PACKAGE.glob("compat/*.py"):
        assert all(name in pure or name.startswith(pure[0]) for name in imports(file)), file
    users = {f.parent.name for f in PACKAGE.rglob("*.py") if {"typer", "sys"} & set(imports(f))}
    assert users == {"cli"}


def test_the_rules_page_has_every_rule_and_no_other():
    files = [f for f in PACKAGE.rglob("*.py") if f.parent.name not in ("kernels", "formats")]
    source = "".join(file.read_text() for file in files if file.name != "migrate.py")
    documented = set(re.findall(r'id="([a-z0-9-]+)"', (REPOSITORY / "docs/rules.md").read_text()))
    raised = re.findall(r'(?:error\(|warning\(|finding\(|report\(\s*\w+,)\s*"([a-z0-9-]+)"', source)
    assert len(raised) > 40
    assert set(raised) <= documented
    assert all(f'"{rule}"' in source for rule in documented)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("text", [text for page in PAGES for text in blocks(page, "yaml")])
def test_every_matrix_in_the_docs_is_valid(project, text):
    kernel(project, "cpu", name="relu", folder="kernels/relu")
    kernel(project, "rocm", V4 + TORCH + table("a", "rocm"), "attention", "kernels/attention")
    project.write("patched.nix", "").write("overlay.nix", "").write("arguments.nix", "")
    base = {} if "matrix:" in text else {"matrix": matrix(gpu_arch=["sm90", "cpu"])}
    assert project.describe(text + (yaml.safe_dump(base) if base else "")).rules() == []


def test_the_api_example_runs(project):
    (example,) = blocks(REPOSITORY / "docs/api.md", "python")
    project.describe(matrix=matrix())
    exec(example, {})
    assert Path("forage.lock").is_file()
