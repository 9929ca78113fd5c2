"""Fleets and strategies plan for the kernels' bounds."""

import json

import pytest

from kernel_builds.samples import TORCH, kernel, planned, table
from support.project import matrix

BOUND = '[general.cuda]\nmaxver = "12.6"\n'
COMPILED = BOUND + TORCH + table("k", "cuda")
H100 = {"gpu": "H100", "driver": 580, "cpu": "avx2"}
BLACKWELL = {"gpu": "RTX 5090", "driver": 580, "cpu": "avx2"}


def toolkits(project):
    return [v["cuda"] for v in project.variants().values() if v["kind"] == "torch"]


@pytest.mark.parametrize("text", [COMPILED, BOUND])
def test_a_fleet_and_a_strategy_take_the_toolkit_that_the_kernel_takes(project, text):
    keys = {"nixpkgs": "nixos-unstable", "strategy": "fleet", "fleet": {"a": H100}}
    assert toolkits(project.describe(**keys)) != ["12.6"]
    assert toolkits(kernel(project, "cuda", text).describe(**keys, kernels="demo")) == ["12.6"]
    axes = matrix(gpu_arch="sm90", cuda=["12.6", "12.8"])
    assert toolkits(project.describe(matrix=axes, strategy="minimal", kernels="demo")) == ["12.6"]


def test_a_machine_shares_no_build_that_costs_it_the_kernel(project):
    axes = {"gpu_arch": [["sm90", "sm120"], "sm90"], "cuda": ["12.6", "12.8"]}
    keys = {"matrix": axes, "strategy": "fleet", "fleet": {"a": H100, "b": BLACKWELL}}
    assert toolkits(project.describe(**keys)) == ["12.8"]
    assert toolkits(kernel(project, "cuda", COMPILED).describe(**keys, kernels="demo")) == [
        "12.6",
        "12.8",
    ]
    (lost,) = (p for p in project.problems() if p["rule"] == "fleet-kernel-unserved")
    assert lost["detected"].startswith("`b`: ")


def test_select_and_the_advice_to_use_a_binary_keep_the_kernel(project):
    axes = matrix(gpu_arch="sm90", cuda=["12.6", "12.8"])
    kernel(project, "cuda", COMPILED).describe(matrix=axes, kernels="demo")
    found = json.loads(project.run("select", "--gpu", "H100", "--driver", "580", "--json").stdout)
    assert "cuda12_6" in found["variant"] and found["prebuilt"] is None
    assert found["passed_over"][0]["reason"].startswith("It rules out a kernel")


def test_list_estimates_the_kernels(project):
    assert project.describe(matrix=matrix()).listing()["kernel_minutes"] is None
    kernel(project, "cuda", TORCH + table("k", "cuda")).describe(matrix=matrix(), kernels="demo")
    assert project.listing()["kernel_minutes"] == [1, 1]
    assert "kernels: 1 build minute." in project.run("list").stdout
    kernel(project, "cuda", TORCH + table("k", "cuda").replace(".cpp", ".cu"))
    low, high = project.listing()["kernel_minutes"]
    assert len(planned(project)) <= low < high
    assert f"kernels: {low} to {high} build minutes" in project.run("list").stdout
