"""The `Package` of each entry of `packages`, and what it adds to its torch's file and the lock."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from forage_gen.base.nixlang import project_path
from forage_gen.compat.facts import Catalog
from forage_gen.compat.targets import needs
from forage_gen.matrix.spec import PackageEntry
from forage_gen.plan.costs import job_memory
from forage_gen.plan.packages import Origin, Package, Row, Section, flattened, given, host_of
from forage_gen.plan.stack import uses_torch
from forage_gen.plan.variants import Variant, name_beside

_SECTION = Section("Packages", ("Python", "Version", "GPU", "CPU", "Toolkit", "Minimum driver"))
# What a package without torch takes from its variant, in the variant's record and in its inputs.
_HARDWARE = (
    "system",
    "python",
    "cuda",
    "rocm",
    "targets",
    "multi_gpu",
    "specialise_libraries",
    "recipe",
)
_WITH_FLAGS = ("cpu_isa", "catalog", "cflags")


def _settings(entry: PackageEntry, variant: Variant, catalog: Catalog) -> Row:
    row = catalog.packages.get(entry.name)
    flags = bool(row and row.flags and not entry.file) if entry.flags is None else entry.flags
    return given(
        {
            "source": entry.source and entry.source._asdict(),
            "patches": tuple(map(project_path, entry.patches)),
            "extend": entry.extend and project_path(entry.extend),
            "file": entry.file and project_path(entry.file),
            "flags": flags and entry.name not in catalog.companions,
            "permitInsecure": entry.permit_insecure,
            "memoryPerJob": job_memory(variant, catalog, entry),
        }
    )


def set_settings(variant: Variant, catalog: Catalog) -> Row:
    """What the variant's Python set has otherwise than nixpkgs', by package."""
    built = variant.stack.built
    return given({name: _settings(entry, variant, catalog) for name, entry in built.items()})


def package_inputs(settings: Mapping[str, Any]) -> Row:
    """Packages' settings as the lock has them. The permission is no part of a derivation."""
    return flattened(
        {name: given(row | {"permitInsecure": False}) for name, row in settings.items()}
    )


def stack_inputs(names: Iterable[str], torch: Package, catalog: Catalog) -> Row:
    """The settings of these packages and of what they are built on, as the lock has them.

    Only Nix knows what a recipe that the catalog lacks is built on. Such a one is `open`: all
    `packages` in its torch's row may matter to it.
    """
    changed: Mapping[str, Any] = torch.settings.get("packages") or {}  # type: ignore[assignment]
    backend = str(torch.settings.get("backend"))
    certain = {other for name in names for other in needs(name, backend, catalog)}
    is_open = any(
        name not in (*catalog.packages, *catalog.under_torch) or "file" in changed.get(name, ())
        for name in certain
    )
    rows = {name: changed[name] for name in sorted(certain) if name in changed}
    # What is compiled with the variant's flags also asks for its builder.
    is_flagged = any(
        name in catalog.companions or "flags" in rows.get(name, ()) for name in certain
    )
    features = (torch.inputs or {}).get("system_features")
    where = "system_features" if is_flagged else is_open and "maybe.system_features"
    return (
        given({where: features} if where else {}) | package_inputs(rows) | given({"open": is_open})
    )


def _inputs_without_torch(has_flags: bool, torch: Package, record: Row, catalog: Catalog) -> Row:
    """What a package takes from its variant, where a rebuilt torch does not stand for that."""
    values = {**record, **(torch.inputs or {}), "targets": record["gpu_arch"]}
    keys = (*_HARDWARE, *(_WITH_FLAGS if has_flags else ()))
    patches: Mapping[str, Any] = torch.settings.get("patches") or {}  # type: ignore[assignment]
    shared = {row.attribute: row.shared for row in catalog.dependencies.values()} | {"torch": False}
    return {key: values[key] for key in keys if values.get(key) not in (None, [])} | flattened(
        {
            "patches": {name: files for name, files in patches.items() if shared.get(name)},
            "maybe": {"patches": {n: files for n, files in patches.items() if n not in shared}},
        }
    )


def python_packages(
    torch: Package, variant: Variant, record: Row, target: str, catalog: Catalog
) -> Iterator[Package]:
    """`record` is the torch's own, which is not listed where no torch is built.

    `target` is the Python and the hardware, in words.
    """
    for package in variant.stack.published:
        if package in catalog.companions:
            continue
        entry = variant.stack.entries[package]
        name, derivation = (
            name_beside(n, package) for n in (variant.name, variant.derivation_name)
        )
        version = entry.source.version if entry.source else None
        with_torch = uses_torch(entry, catalog)
        host = f"on {torch.settings['description']}" if with_torch else f"for {target}"
        description = f"{package} {host}"
        inputs = {"name": derivation, **stack_inputs([package], torch, catalog)}
        if not with_torch:
            inputs |= _inputs_without_torch(f"{package}.flags" in inputs, torch, record, catalog)
        yield replace(
            torch,
            name=name,
            kind="package",
            alias=package,
            builder="package",
            settings={
                "host": host_of(variant),
                "package": package,
                "name": derivation,
                "description": description,
                **({} if with_torch else {"withTorch": False}),
            },
            built_on=(variant.name,) if with_torch else (),
            origin=Origin(
                f"{description} on {variant.pin.name}", entry.location, torch.origin.renaming
            ),
            published=True,
            outputs=("shell",),
            record=record
            | {"name": name, "kind": "package", "package": package, "version": version}
            | ({"built_against": variant.name} if with_torch else {"torch": None, "blas": None}),
            inputs=inputs,
            section=_SECTION,
            cells=(record["python"], version or "the pin's", *torch.cells[2:]),
        )
