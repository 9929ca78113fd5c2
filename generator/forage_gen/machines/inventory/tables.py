"""A table of machines, as people type it or save it from a spreadsheet: its rows and columns."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

from forage_gen.base.problems import Location, Problem
from forage_gen.compat.facts import Catalog
from forage_gen.compat.names import find_cpu
from forage_gen.machines.inventory.cells import TableRow, cell_doubt, names_a_gpu, row_host
from forage_gen.machines.inventory.records import (
    HostRecord,
    host_names,
    malformed,
)
from forage_gen.machines.inventory.source import SavedFile, TextLine, is_noise

_MACHINE = "(host|node|machine|server|computer|workstation|instance)"
_GPU = "(gpu|accelerator|graphics|(graphics |video )?card)"
_AMOUNT = "(count|qty|quantity|number|num|no|#)"
_KIND = "( ?(model|type|name|product|generation|family))*"
# What a column may be called. Under `hosts` and `gpus` a number is how many. Beside `host`,
# `machine` is a model.
_COLUMNS = {
    "host": f"host|fqdn|{_MACHINE}( ?names?| ?list| id)",
    "hosts": f"{_MACHINE}s",
    "machine": _MACHINE,
    "name": "name",
    "machines": f"{_AMOUNT}( of)? ?{_MACHINE}s|{_MACHINE} ?{_AMOUNT}",
    "amount": "count|qty|quantity",
    "gpus": f"({_AMOUNT}|n)( of)? ?{_GPU}s?|{_GPU}s? ?{_AMOUNT}|{_GPU}s( per {_MACHINE})?",
    "gpu": f"(nvidia |amd )?{_GPU}{_KIND}s?( ?[0-9])?|gres|(gpu )?gfx( target)?",
    "sm": "compute ?cap(ability)?|(cuda )?capability|cc|sm|gpu arch(itecture)?",
    "driver": "(nvidia |gpu |cuda )*drivers?( ?ver(sion)?)?",
    "cpu": f"(cpu|processor)s?{_KIND}|cpu (level|isa|(micro)?arch(itecture)?)|isa|microarch\\w*",
    "arch": "arch(itecture)?",
    "os": "os|operating system",
    "jetpack": "jetpack|l4t",
}
_COLUMN = re.compile("|".join(f"(?P<{name}>{said})" for name, said in _COLUMNS.items()))
_ALIGNED = "  "
_SEPARATORS = ("\t", ";", "|", ",", _ALIGNED, " ")
_MOST_LINES_IN_A_ROW = 50
_LONGEST_HEADER = 4000
_COUNT = re.compile(r"x?([0-9]{1,9}|[1-9][0-9]{0,2}[ ,.'][0-9]{3})([.,]00?)? ?x?")
_TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|sum)\b[^0-9-]*$")
# What a host's name looks like, and none of nvidia-smi's fields.
_HOST = re.compile(
    r"(?!(P[0-9]+|(En|Dis)abled|Default|Exclusive\w+|Active|Yes|No|None)$|(GPU|MIG)-)"
    r"[^\W\d][\w.\[\]-]*|([0-9]+\.){3}[0-9]+"
)
_DIGITS = "Write it in digits alone."
_OF_GPUS = "If it counts GPUs, call its column `gpu count`; if machines, `machine count`."
_WRITE = "Start it with a header such as `host,gpu,driver,cpu`, and give each machine a row."


class TableHeader(NamedTuple):
    """`starts` has the offset of each column, for cells that spaces align."""

    separator: str
    columns: tuple[str | None, ...]
    starts: tuple[int, ...]


@lru_cache(maxsize=1024)
def _column(cell: str) -> str | None:
    words = " ".join(re.sub(r"\(.*?\)|\[.*?\]|[^\w#]|_", " ", cell[:60].lower()).split())
    match = _COLUMN.fullmatch(words)
    # After a host's prefix, `gpu: name` is no heading.
    return match.lastgroup if match and ": " not in cell else None


def _cells(text: str, separator: str) -> list[str]:
    if separator == _ALIGNED:
        return re.split(r"\s{2,}", text.strip())
    # A spreadsheet that expects another separator puts the whole row in one cell.
    if whole := re.fullmatch(r'"((?:[^"]|"")*+)"[,;]*', text.strip()):
        text = whole[1].replace('""', '"')
    text = text.strip() if separator in " |" else text
    quote = "'" if text.startswith("'") and text.endswith("'") else '"'
    try:
        cells = next(
            csv.reader([text], delimiter=separator, quotechar=quote, skipinitialspace=True)
        )
    except csv.Error:
        return [text]
    # Spreadsheets guard text as ="570.10" or '570.10, and Markdown makes it bold.
    return [" ".join(cell.strip(" \t=\"'*").split()) for cell in cells]


def _is_of_machines(found: set[str | None], text: str, separator: str) -> bool:
    """The rows under nvidia-smi's own headers are the GPUs of one machine."""
    if separator == " " and (None in found or re.search("[:,;]", text)):
        return False
    if found & {"host", "hosts", "machine", "cpu"}:
        return bool(found & {"gpu", "gpus", "sm", "driver"}) or (
            "cpu" in found and len(found - {None, "arch", "os"}) > 1
        )
    if not found & {"gpu", "gpus"} or "gpu_name" in text:
        return False
    return bool(
        found & {"driver", "machines", "amount"} or ("name" in found and separator.strip(" "))
    )


