"""GPUs as one command lists them, AMD's lists, and the joining of several lists."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from forage_gen.compat.machine import MachineGpu

Listing = list[MachineGpu]


def is_cut_off(gpu: MachineGpu) -> bool:
    return "..." in (gpu.name or "")


def _stem(name: str) -> str:
    return re.sub(r"nvidia|\W", "", name.partition("...")[0].lower())


def _may_be(vague: MachineGpu, known: MachineGpu) -> bool:
    if vague.gfx or known.gfx:
        # AMD's tools name one product in several ways.
        return vague.gfx == known.gfx
    if vague.capability and known.capability and vague.capability != known.capability:
        return False
    if vague.name is None or known.name is None:
        return True
    ours, theirs = _stem(vague.name), _stem(known.name)
    return theirs.startswith(ours) if is_cut_off(vague) else ours == theirs


def _vagueness(listing: Listing) -> tuple[bool, bool]:
    return any(map(is_cut_off, listing)), not all(gpu.name for gpu in listing)


def joined(listings: Iterable[Listing]) -> Sequence[MachineGpu]:
    """Each GPU once, though a table and a query both list it, with all that is known of it."""
    gpus: list[MachineGpu] = []
    for listing in sorted(listings, key=_vagueness):
        unclaimed = list(range(len(gpus)))
        for gpu in listing:
            index = next((i for i in unclaimed if _may_be(gpu, gpus[i])), None)
            if index is None:
                gpus.append(gpu)
                continue
            unclaimed.remove(index)
            known = gpus[index]
            gpus[index] = MachineGpu(
                known.name or gpu.name, known.capability or gpu.capability, known.gfx
            )
    return gpus


# The names of a GPU's instruction sets hold its gfx too, but start with `amdgcn`.
_TARGET = r"(gfx[0-9a-f]{3,4})"
_GFX = re.compile(rf"\s*Name:\s*{_TARGET}(:\S*)?\s*")
_MARKETING_NAME = re.compile(r"\s*Marketing Name:(.*)")
_AGENT = re.compile(r"\s*(Agent \d+\s*$|Name:)")
_SIGN = re.compile(r"HSA (Agents|System Attributes)|ROCk module.* loaded|^\s*Agent \d+\s*$")
_FAILURE = re.compile(r"ROCk module is NOT (loaded|live)|Unable to open /dev/kfd|HSA_STATUS_ERROR")
# amd-smi's text has these keys in capitals, and its JSON in quotes.
_SMI_GPU = re.compile(r'(?i)\s*"?gpu"?\s*:\s*([0-9]+),?\s*')
_SMI_NAME = re.compile(r'(?i)\s*"?market_name"?\s*:[\s"]*([^"]*)')
_SMI_TARGET = re.compile(rf'(?i:target_graphics_version)"?\s*:[\s"]*{_TARGET}\b')
_SMI_ROW = re.compile(r"\s*\| [0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7] +(\S[^|]*)\|")
_COLLECTED = re.compile(rf"\s*GPU models and configuration\s*:([^:]*)\({_TARGET}[:)]")


class RocmOutput(NamedTuple):
    listings: list[Listing]
    failure: str | None
    ran: bool


def _rocminfo(lines: Sequence[str]) -> list[Listing]:
    listings: list[Listing] = [[]]
    in_gpu = False
    for line in lines:
        if "HSA Agents" in line:
            listings.append([])
            in_gpu = False
        elif match := _GFX.fullmatch(line):
            listings[-1].append(MachineGpu(gfx=match[1]))
            in_gpu = True
        elif _AGENT.match(line):
            in_gpu = False
        elif in_gpu and (match := _MARKETING_NAME.match(line)):
            listings[-1][-1] = listings[-1][-1]._replace(name=match[1].strip() or None)
    return listings


def _amd_smi(lines: Sequence[str]) -> list[Listing]:
    """`amd-smi static`, where a GPU 0 starts another run, and the table of a bare `amd-smi`.

    The table and early releases give only the name.
    """
    listings: list[Listing] = [[]]
    name = None
    for line in lines:
        if "| AMD-SMI" in line:
            listings.append([])
        elif match := _SMI_ROW.match(line):
            listings[-1].append(MachineGpu(match[1].strip()))
        elif match := _SMI_GPU.fullmatch(line):
            listings += [[]] if match[1] == "0" else []
            name = None
        elif match := _SMI_NAME.match(line):
            name = match[1].strip()
            listings[-1].append(MachineGpu(name))
        elif match := _SMI_TARGET.search(line):
            if name is not None:
                listings[-1].pop()
            listings[-1].append(MachineGpu(name if name != "N/A" else None, gfx=match[1]))
            name = None
    return listings


def read_rocm(lines: Sequence[str]) -> RocmOutput:
    """The lists of rocminfo and amd-smi, and the first GPU, which is all that collect_env names."""
    collected = filter(None, map(_COLLECTED.match, lines))
    firsts = ([MachineGpu(match[1].strip() or None, gfx=match[2])] for match in collected)
    listings = list(filter(None, (*_rocminfo(lines), *_amd_smi(lines), *firsts)))
    failure = next((line.strip() for line in lines if _FAILURE.search(line)), None)
    return RocmOutput(listings, failure, bool(listings) or any(map(_SIGN.search, lines)))
