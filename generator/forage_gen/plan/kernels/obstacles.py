"""The bounds and flags of a build.toml that rule a variant out."""

from collections.abc import Iterator, Sequence

from forage_gen.base.problems import Problem
from forage_gen.catalog.kernel_builds import KernelFacts
from forage_gen.kernels.model import Kernel
from forage_gen.plan.kernels.model import Slot, kernel_warning


def out_of_bounds(slot: Slot) -> Problem | None:
    build = slot.project.build
    for label, version, bounds, table in (
        ("torch", slot.torch, build.torch, ("torch",)),
        ("CUDA", slot.cuda, build.cuda, ("general", "cuda")),
    ):
        if version and version not in bounds:
            low = bounds.minver is not None and version < bounds.minver
            key, bound = ("minver", bounds.minver) if low else ("maxver", bounds.maxver)
            return kernel_warning(
                "kernel-out-of-bounds",
                detected=f"{label} {version}",
                constraint=f"{build.name} needs {label} {bound} or {'later' if low else 'earlier'}",
                fix=f"Build with {label} {bound}, or change `{key}`.",
            ).at(build.locate(*table, key))
    return None


def obstacle(slot: Slot, kernels: Sequence[Kernel], facts: KernelFacts) -> Problem | None:
    """Why no builder can build these tables in this slot."""
    if (problem := out_of_bounds(slot)) or not kernels:
        return problem
    build = slot.project.build
    stable = build.framework.stable_abi.get(slot.backend)
    if stable and slot.torch and slot.torch < stable:
        return kernel_warning(
            "kernel-out-of-bounds",
            detected=f"torch {slot.torch}",
            constraint=f"{build.name} uses the stable ABI of torch {stable}",
            fix=f"Build with torch {stable} or later.",
        ).at(build.locate("torch", "stable-abi"))
    owners: list[tuple[tuple[str, ...], tuple[str, ...]]] = [
        ((build.framework.kind,), build.framework.cxx_flags),
        *((("kernel", kernel.id), kernel.cxx_flags) for kernel in kernels),
    ]
    for table, flags in owners:
        for index, flag in enumerate(flags):
            machine = facts.machine_for(flag)
            if machine and slot.system and not slot.system.startswith(machine):
                return kernel_warning(
                    "kernel-foreign-flag",
                    detected=f"`{flag}` on {slot.system}",
                    constraint=f"only compilers for {machine} take that flag",
                    fix=f"Build for {machine}, or use `target` attributes in the source instead.",
                    gap=slot.system,
                ).at(build.locate(*table, "cxx-flags", index))
    return None


def _lacking(slot: Slot, kernels: Sequence[Kernel], facts: KernelFacts) -> Iterator[Problem]:
    build = slot.project.build
    for kernel in kernels:
        for index, name in enumerate(kernel.depends):
            if name != "torch" and name not in facts.cutlass:
                yield kernel_warning(
                    "kernel-dependency-unavailable",
                    detected=f"`{name}` in kernel `{kernel.id}`",
                    constraint="forage-gen's own derivation supplies only torch and CUTLASS",
                    fix="Set `builder: upstream` for this kernel.",
                ).at(build.locate("kernel", kernel.id, "depends", index))
    for cuda, ptxas, location in slot.project.flake.workarounds:
        if cuda == slot.cuda:
            yield kernel_warning(
                "kernel-toolkit-workaround",
                detected=f"CUDA {cuda}",
                constraint=f"the flake.nix of {build.name} replaces that toolkit's ptxas with "
                f"{ptxas}'s, which only upstream's builder can do",
                fix=f"Build with CUDA {ptxas}, or set `builder: upstream` for this kernel.",
                gap=str(cuda),
            ).at(location)


def own_obstacle(slot: Slot, kernels: Sequence[Kernel], facts: KernelFacts) -> Problem | None:
    """Why forage-gen's own derivation cannot build these tables in this slot."""
    return obstacle(slot, kernels, facts) or next(_lacking(slot, kernels, facts), None)
