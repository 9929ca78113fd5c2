"""Rules about a torch that is not compiled: PyTorch's CUDA wheel, or nixpkgs' stock torch."""

from collections.abc import Iterator

from forage_gen.base.problems import Problem, error, warning
from forage_gen.compat.facts import Catalog
from forage_gen.compat.further_facts import Wheel
from forage_gen.compat.rules import versions as version_rules
from forage_gen.compat.targets import Combination, listed, loads_cubin

_COMPILE = "compile this build, with `source: nixpkgs` in an override"


def wheel_of(build: Combination, catalog: Catalog) -> Wheel | None:
    torch = build.torch_version
    return catalog.wheels.get(torch) if torch and build.is_cuda else None


def wheel_is_known(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    if build.is_cuda and build.torch_version and not wheel_of(build, catalog):
        yield warning(
            "prebuilt-unchecked",
            "source",
            detected=f"the prebuilt torch {build.torch_version}",
            constraint="the catalog does not know its toolkit or its GPUs",
            fix="`forage-gen check --nix` checks the toolkit. To have the GPUs checked, describe "
            "it under `wheels` in an overlay.",
        )


def wheel_against_toolkit(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    wheel, pin = wheel_of(build, catalog), build.pin
    if wheel is None or build.cuda is None:
        return
    if build.cuda != wheel.cuda:
        known = ((p, catalog.wheels.get(p.torch_minor)) for p in catalog.pins.values())
        others = [p.name for p, its in known if its and its.cuda == build.cuda]
        constraint = f"nixpkgs has only the CUDA {wheel.cuda} wheel of torch {wheel.version}"
        use = f"CUDA {wheel.cuda}" + (f", add {others[-1]} to `nixpkgs`" if others else "")
    elif pin and wheel.cuda not in pin.cuda and not pin.measured:
        constraint, use = "that pin lacks the wheel's toolkit", "another pin"
    else:
        return
    yield error(
        "prebuilt-not-in-pin",
        "cuda",
        detected=f"a prebuilt torch for CUDA {build.cuda}" + (f" on {pin.name}" if pin else ""),
        constraint=constraint,
        fix=f"Use {use}, or {_COMPILE}.",
        cuda=build.cuda,
    )


def wheel_against_system(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    wheel, system = wheel_of(build, catalog), build.nix_system
    if wheel and system not in (None, wheel.system):
        level = f" ({build.cpu_isa.name})" if build.cpu_isa else ""
        yield error(
            "prebuilt-lacks-system",
            "cpu_isa",
            detected=f"a prebuilt CUDA torch for {system}{level}",
            constraint=f"nixpkgs' wheel has CUDA only on {wheel.system}",
            fix=f"Exclude it, or {_COMPILE}.",
            cpu_isa=build.cpu_isa and build.cpu_isa.name,
        )


def wheel_against_gpus(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    wheel = wheel_of(build, catalog)
    if wheel is None:
        return
    for sm in build.capabilities:
        if not any(loads_cubin(own, wheel.cuda, sm.plain, catalog) for own in wheel.targets):
            yield error(
                "prebuilt-lacks-gpu",
                "gpu_arch",
                detected=f"{sm} with the prebuilt torch {wheel.version}",
                constraint=f"it has code only for {listed(wheel.targets)}",
                fix=f"Exclude it, or {_COMPILE}.",
                gpu_arch=sm,
                torch=wheel.version,
            )


def blas_is_fixed(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    wheel = wheel_of(build, catalog)
    own = wheel.blas if wheel else catalog.default_blas
    if build.blas not in (None, catalog.default_blas, own):
        yield error(
            "prebuilt-lacks-blas",
            "blas",
            detected=f"a prebuilt torch with {build.blas}",
            constraint=f"it is linked with {own}",
            fix=f"Leave `blas` out, or {_COMPILE}.",
            blas=build.blas,
        )


RULES = (
    version_rules.versions_are_known,
    version_rules.torch_against_pin,
    wheel_is_known,
    wheel_against_toolkit,
    wheel_against_system,
    wheel_against_gpus,
    blas_is_fixed,
    version_rules.python_against_torch,
    version_rules.python_against_pin,
)
