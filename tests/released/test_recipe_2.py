"""A project that was rendered at recipe 2 keeps its names and derivations."""

import json
import shutil
from pathlib import Path

import pytest

from support import nix

pytestmark = pytest.mark.slow

STORED = Path(__file__).with_name("project2")
DRV_PATHS = """
outputs: builtins.mapAttrs (_: builtins.mapAttrs (_: builtins.mapAttrs (_: p: [
  p.drvPath
  (p.tests.verify.drvPath or null)
]))) { inherit (outputs) packages devShells; }
"""


def drv_paths(folder):
    sources = {line: nix.stand_in(line) for line in ("nixos-25.11", "nixos-unstable")}
    outputs = nix.add_source(folder).call("nix/default.nix", nixpkgsSrcs=sources)
    return nix.evaluate(outputs, DRV_PATHS)


@pytest.mark.parametrize("left_out", ["nothing", "nix"])
def test_a_render_needs_no_force_and_rebuilds_nothing(project, left_out):
    lock = json.loads((STORED / "forage.lock").read_text())
    kinds = {"torch", "companion", "package", "environment", "image", "kernel"}
    assert (lock["recipe"], {variant["kind"] for variant in lock["variants"]}) == (2, kinds)
    ignore = shutil.ignore_patterns(left_out)
    shutil.copytree(STORED, project.root, dirs_exist_ok=True, ignore=ignore)
    assert json.loads(project.run("diff", "--json").stdout)["rebuilt"] == []
    released = drv_paths(STORED)
    names = {name for packages in released["packages"].values() for name in packages}
    assert {variant["name"] for variant in lock["variants"]} <= names
    assert drv_paths(project.render().root) == released
