"""From matrix.yaml, its kernels and what the lock holds still to a Plan."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from forage_gen.base.problems import (
    ForageError,
    InputError,
    Location,
    Problem,
    error,
    errors,
    warning,
)
from forage_gen.base.suggestions import did_you_mean
from forage_gen.compat.facts import BuilderPin, Catalog, Pin
from forage_gen.matrix.reader import read_spec
from forage_gen.matrix.recipes import RECIPE
from forage_gen.matrix.spec import Spec
from forage_gen.plan.expansion import expand
from forage_gen.plan.packages import Package, name_problems
from forage_gen.plan.stack import stack_problems
from forage_gen.plan.torch import torch_packages
from forage_gen.plan.variables import variable_problems
from forage_gen.plan.variants import Assignment, Skipped, Variant

# Kernels, fleets and environments are imported only for a matrix that has them.
if TYPE_CHECKING:
    from forage_gen.plan.kernels.model import KernelProject, KernelVariant, PlannedKernel


@dataclass(frozen=True, kw_only=True)
class Lock:
    """`pins` are those from the catalog. The user's own stand in matrix.yaml, which wins.

    `recipe_offered` is the newest recipe that the user has been told of. `default_pin` is the
    one that a matrix keeps when it names none. `matrix` is the file that was rendered.
    """

    matrix: str = "matrix.yaml"
    recipe: int = RECIPE
    recipe_offered: int = RECIPE
    pins: Mapping[str, Pin] = field(default_factory=dict)
    default_pin: str = ""
    kernel_hosts: Mapping[str, str] = field(default_factory=dict)
    kernel_builders: Mapping[str, BuilderPin] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Everything that a matrix builds. `pins` are in order of preference.

    `packages` has all that `nix build .#NAME` builds, each after what it is built on.
    With a fleet, `assignments` has each machine's builds, and `unthinned` the builds that there
    would be without the strategy.
    """

    spec: Spec
    catalog: Catalog
    lock: Lock
    pins: tuple[Pin, ...]
    variants: tuple[Variant, ...]
    skipped: tuple[Skipped, ...]
    kernels: tuple["PlannedKernel", ...]
    warnings: tuple[Problem, ...] = ()
    assignments: tuple[Assignment, ...] = ()
    unthinned: tuple[Variant, ...] = ()
    recipe: int = RECIPE
    packages: tuple[Package, ...] = ()

    @property
    def published(self) -> tuple[Package, ...]:
        return tuple(package for package in self.packages if package.published)

    @property
    def environments(self) -> tuple[Package, ...]:
        return tuple(package for package in self.packages if package.kind == "environment")

    @property
    def kernel_variants(self) -> tuple["KernelVariant", ...]:
        return tuple(variant for kernel in self.kernels for variant in kernel.variants)

    @property
    def default(self) -> str | None:
        """What a bare `nix build` builds."""
        if self.spec.default:
            return self.spec.default.value
        names = [package.name for package in self.environments]
        own = ("torch", "kernel") if self.spec.publish_torch else ("package", "companion")
        names = names or [p.name for p in self.published if p.record and p.kind in own]
        return names[0] if len(names) == 1 else None


def _whole_plan_problems(plan: Plan) -> Iterator[Problem]:
    spec = plan.spec
    names = [package.name for package in plan.published]
    if not plan.variants and not spec.kernels:
        yield error(
            "plan-empty",
            "matrix",
            detected="no variant",
            constraint="a matrix must build something",
            fix="Exclude less, or add a build.",
        ).at(spec.exclude[0].location if spec.exclude else Location(str(spec.file), 1, 1))
    elif spec.default and spec.default.value not in names:
        yield error(
            "default-unknown",
            "default",
            detected=f"`{spec.default.text}` in `default`",
            constraint="the matrix has no such variant",
            fix=did_you_mean(spec.default.text, names, "Name one that the matrix builds."),
        ).at(spec.default.location)


def _pins(spec: Spec, variants: Sequence[Variant], catalog: Catalog) -> tuple[Pin, ...]:
    used = sorted({variant.pin.name for variant in variants})
    fallback = [catalog.default_pin] if catalog.default_pin in used or not used else []
    return tuple(catalog.pins[name] for name in dict.fromkeys([*(spec.nixpkgs or fallback), *used]))


def _unused_pins(plan: Plan) -> Iterator[Problem]:
    for name in sorted(plan.spec.pins.keys() - {pin.name for pin in plan.pins}):
        yield warning(
            "entry-unused",
            "pins",
            detected=f"no build uses the pin `{name}`",
            constraint="a pin under `pins` counts only where `nixpkgs` names it",
            fix=f"Add `nixpkgs: {name}`.",
        ).at(Location(str(plan.spec.file)))


