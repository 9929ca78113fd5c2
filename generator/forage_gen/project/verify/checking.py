"""Finding the Python of a built torch, running the check script, and reading its results."""

import json
import os
import shutil
import signal
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from forage_gen.base.problems import InputError, Problem, error, warning
from forage_gen.project.templates import FOLDER
from forage_gen.project.verify.promises import Promises


class Interpreter(NamedTuple):
    """A program, and the folder to import torch from if it has no torch of its own."""

    program: str
    packages: Path | None = None


def unusable(detected: str, constraint: str, fix: str) -> InputError:
    return InputError(
        [error("verify-no-torch", "verify", detected=detected, constraint=constraint, fix=fix)]
    )


def find_python(program: str) -> str:
    """A path, a command on PATH, or an environment's folder. Links stay, since a venv is one."""
    path = os.fspath(Path(program, "bin", "python")) if os.path.isdir(program) else program
    if found := shutil.which(path):
        return found
    fix = "Check the path and its mode."
    raise unusable(f"cannot run {path}", "`--interpreter` must be a Python", fix)


def default_result(name: str, root: Path) -> Path:
    """`flox build` names its link after the package, so that one is the surer."""
    links = [folder / link for link in (f"result-{name}", "result") for folder in (Path(), root)]
    return next((link for link in links if os.path.lexists(link)), Path("result"))


def package_in(result: Path, name: str) -> tuple[str, Path]:
    """The Python version and the site-packages of a package's output, as `nix build` links it."""
    for torch in sorted(result.glob("lib/python3*/site-packages/torch")):
        return torch.parts[-3].removeprefix("python"), torch.parent.resolve()
    raise unusable(
        f"{result} holds no torch" if os.path.isdir(result) else f"there is no folder {result}",
        "`verify` checks a finished build",
        f"Run `nix build .#{name}` first, or give `--interpreter`.",
    )


TIMEOUT_SECONDS = 300

_MARK = "forage-gen: "
_REBUILD = "Check that this is the variant's build, and build it again after a render."
_ARCH_SPECIFIC = "Build for this GPU's own SM, under the newest recipe."
_ADVICE = {
    "import": "If this is the right Python, build the variant again and read the log.",
    "torch": "Check that this is the variant's build. If its nixpkgs has moved, correct the pin.",
    "this-cpu": "Verify it on a machine of the kind that it is for.",
    "gpu-product": "`forage-gen select` says whether the build suits this GPU and driver. Outside "
    "NixOS a bare torch finds no driver: verify an environment, or `.#NAME.forage.app`.",
    "gpu-access": "Join the group that owns /dev/kfd and /dev/dri/renderD*, usually `render`.",
    "jit-op": "The build's toolkit must know this GPU's own SM. `forage-gen select` names one.",
    "fp8": _ARCH_SPECIFIC,
    "grouped-mm": _ARCH_SPECIFIC,
    "blas-kernels": "Unset OPENBLAS_CORETYPE, and check that this is the variant's build.",
    "kernel": "Check that this is the environment's build, and build it again after a render.",
    "cflags": "torch's CMake files drop some flags. The build log shows which were used.",
    "blas": "Check that this is the variant's build. Its log says which BLAS CMake found.",
}


class Check(NamedTuple):
    """`status` is ok, warn, fail or skip."""

    check: str
    status: str
    expected: str
    found: str


def _ending(status: int | None, stderr: bytes) -> str:
    if status is None:
        return f"no answer in {TIMEOUT_SECONDS} seconds"
    if status < 0:
        return f"a crash ({signal.strsignal(-status)})"
    last = stderr.decode(errors="replace").strip().splitlines()[-1:]
    return ": ".join([f"exit status {status}", *last])


def _run(interpreter: Interpreter, *arguments: str) -> tuple[int | None, bytes, bytes]:
    """The exit status, which is None after the time limit, stdout and stderr."""
    variables = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    if interpreter.packages:
        variables.pop("PYTHONHOME", None)
        variables["PYTHONPATH"] = str(interpreter.packages)
    try:
        done = subprocess.run(
            [interpreter.program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=variables,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired as late:
        return None, late.stdout or b"", b""
    except OSError as failure:
        return 126, b"", str(failure.strerror).encode()
    return done.returncode, done.stdout, done.stderr


def _check_kernel(module: str, interpreter: Interpreter) -> Check:
    # -P, or the kernel's own folder in the project would pass for it.
    status, _, stderr = _run(interpreter, "-P", "-c", f"import {module}")
    found = module if status == 0 else _ending(status, stderr)
    return Check("kernel", "ok" if status == 0 else "fail", f"{module} to load", found)


def run_checks(
    promises: Promises, interpreter: Interpreter, kernels: Iterable[str] = ()
) -> list[Check]:
    script = str(FOLDER / "lib" / "verify.py")
    status, stdout, stderr = _run(interpreter, script, json.dumps(promises._asdict()), "--json")
    lines = stdout.decode(errors="replace").splitlines()
    checks = [Check(*json.loads(x.removeprefix(_MARK))) for x in lines if x.startswith(_MARK + "[")]
    if not checks:
        raise unusable(
            f"{interpreter.program} ran no check ({_ending(status, stderr)})",
            "it must be a Python, 3.8 or later, that runs on this machine",
            "Give such a Python as `--interpreter`.",
        )
    failed = any(check.status == "fail" for check in checks)
    finished = any(check.check == "cpu-product" for check in checks)
    if status != int(failed) or not (failed or finished):
        checks.append(Check("run", "fail", "a torch that runs", _ending(status, stderr)))
    return [*checks, *(_check_kernel(module, interpreter) for module in kernels)]


def problems_in(checks: Iterable[Check]) -> Iterator[Problem]:
    fix_for_crash = _ADVICE["import"]
    for check, status, expected, found in checks:
        if check == "this-cpu":
            fix_for_crash = _ADVICE[check]
        fix = fix_for_crash if check == "run" else _ADVICE.get(check, _REBUILD)
        detected, constraint = f"the {check} check found {found}", f"expected {expected}"
        if status == "fail":
            yield error("verify-failed", check, detected=detected, constraint=constraint, fix=fix)
        elif status == "warn":
            yield warning("verify-doubt", check, detected=detected, constraint=constraint, fix=fix)
