"""Nix's time and memory for 14 builds that differ only in Python and CPU level, against one.

python benchmarks/evaluate.py NIXPKGS [--cuda 12.8]
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from forage_gen import apply_changes, load_plan, pending_changes
from forage_gen.compat.facts import ANY_HASH

LEVELS = ["baseline", "avx", "avx2", "avx512", "avx512vnni", "avx512bf16", "amx"]
PYTHONS = ["3.12", "3.13"]


def measure(*arguments: str) -> tuple[float, int]:
    """Seconds of CPU and peak MB, as medians of five runs."""
    runs = []
    for _ in range(5):
        command = ["nix", "--extra-experimental-features", "nix-command", "eval", *arguments]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"This failed: {subprocess.list2cmdline(command)}")
        runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024))
    return statistics.median(s for s, _ in runs), statistics.median_low(mb for _, mb in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nixpkgs", type=Path)
    parser.add_argument("--cuda", default="12.8")
    options = parser.parse_args()
    pin = {"rev": "1" * 40, "nar_hash": ANY_HASH, "torch": "2.9", "python": PYTHONS}
    matrix = {
        "nixpkgs": "given",
        "pins": {"given": {**pin, "cuda": options.cuda}},
        "matrix": {"python": PYTHONS, "gpu_arch": "sm90", "cpu_isa": LEVELS, "cuda": options.cuda},
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "matrix.yaml").write_text(json.dumps(matrix))
        plan = load_plan(folder)
        apply_changes(pending_changes(plan))
        source = options.nixpkgs.resolve()
        shared = f"(import {folder}/nix {{ nixpkgsSrcs.given = {source}; }}).packages.x86_64-linux"
        names = [variant.name for variant in plan.variants]
        alone = (
            f"import {folder}/nix/variants/{n}.nix {{ nixpkgsSrc = {source}; }}" for n in names
        )
        cases = {
            "One": [f"set.{names[0]}"],
            f"{len(names)}, through the flake": [f"set.{name}" for name in names],
            f"{len(names)}, each imported alone": list(alone),
        }
        for label, packages in cases.items():
            paths = " ".join(f"({package}).drvPath" for package in packages)
            expression = f"let set = {shared}; in [ {paths} ]"
            seconds, megabytes = measure("--impure", "--json", "--expr", expression)
            print(f"| {label} | {seconds:.2f} s | {megabytes} MB |")


if __name__ == "__main__":
    main()
