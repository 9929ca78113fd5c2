"""`deploy kubernetes`, `deploy flox` and `deploy launcher`."""

import json
import shlex
import tomllib
from itertools import count

import pytest
import yaml

from deploy.consumers import PINS, admits, deploy, files_of, launch
from hosts.inventories import BOXES, Box, labels, node, node_list, prefixed, rules
from hosts.outputs import ROCMINFO, amd_smi, tegra_release
from support.project import forage_gen, matrix

H100, L40S, _, MI300X, WEB = BOXES
SM90, SM89 = (f"pytorch-python313-cuda12_8-{sm}-avx2" for sm in ("sm90", "sm89"))
AXES = matrix(gpu_arch=["sm89", "sm90", "cpu"], cpu_isa="avx2")
TRAINER = {"gpu": "H100", "driver": "570", "cpu": "avx2"}


def test_the_text_is_the_json_with_every_value_quoted(project):
    odd = ["08", "1e3", "y", "a: b", "null"]
    project.write(
        "n.json", json.dumps(node_list([node(n, {"kubernetes.io/hostname": n}) for n in odd]))
    )
    project.describe(matrix=AXES, fleet={"x\u2028kind: Pod": {"from": "n.json", "cpu": "avx2"}})
    printed = forage_gen("deploy kubernetes").stdout
    builds = deploy("kubernetes")["builds"]
    assert list(yaml.safe_load_all(printed)) == [{"affinity": b["affinity"]} for b in builds]
    assert json.dumps(sorted(odd)) in printed
    assert [b["best_for"] for b in builds if "-cpu-" in b["name"]] == [["x\u2028kind: Pod"]]


def test_nodes_that_labels_misjudge_are_named(project):
    unlabelled = {
        "kubernetes.io/hostname": "host-a",
        "cloud.google.com/gke-accelerator": "nvidia-h100",
    }
    hidden = labels(Box("b", "Zen 3"))
    listed = [node("a", unlabelled), node("b", hidden, {"nvidia.com/gpu": "1"}), node("c", {})]
    project.write("n.json", json.dumps(node_list(listed)))
    entry = {"from": "n.json", "gpu": "L40S", "driver": "570", "cpu": "avx2"}
    project.describe(matrix=AXES, fleet={"k": entry})
    found = deploy("kubernetes")
    assert rules(found) == ["deploy-by-name"]
    assert {
        build["name"]: [
            n["metadata"]["name"]
            for n in listed
            if admits(build["affinity"], n["metadata"]["name"], n["metadata"]["labels"])
        ]
        for build in found["builds"]
    } == {SM90: ["a"], SM89: ["b"], "pytorch-python313-cpu-avx2": ["c"]}


def test_a_node_of_unknown_level_is_admitted_only_for_the_lowest(project):
    project.write("n.json", json.dumps(node("a", {"kubernetes.io/arch": "amd64"})))
    axes = matrix(gpu_arch="cpu", cpu_isa=["avx2", "avx512"], cuda=None)
    project.describe(matrix=axes, fleet={"k": {"from": "n.json"}})
    assert [admits(b["affinity"], "a", {}) for b in deploy("kubernetes")["builds"]] == [True, False]
    (alone,) = deploy("kubernetes --build pytorch-python313-cpu-avx512")["builds"]
    assert not admits(alone["affinity"], "a", {})


def test_one_build_and_builds_without_nodes(project):
    project.describe(
        matrix=matrix(gpu_arch=["sm90", "mps"], cpu_isa="avx2"),
        environments={"train": {"image": True}},
    )
    assert rules(deploy("kubernetes")) == ["deploy-no-affinity"]
    train = SM90.replace("pytorch", "train") + "-image"
    (build,) = deploy(f"kubernetes --build {train}")["builds"]
    assert build["name"] == train and admits(build["affinity"], "a", labels(H100))
    assert rules(deploy("kubernetes --build pytorch-python313-darwin-mps", 1)) == [
        "deploy-impossible"
    ]
    assert SM90 in deploy(f"kubernetes --build {SM90}x", 2)["problems"][0]["suggestion"]


