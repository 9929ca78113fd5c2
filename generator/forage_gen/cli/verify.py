"""`forage-gen verify`."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from forage_gen.base.problems import ForageError, errors
from forage_gen.catalog import load_catalog
from forage_gen.cli.options import DEFAULT_MATRIX, AsJson
from forage_gen.cli.output import REFUSED, note, report, reporting, say, say_json, verdict_json
from forage_gen.plan.planner import Plan
from forage_gen.project.lock import load_plan
from forage_gen.project.nix.evaluate import build_dependencies
from forage_gen.project.verify import checking
from forage_gen.project.verify.checking import Check, Interpreter, find_python, run_checks
from forage_gen.project.verify.promises import Promises, of_name, of_package, unknown_name

_IN_STORE = re.compile(r"/[0-9a-z]{32}-")


def _path(text: str) -> Any:
    return typer.Option(metavar="PATH", help=text, readable=False)


def _plan_nearby(name: str, quiet: bool) -> Plan | None:
    """A matrix that was not named, and has errors, is no reason not to check what a name says."""
    try:
        return load_plan(DEFAULT_MATRIX) if os.path.lexists(DEFAULT_MATRIX) else None
    except ForageError:
        if not of_name(name, load_catalog()):
            raise
    if not quiet:
        note(f"{DEFAULT_MATRIX} has errors, which `forage-gen check` shows, and is not used.")
    return None


def _promises(name: str, plan: Plan | None, quiet: bool) -> tuple[Promises, list[str]]:
    """What the matrix or else the name promises, and the kernels to import."""
    if plan and (found := of_package(name, plan)):
        return found
    if not (promises := of_name(name, plan.catalog if plan else load_catalog())):
        raise unknown_name(name, plan)
    if not quiet:
        note(f"No matrix here has {name}, so only what the name says is checked.")
    return promises, []


def _python_for(
    name: str, root: Path, result: Path, nixpkgs_src: Path | None, quiet: bool
) -> Interpreter:
    """The Python for a bare package. One from Nix needs Nix's own Python and libraries."""
    python, packages = checking.package_in(result, name)
    if not _IN_STORE.search(str(packages)):
        return Interpreter(find_python(f"python{python}"), packages)
    recipe = root / "nix" / "variants" / f"{name}.nix"
    if not os.path.isfile(recipe):
        raise checking.unusable(
            f"there is no {recipe}",
            f"{result} is a bare package, and the recipe says what it needs",
            "Run this in the rendered project, or give `--interpreter`.",
        )
    if not quiet:
        note("Asking Nix for torch's Python and dependencies")
    return Interpreter(str(build_dependencies(recipe, nixpkgs_src) / "bin" / "python"), packages)


def verify(
    name: Annotated[str, typer.Argument(help="The torch variant or environment.")],
    matrix: Annotated[
        Path | None, _path("The matrix, or its folder, if not ./matrix.yaml.")
    ] = None,
    result: Annotated[Path | None, _path("The build, if not ./result-NAME or ./result.")] = None,
    interpreter: Annotated[str | None, _path("Check the torch of this Python.")] = None,
    nixpkgs_src: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="The nixpkgs that stood in for the pin.", exists=True),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check a built torch against what its name promises."""
    name = name.rpartition("#")[2]
    with reporting(as_json, variant=name, checks=[]):
        plan = load_plan(matrix) if matrix else _plan_nearby(name, as_json)
        promises, kernels = _promises(name, plan, as_json)
        root = plan.spec.root if plan else Path()
        built = result or checking.default_result(name, root)
        if interpreter is not None:
            packages = checking.package_in(result, name)[1] if result else None
            checks = run_checks(promises, Interpreter(find_python(interpreter), packages), kernels)
        elif os.path.isfile(built / "bin" / "python"):
            checks = run_checks(promises, Interpreter(find_python(str(built))), kernels)
        elif (python := checking.package_in(built, name)[0]) != promises.python:
            # This variant's Python could not even load it.
            checks = [Check("python", "fail", promises.python, python)]
        else:
            chosen = _python_for(name, root, built, nixpkgs_src, as_json)
            checks = run_checks(promises, chosen, kernels)
    problems = list(checking.problems_in(checks))
    if as_json:
        found = [check._asdict() for check in checks]
        say_json({"variant": name, "checks": found, **verdict_json(problems)})
    else:
        for check in checks:
            say(f"{check.status:4}  {check.check:12}  {check.found}")
        report(problems)
        say(f"{name}: {'failed' if errors(problems) else 'verified'}.")
    if errors(problems):
        raise typer.Exit(REFUSED)
