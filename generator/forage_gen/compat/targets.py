"""A build's components and settings, and which GPU runs the code that it holds."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeVar

from forage_gen.base.versions import Minor
from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Catalog, Isa, Pin, Toolkit, TorchRelease

T = TypeVar("T")


class Component(NamedTuple):
    """A versioned part of a build, the words before its version, and the major's digits."""

    label: str
    prefixes: str
    major_digits: int


COMPONENTS = {
    "cuda": Component("CUDA", "cuda|cu", 2),
    "rocm": Component("ROCm", "rocm", 1),
    "cudnn": Component("cuDNN", "cudnn", 1),
    "tensorrt": Component("TensorRT", "tensorrt|trt", 2),
    "python": Component("Python", "python|py|cp", 1),
    "torch": Component("torch", "pytorch|torch", 1),
    "tensorflow": Component("TensorFlow", "tensorflow|tf", 1),
    "onnxruntime": Component("ONNX Runtime", "onnxruntime", 1),
}
FRAMEWORKS = ("tensorflow", "onnxruntime")
LIBRARIES = ("tensorrt", "cudnn")


def label(name: str) -> str:
    return COMPONENTS[name].label if name in COMPONENTS else name


def listed(values: Iterable[object]) -> str:
    return ", ".join(map(str, values))


def pythons(catalog: Catalog) -> list[Minor]:
    """Every Python that some torch of the catalog has a wheel for."""
    first = min(release.python_min for release in catalog.torch.values())
    last = max(release.python_max for release in catalog.torch.values())
    return [Minor(last.major, minor) for minor in range(first.minor, last.minor + 1)]


def known_versions(component: str, catalog: Catalog) -> list[Minor]:
    if component == "python":
        return pythons(catalog)
    return sorted(getattr(catalog, "toolkits" if component == "cuda" else component))


class WantedPackage(NamedTuple):
    """A package of nixpkgs' Python set. Without a `version` it has the pin's."""

    name: str
    version: str | None = None
    # None where there is no way to say.
    permit_insecure: bool | None = None
    own_recipe: bool = False
    # The package that brings it in, if it was not asked for itself.
    needed_by: str | None = None


def needs(name: str, backend: str, catalog: Catalog) -> list[str]:
    """A package and all that the catalog knows it to be built on, for that kind of device."""
    found, rows = [name], catalog.packages
    for known in found:
        for other in rows[known].needs if known in rows else ():
            backends = rows[other].backends if other in rows else ()
            found += [other] if other not in found and backend in (backends or [backend]) else []
    return found


def neighbours(version: Minor, table: Mapping[Minor, T]) -> tuple[T | None, T | None]:
    """The nearest rows up to `version` and from it on. Their bounds hold for what lies between."""
    if version in table:
        return table[version], table[version]
    earlier = max((known for known in table if known <= version), default=None)
    later = min((known for known in table if known >= version), default=None)
    return table[earlier] if earlier else None, table[later] if later else None


def bounded_toolkit(cuda: Minor, catalog: Catalog) -> Toolkit:
    """What is known of a toolkit that the catalog lacks: it needs no older driver than the last."""
    last = neighbours(cuda, catalog.toolkits)[0] or Toolkit(version=cuda)
    return Toolkit(
        version=cuda, min_driver=last.min_driver, min_driver_windows=last.min_driver_windows
    )


@dataclass(frozen=True, kw_only=True)
class Combination:
    """The settings of one torch build. Whatever is left out is not judged.

    `torch` defaults to the pin's, and `system` to the ISA's. `ptx` embeds PTX for the highest
    capability, and `ptx_for` for those that it names. `rocm` and `gfx` describe a ROCm build.
    With `prebuilt` it is the pin's binary that must have these settings. FRAMEWORKS and LIBRARIES
    are the official wheels that share its environment.
    """

    python: Minor | None = None
    torch: Minor | None = None
    cuda: Minor | None = None
    capabilities: tuple[Capability, ...] = ()
    ptx: bool = False
    cpu_isa: Isa | None = None
    cflags: tuple[str, ...] = ()
    system: str | None = None
    blas: str | None = None
    pin: Pin | None = None
    ptx_for: tuple[Capability, ...] = ()
    rocm: Minor | None = None
    gfx: tuple[str, ...] = ()
    prebuilt: bool = False
    tensorflow: Minor | None = None
    onnxruntime: Minor | None = None
    tensorrt: Minor | None = None
    cudnn: Minor | None = None
    # Recipe 1 compiles for `capabilities` as they stand. See `compiled_targets`.
    plain_targets: bool = False
    # The release of a torch source that replaces the pin's.
    source: Minor | None = None
    multi_gpu: bool = True
    # ROCm's libraries are compiled for `gfx` alone.
    specialise_libraries: bool = False
    # False where only packages that need no torch are built.
    with_torch: bool = True
    # The build is known to be for the CPU or Apple's GPU.
    without_gpu: bool = False
    python_packages: tuple[WantedPackage, ...] = ()
    # The platform whose official wheels count, where that is not Linux on x86-64.
    on_arm: bool = False
    on_windows: bool = False
    # torch is the wheel in PyTorch's index for `cuda` or `rocm`, so compiling it is no way out.
    from_index: bool = False
    # The machine's own toolkit, where `cuda` or `rocm` is that of a wheel.
    installed_toolkit: Minor | None = None
    # torch is the CPU wheel, though a GPU was meant.
    gpu_idle: bool = False

    @property
    def is_cuda(self) -> bool:
        return bool(self.cuda or self.capabilities)

    @property
    def is_rocm(self) -> bool:
        return bool(self.rocm or self.gfx)

    @property
    def backend(self) -> str:
        """The kind of device that a package beside it is built for."""
        return "rocm" if self.is_rocm else "cpu" if self.without_gpu else "cuda"

    @property
    def has_packages(self) -> bool:
        return bool(self.tensorflow or self.onnxruntime or self.tensorrt or self.cudnn)

    @property
    def ptx_targets(self) -> tuple[Capability, ...]:
        highest = (ptx_target(self.capabilities),) if self.ptx and self.capabilities else ()
        return self.ptx_for + highest

    @property
    def torch_version(self) -> Minor | None:
        return (self.torch or self.offered_torch) if self.with_torch else None

    @property
    def offered_torch(self) -> Minor | None:
        """What the pin, or the source that replaces its torch, would build."""
        return self.source or (self.pin.torch_minor if self.pin else None)

    @property
    def nix_system(self) -> str | None:
        return self.system or (self.cpu_isa.system if self.cpu_isa else None)

    def is_arm(self, catalog: Catalog) -> bool:
        if self.cpu_isa:
            return self.cpu_isa.is_arm
        known = catalog.capabilities
        return self.on_arm or any(known[sm].arm_only for sm in self.capabilities if sm in known)

    def toolkit(self, catalog: Catalog) -> Toolkit | None:
        return catalog.toolkits.get(self.cuda) if self.cuda else None

    def release(self, catalog: Catalog) -> TorchRelease | None:
        torch = self.torch_version
        return catalog.torch.get(torch) if torch else None

    def packages(self, names: Iterable[str], catalog: Catalog) -> Iterator[tuple[str, str, Any]]:
        """The name, the words and the catalog's row for each of these that is set and known."""
        for name in names:
            version = getattr(self, name)
            if version and (row := getattr(catalog, name).get(version)):
                yield name, f"{label(name)} {version}", row


