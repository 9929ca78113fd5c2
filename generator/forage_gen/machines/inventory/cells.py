"""From the cells of a table's row, as people write them, to a machine."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from forage_gen.base.problems import Problem, warning
from forage_gen.base.suggestions import BadValue
from forage_gen.compat.facts import Catalog
from forage_gen.compat.jetsons import read_jetpack, with_its_gpu
from forage_gen.compat.machine import Driver, Machine, MachineGpu, processor
from forage_gen.compat.names import Cpu, find_capability, find_cpu, find_gpu, read_os
from forage_gen.machines import gaps
from forage_gen.machines.inventory.records import CELL_DOUBT, declared_host
from forage_gen.machines.inventory.slurm import gres_gpus
from forage_gen.machines.reading import Host

_ASK = f"Complete the row. `{gaps.ASK_BOTH}` on the machine tells its values."
_NONE = re.compile(
    r"(?i)[-\u2013\u2014]+|no(ne| gpus?)?|n/?a|cpu([ -]only)?|\(null\)|<none>|0|false"
)
_UNKNOWN = re.compile(r"(?i)\?+|unknown|tb[dc]|yes|true|x")
_TIMES = r"[x\u00d7*]"
# A count before or after a name: `8x H100`, `2 A100`, `H100 x8` or `H100 (8)`.
_COUNTED = (
    re.compile(rf"(?i)(?:(?P<n>[0-9]{{1,2}})(?: ?{_TIMES} ?| )|(?:dual|quad|single) )(?P<name>.+)"),
    re.compile(rf"(?i)(?P<name>.+?) ?\({_TIMES}? ?(?P<n>[0-9]{{1,2}}) ?{_TIMES}?\)"),
    re.compile(rf"(?i)(?P<name>.+?)(?: ?{_TIMES} ?|:)(?P<n>[0-9]{{1,2}})"),
)
_AND = re.compile(r"(?i)[,;+&/]| and | (?=[0-9]{1,2} ?[x\u00d7] ?[a-z])")
_NUMBER = re.compile(r"[0-9]{1,2}([.,]0)?")
_LONGEST = 300


class TableRow(NamedTuple):
    """The cells that are filled, by what their columns tell. None is a column that is absent."""

    gpu: tuple[str, ...] | None = None
    gpus: tuple[str, ...] | None = None
    sm: tuple[str, ...] = ()
    driver: tuple[str, ...] = ()
    cpu: tuple[str, ...] = ()
    arch: tuple[str, ...] = ()
    os: tuple[str, ...] = ()
    jetpack: tuple[str, ...] = ()
    machines: tuple[str, ...] = ()
    amount: tuple[str, ...] = ()


def cell_doubt(detected: str, constraint: str, fix: str, part: str = "host") -> Problem:
    return warning(CELL_DOUBT, part, detected=detected, constraint=constraint, fix=fix)


def _uncounted(text: str) -> Iterator[tuple[str, bool]]:
    """Each way to read a name with its count, and whether that count is 0."""
    yield text, False
    for match in filter(None, (pattern.fullmatch(text) for pattern in _COUNTED)):
        yield match["name"], match["n"] == "0"


def _gpu(name: str, catalog: Catalog) -> MachineGpu | None:
    """A bare 4090 is a GeForce, but a bare 90 is no capability."""
    if re.fullmatch(r"(?i)[1-5][06][5-9]0( ?(ti|super))*", name):
        return find_gpu(f"RTX {name}", catalog) or find_gpu(f"GTX {name}", catalog)
    return None if name.isdigit() else find_gpu(name, catalog)


def _one_kind(text: str, catalog: Catalog) -> list[MachineGpu] | None:
    for name, is_zero in _uncounted(text):
        if gpu := _gpu(name, catalog):
            return [] if is_zero else [gpu]
    return None


def _listed(text: str, catalog: Catalog) -> list[MachineGpu]:
    if _NONE.fullmatch(text):
        return []
    if _UNKNOWN.fullmatch(text) or len(text) > _LONGEST:
        return [MachineGpu()]
    if text.startswith("gpu:"):
        return gres_gpus(text, catalog)
    if (whole := _one_kind(re.sub(r"^([0-9]+),([0-9])$", r"\1.\2", text), catalog)) is not None:
        return whole
    gpus: list[MachineGpu] = []
    for part in filter(None, map(str.strip, _AND.split(text))):
        found = _one_kind(part, catalog)
        # In `A100, 80GB` the size is no second GPU.
        if not (gpus and re.fullmatch(r"(?i)[0-9]+ ?Gi?B?", part)):
            gpus += [MachineGpu([*_uncounted(part)][-1][0])] if found is None else found
    return gpus or [MachineGpu()]


def names_a_gpu(text: str, catalog: Catalog) -> bool:
    return len(text) < _LONGEST and any(gpu.name for gpu in _one_kind(text, catalog) or ())


def _gpus(row: TableRow, catalog: Catalog) -> list[MachineGpu] | None:
    """None if the row says nothing of them. A number counts GPUs, or under `gpu` is an index."""
    counts = [cell for cell in row.gpus or () if _NUMBER.fullmatch(cell)]
    numbers = [cell for cell in row.gpu or () if cell.isdigit() and len(cell) < 3]
    texts = [cell for cell in (*(row.gpu or ()), *(row.gpus or ())) if cell not in counts + numbers]
    gpus = [gpu for text in texts for gpu in _listed(text, catalog)]
    sms = (find_capability(cell.replace(",", ".")) for cell in row.sm)
    if (sm := next(filter(None, sms), None)) and len(gpus) < 2 and not any(g.gfx for g in gpus):
        return [MachineGpu(gpus[0].name if gpus else None, sm.plain)]
    is_some = any(cell.strip("0.,") for cell in counts or numbers)
    if gpus or is_some:
        return list(dict.fromkeys(gpus)) or [MachineGpu()]
    return [] if texts or counts or numbers else None


def _driver(text: str) -> Driver | None:
    """A spreadsheet may write commas for dots, and 570 as 570.0. NVIDIA's have three digits."""
    number = re.sub(r"(?i)^nvidia[- ](driver-)?|[- ]open$", "", text).replace(",", ".")
    with suppress(ValueError):
        driver = Driver.parse(re.sub(r"^([0-9]+)\.0$", r"\1", number))
        return driver if driver.is_nvidia and driver.branch < 1000 else None
    return None


