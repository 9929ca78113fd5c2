"""What the scheduler makes of an affinity, and a launcher of a made-up machine."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from hosts.inventories import AMD_DEVICES
from hosts.outputs import CATALOG, cpuinfo
from support.project import forage_gen

PINS = ["nixos-25.11", "nixos-unstable"]
KFD_VERSIONS = {"gfx942": 90402, "gfx90a": 90010, "gfx1100": 110000}


def deploy(line, status=0):
    return json.loads(forage_gen(f"deploy {line} --json", status).stdout)


def passes(test, values):
    value, listed = values.get(test["key"]), test.get("values")
    match test["operator"]:
        case "In":
            return value in listed
        case "NotIn":
            return value not in listed
        case "DoesNotExist":
            return value is None
    (bound,) = listed
    difference = int(value) - int(bound) if value and value.isdigit() else 0
    return {"Gt": difference > 0, "Lt": difference < 0}[test["operator"]]


def admits(affinity, name, labels):
    required = affinity["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    return any(
        all(passes(test, labels) for test in term.get("matchExpressions", ()))
        and all(passes(test, {"metadata.name": name}) for test in term.get("matchFields", ()))
        for term in required["nodeSelectorTerms"]
    )


def files_of(box):
    """Its /proc and /sys, and its tools as the text of scripts under bin/."""
    architecture = CATALOG.cpus[box.cpu].system.partition("-")[0]
    files = {
        "proc/cpuinfo": cpuinfo(box.cpu),
        "bin/uname": f"case $1 in -m) echo {architecture};; -s) echo Linux;; *) echo box;; esac",
    }
    if box.gpu in AMD_DEVICES:
        for number, version in enumerate([0, KFD_VERSIONS[box.target.gfx]]):
            path = f"sys/class/kfd/kfd/topology/nodes/{number}/properties"
            files[path] = f"simd_count 4\ngfx_target_version {version}\n"
    elif box.gpu:
        row = f"echo 'NVIDIA {box.gpu}, {box.target.capability.dotted}, {box.driver}'\n"
        files["bin/nvidia-smi"] = row * 2
    return files


def launch(script, files, folder, *arguments, **variables):
    """Run it with nothing but POSIX's own tools and the made-up ones."""
    for path, text in files.items():
        file = Path(folder, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!/bin/sh\n{text}\n" if path.startswith("bin/") else text)
        file.chmod(0o755)
    for tool in ("awk", "cat", "grep", "sed", "sort", "tr"):
        Path(folder, "bin", tool).symlink_to(shutil.which(tool))
    Path(folder, "launch.sh").write_text(script, encoding="utf-8")
    environment = {"PATH": f"{folder}/bin", "FORAGE_SYSROOT": str(folder), **variables}
    command = [os.environ.get("FORAGE_TEST_SH", "/bin/sh"), f"{folder}/launch.sh", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True)