@pytest.mark.parametrize(
    ("line", "status", "rule"),
    [
        ("launcher", 1, "deploy-impossible"),
        ("launcher --flake 'a#b'", 2, "usage"),
        ("kubernetes --environment train", 1, "deploy-impossible"),
        ("kubernetes --python 3.12", 1, "deploy-impossible"),
        ("kubernetes --python snake", 2, "usage"),
        ("flox --org a --machine nobody", 2, "usage"),
        ("flox --org 'a\"b' --from one.txt", 2, "usage"),
        ("flox --org a --from two.txt", 2, "host-several"),
        ("flox --org a --from arm.txt", 1, "select-no-variant"),
    ],
)
def test_refusals(project, line, status, rule):
    project.describe(matrix=AXES).write("one.txt", prefixed([H100]))
    project.write("two.txt", prefixed([H100, L40S])).write("arm.txt", prefixed([WEB]))
    assert rules(deploy(line, status))[0] == rule


def test_flox_installs_a_machines_build(project):
    project.write("all.txt", prefixed([H100, L40S]))
    keys = {
        "matrix": AXES,
        "build": {"companions": ["torchvision"]},
        "environments": {"train": {}},
        "fleet": {"c": {"from": "all.txt"}},
    }
    project.describe(**keys)

    def install(line):
        return tomllib.loads(forage_gen(f"deploy flox --org acme {line}").stdout)["install"]

    assert install("--machine inf01") == {
        name: {"pkg-path": f"acme/{path}", "pkg-group": name, "systems": ["x86_64-linux"]}
        for name, path in {
            "torch": SM89,
            "torchvision": SM89.replace("pytorch", "torchvision"),
        }.items()
    }
    (entry,) = install("--machine c-sm90-amx --environment train").values()
    assert entry["pkg-path"] == f"acme/{SM90.replace('pytorch', 'train')}"
    assert (project.render() / ".flox/pkgs" / f"{entry['pkg-path'][5:]}.nix").is_file()
    project.describe(**keys, flox=False)
    assert rules(deploy("flox --org acme --machine inf01", 1)) == ["deploy-impossible"]


def test_a_package_is_not_sent_to_a_gpu_that_it_lacks_code_for(project):
    axes = matrix(gpu_arch=["sm75_sm90"], cpu_isa="avx2")
    fleet = {"a": TRAINER, "t4": TRAINER | {"gpu": "T4"}}
    keys = {
        "packages": {"flash-attn": None},
        "environments": {"train": {"packages": ["flash-attn"]}},
    }
    project.describe(matrix=axes, fleet=fleet, **keys)
    ids = {m: [i["id"] for i in deploy(f"flox --org o --machine {m}")["install"]] for m in fleet}
    assert ids == {"a": ["torch", "flash-attn"], "t4": ["torch"]}
    (build,) = deploy("kubernetes --environment train")["builds"]
    assert build["machines"] == ["a"]
    assert not admits(build["affinity"], "t", labels(H100._replace(gpu="T4")))


def test_flox_at_recipe_1_says_what_torch_lacks(project):
    project.describe(matrix=AXES, fleet={"a": TRAINER}).at_recipe(1)
    assert rules(deploy("flox --org acme --machine a")) == ["deploy-bare-torch"]


@pytest.fixture
def run(project, tmp_path):
    folders = (tmp_path / f"machine {number}" for number in count())

    def launched(box, files=None, *arguments, options="", **variables):
        script = forage_gen(f"deploy launcher {options}").stdout
        own = {path: text for path, text in (files_of(box) | (files or {})).items() if text}
        done = launch(script, own, next(folders), *arguments, **variables)
        assert bool(done.returncode) == bool(done.stderr) != bool(done.stdout)
        return (done.stdout or done.stderr).strip()

    return launched


def test_the_launcher_runs_the_build_and_keeps_text_as_text(project, run):
    name = "$(touch pwned)' `touch pwned`"
    project.write("a.csv", "host,gpu,sm,driver,cpu\na,$(touch pwned)') x;;,9.0,570,avx2\n")
    project.describe(matrix=AXES, fleet={name: {"from": "a.csv"}})
    flake, nix = "/my flake's/$(touch pwned)", {"bin/nix": 'printf "<%s>" "$@"'}
    printed = run(H100, nix, "-c", "a  *", options=f"--flake {shlex.quote(flake)}")
    assert printed == f"<run><{flake}#{SM90}><--><-c><a  *>"
    assert run(H100, nix, "x") == f"<run><{project.root}#{SM90}><--><x>"
    assert run(H100, nix, "x", FORAGE_FLAKE="f") == f"<run><f#{SM90}><--><x>"
    assert "nix is not on PATH" in run(H100, None, "x")
    assert not (project / "pwned").exists()


