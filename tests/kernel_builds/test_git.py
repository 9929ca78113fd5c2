"""Kernels in a Git repository: what it ignores, and its submodules."""

from pathlib import Path

import pytest

from changes.helpers import commit, git
from kernel_builds.samples import kernel
from support import nix
from support.project import pin_of

pytestmark = pytest.mark.slow

NAME = "kernel-demo-torch-cpu"
LISTS_A_FOLDER = '[torch]\nsrc = ["data"]\n'


def shipped(target):
    source = nix.evaluate(target, "p: p.src")
    return {path.name for path in Path(source).rglob("*") if path.is_file()}


def test_what_git_ignores_enters_no_kernel(project):
    kernel(project, "cpu").write("demo/data/kept.h", "")
    project.write("demo/build.toml", (project / "demo/build.toml").read_text() + LISTS_A_FOLDER)
    project.write(".gitignore", "local*\n").write("demo/torch-ext/demo/local_kept.py", "")
    commit(project.describe(kernels="demo", **pin_of(nix.stand_in())).render().root)
    git(project.root, "add", "-f", "demo/torch-ext/demo/local_kept.py")
    project.render()

    for path in ("torch-ext/demo/local.py", "torch-ext/demo/local_old/a.py", "data/local.h"):
        project.write(f"demo/{path}", "def broken(")
    (project / "demo/torch-ext/demo/local_link").symlink_to(project.root.parent)
    assert project.render("--check").problems() == []
    assert "add -f" not in project.run("render").stderr
    files = {"__init__.py", "kept.h", "local_kept.py"}
    in_git = f"git+file://{project.root}#{NAME}"
    assert shipped(project.flake(NAME)) == shipped(in_git) == files

    git(project.write("demo/torch-ext/demo/new.py", "").root, "add", "demo")
    assert shipped(in_git) == {*files, "new.py"}


def test_a_kernel_that_is_ignored_as_a_whole_is_still_told_of(project):
    commit(project.write(".gitignore", "demo\n").root)
    advice = kernel(project, "cpu").describe(kernels="demo").run("render").stderr
    assert "add -f demo/build.toml demo/torch-ext/demo/__init__.py" in advice


@pytest.mark.parametrize("inner", ["vendor", "vendor/demo", "vendor/demo/torch-ext"])
def test_a_submodule_is_refused_unless_the_user_builds_with_submodules(project, inner):
    kernel(project, "cpu", folder="vendor/demo").describe(kernels="vendor/demo")
    commit(project / inner)
    assert project.rules() == []
    commit(project.root)
    (problem,) = project.problems(2)
    assert (problem["rule"], problem["detected"].split("`")[1]) == ("kernel-in-submodule", inner)
    assert project.describe(kernels=[{"path": "vendor/demo", "submodules": True}]).rules() == []
