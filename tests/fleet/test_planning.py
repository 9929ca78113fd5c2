"""`fleet:` and its strategies, as a user meets them."""

from functools import partial

import pytest

from forage_gen.plan.fleet import choosing
from forage_gen.plan.fleet.set_cover import cover
from support.project import REPOSITORY, matrix

HYBRID = (REPOSITORY / "templates/examples/hybrid.yaml").read_text()
SMI = "name, compute_cap, driver_version\nNVIDIA L40S, 8.9, 570.172.08\n"
CPUINFO = (
    "processor\t: 0\nvendor_id\t: GenuineIntel\nflags\t\t: fpu lm sse sse2 pni ssse3 sse4_1 sse4_2 "
    "popcnt xsave avx avx2 fma f16c\nbugs\t\t:\n"
)


def box(gpu, driver=580, cpu="Haswell"):
    return {"gpu": gpu, "driver": driver, "cpu": cpu}


def given(project):
    """Each machine's first build, less the part that all names share."""
    entries = project.listing()["fleet"]
    return {e["name"]: e["variants"][0].removeprefix("pytorch-python313-") for e in entries}


def plan(project, fleet, strategy="fleet", **keys):
    keys = {"matrix": {"cuda": "12.8"}, **keys}
    return given(project.describe(strategy=strategy, fleet=fleet, **keys))


def test_the_example(project):
    project.run("init", "--example", "fleet")
    assert {name: build.rpartition("-")[2] for name, build in given(project).items()} == {
        "trainer": "avx512",
        "inference": "avx2",
        "workstation": "avx2",
        "desktop": "avx2",
        "web": "armv8_4_sve",
        "batch": "armv8_4_sve",
    }
    project.render().render("--check")
    text = project.run("list").stdout
    assert "web, batch:\n  pytorch-python313-cpu-armv8_4_sve\n" in text
    low, high = project.listing()["saved"]["hours"]
    assert "\n4 torch builds.\n" in text and f"Saved: {low} to {high} build hours" in text


def test_the_saving_is_against_the_full_matrix(project):
    axes = matrix(["3.12", "3.13"], ["cpu", "sm86", "sm89"], ["avx2", "avx512"])
    fleet = {"a": box("RTX 3090"), "b": box("L40S"), "c": {"cpu": "avx2"}}
    listing = project.describe(matrix=axes, fleet=fleet, strategy="fleet").listing()
    # Of 4 CPU and 8 GPU builds, 2 and 2 are left, and magma and NCCL for one SM of two.
    assert listing["saved"] == {"full_builds": 12, "builds": 8, "hours": [2 + 12, 4 + 18 + 1]}
    assert listing["fleet"][1]["variants"] == [
        f"pytorch-python{python}-cuda12_8-sm86-avx2" for python in (313, 312)
    ]
    assert (
        "No machine gets 6 of the builds"
        in project.describe(matrix=axes, fleet=fleet).run("list").stdout
    )


@pytest.mark.parametrize("strategy", ["fleet", "fleet-tuned"])
def test_old_gpus_and_arm_servers_get_what_they_can_run(project, strategy):
    fleet = {"old": box("GTX 1080"), "new": box("H100"), "arm": {"cpu": "Graviton3"}}
    builds = plan(project, fleet, strategy, matrix=None, nixpkgs="nixos-26.05")
    assert builds == {
        "old": "pytorch-python314-cuda12_9-sm61-avx2",
        "new": "pytorch-python314-cuda12_9-sm90-avx2",
        "arm": "pytorch-python314-cpu-armv8_4_sve",
    }


def test_fleet_shares_and_tuned_does_not(project):
    project.at_recipe(1)
    fleet = {"a": box("RTX 3090", cpu="Zen 4"), "b": box("L40S", cpu="Cascade Lake")}
    assert set(plan(project, fleet).values()) == {"cuda12_8-sm86-avx512vnni"}
    assert plan(project, fleet, "fleet-tuned") == {
        "a": "cuda12_8-sm86-avx512bf16",
        "b": "cuda12_8-sm89-avx512vnni",
    }


def test_machines_share_a_level_that_neither_has(project):
    fleet = {"a": {"cpu": "Cascade Lake"}, "b": {"cpu": ["avx512", "avx512bf16"]}}
    assert plan(project, fleet) == {"a": "cpu-avx512", "b": "cpu-avx512"}


