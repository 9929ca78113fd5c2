"""The job matrix of `ci github`."""

import json
from itertools import combinations

import pytest

from changes.helpers import commit, rules
from kernel_builds.samples import TORCH, kernel, table
from support.project import SM120, matrix

PAIRS = [list(p) for p in combinations(["sm75", "sm80", "sm86", "sm89", "sm90", "sm120"], 2)]
LARGE = matrix(
    ["3.11", "3.12", "3.13"], [*PAIRS, "cpu"], ["avx2", "amx", "armv9"], ["12.8", "12.9"]
)
EXCLUDED = [{"python": "3.12", "gpu_arch": gpu} for gpu in ("sm75", "sm80")]


def jobs(project, *arguments):
    printed = project.run("ci", "github", *arguments).stdout
    assert printed.count("\n") == 1
    (key, found), *_ = document = json.loads(printed).items()
    assert (key, len(document)) == ("include", 1)
    return found


def document(project, *arguments, status=0):
    return json.loads(project.run("ci", "github", "--json", *arguments, status=status).stdout)


def runners(project, *arguments):
    return {job["cpu_isa"]: job["runner"] for job in jobs(project, *arguments)}


def packages(found):
    return sorted(name for job in found for name in job["packages"])


@pytest.fixture
def levels(project):
    isas = ["baseline", "avx2", "avx512", "armv8.2", "armv9"]
    return project.describe(matrix=matrix(gpu_arch=["cpu", "mps"], cpu_isa=isas))


def test_a_level_that_github_may_lack_goes_to_a_runner_of_the_users(levels):
    assert runners(levels) == {
        "baseline": "ubuntu-24.04",
        "avx2": "ubuntu-24.04",
        "avx512": ["self-hosted", "linux", "x64", "avx512"],
        "armv8.2": "ubuntu-24.04-arm",
        "armv9": ["self-hosted", "linux", "arm64", "armv9"],
        None: "macos-15",
    }
    assert rules(document(levels)) == [*["ci-needs-own-runner"] * 2, "ci-runner-doubtful"]


def test_a_level_wins_over_its_system(levels):
    given = ["armv8_2=arm, big", "aarch64-linux=g4", "x86_64-linux=x", "aarch64-darwin=mac"]
    options = [f"--runner={option}" for option in given]
    assert runners(levels, *options) == {
        **dict.fromkeys(["baseline", "avx2", "avx512"], "x"),
        "armv8.2": ["arm", "big"],
        "armv9": "g4",
        None: "mac",
    }
    assert rules(document(levels, *options)) == []


def test_a_standard_runner_for_a_high_level_is_doubted(project):
    found = document(project.describe(matrix=matrix()), "--runner=x86_64-linux=ubuntu-latest")
    assert found["problems"][0]["detected"] == "avx512 builds on ubuntu-latest"


def test_what_is_built_on_a_torch_shares_its_job(project):
    kernel(project, "cpu cuda rocm", TORCH + table("a", "cuda") + table("b", "cpu"))
    build = {"companions": "torchvision", "system_features": "large"}
    found = jobs(project.describe(matrix=matrix(), build=build, kernels="demo"))
    assert found[0] == {
        "name": SM120,
        "system": "x86_64-linux",
        "cpu_isa": "avx512",
        "runner": ["self-hosted", "linux", "x64", "avx512"],
        "packages": [
            SM120,
            SM120.replace("pytorch", "torchvision"),
            "kernel-demo-torch29-cxx11-cu128-x86_64-linux",
        ],
        "verify": [SM120],
        "system_features": ["large"],
    }
    assert [job["runner"] for job in found[1:]] == ["ubuntu-24.04"] * 2
    assert packages(found) == sorted(project.variants())


def test_a_job_names_its_images(project):
    environments = {"serve": {"image": True, "match": {"gpu_arch": "sm120"}}}
    project.describe(matrix=matrix(gpu_arch=["sm120", "cpu"]), environments=environments)
    found = {job["name"]: job.get("images") for job in jobs(project)}
    assert found.pop(SM120) == [SM120.replace("pytorch", "serve") + "-image"]
    assert list(found.values()) == [None]


def test_a_kernel_for_any_system_alone_is_built_once(project):
    kernel(project, "cpu").describe(kernels="demo")
    assert [job["system"] for job in jobs(project)] == ["x86_64-linux"]


@pytest.mark.slow
def test_only_what_changed(project):
    both = matrix(gpu_arch=["sm90", "sm120"])
    commit(project.describe(matrix=both).render().root)
    project.describe(matrix=both, naming="short")
    assert project.run("ci", "github", "--changed", "HEAD").stdout == '{"include":[]}\n'

    overrides = [
        {"match": {"gpu_arch": "sm120"}, "build": {"ptx": True}},
        {"match": {"gpu_arch": "sm90"}, "build": {"companions": "torchaudio"}},
    ]
    found = jobs(project.describe(matrix=both, overrides=overrides).render(), "--changed", "HEAD")
    assert [(job["packages"], job["verify"], job["cpu_isa"]) for job in found] == [
        (["torchaudio-python313-cuda12_8-sm90-avx512"], [], "avx512"),
        ([SM120], [SM120], "avx512"),
    ]


