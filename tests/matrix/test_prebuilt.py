"""`source: prebuilt` is planned and judged as the binary that it is."""

import json

import pytest

from support.project import forage_gen, matrix

PREBUILT = {"source": "prebuilt"}
WHEEL = "pytorch-python313-cuda12_8-prebuilt"


def select(options):
    return json.loads(forage_gen(f"select --json {options}").stdout)


def test_cells_that_differ_in_sm_or_level_become_one_variant(project):
    axes = matrix(gpu_arch=["H100", "L40S", "cpu", "mps"], cpu_isa=["avx2", "avx512", "armv9"])
    listing = project.describe(matrix=axes, build=PREBUILT).listing()
    assert [variant["name"] for variant in listing["variants"]] == [
        "pytorch-python313-cpu-baseline-prebuilt",
        "pytorch-python313-cpu-armv8-prebuilt",
        WHEEL,
        "pytorch-python313-darwin-mps-prebuilt",
    ]
    wheel = listing["variants"][2]
    assert wheel["gpu_arch"] == ["sm70", "sm75", "sm80", "sm86", "sm90", "sm100", "sm120"]
    assert (wheel["source"], wheel["blas"], wheel["cpu_isa"]) == ("prebuilt", "mkl", "baseline")
    skipped = {(s["cpu_isa"], s["problems"][0]["rule"]) for s in listing["skipped"]}
    assert skipped == {("armv9", "prebuilt-lacks-system")}
    # Only NCCL is compiled.
    assert listing["estimate"]["hours"] == listing["estimate"]["dependency_hours"] == [1, 1]


@pytest.mark.parametrize(
    ("naming", "name"),
    [("short", "pytorch-py313-cu128-prebuilt"), ({"gpu": "{gpu_arch}-t{python}"}, "t313-prebuilt")],
)
def test_other_namings(project, naming, name):
    assert list(project.describe(matrix=matrix(), build=PREBUILT, naming=naming).variants()) == [
        name
    ]


@pytest.mark.parametrize(
    ("axes", "pin", "rule", "place", "fix"),
    [
        ("gpu_arch: sm90, cuda: 12.6", "25.11", "prebuilt-not-in-pin", "12.6", "Use CUDA 12.8"),
        ("gpu_arch: sm90, cuda: 13.0", "25.11", "prebuilt-not-in-pin", "13.0", "nixos-unstable"),
        ("gpu_arch: sm61, cuda: 12.8", "25.11", "prebuilt-lacks-gpu", "sm61", "source: nixpkgs"),
        ("gpu_arch: sm70, cuda: 12.8", "26.05", "prebuilt-lacks-gpu", "sm70", "source: nixpkgs"),
        ("gpu_arch: cpu, blas: mkl", "25.11", "prebuilt-lacks-blas", "mkl", "Leave `blas` out"),
    ],
)
def test_a_binary_that_the_pin_lacks(project, axes, pin, rule, place, fix):
    line = f"matrix: {{python: 3.13, cpu_isa: avx2, {axes}}}"
    project.describe(f"{line}\nnixpkgs: nixos-{pin}\nbuild: {{source: prebuilt}}")
    (problem,) = project.problems(1)
    assert (problem["rule"], problem["line"], problem["column"]) == (rule, 1, line.index(place) + 1)
    assert fix in problem["suggestion"]


def test_the_next_pin_may_have_it(project):
    pins = ["nixos-25.11", "nixos-unstable"]
    project.describe(matrix=matrix(cuda=["12.8", "13.0"]), nixpkgs=pins, build=PREBUILT)
    assert [variant["nixpkgs"] for variant in project.variants().values()] == pins


def test_what_only_stops_a_compilation_does_not_count(project):
    assert project.describe(matrix=matrix(gpu_arch="sm70")).rules() == ["cudnn-dropped-arch"]
    assert project.describe(matrix=matrix(gpu_arch="sm70"), build=PREBUILT).rules() == []


