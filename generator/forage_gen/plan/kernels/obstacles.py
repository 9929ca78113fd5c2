"""The bounds and flags of a build.toml that rule a variant out."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from forage_gen.base.problems import Problem
from forage_gen.catalog.kernel_builds import KernelFacts
from forage_gen.kernels.model import Binding, Build, Kernel
from forage_gen.kernels.outline import KeyPath
from forage_gen.plan.kernels.model import Slot, kernel_warning

# nvcc passes what follows these to the host's compiler.
_HANDS_ON = ("-Xcompiler", "--compiler-options")
_STANDARD = re.compile(r"--?std=(?:c|gnu)\+\+([0-9]{2})$")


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
    return next(_foreign_flags(slot, slot.system, kernels, facts), None) if slot.system else None


def _flag_lists(
    build: Build, kernels: Sequence[Kernel]
) -> Iterator[tuple[KeyPath, Binding | Kernel, tuple[str, ...]]]:
    yield (build.framework.kind, "cxx-flags"), build.framework, build.framework.cxx_flags
    for kernel in kernels:
        yield ("kernel", kernel.id, "cxx-flags"), kernel, kernel.cxx_flags
        yield ("kernel", kernel.id, "cuda-flags"), kernel, kernel.cuda_flags


def _foreign_flags(
    slot: Slot, system: str, kernels: Sequence[Kernel], facts: KernelFacts
) -> Iterator[Problem]:
    build = slot.project.build
    for path, _, flags in _flag_lists(build, kernels):
        for index, (before, written) in enumerate(pairwise(("", *flags))):
            for_host = before in _HANDS_ON or written.startswith(_HANDS_ON)
            words = re.split(r"[ ,]|=(?=-)", written) if for_host else []
            for flag in [written] if path[-1] == "cxx-flags" else words:
                if (machine := facts.machine_for(flag, system)) and not system.startswith(machine):
                    yield kernel_warning(
                        "kernel-foreign-flag",
                        detected=f"`{flag}` on {system}",
                        constraint=f"only compilers for {machine} take that flag",
                        fix=f"Build for {machine}, or use `target` attributes in the source.",
                        gap=system,
                    ).at(build.locate(*path, index))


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


def _year(standard: int) -> int:
    return standard + (1900 if standard > 90 else 2000)


def _old_standards(slot: Slot, kernels: Sequence[Kernel], facts: KernelFacts) -> Iterator[Problem]:
    build, graph = slot.project.build, slot.project.includes
    least = facts.least_cxx_standard(slot.torch) if slot.torch else 0
    for path, owner, flags in _flag_lists(build, kernels):
        chosen = [(i, match) for i, flag in enumerate(flags) if (match := _STANDARD.match(flag))]
        for index, match in chosen[-1:]:
            if not least or _year(int(match[1])) >= _year(least):
                continue
            for_nvcc = path[-1] == "cuda-flags"
            sources = (source for source in graph.sources(owner) if not source.endswith(".c"))
            if graph.uses_torch([s for s in sources if s.endswith(".cu") == for_nvcc]):
                yield kernel_warning(
                    "kernel-cxx-standard",
                    detected=f"`{flags[index]}` with torch {slot.torch}",
                    constraint=f"that torch's headers need C++{least}",
                    fix="Remove the flag: the build chooses the standard that torch needs.",
                    gap=str(slot.torch),
                ).at(build.locate(*path, index))


def own_obstacle(slot: Slot, kernels: Sequence[Kernel], facts: KernelFacts) -> Problem | None:
    """Why forage-gen's own derivation cannot build these tables in this slot."""
    own = chain(_lacking(slot, kernels, facts), _old_standards(slot, kernels, facts))
    return obstacle(slot, kernels, facts) or next(own, None)
