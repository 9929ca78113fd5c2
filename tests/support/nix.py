"""Runs real Nix, offline and purely, against the nixpkgs stand-in in tests/nixpkgs.

Nix works in a store of its own under a temporary folder, so the tests need neither root nor a
daemon and leave nothing behind. $FORAGE_TEST_NIX names the binary. $FORAGE_TEST_STORE names a
folder to keep the store in between runs.
"""

import atexit
import hashlib
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pytest

STAND_IN = Path(__file__).parent.parent / "nixpkgs"
LINES = ("nixos-25.05", "nixos-25.11", "nixos-26.05", "nixos-unstable")
HOST_SYSTEM = f"{platform.machine()}-{sys.platform}"

_CONFIG = """\
experimental-features = nix-command flakes
substituters =
flake-registry =
builders =
build-users-group =
sandbox = false
extra-platforms = x86_64-linux aarch64-linux
system-features = big-parallel
download-attempts = 1
fsync-metadata = false
gc-reserved-space = 0
warn-dirty = false
"""
_PROGRAMS = """
    awk base64 basename bash bzip2 cat chmod cmp comm cp cut date diff dirname du env expr false
    file find grep gzip head id install ln ls make md5sum mkdir mktemp mv nproc od paste patch
    patchelf printenv printf readlink realpath rm rmdir sed seq sh sha1sum sha256sum sleep sort stat
    tac tail tar tee test touch tr true uname uniq wc xargs xz
    cmake git hipcc jq ninja nvcc pkg-config which
"""
_BINUTILS = "ar as ld nm objcopy objdump ranlib readelf size strings strip"


class NixError(AssertionError):
    """Nix failed. The message holds the command and all that it printed."""

    def __init__(self, command: list[str], stderr: str) -> None:
        super().__init__(f"{shlex.join(command)}\n{stderr}")
        self.stderr = stderr


@dataclass(frozen=True)
class Expr:
    """Nix source, as opposed to a string. A plain `str` target is a flake reference."""

    text: str

    def __str__(self) -> str:
        return self.text

    def attr(self, path: str) -> "Expr":
        return Expr(f"({self}).{path}")


@dataclass(frozen=True)
class Source:
    """A folder in the store under the name `source`, where a fetch with its hash finds it."""

    path: Path
    nar_hash: str

    @property
    def rev(self) -> str:
        """A made-up Git revision that changes with the content."""
        return hashlib.sha1(self.nar_hash.encode()).hexdigest()

    @property
    def expr(self) -> Expr:
        """The folder, in a form that pure evaluation may read."""
        arguments = {"url": "file:///already-in-the-store.tar.gz", "sha256": self.nar_hash}
        return Expr(f"(builtins.fetchTarball {to_nix(arguments)})")

    def call(self, file: str = "default.nix", /, **arguments: Any) -> Expr:
        """`import FILE { ARGUMENTS }`, for a file in this folder."""
        return Expr(f"(import ({self.expr} + {to_nix('/' + file)}) {to_nix(arguments)})")


@dataclass(frozen=True)
class Build:
    drv_path: Path
    outputs: dict[str, Path]
    log: str

    @property
    def out(self) -> Path:
        return self.outputs["out"]

    @property
    def record(self) -> dict[str, dict[str, str]]:
        """The `environment`, `cmake_options` and patched `notes` that a package was built with."""
        (file,) = self.out.glob("lib/python*/site-packages/*/build-record.json")
        return json.loads(file.read_text())

    def library(self, part: str) -> Path:
        """The `cpu`, `dispatch` or `cuda` library of torch or a companion."""
        (file,) = self.out.glob(f"lib/python*/site-packages/*/lib/lib*_{part}.so")
        return file


def to_nix(value: Any) -> str:
    """A Python value as Nix source."""
    match value:
        case Expr():
            return f"({value})"
        case Source():
            return str(value.expr)
        case dict():
            return "{ " + "".join(f"{to_nix(k)} = {to_nix(v)}; " for k, v in value.items()) + "}"
        case list() | tuple():
            return "[ " + "".join(f"({to_nix(item)}) " for item in value) + "]"
        case _:
            return json.dumps(value, ensure_ascii=False).replace("${", "\\${")


# Running Nix


def binary() -> str | None:
    return shutil.which(os.environ.get("FORAGE_TEST_NIX") or "nix")


