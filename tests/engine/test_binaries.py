"""PyTorch's own wheels by suffix, platform and package, on both sides of each boundary."""

from dataclasses import replace

import pytest

from engine.asking import CATALOG, ask, found, options, problem
from engine.test_resolver import refusal, resolve
from forage_gen import (
    Combination,
    InputError,
    Minor,
    UnknownVersionError,
    judge,
    load_catalog,
    what_if,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("torch=2.9 cuda=13.0 gpu=GB10", "triton-predates-gpu"),
        ("torch=2.10 cuda=13.0 gpu=GB10", ""),
        ("torch=2.9 cuda=13.0 gpu_arch=sm103a", "triton-predates-gpu"),
        ("torch=2.11 cuda=13.0 gpu=11.0", "triton-predates-gpu"),
        ("torch=2.12 cuda=13.0 gpu=11.0", ""),
        ("torch=2.7 cuda=12.8 gpu='RTX 5090'", ""),
        ("torch=2.14 cuda=13.2 gpu=10.7", "toolkit-lacks-gpu triton-predates-gpu"),
        ("torch=2.15 cuda=13.4 gpu=10.7", ""),
        ("torch=2.9 cuda=12.9 gpu=GB10 nixpkgs=nixos-25.11", ""),
        ("torch=2.6 cuda=12.6 gpu=P100", "compile-refuses-gpu"),
        ("torch=2.6 cuda=12.6 gpu=V100", ""),
        ("torch=2.6 cuda=12.6 gpu_arch=6.0+PTX gpu=V100", ""),
        ("torch=2.9 cuda=12.6 gpu=P100 nixpkgs=nixos-25.11", "cudnn-dropped-arch"),
    ],
)
def test_torch_compile(text, expected):
    assert found(text) == expected


def test_the_way_round_triton_names_the_ptxas_in_use():
    one = problem("torch=2.9 cuda=13.0 gpu=GB10", "triton-predates-gpu").suggestion
    assert one == "Set TRITON_PTXAS_PATH to the ptxas of CUDA 12.9 or later."
    two = problem("torch=2.11 cuda=13.0 gpu=11.0", "triton-predates-gpu").suggestion
    assert "TRITON_PTXAS_BLACKWELL_PATH" in two


@pytest.mark.parametrize(("gpu", "is_named"), [("P100", True), ("V100", False)])
def test_a_pins_build_hears_of_torch_compile_in_the_warning_that_it_has(gpu, is_named):
    warning = problem(f"cuda=12.6 gpu={gpu} nixpkgs=nixos-25.11", "cudnn-dropped-arch")
    assert ("torch.compile" in warning.suggestion) == is_named


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("torch=2.11.0+cu128 gpu=V100", "binary-omits-gpu! cudnn-dropped-arch"),
        ("torch=2.11.0+CU126 gpu=V100", ""),
        ("torch=2.7.0.dev20250310+cu128 gpu=V100", "binary-omits-gpu"),
        ("torch=2.1.0+cu121.with.pypi.cudnn driver=470", "driver-below-major-floor!"),
        ("torch=1.12.1+cu102 gpu=A100", "toolkit-too-old-for-arch! version-unknown"),
        ("torch=2.3.0+cu124", "toolkit-untested"),
        ("torch=2.8.0+cu128 gpu=GH200", "binary-lacks-platform!"),
        ("torch=2.8.0+cu128 gpu=MI300X", "gpu-vendor-mismatch!"),
        ("torch=2.8.0+cu128 cuda=12.8", ""),
        ("torch=2.8.0+cu128 cuda=12.9 driver=570.26", "toolkit-differs-from-binary"),
        ("torch=2.8.0+cu128 cuda=11.8", "toolkit-differs-from-binary!"),
        ("torch=2.8.0+cu128 cuda=13.0", "toolkit-differs-from-binary!"),
        (
            "torch=2.8.0+cu128 cuda=12.6 gpu=B200",
            "toolkit-differs-from-binary toolkit-too-old-for-arch!",
        ),
        ("torch=2.9.1+cpu", ""),
        ("torch=2.9.1+cpu gpu=none", ""),
        ("torch=2.9.1+cpu gpu=H100 driver=390", "binary-is-cpu-only"),
        ("torch=2.9.1+cpu cuda=11.8", "binary-is-cpu-only"),
        ("torch=2.9.1+cpu gpu=H100 tensorflow=2.20", "binary-is-cpu-only"),
        (
            "torch=2.9.1+cpu cuda=13.0 tensorflow=2.20",
            "binary-is-cpu-only framework-toolkit-mismatch!",
        ),
        ("torch=2.8.0+rocm6.4 gpu=gfx1151", "binary-omits-gpu! gfx-unsupported"),
        ("torch=2.8.0+rocm6.4.4.gitc1 gpu=gfx1151", "gfx-unsupported"),
        ("torch=2.10.0+rocm7.0 rocm=6.4", "toolkit-differs-from-binary"),
        ("torch=2.9.1+rocm6.4 os=windows", "binary-lacks-platform!"),
        ("torch=2.9.1+rocm7.2.1 os=windows", ""),
        ("torch=2.9.1+xpu", ""),
    ],
)
def test_a_suffix_names_the_toolkit(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    ("text", "torch"),
    [
        ("torch=2.8.0+cu128 gpu='GTX 1080'", "2.8.0+cu126"),
        ("torch=2.5.1+cu124 gpu='RTX 5090'", "2.7.1+cu128"),
        ("torch=2.9.1+rocm6.4 gpu=MI355X", "2.10.0+rocm7.1"),
        ("torch=2.9.1+cpu gpu=MI300X", "2.9.1+rocm6.4"),
        ("torch=2.9.1+cpu gpu=H100 cuda=12.6", "2.9.1+cu126"),
        ("torch=2.17.0+cu132 gpu=V100", "2.14.1+cu126"),
    ],
)
def test_a_suggestion_names_another_wheel(text, torch):
    assert next(p.change for p in ask(text).problems if p.change) == {"torch": torch}


