"""Writing a file whole or not at all."""

import os
import re
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path


def is_temporary(name: str) -> bool:
    """Whether a process that was killed while writing may have left a file of this name."""
    return re.fullmatch(r"\.forage-[0-9a-f]{12}\.tmp", name) is not None


def discard(temporary: str) -> None:
    """Remove a temporary file or folder, if it is there."""
    with suppress(OSError):
        if stat.S_ISDIR(os.lstat(temporary).st_mode):
            shutil.rmtree(temporary)
        else:
            os.unlink(temporary)


@contextmanager
def _replacing(path: str) -> Iterator[str]:
    """A free name beside `path`, whose file or folder then takes its place.

    What `tempfile` makes is private to its owner, whatever the umask allows.
    """
    temporary = os.path.join(os.path.dirname(path), f".forage-{os.urandom(6).hex()}.tmp")
    try:
        yield temporary
        os.replace(temporary, path)
    except BaseException:
        discard(temporary)
        raise


def replace_file(folder: str, name: str, data: bytes, mode: int | None = None) -> None:
    """Put `data` in place of whatever has that name. A symlink is replaced, not followed."""
    with _replacing(f"{folder}/{name}") as temporary, open(temporary, "xb") as file:
        if mode is not None:
            os.chmod(temporary, mode)
        file.write(data)


def create_file(path: Path, text: str) -> None:
    """Make a new file, or none. Raises FileExistsError if anything has that name."""
    path.touch(exist_ok=False)
    try:
        replace_file(str(path.parent), path.name, text.encode())
    except BaseException:
        discard(str(path))
        raise


def create_folder(path: str, files: Mapping[str, str]) -> None:
    """Make a new folder with all its files in one step, which spares each file its own."""
    with _replacing(path) as temporary:
        os.mkdir(temporary)
        for inner in {name.rpartition("/")[0] for name in files}:
            os.makedirs(f"{temporary}/{inner}", exist_ok=True)
        for name, text in files.items():
            with open(f"{temporary}/{name}", "xb") as file:
                file.write(text.encode())


def write_atomic(path: Path, data: bytes) -> None:
    """Replace a user's file in one step, following a symlink and keeping the file's mode."""
    target = Path(os.path.realpath(path))
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    replace_file(str(target.parent), target.name, data, mode)
