"""A plan in a few words."""

from collections import Counter

from forage_gen.planning import Plan


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def contents(plan: Plan) -> str:
    counts = {
        "torch build": len(plan.variants),
        "companion": sum(len(variant.companions) for variant in plan.variants),
        "kernel variant": len(plan.kernel_variants),
    }
    return ", ".join(counted(n, noun) for noun, n in counts.items() if n) or "no variants"


def skipped_by_reason(plan: Plan) -> list[str]:
    """A cell that is impossible for two reasons counts under both."""
    reasons = Counter(problem for item in plan.skipped for problem in item.problems)
    lines = [f"{n:>5}  {p.detected}: {p.constraint}" for p, n in reasons.most_common()]
    return (
        [f"Skipped {counted(len(plan.skipped), 'impossible combination')}:", *lines]
        if lines
        else []
    )
