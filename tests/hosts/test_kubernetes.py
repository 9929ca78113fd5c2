"""Machines from a cluster's list of nodes."""

import json
import textwrap

import pytest
import yaml

from forage_gen.catalog.node_labels import load_node_labels
from forage_gen.machines.inventory import source
from hosts.inventories import (
    BOXES,
    KINDS,
    Box,
    described,
    detect,
    kinds,
    kubectl_json,
    kubectl_yaml,
    labels,
    node,
    node_list,
    nodes,
    rules,
)
from hosts.outputs import CATALOG

JSON, YAML, DESCRIBED = kubectl_json(BOXES), kubectl_yaml(BOXES), described(BOXES)
PROMPT = "me@admin:~$ kubectl get nodes\n"
POD = {"kind": "Pod", "metadata": {"name": "p", "labels": {"nvidia.com/gpu.product": "T4"}}}
BARE = [{key: value for key, value in n.items() if key != "kind"} for n in nodes(BOXES)]
FORMS = {
    "json": JSON,
    "json on one line": json.dumps(node_list(nodes(BOXES))),
    "json from the API": json.dumps({"kind": "NodeList", "metadata": {"a": "1"}, "items": BARE}),
    "json with an unusual start": json.dumps({"x": [1], **node_list(nodes(BOXES))}),
    "json array": json.dumps(nodes(BOXES), indent=2),
    "json lines": "".join(json.dumps(one) + "\n" for one in nodes(BOXES)),
    "json appended": kubectl_json(BOXES[:2]) + kubectl_json(BOXES[1:]),
    "json with pods": json.dumps(node_list([POD, *nodes(BOXES)])),
    "json in lower case": JSON.replace('"Node"', '"node"', 1),
    "json pasted": f"[me@admin ~]$ kubectl get nodes -o json\n```json\n{JSON}```\n",
    "json from PowerShell": JSON.replace("\n", "\r\n").encode("utf-16"),
    "yaml": YAML,
    "yaml in flow style": "kind: List\nitems: " + json.dumps(BARE),
    "yaml documents": yaml.safe_dump_all(nodes(BOXES)),
    "yaml list": yaml.safe_dump(nodes(BOXES), indent=4),
    "yaml with bare values": YAML.replace("'true'", "true").replace("'9'", "9"),
    "yaml pasted": f"{PROMPT}```yaml\n{YAML}```\nme@admin:~$ \n",
    "yaml with CRLF": YAML.replace("\n", "\r\n").encode("utf-8-sig"),
    "describe": DESCRIBED,
    "describe quoted": PROMPT + textwrap.indent(DESCRIBED, "> "),
    "describe indented": textwrap.indent(DESCRIBED, "    ").replace("\n", "\r\n"),
    "labels in rows": "NAME STATUS LABELS\n"
    + "".join(f"{b.name} Ready {','.join(map('='.join, labels(b).items()))}\n" for b in BOXES),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_machines(project, form):
    found = detect(FORMS[form])
    assert (kinds(found), rules(found)) == (KINDS, [])
    assert [machine["count"] for machine in found["machines"]] == [2, 1, 1, 1]
    assert found["gpus"] is None


@pytest.mark.parametrize("write", [kubectl_json, kubectl_yaml, described])
def test_nodes_are_whole_across_the_pieces_of_a_long_file(project, monkeypatch, write):
    monkeypatch.setattr(source, "MAX_TEXT_BYTES", 5000)
    monkeypatch.setattr(source, "MIB", 700)
    boxes = [box._replace(name=f"{box.name}-{n}") for n in range(20) for box in BOXES]
    found = detect(write(boxes))
    assert [kind[1:] for kind in kinds(found)] == [kind[1:] for kind in KINDS]
    assert [machine["count"] for machine in found["machines"]] == [40, 20, 20, 20]


def test_yaml_anchors_and_merges(project):
    shared = labels(BOXES[1])
    text = yaml.safe_dump(node_list([node("a", shared), node("b", shared)]))
    assert "*id" in text
    merged = text.replace("labels: *id001", "labels: {<<: *id001}")
    assert kinds(detect(text)) == kinds(detect(merged)) == [(["a", "b"], *KINDS[1][1:])]


@pytest.mark.parametrize("cpu", CATALOG.cpus)
def test_the_labels_give_each_cpu_its_level(project, cpu):
    typed = detect(f"host,gpu,cpu\na,none,{cpu}\n")["cpu_isa"]
    own = labels(Box("a", cpu)) | {"feature.node.kubernetes.io/cpu-cpuid.FXSR": "true"}
    assert typed and detect(json.dumps(node("a", own)))["cpu_isa"] == typed


def test_every_feature_of_a_level_has_a_label():
    told = {flag for flags in load_node_labels().cpu_features.values() for flag in flags}
    assert told == {flag for isa in CATALOG.isas.values() for flag in isa.features}


OLD_DRIVER = {f"nvidia.com/cuda.driver.{k}": v for k, v in [("major", "570"), ("minor", "26")]}


@pytest.mark.parametrize(
    ("own", "capacity", "gpus", "driver"),
    [
        ({"nvidia.com/gpu.product": "A100-SXM4-40GB-MIG-1g.5gb-SHARED"}, {}, ["8.0"], None),
        ({"nvidia.com/gpu.product": "Tesla-T4", **OLD_DRIVER}, {}, ["7.5"], "570.26"),
        ({"cloud.google.com/gke-accelerator": "nvidia-l4"}, {"nvidia.com/gpu": "1"}, ["8.9"], None),
        ({"karpenter.k8s.aws/instance-gpu-name": "a10g"}, {}, ["8.6"], None),
        ({"amd.com/gpu.product-name": "AMD_Instinct_MI300X_OAM"}, {}, ["gfx942"], None),
        (
            {"amd.com/gpu.product-name": "Aqua", "amd.com/gpu.device-id": "74b5"},
            {},
            ["gfx942"],
            None,
        ),
        (
            {"beta.amd.com/gpu.device-id.740f": "2", "beta.amd.com/gpu.device-id.744c": "1"},
            {},
            ["gfx90a", "gfx1100"],
            None,
        ),
        ({}, {"nvidia.com/gpu": "0"}, [], None),
        ({"feature.node.kubernetes.io/pci-0200_15b3.present": "true"}, {}, [], None),
        ({}, {"nvidia.com/gpu": "8"}, None, None),
        ({}, {"nvidia.com/mig-1g.5gb": "7"}, None, None),
        ({}, {"amd.com/gpu": "8"}, None, None),
        ({"nvidia.com/gpu.present": "true"}, {}, None, None),
        ({"feature.node.kubernetes.io/pci-0302_10de.present": "true"}, {}, None, None),
        ({"amd.com/gpu.device-id": "ffff"}, {}, [None], None),
    ],
)
def test_what_the_labels_say_of_gpus(project, own, capacity, gpus, driver):
    for text in (json.dumps(node("n", own, capacity)), yaml.safe_dump(node("n", own, capacity))):
        found = detect(text)
        assert kinds(found) == [(["n"], gpus, driver, None)]
        assert ("host-gpu-unknown" in rules(found)) == (gpus in (None, [None]))
        assert all("nvidia-smi" in problem["suggestion"] for problem in found["problems"])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("".join(JSON.splitlines(keepends=True)[:80]), 81),
        (JSON[: JSON.rindex("]")], JSON.count("\n", 0, JSON.rindex("]")) + 1),
        (json.dumps(node_list([])), None),
        (json.dumps(node_list([POD])), None),
        ('{"kind": "Node", "metadata": 3}', 1),
        ('{"kind": "Node", "a": ' + "[" * 100_000, 1),
        ("kind: Node\nmetadata:\n  name: [a\n", 4),
        (YAML[: YAML.index("- apiVersion", 100)], 1),
        ("kind: Node\na: " + "[" * 100_000, 2),
    ],
    ids=range(9),
)
def test_a_damaged_list_is_an_error_and_not_a_shorter_one(project, text, line):
    (problem,) = detect(text, status=2)["problems"]
    assert (problem["rule"], problem.get("line")) == ("inventory-malformed", line)


@pytest.mark.slow
def test_one_endless_node_is_refused(project):
    many = "".join(f" {number}=" for number in range(200_001))
    for text in ("kind: Node\na: " + "x" * 30_000_000, f"Name: a\nLabels:{many}"):
        assert rules(detect(text, status=2)) == ["inventory-malformed"]


@pytest.mark.parametrize(
    ("text", "start"), [(JSON, "        {"), (YAML, "- api"), (DESCRIBED, "Name")], ids=range(3)
)
def test_a_problem_is_placed_at_its_node(project, text, start):
    (problem,) = detect(text.replace("74a1", "ffff"))["problems"]
    starts = [at for at, line in enumerate(text.splitlines(), 1) if line.startswith(start)]
    assert (problem["line"], problem["detected"]) == (starts[3], "`amd1`: the GPU `AMD ffff`")
