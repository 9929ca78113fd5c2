"""The shape of the catalog: the records that the engine is handed. further_facts.py has more.

The annotations are also the format of the YAML. A field of Catalog that holds Facts is a table,
a record's first field is its key, and a field with a default may be left out. What is None or
empty is unknown, and the rules say so.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

from forage_gen.base.versions import Minor
from forage_gen.compat.capability import Capability
from forage_gen.compat.fact_formats import (
    REPO,
    CompilerFlag,
    Date,
    Dotted,
    Fact,
    Gfx,
    GpuKind,
    IsaName,
    Label,
    LinuxSystem,
    NarHash,
    PinName,
    Revision,
    TextFormat,
    TorchVersion,
    Url,
    VariableName,
    VariableValue,
    Word,
)
from forage_gen.compat.pin_url import PinUrl

if TYPE_CHECKING:
    from forage_gen.compat.further_facts import (
        AmdGpu,
        Binaries,
        BuildVariable,
        CpuModel,
        CudaCompat,
        Dependency,
        Framework,
        JetPack,
        Library,
        OperatingSystem,
        PackageRelease,
        PythonPackage,
        Rocm,
        Wheel,
    )


@dataclass(frozen=True, kw_only=True)
class Toolkit(Fact):
    """A release of CUDA: the SMs that it compiles, and the drivers that it needs."""

    version: Minor
    targets: frozenset[Capability] = frozenset()
    min_driver: Dotted | None = None
    native_driver: Dotted | None = None
    gcc_max: int | None = None
    min_driver_windows: Dotted | None = None
    native_driver_windows: Dotted | None = None
    # Whether torch lowers a newer GPU's SM for this toolkit's run-time compiler.
    clamps_sm: bool = False


@dataclass(frozen=True, kw_only=True)
class Target(Fact):
    """What is known of one compute capability."""

    capability: Capability
    architecture: Label | None = None
    jetson: bool = False
    tegra_libraries_until: Minor | None = None
    arm_only: bool = False
    min_driver: Dotted | None = None
    nixpkgs_min_cuda: Minor | None = None
    nixpkgs_max_cuda: Minor | None = None
    last_driver_branch: int | None = None
    former_name: Capability | None = None
    also_runs: tuple[Capability, ...] = ()
    also_runs_from: Minor | None = None
    not_in_cuda_until: Minor | None = None
    not_in_torch_until: Minor | None = None
    built_as: Capability | None = None
    complete_beside: Capability | None = None
    fatal_beside_in: tuple[Minor, ...] = ()
    mended_by_nixpkgs_in: tuple[Minor, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Gpu(Fact):
    """An NVIDIA product."""

    name: Label
    also: tuple[Label, ...] = ()
    capability: Capability
    arm_host: bool = False
    kind: GpuKind | None = None


@dataclass(frozen=True, kw_only=True)
class Isa(Fact):
    """A CPU level: the compiler's flags, and the features that they need."""

    name: IsaName
    also: tuple[Label, ...] = ()
    rank: int
    system: LinuxSystem
    flags: tuple[CompilerFlag, ...]
    features: tuple[Word, ...]
    runs_on: tuple[Label, ...] = ()
    gcc_min: int | None = None
    env: tuple[tuple[VariableName, VariableValue], ...] = ()
    onednn: bool = True
    onednn_from_recipe: int | None = None
    blas: str | None = None
    same_code_as: IsaName | None = None

    def has_onednn(self, recipe: int) -> bool:
        return self.onednn or recipe >= (self.onednn_from_recipe or recipe + 1)

    @property
    def is_arm(self) -> bool:
        return self.system.startswith("aarch64-")


@dataclass(frozen=True, kw_only=True)
class TorchRelease(Fact):
    """A minor release of PyTorch, as source and as binaries."""

    version: Minor
    python_min: Minor
    python_max: Minor
    cuda_min: Minor | None = None
    cuda_tested: tuple[Minor, ...] = ()
    targets: frozenset[Capability] = frozenset()
    nixpkgs_broken_cuda: tuple[int, ...] = ()
    nixpkgs_doubtful_cuda: tuple[int, ...] = ()
    nixpkgs_failing_targets: frozenset[Capability] = frozenset()
    patches: tuple[Dotted, ...] = ()
    cuda_default: Minor | None = None
    cudnn_default: Dotted | None = None
    binary_min_capability: tuple[tuple[Minor, Capability], ...] = ()
    rocm_binaries: tuple[Dotted, ...] = ()
    torchvision: tuple[Dotted, ...] = ()
    torchaudio: tuple[Dotted, ...] = ()
    companions_python_max: Minor | None = None
    cuda_major_max: int | None = None
    nixpkgs_lacks_on_arm: tuple[tuple[Minor, Word], ...] = ()
    nixpkgs_lacks_on_jetson: tuple[tuple[Minor, Word], ...] = ()

    @property
    def cuda_binaries(self) -> list[Minor]:
        return sorted({*self.cuda_tested, *filter(None, [self.cuda_default])})


