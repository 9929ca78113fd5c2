"""Builds for AMD's GPUs, as a user plans them."""

import json
from dataclasses import replace

import pytest

from forage_gen import Combination, Minor, judge, load_catalog
from support.project import forage_gen, matrix

CATALOG = load_catalog()
MI300X = "pytorch-python313-rocm6_4-gfx942-avx2"
OWN_PIN = {
    "rev": "1" * 40,
    "nar_hash": f"sha256-{'A' * 43}=",
    "torch": "2.9.1",
    "cuda": [],
    "python": ["3.13"],
}


def amd(gpu_arch="MI300X", **axes):
    return matrix(**{"gpu_arch": gpu_arch, "cpu_isa": "avx2", "cuda": None, **axes})


def fleet_of(project, *gpus, **keys):
    machines = {f"m{n}": {"gpu": gpu, "cpu": "avx2"} for n, gpu in enumerate(gpus)}
    listing = project.describe(strategy="fleet", fleet=machines, **keys).listing()
    builds = [entry["variants"][0] for entry in listing["fleet"]]
    return [name.removeprefix("pytorch-python313-").removesuffix("-avx2") for name in builds]


def test_both_vendors_stand_in_one_matrix(project):
    gpus = ["H100", "MI300X", "gfx942:xnack-", ["RX 7900 XTX", "gfx90a"], "cpu"]
    found = project.describe(matrix=amd(gpus, cuda="12.8")).variants()
    assert list(found) == [
        "pytorch-python313-cpu-avx2",
        "pytorch-python313-cuda12_8-sm90-avx2",
        "pytorch-python313-rocm6_4-gfx90a_gfx1100-avx2",
        MI300X,
    ]
    record = found[MI300X]
    assert (record["backend"], record["rocm"], record["cuda"]) == ("rocm", "6.4", None)
    assert record["gpu_arch"] == ["gfx942"]
    assert "gfx942 ROCm 6.4" in project.run("list").stdout
    row = f"{MI300X}` | 3.13 | 2.9 | gfx942 | avx2 | ROCm 6.4 | amdgpu 6.1 |"
    assert row in (project.render() / "nix/VARIANTS.md").read_text()


def test_a_build_takes_the_first_pin_that_has_its_target_and_its_rocm(project):
    pins = ["nixos-25.11", "nixos-unstable"]
    assert list(project.describe(matrix=amd(["MI300X", "MI355X"]), nixpkgs=pins).variants()) == [
        MI300X,
        "pytorch-python313-rocm7_2-gfx950-avx2",
    ]
    found = project.describe(matrix=amd(rocm=["6.4", "7.2"]), nixpkgs=pins).variants()
    assert [record["nixpkgs"] for record in found.values()] == pins
    assert (
        len(
            project.describe(
                matrix=amd(rocm=["6.4", "7.2"]), nixpkgs=pins, strategy="minimal"
            ).variants()
        )
        == 1
    )


def test_rocm_matches_without_its_axis(project):
    axes, match = amd(["MI300X", "cpu"]), {"rocm": "6.4"}
    assert list(project.describe(matrix=axes, exclude=match).variants()) == [
        "pytorch-python313-cpu-avx2"
    ]
    found = project.describe(matrix=axes, overrides={"match": match, "build": {"blas": "mkl"}})
    assert [record["blas"] for record in found.variants().values()] == ["openblas", "mkl"]


@pytest.mark.parametrize(
    ("keys", "status", "rule", "fix"),
    [
        ({"matrix": amd([["H100", "MI300X"]])}, 2, "gpu-vendors-mixed", "a list of their own"),
        ({"matrix": amd("MI355X")}, 1, "gfx-not-in-pin", "nixos-25.11, nixos-unstable"),
        ({"matrix": amd("RX 6700 XT")}, 1, "gfx-not-in-pin", "Write gfx1030"),
        ({"matrix": amd("RX 5700 XT")}, 1, "gfx-not-in-pin", "Exclude it"),
        ({"matrix": amd(rocm="7.2")}, 1, "toolkit-not-in-pin", "nixos-25.11, nixos-unstable"),
        ({"matrix": amd(rocm="6.0")}, 1, "toolkit-not-in-pin", "Leave `rocm` out"),
        ({"matrix": amd(cpu_isa="armv9")}, 1, "rocm-lacks-system", "x86"),
        ({"matrix": amd(), "build": {"source": "prebuilt"}}, 1, "prebuilt-lacks-gpu", "compile"),
        (
            {"matrix": amd(), "nixpkgs": "own", "pins": {"own": OWN_PIN}},
            1,
            "rocm-unknown-in-pin",
            "pin update own",
        ),
        (
            {"matrix": amd(), "build": {"env": {"PYTORCH_ROCM_ARCH": "gfx90a"}}},
            1,
            "env-undoes-name",
            "`gpu_arch`",
        ),
    ],
)
def test_what_cannot_be_built_is_refused(project, keys, status, rule, fix):
    problems = project.describe(**keys).problems(status)
    assert fix in next(p["suggestion"] for p in problems if p["rule"] == rule)


