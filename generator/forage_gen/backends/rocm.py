"""AMD's GPUs."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from forage_gen.backends.cpu import CpuBackend, level
from forage_gen.backends.protocol import Device
from forage_gen.base.nixlang import Attrs
from forage_gen.base.versions import Minor
from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import Machine, MachineGpu, amd_gpus_in_use
from forage_gen.compat.names import find_gpu
from forage_gen.compat.targets import Combination, Coverage, gfx_coverage

_CPU = Device(CpuBackend.kind)


def _device(targets: Iterable[str]) -> Device:
    return Device("rocm", gfx=tuple(sorted(set(targets), key=lambda gfx: int(gfx[3:], 16))))


def _serving(targets: Collection[str], catalog: Catalog) -> list[Device]:
    """The GPUs' own targets, and those of their families."""
    family = (catalog.gfx_family.get(gfx, gfx) for gfx in targets)
    return list(dict.fromkeys([_device(targets), _device(family)]))


class RocmBackend(CpuBackend):
    kind = kernel_backend = naming_key = "rocm"
    recipe = 2
    toolkit_axis: str | None = "rocm"
    names: Mapping[str, str] = {
        "default": "pytorch-python{python}-rocm{rocm}-{gpu_arch}-{cpu_isa}",
        "short": "pytorch-py{python}-{gpu_arch}-{cpu_isa}-rocm{rocm}",
    }
    placeholders: tuple[str, ...] = ("cpu_isa", "rocm")

    def parse_target(self, text: str, catalog: Catalog) -> Device | None:
        gpus = [find_gpu(part, catalog) for part in re.split(r"(?i)_(?=gfx)", text)]
        targets = [gpu.gfx for gpu in gpus if gpu and gpu.gfx]
        return _device(targets) if len(targets) == len(gpus) else None

    def joined(self, devices: Iterable[Device]) -> Device:
        return _device(gfx for device in devices for gfx in device.gfx)

    def targets_for(self, machine: Machine, catalog: Catalog) -> Iterable[Device]:
        """Last comes the CPU: many AMD GPUs are only a processor's graphics, which no pin has."""
        targets = [gfx for _, gfx in amd_gpus_in_use(machine, catalog)]
        return [*_serving(targets, catalog), _CPU] if targets else []

    def shared_targets(
        self, own: Collection[Device], listed: Sequence[Device], tuned: bool, catalog: Catalog
    ) -> Mapping[Device, set[Device] | None]:
        """A list of targets is only for the machines that hold them all."""
        allowed = {gfx for device in listed for gfx in device.gfx}
        found: dict[Device, set[Device]] = {}
        for machines in own:
            for device in _serving(machines.gfx, catalog):
                if device not in listed and (not listed or allowed.issuperset(device.gfx)):
                    found.setdefault(device, set()).add(machines)
        return {**found, **({_CPU: None} if own else {})}

    def coverage(self, build: Combination, gpu: MachineGpu, catalog: Catalog) -> Coverage | None:
        return gfx_coverage(build, gpu.gfx, catalog) if gpu.gfx else None

    def nix_settings(self, build: Combination, catalog: Catalog) -> Mapping[str, object]:
        own = {"specialiseLibraries": True} if build.specialise_libraries else {}
        return Attrs(version=str(build.rocm), gfx=build.gfx, **own)

    def describe(self, build: Combination) -> str:
        return f"ROCm {build.rocm} on {' and '.join(build.gfx)}, {level(build)}"

    def minimum_driver(self, device: Device, toolkit: Minor | None, catalog: Catalog) -> str:
        row = catalog.rocm.get(toolkit) if toolkit else None
        return f"amdgpu {row.min_driver}" if row and row.min_driver else "unknown"
