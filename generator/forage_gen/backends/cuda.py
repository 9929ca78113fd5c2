"""NVIDIA's GPUs."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice, product

from forage_gen.backends.cpu import CpuBackend, level
from forage_gen.backends.protocol import Device
from forage_gen.base.nixlang import Attrs
from forage_gen.base.versions import Minor
from forage_gen.compat.capability import Capability
from forage_gen.compat.drivers import minimum_driver
from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import Machine, MachineGpu
from forage_gen.compat.names import find_capability, find_product
from forage_gen.compat.targets import (
    Combination,
    Coverage,
    below_cudnn_floor,
    compiled_targets,
    coverage,
    loads_cubin,
    ptx_target,
)

_NAME = "pytorch-python{python}-cuda{cuda}-{gpu_arch}-{cpu_isa}"
# How many lists of SMs are tried for one machine: by `select`, and by a fleet, where a machine
# that reached the bound would put the plan over the limit on combinations anyway.
_MOST_FOR_A_MACHINE = 16
_MOST_FOR_A_FLEET = 100_000


def _device(sms: Iterable[Capability]) -> Device:
    return Device("cuda", tuple(sorted(set(sms))))


def _find_sm(text: str, catalog: Catalog) -> Capability | None:
    if sm := find_capability(text):
        return sm if sm in catalog.capabilities else None
    gpu = find_product(text, catalog)
    return gpu.capability if gpu else None


def _loaded_by(gpu: Capability, pool: Iterable[Capability], catalog: Catalog) -> list[Capability]:
    return [sm for sm in pool if loads_cubin(sm, None, gpu, catalog)]


def _covers(sms: Collection[Capability], gpus: Iterable[Capability], catalog: Catalog) -> bool:
    return all(_loaded_by(gpu, sms, catalog) for gpu in gpus)


def _joint(
    gpus: Sequence[Capability], pool: Sequence[Capability], catalog: Catalog
) -> Iterator[Device]:
    """The lists of SMs from the pool that serve all these GPUs, with none to spare."""
    choices = product(*(_loaded_by(gpu, pool, catalog) for gpu in gpus))
    for sms in dict.fromkeys(map(frozenset, islice(choices, _MOST_FOR_A_FLEET))):
        if not any(_covers(sms - {spare}, gpus, catalog) for spare in sms):
            yield _device(sms)


class CudaBackend(CpuBackend):
    kind = kernel_backend = "cuda"
    axes: tuple[str, ...] = (*CpuBackend.axes, "cuda")
    toolkit_axis: str | None = "cuda"
    naming_key = "gpu"
    names: Mapping[str, str] = {
        "default": _NAME,
        "suffixed": _NAME + "-cu{cu}",
        "short": "pytorch-py{python}-{gpu_arch}-{cpu_isa}-cu{cu}",
    }
    placeholders: tuple[str, ...] = ("cpu_isa", "cuda", "cu")

    def parse_target(self, text: str, catalog: Catalog) -> Device | None:
        parts = re.split(r"(?<=[0-9af])_(?=sm)", text, flags=re.IGNORECASE)
        sms = [_find_sm(part, catalog) for part in parts]
        return _device(filter(None, sms)) if all(sms) else None

    def joined(self, devices: Iterable[Device]) -> Device:
        return _device(sm for device in devices for sm in device.capabilities)

    def targets_for(self, machine: Machine, catalog: Catalog) -> Iterable[Device]:
        """After the GPUs' own SMs come earlier ones, for toolkits that lack those."""
        known = sorted((sm for sm in catalog.capabilities if not sm.suffix), reverse=True)
        gpus = sorted({sm for _, sm in machine.nvidia_gpus})
        choices = (dict.fromkeys((gpu, *_loaded_by(gpu, known, catalog))) for gpu in gpus)
        chosen = islice(product(*choices), _MOST_FOR_A_MACHINE) if gpus else ()
        return dict.fromkeys(map(_device, chosen))

    def shared_targets(
        self, own: Collection[Device], listed: Sequence[Device], tuned: bool, catalog: Catalog
    ) -> Mapping[Device, set[Device] | None]:
        """An SM that no machine has may be the one that two share, or that the pins can build."""
        known = [sm for sm in catalog.capabilities if not sm.suffix]
        loaded = {
            sm for d in own for gpu in d.capabilities for sm in _loaded_by(gpu, known, catalog)
        }
        singles = listed or [_device([sm]) for sm in known if sm in loaded]
        pool = [device.capabilities[0] for device in singles if len(device.capabilities) == 1]
        needed_by: dict[Device, set[Device]] = {}
        for device in (device for device in own if len(device.capabilities) > 1):
            sms, joint = device.capabilities, list[Device]()
            if not any(_covers(other.capabilities, sms, catalog) for other in singles):
                joint += _joint(sms, pool, catalog)
            if tuned and set(sms) <= set(pool):
                joint.append(device)
            for extra in set(joint).difference(listed):
                needed_by.setdefault(extra, set()).add(device)
        return {**dict.fromkeys(singles), **needed_by}

    def coverage(self, build: Combination, gpu: MachineGpu, catalog: Catalog) -> Coverage | None:
        return coverage(build, gpu.capability, catalog) if gpu.capability else None

    def nix_settings(self, build: Combination, catalog: Catalog) -> Mapping[str, object]:
        sms = build.capabilities
        without_cudnn = not build.prebuilt and below_cudnn_floor(sms, catalog)
        targets = compiled_targets(build, catalog)
        return Attrs(
            version=str(build.cuda),
            capabilities=tuple(sm.dotted for sm in sms),
            **({} if targets == sms else {"targets": tuple(sm.dotted for sm in targets)}),
            ptx=ptx_target(sms).dotted if build.ptx else None,
            libraries=(
                *catalog.cuda_libraries,
                *([] if without_cudnn else [catalog.cudnn_library]),
            ),
        )

    def describe(self, build: Combination) -> str:
        gpus = " and ".join(map(str, build.capabilities))
        return f"CUDA {build.cuda}" + ("" if build.prebuilt else f" on {gpus}, {level(build)}")

    def minimum_driver(self, device: Device, toolkit: Minor | None, catalog: Catalog) -> str:
        return minimum_driver(toolkit, device.capabilities, catalog) if toolkit else "-"
