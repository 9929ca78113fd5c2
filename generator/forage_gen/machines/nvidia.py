"""Reading `nvidia-smi`: its table, `-L`, `-q`, `--query-gpu` and its errors."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from forage_gen.compat.capability import Capability
from forage_gen.compat.machine import MachineGpu
from forage_gen.machines.gpus import Listing

DRIVER = r"[1-9][0-9]{2}\.[0-9]{1,3}(?:\.[0-9]{1,3})?"
BRANDED = re.compile(r"(NVIDIA|Tesla|GeForce|Quadro|GRID|TITAN) [\w ()./+-]+")

_CAPABILITY = re.compile(r"[1-9][0-9]?\.[0-9]")
_NAME = re.compile(r"[A-Za-z][\w ()./+-]*")
_COLUMN = re.compile(r"[a-z][a-z0-9_.]*( \[.*\])?")
_QUERY = re.compile(r"--query-gpu[= ][\"']?([\w.,]+)")
_WANTED = {"name", "compute_cap", "driver_version"}

CsvRow = dict[str, str]


def _fields(line: str) -> list[str]:
    fields = re.split(r"[,;\t]", line.strip(), maxsplit=1000)
    return [" ".join(field.strip(" \"'").split()) for field in fields]


def _header(line: str) -> list[str] | None:
    """The columns, from the header or from the command as it was typed."""
    typed = _QUERY.search(line)
    columns = [
        re.sub("^gpu_name$", "name", f.lower()) for f in _fields(typed[1] if typed else line)
    ]
    is_header = _WANTED.intersection(columns) and all(map(_COLUMN.fullmatch, filter(None, columns)))
    return columns if is_header else None


def _under(columns: Sequence[str], fields: Sequence[str], is_gpu: Callable[[str], bool]) -> CsvRow:
    """A row under a header, or nothing if the line is something else."""
    row = dict(zip(columns, fields, strict=True)) if len(columns) == len(fields) else {}
    name = row.get("name", "")
    is_row = (
        _CAPABILITY.fullmatch(row.get("compute_cap", ""))
        or re.fullmatch(DRIVER, row.get("driver_version", ""))
        or BRANDED.fullmatch(name)
        or is_gpu(name)
        or any(row.get(column, "").startswith("[") for column in _WANTED)
    )
    return row if is_row else {}


def _by_shape(fields: Sequence[str], is_gpu: Callable[[str], bool]) -> CsvRow:
    """A row without a header. A field counts only if nothing else in the row looks like it."""
    capabilities = [field for field in fields if _CAPABILITY.fullmatch(field)]
    drivers = [field for field in fields if re.fullmatch(DRIVER, field)]
    # Under `nounits`, 250.37 may be watts.
    has_bare_numbers = any(field.isdigit() for field in fields[1:])
    drivers = [d for d in drivers if d.count(".") == 2] or [
        d for d in drivers if not has_bare_numbers and not d.endswith(".00")
    ]
    names = [
        field
        for field in fields
        if _NAME.fullmatch(field)
        and (is_gpu(field) or (BRANDED.fullmatch(field) and (capabilities or drivers)))
    ]
    if not names and not (capabilities and drivers):
        return {}
    found = {"name": names, "compute_cap": capabilities, "driver_version": drivers}
    return {column: values[0] for column, values in found.items() if len(values) == 1}


def _unwrapped(lines: Sequence[str]) -> Iterator[str]:
    """Join a row to the next line where it breaks at a comma or inside a number."""
    held = ""
    for line in lines:
        is_tail = re.fullmatch(r"\s*[0-9.]*(,[^A-Za-z]*)?", line) and not re.match(
            rf"\s*{_CAPABILITY.pattern}\b", line
        )
        if "," in held and (is_tail or (held.rstrip().endswith(",") and line.strip()[0].isdigit())):
            held += line
        else:
            yield held
            held = line
    yield held


def read_csv(
    lines: Sequence[str], is_gpu: Callable[[str], bool]
) -> tuple[list[Listing], list[str]]:
    """The GPUs of each query, and the drivers."""
    listings: list[Listing] = [[]]
    drivers = []
    columns: list[str] = []
    for line in _unwrapped(lines):
        if header := _header(line):
            columns, row = header, {}
        else:
            fields = _fields(line)
            row = _under(columns, fields, is_gpu) or _by_shape(fields, is_gpu)
        if not row:
            if listings[-1]:
                listings.append([])
                columns = header or []
            continue
        name, capability = row.get("name", ""), row.get("compute_cap", "")
        listings[-1].append(
            MachineGpu(
                name if _NAME.fullmatch(name) else None,
                Capability.parse(capability) if _CAPABILITY.fullmatch(capability) else None,
            )
        )
        drivers += re.findall(rf"^{DRIVER}$", row.get("driver_version", ""))
    return [listing for listing in listings if listing], drivers


# The number after NVIDIA-SMI is the tool's own version, which under WSL is not the driver's.
_DRIVER = re.compile(
    rf"(?:(?:driver|kmd)[ _]*version\s*[:>]|NVRM version:.*?\s)\s*({DRIVER})(?![0-9.])",
    re.IGNORECASE,
)
_BANNER = re.compile(r"NVIDIA-SMI\s*([0-9.]+)")
_TABLE_START = re.compile(r"NVIDIA-SMI\s*[0-9]|\|\s*(GPU|Nb\.)\s+Name")
_TABLE_END = re.compile(r"\|\s*((Compute )?[Pp]rocesses|MIG devices):")
_MODE = r"(?:On|Off|N/A|TCC|WDDM|MCDM|ERR!)"
_ROW = re.compile(rf"\s*\|\s*([0-9]+)\\?\.?\s+(?!N/A)([A-Za-z][^|]*?) ?({_MODE})? ?\|")
_COLLECTED = r"GPU models and configuration\s*:\s*"
_LISTED = re.compile(rf"\s*(?:{_COLLECTED})?GPU ([0-9]+): ([A-Za-z].*?)\s*(\(UUID.*|\(U?U?I?)?$")
_ONLY_GPU = re.compile(rf"\s*{_COLLECTED}(.*)")
_LOG_SECTION = re.compile(r"\s*(GPU |<gpu id=\")([0-9A-Fa-f]+:[0-9A-Fa-f]+:[0-9A-Fa-f.]+)")
_PRODUCT = re.compile(r"\s*(?:Product Name\s*:|<product_name>)([^<]*)")
_WINDOWS = re.compile(
    r"TCC/WDDM|\|.*Driver-Model|(Current\s*:|\s)\s*(WDDM|MCDM|TCC)\s*(\||$)"
    r"|^Python platform ?: Windows-"
)
_WSL = re.compile(r"Python platform ?: Linux-\S*-microsoft-standard")
# An early Jetson's nvidia-smi has a number only for itself, which is the driver's too.
_NO_DRIVER = re.compile(rf"NVIDIA-SMI ({DRIVER}) Driver Version: N/A")

_OLD_TOOL = re.compile(r"Field .?compute_cap.? is not a valid field")
_LOST_GPU = re.compile(r"Unable to determine the device handle|GPU is lost")
_BROKEN = re.compile(
    r"NVIDIA-SMI (has failed|couldn.t find)|Failed to initialize NVML|No devices (were )?found"
    r"|Driver/library version mismatch"
)
_NOT_INSTALLED = re.compile(
    r"nvidia-smi\W{0,3} ?(: )?(command not found|not found|No such file|is not recognized)"
    r"|(command not found|Unknown command): nvidia-smi"
)


class SmiError(NamedTuple):
    kind: Literal["old", "lost", "broken", "absent"]
    text: str


class NvidiaOutput(NamedTuple):
    """What nvidia-smi says. Any sign that it worked sets `ran`, even with no GPU to be read."""

    listings: list[Listing]
    drivers: list[str]
    failures: list[SmiError]
    os: Literal["windows", "wsl"] | None
    ran: bool


def _table_lines(lines: Iterable[str]) -> Iterator[str]:
    """With each line that a narrow terminal wrapped in one piece again, and single spaces."""
    held = ""
    for line in lines:
        held += line
        bare = held.strip()
        if not bare.startswith("|") or bare.endswith(("|", "+")) or len(held) > 200:
            yield " ".join(bare.split())
            held = ""
    yield " ".join(held.split())


def _table_rows(lines: Iterable[str]) -> Iterator[tuple[str, str | None]]:
    """Rows that were pasted without their header count if they end as a GPU's do."""
    section = None
    for line in lines:
        if _TABLE_START.search(line):
            section = "gpus"
        elif _TABLE_END.search(line):
            section = "processes"
        elif (row := _ROW.match(line)) and (section == "gpus" or (section is None and row[3])):
            yield row[1], None if row[2].startswith("ERR") else row[2]