@cache
def _root() -> Path:
    if kept := os.environ.get("FORAGE_TEST_STORE"):
        Path(kept).mkdir(parents=True, exist_ok=True)
        return Path(kept).resolve()
    # TemporaryDirectory can remove the store's read-only folders.
    folder = tempfile.TemporaryDirectory(prefix="forage-nix-")
    atexit.register(folder.cleanup)
    return Path(folder.name).resolve()


def environment(**options: str) -> dict[str, str]:
    """The variables under which any Nix command uses the tests' store and settings.

    Keyword arguments are further nix.conf settings, with `_` for `-`.
    """
    require_nix()
    root = _root()
    extra = "".join(f"{name.replace('_', '-')} = {value}\n" for name, value in options.items())
    # curl refuses a proxy of an unknown scheme before it opens any connection.
    proxies = dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), "offline://offline")
    proxies["no_proxy"] = ""
    return {
        "PATH": f"{Path(binary()).parent}{os.pathsep}{os.environ['PATH']}",
        "NIX_CONFIG": _CONFIG + extra,
        "NIX_CONF_DIR": str(root / "etc"),
        "NIX_USER_CONF_FILES": str(root / "etc" / "nix.conf"),
        "NIX_LOG_DIR": str(root / "log"),
        "NIX_PATH": "",
        "NIX_REMOTE": "local",
        "NIX_STATE_DIR": str(root / "state"),
        "NIX_STORE_DIR": str(root / "store"),
        "XDG_CACHE_HOME": str(root / "cache"),
        **proxies,
        **{name.upper(): value for name, value in proxies.items()},
    }


def run(*arguments: str | Path, cwd: Path | None = None, **options: str):
    """Run `nix ARGUMENTS` and return the finished process, or raise NixError."""
    variables = {**os.environ, **environment(**options)}
    command = [binary(), "--offline", *map(str, arguments)]
    result = subprocess.run(
        command, cwd=cwd, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if result.returncode != 0:
        raise NixError(command, result.stderr)
    return result


def _installable(target: Expr | str) -> list[str]:
    return ["--expr", target.text] if isinstance(target, Expr) else [target]


def _evaluate(target: Expr | str, apply: str | None, cwd: Path | None):
    applied = ["--apply", apply] if apply else []
    return run("eval", "--json", *_installable(target), *applied, cwd=cwd)


def evaluate(target: Expr | str, apply: str | None = None, *, cwd: Path | None = None) -> Any:
    """The value of an expression or flake attribute, after the Nix function `apply`."""
    return json.loads(_evaluate(target, apply, cwd).stdout)


def warnings(target: Expr | str, apply: str | None = None, *, cwd: Path | None = None) -> list[str]:
    """What a successful evaluation warns about or traces."""
    stderr = _evaluate(target, apply, cwd).stderr
    return re.findall(r"^(?:trace: )?(?:evaluation warning|trace): (.*)", stderr, re.MULTILINE)


def build(target: Expr | str, *, cwd: Path | None = None, **options: str) -> Build:
    """Build one derivation. Its log is returned even if it was built before."""
    require_build()
    arguments = ["build", "--json", "--no-link", "--print-build-logs", *_installable(target)]
    drv_path = Path(json.loads(run(*arguments, cwd=cwd, **options).stdout)[0]["drvPath"])
    declared = drv_path.read_text().partition("]")[0]
    outputs = {name: Path(path) for name, path in re.findall(r'\("([^"]+)","([^"]+)"', declared)}
    return Build(drv_path, outputs, run("log", drv_path).stdout)


def evaluation_error(target: Expr | str, apply: str | None = None, **keywords: Any) -> str:
    """The stderr of an evaluation that must fail."""
    with pytest.raises(NixError) as caught:
        evaluate(target, apply, **keywords)
    return caught.value.stderr


def build_error(target: Expr | str, **keywords: Any) -> str:
    """The stderr, build logs included, of a build that must fail."""
    with pytest.raises(NixError) as caught:
        build(target, **keywords)
    return caught.value.stderr


def closure(path: Path | str) -> list[Path]:
    """All that a store path refers to. For a .drv file, that is all that its build needs."""
    derivation = ["--derivation"] if str(path).endswith(".drv") else []
    return [Path(line) for line in run("path-info", "-r", *derivation, path).stdout.splitlines()]


def add_source(folder: Path) -> Source:
    path = run("store", "add-path", "--name", "source", folder).stdout.strip()
    return Source(Path(path), run("hash", "path", path).stdout.strip())


# The stand-in


def stand_in(
    line: str = "nixos-25.11",
    *,
    real_torch: bool | str | Path = False,
    nvcc: Path | None = None,
    **settings: Any,
) -> Source:
    """A stand-in for one nixpkgs line. tests/nixpkgs/README.md lists the settings."""
    python = sys.executable if isinstance(real_torch, bool) else str(real_torch)
    described = require_torch(python) if real_torch else _describe_python(python)
    host = {**_host(), "python": {key: described[key] for key in ("executable", "include")}}
    chosen = {"line": line}
    if torch := described["torch"]:
        chosen |= {"realTorch": {"modules": torch["modules"]}, "torchVersion": torch["version"]}
        host["cudaRoots"] = host["cudaRoots"] + torch["cudaRoots"]
    if nvcc:
        host["tools"] = {**host["tools"], "nvcc": str(nvcc)}
        host["fingerprint"] += hashlib.sha256(nvcc.read_bytes()).hexdigest()
    for name, value in settings.items():
        chosen[re.sub(r"_(.)", lambda match: match[1].upper(), name)] = value
    return _add_stand_in(json.dumps({**chosen, "host": host}, indent=2, sort_keys=True))


@cache
def _add_stand_in(settings: str) -> Source:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "nixpkgs")
        shutil.copytree(STAND_IN, folder, ignore=shutil.ignore_patterns("__pycache__"))
        (folder / "settings.json").write_text(settings)
        return add_source(folder)


