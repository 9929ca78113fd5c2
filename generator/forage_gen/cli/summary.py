"""A plan in a few words."""

from collections import Counter

from forage_gen.plan.costs import Cost
from forage_gen.plan.planner import Plan

_NOUNS = {"torch": "torch build", "kernel": "kernel variant"}


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def span(low: int, high: int, noun: str = "") -> str:
    """Such as `2 to 3 hours`, or `1 hour` where the ends are equal."""
    start = "" if low == high else f"{low} to "
    if not noun:
        return f"{start}{high}"
    return f"{start}{high} {noun}s" if start else counted(high, noun)


def contents(plan: Plan) -> str:
    counts = Counter(package.kind for package in plan.packages if package.record)
    return (
        ", ".join(counted(n, _NOUNS.get(kind, kind)) for kind, n in counts.items()) or "no variants"
    )


def skipped_by_reason(plan: Plan) -> list[str]:
    """A cell that is impossible for two reasons counts under both."""
    reasons = Counter(problem for item in plan.skipped for problem in item.problems)
    refused = [v.stack.problems[name] for v in plan.variants for name in v.stack.refused]
    reasons.update(problem for problems in refused for problem in problems)
    lines = [f"{n:>5}  {p.detected}: {p.constraint}" for p, n in reasons.most_common()]
    return (
        [f"Skipped {counted(len(plan.skipped) + len(refused), 'impossible combination')}:", *lines]
        if lines
        else []
    )


def prebuilt_advice(plan: Plan) -> str:
    upgrade = ", after `forage-gen render --upgrade-recipe`" if plan.recipe == 1 else ""
    has_rocm = any(variant.cell.rocm for variant in plan.variants)
    where = "`overrides`, for all but the ROCm builds" if has_rocm else "`build`"
    return f"Set `source: prebuilt` in {where}{upgrade}, if you can do without tuning."


def describe_cost(cost: Cost, builds: str) -> str:
    low, high = cost.dependency_hours
    below = f", including {span(low, high)} for {', '.join(cost.dependencies)}" if high else ""
    return (
        f"Estimated for {builds}: {span(*cost.hours, 'build hour')} on "
        f"{cost.cores} cores{below}. Memory: {cost.memory_per_job_gb:g} GB for each job, so "
        f"{cost.memory_gb} GB to use all {cost.cores} cores. Disk: up to {cost.disk_gb} GB, of "
        f"which {span(*cost.store_gb)} GB of results stay."
    )
