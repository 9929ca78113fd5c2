"""For each build, the node affinity that admits the nodes on which it runs.

The engine is asked about every GPU and driver that the catalog knows, so the terms also hold for
nodes that join later. The fleet's own nodes are then checked one by one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import yaml

from forage_gen.base.problems import Problem, warning
from forage_gen.base.versions import Minor
from forage_gen.catalog.node_labels import load_node_labels
from forage_gen.compat.jetsons import is_jetson
from forage_gen.compat.machine import Machine, MachineGpu, processor
from forage_gen.machines.gaps import named
from forage_gen.machines.inventory.records import LabelValues, NodeFacts
from forage_gen.plan.ranking import rank
from forage_gen.plan.variants import Variant
from forage_gen.project.deploy.offers import DriverNumber, DriverSpan, Offers, driver_spans

_NAME_FIELD = "metadata.name"


class LabelTest(NamedTuple):
    """A requirement of a node selector."""

    key: str
    operator: str
    values: tuple[str, ...] = ()

    def holds(self, labels: LabelValues) -> bool:
        value = labels.get(self.key)
        if self.operator in ("Gt", "Lt"):
            if not (value and value.isascii() and value.isdigit() and len(value) < 19):
                return False
            number, bound = int(value), int(self.values[0])
            return number > bound if self.operator == "Gt" else number < bound
        if self.operator == "DoesNotExist":
            return value is None
        return (value in self.values) == (self.operator == "In")


# A node is admitted if it passes all the tests of any term.
Term = tuple[LabelTest, ...]


class Affinity(NamedTuple):
    """`machines` are the fleet's entries that it runs on, and `best_for` those it is best for."""

    name: str
    terms: Sequence[Term]
    machines: Sequence[str]
    best_for: Sequence[str]

    def to_json(self) -> dict[str, Any]:
        """The value of `affinity` in a pod's spec."""
        terms = []
        for term in self.terms:
            parts: dict[str, list[dict[str, object]]] = {}
            for key, operator, values in term:
                part = "matchFields" if key == _NAME_FIELD else "matchExpressions"
                listed = {"values": list(values)} if values else {}
                parts.setdefault(part, []).append({"key": key, "operator": operator, **listed})
            terms.append(parts)
        required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
        return {"nodeAffinity": required}


def _one_of(key: str, *values: object) -> LabelTest:
    return LabelTest(key, "In", tuple(map(str, values)))


def _between(low: DriverNumber, high: DriverNumber, keys: Sequence[str]) -> Iterator[Term]:
    """Versions from `low` up to `high`, a label for each number. A bound of zeros is none.

    Only Gt and Lt compare as numbers, and the driver writes `08`.
    """
    if not (any(low) or any(high)):
        yield ()
        return
    key, rest = keys[0], keys[1:]

    def within(first: int, last: int | None) -> Term:
        above = [LabelTest(key, "Gt", (str(first - 1),))] if first else []
        return (*above, *([] if last is None else [LabelTest(key, "Lt", (str(last + 1),))]))

    def at(number: int, low: DriverNumber, high: DriverNumber) -> Iterator[Term]:
        return ((*within(number, number), *more) for more in _between(low, high, rest))

    zeros = (0,) * len(rest)
    if any(high) and low[0] == high[0]:
        yield from at(low[0], low[1:], high[1:])
        return
    first, last = low[0] + any(low[1:]), high[0] - 1 if any(high) else None
    if last is None or first <= last:
        yield within(first, last)
    if any(low[1:]):
        yield from at(low[0], low[1:], zeros)
    if any(high[1:]):
        yield from at(high[0], zeros, high[1:])