def _cpu(row: TableRow, catalog: Catalog) -> Cpu | None:
    names = (name for cell in (*row.cpu, *row.arch) for name, _ in _uncounted(cell[:_LONGEST]))
    found = [cpu for name in names if (cpu := find_cpu(name, catalog))]
    return next((cpu for cpu in found if cpu.features is not None), found[0] if found else None)


def _os(row: TableRow, catalog: Catalog) -> str | None:
    """A cell such as `Windows 11 (WSL2)` is read by its last known word. Others are Linux."""
    for word in reversed(re.findall(r"\w+", " ".join(row.os)[:_LONGEST])):
        with suppress(BadValue):
            if (system := read_os(word, catalog)) != "linux":
                return system
    return None


def _is_said(text: str) -> bool:
    return not (_NONE.fullmatch(text) or _UNKNOWN.fullmatch(text))


def _contradictions(row: TableRow, gpus: list[MachineGpu], catalog: Catalog) -> Iterator[Problem]:
    named = _gpus(row._replace(sm=()), catalog)
    sms = [{gpu.capability for gpu in side} for side in (named or (), gpus)]
    counts = [cell for cell in row.gpus or () if _NUMBER.fullmatch(cell)]
    if named is not None and None not in sms[0] and sms[0] != sms[1]:
        detected = "a GPU and a compute capability that disagree"
    elif gpus and counts and not any(cell.strip("0.,") for cell in counts):
        detected = "a GPU of which there are 0"
    else:
        return
    yield cell_doubt(detected, f"it is read as {gpus[0]}", "Correct one of the two cells.")


def row_host(row: TableRow, catalog: Catalog) -> Host:
    gpus, cpu, os = _gpus(row, catalog), _cpu(row, catalog), _os(row, catalog)
    problems = list(_contradictions(row, gpus, catalog)) if gpus else []
    driver = next(filter(None, map(_driver, row.driver)), None)
    jetpack = None
    for text in filter(_is_said, row.jetpack):
        try:
            jetpack = read_jetpack(text, catalog)
        except BadValue as bad:
            problems.append(cell_doubt(f"the JetPack `{text[:40]}`", bad.constraint, bad.fix))
    if gpus is None and not jetpack:
        if driver:
            gpus = [MachineGpu()]
        elif (row.gpu, row.gpus) == (None, None):
            problems.append(gaps.unknown_gpu("no column of GPUs", "Add one, with `none` for none."))
        elif any(row):
            gpus = []
            fix = "Write `none`. A cell that was merged with the one above is saved empty."
            problems.append(cell_doubt("an empty GPU cell", "it is read as no GPU", fix))
        else:
            gpus = [MachineGpu()]
    machine = Machine(
        gpus=None if gpus is None else tuple(gpus),
        driver=driver if any(not gpu.gfx for gpu in gpus or ()) else None,
        cpu_system=cpu and (f"{processor(cpu.system)}-darwin" if os == "macos" else cpu.system),
        cpu_features=cpu.features if cpu and os != "macos" else None,
        os=os,
        jetpack=jetpack,
    )
    if machine.nvidia_gpus and not driver and (said := list(filter(_is_said, row.driver))):
        detected = f"the driver `{said[0][:40]}`"
        fix = "Give nvidia-smi's `Driver Version`, in a cell that is formatted as text."
        problems.append(cell_doubt(detected, "it is no version of NVIDIA's", fix, "driver"))
    if cpu is None and (said := [c for c in row.cpu if _is_said(c) and not c.isdigit()]):
        fix = "Name a model such as `Zen 4`, or the level that `forage-gen detect` prints there."
        detected = f"the CPU `{said[0][:80]}`"
        problems.append(cell_doubt(detected, "it is not in the catalog", fix, "cpu"))
    machine = with_its_gpu(machine, catalog)
    if jetpack and machine.gpus is None:
        machine = replace(machine, gpus=(MachineGpu(),))
    return declared_host(machine, problems, _ASK, catalog)