def table_header(text: str, is_first: bool = False) -> TableHeader | None:
    """A table of one column is known only by its first line."""
    if is_first and text.strip(' "').lower() in ("gpu", "gpus", "gpu model"):
        return TableHeader("\t", ("gpu",), (0,))
    for separator in (
        mark for mark in _SEPARATORS if mark in text.strip() and len(text) < _LONGEST_HEADER
    ):
        cells = _cells(text, separator)
        if _is_of_machines(set(map(_column, cells)), text, separator):
            starts = tuple(cell.start() for cell in re.finditer(r"\S+( \S+)*", text))
            return TableHeader(separator, _columns(cells), starts)
    return None


def _columns(cells: Sequence[str]) -> tuple[str | None, ...]:
    """Some headings get their meaning from the others."""
    columns = list(map(_column, cells))
    found = set(columns)
    has_hosts = bool(found & {"host", "machine"})
    # `name` is the GPU's where nvidia-smi's rows were given a column of hosts.
    is_query = has_hosts and found & {"sm", "driver"} and not found & {"gpu", "gpus"}
    meanings = {
        "name": "gpu" if is_query else None if has_hosts else "host",
        "machine": None if "host" in found else "host",
    }
    return tuple(meanings.get(column or "", column) for column in columns)


def _fitted(text: str, header: TableHeader) -> list[str | None] | None:
    """A row's cells, one for each column, or None if they cannot be matched to the columns."""
    separator, columns, starts = header
    cells: list[str | None] = [*_cells(text, separator)]
    if len(cells) == len(columns):
        return cells
    if separator == _ALIGNED:
        placed = {cell.start(): cell[0] for cell in re.finditer(r"\S+( \S+)*", text)}
        if placed.keys() <= set(starts):
            return [placed.get(start) for start in starts]
    if separator in (" ", _ALIGNED):
        words = text.split(None, len(columns) - 1)
        return [*words] if len(words) == len(columns) else None
    return None if any(cells[len(columns) :]) else [*cells, *[None] * len(columns)][: len(columns)]


def _whole_rows(lines: Iterable[TextLine]) -> Iterator[TextLine]:
    """A quoted cell may go on over several lines, each of which is an item of a list."""
    held: list[TextLine] = []
    for line in lines:
        held.append(line)
        text = ", ".join(part.text for part in held)
        is_open = text.count('"') % 2 and re.search(r'(^|[,;\t]) *"[^,;\t"]', text)
        if not is_open:
            yield held[0]._replace(text=text)
            held = []
        elif len(held) == _MOST_LINES_IN_A_ROW:
            yield from held
            held = []
    yield from held


