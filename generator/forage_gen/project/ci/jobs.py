"""A plan's builds as the job matrix of a GitHub workflow."""

import heapq
import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import NamedTuple

from forage_gen.base.problems import ForageError, Problem, error, errors, warning
from forage_gen.catalog.builders import load_builder_facts
from forage_gen.compat.facts import Catalog
from forage_gen.matrix.caches import Cache
from forage_gen.plan.costs import build_hours, dependency_builds, estimate
from forage_gen.plan.planner import Plan
from forage_gen.plan.variants import Variant
from forage_gen.project.building.states import on_system, survey
from forage_gen.project.ci.runners import Labels, Runners, invalid
from forage_gen.project.nix import store
from forage_gen.project.nix.batches import Progress


@dataclass(frozen=True)
class Unit:
    """Packages that go to one machine, so that the torch under them is built once.

    `hours` is the high estimate for that torch, if it is among them.
    """

    system: str
    packages: tuple[str, ...]
    torch: Variant | None = None
    hours: int = 0
    verify: tuple[str, ...] = ()
    images: tuple[str, ...] = ()
    # Whether that torch is still to be built, with all that is below it.
    builds_torch: bool = False

    @property
    def cpu_isa(self) -> str | None:
        return self.torch.cell.cpu_isa if self.torch else None


class Job(NamedTuple):
    runner: Labels
    units: Sequence[Unit]

    @property
    def system(self) -> str:
        return self.units[0].system

    @property
    def is_self_hosted(self) -> bool:
        return "self-hosted" in self.runner

    @property
    def hours(self) -> int:
        return sum(unit.hours for unit in self.units)

    def to_json(self) -> dict[str, object]:
        packages = [name for unit in self.units for name in unit.packages]
        torches = [unit.torch for unit in self.units if unit.torch]
        isas = {unit.cpu_isa for unit in self.units}
        more = f" and {len(packages) - 1} more" if len(self.units) > 1 else ""
        images = [name for unit in self.units for name in unit.images]
        return {
            "name": packages[0] + more,
            "system": self.system,
            "cpu_isa": isas.pop() if len(isas) == 1 else None,
            "runner": self.runner[0] if len(self.runner) == 1 else list(self.runner),
            "packages": packages,
            "verify": [name for unit in self.units for name in unit.verify],
            "system_features": sorted({f for t in torches for f in t.settings.system_features}),
            **({"images": images} if images else {}),
        }


def units(plan: Plan, only: Collection[str] | None = None) -> Iterator[Unit]:
    """The units of the packages named, by default of all.

    A kernel that any system can build is built for those that the rest of the plan has.
    """
    listed = [package for package in plan.published if package.record]
    in_use = {variant.system for variant in plan.variants}
    in_use = in_use or {package.systems[0] for package in listed if len(package.systems) == 1}
    wanted = [package for package in listed if only is None or package.name in only]
    on_torch = defaultdict(list)
    for package in wanted:
        on_torch[package.variant and package.variant.name].append(package)
    for variant in plan.variants:
        if packages := on_torch[variant.name]:
            names = tuple(package.name for package in packages)
            _, hours = build_hours(variant, plan.catalog.estimates)
            verify = tuple(package.name for package in packages if "shell" in package.outputs)
            builds_torch = only is None or variant.name in only
            images = tuple(package.name for package in packages if package.kind == "image")
            yield Unit(
                variant.system, names, variant, hours * builds_torch, verify, images, builds_torch
            )
    for package in on_torch[None]:
        systems = [s for s in load_builder_facts().runners if s in package.systems]
        for system in [s for s in systems if s in in_use] or systems[:1]:
            yield Unit(system, (package.name,))


