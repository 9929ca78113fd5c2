"""The plan as plain records, and the builds that it could do without."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from forage_gen.base.nixlang import nix_name
from forage_gen.plan.costs import estimate
from forage_gen.plan.packages import Row
from forage_gen.plan.planner import Plan
from forage_gen.plan.torch import cell_record
from forage_gen.plan.variants import Variant


def variant_records(plan: Plan) -> Iterator[Row]:
    return (package.record for package in plan.packages if package.record)


def skipped_records(plan: Plan) -> Iterator[Row]:
    for item in plan.skipped:
        yield {
            "kind": "torch",
            **cell_record(item.cell),
            "problems": [p.to_json() for p in item.problems],
        }
    for variant in plan.variants:
        for name in variant.stack.refused:
            problems = [problem.to_json() for problem in variant.stack.problems[name]]
            yield {
                "kind": "package",
                "package": name,
                **cell_record(variant.cell),
                "problems": problems,
            }
    for kernel in plan.kernels:
        for left in kernel.left_out:
            yield left.slot.record | {"problems": [left.problem.to_json()]}


def fleet_records(plan: Plan) -> Iterator[Row]:
    for assignment in plan.assignments:
        yield {
            "name": assignment.machine,
            "attribute": f"fleet.{nix_name(assignment.machine)}",
            "variants": [variant.name for variant in assignment.variants],
            "problems": [problem.to_json() for problem in assignment.problems],
        }


def same_code(plan: Plan) -> list[list[Variant]]:
    """Groups of builds that differ only in CPU levels for which torch compiles alike."""
    groups: dict[object, list[Variant]] = {}
    for v in (v for v in plan.variants if v.compiles_torch):
        cell = v.cell._replace(cpu_isa=(v.isa.same_code_as or v.isa.name) if v.isa else None)
        # Builders may need other features for it, and the code is still the same.
        settings = repr(replace(v.settings, system_features=()))
        groups.setdefault((cell, v.pin.name, settings), []).append(v)
    return [group for group in groups.values() if len(group) > 1]


class Savings(NamedTuple):
    """What the strategy saves, against the `full_builds` that `strategy: full` would make."""

    full_builds: int
    builds: int
    hours: tuple[int, int]


def savings(plan: Plan) -> Savings | None:
    """None without a fleet."""
    if not plan.assignments:
        return None
    full, own = (estimate(v, plan.catalog).hours for v in (plan.unthinned, plan.variants))
    low, high = sorted(max(0, before - after) for before, after in zip(full, own, strict=True))
    builds = max(0, len(plan.unthinned) - len(plan.variants))
    return Savings(len(plan.unthinned), builds, (low, high))
