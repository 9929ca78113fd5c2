"""A machine as JSON, and as an entry for `fleet:`."""

import json
import re
from collections.abc import Mapping, Sequence

from forage_gen.base.versions import Minor
from forage_gen.compat import drivers
from forage_gen.compat.facts import Catalog, Isa
from forage_gen.compat.jetsons import jetpack_of
from forage_gen.compat.machine import Machine, MachineGpu, best_isa, processor
from forage_gen.compat.names import find_cpu, find_gpu

UNKNOWN = "unknown"

MatrixEntry = dict[str, object]


def levels(system: str | None, features: frozenset[str], catalog: Catalog) -> list[Isa]:
    """Every level that a CPU runs, lowest first."""
    isas = sorted(catalog.isas.values(), key=lambda isa: isa.rank)
    return [isa for isa in isas if isa.system == system and features.issuperset(isa.features)]


def level_features(system: str | None, flags: frozenset[str], catalog: Catalog) -> frozenset[str]:
    """The flags of the levels that a CPU runs. Without the others, alike machines are equal."""
    return frozenset(name for isa in levels(system, flags, catalog) for name in isa.features)


def newest_cuda(machine: Machine, catalog: Catalog) -> tuple[Minor | None, Minor | None]:
    """The newest toolkits that the driver runs: in full, and by minor-version compatibility.

    nvidia-smi's banner is no guide, since in a container it may be that of cuda-compat.
    On a Jetson the second counts cuda-compat too, which nixpkgs loads there.
    """
    if jetpack := jetpack_of(machine, catalog):
        same_major = (v for v in catalog.toolkits if v.major == jetpack.cuda.major)
        return jetpack.cuda, max([jetpack.cuda_by_compat or jetpack.cuda, *same_major])
    native = [kit.version for kit in drivers.runnable_toolkits(machine, catalog, native=True)]
    by_floor = [kit.version for kit in drivers.runnable_toolkits(machine, catalog, native=False)]
    return max(native, default=None), max(native + by_floor, default=None)


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def host_json(machine: Machine, catalog: Catalog) -> dict[str, object]:
    gpus = [
        {
            "name": gpu.name,
            "compute_capability": gpu.capability.dotted if gpu.capability else None,
            "gfx": gpu.gfx,
        }
        for gpu in machine.gpus or ()
    ]
    is_known = machine.gpus is not None and set(machine.gpus) != {MachineGpu()}
    isa = best_isa(machine, catalog)
    native, at_all = newest_cuda(machine, catalog)
    jetpack = jetpack_of(machine, catalog)
    return {
        "gpus": gpus if is_known else None,
        "driver": _text(machine.driver),
        "jetpack": _text(jetpack.version if jetpack else machine.jetpack),
        "cpu_isa": isa.name if isa else None,
        "system": machine.cpu_system,
        "os": machine.os,
        "cuda_native": _text(native),
        "cuda_max": _text(at_all),
    }


def _gpu_text(gpu: MachineGpu, catalog: Catalog) -> str:
    """The GPU's name if it reads back, since that tells whether cuda-compat applies."""
    if gpu.name and find_gpu(gpu.name, catalog) == gpu:
        return gpu.name
    return str(gpu.capability or gpu.gfx or UNKNOWN)


def _cpu_value(machine: Machine, catalog: Catalog) -> str | list[str]:
    """The CPU's level, or several for a virtual CPU that has less than real ones of it."""
    system, isa = machine.cpu_system, best_isa(machine, catalog)
    if isa is None or machine.cpu_features is None:
        return processor(system) if system and find_cpu(processor(system), catalog) else UNKNOWN
    runnable = levels(isa.system, machine.cpu_features, catalog)
    read_back = find_cpu(isa.name, catalog)
    if read_back and levels(isa.system, read_back.features or frozenset(), catalog) == runnable:
        return isa.name
    apart = [level for level in runnable if not set(level.features) <= set(isa.features)]
    return [level.name for level in (*(apart or runnable[-2:-1]), isa)]


def fleet_entry(machine: Machine, catalog: Catalog) -> MatrixEntry:
    """A machine under `fleet:`. An unknown driver or CPU is left out, but not an unknown GPU."""
    entry: MatrixEntry = {}
    gpus = (MachineGpu(),) if machine.gpus is None else machine.gpus
    if names := list(dict.fromkeys(_gpu_text(gpu, catalog) for gpu in gpus)):
        entry["gpu"] = names if len(names) > 1 else names[0]
    if machine.driver:
        entry["driver"] = str(machine.driver)
    if machine.jetpack:
        entry["jetpack"] = str(machine.jetpack)
    if machine.cpu_system:
        entry["cpu"] = _cpu_value(machine, catalog)
    if machine.os:
        entry["os"] = machine.os
    return entry


def machine_options(machine: Machine, catalog: Catalog) -> dict[str, str | list[str]]:
    """What is known of a machine, as the options of `what-if`."""
    entry = fleet_entry(machine, catalog) | ({"gpu": "none"} if machine.gpus == () else {})
    options: dict[str, str | list[str]] = {}
    for key, value in entry.items():
        values = value if isinstance(value, list) else [value]
        if known := [str(item) for item in values if item != UNKNOWN]:
            options[key] = known if key == "gpu" else known[-1]
    return options


def flow(value: object) -> str:
    """YAML on one line, in which any reader takes all but a count as text."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Sequence) and not isinstance(value, str):
        return "[" + ", ".join(map(flow, value)) + "]"
    text = str(value)
    if type(value) is int:
        return text
    plain = re.fullmatch(r"[A-Za-z]([A-Za-z0-9_ .+()-]*[A-Za-z0-9)])?", text)
    special = re.fullmatch(r"y|n|yes|no|on|off|true|false|null", text, re.IGNORECASE)
    return text if plain and not special else json.dumps(text, ensure_ascii=not text.isprintable())
