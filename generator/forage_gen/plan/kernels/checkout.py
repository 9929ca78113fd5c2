"""What keeps a flake from seeing a kernel that is on disk."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from forage_gen.base.problems import Problem
from forage_gen.base.worktree import git_paths, may_be_in_repository
from forage_gen.plan.kernels.model import KernelProject, kernel_error


def submodule_problems(project: KernelProject, root: Path) -> Iterator[Problem]:
    if project.entry.submodules or not may_be_in_repository(root):
        return
    files = (PurePosixPath(project.entry.path, file) for file in project.tree.files)
    folders = {folder.as_posix() for file in files for folder in file.parents} - {"."}
    for folder in sorted(folder for folder in folders if os.path.lexists(root / folder / ".git")):
        tracked = git_paths(root, "--literal-pathspecs", "ls-files", "-z", "--", folder)
        if tracked is not None and tracked <= {folder}:
            yield kernel_error(
                "kernel-in-submodule",
                detected=f"`{folder}` is a Git submodule, or a repository of its own",
                constraint="flakes and Flox see it as an empty folder",
                fix="Bring its files into this repository, as a copy or with `git subtree add`. Or "
                "write `submodules: true` in this kernel's entry, and always build with "
                "`nix build '.?submodules=1#NAME'`.",
            ).at(project.entry.location)
            return
