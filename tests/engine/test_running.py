"""Each rule about a machine, on both sides of its boundary."""

from dataclasses import replace

import pytest

from engine.asking import CATALOG, ask, found, problem
from forage_gen import (
    Capability,
    Combination,
    CompatibilityResolver,
    EnvironmentProfile,
    Machine,
    Minor,
    judge_run,
)
from forage_gen.compat.drivers import gpu_floor, minimum_driver
from forage_gen.compat.machine import Driver, MachineGpu, best_isa

MINOR = "minor-version-compatibility"
LACKS = "toolkit-lacks-gpu"
FLOOR = "driver-below-major-floor!"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cuda=12.1 driver=530.30.02", ""),
        ("cuda=12.1 driver=530.30.01", MINOR),
        ("cuda=12.1 driver=525.60.13", MINOR),
        ("cuda=12.1 driver=525.60.12", FLOOR),
        ("cuda=12.1 driver=525.105.17", MINOR),
        ("cuda=12.1 driver=525", MINOR),
        ("cuda=12.1 driver=530", ""),
        ("cuda=11.8 driver=450.80.02", MINOR),
        ("cuda=11.8 driver=450.80.01", FLOOR),
        ("cuda=11.8 driver=610", ""),
        ("cuda=13.0 driver=575.64.03", FLOOR),
        ("cuda=13.5 driver=580.65.06", MINOR),
        ("cuda=12.1 driver=528.33 os=windows", MINOR),
        ("cuda=12.1 driver=528.32 os=windows", FLOOR),
        ("cuda=12.1 driver=528.32 os=linux", MINOR),
        ("cuda=12.8 driver=570.65 os=wsl", ""),
        ("cuda=12.8 driver=570.64 os=wsl", MINOR),
        ("cuda=12.8 driver=570.86.16 os=wsl", "driver-not-for-os"),
        ("cuda=14.0 driver=580", "driver-need-unknown version-unknown"),
        ("cuda=12.8 gpu_arch=8.0+PTX gpu=H100 driver=570.26", ""),
        ("cuda=12.8 gpu_arch=8.0+PTX gpu=H100 driver=565", "ptx-needs-newer-driver!"),
        ("cuda=12.8 gpu_arch=8.0+PTX gpu=L40S driver=565", MINOR),
        ("cuda=12.8 gpu_arch=8.0+PTX gpu=H100 driver=535 cuda_compat", ""),
    ],
)
def test_a_driver_and_a_toolkit(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("gpu='RTX 5090' driver=570.86.16", ""),
        ("gpu='RTX 5090' driver=570.86.15", "driver-too-old-for-gpu!"),
        ("gpu='RTX 5090' driver=570", ""),
        ("gpu='RTX 5090' driver=565", "driver-too-old-for-gpu!"),
        ("gpu=H100 driver=520.61.05", ""),
        ("gpu=H100 driver=520.56.06", "driver-too-old-for-gpu"),
        ("gpu=H100 driver=515", "driver-too-old-for-gpu!"),
        ("gpu=T4 driver=418", ""),
        ("gpu=V100 cudnn=9.10 driver=580.126.09", ""),
        ("gpu=V100 cudnn=9.10 driver=590", "driver-dropped-gpu!"),
        ("gpu=V100 cudnn=9.10 driver=581.80 os=windows", ""),
        ("gpu=V100 cudnn=9.10 driver=591.44 os=windows", "driver-dropped-gpu!"),
        ("gpu=K80 cudnn=8.7 driver=470", ""),
        ("gpu=K80 cudnn=8.7 driver=495", "driver-dropped-gpu!"),
        ("gpu=11.0 cuda=13.0 driver=580.00", ""),
        ("gpu=20.0 driver=580", "arch-unknown"),
    ],
)
def test_a_driver_and_a_gpu(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cuda=13.0 gpu=A100 driver=535", ""),
        ("cuda=13.0 gpu=A100 driver=550", "cuda-compat-branch-retired"),
        ("cuda=13.0 gpu=A100 driver=560", f"cuda-compat-branch-unlisted! {FLOOR}"),
        ("cuda=13.2 gpu=A100 driver=550", f"cuda-compat-branch-unlisted! {FLOOR}"),
        ("cuda=12.9 gpu=A100 driver=560.35.03", "cuda-compat-branch-retired"),
        ("cuda=12.2 gpu=A100 driver=470", "cuda-compat-branch-retired"),
        ("cuda=11.8 gpu=A100 driver=515", "cuda-compat-branch-retired"),
        ("cuda=13.0 gpu=A100 driver=580", ""),
        ("cuda=13.0 gpu=A100 driver=590", "cuda-compat-older-than-driver!"),
        ("cuda=13.0 gpu='RTX 4090' driver=535", f"cuda-compat-on-geforce! {FLOOR}"),
        ("cuda=13.0 gpu='RTX A6000' driver=535", "cuda-compat-unconfirmed"),
        ("cuda=13.0 gpu=8.6 driver=535", "cuda-compat-unconfirmed"),
        ("cuda=13.0 gpu=9.0 driver=535", ""),
        ("cuda=13.5 gpu=A100 driver=580", "cuda-compat-unconfirmed"),
        ("cuda=13.0 gpu=A100 driver=580 os=wsl", "cuda-compat-linux-only!"),
        ("gpu=A100", ""),
    ],
)
def test_a_loaded_cuda_compat(text, expected):
    assert found(f"{text} cuda_compat") == expected


