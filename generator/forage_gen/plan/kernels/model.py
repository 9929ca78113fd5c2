"""Kernel projects, the variants that are planned for them, and their names and GPUs."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from forage_gen.base.problems import Problem, error, warning
from forage_gen.base.versions import Minor
from forage_gen.catalog.kernel_builds import Cutlass, KernelFacts
from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import BuilderPin, Catalog, Pin
from forage_gen.compat.targets import runs_on
from forage_gen.kernels.includes import IncludeGraph
from forage_gen.kernels.model import Build, CudaTarget, Kernel
from forage_gen.kernels.tree import SourceTree
from forage_gen.matrix.spec import KernelEntry
from forage_gen.plan.kernels.own_flake import OwnFlake
from forage_gen.plan.variants import Variant

kernel_error = partial(error, component="kernels")
kernel_warning = partial(warning, component="kernels")


@dataclass(frozen=True)
class KernelProject:
    """A kernel that the matrix lists."""

    entry: KernelEntry
    build: Build
    tree: SourceTree
    includes: IncludeGraph
    flake: OwnFlake
    # What `unbuildable` has found, since fleets ask the same of thousands of candidates.
    verdicts: dict[object, Problem | None] = field(default_factory=dict, compare=False, repr=False)

    @property
    def needs_upstream(self) -> bool:
        """Whether upstream's builder compiles even the backends that forage-gen could."""
        return self.entry.all_upstream or self.build.framework.kind != "torch"

    @property
    def folder(self) -> Path:
        return self.tree.root

    @property
    def backends(self) -> list[str]:
        return sorted(set(self.build.backends) & set(self.entry.backends or self.build.backends))

    @property
    def bundle_name(self) -> str:
        return f"kernel-{self.build.name}"


@dataclass(frozen=True)
class CompileUnit:
    """A `[kernel.*]` table with the targets that it is compiled for."""

    kernel: Kernel
    targets: tuple[CudaTarget, ...] = ()


@dataclass(frozen=True)
class Noarch:
    """`can_load` is false where no pin has a torch within the kernel's bounds."""

    aliases: tuple[str, ...]
    can_load: bool


@dataclass(frozen=True)
class Compiled:
    """Built against `host`, or without one against the pin's stock torch."""

    tables: tuple[CompileUnit, ...]
    cxx_standard: int
    cutlass: tuple[Cutlass, ...]
    host: Variant | None = None

    @property
    def targets(self) -> tuple[CudaTarget, ...]:
        return tuple(sorted({target for table in self.tables for target in table.targets}))


@dataclass(frozen=True)
class Upstream:
    builder: BuilderPin


@dataclass(frozen=True)
class Slot:
    """A build that a kernel could have. `folder` is what the loader looks for."""

    project: KernelProject
    backend: str
    folder: str | None = None
    system: str | None = None
    torch: Minor | None = None
    cuda: Minor | None = None

    @property
    def name(self) -> str:
        return f"{self.project.bundle_name}-{self.folder or self.backend}"

    @property
    def record(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": "kernel",
            "system": self.system,
            "python": None,
            "gpu_arch": [],
            "cpu_isa": None,
            "cuda": self.cuda and str(self.cuda),
            "torch": self.torch and str(self.torch),
            "blas": None,
            "backend": self.backend,
            "kernel": self.project.build.name,
            "variant": self.folder,
        }


@dataclass(frozen=True)
class KernelVariant:
    slot: Slot
    systems: tuple[str, ...]
    pin: Pin
    recipe: Noarch | Compiled | Upstream

    @property
    def name(self) -> str:
        return self.slot.name


@dataclass(frozen=True)
class LeftOut:
    slot: Slot
    problem: Problem


@dataclass(frozen=True)
class PlannedKernel:
    project: KernelProject
    variants: tuple[KernelVariant, ...]
    left_out: tuple[LeftOut, ...]

    @property
    def systems(self) -> tuple[str, ...]:
        return tuple(sorted({system for variant in self.variants for system in variant.systems}))


class GpuGap(NamedTuple):
    """An SM or a gfx target that these tables have no code for. If `whole`, none has."""

    gpu: Capability | str
    tables: tuple[str, ...]
    whole: bool


KernelResult = KernelVariant | LeftOut | GpuGap | Problem


@dataclass(frozen=True, kw_only=True)
class Context:
    """`pins` are in order of preference. The locked choices are by package and by kernel name."""

    catalog: Catalog
    facts: KernelFacts
    pins: tuple[Pin, ...]
    variants: tuple[Variant, ...]
    recipe: int
    locked_hosts: Mapping[str, str]
    locked_builders: Mapping[str, BuilderPin]


def noarch_folder(backend: str) -> str:
    return f"torch-{backend}"


def compiled_folder(
    abi: str, version: Minor, backend: str, toolkit: Minor | None, system: str
) -> str:
    """`abi` is `torch`, or `torch-stable-abi` or `tvm-ffi`, which serve several torch versions."""
    cxx = "-cxx11" if abi == "torch" and system.endswith("-linux") else ""
    compute = ("cu" if backend == "cuda" else backend) + (toolkit.joined() if toolkit else "")
    return f"{abi}{version.joined()}{cxx}-{compute}-{system}"


_PREFERENCE = {"": 0, "f": 1, "a": 2}


def merged(targets: Iterable[CudaTarget]) -> tuple[CudaTarget, ...]:
    """Each capability once, with PTX if any entry asks for it."""
    return tuple(CudaTarget(*item) for item in dict(sorted(targets)).items())


def best_for(
    gpu: Capability, offered: Collection[CudaTarget], catalog: Catalog
) -> CudaTarget | None:
    """The nearest entry that this GPU runs; among equals, the most specific one."""
    return max(
        (target for target in offered if runs_on(target.capability, target.ptx, gpu, catalog)),
        key=lambda t: (t.capability.plain, _PREFERENCE[t.capability.suffix], t.ptx),
        default=None,
    )


def spelled(target: CudaTarget) -> str:
    return target.capability.dotted + ("+PTX" if target.ptx else "")
