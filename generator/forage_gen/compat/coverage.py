"""Which GPU runs code that was compiled for which target."""

from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Catalog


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
