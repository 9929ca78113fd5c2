"""The builds that a fleet strategy chooses from, and those that it chooses."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from forage_gen.backends import BACKENDS, Device, devices_for
from forage_gen.base.problems import Problem, warning
from forage_gen.base.versions import Minor
from forage_gen.base.yaml_reader import Located
from forage_gen.compat.facts import Catalog, Isa, Pin
from forage_gen.compat.jetsons import is_jetson
from forage_gen.compat.machine import Driver, Machine, MachineGpu, best_isa
from forage_gen.compat.rules.running import (
    TOOLKIT_LACKS_GPU,
    build_against_cpu,
    build_against_gpus,
    judge_run,
)
from forage_gen.compat.targets import Combination
from forage_gen.matrix.crossing import distinct
from forage_gen.matrix.spec import Axes, Cell, Spec
from forage_gen.plan.fleet.set_cover import Cover, cover
from forage_gen.plan.ranking import Fit, Fitter, order
from forage_gen.plan.variants import Variant


class CandidateAxes:
    """`axes` are complete. `needed_by` has the lists of SMs that are there only for some machines.

    An SM or a CPU level that no machine has may still be the one that two machines share, or the
    only one that the pins can build, so the derived axes are wider than the fleet.
    """

    def __init__(self, spec: Spec, catalog: Catalog) -> None:
        self._spec = spec
        self._catalog = catalog
        machines = dict.fromkeys(member.machine for member in spec.fleet)
        self._machines = {m: devices_for(m, catalog, spec.recipe)[0] for m in machines}
        listed = distinct(spec.axes, "gpu_arch")
        more = self._more_devices(listed)
        self.needed_by = {
            device: {machine for machine, its in self._machines.items() if its in owners}
            for device, owners in more.items()
            if owners
        }
        levels = dict.fromkeys(map(self._level, catalog.isas.values()))
        self.derived = {"cpu_isa": self._written(levels)}
        for backend in BACKENDS.values():
            if (axis := backend.toolkit_axis) and axis in backend.axes:
                offered = {version for pin in self._pins() for version in getattr(pin, axis)}
                self.derived[axis] = self._written(sorted(offered))
        devices = (*spec.axes.get("gpu_arch", ()), *self._written(sorted(more.keys() - listed)))
        self.axes: Axes = {**self.derived, **spec.axes, "gpu_arch": devices}

    def _level(self, isa: Isa) -> str:
        """From recipe 2 on, a fleet gets no level that only repeats another's code."""
        return (self._spec.recipe > 1 and isa.same_code_as) or isa.name

    def _written(self, values: Iterable[Any]) -> tuple[Located[Any], ...]:
        place = self._spec.fleet[0].location
        return tuple(Located(value, str(value), place) for value in values)

    def _pins(self) -> list[Pin]:
        spec, catalog = self._spec, self._catalog
        names = spec.nixpkgs or (catalog.pins if "torch" in spec.axes else [catalog.default_pin])
        in_overrides = (name for override in spec.overrides for name in override.nixpkgs)
        return [catalog.pins[name] for name in (*names, *in_overrides)]

    def _more_devices(self, listed: Sequence[Device]) -> dict[Device, set[Device] | None]:
        found: dict[Device, set[Device] | None] = {}
        tuned = self._spec.strategy == "fleet-tuned"
        for kind, backend in BACKENDS.items():
            own = {device for device in self._machines.values() if device.kind == kind}
            found |= backend.shared_targets(own, listed, tuned, self._catalog)
        return found

    def full_matrix(self, cells: Iterable[Cell]) -> set[Cell]:
        """Those cells that cross what `matrix` lists and, for the rest, what the machines have."""
        axes = self._spec.axes
        devices = set(distinct(axes, "gpu_arch") or self._machines.values())
        best = (best_isa(machine, self._catalog) for machine in self._machines)
        levels = {None, *(distinct(axes, "cpu_isa") or (self._level(isa) for isa in best if isa))}
        return {cell for cell in cells if cell.gpu_arch in devices and cell.cpu_isa in levels}


