"""Choosing a plan's variant for one machine, with the reasons and the prebuilt alternative."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from forage_gen.base.problems import Problem, errors, warning
from forage_gen.base.suggestions import capitalised
from forage_gen.base.versions import Minor
from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import Machine
from forage_gen.compat.targets import loads_cubin
from forage_gen.machines.describing import MatrixEntry
from forage_gen.machines.gaps import undecided
from forage_gen.plan.kernels.needs import unbuildable
from forage_gen.plan.kernels.selection import KernelChoice, kernel_choices
from forage_gen.plan.planner import Plan
from forage_gen.plan.prebuilt import alternative
from forage_gen.plan.ranking import Fit, Fitter, Rank, rank
from forage_gen.plan.remedy import unserved
from forage_gen.plan.stack import lacking_code
from forage_gen.plan.variants import Variant, combination


class PassedOver(NamedTuple):
    name: str
    runs: bool
    reason: str
    problems: tuple[Problem, ...]


class Selection(NamedTuple):
    """Without a variant, `problems` hold an error, and `include` is the entry that would serve."""

    variant: Variant | None = None
    problems: Sequence[Problem] = ()
    passed_over: Sequence[PassedOver] = ()
    kernels: Sequence[KernelChoice] = ()
    include: MatrixEntry | None = None
    # The variant's packages that would not run on the machine's GPUs.
    lacking: Mapping[str, Problem] = {}


def _why_worse(other: Fit, best: Fit, machine: Machine) -> str:
    """By the first part of the ranking in which the two differ."""
    theirs, ours = other.variant, best.variant
    part = next(
        (p for p, a, b in zip(Rank._fields, other.key, best.key, strict=True) if a != b), ""
    )
    if part == "fault" and not theirs.cell.toolkit:
        return "It leaves the GPU idle"
    toolkit = theirs.cell.toolkit_name
    kernels = "; ".join(problem.detected for problem in theirs.lacking_kernels)
    if part == "caveat":
        return f"It has a caveat ({other.problems[0].detected})"
    level = (
        "It has a lower CPU level"
        if machine.cpu_features is not None
        else "It needs more of the CPU"
    )
    return {
        "fault": f"Its toolkit does not know the GPU ({toolkit})",
        "kernels": f"It rules out a kernel ({kernels})",
        "inexact_gpus": f"It runs, but {theirs.cell.gpu_arch} is not the exact SM",
        "lacking": f"It lacks {', '.join(theirs.stack.impossible)}",
        "isa": f"{level} ({theirs.cell.cpu_isa or theirs.system})",
        "doubts": "Building it has more warnings",
        "untested": f"PyTorch does not test its toolkit ({toolkit})",
        "cuda": f"It has an older toolkit ({toolkit})"
        if (theirs.cell.toolkit or ()) < (ours.cell.toolkit or ())
        else f"Its toolkit is further from the driver ({toolkit})",
        "python": f"It has an older Python than {ours.cell.python}",
        "torch": f"It has an older torch ({theirs.source.line})",
        "ptx_gpus": "The driver would have to compile its PTX",
        "sm_distance": f"It has an earlier SM ({theirs.cell.gpu_arch})",
        "sms": "It is larger, with SMs that this machine does not need",
        "blas": f"It does not have the default BLAS ({theirs.settings.blas})",
    }.get(part, "It is as good, but later by name")


def _passed_over(
    other: Fit, best: Fit | None, machine: Machine, python: Minor | None
) -> PassedOver:
    if not other.runs:
        first = errors(other.problems)[0]
        reason = f"{capitalised(first.detected)}: {first.constraint}"
    elif best is None or python not in (None, other.variant.cell.python):
        reason = f"It is not for Python {python}"
    else:
        reason = _why_worse(other, best, machine)
    return PassedOver(other.variant.name, other.runs, reason, other.problems)


def _older_torch(best: Fit, running: Sequence[Fit], machine: Machine) -> Iterator[Problem]:
    newest = max(running, key=lambda fit: fit.variant.source.line)
    ours, theirs = best.variant.source.line, newest.variant.source.line
    if theirs > ours:
        reason = _why_worse(newest, best, machine)
        yield warning(
            "select-older-torch",
            "torch",
            detected=f"this choice has the older torch {ours}",
            constraint=f"{newest.variant.name} runs too, and has torch {theirs}",
            fix=f"Take that one if the version matters more. {reason}.",
        )


def _lacking(variant: Variant, machine: Machine, catalog: Catalog) -> dict[str, Problem]:
    gpus = tuple(sm for _, sm in machine.nvidia_gpus)
    if not (variant.stack.problems and variant.capabilities and gpus):
        return {}
    build = combination(variant.cell, variant.pin, variant.settings, catalog)
    build = replace(build, capabilities=gpus)
    return dict(lacking_code(variant.stack, variant.cell.gpu_arch.kind, build, catalog))


def select_variant(plan: Plan, machine: Machine, python: Minor | None = None) -> Selection:
    """The best variant for a machine. One whose `gpus` is None is given a CPU build."""
    if unknown := undecided(machine):
        return Selection(problems=unknown)
    fits = rank(plan.variants, machine, plan.catalog)
    running = [fit for fit in fits if fit.runs and python in (None, fit.variant.cell.python)]
    best = running[0] if running else None
    others = [_passed_over(fit, best, machine, python) for fit in fits if fit is not best]
    if best is None:
        remedy = unserved(plan.spec, plan.variants, machine, plan.catalog, python)
        return Selection(None, remedy.problems, others, include=remedy.include)
    return Selection(
        best.variant,
        [*best.problems, *_older_torch(best, running, machine)],
        others,
        kernel_choices(plan.kernels, best.variant, machine, plan.catalog),
        lacking=_lacking(best.variant, machine, plan.catalog),
    )


def _alternative(variant: Variant, plan: Plan) -> Variant | None:
    """The pin's binary, unless it would cost the variant a kernel."""
    binary, projects = alternative(variant, plan.catalog), [k.project for k in plan.kernels]
    lacking = unbuildable(projects, binary, plan.catalog) if binary and projects else ()
    return binary if len(lacking) <= len(variant.lacking_kernels) else None


def binary_for(variant: Variant, machines: Iterable[Machine], plan: Plan) -> Variant | None:
    """The prebuilt torch that runs on all these machines in the variant's place."""
    binary = _alternative(variant, plan)
    fits = (Fitter(machine, plan.catalog)(binary) for machine in machines if binary)
    return binary if all(fit.runs and not fit.key.fault for fit in fits) else None


def _serves_alike(variant: Variant, plan: Plan) -> bool:
    """With no machine to ask, it must have the variant's toolkit and run on all its GPUs."""
    binary, cuda, catalog = _alternative(variant, plan), variant.cell.cuda, plan.catalog
    return (
        binary is not None
        and binary.cell.cuda == cuda
        and all(
            any(loads_cubin(own, cuda, sm.plain, catalog) for own in binary.capabilities)
            for sm in variant.capabilities
        )
    )


def replaceable(plan: Plan) -> Iterator[Variant]:
    """The builds whose machines, or else whose GPUs, an official binary serves as well."""
    machines = {member.name: member.machine for member in plan.spec.fleet}
    users: dict[str, set[Machine]] = {}
    for assignment in plan.assignments:
        for variant in assignment.variants:
            users.setdefault(variant.name, set()).add(machines[assignment.machine])
    for variant in plan.variants:
        own = users.get(variant.name)
        if binary_for(variant, own, plan) if own else _serves_alike(variant, plan):
            yield variant
