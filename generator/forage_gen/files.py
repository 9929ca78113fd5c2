"""Reading users' text files, and writing files whole or not at all."""

import codecs
import os
import secrets
import stat
from pathlib import Path

from forage_gen.compat.problems import Location, error
from forage_gen.errors import InputError


def read_bytes(path: Path, fix: str = "Check the path and its permissions.") -> bytes:
    try:
        return path.read_bytes()
    except OSError as failure:
        problem = error(
            "file-unreadable",
            "file",
            detected=f"cannot read {path} ({failure.strerror})",
            constraint="it must be a readable file",
            fix=fix,
        )
        raise InputError([problem.at(Location(str(path)))]) from failure


def decode_utf8(data: bytes, file: str) -> str:
    """Decode UTF-8, dropping a byte order mark and keeping line ends as they are."""
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as failure:
        before = data[: failure.start]
        utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        problem = error(
            "file-encoding",
            "file",
            detected="UTF-16 text" if utf16 else f"the byte 0x{data[failure.start]:02x}",
            constraint="the file must be UTF-8",
            fix="Save it as UTF-8.",
        )
        place = Location(file, before.count(b"\n") + 1, len(before.rpartition(b"\n")[2]) + 1)
        raise InputError([problem.at(place)]) from failure


def write_atomic(path: Path, data: bytes) -> None:
    """Replace a file's content in one step, following a symlink and keeping the file's mode."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".forage-{secrets.token_hex(6)}.tmp")
    try:
        with temporary.open("xb") as stream:
            if target.exists():
                temporary.chmod(stat.S_IMODE(target.stat().st_mode))
            stream.write(data)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
