"""The kernels that recipe 1's derivations are known to break."""

from collections.abc import Iterator, Sequence

from forage_gen.base.problems import Location, Problem
from forage_gen.kernels import facts
from forage_gen.kernels.model import Binding, Kernel
from forage_gen.matrix.recipes import UPGRADE
from forage_gen.plan.kernels.model import (
    Compiled,
    KernelProject,
    KernelVariant,
    Upstream,
    kernel_warning,
)


def _broken(detected: str, constraint: str, at: Location) -> Problem:
    return kernel_warning(
        "kernel-needs-recipe",
        detected=detected,
        constraint=f"under recipe 1, {constraint}",
        fix=f"Recipe 2 mends that. {UPGRADE}",
    ).at(at)


def known_faults(project: KernelProject, variants: Sequence[KernelVariant]) -> Iterator[Problem]:
    build, tree, graph = project.build, project.tree, project.includes
    recipes = [variant.recipe for variant in variants if not isinstance(variant.recipe, Upstream)]
    if recipes and tree.holds(twin := f"{tree.package}/{build.module}.py"):
        yield _broken(
            f"{build.name} has a module of its own name",
            "the build hides it behind a folder for older loaders, and the kernel does not load",
            Location(str(project.folder / twin)),
        )
    kernels = {table.kernel for r in recipes if isinstance(r, Compiled) for table in r.tables}
    owners: list[Binding | Kernel] = [build.framework, *kernels] if kernels else []
    sources = sorted({source for owner in owners for source in graph.sources(owner)})
    for include, places in graph.outside(sources):
        if "/" in include.name and facts.REGISTRATION_HEADER in places:
            yield _broken(
                f"{build.name} includes `{include.name}`",
                "that header is not written there, and the build fails",
                Location(str(project.folder / include.file), include.line, 1),
            )
            return
