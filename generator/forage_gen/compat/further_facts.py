"""The catalog's records about machines, ROCm, official wheels and packages.

A matrix of torch builds for CUDA or the CPU reads none of them, and defining a dataclass takes a
millisecond. So what every command imports names these only for type checking.
"""

from dataclasses import dataclass
from typing import Literal

from forage_gen.base.versions import Minor
from forage_gen.compat.capability import Capability
from forage_gen.compat.fact_formats import (
    Dotted,
    Fact,
    Gfx,
    Label,
    LinuxSystem,
    ModelNumber,
    NamedRelease,
    PackageVersion,
    TorchVersion,
    Url,
    VersionSpecifier,
    Word,
)


@dataclass(frozen=True, kw_only=True)
class AmdGpu(Fact):
    """An AMD product."""

    name: Label
    also: tuple[Label, ...] = ()
    gfx: Gfx


@dataclass(frozen=True, kw_only=True)
class CpuModel(Fact):
    """A family of processors, and the features that all of them have."""

    name: Label
    also: tuple[Label, ...] = ()
    system: LinuxSystem
    features: frozenset[Word]
    models: tuple[ModelNumber, ...] = ()


@dataclass(frozen=True, kw_only=True)
class OperatingSystem(Fact):
    """A system that `resolve` writes commands for."""

    name: Word
    label: Label
    also: tuple[Word, ...] = ()
    shell: Label | None = None
    package_manager: Label | None = None
    nix: Literal["linux", "darwin"] | None = None
    windows_driver: bool = False
    without: tuple[Word, ...] = ()
    driver_advice: str | None = None
    python_advice: str | None = None
    advice: str | None = None

    @property
    def is_windows(self) -> bool:
        return self.windows_driver and not self.nix


@dataclass(frozen=True, kw_only=True)
class CudaCompat(Fact):
    """The driver branches that one toolkit's cuda-compat package accepts."""

    version: Minor
    branches: tuple[int, ...] = ()
    retired_branches: tuple[int, ...] = ()


