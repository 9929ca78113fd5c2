"""Finding the files that Git does not track, which flakes and Flox cannot see."""

from collections.abc import Collection, Iterator
from pathlib import Path

from forage_gen.base.worktree import git_paths, may_be_in_repository
from forage_gen.plan.planner import Plan
from forage_gen.project.render.lock import own_sources


def users_files(plan: Plan) -> Iterator[str]:
    """The user's own files that the recipes refer to."""
    for files in own_sources(plan).values():
        yield from (path for path in files if not path.startswith("../"))
    if plan.kernels:
        from forage_gen.project.render.kernel_lock import kernel_files

        yield from kernel_files(plan)


def untracked(root: Path, paths: Collection[str]) -> tuple[set[str], set[str]] | None:
    """The paths that Git does not track: the new, and the ignored. None outside a repository."""
    if not may_be_in_repository(root):
        return None
    tracked = git_paths(root, "ls-files", "-z", "--recurse-submodules")
    if tracked is None:
        return None
    missing = set(paths) - tracked
    if not missing:
        return set(), set()
    # check-ignore fails when nothing is ignored.
    ignored = git_paths(root, "check-ignore", "-z", "--stdin", stdin="\0".join(missing)) or set()
    return missing - ignored, ignored
