"""Which machine gets which of a plan's builds, and what is to be said of that."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from forage_gen.base.problems import Problem, error, warning
from forage_gen.compat.facts import Catalog
from forage_gen.compat.jetsons import ASK_JETPACK, is_jetson
from forage_gen.compat.machine import Machine
from forage_gen.machines.gaps import ASK_CPU, ASK_GPU, named
from forage_gen.matrix.crossing import distinct
from forage_gen.matrix.recipes import UPGRADE
from forage_gen.matrix.spec import Member, Spec
from forage_gen.plan.fleet.choosing import best_fits
from forage_gen.plan.kernels.coverage import NOT_COVERED
from forage_gen.plan.ranking import Fit
from forage_gen.plan.remedy import unserved
from forage_gen.plan.variants import Assignment, Variant

# Finding the entry that would serve a machine plans hundreds of builds.
_MOST_REMEDIES = 25


def _gaps(machine: Machine, catalog: Catalog) -> Iterator[Problem]:
    """What a machine's entry leaves unsaid, so that its build is not fully checked."""

    def gap(key: str, detected: str, constraint: str, command: str) -> Problem:
        fix = f"Give its `{key}`. `{command}` shows it, and `forage-gen detect` the whole entry."
        return warning("fleet-gap", key, detected=detected, constraint=constraint, fix=fix)

    if machine.cpu_features is None:
        consequence = "it gets the lowest CPU level on offer, unchecked"
        yield gap("cpu", "its CPU level is unknown", consequence, ASK_CPU)
    if machine.nvidia_gpus and not (machine.driver or machine.jetpack):
        unchecked = "its toolkit was not checked"
        if is_jetson(machine, catalog):
            yield gap("jetpack", "its JetPack is unknown", unchecked, ASK_JETPACK)
        else:
            yield gap("driver", "its driver is unknown", unchecked, ASK_GPU)
    if machine.driver and not machine.gpus:
        yield gap("gpu", "it has a driver and no GPU", "it gets a CPU build", ASK_GPU)


def _lost_kernels(variant: Variant) -> Iterator[Problem]:
    """A kernel's gaps in GPUs have a warning of their own, which the user can accept."""
    for reason in (reason for reason in variant.lacking_kernels if reason.rule != NOT_COVERED):
        yield warning(
            "fleet-kernel-unserved",
            "kernels",
            detected=f"its build lacks a kernel ({reason.detected})",
            constraint=reason.constraint,
            fix=f"Offer a toolkit and a torch that suit the kernel. {UPGRADE}"
            if variant.recipe == 1
            else "No build that suits the kernel serves it. Offer more toolkits or pins.",
        )


def _caveats(
    spec: Spec, machine: Machine, fits: Sequence[Fit], catalog: Catalog
) -> tuple[Problem, ...]:
    problems = [
        *_gaps(machine, catalog),
        *(problem for found in fits for problem in found.problems),
        *(problem for found in fits for problem in _lost_kernels(found.variant)),
    ]
    served = {found.variant.cell.python for found in fits}
    if lacking := sorted(set(distinct(spec.axes, "python")) - served):
        problems.append(
            warning(
                "fleet-python-unserved",
                "python",
                detected=f"no build for Python {', '.join(map(str, lacking))}",
                constraint=f"only those for Python {', '.join(map(str, sorted(served)))} serve it",
                fix="If it needs one, `forage-gen select --python` shows the entry to add.",
            )
        )
    return tuple(dict.fromkeys(problems))


def _unserved(fix: str) -> Problem:
    return error(
        "fleet-unserved",
        "fleet",
        detected="no build serves it",
        constraint="every machine of the fleet needs one that runs on its CPU, driver and GPUs",
        fix=fix,
    )


def _remedy(
    spec: Spec, variants: Sequence[Variant], machine: Machine, catalog: Catalog
) -> tuple[Problem, ...]:

    python = None if variants else max(distinct(spec.axes, "python"), default=None)
    first, *causes = unserved(spec, variants, machine, catalog, python).problems
    return (_unserved(first.suggestion), *causes)


def _about(problem: Problem, members: Sequence[Member]) -> Problem:
    """One problem for all the machines that have it, placed at the first."""
    names = named([member.name for member in members])
    return replace(problem, detected=f"{names}: {problem.detected}").at(members[0].location)


def assign(
    spec: Spec, variants: Sequence[Variant], catalog: Catalog
) -> tuple[tuple[Assignment, ...], list[Problem]]:
    """The machines in the file's order. One that is left without a build is an error."""
    machines = list(dict.fromkeys(member.machine for member in spec.fleet))
    given = best_fits(variants, machines, catalog)
    found = {m: _caveats(spec, m, fits, catalog) for m, fits in given.items() if fits}
    left = [machine for machine, fits in given.items() if not fits]
    found |= {m: _remedy(spec, variants, m, catalog) for m in left[:_MOST_REMEDIES]}
    later = _unserved("Mend the machines before it, or ask `forage-gen select` about this one.")
    found |= dict.fromkeys(left[_MOST_REMEDIES:], (later,))

    assignments = []
    affected: dict[Problem, list[Member]] = {}
    for member in spec.fleet:
        builds = tuple(fit.variant for fit in given[member.machine])
        assignments.append(Assignment(member.name, builds, found[member.machine]))
        for problem in found[member.machine]:
            affected.setdefault(problem, []).append(member)
    return tuple(assignments), [_about(problem, members) for problem, members in affected.items()]
