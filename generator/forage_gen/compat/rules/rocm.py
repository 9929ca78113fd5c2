"""Rules about ROCm: its gfx targets, its frameworks and its driver."""

from collections.abc import Iterator, Sequence

from forage_gen.base.problems import Problem, error, warning
from forage_gen.base.versions import Minor, line_of
from forage_gen.compat.facts import Catalog, TorchRelease
from forage_gen.compat.further_facts import OperatingSystem, Rocm
from forage_gen.compat.machine import Driver, Machine
from forage_gen.compat.rules.binaries import binaries_of, no_binary, platform_name
from forage_gen.compat.targets import LIBRARIES, Combination, label, listed, neighbours


def rocm_binary(release: TorchRelease, rocm: Minor) -> str | None:
    """The ROCm release in the name of PyTorch's own binary, if it has one for that line."""
    return next((name for name in release.rocm_binaries if line_of(name) == rocm), None)


def runs_on_windows(build: Combination, system: OperatingSystem, catalog: Catalog) -> bool:
    """Whether it is a ROCm build on native Windows, of a release since AMD's first for that."""
    ported = (version for version, row in catalog.rocm.items() if row.windows_torch)
    return system.is_windows and build.is_rocm and any(v <= (build.rocm or v) for v in ported)


def _rocblas_bound(gfx: str, version: Minor, catalog: Catalog) -> Minor | None:
    """The first or last release with kernels for a target, if `version` is known to be beyond."""
    rows = catalog.rocm.values()
    able = [row.version for row in rows if gfx in (*row.gfx_in_rocblas, *row.gfx_supported)]
    for known in (row.version for row in rows if row.gfx_in_rocblas and able):
        if version <= known < min(able):
            return min(able)
        if max(able) < known <= version:
            return max(able)
    return None


def _wheels(rocm: Rocm, build: Combination, catalog: Catalog) -> dict[str, Sequence[str]]:
    """The targets of each maker's torch wheel. No targets means that they are unknown."""
    release = None if build.pin else build.release(catalog)
    if release is None or build.is_arm(catalog):
        return {}
    by_amd = rocm.gfx_in_wheels and (*rocm.gfx_in_wheels, *rocm.gfx_supported)
    found: dict[str, Sequence[str]] = {}
    if build.on_windows:
        is_built = rocm.windows_torch and line_of(rocm.windows_torch) == release.version
        is_built = is_built and build.python in (None, *rocm.windows_python)
        by_amd = rocm.windows_gfx
    else:
        is_built = release.version in rocm.torch_by_amd
        if rocm_binary(release, rocm.version):
            found["PyTorch"] = binaries_of(release.version, catalog).gfx or rocm.gfx_in_wheels
    return found | ({"AMD": by_amd} if is_built and not build.from_index else {})


def _target(gfx: str, version: Minor, build: Combination, catalog: Catalog) -> Iterator[Problem]:
    detected, rocm = f"{gfx} with ROCm {version}", catalog.rocm.get(version)
    # A pin that lists its targets knows better than AMD's own releases.
    listed_by_pin = build.pin.gfx if build.pin and version in build.pin.rocm else ()
    if listed_by_pin and gfx not in listed_by_pin:
        return
    bound = None if listed_by_pin else _rocblas_bound(gfx, version, catalog)
    # nixpkgs compiles rocBLAS itself, and so may whoever builds a ROCm that knows the target.
    rebuilt = (row for row in catalog.rocm.values() if gfx in row.gfx_buildable)
    if bound and version < bound:
        yield error(
            "rocm-too-old-for-gfx",
            "rocm",
            detected=detected,
            constraint=f"that target came with ROCm {bound}",
            fix=f"Use ROCm {bound} or later.",
        )
    elif bound and not (build.pin or any(row.version <= version for row in rebuilt)):
        yield error(
            "rocm-dropped-gfx",
            "rocm",
            detected=detected,
            constraint=f"rocBLAS has its kernels only up to ROCm {bound}, and aborts without them",
            fix=f"Use ROCm {bound} or earlier.",
        )
    elif rocm:
        wheels = _wheels(rocm, build, catalog)
        makers = [name for name, held in wheels.items() if gfx in (held or [gfx]) and not bound]
        if not rocm.gfx_supported:
            known = "its build system knows that target, but " * (gfx in rocm.gfx_buildable)
            yield warning(
                "gfx-unchecked",
                "rocm",
                detected=detected,
                constraint=f"{known}the catalog lacks AMD's list for that release",
                fix="Add its `gfx_supported` in an overlay to have it checked.",
            )
        elif gfx not in rocm.gfx_supported:
            yield warning(
                "gfx-unsupported",
                "rocm",
                detected=detected,
                constraint="AMD's list for that release lacks the target"
                + "".join(f", though {name}'s own wheel has it" for name in makers[:1]),
                fix="It may well work.",
            )
        if wheels and not makers:
            why = f"the official binary for ROCm {version} has no code for it"
            yield no_binary("binary-omits-gpu", build, gfx, why)


