"""`forage-gen list`: the packages, a grid of the torch builds, the fleet and the cost."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, NamedTuple

import typer

from forage_gen.backends import Device
from forage_gen.base.nixlang import nix_name
from forage_gen.base.versions import Minor
from forage_gen.cli.options import DEFAULT_MATRIX, AsJson, Matrix
from forage_gen.cli.output import paragraph, report, reporting, say, say_json, verdict_json
from forage_gen.cli.summary import (
    contents,
    counted,
    describe_cost,
    prebuilt_advice,
    skipped_by_reason,
    span,
)
from forage_gen.matrix.spec import Cell
from forage_gen.plan.costs import estimate, saved_without
from forage_gen.plan.kernels.needs import kernel_minutes
from forage_gen.plan.listing import (
    fleet_records,
    same_code,
    savings,
    skipped_records,
    variant_records,
)
from forage_gen.plan.packages import Row
from forage_gen.plan.planner import Plan
from forage_gen.plan.selection import replaceable
from forage_gen.project.lock import load_plan

WIDTH = 80
IMPOSSIBLE = "x"
ABSENT = "."
_GAP = "  "
_WIDEST_LABEL = 36


class _GridRow(NamedTuple):
    device: Device
    toolkit: tuple[int, ...]
    toolkit_name: str
    blas: str

    def __str__(self) -> str:
        return " ".join(filter(None, (str(self.device), self.toolkit_name, self.blas)))


# By row and CPU level: the torch versions that are built, of which an impossible cell has none.
_Marks = dict[tuple[_GridRow, str | None], frozenset[Minor]]


def _marks_by_python(plan: Plan) -> dict[Minor, _Marks]:
    grids: dict[Minor, _Marks] = {}

    def mark(cell: Cell, *torch: Minor) -> None:
        marks = grids.setdefault(cell.python, {})
        row = _GridRow(cell.gpu_arch, cell.toolkit or (), cell.toolkit_name, cell.blas or "")
        place = row, cell.cpu_isa
        marks[place] = marks.get(place, frozenset()).union(torch)

    for variant in plan.variants:
        for cell in variant.cells:
            mark(cell, variant.source.line)
    for item in plan.skipped:
        mark(item.cell)
    return grids


def _bands(widths: Mapping[str, int], room: int) -> list[list[str]]:
    """The columns, in runs that fit side by side."""
    bands: list[list[str]] = [[]]
    for column in widths:
        if bands[-1] and sum(len(_GAP) + widths[c] for c in (*bands[-1], column)) > room:
            bands.append([])
        bands[-1].append(column)
    return bands


def _grid(marks: _Marks, levels: Sequence[str | None]) -> Iterator[str]:
    rows = sorted({row for row, _ in marks})
    table: dict[_GridRow, dict[str, str]] = {row: {} for row in rows}
    widths: dict[str, int] = {}
    for (row, level), torch in sorted(marks.items(), key=lambda item: levels.index(item[0][1])):
        column = level or "darwin"
        table[row][column] = ",".join(map(str, sorted(torch))) or IMPOSSIBLE
        widths[column] = max(widths.get(column, len(column)), len(table[row][column]))
    margin = max((n for n in map(len, map(str, rows)) if n <= _WIDEST_LABEL), default=0)

    def line(label: str, texts: Mapping[str, str], band: Sequence[str]) -> str:
        cells = (texts.get(column, ABSENT).ljust(widths[column]) for column in band)
        return _GAP.join([label.ljust(margin), *cells]).rstrip()

    for band in _bands(widths, WIDTH - margin):
        yield line("", {column: column for column in band}, band)
        for row, texts in table.items():
            if texts.keys().isdisjoint(band):
                continue
            label = str(row)
            if len(label) > margin:
                yield label
                label = ""
            yield line(label, texts, band)


def grid_lines(plan: Plan) -> Iterator[str]:
    """Pythons that have the same builds share a grid."""
    grids: list[tuple[_Marks, list[str]]] = []
    for python, marks in sorted(_marks_by_python(plan).items()):
        if same := next((pythons for other, pythons in grids if other == marks), None):
            same.append(str(python))
        else:
            grids.append((marks, [str(python)]))
    levels = [*(isa.name for isa in sorted(plan.catalog.isas.values(), key=lambda i: i.rank)), None]
    for marks, pythons in grids:
        yield from ("", f"Python {', '.join(pythons)}")
        yield from _grid(marks, levels)
    if grids:
        yield f"Each build shows its torch version.  {ABSENT} not built  {IMPOSSIBLE} impossible"


def _packed(names: Sequence[str]) -> list[str]:
    """Whole names, as many to a line as fit."""
    lines: list[str] = []
    for word in (*(f"{name}," for name in names[:-1]), f"{names[-1]}:"):
        if lines and len(lines[-1]) + 1 + len(word) <= WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def machine_lines(plan: Plan) -> Iterator[str]:
    """Machines that get the same builds stand together."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for assignment in plan.assignments:
        builds = tuple(variant.name for variant in assignment.variants)
        groups.setdefault(builds, []).append(assignment.machine)
    if groups:
        size = sum(member.size for member in plan.spec.fleet)
        yield from ("", f"Fleet of {counted(size, 'machine')}")
    for builds, machines in groups.items():
        yield from _packed(machines)
        yield from (f"  {name}" for name in builds)
    if groups:
        first = nix_name(plan.assignments[0].machine)
        yield f"`nix run {shlex.quote(f'.#fleet.{first}')}` starts that machine's build."


