"""What builds cost: hours, disk and memory, by the catalog's figures."""

from collections.abc import Iterable, Sequence
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from forage_gen.compat.facts import Catalog, Estimates
from forage_gen.matrix.spec import PackageEntry
from forage_gen.plan.variants import Variant

if TYPE_CHECKING:
    from forage_gen.compat.further_facts import Dependency

MIB_PER_GB = 1024


class Cost(NamedTuple):
    """Builds one after another, as (low, high) where there is a range.

    `hours` are on `cores`, and include `dependency_hours`. `disk_gb` is the most that they need:
    all results, and one build's scratch space. `memory_gb` lets a job run on each of the cores.
    """

    hours: tuple[int, int]
    store_gb: tuple[int, int]
    scratch_gb: int
    disk_gb: int
    dependencies: tuple[str, ...]
    dependency_hours: tuple[int, int]
    cores: int
    memory_per_job_gb: float
    memory_gb: int


class DependencyBuild(NamedTuple):
    """One build of something below torch, and the variants that share it."""

    dependency: "Dependency"
    variants: tuple[Variant, ...]
    minutes: tuple[int, int]


def build_hours(variant: Variant, estimates: Estimates) -> tuple[int, int]:
    """(low, high) for one torch alone. Each further target adds as much as the last."""
    targets = len(variant.cell.gpu_arch.targets)
    if not variant.compiles_torch:
        return 0, 0
    if not targets:
        return estimates.hours_cpu
    share = (targets - 1) / max(1, estimates.several_gpus - 1)
    pairs = zip(estimates.hours_one_gpu, estimates.hours_several_gpus, strict=True)
    low, high = (round(one + share * (several - one)) for one, several in pairs)
    return low, high


def job_memory(variant: Variant, catalog: Catalog, entry: PackageEntry | None = None) -> int | None:
    """The MiB for one compiler of a variant's torch, or of a package on it, if that is limited."""
    kind = variant.cell.gpu_arch.kind
    gigabytes = catalog.job_memory_gb.get(kind)
    if entry is None:
        own = variant.settings.memory_per_job
        return own or (gigabytes and gigabytes * MIB_PER_GB) if variant.compiles_torch else None
    if variant.prebuilt and not variant.cell.toolkit:
        # The package may be in NixOS's cache, as long as it stays nixpkgs' own derivation.
        gigabytes = None
    elif not entry.file:
        row = catalog.packages.get(entry.name)
        gigabytes = dict(row.job_memory_gb).get(kind) if row else None
    return entry.memory_per_job or (gigabytes and gigabytes * MIB_PER_GB)


def is_built_on(variant: Variant, row: "Dependency") -> bool:
    """Whether the variant's settings leave that dependency in."""
    return (not row.backends or variant.cell.gpu_arch.kind in row.backends) and (
        variant.settings.multi_gpu or not row.multi_gpu
    )


def _compiles(variant: Variant, row: "Dependency") -> bool:
    if not is_built_on(variant, row) or not any(row.minutes):
        return False
    if row.from_torch and variant.pin.torch_minor < row.from_torch:
        return False
    settings = variant.settings
    is_specialised = settings.specialise_libraries and "targets" in row.once_per
    if variant.cell.gpu_arch.kind in row.cached_for:
        return bool(is_specialised or settings.patches.get(row.attribute))
    if not variant.stack.with_torch:
        return row.shared
    return row.under_wheel or not variant.prebuilt


def _identity(variant: Variant, row: "Dependency") -> tuple[object, ...]:
    cell, settings = variant.cell, variant.settings
    # Under a wheel, a dependency is compiled for nixpkgs' own list of GPUs.
    parts = {
        "python": cell.python,
        "targets": (cell.gpu_arch, variant.prebuilt),
        "ptx": settings.ptx,
    }
    place = (variant.pin.rev, variant.pin.overlays, variant.system, cell.toolkit)
    patches = settings.patches.get(row.attribute)
    return (row.name, *place, patches, *(parts[part] for part in row.once_per))


def dependency_builds(variants: Iterable[Variant], catalog: Catalog) -> list[DependencyBuild]:
    """What these variants compile below torch, each build once."""
    sharing: dict[tuple[object, ...], tuple[Dependency, list[Variant]]] = {}
    for variant in variants:
        for row in catalog.dependencies.values():
            if _compiles(variant, row):
                sharing.setdefault(_identity(variant, row), (row, []))[1].append(variant)
    builds = []
    for row, users in sharing.values():
        times = len(users[0].cell.gpu_arch.targets) if "targets" in row.once_per else 1
        low, high = (minutes * times for minutes in row.minutes)
        builds.append(DependencyBuild(row, tuple(users), (low, high)))
    return builds


def estimate(variants: Sequence[Variant], catalog: Catalog, built: Sequence[Variant] = ()) -> Cost:
    """The cost of these variants' torches, and of what they need and the `built` ones do not."""
    figures, have = catalog.estimates, {id(variant) for variant in built}
    below = [
        build
        for build in dependency_builds((*built, *variants), catalog)
        if id(build.variants[0]) not in have
    ]
    low, high = (round(sum(build.minutes[end] for build in below) / 60) for end in (0, 1))
    each = [build_hours(variant, figures) for variant in variants]
    count = sum(variant.stack.with_torch for variant in variants)
    scratch = figures.scratch_gb if any(variant.compiles_torch for variant in variants) else 0
    memory = max(
        (
            job_memory(variant, catalog, entry) or 0
            for variant in variants
            for entry in (None, *variant.stack.built.values())
        ),
        default=0,
    )
    return Cost(
        hours=(low + sum(hours for hours, _ in each), high + sum(hours for _, hours in each)),
        store_gb=(figures.store_gb[0] * count, figures.store_gb[1] * count),
        scratch_gb=scratch,
        disk_gb=figures.store_gb[1] * count + scratch,
        dependencies=tuple(dict.fromkeys(build.dependency.name for build in below)),
        dependency_hours=(low, high),
        cores=figures.cores,
        memory_per_job_gb=round(memory / MIB_PER_GB, 1),
        memory_gb=ceil(memory * figures.cores / MIB_PER_GB),
    )


def saved_without(
    spare: Sequence[Variant], variants: Sequence[Variant], catalog: Catalog
) -> tuple[int, int]:
    """The hours that leaving some of the variants out would save."""
    names = {variant.name for variant in spare}
    return estimate(spare, catalog, [v for v in variants if v.name not in names]).hours
