"""Made-up hosts for templates/lib/find-driver.sh, which finds one through FORAGE_DRIVER_ROOT.

The driver's libcuda gets its version from a sibling library, so it loads only if both are found.
Beside them lie a libc and a libstdc++ that abort the process which loads them.
"""

import platform
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

MULTIARCH = f"usr/lib/{platform.machine()}-linux-gnu"
TEGRA = "usr/lib/aarch64-linux-gnu"
POISONED = "a poisoned library was loaded"
# Python that prints the version of whichever driver the loader finds.
PRINT_VERSION = "import ctypes; print(ctypes.CDLL('libcuda.so.1').made_up_version())"


@dataclass(frozen=True)
class Layout:
    folder: str
    sibling: str = "libnvidia-gpucomp.so.{version}"
    file: str = "libcuda.so.{version}"
    sibling_folder: str | None = None
    linked_from: str | None = None


LAYOUTS = {
    "ubuntu": Layout(MULTIARCH),
    "debian": Layout(f"{MULTIARCH}/nvidia/current", linked_from=MULTIARCH),
    "rhel": Layout("usr/lib64"),
    "arch": Layout("usr/lib"),
    "wsl": Layout("usr/lib/wsl/lib", "libdxcore.so", "libcuda.so.1"),
    "jetson-35": Layout(f"{TEGRA}/tegra", "libnvrm_gpu.so", "libcuda.so.1.1"),
    "jetson-36": Layout(f"{TEGRA}/nvidia", "libnvrm_gpu.so", "libcuda.so.1.1"),
    "jetson-39": Layout(
        "opt/nvidia/l4t-gpu-libs/openrm", "libnvos.so", "libcuda.so.1.1", f"{TEGRA}/nvidia", TEGRA
    ),
    "docker": Layout("usr/lib64", "libnvidia-ptxjitcompiler.so.1"),
    "docker-on-wsl": Layout(
        "usr/lib/wsl/drivers/nvmdi.inf_1", "libdxcore.so", "libcuda_loader.so", "usr/lib/wsl/lib"
    ),
    "gke": Layout("usr/local/nvidia/lib64"),
    "apptainer": Layout(".singularity.d/libs", file="libcuda.so.1"),
}

_LIBCUDA = """
const char bulk[%d] = {1};
int sibling_version(void);
int made_up_version(void) { return sibling_version(); }
"""
# It stands in for libc, so it cannot call libc. As libc, it stops a program even before this
# runs: the loader misses libc's symbols in it.
_POISON = r"""
static const char said[] = "%s\n";
__attribute__((constructor)) static void poison(void) {
#ifdef __x86_64__
  long call = 1;
  __asm__ volatile("syscall" : "+a"(call) : "D"(2L), "S"(said), "d"(sizeof said - 1)
                   : "rcx", "r11", "memory");
#else
  __asm__ volatile("mov x0, 2; mov x1, %%0; mov x2, %%1; mov x8, 64; svc 0"
                   : : "r"(said), "r"(sizeof said - 1) : "x0", "x1", "x2", "x8", "memory");
#endif
  __builtin_trap();
}
"""


def compile_library(path: Path, soname: str, source: str, *inputs: Path) -> None:
    if platform.system() != "Linux" or not shutil.which("gcc"):
        pytest.skip("needs gcc, on Linux")
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["gcc", "-shared", "-fPIC", "-nostdlib", f"-Wl,-soname,{soname}", "-o", path]
    subprocess.run([*command, "-xc", "-", "-xnone", *inputs], input=source, text=True, check=True)


def link(path: Path, target: Path | str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(target)


def install(root: Path, layout: Layout, version: int = 570, size_bytes: int = 140_000) -> Path:
    """Puts a driver and the poison under `root`, and returns the folder of its libcuda."""
    folder = root / layout.folder
    sibling = root / (layout.sibling_folder or layout.folder)
    sibling /= layout.sibling.format(version=version)
    file = folder / layout.file.format(version=version)
    compile_library(sibling, sibling.name, f"int sibling_version(void) {{ return {version}; }}")
    compile_library(file, "libcuda.so.1", _LIBCUDA % size_bytes, sibling)
    if file.name != "libcuda.so.1":
        link(folder / "libcuda.so.1", file.name)
    if layout.linked_from:
        link(root / layout.linked_from / "libcuda.so.1", folder / "libcuda.so.1")
    for name in ("libc.so.6", "libstdc++.so.6"):
        compile_library(folder / name, name, _POISON % POISONED)
        if sibling.parent != folder:
            shutil.copy(folder / name, sibling.parent)
    return folder
