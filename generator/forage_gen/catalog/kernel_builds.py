"""The facts about building kernels."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from typing import Any

from forage_gen.base.versions import Minor
from forage_gen.catalog.decoding import structure
from forage_gen.catalog.loading import read_data
from forage_gen.compat.facts import BuilderPin

# The backends whose tables templates/lib/kernel-library.nix compiles.
OWN_BACKENDS = ("cpu", "cuda")


@dataclass(frozen=True)
class Cutlass:
    version: str
    hash: str


@dataclass(frozen=True)
class BuilderRow:
    """One build that an upstream builder offers."""

    torch: Minor
    backend: str
    toolkit: Minor | None
    system: str
    tvm_ffi: Minor | None


@dataclass(frozen=True)
class Builder:
    """An upstream builder. `later_additions`: it knows the keys that v3 gained after 2025."""

    pin: BuilderPin
    formats: tuple[int, ...]
    later_additions: bool
    rows: tuple[BuilderRow, ...]


@dataclass(frozen=True)
class KernelCost:
    """Ranges are (low, high). `seconds` are for one file and one target, by kind of file."""

    seconds: Mapping[str, tuple[int, int]]
    noarch_minutes: tuple[int, int]
    upstream_targets: int
    cores: int
    cutlass_job_memory_gb: int


@dataclass(frozen=True)
class KernelFacts:
    systems: tuple[str, ...]
    noarch_aliases: Mapping[str, list[str]]
    cxx_standards: Mapping[Minor, int]
    least_cxx_standards: Mapping[Minor, int]
    machine_flags: Mapping[str, list[str]]
    linux_only_flags: tuple[str, ...]
    late_nvcc_flags: Mapping[str, Minor]
    builder_arguments: tuple[str, ...]
    cutlass: Mapping[str, Cutlass]
    builders: Mapping[str, Builder]
    cost: KernelCost

    def machine_for(self, flag: str, system: str) -> str | None:
        """The only processor family whose compilers take this flag, on that system's OS."""
        if flag.endswith("=native") or (flag in self.linux_only_flags and "linux" not in system):
            return None
        found = (
            name for name, starts in self.machine_flags.items() if flag.startswith(tuple(starts))
        )
        return next(found, None)

    def cxx_standard(self, torch: Minor) -> int:
        reached = [number for since, number in self.cxx_standards.items() if since <= torch]
        return max(reached, default=min(self.cxx_standards.values()))

    def least_cxx_standard(self, torch: Minor) -> int:
        return max(
            (n for since, n in self.least_cxx_standards.items() if since <= torch), default=0
        )


@cache
def kernel_backends() -> tuple[str, ...]:
    return tuple(read_data("build_toml")["backends"]["all"])


def _builder(repo: str, entry: dict[str, Any]) -> dict[str, Any]:
    names = ("torch", "backend", "toolkit", "system", "tvm_ffi")
    rows = [
        dict(zip_longest(names, row)) | {"system": system}
        for row in entry["rows"]
        for system in row[3]
    ]
    return entry | {"pin": entry | {"repo": repo}, "rows": rows}


@cache
def load_kernel_facts() -> KernelFacts:
    data = read_data("kernel_builds")
    row = {
        "systems": data["systems"]["names"],
        "noarch_aliases": data["noarch_aliases"]["names"],
        "cxx_standards": data["cxx_standard"]["from_torch"],
        "least_cxx_standards": data["least_cxx_standard"]["from_torch"],
        "machine_flags": data["machine_flags"]["prefixes"],
        "linux_only_flags": data["machine_flags"]["linux_only"],
        "late_nvcc_flags": data["late_nvcc_flags"]["first_toolkit"],
        "builder_arguments": data["builder_arguments"]["names"],
        "cost": data["cost"],
        "cutlass": data["cutlass"]["releases"],
        "builders": {repo: _builder(repo, entry) for repo, entry in data["builders"].items()},
    }
    facts: KernelFacts = structure(row, KernelFacts)
    return facts
