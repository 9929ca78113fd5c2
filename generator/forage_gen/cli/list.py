"""`forage-gen list`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated

import typer

from forage_gen.cli.arguments import DEFAULT_MATRIX, AsJson, Matrix
from forage_gen.cli.output import report, reporting, say, say_json, verdict_json
from forage_gen.cli.summary import contents, skipped_by_reason
from forage_gen.listing import Record, estimate, skipped_records, variant_records
from forage_gen.planning import Plan, load_plan

_COLUMNS = ("name", "system", "torch", "nixpkgs", "cuda", "gpu_arch", "cpu_isa")


def _table(records: Sequence[Record]) -> None:
    """Plain columns, never wrapped or cut, so that a name can be copied and piped."""

    def text(value: object) -> str:
        return (",".join(value) if isinstance(value, list) else str(value or "")) or "-"

    rows = [[column.upper() for column in _COLUMNS]]
    rows += [[text(record[column]) for column in _COLUMNS] for record in records]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  ".join(map(str.ljust, row, widths)).rstrip())


def _left_out(plan: Plan, each_cell: bool) -> list[str]:
    lines = skipped_by_reason(plan)
    if each_cell and plan.skipped:
        lines = lines[:1]
        for item in plan.skipped:
            lines.append(f"  {item.cell}")
            lines += [f"    {p.detected}: {p.constraint}. {p.suggestion}" for p in item.problems]
    kernels = [item for kernel in plan.kernels for item in kernel.left_out]
    if kernels:
        lines.append("Kernel variants left out:")
        lines += [f"  {k.slot.name}: {k.problem.detected}: {k.problem.constraint}" for k in kernels]
    return lines


def list_variants(
    matrix: Matrix = DEFAULT_MATRIX,
    skipped: Annotated[
        bool, typer.Option("--skipped", help="Show each impossible combination, and its fix.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show what the matrix builds, and roughly what that costs."""
    with reporting(as_json, variants=[], skipped=[]):
        plan = load_plan(matrix)
    records = list(variant_records(plan))
    cost = estimate(plan)
    if as_json:
        say_json(
            {
                "variants": records,
                "skipped": list(skipped_records(plan)),
                "estimate": asdict(cost),
                **verdict_json(plan.warnings),
            }
        )
        return
    report(plan.warnings)
    _table(records)
    say(f"\n{contents(plan)}.")
    if plan.variants:
        say(
            f"Estimated for torch alone: {cost.hours[0]} to {cost.hours[1]} build hours, "
            f"{cost.store_gb[0]} to {cost.store_gb[1]} GB of disk for the results, "
            f"and {cost.scratch_gb} GB more while one builds."
        )
    for line in _left_out(plan, skipped):
        say(line)
