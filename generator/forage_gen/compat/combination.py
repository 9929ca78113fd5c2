"""What the engine judges."""

from dataclasses import dataclass

from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Catalog, Isa, Pin
from forage_gen.compat.versions import Minor


@dataclass(frozen=True, kw_only=True)
class Combination:
    """The settings of one torch build. Whatever is left out is not judged.

    `torch` defaults to the pin's, and `system` to the ISA's.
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

    @property
    def torch_version(self) -> Minor | None:
        return self.torch or (self.pin.torch_minor if self.pin else None)

    @property
    def nix_system(self) -> str | None:
        return self.system or (self.cpu_isa.system if self.cpu_isa else None)


def ptx_target(capabilities: tuple[Capability, ...]) -> Capability:
    """The highest capability; of 9.0 and 9.0a the plain one, whose PTX newer GPUs can use."""
    return max(capabilities, key=lambda c: (c.plain, not c.suffix))


def below_cudnn_floor(capabilities: tuple[Capability, ...], catalog: Catalog) -> list[Capability]:
    return [c for c in capabilities if c < catalog.cudnn_min_capability]
