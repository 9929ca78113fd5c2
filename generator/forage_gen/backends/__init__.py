"""The kinds of device that torch is built for, a module each."""

from forage_gen.backends.cpu import CpuBackend
from forage_gen.backends.cuda import CudaBackend
from forage_gen.backends.mps import MpsBackend
from forage_gen.backends.protocol import Backend, Device
from forage_gen.backends.rocm import RocmBackend
from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import Machine

__all__ = ["BACKENDS", "Backend", "Device", "devices_for"]

# A machine belongs to the first that has a device for it.
BACKENDS: dict[str, Backend] = {
    b.kind: b for b in (MpsBackend(), CudaBackend(), RocmBackend(), CpuBackend())
}


def devices_for(machine: Machine, catalog: Catalog, recipe: int) -> list[Device]:
    """The devices that would serve a machine, its own first."""
    known = (backend for backend in BACKENDS.values() if backend.recipe <= recipe)
    found = (list(backend.targets_for(machine, catalog)) for backend in known)
    return next(filter(None, found))
