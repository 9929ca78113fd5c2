"""Describing this machine, with made-up tools and a made-up /proc and /sys."""

import os
import platform
import shutil
import time

import pytest

from forage_gen.machines.describing import fleet_entry
from forage_gen.machines.local import local_host
from hosts.outputs import CATALOG, ROCMINFO, amd_smi, cpuinfo, query, tegra_release


@pytest.fixture
def host(project, monkeypatch):
    monkeypatch.setenv("SLEEP", shutil.which("sleep"))
    monkeypatch.setenv("PATH", str(project / "bin"))
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "release", lambda: "6.1.0")
    project.write("proc/cpuinfo", cpuinfo("Zen 3"))

    def described(script=None, timeout=5):
        if script:
            project.write("bin/nvidia-smi", f"#!/bin/sh\n{script}\n")
            os.chmod(project / "bin/nvidia-smi", 0o755)
        found = local_host(CATALOG, project.root, timeout)
        return fleet_entry(found.machine, CATALOG), [p.detected for p in found.problems]

    return described


def test_no_tool_and_no_device_is_a_machine_without_a_gpu(host):
    assert host() == ({"cpu": "avx2"}, [])


def test_a_working_driver(host):
    entry, problems = host(f"echo '{query('NVIDIA H100 PCIe, 9.0, 535.54.03')}'")
    assert (entry, problems) == (
        {"gpu": "NVIDIA H100 PCIe", "driver": "535.54.03", "cpu": "avx2"},
        [],
    )


def test_an_old_tool_is_asked_again_without_the_field(host):
    entry, _ = host(
        'case "$1" in *compute_cap*) echo \'Field "compute_cap" is not a valid field\'; exit 2;;\n'
        "*) echo 'name, driver_version'; echo 'Tesla T4, 470.182.03';; esac"
    )
    assert entry["gpu"] == "Tesla T4"


def test_a_hanging_tool_times_out(host):
    started = time.monotonic()
    entry, problems = host('"$SLEEP" 60', timeout=0.3)
    assert time.monotonic() - started < 10
    assert (entry["gpu"], problems) == ("unknown", ["nvidia-smi timed out after 0.3 seconds"])


def test_a_card_without_a_driver_is_still_a_gpu(host, project):
    project.write("sys/bus/pci/devices/1/vendor", "0x10de\n")
    project.write("sys/bus/pci/devices/1/class", "0x030200\n")
    entry, problems = host()
    assert (entry["gpu"], problems) == ("unknown", ["an NVIDIA GPU, but no nvidia-smi"])


def test_the_kernel_tells_an_amd_gpu(host, project):
    project.write("sys/class/kfd/kfd/topology/nodes/1/properties", "gfx_target_version 90010\n")
    assert host()[0]["gpu"] == "gfx90a"


@pytest.mark.parametrize(
    ("tools", "gpu", "problems"),
    [
        ({"rocminfo": ROCMINFO}, "AMD Instinct MI300X", 0),
        ({"amd-smi": amd_smi(("N/A", "gfx950"))}, "gfx950", 0),
        ({"rocminfo": "Unable to open /dev/kfd", "amd-smi": amd_smi(("", "gfx90a"))}, "gfx90a", 0),
        ({"amd-smi": amd_smi(("AMD Instinct MI210", None))}, "AMD Instinct MI210", 0),
        ({"rocminfo": "Unable to open /dev/kfd"}, "unknown", 1),
    ],
)
def test_amds_tools(host, project, tools, gpu, problems):
    for name, text in tools.items():
        project.write(f"opt/rocm/bin/{name}", f"#!/bin/sh\necho '{text}'\n")
        os.chmod(project / f"opt/rocm/bin/{name}", 0o755)
    entry, found = host()
    assert (entry["gpu"], len(found)) == (gpu, problems)


def test_rocm_without_its_module_hides_a_gpu_only_if_there_is_a_card(host, project):
    project.write("opt/rocm/bin/rocminfo", "#!/bin/sh\necho 'ROCk module is NOT loaded'\n")
    os.chmod(project / "opt/rocm/bin/rocminfo", 0o755)
    assert host() == ({"cpu": "avx2"}, [])
    project.write("sys/bus/pci/devices/1/vendor", "0x1002\n")
    project.write("sys/bus/pci/devices/1/class", "0x120000\n")
    assert host()[0]["gpu"] == "unknown"


def test_a_jetson_needs_no_nvidia_smi(host, project, monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    project.write("proc/cpuinfo", cpuinfo("Graviton2 (Neoverse N1)"))
    project.write("etc/nv_tegra_release", tegra_release("35.4.1"))
    assert host() == (
        {"gpu": "unknown", "jetpack": "5.1", "cpu": "armv8.2"},
        ["a Jetson that is not named"],
    )
    project.write("proc/device-tree/model", "NVIDIA Jetson Xavier NX Developer Kit\0")
    assert host() == ({"gpu": "Jetson Xavier NX", "jetpack": "5.1", "cpu": "armv8.2"}, [])
