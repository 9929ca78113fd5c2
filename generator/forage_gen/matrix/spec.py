"""What a matrix.yaml says, as typed values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from forage_gen.backends import BACKENDS, Backend, Device
from forage_gen.base.problems import Location
from forage_gen.base.versions import Minor
from forage_gen.base.yaml_reader import Located
from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import BuilderPin, Pin
from forage_gen.compat.machine import Machine
from forage_gen.compat.targets import label
from forage_gen.matrix.caches import Cache
from forage_gen.matrix.recipes import RECIPE, Source

if TYPE_CHECKING:
    from forage_gen.machines.inventory.records import NodeFacts

OPTIONAL_AXES = ("torch", "blas")
PREBUILT = "prebuilt"
SOURCES = ("nixpkgs", PREBUILT)


Axes = Mapping[str, tuple[Located[Any], ...]]


class Cell(NamedTuple):
    """One point of the cross product. An axis that does not apply to it is None."""

    python: Minor
    gpu_arch: Device
    cpu_isa: str | None = None
    cuda: Minor | None = None
    torch: Minor | None = None
    blas: str | None = None
    rocm: Minor | None = None

    def __str__(self) -> str:
        return " ".join(f"{k}={value}" for k, value in self._asdict().items() if value is not None)

    @property
    def backend(self) -> Backend:
        return BACKENDS[self.gpu_arch.kind]

    @property
    def without_python(self) -> tuple[object, ...]:
        return self[1:]

    @property
    def toolkit(self) -> Minor | None:
        axis = self.backend.toolkit_axis
        return getattr(self, axis) if axis else None

    @property
    def toolkit_name(self) -> str:
        """Such as `CUDA 12.8`. Empty without one."""
        return f"{label(str(self.backend.toolkit_axis))} {self.toolkit}" if self.toolkit else ""

    def with_toolkit(self, version: Minor | None) -> "Cell":
        axis = self.backend.toolkit_axis
        change: dict[str, Any] = {axis: version} if axis else {}
        return self._replace(**change)

    def on_pin(self, pin: Pin) -> "Cell":
        """With the pin's toolkit, where the cell needs one and names none."""
        axis = self.backend.toolkit_axis
        if axis is None or getattr(self, axis):
            return self
        return self.with_toolkit(next(iter(getattr(pin, axis)), None))


AXES = Cell._fields


def axes_for(device: Device) -> tuple[str, ...]:
    """The axes that builds for this device cannot do without."""
    return BACKENDS[device.kind].axes


class Match(NamedTuple):
    """Every axis must match, by any of its values."""

    values: Mapping[str, frozenset[Any]]
    location: Location

    def __call__(self, cell: Cell) -> bool:
        return all(getattr(cell, axis) in wanted for axis, wanted in self.values.items())


@dataclass(frozen=True)
class Settings:
    """The `build` keys, under a recipe. `others` are those that only the Nix library reads.

    `asked_blas` is the BLAS that the matrix names, or the one that a CPU level's own stands for.
    """

    blas: str
    asked_blas: str | None = None
    ptx: bool = False
    cflags: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    companions: tuple[str, ...] = ()
    system_features: tuple[str, ...] = ()
    extend: str | None = None
    source: str | Source = SOURCES[0]
    patches: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    multi_gpu: bool = True
    specialise_libraries: bool = False
    # In MiB. None is the catalog's figure.
    memory_per_job: int | None = None
    others: Mapping[str, object] = field(default_factory=dict)
    recipe: int = RECIPE

    @property
    def nominal_blas(self) -> str:
        """What a `match` sees, and a name promises."""
        return self.asked_blas or self.blas

    def updated(self, changes: Mapping[str, Any]) -> "Settings":
        """Maps merge; everything else is replaced."""
        own = {key: value for key, value in changes.items() if hasattr(self, key)}
        others = {key: value for key, value in changes.items() if key not in own}
        own |= {key: {**getattr(self, key), **own.get(key, {})} for key in ("env", "patches")}
        own["asked_blas"] = own.get("blas", self.asked_blas)
        return replace(self, **own, others={**self.others, **others})