def test_a_cpu_wheel_is_mended_with_a_cpu_wheel():
    assert ask("torch=2.2.2+cpu python=3.13").problems[0].suggestion.endswith("torch 2.5.1+cpu.")


@pytest.mark.parametrize("text", ["torch=2.8.0+cu128 rocm=6.4", "torch=2.8.0+rocm6.4 gpu_arch=9.0"])
def test_a_suffix_for_another_vendor_is_bad_input(text):
    with pytest.raises(InputError, match="one build cannot be for both"):
        what_if(options(text), CATALOG)


def test_a_suffix_that_never_was():
    with pytest.raises(UnknownVersionError, match=r"CUDA 12\.7"):
        ask("torch=2.8.0+cu127")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("torch=2.8 cuda=12.8 gpu=GH200", "binary-lacks-platform"),
        ("torch=2.8 cuda=12.8 cpu_isa=armv9", "binary-lacks-platform"),
        ("torch=2.8 cuda=12.9 gpu=GH200", ""),
        ("torch=2.3 gpu=GH200", "binary-lacks-platform"),
        ("torch=2.3 cpu=Grace", ""),
        ("torch=2.4 gpu=GH200", ""),
        ("torch=2.7 cuda=12.8 gpu=A100 cpu=aarch64", "binary-omits-gpu"),
        ("torch=2.9 cuda=12.8 gpu=A10 cpu=aarch64", ""),
        ("torch=2.9 cuda=12.8 gpu=T4 cpu=aarch64", "binary-omits-gpu"),
        ("torch=2.9 cuda=12.8 gpu=T4 cpu=x86_64", ""),
        ("torch=2.12 cuda=13.0 gpu_arch=8.7", "binary-omits-gpu"),
        ("torch=2.12 cuda=13.2 gpu_arch=8.7", ""),
        ("torch=2.11 cuda=12.9", ""),
        ("torch=2.11 cuda=12.9 os=windows", "binary-lacks-platform"),
        ("torch=2.11 cuda=12.9 os=wsl", ""),
        ("torch=2.8 cuda=12.9 os=windows", ""),
        ("torch=2.14 cuda=12.9", "toolkit-untested"),
        ("torch=2.11 cuda=12.6 gpu=V100", ""),
        ("torch=2.14 gpu=V100", ""),
        ("torch=2.11 cuda=12.6 cudnn=9.10", ""),
        ("torch=2.11 cuda=12.6 cudnn=9.19", "binary-has-other-cudnn"),
        ("torch=2.10 cuda=13.0 cudnn=9.15", ""),
    ],
)
def test_a_wheel_is_for_one_platform_and_one_cudnn(text, expected):
    assert found(text) == expected
    assert ask(text).availability == ("source-only" if expected else "binary")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("torch=2.5 rocm=6.2 gpu=gfx1101", "binary-omits-gpu gfx-unsupported"),
        ("torch=2.6 rocm=6.2 gpu=gfx1101", "gfx-unsupported"),
        ("torch=2.6 rocm=6.2 gpu=gfx1102", "binary-omits-gpu gfx-unsupported"),
        ("torch=2.7 rocm=6.2 gpu=gfx1102", "gfx-unsupported"),
        ("torch=2.7 rocm=6.2 gpu=gfx1201", "rocm-too-old-for-gfx!"),
        ("rocm=6.0 gpu=gfx1101", "gfx-unsupported"),
        ("rocm=6.3 gpu=gfx1150", "rocm-too-old-for-gfx!"),
        ("torch=2.8 rocm=6.4.4 gpu=gfx1150", "gfx-unsupported"),
        ("torch=2.9 rocm=6.4 gpu=gfx1150", "binary-omits-gpu gfx-unsupported"),
        ("torch=2.10 rocm=7.0 gpu=gfx1151", "gfx-unsupported"),
        ("torch=2.12 rocm=7.2 gpu=gfx1103", "binary-omits-gpu gfx-unsupported"),
        ("torch=2.13 rocm=7.2 gpu=gfx1103", "gfx-unsupported"),
        ("torch=2.8 rocm=6.3 gpu=gfx906", "gfx-unsupported"),
        ("torch=2.8 rocm=6.4 gpu=gfx906", "rocm-dropped-gfx!"),
        ("rocm=7.2 gpu=gfx900", "rocm-dropped-gfx!"),
        ("torch=2.14 rocm=7.14 gpu=gfx906", "binary-omits-gpu gfx-unchecked"),
        ("torch=2.9 rocm=6.4 gpu=MI300X cpu=aarch64", "binary-lacks-platform"),
        ("torch=2.9 rocm=7.1 gpu=gfx1100 os=windows python=3.12", ""),
        ("torch=2.9 rocm=7.1 gpu=gfx1100 os=windows python=3.13", "binary-lacks-platform"),
        ("torch=2.10 rocm=7.1 os=windows", "binary-lacks-platform"),
        ("torch=2.8 rocm=7.0 os=windows", "binary-lacks-platform"),
        ("torch=2.9 rocm=7.2 gpu=gfx1030 os=windows", "binary-omits-gpu"),
        ("gpu=gfx1100 os=windows", ""),
        ("rocm=6.4 os=windows", ""),
        ("rocm=6.3 os=windows", "os-has-no-gpu-support!"),
        ("rocm=7.1 os=wsl1", "os-has-no-gpu-support!"),
        ("tensorflow=2.20 rocm=7.1 os=windows", "os-has-no-gpu-support!"),
    ],
)
def test_rocm(text, expected):
    assert found(text) == expected


