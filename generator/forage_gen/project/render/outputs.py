"""nix/default.nix: the table of a plan's packages, and what they share."""

from collections import Counter
from typing import Any, NamedTuple

from forage_gen.base.nixlang import Attrs, Import, NixPath
from forage_gen.plan.packages import Package, Row
from forage_gen.plan.planner import Plan

# Two folders down, as the paths in it require.
INSTANCES = "nix/shared/instances.nix"
# What Nix reads of a derivation. A package with such a short name keeps its whole one.
_NIX_OWN = ("name", "pname", "type", "meta", "system", "out", "outputs", "outPath", "drvPath")


def _entry(package: Package) -> dict[str, object]:
    return {
        "file": NixPath(".", f"variants/{package.name}.nix"),
        **({"pin": package.pin.name} if package.pin else {}),
        "systems": package.systems,
        **dict.fromkeys(package.outputs, True),
    }


class _Instance(NamedTuple):
    """The arguments of instance.nix. Nix compares them, so a difference only costs the sharing."""

    pin: Attrs
    system: str
    backend: str | None
    hardware: Attrs | None
    prebuilt: bool
    unfree: bool
    insecure: tuple[str, ...]
    patches: tuple[tuple[str, object], ...]


def _instance(torch: Package) -> _Instance:
    settings: Any = torch.settings
    backend, packages = settings.get("backend"), settings.get("packages", {})
    return _Instance(
        pin=settings["pin"],
        system=settings["system"],
        backend=backend,
        hardware=settings.get(backend),
        prebuilt=torch.builder != "torch",
        unfree=settings["blas"] == "mkl",
        insecure=tuple(name for name in packages if "permitInsecure" in packages[name]),
        patches=tuple(settings.get("patches", {}).items()),
    )


def shared_instances(plan: Plan) -> list[Row]:
    """The imports of nixpkgs that more than one package needs."""
    if plan.recipe == 1:
        return []
    of_variant = {p.name: _instance(p) for p in plan.packages if p.kind == "torch"}
    uses = Counter(of_variant[p.variant.name] for p in plan.packages if p.variant)
    return [i._asdict() | {"patches": dict(i.patches)} for i, count in uses.items() if count > 1]


def _fleet(plan: Plan) -> dict[str, object]:
    """A machine's name leads to its build for the newest Python."""
    fleet = {a.machine: a.variants[0].name for a in plan.assignments if a.variants}
    aliases: dict[str, dict[str, str]] = {name: {} for name in fleet.values()}
    for package in plan.published if fleet else ():
        if package.alias and package.variant and package.variant.name in aliases:
            own, alias = aliases[package.variant.name], package.alias
            own[package.name if alias in own or alias in _NIX_OWN else alias] = package.name
    return {"fleet": fleet, "aliases": aliases} if fleet else {}


def output_settings(plan: Plan, shares: bool) -> dict[str, object]:
    systems = sorted({isa.system for isa in plan.catalog.isas.values()} | {plan.catalog.mps_system})
    shared = Import(NixPath(".", INSTANCES.removeprefix("nix/")))
    return {
        "systems": systems,
        "default": plan.default,
        **({"shared": shared} if shares else {}),
        **_fleet(plan),
        "variants": {package.name: _entry(package) for package in plan.published},
    }
