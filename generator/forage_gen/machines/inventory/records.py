"""What every inventory's reader yields, and the host lists in which they name machines."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

from forage_gen.base.files import too_large
from forage_gen.base.problems import InputError, Location, Problem, error
from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import Machine
from forage_gen.compat.names import gpu_suggestion
from forage_gen.machines import gaps
from forage_gen.machines.describing import level_features
from forage_gen.machines.reading import Host

MAX_MACHINES = 100_000
MAX_KINDS = 2_000
CELL_DOUBT = "inventory-cell"

HOST_LIST = r"[A-Za-z0-9](?:[\w.,@-]++|\[[0-9,/-]+\])*+"
_LONGEST_NAME = 253
_RANGE = re.compile(r"([0-9]{1,18})(?:-([0-9]{1,18})(?:/([1-9][0-9]{0,8}))?)?")

LabelValues = Mapping[str, str]


class NodeFacts(NamedTuple):
    """What an affinity can match of a Kubernetes node. `labels` are those that tell hardware."""

    name: str
    hostname: str | None
    labels: LabelValues


class HostRecord(NamedTuple):
    """`size` alike machines as one place lists them. They may have fewer `names`, or none.

    What `is_measured` came from the machine itself, and outranks what a person declared.
    """

    names: tuple[str, ...]
    size: int
    host: Host
    place: Location
    is_measured: bool = False
    node: NodeFacts | None = None


def malformed(detected: str, constraint: str, fix: str, place: Location) -> Problem:
    return error(
        "inventory-malformed", "host", detected=detected, constraint=constraint, fix=fix
    ).at(place)


def too_many(place: Location) -> InputError:
    fix = "List each kind of machine once under `fleet`, with its `count`."
    return too_large(f"more than {MAX_MACHINES:,} machines", place, fix)


def _numbers(text: str) -> Iterator[str]:
    for part in text.split(","):
        match = _RANGE.fullmatch(part.strip())
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise ValueError(part)
        numbers = range(int(match[1]), int(match[2] or match[1]) + 1, int(match[3] or 1))
        yield from (str(number).zfill(len(match[1])) for number in numbers)


def host_names(text: str, place: Location) -> tuple[str, ...]:
    """The names in a list such as `gpu[01-04,07],login`. Raises InputError."""
    names: list[str] = []
    try:
        for item in filter(None, map(str.strip, re.findall(r"(?:\[[^][]*\]|[^,])++", text))):
            parts = re.split(r"\[([0-9, /-]+)\]", item)
            literal = "".join(parts[::2])
            if re.search(r"\[[0-9, /-]*$", item) or len(literal) > _LONGEST_NAME or len(parts) > 17:
                raise ValueError(item)
            choices: list[list[str]] = []
            for index, part in enumerate(parts):
                values = _numbers(part) if index % 2 else [part]
                choices.append(list(islice(values, MAX_MACHINES + 1)))
            if len(names) + math.prod(map(len, choices)) > MAX_MACHINES:
                raise too_many(place)
            names += map("".join, product(*choices))
    except ValueError:
        constraint = "it is no list of hosts, or is cut off"
        fix = "Write names with commas between them, and ranges as in `gpu[01-04,07]`."
        raise InputError([malformed(f"`{text[:80]}`", constraint, fix, place)]) from None
    return tuple(dict.fromkeys(names))


def declared_host(machine: Machine, problems: list[Problem], ask: str, catalog: Catalog) -> Host:
    """A machine with a problem for each unknown part that has none yet. `ask` would tell them."""
    if machine.cpu_features is not None:
        features = level_features(machine.cpu_system, machine.cpu_features, catalog)
        machine = replace(machine, cpu_features=features)
    found, covered = list(problems), {problem.component for problem in problems}
    if "gpu" not in covered:
        for gpu in machine.unknown_gpus:
            detected = f"the GPU `{gpu.name}`" if gpu.name else "a GPU without a name"
            meant = gpu_suggestion(gpu.name, catalog) if gpu.name else None
            why = "it is not in the catalog" if gpu.name else "its architecture is unknown"
            found.append(gaps.unknown_gpu(detected, f"{meant or ''} {ask}".lstrip(), why))
    if "driver" not in covered and machine.nvidia_gpus and not (machine.driver or machine.jetpack):
        found.append(replace(gaps.driver_not_shown(), suggestion=ask))
    if "cpu" not in covered and machine.cpu_features is None and machine.os != "macos":
        found.append(gaps.unknown_cpu("no CPU level", "its best build is unknown", ask))
    return Host(machine, tuple(found))
