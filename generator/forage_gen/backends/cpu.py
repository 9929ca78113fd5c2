"""Builds that use no GPU."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from forage_gen.backends.protocol import Device
from forage_gen.base.versions import Minor
from forage_gen.compat.facts import Catalog, Isa
from forage_gen.compat.machine import Machine, MachineGpu
from forage_gen.compat.targets import Combination, Coverage


class CpuBackend:
    """It is also the base of the others, which replace what their devices add."""

    kind = kernel_backend = naming_key = "cpu"
    recipe = 1
    axes: tuple[str, ...] = ("python", "gpu_arch", "cpu_isa")
    toolkit_axis: str | None = None
    names: Mapping[str, str] = {
        "default": "pytorch-python{python}-cpu-{cpu_isa}",
        "short": "pytorch-py{python}-cpu-{cpu_isa}",
    }
    placeholders: tuple[str, ...] = ("cpu_isa",)

    def parse_target(self, text: str, catalog: Catalog) -> Device | None:
        return Device(self.kind) if text.lower() == self.kind else None

    def joined(self, devices: Iterable[Device]) -> Device:
        return Device(self.kind)

    def targets_for(self, machine: Machine, catalog: Catalog) -> Iterable[Device]:
        return [Device(self.kind)]

    def shared_targets(
        self, own: Collection[Device], listed: Sequence[Device], tuned: bool, catalog: Catalog
    ) -> Mapping[Device, set[Device] | None]:
        return dict.fromkeys(own)

    def coverage(self, build: Combination, gpu: MachineGpu, catalog: Catalog) -> Coverage | None:
        return None

    def system(self, isa: Isa | None, catalog: Catalog) -> str:
        assert isa, "`axes` requires a level"
        return isa.system

    def nix_settings(self, build: Combination, catalog: Catalog) -> Mapping[str, object]:
        return {}

    def describe(self, build: Combination) -> str:
        return f"CPU only, {level(build)}"

    def table_cells(self, build: Combination) -> tuple[str, str]:
        return " ".join(map(str, build.gfx or build.capabilities)) or "-", level(build)

    def minimum_driver(self, device: Device, toolkit: Minor | None, catalog: Catalog) -> str:
        return "-"


def level(build: Combination) -> str:
    return build.cpu_isa.name if build.cpu_isa else "-"
