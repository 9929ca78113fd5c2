"""Rules about official wheels of TensorFlow, ONNX Runtime, cuDNN and TensorRT."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from forage_gen.base.problems import Problem, error, warning
from forage_gen.base.versions import Minor, line_of
from forage_gen.compat import drivers
from forage_gen.compat.facts import Catalog
from forage_gen.compat.further_facts import Framework
from forage_gen.compat.machine import Driver, Machine, operating_system
from forage_gen.compat.rules.binaries import bundled_cudnn
from forage_gen.compat.targets import (
    FRAMEWORKS,
    LIBRARIES,
    Combination,
    below_cudnn_floor,
    coverage,
    label,
    listed,
    pythons,
)


def _against_toolkit(
    name: str, words: str, release: Framework, build: Combination, catalog: Catalog
) -> Iterator[Problem]:
    cuda = build.cuda
    if cuda is None:
        return
    detected = f"CUDA {cuda} with {words}"
    low, high = release.cuda_min or cuda, release.cuda_max or cuda
    if release.cuda_major is None:
        yield warning(
            "framework-unchecked",
            name,
            detected=detected,
            constraint="the catalog does not know which CUDA that release is built for",
            fix="Add its `cuda_major` in an overlay to have it checked.",
        )
    elif cuda.major in dict(release.separate_builds):
        yield warning(
            "framework-separate-build",
            name,
            detected=detected,
            constraint=f"the wheel on the package index is for CUDA {release.cuda_major}",
            fix=f"Install the CUDA {cuda.major} build that its makers publish separately.",
        )
    elif cuda.major != release.cuda_major:
        yield error(
            "framework-toolkit-mismatch",
            name,
            detected=detected,
            constraint=f"that release is built for CUDA {release.cuda_major}",
            fix=f"Use CUDA {release.cuda_built_with or release.cuda_major}.",
        )
    elif not low <= cuda <= high:
        tested = f"{low} or later" if release.cuda_max is None else high if cuda > high else low
        yield warning(
            "framework-toolkit-untested",
            name,
            detected=detected,
            constraint=f"that release is made for CUDA {tested}",
            fix="It may well work.",
        )


def _against_gpus(
    name: str, words: str, release: Framework, build: Combination, catalog: Catalog
) -> Iterator[Problem]:
    wheel = Combination(capabilities=release.targets, ptx_for=release.ptx)
    for sm in build.capabilities if release.targets else ():
        served = coverage(wheel, sm.plain, catalog)
        if served is None:
            yield error(
                "gpu-not-covered",
                name,
                detected=f"{sm} with {words}",
                constraint=f"its wheel has code for {listed(release.targets)} only",
                fix="Build it from source.",
            )
        elif served == "ptx":
            yield warning(
                "framework-ptx-only",
                name,
                detected=f"{sm} with {words}",
                constraint="its wheel has only PTX for that GPU, which the driver must compile",
                fix="Expect a slow first run.",
            )


def frameworks(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    for name, words, release in build.packages(FRAMEWORKS, catalog):
        python, low, high = build.python, release.python_min, release.python_max
        if python and (python < low or high < min(python, pythons(catalog)[-1])):
            yield error(
                "python-unsupported-by-framework",
                name,
                detected=f"Python {python} with {words}",
                constraint=f"that release supports Python {low} to {high}",
                fix=f"Use Python {min(max(python, low), high)}.",
            )
        yield from _against_toolkit(name, words, release, build, catalog)
        yield from _against_gpus(name, words, release, build, catalog)
        if build.tensorrt and not release.tensorrt:
            yield warning(
                "framework-without-tensorrt",
                name,
                detected=f"TensorRT with {words}",
                constraint="that release is built without it",
                fix="Use TensorRT through its own API.",
            )


def frameworks_against_system(
    build: Combination, machine: Machine, catalog: Catalog
) -> Iterator[Problem]:
    system = operating_system(machine, catalog)
    vendor = "CUDA" if build.is_cuda else "ROCm" if build.is_rocm else None
    for name in FRAMEWORKS:
        if system and name in system.without and getattr(build, name) and vendor:
            yield error(
                "os-has-no-gpu-support",
                name,
                detected=f"{label(name)} with {vendor} on {system.label}",
                constraint="it cannot use a GPU there",
                fix=system.advice or "Use Linux.",
            )


class CudnnNeed(NamedTuple):
    """The cuDNN that a framework takes: `lowest`, and unless `exact` later ones of its major.

    `ships` is the release that comes with it, or the best guess at that.
    """

    option: str
    label: str
    lowest: Minor
    exact: bool = False
    ships: Minor | None = None

    def takes(self, cudnn: Minor) -> bool:
        if self.exact:
            return cudnn == self.lowest
        return cudnn.major == self.lowest.major and cudnn >= self.lowest

    def agrees(self, other: "CudnnNeed") -> bool:
        if ships := self.ships or other.ships:
            return self.takes(ships) and other.takes(ships)
        return self.lowest.major == other.lowest.major

    def __str__(self) -> str:
        if self.exact:
            return str(self.lowest)
        major = self.lowest.major
        return f"{major}, from {self.lowest} on" if self.lowest.minor else str(major)


def cudnn_needs(build: Combination, catalog: Catalog) -> Iterator[CudnnNeed]:
    """What each wheel takes. Where torch's own cuDNN is not known, it is of the default's major."""
    cuda, torch = build.cuda, build.torch
    release = None if build.pin else build.release(catalog)
    if release and release.cudnn_default and cuda in (None, *release.cuda_binaries):
        own = bundled_cudnn(release, cuda, catalog) if cuda else None
        bundled = line_of(own or release.cudnn_default)
        lowest = bundled if own else Minor(bundled.major, 0)
        yield CudnnNeed("torch", f"torch {torch}", lowest, bool(own), bundled)
    for name, words, framework in build.packages(FRAMEWORKS, catalog):
        separate = dict(framework.separate_builds).get(cuda.major) if cuda else None
        if major := separate or framework.cudnn_major:
            yield CudnnNeed(name, words, framework.cudnn_min or Minor(major, 0))


def cudnn_against_frameworks(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    needs, cudnn = list(cudnn_needs(build, catalog)), build.cudnn
    for need in needs:
        if cudnn is None or cudnn not in catalog.cudnn or need.takes(cudnn):
            continue
        detected = f"cuDNN {cudnn} with {need.label}"
        if need.option == "torch":
            yield warning(
                "binary-has-other-cudnn",
                "torch",
                detected=detected,
                constraint=f"the official binary comes with cuDNN {need}",
                fix="Build it from source.",
            )
        else:
            yield error(
                "framework-cudnn-mismatch",
                need.option,
                detected=detected,
                constraint=f"that release needs cuDNN {need}",
                fix=f"Use cuDNN {need}.",
            )
    for first, second in combinations(needs, 2) if build.is_cuda else ():
        if not first.agrees(second):
            yield warning(
                "cudnn-conflict",
                "cudnn",
                detected=f"{first.label} with {second.label}",
                constraint="one environment has one cuDNN, and they want "
                f"{first.ships or first} and {second}",
                fix="Give each an environment of its own.",
            )


def current_cudnn_against_gpus(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    """With no pin and no cuDNN named, it is the one in torch's binary, or else the newest."""
    dropped = below_cudnn_floor(build.capabilities, catalog)
    if not dropped or build.cudnn or build.pin:
        return
    able = [
        v for v, row in catalog.cudnn.items() if (row.min_capability or dropped[0]) <= dropped[0]
    ]
    release = catalog.torch.get(build.torch) if build.torch else None
    newest = [
        version
        for version, row in catalog.cudnn.items()
        if build.cuda is None or build.cuda.major in row.cuda_majors
    ][-1:]
    if release and release.cudnn_default:
        toolkits = [build.cuda] if build.cuda else release.cuda_binaries
        own = (bundled_cudnn(release, cuda, catalog) or release.cudnn_default for cuda in toolkits)
        newest += map(line_of, own)
    if not any(version in able for version in newest):
        yield warning(
            "cudnn-dropped-arch",
            "gpu_arch",
            detected=f"{dropped[0]} with a current cuDNN",
            constraint=f"that needs {catalog.cudnn_min_capability} or later",
            fix=f"Use cuDNN {max(able)} or earlier, or do without it." if able else "Do without.",
        )


