"""Real Nix evaluates ROCm builds on the stand-in, and a real hipcc compiles its probe."""

import re

import pytest

from forage_gen import load_catalog
from standin.binaries import disassemble
from support import nix
from support.project import matrix, pin_of

pytestmark = pytest.mark.slow

LINES = dict(zip(nix.LINES, ["6_3", "6_4", "7_2", "7_2"], strict=True))
AVX2 = " ".join(load_catalog().isas["avx2"].features)
MI300X = "python313-rocm6_4-gfx942-avx2"


def render(project, gpu_arch="MI300X", **keys):
    return project.describe(
        matrix=matrix(gpu_arch=gpu_arch, cpu_isa="avx2", cuda=None), **keys
    ).render()


def below(expression):
    """The derivations that it is built on, by name."""
    paths = nix.closure(nix.evaluate(expression.attr("drvPath")))
    return {path.name[33:]: path for path in paths if path.suffix == ".drv"}


@pytest.mark.parametrize("targets", [["gfx90a"], ["gfx90a", "gfx1030"]])
def test_the_probe_holds_exactly_the_planned_code(project, targets):
    nix.require_hipcc()
    render(project, [targets], build={"env": {"FORAGE_CPU_FLAGS": AVX2}})
    torch = nix.build(project.variant(next(iter(project.variants()))))
    held = re.findall(
        rb"amdgcn-amd-amdhsa--(gfx\w+?)(?=[^0-9a-f])", torch.library("hip").read_bytes()
    )
    assert {gfx.decode() for gfx in held} == set(targets)
    flags = torch.record["cmake_options"]["CMAKE_CXX_FLAGS"]
    assert re.fullmatch(r"-I\S+rocm-merged/include -mavx2 -mfma -mf16c", flags)
    assert "%ymm" in disassemble(torch.library("cpu"))


@pytest.mark.parametrize("line", LINES)
def test_only_torch_is_rebuilt_unless_the_libraries_are_specialised(project, line):
    stand_in, name = nix.stand_in(line), f"pytorch-python313-rocm{LINES[line]}-gfx942-avx2"
    stock = stand_in.call(system="x86_64-linux")

    def rocblas():
        found = below(project.variant(name, stand_in))
        return {str(path) for name, path in found.items() if name.startswith("rocblas")}

    render(project, nixpkgs=line)
    assert rocblas() == {nix.evaluate(stock.attr("rocmPackages.rocblas.drvPath"))}
    render(project, nixpkgs=line, build={"specialise_libraries": True})
    assert rocblas() == {nix.evaluate(stock.attr("rocmPackages.gfx942.rocblas.drvPath"))}


def test_packages_are_compiled_for_the_target_alone(project):
    packages = {"vllm": {"permit_insecure": True}, "causal-conv1d": None}
    render(project, packages=packages, nixpkgs="nixos-unstable")
    found = nix.evaluate(
        project.variant(next(iter(project.variants())), nix.stand_in("nixos-unstable")).attr(
            "forage.python.pkgs"
        ),
        "set: [ set.vllm.drvAttrs.PYTORCH_ROCM_ARCH set.causal-conv1d.drvAttrs.HIP_ARCHITECTURES ]",
    )
    assert found == ["gfx942", "gfx942"]


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"rocm_version": "7.0.2"}, "no ROCm 6.4, but 7.0"),
        ({"rocm_targets": ["gfx90a"]}, "no gfx942"),
    ],
)
def test_a_nixpkgs_that_lacks_what_its_pin_says_is_refused(project, settings, said):
    torch = render(project).variant(f"pytorch-{MI300X}", nix.stand_in(**settings))
    assert said in nix.evaluation_error(torch.attr("drvPath"))


def test_the_stand_in_marks_a_torch_for_both_vendors_broken():
    config = {"allowUnfree": True, "cudaSupport": True, "rocmSupport": True}
    pkgs = nix.stand_in().call(system="x86_64-linux", config=config)
    assert "broken" in nix.evaluation_error(pkgs.attr("python313Packages.torch.drvPath"))


def test_a_mixed_fleet_is_planned_rendered_and_evaluated(project, with_nix):
    fleet = {
        "hopper": {"gpu": "H100", "driver": 580, "cpu": "Sapphire Rapids"},
        "instinct": {"gpu": "MI300X", "cpu": "Zen 4"},
        "desk": {"gpu": "RX 7900 XTX", "cpu": "Zen 3"},
        "login": {"cpu": "Zen 2"},
    }
    pin = pin_of(nix.stand_in(), rocm="6.4", gfx=["gfx942", "gfx1100"])
    project.describe(strategy="fleet", fleet=fleet, environments={"train": {}}, **pin).render()
    project.run("check", "--nix", "--nixpkgs-src", str(nix.stand_in().path))
    apply = 'builtins.mapAttrs (_: package: package.forage.promises.backend or "cpu")'
    found = nix.evaluate(project.flake("packages.x86_64-linux"), apply)
    assert sorted(kind for name, kind in found.items() if "pytorch" in name) == [
        "cpu",
        "cuda",
        "rocm",
        "rocm",
    ]