def test_an_sm_that_the_toolkit_lacks_gives_way_to_an_earlier_one(project):
    assert plan(project, {"spark": box("sm121", cpu="GB10")}) == {"spark": "cuda12_8-sm120-armv9"}
    assert project.rules() == ["toolkit-lacks-gpu"]


def test_no_machine_shares_a_toolkit_that_lacks_its_gpu(project):
    fleet = {"a": box("B200", 570), "b": box("B300")}
    assert set(plan(project, fleet, matrix=None).values()) == {"cuda12_9-sm100-avx2"}
    apart = plan(project, fleet, matrix={"cuda": ["12.8", "13.0"]}, nixpkgs="nixos-unstable")
    assert [build[-19:] for build in apart.values()] == [
        "cuda12_8-sm100-avx2",
        "cuda13_0-sm103-avx2",
    ]


@pytest.mark.parametrize(
    ("machine", "pin", "toolkit"),
    [
        ({"jetpack": "6.2"}, "nixos-25.11", "12_6"),
        ({"gpu": "Orin", "driver": "540.4.0"}, "nixos-25.11", "12_6"),
        ({"jetpack": "R36.3"}, "nixos-25.11", "12_6"),
        ({"gpu": "Orin", "jetpack": "5.1.4"}, "nixos-25.05", "12_0"),
        ({"gpu": "Jetson Thor", "jetpack": "7.0"}, "nixos-unstable", "13_0"),
        ({"gpu": "Jetson Thor", "driver": "595.78"}, "nixos-unstable", "13_2"),
    ],
)
def test_a_jetson_gets_the_toolkit_nearest_its_jetpack(project, machine, pin, toolkit):
    fleet = {"m": {**machine, "cpu": "armv8.2"}}
    builds = plan(project, fleet, matrix={"python": "3.13"}, nixpkgs=pin)
    assert builds["m"].startswith(f"cuda{toolkit}-")
    assert project.listing()["fleet"][0]["problems"] == []


def test_a_jetson_is_asked_for_its_jetpack_and_not_its_driver(project):
    plan(project, {"m": {"gpu": "Orin", "cpu": "armv8.2"}})
    assert [(p["rule"], p["component"]) for p in project.problems()] == [("fleet-gap", "jetpack")]


@pytest.mark.parametrize(
    ("fleet", "pin", "builds"),
    [
        ({"a": box("B200", 570), "b": box("B300")}, "nixos-25.11", {"cuda12_8-sm100-avx2"}),
        ({"m": box("Orin", "540.4.0", "armv8.2")}, "nixos-25.11", {"cuda12_9-sm87-armv8_2"}),
        ({"m": box("Orin", "595.78", "armv8.2")}, "nixos-unstable", {"cuda13_2-sm87-armv8_2"}),
        (
            {
                "a": {**box("H100", 550), "cuda_compat": True},
                "b": {**box("H100", 570), "cuda_compat": True},
            },
            "nixos-25.05",
            {"cuda12_4-sm90-avx2", "cuda12_8-sm90-avx2"},
        ),
    ],
)
def test_recipe_1_keeps_its_builds(project, fleet, pin, builds):
    project.at_recipe(1)
    assert set(plan(project, fleet, matrix={"python": "3.13"}, nixpkgs=pin).values()) == builds


def test_several_sms_only_where_listed_or_needed(project):
    apart = {"a": box("A100"), "h": box("H100")}
    assert plan(project, apart) == {"a": "cuda12_8-sm80-avx2", "h": "cuda12_8-sm90-avx2"}
    joint = {"cuda12_8-sm80_sm90-avx2"}
    listed = {"gpu_arch": ["sm80", "sm90", ["sm80", "sm90"]], "cuda": "12.8"}
    assert set(plan(project, apart, matrix=listed).values()) == joint
    assert set(plan(project, {**apart, "both": box(["RTX 3090", "H100"])}).values()) == joint
    assert plan(project, {"m": box(["RTX 3090", "L40S"])}) == {"m": "cuda12_8-sm86-avx2"}


def test_one_machines_need_does_not_join_the_sms_of_others(project):
    arm = {"a": box("A100", cpu="armv9"), "h": box("H100", cpu="armv9")}
    builds = plan(project, {**arm, "both": box(["A100", "H100"])})
    assert (builds["a"], builds["h"]) == ("cuda12_8-sm80-armv9", "cuda12_8-sm90-armv9")


