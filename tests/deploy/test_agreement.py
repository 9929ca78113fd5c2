"""On random fleets, the affinity and the launcher say what `select` says."""

import os
from random import Random
from types import SimpleNamespace

import pytest

from deploy.consumers import PINS, admits, deploy, files_of, launch
from forage_gen import load_plan, read_machine
from forage_gen.plan import selection
from forage_gen.project.deploy.offers import driver_spans
from hosts.inventories import AMD_DEVICES, Box, kubectl_json, labels
from hosts.outputs import CATALOG

pytestmark = pytest.mark.slow

SEEDS = int(os.environ.get("FORAGE_TEST_SEEDS", "4"))
X86 = ["Ivy Bridge", "Haswell", "Skylake-SP/X", "Cascade Lake", "Zen 4", "Sapphire Rapids"]
ARM = ["Graviton1", "Graviton2 (Neoverse N1)", "Graviton3 (Neoverse V1)", "Grace"]
GPUS = ["GTX 1080", "V100", "T4", "A100", "A10", "L40S", "H100", "B200", "B300", "RTX 5090"]
# On both sides of the floors of CUDA 12 and 13, of sm120 and of the paired drivers.
DRIVERS = [
    *("470.256.02", "525.60.12", "525.60.13", "525.85.12", "535.183.01", "560.28.02", "560.28.03"),
    *("570.26", "570.86.15", "570.86.16", "570.172.08", "575.57.08", "580.65.05", "580.65.06"),
    *("580.82.07", "590.44.01"),
]


@pytest.fixture(autouse=True)
def without_remedies(monkeypatch):
    """The search for an entry that would serve a machine takes most of select's time."""
    monkeypatch.setattr(
        selection, "unserved", lambda *_: SimpleNamespace(problems=(), include=None)
    )


def random_box(dice, name):
    gpu = dice.choice([None, None, *AMD_DEVICES, *GPUS])
    cpu = dice.choice(X86 if gpu and gpu != "H100" else X86 + ARM)
    return Box(name, cpu, gpu, dice.choice(DRIVERS) if gpu in GPUS else None)


def selected(plan, box):
    """The chosen build, and all that run."""
    options = {"gpu": box.gpu or "none", "cpu": box.cpu, "driver": box.driver}
    found = selection.select_variant(plan, read_machine(options, CATALOG))
    chosen = found.variant and found.variant.name
    return chosen, {other.name for other in found.passed_over if other.runs} | {chosen} - {None}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_both_agree_with_select(project, tmp_path, seed):
    dice = Random(seed)
    axes = {
        "python": dice.sample(["3.12", "3.13"], dice.randint(1, 2)),
        "gpu_arch": [
            "cpu",
            *dice.sample(["sm61", "sm70", "sm80", "sm86", "sm90", "sm100", "sm120"], 5),
        ],
        "cpu_isa": ["avx2", *dice.sample(["baseline", "avx512", "amx", "armv8.2", "armv9"], 3)],
        "cuda": dice.sample(["12.6", "12.8", "12.9", "13.0"], 3),
    }
    recipe = 1 + bool(seed % 3)
    axes["gpu_arch"] += dice.sample(["gfx942", "gfx90a", "gfx1100"], 2) if recipe > 1 else []
    keys = {"matrix": axes, "nixpkgs": PINS, "build": {"ptx": dice.random() < 0.3}}
    strategy = ["full", "hybrid", "fleet", "fleet-tuned"][seed % 4]
    project.describe(**keys, strategy="full" if "fleet" in strategy else strategy)
    project.at_recipe(recipe)
    whole = load_plan(project.root)
    boxes = [random_box(dice, f"n{number}") for number in range(40)]
    fleet = [box for box in boxes[:20] if selected(whole, box)[0]]
    project.write("nodes.json", kubectl_json(fleet))
    project.describe(**keys, strategy=strategy, fleet={"c": {"from": "nodes.json"}})
    plan, affinities, script = load_plan(project.root), deploy("kubernetes"), deploy("launcher")
    assert len(fleet) > 3 and affinities["problems"] == []

    refused = 0
    for box in boxes:
        chosen, running = selected(plan, box)
        builds = affinities["builds"]
        assert {
            b["name"] for b in builds if admits(b["affinity"], box.name, labels(box))
        } == running, box
        done = launch(script["script"], files_of(box), tmp_path / box.name)
        if box in fleet or done.returncode == 0:
            assert (done.stdout, done.stderr) == (f"{chosen}\n", ""), box
        else:
            assert done.stdout == "" and "none of the fleet's machines" in done.stderr, box
            refused += 1
    assert refused


@pytest.mark.parametrize("gpu", ["V100", "H100", "RTX 5090", "Jetson AGX Orin"])
def test_the_affinity_has_every_bound_of_the_driver(project, gpu):
    axes = {"python": "3.13", "gpu_arch": ["sm70", "sm87", "sm90"], "cpu_isa": "armv8.2"}
    project.describe(matrix=axes | {"cuda": ["12.6", "13.0"]}, nixpkgs=PINS, build={"ptx": True})
    plan, builds, seen = load_plan(project.root), deploy("kubernetes")["builds"], set()
    for low, _ in driver_spans(CATALOG)[1:]:
        for parts in (low, (*low[:2], low[2] - 1) if low[2] else (low[0] - 1, 999, 999)):
            box = Box("a", "Grace", gpu, "{}.{:02}.{:02}".format(*parts))
            admitted = {b["name"] for b in builds if admits(b["affinity"], "a", labels(box))}
            assert admitted == selected(plan, box)[1], box
            seen.add(len(admitted))
    assert len(seen) > 1


def test_an_entry_that_says_little_still_gets_what_select_would(project, tmp_path):
    axes = {"python": "3.13", "gpu_arch": "sm90", "cpu_isa": ["avx2", "avx512"]}
    axes["cuda"] = ["12.6", "12.8", "13.0"]
    project.describe(matrix=axes, nixpkgs=PINS, fleet={"a": {"gpu": "H100"}})
    plan, script, seen = load_plan(project.root), deploy("launcher")["script"], set()
    for number, (cpu, driver) in enumerate((c, d) for c in X86[:3] for d in DRIVERS):
        box = Box("a", cpu, "H100", driver)
        chosen = launch(script, files_of(box), tmp_path / str(number)).stdout.strip() or None
        assert chosen == selected(plan, box)[0], box
        seen.add(chosen)
    assert len(seen) == 7
