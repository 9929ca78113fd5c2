"""`forage-gen select`."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any

import typer

from forage_gen.base.problems import InputError, Problem, error, errors
from forage_gen.base.suggestions import BadValue
from forage_gen.base.versions import Minor
from forage_gen.catalog import load_catalog
from forage_gen.cli import options
from forage_gen.cli.detect import SavedOutput, host_lines, host_of
from forage_gen.cli.options import DEFAULT_MATRIX, AsJson, CatalogFile, Matrix
from forage_gen.cli.output import REFUSED, paragraph, report, reporting, say, say_json, verdict_json
from forage_gen.cli.summary import prebuilt_advice, span
from forage_gen.compat.jetsons import is_jetson
from forage_gen.compat.machine import Machine
from forage_gen.compat.options import read_machine
from forage_gen.machines.describing import flow, host_json
from forage_gen.machines.reading import Host
from forage_gen.matrix.axes import AxisParser
from forage_gen.plan.costs import build_hours
from forage_gen.plan.planner import Plan
from forage_gen.plan.selection import PassedOver, Selection, binary_for, select_variant
from forage_gen.plan.variants import Variant
from forage_gen.project.lock import load_plan

_REASONS_SHOWN = 8
_NAMES_SHOWN = 2
_KINDS = ("package", "environment")


def _python(text: str | None, plan: Plan) -> Minor | None:
    try:
        return None if text is None else AxisParser(plan.catalog).python(text)
    except BadValue as bad:
        detected = f"`{text}` for `--python`"
        problem = error(
            "usage", "python", detected=detected, constraint=bad.constraint, fix=bad.fix
        )
        raise InputError([problem]) from bad


def _commands(name: str, plan: Plan) -> dict[str, str]:
    """Flox installs what it has built, by the link that the build leaves."""
    folder = os.path.relpath(plan.spec.root)
    there = "" if folder == "." else f"cd {shlex.quote(os.path.join('.', folder))} && "
    flox = f"flox build {name} && flox install ./result-{name}"
    if plan.recipe == 1:
        # Its torch does not say what it needs, so a Python with it is installed.
        flox = f"nix build .#{name}.forage.app && flox install ./result"
    elif not plan.spec.flox:
        flox = f"nix build .#{name} && flox install ./result"
    return {
        "nix": f"{there}nix build .#{name}",
        "run": f"{there}nix run .#{name}",
        "flox": there + flox,
    }


def _command_lines(name: str, plan: Plan) -> Iterator[str]:
    commands = _commands(name, plan)
    run = commands["run"].rpartition(" && ")[2]
    yield "With Nix:\n  " + "\n  ".join([*commands["nix"].split(" && "), run])
    yield "With Flox:\n  " + commands["flox"].replace(" && ", "\n  ")


def _usable(kind: str, selection: Selection, plan: Plan) -> list[str]:
    """The names of that kind on the variant, less those with a package that lacks the GPU."""
    records = (p.record for p in plan.packages if p.variant is selection.variant and p.record)
    return [
        record["name"]
        for record in records
        if record["kind"] == kind
        and selection.lacking.keys().isdisjoint(
            [record.get("package"), *record.get("packages", ())]
        )
    ]


def _offered(plan: Plan) -> dict[str, str]:
    """What to build first for each variant: its torch, or else the first thing published on it."""
    published = {p.variant.name: p.name for p in reversed(plan.published) if p.variant}
    return {variant.name: published.get(variant.name, variant.name) for variant in plan.variants}


def _prebuilt(variant: Variant | None, machine: Machine, plan: Plan) -> dict[str, Any] | None:
    """The official binary that would serve the machine in the variant's place."""
    if variant is None or not (binary := binary_for(variant, [machine], plan)):
        return None
    cuda = binary.cell.cuda
    return {"cuda": cuda and str(cuda), "hours": build_hours(variant, plan.catalog.estimates)}


def _assumptions(machine: Machine, variant: Variant | None, plan: Plan) -> Iterator[str]:
    if variant is None:
        return
    if machine.gpus is None and variant.isa:
        yield "No GPU was named, so this is a CPU build. `--gpu` names one."
    if variant.cell.cuda and not (machine.driver or machine.jetpack):
        part = "JetPack" if is_jetson(machine, plan.catalog) else "driver"
        yield f"The {part} was not judged. `--{part.lower()}` names it."
    if machine.cpu_features is None and variant.isa:
        yield f"The CPU was not judged, and must have {variant.isa.name}. `--cpu` names it."


def _passed_over(others: Sequence[PassedOver], everything: bool) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for other in others:
        by_reason.setdefault(other.reason, []).append(other.name)
    shown = 0
    for reason, names in list(by_reason.items())[: None if everything else _REASONS_SHOWN]:
        listed = names if everything or len(names) <= _NAMES_SHOWN + 1 else names[:_NAMES_SHOWN]
        shown += len(listed)
        yield paragraph(f"  {reason}", "  ")
        yield from (f"    {name}" for name in listed)
        if len(listed) < len(names):
            yield f"    and {len(names) - len(listed)} more"
    if shown < len(others):
        yield f"  `--all` lists all {len(others)}."