def test_machines_without_a_gpu_get_cpu_builds_whatever_gpus_are_listed(project):
    fleet = {"g": box("H100"), "c": {"cpu": "avx2"}, "mac": {"cpu": "Apple M2", "os": "macos"}}
    builds = plan(project, fleet, matrix=matrix(gpu_arch="sm90", cpu_isa="avx2"))
    assert builds == {"g": "cuda12_8-sm90-avx2", "c": "cpu-avx2", "mac": "darwin-mps"}


def test_exclude_narrows_the_choice_and_include_adds_to_it(project):
    extra = {"gpu_arch": "sm75", "cpu_isa": "avx"}
    builds = plan(project, {"m": box("L40S")}, exclude=[{"gpu_arch": "sm89"}], include=[extra])
    assert builds == {"m": "cuda12_8-sm86-avx2"}
    assert "pytorch-python313-cuda12_8-sm75-avx" in project.variants()


def test_a_listed_toolkit_need_not_suit_the_fleet_but_a_python_must_be_possible(project):
    fleet = {"m": box("RTX 5090")}
    assert plan(project, fleet, matrix={"cuda": ["12.6", "12.8"]}) == {"m": "cuda12_8-sm120-avx2"}
    assert (project.rules(), project.listing()["skipped"]) == ([], [])
    project.describe(strategy="fleet", fleet=fleet, matrix={"python": ["3.8", "3.13"]})
    refusals = [problem for problem in project.problems(1) if problem["severity"] == "error"]
    assert {problem["component"] for problem in refusals} == {"python"}


def test_a_caveat_is_one_warning_for_all_who_have_it(project):
    project.describe(
        HYBRID
        + "fleet:\n"
        + "".join(f"  n{i}: {{gpu: H100, driver: 535, cpu: Zen 4}}\n" for i in range(5))
    )
    assert set(given(project).values()) == {"cuda12_9-sm90-avx512"}
    (caveat,) = (p for p in project.problems() if "`n0`" in p["detected"])
    assert caveat["detected"].startswith("`n0`, `n1`, `n2` and 2 more: ")
    assert caveat["severity"] == "warning" and project.listing()["fleet"][4]["problems"]


@pytest.mark.parametrize("strategy", ["full", "minimal", "hybrid", "fleet", "fleet-tuned"])
def test_a_machine_without_a_build_fails_check_and_render(project, strategy):
    fleet = {"ok": box("H100"), "left": box("T4")}
    keys = {"matrix": matrix(gpu_arch=["cpu", "sm90"], cpu_isa="avx2"), "strategy": strategy}
    (problem,) = project.describe(**keys, fleet=fleet).problems(status=1)
    assert problem["rule"] == "fleet-unserved" and problem["detected"].startswith("`left`")
    project.run("render", status=1)
    assert list(project.snapshot()) == ["matrix.yaml"]
    entry = problem["suggestion"].split("`")[1]
    project.describe((project / "matrix.yaml").read_text() + f"include: [{entry}]\n")
    assert "sm75" in given(project)["left"]


def test_a_driver_too_old_for_its_gpu_is_told_to_upgrade(project):
    problems = project.describe(strategy="fleet", fleet={"m": box("RTX 5090", 535)}).problems(1)
    assert problems[0]["rule"] == "fleet-unserved" and "570" in problems[0]["suggestion"]


def test_a_python_that_a_machine_lacks_is_a_warning(project):
    axes = {"python": ["3.12", "3.13"], "cuda": "12.8"}
    plan(project, {"m": box("H100")}, matrix=axes, exclude=[{"python": "3.12"}])
    assert project.rules() == ["fleet-python-unserved"]


def test_an_unknown_cpu_never_shares_a_higher_level(project):
    fleet = {"vague": {"gpu": "H100"}, "known": box("H100", cpu="Sapphire Rapids")}
    builds = plan(project, fleet, matrix={"cpu_isa": ["avx2", "amx", "armv9"], "cuda": "12.8"})
    assert builds["vague"] == "cuda12_8-sm90-avx2"
    assert [(p["rule"], p["component"]) for p in project.problems()] == [
        ("fleet-gap", "cpu"),
        ("fleet-gap", "driver"),
    ]


