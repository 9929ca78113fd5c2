"""Builds the probe into dist/. Like PyTorch, it takes options from the environment alone."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

PROJECT = json.loads(Path("project.json").read_text())
NAME, VERSION = PROJECT["name"], Path("version.txt").read_text().strip()
if NAME == "torch":
    VERSION = os.environ.get("PYTORCH_BUILD_VERSION", VERSION)
PACKAGE = Path("dist", NAME).absolute()
DISTRIBUTION = PROJECT.get("pname", NAME).replace("-", "_")
FORWARDED = re.compile(r"(USE|BUILD|CMAKE)_.*|BLAS|TORCH_CUDA_ARCH_LIST|PYTORCH_ROCM_ARCH")
OPTIONS = {
    name: value
    for name, value in os.environ.items()
    if FORWARDED.fullmatch(name) and name != "CMAKE_PREFIX_PATH"
}


def compile_probe():
    environment = {"CXXFLAGS": os.environ.get("CFLAGS", ""), **os.environ}
    options = {"PACKAGE": NAME, "CMAKE_INSTALL_PREFIX": PACKAGE, **OPTIONS}
    definitions = [f"-D{name}={value}" for name, value in options.items()]
    subprocess.run(["cmake", "-B", "build", "-GNinja", *definitions], env=environment, check=True)
    jobs = os.environ.get("MAX_JOBS", "1")
    subprocess.run(["ninja", "-C", "build", "-j", jobs, "install"], check=True)
    for folder in ("include", "share"):
        (PACKAGE / folder).mkdir()
    if "PYTORCH_ROCM_ARCH" in OPTIONS:
        (PACKAGE / "share/ATenConfig.cmake").write_text(f"{Path.cwd()}/torch/include")
    write_module(["typing_extensions" if NAME == "torch" else "torch"])


def write_module(needs):
    imports = "".join(f"import {module}\n" for module in needs)
    (PACKAGE / "__init__.py").write_text(f"{imports}__version__ = {VERSION!r}\n")


def link_installed(torch, *siblings):
    """Lay out a real torch. Its lib/ stays one link, so that $ORIGIN finds its neighbours."""
    for entry in Path(torch).iterdir():
        if entry.name == "share":
            shutil.copytree(entry, PACKAGE / "share")
        else:
            (PACKAGE / entry.name).symlink_to(entry)
    for entry in map(Path, siblings):
        (PACKAGE.parent / entry.name).symlink_to(entry)


def write_records():
    metadata = PACKAGE.parent / f"{DISTRIBUTION}-{VERSION}.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {NAME}\nVersion: {VERSION}\n")
    notes = {file.name: file.read_text().strip() for file in Path("notes").iterdir()}
    built_with = {"environment": dict(os.environ), "cmake_options": OPTIONS, "notes": notes}
    record = json.dumps(built_with, indent=2)
    # Without their hashes, the recorded store paths do not become run-time dependencies.
    (PACKAGE / "build-record.json").write_text(re.sub(r"/[a-z0-9]{32}-", "/", record))


if "<" in Path("pyproject.toml").read_text():
    raise SystemExit("Missing dependencies: this setuptools is newer than pyproject.toml allows")
PACKAGE.mkdir(parents=True)
if Path("installed.json").exists():
    link_installed(*json.loads(Path("installed.json").read_text()))
elif "imports" in PROJECT:
    write_module(PROJECT["imports"])
else:
    compile_probe()
write_records()
