"""Python values as Nix source, laid out as nixfmt would."""

import re
from collections.abc import Mapping, Sequence
from enum import Enum
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

_KEYWORDS = {"assert", "else", "if", "in", "inherit", "let", "or", "rec", "then", "with"}
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t", "${": "\\${"}
_SPECIAL = re.compile(r'[\\"\n\r\t]|\$\{')
_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
_PLAIN_PATH = re.compile(r"[A-Za-z0-9._/-]+")


class NixPath(NamedTuple):
    """`relative` below `base`, which is `/` or starts with a dot."""

    base: str
    relative: str


class Import(NamedTuple):
    """`import FILE`, called with `arguments` if there are any, and then one of its attributes."""

    file: NixPath
    arguments: Mapping[str, object] | None = None
    attribute: str | None = None


class Attrs(dict[str, Any]):
    """An attribute set of hashable values that many files share, and that is never changed."""

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(self.items()))

    def __hash__(self) -> int:  # type: ignore[override]
        return self._hash


class Builtin(Enum):
    INHERIT = "inherit"
    CURRENT_SYSTEM = "builtins.currentSystem"


# As an attribute's value: the variable of that name.
INHERIT = Builtin.INHERIT

_PROJECT = "../.."


def project_path(path: str) -> NixPath:
    """A path in the project, for a file two folders down."""
    return NixPath(_PROJECT, path)


def in_project(value: object) -> str | None:
    """The path that `project_path` was given, if it made this value."""
    return value.relative if isinstance(value, NixPath) and value.base == _PROJECT else None


def rooted(value: Any, project: Path) -> Any:
    """The value with absolute paths into the project, so that it can be evaluated anywhere."""
    if isinstance(value, NixPath):
        absolute = (project.resolve() / value.relative).as_posix().lstrip("/")
        return NixPath("/", absolute) if value.base == _PROJECT else value
    if isinstance(value, Import):
        return value._replace(arguments=rooted(value.arguments, project))
    if isinstance(value, Mapping):
        return {name: rooted(item, project) for name, item in value.items()}
    return [rooted(item, project) for item in value] if type(value) in (list, tuple) else value


def nix_string(text: str) -> str:
    if _SPECIAL.search(text):
        text = _SPECIAL.sub(lambda match: _ESCAPES[match[0]], text)
    return f'"{text}"'


@lru_cache
def nix_name(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) and name not in _KEYWORDS else nix_string(name)


def _attribute(name: str, value: object, depth: int) -> str:
    return f"{'  ' * depth}{nix_name(name)} = {to_nix(value, depth)};"


# Most lines are the same in many files.
_shared_attribute = lru_cache(maxsize=4096, typed=True)(_attribute)
_HASHABLE = {str, int, bool, tuple, Attrs}


def nix_attributes(values: Mapping[str, object], depth: int = 1) -> str:
    """The attributes of a map, one to a line."""
    inherited, lines = [], []
    for name, value in values.items():
        if type(value) in _HASHABLE:
            lines.append(_shared_attribute(name, value, depth))
        elif value is INHERIT:
            inherited.append(name)
        else:
            lines.append(_attribute(name, value, depth))
    if inherited:
        lines.insert(0, f"{'  ' * depth}inherit {' '.join(inherited)};")
    return "\n".join(lines)


def _path(path: NixPath) -> str:
    base = "/." if path.base == "/" else path.base
    if path.relative == ".":
        return base
    if _PLAIN_PATH.fullmatch(path.relative):
        return f"{path.base.rstrip('/')}/{path.relative}"
    return f"({base} + {nix_string('/' + path.relative)})"


def _list(values: Sequence[object], depth: int) -> str:
    items = [to_nix(item, depth + 1) for item in values]
    if len(items) < 2 and "\n" not in "".join(items):
        return f"[ {items[0]} ]" if items else "[ ]"
    indent = "  " * depth
    return "[\n" + "".join(f"{indent}  {item}\n" for item in items) + f"{indent}]"


def _import(value: Import, depth: int) -> str:
    text = f"import {_path(value.file)}"
    if value.arguments is not None:
        lines = nix_attributes(value.arguments, depth + 1)
        one_line = "\n" not in lines
        text += f" {{ {lines.strip()} }}" if one_line else f" {{\n{lines}\n{'  ' * depth}}}"
    return f"({text}).{value.attribute}" if value.attribute else text


def to_nix(value: object, depth: int = 0) -> str:
    """`depth` is the nesting of the line on which the value starts."""
    if isinstance(value, str):
        return nix_string(value)
    if isinstance(value, NixPath):
        return _path(value)
    if isinstance(value, Import):
        return _import(value, depth)
    if isinstance(value, Builtin):
        return value.value
    if isinstance(value, int):
        return str(value).lower()
    if isinstance(value, (tuple, list)):
        return _list(value, depth)
    if value is None:
        return "null"
    if isinstance(value, Mapping):
        return f"{{\n{nix_attributes(value, depth + 1)}\n{'  ' * depth}}}" if value else "{ }"
    raise TypeError(f"no Nix form for {value!r}")