class Include(NamedTuple):
    axes: Axes
    nixpkgs: tuple[str, ...]
    location: Location


class Override(NamedTuple):
    match: Match
    build: Mapping[str, Any]
    nixpkgs: tuple[str, ...]


class Naming(NamedTuple):
    """A name template for each kind of device."""

    templates: Mapping[str, str]
    location: Location | None = None


class UpstreamOptions(NamedTuple):
    """What the user tells Hugging Face's builder. `arguments` is the path of a Nix file."""

    pin: BuilderPin | None = None
    variants: tuple[Located[str], ...] = ()
    arguments: str | None = None


class KernelEntry(NamedTuple):
    """`path` is relative to the project, and inside it. No `backends` means all of the kernel's."""

    path: str
    backends: tuple[str, ...]
    all_upstream: bool
    upstream: UpstreamOptions
    location: Location
    # SMs, gfx targets, systems and versions, as text.
    accepted_gaps: tuple[str, ...] = ()
    load_check: bool = True
    test_packages: tuple[str, ...] = ()
    memory_per_job: int | None = None
    submodules: bool = False
    from_glob: bool = False


class PackageEntry(NamedTuple):
    """An entry of `packages`. Where `flags` is None, the catalog decides."""

    name: str
    location: Location
    match: Match | None = None
    source: Source | None = None
    patches: tuple[str, ...] = ()
    extend: str | None = None
    file: str | None = None
    flags: bool | None = None
    permit_insecure: bool = False
    memory_per_job: int | None = None

    def __hash__(self) -> int:
        return hash((self.name, self.location))

    @property
    def is_changed(self) -> bool:
        return bool(self.source or self.patches or self.extend or self.file)


class EnvironmentEntry(NamedTuple):
    """An entry of `environments`. Without `match` it is on every variant."""

    name: str
    packages: tuple[Located[str], ...]
    kernels: tuple[Located[str], ...]
    match: Match | None
    location: Location
    image: bool = False


class Member(NamedTuple):
    """`size` alike machines of the fleet. An inventory may give their names, as `hosts`, and the
    labels of those that are Kubernetes `nodes`.
    """

    name: str
    machine: Machine
    location: Location
    size: int = 1
    hosts: tuple[str, ...] = ()
    nodes: tuple["NodeFacts", ...] = ()


@dataclass(frozen=True, kw_only=True)
class Spec:
    """`pins` holds the user's own. An empty `nixpkgs` means that the file names none.

    `catalog` is the path of the overlay, within the project. `variables` has the place of each
    name and value in an `env`.
    """

    file: Path
    pins: Mapping[str, Pin]
    nixpkgs: tuple[str, ...]
    axes: Axes
    strategy: str
    legacy_gpus: tuple[Capability, ...]
    exclude: tuple[Match, ...]
    include: tuple[Include, ...]
    build: Settings
    overrides: tuple[Override, ...]
    naming: Naming
    default: Located[str] | None
    flox: bool
    kernels: tuple[KernelEntry, ...]
    catalog: str | None = None
    fleet: tuple[Member, ...] = ()
    packages: tuple[PackageEntry, ...] = ()
    publish_torch: bool = True
    default_torch: Minor | None = None
    # Each source of the user's own, with the name of its package as the text.
    sources: tuple[Located[Source], ...] = ()
    environments: tuple[EnvironmentEntry, ...] = ()
    caches: tuple[Cache, ...] = ()
    variables: Mapping[tuple[str, str], Location] = field(default_factory=dict)

    @property
    def recipe(self) -> int:
        return self.build.recipe

    @property
    def plans_by_fleet(self) -> bool:
        return self.strategy in FLEET_STRATEGIES

    @property
    def root(self) -> Path:
        return self.file.parent


# `minimal` and `hybrid` thin the toolkits of builds that are otherwise the same.
STRATEGIES = ("full", "minimal", "hybrid")
# These choose by the machines under `fleet` instead, in plan/fleet/.
FLEET_STRATEGIES = ("fleet", "fleet-tuned")