T = TypeVar("T")

# For one machine: the builds that serve it, by their place in a group.
Fits = dict[int, Fit]


def _groups(variants: Iterable[Variant]) -> list[list[Variant]]:
    """The builds that can stand in for each other: one Python, and one torch and BLAS by name."""
    groups: dict[tuple[object, ...], list[Variant]] = {}
    for variant in variants:
        cell = variant.cell
        groups.setdefault((cell.python, cell.torch, cell.blas), []).append(variant)
    return list(groups.values())


def _for_each_group(
    variants: Iterable[Variant], solve: Callable[[list[Variant]], T]
) -> Iterator[tuple[list[Variant], T]]:
    """Most Pythons have the same builds, and then the same answer."""
    answers: dict[object, T] = {}
    python = Minor(0, 0)
    for group in _groups(variants):
        shape = tuple(
            (
                v.cell._replace(python=python),
                v.pin.name,
                v.source,
                v.doubts,
                v.settings.ptx,
                v.settings.nominal_blas,
            )
            for v in group
        )
        if shape not in answers:
            answers[shape] = solve(group)
        yield group, answers[shape]


def _fits(
    group: Sequence[Variant], machines: Iterable[Machine], catalog: Catalog
) -> dict[Machine, Fits]:
    """Most builds fail on their SMs or their CPU level alone, and those are few to judge."""
    by_sms: dict[Combination, list[int]] = {}
    by_level: dict[Combination, list[int]] = {}
    for place, v in enumerate(group):
        sms = Combination(capabilities=v.capabilities, ptx=v.settings.ptx)
        by_sms.setdefault(sms, []).append(place)
        by_level.setdefault(Combination(cpu_isa=v.isa, system=v.system), []).append(place)

    @cache
    def covering(gpus: tuple[MachineGpu, ...] | None) -> set[int]:
        host = Machine(gpus=gpus)
        parts = (part for part in by_sms if gpus or not part.capabilities)
        sound = (part for part in parts if not any(build_against_gpus(part, host, catalog)))
        return {place for part in sound for place in by_sms[part]}

    def running(machine: Machine) -> set[int]:
        sound = (part for part in by_level if not any(build_against_cpu(part, machine, catalog)))
        return {place for part in sound for place in by_level[part]}

    table = {}
    for machine in machines:
        fit, places = Fitter(machine, catalog), sorted(covering(machine.gpus) & running(machine))
        found = ((place, fit(group[place])) for place in places)
        table[machine] = {place: result for place, result in found if result.runs}
    return table


def _best(fits: Fits) -> int:
    return min(fits, key=lambda place: order(fits[place]))


def _preferred(fits: Fits, machine: Machine, recipe: int, catalog: Catalog) -> Fits:
    """The builds worth sharing: a machine gets a deficient one only for want of another."""
    if recipe > 1:
        least = min(((fit.key.fault, fit.key.kernels) for fit in fits.values()), default=None)
        return {p: fit for p, fit in fits.items() if (fit.key.fault, fit.key.kernels) == least}
    # Recipe 1 keeps its builds, so it ranks them by the desktop's drivers alone, and would
    # rather not use what those refuse or cuda-compat on a retired branch.
    ranked, refused = {}, set()
    for place, fit in fits.items():
        problems = [problem for problem in fit.problems if problem.rule != TOOLKIT_LACKS_GPU]
        if machine.driver and is_jetson(machine, catalog):
            branch = Driver.parse(str(machine.driver.branch))
            desktop = Machine(driver=branch, cuda_compat=machine.cuda_compat)
            problems = judge_run(Combination(cuda=fit.variant.cell.cuda), desktop, catalog)
        if any(p.severity == "error" or p.rule == "cuda-compat-branch-retired" for p in problems):
            refused.add(place)
        ranked[place] = fit._replace(key=fit.key._replace(fault=0, caveat=int(bool(problems))))
    return {place: fit for place, fit in ranked.items() if place not in refused} or ranked


