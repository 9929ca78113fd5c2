"""`forage-gen detect`, and how `select` too gets and shows a machine."""

import platform
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from forage_gen.base.problems import InputError, error, errors
from forage_gen.catalog import load_catalog
from forage_gen.cli.options import AsJson, CatalogFile
from forage_gen.cli.output import (
    MALFORMED,
    one_line,
    report,
    reporting,
    say,
    say_json,
    verdict_json,
)
from forage_gen.compat.facts import Catalog
from forage_gen.compat.jetsons import jetpack_of
from forage_gen.compat.machine import Machine, MachineGpu, best_isa
from forage_gen.compat.targets import toolkits_for
from forage_gen.machines.describing import UNKNOWN, fleet_entry, flow, host_json, newest_cuda
from forage_gen.machines.gaps import FORMATS, named
from forage_gen.machines.inventory.grouping import Group, Inventory, group_names, read_inventory
from forage_gen.machines.local import local_host
from forage_gen.machines.reading import Host

SavedOutput = Annotated[
    list[Path] | None,
    typer.Option(
        "--from",
        metavar="FILE",
        help=f"An inventory, or saved output of {FORMATS}. It repeats, and - is stdin.",
        readable=False,
        allow_dash=True,
    ),
]


def only_host(found: Inventory, catalog: Catalog) -> Host:
    """The one kind of machine in the files. Raises InputError if they have several."""
    if len(found.groups) == 1:
        return Host(found.groups[0].machine, tuple(found.problems), found.groups[0].cpu_model)
    names = group_names("", found.groups, catalog)
    kinds = named([name.removeprefix("-") for name in names])
    several = error(
        "host-several",
        "host",
        detected=f"{len(names)} kinds of machine ({kinds})",
        constraint="this command is about one",
        fix="Give one machine's output. For all, name the file as `from` in an entry of `fleet`, "
        "and `forage-gen list` shows the build of each.",
    )
    raise InputError(errors(found.problems) or [several])


def host_of(files: Sequence[Path] | None, catalog: Catalog) -> Host:
    return only_host(read_inventory(files, catalog), catalog) if files else local_host(catalog)


def _gpu(gpu: MachineGpu, count: int, catalog: Catalog) -> str:
    target = str(gpu.capability or gpu.gfx or UNKNOWN)
    able = toolkits_for(gpu.capability, catalog)
    if able and max(able).major < max(catalog.toolkits).major:
        target += f", which ends with CUDA {max(able)}"
    text = f"{gpu.name} ({target})" if gpu.name else target
    return f"{count} x {text}" if count > 1 else text


def _driver(machine: Machine, catalog: Catalog) -> str:
    native, at_all = newest_cuda(machine, catalog)
    driver = f"JetPack {machine.jetpack}" if machine.jetpack else str(machine.driver or UNKNOWN)
    if not machine.jetpack and (jetpack := jetpack_of(machine, catalog)):
        driver += f", as in JetPack {jetpack.version}"
    if at_all is None:
        return driver
    if native in (None, at_all):
        return f"{driver} (CUDA up to {at_all}{'' if native else ', with a caveat'})"
    return f"{driver} (CUDA up to {native}; up to {at_all} with a caveat)"


def host_lines(host: Host, catalog: Catalog) -> Iterator[str]:
    machine = host.machine
    gpus = [_gpu(gpu, count, catalog) for gpu, count in Counter(machine.gpus or ()).items()]
    for text in gpus or [UNKNOWN if machine.gpus is None else "none"]:
        yield f"GPU     {text}"
    if machine.driver or machine.jetpack or any(not gpu.gfx for gpu in machine.gpus or ()):
        yield f"Driver  {_driver(machine, catalog)}"
    isa = best_isa(machine, catalog)
    details = ", ".join(filter(None, (host.cpu_model, machine.cpu_system)))
    yield f"CPU     {isa.name if isa else UNKNOWN}" + (f" ({details})" if details else "")
    if machine.os:
        yield f"OS      {machine.os}"


def _default_name(files: list[Path] | None) -> str:
    name = files[0].stem if files else platform.node().partition(".")[0]
    return name if name.strip("-") else "machine"


def _inventory(files: Sequence[Path] | None, catalog: Catalog) -> Inventory:
    if files:
        return read_inventory(files, catalog)
    machine, problems, model = local_host(catalog)
    return Inventory([Group(machine, 1, cpu_model=model)], problems, is_list=False)


def _entry(group: Group, catalog: Catalog) -> dict[str, object]:
    entry = fleet_entry(group.machine, catalog) or {"gpu": "none"}
    return entry | ({"count": group.size} if group.size > 1 else {})


def _json(found: Inventory, names: Sequence[str], catalog: Catalog) -> dict[str, object]:
    """The fields of one machine are null at the top if there are several kinds."""
    machines = [
        {
            "names": group.names if found.is_list else [name],
            "count": group.size,
            **host_json(group.machine, catalog),
        }
        for name, group in zip(names, found.groups, strict=True)
    ]
    one = found.groups[0].machine if len(found.groups) == 1 else Machine()
    return {**host_json(one, catalog), "machines": machines}


def _comments(found: Inventory, names: Sequence[str], catalog: Catalog) -> Iterator[str]:
    for name, group in zip(names, found.groups, strict=True):
        if found.is_list:
            hosts = f": {named(group.names)}".replace("`", "") if group.names else ""
            yield f"{name}, {group.size} machine{'s' * (group.size > 1)}{hosts}"
        lines = host_lines(Host(group.machine, cpu_model=group.cpu_model), catalog)
        yield from (f"  {line}" if found.is_list else line for line in lines)


def detect(
    files: SavedOutput = None,
    name: Annotated[
        str | None,
        typer.Option(help="Its name under `fleet:`, if not the host's or the first file's."),
    ] = None,
    overlay: CatalogFile = None,
    as_json: AsJson = False,
) -> None:
    """Describe this machine, or others from their saved output or an inventory."""
    unknown = dict.fromkeys(("gpus", "driver", "jetpack", "cpu_isa", "fleet"))
    with reporting(as_json, machines=[], **unknown):
        catalog = load_catalog(overlay)
        found = _inventory(files, catalog)
        if not found.groups:
            raise InputError(found.problems)
    names = group_names(name or _default_name(files), found.groups, catalog)
    fleet = {own: _entry(group, catalog) for own, group in zip(names, found.groups, strict=True)}
    if as_json:
        say_json({**_json(found, names, catalog), "fleet": fleet, **verdict_json(found.problems)})
    else:
        # With the description as comments, all of it can be appended to a matrix.
        for line in _comments(found, names, catalog):
            say(f"# {one_line(line)}")
        say("fleet:")
        for own, entry in fleet.items():
            say(f"  {flow(own)}: {flow(entry)}")
        report(found.problems)
    if errors(found.problems):
        raise typer.Exit(MALFORMED)
