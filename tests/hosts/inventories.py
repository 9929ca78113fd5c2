"""Made-up clusters, in the layouts of the tools that list them."""

import json
from typing import NamedTuple

import yaml

from forage_gen.compat.names import find_gpu
from hosts.outputs import CATALOG, amd_smi, lscpu, query
from support.project import forage_gen

# Node Feature Discovery's names where they are not the flag in capitals, and what it leaves out.
RENAMED = {"fma": "FMA3"}
UNLABELLED = {"pni", "ssse3", "sse4_1", "sse4_2", "popcnt", "f16c"}
AMD_DEVICES = {"MI300X": "74a1", "MI210": "740f", "RX 7900 XTX": "744c"}


class Box(NamedTuple):
    name: str
    cpu: str
    gpu: str | None = None
    driver: str | None = None

    @property
    def target(self):
        return find_gpu(self.gpu, CATALOG) if self.gpu else None


BOXES = [
    Box("gpu001", "Sapphire Rapids", "H100", "570.172.08"),
    Box("inf01", "Zen 3", "L40S", "550.54.15"),
    Box("gpu002", "Sapphire Rapids", "H100", "570.172.08"),
    Box("amd1", "Zen 4", "MI300X"),
    Box("web", "Graviton3 (Neoverse V1)"),
]
KINDS = [
    (["gpu001", "gpu002"], ["9.0"], "570.172.08", "amx"),
    (["inf01"], ["8.9"], "550.54.15", "avx2"),
    (["amd1"], ["gfx942"], None, "avx512bf16"),
    (["web"], [], None, "armv8.4+sve"),
]


def labels(box):
    cpu = CATALOG.cpus[box.cpu]
    found = {
        "kubernetes.io/hostname": box.name,
        "kubernetes.io/os": "linux",
        "kubernetes.io/arch": "amd64" if cpu.system.startswith("x86") else "arm64",
        "feature.node.kubernetes.io/kernel-version.major": "6",
    }
    for flag in sorted(cpu.features - UNLABELLED):
        name = RENAMED.get(flag, flag.upper().replace("_", ""))
        found[f"feature.node.kubernetes.io/cpu-cpuid.{name}"] = "true"
    if box.gpu in AMD_DEVICES:
        found["amd.com/gpu.device-id"] = AMD_DEVICES[box.gpu]
    elif box.gpu:
        major, minor = box.target.capability.dotted.split(".")
        parts = zip(("major", "minor", "revision"), [*box.driver.split("."), ""], strict=False)
        found |= {
            "nvidia.com/gpu.product": f"NVIDIA {box.gpu}".replace(" ", "-"),
            "nvidia.com/gpu.compute.major": major,
            "nvidia.com/gpu.compute.minor": minor,
            "nvidia.com/cuda.driver-version.full": box.driver,
            **{f"nvidia.com/cuda.driver-version.{part}": number for part, number in parts},
        }
    return found


def node(name, own_labels, capacity=None):
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"annotations": {"note": "kind: Pod\n}]"}, "labels": own_labels, "name": name},
        "spec": {"taints": [{"key": "nvidia.com/gpu", "effect": "NoSchedule"}]},
        "status": {
            "capacity": {"cpu": "64", **(capacity or {})},
            "images": [{"names": ["registry.example.org/a:1"], "sizeBytes": 5}],
        },
    }


def node_list(nodes):
    return {"apiVersion": "v1", "items": nodes, "kind": "List", "metadata": {"resourceVersion": ""}}


def nodes(boxes):
    return [node(box.name, labels(box)) for box in boxes]


def kubectl_json(boxes):
    return json.dumps(node_list(nodes(boxes)), indent=4) + "\n"


def kubectl_yaml(boxes):
    return yaml.safe_dump(node_list(nodes(boxes)))


def described(boxes):
    margin = "\n" + " " * 20
    return "\n\n".join(
        f"Name:               {box.name}\nRoles:              <none>\n"
        f"Labels:             {margin.join(map('='.join, labels(box).items()))}\n"
        "Annotations:        nvidia.com/gpu.product: T4\n"
        "Taints:             nvidia.com/gpu.present=true:NoSchedule\n"
        "Capacity:\n  cpu:             64\n  nvidia.com/gpu:  0\n"
        "System Info:\n  Architecture:    amd64\n"
        for box in boxes
    )


def output(box):
    if box.gpu in AMD_DEVICES:
        return amd_smi((f"AMD Instinct {box.gpu}", box.target.gfx)) + lscpu(box.cpu)
    if box.gpu is None:
        return "bash: line 1: nvidia-smi: command not found\n" + lscpu(box.cpu)
    return query(f"NVIDIA {box.gpu}, {box.target.capability.dotted}, {box.driver}") + lscpu(box.cpu)


def prefixed(boxes, form="{}: {}"):
    """One line of each host in turn."""
    outputs = [[form.format(box.name, line) for line in output(box).splitlines()] for box in boxes]
    rounds = range(max(map(len, outputs)))
    return "".join(f"{line}\n" for at in rounds for own in outputs for line in own[at : at + 1])


def detect(*texts, status=0):
    for index, text in enumerate(texts):
        with open(f"{index}.txt", "wb") as file:
            file.write(text if isinstance(text, bytes) else text.encode())
    files = " ".join(f"--from {index}.txt" for index in range(len(texts)))
    return json.loads(forage_gen(f"detect {files} --json", status).stdout)


def targets(machine):
    return machine["gpus"] and [gpu["compute_capability"] or gpu["gfx"] for gpu in machine["gpus"]]


def kinds(found):
    return [(m["names"], targets(m), m["driver"], m["cpu_isa"]) for m in found["machines"]]


def rules(found):
    return [problem["rule"] for problem in found["problems"]]
