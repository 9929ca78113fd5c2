"""What a kernel's author runs: the torch of each shell, and the kernel's own tests."""

import os
from collections.abc import Iterator, Sequence

from forage_gen.base.nixlang import NixPath
from forage_gen.compat.facts import Catalog, Pin
from forage_gen.kernels import facts
from forage_gen.plan.kernels.coverage import gpus_of, matrix_targets
from forage_gen.plan.kernels.model import (
    KernelProject,
    KernelVariant,
    PlannedKernel,
    Upstream,
)
from forage_gen.plan.kernels.selection import loads_into, uncovered
from forage_gen.plan.packages import Row
from forage_gen.plan.variants import Variant


def test_files(project: KernelProject) -> list[str]:
    """The tests' folder and pytest's settings, or nothing for a kernel without tests."""
    if not os.path.isdir(project.folder / facts.TESTS[0]):
        return []
    present = (name for name in facts.TESTS if os.path.exists(project.folder / name))
    return [name for name in present if not project.tree.is_ignored(name)]


def nixpkgs_names(names: Sequence[str], catalog: Catalog) -> list[str]:
    return sorted({catalog.nixpkgs_names.get(name, name) for name in names})


def development_settings(project: KernelProject, catalog: Catalog) -> Row:
    """What shells and tests need. None of it enters the kernel's derivations."""
    build = project.build
    packages = (*facts.TEST_PACKAGES, *project.flake.test_packages, *project.entry.test_packages)
    return {
        "folder": project.entry.path,
        "repoId": build.hub_repo_id or f"{facts.DEFAULT_HUB_OWNER}/{build.name}",
        "tests": test_files(project),
        "testPackages": nixpkgs_names(packages, catalog),
    }


def torches_for(
    built: KernelVariant, torches: Sequence[Variant], catalog: Catalog
) -> list[Variant]:
    """The matrix's torches that a variant of forage-gen's own was made for."""

    def serves(torch: Variant) -> bool:
        if not loads_into(built, torch) or built.slot.cuda not in (None, torch.cell.cuda):
            return False
        sms, gfx = gpus_of(matrix_targets([torch])), torch.cell.gpu_arch.gfx
        lacking = uncovered(built, sms, gfx, catalog)
        return not lacking or len(lacking) < len(sms) + len(gfx)

    return [torch for torch in torches if torch.stack.with_torch and serves(torch)]


def own_variants(kernel: PlannedKernel) -> list[KernelVariant]:
    return [built for built in kernel.variants if not isinstance(built.recipe, Upstream)]


def default_variants(
    kernel: PlannedKernel, torches: Sequence[Variant], catalog: Catalog
) -> dict[str, KernelVariant]:
    """By system, the variant to work on: for a GPU of the matrix, or else for the CPU."""

    def preference(built: KernelVariant, system: str) -> tuple[bool, bool]:
        on_cpu = built.slot.backend == "cpu"
        here = [torch for torch in torches if torch.system == system]
        return not on_cpu and bool(torches_for(built, here, catalog)), on_cpu

    offers = {s: [v for v in own_variants(kernel) if s in v.systems] for s in kernel.systems}
    return {s: max(found, key=lambda v: preference(v, s)) for s, found in offers.items() if found}


def variant_file(name: str, pin: Pin) -> Row:
    """As templates/lib/load.nix takes it."""
    return {"file": NixPath(".", f"{name}.nix"), "pin": pin.name}


def test_runs(
    kernel: PlannedKernel, torches: Sequence[Variant], catalog: Catalog
) -> Iterator[tuple[str, Row]]:
    """By the torch's name. A system without a torch in the matrix uses the pin's stock one."""
    served = set()
    for built in own_variants(kernel):
        for torch in torches_for(built, torches, catalog):
            served.add(torch.system)
            files = {
                "torch": variant_file(torch.name, torch.pin),
                "variant": variant_file(built.name, built.pin),
            }
            yield torch.name, {**files, "systems": [torch.system]}
    for system, built in default_variants(kernel, (), catalog).items():
        if system not in served:
            run = {"variant": variant_file(built.name, built.pin), "systems": [system]}
            yield f"stock-{system}", run
