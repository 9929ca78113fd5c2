"""Which GPUs a kernel's tables are compiled for, and which they leave without code."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from forage_gen.base.problems import Problem
from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Catalog
from forage_gen.compat.targets import ptx_target
from forage_gen.kernels.model import Build, CudaTarget, Kernel
from forage_gen.plan.kernels.model import (
    CompileUnit,
    GpuGap,
    Slot,
    best_for,
    kernel_warning,
    merged,
    spelled,
)
from forage_gen.plan.variants import Variant

NOT_COVERED = "kernel-gpu-not-covered"


def matrix_targets(builds: Iterable[Variant]) -> tuple[CudaTarget, ...]:
    return merged(
        CudaTarget(sm, build.settings.ptx and sm == ptx_target(build.capabilities))
        for build in builds
        for cell in build.cells
        for sm in cell.gpu_arch.capabilities
    )


def gpus_of(targets: Iterable[CudaTarget]) -> list[Capability]:
    return sorted({target.capability.plain for target in targets})


def compile_units(
    slot: Slot, kernels: Sequence[Kernel], wanted: tuple[CudaTarget, ...], catalog: Catalog
) -> tuple[list[CompileUnit], list[GpuGap]] | Problem:
    """Each table with its targets, and the GPUs that some table lacks; or why one cannot link."""
    toolkit = catalog.toolkits.get(slot.cuda) if slot.cuda else None
    compilable = (toolkit.targets if toolkit else None) or catalog.capabilities
    lacking: dict[Capability, list[str]] = {gpu: [] for gpu in gpus_of(wanted)}
    units = []
    for kernel in kernels:
        if not kernel.cuda_capabilities:
            units.append(CompileUnit(kernel, wanted))
            continue
        offered = [t for t in kernel.cuda_targets or () if t.capability in compilable]
        if not offered:
            return _beyond_toolkit(slot, kernel)
        picks = {gpu: best_for(gpu, offered, catalog) for gpu in lacking}
        for gpu in (gpu for gpu, pick in picks.items() if pick is None):
            lacking[gpu].append(kernel.id)
        # The binding refers to every table, so one that serves none of the GPUs is still linked.
        units.append(CompileUnit(kernel, merged(filter(None, picks.values())) or (min(offered),)))
    whole = len(kernels)
    return units, [
        GpuGap(gpu, tuple(ids), len(ids) == whole) for gpu, ids in lacking.items() if ids
    ]


def noarch_gaps(build: Build, gpus: Iterable[Capability], catalog: Catalog) -> list[GpuGap]:
    """The GPUs on which the loader refuses a noarch kernel, by its `cuda_capabilities`."""
    listed = build.framework.cuda_targets
    return [GpuGap(gpu, (), True) for gpu in gpus if listed and not best_for(gpu, listed, catalog)]


def rocm_gaps(build: Build, targets: Iterable[str]) -> Iterator[GpuGap]:
    """Those of the gfx targets that a kernel's lists of ROCm archs leave out."""
    kernels = build.kernels_for("rocm")
    for gfx in sorted(set(targets)):
        if lacking := tuple(k.id for k in kernels if gfx not in (k.rocm_archs or [gfx])):
            yield GpuGap(gfx, lacking, len(lacking) == len(kernels))
        elif gfx not in (build.framework.rocm_archs or [gfx]):
            yield GpuGap(gfx, (), True)


def _beyond_toolkit(slot: Slot, kernel: Kernel) -> Problem:
    listed = ", ".join(map(spelled, merged(kernel.cuda_targets or ()))) or "none"
    return kernel_warning(
        NOT_COVERED,
        detected=f"CUDA {slot.cuda} compiles none of the capabilities of `{kernel.id}`",
        constraint=f"they are {listed}",
        fix="Give that table a `cuda-minver`, or add to its `cuda-capabilities`.",
        gap=str(slot.cuda),
    ).at(slot.project.build.locate("kernel", kernel.id, "cuda-capabilities"))


def _listing(build: Build, gap: GpuGap) -> tuple[tuple[str, ...], list[str]]:
    """The key that would close a gap, and all that the kernel lists for that vendor."""
    framework = build.framework
    if isinstance(gap.gpu, str):
        key, lists = "rocm-archs", [framework.rocm_archs, *(k.rocm_archs for k in build.kernels)]
        listed = sorted({arch for archs in lists for arch in archs or ()})
    else:
        own = (target for kernel in build.kernels for target in kernel.cuda_targets or ())
        key, listed = (
            "cuda-capabilities",
            list(map(spelled, merged((*framework.cuda_targets, *own)))),
        )
    if gap.tables:
        return ("kernel", gap.tables[0], key), listed
    return (framework.kind, key.replace("-", "_")), listed


def gap_warning(build: Build, gaps: Collection[GpuGap]) -> Problem:
    """The one warning for all of a kernel's gaps."""
    gaps = sorted(gaps, key=lambda gap: (isinstance(gap.gpu, str), gap.gpu))
    gpus = list(dict.fromkeys(gap.gpu for gap in gaps))
    without = [gpu for gpu in gpus if any(gap.whole for gap in gaps if gap.gpu == gpu)]
    parts = [", ".join(map(str, without))] if without else []
    for gpu in (gpu for gpu in gpus if gpu not in without):
        tables = dict.fromkeys(table for gap in gaps if gap.gpu == gpu for table in gap.tables)
        parts.append(f"{gpu} from {', '.join(tables)}")
    first = min(gaps, key=lambda gap: not gap.whole)
    place, listed = _listing(build, first)
    return kernel_warning(
        NOT_COVERED if without else "kernel-gpu-partly-covered",
        detected=f"{build.name} has no code for {'; '.join(parts)}",
        constraint=f"it lists only {', '.join(listed)}"
        if without
        else "other tables serve those GPUs, but the ops of these fail there",
        fix=f"Add to `{place[-1]}` if the code supports that. If the gap is meant, write "
        f"`accept_gaps: [{', '.join(map(str, gpus))}]` in this kernel's entry of the matrix.",
        gpu_arch=first.gpu,
    ).at(build.locate(*place))