@dataclass(frozen=True, kw_only=True)
class Pin(Fact):
    """A nixpkgs revision and what it offers. `torch` is `X.Y` or `X.Y.Z`."""

    name: PinName
    rev: Revision
    nar_hash: NarHash
    torch: TorchVersion
    cuda: tuple[Minor, ...]
    python: tuple[Minor, ...]
    doubtful_python: tuple[Minor, ...] = ()
    # Its one ROCm, and the targets that torch can be built for there.
    rocm: tuple[Minor, ...] = ()
    gfx: tuple[Gfx, ...] = ()
    last_modified: int | None = None
    overlays: tuple[str, ...] = ()
    # Without a url it is github:NixOS/nixpkgs.
    url: PinUrl | None = None
    # The flake reference that `pin update` locks again.
    follows: str | None = None
    # Whether the user's Nix read torch, cuda and python.
    measured: bool = False
    # The last day on which its release gets security fixes.
    end_of_life: Date | None = None

    @cached_property
    def torch_minor(self) -> Minor:
        return Minor.parse(self.torch)


@dataclass(frozen=True)
class BuilderPin:
    """A revision of Hugging Face's kernel builder."""

    repo: Annotated[str, TextFormat(REPO, "a repository", "huggingface/kernels")]
    rev: Revision
    nar_hash: NarHash


@dataclass(frozen=True, kw_only=True)
class Blas(Fact):
    """A BLAS library that a build may ask for."""

    name: str
    system: LinuxSystem | None = None


@dataclass(frozen=True, kw_only=True)
class Estimates(Fact):
    """The cost of one torch build, as (low, high) where there is a range."""

    hours_cpu: tuple[int, int]
    hours_one_gpu: tuple[int, int]
    hours_several_gpus: tuple[int, int]
    store_gb: tuple[int, int]
    scratch_gb: int
    # How many targets `hours_several_gpus` is for, and on how many cores all hours are.
    several_gpus: int = 4
    cores: int = 16


@dataclass(frozen=True, kw_only=True)
class Catalog:
    """All that the engine knows."""

    version: str
    toolkits: Mapping[Minor, Toolkit]
    capabilities: Mapping[Capability, Target]
    gpus: tuple[Gpu, ...]
    isas: Mapping[str, Isa]
    torch: Mapping[Minor, TorchRelease]
    pins: Mapping[str, Pin]
    blas: Mapping[str, Blas]
    default_pin: str
    default_blas: str
    legacy_gpus: tuple[Capability, ...]
    cudnn_min_capability: Capability
    cuda_libraries: tuple[str, ...]
    cudnn_library: str
    companions: tuple[str, ...]
    mps_system: str
    reserved_env: Mapping[str, str]
    estimates: Estimates
    amd_gpus: "Mapping[str, AmdGpu]" = field(default_factory=dict)
    cpus: "Mapping[str, CpuModel]" = field(default_factory=dict)
    operating_systems: "Mapping[str, OperatingSystem]" = field(default_factory=dict)
    cuda_compat: "Mapping[Minor, CudaCompat]" = field(default_factory=dict)
    packages: "Mapping[str, PythonPackage]" = field(default_factory=dict)
    package_releases: "Mapping[str, PackageRelease]" = field(default_factory=dict)
    dependencies: "Mapping[str, Dependency]" = field(default_factory=dict)
    under_torch: tuple[str, ...] = ()
    jetpacks: "Mapping[Minor, JetPack]" = field(default_factory=dict)
    rocm: "Mapping[Minor, Rocm]" = field(default_factory=dict)
    tensorflow: "Mapping[Minor, Framework]" = field(default_factory=dict)
    onnxruntime: "Mapping[Minor, Framework]" = field(default_factory=dict)
    tensorrt: "Mapping[Minor, Library]" = field(default_factory=dict)
    cudnn: "Mapping[Minor, Library]" = field(default_factory=dict)
    projects: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    torch_index: Url = ""
    rocm_wheels: Url = ""
    wheels: "Mapping[Minor, Wheel]" = field(default_factory=dict)
    variables: "Mapping[str, BuildVariable]" = field(default_factory=dict)
    environment_base: tuple[str, ...] = ()
    python_packages: tuple[str, ...] = ()
    nixpkgs_names: Mapping[str, str] = field(default_factory=dict)
    second_torch: Mapping[str, str] = field(default_factory=dict)
    binaries: "Mapping[Minor, Binaries]" = field(default_factory=dict)
    rocm_windows_wheels: Url = ""
    unlinked_targets: int | None = None
    cflags_refused_on_arm: tuple[str, ...] = ()
    inductor_min_capability: Capability | None = None
    job_memory_gb: Mapping[str, int] = field(default_factory=dict)
    integrated_gfx: tuple[Gfx, ...] = ()
    rocm_systems: tuple[LinuxSystem, ...] = ()
    gfx_family: Mapping[str, str] = field(default_factory=dict)