def test_an_overlays_list_of_supported_targets_wins(tmp_path):
    overlay = tmp_path / "catalog.yaml"
    overlay.write_text("rocm: {6.4: {gfx_supported: {add: gfx906}}}")
    assert found("rocm=6.4 gpu=gfx906", load_catalog(overlay)) == ""


def test_the_maker_of_the_wheel_is_named():
    assert "AMD's own" in problem("torch=2.8 rocm=6.4 gpu=gfx1150", "gfx-unsupported").constraint


@pytest.mark.parametrize(
    ("gfx", "rule"), [("gfx1031", "binary-omits-gpu"), ("gfx906", "rocm-dropped-gfx")]
)
def test_a_pin_has_neither_the_wheels_targets_nor_amds_rocblas(gfx, rule):
    build = Combination(torch=Minor(2, 9), rocm=Minor(6, 4), gfx=(gfx,))
    assert rule in [p.rule for p in judge(build, CATALOG)]
    on_pin = replace(build, pin=replace(CATALOG.pins["nixos-25.11"], gfx=(gfx,)))
    assert {p.rule for p in judge(on_pin, CATALOG)} == {"gfx-unsupported", "rocm-library-lacks-gfx"}


@pytest.mark.parametrize(
    ("packages", "text", "lines"),
    [
        (
            "torch==2.12.0 torchvision",
            "driver=610",
            "cu132 torch==2.12.0+cu132 torchvision==0.27.0",
        ),
        ("torch==2.12.0 torchaudio", "driver=610", "torch==2.12.0 torchaudio==2.11.0"),
        ("torch==2.15.0 torchaudio", "", "torch==2.15.0 torchaudio==2.11.1"),
        ("torch==2.11.0", "cuda=12.9", "cu129 torch==2.11.0+cu129"),
        ("torch==2.12.0", "driver=575", "cu126 torch==2.12.0+cu126"),
        ("torch==2.12.1", "driver=575", "cu129 torch==2.12.1+cu129"),
        ("torch==2.11.0", "driver=576.02 os=windows", "cu128 torch==2.11.0+cu128"),
        ("torch==2.8.0", "gpu=GH200", "cu129 torch==2.8.0+cu129"),
        ("torch==2.8.0+cu126", "cuda=12.9", "cu126 torch==2.8.0+cu126"),
        ("torch==2.8.0+cu126 cuda>=12", "", "cu126 torch==2.8.0+cu126"),
        ("torch==2.9.1+cpu", "gpu_arch=sm90", "cpu torch==2.9.1"),
        ("torch", "gpu=gfx906", "rocm6.3 torch==2.9.1+rocm6.3"),
        ("torch", "gpu=gfx1100 os=windows", "rocm-rel-7.2.1 torch==2.9.1"),
    ],
)
def test_resolve_names_a_wheel_that_exists(packages, text, lines):
    result = resolve(packages, text)
    folders = [option.strip("/").rpartition("/")[2] for option in result.pip_options]
    assert " ".join([*folders, *(p.requirement for p in result.packages)]) == lines


