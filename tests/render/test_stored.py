"""What an earlier release stored opens whole."""

import json
import shutil
from pathlib import Path

import pytest

from kernel_builds.samples import TORCH, kernel, table

STORED = sorted((Path(__file__).parent / "stored").iterdir())


def add_the_users_files(project):
    kernel(project, "cuda metal", TORCH + table("a", "cuda") + table("b", "metal"))
    return project.write("own.nix", "")


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: f"format {folder.name}")
def test_a_stored_matrix_and_lock_give_the_same_builds(project, folder):
    shutil.copytree(folder, project.root, dirs_exist_ok=True)
    before = json.loads((folder / "forage.lock").read_text())
    after = json.loads((add_the_users_files(project).render() / "forage.lock").read_text())
    for key in ("recipe", "pins", "kernel_hosts", "kernel_builders"):
        assert after[key] == before[key]
    for old, new in zip(before["variants"], after["variants"], strict=True):
        assert old.items() <= new.items()