def test_a_release_that_the_catalog_lacks_is_said_to_be_unchecked(project):
    pin = {"rev": "0" * 40, "nar_hash": f"sha256-{'A' * 43}=", "cuda": "13.2", "python": "3.13"}
    axes = matrix(gpu_arch=["sm90", "sm120"], cuda="13.2")
    project.describe(matrix=axes, build=PREBUILT, nixpkgs="a", pins={"a": pin | {"torch": "2.16"}})
    assert project.rules() == ["prebuilt-unchecked"]
    assert [v["gpu_arch"] for v in project.variants().values()] == [["sm90", "sm120"]]


def test_settings_of_the_compilation_get_a_warning_and_change_nothing(project):
    project.describe(matrix=matrix(), build=PREBUILT).render()
    project.describe(matrix=matrix(), build={**PREBUILT, "cflags": "-g", "env": {"A": "b"}})
    assert project.rules() == ["prebuilt-ignores-setting"] * 2
    project.render("--check")


def test_an_override_mixes_sources_and_kernels_take_the_binary(project):
    project.copy_example("clamp").describe(
        matrix=matrix(gpu_arch=["sm80", "sm90"], cpu_isa="baseline"),
        overrides={"match": {"gpu_arch": "sm90"}, "build": PREBUILT},
        kernels={"path": "clamp", "backends": "cuda"},
        environments={"a": {"match": {"gpu_arch": "H100"}}},
    )
    found = project.variants()
    kernel = found.pop("kernel-clamp-torch29-cxx11-cu128-x86_64-linux")
    assert (kernel["built_against"], kernel["gpu_arch"]) == (WHEEL, ["sm80", "sm90"])
    compiled = "pytorch-python313-cuda12_8-sm80-baseline"
    assert set(found) == {WHEEL, compiled, "a-python313-cuda12_8-prebuilt"}


def test_select_judges_the_binarys_own_gpus(project):
    project.describe(matrix=matrix(gpu_arch="H100"), build=PREBUILT)
    assert select("--gpu T4 --cpu avx --driver 580")["variant"] == WHEEL
    forage_gen("select --gpu P100 --cpu avx2 --driver 580", 1)


def test_a_fleet_shares_one_binary(project):
    fleet = {gpu: {"gpu": gpu, "driver": 580, "cpu": "avx2"} for gpu in ("H100", "L40S")}
    project.copy_example("clamp")
    kernels = {"path": "clamp", "backends": "cuda"}
    listing = project.describe(
        strategy="fleet", fleet=fleet, build=PREBUILT, kernels=kernels
    ).listing()
    assert [machine["variants"] for machine in listing["fleet"]] == [[WHEEL], [WHEEL]]
    assert [v["gpu_arch"] for v in listing["variants"][1:]] == [["sm80", "sm90"]]


def test_select_and_list_say_what_the_binary_would_save(project):
    project.describe(matrix=matrix(gpu_arch=["sm61", "sm90", "cpu"], cpu_isa="avx2"))
    assert select("--gpu H100 --driver 580")["prebuilt"] == {"cuda": "12.8", "hours": [2, 3]}
    assert "save 2 to 3 build hours" in forage_gen("select --gpu H100 --driver 580").stdout
    assert select("--gpu sm61 --driver 580")["prebuilt"] is None
    found = project.listing()["prebuilt"]
    assert (len(found["variants"]), found["hours"]) == (2, [3, 6])
    assert "save 3 to 6 build hours" in project.run("list").stdout


def test_a_binary_whose_toolkit_the_driver_lacks_is_not_offered(project):
    fleet = {
        f"on-{n}": {"gpu": gpu, "driver": n, "cpu": "avx2"}
        for gpu, n in (("A100", 570), ("H100", 580))
    }
    axes = matrix(gpu_arch=["A100", "H100"], cpu_isa="avx2", cuda="12.6")
    project.describe(matrix=axes, nixpkgs="nixos-unstable", fleet=fleet)
    assert project.listing()["prebuilt"]["machines"] == ["on-580"]
