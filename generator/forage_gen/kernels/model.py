"""The model of a build.toml, which is the same for every format."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from forage_gen.base.problems import Location
from forage_gen.base.versions import Minor
from forage_gen.compat.capability import Capability
from forage_gen.kernels import facts
from forage_gen.kernels.document import TomlDocument
from forage_gen.kernels.outline import KeyPath

FrameworkKind = Literal["torch", "torch-noarch", "tvm-ffi", "mlx-noarch", "none"]


class Format(StrEnum):
    """A generation of build.toml. Compare generations by `number`."""

    V1 = "v1"
    V2 = "v2"
    V3 = "v3"
    V4 = "v4"
    EDITION_5 = "5"
    EDITION_6 = "6"

    @property
    def number(self) -> int:
        return int(self.removeprefix("v"))

    @property
    def label(self) -> str:
        """The name in prose: `v3`, `edition 5`."""
        return self.value if self.startswith("v") else f"edition {self}"


def version_parts(text: str) -> list[int]:
    return [int(part) for part in text.split(".")]


def minor(text: str | None) -> Minor | None:
    """A version's release line: `"13"` is 13.0, and `"2.9.1"` is 2.9."""
    return None if text is None else Minor(*[*version_parts(text), 0][:2])


def is_compiled(path: str) -> bool:
    """Whether a listed source goes to a compiler, as opposed to being included."""
    return path.endswith(facts.COMPILED_SUFFIXES)


@dataclass(frozen=True)
class Bounds:
    """An inclusive range of release lines, for `in`."""

    minver: Minor | None = None
    maxver: Minor | None = None

    def __contains__(self, version: Minor) -> bool:
        return (self.minver or version) <= version <= (self.maxver or version)


class CudaTarget(NamedTuple):
    """An entry of `cuda-capabilities`."""

    capability: Capability
    ptx: bool

    @classmethod
    def parse(cls, text: str) -> "CudaTarget | None":
        """Read `9.0`, `9.0a` or `12.0+PTX`. Anything else matches no GPU upstream: None."""
        match = re.fullmatch(r"([1-9][0-9]?\.[0-9][af]?)(\+PTX)?", text)
        return cls(Capability.parse(match[1]), bool(match[2])) if match else None


@dataclass(frozen=True)
class KernelDependency:
    """Another kernel on the Hub, at either a version or a revision."""

    repo_id: str
    version: int | None = None
    revision: str | None = None


@dataclass(frozen=True)
class Binding:
    """The framework table. Its name is `kind`, which is `none` for a file without one."""

    kind: FrameworkKind = "none"
    src: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    pyext: tuple[str, ...] = facts.DEFAULT_PYEXT
    cxx_flags: tuple[str, ...] = ()
    stable_abi: Mapping[str, Minor] = field(default_factory=dict, hash=False)
    """By backend. One that is absent is built without the stable ABI."""
    cuda_capabilities: tuple[str, ...] | None = None
    rocm_archs: tuple[str, ...] | None = None

    @property
    def cuda_targets(self) -> tuple[CudaTarget, ...]:
        """The well-formed entries of `cuda_capabilities`."""
        return tuple(filter(None, map(CudaTarget.parse, self.cuda_capabilities or ())))

    @property
    def suffixes(self) -> tuple[str, ...]:
        """`pyext` with dots, for `str.endswith`."""
        return tuple(f".{suffix}" for suffix in self.pyext)

    @property
    def python_folder(self) -> str | None:
        """The folder that holds `<module>/__init__.py`; None where that is not known."""
        return facts.PYTHON_FOLDERS.get(self.kind)


