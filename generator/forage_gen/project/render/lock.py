"""The forage.lock that a render writes."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from forage_gen.base.nixlang import NixPath, in_project
from forage_gen.compat.facts import Pin
from forage_gen.matrix.recipes import RECIPE
from forage_gen.plan.listing import variant_records
from forage_gen.plan.planner import Lock, Plan
from forage_gen.project.lock import FORMAT, LockData, pin_row, revisions

_MAY_NAME_FILES = {dict, tuple, NixPath}


def _named_files(value: object, is_patch: bool = False) -> Iterator[tuple[str, bool]]:
    if path := in_project(value):
        yield path, is_patch
    elif type(value) is dict:
        for key, item in value.items():
            yield from _named_files(item, is_patch or key == "patches")
    elif is_patch and isinstance(value, tuple):
        yield from (found for item in value for found in _named_files(item, True))


def own_sources(plan: Plan) -> dict[str, dict[str, str]]:
    """The user's own files that the recipes name, each with the digests of all that it brings."""
    nested = (
        (key, value)
        for package in plan.packages
        if not _MAY_NAME_FILES.isdisjoint(map(type, package.settings.values()))
        for key, value in package.settings.items()
    )
    files = dict(found for key, value in nested for found in _named_files(value, key == "patches"))
    files |= {path: False for pin in plan.pins for path in pin.overlays}
    if not files:
        return {}
    from forage_gen.project.sources import nix_sources

    root = plan.spec.root
    return {path: nix_sources(root, path, not is_patch) for path, is_patch in files.items()}


def _as_locked(pin: Pin, plan: Plan) -> Pin:
    """A pin that was locked without its ROCm stays so until a build needs that."""
    held = plan.lock.pins.get(pin.name)
    if held is None or held.rocm or any(v.cell.rocm and v.pin is pin for v in plan.variants):
        return pin
    return replace(pin, rocm=(), gfx=(), inferred=pin.inferred - {"rocm", "gfx"})


def new_document(plan: Plan, digests: Mapping[str, str]) -> LockData:
    pins = {
        pin.name: pin_row(pin, "matrix")
        if pin.name in plan.spec.pins
        else pin_row(_as_locked(pin, plan), "catalog")
        for pin in sorted(plan.pins, key=lambda pin: pin.name)
    }
    sources = own_sources(plan)
    choices: LockData = {"kernel_hosts": {}, "kernel_builders": {}}
    if plan.kernels:
        from forage_gen.project.render.kernel_lock import kernel_sources, locked_choices

        sources.update(kernel_sources(plan))
        choices = locked_choices(plan)
    fleet = {a.machine: [variant.name for variant in a.variants] for a in plan.assignments}
    return {
        "format": FORMAT,
        **({} if (name := plan.spec.file.name) == Lock.matrix else {"matrix": name}),
        "recipe": plan.recipe,
        **({"recipe_offered": RECIPE} if plan.recipe < RECIPE else {}),
        "catalog": plan.catalog.version,
        **({} if plan.spec.nixpkgs else {"default_pin": plan.catalog.default_pin}),
        "pins": pins,
        "variants": list(variant_records(plan)),
        **choices,
        "revisions": revisions(pins),
        "derivations": {p.name: p.inputs for p in plan.packages if p.inputs and p.record},
        "sources": dict(sorted(sources.items())),
        **({"fleet": fleet} if fleet else {}),
        "files": digests,
    }