def saving_lines(plan: Plan) -> Iterator[str]:
    saved = savings(plan)
    if saved is None:
        return
    low, high = saved.hours
    yield paragraph(
        f"Saved: {span(low, high, 'build hour')}, against the "
        f"{counted(saved.full_builds, 'build')} of the full matrix."
    )
    given = {variant.name for assignment in plan.assignments for variant in assignment.variants}
    if spare := [variant for variant in plan.variants if variant.name not in given]:
        low, high = saved_without(spare, plan.variants, plan.catalog)
        advice = "" if plan.spec.plans_by_fleet else " `strategy: fleet` plans only what is needed."
        yield paragraph(
            f"No machine gets {len(spare)} of the builds ({span(low, high, 'hour')}).{advice}"
        )


_COLUMNS = ("name", "system", "nixpkgs")


def _table(records: Sequence[Row]) -> list[str]:
    """A name starts its line, whole. The other columns follow as far as they fit."""
    rows = [[column.upper() for column in _COLUMNS]]
    rows += [[record[column] or "-" for column in _COLUMNS] for record in records]
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    while len(widths) > 1 and sum(widths) - 2 > WIDTH:
        widths.pop()
    return ["".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _cost(plan: Plan) -> str:
    cost = estimate(plan.variants, plan.catalog)
    if builds := sum(variant.compiles_torch for variant in plan.variants):
        return paragraph(describe_cost(cost, counted(builds, "torch build")))
    low, high = cost.dependency_hours
    names = " with ".join(cost.dependencies)
    below = f" Unless a CUDA cache has it, {names} takes {span(low, high, 'hour')}."
    return paragraph("No torch is compiled." + (below if high else ""))


def _kernel_minutes(plan: Plan) -> tuple[int, int] | None:
    each = [kernel_minutes(variant) for variant in plan.kernel_variants]
    return (sum(low for low, _ in each), sum(high for _, high in each)) if each else None


def _prebuilt(plan: Plan) -> Row | None:
    """The builds that an official binary could replace."""
    builds = list(replaceable(plan))
    names = [variant.name for variant in builds]
    machines = [a.machine for a in plan.assignments if any(v.name in names for v in a.variants)]
    saved = saved_without(builds, plan.variants, plan.catalog)
    return {"variants": names, "machines": machines, "hours": saved} if builds else None


def _prebuilt_lines(plan: Plan) -> list[str]:
    if (found := _prebuilt(plan)) is None:
        return []
    names = set(found["machines"])
    size = sum(member.size for member in plan.spec.fleet if member.name in names)
    served = counted(size, "machine") if size else "the same hardware"
    low, high = found["hours"]
    return [
        paragraph(
            f"Official binaries would serve {served} in place of {len(found['variants'])} of the "
            f"builds, and save {span(low, high, 'build hour')}. {prebuilt_advice(plan)}"
        )
    ]


def _same_code_lines(plan: Plan) -> Iterator[str]:
    if groups := same_code(plan):
        spare = [variant for group in groups for variant in group[1:]]
        levels = ", ".join(dict.fromkeys(str(variant.cell.cpu_isa) for variant in spare))
        low, high = saved_without(spare, plan.variants, plan.catalog)
        yield paragraph(
            f"{len(spare)} of the builds ({levels}) differ from another only in a CPU level for "
            f"which torch compiles to the same code as for {groups[0][0].cell.cpu_isa}. "
            f"Without them you save {span(low, high, 'build hour')}."
        )


def _left_out(plan: Plan, each_cell: bool) -> list[str]:
    lines = skipped_by_reason(plan)
    if each_cell:
        lines = lines[:1]
        refused = (
            (f"{n} on {v.name}", v.stack.problems[n])
            for v in plan.variants
            for n in v.stack.refused
        )
        for what, problems in (*plan.skipped, *refused):
            lines.append(f"  {what}")
            lines += [f"    {p.detected}: {p.constraint}. {p.suggestion}" for p in problems]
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
    names: Annotated[
        bool, typer.Option("--names", help="Print only the names, one to a line.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show what the matrix builds, and roughly what that costs."""
    with reporting(
        as_json, variants=[], skipped=[], fleet=[], saved=None, prebuilt=None, same_code=[]
    ):
        plan = load_plan(matrix)
    records = list(variant_records(plan))
    if as_json:
        saved = savings(plan)
        say_json(
            {
                "variants": records,
                "skipped": list(skipped_records(plan)),
                "estimate": estimate(plan.variants, plan.catalog)._asdict(),
                "kernel_minutes": _kernel_minutes(plan),
                "fleet": list(fleet_records(plan)),
                "saved": saved._asdict() if saved else None,
                "prebuilt": _prebuilt(plan),
                "same_code": [[v.name for v in group] for group in same_code(plan)],
                "recipe": plan.recipe,
                **verdict_json(plan.warnings),
            }
        )
        return
    report(plan.warnings)
    if names:
        lines = [package.name for package in plan.published if package.record]
    else:
        # What is read at a glance comes last, where a terminal leaves it in view.
        lines = [
            *_table([record for record in records if record.get("published", True)]),
            *grid_lines(plan),
            *machine_lines(plan),
            "",
            f"{contents(plan)}.",
        ]
        lines += [_cost(plan), *saving_lines(plan), *_prebuilt_lines(plan)] if plan.variants else []
        if minutes := _kernel_minutes(plan):
            lines.append(f"Estimated for the kernels: {span(*minutes, 'build minute')}.")
        lines += _same_code_lines(plan)
        lines += [paragraph(line, " " * 7) for line in _left_out(plan, skipped)]
    for line in lines:
        say(line)
