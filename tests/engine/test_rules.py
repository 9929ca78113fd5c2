"""Each build rule, on both sides of its boundary."""

from dataclasses import replace

import pytest

from forage_gen import Capability, Combination, Minor, judge, judge_run, load_catalog, read_machine
from forage_gen.compat.rules.engine import choose_pin
from forage_gen.compat.targets import runs_on

CATALOG = load_catalog()


def build(gpus="", isa=None, pin=None, ptx=False, blas=None, cflags="", **versions):
    return Combination(
        capabilities=tuple(map(Capability.parse, gpus.split())),
        cpu_isa=CATALOG.isas.get(isa),
        pin=CATALOG.pins.get(pin, pin) if isinstance(pin, str) else pin,
        ptx=ptx,
        blas=blas,
        cflags=tuple(cflags.split()),
        **{name: Minor.parse(text) for name, text in versions.items()},
    )


def findings(**settings):
    return [f"{p.severity} {p.rule}" for p in judge(build(**settings), CATALOG)]


@pytest.mark.parametrize(
    ("gpu", "before", "first"),
    [
        ("sm89", "11.7", "11.8"),
        ("sm90", "11.7", "11.8"),
        ("sm90a", "11.8", "12.0"),
        ("sm100", "12.6", "12.8"),
        ("sm120", "12.6", "12.8"),
        ("sm103", "12.8", "12.9"),
        ("sm121", "12.8", "12.9"),
        ("sm110", "12.9", "13.0"),
        ("sm107", "13.3", "13.4"),
    ],
)
def test_the_first_toolkit_of_an_sm(gpu, before, first):
    (problem,) = judge(build(gpu, cuda=before), CATALOG)
    assert (problem.severity, problem.rule) == ("error", "toolkit-too-old-for-arch")
    assert first in problem.suggestion
    assert findings(gpus=gpu, cuda=first) == []


@pytest.mark.parametrize(
    ("gpu", "last", "after"),
    [("sm37", "11.8", "12.0"), ("sm61", "12.9", "13.0"), ("sm101", "12.9", "13.0")],
)
def test_the_last_toolkit_of_an_sm(gpu, last, after):
    assert "error arch-dropped-by-toolkit" in findings(gpus=gpu, cuda=after)
    assert not [found for found in findings(gpus=gpu, cuda=last) if found.startswith("error")]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"gpus": "sm120", "torch": "2.6"}, "error arch-unknown-to-torch"),
        ({"gpus": "sm120", "torch": "2.7"}, None),
        ({"gpus": "sm90a", "torch": "2.3"}, "error arch-unknown-to-torch"),
        ({"gpus": "sm90a", "torch": "2.4"}, None),
        ({"gpus": "sm101", "torch": "2.8"}, "warning binary-omits-gpu"),
        ({"gpus": "sm101", "torch": "2.9"}, "error arch-unknown-to-torch"),
        ({"gpus": "sm100f", "torch": "2.16"}, "error arch-unknown-to-torch"),
        ({"gpus": "sm99"}, "error arch-unknown"),
        ({"gpus": "sm89", "cuda": "11.6"}, "error toolkit-too-old-for-arch"),
        ({"cuda": "12.5", "torch": "2.14"}, "error toolkit-too-old-for-torch"),
        ({"cuda": "12.6", "torch": "2.14"}, None),
        ({"cuda": "12.0", "torch": "2.9"}, "warning toolkit-untested"),
        ({"cuda": "13.0", "torch": "2.9"}, None),
        ({"cuda": "13.0", "pin": "nixos-25.11"}, "error torch-broken-on-toolkit"),
        ({"cuda": "13.0", "pin": "nixos-26.05"}, "warning torch-doubtful-on-toolkit"),
        ({"cuda": "13.0", "pin": "nixos-unstable"}, None),
        ({"cuda": "12.8", "pin": "nixos-25.05"}, None),
        ({"python": "3.9", "torch": "2.9"}, "error python-unsupported-by-torch"),
        ({"python": "3.10", "torch": "2.9"}, None),
        ({"python": "3.14", "torch": "2.9"}, None),
        ({"python": "3.15", "torch": "2.9"}, "error python-unsupported-by-torch"),
        ({"python": "3.11", "pin": "nixos-25.11"}, None),
        ({"python": "3.14", "pin": "nixos-25.11"}, "warning python-doubtful-on-pin"),
        ({"python": "3.11", "pin": "nixos-26.05"}, "warning python-doubtful-on-pin"),
        ({"python": "3.10", "pin": "nixos-unstable"}, "error python-not-in-pin"),
        ({"torch": "2.7", "pin": "nixos-25.11"}, "error torch-not-in-pin"),
        ({"torch": "2.17"}, "warning version-unknown"),
        ({"cuda": "14.0", "gpus": "sm90"}, "warning version-unknown"),
        ({"gpus": "sm87", "isa": "avx2"}, "error arm-only-gpu"),
        ({"gpus": "sm121", "isa": "baseline"}, "error arm-only-gpu"),
        ({"gpus": "sm121", "isa": "armv9"}, None),
        ({"gpus": "sm120", "isa": "armv9"}, None),
        ({"gpus": "sm80 sm87", "cuda": "13.1"}, "error jetson-mixed"),
        ({"gpus": "sm80 sm87", "cuda": "13.2"}, None),
        ({"gpus": "sm70"}, "warning cudnn-dropped-arch"),
        ({"gpus": "sm75"}, None),
        ({"gpus": "sm90a", "ptx": True}, "warning ptx-not-portable"),
        ({"gpus": "sm90 sm90a", "ptx": True}, None),
        ({"isa": "armv9", "cuda": "11.8"}, "error compiler-too-old-for-isa"),
        ({"isa": "armv9", "cuda": "12.0"}, None),
        ({"isa": "amx", "cuda": "11.5"}, "error compiler-too-old-for-isa"),
        ({"isa": "amx", "cuda": "11.6"}, None),
        ({"isa": "avx2", "cflags": "-march=sapphirerapids"}, "warning cflags-change-isa"),
        ({"isa": "avx", "cflags": "-mfma"}, "warning cflags-change-isa"),
        ({"isa": "avx512", "cflags": "-mno-avx2"}, "warning cflags-change-isa"),
        ({"isa": "avx512", "cflags": "-mavx2 -mtune=znver4 -mno-amx-tile -g"}, None),
        ({"blas": "mkl", "isa": "armv8"}, "error blas-needs-x86"),
        ({"blas": "openblas-avx512", "isa": "armv9"}, "error blas-needs-x86"),
        ({"blas": "mkl", "isa": "avx2"}, None),
        ({"blas": "openblas", "isa": "armv9"}, None),
    ],
    ids=str,
)
def test_a_boundary(settings, expected):
    assert findings(**settings) == ([expected] if expected else [])


