"""A build.toml's version bounds against a build."""

from forage_gen.compat.problems import Problem, warning
from forage_gen.compat.versions import Minor
from forage_gen.kernel_plan.model import Slot
from forage_gen.kernels.model import Bounds, Build


def _outside(
    build: Build, label: str, version: Minor | None, bounds: Bounds, *table: str
) -> Problem | None:
    if version is None or version in bounds:
        return None
    low = bounds.minver is not None and version < bounds.minver
    key, bound = ("minver", bounds.minver) if low else ("maxver", bounds.maxver)
    return warning(
        "kernel-out-of-bounds",
        "kernels",
        detected=f"{label} {version}",
        constraint=f"{build.name} needs {label} {bound} or {'later' if low else 'earlier'}",
        fix=f"Build with {label} {bound}, or change `{key}`.",
    ).at(build.locate(*table, key))


def out_of_bounds(slot: Slot) -> Problem | None:
    build = slot.project.build
    return _outside(build, "torch", slot.torch, build.torch, "torch") or _outside(
        build, "CUDA", slot.cuda, build.cuda, "general", "cuda"
    )
