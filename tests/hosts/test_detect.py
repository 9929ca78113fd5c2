"""A machine from saved output, however it was saved."""

import csv
import json
import textwrap

import pytest
import yaml

from hosts.inventories import detect
from hosts.outputs import (
    ROCMINFO,
    amd_smi,
    collect_env,
    cpuinfo,
    lscpu,
    query,
    table,
    tegra_release,
)
from support.project import REPOSITORY, forage_gen, matrix

CASES = REPOSITORY.parent / "shared/cases/hosts"
L40S = table("NVIDIA L40S", "NVIDIA L40S") + lscpu("Zen 4")


def essence(found):
    gpus = found["gpus"] and [gpu["compute_capability"] or gpu["gfx"] for gpu in found["gpus"]]
    return gpus, found["driver"], found["cpu_isa"]


@pytest.mark.needs_shared
@pytest.mark.skipif(not CASES.exists(), reason="the samples are not beside the checkout")
def test_the_public_samples(project):
    rows = list(csv.DictReader((CASES / "expected.tsv").read_text().splitlines(), delimiter="\t"))
    assert {row["file"] for row in rows} == {file.name for file in CASES.glob("*.txt")}
    for row in rows:
        wanted = {key: None if value in ("-", "unknown") else value for key, value in row.items()}
        found = detect((CASES / row["file"]).read_bytes())
        gpus = found["gpus"] or []
        assert (";".join(gpu["name"] for gpu in gpus) or None) == wanted["gpu"], row["file"]
        capabilities = ";".join(gpu["compute_capability"] or "" for gpu in gpus)
        assert (capabilities or None) == wanted["compute_capability"], row["file"]
        assert (found["driver"], found["cpu_isa"]) == (wanted["driver"], wanted["best_isa"])


def wrapped(text, width):
    return "\n".join(
        line[i : i + width] for line in text.splitlines() for i in range(0, 400, width)
    )


@pytest.mark.parametrize(
    "saved",
    [
        L40S,
        L40S.replace("\n", "\r\n"),
        L40S.replace("\n", "\r\n").encode("utf-16"),
        L40S.encode("utf-16-be"),
        L40S.encode("utf-8-sig"),
        f"me@box:~$ nvidia-smi; lscpu\n{L40S}me@box:~$ ",
        f"It prints:\n```console\n{L40S}```\nThanks!",
        textwrap.indent(L40S, "> "),
        L40S.replace(" ", "\u00a0"),
        wrapped(L40S, 60),
        L40S + query(*["NVIDIA L40S, 8.9, 550.54.15"] * 2) + cpuinfo("Zen 4"),
        L40S.encode("utf-32"),
        b"As PowerShell's >> appends it:\n" + L40S.encode("utf-16-le"),
    ],
    ids=range(13),
)
def test_the_ways_to_save_and_paste(project, saved):
    assert essence(detect(saved)) == (["8.9", "8.9"], "550.54.15", "avx512bf16")


@pytest.mark.parametrize(
    ("text", "gpus", "driver"),
    [
        (table("Tesla K80", driver="418.87.01", mode="On"), ["3.7"], "418.87.01"),
        (table("NVIDIA L4", "NVIDIA L40", "NVIDIA H100 PCIe"), ["8.9", "8.9", "9.0"], "550.54.15"),
        (query("NVIDIA Z100, 15.0, 700.10"), ["15.0"], "700.10"),
        ("NVIDIA A100-SXM4-40GB, 8.0, 535.104.05\n", ["8.0"], "535.104.05"),
        ("name, driver_version\nTesla T4, 470.182.03\n", ["7.5"], "470.182.03"),
        ("GPU 0: Tesla T4 (UUID: GPU-1)\nGPU 1: Tesla T4 (UUID: GPU-2)\n", ["7.5", "7.5"], None),
        (
            "Driver Version : 535.54.03\nGPU 00000000:01:00.0\n  Product Name : NVIDIA A10\n",
            ["8.6"],
            "535.54.03",
        ),
        (ROCMINFO, ["gfx942"], None),
        (amd_smi(("MI308X", "gfx942"), ("N/A", "gfx90a")) * 2, ["gfx942", "gfx90a"], None),
        (amd_smi(("Aqua Vanjaram", "gfx942")) + ROCMINFO, ["gfx942"], None),
        (amd_smi(*[("AMD Instinct MI210", None)] * 2), ["gfx90a", "gfx90a"], None),
        (
            json.dumps([{"gpu": 0, "asic": {"target_graphics_version": "gfx1201"}}], indent=4),
            ["gfx1201"],
            None,
        ),
    ],
)
def test_the_layouts(project, text, gpus, driver):
    assert essence(detect(text)) == (gpus, driver, None)