def test_nixpkgs_ends_xavier_before_nvcc_does():
    rule = "warning arch-unknown-to-nixpkgs"
    assert rule not in findings(gpus="sm72", cuda="12.2", pin="nixos-25.05")
    assert rule in findings(gpus="sm72", cuda="12.3", pin="nixos-25.05")


def test_nixpkgs_starts_ampere_after_nvcc_does():
    rule = "warning arch-unknown-to-nixpkgs"
    assert rule in findings(gpus="sm86", cuda="11.1", pin="nixos-25.05")
    assert rule not in findings(gpus="sm86", cuda="11.2", pin="nixos-25.05")


def test_pascal_is_reported_to_fail_on_torch_2_12():
    rule = "warning arch-reported-to-fail"
    assert rule in findings(gpus="sm61", pin="nixos-unstable")
    assert rule not in findings(gpus="sm70", pin="nixos-unstable")
    assert rule not in findings(gpus="sm61", pin="nixos-25.11")


def test_no_pin_is_suggested_that_cannot_help():
    problems = judge(build("sm120", cuda="12.2", pin="nixos-25.11"), CATALOG)
    (problem,) = [p for p in problems if p.rule == "toolkit-not-in-pin"]
    assert problem.suggestion == "Use one of CUDA 12.8, 12.9."


def test_every_reason_comes_at_once():
    assert set(
        findings(gpus="sm121", cuda="12.4", isa="avx2", pin="nixos-25.11", python="3.9")
    ) >= {
        "error toolkit-too-old-for-arch",
        "error arm-only-gpu",
        "error toolkit-not-in-pin",
        "error python-unsupported-by-torch",
    }


@pytest.mark.parametrize(("cuda", "pin"), [("12.2", "nixos-25.05"), ("13.0", "nixos-unstable")])
def test_the_suggested_pin_works(cuda, pin):
    problems = judge(build("sm90", cuda=cuda, pin="nixos-25.11"), CATALOG)
    (problem,) = [p for p in problems if p.severity == "error"]
    assert f"`nixpkgs: [nixos-25.11, {pin}]`" in problem.suggestion
    assert all(found.startswith("warning") for found in findings(gpus="sm90", cuda=cuda, pin=pin))


