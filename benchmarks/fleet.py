"""Time the planning of fleets, from reading matrix.yaml to the finished plan.

First 1,000 machines of 40 kinds that are typed into the matrix, then 10,000 in each format of
inventory. Each run is a new process, so it also imports the code and loads the catalog. Exits 1 if
a median or a peak of memory misses its target.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

from forage_gen import load_catalog
from forage_gen.catalog.node_labels import load_node_labels
from forage_gen.compat.names import find_gpu

MACHINES = 1000
KINDS = 40
TARGET_SECONDS = 1.0
NODES = 10_000
INVENTORY_SECONDS = 10.0
INVENTORY_MB = 300

PYTHONS = "matrix:\n  python: [3.11, 3.12, 3.13]\n"
X86 = ["Haswell", "Cascade Lake", "Sapphire Rapids", "Zen 2", "Zen 4"]
ARM = ["Graviton2", "Graviton3", "Graviton4"]
# Each with the first of DRIVERS that knows it.
GPUS = {
    "GTX 1080": 0,
    "T4": 0,
    "A100": 0,
    "RTX 3090": 0,
    "L40S": 0,
    "H100": 0,
    "[T4, A10]": 0,
    "[RTX 3090, H100]": 0,
    "B200": 2,
    "RTX 5090": 2,
    "[RTX 4090, RTX 5090]": 2,
}
DRIVERS = ["535.183.01", "550.127.05", "570.172.08", "580.82.07"]

TIMED = """
import re, sys, time
start = time.perf_counter()
from forage_gen.project.lock import load_plan
plan = load_plan(sys.argv[1])
seconds = time.perf_counter() - start
proved = all(problem.rule != "fleet-search-cut-short" for problem in plan.warnings)
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) // 1024
print(seconds, sum(member.size for member in plan.spec.fleet), len(plan.variants), proved, peak)
print(time.process_time())
"""


def matrix_text(strategy: str, seed: int) -> str:
    dice = random.Random(seed)
    kinds = dict.fromkeys(f"{{cpu: {cpu}}}" for cpu in (*X86[:3], *ARM))
    kinds["{gpu: GH200, driver: 570.172.08, cpu: Grace}"] = None
    while len(kinds) < KINDS:
        gpu = dice.choice(list(GPUS))
        driver = dice.choice(DRIVERS[GPUS[gpu] :])
        kinds[f"{{gpu: {gpu}, driver: {driver}, cpu: {dice.choice(X86)}}}"] = None
    entries = [*kinds, *dice.choices(list(kinds), k=MACHINES - KINDS)]
    return f"strategy: {strategy}\n{PYTHONS}fleet:\n" + "".join(
        f"  node-{number:04}: {entry}\n" for number, entry in enumerate(entries)
    )


class Kind(NamedTuple):
    gpu: str
    driver: str
    cpu: str

    @property
    def capability(self) -> str:
        gpu = find_gpu(self.gpu, load_catalog())
        return gpu.capability.dotted if gpu and gpu.capability else ""

    @property
    def features(self) -> frozenset[str]:
        return load_catalog().cpus[self.cpu].features


def labels(kind: Kind) -> dict[str, str]:
    """About as many as the labellers give a real node."""
    facts = load_node_labels()
    names = [name for name, flags in facts.cpu_features.items() if kind.features >= set(flags)]
    names += [f"OTHER{number}" for number in range(80)]
    return {
        facts.hostname: "@NAME@",
        facts.arch: "amd64",
        facts.os: "linux",
        **{facts.cpu_prefix + name: "true" for name in names},
        facts.product: kind.gpu.replace(" ", "-"),
        facts.driver: kind.driver,
        **dict(zip(facts.capability, kind.capability.split("."), strict=True)),
        **dict(zip(facts.driver_parts[0], kind.driver.split("."), strict=True)),
    }


def node(kind: Kind) -> dict[str, object]:
    """With the 25 images and the conditions that are most of a real one."""
    image = "registry.example.org/team/image"
    images = [
        {"names": [f"{image}@sha256:{number:064}", f"{image}:{number}"], "sizeBytes": 10**9}
        for number in range(25)
    ]
    condition = dict.fromkeys(("lastHeartbeatTime", "message", "reason", "status"), "x" * 24)
    conditions = [condition | {"type": str(number)} for number in range(5)]
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"labels": labels(kind), "name": "@NAME@"},
        "status": {"capacity": {"nvidia.com/gpu": "8"}, "conditions": conditions, "images": images},
    }


def described(kind: Kind) -> str:
    listed = ("\n" + " " * 20).join(map("=".join, labels(kind).items()))
    pods = "  default  some-pod-0123456789  100m (0%)  0 (0%)  128Mi (0%)  0 (0%)  12d\n" * 40
    return f"Name:  @NAME@\nRoles:  <none>\nLabels:  {listed}\nNon-terminated Pods:\n{pods}\n"


def pdsh(kind: Kind) -> str:
    flags = " ".join(["fpu sse2", *sorted(kind.features), *(f"flag{n}" for n in range(150))])
    lines = [
        "name, compute_cap, driver_version",
        *[f"NVIDIA {kind.gpu}, {kind.capability}, {kind.driver}"] * 8,
        "Architecture:    x86_64",
        "BogoMIPS:        @NAME@",
        *(f"Other field {number}:    some value" for number in range(35)),
        f"Flags:           {flags}",
    ]
    return "".join(f"@NAME@: {line}\n" for line in lines)


def scontrol(kind: Kind) -> str:
    gres, feature = (text.lower().replace(" ", "") for text in (kind.gpu, kind.cpu))
    more = "   RealMemory=1031000 AllocMem=0 FreeMem=1000000 Sockets=2 Boards=1\n" * 12
    return f"NodeName=@NAME@ Arch=x86_64\n   ActiveFeatures={feature}\n   Gres=gpu:{gres}:8\n{more}"


def as_json(kind: Kind) -> str:
    return textwrap.indent(json.dumps(node(kind), indent=4), " " * 8)


def as_yaml(kind: Kind) -> str:
    return yaml.safe_dump([node(kind)]).replace("'@NAME@'", "@NAME@")


# The start of the file, a machine, what stands between two, and the end.
FORMATS: dict[str, tuple[str, Callable[[Kind], str], str, str]] = {
    "-o json": ('{"apiVersion": "v1", "items": [\n', as_json, ",\n", '], "kind": "List"}\n'),
    "-o yaml": ("apiVersion: v1\nitems:\n", as_yaml, "", "kind: List\n"),
    "describe": ("", described, "", ""),
    "scontrol": ("", scontrol, "\n", ""),
    "pdsh": ("", pdsh, "", ""),
    "CSV": ("host,gpu,driver,cpu\n", lambda kind: f"@NAME@,8x {','.join(kind)}", "\n", "\n"),
}


def inventory(form: str, nodes: int, seed: int) -> Iterator[str]:
    dice = random.Random(seed)
    gpus = [(gpu, first) for gpu, first in GPUS.items() if "[" not in gpu]
    kinds = [Kind(g, driver, cpu) for g, first in gpus for driver in DRIVERS[first:] for cpu in X86]
    start, write, between, end = FORMATS[form]
    texts = [write(kind) for kind in dice.sample(kinds, KINDS)]
    for number in range(nodes):
        yield between if number else start
        yield dice.choice(texts).replace("@NAME@", f"node-{number:05}")
    yield end


def meets(label: str, folder: str, runs: int, target: float) -> bool:
    command = [sys.executable, "-c", TIMED, folder]
    results = [subprocess.check_output(command, text=True).split() for _ in range(runs)]
    seconds = [float(result[0]) for result in results]
    _, machines, builds, proved, *_ = results[0]
    busy = statistics.median(float(result[5]) for result in results)
    median, peak = statistics.median(seconds), max(int(result[4]) for result in results)
    print(
        f"{label:<19}{machines:<10}{builds:<8}{proved:<8}"
        f"{median:.2f} s   {max(seconds):.2f} s   {busy:.2f} s   {peak} MB"
    )
    return median < target and peak < INVENTORY_MB


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--nodes", type=int, default=NODES)
    options = parser.parse_args()
    met = []
    print("fleet              machines  builds  proved  median   slowest  CPU      peak")
    with tempfile.TemporaryDirectory() as folder:
        matrix, nodes = Path(folder, "matrix.yaml"), Path(folder, "nodes")
        for strategy in ("fleet", "fleet-tuned"):
            matrix.write_text(matrix_text(strategy, options.seed))
            met.append(meets(strategy, folder, options.runs, TARGET_SECONDS))
        matrix.write_text(f"strategy: fleet\n{PYTHONS}fleet:\n  cluster: {{from: nodes}}\n")
        for form in FORMATS:
            with nodes.open("w") as file:
                file.writelines(inventory(form, options.nodes, options.seed))
            label = f"{form}, {nodes.stat().st_size / 1e6:.1f} MB"
            met.append(meets(label, folder, options.runs, INVENTORY_SECONDS))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