@pytest.mark.parametrize(
    ("machine", "is_offered"),
    [
        ("gpu=A100 driver=535", True),
        ("gpu=A100 driver=550", True),
        ("gpu=A100 driver=560", False),
        ("gpu=A100 driver=535 os=windows", False),
        ("gpu='RTX 4090' driver=535", False),
        ("gpu=A100 gpu='RTX 4090' driver=535", False),
        ("driver=535", False),
    ],
)
def test_cuda_compat_is_offered_only_where_it_works(machine, is_offered):
    suggestion = problem(f"cuda=13.0 {machine}", FLOOR[:-1]).suggestion
    assert ("cuda-compat-13-0" in suggestion) == is_offered


@pytest.mark.parametrize(
    ("built", "runs", "fails"),
    [
        ("8.0", "8.0 8.6 8.9", "7.5 8.7 9.0"),
        ("8.6", "8.6 8.9", "8.0"),
        ("8.9", "8.9", "8.6 9.0"),
        ("9.0", "9.0", "8.9 10.0"),
        ("9.0a+PTX", "9.0", "10.0"),
        ("10.0f+PTX", "10.0 10.3 10.7", "11.0 12.0"),
        ("10.3", "10.3 10.7", "10.0"),
        ("12.1", "12.1", "12.0"),
        ("8.6+PTX", "8.7 9.0 12.0", "8.0"),
    ],
)
def test_which_gpu_a_build_covers(built, runs, fails):
    gpus = f"{runs} {fails}".split()
    asked = {gpu: found(f"cuda=13.1 gpu_arch={built} gpu={gpu}") for gpu in gpus}
    assert [gpu for gpu in gpus if "gpu-not-covered!" not in asked[gpu]] == runs.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cuda=13.2 gpu_arch=8.0 gpu=8.7", ""),
        ("cuda=13.1 gpu_arch=8.0 gpu=8.7", "gpu-not-covered!"),
        ("cuda=12.8 gpu_arch=10.1 gpu=11.0", LACKS),
        ("cuda=12.8 gpu=11.0", LACKS),
        ("cuda=11.7 gpu='RTX 4090'", ""),
        ("cuda=11.7 gpu=H100", "toolkit-too-old-for-arch!"),
        ("gpu_arch=gfx90a gpu=MI250", ""),
        ("gpu_arch=gfx90a gpu=MI300X", "gpu-not-covered!"),
        ("cuda=12.8 gpu=MI300X", "gpu-vendor-mismatch!"),
        ("rocm=6.4 gpu=H100", "gpu-vendor-mismatch!"),
        ("cuda=12.8 gpu=none", "gpu-absent"),
        ("gpu_arch=cpu gpu='RTX 5090' driver=535", ""),
        ("cpu_isa=avx2 cpu=Haswell", ""),
        ("cpu_isa=avx2 cpu='Ivy Bridge'", "isa-missing-feature!"),
        ("cpu_isa=avx512 cpu='Alder Lake'", "isa-missing-feature!"),
        ("cpu_isa=avx512vnni cpu=avx512bf16", ""),
        ("cpu_isa=armv9 cpu=Graviton4", ""),
        ("cpu_isa=armv9 cpu=Graviton3", "isa-missing-feature!"),
        ("cpu_isa=armv9 cpu=arm64", ""),
        ("cpu_isa=armv8 cpu='AMD Zen 4'", "system-mismatch!"),
        ("cpu_isa=avx2 gpu=GH200", "system-mismatch!"),
        ("cpu_isa=avx2 os=macos", "system-mismatch!"),
        ("gpu_arch=mps cpu='Apple M2' os=macos", ""),
        ("gpu_arch=mps os=linux", "system-mismatch!"),
        ("cuda=12.8 os=wsl2", ""),
        ("cuda=12.8 os=wsl1", "os-has-no-gpu-support!"),
        ("cuda=12.8 os=macos", "os-has-no-gpu-support!"),
        ("rocm=6.3 os=windows", "os-has-no-gpu-support!"),
        ("tensorflow=2.18 cuda=12.5 os=windows", "os-has-no-gpu-support!"),
        ("tensorflow=2.18 os=windows", ""),
        ("nixpkgs=nixos-25.11 os=windows", "os-has-no-nix!"),
        ("nixpkgs=nixos-25.11 os=wsl", ""),
    ],
)
def test_the_hardware_and_the_system(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    ("system", "driver", "python", "never"),
    [
        ("linux", "apt", "sudo apt install python3.12", "winget"),
        ("wsl", "Windows host", "sudo apt install python3.12", "winget"),
        ("windows", "winget", "winget install Python.Python.3.12", "apt "),
    ],
)
def test_suggestions_use_the_systems_tools(system, driver, python, never):
    first, second = ask(f"torch=2.2 python=3.13 cuda=12.1 driver=470 os={system}").problems
    assert python in first.suggestion
    assert driver in second.suggestion
    assert never not in first.suggestion + second.suggestion


