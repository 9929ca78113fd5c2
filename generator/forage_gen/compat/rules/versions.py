"""Rules about which Python, toolkit, torch and pin go together."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from forage_gen.base.problems import Problem, error, warning
from forage_gen.base.versions import Minor
from forage_gen.compat.facts import Catalog, Pin
from forage_gen.compat.targets import (
    FRAMEWORKS,
    LIBRARIES,
    Combination,
    label,
    listed,
    neighbours,
    pythons,
)

EVALUATE = "Run `forage-gen check --nix` to find out before building."


def _marked_broken(pin: Pin, cuda: Minor, catalog: Catalog) -> bool:
    release = catalog.torch.get(pin.torch_minor)
    return not pin.measured and release is not None and cuda.major in release.nixpkgs_broken_cuda


def version_unknown(component: str, version: Any, known: Iterable[Any]) -> Problem:
    """The warning for a version without facts. It names its neighbours and how to add it."""
    known = sorted(known)
    near = [v for v in known if v < version][-1:] + [v for v in known if v > version][:1]
    add = "describe it in an overlay (`forage-gen catalog show` prints rows to copy)"
    if component in ("python", "torch", "torchvision", "torchaudio", *FRAMEWORKS):
        add = f"run `forage-gen catalog update`, or {add}"
    return warning(
        "version-unknown",
        component,
        detected=f"{label(component)} {version}",
        constraint="the catalog has no facts on it, so its limits were not checked",
        fix=f"Nearest known: {listed(near) or 'none'}. To add it, {add}.",
    )


def version_refused(component: str, version: Any, known: Iterable[Any]) -> Problem:
    """The error for such a version, where nothing can be said without the facts."""
    doubt = version_unknown(component, version, known)
    return replace(doubt, severity="error", constraint="the catalog has no such version")


def _could_build(build: Combination, pin: Pin, cuda: Minor, catalog: Catalog) -> bool:
    known = (catalog.toolkits.get(cuda), catalog.torch.get(pin.torch_minor))
    return (
        cuda in pin.cuda
        and not _marked_broken(pin, cuda, catalog)
        and build.torch in (None, pin.torch_minor)
        and all(
            fact.targets.issuperset(build.capabilities) for fact in known if fact and fact.targets
        )
    )


def _offers(pin: Pin) -> str:
    return "torch evaluates there on" if pin.measured else "that pin has"


def add_pin(pin: Pin, others: Sequence[Pin]) -> str:
    """The pin in use stays first, or every other build would move to the new one too."""
    return f"Add {others[-1].name} to the pins, as in `nixpkgs: [{pin.name}, {others[-1].name}]`"


def _toolkit_fix(build: Combination, pin: Pin, cuda: Minor, catalog: Catalog) -> str:
    """Name a pin that makes this build on this toolkit, and the toolkits on which this pin does."""
    others = [other for other in catalog.pins.values() if _could_build(build, other, cuda, catalog)]
    here = listed(version for version in pin.cuda if _could_build(build, pin, version, catalog))
    if others:
        return add_pin(pin, others) + (f", or use one of CUDA {here}." if here else ".")
    if here:
        return f"Use one of CUDA {here}."
    return "Describe a nixpkgs that can make this build under `pins`."


def versions_are_known(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    torch, python, release = build.torch_version, build.python, build.release(catalog)
    if torch and not release:
        yield version_unknown("torch", torch, catalog.torch)
    if build.cuda and build.cuda not in catalog.toolkits:
        yield version_unknown("cuda", build.cuda, catalog.toolkits)
    if python and not (release and python <= release.python_max) and python > pythons(catalog)[-1]:
        yield version_unknown("python", python, pythons(catalog))


def packages_are_known(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    for name in ("rocm", *reversed(LIBRARIES), *FRAMEWORKS):
        version = getattr(build, name)
        if version and version not in getattr(catalog, name):
            yield version_unknown(name, version, getattr(catalog, name))


def unknown_releases(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    """No release takes an older Python or CUDA than the last, or a newer Python than the next."""
    if build.pin and build.pin.measured:
        return
    python, cuda = build.python, build.cuda
    for name in ("torch", *FRAMEWORKS):
        version = build.torch_version if name == "torch" else getattr(build, name)
        if version is None or version in (table := getattr(catalog, name)):
            continue
        last, following = neighbours(version, table)
        floors = [("python", python, last.python_min)] if last else []
        floors += [("cuda", cuda, last.cuda_min)] if last and name == "torch" else []
        bounds = [
            (what, given, f"{label(name)} {last.version} already needs", f"{floor} or later")
            for what, given, floor in floors
            if last and given and floor and given < floor
        ]
        if python and following and python > following.python_max:
            why = f"even {label(name)} {following.version} needs"
            bounds.append(("python", python, why, f"{following.python_max} or earlier"))
        for what, given, why, bound in bounds:
            yield error(
                "version-out-of-bounds",
                what,
                detected=f"{label(what)} {given} with {label(name)} {version}",
                constraint=f"{why} {label(what)} {bound}",
                fix=f"Use {label(what)} {bound}.",
                **{what: given},
            )


def torch_against_pin(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    if not (build.pin and build.torch) or build.torch == build.offered_torch:
        return
    if build.source and build.source != build.pin.torch_minor:
        yield error(
            "torch-not-in-pin",
            "torch",
            detected=f"torch {build.torch} from a `source` of torch {build.source}",
            constraint="`source` decides the version",
            fix=f"Move `source` into an override with `match: {{torch: {build.source}}}`.",
            torch=build.torch,
        )
    else:
        pins = [pin for pin in catalog.pins.values() if pin.torch_minor == build.torch]
        yield error(
            "torch-not-in-pin",
            "torch",
            detected=f"torch {build.torch} on {build.pin.name}",
            constraint=f"that pin has torch {build.pin.torch}",
            fix=f"{add_pin(build.pin, pins)}."
            if pins
            else f"Describe a nixpkgs that has torch {build.torch} under `pins`.",
            torch=build.torch,
        )


def source_against_pin(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    pin, torch = build.pin, build.torch_version
    if pin and torch and torch == build.source and torch != pin.torch_minor:
        pins = [other.name for other in catalog.pins.values() if other.torch_minor == torch]
        yield warning(
            "source-other-release",
            "torch",
            detected=f"torch {torch} from source on {pin.name}",
            constraint=f"triton, aotriton, nixpkgs' patches and its edits to the source stay those "
            f"for torch {pin.torch_minor}, and a companion needs a `version` of its own",
            fix=f"The pin {pins[-1]} has that release, and is the surer way."
            if pins
            else "Run `forage-gen check --sources`, and build one variant before the rest.",
        )


def toolkit_against_torch(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    release = build.release(catalog)
    if release is None or build.cuda is None:
        return
    too_old = release.cuda_min and build.cuda < release.cuda_min
    if not too_old and (build.cuda in release.cuda_tested or build.cuda == release.cuda_default):
        return
    detected = f"CUDA {build.cuda} with torch {release.version}"
    tested = listed(release.cuda_binaries)
    if too_old:
        pin = build.pin
        doubted = "cuda_min" in release.inferred and pin and pin.measured and build.cuda in pin.cuda
        finding = warning if doubted else error
        yield finding(
            "toolkit-too-old-for-torch",
            "cuda",
            detected=detected,
            constraint=f"torch {release.version} needs CUDA {release.cuda_min} or later",
            fix=f"Use one of CUDA {tested or release.cuda_min}, or an older torch.",
            cuda=build.cuda,
            torch=release.version,
        )
    else:
        partial = not release.cuda_tested or "cuda_tested" in release.inferred
        yield warning(
            "toolkit-untested",
            "cuda",
            detected=detected,
            constraint=f"PyTorch's own builds of {release.version} use CUDA {tested or 'unknown'}"
            + (", as far as the catalog knows" if partial else ""),
            fix="It may well work. Build one such variant before the rest.",
        )


def toolkit_against_pin(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    pin, cuda = build.pin, build.cuda
    if pin is None or cuda is None:
        return
    release = catalog.torch.get(pin.torch_minor) if build.with_torch else None
    broken = build.with_torch and _marked_broken(pin, cuda, catalog)
    if cuda not in pin.cuda:
        yield error(
            "toolkit-not-in-pin",
            "cuda",
            detected=f"CUDA {cuda} on {pin.name}",
            constraint=f"{_offers(pin)} CUDA {listed(pin.cuda) or 'none'}",
            fix=_toolkit_fix(build, pin, cuda, catalog),
            cuda=cuda,
        )
    elif broken and not pin.overlays:
        yield error(
            "torch-broken-on-toolkit",
            "cuda",
            detected=f"CUDA {cuda} on {pin.name}",
            constraint=f"nixpkgs marks torch {pin.torch_minor} broken on CUDA {cuda.major}",
            fix=_toolkit_fix(build, pin, cuda, catalog),
            cuda=cuda,
        )
    elif broken or (not pin.measured and release and cuda.major in release.nixpkgs_doubtful_cuda):
        yield warning(
            "torch-doubtful-on-toolkit",
            "cuda",
            detected=f"CUDA {cuda} on {pin.name}",
            constraint=f"this nixpkgs may mark torch {pin.torch_minor} broken on CUDA {cuda.major}",
            fix=EVALUATE,
        )


def python_against_torch(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    release = build.release(catalog)
    python = build.python
    if release is None or python is None or release.python_min <= python <= release.python_max:
        return
    newest = pythons(catalog)[-1]
    if python > newest and (
        python in build.pin.python if build.pin else release.python_max == newest
    ):
        return  # It is newer than the catalog, which `versions_are_known` says.
    measured = build.pin and build.pin.measured and python in build.pin.python
    doubted = measured and any(field.startswith("python") for field in release.inferred)
    finding = warning if doubted else error
    offered = build.pin.python if build.pin else (release.python_min, release.python_max)
    usable = [version for version in offered if release.python_min <= version <= release.python_max]
    able = [
        v for v, other in catalog.torch.items() if other.python_min <= python <= other.python_max
    ]
    otherwise = f", or a pin with torch {min(able)} to {max(able)}" if able else ""
    yield finding(
        "python-unsupported-by-torch",
        "python",
        detected=f"Python {python} with torch {release.version}",
        constraint=f"that release supports Python {release.python_min} to {release.python_max}",
        fix=f"Use one of Python {listed(usable or [release.python_max])}{otherwise}.",
        python=python,
        torch=release.version,
    )


def python_against_pin(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    pin, python = build.pin, build.python
    if not (pin and python) or (python in pin.python and python not in pin.doubtful_python):
        return
    detected = f"Python {python} on {pin.name}"
    sound = listed(version for version in pin.python if version not in pin.doubtful_python)
    if python not in pin.python and "python" not in pin.inferred:
        yield error(
            "python-not-in-pin",
            "python",
            detected=detected,
            constraint=f"{_offers(pin)} Python {listed(pin.python) or 'none'}",
            fix=f"Use one of Python {sound}, or add a pin that has {python} to `nixpkgs`.",
            python=python,
        )
    else:
        yield warning(
            "python-doubtful-on-pin",
            "python",
            detected=detected,
            constraint=f"torch's dependencies there are expected to work only on Python {sound}",
            fix=EVALUATE,
        )


RULES = (
    versions_are_known,
    unknown_releases,
    torch_against_pin,
    source_against_pin,
    toolkit_against_torch,
    toolkit_against_pin,
    python_against_torch,
    python_against_pin,
)
