"""Which builds a matrix means."""

import pytest

from forage_gen import load_plan
from support.project import SM120, matrix


def column(project, *fields):
    values = [tuple(variant[field] for field in fields) for variant in project.variants().values()]
    return [value[0] for value in values] if len(fields) == 1 else values


def test_cpu_ignores_cuda_and_mps_the_isa_too(project):
    project.describe(
        matrix=matrix(gpu_arch=["cpu", "mps"], cpu_isa=["avx2", "armv8.2"], cuda=["12.8", "12.9"])
    )
    assert column(project, "name", "system") == [
        ("pytorch-python313-cpu-avx2", "x86_64-linux"),
        ("pytorch-python313-cpu-armv8_2", "aarch64-linux"),
        ("pytorch-python313-darwin-mps", "aarch64-darwin"),
    ]


def test_several_sms_in_one_build_are_sorted_by_number(project):
    project.describe(matrix=matrix(gpu_arch=[["sm100", "H100", "sm80"]]))
    assert column(project, "name", "gpu_arch") == [
        ("pytorch-python313-cuda12_8-sm80_sm90_sm100-avx512", ["sm80", "sm90", "sm100"])
    ]


def test_impossible_cells_are_skipped_and_counted_by_reason(project):
    project.describe(matrix=matrix(["3.12", "3.13"], ["sm90", "sm120"], cuda=["12.6", "12.8"]))
    listing = project.listing()
    assert len(listing["variants"]) == 6
    assert [
        (s["python"], s["gpu_arch"], s["cuda"], s["problems"][0]["rule"])
        for s in listing["skipped"]
    ] == [
        ("3.12", ["sm120"], "12.6", "toolkit-too-old-for-arch"),
        ("3.13", ["sm120"], "12.6", "toolkit-too-old-for-arch"),
    ]
    assert "    2  sm120 with CUDA 12.6" in project.run("list").stdout
    assert "python=3.12 gpu_arch=sm120" in project.run("list", "--skipped").stdout


def test_exclude_needs_every_key_and_cuda_never_matches_a_cpu_build(project):
    project.describe(
        matrix=matrix(gpu_arch=["sm86", "sm90", "cpu"], cpu_isa=["avx2", "avx512"]),
        exclude=[
            {"cuda": "12.8", "cpu_isa": "avx2"},
            {"gpu_arch": ["sm86", "cpu"], "cpu_isa": "avx512"},
        ],
    )
    assert column(project, "gpu_arch", "cpu_isa") == [([], "avx2"), (["sm90"], "avx512")]


def test_include_comes_after_exclude_and_strategy_and_borrows_axes(project):
    project.describe(
        matrix=matrix(["3.12", "3.13"], "sm90", cuda=["12.6", "12.8"]),
        strategy="minimal",
        exclude=[{"python": "3.12"}],
        include=[{"cuda": "12.6"}, {"python": "3.13", "cuda": "12.8"}],
    )
    assert column(project, "python", "cuda") == [
        ("3.12", "12.6"),
        ("3.13", "12.6"),
        ("3.13", "12.8"),
    ]


@pytest.mark.parametrize(
    ("keys", "sm86", "sm90"),
    [
        ({}, ["12.6", "12.8"], ["12.6", "12.8"]),
        ({"strategy": "minimal"}, ["12.8"], ["12.8"]),
        ({"strategy": "hybrid"}, ["12.6", "12.8"], ["12.8"]),
        ({"strategy": "hybrid", "legacy_gpus": "H100"}, ["12.8"], ["12.6", "12.8"]),
    ],
)
def test_strategies(project, keys, sm86, sm90):
    project.describe(matrix=matrix(gpu_arch=["sm86", "sm90", "cpu"], cuda=["12.8", "12.6"]), **keys)
    found = column(project, "gpu_arch", "cuda")
    assert [cuda for gpus, cuda in found if gpus == ["sm86"]] == sm86
    assert [cuda for gpus, cuda in found if gpus == ["sm90"]] == sm90
    assert ([], None) in found


def test_minimal_keeps_the_newest_valid_toolkit(project):
    project.describe(
        nixpkgs="nixos-unstable",
        strategy="minimal",
        matrix=matrix(gpu_arch=["sm70", "sm75"], cuda=["12.9", "13.0"]),
    )
    assert column(project, "gpu_arch", "cuda") == [(["sm70"], "12.9"), (["sm75"], "13.0")]


def test_later_overrides_win_maps_merge_and_lists_are_replaced(project):
    project.describe(
        matrix=matrix(gpu_arch=["cpu", "sm120"]),
        build={"cflags": ["-g"], "env": {"A": "1", "B": "1"}, "companions": "torchvision"},
        overrides=[
            {
                "match": {"cpu_isa": "avx512"},
                "build": {"env": {"B": "2"}, "blas": "openblas-avx512"},
            },
            {
                "match": {"gpu_arch": "cpu"},
                "build": {"cflags": "-O2 -pipe", "blas": "mkl", "companions": []},
            },
        ],
    )
    cpu, gpu = (variant.settings for variant in load_plan().variants)
    assert (cpu.blas, cpu.cflags, cpu.companions) == ("mkl", ("-O2", "-pipe"), ())
    assert (gpu.blas, gpu.cflags, gpu.companions) == ("openblas-avx512", ("-g",), ("torchvision",))
    assert cpu.env == gpu.env == {"A": "1", "B": "2"}
    assert column(project, "name", "kind") == [
        ("pytorch-python313-cpu-avx512", "torch"),
        (SM120, "torch"),
        ("torchvision-python313-cuda12_8-sm120-avx512", "companion"),
    ]