def machine(*gpus, driver=None, **more):
    cards = tuple(MachineGpu(None, Capability.parse(gpu)) for gpu in gpus)
    return Machine(gpus=cards, driver=driver and Driver.parse(driver), **more)


@pytest.mark.parametrize(
    ("cuda", "built", "host", "suggestion"),
    [
        ("12.8", "9.0", machine("8.9"), "Build for sm89."),
        ("11.7", "7.5", machine("8.9"), "Build for sm86."),
        ("12.8", "9.0", machine("12.1"), "Build for sm121, with CUDA 12.9."),
        ("12.8", "9.0", machine("12.9"), "Build for sm120."),
        (
            "12.8",
            "12.0",
            machine("12.1"),
            "Use CUDA 12.9, the first that knows sm121, or a later one.",
        ),
        ("12.8", "12.0", machine("12.9"), "Use a toolkit that has sm129. The catalog knows none."),
        ("12.4", "9.0", machine("12.0"), "Build for sm120, with CUDA 12.8."),
        ("13.0", "9.0", machine("6.1"), "Build for sm61, with CUDA 12.9."),
        ("13.0", "9.0", machine("20.0"), "Build for sm200."),
        (
            "13.0",
            "9.0",
            machine("9.0", driver="535"),
            "Upgrade the driver to 580 or later, or use a build for CUDA 12.9, "
            "or load cuda-compat-13-0.",
        ),
    ],
)
def test_the_rules_own_suggestions_serve_select_and_fleets(cuda, built, host, suggestion):
    build = Combination(cuda=Minor.parse(cuda), capabilities=(Capability.parse(built),))
    assert [p.suggestion for p in judge_run(build, host, CATALOG)] == [suggestion]


