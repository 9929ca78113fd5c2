"""A POSIX shell script that picks, on each of the fleet's machines, what `select` would."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from forage_gen.base.problems import ForageError, Problem, warning
from forage_gen.compat.drivers import uses_windows_driver
from forage_gen.compat.facts import Catalog
from forage_gen.compat.jetsons import is_jetson, jetpack_of, jetpacks_for
from forage_gen.compat.machine import Machine, amd_gpus_in_use
from forage_gen.compat.names import machine_system
from forage_gen.machines.gaps import named
from forage_gen.plan.variants import Variant
from forage_gen.project.deploy.offers import DriverSpan, Offers, cannot_deploy, driver_spans
from forage_gen.project.templates import fill

# A command of the script, as its words.
Words = tuple[str, ...]


def _features(variant: Variant) -> frozenset[str]:
    return frozenset(variant.isa.features if variant.isa else ())


class _Chooser:
    """An entry often gives less than the machine shows, such as only its driver's branch.

    So it has a line for each driver and CPU that would change the choice.
    """

    def __init__(self, offers: Offers) -> None:
        self._offers, self._catalog = offers, offers.catalog
        self._spans = driver_spans(self._catalog)
        self._all_features = frozenset[str]().union(*map(_features, offers.variants))

    def _by_cpu(self, machine: Machine, among: Sequence[Variant]) -> list[Variant]:
        """The best build on the best CPU, then the best that needs less, down to the entry's."""
        chosen: list[Variant] = []
        for fit in self._offers.running(replace(machine, cpu_features=self._all_features), among):
            needed = _features(fit.variant)
            if not any(needed >= _features(better) for better in chosen):
                chosen.append(fit.variant)
            if machine.cpu_features is not None and machine.cpu_features >= needed:
                break
        return chosen

    def _cases(self, machine: Machine) -> Iterator[tuple[list[Words], list[Variant]]]:
        """The tests of the driver, each with its builds."""
        catalog = self._catalog
        anyhow = replace(machine, driver=None, jetpack=None, cpu_features=None)
        among = [fit.variant for fit in self._offers.running(anyhow)]
        if is_jetson(machine, catalog):
            own = jetpack_of(machine, catalog)
            versions = [row.version for row in ([own] if own else jetpacks_for(machine, catalog))]
            for version in [machine.jetpack] if machine.jetpack else versions:
                builds = self._by_cpu(replace(machine, jetpack=version), among)
                yield [("jetpack", str(version))], builds
        elif machine.nvidia_gpus:

            def builds_for(span: DriverSpan) -> list[Variant]:
                return self._by_cpu(span.on(machine, catalog), among)

            for builds, alike in groupby(self._branch(machine), builds_for):
                spans = list(alike)
                bounds = (spans[0].low or (0,), spans[-1].high or (10_000,))
                yield [("driver", *map(_dotted, bounds))], builds
        else:
            yield [], self._by_cpu(machine, among)

    def _branch(self, machine: Machine) -> Sequence[DriverSpan]:
        """Windows' numbers do not show their branch."""
        if not machine.driver or uses_windows_driver(machine, self._catalog):
            return self._spans
        first, end = (machine.driver.branch, 0, 0), (machine.driver.branch + 1, 0, 0)
        cut = ((max(low or first, first), min(high or end, end)) for low, high in self._spans)
        return [DriverSpan(low, high) for low, high in cut if low < high]

    def lines(self, machine: Machine, has_twin: bool) -> Iterator[tuple[Words, ...]]:
        """`has_twin` says that the fleet also has such a machine without cuda-compat."""
        system = machine_system(machine, self._catalog)
        for own in [system] if system else sorted({v.system for v in self._offers.variants}):
            is_wsl = uses_windows_driver(machine, self._catalog)
            tests: list[Words] = [("system", f"{own}-wsl" if is_wsl else own)]
            nvidia, amd = _targets(machine, self._catalog)
            tests.append(("nvidia", *nvidia))
            # An AMD processor's own GPU is seldom listed beside an NVIDIA card.
            tests += [("amd", *amd)] if amd or not nvidia else []
            tests += [("cuda_compat",)] if has_twin else []
            for more, builds in self._cases(replace(machine, cpu_system=machine.cpu_system or own)):
                for variant in builds:
                    level = (
                        [("cpu", variant.isa.name)] if variant.isa and variant.isa.features else []
                    )
                    yield (*tests, *more, *level, ("choose", self._offers.name(variant)))