def _text(host: Host, selection: Selection, plan: Plan, everything: bool) -> Iterator[str]:
    variant, offered = selection.variant, _offered(plan)
    if variant:
        yield f"{offered[variant.name]}\n"
    yield from host_lines(host, plan.catalog)
    yield from map(paragraph, _assumptions(host.machine, variant, plan))
    if variant:
        torch = f"torch {variant.source.version}" if variant.stack.with_torch else "no torch"
        yield f"\nIt has {torch}, from {variant.pin.name}."
        yield from _command_lines(offered[variant.name], plan)
        if variant.companions:
            yield "\nCompanions:\n  " + "\n  ".join(variant.companions.values())
        if packages := _usable("package", selection, plan):
            yield "\nPackages:"
            yield from (f"  {_commands(name, plan)['nix']}" for name in packages)
        refused = {name: variant.stack.problems[name][0] for name in variant.stack.refused}
        for name, why in {**selection.lacking, **refused}.items():
            yield paragraph(f"  not {name}: {why.detected}: {why.constraint}", "    ")
    if environments := _usable("environment", selection, plan):
        yield "\nEnvironments:"
        yield from (f"  {_commands(name, plan)['run']}" for name in environments)
    if binary := _prebuilt(variant, host.machine, plan):
        toolkit = f" for CUDA {binary['cuda']}" if binary["cuda"] else ""
        low, high = binary["hours"]
        yield ""
        yield paragraph(
            f"An official binary{toolkit} would serve this machine too, and save "
            f"{span(low, high, 'build hour')}. {prebuilt_advice(plan)}"
        )
    if selection.kernels:
        yield "\nKernels:"
    for kernel, names, reason in selection.kernels:
        yield "\n".join(f"  {name}" for name in names) or paragraph(
            f"  not {kernel}: {reason}", "    "
        )
    if selection.passed_over:
        yield "\nPassed over:"
        others = [o._replace(name=offered[o.name]) for o in selection.passed_over]
        yield from _passed_over(others, everything)
    if selection.include:
        yield f"\nThis entry would serve the machine:\n\ninclude:\n  - {flow(selection.include)}"


def _installs(selection: Selection, plan: Plan) -> tuple[dict[str, str], list[Problem]]:
    if not (selection.variant and plan.spec.caches):
        return {}, []
    from forage_gen.project.building.states import install_commands

    usable = (name for kind in _KINDS for name in _usable(kind, selection, plan))
    return install_commands(plan, {_offered(plan)[selection.variant.name], *usable})


def _json(
    host: Host, selection: Selection, plan: Plan, installs: Mapping[str, str]
) -> dict[str, object]:
    def commands(name: str) -> dict[str, str]:
        return _commands(name, plan) | ({"install": installs[name]} if name in installs else {})

    variant = selection.variant
    return {
        "host": host_json(host.machine, plan.catalog),
        "variant": variant.name if variant else None,
        "commands": commands(_offered(plan)[variant.name]) if variant else None,
        "companions": list(variant.companions.values()) if variant else [],
        "environments": [
            {"name": name, "commands": commands(name)}
            for name in _usable("environment", selection, plan)
        ],
        "packages": [
            {"name": name, "commands": commands(name)}
            for name in _usable("package", selection, plan)
        ],
        "prebuilt": _prebuilt(variant, host.machine, plan),
        "kernels": [kernel._asdict() for kernel in selection.kernels],
        "include": selection.include,
        "notes": list(_assumptions(host.machine, variant, plan)),
        "passed_over": [
            other._asdict() | {"problems": [problem.to_json() for problem in other.problems]}
            for other in selection.passed_over
        ],
    }


def select(
    matrix: Matrix = DEFAULT_MATRIX,
    files: SavedOutput = None,
    gpu: options.GpuOption = None,
    driver: options.DriverOption = None,
    jetpack: options.JetpackOption = None,
    cpu: options.CpuOption = None,
    system: options.OsOption = None,
    cuda_compat: options.CudaCompatOption = False,
    python: Annotated[
        str | None, typer.Option(metavar="VERSION", help="This Python, not the newest.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="List every variant that was passed over.")
    ] = False,
    offline: Annotated[
        bool, typer.Option("--offline", help="Do not ask the matrix's caches for the build.")
    ] = False,
    overlay: CatalogFile = None,
    as_json: AsJson = False,
) -> None:
    """Name the best variant for this machine, or for another.

    --gpu, --driver, --jetpack and --cpu describe another machine, or correct what --from says.
    """
    empty: dict[str, object] = dict.fromkeys(("host", "variant", "commands", "include", "prebuilt"))
    empty |= {key: [] for key in ("companions", "packages", "environments", "kernels")}
    empty |= {"notes": [], "passed_over": []}
    with reporting(as_json, **empty):
        plan = load_plan(matrix, load_catalog(overlay) if overlay else None)
        wanted = _python(python, plan)
        stated = options.given(gpu=gpu, driver=driver, jetpack=jetpack, cpu=cpu)
        found = host_of(files, plan.catalog) if files or not stated else Host(Machine())
        more = options.given(os=system, cuda_compat=cuda_compat)
        machine = read_machine(stated | more, plan.catalog, found.machine)
        settled = {"driver" if name == "jetpack" else name for name in stated}
        gaps: list[Problem] = [p for p in found.problems if p.component not in settled]
        if errors(gaps):
            raise InputError(gaps)
    host = Host(machine, tuple(gaps), None if cpu else found.cpu_model)
    selection = select_variant(plan, machine, wanted)
    installs, unasked = ({}, []) if offline else _installs(selection, plan)
    problems = [*gaps, *selection.problems, *unasked]
    if as_json:
        say_json({**_json(host, selection, plan, installs), **verdict_json(problems)})
    else:
        for line in _text(host, selection, plan, everything):
            say(line)
        for name, command in installs.items():
            say(f"\nA cache has {name}. This installs it, on any machine with Nix:\n  {command}")
        report(problems)
    if selection.variant is None:
        raise typer.Exit(REFUSED)