def _narrowed(unit: Unit, lacking: Collection[str], also: Collection[str]) -> Unit:
    """A unit with only the packages that are `lacking`, and those that are wanted `also`."""

    def kept(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(name for name in names if name in lacking or name in also)

    builds_torch = unit.torch is not None and unit.torch.name in lacking
    return replace(
        unit,
        packages=kept(unit.packages),
        hours=unit.hours * builds_torch,
        verify=kept(unit.verify),
        images=kept(unit.images),
        builds_torch=builds_torch,
    )


def uncached(
    plan: Plan,
    work: Sequence[Unit],
    also: Collection[str],
    caches: Sequence[Cache],
    nixpkgs_src: Path | None,
    progress: Progress,
) -> list[Unit]:
    """The work that no cache has. Raises ForageError where that cannot be known."""
    known = {package.name: package for package in plan.packages if package.record}
    asked = [
        on_system(known[name], unit.system)
        for unit in work
        for name in dict.fromkeys([*unit.packages, *([unit.torch.name] if unit.torch else ())])
        if name in known
    ]
    found = survey(plan, asked, caches, store.configuration(), nixpkgs_src, progress)
    lacking = defaultdict(set)
    for item in found.buildables:
        if item.out not in found.holdings.places:
            lacking[item.system].add(item.name)
    doubts = [replace(problem, severity="error") for problem in found.holdings.problems if lacking]
    if problems := [*errors(found.problems), *doubts]:
        raise ForageError(problems)
    narrowed = (_narrowed(unit, lacking[unit.system], also) for unit in work)
    return [unit for unit in narrowed if unit.packages]


def _weight(unit: Unit) -> int:
    return unit.hours or 1


def _shares(groups: Sequence[Sequence[Unit]], most: int) -> list[int]:
    """How many jobs each group gets: one, and then another wherever jobs are longest."""
    shares = [1] * len(groups)
    totals = [sum(map(_weight, group)) for group in groups]
    for _ in range(most - len(groups)):
        crowded = [index for index, group in enumerate(groups) if shares[index] < len(group)]
        if not crowded:
            break
        shares[max(crowded, key=lambda index: totals[index] / shares[index])] += 1
    return shares


def _split(group: Sequence[Unit], count: int) -> list[list[Unit]]:
    """The units in `count` jobs: longest first, each to the job that has least so far."""
    if count == len(group):
        return [[unit] for unit in group]
    jobs: list[list[Unit]] = [[] for _ in range(count)]
    loads = [(0, index) for index in range(count)]
    for unit in sorted(group, key=_weight, reverse=True):
        load, index = loads[0]
        jobs[index].append(unit)
        heapq.heapreplace(loads, (load + _weight(unit), index))
    return jobs


def _spread(groups: Mapping[tuple[str, Labels], Sequence[Unit]], most: int) -> list[Job]:
    shares = _shares(list(groups.values()), most)
    return [
        Job(labels, part)
        for ((_, labels), group), share in zip(groups.items(), shares, strict=True)
        for part in _split(group, share)
    ]


def _queues(jobs: Sequence[Job]) -> dict[str, list[Job]]:
    """The jobs for self-hosted runners, by system. One runner may have the labels of them all."""
    queues = defaultdict(list)
    for job in jobs:
        if job.is_self_hosted:
            queues[job.system].append(job)
    return queues


def _cancelled(queue: Sequence[Job], runner_count: int) -> int:
    """How many jobs would wait too long, if the longest are taken first."""
    free_at, lost = [0] * min(runner_count, len(queue)), 0
    for hours in sorted((job.hours for job in queue), reverse=True):
        if free_at[0] >= load_builder_facts().queue_hours:
            lost += 1
        else:
            heapq.heapreplace(free_at, free_at[0] + hours)
    return lost


def pack(
    work: Sequence[Unit], runners: Runners, max_jobs: int | None, runner_count: int | None = None
) -> list[Job]:
    """One job for each unit, or where that makes too many, several units to a job.

    With `runner_count`, so few self-hosted jobs that none waits until it is cancelled.
    """
    limit = load_builder_facts().matrix_jobs
    most = limit if max_jobs is None else max_jobs
    if not 1 <= most <= limit:
        fix = "For more, make several with `--shard`."
        raise invalid("--max-jobs", str(most), f"a matrix holds from 1 to {limit} jobs", fix)
    groups = defaultdict(list)
    for unit in work:
        groups[unit.system, runners.labels(unit.system, unit.cpu_isa)].append(unit)
    if len(groups) > most:
        problem = error(
            "ci-too-many-jobs",
            "--max-jobs",
            detected=f"the builds need {len(groups)} different runners",
            constraint=f"`--max-jobs` is {most}",
            fix=f"Raise it to {len(groups)}, or give several CPU levels one `--runner`.",
        )
        raise ForageError([problem])
    jobs = _spread(groups, most)
    for system, queue in _queues(jobs).items():
        if runner_count and _cancelled(queue, runner_count):
            own = {(system, job.runner): groups[system, job.runner] for job in queue}
            jobs = [job for job in jobs if (job.system, job.runner) not in own]
            jobs += _spread(own, runner_count)
    return jobs


def shared_jobs(jobs: Sequence[Job], runners: Runners, catalog: Catalog) -> list[Job]:
    """For each system, a job for the dependencies that several of its jobs would each build."""
    by_system = defaultdict(list)
    for job in jobs:
        if any(unit.builds_torch for unit in job.units):
            by_system[job.system].append(job)
    shared = []
    for system, group in by_system.items():
        if len(group) > 1:
            work = [unit for job in group for unit in job.units if unit.builds_torch]
            builds = dependency_builds((unit.torch for unit in work if unit.torch), catalog)
            minutes = sum(build.minutes[1] for build in builds if len(build.variants) > 1)
            names = tuple(name for unit in work for name in unit.packages)
            largest = min((job.runner for job in group), key=runners.is_standard)
            unit = Unit(system, names, hours=ceil(minutes / 60))
            shared.append(Job(runners.given.get(system, largest), [unit]))
    return shared


def check_budget(work: Sequence[Unit], plan: Plan, budget: float) -> None:
    names = {unit.torch.name for unit in work if unit.torch and unit.builds_torch}
    new = [variant for variant in plan.variants if variant.name in names]
    cost = estimate(new, plan.catalog, [v for v in plan.variants if v.name not in names])
    if cost.hours[1] > budget:
        problem = error(
            "ci-over-budget",
            "--budget",
            detected=f"an estimated {cost.hours[0]} to {cost.hours[1]} build hours on "
            f"{cost.cores} cores",
            constraint=f"`--budget` is {budget:g}",
            fix="`forage-gen diff` says what is rebuilt and why. Rebuild less, or raise it.",
        )
        raise ForageError([problem])


def matrix(jobs: Sequence[Job]) -> dict[str, object]:
    return {"include": [job.to_json() for job in jobs]}


def matrix_text(jobs: Sequence[Job]) -> str:
    """The matrix on one line, as a step's output must be."""
    return json.dumps(matrix(jobs), separators=(",", ":"))


def job_warnings(
    jobs: Sequence[Job],
    runners: Runners,
    runner_count: int | None = None,
    shared: Sequence[Job] = (),
) -> Iterator[Problem]:
    facts = load_builder_facts()
    split = "Split the builds over several runs, with `--shard 1/N`, `2/N` and so on."
    yield from runners.warnings(
        (unit.system, unit.cpu_isa)
        for job in jobs
        for unit in job.units
        if unit.torch and not unit.torch.prebuilt
    )
    for job in sorted([*jobs, *shared], key=lambda job: job.hours, reverse=True):
        own = job.is_self_hosted
        limit = facts.self_hosted_hours if own else facts.hosted_hours
        if job.hours > limit:
            yield warning(
                "ci-job-too-long",
                "ci",
                detected=f"a job on {', '.join(job.runner)} takes up to an estimated "
                f"{job.hours} hours",
                constraint=f"GitHub stops a job on {'your' if own else 'its'} own runners "
                f"after {limit}",
                fix=split if own else f"{split} If the runner is yours, add `self-hosted` to it.",
            )
            break
    for system, queue in _queues(jobs).items():
        if lost := _cancelled(queue, runner_count or 1):
            have = f"{runner_count} runners" if (runner_count or 1) > 1 else "one runner"
            yield warning(
                "ci-queue-too-long",
                "--runner-count",
                detected=f"on {have}, up to {lost} of the {len(queue)} self-hosted jobs for "
                f"{system} would be lost",
                constraint=f"GitHub cancels a job that has waited {facts.queue_hours} hours",
                fix=f"Give all its CPU levels the same labels, with `--runner {system}=LABELS`."
                if runner_count
                else "Say how many runners it has with `--runner-count N`, and the builds are "
                "packed into that many jobs.",
            )
    if (size := len(matrix_text(jobs))) > facts.output_characters:
        yield warning(
            "ci-matrix-too-large",
            "ci",
            detected=f"a matrix of {size} characters",
            constraint=f"a job can hand on about {facts.output_characters}",
            fix=split,
        )