def _costs(
    table: Mapping[Machine, Fits], counts: Counter[Machine], size: int
) -> list[dict[int, int]]:
    """The ranking as numbers, whose sums order as the ranking's parts do when summed one by one.

    Machines that rank the builds alike count as one, in an order that the file's does not affect.
    """
    kinds: Counter[tuple[tuple[int, tuple[int, ...]], ...]] = Counter()
    for machine, fits in table.items():
        kinds[tuple((place, found.key) for place, found in fits.items())] += counts[machine]
    keys = {key for kind in kinds for _, key in kind}
    numbers = dict.fromkeys(keys, 0)
    for part, values in enumerate(zip(*keys, strict=True)):
        low = min(values)
        base = (max(values) - low) * counts.total() + 1
        numbers = {key: number * base + key[part] - low for key, number in numbers.items()}
    costs: list[dict[int, int]] = [{} for _ in range(size)]
    for index, (kind, count) in enumerate(sorted(kinds.items())):
        for place, key in kind:
            costs[place][index] = numbers[key] * count
    return costs


def _unproved(found: Cover) -> Problem:
    size = len(found.builds)
    return warning(
        "fleet-search-cut-short",
        "strategy",
        detected=f"{size} builds serve the fleet, but as few as {found.at_least} might"
        if found.at_least < size
        else f"{size} builds are the fewest, but another {size} might fit the machines better",
        constraint="the exact search reached its limit",
        fix="List fewer values under `matrix`, above all fewer lists of several SMs.",
    )


def choose(
    spec: Spec, choices: CandidateAxes, candidates: Sequence[Variant], catalog: Catalog
) -> tuple[list[Variant], list[Problem]]:
    """The builds of a fleet strategy. The candidates' order settles what the ranking does not."""
    counts: Counter[Machine] = Counter()
    for member in spec.fleet:
        counts[member.machine] += member.size
    problems = []

    def solve(group: list[Variant]) -> Iterable[int]:
        table = _fits(group, counts, catalog)
        unwanted = {
            place
            for place, variant in enumerate(group)
            if (owners := choices.needed_by.get(variant.cell.gpu_arch))
            and not any(place in table[owner] for owner in owners)
        }
        for machine, fits in table.items():
            kept = {place: found for place, found in fits.items() if place not in unwanted}
            kept = _preferred(kept, machine, spec.recipe, catalog)
            # Sharing a build must not raise the level of a CPU that nobody knows.
            if kept and machine.cpu_features is None:
                lowest = min(found.key.isa for found in kept.values())
                kept = {place: found for place, found in kept.items() if found.key.isa == lowest}
            table[machine] = kept
        if spec.strategy == "fleet-tuned":
            return {_best(fits) for fits in table.values() if fits}
        found = cover(_costs(table, counts, len(group)))
        if not found.cheapest:
            problems.append(_unproved(found).at(spec.fleet[0].location))
        return found.builds

    chosen = [group[i] for group, places in _for_each_group(candidates, solve) for i in places]
    return chosen, problems


def best_fits(
    variants: Sequence[Variant], machines: Sequence[Machine], catalog: Catalog
) -> dict[Machine, list[Fit]]:
    """Each machine's best build in each group that has one for it, newest Python first."""

    def solve(group: list[Variant]) -> dict[Machine, int]:
        table = _fits(group, machines, catalog)
        return {machine: _best(fits) for machine, fits in table.items() if fits}

    fitters = {machine: Fitter(machine, catalog) for machine in machines}
    given: dict[Machine, list[Fit]] = {machine: [] for machine in machines}
    for group, best in _for_each_group(variants, solve):
        for machine, place in best.items():
            given[machine].append(fitters[machine](group[place]))
    for fits in given.values():
        fits.sort(key=lambda found: (found.key.python, order(found)))
    return given
