"""`forage-gen deploy`."""

import os
from typing import Annotated

import typer

from forage_gen.base.problems import ForageError, InputError, error, errors
from forage_gen.base.suggestions import BadValue, did_you_mean
from forage_gen.cli.detect import SavedOutput, host_of
from forage_gen.cli.options import DEFAULT_MATRIX, AsJson, Matrix
from forage_gen.cli.output import one_line, report, reporting, say, say_json, verdict_json
from forage_gen.machines.gaps import named
from forage_gen.machines.reading import Host
from forage_gen.matrix.axes import AxisParser
from forage_gen.plan.packages import Package
from forage_gen.plan.planner import Plan
from forage_gen.plan.variants import Variant
from forage_gen.project.deploy.flox import fleet_machine, installs, manifest_lines
from forage_gen.project.deploy.kubernetes import affinities, affinity_text
from forage_gen.project.deploy.launcher import launcher as write_launcher
from forage_gen.project.deploy.offers import Offers, cannot_deploy
from forage_gen.project.lock import load_plan

app = typer.Typer(help="Print what takes each build to its machines.", no_args_is_help=True)

OnlyPython = Annotated[
    str | None, typer.Option("--python", metavar="VERSION", help="Only builds for this Python.")
]
OnlyEnvironment = Annotated[
    str | None,
    typer.Option("--environment", metavar="NAME", help="This environment, in place of torch."),
]


def _usage(option: str, text: str, constraint: str, fix: str) -> InputError:
    detected = f"`{text}` for `--{option}`"
    return InputError([error("usage", option, detected=detected, constraint=constraint, fix=fix)])


def _package(plan: Plan, name: str) -> tuple[Package, Variant]:
    on_torch = {p.name: (p, p.variant) for p in plan.published if p.variant}
    if name not in on_torch:
        fix = did_you_mean(name, on_torch, "See `forage-gen list`.")
        raise _usage("build", name, "the matrix has no such build", fix)
    return on_torch[name]


def _offers(plan: Plan, python: str | None, environment: str | None) -> Offers:
    try:
        version = None if python is None else AxisParser(plan.catalog).python(python)
    except BadValue as bad:
        raise _usage("python", str(python), bad.constraint, bad.fix) from bad
    return Offers(plan, version, environment)


@app.command()
def kubernetes(
    matrix: Matrix = DEFAULT_MATRIX,
    build: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only this torch, package, environment or image."),
    ] = None,
    python: OnlyPython = None,
    environment: OnlyEnvironment = None,
    as_json: AsJson = False,
) -> None:
    """Print, for each build, the node affinity that admits the nodes on which it runs."""
    with reporting(as_json, builds=[]):
        plan = load_plan(matrix)
        if build is None:
            offers = _offers(plan, python, environment)
            found, problems = affinities(offers, offers.variants)
        else:
            package, variant = _package(plan, build)
            offers = _offers(plan, python, (package.record or {}).get("environment"))
            offers.packages[variant.name] = package
            found, problems = affinities(offers, [variant])
        if not found:
            why = "Kubernetes has no such nodes, or no labels for them"
            raise ForageError([cannot_deploy("no affinity", why, "Name a build for Linux.")])
    if as_json:
        builds = [
            {
                "name": a.name,
                "machines": a.machines,
                "best_for": a.best_for,
                "affinity": a.to_json(),
            }
            for a in found
        ]
        say_json({"builds": builds, **verdict_json(problems)})
        return
    for affinity in found:
        say(f"---\n# {affinity.name}")
        if affinity.best_for:
            say(f"# The best build for {one_line(named(affinity.best_for, 10))}.")
        say(affinity_text(affinity))
    report(problems)


@app.command()
def flox(
    org: Annotated[
        str, typer.Option(metavar="NAME", help="The catalog that they are published in.")
    ],
    matrix: Matrix = DEFAULT_MATRIX,
    machine: Annotated[
        str | None, typer.Option(metavar="NAME", help="An entry of the fleet, or one of its hosts.")
    ] = None,
    files: SavedOutput = None,
    python: OnlyPython = None,
    environment: OnlyEnvironment = None,
    as_json: AsJson = False,
) -> None:
    """Print the lines of a Flox manifest for this machine, or for another."""
    if machine is not None and files:
        raise typer.BadParameter("give `--machine` or `--from`, not both.")
    with reporting(as_json, install=[], manifest=None):
        plan = load_plan(matrix)
        offers = _offers(plan, python, environment)
        host = (
            host_of(files, plan.catalog) if machine is None else Host(fleet_machine(plan, machine))
        )
        if errors(host.problems):
            raise InputError(host.problems)
        entries, problems = installs(offers, host.machine, org)
    text, problems = "\n".join(manifest_lines(entries)), [*host.problems, *problems]
    if as_json:
        listed = [entry._asdict() for entry in entries]
        say_json({"install": listed, "manifest": f"{text}\n", **verdict_json(problems)})
    else:
        say(text)
        report(problems)


@app.command()
def launcher(
    matrix: Matrix = DEFAULT_MATRIX,
    flake: Annotated[
        str | None, typer.Option(metavar="REF", help="The flake to run, if not this folder.")
    ] = None,
    python: OnlyPython = None,
    environment: OnlyEnvironment = None,
    as_json: AsJson = False,
) -> None:
    """Print a shell script that picks and runs the build of whichever machine it is on."""
    with reporting(as_json, script=None):
        offers = _offers(load_plan(matrix), python, environment)
        flake = flake or os.path.abspath(offers.plan.spec.root)
        if not flake.isprintable() or "#" in flake:
            fix = "Give a path or a URL without `#` and control characters."
            raise _usage("flake", flake, "it cannot stand before `#NAME`", fix)
        script, problems = write_launcher(offers, flake)
    if as_json:
        say_json({"script": script, **verdict_json(problems)})
    else:
        say(script.rstrip("\n"))
        report(problems)