@pytest.mark.parametrize(
    ("text", "is_lacking"),
    [
        ("cuda=12.8 gpu=B300", True),
        ("cuda=12.9 gpu=B300 gpu_arch=10.0", False),
        ("cuda=12.8 gpu=B200", False),
        ("cuda=13.3 gpu=10.7", True),
        ("cuda=12.6 gpu='RTX 5090' gpu_arch=9.0+PTX", True),
        ("cuda=11.8 gpu=B200 gpu_arch=9.0+PTX", True),
        ("cuda=11.7 gpu=B200 gpu_arch=8.6+PTX", False),
        ("cuda=12.8 gpu=B300 tensorflow=2.20", False),
        ("cuda=12.8 gpu=B300 tensorflow=2.20 torch=2.8", True),
        ("cuda=12.8 gpu=B300 gpu_arch=10.3", False),
        ("cuda=12.8 gpu=B300 gpu_arch=9.0", False),
    ],
)
def test_the_toolkit_must_know_the_gpus_own_sm(text, is_lacking):
    assert (LACKS in found(text)) == is_lacking


def test_a_renamed_sm_is_known_only_by_the_name_that_the_device_reports():
    assert "CUDA 13.0, the first" in problem("cuda=12.9 gpu='Jetson Thor'", LACKS).suggestion
    assert "CUDA 12.9, the last" in problem("cuda=13.0 gpu=10.1 gpu_arch=9.0+PTX", LACKS).suggestion


def test_resolve_takes_an_older_torch_for_a_toolkit_that_knows_the_gpu():
    row = replace(CATALOG.torch[Minor(2, 9)], cuda_tested=(Minor(12, 8),))
    catalog = replace(CATALOG, torch={**CATALOG.torch, row.version: row})

    def toolkit(gpu):
        profile = EnvironmentProfile(packages=["torch<2.10"], gpu=gpu, driver="575.57.08")
        return CompatibilityResolver(catalog).resolve(profile).cuda_version

    assert (toolkit("B200"), toolkit("B300")) == ("12.8", "12.9")


def test_no_driver_knows_a_kepler_and_a_blackwell():
    text = "gpu=K80 gpu='RTX 5090' driver=470"
    assert "No one driver" in problem(text, "driver-too-old-for-gpu").suggestion


def test_a_gpu_of_unknown_architecture_is_not_judged():
    host = Machine(gpus=(MachineGpu("NVIDIA RTX A..."),))
    problems = judge_run(Combination(cuda=Minor(12, 8)), host, CATALOG)
    assert [(p.rule, p.severity) for p in problems] == [("gpu-unknown", "warning")]


def test_the_best_level_comes_from_the_features():
    features = frozenset(CATALOG.isas["avx2"].features)
    assert best_isa(Machine(cpu_features=features), CATALOG).name == "avx2"
    assert best_isa(Machine(cpu_features=frozenset()), CATALOG) is None
    assert best_isa(Machine(), CATALOG) is None


def test_the_tables_minimum_driver_is_raised_for_a_later_gpu():
    both = (Capability(8, 0), Capability(12, 0))
    assert minimum_driver(Minor(12, 8), both, CATALOG) == "525.60.13; 570.86.16 for sm120"
    assert minimum_driver(Minor(14, 0), both, CATALOG) == "unknown"


def test_a_gpu_that_no_toolkit_compiles_for_has_only_its_own_floor():
    older = {version: kit for version, kit in CATALOG.toolkits.items() if version < Minor(12, 8)}
    catalog, sm120 = replace(CATALOG, toolkits=older), Capability.parse("12.0")
    assert str(gpu_floor(sm120, catalog)) == "570.86.16"
    unknown = {sm120: replace(CATALOG.capabilities[sm120], min_driver=None)}
    assert gpu_floor(sm120, replace(catalog, capabilities=unknown)) is None