def test_a_pin_without_targets_builds_with_a_doubt_once_its_rocm_is_known(project):
    project.describe(matrix=amd(rocm="6.4"), nixpkgs="own", pins={"own": OWN_PIN})
    assert project.rules() == ["rocm-unknown-in-pin"]
    project.describe(matrix=amd(), nixpkgs="own", pins={"own": {**OWN_PIN, "rocm": ["6.4", "7.2"]}})
    assert project.problems(2)[0]["component"] == "rocm"


def test_the_engine_refuses_one_build_for_both_vendors():
    build = Combination(pin=CATALOG.pins["nixos-25.11"], rocm=Minor(6, 4), gfx=("gfx942",))
    assert judge(build, CATALOG) == []
    assert [p.rule for p in judge(replace(build, cuda=Minor(12, 8)), CATALOG)] == [
        "gpu-vendors-mixed"
    ]


@pytest.mark.parametrize(
    ("gpu", "pin", "lacking"),
    [
        ("MI300X", "nixos-25.11", []),
        ("MI300X", "nixos-25.05", ["aotriton"]),
        ("MI100", "nixos-25.11", ["aotriton"]),
        ("gfx1030", "nixos-unstable", ["hipblaslt", "aotriton"]),
    ],
)
def test_a_library_without_kernels_is_a_warning(project, gpu, pin, lacking):
    problems = project.describe(matrix=amd(gpu), nixpkgs=pin).problems()
    found = [p["constraint"].split()[1] for p in problems if p["rule"] == "rocm-library-lacks-gfx"]
    assert found == lacking


def test_a_lock_without_rocm_gains_it_only_when_a_build_needs_it(project):
    project.describe(matrix=amd("cpu")).render()
    lock = json.loads((project / "forage.lock").read_text())
    row = lock["pins"]["nixos-25.11"]
    del row["rocm"], row["gfx"]
    row["inferred"] = ["cuda", "python"]
    project.write("forage.lock", json.dumps(lock)).render()
    assert json.loads((project / "forage.lock").read_text())["pins"]["nixos-25.11"] == row
    assert MI300X in project.describe(matrix=amd()).render().variants()
    assert json.loads((project / "forage.lock").read_text())["pins"]["nixos-25.11"]["rocm"] == [
        "6.4"
    ]


def test_specialised_libraries_are_costed_and_rebuild_only_rocm(project):
    axes = amd(["MI300X", "cpu"])
    assert project.describe(matrix=axes).render().listing()["estimate"]["dependencies"] == []
    cost = project.describe(matrix=axes, build={"specialise_libraries": True}).listing()["estimate"]
    assert cost["dependencies"] == ["magma", "rocblas", "hipblaslt", "aotriton", "miopen"]
    assert (cost["dependency_hours"], cost["hours"]) == ([5, 14], [3 + 5, 5 + 14])
    (rebuilt,) = json.loads(project.run("diff", "--json").stdout)["rebuilt"]
    assert (rebuilt["name"], rebuilt["reasons"]) == (
        MI300X,
        ["specialise_libraries changed: false -> true"],
    )


def test_a_cuda_only_package_is_skipped_with_its_reason(project):
    project.describe(
        matrix=amd(["MI300X", "H100"], cuda="12.8"),
        nixpkgs="nixos-26.05",
        packages=["flash-attn", "causal-conv1d"],
        environments={"train": {"packages": ["transformers"]}},
    )
    listing = project.listing()
    assert [
        v["name"].partition("-python")[0] for v in listing["variants"] if "gfx" in v["name"]
    ] == [
        "pytorch",
        "causal-conv1d",
        "train",
    ]
    (skipped,) = listing["skipped"]
    assert (skipped["package"], skipped["problems"][0]["rule"]) == (
        "flash-attn",
        "package-needs-gpu",
    )
    jobs = json.loads(forage_gen("ci github").stdout)["include"]
    assert any(MI300X.replace("6_4", "7_2") in job["packages"] for job in jobs)


