"""Slurm's nodes, from `sinfo`, `scontrol show node` and the node lines of slurm.conf."""

import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache, partial

from forage_gen.base.problems import Problem
from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import Machine, MachineGpu
from forage_gen.compat.names import Cpu, find_cpu, find_gpu, find_isa
from forage_gen.machines import gaps
from forage_gen.machines.gaps import ASK_BOTH, ASK_SLURM
from forage_gen.machines.inventory.records import (
    HOST_LIST,
    MAX_MACHINES,
    HostRecord,
    declared_host,
    host_names,
    malformed,
    too_many,
)
from forage_gen.machines.inventory.source import SavedFile, TextLine, is_noise
from forage_gen.machines.reading import Host

_ASK = f"Add the output of `pdsh -w NODES '{ASK_BOTH}'`, or give it beside `from`."
_NOTHING = ("", "(null)", "N/A", "n/a")
# NAME[:TYPE][:no_consume]:COUNT, and then the sockets in brackets.
_GPU = re.compile(r"gpu(?::([^:]+?))??(?::no_consume)?:([0-9]+)")
_MIG_PROFILE = re.compile(r"([0-9]c\.)?[0-9]g\.[0-9]+gb.*")
_FREE_TEXT = re.compile(r'#.*|(?<!\S)(?:Reason|Comment|Extra)=(?:"[^"]*"|.*)')
_PAIR = re.compile(r"(?i)(?<!\S)(NodeName|Arch|Gres|(?:Available|Active)?Features?)=(\S*)")
_NODE_LINE = re.compile(r"(?i)\s*NodeName=")
_HEADER = re.compile(r"\s*[A-Z][A-Z_:/() \t|;,]*")
_NAME_COLUMNS = ("NODELIST", "HOSTNAMES")


def _words(features: str) -> list[str]:
    """Sites write a feature as `zen4`, or with a key, as in `CPU_GEN:zen4`."""
    return [re.split("[:=]", word)[-1] for word in features.split(",")[:200] if word]


def _cpu(features: str, arch: str, catalog: Catalog) -> Cpu | None:
    """Levels add up. Several models on one node leave only what they share."""
    found = {word: cpu for word in (*_words(features), arch) if (cpu := find_cpu(word, catalog))}
    systems = {cpu.system for cpu in found.values()}
    if len(systems) != 1:
        return find_cpu(arch, catalog)
    known = {word: cpu.features for word, cpu in found.items() if cpu.features is not None}
    models = [flags for word, flags in known.items() if not find_isa(word, catalog)]
    if models:
        return Cpu(systems.pop(), frozenset.intersection(*models))
    return Cpu(systems.pop(), frozenset[str]().union(*known.values()) if known else None)


def gres_gpus(gres: str, catalog: Catalog) -> list[MachineGpu]:
    """A type without a count may be cut off, and `a10` may be an `a100`, so it is unknown."""
    gpus, parts = list[MachineGpu](), list[MachineGpu]()
    for item in re.sub(r"\([^()]*\)?", "", gres).split(",")[:100]:
        match = _GPU.fullmatch(item)
        if match and _MIG_PROFILE.fullmatch(match[1] or ""):
            parts = [MachineGpu()]
        elif match and match[2].strip("0"):
            known = match[1] and not match[1].isdigit() and find_gpu(match[1], catalog)
            gpus.append(known or MachineGpu(match[1]))
        elif not match and item.partition(":")[0] == "gpu":
            gpus.append(MachineGpu())
    return list(dict.fromkeys(gpus or parts))


