"""From files in any format to groups of alike machines."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from forage_gen.base.files import too_large
from forage_gen.base.problems import InputError, Location, Problem
from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import Machine, MachineGpu, best_isa, processor
from forage_gen.compat.names import find_product
from forage_gen.machines import gaps
from forage_gen.machines.inventory.records import (
    MAX_KINDS,
    MAX_MACHINES,
    HostRecord,
    NodeFacts,
    malformed,
    too_many,
)
from forage_gen.machines.inventory.source import opened
from forage_gen.machines.reading import Host, Output, saved_host

# Slurm lists a node once for each of its partitions.
_MOST_MENTIONS = 10 * MAX_MACHINES


def _gpu_kinds(machine: Machine) -> object:
    is_known = machine.gpus is not None and not machine.unknown_gpus
    return {gpu[1:] for gpu in machine.gpus or ()} if is_known else None


# For each part of a machine: its fields, and what tells two apart, which is None if it is unknown.
_PARTS: Mapping[str, tuple[tuple[str, ...], Callable[[Machine], object]]] = {
    "gpu": (("gpus",), _gpu_kinds),
    "driver": (("driver", "jetpack"), lambda machine: machine.jetpack or machine.driver),
    "cpu": (("cpu_system", "cpu_features"), lambda machine: machine.cpu_features),
}


def _combined(first: Host, second: Host, is_outranked: bool) -> Host:
    """One host from two places. Unless the second is outranked, they must agree."""
    machine, problems = first.machine, []
    for part, (fields, told) in _PARTS.items():
        ours, theirs = told(first.machine), told(second.machine)
        is_empty = all(getattr(first.machine, field) is None for field in fields)
        source = second if ours is None and (theirs is not None or is_empty) else first
        if None not in (ours, theirs) and ours != theirs and not is_outranked:
            fix = "Remove the entry that is out of date. In a table, list all its GPUs in one cell."
            again = gaps.several_machines(f"it is listed again with another {part}")
            problems.append(replace(again, suggestion=fix))
        machine = replace(machine, **{field: getattr(source.machine, field) for field in fields})
        problems += [p for p in source.problems if p.component == part]
    if machine.nvidia_gpus and not (machine.driver or machine.jetpack):
        problems += [p for p in first.problems if p.component == "driver"]
    problems += [p for host in (first, second) for p in host.problems if p.component not in _PARTS]
    machine = replace(machine, os=machine.os or second.machine.os)
    return Host(machine, tuple(dict.fromkeys(problems)), first.cpu_model or second.cpu_model)


class Group(NamedTuple):
    """`size` alike machines. `names` are those that are known, and `nodes` those in Kubernetes."""

    machine: Machine
    size: int
    names: tuple[str, ...] = ()
    nodes: tuple[NodeFacts, ...] = ()
    cpu_model: str | None = None


class Inventory(NamedTuple):
    """Unless it `is_list`, the files were one machine's output, and there is one group.

    `outputs` are those of machines without a name.
    """

    groups: Sequence[Group]
    problems: Sequence[Problem]
    is_list: bool = True
    outputs: Sequence[Output] = ()


def _problems(records: Iterable[HostRecord]) -> Iterator[Problem]:
    """One for all the machines that have it, placed at the first."""
    affected: dict[Problem, tuple[Location, list[str]]] = {}
    for record in records:
        for problem in record.host.problems:
            affected.setdefault(problem, (record.place, []))[1].extend(record.names)
    for problem, (place, names) in affected.items():
        detected = f"{gaps.named(names)}: {problem.detected}" if names else problem.detected
        yield replace(problem, detected=detected).at(place)


def regrouped(groups: Iterable[Group], catalog: Catalog) -> list[Group]:
    """Machines are alike whatever the number of their GPUs and the spelling of their names."""

    @cache
    def product(gpu: MachineGpu) -> MachineGpu:
        known = find_product(gpu.name or "", catalog)
        return (
            gpu._replace(name=known.name if known else None) if gpu.capability or gpu.gfx else gpu
        )

    @cache
    def kind(machine: Machine) -> object:
        gpus = None if machine.gpus is None else frozenset(map(product, machine.gpus))
        return gpus, replace(machine, gpus=None)

    kinds: dict[object, list[Group]] = {}
    for group in groups:
        kinds.setdefault(kind(group.machine), []).append(group)
    joined = []
    for alike in kinds.values():
        machine, models = alike[0].machine, {group.cpu_model for group in alike}
        gpus = {product(gpu): gpu for gpu in machine.gpus or ()}
        joined.append(
            Group(
                replace(machine, gpus=machine.gpus and tuple(gpus.values())),
                sum(group.size for group in alike),
                tuple(name for group in alike for name in group.names),
                tuple(node for group in alike for node in group.nodes),
                models.pop() if len(models) == 1 else None,
            )
        )
    return joined


class _Register:
    """The records so far. A host that several places name is one machine."""

    def __init__(self) -> None:
        self.records: dict[object, HostRecord] = {}
        self._kinds: set[Host] = set()
        self._mentions = 0
        self._combined = cache(_combined)

    def _put(self, key: object, new: HostRecord) -> None:
        if old := self.records.get(key):
            first, second = (new, old) if new.is_measured > old.is_measured else (old, new)
            host = self._combined(first.host, second.host, first.is_measured > second.is_measured)
            new = first._replace(host=host, node=old.node or new.node)
        self.records[key] = new

    def add(self, record: HostRecord) -> None:
        """Raises InputError beyond a limit."""
        if record.size > len(record.names):
            self._put(len(self.records), record)
        else:
            for name in record.names:
                self._put(name, record._replace(names=(name,), size=1))
        self._kinds.add(record.host)
        self._mentions += len(record.names)
        if len(self.records) > MAX_MACHINES or self._mentions > _MOST_MENTIONS:
            raise too_many(record.place)
        if len(self._kinds) > MAX_KINDS:
            fix = "Check that its columns of GPUs, drivers and CPUs hold just those."
            raise too_large(f"more than {MAX_KINDS:,} kinds of machine", record.place, fix)


def read_inventory(paths: Sequence[Path], catalog: Catalog) -> Inventory:
    """The machines in these files, where `-` is stdin. Raises InputError if one is unreadable.

    All the output that names no host is that of one machine.
    """
    # Most fleets name no file, and start sooner without the readers.
    from forage_gen.machines.inventory.formats import read_file

    register, outputs, problems = _Register(), list[Output](), list[Problem]()
    for path in dict.fromkeys(paths):
        with opened(path) as file:
            found = None
            for found in read_file(file, catalog):
                if isinstance(found, HostRecord):
                    register.add(found)
                elif isinstance(found, Output):
                    outputs.append(found)
                else:
                    problems.append(found)
                if len(problems) > MAX_MACHINES:
                    raise InputError(problems)
            if found is None:
                fix = "Check the command that wrote it, and its filters."
                problems.append(malformed("no machine", "it must list one", fix, file.at()))
    if outputs:
        host = saved_host(outputs, catalog)
        if not register.records:
            alone = Group(host.machine, 1, cpu_model=host.cpu_model)
            return Inventory([alone], [*problems, *host.problems], False, outputs)
        register.add(HostRecord((), 1, host, outputs[0].place or Location("")))
    records = register.records.values()
    singles = (
        Group(host.machine, size, names, (node,) if node else (), host.cpu_model)
        for names, size, host, _, _, node in records
    )
    return Inventory(regrouped(singles, catalog), [*problems, *_problems(records)], True, outputs)


def _name_parts(machine: Machine, catalog: Catalog) -> list[str]:
    gpus, isa = machine.gpus, best_isa(machine, catalog)
    targets = sorted({str(gpu.capability or gpu.gfx or "gpu") for gpu in gpus or ()})
    return [
        "-".join(targets) or "cpu",
        isa.name if isa else processor(machine.cpu_system or ""),
        str(machine.jetpack or machine.driver or ""),
        "-".join(sorted(gpu.name or "" for gpu in gpus or ())),
        machine.os or "",
    ]


def group_names(stem: str, groups: Sequence[Group], catalog: Catalog) -> list[str]:
    """The stem, the GPU and the CPU level, and then only what tells groups apart.

    They do not depend on the order or the number of the machines, so they last.
    """
    if len(groups) == 1:
        return [stem]
    parts = [_name_parts(group.machine, catalog) for group in groups]
    names = [own[:2] for own in parts]
    for index in range(2, len(parts[0]) if parts else 0):
        values: dict[tuple[str, ...], set[str]] = {}
        for name, own in zip(names, parts, strict=True):
            values.setdefault(tuple(name), set()).add(own[index])
        for name, own in zip(names, parts, strict=True):
            name += [own[index]] * (len(values[tuple(name)]) > 1)
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        text = re.sub(r"[^a-z0-9_]+", "-", " ".join(name).lower().replace(".", "_")).strip("-")
        seen[text] += 1
        unique.append(f"{stem}-{text}" + (f"-{seen[text]}" if seen[text] > 1 else ""))
    return unique
