"""What forage.lock records of kernels: their sources, and the choices that must stay."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import PurePosixPath
from typing import Any

from forage_gen.plan.kernels.development import test_files
from forage_gen.plan.kernels.model import Compiled, KernelProject, Upstream
from forage_gen.plan.kernels.packages import manifest
from forage_gen.plan.planner import Plan
from forage_gen.project.sources import copy_digest


def _in_project(project: KernelProject, files: Iterable[str]) -> list[str]:
    return [PurePosixPath(project.entry.path, file).as_posix() for file in files]


def kernel_sources(plan: Plan) -> Iterator[tuple[str, dict[str, str]]]:
    """Upstream's builder also gets build.toml itself, comments and all."""
    for kernel in (kernel for kernel in plan.kernels if kernel.variants):
        folder = kernel.project.entry.path
        groups = {folder: _in_project(kernel.project, kernel.project.tree.files)}
        if any(isinstance(variant.recipe, Upstream) for variant in kernel.variants):
            groups[manifest(folder)] = [manifest(folder)]
        for top, paths in groups.items():
            yield top, {path: d for path in paths if (d := copy_digest(plan.spec.root / path))}


def locked_choices(plan: Plan) -> dict[str, dict[str, Any]]:
    variants = plan.kernel_variants
    hosts = {
        v.name: v.recipe.host.derivation_name
        for v in variants
        if isinstance(v.recipe, Compiled) and v.recipe.host
    }
    builders = {
        v.slot.project.build.name: asdict(v.recipe.builder)
        for v in variants
        if isinstance(v.recipe, Upstream) and not v.slot.project.entry.upstream.pin
    }
    return {
        "kernel_hosts": dict(sorted(hosts.items())),
        "kernel_builders": dict(sorted(builders.items())),
    }


def kernel_files(plan: Plan) -> Iterator[str]:
    for kernel in (kernel for kernel in plan.kernels if kernel.variants):
        project = kernel.project
        tests = project.tree.expanded(test_files(project)) if plan.recipe > 1 else ()
        yield manifest(project.entry.path)
        yield from _in_project(project, (*project.tree.files, *tests))
