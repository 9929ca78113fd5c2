"""A user's files as Git sees them: running Git, and listing a tree less what tools leave there."""

import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

# What tools leave in a folder. Git does not carry it, so it would make the lock differ by machine.
_LITTER = re.compile(r"__pycache__|\.git|\.flox|\.direnv|\.DS_Store|.*~|\..*\.sw.|\.forage-.*")


def run_git(
    root: Path, *arguments: str, stdin: str = ""
) -> subprocess.CompletedProcess[bytes] | None:
    """The finished process, or None if there is no Git."""
    try:
        return subprocess.run(
            ["git", *arguments], cwd=root, input=os.fsencode(stdin), capture_output=True
        )
    except OSError:
        return None


def git_output(root: Path, *arguments: str, stdin: str = "") -> str | None:
    """What a command prints, less the last line end. None if it fails."""
    done = run_git(root, *arguments, stdin=stdin)
    return os.fsdecode(done.stdout).removesuffix("\n") if done and done.returncode == 0 else None


def git_paths(root: Path, *arguments: str, stdin: str = "") -> set[str] | None:
    """What a command lists under `-z`. None if it fails."""
    listed = git_output(root, *arguments, stdin=stdin)
    return None if listed is None else set(listed.split("\0")) - {""}


def may_be_in_repository(root: Path) -> bool:
    """Saves starting Git where it would find nothing."""
    folder = Path(os.path.realpath(root))
    tops = (folder, *folder.parents)
    return "GIT_DIR" in os.environ or any(os.path.lexists(top / ".git") for top in tops)


def files_below(folder: Path) -> Iterator[Path]:
    """The files in a tree, less what tools leave there. Links are listed, and not followed."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return
    for entry in entries:
        from_nix_build = entry.name.startswith("result") and entry.is_symlink()
        if from_nix_build or _LITTER.fullmatch(entry.name):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from files_below(folder / entry.name)
        else:
            yield folder / entry.name