class _Affinities:
    def __init__(self, offers: Offers) -> None:
        self._offers, self._catalog, self._labels = offers, offers.catalog, load_node_labels()
        self._spans = driver_spans(self._catalog)
        self._drivers: dict[object, tuple[DriverSpan, ...]] = {}

    def _on_cpu(self, variant: Variant) -> Term | None:
        """None if labels cannot tell its system or its level."""
        labels, wanted = self._labels, set(variant.isa.features if variant.isa else ())
        names = [name for name, flags in labels.cpu_features.items() if wanted & set(flags)]
        told = {flag for name in names for flag in labels.cpu_features[name]}
        arch = {own: name for name, own in labels.architectures.items()}.get(
            processor(variant.system)
        )
        if not (arch and variant.system.endswith("-linux") and told >= wanted):
            return None
        features = (_one_of(labels.cpu_prefix + name, "true") for name in names)
        return _one_of(labels.os, "linux"), _one_of(labels.arch, arch), *features

    def _verdicts(self, variant: Variant, machine: Machine) -> list[bool]:
        """Whether it runs, for each span of drivers.

        Floors and ceilings are each crossed once, so two drivers with the same problems share them
        with all between. That is not so on a Jetson, where a driver stands for a JetPack.
        """
        spans, is_ordered = self._spans, not is_jetson(machine, self._catalog)

        @cache
        def found(index: int) -> set[tuple[str, str]]:
            fit = self._offers.fit(variant, spans[index].on(machine, self._catalog))
            return {(problem.severity, problem.rule) for problem in fit.problems}

        def between(first: int, last: int) -> list[bool]:
            if first == last or (is_ordered and found(first) == found(last)):
                return [all(severity != "error" for severity, _ in found(first))] * (
                    last - first + 1
                )
            middle = (first + last) // 2
            return between(first, middle) + between(middle + 1, last)

        return between(0, len(spans) - 1)

    def _working_drivers(self, variant: Variant, machine: Machine) -> tuple[DriverSpan, ...]:
        """Builds that differ only in their Python or their CPU level share the answer."""
        cell = variant.cell._replace(python=Minor(0, 0), cpu_isa=None)
        key = (cell, variant.pin.name, variant.source, variant.settings.ptx, machine)
        if key not in self._drivers:
            runs = dict(zip(self._spans, self._verdicts(variant, machine), strict=True))
            working = [list(spans) for is_sound, spans in groupby(runs, runs.get) if is_sound]
            self._drivers[key] = tuple(DriverSpan(own[0].low, own[-1].high) for own in working)
        return self._drivers[key]

    def _on_nvidia(self, variant: Variant, bare: Machine) -> Iterator[Term]:
        minors: dict[tuple[int, tuple[DriverSpan, ...]], list[int]] = {}
        is_arm, known = variant.isa and variant.isa.is_arm, self._catalog.capabilities
        for sm in sorted(
            sm for sm in known if not sm.suffix and (is_arm or not known[sm].arm_only)
        ):
            machine = replace(bare, gpus=(MachineGpu(capability=sm),))
            if self._offers.runs(variant, machine):
                drivers = self._working_drivers(variant, machine)
                minors.setdefault((sm.major, drivers), []).append(sm.minor)
        major_key, minor_key = self._labels.capability
        for (major, drivers), own in minors.items():
            for low, high in drivers:
                bounds = (low or (0, 0, 0), high or (0, 0, 0))
                for term in _between(*bounds, self._labels.driver_parts[0]):
                    yield _one_of(major_key, major), _one_of(minor_key, *own), *term

    def _on_others(self, variant: Variant, bare: Machine) -> Iterator[Term]:
        """Nodes without a GPU, and those with only AMD's."""
        labels = self._labels
        keys = (labels.product, labels.capability[0], *labels.cloud_products)
        no_nvidia = (
            *(LabelTest(key, "DoesNotExist") for key in keys),
            LabelTest(labels.nvidia_present, "NotIn", ("true",)),
        )
        served, others = list[str](), list[str]()
        for gfx, numbers in labels.amd_devices.items():
            runs = self._offers.runs(variant, replace(bare, gpus=(MachineGpu(gfx=gfx),)))
            (served if runs else others).extend(numbers)
        if self._offers.runs(variant, bare):
            test = ("NotIn", tuple(others)) if served else ("DoesNotExist", ())
            yield (*no_nvidia, LabelTest(labels.amd_device, *test)) if others else no_nvidia
        elif served:
            yield (*no_nvidia, _one_of(labels.amd_device, *served))

    def by_labels(self, variant: Variant) -> list[Term]:
        if (on_cpu := self._on_cpu(variant)) is None:
            return []
        bare = Machine(gpus=(), cpu_system=variant.system)
        on_gpus = (*self._on_nvidia(variant, bare), *self._on_others(variant, bare))
        return [(*on_cpu, *term) for term in on_gpus]