def test_amds_windows_wheel_has_one_python():
    assert resolve("torch", "gpu=gfx1100 os=windows").python_version == "3.12"


def test_resolve_gives_the_toolkits_own_cudnn():
    assert resolve("torch==2.11.0 cudnn", "gpu=V100").packages[1].version == "9.10.2.21"


def test_resolve_warns_of_an_idle_gpu():
    assert [p.rule for p in resolve("torch==2.9.1+cpu", "gpu=H100").problems] == [
        "binary-is-cpu-only"
    ]


@pytest.mark.parametrize(
    ("packages", "text", "rule", "change"),
    [
        ("torch==2.8.0+cu128", "gpu=6.1", "binary-omits-gpu", {"torch": "2.8.0+cu126"}),
        ("torch==2.9.1+rocm6.4", "gpu=gfx906", "rocm-dropped-gfx", {"torch": "2.9.1+rocm6.3"}),
        ("torch==2.8.0+cu128", "gpu=A100 os=wsl1", "os-has-no-gpu-support", {"os": "wsl"}),
        ("torch==2.8.0", "gpu=gfx1151", "binary-omits-gpu", {"torch": "2.10.0"}),
        ("torch==2.8.0", "rocm=6.4 os=windows python=3.12", "no-wheel", {"os": "wsl"}),
        ("torch==2.2.0+cu118", "cuda=12.9", "toolkit-differs-from-binary", None),
        ("torch==2.9.1+cpu", "cuda=12.8", "limits-conflict", None),
        ("torch==2.8.0+cu128 torchvision==0.23.0+cu126", "", "limits-conflict", None),
    ],
)
def test_what_resolve_refuses(packages, text, rule, change):
    (first, *_) = refusal(packages, text).problems
    assert (first.rule, first.change) == (rule, change)


def test_an_overlay_describes_a_releases_wheels(tmp_path):
    overlay = tmp_path / "catalog.yaml"
    overlay.write_text("binaries: {2.9: {arm: {12.8: [sm75]}}}")
    assert found("torch=2.9 cuda=12.8 gpu=T4 cpu=aarch64", load_catalog(overlay)) == ""


def test_the_table_covers_each_wheel_and_no_other():
    assert list(CATALOG.binaries) == list(CATALOG.torch)
    for version, row in CATALOG.binaries.items():
        toolkits = CATALOG.torch[version].cuda_binaries
        assert sorted((*dict(row.arm), *row.not_on_arm)) == toolkits
        assert {*dict(row.cudnn), *dict(row.without), *row.not_on_windows} <= set(toolkits)
        assert {Minor.parse(cudnn) for _, cudnn in row.cudnn} <= CATALOG.cudnn.keys()
