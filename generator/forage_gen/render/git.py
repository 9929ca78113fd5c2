"""Which of the files that a build needs Git does not track. Flakes and Flox see no others."""

import os
import subprocess
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from forage_gen.kernels.reader import FILE_NAME
from forage_gen.planning import Plan


@dataclass(frozen=True)
class Untracked:
    """`ignored` are those that `git add` takes only with `-f`."""

    new: tuple[str, ...]
    ignored: tuple[str, ...]


def _git(root: Path, *arguments: str, stdin: str = "") -> set[str] | None:
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=root,
            input=os.fsencode(stdin),
            capture_output=True,
            check=False,
        )
    except OSError:
        return None
    # check-ignore exits 1 when nothing is ignored.
    return set(os.fsdecode(done.stdout).split("\0")) - {""} if done.returncode in (0, 1) else None


def users_files(plan: Plan) -> Iterator[str]:
    """The user's own files that the recipes refer to."""
    yield from (path for pin in plan.pins for path in pin.overlays)
    yield from (variant.settings.extend for variant in plan.variants if variant.settings.extend)
    for kernel in (kernel for kernel in plan.kernels if kernel.variants):
        folder, framework = Path(kernel.project.entry.path), kernel.project.build.framework
        yield from filter(None, [kernel.project.entry.upstream.arguments])
        package = folder / (framework.python_folder or "")
        for path in (*kernel.project.files, FILE_NAME):
            if not (plan.spec.root / folder / path).is_dir():
                yield (folder / path).as_posix()
        for found in (plan.spec.root / package).rglob("*"):
            if found.name.endswith(framework.suffixes) and found.name != "_ops.py":
                yield found.relative_to(plan.spec.root).as_posix()


def untracked(root: Path, paths: Collection[str]) -> Untracked | None:
    """None outside a Git repository."""
    tracked = _git(root, "ls-files", "-z", "--recurse-submodules")
    if tracked is None:
        return None
    missing = set(paths) - tracked
    ignored = _git(root, "check-ignore", "-z", "--stdin", stdin="\0".join(missing)) or set()
    return Untracked(tuple(sorted(missing - ignored)), tuple(sorted(ignored)))


def top_level(paths: Collection[str]) -> list[str]:
    return sorted({PurePosixPath(path).parts[0] for path in paths})