def test_several_files_and_stdin(project):
    assert essence(detect(table("Tesla T4"), cpuinfo("Graviton2 (Neoverse N1)")))[2] == "armv8.2"
    piped = forage_gen("detect --from - --json", input=L40S).stdout
    assert essence(json.loads(piped)) == essence(detect(L40S))


def test_the_level_comes_from_the_flags_and_not_the_name(project):
    assert detect(cpuinfo("Haswell", name="Intel Xeon Platinum 8480+"))["cpu_isa"] == "avx2"
    assert detect("Architecture: x86_64\nModel name: AMD EPYC 9654\n")["cpu_isa"] is None
    assert detect(lscpu("Zen 4")[:90] + "...")["cpu_isa"] is None


def test_the_ceiling_comes_from_the_driver_and_not_the_banner(project):
    found = detect(table("NVIDIA H100 PCIe", driver="535.104.05", cuda="13.0"))
    assert (found["cuda_native"], found["cuda_max"]) == ("12.2", "12.9")


def test_windows_and_wsl(project):
    card = "NVIDIA GeForce RTX 4090"
    assert detect(table(card, driver="576.02", mode="WDDM"))["os"] == "windows"
    found = detect(table(card, driver="576.02", tool="575.51.02"))
    assert (found["os"], found["driver"]) == ("wsl", "576.02")


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (table("NVIDIA L4..."), 0),
        (table("NVIDIA Z100"), 0),
        ("NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.", 0),
        ("Failed to initialize NVML: Driver/library version mismatch", 0),
        ('Field "compute_cap" is not a valid field to query.', 0),
        ("Dear all, my GPU is slow.", 2),
        ("", 2),
    ],
)
def test_unknown_is_never_a_guess_or_cpu_only(project, text, status):
    found = detect(text, cpuinfo("Zen 3"), status=status)
    assert found["fleet"]["0"]["gpu"] == "unknown"
    assert "nvidia-smi --query-gpu=name," in found["problems"][0]["suggestion"]
    project.describe(matrix=matrix(gpu_arch=["sm89", "cpu"], cpu_isa="avx2"))
    chosen = forage_gen("select --from 0.txt --from 1.txt --json", status or 1)
    assert json.loads(chosen.stdout)["variant"] is None


def test_a_query_makes_up_for_a_cut_off_name(project):
    found = detect(table("NVIDIA GeForce ..."), query("NVIDIA GeForce RTX 3090, 8.6, 550.54.15"))
    assert essence(found)[0] == ["8.6"]


def test_two_machines_are_refused(project):
    found = detect(table("Tesla T4"), table("Tesla T4", driver="535.54.03"), status=2)
    assert found["problems"][0]["rule"] == "host-outputs-disagree"


def test_the_entry_is_ready_for_a_fleet(project):
    project.write("lab.txt", L40S)
    printed = forage_gen("detect --from lab.txt").stdout
    assert yaml.safe_load(printed) == {
        "fleet": {"lab": {"gpu": "NVIDIA L40S", "driver": "550.54.15", "cpu": "avx512bf16"}}
    }
    project.describe(f"strategy: fleet-tuned\nmatrix: {{python: 3.13, cuda: 12.8}}\n{printed}")
    assert list(project.variants()) == ["pytorch-python313-cuda12_8-sm89-avx512"]