def _listed(lines: Iterable[str], is_gpu: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
    """`nvidia-smi -L`, which torch's and vLLM's collect_env repeat with or without the numbers."""
    for line in lines:
        if match := _LISTED.match(line):
            if match[3] or BRANDED.fullmatch(match[2]) or is_gpu(match[2]):
                yield match[1], match[2]
        elif match := _ONLY_GPU.match(line):
            name = match[1].strip()
            if BRANDED.fullmatch(name) or is_gpu(name):
                yield "0", name


def _logged(lines: Iterable[str]) -> Iterator[tuple[str, str | None]]:
    """`nvidia-smi -q`, as text or XML. Other tools print a `Product Name` too."""
    address = None
    for index, line in enumerate(lines):
        if section := _LOG_SECTION.match(line):
            if address:
                yield address, None
            address = section[2]
        elif (product := _PRODUCT.match(line)) and (address or BRANDED.match(product[1].strip())):
            yield address or str(index), product[1].strip() or None
            address = None
    if address:
        yield address, None


def _listings(gpus: Iterable[tuple[str, str | None]]) -> Iterator[Listing]:
    """A number or address that comes again starts another run of the command."""
    listing: dict[str, MachineGpu] = {}
    for key, name in gpus:
        if key in listing:
            yield list(listing.values())
            listing = {}
        listing[key] = MachineGpu(name)
    if listing:
        yield list(listing.values())


def _failures(lines: Sequence[str]) -> Iterator[SmiError]:
    text = " ".join(" ".join(lines).split())
    if match := _OLD_TOOL.search(text):
        yield SmiError("old", match[0])
    if match := _LOST_GPU.search(text):
        yield SmiError("lost", match[0])
    if match := _BROKEN.search(text):
        yield SmiError("broken", next((x.strip() for x in lines if match[0] in x), match[0]))
    if match := _NOT_INSTALLED.search(text):
        yield SmiError("absent", match[0])


def _os(lines: Sequence[str]) -> Literal["windows", "wsl"] | None:
    """Under WSL a Linux nvidia-smi reports a Windows driver, which is numbered as 576.02."""
    for line in lines:
        if _WSL.match(line):
            return "wsl"
        tool, driver = _BANNER.search(line), _DRIVER.search(line)
        if tool and driver and re.fullmatch(r"[4-9]\d\d\.\d\d", driver[1]) and tool[1] != driver[1]:
            return "wsl"
    return "windows" if any(map(_WINDOWS.search, lines)) else None


def read_nvidia(lines: Sequence[str], is_gpu: Callable[[str], bool]) -> NvidiaOutput:
    """`is_gpu` tells a GPU's name from other text, where no layout does."""
    table = list(_table_lines(lines))
    listings, drivers = read_csv(lines, is_gpu)
    for gpus in (_table_rows(table), _listed(lines, is_gpu), _logged(lines)):
        listings += _listings(gpus)
    numbers = (_DRIVER.search(line) or _NO_DRIVER.search(line) for line in table)
    drivers += [match[1] for match in numbers if match]
    ran = bool(listings or drivers) or any(
        _TABLE_START.search(line) or "NVSMI LOG" in line for line in table
    )
    return NvidiaOutput(listings, drivers, list(_failures(lines)), _os(table), ran)
