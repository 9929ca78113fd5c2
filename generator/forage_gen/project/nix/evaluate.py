"""Evaluating a plan's packages with Nix, and building what a torch needs, but never torch."""

import json
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from forage_gen.base.problems import InputError, Location, Problem, error, warning
from forage_gen.base.suggestions import did_you_mean
from forage_gen.compat.facts import Pin
from forage_gen.plan.kernels.model import Upstream
from forage_gen.plan.packages import Package
from forage_gen.plan.planner import Plan
from forage_gen.project.nix.batches import Evaluated, Limits, Progress, evaluate_each, unseen
from forage_gen.project.nix.pins import obstacle
from forage_gen.project.nix.run import (
    asking,
    cause,
    pasteable,
    place_below,
    refuse_if_stranded,
    require_nix,
    run_nix,
)
from forage_gen.project.render.files import render_files


def _pins_in_use(plan: Plan) -> dict[str, Pin]:
    """Upstream's builder brings its own nixpkgs."""
    kernels = (v for v in plan.kernel_variants if not isinstance(v.recipe, Upstream))
    return {pin.name: pin for pin in (*(v.pin for v in plan.variants), *(v.pin for v in kernels))}


def _problems(
    plan: Plan, package: Package, outcome: Evaluated, src: str | None
) -> Iterator[Problem]:
    matrix = Location(str(plan.spec.file))
    if outcome.failure:
        own = place_below(plan.spec.root, outcome.failure)
        system = package.systems[-1]
        options = ["--argstr", "system", system] if "system" in package.arguments else []
        options += ["--argstr", "nixpkgsSrc", src] if src else []
        file = str(plan.spec.root / package.file)
        command = pasteable(["eval", "--show-trace", "--file", file, *options, "drvPath"])
        yield error(
            "nix-evaluation",
            "nix",
            detected=f"{package.name} does not evaluate",
            constraint=cause(outcome.failure),
            fix=f"After a render, this shows the whole trace: `{command}`",
        ).at(own or matrix)
    elif package.variant and (version := outcome.value["changedVersion"]):
        planned = package.variant.source.version
        if not f"{version}.".startswith(f"{planned}."):
            yield error(
                "extend-changes-version",
                "extend",
                detected=f"this `extend` turns torch {planned} into {version}",
                constraint=f"the builds are judged, listed and verified as {planned}",
                fix=f"Write `source: {{version: {version}}}` in `build`, or use a pin that has it.",
            ).at(Location(str(plan.spec.root / (package.variant.settings.extend or ""))))
            return
    for line in outcome.warnings:
        yield warning(
            "nix-warning",
            "nix",
            detected=f"Nix warns about {package.name}",
            constraint=line.removeprefix(f"{package.name}: "),
            fix="It still builds. If this is about torch's version, make sure that it suits you.",
        ).at(matrix)


def _unknown_packages(
    plan: Plan, package: Package, unknown: Sequence[str], known: Sequence[str]
) -> Iterator[Problem]:
    record = package.record or {}
    listed = (e.packages for e in plan.spec.environments if e.name == record.get("environment"))
    places = {item.value: item.location for item in next(listed, ())}
    own = package.kind == "package"
    otherwise = "Look for it at search.nixos.org, or give it a `file` under `packages`."
    for name in unknown:
        yield error(
            "package-not-in-pin" if own else "environment-package-unknown",
            "packages" if own else "environments",
            detected=f"`{name}` in `packages`"
            if name in places or own
            else f"a kernel needs `{name}`",
            constraint=f"the Python set of {record['nixpkgs']} has no such package",
            fix=did_you_mean(name, known, otherwise),
        ).at(places.get(name, package.origin.location))


@contextmanager
def rendered(plan: Plan) -> Iterator[Path]:
    """A temporary folder with the plan's recipes."""
    with tempfile.TemporaryDirectory(prefix="forage-gen-") as temporary:
        folder = Path(temporary).resolve()
        for path, text in render_files(plan, project=plan.spec.root).items():
            if path.startswith("nix/"):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_text(text, "utf-8")
        yield folder


def about_packages(
    question: str, folder: Path, src: str | None, batch: Sequence[Package]
) -> list[str]:
    """The arguments that put a question of variants.nix to packages rendered in `folder`."""
    items = [{"file": str(folder / p.file), "system": p.systems[-1]} for p in batch]
    return asking("variants.nix", question, items=items, nixpkgsSrc=src)


def evaluate_packages(
    plan: Plan,
    packages: Sequence[Package],
    question: str,
    nixpkgs_src: Path | None,
    progress: Progress,
    limits: Limits,
) -> tuple[list[tuple[Package, Any]], list[Problem]]:
    """The answers of those packages that evaluate, each for its last system, and the problems.

    A fresh rendering in a temporary folder is asked. `nixpkgs_src` stands in for every pin.
    """
    require_nix()
    src = os.path.realpath(nixpkgs_src) if nixpkgs_src else None
    # Each pin first, so that it is downloaded once and its failure is told once.
    obstacles, needed = {}, {package.pin.name for package in packages if package.pin}
    for name, pin in _pins_in_use(plan).items():
        if name in needed:
            progress(0, 0, f"Loading {src or name}")
            if problem := obstacle(pin, src):
                obstacles[name] = problem.at(Location(str(plan.spec.file)))
    wanted = [p for p in packages if not (p.pin and p.pin.name in obstacles)]
    with rendered(plan) as folder:
        arguments = partial(about_packages, question, folder, src)
        outcomes = evaluate_each(wanted, arguments, lambda package: package.name, progress, limits)
        failed = [p for p, outcome in zip(wanted, outcomes, strict=True) if outcome.failure]
        suspects = [package for package in failed if package.kind in ("environment", "package")]
        asked = partial(about_packages, "unknownPackages", folder, src)
        answers = evaluate_each(suspects, asked, lambda package: package.name, unseen, limits)
    unknown = {
        package.name: found
        for package, answer in zip(suspects, answers, strict=True)
        if answer.value and (found := list(_unknown_packages(plan, package, **answer.value)))
    }
    problems = list({problem.detected: problem for problem in obstacles.values()}.values())
    values = []
    for package, outcome in zip(wanted, outcomes, strict=True):
        problems += unknown.get(package.name) or _problems(plan, package, outcome, src)
        values += [] if outcome.failure else [(package, outcome.value)]
    return values, list(dict.fromkeys(problems))


def evaluate_plan(
    plan: Plan, nixpkgs_src: Path | None, progress: Progress, limits: Limits
) -> list[Problem]:
    # A bundle adds nothing to its parts.
    packages = [package for package in plan.packages if package.pin and package.record]
    return evaluate_packages(plan, packages, "drvPaths", nixpkgs_src, progress, limits)[1]


def build_dependencies(variant_file: Path, nixpkgs_src: Path | None) -> Path:
    source = ["--argstr", "nixpkgsSrc", os.path.realpath(nixpkgs_src)] if nixpkgs_src else []
    file = ["--file", os.path.realpath(variant_file)]
    run = run_nix(["build", "--json", "--no-link", *file, *source, "forage.dependencies"])
    if run.status == 0:
        return Path(json.loads(run.stdout)[0]["outputs"]["out"])
    refuse_if_stranded(run)
    problem = error(
        "verify-no-torch",
        "verify",
        detected="Nix cannot supply torch's Python and dependencies",
        constraint=cause(run),
        fix="Run `forage-gen render` and try again, or give `--interpreter`.",
    )
    raise InputError([problem.at(Location(str(variant_file)))])
