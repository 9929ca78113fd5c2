"""Matching a kernel table's capabilities against the matrix's GPUs."""

from collections.abc import Collection, Iterable

from forage_gen.compat.capability import Capability
from forage_gen.compat.coverage import runs_on
from forage_gen.compat.facts import Catalog
from forage_gen.kernels.model import CudaTarget

_PREFERENCE = {"": 0, "f": 1, "a": 2}


def merged(targets: Iterable[CudaTarget]) -> tuple[CudaTarget, ...]:
    """Each capability once, with PTX if any entry asks for it."""
    return tuple(CudaTarget(*item) for item in dict(sorted(targets)).items())


def best_for(
    gpu: Capability, offered: Collection[CudaTarget], catalog: Catalog
) -> CudaTarget | None:
    """The nearest entry that this GPU runs; among equals, the most specific one."""
    return max(
        (target for target in offered if runs_on(target.capability, target.ptx, gpu, catalog)),
        key=lambda t: (t.capability.plain, _PREFERENCE[t.capability.suffix], t.ptx),
        default=None,
    )


def spelled(target: CudaTarget) -> str:
    return target.capability.dotted + ("+PTX" if target.ptx else "")