@dataclass(frozen=True, kw_only=True)
class JetPack(Fact):
    """A release of a Jetson's system, which is also its driver."""

    version: Minor
    l4t: tuple[Dotted, ...]
    cuda: Minor
    cuda_by_compat_from: Minor | None = None
    cuda_by_compat: Minor | None = None
    driver: tuple[Dotted, ...] = ()
    gpus: tuple[Capability, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Rocm(Fact):
    """A release of ROCm, and the targets that each kind of build has for it."""

    version: Minor
    min_driver: Dotted | None = None
    gfx_supported: tuple[Gfx, ...] = ()
    gfx_in_wheels: tuple[Gfx, ...] = ()
    gfx_buildable: tuple[Gfx, ...] = ()
    torch_by_amd: tuple[Minor, ...] = ()
    tensorflow_by_amd: tuple[Minor, ...] = ()
    gfx_in_rocblas: tuple[Gfx, ...] = ()
    windows_release: Dotted | None = None
    windows_torch: TorchVersion | None = None
    windows_python: tuple[Minor, ...] = ()
    windows_gfx: tuple[Gfx, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Binaries(Fact):
    """How PyTorch's own wheels of one release differ by platform and toolkit."""

    version: Minor
    arm: tuple[tuple[Minor, tuple[Capability, ...]], ...] = ()
    not_on_arm: tuple[Minor, ...] = ()
    not_on_windows: tuple[Minor, ...] = ()
    from_patch: tuple[tuple[Minor, Dotted], ...] = ()
    without: tuple[tuple[Minor, tuple[Word, ...]], ...] = ()
    cudnn: tuple[tuple[Minor, Dotted], ...] = ()
    ptxas: tuple[tuple[Capability, Minor], ...] = ()
    gfx: tuple[Gfx, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Framework(Fact):
    """A release of TensorFlow or ONNX Runtime, whose wheel is built for one CUDA major."""

    version: Minor
    python_min: Minor
    python_max: Minor
    patches: tuple[Dotted, ...] = ()
    cuda_major: int | None = None
    cuda_built_with: Minor | None = None
    cuda_min: Minor | None = None
    cuda_max: Minor | None = None
    cudnn_major: int | None = None
    cudnn_min: Minor | None = None
    separate_builds: tuple[tuple[int, int], ...] = ()
    targets: tuple[Capability, ...] = ()
    ptx: tuple[Capability, ...] = ()
    cuda_extra: bool = True
    tensorrt: bool = True


@dataclass(frozen=True, kw_only=True)
class Library(Fact):
    """A release of cuDNN or TensorRT, which is built once for each CUDA major."""

    version: Minor
    cuda_majors: tuple[int, ...] = ()
    wheels: tuple[tuple[int, Dotted], ...] = ()
    package: Word | None = None
    min_capability: Capability | None = None
    max_capability: Capability | None = None
    min_driver: tuple[tuple[int, Dotted], ...] = ()


@dataclass(frozen=True, kw_only=True)
class Wheel(Fact):
    """PyTorch's CUDA binary of one release, as nixpkgs packages it."""

    version: Minor
    cuda: Minor
    system: LinuxSystem
    targets: tuple[Capability, ...]
    blas: str


@dataclass(frozen=True, kw_only=True)
class BuildVariable(Fact):
    """A variable of torch's build that can undo what a variant's name promises."""

    name: str
    when: Literal["on", "off", "set", "other_blas", "other_version"] = "set"
    containing: tuple[str, ...] = ()
    backends: tuple[Word, ...] = ()
    package: Label = "torch"
    certain: bool = True
    effect: str
    fix: str = "Remove it."


@dataclass(frozen=True, kw_only=True)
class PythonPackage(Fact):
    """A package of nixpkgs' Python set, and what it needs of a build."""

    name: Label
    project: Label | None = None
    repository: Url | None = None
    tag: str = "vVERSION"
    submodules: bool = False
    with_torch: bool = True
    needs: tuple[Label, ...] = ()
    flags: bool = False
    backends: tuple[Word, ...] = ()
    bound_to_torch: bool = False
    no_wheel: bool = False
    in_nixpkgs: tuple[tuple[Minor, PackageVersion], ...] = ()
    not_in_nixpkgs_until: Minor | None = None
    insecure_from: Minor | None = None
    cudnn_floor_from: Minor | None = None
    nixpkgs_not_on: tuple[Label, ...] = ()
    nixpkgs_python_max: Minor | None = None
    rocm_from: Minor | None = None
    no_rocm_code: bool = False
    job_memory_gb: tuple[tuple[Word, int], ...] = ()


@dataclass(frozen=True, kw_only=True)
class PackageRelease(Fact):
    """What one release of such a package needs."""

    name: NamedRelease
    later: tuple[PackageVersion, ...] = ()
    python_min: Minor | None = None
    python_max: Minor | None = None
    requires: tuple[tuple[Label, VersionSpecifier], ...] = ()
    wheel_cuda: int | None = None
    min_capability: Capability | None = None
    targets: tuple[Capability, ...] = ()
    picks_targets: bool = False
    cuda_major_max: int | None = None
    fails_on: tuple[Capability, ...] = ()

    @property
    def package(self) -> str:
        return self.name.partition(" ")[0]

    @property
    def versions(self) -> tuple[str, ...]:
        return self.name.partition(" ")[2], *self.later


@dataclass(frozen=True, kw_only=True)
class Dependency(Fact):
    """Something that torch is built on, and that users patch."""

    name: Label
    attribute: Label
    backends: tuple[Word, ...] = ()
    multi_gpu: bool = False
    shared: bool = False
    minutes: tuple[int, int] = (0, 0)
    once_per: tuple[Literal["python", "targets", "ptx"], ...] = ()
    from_torch: Minor | None = None
    under_wheel: bool = False
    cached_for: tuple[Word, ...] = ()
    gfx: tuple[tuple[Minor, tuple[Gfx, ...]], ...] = ()
    provides: Label | None = None
