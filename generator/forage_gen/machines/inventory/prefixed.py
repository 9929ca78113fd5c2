"""Many hosts' output in one text: from pdsh and clush, and gathered by `clush -b` or dshbak."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import Machine, MachineGpu
from forage_gen.machines import gaps
from forage_gen.machines.inventory.records import (
    HOST_LIST,
    MAX_MACHINES,
    HostRecord,
    host_names,
    too_many,
)
from forage_gen.machines.inventory.source import SavedFile, TextLine, is_noise
from forage_gen.machines.reading import Host, Output, output_of, plain_line, saved_host

# `grep` leaves no space after a file's name, and `srun -l` pads its tasks' numbers.
_PREFIX = re.compile(rf"({HOST_LIST}| +[0-9]+):(?: |$|(?<=\.txt:)|(?<=\.log:)|(?<=\.out:))")
_OWN_MESSAGE = re.compile(
    rf"(?:pdsh@\S+|clush|srun|-?[a-z]*sh|Warning):(?: ({HOST_LIST})(?: \([0-9]+\))?: "
    r"(?:ssh exited|exited with|command timeout))?"
)
_RULE = re.compile(r"-{15,16}\s*")
_GATHERED = re.compile(rf"({HOST_LIST})(?: \([0-9]+\))?\s*")
_ANSIBLE = re.compile(rf"({HOST_LIST}) \| (?:(?:CHANGED|SUCCESS|FAILED) \| rc=|UNREACHABLE!)")
# Lines that differ between alike hosts and tell nothing, so that each kind is parsed once.
_VARYING = re.compile(r"(?i)\s*(cpu(\(s\))?( scaling)? mhz|bogomips|uuid|asic_serial|bdf)\b")
_FLAGS = re.compile(r":\s*(fpu|fp asimd) ")
_MORE_FLAGS = re.compile(r"[a-z0-9_ ]+")
_MANY_HOSTS = 100
_UUID = re.compile(r"GPU-[0-9a-f-]{36}")


def shows_hardware(output: Output) -> bool:
    nvidia, cpu = output.nvidia, output.cpu
    return any((nvidia.listings, nvidia.drivers, output.rocm.listings, cpu.flags, *output.tegra))


def _headed(lines: Iterable[TextLine]) -> Iterator[tuple[str | None, TextLine]]:
    """Each line with the hosts of the heading above it. A heading is a line without text."""
    hosts = None
    held: list[TextLine] = []
    for line in lines:
        if match := _ANSIBLE.match(line.text):
            held.append(line)
        elif len(held) == 2 and _RULE.fullmatch(line.text):
            match = _GATHERED.fullmatch(held[1].text)
        elif _RULE.fullmatch(line.text) or (len(held) == 1 and _GATHERED.fullmatch(line.text)):
            held.append(line)
            continue
        held = []
        hosts = match[1] if match else hosts
        yield hosts, line._replace(text="") if match else line


def _attributed(lines: Iterable[TextLine]) -> Iterator[tuple[str | None, TextLine]]:
    """Each line with its hosts, if it has any, and without their prefix."""
    with_flags = None
    for hosts, line in _headed(lines):
        if with_flags and _MORE_FLAGS.fullmatch(line.text):
            yield with_flags, line
            continue
        with_flags = None
        if own := _OWN_MESSAGE.match(line.text):
            if own[1] or hosts:
                yield own[1] or hosts, line._replace(text="") if own[1] else line
        elif hosts is None and (prefix := _PREFIX.match(line.text)):
            # A terminal that wraps a list of flags leaves its other lines without a prefix.
            with_flags = prefix[1].strip() if _FLAGS.search(line.text) else None
            yield prefix[1].strip(), TextLine(line.number, line.text[prefix.end() :])
        elif not (hosts and is_noise(line.text)):
            yield hosts, line


def is_prefixed(lines: Sequence[TextLine], catalog: Catalog) -> bool:
    """`Flags:` looks like a host too, so what follows a prefix must itself show hardware.

    A single such prefix counts only if the other lines show none.
    """
    by_host: dict[str | None, list[TextLine]] = {}
    for hosts, line in _attributed(lines):
        by_host.setdefault(hosts, []).append(line)
    others = by_host.pop(None, [])
    # With so many hosts in turn, the first lines of each may show nothing yet.
    if len(by_host) >= _MANY_HOSTS and len(others) < len(lines) / 10:
        return True

    def shows(own: Iterable[TextLine]) -> bool:
        return shows_hardware(output_of(_texts(line.text for line in own), None, catalog))

    showing = list(islice(filter(shows, by_host.values()), 2))
    if len(showing) != 1:
        return bool(showing)
    taken = {line.number for line in showing[0]}
    return not shows(line for line in lines if line.number not in taken)


def _texts(lines: Iterable[str]) -> list[str]:
    return [text for text in map(plain_line, lines) if text.strip()]


def _host(lines: Sequence[str], catalog: Catalog) -> Host:
    output = output_of(_texts(lines), None, catalog)
    if output.is_understood:
        return saved_host([output], catalog)
    fix = f"Check that it answers, and run `{gaps.ASK_BOTH}` there."
    silent = gaps.unknown_gpu("no output that shows its hardware", fix, "the machine is unknown")
    return Host(Machine(gpus=(MachineGpu(),)), (silent,))


def read_prefixed(
    lines: Iterable[TextLine], others: list[TextLine], file: SavedFile, catalog: Catalog
) -> Iterator[HostRecord]:
    """The hosts' machines. Lines that are no host's are left in `others`."""
    texts: dict[str, list[str]] = {}
    starts: dict[str, int] = {}
    shared: dict[str, str] = {}
    for hosts, line in _attributed(lines):
        if hosts is None:
            others.append(line)
            continue
        if hosts not in texts:
            texts[hosts], starts[hosts] = [], line.number
            if len(texts) > MAX_MACHINES:
                raise too_many(file.at(line.number))
        if line.text and not _VARYING.match(line.text):
            text = _UUID.sub("GPU-0", line.text)
            texts[hosts].append(shared.setdefault(text, text))
    # `clush -bL` and clush's own messages name one host in several lists.
    lists: dict[str, list[str]] = {}
    for hosts in texts:
        for name in host_names(hosts, file.at(starts[hosts])):
            lists.setdefault(name, []).append(hosts)
        if len(lists) > MAX_MACHINES:
            raise too_many(file.at(starts[hosts]))
    host = cache(lambda own: _host(own, catalog))
    for name, own in lists.items():
        found = host(tuple(text for hosts in own for text in texts[hosts]))
        yield HostRecord((name,), 1, found, file.at(starts[own[0]]), is_measured=True)
