"""The repository's own matrix, and its layering."""

import json
import shutil
import subprocess

import pytest

import forage_gen
from support.project import REPOSITORY, Project


@pytest.mark.slow
def test_the_committed_output_is_current():
    assert "up to date" in Project(REPOSITORY).run("render", "--check").stdout


@pytest.mark.slow
def test_the_six_sm120_builds():
    isas = ("avx2", "avx512", "avx512vnni", "avx512bf16", "armv8_2", "armv9")
    names = {f"pytorch-python313-cuda12_8-sm120-{isa}" for isa in isas}
    assert names < Project(REPOSITORY).variants().keys()


@pytest.mark.slow
def test_the_hand_written_flake_has_the_matrixs_pin():
    (pin,) = forage_gen.load_plan(REPOSITORY).pins
    locked = json.loads((REPOSITORY / "flake.lock").read_text())["nodes"]["nixpkgs"]["locked"]
    assert (locked["rev"], locked["narHash"]) == (pin.rev, pin.nar_hash)
    assert pin.rev in (REPOSITORY / "flake.nix").read_text()


@pytest.mark.slow
def test_statix_finds_nothing_in_the_generated_nix(project):
    if not shutil.which("statix"):
        pytest.skip("statix is not installed")
    released = REPOSITORY / "tests/released/project"
    shutil.copytree(released, project.root, dirs_exist_ok=True)
    for path in (project.render().root, project / ".flox", REPOSITORY / "nix"):
        found = subprocess.run(["statix", "check", "-u", path], capture_output=True, text=True)
        assert (found.returncode, found.stdout) == (0, "")
