"""The text of every file that a plan renders to."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from forage_gen.base.nixlang import rooted
from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Catalog, Pin
from forage_gen.compat.pin_url import NIXPKGS
from forage_gen.compat.targets import runs_on
from forage_gen.matrix.caches import Cache, nix_settings
from forage_gen.plan.packages import Section
from forage_gen.plan.planner import Plan
from forage_gen.project.render.outputs import INSTANCES, output_settings, shared_instances
from forage_gen.project.templates import fill, library

_NAME = "@name@"


def flake_files(pin: Pin, caches: Sequence[Cache] = ()) -> dict[str, str]:
    url = pin.url or NIXPKGS
    original = url.flake_input(pin.rev)
    # Nix 2.8 refuses a tarball with a time.
    time = {"lastModified": pin.last_modified} if pin.last_modified and "rev" in original else {}
    nodes = {
        "nixpkgs": {"locked": {**original, **time, "narHash": pin.nar_hash}, "original": original},
        "root": {"inputs": {"nixpkgs": "nixpkgs"}},
    }
    lock = {"nodes": nodes, "root": "root", "version": 7}
    # Nix versions differ in how they escape a URL, so only the usual input is written as one.
    source = {} if url == NIXPKGS else {"input": original}
    return {
        "flake.nix": fill("flake.nix", pin=pin, config=nix_settings(caches), **source),
        "flake.lock": json.dumps(lock, indent=2, sort_keys=True) + "\n",
    }


def _gpus(target: Capability, catalog: Catalog) -> list[str]:
    """Its own GPUs by name, and other capabilities that also run its code."""
    plain = target.plain
    own = [gpu for gpu in catalog.gpus if gpu.capability == plain]
    names = [(gpu.also or (gpu.name,))[0].removeprefix("NVIDIA ") for gpu in own]
    others = sorted({gpu.capability for gpu in catalog.gpus} - {plain})
    later = [f"any {sm} GPU" for sm in others if runs_on(target, False, sm, catalog)]
    return [*dict.fromkeys(name.removeprefix("GeForce ") for name in names), *later] or ["unknown"]


def variants_table(plan: Plan) -> str:
    catalog = plan.catalog
    targets = sorted({sm for variant in plan.variants for sm in variant.capabilities})
    amd = {gfx for variant in plan.variants for gfx in variant.cell.gpu_arch.gfx}
    levels = {variant.cell.cpu_isa for variant in plan.variants}
    used = {variant.cell.cuda for variant in plan.variants}
    tables: dict[Section, list[str]] = {}
    for package in plan.published:
        row = f"| `nix build .#{package.name}` | {' | '.join(package.cells)} |"
        tables.setdefault(package.section, []).append(row)
    return fill(
        "VARIANTS.md",
        tables=tables,
        remarks=dict.fromkeys(package.remark for package in plan.packages if package.remark),
        toolkits=[
            toolkit
            for version, toolkit in catalog.toolkits.items()
            if version in used and toolkit.native_driver
        ],
        hardware={str(sm): _gpus(sm, catalog) for sm in targets}
        | {gfx: [g.name for g in catalog.amd_gpus.values() if g.gfx == gfx] for gfx in sorted(amd)}
        | {name: list(isa.runs_on) for name, isa in catalog.isas.items() if name in levels},
    )


@cache
def _flox_wrapper(systems: tuple[str, ...]) -> str:
    """A file of .flox/pkgs. Those for the same systems differ only in the package's name."""
    return fill("flox/package.nix", systems=systems, name=_NAME)


def render_files(plan: Plan, project: Path | None = None) -> dict[str, str]:
    """Each generated file's text, by path from the matrix's folder. Nothing is written.

    With `project`, the user's own files are named by absolute paths below it, so that the
    result can be evaluated anywhere.
    """

    def placed(value: Any) -> Any:
        return rooted(value, project) if project else value

    shared = shared_instances(plan)
    files = {
        **flake_files(plan.pins[0], plan.spec.caches),
        "nix/default.nix": fill("default.nix", settings=output_settings(plan, bool(shared))),
        **({INSTANCES: fill("value.nix", value=placed(shared))} if shared else {}),
        "nix/VARIANTS.md": variants_table(plan),
        **library(plan.recipe, bool(plan.kernel_variants)),
    }
    for package in plan.packages:
        arguments, settings = placed(package.arguments).items(), placed(package.settings)
        files[package.file] = fill(
            "package.nix", package=package, arguments=arguments, settings=settings
        )
        for path, value in package.imports.items():
            if path not in files:
                files[path] = fill("value.nix", value=placed(value))
    for package in (p for p in plan.published if p.for_flox and plan.spec.flox):
        text = _flox_wrapper(package.systems).replace(_NAME, package.name)
        files[f".flox/pkgs/{package.name}.nix"] = text
    return files
