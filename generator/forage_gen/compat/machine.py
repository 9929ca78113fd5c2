"""Machines, their GPUs and their drivers."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from forage_gen.base.versions import Minor
from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Catalog, Isa

if TYPE_CHECKING:
    from forage_gen.compat.further_facts import OperatingSystem


class Driver(NamedTuple):
    """A driver version, or a whole branch such as 535. It orders numerically."""

    parts: tuple[int, ...]
    text: str

    @staticmethod
    @lru_cache(maxsize=1024)
    def parse(text: str) -> "Driver":
        """Read `535`, `R535` or `535.54.03`. Raises ValueError on anything else."""
        match = re.fullmatch(r"[rRvV]?([0-9]{1,4}(?:\.[0-9]{1,6}){0,3})(?:\.x)?", text.strip())
        if match is None:
            raise ValueError(f"{text!r} is not a driver version")
        return Driver(tuple(map(int, match[1].split("."))), match[1])

    @property
    def branch(self) -> int:
        return self.parts[0]

    @property
    def is_branch(self) -> bool:
        return len(self.parts) == 1

    @property
    def is_nvidia(self) -> bool:
        """NVIDIA's numbers have three digits. amdgpu's, and CUDA's own, have fewer."""
        return self.branch >= 100

    def meets(self, floor: "Driver") -> bool:
        """Whether it is `floor` or later, in the parts that it has: 535 meets 535.54.03."""
        return self.parts >= floor.parts[: len(self.parts)]

    def __str__(self) -> str:
        return self.text


class MachineGpu(NamedTuple):
    """One GPU. NVIDIA's have a `capability` and AMD's a `gfx` target. None is unknown."""

    name: str | None = None
    capability: Capability | None = None
    gfx: str | None = None

    def __str__(self) -> str:
        target = self.capability or self.gfx
        if self.name and target:
            return f"{self.name} ({target})"
        return self.name or (f"an {target} GPU" if self.capability else self.gfx or "a GPU")


@dataclass(frozen=True, kw_only=True)
class Machine:
    """A machine that a build is to run on. What is None is not judged, and `gpus=()` is no GPU.

    `cpu_features` are spelt as in /proc/cpuinfo, `cpu_system` is a Nix system, and `os` is a key
    of `Catalog.operating_systems`. `cuda_compat` says that the cuda-compat package of the build's
    own toolkit is loaded. A Jetson's `jetpack` outranks its `driver`.
    """

    gpus: tuple[MachineGpu, ...] | None = None
    driver: Driver | None = None
    cpu_features: frozenset[str] | None = None
    cpu_system: str | None = None
    os: str | None = None
    cuda_compat: bool = False
    jetpack: Minor | None = None

    @property
    def nvidia_gpus(self) -> list[tuple[MachineGpu, Capability]]:
        return [(gpu, gpu.capability) for gpu in self.gpus or () if gpu.capability]

    @property
    def amd_gpus(self) -> list[tuple[MachineGpu, str]]:
        return [(gpu, gpu.gfx) for gpu in self.gpus or () if gpu.gfx]

    @property
    def unknown_gpus(self) -> list[MachineGpu]:
        return [gpu for gpu in dict.fromkeys(self.gpus or ()) if not (gpu.capability or gpu.gfx)]


def amd_gpus_in_use(machine: Machine, catalog: Catalog) -> list[tuple[MachineGpu, str]]:
    """A processor's own graphics count only where there is no AMD card."""
    cards = [pair for pair in machine.amd_gpus if pair[1] not in catalog.integrated_gfx]
    return cards or machine.amd_gpus


def operating_system(machine: Machine, catalog: Catalog) -> "OperatingSystem | None":
    return catalog.operating_systems.get(machine.os) if machine.os else None


def processor(system: str) -> str:
    """The `x86_64` of `x86_64-linux`."""
    return system.partition("-")[0]


def best_isa(machine: Machine, catalog: Catalog) -> Isa | None:
    """The highest CPU level that the machine runs, or None if its features are unknown."""
    features, system = machine.cpu_features, machine.cpu_system
    if features is None:
        return None
    # Without the system, a level that needs no feature could be the other processor's.
    runnable = (
        isa
        for isa in catalog.isas.values()
        if features.issuperset(isa.features)
        and (processor(isa.system) == processor(system) if system else isa.features)
    )
    return max(runnable, key=lambda isa: isa.rank, default=None)
