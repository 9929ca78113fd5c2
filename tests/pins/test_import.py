"""Turning a hand-written tree into a matrix."""

import json
import shlex
from itertools import product

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.project import REPOSITORY, Project, forage_gen

NAMES = REPOSITORY.parent / "shared/cases/handwritten-names.txt"
REV = "0123456789abcdef0123456789abcdef01234567"
GOOD = "pytorch-python313-cuda12_8-sm90-avx2"
RECIPE = """
    { pkgs ? import <nixpkgs> { } }:
    let
      pinned = import (fetchTarball "https://github.com/NixOS/nixpkgs/archive/%s.tar.gz") { };
      # gpuTargets = [ "7.5" ];
      sm = "%s";
    in
    (pinned.python313Packages.torch.override {
      cudaSupport = true;
      gpuTargets = [ sm ];
    }).overrideAttrs (old: { %s })
"""
SPACE = [
    f"{package}-python{python}-{device}-{isa}"
    for package, python, device, isa in product(
        ["pytorch"],
        ["312", "313"],
        ["cpu", "cuda12_6-sm86", "cuda12_8-sm86", "cuda12_8-sm120", "cuda12_2-sm80_sm90"],
        ["avx2", "avx512", "armv8_2"],
    )
] + ["pytorch-python313-darwin-mps"]


def tree(project, names, text=""):
    for name in names:
        project.write(f".flox/pkgs/{name}.nix", text)
    return project


def imported(status=0):
    return json.loads(forage_gen("import .flox/pkgs --json", status).stdout)


def rules(found):
    return [problem["rule"] for problem in found["problems"]]


@pytest.mark.needs_shared
@pytest.mark.skipif(not NAMES.exists(), reason="the names are not beside the checkout")
def test_a_real_trees_names(project):
    names = NAMES.read_text().split()
    tree(project, names)
    assert rules(imported()) == []
    assert len((project / "matrix.yaml").read_text().splitlines()) < 40
    assert sorted(project.variants()) == sorted(names)


@pytest.mark.slow
@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=HealthCheck,
)
@given(st.sets(st.sampled_from(SPACE), min_size=1), st.booleans(), st.data())
def test_any_tree_gives_exactly_its_names(tmp_path_factory, torches, with_torch, data):
    names = set(torches) if with_torch else {min(torches).replace("pytorch", "torchaudio")}
    for package in ("torchvision", "xformers"):
        hosts = data.draw(st.sets(st.sampled_from(sorted(torches))))
        names |= {name.replace("pytorch", package) for name in hosts}
    project = tree(Project(tmp_path_factory.mktemp("tree")), names)
    project.run("import")
    assert {n for n, v in project.variants().items() if v.get("published", True)} == names


@pytest.mark.parametrize(
    "names",
    [
        ["pytorch-py313-sm120-avx512-cu128", "pytorch-py313-cpu-avx2"],
        ["torch-cp312-cu126-sm86-avx2", "torch-cp313-cu126-sm86-avx2"],
        [GOOD, f"{GOOD}-mkl"],
    ],
)
def test_other_forms_of_name(project, names):
    tree(project, names)
    imported()
    assert sorted(project.variants()) == sorted(names)


@pytest.mark.parametrize(
    ("name", "rule", "words"),
    [
        ("pytorch-python313-cuda12_4-sm120-avx2", "import-impossible", "from CUDA 12.8 on"),
        ("pytorch-python313-cuda12_8-sm90-avx2-cu129", "import-inexpressible", "two values"),
        ("flash-attn-python313-cpu-avx2", "import-impossible", "only for GPUs with CUDA"),
        ("vllm-python313-cuda12_8-all-avx2", "import-inexpressible", "`gpu_arch`"),
        ("hello", "import-inexpressible", "not that of torch"),
    ],
)
def test_what_is_left_out_is_named(project, name, rule, words):
    tree(project, [GOOD, name])
    (problem,) = imported()["problems"]
    assert (problem["rule"], problem["file"]) == (rule, f".flox/pkgs/{name}.nix")
    assert words in problem["constraint"]
    assert list(project.variants()) == [GOOD]


def test_the_text_is_held_against_the_name(project):
    tree(project, [GOOD], RECIPE % (REV, "8.9", "patches = [ ./fix.patch ];"))
    found = imported()
    assert rules(found) == ["import-not-carried", "import-contradiction"]
    assert found["recipes"][0]["not_carried"] == ["sets `patches`"]
    assert "sm89, not sm90" in found["problems"][1]["constraint"]


def test_the_stock_blas_is_no_loss_and_changes_no_name(project):
    name = "pytorch-python313-cpu-avx512"
    text = """
        pkgs.python313Packages.torch.overrideAttrs (old: {
          buildInputs = old.buildInputs ++ [ pkgs.%s ];
          preConfigure = ''
            export BLAS=%s
          '';
        })
    """
    tree(project, [name], text % ("openblas", "OpenBLAS"))
    assert rules(imported()) == []
    assert project.variants()[name]["blas"] == "openblas-avx512"
    (project / "matrix.yaml").unlink()
    tree(project, [name], text % ("blis", "BLIS"))
    assert imported()["recipes"][0]["not_carried"] == ["sets `buildInputs`", "exports `BLAS`"]


def test_each_loss_is_named_once(project):
    described = 'meta.description = "Fast"; postPatch = "true";'
    tree(project, [GOOD], RECIPE % (REV, "9.0", described))
    tree(project, [GOOD.replace("avx2", "avx")], RECIPE % (REV, "9.0", f"{described} doCheck = 1;"))
    said = forage_gen("import").stderr
    assert [said.count(f"`{key}`") for key in ("description", "postPatch", "doCheck")] == [1, 1, 1]
    assert "sets `postPatch`, sets `doCheck` (in 1)" in said


def test_recipes_with_one_problem_share_a_message(project):
    impossible = [f"pytorch-python313-cuda12_4-sm120-{isa}" for isa in ("avx2", "avx512")]
    tree(project, [GOOD, *impossible])
    said = forage_gen("import").stderr
    assert said.count("[import-impossible]") == 1
    assert all(f"{name}.nix" in said for name in impossible)


def test_a_pin_comes_with_its_command(project):
    tree(project, [GOOD], RECIPE % (REV, "9.0", ""))
    (pin,) = imported()["pins"]
    words = shlex.split(pin["command"])
    assert words[:5] == ["forage-gen", "pin", "add", pin["name"], f"github:NixOS/nixpkgs/{REV}"]


def test_no_recipe_changes_until_it_is_handed_over(project):
    before = tree(project, [GOOD, "hello"], "# mine\n").snapshot()
    assert "forage-gen render --force" in forage_gen("import").stdout
    project.run("render", status=1)
    assert {k: v for k, v in project.snapshot().items() if k != "matrix.yaml"} == before
    project.render("--force")
    assert "nix/variants" in (project / f".flox/pkgs/{GOOD}.nix").read_text()
    assert (project / ".flox/pkgs/hello.nix").read_text() == "# mine\n"


def test_a_matrix_is_never_replaced(project):
    tree(project, [GOOD]).write("matrix.yaml", "# mine\n")
    assert rules(imported(1)) == ["file-not-ours"]
    assert "[file-not-ours]" in forage_gen("import --pin", 1).stderr
    assert "sm90" in forage_gen("import -o -").stdout
    assert (project / "matrix.yaml").read_text() == "# mine\n"


def test_nothing_to_import(project):
    assert rules(imported(2)) == ["import-empty"]
    tree(project, ["hello"])
    assert rules(imported(1))[-1] == "import-empty"
    assert not (project / "matrix.yaml").exists()
