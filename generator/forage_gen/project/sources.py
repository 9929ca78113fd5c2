"""Digests of the user's own files, as far as they reach a derivation."""

import hashlib
import os
import re
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from forage_gen.base.files import read_bytes
from forage_gen.base.worktree import files_below
from forage_gen.project.lock import LOCK_FILE
from forage_gen.project.templates import BANNER


class Token(NamedTuple):
    """A Nix token. `text` is a literal part of a string, and `prefix` a path before a `${`."""

    kind: Literal["code", "text", "path", "prefix"]
    source: str


_CODE = re.compile(
    r"""
      (?P<skip>   \s+ | \#[^\r\n]* | /\*.*?\*/ )
    | (?P<prefix> [\w.+~-]* / [\w.+/-]* (?=\$\{) )
    | (?P<path>   [\w.+~-]* (?:/[\w.+-]+)+ )
    | <[\w.+/-]+>
    | [A-Za-z][A-Za-z0-9+.-]* : [\w%/?:@&=+$,.!~*'-]+
    | [A-Za-z_][\w'-]* | [0-9]+ (?:\.[0-9]*)? | '' | \$\{ | // | .
    """,
    re.ASCII | re.DOTALL | re.VERBOSE,
)
# What runs up to a string's end, or to an interpolation.
_TEXT = {
    '"': re.compile(r'(?:[^"\\$]+|\\.?|\$\$|\$(?!\{))*+', re.DOTALL),
    "''": re.compile(r"(?:[^'$]+|''(?:['$]|\\.)|'(?!')|\$\$|\$(?!\{))*+", re.DOTALL),
}


def tokens(source: str) -> Iterator[Token]:
    opened = ["{"]
    at = 0
    while at < len(source):
        inside = _TEXT.get(opened[-1])
        if inside and (text := inside.match(source, at)) and text[0]:
            at = text.end()
            yield Token("text", text[0])
        if not (match := _CODE.match(source, at)):
            return
        at, word = match.end(), match[0]
        if word == ("}" if inside is None else opened[-1]):
            opened = opened[:-1] or ["{"]
        elif word in ("{", "${", *_TEXT):
            opened.append(word)
        if match["prefix"] or match["path"]:
            yield Token("prefix" if match["prefix"] else "path", word)
        elif not match["skip"]:
            yield Token("code", word)


# Marks the digest of a file that Nix evaluates, as opposed to one that it copies.
EVALUATED = "nix:"

_EVALUATORS = ("import", "callPackage")


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _content(file: Path) -> bytes:
    """The bytes with LF line ends, since Git may convert those of a file that has no NUL."""
    data = read_bytes(file)
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")


def copy_digest(file: Path) -> str | None:
    """What a copy in the store holds. None for what render writes, and for what is no file."""
    try:
        mode = file.lstat().st_mode
    except OSError:
        return None
    if stat.S_ISLNK(mode):
        return "link:" + _hash(os.fsencode(file.readlink()))
    if not stat.S_ISREG(mode) or file.name in (LOCK_FILE, "flake.lock"):
        return None
    data = _content(file)
    if BANNER.encode() in data[:200]:
        return None
    return ("exec:" if mode & stat.S_IXUSR else "file:") + _hash(data)


def _references(code: Sequence[Token]) -> Iterator[tuple[str, bool]]:
    """Each relative path, and whether it is imported. Of a computed one, its folder."""
    before = ""
    for index, (kind, word) in enumerate(code):
        if kind in ("path", "prefix") and not word.startswith(("/", "~")):
            after = code[index + 1 : index + 5]
            whole = kind == "path"
            if whole and [token.source for token in after[:1]] == ["+"]:
                literal = len(after) == 4 and after[2].kind == "text"
                word += after[2].source if literal else "/"
                whole = literal and after[3].source == '"'
            if whole:
                yield word, before in _EVALUATORS
            else:
                yield word.rpartition("/")[0], False
        if word != "(":
            before = word


def nix_sources(root: Path, path: str, is_nix: bool = True) -> dict[str, str]:
    """A Nix file of the user's and all that it names by relative path: digests, by path."""
    root = Path(os.path.realpath(root))
    found: dict[str, str] = {}
    waiting = [(root / path, is_nix)]
    seen = set()
    while waiting:
        file, evaluated = item = waiting.pop()
        if item in seen:
            continue
        seen.add(item)
        if os.path.isdir(file) and not os.path.islink(file):
            if evaluated:
                waiting.append((Path(os.path.realpath(file / "default.nix")), True))
            elif root in file.parents:
                waiting += [(below, False) for below in files_below(file)]
            continue
        digest = copy_digest(file)
        if digest is None:
            continue
        name = Path(os.path.relpath(file, root)).as_posix()
        if not evaluated:
            found[name] = digest
        if (evaluated or file.suffix == ".nix") and not file.is_symlink():
            code = list(tokens(_content(file).decode("latin-1")))
            essence = "\0".join(token.source for token in code).encode()
            found.setdefault(name, EVALUATED + _hash(essence))
            waiting += [
                (Path(os.path.realpath(file.parent / other)), imported)
                for other, imported in _references(code)
                if "\0" not in other
            ]
    return dict(sorted(found.items()))
