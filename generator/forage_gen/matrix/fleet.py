"""Reading the machines under `fleet`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from yaml import Node

from forage_gen.base.problems import InputError, errors
from forage_gen.base.suggestions import BadValue
from forage_gen.base.yaml_reader import YamlReader, boolean, is_null, matching
from forage_gen.compat.facts import Catalog
from forage_gen.compat.jetsons import read_jetpack, with_its_gpu
from forage_gen.compat.machine import Driver, Machine, MachineGpu
from forage_gen.compat.names import Cpu, read_cpu, read_driver, read_gpu, read_isa, read_os
from forage_gen.compat.options import OptionReader, check_driver_vendor
from forage_gen.machines.gaps import ASK_CPU, ASK_GPU, named, undecided
from forage_gen.machines.inventory.grouping import (
    Group,
    Inventory,
    group_names,
    read_inventory,
    regrouped,
)
from forage_gen.machines.inventory.records import CELL_DOUBT
from forage_gen.matrix.axes import MACHINE_KEYS
from forage_gen.matrix.spec import Member

_UNKNOWN = "unknown"
_name = matching(r"\S.*", "a machine's name is one line of text", "Rename it.")
_count = matching(
    r"[1-9][0-9]{0,8}", "it must be a whole number from 1 up", "Write it in digits alone."
)


def _not_unknown(text: str, command: str) -> str:
    if text.lower() == _UNKNOWN:
        raise BadValue("no build is chosen by guess", f"Run `{command}` on that machine.")
    return text


def _gpu(catalog: Catalog, text: str) -> MachineGpu | None:
    if text.lower() in ("none", "cpu"):
        return None
    return read_gpu(_not_unknown(text, ASK_GPU), catalog)


def _cpu(catalog: Catalog, text: str) -> Cpu:
    return read_cpu(_not_unknown(text, ASK_CPU), catalog)


def _driver(text: str) -> Driver | None:
    return None if text.lower() in (_UNKNOWN, "none") else read_driver(text)


def _misplaced(key: str) -> str | None:
    own = {"gpu_arch": "gpu", "cpu_isa": "cpu", "cuda": "driver"}.get(key)
    return own and f"Describe the machine, not its build: write `{own}`."


def _completed(machine: Machine, stated: Mapping[str, Any]) -> Machine:
    """One of an inventory's machines, which the keys must not make all alike.

    `gpu` and `cpu` fill in only what is unknown, and a driver is only for an NVIDIA GPU.
    """
    own = dict(stated)
    if machine.gpus is not None:
        known = [gpu for gpu in machine.gpus if gpu not in machine.unknown_gpus]
        filled = own.get("gpus", machine.unknown_gpus) if machine.unknown_gpus else ()
        own["gpus"] = tuple(dict.fromkeys([*known, *filled]))
    if machine.cpu_features is not None or machine.cpu_system not in (None, own.get("cpu_system")):
        own |= {"cpu_system": machine.cpu_system, "cpu_features": machine.cpu_features}
    changed = replace(machine, **own)
    if changed.nvidia_gpus or changed.unknown_gpus:
        return changed
    return replace(changed, driver=machine.driver, jetpack=None, cuda_compat=False)


class _FleetReader:
    """A fleet repeats a few texts and files many times, so each is read once."""

    def __init__(self, doc: YamlReader, catalog: Catalog) -> None:
        self.doc = doc
        self.catalog = catalog
        self.gpu = cache(partial(_gpu, catalog))
        self.cpu = cache(partial(_cpu, catalog))
        self.path = cache(doc.project_path)
        self.inventories: dict[tuple[str, ...], Inventory] = {}

    def groups(self, key: Node, node: Node) -> Sequence[Group]:
        doc, where = self.doc, f"fleet.{key.value}"
        before = len(doc.problems)
        fields = doc.fields(node, where, MACHINE_KEYS, _misplaced)
        if not fields.keys() - {"count"} and len(doc.problems) == before:
            doc.missing(key, where, "cpu", "the entry says nothing of the machine", "avx2")
        stated = dict(self._stated(fields))
        given = {name: value for name, value in fields.items() if not is_null(value)}
        size = int(doc.get(given.get("count"), "count", _count) or 1)
        saved = self._saved(fields) if "from" in fields else None
        if saved and saved.is_list:
            groups = self._listed(saved, stated, given)
        else:
            # Every Jetson has a GPU.
            bare = Machine(gpus=None if "jetpack" in stated or "from" in fields else ())
            groups = [Group(replace(saved.groups[0].machine if saved else bare, **stated), size)]
        groups = [g._replace(machine=with_its_gpu(g.machine, self.catalog)) for g in groups]
        nvidia = next((group.machine for group in groups if group.machine.nvidia_gpus), None)
        if "driver" in stated and nvidia:
            options = OptionReader({}, self.catalog)
            check_driver_vendor(nvidia, True, options)
            doc.problems += [
                problem.at(doc.place(fields["driver"])) for problem in options.problems
            ]
        if errors(doc.problems[before:]):
            return ()
        for group in groups:
            for problem in undecided(group.machine):
                who = f"{named(group.names)}: " if group.names else ""
                problem = replace(problem, detected=who + problem.detected)
                doc.problems.append(problem.at(doc.place(key)))
        return () if errors(doc.problems[before:]) else groups

    def _listed(
        self, saved: Inventory, stated: Mapping[str, Any], given: Mapping[str, Node]
    ) -> list[Group]:
        doc = self.doc
        if "count" in given:
            detected, why = "`count` beside an inventory", "the file counts its machines"
            doc.report(given["count"], "value-invalid", "count", detected, why, "Remove `count`.")
        groups = [g._replace(machine=_completed(g.machine, stated)) for g in saved.groups]
        pairs = [(old.machine, new.machine) for old, new in zip(saved.groups, groups, strict=True)]
        for key, field in (("gpu", "gpus"), ("cpu", "cpu_features")):
            if key in given and all(getattr(a, field) == getattr(b, field) for a, b in pairs):
                why = "beside an inventory it only fills in what is unknown"
                fix = "Remove it, or change the inventory."
                detected = f"`{key}` changes no machine"
                doc.report(given[key], "entry-unused", key, detected, why, fix, "warning")
        return regrouped(groups, self.catalog)

    def _stated(self, fields: Mapping[str, Node]) -> Iterator[tuple[str, Any]]:
        """Machine's fields, as far as the entry's own keys give them."""
        doc = self.doc
        if node := fields.get("gpu"):
            if is_null(node):
                doc.wrong_shape(
                    node, "gpu", "a GPU", "Name it, or leave `gpu` out if there is none."
                )
            yield "gpus", tuple(filter(None, doc.values(node, "gpu", self.gpu)))
        given = {key: node for key, node in fields.items() if not is_null(node)}
        if "cpu" in given and (cpu := self._processor(given["cpu"])):
            yield from (("cpu_system", cpu.system), ("cpu_features", cpu.features))
        if "driver" in given:
            yield "driver", doc.get(given["driver"], "driver", _driver)
        if "jetpack" in given:
            read = partial(read_jetpack, catalog=self.catalog)
            yield "jetpack", doc.get(given["jetpack"], "jetpack", read)
        if "os" in given:
            yield "os", doc.get(given["os"], "os", lambda text: read_os(text, self.catalog))
        if "cuda_compat" in given:
            yield "cuda_compat", doc.get(given["cuda_compat"], "cuda_compat", boolean)

    def _processor(self, node: Node) -> Cpu | None:
        doc, items = self.doc, self.doc.items(node)
        if len(items) < 2:
            return doc.get(items[0] if items else node, "cpu", self.cpu)
        levels = doc.values(node, "cpu", lambda text: read_isa(text, self.catalog))
        if len({level.system for level in levels}) > 1:
            doc.wrong_shape(node, "cpu", "levels of one processor", "Give each machine an entry.")
        features = frozenset(feature for level in levels for feature in level.features)
        return Cpu(levels[0].system, features) if levels else None

    def _saved(self, fields: Mapping[str, Node]) -> Inventory | None:
        doc, node = self.doc, fields["from"]
        if not doc.items(node):
            doc.wrong_shape(node, "from", "a file", "Name the file of saved output.")
        paths = doc.values(node, "from", self.path)
        if not paths:
            return None
        try:
            if paths not in self.inventories:
                files = [(doc.path.parent / path).absolute() for path in paths]
                self.inventories[paths] = read_inventory(files, self.catalog)
        except InputError as failure:
            doc.problems += failure.problems
            return None
        saved = self.inventories[paths]
        # plan/fleet/assigning.py says what an unknown CPU or driver means for a fleet.
        settled = {"cpu", "driver", *fields}
        doc.problems += [
            problem if problem.file else problem.at(doc.place(node))
            for problem in saved.problems
            if problem.severity == "error"
            or problem.component not in (fields if problem.rule == CELL_DOUBT else settled)
        ]
        return saved


def read_fleet(doc: YamlReader, node: Node, catalog: Catalog) -> tuple[Member, ...]:
    """An inventory gives a member for each kind of machine in it."""
    reader = _FleetReader(doc, catalog)
    members: dict[str, Member] = {}
    for key, entry in doc.pairs(node, "fleet").values():
        stem = doc.value(key, "fleet", _name, verbatim=True)
        groups = reader.groups(key, entry)
        if stem is None:
            continue
        for name, group in zip(group_names(stem.value, groups, catalog), groups, strict=True):
            if name in members:
                why = "a kind of machine in an inventory gets that name too"
                doc.report(key, "key-duplicate", "fleet", f"a second `{name}`", why, "Rename one.")
            machine, size, hosts, nodes, _ = group
            members[name] = Member(name, machine, stem.location, size, hosts, nodes)
    return tuple(members.values())
