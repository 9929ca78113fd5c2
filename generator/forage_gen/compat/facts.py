"""The shape of the catalog: the records that the engine is handed."""

from collections.abc import Mapping
from dataclasses import dataclass

from forage_gen.compat.capability import Capability
from forage_gen.compat.versions import Minor


@dataclass(frozen=True, kw_only=True)
class Fact:
    """A record with its sources, and the names of those fields that are only inferred."""

    source: tuple[str, ...] = ()
    inferred: frozenset[str] = frozenset()


@dataclass(frozen=True, kw_only=True)
class Toolkit(Fact):
    version: Minor
    targets: frozenset[Capability]
    min_driver: str
    native_driver: str
    gcc_max: int


@dataclass(frozen=True, kw_only=True)
class Target(Fact):
    """What is known of one compute capability."""

    capability: Capability
    architecture: str | None
    jetson: bool
    tegra_libraries_until: Minor | None
    arm_only: bool
    min_driver: str | None
    nixpkgs_min_cuda: Minor | None
    nixpkgs_max_cuda: Minor | None


@dataclass(frozen=True, kw_only=True)
class Gpu(Fact):
    name: str
    also: tuple[str, ...]
    capability: Capability
    arm_host: bool


@dataclass(frozen=True, kw_only=True)
class Isa(Fact):
    name: str
    rank: int
    system: str
    flags: tuple[str, ...]
    features: tuple[str, ...]
    runs_on: tuple[str, ...]
    gcc_min: int | None
    env: tuple[tuple[str, str], ...]
    onednn: bool

    @property
    def is_arm(self) -> bool:
        return self.system.startswith("aarch64-")


@dataclass(frozen=True, kw_only=True)
class TorchRelease(Fact):
    version: Minor
    python_min: Minor
    python_max: Minor
    cuda_min: Minor
    cuda_tested: tuple[Minor, ...]
    targets: frozenset[Capability]
    nixpkgs_broken_cuda: tuple[int, ...]
    nixpkgs_doubtful_cuda: tuple[int, ...]
    nixpkgs_failing_targets: frozenset[Capability]


@dataclass(frozen=True, kw_only=True)
class Pin(Fact):
    """A nixpkgs revision and what it offers. `torch` is `X.Y` or `X.Y.Z`."""

    name: str
    rev: str
    nar_hash: str
    torch: str
    cuda: tuple[Minor, ...]
    python: tuple[Minor, ...]
    doubtful_python: tuple[Minor, ...] = ()
    last_modified: int | None = None
    overlays: tuple[str, ...] = ()

    @property
    def torch_minor(self) -> Minor:
        return Minor.parse(self.torch)


@dataclass(frozen=True, kw_only=True)
class Blas(Fact):
    name: str
    system: str | None


@dataclass(frozen=True, kw_only=True)
class Estimates(Fact):
    """The cost of one torch build, as (low, high) where there is a range."""

    hours_cpu: tuple[int, int]
    hours_one_gpu: tuple[int, int]
    hours_several_gpus: tuple[int, int]
    store_gb: tuple[int, int]
    scratch_gb: int


@dataclass(frozen=True, kw_only=True)
class Catalog:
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
