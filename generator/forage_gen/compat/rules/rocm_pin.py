"""Rules about a ROCm torch that is built on a pin."""

from collections.abc import Iterable, Iterator

from forage_gen.base.problems import Problem, error, warning
from forage_gen.compat.facts import Catalog, Pin
from forage_gen.compat.rules.versions import EVALUATE, add_pin
from forage_gen.compat.targets import Combination, listed, neighbours


def pins_for(gpus: Iterable[str], catalog: Catalog) -> list[Pin]:
    """The pins on which a build serves all these GPUs."""
    choices = [{gpu, catalog.gfx_family.get(gpu)} for gpu in gpus]
    pins = catalog.pins.values()
    return [pin for pin in pins if all(choice.intersection(pin.gfx) for choice in choices)]


def _against_version(build: Combination, pin: Pin, catalog: Catalog) -> Iterator[Problem]:
    if not pin.rocm or not pin.gfx:
        yield (warning if build.rocm or pin.rocm else error)(
            "rocm-unknown-in-pin",
            "rocm",
            detected=f"a ROCm build on {pin.name}",
            constraint=f"that pin does not say which {'targets' if pin.rocm else 'ROCm'} it has",
            fix=f"Run `forage-gen pin update {pin.name}`, or give it `rocm` and `gfx` under "
            f"`pins`." + f" {EVALUATE}" * bool(build.rocm),
        )
    if pin.rocm and build.rocm and build.rocm not in pin.rocm:
        others = [other for other in catalog.pins.values() if build.rocm in other.rocm]
        yield error(
            "toolkit-not-in-pin",
            "rocm",
            detected=f"ROCm {build.rocm} on {pin.name}",
            constraint=f"that pin has ROCm {listed(pin.rocm)}",
            fix=f"{add_pin(pin, others)}." if others else "Leave `rocm` out, to get the pin's.",
            rocm=build.rocm,
        )


def _against_targets(build: Combination, pin: Pin, catalog: Catalog) -> Iterator[Problem]:
    for gfx in (gfx for gfx in build.gfx if pin.gfx and gfx not in pin.gfx):
        others = [other for other in catalog.pins.values() if gfx in other.gfx]
        if (family := catalog.gfx_family.get(gfx)) in pin.gfx:
            fix = f"Write {family}. nixpkgs' runtime loads its code on a {gfx}."
        elif others:
            fix = f"{add_pin(pin, others)}."
        else:
            fix = "Exclude it, or describe a nixpkgs that has that target under `pins`."
        yield error(
            "gfx-not-in-pin",
            "gpu_arch",
            detected=f"{gfx} on {pin.name}",
            constraint=f"torch there can be built for {listed(pin.gfx)}",
            fix=fix,
            gpu_arch=gfx,
        )


def _against_system(build: Combination, pin: Pin, catalog: Catalog) -> Iterator[Problem]:
    if build.nix_system not in (None, *catalog.rocm_systems):
        yield error(
            "rocm-lacks-system",
            "cpu_isa",
            detected=f"a ROCm build for {build.nix_system}",
            constraint=f"nixpkgs builds ROCm only for {listed(catalog.rocm_systems)}",
            fix="Pair it with an x86 `cpu_isa`.",
            cpu_isa=build.cpu_isa and build.cpu_isa.name,
        )


def _against_libraries(build: Combination, pin: Pin, catalog: Catalog) -> Iterator[Problem]:
    """nixpkgs builds an empty library where it has no kernels, and torch falls back in silence."""
    targets = [gfx for gfx in build.gfx if gfx in (pin.gfx or build.gfx)]
    for row in catalog.dependencies.values():
        table = dict(row.gfx)
        able = neighbours(build.rocm, table)[0] if build.rocm and build.with_torch else None
        if able is not None and (lacking := [gfx for gfx in targets if gfx not in able]):
            later = [version for version, held in table.items() if set(lacking) <= set(held)]
            yield warning(
                "rocm-library-lacks-gfx",
                "gpu_arch",
                detected=f"{listed(lacking)} with ROCm {build.rocm}",
                constraint=f"nixpkgs' {row.name} has no kernels for it, so torch has no "
                f"{row.provides}",
                fix=f"A pin with ROCm {min(later)} has them."
                if later
                else "It runs, but more slowly and with more memory.",
            )


def rocm_on_pin(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    if not (build.pin and build.is_rocm):
        return
    if build.is_cuda:
        yield error(
            "gpu-vendors-mixed",
            "gpu_arch",
            detected="one build for both CUDA and ROCm",
            constraint="nixpkgs marks such a torch broken",
            fix="Give each vendor's GPUs a build of their own.",
        )
    elif build.prebuilt:
        yield error(
            "prebuilt-lacks-gpu",
            "gpu_arch",
            detected=f"{listed(build.gfx) or 'ROCm'} with a prebuilt torch",
            constraint="nixpkgs packages no wheel for ROCm",
            fix="Exclude it, or compile this build, with `source: nixpkgs` in an override.",
            gpu_arch=next(iter(build.gfx), None),
        )
    else:
        for rule in (_against_version, _against_targets, _against_system, _against_libraries):
            yield from rule(build, build.pin, catalog)
