"""The builds that can be deployed, and what `select` says of each on a machine."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from forage_gen.base.problems import ForageError, Problem, error
from forage_gen.base.suggestions import did_you_mean
from forage_gen.base.versions import Minor
from forage_gen.compat.drivers import uses_windows_driver
from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import Driver, Machine, MachineGpu
from forage_gen.plan.packages import Package
from forage_gen.plan.planner import Plan
from forage_gen.plan.ranking import Fit, Fitter, order
from forage_gen.plan.selection import select_variant
from forage_gen.plan.variants import Variant

# A driver's branch, minor number and revision.
DriverNumber = tuple[int, ...]


class DriverSpan(NamedTuple):
    """The drivers from `low` up to, but without, `high`. None is no bound."""

    low: DriverNumber | None
    high: DriverNumber | None

    def on(self, machine: Machine, catalog: Catalog) -> Machine:
        """The machine with one of these drivers. Windows' have two numbers."""
        parts = (self.low or (100, 0, 0))[: 2 if uses_windows_driver(machine, catalog) else 3]
        return replace(machine, driver=Driver.parse(".".join(map(str, parts))))


def driver_spans(catalog: Catalog) -> list[DriverSpan]:
    """All drivers, cut at each version and branch that the catalog names.

    No rule can tell two drivers of one span apart, so one of them stands for all.
    """
    named = [text for row in catalog.jetpacks.values() for text in row.driver]
    for kit in catalog.toolkits.values():
        own = (kit.min_driver, kit.native_driver, kit.min_driver_windows, kit.native_driver_windows)
        named += filter(None, own)
    for sm in catalog.capabilities.values():
        named += map(str, filter(None, (sm.min_driver, sm.last_driver_branch)))
    for package in catalog.cuda_compat.values():
        named += map(str, package.branches + package.retired_branches)
    versions = {(*Driver.parse(text).parts, 0, 0)[:3] for text in named}
    versions |= {(branch + step, 0, 0) for branch, *_ in versions for step in (0, 1)}
    return [DriverSpan(low, high) for low, high in pairwise([None, *sorted(versions), None])]


def cannot_deploy(detected: str, constraint: str, fix: str) -> Problem:
    return error("deploy-impossible", "deploy", detected=detected, constraint=constraint, fix=fix)


class Offers:
    """For each variant, the package to deploy: an environment on it, or else its torch.

    Raises ForageError if the matrix has none for that Python and environment.
    """

    def __init__(self, plan: Plan, python: Minor | None, environment: str | None) -> None:
        self.plan, self.catalog = plan, plan.catalog
        self._fitter = cache(lambda machine: Fitter(machine, plan.catalog))
        self._lacking: dict[tuple[str, tuple[MachineGpu, ...] | None], set[str]] = {}
        self.packages: dict[str, Package] = {}
        for package in plan.published:
            variant, record = package.variant, package.record or {}
            kinds = (
                ("environment",) if environment is not None else ("torch", "companion", "package")
            )
            is_wanted = package.kind in kinds and record.get("environment") == environment
            if variant and is_wanted and python in (None, variant.cell.python):
                self.packages.setdefault(variant.name, package)
        self.variants = [variant for variant in plan.variants if variant.name in self.packages]
        if not self.variants:
            raise ForageError([self._nothing(python, environment)])

    def _nothing(self, python: Minor | None, environment: str | None) -> Problem:
        names = [entry.name for entry in self.plan.spec.environments]
        if environment is not None and environment not in names:
            fix = did_you_mean(environment, names, None if names else "Add it to `environments`.")
            return cannot_deploy(
                f"the environment `{environment}`", "the matrix has none so named", fix
            )
        detected = f"no build for Python {python}" if python else "no build of torch"
        return cannot_deploy(detected, "there is nothing to deploy", "See `forage-gen list`.")

    def name(self, variant: Variant) -> str:
        return self.packages[variant.name].name

    def fit(self, variant: Variant, machine: Machine) -> Fit:
        return self._fitter(machine)(variant)

    def has_code(self, package: Package, machine: Machine) -> bool:
        """Whether the Python packages in it have code for the machine's GPUs."""
        record, variant = package.record or {}, package.variant
        inside = {record.get("package"), *record.get("packages", ())} - {None}
        if not (inside and variant and variant.stack.problems):
            return True
        if (key := (variant.name, machine.gpus)) not in self._lacking:
            alone = replace(self.plan, variants=(variant,), kernels=())
            self._lacking[key] = set(select_variant(alone, Machine(gpus=machine.gpus)).lacking)
        return self._lacking[key].isdisjoint(inside)

    def runs(self, variant: Variant, machine: Machine) -> bool:
        return self.fit(variant, machine).runs and self.has_code(
            self.packages[variant.name], machine
        )

    def running(self, machine: Machine, among: Sequence[Variant] | None = None) -> list[Fit]:
        """In `select`'s order, best first."""
        variants = self.variants if among is None else among
        fits = (self.fit(variant, machine) for variant in variants if self.runs(variant, machine))
        return sorted(fits, key=order)

    def best(self, machine: Machine) -> Fit | None:
        return next(iter(self.running(machine)), None)