def toolkits_for(sm: Capability | None, catalog: Catalog) -> list[Minor]:
    return [version for version, toolkit in catalog.toolkits.items() if sm in toolkit.targets]


def ptx_target(capabilities: tuple[Capability, ...]) -> Capability:
    """The highest capability; of 9.0 and 9.0a the plain one, whose PTX newer GPUs can use."""
    return max(capabilities, key=lambda c: (c.plain, not c.suffix))


def below_cudnn_floor(capabilities: tuple[Capability, ...], catalog: Catalog) -> list[Capability]:
    return [c for c in capabilities if c < catalog.cudnn_min_capability]


def is_newer_than_catalog(capability: Capability, catalog: Catalog) -> bool:
    return capability.plain > max(catalog.capabilities).plain


Coverage = Literal["exact", "cubin", "ptx"]


def runs_on(target: Capability, ptx: bool, gpu: Capability, catalog: Catalog) -> bool:
    """Whether `gpu` runs code for `target`, given its PTX as well if `ptx`."""
    if target.plain == gpu:
        return True
    if target.suffix == "a" or target.plain > gpu:
        return False
    if ptx and not target.suffix:
        return True
    # NVIDIA promises no binary compatibility to or from a Tegra part.
    known = catalog.capabilities
    tegra = any(known[sm].jetson for sm in (target, gpu) if sm in known)
    return target.major == gpu.major and not tegra


def loads_cubin(target: Capability, cuda: Minor | None, gpu: Capability, catalog: Catalog) -> bool:
    """`runs_on` without PTX, and with the catalog's exceptions for Jetsons."""
    facts = catalog.capabilities.get(gpu)
    if facts and (target.plain == facts.former_name or target in facts.also_runs):
        return cuda is None or cuda >= (facts.also_runs_from or cuda)
    return runs_on(target, False, gpu, catalog)


def compiled_targets(build: Combination, catalog: Catalog) -> tuple[Capability, ...]:
    """What nvcc is given. On a pin, an SM stands for the target with all of torch's kernels for it.

    That target's PTX serves no other GPU, so the plain one stays where PTX is wanted.
    """
    if not build.pin or build.prebuilt or build.plain_targets:
        return build.capabilities
    known = catalog.capabilities
    targets = {(sm in known and known[sm].built_as) or sm for sm in build.capabilities}
    return tuple(sorted(targets.union(build.ptx_targets)))


def coverage(build: Combination, gpu: Capability, catalog: Catalog) -> Coverage | None:
    """The best way in which a build serves a GPU: its own cubin, an earlier one, or PTX."""
    if any(target.plain == gpu for target in build.capabilities):
        return "exact"
    if any(loads_cubin(sm, build.cuda, gpu, catalog) for sm in compiled_targets(build, catalog)):
        return "cubin"
    if any(runs_on(target, True, gpu, catalog) for target in build.ptx_targets):
        return "ptx"
    return None


def gfx_coverage(build: Combination, gpu: str, catalog: Catalog) -> Coverage | None:
    """Only nixpkgs' runtime loads code for another target than the GPU's own."""
    if gpu in build.gfx:
        return "exact"
    return "cubin" if build.pin and catalog.gfx_family.get(gpu) in build.gfx else None


def target_for(
    gpu: Capability, cuda: Minor | None, torch: Minor | None, catalog: Catalog
) -> Capability:
    """What to build for a GPU: its own SM, or the nearest that it runs if the tools lack that."""
    tools = (
        catalog.toolkits.get(cuda) if cuda else None,
        catalog.torch.get(torch) if torch else None,
    )
    lists = [tool.targets for tool in tools if tool and tool.targets]
    if all(gpu in targets for targets in lists):
        return gpu
    shared = frozenset.intersection(*lists)
    usable = (sm for sm in shared if not sm.suffix and loads_cubin(sm, cuda, gpu, catalog))
    return max(usable, default=gpu)
