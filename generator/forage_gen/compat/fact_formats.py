"""What all facts share: their sources, and the formats of their text."""

from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

REV = r"[0-9a-f]{40}"
NAR_HASH = r"sha256-[A-Za-z0-9+/]{43}="
# A well-formed placeholder that matches no source.
ANY_HASH = f"sha256-{'A' * 43}="
REPO = r"[A-Za-z0-9][A-Za-z0-9-]*/[A-Za-z0-9._-]+"
PIN_NAME = r"[A-Za-z0-9][A-Za-z0-9._+-]*"
TORCH_VERSION = r"[0-9]{1,2}\.[0-9]{1,2}(\.[0-9]+)?"


class TextFormat(NamedTuple):
    """What a text must look like. Overlays' text reaches Nix, shell scripts and Markdown."""

    pattern: str
    meaning: str
    example: str


Label = Annotated[
    str,
    TextFormat(
        r"[A-Za-z0-9]([A-Za-z0-9 ()+,./_-]{0,78}[A-Za-z0-9)+])?",
        "at most 80 letters, digits, spaces and `()+,./_-`",
        "NVIDIA H100 PCIe",
    ),
]
Word = Annotated[str, TextFormat(r"[a-z0-9][a-z0-9_]{0,39}", "one lower-case word", "avx512_vnni")]
Dotted = Annotated[
    str, TextFormat(r"[0-9]{1,6}(\.[0-9]{1,6}){0,3}", "numbers and dots", "570.86.16")
]
IsaName = Annotated[
    str,
    TextFormat(
        r"[a-z][a-z0-9]*([.+-][a-z0-9]+)*", "lower-case words joined by `.`, `+` or `-`", "armv9.2"
    ),
]
CompilerFlag = Annotated[
    str,
    TextFormat(r"-m[a-z0-9][A-Za-z0-9=+._-]*", "one `-m` option of the compiler", "-mavx512fp16"),
]
VariableName = Annotated[
    str, TextFormat(r"[A-Z][A-Z0-9_]*", "a variable's name in capitals", "USE_FBGEMM")
]
VariableValue = Annotated[
    str, TextFormat(r"[A-Za-z0-9+,./=_-]+", "letters, digits and `+,./=_-`", "OFF")
]
ModelNumber = Annotated[
    str,
    TextFormat(
        r"[A-Za-z0-9][][A-Za-z0-9 ?*+._-]{0,78}",
        "a name in which `?`, `*` and `[...]` match as in a shell",
        "EPYC 9??4*",
    ),
]
PinName = Annotated[str, TextFormat(PIN_NAME, "letters, digits and `._+-`", "nixos-26.11")]
Revision = Annotated[
    str, TextFormat(REV, "a whole commit id", "b77b3de8775677f84492abe84635f87b0e153f0f")
]
NarHash = Annotated[
    str,
    TextFormat(
        NAR_HASH,
        "`sha256-` and 44 characters of base64",
        "sha256-nOesoDCiXcUftqbRBMz9tt4blI5PvljMWbm3kuCA+0s=",
    ),
]
TorchVersion = Annotated[str, TextFormat(TORCH_VERSION, "X.Y or X.Y.Z", "2.9.1")]
Gfx = Annotated[str, TextFormat(r"gfx[0-9]{1,2}[0-9a-f]{2}", "an AMD target", "gfx90a")]
Date = Annotated[str, TextFormat(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", "a date", "2026-06-30")]
Url = Annotated[
    str, TextFormat(r"https://[A-Za-z0-9./_-]+", "an address", "https://example.org/whl")
]
_RELEASE = r"[0-9]{1,6}(\.[0-9]{1,6}){0,3}(\.post[0-9]{1,3})?"
PackageVersion = Annotated[str, TextFormat(_RELEASE, "a release's version", "2.8.3.post1")]
NamedRelease = Annotated[
    str, TextFormat(rf"[a-z0-9-]{{1,40}} {_RELEASE}", "a package and its version", "vllm 0.16.0")
]
VersionSpecifier = Annotated[
    str,
    TextFormat(rf"(==|>=){_RELEASE}|==[0-9]+\.[0-9]+\.\*", "`==` or `>=` a version", "==2.9.*"),
]
GpuKind = Literal["datacenter", "workstation", "consumer", "jetson"]
LinuxSystem = Literal["x86_64-linux", "aarch64-linux"]


@dataclass(frozen=True, kw_only=True)
class Fact:
    """A record with its sources, and the names of those fields that are only inferred."""

    source: tuple[str, ...] = ()
    inferred: frozenset[str] = frozenset()
