"""The CPU and CUDA variants that forage-gen's own derivation compiles."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from forage_gen.base.problems import Problem
from forage_gen.base.versions import Minor
from forage_gen.catalog.kernel_builds import Cutlass, KernelFacts
from forage_gen.compat.facts import Pin
from forage_gen.kernels.model import Kernel
from forage_gen.plan.kernels.coverage import compile_units, gap_warning, gpus_of, matrix_targets
from forage_gen.plan.kernels.model import (
    Compiled,
    CompileUnit,
    Context,
    KernelProject,
    KernelResult,
    KernelVariant,
    LeftOut,
    Slot,
    compiled_folder,
    kernel_warning,
)
from forage_gen.plan.kernels.obstacles import own_obstacle
from forage_gen.plan.variants import Variant

NEEDS_MATRIX = "kernel-needs-gpu-build"


def usable_tables(slot: Slot, facts: KernelFacts) -> list[Kernel] | Problem:
    """The backend's tables as this slot compiles them, or why it cannot."""
    build, cuda = slot.project.build, slot.cuda
    everything = build.kernels_for(slot.backend)
    kernels = [kernel for kernel in everything if kernel.takes(cuda)]
    if problem := own_obstacle(slot, kernels, facts):
        return problem
    if kernels:
        return [_for_toolkit(kernel, cuda, facts) for kernel in kernels] if cuda else kernels
    first = min(everything, key=lambda kernel: kernel.cuda_minver or ())
    return kernel_warning(
        "kernel-out-of-bounds",
        detected=f"CUDA {cuda}",
        constraint=f"every CUDA table of {build.name} needs {first.cuda_minver} or later",
        fix=f"Add CUDA {first.cuda_minver} to the matrix, or lower `cuda-minver`.",
    ).at(build.locate("kernel", first.id, "cuda-minver"))


def _for_toolkit(kernel: Kernel, cuda: Minor, facts: KernelFacts) -> Kernel:
    late = facts.late_nvcc_flags
    flags = (f for f in kernel.cuda_flags if late.get(f.partition("=")[0], cuda) <= cuda)
    return replace(kernel, cuda_flags=tuple(flags))


def _recipe(
    tables: Sequence[CompileUnit], torch: Minor, context: Context, host: Variant | None = None
) -> Compiled:
    known = context.facts.cutlass
    cutlass: list[Cutlass] = [known[n] for t in tables for n in t.kernel.depends if n in known]
    standard = context.facts.cxx_standard(torch)
    return Compiled(tuple(tables), standard, tuple(dict.fromkeys(cutlass)), host)


def cpu_variants(project: KernelProject, context: Context) -> Iterator[KernelResult]:
    """One for each torch and system of the matrix, against the pin's stock torch."""
    offers = [(variant.pin, variant.system) for variant in context.variants] or [
        (context.pins[0], system) for system in context.facts.systems
    ]
    pins: dict[tuple[Minor, str], Pin] = {}
    for pin, system in sorted(offers, key=lambda offer: context.pins.index(offer[0])):
        pins.setdefault((pin.torch_minor, system), pin)
    for (torch, system), pin in sorted(pins.items()):
        folder = compiled_folder("torch", torch, "cpu", None, system)
        slot = Slot(project, "cpu", folder, system, torch)
        kernels = usable_tables(slot, context.facts)
        if isinstance(kernels, Problem):
            yield LeftOut(slot, kernels)
        else:
            tables = [CompileUnit(kernel) for kernel in kernels]
            yield KernelVariant(slot, (system,), pin, _recipe(tables, torch, context))


def host_preference(torch: Variant) -> tuple[bool, int]:
    """A prebuilt torch costs nothing, and any builder can import the one with the lowest ISA."""
    return not torch.prebuilt, torch.isa.rank if torch.isa else 0


def _host(slot: Slot, builds: Sequence[Variant], context: Context) -> Variant:
    """The torch to compile against."""
    locked = [b for b in builds if b.derivation_name == context.locked_hosts.get(slot.name)]
    return min(locked or builds, key=host_preference)


def _cuda_variant(
    slot: Slot, torch: Minor, builds: Sequence[Variant], context: Context
) -> Iterator[KernelResult]:
    kernels, wanted = usable_tables(slot, context.facts), matrix_targets(builds)
    found = (
        kernels
        if isinstance(kernels, Problem)
        else compile_units(slot, kernels, wanted, context.catalog)
    )
    if isinstance(found, Problem):
        yield LeftOut(slot, found)
        return
    tables, gaps = found
    yield from gaps
    if [gap.gpu for gap in gaps if gap.whole] == gpus_of(wanted):
        yield LeftOut(slot, gap_warning(slot.project.build, gaps))
        return
    host = _host(slot, builds, context)
    yield KernelVariant(slot, (host.system,), host.pin, _recipe(tables, torch, context, host))


def cuda_variants(project: KernelProject, context: Context) -> Iterator[KernelResult]:
    """One for each torch, toolkit and system of the matrix, against a torch that it builds."""
    groups: dict[tuple[Minor, Minor, str], list[Variant]] = defaultdict(list)
    for variant in context.variants:
        if variant.cell.cuda:
            groups[variant.source.line, variant.cell.cuda, variant.system].append(variant)
    if not groups:
        problem = kernel_warning(
            NEEDS_MATRIX,
            detected="no GPU build in the matrix",
            constraint="a CUDA kernel is compiled against one of the matrix's own torch builds",
            fix="Give `matrix` a `python`, a GPU in `gpu_arch`, a `cpu_isa` and a `cuda`; "
            "or set `builder: upstream` for this kernel.",
        )
        yield LeftOut(Slot(project, "cuda"), problem.at(project.entry.location))
    for (torch, cuda, system), builds in sorted(groups.items()):
        folder = compiled_folder("torch", torch, "cuda", cuda, system)
        slot = Slot(project, "cuda", folder, system, torch, cuda)
        yield from _cuda_variant(slot, torch, builds, context)
