"""Which NVIDIA driver a toolkit or a GPU needs, in the numbers of the machine's system."""

from typing import NamedTuple

from forage_gen.base.versions import Minor
from forage_gen.compat.capability import Capability
from forage_gen.compat.fact_formats import GpuKind
from forage_gen.compat.facts import Catalog, Toolkit
from forage_gen.compat.jetsons import by_compat, is_jetson, jetpack_of
from forage_gen.compat.machine import Driver, Machine, MachineGpu, operating_system
from forage_gen.compat.names import find_product


class Need(NamedTuple):
    """A lowest driver. Windows' 528.33 belongs to branch 525, so the branch is kept apart."""

    driver: Driver
    branch: int

    def met_by(self, driver: Driver) -> bool:
        return driver.branch >= self.branch if driver.is_branch else driver.meets(self.driver)

    def __str__(self) -> str:
        return str(self.driver)


def _need(linux: str | None, windows: str | None, on_windows: bool) -> Need | None:
    if linux is None:
        return None
    driver = Driver.parse(linux)
    own = Driver.parse(windows or str(driver.branch)) if on_windows else driver
    return Need(own, driver.branch)


def uses_windows_driver(machine: Machine, catalog: Catalog) -> bool:
    system = operating_system(machine, catalog)
    return system is not None and system.windows_driver


def toolkit_floor(toolkit: Toolkit, on_windows: bool = False) -> Need | None:
    """The floor under minor-version compatibility."""
    return _need(toolkit.min_driver, toolkit.min_driver_windows, on_windows)


def paired_driver(toolkit: Toolkit, on_windows: bool = False) -> Need | None:
    return _need(toolkit.native_driver, toolkit.native_driver_windows, on_windows)


def gpu_floor(gpu: Capability, catalog: Catalog, on_windows: bool = False) -> Need | None:
    """The first driver that knows a GPU, or else the one paired with its first toolkit."""
    facts = catalog.capabilities.get(gpu)
    if facts is None:
        return None
    names = {gpu, facts.former_name}
    able = (kit for kit in catalog.toolkits.values() if not names.isdisjoint(kit.targets))
    first = min(able, key=lambda kit: kit.version, default=None)
    if first is None:
        return _need(facts.min_driver, None, on_windows)
    # A GPU of the catalog's oldest toolkit may be years older than that.
    paired = first.native_driver if first.version > min(catalog.toolkits) else None
    return _need(facts.min_driver or paired, first.native_driver_windows, on_windows)


def gpu_ceiling(gpu: Capability, catalog: Catalog) -> int | None:
    """The last branch that knows a GPU."""
    facts = catalog.capabilities.get(gpu)
    return facts.last_driver_branch if facts else None


def is_past(driver: Driver, branch: int, catalog: Catalog, on_windows: bool) -> bool:
    """Whether a driver is of a later branch. On Windows one branch has several leading numbers."""
    if not on_windows or driver.branch <= branch:
        return driver.branch > branch
    paired = filter(None, map(paired_driver, catalog.toolkits.values()))
    return any(branch < need.branch <= driver.branch for need in paired)


def nvidia_driver(machine: Machine, catalog: Catalog) -> Driver | None:
    """The driver to hold against the toolkits' table, which says nothing of a Jetson's."""
    driver = machine.driver
    return driver if driver and driver.is_nvidia and not is_jetson(machine, catalog) else None


def gpu_kind(gpu: MachineGpu, catalog: Catalog) -> GpuKind | None:
    """The product's class; without a name, the class that all of its capability share."""
    if product := find_product(gpu.name or "", catalog):
        return product.kind
    alike = (other for other in catalog.gpus if other.capability == gpu.capability)
    kinds = {other.kind for other in alike if "kind" not in other.inferred}
    return kinds.pop() if len(kinds) == 1 else None


def takes_cuda_compat(gpu: MachineGpu, catalog: Catalog) -> bool:
    return gpu_kind(gpu, catalog) == "datacenter"


def cuda_compat_helps(toolkit: Toolkit, machine: Machine, catalog: Catalog) -> bool:
    """Whether the toolkit's cuda-compat package is known to work on this machine."""
    if jetpack := jetpack_of(machine, catalog):
        return by_compat(jetpack, toolkit.version)
    driver, gpus = nvidia_driver(machine, catalog), machine.nvidia_gpus
    package = catalog.cuda_compat.get(toolkit.version)
    branches = package.branches + package.retired_branches if package else ()
    return (
        bool(driver and gpus and driver.branch in branches)
        and not uses_windows_driver(machine, catalog)
        and all(takes_cuda_compat(gpu, catalog) for gpu, _ in gpus)
    )


def lowest_driver(machine: Machine, catalog: Catalog, *needs: Need | None) -> Need | None:
    """The lowest driver that meets `needs` and knows every GPU of the machine, if there is one."""
    if is_jetson(machine, catalog):
        return None
    on_windows = uses_windows_driver(machine, catalog)
    gpus = [sm for _, sm in machine.nvidia_gpus]
    floors = [gpu_floor(sm, catalog, on_windows) for sm in gpus]
    need = max(filter(None, (*needs, *floors)), default=None)
    ceilings = filter(None, (gpu_ceiling(sm, catalog) for sm in gpus))
    return None if need and any(need.branch > ceiling for ceiling in ceilings) else need


def runnable_toolkits(machine: Machine, catalog: Catalog, native: bool) -> list[Toolkit]:
    """The toolkits that the driver runs: in full, or by minor-version compatibility."""
    driver, on_windows = nvidia_driver(machine, catalog), uses_windows_driver(machine, catalog)
    needed = paired_driver if native else toolkit_floor
    return [
        toolkit
        for toolkit in catalog.toolkits.values()
        if driver and (need := needed(toolkit, on_windows)) and need.met_by(driver)
    ]


def how_to_install(machine: Machine, catalog: Catalog) -> str:
    """A sentence on installing a driver with the system's own tools, led by a space."""
    system = operating_system(machine, catalog)
    return f" {system.driver_advice}" if system and system.driver_advice else ""


def minimum_driver(cuda: Minor, targets: tuple[Capability, ...], catalog: Catalog) -> str:
    """For a table: the toolkit's floor on Linux, raised where a GPU came later than that."""
    floor = toolkit_floor(catalog.toolkits.get(cuda) or Toolkit(version=cuda))
    if floor is None:
        return "unknown"
    needs = {sm: max(floor, gpu_floor(sm.plain, catalog) or floor) for sm in targets}
    lowest = min(needs.values(), default=floor)
    higher = (f"{need} for {sm}" for sm, need in needs.items() if need != lowest)
    return "; ".join([str(lowest), *higher])
