"""Describing the machine that this runs on."""

import contextlib
import os
import platform
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from forage_gen.base.files import MAX_TEXT_BYTES
from forage_gen.base.problems import Problem
from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import Machine, MachineGpu
from forage_gen.machines import gaps
from forage_gen.machines.gaps import ASK_AMD, ASK_GPU, GPU_QUERY, OLD_GPU_QUERY
from forage_gen.machines.reading import Host, Output, host_from, read_output

TIMEOUT_SECONDS = 10.0

# Where WSL and ROCm put their tools without adding to PATH.
_TOOL_FOLDERS = ("usr/lib/wsl/lib", "opt/rocm/bin")
_AMD_QUERIES = ((ASK_AMD,), ("amd-smi", "static", "--asic"))
_NVIDIA_SIGNS = ("proc/driver/nvidia", "dev/nvidiactl", "etc/nv_tegra_release")
_TEGRA_FILES = ("etc/nv_tegra_release", "proc/device-tree/model")
_AMD_SIGNS = ("dev/kfd", "dev/dxg")
_NVIDIA_VENDOR, _AMD_VENDOR = "0x10de", "0x1002"
# PCI's display controllers and accelerators.
_GPU_CLASSES = ("0x03", "0x12")


class _Unanswered(Exception):
    """A tool is there, but gave nothing to read."""


def _run(command: Sequence[str], timeout: float) -> bytes:
    """A tool's output. One stuck in the driver cannot be killed, so its end is not waited for."""
    with tempfile.TemporaryFile() as printed:
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as failure:
            raise _Unanswered(f"does not start ({failure.strerror})") from failure
        try:
            process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise _Unanswered(f"timed out after {timeout:g} seconds") from None
        finally:
            if process.poll() is None:
                with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                    if hasattr(os, "killpg"):
                        os.killpg(process.pid, signal.SIGKILL)
                    process.kill()
                    process.wait(0.5)
        printed.seek(0)
        return printed.read(MAX_TEXT_BYTES)


def _read(path: Path) -> str:
    try:
        return path.read_text("ascii", "replace")
    except OSError:
        return ""


def _tool(name: str, root: Path) -> str | None:
    folders = os.pathsep.join(str(root / folder) for folder in _TOOL_FOLDERS)
    return shutil.which(name) or shutil.which(name, path=folders)


def _ask_nvidia(program: str, catalog: Catalog, timeout: float) -> Output:
    """What nvidia-smi says. Each way of asking suits older drivers than the one before."""
    for arguments in (GPU_QUERY[1:], OLD_GPU_QUERY[1:], ()):
        output = read_output(_run([program, *arguments], timeout), None, catalog)
        if output.nvidia.listings or any(c.kind != "old" for c in output.nvidia.failures):
            return output
    if not output.is_understood:
        raise _Unanswered("lists no GPU")
    return output


def _has_hardware(root: Path, signs: Sequence[str], vendor: str) -> bool:
    return any(os.path.exists(root / sign) for sign in signs) or any(
        _read(device / "vendor").strip() == vendor
        and _read(device / "class").startswith(_GPU_CLASSES)
        for device in root.glob("sys/bus/pci/devices/*")
    )


def _amd_from_kernel(root: Path) -> Iterator[str]:
    """AMD's GPUs, in rocminfo's words. The kernel writes gfx90a as 90010, and 0 for a CPU."""
    for file in sorted(root.glob("sys/class/kfd/kfd/topology/nodes/*/properties")):
        found = _read(file).partition("gfx_target_version ")[2].split()[:1]
        if found and found[0].isdigit() and (version := int(found[0])):
            yield f"Name: gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}"


def _gpu_outputs(catalog: Catalog, root: Path, timeout: float) -> Iterator[Output | Problem]:
    about_board = "\n".join(_read(root / file) for file in _TEGRA_FILES)
    board = read_output(about_board.encode(), None, catalog)
    if any(board.tegra):
        yield board
    if program := _tool("nvidia-smi", root):
        try:
            yield _ask_nvidia(program, catalog, timeout)
        except _Unanswered as failure:
            yield gaps.broken_driver(f"nvidia-smi {failure}")
    elif _has_hardware(root, _NVIDIA_SIGNS, _NVIDIA_VENDOR) and not any(board.tegra):
        fix = f"Install the driver, or let this container use the GPU, then run `{ASK_GPU}`."
        yield gaps.broken_driver("an NVIDIA GPU, but no nvidia-smi", fix)
    yield from _amd_outputs(catalog, root, timeout)


def _amd_outputs(catalog: Catalog, root: Path, timeout: float) -> Iterator[Output | Problem]:
    """The first tool that gives every GPU's target, or else the kernel, or else what went wrong."""
    lesser: list[Output | Problem] = []
    for name, *arguments in _AMD_QUERIES:
        if program := _tool(name, root):
            try:
                asked = read_output(_run([program, *arguments], timeout), None, catalog)
            except _Unanswered as failure:
                fix = f"Repair it, and run `{' '.join((name, *arguments))}`."
                lesser.append(gaps.broken_driver(f"{name} {failure}", fix))
                continue
            gpus = [gpu for listing in asked.rocm.listings for gpu in listing]
            if gpus and all(gpu.gfx for gpu in gpus):
                yield asked
                return
            lesser = [asked, *lesser] if gpus else lesser + [asked] * asked.is_understood
    kernel = read_output("\n".join(_amd_from_kernel(root)).encode(), None, catalog)
    if kernel.rocm.listings:
        yield kernel
    elif lesser:
        first = lesser[0]
        # ROCm's compiler brings rocminfo along, also to machines without a GPU.
        has_no_module = isinstance(first, Output) and "NOT loaded" in (first.rocm.failure or "")
        if not has_no_module or _has_hardware(root, _AMD_SIGNS, _AMD_VENDOR):
            yield first


def _operating_system() -> str | None:
    if "microsoft" in platform.release().lower():
        return "wsl"
    return {"Darwin": "macos", "Windows": "windows"}.get(platform.system())


def local_host(catalog: Catalog, root: Path = Path("/"), timeout: float = TIMEOUT_SECONDS) -> Host:
    """This machine. It has no GPU only if neither a tool nor the kernel shows any."""
    architecture = platform.machine().lower()
    architecture = {"amd64": "x86_64", "arm64": "aarch64"}.get(architecture, architecture)
    if (system := _operating_system()) == "macos":
        return Host(Machine(gpus=(), cpu_system=f"{architecture}-darwin", os=system))
    cpu = f"Architecture: {architecture}\n{_read(root / 'proc/cpuinfo')}".encode()
    found = list(_gpu_outputs(catalog, root, timeout))
    outputs = [read_output(cpu, None, catalog), *(x for x in found if isinstance(x, Output))]
    failures = [item for item in found if isinstance(item, Problem)]
    machine, problems, model = host_from(outputs, catalog)
    gpus = (*(machine.gpus or ()), *[MachineGpu()] * len(failures))
    return Host(replace(machine, gpus=gpus, os=system), (*failures, *problems), model)
