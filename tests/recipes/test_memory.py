"""A build fits its jobs to its builder's memory, and `list` and `diff` say what builds cost."""

import json
import os
import subprocess

import pytest

from support import nix
from support.project import REPOSITORY, matrix

GIB = 2**30
CPU = "pytorch-python313-cpu-baseline"
V1 = "sys/fs/cgroup/memory"


def fitted(root, files, per_job=4096, cores=16):
    for name, text in {
        "proc/meminfo": f"MemTotal: {128 * 2**20} kB\nMemFree: 1 kB",
        **files,
    }.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    script = 'set -euo pipefail; source "$0"; forageFitJobs "$@"; echo "$NIX_BUILD_CORES $MAX_JOBS"'
    command = ["bash", "-c", script, REPOSITORY / "templates/lib/fit-jobs.sh", str(per_job), root]
    variables = {**os.environ, "NIX_BUILD_CORES": str(cores)}
    return subprocess.check_output(command, env=variables, text=True).splitlines()


@pytest.mark.parametrize(
    ("files", "jobs"),
    [
        ({}, 16),
        ({"proc/meminfo": f"MemTotal: {58 * 2**20} kB"}, 14),
        ({"proc/self/cgroup": "0::/", "sys/fs/cgroup/memory.max": 16 * GIB}, 4),
        ({"proc/self/cgroup": "0::/a/b", "sys/fs/cgroup/a/b/memory.max": "max"}, 16),
        ({"proc/self/cgroup": "0::/a/b c", "sys/fs/cgroup/a/memory.high": 8 * GIB}, 2),
        ({"proc/self/cgroup": "4:memory:/j\n0::/", f"{V1}/j/memory.limit_in_bytes": 12 * GIB}, 3),
        ({"proc/self/cgroup": "4:memory:/", f"{V1}/memory.limit_in_bytes": 2**63 - 4096}, 16),
        ({"proc/self/cgroup": "4:cpu:/", f"{V1}/memory.limit_in_bytes": GIB}, 16),
        ({"proc/self/cgroup": "0::/", "sys/fs/cgroup/memory.max": GIB}, 1),
    ],
)
def test_jobs_fit_the_machine_and_every_cgroup_above_the_build(tmp_path, files, jobs):
    *said, counts = fitted(tmp_path, files)
    assert counts == f"{jobs} {jobs}"
    assert (f"lowering jobs from 16 to {jobs}:" in "".join(said)) == (jobs < 16)


@pytest.mark.slow
def test_a_real_build_lowers_its_jobs_and_says_so(project):
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2**20
    build = {"memory_per_job": f"{memory * 2 // 3}M"}
    project.describe(matrix=matrix(gpu_arch="cpu", cpu_isa="baseline"), build=build).render()
    torch = nix.build(project.variant(CPU), cores="8")
    assert "forage-gen: lowering jobs from 8 to 1: " in torch.log
    assert torch.record["environment"]["MAX_JOBS"] == "1"


@pytest.mark.slow
def test_each_package_has_its_own_figure(project):
    packages = {"flash-attn": None, "xformers": {"memory_per_job": "1.5 GB"}, "timm": None}
    project.describe(matrix=matrix(gpu_arch="sm90"), packages=packages).render()
    found = nix.evaluate(
        project.variant(next(iter(project.variants()))).attr("forage.python.pkgs"),
        's: map (p: p.fitJobsPhase or "none") [ s.torch s.flash-attn s.xformers s.timm ]',
    )
    assert [phase.split()[-1] for phase in found] == ["4096", "6144", "1536", "none"]


@pytest.mark.parametrize("text", ["5", "lots", "0G", "5M", "-1G", "5T"])
def test_a_size_needs_its_unit(project, text):
    project.describe(matrix=matrix(), build={"memory_per_job": text})
    assert project.rules(2) == ["value-invalid"]


def test_recipe_1_is_told_to_upgrade(project):
    project.at_recipe(1).describe(matrix=matrix(), build={"memory_per_job": "5G"})
    assert project.rules(2) == ["recipe-too-old"]


@pytest.mark.parametrize(
    ("axes", "keys", "minutes"),
    [
        ({}, {}, 40 + 10 + 30),
        ({"cpu_isa": ["avx2", "avx512"]}, {}, 40 + 10 + 30),
        ({"python": ["3.11", "3.12", "3.13"]}, {}, 40 + 10 + 3 * 30),
        ({"gpu_arch": [["sm80", "sm86", "sm89", "sm90"]]}, {}, 4 * (40 + 10) + 30),
        ({}, {"nixpkgs": "nixos-unstable"}, 40 + 10 + 40 + 30),
        ({"gpu_arch": "cpu"}, {}, 0),
    ],
)
def test_what_is_below_torch_counts_once(project, axes, keys, minutes):
    cost = project.describe(matrix=matrix(**axes), **keys).listing()["estimate"]
    assert cost["dependency_hours"][1] == round(minutes / 60)


def test_each_further_sm_takes_longer(project):
    sms, hours = ["sm75", "sm80", "sm86", "sm89", "sm90", "sm100", "sm120"], []
    for count in (1, 2, 4, 7):
        cost = project.describe(matrix=matrix(gpu_arch=[sms[:count]])).listing()["estimate"]
        hours.append(cost["hours"][1] - cost["dependency_hours"][1])
    assert hours == [3, 4, 6, 9]


def test_diff_leaves_out_what_an_unchanged_build_has_built(project):
    project.describe(matrix=matrix(python="3.13")).render()
    project.describe(matrix=matrix(python=["3.12", "3.13"]))
    assert json.loads(project.run("diff", "--json").stdout)["estimate"]["dependencies"] == [
        "triton"
    ]
