"""Telling a file's format, and reading it with that format's reader."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice

from forage_gen.base.problems import Problem
from forage_gen.catalog.node_labels import load_node_labels
from forage_gen.compat.facts import Catalog
from forage_gen.machines import gaps
from forage_gen.machines.inventory import slurm, tables
from forage_gen.machines.inventory.kubernetes import ClusterNode, read_nodes
from forage_gen.machines.inventory.labels import hardware_of, node_host
from forage_gen.machines.inventory.prefixed import is_prefixed, read_prefixed, shows_hardware
from forage_gen.machines.inventory.records import (
    HostRecord,
    NodeFacts,
    malformed,
)
from forage_gen.machines.inventory.source import SavedFile, TextLine
from forage_gen.machines.reading import Output, output_of, plain_lines

# How many lines decide a file's format, and how many of them may stand above a table's header.
_SAMPLE_LINES = 20_000
_TITLE_LINES = 100
_OTHER_JSON = re.compile(r'\s*[\[{\s]*\{\s*"(?!lscpu"|gpu"\s*:\s*[0-9]+\s*,\s*"asic|gpu_data")')

Found = HostRecord | Output | Problem


def _from_nodes(nodes: Iterable[ClusterNode], file: SavedFile, catalog: Catalog) -> Iterator[Found]:
    known = cache(lambda hardware: (node_host(hardware, catalog), dict(hardware[0])))
    for name, line, labels, capacity in nodes:
        host, telling = known(hardware_of(labels, capacity))
        hostname = labels.get(load_node_labels().hostname)
        node = NodeFacts(name, hostname if isinstance(hostname, str) else None, telling)
        yield HostRecord((name,), 1, host, file.at(line), is_measured=True, node=node)


def _from_listing(
    sample: Sequence[TextLine], lines: Iterable[TextLine], file: SavedFile, catalog: Catalog
) -> Iterable[Found] | None:
    if any(slurm.is_node_list(line.text) for line in sample):
        return slurm.read_node_list(lines, file, catalog)
    if any(slurm.is_sinfo_header(line.text) for line in sample[:_TITLE_LINES]):
        return slurm.read_sinfo(lines, file, catalog)
    return tables.read_table(lines, file, catalog) if _is_table(sample) else None


def _is_table(lines: Sequence[TextLine]) -> bool:
    return any(tables.table_header(x.text, at == 0) for at, x in enumerate(lines[:_TITLE_LINES]))


def _from_lines(file: SavedFile, catalog: Catalog) -> Iterator[Found]:
    rest = file.lines()
    sample = list(islice(rest, _SAMPLE_LINES))
    lines: Iterable[TextLine] = chain(sample, rest)
    if has_prefixes := not _is_table(sample) and is_prefixed(sample, catalog):
        others: list[TextLine] = []
        yield from read_prefixed(lines, others, file, catalog)
        sample, lines = others[:_SAMPLE_LINES], others
    if (listing := _from_listing(sample, lines, file, catalog)) is not None:
        yield from listing
    elif has_prefixes:
        if shows_hardware(output_of([line.text for line in sample], None, catalog)):
            fix = "Save it again without wrapping lines, and each host's output with its name."
            yield malformed("output without a host's name", "the rest has names", fix, file.at())
    else:
        file.check_is_small()
        if problem := tables.lacks_header(sample, file, catalog):
            yield problem
        else:
            yield output_of(plain_lines(file.head), file.at(), catalog)


def read_file(file: SavedFile, catalog: Catalog) -> Iterable[Found]:
    if file.is_zip:
        return [
            malformed("a workbook or an archive", "only text is read", "Save it as CSV.", file.at())
        ]
    if (nodes := read_nodes(file)) is not None:
        return _from_nodes(nodes, file, catalog)
    # The names in any other JSON could pass for the GPUs of one machine.
    if _OTHER_JSON.match(file.head) and "target_graphics_version" not in file.head:
        return [gaps.not_understood().at(file.at())]
    return _from_lines(file, catalog)
