"""From the labels of a Kubernetes node to a machine."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from forage_gen.catalog.node_labels import load_node_labels
from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import Driver, Machine, MachineGpu
from forage_gen.compat.names import find_capability, find_gpu
from forage_gen.machines.gaps import ASK_BOTH
from forage_gen.machines.inventory.records import LabelValues, declared_host
from forage_gen.machines.reading import Host

_ASK = f"Install Node Feature Discovery and the GPU's labeller, or run `{ASK_BOTH}` on such a node."

# The labels that tell hardware, in order, and the patterns that the node's GPU resources match.
NodeHardware = tuple[tuple[tuple[str, str], ...], frozenset[str]]


@cache
def _telling() -> re.Pattern[str]:
    facts = load_node_labels()
    keys = (
        *(facts.hostname, facts.os, facts.arch, facts.product, facts.driver, facts.nvidia_present),
        *(*facts.capability, *facts.cloud_products),
        *(key for parts in facts.driver_parts for key in parts),
        *(facts.cpu_prefix + name for name in (*facts.cpu_features, *facts.cpu_signs)),
    )
    amd = f"({re.escape(facts.amd_former_prefix)})?({facts.amd_device}|{facts.amd_product}).*"
    others = (amd, facts.gpu_devices, facts.nvidia_resources, facts.amd_resources)
    return re.compile("|".join((*map(re.escape, keys), *others)))


@lru_cache(maxsize=4096)
def is_telling(key: str) -> bool:
    """Whether a label or a resource says anything of a node's name or hardware."""
    return bool(_telling().fullmatch(key))


def hardware_of(labels: Mapping[str, Any], capacity: Mapping[str, Any]) -> NodeHardware:
    facts = load_node_labels()
    kept = (key for key in filter(is_telling, labels) if key != facts.hostname)
    offered = [key for key in filter(is_telling, capacity) if str(capacity[key]) != "0"]
    kinds = (facts.nvidia_resources, facts.amd_resources)
    return (
        tuple(sorted((key, _text(labels[key])) for key in kept)),
        frozenset(kind for kind in kinds for key in offered if re.fullmatch(kind, key)),
    )


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, int) else value if isinstance(value, str) else ""


def _named(name: str, catalog: Catalog) -> MachineGpu:
    return find_gpu(name, catalog) or MachineGpu(name)


def _nvidia_gpus(labels: LabelValues, catalog: Catalog) -> Iterator[MachineGpu]:
    facts = load_node_labels()
    name = next(filter(None, map(labels.get, (facts.product, *facts.cloud_products))), None)
    if sm := find_capability(".".join(labels.get(key, "?") for key in facts.capability)):
        yield MachineGpu(name, sm)
    elif name:
        yield _named(name, catalog)


def _amd_values(labels: LabelValues, key: str) -> list[str]:
    found = set()
    for own in (key, load_node_labels().amd_former_prefix + key):
        found |= {name.removeprefix(f"{own}.") for name in labels if name.startswith(f"{own}.")}
        found.add(labels.get(own, ""))
    return sorted(found - {""})


def _amd_gpus(labels: LabelValues, catalog: Catalog) -> list[MachineGpu]:
    """By their names, or else by their PCI numbers."""
    facts = load_node_labels()
    named = [_named(name, catalog) for name in _amd_values(labels, facts.amd_product)]
    targets = {number: gfx for gfx, numbers in facts.amd_devices.items() for number in numbers}
    numbered = [
        MachineGpu(gfx=targets[number]) if number in targets else MachineGpu(f"AMD {number}")
        for number in _amd_values(labels, facts.amd_device)
    ]
    is_whole = len(named) >= len(numbered) and all(gpu.gfx for gpu in named)
    return named if is_whole else numbered or named


def _driver(labels: LabelValues) -> Driver | None:
    facts = load_node_labels()
    joined = (".".join(labels.get(key, "") for key in keys) for keys in facts.driver_parts)
    for text in (labels.get(facts.driver, ""), *joined):
        with suppress(ValueError):
            return Driver.parse(text.rstrip("."))
    return None


def node_host(hardware: NodeHardware, catalog: Catalog) -> Host:
    """A node has no GPU only if neither a label nor a resource shows any."""
    facts, labels, resources = load_node_labels(), dict(hardware[0]), hardware[1]
    true = {key for key, value in labels.items() if value.lower() == "true"}
    nvidia, amd = list(_nvidia_gpus(labels, catalog)), _amd_gpus(labels, catalog)
    is_hidden = (
        (not nvidia and (facts.nvidia_present in true or facts.nvidia_resources in resources))
        or (not amd and facts.amd_resources in resources)
        or (not (nvidia or amd) and any(re.fullmatch(facts.gpu_devices, key) for key in true))
    )
    names = {key.removeprefix(facts.cpu_prefix) for key in true if key.startswith(facts.cpu_prefix)}
    features = frozenset(flag for name in names for flag in facts.cpu_features.get(name, ()))
    arch = labels.get(facts.arch)
    system = f"{facts.architectures.get(arch, arch)}-linux" if arch else None
    by_features = (isa.system for isa in catalog.isas.values() if features & set(isa.features))
    system = system or next(by_features, None)
    os = labels.get(facts.os)
    machine = Machine(
        gpus=tuple(dict.fromkeys([*nvidia, *amd, *[MachineGpu()] * is_hidden])),
        driver=_driver(labels),
        cpu_features=features if names and system else None,
        cpu_system=system,
        os=os if os != "linux" and os in catalog.operating_systems else None,
    )
    return declared_host(machine, [], _ASK, catalog)
