"""What a kind of device must tell the matrix reader, the planner and the recipes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple, Protocol

from forage_gen.base.versions import Minor
from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Catalog, Isa
from forage_gen.compat.machine import Machine, MachineGpu
from forage_gen.compat.targets import Combination, Coverage


@cache
def _names(capabilities: tuple[Capability, ...]) -> tuple[str, ...]:
    return tuple(map(str, capabilities))


class Device(NamedTuple):
    """One value of the `gpu_arch` axis: a backend, and what it compiles for."""

    kind: str
    capabilities: tuple[Capability, ...] = ()
    gfx: tuple[str, ...] = ()

    @property
    def targets(self) -> tuple[str, ...]:
        return self.gfx or _names(self.capabilities)

    def __str__(self) -> str:
        return "_".join(self.targets) or self.kind


class Backend(Protocol):
    # The `backend` of the JSON, and the name of its file in nix/lib/backends/ if it has one.
    kind: str
    # The first recipe that builds for it.
    recipe: int
    # The `kernels` loader's name for it.
    kernel_backend: str
    # The axes that its builds cannot do without, and the one that strategies thin. Where that is
    # not among `axes`, a pin has one toolkit.
    axes: tuple[str, ...]
    toolkit_axis: str | None
    # Its key under `naming`, its template in each preset, and its own placeholders.
    naming_key: str
    names: Mapping[str, str]
    placeholders: tuple[str, ...]

    def parse_target(self, text: str, catalog: Catalog) -> Device | None:
        """The device that a value of `gpu_arch` names, if it is this backend's."""

    def joined(self, devices: Iterable[Device]) -> Device:
        """One device for the targets of all these."""

    def targets_for(self, machine: Machine, catalog: Catalog) -> Iterable[Device]:
        """The devices that would serve a machine, its own first. None, if it is another's."""

    def shared_targets(
        self, own: Collection[Device], listed: Sequence[Device], tuned: bool, catalog: Catalog
    ) -> Mapping[Device, set[Device] | None]:
        """What a fleet of these `own` devices may choose from, beside those that are `listed`.

        Each comes with the devices that it is only there for, or with None if it is for all.
        """

    def coverage(self, build: Combination, gpu: MachineGpu, catalog: Catalog) -> Coverage | None:
        """The best way in which a build serves a GPU, if it does."""

    def system(self, isa: Isa | None, catalog: Catalog) -> str:
        """The Nix system of its builds for a CPU level."""

    def nix_settings(self, build: Combination, catalog: Catalog) -> Mapping[str, object]:
        """The argument of its Nix file. Empty if it has none."""

    def describe(self, build: Combination) -> str:
        """The hardware of a build, in a few words."""

    def table_cells(self, build: Combination) -> tuple[str, str]:
        """The columns of VARIANTS.md for the GPU and the CPU."""

    def minimum_driver(self, device: Device, toolkit: Minor | None, catalog: Catalog) -> str:
        """The column of VARIANTS.md for the driver."""