def _in_file_order(problems: Sequence[Problem], first: Path) -> tuple[Problem, ...]:
    def place(problem: Problem) -> tuple[bool, str, int, int]:
        file = problem.file or ""
        return (file != str(first), file, problem.line or 0, problem.column or 0)

    return tuple(sorted(dict.fromkeys(problems), key=place))


def _with_kernels(plan: Plan, projects: Sequence["KernelProject"], problems: list[Problem]) -> Plan:
    from forage_gen.catalog.kernel_builds import load_kernel_facts
    from forage_gen.plan.kernels.model import Context
    from forage_gen.plan.kernels.packages import kernel_packages
    from forage_gen.plan.kernels.planner import plan_kernel

    context = Context(
        catalog=plan.catalog,
        facts=load_kernel_facts(),
        pins=plan.pins,
        variants=plan.variants,
        recipe=plan.recipe,
        locked_hosts=plan.lock.kernel_hosts,
        locked_builders=plan.lock.kernel_builders,
    )
    planned = [plan_kernel(project, context) for project in projects]
    problems += [problem for _, found in planned for problem in found]
    kernels = tuple(kernel for kernel, _ in planned)
    packages = (p for k in kernels for p in kernel_packages(k, context))
    return replace(plan, kernels=kernels, packages=(*plan.packages, *packages))


def with_rocm(locked: Mapping[str, Pin], catalog: Catalog) -> dict[str, Pin]:
    """A pin that was locked without its ROCm has that of the catalog's at the same revision."""
    known, about = {pin.rev: pin for pin in catalog.pins.values()}, {"rocm", "gfx"}
    return {
        name: replace(
            pin, rocm=same.rocm, gfx=same.gfx, inferred=pin.inferred | (same.inferred & about)
        )
        if not pin.rocm and (same := known.get(pin.rev))
        else pin
        for name, pin in locked.items()
    }


def make_plan(path: Path, catalog: Catalog, lock: Lock, recipe: int) -> Plan:
    """Raises InputError if a file is malformed, and ForageError if the builds are impossible."""
    if lock.default_pin in lock.pins:
        catalog = replace(catalog, default_pin=lock.default_pin)
    locked = with_rocm(lock.pins, catalog)
    spec, catalog, problems, can_judge = read_spec(path, catalog, locked, recipe)
    projects: list[KernelProject] = []
    kernels = None
    if spec.kernels:
        from forage_gen.plan.kernels.needs import unbuildable
        from forage_gen.plan.kernels.projects import read_projects

        projects, in_kernels = read_projects(spec, catalog)
        problems += in_kernels
        kernels = partial(unbuildable, projects, catalog=catalog)
    malformed = bool(errors(problems))
    if not can_judge:
        raise InputError(_in_file_order(problems, path))

    expansion = expand(spec, catalog, kernels)
    problems += [*expansion.problems, *variable_problems(spec, expansion.variants, catalog)]
    if not errors(expansion.problems) and (expansion.variants or not spec.fleet):
        problems += stack_problems(spec, (variant.stack for variant in expansion.variants))
    plan = Plan(
        spec=spec,
        catalog=catalog,
        lock=lock,
        pins=_pins(spec, expansion.variants, catalog),
        variants=expansion.variants,
        skipped=expansion.skipped,
        kernels=(),
        unthinned=expansion.unthinned,
        recipe=recipe,
        packages=tuple(torch_packages(expansion.variants, spec, catalog)),
    )
    # After an error, builds are missing that a machine may rightly count on.
    if spec.fleet and not errors(expansion.problems):
        from forage_gen.plan.fleet.assigning import assign

        assignments, about_machines = assign(spec, plan.variants, catalog)
        plan = replace(plan, assignments=assignments)
        problems += about_machines
    if projects:
        plan = _with_kernels(plan, projects, problems)
    # After an error, variants and kernels are missing that these may rightly name.
    if spec.environments and not errors(problems):
        from forage_gen.plan.environments import plan_environments

        packages, found = plan_environments(spec.environments, plan.packages, plan.kernels, catalog)
        plan = replace(plan, packages=(*plan.packages, *packages))
        problems += found
    if not errors(problems):
        problems += [*_whole_plan_problems(plan), *_unused_pins(plan)]
    problems += name_problems(plan.packages, Location(str(path)))
    if errors(problems):
        raise (InputError if malformed else ForageError)(_in_file_order(problems, path))
    return replace(plan, warnings=_in_file_order(problems, path))