@pytest.mark.parametrize(("options", "count"), [([], 256), (["--max-jobs=7"], 7)])
def test_more_builds_than_jobs_are_packed_evenly(project, options, count):
    variants = project.describe(matrix=LARGE).variants()
    found = jobs(project, *options)
    assert (len(variants), len(found)) == (279, count)
    assert packages(found) == sorted(variants)
    assert len({job["name"] for job in found}) == count
    hours = {}
    for job in found:
        built = [variants[name] for name in job["packages"]]
        assert {(v["system"], v["cpu_isa"]) for v in built} == {(job["system"], job["cpu_isa"])}
        hours.setdefault(job["cpu_isa"], []).append(sum(6 if v["cuda"] else 2 for v in built))
    assert all(max(each) - min(each) <= 6 for each in hours.values())
    assert "ci-job-too-long" in rules(document(project, *options))


def test_shards_hold_each_build_once(project):
    project.describe(matrix=LARGE)
    parts = [jobs(project, f"--shard={k}/2") for k in (1, 2)]
    assert [len(part) for part in parts] == [140, 139]
    assert packages(parts[0] + parts[1]) == sorted(project.variants())
    assert "ci-job-too-long" not in rules(document(project, "--shard=1/2"))


def test_jobs_that_would_wait_a_day_are_warned_of_or_packed(project):
    def found(builds, *options):
        gpus = ["sm75", "sm80", "sm86", "sm89", "sm90"]
        project.describe(matrix=matrix(["3.12", "3.13"], gpus), exclude=EXCLUDED[: 10 - builds])
        result = document(project, "--runner=x86_64-linux=self-hosted", *options)
        assert len(packages(result["matrix"]["include"])) == builds
        return len(result["matrix"]["include"]), [p["detected"] for p in result["problems"]]

    # At 3 hours each, the ninth would start after 24.
    assert found(8) == found(8, "--runner-count=1") == (8, [])
    (count, (said,)) = found(9)
    assert count == 9 and "1 of the 9" in said
    assert found(10, "--runner-count=1") == (1, [])
    assert found(10, "--runner-count=2") == (10, [])


def test_jobs_for_different_labels_cannot_be_packed(project):
    found = document(
        project.describe(matrix=LARGE), "--runner=avx2=self-hosted,a", "--runner-count=1"
    )
    (problem,) = (p for p in found["problems"] if p["rule"] == "ci-queue-too-long")
    assert "1 of the 2" in problem["detected"] and "x86_64-linux=LABELS" in problem["suggestion"]


def test_a_budget_is_held_against_the_high_estimate(levels):
    high = levels.listing()["estimate"]["hours"][1]
    assert len(jobs(levels, f"--budget={high}")) == 6
    assert rules(document(levels, f"--budget={high - 0.5}", status=1)) == ["ci-over-budget"]


def test_with_a_cache_each_system_with_several_jobs_gets_a_shared_one(levels):
    assert document(levels)["shared"] == {"include": []}
    found = document(levels, "--cache=https://a.invalid", "--runner=avx512=big")["shared"]
    assert {job["system"]: (job["runner"], len(job["packages"])) for job in found["include"]} == {
        "x86_64-linux": ("big", 3),
        "aarch64-linux": (["self-hosted", "linux", "arm64", "armv9"], 2),
    }


def test_fewer_jobs_than_runners(levels):
    assert rules(document(levels, "--max-jobs=4", status=1)) == ["ci-too-many-jobs"]
    assert len(jobs(levels, "--max-jobs=5")) == 5


@pytest.mark.parametrize(
    "option",
    [
        "--runner=big",
        "--runner=avx513=big",
        "--runner=avx2=a,,b",
        "--runner=avx2=${{ secrets.A }}",
        "--max-jobs=0",
        "--max-jobs=257",
        "--shard=0/2",
        "--shard=3/2",
        "--shard=2",
    ],
)
def test_a_bad_option(levels, option):
    found = document(levels, option, status=2)
    assert (rules(found), found["matrix"]) == (["ci-option-invalid"], {"include": []})
    assert option.partition("=")[0] in found["problems"][0]["detected"]


@pytest.mark.parametrize(
    "options", [["--publish=a"], ["--workflow", "--changed=HEAD"], ["--missing"], ["--budget=nan"]]
)
def test_options_that_do_not_go_together(levels, options):
    assert levels.run("ci", "github", *options, status=2).stdout == ""