def test_nixpkgs_in_include_and_overrides(project):
    project.describe(
        matrix=matrix(gpu_arch=["cpu", "sm90"]),
        include=[{"gpu_arch": "sm90", "cuda": "12.2", "nixpkgs": "nixos-25.05"}],
        overrides=[{"match": {"gpu_arch": "sm90"}, "nixpkgs": "nixos-26.05"}],
    )
    assert column(project, "cuda", "nixpkgs") == [
        (None, "nixos-25.11"),
        ("12.2", "nixos-25.05"),
        ("12.8", "nixos-26.05"),
    ]
    assert "torch-versions-mixed" in project.rules()


def test_the_optional_axes_choose_pins_and_extend_names(project):
    project.describe(matrix=matrix(gpu_arch="cpu", torch=["2.9", "2.11"], blas=["openblas", "mkl"]))
    assert set(column(project, "name", "nixpkgs")) == {
        ("pytorch-python313-cpu-avx512-torch2_9", "nixos-25.11"),
        ("pytorch-python313-cpu-avx512-torch2_9-mkl", "nixos-25.11"),
        ("pytorch-python313-cpu-avx512-torch2_11", "nixos-26.05"),
        ("pytorch-python313-cpu-avx512-torch2_11-mkl", "nixos-26.05"),
    }
    assert project.rules() == []


def test_match_sees_torch_without_a_torch_axis(project):
    project.describe(
        nixpkgs=["nixos-25.11", "nixos-25.05"],
        matrix=matrix(gpu_arch=["sm86", "sm90"], cuda=["12.2", "12.8"]),
        exclude=[{"torch": "2.7", "gpu_arch": "sm86"}],
        overrides=[{"match": {"torch": "2.7"}, "build": {"blas": "mkl"}}],
    )
    assert column(project, "gpu_arch", "torch", "blas") == [
        (["sm90"], "2.7", "mkl"),
        (["sm86"], "2.9", "openblas-avx512"),
        (["sm90"], "2.9", "openblas-avx512"),
    ]


@pytest.mark.parametrize(
    ("naming", "cpu", "gpu"),
    [
        ("short", "pytorch-py313-cpu-avx512", "pytorch-py313-sm120-avx512-cu128"),
        ("suffixed", "pytorch-python313-cpu-avx512", f"{SM120}-cu128"),
        (
            {"gpu": "t{torch}-{gpu_arch}-{cuda}", "cpu": "t-{cpu_isa}-{nixpkgs}"},
            "t-avx512-nixos-25_11",
            "t2_9-sm120-12_8",
        ),
    ],
)
def test_naming(project, naming, cpu, gpu):
    project.describe(matrix=matrix(gpu_arch=["cpu", "sm120"]), naming=naming)
    assert column(project, "name") == [cpu, gpu]


def test_a_companion_of_a_name_without_pytorch(project):
    project.describe(
        matrix=matrix(), naming={"gpu": "my-{gpu_arch}"}, build={"companions": "torchaudio"}
    )
    assert column(project, "name") == ["my-sm120", "torchaudio-my-sm120"]


def test_a_grace_module_with_an_x86_isa_is_doubtful(project):
    assert project.describe(matrix=matrix(gpu_arch="GH200")).rules() == ["gpu-has-arm-host"]
    assert project.describe(matrix=matrix(gpu_arch=[["GH200"]])).rules() == ["gpu-has-arm-host"]
    assert project.describe(matrix=matrix(gpu_arch=["GH200", "H100"])).rules() == []
    assert project.describe(matrix=matrix(gpu_arch="GH200", cpu_isa="armv9")).rules() == []


def test_entries_that_match_nothing_are_pointed_out(project):
    project.describe("""\
        matrix: {python: 3.13, gpu_arch: cpu, cpu_isa: avx2}
        exclude: [{cuda: 12.8}]
        overrides: [{match: {python: 3.12}, build: {blas: mkl}}]
    """)
    assert [(p["rule"], p["line"]) for p in project.problems()] == [
        ("entry-unused", 2),
        ("entry-unused", 3),
    ]


@pytest.mark.parametrize(
    ("example", "count", "pins"), [("minimal", 5, 1), ("hybrid", 21, 2), ("driver", 15, 3)]
)
def test_every_example_pairs_each_gpu_with_one_isa(project, example, count, pins):
    project.run("init", "--example", example)
    assert len(project.variants()) == count
    assert len(set(column(project, "nixpkgs"))) == pins
    assert {("".join(gpus), isa) for gpus, isa in column(project, "gpu_arch", "cpu_isa")} == {
        ("sm120", "avx512"),
        ("sm90", "avx512"),
        ("sm89", "avx512"),
        ("sm86", "avx2"),
        ("", "avx2"),
    }


def toolkits(project):
    found = {}
    for gpus, cuda in column(project, "gpu_arch", "cuda"):
        found.setdefault("".join(gpus), set()).add(cuda)
    return found


def test_the_hybrid_example(project):
    project.run("init", "--example", "hybrid")
    both = {"12.2", "12.9"}
    assert toolkits(project) == {
        "sm120": {"12.9"},
        "sm90": {"12.9"},
        "sm89": both,
        "sm86": both,
        "": {None},
    }
    assert ("12.2", "nixos-25.05") in column(project, "cuda", "nixpkgs")


def test_the_driver_example(project):
    project.run("init", "--example", "driver")
    four = {"12.2", "12.4", "12.8", "12.9"}
    assert toolkits(project) == {
        "sm120": {"12.9", "13.0"},
        "sm90": four,
        "sm89": four,
        "sm86": four,
        "": {None},
    }
