"""A project that the first release rendered keeps its derivations.

A drvPath on the stand-in depends on the machine's tools, so none is stored. The release's own
rendering is stored, and the same Nix evaluates it beside a fresh one.
"""

import json
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from support import nix

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
STORED = HERE / "project"


def drv_paths(folder):
    arguments = {
        "project": nix.add_source(folder),
        "nixpkgsSrcs": {line: nix.stand_in(line) for line in ("nixos-25.05", "nixos-25.11")},
        "builder": nix.add_source(HERE.parent / "kernel_builds/builder"),
    }
    function = (HERE / "drv-paths.nix").read_text()
    return nix.evaluate(nix.Expr(f"({function}) {nix.to_nix(arguments)}"))


@cache
def released():
    return drv_paths(STORED)


def test_every_stored_variant_is_compared():
    variants = json.loads((STORED / "forage.lock").read_text())["variants"]
    assert {variant["kind"] for variant in variants} == {"torch", "companion", "kernel"}
    assert {variant["name"] for variant in variants} < {key.split(".")[1] for key in released()}


def test_a_render_over_the_release_needs_no_force_and_rebuilds_nothing(project):
    shutil.copytree(STORED, project.root, dirs_exist_ok=True)
    project.render().render("--check")
    assert drv_paths(project.root) == released()


def test_from_the_matrix_and_lock_alone_only_an_edited_build_changes(project):
    shutil.copytree(STORED, project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("nix"))
    project.describe((STORED / "matrix.yaml").read_text("utf-8").replace("[-g,", "[-g3,"))
    now = drv_paths(project.render().root)
    assert {name for name, path in released().items() if now[name] != path} == {
        "x86_64-linux.pytorch-python313-cpu-avx512",
        "x86_64-linux.pytorch-python313-cpu-avx512.shell",
        "x86_64-linux.torchvision-python313-cpu-avx512",
    }


def test_the_upgrade_rebuilds_exactly_what_diff_says(project):
    shutil.copytree(STORED, project.root, dirs_exist_ok=True)
    found = json.loads(project.run("diff", "--upgrade-recipe", "--json").stdout)
    now = drv_paths(project.render("--upgrade-recipe").root)
    changed = {key.split(".")[1] for key, path in released().items() if now[key] != path}
    assert changed - {"kernel-compiled", "kernel-pure"} == {
        item["name"] for item in found["rebuilt"]
    }
    assert found["unchanged"]


def test_recipe_1_runs_too(project):
    shutil.copytree(STORED, project.root, dirs_exist_ok=True)
    arguments = {"nixpkgsSrcs": {"nixos-25.11": nix.stand_in()}}
    outputs = nix.add_source(project.render().root).call("nix/default.nix", **arguments)
    name = "x86_64-linux.pytorch-python313-cpu-baseline"
    python = nix.build(outputs.attr(f"packages.{name}.forage.app")).out / "bin/python"
    assert nix.evaluate(outputs.attr(f"apps.{name}.program")) == str(python)
    assert subprocess.run([python, "-c", "import torch, numpy"]).returncode == 0
