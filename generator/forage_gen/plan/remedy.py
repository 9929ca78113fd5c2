"""When no variant serves a machine: the `include` entry that would, or why none can."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from forage_gen.backends import BACKENDS, devices_for
from forage_gen.base.problems import Problem, error, errors
from forage_gen.base.versions import Minor
from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import Machine, processor
from forage_gen.compat.names import machine_system
from forage_gen.machines.describing import MatrixEntry, flow, levels
from forage_gen.matrix.crossing import distinct
from forage_gen.matrix.spec import Cell, Spec
from forage_gen.plan.cells import CellResolver, ResolvedCell
from forage_gen.plan.naming import clash_key
from forage_gen.plan.ranking import Fit, Fitter, order
from forage_gen.plan.variants import Variant


class Remedy(NamedTuple):
    """The first problem says that nothing serves the machine. `variant` is what `include` adds.

    The other problems are that variant's warnings, or the errors that no entry gets round.
    """

    problems: tuple[Problem, ...]
    include: MatrixEntry | None = None
    variant: Variant | None = None


def _levels(
    spec: Spec, variants: Sequence[Variant], machine: Machine, catalog: Catalog
) -> list[str]:
    """On an unknown CPU, those that the matrix already counts on."""
    system = machine_system(machine, catalog)
    isas = [
        i for i in catalog.isas.values() if not system or processor(i.system) == processor(system)
    ]
    if isas and machine.cpu_features is not None:
        runnable = levels(isas[0].system, machine.cpu_features, catalog)
        return [isa.name for isa in runnable if spec.recipe == 1 or not isa.same_code_as]
    used = {variant.cell.cpu_isa for variant in variants}
    isas = [isa for isa in isas if isa.name in used] or isas or list(catalog.isas.values())
    return [isa.name for isa in isas]


def _cells(
    spec: Spec,
    variants: Sequence[Variant],
    machine: Machine,
    catalog: Catalog,
    python: Minor,
    pin: str | None,
) -> Iterator[Cell]:
    """An entry inherits what it leaves out, so it states `torch` and `blas` if `matrix` does."""
    torches = distinct(spec.axes, "torch")
    torches = [catalog.pins[pin].torch_minor] if pin and torches else torches or [None]
    libraries = dict.fromkeys((*(distinct(spec.axes, "blas") or [None]), catalog.default_blas))
    for device in devices_for(machine, catalog, spec.recipe):
        backend = BACKENDS[device.kind]
        isas = _levels(spec, variants, machine, catalog) if "cpu_isa" in backend.axes else [None]
        axis, pins = backend.toolkit_axis, catalog.pins.values()
        toolkits = sorted({v for known in pins for v in getattr(known, axis)}) if axis else [None]
        for isa, toolkit, torch, blas in product(isas, toolkits, torches, libraries):
            cell = Cell(python=python, gpu_arch=device, cpu_isa=isa, torch=torch, blas=blas)
            yield cell.with_toolkit(toolkit)


def _entry(cell: Cell, pin: str | None) -> MatrixEntry:
    entry: MatrixEntry = {axis: str(value) for axis, value in cell._asdict().items() if value}
    if len(cell.gpu_arch.targets) > 1:
        entry["gpu_arch"] = [list(cell.gpu_arch.targets)]
    return entry | ({"nixpkgs": pin} if pin else {})


def _attempts(
    spec: Spec,
    variants: Sequence[Variant],
    machine: Machine,
    catalog: Catalog,
    python: Minor | None,
) -> Iterator[list[tuple[ResolvedCell, str | None]]]:
    """In rounds, which keep to the matrix's own Pythons and pins for as long as they can."""
    resolver = CellResolver(spec, catalog)
    own = sorted({variant.cell.python for variant in variants}, reverse=True)
    offered = sorted({v for pin in catalog.pins.values() for v in pin.python}, reverse=True)
    others: list[str | None] = list(catalog.pins)
    for pythons in ([python],) if python else (own, offered):
        for pins in ([None], others):
            for version in pythons:
                yield [
                    (outcome, pin)
                    for pin in pins
                    for outcome in resolver.resolve(
                        _cells(spec, variants, machine, catalog, version, pin),
                        {},
                        (pin,) if pin else (),
                    )
                ]


def _no_variant(python: Minor | None, fix: str) -> Problem:
    return error(
        "select-no-variant",
        "matrix",
        detected=f"no variant{f' for Python {python}' if python else ''} serves this machine",
        constraint="a build must run on its CPU, its driver and all its GPUs",
        fix=fix,
    )


def unserved(
    spec: Spec,
    variants: Sequence[Variant],
    machine: Machine,
    catalog: Catalog,
    python: Minor | None = None,
) -> Remedy:
    """The entry goes through the planner and the ranking, so it works when it is pasted."""
    taken = {clash_key(variant.name) for variant in variants}
    failing: list[Fit] = []
    impossible: list[tuple[Problem, ...]] = []
    clashing, fit = None, Fitter(machine, catalog)
    for attempt in _attempts(spec, variants, machine, catalog, python):
        running = []
        for index, (outcome, pin) in enumerate(attempt):
            if outcome.variant is None:
                impossible.append(outcome.problems)
            elif (found := fit(outcome.variant)).runs:
                # Cells that state `blas` without need come later, and so lose a tie.
                merit = (found.key.fault, bool(outcome.problems), found.key[:-1], index)
                doubts = (*outcome.problems, *found.problems)
                running.append((merit, _entry(outcome.cell, pin), outcome.variant, doubts))
            else:
                failing.append(found)
        for _, entry, variant, doubts in sorted(running, key=lambda item: item[0]):
            fix = f"Add `{flow(entry)}` under `include`"
            if clash_key(variant.name) not in taken:
                return Remedy((_no_variant(python, f"{fix}."), *doubts), entry, variant)
            fix += f", and make `naming` tell it from the present {variant.name}."
            clashing = clashing or Remedy((_no_variant(python, fix), *doubts), entry, variant)
    if clashing:
        return clashing
    # A cell that only its packages rule out has passed all else.
    impossible.sort(key=lambda found: (any(p.component != "packages" for p in found), len(found)))
    reasons = min(failing, key=order).problems if failing else next(iter(impossible), ())
    causes = errors(reasons)
    fix = f"No `include` entry would either. {causes[0].suggestion if causes else ''}"
    return Remedy((_no_variant(python, fix.strip()), *causes))
