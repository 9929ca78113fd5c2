"""`forage-gen init`."""

import json
import os
import re
import sys
from collections.abc import Callable
from keyword import iskeyword
from pathlib import Path
from typing import Annotated

import typer

from forage_gen.base.atomic import create_file, create_folder
from forage_gen.base.files import is_inside
from forage_gen.base.problems import ForageError, InputError, Location, error
from forage_gen.base.suggestions import did_you_mean
from forage_gen.catalog.loading import load_catalog
from forage_gen.cli.options import DEFAULT_MATRIX
from forage_gen.cli.output import note, report, reporting, say
from forage_gen.kernels.facts import STRICT_NAME
from forage_gen.project.end_of_life import end_of_life_problems
from forage_gen.project.templates import FOLDER, examples, fill, verbatim

_DEFAULT = "minimal"
_IMPORTED = ("kernels", "numpy", "pytest", "tests", "torch")


def _invalid(option: str, value: str, constraint: str, fix: str) -> InputError:
    detected = f"`{value}` in `--{option}`"
    problem = error("value-invalid", option, detected=detected, constraint=constraint, fix=fix)
    return InputError([problem])


def _create(path: Path, create: Callable[[], None]) -> None:
    try:
        if os.path.lexists(path):
            raise FileExistsError
        path.parent.mkdir(parents=True, exist_ok=True)
        create()
    except OSError as failure:
        exists = os.path.lexists(path)
        problem = error(
            "file-not-ours" if exists else "file-unwritable",
            "init",
            detected="it exists already" if exists else "cannot write here",
            constraint="init never replaces a file" if exists else str(failure.strerror),
            fix="Edit it, or move it away first." if exists else "Check the folder.",
        )
        raise ForageError([problem.at(Location(str(path)))]) from failure


def _example(name: str) -> str:
    if name not in examples():
        raise _invalid("example", name, "there is no such example", did_you_mean(name, examples()))
    return verbatim(f"examples/{name}.yaml")


def _write_kernel(root: Path, path: str, compiled: bool) -> str:
    """Write the kernel's folder below `root`, and return its path from there."""
    folder = Path(os.path.normpath(root / path))
    if not is_inside(root, folder) or not re.fullmatch(r"[\w./-]+", path):
        constraint = "a kernel's folder is inside the project, and has a plain name"
        raise _invalid("kernel", path, constraint, "Write it as in `kernels/my-op`.")
    name = folder.name.replace("_", "-")
    module = name.replace("-", "_")
    if not STRICT_NAME.fullmatch(name):
        constraint = "its name takes two or more lower-case letters, digits and inner dashes"
        raise _invalid("kernel", path, constraint, "Write it as in `kernels/my-op`.")
    if iskeyword(module) or module in (*sys.stdlib_module_names, *_IMPORTED):
        constraint = f"`{module}` already means something to Python or to the kernel's tests"
        raise _invalid("kernel", path, constraint, "Choose another name.")
    files = {}
    for kind in ("common", "compiled" if compiled else "noarch"):
        for template in (FOLDER / "scaffold" / kind).rglob("*.j2"):
            file = template.relative_to(FOLDER / "scaffold" / kind).with_suffix("").as_posix()
            text = fill(f"scaffold/{kind}/{file}", name=name, module=module)
            files[file.replace("MODULE", module)] = text
    _create(folder, lambda: create_folder(str(folder), files))
    say(f"Wrote {folder}.")
    return Path(os.path.relpath(folder, root)).as_posix()


def init(
    matrix: Annotated[
        Path, typer.Argument(help="The file to write, or its folder.")
    ] = DEFAULT_MATRIX,
    example: Annotated[str, typer.Option(help=f"One of: {', '.join(examples())}.")] = _DEFAULT,
    kernel: Annotated[
        str | None,
        typer.Option(metavar="FOLDER", help="Also write a kernel with a test, beside the matrix."),
    ] = None,
    compiled: Annotated[
        bool, typer.Option("--compiled", help="Make that kernel C++ and CUDA, and not Python.")
    ] = False,
) -> None:
    """Write a commented matrix.yaml or a new kernel, never over an existing one."""
    if compiled and kernel is None:
        raise typer.BadParameter("it needs --kernel FOLDER.", param_hint="--compiled")
    if os.path.isdir(matrix) or not (matrix.suffix or os.path.lexists(matrix)):
        matrix /= DEFAULT_MATRIX
    steps = "Edit it, then run `forage-gen list`, `forage-gen render` and `forage-gen select`."
    with reporting():
        text = _example(example)
        if kernel is not None:
            path = _write_kernel(matrix.parent, kernel, compiled)
            name = f"kernel-{Path(path).name.replace('_', '-')}"
            steps = (
                f"Run `forage-gen render`. Then `nix run .#{name}-tests` tests it, and "
                f"`nix develop .#{name}` is its shell."
            )
            if os.path.lexists(matrix):
                note(f"List `{path}` under `kernels` in {matrix}, unless a glob does. {steps}")
                return
            own = fill("scaffold/matrix.yaml", path=json.dumps(path), compiled=compiled)
            text = own if example == _DEFAULT else f"{text}\nkernels: [{json.dumps(path)}]\n"
        _create(matrix, lambda: create_file(matrix, text))
    say(f"Wrote {matrix}.")
    catalog = load_catalog()
    report(end_of_life_problems([catalog.pins[catalog.default_pin]], catalog))
    note(steps)