def _host(catalog: Catalog, gres: str | None, features: str, arch: str) -> Host:
    gpus = [MachineGpu()] if gres is None else gres_gpus(gres, catalog)
    words = (word for word in _words(features) if not word.isdigit())
    hinted = list(filter(None, (find_gpu(word, catalog) for word in words)))
    # Where GRES does not name the GPU, a feature may.
    if len({gpu[1:] for gpu in hinted}) == 1 and not any(any(gpu[1:]) for gpu in gpus):
        gpus = hinted[:1] if gpus else [MachineGpu()]
    problems = []
    if gpus == [MachineGpu()]:
        detected = "no GRES column" if gres is None else "no type of GPU in its GRES"
        problems.append(
            gaps.unknown_gpu(detected, f"Save `{ASK_SLURM}`." if gres is None else _ASK)
        )
    system, flags = _cpu(features, arch, catalog) or (None, None)
    machine = Machine(gpus=tuple(gpus), cpu_system=system, cpu_features=flags)
    return declared_host(machine, problems, _ASK, catalog)


def is_node_list(line: str) -> bool:
    return bool(_NODE_LINE.match(line))


def read_node_list(
    lines: Iterable[TextLine], file: SavedFile, catalog: Catalog
) -> Iterator[HostRecord]:
    """A node without `Gres` has no GPU, unless none has that key: then it was filtered out."""
    nodes: list[tuple[int, dict[str, str]]] = []
    defaults: dict[str, str] = {}
    node: dict[str, str] = {}
    for number, text, is_comment in lines:
        pairs = [] if is_comment else _PAIR.findall(_FREE_TEXT.sub("", text))
        for key, value in ((key.lower(), value.strip('"')) for key, value in pairs):
            if key == "nodename":
                node = defaults if value.upper() == "DEFAULT" else dict(defaults)
                nodes += [] if node is defaults else [(number, node)]
                if len(nodes) > MAX_MACHINES:
                    raise too_many(file.at(number))
            node[key] = sys.intern(value)
    absent = "" if any("gres" in node for _, node in nodes) else None
    host = cache(partial(_host, catalog))
    for number, node in nodes:
        names = host_names(node["nodename"], file.at(number))
        keys = ("activefeatures", "availablefeatures", "features", "feature")
        features = next((node[key] for key in keys if node.get(key, "") not in _NOTHING), "")
        found = host(node.get("gres", absent), features, node.get("arch", ""))
        yield HostRecord(names, len(names), found, file.at(number))


def is_sinfo_header(line: str) -> bool:
    """A spreadsheet's headings may be in capitals too, but Slurm has none for GPUs or drivers."""
    has_nodes = _HEADER.fullmatch(line) and any(name in line for name in _NAME_COLUMNS)
    return bool(has_nodes) and not re.search(r"GPU|DRIVER|\bCPU\b", line)


def read_sinfo(
    lines: Iterable[TextLine], file: SavedFile, catalog: Catalog
) -> Iterator[HostRecord | Problem]:
    columns: list[str] = []
    separator = None
    host = cache(partial(_host, catalog))
    for number, text, is_comment in lines:
        if is_sinfo_header(text):
            separator = next((mark for mark in "|;\t," if mark in text), None)
            columns = [name.strip() for name in text.split(separator)]
            continue
        if not columns or is_comment or is_noise(text) or text.startswith("CLUSTER: "):
            continue
        most = len(columns) - 1 if columns[-1] in ("REASON", "COMMENT") else -1
        cells = [cell.strip() for cell in text.split(separator, most)]
        row = dict(zip(columns, cells, strict=False))
        # A partition without nodes leaves their list empty.
        if row.get("NODES") == "0":
            continue
        listed = next(filter(None, map(row.get, _NAME_COLUMNS)), "")
        if len(cells) != len(columns) or not re.fullmatch(HOST_LIST, listed):
            constraint = f"it must have a whole list of nodes, and {len(columns)} fields in all"
            yield malformed(f"`{text[:80]}`", constraint, f"Save `{ASK_SLURM}`.", file.at(number))
            continue
        names = host_names(listed, file.at(number))
        features = (row.get(column, "") for column in ("ACTIVE_FEATURES", "AVAIL_FEATURES"))
        found = host(row.get("GRES"), next((f for f in features if f not in _NOTHING), ""), "")
        yield HostRecord(names, len(names), found, file.at(number))
