"""Deciding, backend by backend, who builds a kernel."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from forage_gen.base.problems import Problem
from forage_gen.catalog.kernel_builds import OWN_BACKENDS
from forage_gen.plan.kernels.compiled import NEEDS_MATRIX, cpu_variants, cuda_variants
from forage_gen.plan.kernels.coverage import (
    gap_warning,
    gpus_of,
    matrix_targets,
    noarch_gaps,
    rocm_gaps,
)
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
from forage_gen.plan.kernels.recipe1 import known_faults
from forage_gen.plan.kernels.upstream import NO_BUILDER, upstream_problems, upstream_variants

UNWANTED = "kernel-backend-unused"
_OWN_COMPILERS = {"cpu": cpu_variants, "cuda": cuda_variants}


def _noarch(project: KernelProject, backend: str, context: Context) -> Iterator[KernelResult]:
    """It serves any torch, so only bounds that no release at all meets leave it out."""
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
    users = [v for v in context.variants if v.cell.backend.kernel_backend == backend]
    in_matrix = [out_of_bounds(replace(slot, torch=v.source.line, cuda=v.cell.cuda)) for v in users]
    in_matrix = in_matrix or [
        out_of_bounds(replace(slot, torch=variant.source.line)) for variant in context.variants
    ]
    if all(in_matrix):
        yield from filter(None, in_matrix[:1])
    yield from noarch_gaps(project.build, gpus_of(matrix_targets(users)), context.catalog)
    aliases = tuple(context.facts.noarch_aliases.get(backend, ()))
    # From recipe 2 on, the build loads it into the pin's stock torch.
    fitting = [pin for pin in pins if pin.torch_minor in project.build.torch]
    pin = (fitting or pins)[0] if context.recipe > 1 else pins[0]
    yield KernelVariant(slot, context.facts.systems, pin, Noarch(aliases, bool(fitting)))


def _is_wanted(project: KernelProject, backend: str, context: Context) -> bool:
    """Whether to compile a backend that only upstream's builder can."""
    entry = project.entry
    asked = entry.backends or entry.all_upstream or entry.upstream.variants
    used = {variant.cell.backend.kernel_backend for variant in context.variants}
    return bool(asked) or context.recipe == 1 or not used or backend in (*used, "cpu")


def _unwanted(project: KernelProject, backend: str) -> LeftOut:
    problem = kernel_warning(
        UNWANTED,
        detected=f"no {backend} device in the matrix",
        constraint="a backend is compiled only for the matrix's devices, or when it is asked for",
        fix=f"To have it, name `{backend}` in `backends` in this kernel's entry.",
    )
    return LeftOut(Slot(project, backend), problem.at(project.entry.location))


def _backend(project: KernelProject, backend: str, context: Context) -> Iterator[KernelResult]:
    build = project.build
    if build.kernels_for(backend) and build.framework.kind in ("torch", "tvm-ffi"):
        if backend in OWN_BACKENDS and not project.needs_upstream:
            return _OWN_COMPILERS[backend](project, context)
        if not _is_wanted(project, backend, context):
            return iter([_unwanted(project, backend)])
        return upstream_variants(project, backend, context)
    # Upstream's noarch variant of a kernel with compiled backends imports a library that it lacks.
    offered = any(row.backend == backend for b in context.facts.builders.values() for row in b.rows)
    as_asked = project.entry.all_upstream and offered and not build.kernels
    if build.framework.kind == "tvm-ffi" or as_asked:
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


def _losses(project: KernelProject, lost: Sequence[LeftOut], nothing: bool) -> Iterator[Problem]:
    """About the backends that have no variant. With `nothing`, the kernel has none at all."""
    wanted = [item for item in lost if item.problem.rule != UNWANTED]
    hopeless = nothing and wanted and all(item.problem.rule != NEEDS_MATRIX for item in wanted)
    for item in wanted or lost[:nothing]:
        problem = item.problem
        fatal = hopeless or (problem.rule == NO_BUILDER and project.entry.all_upstream)
        what = "no variant" if hopeless or not wanted else f"no {item.slot.backend} variant"
        if fatal or problem.about.get("gap") not in project.entry.accepted_gaps:
            detected = f"{project.build.name} gets {what} ({problem.detected})"
            yield replace(problem, detected=detected, severity="error" if fatal else "warning")


def _surprises(project: KernelProject, omitted: Sequence[LeftOut]) -> Iterator[Problem]:
    """About the variants that are left out though the kernel's bounds do not say so."""
    for problem in (item.problem for item in omitted):
        if (gap := problem.about.get("gap")) and gap not in project.entry.accepted_gaps:
            accept = f"To do without that variant, write `accept_gaps: [{gap}]` in its entry."
            yield replace(
                problem,
                detected=f"{project.build.name} loses a variant ({problem.detected})",
                suggestion=f"{problem.suggestion} {accept}",
            )


def plan_kernel(project: KernelProject, context: Context) -> tuple[PlannedKernel, list[Problem]]:
    """Bounds leave a variant out quietly, a backend with a warning, and all with an error."""
    found: list[KernelResult] = []
    for backend in project.backends:
        found += list(_backend(project, backend, context)) or [_not_offered(project, backend)]
    variants = [item for item in found if isinstance(item, KernelVariant)]
    left_out = [item for item in found if isinstance(item, LeftOut)]
    problems = [item for item in found if isinstance(item, Problem)]
    gaps = [item for item in found if isinstance(item, GpuGap)]

    built = {variant.slot.backend for variant in variants}
    if "rocm" in built:
        gaps += rocm_gaps(project.build, (t for v in context.variants for t in v.cell.gpu_arch.gfx))
    lost = [item for item in left_out if item.slot.backend not in built]
    # The variants that serve none of their GPUs are told of once, with the other gaps.
    for_gpus = [item for item in lost if "gpu_arch" in item.problem.about]
    lost = [item for item in lost if item not in for_gpus]
    if for_gpus and not variants:
        lost.append(replace(for_gpus[0], problem=gap_warning(project.build, gaps)))
    elif gaps := [gap for gap in gaps if str(gap.gpu) not in project.entry.accepted_gaps]:
        problems.append(gap_warning(project.build, gaps))
    problems += _losses(project, lost, not variants)

    systems = {variant.system for variant in context.variants}
    omitted = [o for o in left_out if o.slot.backend in built and o.slot.system in systems]
    problems += [*_surprises(project, omitted), *upstream_problems(project, variants, context)]
    if context.recipe == 1:
        problems += known_faults(project, variants)
    return PlannedKernel(project, tuple(variants), tuple(left_out)), list(dict.fromkeys(problems))