def _dotted(parts: Sequence[int]) -> str:
    return ".".join(map(str, parts)).removesuffix(".0").removesuffix(".0")


def _targets(machine: Machine, catalog: Catalog) -> tuple[Words, Words]:
    nvidia = {str(sm) for _, sm in machine.nvidia_gpus}
    return tuple(sorted(nvidia)), tuple(
        sorted({gfx for _, gfx in amd_gpus_in_use(machine, catalog)})
    )


class ShellCase(NamedTuple):
    patterns: str
    value: str


def _products(machines: Sequence[Machine], catalog: Catalog) -> Iterator[ShellCase]:
    """For an nvidia-smi that is too old to tell the capability."""
    names: dict[str, set[str]] = {}
    for gpu, sm in (pair for machine in machines for pair in machine.nvidia_gpus):
        known = (other.name for other in catalog.gpus if other.capability == sm)
        names.setdefault(str(sm), set()).update(known, [gpu.name] if gpu.name else ())
    for target, own in sorted(names.items()):
        plain = sorted({name.removeprefix("NVIDIA ") for name in own if name.isprintable()})
        yield from [ShellCase("|".join(map(shlex.quote, plain)), target)] if plain else ()


def _boards(catalog: Catalog) -> list[ShellCase]:
    """The name with the most words comes first: an Orin Nano is no Nano."""
    jetsons = (gpu for gpu in catalog.gpus if gpu.kind == "jetson")
    names = [(name.split(), gpu) for gpu in jetsons for name in (gpu.name, *gpu.also)]
    names.sort(key=lambda pair: -len(pair[0]))
    return [ShellCase(shlex.join(words), str(gpu.capability)) for words, gpu in names]


def _releases(catalog: Catalog) -> list[ShellCase]:
    pairs = [(l4t, row.version) for row in catalog.jetpacks.values() for l4t in row.l4t]
    pairs.sort(key=lambda pair: -len(pair[0]))
    return [ShellCase(shlex.quote(f"{l4t}.") + "*", str(version)) for l4t, version in pairs]


def launcher(offers: Offers, flake: str) -> tuple[str, list[Problem]]:
    """The script. Raises ForageError without a fleet."""
    fleet, catalog, chooser = offers.plan.spec.fleet, offers.catalog, _Chooser(offers)
    if not fleet:
        fix = "Add `fleet`. `forage-gen detect` prints it, on a machine or from an inventory."
        raise ForageError([cannot_deploy("no `fleet`", "a launcher knows only its machines", fix)])
    # The first line that holds counts, so those with more tests come first.
    machines = sorted(
        dict.fromkeys(member.machine for member in fleet),
        key=lambda machine: (not machine.cuda_compat, not machine.amd_gpus),
    )
    plain = {_targets(machine, catalog) for machine in machines if not machine.cuda_compat}
    lines = dict.fromkeys(
        line
        for m in machines
        for line in chooser.lines(m, m.cuda_compat and _targets(m, catalog) in plain)
    )
    levels = sorted({words[1] for line in lines for words in line if words[0] == "cpu"})
    has_jetsons = any(is_jetson(machine, catalog) for machine in machines)
    script = fill(
        "deploy/launcher.sh",
        flake=shlex.quote(flake),
        integrated="|".join(catalog.integrated_gfx),
        lines=[" && ".join(map(shlex.join, line)) for line in lines],
        levels=[ShellCase(shlex.quote(n), shlex.join(catalog.isas[n].features)) for n in levels],
        products=list(_products(machines, catalog)),
        boards=_boards(catalog) if has_jetsons else [],
        releases=_releases(catalog) if has_jetsons else [],
    )
    unserved = {machine for machine in machines if not offers.best(machine)}
    if not unserved:
        return script, []
    problem = warning(
        "deploy-unserved",
        "deploy",
        detected=f"no build for {named([m.name for m in fleet if m.machine in unserved])}",
        constraint="none with that Python and environment runs there, so the launcher will refuse",
        fix="If they need one, widen the environment's `match`, or choose another Python.",
    )
    return script, [problem]