def test_a_driver_without_a_gpu_is_not_silently_given_a_cpu_build(project):
    assert plan(project, {"m": {"driver": 580, "cpu": "avx2"}}) == {"m": "cpu-avx2"}
    assert project.rules() == ["fleet-gap"]


def test_a_search_that_is_cut_short_says_so(project, monkeypatch):
    monkeypatch.setattr(choosing, "cover", partial(cover, steps=0))
    assert len(plan(project, {"a": box("A100"), "h": box("H100")})) == 2
    assert project.rules() == ["fleet-search-cut-short"]


def test_machines_from_saved_output(project):
    project.write("all.txt", SMI + CPUINFO).write("smi.txt", SMI).write("cpu.txt", CPUINFO)
    fleet = {
        "one": {"from": "all.txt"},
        "two": {"from": ["smi.txt", "cpu.txt"]},
        "completed": {"from": "smi.txt", "cpu": "amx"},
        "corrected": {"from": "all.txt", "gpu": "H100"},
    }
    assert plan(project, fleet, "fleet-tuned") == {
        "one": "cuda12_8-sm89-avx2",
        "two": "cuda12_8-sm89-avx2",
        "completed": "cuda12_8-sm89-avx512",
        "corrected": "cuda12_8-sm90-avx2",
    }
    assert project.rules() == []


@pytest.mark.parametrize(
    "saved", ["hello\n", "Failed to initialize NVML: Driver/library version mismatch\n" + CPUINFO]
)
def test_saved_output_that_hides_the_gpu_never_means_cpu_only(project, saved):
    project.write("m.txt", saved).describe(strategy="fleet", fleet={"m": {"from": "m.txt"}})
    assert any("nvidia-smi" in problem["suggestion"] for problem in project.problems(status=2))


@pytest.mark.parametrize(
    ("entry", "rule", "advice"),
    [
        ("{gpu: H10O, cpu: avx2}", "value-invalid", "H100"),
        ("{gpu: [H100, unknown], cpu: avx2}", "value-invalid", "nvidia-smi"),
        ("{gpu: , cpu: avx2}", "wrong-type", "leave `gpu` out"),
        ("{gpus: H100, cpu: avx2}", "key-unknown", "`gpu`"),
        ("{gpu_arch: sm90, cpu: avx2}", "key-unknown", "`gpu`"),
        ("{gpu: H100, driver: new, cpu: avx2}", "value-invalid", "535"),
        ("{gpu: H100, driver: 12.8, cpu: avx2}", "value-invalid", "nvidia-smi"),
        ("{jetpack: 6, cpu: armv8.2}", "value-invalid", "6.2"),
        ("{jetpack: 5.1, cpu: armv8.2}", "select-gpu-unknown", "device-tree"),
        ("{gpu: Orin, driver: 36.4.3, cpu: armv8.2}", "value-invalid", "`jetpack`"),
        ("{cpu: unknown}", "value-invalid", "cpuinfo"),
        ("{cpu: Gravitron3}", "value-invalid", "Graviton3"),
        ("{cpu: [avx2, armv9]}", "wrong-type", "each machine"),
        ("{cpu: avx2, os: plan9}", "value-invalid", "linux"),
        ("{from: nowhere.txt}", "value-invalid", "Paths start"),
        ("{from: }", "wrong-type", "saved output"),
        ("H100", "wrong-type", "key: value"),
        ("", "key-missing", "cpu"),
    ],
)
def test_a_bad_entry_is_one_error_at_its_line(project, entry, rule, advice):
    project.describe(f"strategy: fleet\nfleet:\n  good: {{cpu: avx2}}\n  bad: {entry}\n")
    (problem,) = project.problems(status=2)
    assert (problem["rule"], problem["line"]) == (rule, 4)
    assert advice in problem["suggestion"]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("strategy: fleet", "fleet: {NAME"),
        ("strategy: fleet\nfleet: {}", "fleet: {NAME"),
        ("fleet: {m: {cpu: avx2}}", "strategy: fleet"),
        ("matrix: {python: 3.13}\nfleet: {m: {cpu: avx2}}", "strategy: fleet"),
        ("strategy: flete\nfleet: {m: {cpu: avx2}}", "`fleet`"),
        ("strategy: fleet\nfleet: [{cpu: avx2}]", "key: value"),
    ],
)
def test_the_strategy_and_the_fleet_go_together(project, text, advice):
    (problem,) = project.describe(text).problems(status=2)
    assert advice in problem["suggestion"]
