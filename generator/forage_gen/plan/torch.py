"""The packages of torch variants and their companions."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from forage_gen.backends import BACKENDS, Device
from forage_gen.base.nixlang import INHERIT, Attrs, in_project, project_path
from forage_gen.base.versions import Minor
from forage_gen.compat.facts import Catalog, Isa
from forage_gen.matrix.recipes import Source
from forage_gen.matrix.spec import Cell, Spec
from forage_gen.plan.costs import is_built_on, job_memory
from forage_gen.plan.packages import (
    ON_PIN,
    Origin,
    Package,
    Row,
    Section,
    flattened,
    given,
    host_of,
    pin_settings,
    short_digest,
)
from forage_gen.plan.python_packages import (
    package_inputs,
    python_packages,
    set_settings,
    stack_inputs,
)
from forage_gen.plan.variants import Variant, combination

BUILDS = Section("Builds", ("Python", "torch", "GPU", "CPU", "Toolkit", "Minimum driver"))

_RENAMING = "Put what tells them apart into a `naming` template, or exclude one."
# The settings that a variant's record already gives, or that enter no derivation. Any other is
# written to the lock, where `diff` finds it.
_NOT_INPUTS = {
    *("nixpkgsSrc", "name", "system", "pin", "python", "blas", "backend"),
    *("description", "torchInName", "companions", "packages"),
}
_SWITCHES = ("ptx", "specialiseLibraries")
_IN_RECORD = ("version", "capabilities", "gfx", "isa")


def cell_record(cell: Cell) -> Row:
    return {
        "python": str(cell.python),
        "gpu_arch": list(cell.gpu_arch.targets),
        "cpu_isa": cell.cpu_isa,
        "cuda": cell.cuda and str(cell.cuda),
        "torch": cell.torch and str(cell.torch),
        "blas": cell.blas,
        "backend": cell.gpu_arch.kind,
        **({"rocm": str(cell.rocm)} if cell.rocm else {}),
    }


def _record(variant: Variant) -> Row:
    source = variant.source
    return {
        "name": variant.name,
        "kind": "torch",
        "system": variant.system,
        **cell_record(variant.cell),
        "torch": str(source.line),
        "blas": variant.settings.blas,
        "nixpkgs": variant.pin.name,
        **({} if source.kind == "nixpkgs" else {"source": source.kind}),
        **({"torch_version": source.version} if source.kind == "own" else {}),
    }


@cache
def _cpu(isa: Isa, recipe: int) -> Attrs:
    words = " ".join if recipe == 1 else tuple
    return Attrs(isa=isa.name, flags=words(isa.flags), features=words(isa.features))


def _camel_case(name: str) -> str:
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def _patches(variant: Variant, catalog: Catalog) -> Row:
    """Without those for a dependency that this build does not have."""
    settings = variant.settings
    rows = catalog.dependencies.values() if settings.patches else ()
    absent = {row.attribute for row in rows if not is_built_on(variant, row)}
    present = sorted(settings.patches.keys() - absent)
    return given({name: tuple(map(project_path, settings.patches[name])) for name in present})


def _settings(
    variant: Variant, description: str, device: Mapping[str, object], catalog: Catalog
) -> Row:
    isa, settings, kind = variant.isa, variant.settings, variant.cell.gpu_arch.kind
    recipe = variant.recipe
    # What a CPU level switches off concerns only the compilation.
    level = None if variant.prebuilt else isa
    values = {
        "nixpkgsSrc": INHERIT,
        "name": variant.derivation_name,
        "description": recipe > 1 and description,
        "system": variant.system,
        "pin": pin_settings(variant.pin),
        "torchInName": variant.torch_in_name,
        "python": str(variant.cell.python),
        **({"backend": recipe > 1 and kind, kind: device} if device else {}),
        "source": isinstance(settings.source, Source) and settings.source._asdict(),
        "patches": _patches(variant, catalog),
        "cpu": isa and _cpu(isa, recipe),
        "blas": settings.blas,
        "cflags": settings.cflags,
        "env": dict(sorted({**dict(level.env if level else ()), **settings.env}.items())),
        "companions": settings.companions,
        "systemFeatures": settings.system_features,
        "memoryPerJob": recipe > 1 and job_memory(variant, catalog),
        "extend": settings.extend and project_path(settings.extend),
        "packages": set_settings(variant, catalog),
    }
    return {
        **given(values),
        **({"onednn": False} if level and not level.has_onednn(recipe) else {}),
        **({"multiGpu": False} if device and not settings.multi_gpu else {}),
        **{_camel_case(key): value for key, value in sorted(settings.others.items())},
    }


def _stored(value: object) -> object:
    return in_project(value) or (list(value) if isinstance(value, tuple) else value)


@cache
def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda match: "_" + match[0].lower(), name)


_facts_digest = cache(short_digest)


def torch_inputs(settings: Mapping[str, Any]) -> Row:
    """A torch's row in the lock. `catalog` stands for the settings that are not the user's."""
    rest = {key: value for key, value in settings.items() if key not in _NOT_INPUTS}
    hardware = {key: value for kind in BACKENDS for key, value in rest.pop(kind, {}).items()}
    switches = {_snake_case(key): True for key in _SWITCHES if hardware.pop(key, None)}
    libraries = hardware.pop("libraries", None)
    words = [hardware.pop(key, None) for key in ("flags", "features")]
    facts = (
        *(" ".join(found) if isinstance(found, tuple) else found for found in words),
        rest.pop("onednn", True),
        libraries and tuple(libraries),
        *(item for item in hardware.items() if item[0] not in _IN_RECORD),
    )
    # The recipe says so itself.
    if libraries and "cudnn" not in libraries and rest.get("env", {}).get("USE_CUDNN") == "0":
        rest["env"] = {name: value for name, value in rest["env"].items() if name != "USE_CUDNN"}
    nested = flattened({key: rest.pop(key, None) for key in ("source", "patches")})
    own = nested | {_snake_case(key): _stored(value) for key, value in rest.items() if value != {}}
    return {"catalog": _facts_digest(facts), **switches, **own}


class _Hardware(NamedTuple):
    """What the builds that differ only in their Python have in common."""

    words: str
    ending: str
    record: Row
    settings: Row
    inputs: Row
    cells: tuple[str, ...]


def _hardware(variant: Variant, driver: str, catalog: Catalog) -> _Hardware:
    cell, blas, backend = variant.cell, variant.settings.blas, variant.cell.backend
    build = combination(cell, variant.pin, variant.settings, catalog)
    extra = "prebuilt" if variant.prebuilt else blas != catalog.default_blas and f"with {blas}"
    words = backend.describe(build)
    settings = _settings(variant, words, backend.nix_settings(build, catalog), catalog)
    return _Hardware(
        words=words,
        ending=f", {extra}" if extra else "",
        record=_record(variant),
        settings=settings,
        inputs=torch_inputs(settings)
        | given({"packages": package_inputs(settings.get("packages", {}))}),
        cells=(*backend.table_cells(build), cell.toolkit_name or "-", driver),
    )


def torch_packages(variants: Iterable[Variant], spec: Spec, catalog: Catalog) -> Iterator[Package]:
    @cache
    def minimum_driver(device: Device, toolkit: Minor | None) -> str:
        return BACKENDS[device.kind].minimum_driver(device, toolkit, catalog)

    known: dict[object, _Hardware] = {}
    for variant in variants:
        cell, recipe, python = variant.cell, variant.recipe, str(variant.cell.python)
        key = (cell.without_python, variant.pin.name, id(variant.settings), id(variant.stack))
        if (shared := known.get(key)) is None:
            driver = minimum_driver(cell.gpu_arch, cell.toolkit)
            shared = known[key] = _hardware(variant, driver, catalog)
        record = shared.record | {"name": variant.name, "python": python}
        hardware, ending = f"Python {python}: {shared.words}", shared.ending
        heading = f"PyTorch {record['torch']} for {hardware}"
        description = heading + ending
        settings = shared.settings | {"name": variant.derivation_name, "python": python}
        if "description" in settings:
            settings["description"] = description
        renamed = variant.derivation_name != variant.name
        own = {"name": renamed and variant.derivation_name, "recipe": recipe > 1 and recipe}
        listed = record if spec.publish_torch else record | {"published": False}
        torch = Package(
            name=variant.name,
            kind="torch",
            alias="torch",
            systems=(variant.system,),
            pin=variant.pin,
            builder=variant.source.kind if variant.prebuilt else "torch",
            settings=settings,
            variant=variant,
            origin=Origin(f"{description} on {variant.pin.name}", spec.naming.location, _RENAMING),
            arguments=ON_PIN,
            heading=f"{heading}." if recipe == 1 else None,
            outputs=("shell", "overlay"),
            published=spec.publish_torch,
            record=listed if variant.stack.with_torch else None,
            inputs=given(own) | shared.inputs,
            section=BUILDS,
            cells=(python, record["torch"], *shared.cells),
        )
        yield torch
        for package, name in variant.companions.items():
            yield replace(
                torch,
                name=name,
                kind="companion",
                alias=package,
                builder="companion",
                settings={"host": host_of(variant), "package": package},
                built_on=(variant.name,),
                origin=torch.origin._replace(what=f"{package} for {torch.origin.what}"),
                heading=None,
                published=True,
                outputs=(),
                record=record | {"name": name, "kind": "companion"},
                inputs=stack_inputs([package], torch, catalog) or None,
            )
        yield from python_packages(torch, variant, record, hardware + ending, catalog)