def test_overlays_may_lift_the_broken_mark():
    patched = replace(CATALOG.pins["nixos-25.11"], overlays=("cuda13.nix",))
    assert findings(cuda="13.0", pin=patched) == ["warning torch-doubtful-on-toolkit"]


def test_a_warning_does_not_move_a_build_to_the_next_pin():
    candidates = [build(python="3.11", pin=name) for name in ("nixos-26.05", "nixos-25.11")]
    pin, problems = choose_pin(candidates, CATALOG)
    assert (pin.name, [p.rule for p in problems]) == ("nixos-26.05", ["python-doubtful-on-pin"])


@pytest.mark.parametrize(
    ("target", "yes", "no"),
    [
        ("8.0", "8.0 8.6 8.9", "7.5 8.7 9.0"),
        ("8.6", "8.6 8.9", "8.0"),
        ("8.7", "8.7", "8.9"),
        ("9.0a", "9.0", "10.0"),
        ("9.0a+PTX", "9.0", "10.0"),
        ("10.0f+PTX", "10.0 10.3 10.7", "11.0 12.0"),
        ("12.0", "12.0 12.1", "10.0"),
        ("8.0+PTX", "8.0 8.7 9.0 12.0", "7.5"),
    ],
)
def test_which_gpu_runs_which_code(target, yes, no):
    capability, ptx = Capability.parse(target.removesuffix("+PTX")), target.endswith("+PTX")
    gpus = f"{yes} {no}".split()
    assert [
        g for g in gpus if runs_on(capability, ptx, Capability.parse(g), CATALOG)
    ] == yes.split()


@pytest.mark.parametrize(
    ("gpu", "torch", "refused"),
    [("sm90", "1.12", True), ("sm90", "1.13", False), ("sm120", "1.13", True)],
)
def test_a_torch_from_before_the_catalog(gpu, torch, refused):
    assert ("error arch-unknown-to-torch" in findings(gpus=gpu, torch=torch)) == refused


def test_judge_runs_the_rules_of_rocm_and_of_other_packages():
    def rules(**settings):
        return [problem.rule for problem in judge(Combination(**settings), CATALOG)]

    assert rules(rocm=Minor(6, 0), gfx=("gfx1201",)) == ["rocm-too-old-for-gfx"]
    for pin in (None, CATALOG.pins["nixos-25.11"]):
        assert rules(cuda=Minor(12, 8), tensorflow=Minor(2, 13), pin=pin) == [
            "framework-toolkit-mismatch"
        ]


def test_judge_run_runs_them_too():
    def rules(machine, **settings):
        found = judge_run(Combination(**settings), read_machine(machine, CATALOG), CATALOG)
        return [problem.rule for problem in found]

    assert rules({"driver": "5.5"}, rocm=Minor(6, 4)) == ["rocm-driver-too-old"]
    assert rules({"os": "windows"}, cuda=Minor(12, 8), tensorflow=Minor(2, 18)) == [
        "os-has-no-gpu-support"
    ]


def test_a_build_on_a_pin_hears_nothing_of_the_official_binary():
    orin = {"gpus": "sm87", "cuda": "12.8", "torch": "2.9"}
    assert findings(**orin) == ["warning binary-omits-gpu"]
    assert findings(**orin, pin="nixos-25.11") == []
    assert findings(rocm="6.0", torch="2.9") == ["warning rocm-untested"]
    assert findings(rocm="6.3", torch="2.7", pin="nixos-25.05") == []


class Unread(dict):
    def refuse(self, *_):
        raise AssertionError("the table was read")

    get = items = values = __iter__ = __contains__ = __getitem__ = refuse


@pytest.mark.parametrize("device", [{}, {"gpus": "sm90", "cuda": "12.8"}])
def test_a_passing_build_on_a_pin_reads_only_its_own_tables(device):
    unused = ("gpus", "amd_gpus", "rocm", "tensorflow", "onnxruntime", "tensorrt", "cudnn", "pins")
    catalog = replace(CATALOG, **dict.fromkeys(unused, Unread()))
    assert judge(build(python="3.13", isa="avx2", pin="nixos-25.11", **device), catalog) == []