def test_a_fleet_gives_each_gpu_its_own_and_shares_no_cpu_build_with_them(project):
    assert fleet_of(project, "H100", "MI300X", "MI325X", "RX 7900 XTX", "none") == [
        "cuda12_9-sm90",
        "rocm6_4-gfx942",
        "rocm6_4-gfx942",
        "rocm6_4-gfx1100",
        "cpu",
    ]


def test_a_fleet_uses_a_family_a_list_and_at_last_the_cpu(project):
    gpus = ["RX 6700 XT", ["MI300X", "MI250"], "RX 5700 XT", ["H100", "gfx1036"]]
    assert fleet_of(project, *gpus) == [
        "rocm6_4-gfx1030",
        "rocm6_4-gfx90a_gfx942",
        "cpu",
        "cuda12_9-sm90",
    ]
    assert {"gfx-by-family", "select-gpu-idle"} <= set(project.rules())


def test_recipe_1_keeps_the_cpu_build_and_names_the_upgrade(project):
    assert fleet_of(project.at_recipe(1), "MI300X") == ["cpu"]
    assert any(
        "--upgrade-recipe" in p["suggestion"]
        for p in project.problems()
        if p["rule"] == "select-gpu-idle"
    )
    assert project.describe(matrix=amd()).rules(2) == ["recipe-too-old"]


@pytest.mark.parametrize(
    ("gpu", "chosen", "advice"),
    [
        ("MI300X", MI300X, None),
        ("RX 6700 XT", "pytorch-python313-cpu-avx2", "Add `gfx1030` to `gpu_arch`."),
        ("MI355X", "pytorch-python313-cpu-avx2", "nixos-26.05, nixos-unstable"),
        ("H100", None, "gpu_arch: sm90"),
    ],
)
def test_select(project, gpu, chosen, advice):
    project.describe(matrix=amd(["MI300X", "cpu"]))
    found = json.loads(project.run("select", "--gpu", gpu, "--json", status=int(not chosen)).stdout)
    assert found["variant"] == chosen
    assert [advice in p["suggestion"] for p in found["problems"][:1]] == [True] * bool(advice)


def test_select_offers_the_entry_for_an_amd_gpu(project):
    project.describe(matrix=amd("H100", cuda="12.8"))
    found = json.loads(forage_gen("select --gpu MI300X --cpu avx2 --json", 1).stdout)
    project.describe(matrix=amd("H100", cuda="12.8"), include=found["include"])
    assert (
        json.loads(forage_gen("select --gpu MI300X --cpu avx2 --json").stdout)["variant"] == MI300X
    )


def test_a_processors_graphics_do_not_count_beside_a_card(project):
    gpus = [["RX 7900 XTX", "gfx1036"], ["RX 7900 XTX", "gfx1103"], "gfx1036", "gfx1151"]
    assert fleet_of(project, *gpus) == [*["rocm6_4-gfx1100"] * 2, "cpu", "rocm6_4-gfx1151"]


@pytest.mark.parametrize(
    ("keys", "status", "rule"),
    [
        ({"build": {"companions": "torchvision"}}, 0, "package-lacks-rocm"),
        ({"packages": ["xformers"]}, 0, "package-lacks-rocm"),
        ({"packages": ["causal-conv1d"]}, 1, "package-refused-by-nixpkgs"),
    ],
)
def test_a_package_that_nixpkgs_does_not_compile_for_rocm_says_so(project, keys, status, rule):
    assert project.describe(matrix=amd(), **keys).rules(status) == [rule]


def test_the_advice_to_use_binaries_keeps_the_rocm_builds(project):
    project.describe(matrix=amd(["H100", "MI300X"], cuda="12.8"))
    assert "`source: prebuilt` in `overrides`" in project.run("list").stdout
    fleet_of(project, "MI300X", build={"source": "prebuilt"})
    assert "`source: nixpkgs`" in project.problems()[-1]["suggestion"]