@pytest.mark.parametrize("gap", ["", "    "])
@pytest.mark.parametrize(
    ("listed", "driver", "gpus"),
    [
        ("GPU 0: NVIDIA L4", "570.86.16", ["8.9"]),
        ("\nGPU 0: A100-SXM4-40GB\nGPU 1: Tesla T4\n", "470.57.02", ["8.0", "7.5"]),
        ("GPU 0: Orin (nvgpu)", "540.4.0", ["8.7"]),
        ("NVIDIA A10", "535.54.03", ["8.6"]),
        ("AMD Radeon(TM) Graphics (gfx1151)", None, ["gfx1151"]),
        (" (gfx90a:sramecc+:xnack-)", None, ["gfx90a"]),
        ("Could not collect", None, None),
    ],
)
def test_collect_env(project, gap, listed, driver, gpus):
    text = collect_env(listed, driver or "Could not collect", gap=gap) + "Model name: Some CPU\n"
    assert essence(detect(text)) == (gpus, driver, None)


@pytest.mark.parametrize(
    ("platform", "system"),
    [
        ("Windows-11-10.0.26100-SP0", "windows"),
        ("Linux-6.6.87.2-microsoft-standard-WSL2-x86_64-with-glibc2.39", "wsl"),
        ("Linux-6.8.0-azure-x86_64-with-glibc2.39", None),
    ],
)
def test_collect_env_tells_whose_driver_numbers_apply(project, platform, system):
    assert detect(collect_env("GPU 0: NVIDIA L4", "576.02", platform, "  "))["os"] == system


def test_an_amd_gpu_without_a_target_is_sent_to_amds_tool(project):
    found = detect(amd_smi(("0x74a1", None)), cpuinfo("Zen 3"))
    assert found["fleet"]["0"]["gpu"] == "unknown"
    assert [p["suggestion"] for p in found["problems"]] == ["Add the output of `rocminfo`."]


ORIN = "Orin (nvgpu)"


@pytest.mark.parametrize(
    ("text", "gpus", "jetpack", "cuda"),
    [
        (tegra_release("36.4.0"), ["8.7"], "6.1", ("12.6", "12.9")),
        (tegra_release("36.4.4") + table(ORIN, driver="540.4.0"), ["8.7"], "6.2", ("12.6", "12.9")),
        (table(ORIN, driver="N/A", tool="540.3.0"), ["8.7"], "6.0", ("12.2", "12.9")),
        (query("NVIDIA Thor, 11.0, 580.00"), ["11.0"], "7.0", ("13.0", "13.5")),
        (
            "NVIDIA Jetson Orin Nano Kit\0" + tegra_release("35.5.0"),
            ["8.7"],
            "5.1",
            ("11.4", "12.2"),
        ),
        (tegra_release("32.7.1") + "NVIDIA Jetson Nano Kit", ["5.3"], "4.6", ("10.2", "10.2")),
        (tegra_release("36.3.0") + table("NVIDIA RTX A6000"), ["8.6"], None, ("12.4", "12.9")),
    ],
)
def test_a_jetson(project, text, gpus, jetpack, cuda):
    found = detect(text, cpuinfo("Graviton2 (Neoverse N1)"))
    assert (essence(found)[0], found["jetpack"], found["problems"]) == (gpus, jetpack, [])
    assert (found["cuda_native"], found["cuda_max"]) == cuda


@pytest.mark.parametrize(
    "text", [tegra_release("44.1.0"), table(ORIN, driver="640.1.0"), f"GPU 0: {ORIN}\n"]
)
def test_an_unknown_jetpack_is_not_judged_as_a_desktops_driver(project, text):
    found = detect(text)
    assert (found["jetpack"], found["cuda_max"]) == (None, None)
    assert "nv_tegra_release" in found["problems"][0]["suggestion"]


def test_a_jetsons_entry_is_ready_for_a_fleet(project):
    project.write("bot.txt", tegra_release("36.4.3") + cpuinfo("Graviton2 (Neoverse N1)"))
    printed = forage_gen("detect --from bot.txt").stdout
    assert "JetPack 6.2 (CUDA up to 12.6" in printed
    project.describe(f"strategy: fleet\nmatrix: {{python: 3.13}}\n{printed}")
    assert list(project.variants()) == ["pytorch-python313-cuda12_6-sm87-armv8_2"]
    twice = detect(tegra_release("36.4.3"), tegra_release("35.6.0"), status=2)
    assert "host-outputs-disagree" in [problem["rule"] for problem in twice["problems"]]
