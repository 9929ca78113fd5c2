"""Jetsons, whose driver is a part of their JetPack."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from forage_gen.base.suggestions import BadValue
from forage_gen.base.versions import Minor
from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import Driver, Machine, MachineGpu

if TYPE_CHECKING:
    from forage_gen.compat.further_facts import JetPack

ASK_JETPACK = "cat /etc/nv_tegra_release"


def any_tegra(sms: Iterable[Capability], catalog: Catalog) -> bool:
    return any(sm in catalog.capabilities and catalog.capabilities[sm].jetson for sm in sms)


def is_jetson(machine: Machine, catalog: Catalog) -> bool:
    return bool(machine.jetpack) or any_tegra((sm for _, sm in machine.nvidia_gpus), catalog)


def jetpacks_for(machine: Machine, catalog: Catalog) -> "list[JetPack]":
    """The releases, oldest first, that run one of the machine's GPUs; all, if it names none."""
    sms = {sm for _, sm in machine.nvidia_gpus}
    sms |= {sm for sm, facts in catalog.capabilities.items() if facts.former_name in sms}
    rows = (catalog.jetpacks[version] for version in sorted(catalog.jetpacks))
    return [row for row in rows if not (sms and row.gpus) or sms.intersection(row.gpus)]


def jetpack_of(machine: Machine, catalog: Catalog) -> "JetPack | None":
    """The one that was named, or else the latest whose driver the Jetson's has reached."""
    if machine.jetpack:
        return catalog.jetpacks.get(machine.jetpack)
    if (driver := machine.driver) and is_jetson(machine, catalog):
        for row in reversed(jetpacks_for(machine, catalog)):
            own = map(Driver.parse, row.driver)
            if any(driver.branch == first.branch and driver.meets(first) for first in own):
                return row
    return None


def by_compat(jetpack: "JetPack", cuda: Minor) -> bool:
    """Whether NVIDIA lists that toolkit's cuda-compat package for the release."""
    last = jetpack.cuda_by_compat
    return last is not None and (jetpack.cuda_by_compat_from or jetpack.cuda) <= cuda <= last


def upgrades(machine: Machine, catalog: Catalog) -> "list[JetPack]":
    """For each later toolkit, the last release that brings it to this Jetson."""
    if (own := jetpack_of(machine, catalog)) is None:
        return []
    rows = (row for row in jetpacks_for(machine, catalog) if set(row.gpus) & set(own.gpus))
    return list({row.cuda: row for row in rows if row.cuda > own.cuda}.values())


def with_its_gpu(machine: Machine, catalog: Catalog) -> Machine:
    """Where no GPU is named, the only one that its JetPack runs."""
    jetpack = jetpack_of(machine, catalog)
    if machine.gpus is None and jetpack and len(jetpack.gpus) == 1:
        return replace(machine, gpus=(MachineGpu(None, jetpack.gpus[0]),))
    return machine


def find_l4t(release: str, catalog: Catalog) -> Minor | None:
    """The JetPack of an L4T release such as `36.4.3`, by the longest number that it starts with."""
    found = (
        (len(l4t), row.version)
        for row in catalog.jetpacks.values()
        for l4t in row.l4t
        if f"{release}.".startswith(f"{l4t}.")
    )
    return max(found, default=(0, None))[1]


def read_jetpack(text: str, catalog: Catalog) -> Minor:
    """A JetPack or an L4T release. A JetPack that the catalog lacks passes, as unknown."""
    pattern = r"(?:jetpack|jp|(l4t ?r?|r))? ?([0-9]{1,2}(?:\.[0-9]{1,2}){1,2})"
    if match := re.fullmatch(pattern, text.lower()):
        if version := find_l4t(match[2], catalog):
            return version
        if not match[1]:
            return Minor.parse(match[2])
    raise BadValue(
        "it must be a JetPack's X.Y, or an L4T release that the catalog has",
        f"Use one of {', '.join(map(str, catalog.jetpacks))}. `{ASK_JETPACK}` shows the L4T.",
    )
