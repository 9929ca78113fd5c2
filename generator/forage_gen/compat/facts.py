"""The shape of the catalog: the records that the engine is handed.

The annotations are also the format of the YAML. A field of Catalog that holds Facts is a table,
a record's first field is its key, and a field with a default may be left out. What is None or
empty is unknown, and the rules say so.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal, NamedTuple

from forage_gen.base.versions import Minor
from forage_gen.compat.capability import Capability
from forage_gen.compat.pin_url import PinUrl

REV = r"[0-9a-f]{40}"
NAR_HASH = r"sha256-[A-Za-z0-9+/]{43}="
# A well-formed placeholder that matches no source.
ANY_HASH = f"sha256-{'A' * 43}="
REPO = r"[A-Za-z0-9][A-Za-z0-9-]*/[A-Za-z0-9._-]+"
PIN_NAME = r"[A-Za-z0-9][A-Za-z0-9._+-]*"
TORCH_VERSION = r"[0-9]{1,2}\.[0-9]{1,2}(\.[0-9]+)?"


class TextFormat(NamedTuple):
    """What a text must look like. Overlays' text reaches Nix, shell scripts and Markdown."""

    pattern: str
    meaning: str
    example: str


Label = Annotated[
    str,
    TextFormat(
        r"[A-Za-z0-9]([A-Za-z0-9 ()+,./_-]{0,78}[A-Za-z0-9)+])?",
        "at most 80 letters, digits, spaces and `()+,./_-`",
        "NVIDIA H100 PCIe",
    ),
]
Word = Annotated[str, TextFormat(r"[a-z0-9][a-z0-9_]{0,39}", "one lower-case word", "avx512_vnni")]
Dotted = Annotated[
    str, TextFormat(r"[0-9]{1,6}(\.[0-9]{1,6}){0,3}", "numbers and dots", "570.86.16")
]
_IsaName = Annotated[
    str,
    TextFormat(
        r"[a-z][a-z0-9]*([.+-][a-z0-9]+)*", "lower-case words joined by `.`, `+` or `-`", "armv9.2"
    ),
]
_Flag = Annotated[
    str,
    TextFormat(r"-m[a-z0-9][A-Za-z0-9=+._-]*", "one `-m` option of the compiler", "-mavx512fp16"),
]
_Variable = Annotated[
    str, TextFormat(r"[A-Z][A-Z0-9_]*", "a variable's name in capitals", "USE_FBGEMM")
]
_Setting = Annotated[
    str, TextFormat(r"[A-Za-z0-9+,./=_-]+", "letters, digits and `+,./=_-`", "OFF")
]
_ModelNumber = Annotated[
    str,
    TextFormat(
        r"[A-Za-z0-9][][A-Za-z0-9 ?*+._-]{0,78}",
        "a name in which `?`, `*` and `[...]` match as in a shell",
        "EPYC 9??4*",
    ),
]
PinName = Annotated[str, TextFormat(PIN_NAME, "letters, digits and `._+-`", "nixos-26.11")]
Revision = Annotated[
    str, TextFormat(REV, "a whole commit id", "b77b3de8775677f84492abe84635f87b0e153f0f")
]
NarHash = Annotated[
    str,
    TextFormat(
        NAR_HASH,
        "`sha256-` and 44 characters of base64",
        "sha256-nOesoDCiXcUftqbRBMz9tt4blI5PvljMWbm3kuCA+0s=",
    ),
]
TorchVersion = Annotated[str, TextFormat(TORCH_VERSION, "X.Y or X.Y.Z", "2.9.1")]
Gfx = Annotated[str, TextFormat(r"gfx[0-9]{1,2}[0-9a-f]{2}", "an AMD target", "gfx90a")]
_Date = Annotated[str, TextFormat(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", "a date", "2026-06-30")]
_Url = Annotated[
    str, TextFormat(r"https://[A-Za-z0-9./_-]+", "an address", "https://example.org/whl")
]
_RELEASE = r"[0-9]{1,6}(\.[0-9]{1,6}){0,3}(\.post[0-9]{1,3})?"
_PackageVersion = Annotated[str, TextFormat(_RELEASE, "a release's version", "2.8.3.post1")]
_NamedRelease = Annotated[
    str, TextFormat(rf"[a-z0-9-]{{1,40}} {_RELEASE}", "a package and its version", "vllm 0.16.0")
]
_Specifier = Annotated[
    str,
    TextFormat(rf"(==|>=){_RELEASE}|==[0-9]+\.[0-9]+\.\*", "`==` or `>=` a version", "==2.9.*"),
]
GpuKind = Literal["datacenter", "workstation", "consumer", "jetson"]
LinuxSystem = Literal["x86_64-linux", "aarch64-linux"]


@dataclass(frozen=True, kw_only=True)
class Fact:
    """A record with its sources, and the names of those fields that are only inferred."""

    source: tuple[str, ...] = ()
    inferred: frozenset[str] = frozenset()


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
    models: tuple[_ModelNumber, ...] = ()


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
class Isa(Fact):
    """A CPU level: the compiler's flags, and the features that they need."""

    name: _IsaName
    also: tuple[Label, ...] = ()
    rank: int
    system: LinuxSystem
    flags: tuple[_Flag, ...]
    features: tuple[Word, ...]
    runs_on: tuple[Label, ...] = ()
    gcc_min: int | None = None
    env: tuple[tuple[_Variable, _Setting], ...] = ()
    onednn: bool = True
    onednn_from_recipe: int | None = None
    blas: str | None = None
    same_code_as: _IsaName | None = None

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
    end_of_life: _Date | None = None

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
    repository: _Url | None = None
    tag: str = "vVERSION"
    submodules: bool = False
    with_torch: bool = True
    needs: tuple[Label, ...] = ()
    flags: bool = False
    backends: tuple[Word, ...] = ()
    bound_to_torch: bool = False
    no_wheel: bool = False
    in_nixpkgs: tuple[tuple[Minor, _PackageVersion], ...] = ()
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

    name: _NamedRelease
    later: tuple[_PackageVersion, ...] = ()
    python_min: Minor | None = None
    python_max: Minor | None = None
    requires: tuple[tuple[Label, _Specifier], ...] = ()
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


@dataclass(frozen=True, kw_only=True)
class Wheel(Fact):
    """PyTorch's CUDA binary of one release, as nixpkgs packages it."""

    version: Minor
    cuda: Minor
    system: LinuxSystem
    targets: tuple[Capability, ...]
    blas: str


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
    amd_gpus: Mapping[str, AmdGpu] = field(default_factory=dict)
    cpus: Mapping[str, CpuModel] = field(default_factory=dict)
    operating_systems: Mapping[str, OperatingSystem] = field(default_factory=dict)
    cuda_compat: Mapping[Minor, CudaCompat] = field(default_factory=dict)
    packages: Mapping[str, PythonPackage] = field(default_factory=dict)
    package_releases: Mapping[str, PackageRelease] = field(default_factory=dict)
    dependencies: Mapping[str, Dependency] = field(default_factory=dict)
    under_torch: tuple[str, ...] = ()
    jetpacks: Mapping[Minor, JetPack] = field(default_factory=dict)
    rocm: Mapping[Minor, Rocm] = field(default_factory=dict)
    tensorflow: Mapping[Minor, Framework] = field(default_factory=dict)
    onnxruntime: Mapping[Minor, Framework] = field(default_factory=dict)
    tensorrt: Mapping[Minor, Library] = field(default_factory=dict)
    cudnn: Mapping[Minor, Library] = field(default_factory=dict)
    projects: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    torch_index: _Url = ""
    rocm_wheels: _Url = ""
    wheels: Mapping[Minor, Wheel] = field(default_factory=dict)
    variables: Mapping[str, BuildVariable] = field(default_factory=dict)
    environment_base: tuple[str, ...] = ()
    python_packages: tuple[str, ...] = ()
    nixpkgs_names: Mapping[str, str] = field(default_factory=dict)
    second_torch: Mapping[str, str] = field(default_factory=dict)
    binaries: Mapping[Minor, Binaries] = field(default_factory=dict)
    rocm_windows_wheels: _Url = ""
    unlinked_targets: int | None = None
    cflags_refused_on_arm: tuple[str, ...] = ()
    inductor_min_capability: Capability | None = None
    job_memory_gb: Mapping[str, int] = field(default_factory=dict)
    integrated_gfx: tuple[Gfx, ...] = ()
    rocm_systems: tuple[LinuxSystem, ...] = ()
    gfx_family: Mapping[str, str] = field(default_factory=dict)
