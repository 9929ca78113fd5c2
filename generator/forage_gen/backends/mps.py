"""Apple silicon, whose GPU torch uses through Metal Performance Shaders."""

from collections.abc import Iterable, Mapping

from forage_gen.backends.cpu import CpuBackend
from forage_gen.backends.protocol import Device
from forage_gen.compat.facts import Catalog, Isa
from forage_gen.compat.machine import Machine
from forage_gen.compat.names import machine_system
from forage_gen.compat.targets import Combination


class MpsBackend(CpuBackend):
    kind = naming_key = "mps"
    kernel_backend = "metal"
    axes: tuple[str, ...] = ("python", "gpu_arch")
    names: Mapping[str, str] = {
        "default": "pytorch-python{python}-darwin-mps",
        "short": "pytorch-py{python}-darwin-mps",
    }
    placeholders: tuple[str, ...] = ()

    def targets_for(self, machine: Machine, catalog: Catalog) -> Iterable[Device]:
        return [Device(self.kind)] if machine_system(machine, catalog) == catalog.mps_system else []

    def system(self, isa: Isa | None, catalog: Catalog) -> str:
        return catalog.mps_system

    def describe(self, build: Combination) -> str:
        return "Apple silicon with MPS"

    def table_cells(self, build: Combination) -> tuple[str, str]:
        return "MPS", "Apple silicon"