@dataclass(frozen=True)
class Kernel:
    """A `[kernel.<id>]` table. The id is any TOML key, so quote it wherever it goes."""

    id: str
    backend: str
    language: str
    """As edition 6 spells it: `cpp-cuda`, `rust-cpu`."""
    src: tuple[str, ...] = ()
    depends: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    cxx_flags: tuple[str, ...] = ()
    cuda_flags: tuple[str, ...] = ()
    hip_flags: tuple[str, ...] = ()
    sycl_flags: tuple[str, ...] = ()
    cuda_capabilities: tuple[str, ...] | None = None
    """As written. None asks for the builder's default list."""
    cuda_minver: Minor | None = None
    rocm_archs: tuple[str, ...] | None = None
    cargo_manifest: str | None = None
    tileiras_minver: Minor | None = None

    @property
    def cuda_targets(self) -> tuple[CudaTarget, ...] | None:
        """The well-formed entries of `cuda_capabilities`."""
        if self.cuda_capabilities is None:
            return None
        return tuple(filter(None, map(CudaTarget.parse, self.cuda_capabilities)))

    def takes(self, cuda: Minor | None) -> bool:
        """Whether a build with this toolkit, or with none, has the table."""
        return not (cuda and self.cuda_minver) or self.cuda_minver <= cuda


@dataclass(frozen=True, kw_only=True)
class Build:
    """A whole build.toml. Layout and places take no part in equality."""

    format: Format
    name: str
    backends: tuple[str, ...]
    """Without repeats. For v1 and v2, what the kernels or `universal` imply."""
    version: int | None = None
    license: str | None = None
    upstream: str | None = None
    source: str | None = None
    hub_repo_id: str | None = None
    hub_branch: str | None = None
    build_layout: str = "files"
    cuda: Bounds = Bounds()
    torch: Bounds = Bounds()
    framework: Binding = field(default_factory=Binding)
    kernels: tuple[Kernel, ...] = ()
    python_depends: tuple[str, ...] = ()
    backend_python_depends: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """A name that only one backend allows is here, even if the file has it in the general list."""
    kernel_depends: tuple[KernelDependency, ...] = ()
    backend_kernel_depends: Mapping[str, tuple[KernelDependency, ...]] = field(
        default_factory=dict, hash=False
    )
    document: TomlDocument = field(compare=False, repr=False)
    written_at: Mapping[KeyPath, KeyPath] = field(default_factory=dict, compare=False, repr=False)
    """Where this file's format keeps what the newest format keeps elsewhere."""

    @property
    def module(self) -> str:
        """The name of the Python package."""
        return self.name.replace("-", "_")

    @property
    def later_additions(self) -> tuple[str, ...]:
        """The keys and names here that came after December 2025.

        Empty exactly when upstream's last builder for v1 to v3 knows everything in the file.
        """
        known = facts.DECEMBER_2025
        general = self.document.data["general"]
        depends = [name for kernel in self.kernels for name in kernel.depends]
        later = [
            *(f"general.{key}" for key in general if key not in known["general"]),
            *(f"[{table}]" for table in self.document.data if table not in known["tables"]),
            *(name for name in self.backends if name not in known["backends"]),
            *(name for name in self.python_depends if name not in known["python_depends"]),
            *(name for name in depends if name not in known["depends"]),
        ]
        return tuple(dict.fromkeys(later))

    def kernels_for(self, backend: str) -> tuple[Kernel, ...]:
        """The kernels of a backend. One that has none is noarch."""
        return tuple(kernel for kernel in self.kernels if kernel.backend == backend)

    def python_depends_for(self, backend: str) -> tuple[str, ...]:
        own = self.backend_python_depends.get(backend, ())
        return tuple(dict.fromkeys(self.python_depends + own))

    def kernel_depends_for(self, backend: str) -> tuple[KernelDependency, ...]:
        return self.kernel_depends + self.backend_kernel_depends.get(backend, ())

    def written_path(self, *path: str | int) -> KeyPath:
        """Turn a path of the newest format into the one that this file uses."""
        for length in range(len(path), 0, -1):
            if written := self.written_at.get(path[:length]):
                return written + path[length:]
        return path

    def locate(self, *path: str | int) -> Location:
        """Where a key or an array item stands, given as the newest format spells it.

        `locate("general", "cuda", "minver")` finds a v2 file's `cuda-minver` too, and
        `locate("kernel", "relu", "src", 0)` a source. An absent key gives its nearest table.
        """
        return self.document.locate(*self.written_path(*path))
