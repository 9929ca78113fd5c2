"""What kernels ask of a torch build, and what building them takes."""

import pytest

from forage_gen.plan.kernels.needs import kernel_minutes, unbuildable
from forage_gen.plan.kernels.selection import loads_into
from forage_gen.project.lock import load_plan
from kernel_builds.samples import TORCH, V4, kernel, left_out, table
from support.project import matrix

OTHER_PTXAS = """{
  # if v.cudaVersion == "12.8" then v // { ptxasVersion = "12.9"; } else v
  torchVersions = map (
    v: if (v.cudaVersion or null) == "12.6" then v // { ptxasVersion = "12.8"; } else v
  );
}"""
CUDA = TORCH + table("a", "cuda")
HOPPER = 'cuda-capabilities = ["9.0a"]'


def refused(project):
    """The rule that rules each variant out, by the variant's toolkit and GPU."""
    axes = matrix(gpu_arch=["sm80", "sm90", "cpu"], cuda=["12.6", "12.8"])
    plan = load_plan(project.describe(matrix=axes, kernels="demo").root)
    projects = [planned.project for planned in plan.kernels]
    return {
        f"{variant.cell.cuda} {variant.cell.gpu_arch}": problem.rule.removeprefix("kernel-")
        for variant in plan.variants
        for problem in unbuildable(projects, variant, plan.catalog)
    }


@pytest.mark.parametrize(
    ("text", "cells", "rule"),
    [
        (CUDA, [], None),
        (CUDA + table("b", "cuda", HOPPER), [], None),
        ('[general.cuda]\nmaxver = "12.6"\n' + CUDA, ["12.8 sm80", "12.8 sm90"], "out-of-bounds"),
        ('[general.cuda]\nminver = "12.8"\n', ["12.6 sm80", "12.6 sm90"], "out-of-bounds"),
        (CUDA + 'cuda-minver = "12.8"', ["12.6 sm80", "12.6 sm90"], "out-of-bounds"),
        (CUDA + HOPPER, ["12.6 sm80", "12.8 sm80"], "gpu-not-covered"),
        (
            V4 + '[torch-noarch]\ncuda_capabilities = ["9.0"]',
            ["12.6 sm80", "12.8 sm80"],
            "gpu-not-covered",
        ),
    ],
)
def test_the_torch_builds_that_a_kernel_rules_out(project, text, cells, rule):
    assert refused(kernel(project, "cpu cuda", text)) == dict.fromkeys(cells, rule)


def test_a_torch_bound_concerns_only_the_backends_that_the_kernel_has(project):
    kernel(project, "cpu", '[torch]\nminver = "2.10"')
    assert refused(project) == {"None cpu": "out-of-bounds"}


def test_a_toolkit_that_the_kernels_flake_works_round(project):
    kernel(project, "cuda", CUDA).write("demo/flake.nix", OTHER_PTXAS)
    assert refused(project) == dict.fromkeys(["12.6 sm80", "12.6 sm90"], "toolkit-workaround")
    assert left_out(project) == {"torch29-cxx11-cu126-x86_64-linux": "kernel-toolkit-workaround"}
    (problem,) = project.describe(
        matrix=matrix(cuda="12.6", gpu_arch="sm90"), kernels="demo"
    ).problems(1)
    assert (problem["file"].endswith("flake.nix"), problem["line"]) == (True, 4)


def test_minutes_grow_with_files_targets_and_cutlass(project):
    def minutes(files, gpus="sm90", depends='"torch"'):
        tables = "".join(table(f"t{n}", "cuda", depends=depends) for n in range(files))
        kernel(project, "cpu cuda", TORCH + tables.replace(".cpp", ".cu"))
        plan = load_plan(project.describe(matrix=matrix(gpu_arch=gpus), kernels="demo").root)
        noarch, compiled = map(kernel_minutes, plan.kernel_variants)
        assert noarch == (0, 1)
        assert 0 < compiled[0] < compiled[1]
        return compiled[1]

    assert minutes(1) == minutes(2) < minutes(64) < minutes(64, ["sm80", "sm90"])
    assert minutes(64) < minutes(64, depends='"cutlass_4_0"')


@pytest.mark.parametrize(
    "text",
    [
        V4 + '[torch-noarch]\nrocm_archs = ["gfx942"]',
        TORCH + table("a", "rocm", 'rocm-archs = ["gfx942"]'),
    ],
)
def test_amd_gpus_that_a_kernel_does_not_list(project, text):
    axes = matrix(gpu_arch=["gfx942", "gfx1100"], cuda=None)
    plan = load_plan(kernel(project, "rocm", text).describe(matrix=axes, kernels="demo").root)
    (planned,) = plan.kernels
    ruled_out = [v for v in plan.variants if unbuildable([planned.project], v, plan.catalog)]
    assert [str(variant.cell.gpu_arch) for variant in ruled_out] == ["gfx1100"]
    assert [p.detected for p in plan.warnings if p.component == "kernels"] == [
        "demo has no code for gfx1100"
    ]
    loading = [v.slot.folder for v in planned.variants if loads_into(v, plan.variants[0])]
    assert loading in (
        ["torch-rocm"],
        ["torch29-cxx11-rocm63-x86_64-linux", "torch29-cxx11-rocm64-x86_64-linux"],
    )
