"""Which packages are wanted, what Nix makes of them, and where each is already built."""

import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple

from forage_gen.base.problems import ForageError, InputError, Problem, error
from forage_gen.base.suggestions import did_you_mean
from forage_gen.matrix.caches import Cache, nix_settings
from forage_gen.plan.packages import Package
from forage_gen.plan.planner import Plan
from forage_gen.project.building.caches import Holdings, ask_caches
from forage_gen.project.nix import store
from forage_gen.project.nix.batches import Limits, Progress, unseen
from forage_gen.project.nix.evaluate import evaluate_packages

BuildState = Literal["local", "cached", "missing", "unknown", "built", "failed", "skipped"]


class Buildable(NamedTuple):
    """A package on one system, as Nix evaluated it, with the derivation that verifies it."""

    package: Package
    drv: str
    out: str
    check_drv: str | None
    check_out: str | None
    features: frozenset[str]
    # A store path that refers to both derivations.
    holder: str

    @property
    def name(self) -> str:
        return self.package.name

    @property
    def system(self) -> str:
        return self.package.systems[-1]


class Standing(NamedTuple):
    """Where a package is. `cache` is the first that has it, even if it is `local` too."""

    name: str
    system: str
    state: BuildState
    path: str | None = None
    cache: str | None = None


class Survey(NamedTuple):
    """`local` has those of the packages' paths that this store has."""

    buildables: Sequence[Buildable]
    local: set[str]
    holdings: Holdings
    problems: Sequence[Problem]

    def standing(self, item: Buildable) -> Standing:
        cache = self.holdings.places.get(item.out)
        absent: BuildState = "unknown" if self.holdings.problems else "missing"
        state: BuildState = "local" if item.out in self.local else "cached" if cache else absent
        return Standing(item.name, item.system, state, item.out, cache.url if cache else None)


def on_system(package: Package, preferred: str) -> Package:
    """The package for one system: the preferred, if it can be built for that."""
    system = preferred if preferred in package.systems else package.systems[-1]
    return replace(package, systems=(system,))


def named(plan: Plan, names: Sequence[str]) -> list[Package]:
    """The packages with these names or shell patterns, by default all, in the plan's order."""
    if not names:
        return [package for package in plan.published if package.record]
    known, chosen, problems = [package.name for package in plan.published], set[str](), []
    for name in (text.rpartition("#")[2] for text in names):
        found = [name] if name in known else [other for other in known if fnmatchcase(other, name)]
        chosen.update(found)
        if not found:
            otherwise = "`forage-gen list --names` shows them. A matrix goes after `--matrix`."
            problem = error(
                "package-name-unknown",
                "NAME",
                detected=f"`{name}`",
                constraint="the matrix has no such package",
                fix=did_you_mean(name, known, otherwise),
            )
            problems.append(problem)
    if problems:
        raise InputError(problems)
    return [package for package in plan.published if package.name in chosen]


def survey(
    plan: Plan,
    packages: Iterable[Package],
    caches: Sequence[Cache],
    config: Mapping[str, Any],
    nixpkgs_src: Path | None = None,
    progress: Progress = unseen,
) -> Survey:
    """Evaluate packages, and look for them. What does not evaluate is left out, with an error."""
    values, problems = evaluate_packages(
        plan, list(packages), "builds", nixpkgs_src, progress, Limits()
    )
    buildables = [
        Buildable(
            package,
            drv=value["drv"],
            out=value["out"],
            check_drv=value["check_drv"],
            check_out=value["check_out"],
            features=frozenset(value["features"]),
            holder=value["holder"],
        )
        for package, value in values
    ]
    paths = {item.out for item in buildables}
    progress(0, 0, "Asking the caches")
    holdings = ask_caches(caches, paths, config)
    return Survey(buildables, store.valid(paths), holdings, [*problems, *holdings.problems])


def install_commands(plan: Plan, names: Collection[str]) -> tuple[dict[str, str], list[Problem]]:
    """For those of these packages that a cache has, a command that needs no project.

    The problems, all warnings, say why that is not known of some.
    """
    packages = [package for package in plan.published if package.name in names]
    try:
        found = survey(plan, packages, plan.spec.caches, store.configuration())
    except ForageError as failure:
        return {}, [replace(problem, severity="warning") for problem in failure.problems]
    commands = {}
    for item in found.buildables:
        if cache := found.holdings.places.get(item.out):
            options = [(f"--{key}", *values) for key, values in nix_settings([cache]).items()]
            words = ["nix", "profile", "install", item.out, *chain.from_iterable(options)]
            commands[item.name] = shlex.join(words)
    return commands, [replace(problem, severity="warning") for problem in found.problems]
