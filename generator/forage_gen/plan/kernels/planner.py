"""Deciding, backend by backend, who builds a kernel."""

from collections.abc import Iterator
from dataclasses import replace

from forage_gen.base.problems import Problem
from forage_gen.plan.kernels.compiled import NEEDS_MATRIX, cpu_variants, cuda_variants
from forage_gen.plan.kernels.coverage import gap_warning
from forage_gen.plan.kernels.model import (
    Context,
    GpuGap,
    KernelProject,
    KernelResult,
    KernelVariant,
    LeftOut,
    Noarch,
    PlannedKernel,
    Slot,
    kernel_warning,
    noarch_folder,
)
from forage_gen.plan.kernels.obstacles import out_of_bounds
from forage_gen.plan.kernels.upstream import NO_BUILDER, upstream_problems, upstream_variants

_OWN_COMPILERS = {"cpu": cpu_variants, "cuda": cuda_variants}


def _noarch(project: KernelProject, backend: str, context: Context) -> Iterator[KernelResult]:
    """It is built without torch, so only bounds that no release at all meets leave it out."""
    slot = Slot(project, backend, noarch_folder(backend))
    pins = context.pins
    torches = [*context.catalog.torch, *(pin.torch_minor for pin in pins)]
    cudas = [*context.catalog.toolkits, *(version for pin in pins for version in pin.cuda)]
    releases = [replace(slot, torch=version) for version in torches]
    toolkits = [replace(slot, cuda=version) for version in cudas]
    for candidates in (releases, toolkits) if backend == "cuda" else (releases,):
        if all(map(out_of_bounds, candidates)) and (problem := out_of_bounds(candidates[-1])):
            yield LeftOut(slot, problem)
            return
    used = dict.fromkeys(variant.source.line for variant in context.variants)
    in_matrix = [out_of_bounds(replace(slot, torch=version)) for version in used]
    if all(in_matrix):
        yield from filter(None, in_matrix[:1])
    aliases = tuple(context.facts.noarch_aliases.get(backend, ()))
    yield KernelVariant(slot, context.facts.systems, pins[0], Noarch(aliases))


def _backend(project: KernelProject, backend: str, context: Context) -> Iterator[KernelResult]:
    build, all_upstream = project.build, project.entry.all_upstream
    if build.kernels_for(backend) and build.framework.kind == "torch":
        own = None if all_upstream else _OWN_COMPILERS.get(backend)
        return own(project, context) if own else upstream_variants(project, backend, context)
    # Upstream's noarch variant of a kernel with compiled backends imports a library that it lacks.
    offered = any(row.backend == backend for b in context.facts.builders.values() for row in b.rows)
    if build.framework.kind == "tvm-ffi" or (all_upstream and offered and not build.kernels):
        return upstream_variants(project, backend, context)
    return _noarch(project, backend, context)


def _not_offered(project: KernelProject, backend: str) -> LeftOut:
    problem = kernel_warning(
        "kernel-not-offered",
        detected=f"{backend} with [{project.build.framework.kind}]",
        constraint="upstream's builder is not known to offer such a build",
        fix="Name such `variants` under this kernel's `upstream`, or leave it out of `backends`.",
    )
    return LeftOut(Slot(project, backend), problem.at(project.entry.location))


def plan_kernel(project: KernelProject, context: Context) -> tuple[PlannedKernel, list[Problem]]:
    """A single variant is left out quietly, a whole backend with a warning, all with an error."""
    variants: list[KernelVariant] = []
    left_out: list[LeftOut] = []
    problems: list[Problem] = []
    lost: list[LeftOut] = []
    for backend in project.backends:
        found = list(_backend(project, backend, context)) or [_not_offered(project, backend)]
        built = [item for item in found if isinstance(item, KernelVariant)]
        omitted = [item for item in found if isinstance(item, LeftOut)]
        problems += [item for item in found if isinstance(item, Problem)]
        variants += built
        left_out += omitted
        gaps = [item for item in found if isinstance(item, GpuGap)]
        if built:
            problems += [gap_warning(project.build, gaps)] if gaps else []
        else:
            lost += omitted

    hopeless = not variants and all(item.problem.rule != NEEDS_MATRIX for item in lost)
    for item in lost:
        problem = item.problem
        fatal = hopeless or (problem.rule == NO_BUILDER and project.entry.all_upstream)
        what = "no variant" if hopeless else f"no {item.slot.backend} variant"
        detected = f"{project.build.name} gets {what} ({problem.detected})"
        problems.append(
            replace(problem, detected=detected, severity="error" if fatal else "warning")
        )
    problems += upstream_problems(project, variants, context)
    return PlannedKernel(project, tuple(variants), tuple(left_out)), list(dict.fromkeys(problems))
