"""Kernel projects, and the variants that are planned for them."""

from dataclasses import dataclass
from pathlib import Path

from forage_gen.catalog.kernel_builds import BuilderPin, Cutlass
from forage_gen.compat.facts import Pin
from forage_gen.compat.problems import Problem
from forage_gen.compat.versions import Minor
from forage_gen.kernels.model import Build, CudaTarget, Kernel
from forage_gen.matrix.plan import Variant
from forage_gen.matrix.spec import KernelEntry


@dataclass(frozen=True)
class KernelProject:
    """`files` are the listed sources and what their symlinks lead to, relative to the folder."""

    entry: KernelEntry
    folder: Path
    build: Build
    files: tuple[str, ...]

    @property
    def backends(self) -> list[str]:
        return sorted(set(self.build.backends) & set(self.entry.backends or self.build.backends))

    @property
    def bundle_name(self) -> str:
        return f"kernel-{self.build.name}"


@dataclass(frozen=True)
class Table:
    """A `[kernel.*]` table with the targets that it is compiled for."""

    kernel: Kernel
    targets: tuple[CudaTarget, ...] = ()


@dataclass(frozen=True)
class Noarch:
    aliases: tuple[str, ...]


@dataclass(frozen=True)
class Compiled:
    """Built against `host`, or without one against the pin's stock torch."""

    tables: tuple[Table, ...]
    cxx_standard: int
    cutlass: tuple[Cutlass, ...]
    host: Variant | None = None

    @property
    def targets(self) -> tuple[CudaTarget, ...]:
        return tuple(sorted({target for table in self.tables for target in table.targets}))


@dataclass(frozen=True)
class Upstream:
    builder: BuilderPin


@dataclass(frozen=True, kw_only=True)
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


Finding = KernelVariant | LeftOut | Problem