def _frameworks(rocm: Rocm, build: Combination, catalog: Catalog) -> Iterator[Problem]:
    own = [v for v, release in catalog.torch.items() if rocm_binary(release, rocm.version)]
    built = {"torch": {*own, *rocm.torch_by_amd}, "tensorflow": rocm.tensorflow_by_amd}
    platform = platform_name(build, catalog)
    # A pin's torch is built from source in any case.
    for name, words, row in build.packages(["tensorflow"] if build.pin else built, catalog):
        if name == "torch" and platform:
            if not _wheels(rocm, build, catalog):
                why = "no binary is known there"
                if build.on_windows and rocm.windows_torch:
                    why = f"the only binary there is AMD's own torch {rocm.windows_torch}, "
                    why += f"for Python {listed(rocm.windows_python)}"
                subject = f"ROCm {rocm.version} on {platform}"
                yield no_binary("binary-lacks-platform", build, subject, why)
        elif row.version not in built[name]:
            yield warning(
                "rocm-untested",
                name,
                detected=f"ROCm {rocm.version} with {words}",
                constraint=f"the known binaries for that ROCm are of {label(name)} "
                + (listed(sorted(built[name])) or "none"),
                fix="Build it from source.",
            )


def rocm_build(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    for name in ("onnxruntime", *LIBRARIES) if build.is_rocm else ():
        if getattr(build, name):
            yield error(
                "package-needs-cuda",
                name,
                detected=f"{label(name)} with ROCm",
                constraint="the catalog has only its builds for CUDA",
                fix="Leave it out.",
            )
    if build.rocm:
        for gfx in build.gfx:
            yield from _target(gfx, build.rocm, build, catalog)
        if build.rocm in catalog.rocm:
            yield from _frameworks(catalog.rocm[build.rocm], build, catalog)


def rocm_against_driver(
    build: Combination, machine: Machine, catalog: Catalog
) -> Iterator[Problem]:
    """A release whose need is unknown needs at least the driver of the one before."""
    version, driver = build.rocm, machine.driver
    if version is None or driver is None or driver.is_nvidia:
        return
    detected = f"amdgpu {driver} with ROCm {version}"
    floors = {v: row.min_driver for v, row in catalog.rocm.items() if row.min_driver}
    floor = neighbours(version, floors)[0]
    if floor and not driver.meets(Driver.parse(floor)):
        yield error(
            "rocm-driver-too-old",
            "driver",
            detected=detected,
            constraint=f"that release runs on amdgpu {floor} or later",
            fix=f"Upgrade the driver to {floor} or later.",
        )
    elif version in catalog.rocm and version not in floors:
        yield warning(
            "driver-need-unknown",
            "driver",
            detected=detected,
            constraint="the catalog does not know which driver that release needs",
            fix="Add its `min_driver` in an overlay to have it checked.",
        )