def _find(names: str, prefix: str = "") -> dict[str, str]:
    return {name: path for name in names.split() if (path := shutil.which(prefix + name))}


def _output(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout.decode()


@cache
def _host() -> dict[str, Any]:
    tools = _find(_PROGRAMS)
    compilers = {}
    for system in ("x86_64-linux", "aarch64-linux"):
        prefix = "" if system == HOST_SYSTEM else f"{system}-gnu-"
        if len(found := _find("gcc g++", prefix)) == 2:
            binutils = _find(_BINUTILS, prefix)
            compilers[system] = {"cc": found["gcc"], "cxx": found["g++"], "binutils": binutils}
    roots = []
    if "nvcc" in tools:
        steps = _output(tools["nvcc"], "--dryrun", "-E", "-x", "cu", os.devnull)
        roots = [str(Path(top).resolve()) for top in re.findall(r"^#\$ TOP=(.*)", steps, re.M)]
    # A kept store must not serve what an older compiler built.
    versions = "".join(_output(compiler["cxx"], "--version") for compiler in compilers.values())
    fingerprint = hashlib.sha256(versions.encode()).hexdigest()
    return {"tools": tools, "compilers": compilers, "cudaRoots": roots, "fingerprint": fingerprint}


@cache
def _describe_python(python: str, *flags: str) -> dict[str, Any]:
    return json.loads(subprocess.check_output([python, STAND_IN / "describe_python.py", *flags]))


# Skipping


def require_nix() -> None:
    if binary() is None:
        pytest.skip("Nix is not installed")


@cache
def _build_obstacle() -> str | None:
    if missing := {"cmake", "ninja"} - _host()["tools"].keys():
        return f"{' and '.join(sorted(missing))} not installed"
    if HOST_SYSTEM not in _host()["compilers"]:
        return "the stand-in builds only on Linux with gcc and g++"
    probe = stand_in().call("can-build.nix", bash=_host()["tools"]["bash"], system=HOST_SYSTEM)
    try:
        run("build", "--no-link", *_installable(probe))
    except NixError as error:
        return f"Nix cannot build here: {error.stderr.strip()}"
    return None


def require_build() -> None:
    if obstacle := _build_obstacle():
        pytest.skip(obstacle)


def require_nvcc() -> None:
    if "nvcc" not in _host()["tools"]:
        pytest.skip("nvcc is not installed")


def require_hipcc() -> None:
    if "hipcc" not in _host()["tools"]:
        pytest.skip("hipcc is not installed")


def require_compiler(system: str) -> None:
    if system not in _host()["compilers"]:
        pytest.skip(f"{system}-gnu-g++ is not installed")


def require_torch(python: str = sys.executable) -> dict[str, Any]:
    described = _describe_python(python, "--torch")
    if described["torch"] is None:
        pytest.skip(f"torch is not installed for {python}")
    if not Path(described["include"], "Python.h").exists():
        pytest.skip(f"Python.h is not installed for {python}")
    return described
