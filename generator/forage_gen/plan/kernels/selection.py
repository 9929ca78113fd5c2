"""The kernel variants that load into a chosen torch, and run on a machine."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import Machine
from forage_gen.compat.names import find_version
from forage_gen.plan.kernels.coverage import rocm_gaps
from forage_gen.plan.kernels.model import Compiled, KernelVariant, PlannedKernel, best_for
from forage_gen.plan.kernels.obstacles import out_of_bounds
from forage_gen.plan.variants import Variant

_TORCH = re.compile(r"torch(-stable-abi)?([0-9]+)-")
_TOOLKIT = re.compile(r"-(cu|rocm)([0-9]+)-")


class KernelChoice(NamedTuple):
    """A kernel's variants that serve the machine, or the reason why none does."""

    kernel: str
    variants: list[str]
    reason: str | None


def loads_into(kernel: KernelVariant, torch: Variant, backend: str | None = None) -> bool:
    """By the kernel's bounds and the folder's name. The backend defaults to torch's own."""
    folder, backend = kernel.slot.folder or "", backend or torch.cell.backend.kernel_backend
    toolkit_used = torch.cell.cuda if backend == "cuda" else None
    if torch.system not in kernel.systems or kernel.slot.backend != backend:
        return False
    if out_of_bounds(replace(kernel.slot, torch=torch.source.line, cuda=toolkit_used)):
        return False
    if (match := _TORCH.match(folder)) and (version := find_version(match[2], "", 1)):
        ours = torch.source.line
        if version > ours or (version != ours and not match[1]):
            return False
    match = _TOOLKIT.search(folder)
    toolkit = find_version(match[2], "", 2 if match[1] == "cu" else 1) if match else None
    has = torch.cell.toolkit
    return not (toolkit and has) or (toolkit.major == has.major and toolkit <= has)


def uncovered(
    kernel: KernelVariant, gpus: Iterable[Capability], gfx: Iterable[str], catalog: Catalog
) -> list[str]:
    """Those of these SMs and gfx targets that the variant has no code for."""
    if kernel.slot.backend == "rocm":
        return [str(gap.gpu) for gap in rocm_gaps(kernel.slot.project.build, gfx) if gap.whole]
    if kernel.slot.backend != "cuda":
        return []
    if isinstance(kernel.recipe, Compiled):
        targets = kernel.recipe.targets
    elif not kernel.slot.project.build.kernels_for("cuda"):
        if not (targets := kernel.slot.project.build.framework.cuda_targets):
            return []
    else:
        listed = [table.cuda_targets for table in kernel.slot.project.build.kernels_for("cuda")]
        # Without a list, upstream's builder compiles for all GPUs of its toolkit.
        if not listed or not all(listed):
            return []
        targets = tuple(target for table in listed for target in table or ())
    return [str(sm) for sm in gpus if not best_for(sm, targets, catalog)]


def _choice(
    kernel: PlannedKernel, torch: Variant, machine: Machine, catalog: Catalog
) -> KernelChoice:
    loading = [variant for variant in kernel.variants if loads_into(variant, torch)]
    present = sorted({sm for _, sm in machine.nvidia_gpus})
    gfx = [target for _, target in machine.amd_gpus]
    lacking = {variant.name: uncovered(variant, present, gfx, catalog) for variant in loading}
    serving = [name for name, gpus in lacking.items() if not gpus]
    if serving:
        reason = None
    elif lacking:
        fewest = min(lacking.values(), key=len)
        reason = f"it has no code for {', '.join(fewest)}"
    else:
        device = torch.cell.toolkit_name or torch.cell.backend.kernel_backend
        reason = f"it has no variant for torch {torch.source.line}, {device}, {torch.system}"
    return KernelChoice(kernel.project.build.name, serving, reason)


def kernel_choices(
    kernels: Iterable[PlannedKernel], torch: Variant, machine: Machine, catalog: Catalog
) -> list[KernelChoice]:
    return [_choice(kernel, torch, machine, catalog) for kernel in kernels]
