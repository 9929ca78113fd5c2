"""Carrying out a render."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from forage_gen.base.atomic import create_folder, discard, is_temporary, replace_file, write_atomic
from forage_gen.base.files import is_inside, unwritable
from forage_gen.base.problems import ForageError, Location, Problem, error
from forage_gen.project.lock import LOCK_FILE
from forage_gen.project.render.changes import JOURNAL_FILE, Changes, read_journal, write_journal


@contextmanager
def exclusive(root: Path) -> Iterator[None]:
    """Wait until no other render is at work in this folder, and keep others waiting."""
    with ExitStack() as stack:
        # Windows and some network file systems have no such lock. Files are still written whole.
        with suppress(ImportError, OSError):
            import fcntl

            descriptor = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def _folders(*groups: Collection[str]) -> list[str]:
    return sorted({path.rpartition("/")[0] for paths in groups for path in paths})


def _by_folder(root: Path, files: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """The files but the lock, parents last: Flox's env.json marks its environment as whole.

    A new folder has all that is below it.
    """

    @cache
    def outermost_new(folder: str) -> str:
        parent = folder.rpartition("/")[0]
        return folder if not parent or os.path.lexists(root / parent) else outermost_new(parent)

    grouped: dict[str, dict[str, str]] = {}
    for path, text in files.items():
        if path != LOCK_FILE:
            folder = outermost_new(path.rpartition("/")[0])
            grouped.setdefault(folder, {})[path.removeprefix(f"{folder}/")] = text
    return dict(sorted(grouped.items(), reverse=True))


def _link_out(root: Path, path: str) -> Iterator[Problem]:
    steps = (root / step for step in reversed((Path(path), *Path(path).parents)))
    if link := next((step for step in steps if not is_inside(root, step)), None):
        yield error(
            "file-outside-project",
            "render",
            detected=f"a symlink to {os.path.realpath(link)}",
            constraint="render writes and removes nothing outside the matrix's folder",
            fix="Remove the link, or put what it points to in its place.",
        ).at(Location(str(link)))


def _obstacles(changes: Changes) -> Iterator[Problem]:
    """What would stop the render halfway, and what not even --force may destroy."""
    root = changes.root
    if LOCK_FILE in changes.write:
        yield from _link_out(root, LOCK_FILE)
    for name in _folders(changes.write, changes.remove):
        yield from _link_out(root, name)
        folder = next(p for p in (root / name, *(root / name).parents) if os.path.lexists(p))
        if not os.path.isdir(folder):
            yield unwritable(folder, "render", "a file is in the way", "Move it elsewhere.")
        elif not os.access(folder, os.W_OK | os.X_OK):
            yield unwritable(folder, "render", "the folder is read-only", "Check its permissions.")
    # No generated file is a folder, so only a conflict can be one.
    for target in (Path(problem.file) for problem in changes.conflicts if problem.file):
        if os.path.isdir(target) and not os.path.islink(target):
            yield unwritable(target, "render", "a folder is in the way", "Move it elsewhere.")


def _tidy(root: Path, folders: Collection[str]) -> None:
    """Remove what a killed render was writing, and the folders that have become empty."""
    for folder in (folder for folder in folders if is_inside(root, root / folder)):
        with suppress(OSError):
            for name in filter(is_temporary, os.listdir(root / folder)):
                discard(str(root / folder / name))
        with suppress(OSError):
            for step in (Path(folder), *Path(folder).parents)[:-1]:
                (root / step).rmdir()


def write_changes(changes: Changes, force: bool) -> None:
    """`apply_changes`, for a caller who already holds the folder."""
    if force:
        changes = replace(changes, remove=(*changes.remove, *changes.strays))
    problems = [*_obstacles(changes), *(() if force else changes.conflicts)]
    if problems:
        raise ForageError(dict.fromkeys(problems))
    root, base = changes.root, str(changes.root)
    unfinished = read_journal(root)
    path = JOURNAL_FILE
    try:
        if changes.write or changes.remove:
            write_journal(root, unfinished, changes.digests)
        for path in changes.remove:
            (root / path).unlink(missing_ok=True)
        touched = _folders(changes.write, changes.remove, unfinished, [LOCK_FILE])
        _tidy(root, {*touched, *_folders(touched)})
        for folder, files in _by_folder(root, changes.write).items():
            path = folder
            if not os.path.lexists(root / folder):
                create_folder(f"{base}/{folder}", files)
                continue
            for name, text in files.items():
                path = f"{folder}/{name}".lstrip("/")
                replace_file(f"{base}/{folder}", name, text.encode())
        if (path := LOCK_FILE) in changes.write:
            write_atomic(root / path, changes.write[path].encode())
        if os.path.lexists(root / (path := JOURNAL_FILE)):
            (root / path).unlink()
    except OSError as failure:
        reason, fix = str(failure.strerror), "Fix that, and render again."
        raise ForageError([unwritable(root / path, "render", reason, fix)]) from failure


def apply_changes(changes: Changes, force: bool = False) -> None:
    """Write and remove the files. Raises ForageError, having done nothing, on any conflict."""
    with exclusive(changes.root):
        write_changes(changes, force)