def _size(row: TableRow, names: Sequence[str], place: Location) -> Iterator[int | Problem]:
    """How many machines the row stands for, after any doubt about that."""
    stated = next(iter(row.machines or row.amount), str(len(names) or 1))
    match = _COUNT.fullmatch(stated)
    size = int(re.sub("[^0-9]", "", match[1])) if match else None
    if size is None:
        yield malformed(f"the count `{stated[:40]}`", "it must be a whole number", _DIGITS, place)
    elif len(names) > 1 and size != len(names):
        detected = f"{len(names)} hosts with the count {stated}"
        yield malformed(detected, "the count is that of the machines", _OF_GPUS, place)
    else:
        if not row.machines and size > len(names) == 1 and names[0][-1].isdigit():
            detected = "a count beside one host's name"
            yield cell_doubt(detected, "it is read as that of machines", _OF_GPUS).at(place)
        yield size


def _row(cells: Sequence[str | None], header: TableHeader) -> tuple[list[str], TableRow]:
    """The row's hosts, and its other cells by what they tell."""
    found: dict[str, list[str]] = {name: [] for name in header.columns if name}
    for name, cell in zip(header.columns, cells, strict=True):
        if name and cell:
            found[name].append(cell)
    hosts = found.pop("host", [])
    for cell in found.pop("hosts", ()):
        (found.setdefault("machines", []) if _COUNT.fullmatch(cell) else hosts).append(cell)
    return hosts[:1], TableRow(**{name: tuple(values) for name, values in found.items()})


def _is_host(cells: Sequence[str], catalog: Catalog) -> bool:
    """A machine may be called `total`. A total may add up GPUs, but has no CPU."""
    return any(not cell[0].isdigit() and find_cpu(cell, catalog) for cell in cells[1:])


def read_table(
    lines: Iterable[TextLine], file: SavedFile, catalog: Catalog
) -> Iterator[HostRecord | Problem]:
    """Titles, rules, totals and comments are passed over. A later header starts another table."""
    header, host = None, cache(partial(row_host, catalog=catalog))
    for index, (number, text, is_comment) in enumerate(_whole_rows(lines)):
        if found := table_header(text, is_first=index == 0):
            header = found
            continue
        if header is None or is_comment or is_noise(text):
            continue
        place, cells = file.at(number), _fitted(text, header)
        filled = [cell for cell in _cells(text, header.separator) if cell]
        is_title = len(filled) == 1 and " " in filled[0] and not names_a_gpu(filled[0], catalog)
        if not filled or is_title:
            continue
        if _TOTAL.match(filled[0]) and not _is_host(filled, catalog):
            continue
        if cells is None:
            constraint = f"its cells do not match the header's {len(header.columns)} columns"
            fix = "Quote a cell that holds the separator, or save the table as CSV."
            yield malformed(f"`{text[:80]}`", constraint, fix, place)
            continue
        hosts, row = _row(cells, header)
        names = host_names(hosts[0], place) if hosts else ()
        if {"host", "hosts"} & {*header.columns} and not (names or row.machines or row.amount):
            if any(row):
                fix = "Name the host in each row, and list all its GPUs in one cell."
                yield malformed(f"`{text[:80]}`", "it has no host", fix, place)
            continue
        for size in _size(row, names, place):
            if isinstance(size, Problem):
                yield size
            elif size:
                machine = host(row._replace(machines=(), amount=()))
                yield HostRecord(names, size, machine, place)


def lacks_header(lines: Sequence[TextLine], file: SavedFile, catalog: Catalog) -> Problem | None:
    """Rows of machines, which the reader of nvidia-smi's rows would take for one's GPUs."""
    hosts: dict[int, set[str]] = {}
    is_gpu = cache(partial(names_a_gpu, catalog=catalog))
    for number, text, _ in lines:
        separator = next((mark for mark in "\t;|," if mark in text), None)
        cells = _cells(text[:_LONGEST_HEADER], separator) if separator else []
        if not any(map(is_gpu, cells)):
            continue
        others = {at: cell for at, cell in enumerate(cells) if cell and not is_gpu(cell)}
        for at, cell in others.items():
            hosts.setdefault(at, set()).update([cell] if _HOST.fullmatch(cell) else ())
            is_cpu = not cell[0].isdigit() and find_cpu(cell, catalog)
            if len(hosts[at]) > 1 or is_cpu or (at == 0 and _column(cell) in ("gpu", "gpus")):
                constraint = "no header says what its columns are"
                return malformed("a table of machines", constraint, _WRITE, file.at(number))
    return None
