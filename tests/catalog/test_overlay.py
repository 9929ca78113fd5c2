"""Facts laid over the bundled ones."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from forage_gen import InputError, Minor, load_catalog
from support.project import forage_gen, matrix

INVENTED = Path(__file__).with_name("invented.yaml")


def laid_over(project, text):
    return load_catalog(project.write("catalog.yaml", text) / "catalog.yaml")


def test_an_invented_toolkit_and_sm_need_no_code(project):
    shutil.copy(INVENTED, "catalog.yaml")
    question = "what-if --torch 2.12 --cuda 14.2 --gpu Z100 --driver 710.20"
    assert forage_gen(f"{question} --catalog catalog.yaml").stdout.startswith("ok")
    assert "no such GPU" in forage_gen(question, 2).stderr
    resolved = forage_gen("resolve torch --gpu Z100 --catalog catalog.yaml").stdout
    assert resolved.split()[1:6:2] == ["2.12.1", "3.14", "14.2"]
    axes = matrix(gpu_arch="Z100", cuda="14.2")
    project.describe(catalog="catalog.yaml", nixpkgs="nixos-unstable", matrix=axes).render()
    assert project.rules() == []
    assert (
        '"15.0"'
        in (project / "nix/variants/pytorch-python313-cuda14_2-sm150-avx512.nix").read_text()
    )


def test_an_invented_cpu_level_reaches_the_recipe(project):
    project.write(
        "catalog.yaml",
        "isas: {fp16: {rank: 7, system: x86_64-linux, flags: -mavx512fp16, features: avx512_fp16}}",
    )
    project.describe(catalog="catalog.yaml", matrix=matrix(cpu_isa="fp16")).render()
    (recipe,) = (project / "nix/variants").iterdir()
    assert "-mavx512fp16" in recipe.read_text()


def test_a_correction_keeps_the_rest_of_its_row(project):
    old = load_catalog().torch[Minor(2, 10)]
    new = laid_over(project, "torch: {2.10: {python_max: 3.15, cuda_tested: {remove: 12.6}}}").torch
    assert new[Minor(2, 10)].python_max == Minor(3, 15)
    assert new[Minor(2, 10)].cuda_tested == old.cuda_tested[1:]
    assert new[Minor(2, 10)].targets == old.targets
    assert new[Minor(2, 1)] == load_catalog().torch[Minor(2, 1)]


@pytest.mark.parametrize(
    ("entry", "rule"),
    [
        ("cdua: {}", "key-unknown"),
        ("blas: {blis: {}}", "key-unknown"),
        ("cuda: {14.2: {tragets: []}}", "key-unknown"),
        ("cuda: {fourteen: {}}", "value-invalid"),
        ("cuda: {14.2: {gcc_max: new}}", "value-invalid"),
        ("cuda: {14.2: {min_driver: [1]}}", "wrong-type"),
        ("cuda: {14.2: {targets: [sm150]}}", "catalog-reference"),
        ("gpus: {Z100: {capability: sm150}}", "catalog-reference"),
        ("gpus: {'Z100 | ${x}': {capability: sm90}}", "value-invalid"),
        ("gpus: {Z100: {kind: consumer}}", "key-missing"),
        ("torch: {2.9: {cuda_tested: {add: 14.2}}}", "catalog-reference"),
        ("torch: {2.9: {python_min: 3.15}}", "value-invalid"),
        ("pins: {nixos-25.11: {torch: 2.30.0}}", "catalog-reference"),
        (f"pins: {{nixos-25.11: {{rev: {'a' * 40}}}}}", "key-missing"),
        ("isas: {avx2: {flags: ['-mavx2; true']}}", "value-invalid"),
        ("isas: {avx2: {flags: [-march=native]}}", "value-invalid"),
        ("format: 2", "catalog-too-new"),
    ],
)
def test_an_invalid_entry_is_refused_at_its_place(project, entry, rule):
    with pytest.raises(InputError) as raised:
        laid_over(project, f"# ours\n{entry}\n")
    (problem,) = raised.value.problems
    assert (problem.rule, Path(problem.file).name, problem.line) == (rule, "catalog.yaml", 2)
    before = project.describe(catalog="catalog.yaml", matrix=matrix()).snapshot()
    assert "catalog.yaml:2:" in project.run("render", status=2).stderr
    assert project.snapshot() == before


@pytest.mark.parametrize(
    ("field", "places"),
    [
        ("flags:\n    - -mavx2\n    - no\n    - [x]", [("value-invalid", 5), ("wrong-type", 6)]),
        ("flags:\n     add:\n     - -mavx2\n     - no", [("value-invalid", 6)]),
        ("env:\n     A: b\n     C:\n       ;", [("value-invalid", 6)]),
        ("env:\n     A: b\n     c:\n       d", [("value-invalid", 5)]),
        ("env:\n     A: b\n     A: c", [("key-duplicate", 5)]),
        ("env:\n     [A]: b", [("wrong-type", 4)]),
        ("env:\n    - A", [("wrong-type", 4)]),
        ("system:\n    - x", [("wrong-type", 4)]),
    ],
)
def test_an_error_inside_a_field_has_its_own_line(project, field, places):
    with pytest.raises(InputError) as raised:
        laid_over(project, f"isas:\n  avx2:\n    {field}\n")
    assert [(problem.rule, problem.line) for problem in raised.value.problems] == places


def test_two_spellings_of_one_key(project):
    with pytest.raises(InputError) as raised:
        laid_over(project, "cudnn: {9.1: {wheels: {12: 9.1,\n 012: 9.2}}}")
    assert [(p.rule, p.line) for p in raised.value.problems] == [("key-duplicate", 2)]


def test_show_has_the_sources_and_marks_what_is_overlaid(project):
    shown = forage_gen(f"catalog show torch --catalog {INVENTED}").stdout
    marked = [
        line.split(":")[0].strip(" '\"") for line in shown.splitlines() if "# overlaid" in line
    ]
    assert marked == ["2.12", "cuda_tested", "targets"]
    assert all(row["source"] for row in yaml.safe_load(shown)["torch"].values())
    document = json.loads(forage_gen(f"catalog show --catalog {INVENTED} --json").stdout)
    assert document["tables"]["cuda"]["rows"]["14.2"]["min_driver"] == "700.10"
    assert "`cuda`" in forage_gen("catalog show cdua", 2).stderr


def imported_by_render():
    command = [sys.executable, "-X", "importtime", "-m", "forage_gen", "render"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_the_validator_is_imported_only_for_facts_that_are_not_bundled(project):
    project.describe(matrix=matrix())
    assert imported_by_render() & {"cattrs", "forage_gen.compat.further_facts"} == set()
    # Now there is a lock, with a pin to check.
    assert "cattrs" in imported_by_render()


def test_rendering_imports_no_database_server_or_network_code(project):
    shutil.copy(INVENTED, "catalog.yaml")
    project.describe(catalog="catalog.yaml", matrix=matrix())
    loaded = imported_by_render()
    assert "jinja2" in loaded
    heavy = {
        "sqlalchemy",
        "psycopg",
        "fastapi",
        "uvicorn",
        "pydantic",
        "requests",
        "socket",
        "rich",
    }
    assert loaded & heavy == set()
