"""What kernels ask of a torch build, and what building them takes."""

from collections.abc import Iterable
from math import ceil

from forage_gen.base.problems import Problem
from forage_gen.catalog.kernel_builds import OWN_BACKENDS, load_kernel_facts
from forage_gen.compat.facts import Catalog
from forage_gen.kernels.model import CudaTarget
from forage_gen.plan.kernels.compiled import usable_tables
from forage_gen.plan.kernels.coverage import (
    compile_units,
    gap_warning,
    gpus_of,
    matrix_targets,
    noarch_gaps,
    rocm_gaps,
)
from forage_gen.plan.kernels.model import (
    Compiled,
    CompileUnit,
    GpuGap,
    KernelProject,
    KernelVariant,
    Noarch,
    Slot,
)
from forage_gen.plan.kernels.obstacles import obstacle
from forage_gen.plan.variants import Variant


def _gaps(slot: Slot, wanted: tuple[CudaTarget, ...], catalog: Catalog) -> Problem | list[GpuGap]:
    """What rules the slot out, or else the GPUs that lack code in it."""
    project, facts = slot.project, load_kernel_facts()
    kernels = list(project.build.kernels_for(slot.backend))
    if kernels and slot.backend in OWN_BACKENDS and not project.needs_upstream:
        usable = usable_tables(slot, facts)
        if isinstance(usable, Problem):
            return usable
        kernels = usable
    elif problem := obstacle(slot, kernels, facts):
        return problem
    if not kernels:
        return noarch_gaps(project.build, gpus_of(wanted), catalog)
    kernels = [kernel for kernel in kernels if kernel.takes(slot.cuda)]
    found = compile_units(slot, kernels, wanted, catalog)
    return found if isinstance(found, Problem) else found[1]


def _reason(slot: Slot, variant: Variant, catalog: Catalog) -> Problem | None:
    found = _gaps(slot, matrix_targets([variant]), catalog)
    if isinstance(found, Problem):
        return found
    found += rocm_gaps(slot.project.build, variant.cell.gpu_arch.gfx)
    accepted = slot.project.entry.accepted_gaps
    whole = [gap for gap in found if gap.whole and str(gap.gpu) not in accepted]
    return gap_warning(slot.project.build, whole) if whole else None


def unbuildable(
    projects: Iterable[KernelProject], variant: Variant, catalog: Catalog
) -> tuple[Problem, ...]:
    """Why kernels that have the variant's backend cannot be built on it or used with it.

    There is at most one warning for each kernel. A GPU counts if it gets no code at all,
    and the user has not accepted that.
    """
    backend, devices = (
        variant.cell.backend.kernel_backend,
        [cell.gpu_arch for cell in variant.cells],
    )
    place = (variant.system, variant.source.line, variant.cell.cuda)
    found = []
    for project in (project for project in projects if backend in project.backends):
        key = (*place, *devices)
        if key not in project.verdicts:
            project.verdicts[key] = _reason(Slot(project, backend, None, *place), variant, catalog)
        found.append(project.verdicts[key])
    return tuple(filter(None, found))


def kernel_minutes(variant: KernelVariant) -> tuple[int, int]:
    """(low, high) for one kernel variant, without its torch, on the catalog's number of cores."""
    cost, recipe, slot = load_kernel_facts().cost, variant.recipe, variant.slot
    build = slot.project.build
    kernels = build.kernels_for(slot.backend)
    if isinstance(recipe, Noarch) or not kernels:
        return cost.noarch_minutes
    units = recipe.tables if isinstance(recipe, Compiled) else map(CompileUnit, kernels)
    jobs = [cost.seconds["cpp"] for _ in slot.project.includes.sources(build.framework)]
    for unit in units:
        kernel = unit.kernel
        on_gpu = "cutlass" if set(kernel.depends) - {"torch"} else "gpu"
        listed = unit.targets or kernel.cuda_capabilities or kernel.rocm_archs
        times = len(listed) if listed else cost.upstream_targets
        for path in slot.project.includes.sources(kernel):
            low, high = cost.seconds[on_gpu]
            is_gpu_code = path.endswith((".cu", ".hip"))
            jobs.append((low * times, high * times) if is_gpu_code else cost.seconds["cpp"])
    ends = ([job[end] for job in jobs] for end in (0, 1))
    low, high = (ceil(max(*each, sum(each) / cost.cores, 1) / 60) for each in ends)
    return low, high
