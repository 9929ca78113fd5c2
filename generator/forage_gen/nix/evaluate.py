"""Evaluating every variant of a plan with Nix, which builds nothing."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from forage_gen.compat.problems import Location, Problem, error, warning
from forage_gen.errors import InputError
from forage_gen.planning import Plan
from forage_gen.render.files import Package, packages, render_files

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def _program() -> str:
    if found := shutil.which("nix-instantiate"):
        return found
    problem = error(
        "nix-missing",
        "nix",
        detected="no nix-instantiate on PATH",
        constraint="`--nix` evaluates with Nix",
        fix="Install Nix, or leave `--nix` out.",
    )
    raise InputError([problem])


def _last_error(stderr: str) -> str:
    """Nix's own message, without the trace before it."""
    return " ".join(stderr.rpartition("error:")[2].split())[:600].rstrip(".")


def _evaluate(
    program: str, folder: Path, package: Package, system: str, nixpkgs_src: Path | None
) -> Iterator[Problem]:
    options = ["--extra-experimental-features", "flakes", "--argstr", "system", system]
    if nixpkgs_src:
        options += ["--argstr", "nixpkgsSrc", os.path.realpath(nixpkgs_src)]
    file = Path("nix", "variants", f"{package.name}.nix")
    done = subprocess.run(
        [program, str(folder / file), *options],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    stderr = _COLOUR.sub("", done.stderr.decode(errors="replace"))
    if done.returncode != 0:
        yield error(
            "nix-evaluation",
            "nix",
            detected=f"{package.name} does not evaluate",
            constraint=_last_error(stderr) or f"Nix ended with status {done.returncode}",
            fix="After a render, this shows the whole trace: "
            + shlex.join(["nix-instantiate", "--show-trace", str(file), *options]),
        )
    for line in dict.fromkeys(
        re.findall(r"^(?:trace:|evaluation) +(?:.*?warning: )?(.+)", stderr, re.M)
    ):
        yield warning(
            "nix-warning",
            "nix",
            detected=f"Nix warns about {package.name}",
            constraint=line.removeprefix(f"{package.name}: "),
            fix="It still builds. If this is about torch's version, make sure that it suits you.",
        )


def evaluate_plan(
    plan: Plan, nixpkgs_src: Path | None = None, progress: Callable[[str], None] = lambda name: None
) -> list[Problem]:
    """Evaluate a fresh rendering in a temporary folder. `nixpkgs_src` stands in for every pin."""
    program = _program()
    problems: list[Problem] = []
    with tempfile.TemporaryDirectory(prefix="forage-gen-") as temporary:
        folder = Path(temporary)
        for path, text in render_files(plan, project=plan.spec.root).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, "utf-8")
        # One process each, since Nix stops at the first error. A bundle adds nothing to its parts.
        for package in (package for package in packages(plan) if package.pin):
            progress(package.name)
            problems += _evaluate(program, folder, package, package.systems[-1], nixpkgs_src)
    return [problem.at(Location(str(plan.spec.file))) for problem in problems]