def _by_name(nodes: Sequence[NodeFacts], operator: str) -> Iterator[LabelTest]:
    """A test of a field takes one value, so the label of the host's name is preferred."""
    if hostnames := tuple(sorted({node.hostname for node in nodes if node.hostname})):
        yield LabelTest(load_node_labels().hostname, operator, hostnames)
    yield from (LabelTest(_NAME_FIELD, operator, (n.name,)) for n in nodes if not n.hostname)


def _named_nodes(names: Sequence[str]) -> Problem:
    return warning(
        "deploy-by-name",
        "deploy",
        detected=f"the affinity names the nodes {named(names)}",
        constraint="their labels do not tell all that the fleet knows of them, so a new node like "
        "them is not judged alike",
        fix="Install or update Node Feature Discovery and the GPU's labeller, and save the list "
        "of nodes again.",
    )


def _no_nodes(names: Sequence[str]) -> Problem:
    return warning(
        "deploy-no-affinity",
        "deploy",
        detected=f"no affinity for {named(names)}",
        constraint="no label tells the nodes on which such a build runs",
        fix="If the cluster has such nodes, name its list of nodes as `from` under `fleet`.",
    )


def affinities(offers: Offers, variants: Sequence[Variant]) -> tuple[list[Affinity], list[Problem]]:
    fleet, maker = offers.plan.spec.fleet, _Affinities(offers)
    best = {machine: offers.best(machine) for machine in {m.machine for m in fleet}}
    # Alike nodes share one map of labels.
    kinds: dict[tuple[Machine, int], list[NodeFacts]] = {}
    for member in fleet:
        for node in member.nodes:
            kinds.setdefault((member.machine, id(node.labels)), []).append(node)

    # A CPU that nobody knows is trusted with no higher level than the one it is planned for.
    planned = {
        machine: rank(offers.plan.variants, machine, offers.catalog)[0].key.isa
        for machine in best
        if machine.cpu_features is None
    }

    def serves(variant: Variant, machine: Machine) -> bool:
        level = offers.fit(variant, machine).key.isa
        return offers.runs(variant, machine) and level <= planned.get(machine, level)

    found, by_name = [], set[str]()
    for variant in variants:
        terms = maker.by_labels(variant)
        served = {machine for machine in best if serves(variant, machine)}
        wrong: dict[bool, list[NodeFacts]] = {True: [], False: []}
        for (machine, _), nodes in kinds.items():
            is_admitted = any(all(test.holds(nodes[0].labels) for test in term) for term in terms)
            if is_admitted != (machine in served):
                wrong[is_admitted] += nodes
                by_name.update(node.name for node in nodes)
        terms = [(*term, *_by_name(wrong[True], "NotIn")) for term in terms]
        terms += [(test,) for test in _by_name(wrong[False], "In")]
        chosen = {machine for machine, fit in best.items() if fit and fit.variant is variant}
        entries = ([m.name for m in fleet if m.machine in own] for own in (served, chosen))
        found.append(Affinity(offers.name(variant), terms, *entries))
    problems = [_named_nodes(sorted(by_name))] if by_name else []
    if nowhere := [affinity.name for affinity in found if not affinity.terms]:
        problems.append(_no_nodes(nowhere))
    return [affinity for affinity in found if affinity.terms], problems


class _Dumper(yaml.SafeDumper):
    """Kubernetes reads `08` and `1e3` as numbers, and `y` as true, so values are always quoted."""

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        node = super().represent_sequence(tag, sequence, flow_style)
        for item in node.value:
            if isinstance(item, yaml.ScalarNode):
                item.style, node.flow_style = '"', True
            else:
                item.flow_style = any(key.value == "key" for key, _ in item.value)
        return node


def affinity_text(affinity: Affinity) -> str:
    document = {"affinity": affinity.to_json()}
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, width=200).rstrip("\n")
