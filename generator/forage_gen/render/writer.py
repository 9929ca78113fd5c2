"""Carrying out a render."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from forage_gen.compat.problems import Location, Problem, error
from forage_gen.errors import ForageError
from forage_gen.files import write_atomic
from forage_gen.lock import LOCK_FILE
from forage_gen.render.changes import Changes


def _cannot_write(path: Path, reason: str, fix: str) -> Problem:
    return error(
        "file-unwritable", "render", detected="cannot write here", constraint=reason, fix=fix
    ).at(Location(str(path)))


def _obstacles(root: Path, path: str) -> Iterator[Problem]:
    """What would stop the render halfway, and what not even --force may destroy."""
    target = root / path
    if os.path.isdir(target) and not os.path.islink(target):
        yield _cannot_write(target, "a folder is in the way", "Move it elsewhere.")
    folder = next(parent for parent in target.parents if os.path.lexists(parent))
    if not os.path.isdir(folder):
        yield _cannot_write(folder, "a file stands where a folder must be", "Move it elsewhere.")
    elif not os.access(folder, os.W_OK | os.X_OK):
        yield _cannot_write(folder, "the folder is read-only", "Check its permissions.")


def apply_changes(changes: Changes, force: bool = False) -> None:
    """Write and remove the files. Raises ForageError, having done nothing, on any conflict."""
    root = changes.root
    problems = [p for path in (*changes.remove, *changes.write) for p in _obstacles(root, path)]
    problems += () if force else changes.conflicts
    if problems:
        raise ForageError(dict.fromkeys(problems))
    target = root
    try:
        for path in changes.remove:
            target = root / path
            target.unlink()
            for folder in Path(path).parents[:-1]:
                with suppress(OSError):
                    (root / folder).rmdir()
        for path, text in changes.write.items():
            target = root / path
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.is_symlink() and path != LOCK_FILE:
                target.unlink()
            write_atomic(target, text.encode())
    except OSError as failure:
        problem = _cannot_write(target, str(failure.strerror), "Fix that, and render again.")
        raise ForageError([problem]) from failure