def libraries(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    for name, words, library in build.packages(LIBRARIES, catalog):
        cuda, majors = build.cuda, library.cuda_majors
        if cuda and majors and cuda.major not in majors:
            yield error(
                "library-toolkit-mismatch",
                name,
                detected=f"CUDA {cuda} with {words}",
                constraint=f"that release is built for CUDA {' and '.join(map(str, majors))}",
                fix=f"Use a release of it for CUDA {cuda.major}.",
            )
        for sm in build.capabilities:
            if sm.plain < (library.min_capability or sm.plain):
                yield error(
                    "library-dropped-arch",
                    name,
                    detected=f"{sm} with {words}",
                    constraint=f"that release needs {library.min_capability} or later",
                    fix="Use an earlier release of it.",
                )
            elif sm.plain > (library.max_capability or sm.plain):
                yield warning(
                    "library-predates-arch",
                    name,
                    detected=f"{sm} with {words}",
                    constraint=f"its support matrix ends at {library.max_capability}",
                    fix="Prefer a later release of it.",
                )


def libraries_against_driver(
    build: Combination, machine: Machine, catalog: Catalog
) -> Iterator[Problem]:
    for name, words, library in build.packages(LIBRARIES, catalog):
        driver = drivers.nvidia_driver(machine, catalog)
        floor = dict(library.min_driver).get(build.cuda.major) if build.cuda else None
        on_linux = not drivers.uses_windows_driver(machine, catalog)
        if driver and floor and on_linux and not driver.meets(Driver.parse(floor)):
            yield warning(
                "library-wants-newer-driver",
                name,
                detected=f"driver {machine.driver} with {words}",
                constraint=f"NVIDIA names driver {floor} for it",
                fix=f"If its calls fail, upgrade the driver to {floor} or later.",
            )
