"""A plan's builds as the job matrix of a GitHub workflow."""

import heapq
import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from forage_gen.base.problems import ForageError, Problem, error, warning
from forage_gen.catalog.builders import load_builder_facts
from forage_gen.plan.costs import build_hours
from forage_gen.plan.planner import Plan
from forage_gen.plan.variants import Variant
from forage_gen.project.ci.runners import Labels, Runners, invalid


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

    @property
    def cpu_isa(self) -> str | None:
        return self.torch.cell.cpu_isa if self.torch else None


class Job(NamedTuple):
    runner: Labels
    units: Sequence[Unit]

    @property
    def hours(self) -> int:
        return sum(unit.hours for unit in self.units)

    def to_json(self) -> dict[str, object]:
        packages = [name for unit in self.units for name in unit.packages]
        torches = [unit.torch for unit in self.units if unit.torch]
        isas = {unit.cpu_isa for unit in self.units}
        more = f" and {len(packages) - 1} more" if len(self.units) > 1 else ""
        return {
            "name": packages[0] + more,
            "system": self.units[0].system,
            "cpu_isa": isas.pop() if len(isas) == 1 else None,
            "runner": self.runner[0] if len(self.runner) == 1 else list(self.runner),
            "packages": packages,
            "verify": [name for unit in self.units for name in unit.verify],
            "system_features": sorted({f for t in torches for f in t.settings.system_features}),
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
            yield Unit(variant.system, names, variant, hours * builds_torch, verify)
    for package in on_torch[None]:
        systems = [s for s in load_builder_facts().runners if s in package.systems]
        for system in [s for s in systems if s in in_use] or systems[:1]:
            yield Unit(system, (package.name,))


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


def pack(work: Sequence[Unit], runners: Runners, max_jobs: int | None) -> list[Job]:
    """One job for each unit, or where that makes too many, several units to a job."""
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
    shares = _shares(list(groups.values()), most)
    return [
        Job(labels, part)
        for ((_, labels), group), share in zip(groups.items(), shares, strict=True)
        for part in _split(group, share)
    ]


def matrix(jobs: Sequence[Job]) -> dict[str, object]:
    return {"include": [job.to_json() for job in jobs]}


def matrix_text(jobs: Sequence[Job]) -> str:
    """The matrix on one line, as a step's output must be."""
    return json.dumps(matrix(jobs), separators=(",", ":"))


def job_warnings(jobs: Sequence[Job], runners: Runners) -> Iterator[Problem]:
    facts = load_builder_facts()
    split = "Split the builds over several runs, with `--shard 1/N`, `2/N` and so on."
    yield from runners.warnings(
        (unit.system, unit.cpu_isa)
        for job in jobs
        for unit in job.units
        if unit.torch and not unit.torch.prebuilt
    )
    for job in sorted(jobs, key=lambda job: job.hours, reverse=True):
        own = "self-hosted" in job.runner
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
    if (size := len(matrix_text(jobs))) > facts.output_characters:
        yield warning(
            "ci-matrix-too-large",
            "ci",
            detected=f"a matrix of {size} characters",
            constraint=f"a job can hand on about {facts.output_characters}",
            fix=split,
        )