@pytest.mark.parametrize(
    ("box", "files", "said"),
    [
        (L40S, None, "GPU sm89, driver 550.54.15, CPU levels avx2"),
        (H100._replace(driver="575.57.08"), None, "driver 575.57.08"),
        (H100._replace(cpu="Ivy Bridge"), None, "CPU levels none"),
        (H100, {"proc/cpuinfo": ""}, "CPU levels none"),
        (WEB, None, "aarch64-linux, GPU none"),
        (H100, {"bin/nvidia-smi": "echo 'H100, 9.0, 570.1'; echo 'T4, 7.5, 570.1'"}, "sm75 sm90"),
        (H100, {"bin/nvidia-smi": "echo 'H100, 9.0, [N/A]'"}, "driver [N/A]"),
        (H100, {"bin/nvidia-smi": "echo 'Driver/library version mismatch'; exit 18"}, "mismatch"),
        (H100, {"bin/nvidia-smi": "echo No devices were found"}, "lists no GPU"),
        (H100, {"bin/nvidia-smi": "", "dev/nvidiactl": "x"}, "but no nvidia-smi"),
        (MI300X, None, "GPU gfx942"),
    ],
)
def test_the_launcher_refuses_any_other_machine(project, run, box, files, said):
    project.describe(matrix=AXES, fleet={"a": TRAINER, "b": {"cpu": "avx2"}})
    assert said in run(box, files)


def test_the_launcher_on_unusual_machines(project, run):
    fleet = {
        "a": TRAINER,
        "b": {"cpu": "avx2"},
        "amd": {"gpu": "MI300X", "cpu": "avx2"},
        "mac": {"cpu": "Apple M2", "os": "macos"},
        "wsl": {"gpu": "L40S", "driver": "576.02", "cpu": "avx2", "os": "wsl"},
        "bot": {"jetpack": "6.2", "cpu": "armv8.2"},
    }
    project.describe(strategy="fleet-tuned", matrix={"python": "3.13"}, fleet=fleet)
    planned = {row["name"]: row["variants"][0] for row in project.listing()["fleet"]}
    old = "case $1 in *compute_cap*) exit 2;; esac; echo 'NVIDIA H100 PCIe, 570.172.08'"
    uname = "case $1 in -m) echo {};; -s) echo {};; *) echo {};; esac".format
    plain = Box("x", "Zen 3")
    jetson = {
        "etc/nv_tegra_release": tegra_release("36.4.4"),
        "proc/device-tree/model": "NVIDIA Jetson Orin Nano Developer Kit\0",
    }
    assert planned == {
        "a": run(H100, {"bin/nvidia-smi": old}),
        "b": run(plain, {"bin/nvidia-smi": "exit 9"}, FORAGE_GPU="none"),
        "amd": run(MI300X),
        "mac": run(plain, {"bin/uname": uname("arm64", "Darwin", "24"), "proc/cpuinfo": ""}),
        "wsl": run(
            L40S._replace(driver="576.02"), {"bin/uname": uname("x86_64", "Linux", "6-microsoft")}
        ),
        "bot": run(WEB, jetson),
    }
    beside_graphics = amd_smi(("x", "gfx942"), ("y", "gfx1036"))
    for tool, text in {"rocminfo": ROCMINFO, "amd-smi": beside_graphics}.items():
        assert run(plain, {f"bin/{tool}": f"echo '{text}'"}) == planned["amd"]
    assert "no build" in run(WEB, jetson | {"etc/nv_tegra_release": tegra_release("35.4.1")})


def test_cuda_compat_is_told_only_where_machines_differ_in_it(project, run):
    plain = {"gpu": "H100", "driver": "535.183.01", "cpu": "avx2"}
    axes = matrix(gpu_arch="sm90", cpu_isa="avx2", cuda=["12.6", "13.0"])
    box = H100._replace(driver="535.183.01")
    project.describe(matrix=axes, nixpkgs=PINS, fleet={"a": plain | {"cuda_compat": True}})
    assert "cuda13_0" in run(box)
    project.describe(
        matrix=axes, nixpkgs=PINS, fleet={"b": plain, "a": plain | {"cuda_compat": True}}
    )
    assert "cuda12_6" in run(box) and "cuda13_0" in run(box, FORAGE_CUDA_COMPAT="1")


def test_the_launcher_for_an_environment_and_a_python(project, run):
    project.describe(
        matrix=AXES | {"python": ["3.12", "3.13"]},
        environments={"serve": {"match": {"gpu_arch": "sm90"}}},
        fleet={"a": TRAINER, "b": {"cpu": "avx2"}},
    )
    options = "--environment serve --python 3.12"
    assert run(H100, options=options) == "serve-python312-cuda12_8-sm90-avx2"
    assert rules(deploy(f"launcher {options}")) == ["deploy-unserved"]
