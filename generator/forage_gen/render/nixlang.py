"""Python values as Nix source, laid out as nixfmt would."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

_KEYWORDS = {"assert", "else", "if", "in", "inherit", "let", "or", "rec", "then", "with"}
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t", "${": "\\${"}


@dataclass(frozen=True)
class NixPath:
    """`relative` below `base`, which is `/` or starts with a dot."""

    base: str
    relative: str


def nix_string(text: str) -> str:
    return '"' + re.sub(r'[\\"\n\r\t]|\$\{', lambda match: _ESCAPES[match[0]], text) + '"'


def nix_name(name: str) -> str:
    plain = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]*", name) and name not in _KEYWORDS
    return name if plain else nix_string(name)


def _path(path: NixPath) -> str:
    base = "/." if path.base == "/" else path.base
    if path.relative == ".":
        return base
    if re.fullmatch(r"[A-Za-z0-9._/-]+", path.relative):
        return f"{path.base.rstrip('/')}/{path.relative}"
    return f"({base} + {nix_string('/' + path.relative)})"


def to_nix(value: object, depth: int = 0) -> str:
    """`depth` is the nesting of the line on which the value starts."""
    outer, inner = "  " * depth, "  " * (depth + 1)
    match value:
        case None:
            return "null"
        case bool() | int():
            return str(value).lower()
        case str():
            return nix_string(value)
        case NixPath():
            return _path(value)
        case Mapping():
            lines = [f"{inner}{nix_name(k)} = {to_nix(v, depth + 1)};\n" for k, v in value.items()]
            return f"{{\n{''.join(lines)}{outer}}}" if lines else "{ }"
        case Sequence():
            items = [to_nix(item, depth + 1) for item in value]
            if len(items) < 2 and "\n" not in "".join(items):
                return f"[ {''.join(item + ' ' for item in items)}]"
            return "[\n" + "".join(f"{inner}{item}\n" for item in items) + f"{outer}]"
    raise TypeError(f"no Nix form for {value!r}")
