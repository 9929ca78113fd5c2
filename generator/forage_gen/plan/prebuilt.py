"""Prebuilt variants: one binary stands for all the cells that differ only in SM or CPU level."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from forage_gen.base.problems import Problem, errors, warning
from forage_gen.compat.facts import Catalog
from forage_gen.compat.rules.engine import judge
from forage_gen.matrix.spec import PREBUILT, Cell, Settings
from forage_gen.plan.stack import carries_over, merged_stack
from forage_gen.plan.variants import TorchSource, Variant, combination

_COMPILE_ONLY = (
    "ptx",
    "cflags",
    "env",
    "extend",
    "system_features",
    "patches",
    "memory_per_job",
    "specialise_libraries",
)


def binary_cell(cell: Cell, source: TorchSource, catalog: Catalog) -> Cell:
    """What the binary is, as opposed to what was asked of it."""
    if cell.cpu_isa:
        system = catalog.isas[cell.cpu_isa].system
        levels = (isa for isa in catalog.isas.values() if isa.system == system)
        cell = cell._replace(cpu_isa=min(levels, key=lambda isa: isa.rank).name)
    if cell.cuda and (wheel := catalog.wheels.get(source.line)):
        cell = cell._replace(gpu_arch=cell.gpu_arch._replace(capabilities=wheel.targets))
    return cell._replace(blas=None)


def binary_settings(
    settings: Settings, cell: Cell, source: TorchSource, catalog: Catalog
) -> Settings:
    wheel = catalog.wheels.get(source.line) if cell.cuda else None
    blas = wheel.blas if wheel else catalog.default_blas
    return Settings(blas, source=PREBUILT, companions=settings.companions, recipe=settings.recipe)


def ignored_settings(settings: Settings) -> Iterator[Problem]:
    changed = [key for key in _COMPILE_ONLY if getattr(settings, key)]
    for key in (*changed, *(() if settings.multi_gpu else ["multi_gpu"]), *settings.others):
        yield warning(
            "prebuilt-ignores-setting",
            "source",
            detected=f"`{key}` for a prebuilt torch",
            constraint="nothing is compiled, so it has no effect",
            fix="Move it into an override for the builds that are compiled.",
        )


def merged(variants: Sequence[Variant]) -> Variant:
    """The one variant for cells that have the same binary."""
    first = variants[0]
    sms = tuple(sorted({sm for variant in variants for sm in variant.capabilities}))
    companions = sorted({name for variant in variants for name in variant.settings.companions})
    return replace(
        first,
        cell=first.cell._replace(gpu_arch=first.cell.gpu_arch._replace(capabilities=sms)),
        stack=merged_stack([variant.stack for variant in variants]),
        lacking_kernels=min((variant.lacking_kernels for variant in variants), key=len),
        asked=tuple(dict.fromkeys(cell for variant in variants for cell in variant.cells)),
        settings=replace(first.settings, companions=tuple(companions)),
    )


def alternative(variant: Variant, catalog: Catalog) -> Variant | None:
    """The pin's binary for the same Python, kind of device and system as a compiled variant.

    There is none if it would cost the variant a package.
    """
    source, cell = variant.source._replace(kind=PREBUILT), variant.cell
    wheel = catalog.wheels.get(source.line)
    if (
        not variant.compiles_torch
        or source.line != variant.pin.torch_minor
        or (cell.toolkit and not (cell.cuda and wheel))
    ):
        return None
    cell = cell.with_toolkit(wheel.cuda if wheel else None)
    settings = binary_settings(variant.settings, cell, source, catalog)
    cells, asked = (cell,), combination(cell, variant.pin, settings, catalog)
    cell = binary_cell(cell, source, catalog)
    build = combination(cell, variant.pin, settings, catalog)
    if errors(judge(build, catalog)) or not carries_over(
        variant.stack, cell.gpu_arch.kind, asked, catalog
    ):
        return None
    return replace(
        variant, cell=cell, isa=build.cpu_isa, source=source, settings=settings, asked=cells
    )
