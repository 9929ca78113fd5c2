"""The names of GPUs and CPUs that are taken, refused and suggested."""

import re
from dataclasses import replace

import pytest

from engine.asking import CATALOG, found
from forage_gen import load_plan
from forage_gen.base.suggestions import BadValue
from forage_gen.compat.drivers import gpu_kind
from forage_gen.compat.facts import Gpu
from forage_gen.compat.machine import Machine, best_isa
from forage_gen.compat.names import (
    everyday_names,
    find_cpu,
    find_gpu,
    gpu_suggestion,
    read_cpu,
    read_gpu,
    read_isa,
)
from forage_gen.compat.near_names import near_gpus
from support.project import REPOSITORY, matrix

PRODUCTS = [*CATALOG.gpus, *CATALOG.amd_gpus.values()]


def cases(table):
    return [(text, value) for value, texts in table.items() for text in texts.split("; ")]


def target(text):
    gpu = find_gpu(text, CATALOG)
    return gpu and str(gpu.capability or gpu.gfx)


def target_of(product):
    return product.capability if isinstance(product, Gpu) else product.gfx


def suggested(read, text, catalog=CATALOG):
    with pytest.raises(BadValue) as refusal:
        read(text, catalog)
    meant = re.match(r"Did you mean (.*?)\?", refusal.value.fix)
    return " | ".join(re.findall("`(.*?)`", meant[1])) if meant else None


GPUS = {
    "sm35": "Tesla K40m; GeForce GTX TITAN",
    "sm50": "NVIDIA GeForce 840M; Quadro M2000M; GRID M10-8Q",
    "sm52": "Quadro M2000; GeForce GTX TITAN X",
    "sm61": "NVIDIA TITAN X (Pascal); NVIDIA-TITAN-X-Pascal; GeForce MX350; gpu:1080ti:2",
    "sm70": "Tesla V100S-PCIE-32GB; Tesla V100-DGXS-16GB; gres/gpu:v100=2; gpu:v100-32:8",
    "sm75": "GeForce MX550; GTX 1650 Ti with Max-Q Design; nvidia-tesla-t4-vws; GRID RTX6000-24Q",
    "sm80": "gpu:a100:4(S:0-1); Gres=gpu:a100:4(S:0,1); gpu:a100_3g.20gb:2; nvidia-tesla-a100",
    "sm86": "MX570; RTX 2050; RTX A1000 6GB Laptop GPU; gpu:a6000; gpu:3090:4; NVIDIA A10-24Q",
    "sm89": "RTX 3050 A Laptop GPU; RTX 1000 Ada Generation Laptop GPU; NVIDIA-L40S-SHARED",
    "sm90": "NVIDIA-H100-80GB-HBM3-MIG-1g.10gb-SHARED; nvidia-h200-141gb; nvidia_h100_nvl",
    "sm120": "RTX PRO 1000 Blackwell Generation Laptop GPU; RTX 6000D; nvidia-rtx-pro-6000",
    "gfx90a": "AMD Instinct MI250X / MI250; gpu:mi250:8",
    "gfx942": "AMD_Instinct_MI300X_OAM; AMD Instinct MI300X VF; AMD Instinct™ MI325X",
    "gfx1031": "Radeon RX 6800M",
    "gfx1032": "Radeon RX 6800S",
    "gfx1150": "Radeon 890M; AMD Radeon(TM) 890M Graphics",
    "gfx1151": "Radeon 8060S; Ryzen AI Max+ 395; AMD RYZEN AI MAX+ 395 w/ Radeon 8060S",
    None: "RTX 6000; RTX 1000; TITAN X; Radeon 840M; GeForce 780M; 4090; L40...; gpu:8; gpu:80; "
    "gpu:tesla:2; gpu:a100:2,gpu:v100:2; H100 A100; RTX 8000 Ada; SHARED; H100" + "-SHARED" * 99,
}


@pytest.mark.parametrize(("text", "expected"), cases(GPUS), ids=lambda text: str(text)[:50])
def test_a_gpus_target(text, expected):
    assert target(text) == expected


def test_every_product_as_drivers_kubernetes_and_slurm_write_it():
    for product in PRODUCTS:
        for name in (product.name, *product.also):
            words = re.sub("[()/]", "", name).split()
            spellings = (name, "-".join([*words, "SHARED"]), f"gpu:{'_'.join(words).lower()}:8")
            assert set(map(target, spellings)) == {str(target_of(product))}, name


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("NVIDIA-A800-40GB-Active", "workstation"),
        ("NVIDIA-A800-40GB-PCIe", "datacenter"),
        ("RTX PRO 4500 Blackwell Server Edition", "datacenter"),
        ("RTX PRO 4500 Blackwell", "workstation"),
        ("gpu:rtx_3070_ti_laptop_gpu:1", "consumer"),
        ("sm80", "datacenter"),
    ],
)
def test_a_gpus_kind(text, kind):
    assert gpu_kind(read_gpu(text, CATALOG), CATALOG) == kind


CPUS = {
    "baseline": "x86-64-v2; Intel(R) Xeon(R) CPU X5670 @ 2.93GHz; Core i5-750S; Core i7-720QM",
    "avx": "Intel(R) Xeon(R) CPU E5-2680 0 @ 2.70GHz; Xeon E5-2650L v2; Core i7-4930K",
    "avx2": "x86_64_v3; Xeon E5-2680v4; Core i7-4910MQ; Core i9-9900K; i7-7740X; i9-10900K; "
    "13th Gen Intel(R) Core(TM) i9-13900K; Core Ultra 9 285K; Xeon 6780E; Xeon 6 6780E; "
    "Xeon 6369P; Xeon W-1290P; AMD EPYC 7763 64-Core Processor; EPYC 7R32; EPYC 7B13; EPYC7V73X; "
    "AMD Ryzen 7 7735HS with Radeon Graphics; Ryzen 5 7520U; Ryzen Threadripper PRO 5995WX",
    "avx512": "x86-64-v4; Xeon Silver 4114; Xeon Gold 5120; Core i9-9900X; Xeon W-2145",
    "avx512vnni": "Intel(R) Xeon(R) Gold 6248R CPU @ 3.00GHz; Xeon Platinum 8375C; Xeon 8380; "
    "Core i9-10980XE; Core i7-1065G7; Core i9-11900K; Xeon W-3375",
    "avx512bf16": "Xeon Platinum 8380HL; EPYC 9654; EPYC 9R14; EPYC 9V33X; Ryzen 9 7950X3D; "
    "Ryzen 7 PRO 7840U; Threadripper PRO 7995WX; Ryzen AI Max+ 395; AMD EPYC-Genoa Processor",
    "amx": "Xeon Platinum 8480C; INTEL(R) XEON(R) PLATINUM 8568Y+; Xeon 6975P-C; Xeon w9-3495X",
    None: "Xeon 6; Xeon 6780; Xeon 5120; Xeon 6338; Xeon E5-2680 v9; EPYC 9656; EPYC; Core i7; "
    "Intel(R) Xeon(R) CPU @ 2.20GHz; Pentium Gold 6405U; Celeron N4020; x86-64-v5",
}


@pytest.mark.parametrize(("text", "level"), cases(CPUS))
def test_a_cpus_highest_level(text, level):
    cpu = find_cpu(text, CATALOG)
    machine = cpu and Machine(cpu_system=cpu.system, cpu_features=cpu.features)
    assert (machine and best_isa(machine, CATALOG).name) == level


def test_a_number_that_two_models_claim_is_unknown():
    claimed = replace(CATALOG.cpus["Zen 3"], models=("EPYC 96??",))
    assert find_cpu("EPYC 9654", replace(CATALOG, cpus=CATALOG.cpus | {"Zen 3": claimed})) is None


def test_the_psabi_levels_as_builds_and_as_cpus():
    levels = [read_isa(f"x86-64-v{number}", CATALOG).name for number in (1, 2, 3, 4)]
    assert levels == ["baseline", "baseline", "avx2", "avx512"]
    assert "sse4_2" in read_cpu("x86-64-v2", CATALOG).features
    assert found("cpu_isa=x86_64_v4 cpu=x86-64-v3") == "isa-missing-feature!"


def test_a_matrix_and_its_fleet_take_these_names(project):
    project.describe(
        matrix=matrix(gpu_arch="gpu:h100:8", cpu_isa="x86-64-v3"),
        fleet={"node": {"gpu": "NVIDIA-H200-SHARED", "cpu": "EPYC 7763", "driver": "580"}},
    )
    assert [v.name for v in load_plan().variants] == ["pytorch-python313-cuda12_8-sm90-avx2"]


def test_a_matrix_suggests_amds_gpus_too(project):
    project.describe(matrix=matrix(gpu_arch="MI300"))
    assert "MI300X" in project.problems(status=2)[0]["suggestion"]


def test_the_manuals_examples_are_taken():
    sections = (REPOSITORY / "docs/names.md").read_text().split("\n## ")
    for section, find in zip(sections[1:3], (find_gpu, find_cpu), strict=True):
        examples = re.findall("`(.*?)`", " ".join(re.findall(r"(?m)^\|.*\|(.*)\|$", section)))
        assert len(examples) > 10
        assert [text for text in examples if not find(text, CATALOG)] == []


GPU_TYPOS = {
    "RTX 4090": "RXT 4090; GTX 4090; RTX4090Tii; Nvida Gefroce RTX 4090; 4090",
    "RTX 5090": "RTX 5900",
    "RTX 3070 Laptop GPU": "RTX 3070 Laptpo GPU",
    "H100 PCIe": "H100 PCEi",
    "H100": "HH100; H1OO; H100Z; gpu:hh100:8",
    "T4": "Telsa T4",
    "MI300X": "IM300X; MI300XX",
    "Jetson Nano": "Jetsn Nano",
    "Quadro RTX 6000 | RTX 6000 Ada | RTX PRO 6000": "RTX 6000",
    "sm90": "smm90; compute_90; 9.0x",
    None: "RTX 6090; RX 5070; GTX 780M; Radeon 840M; RTX PRO 8000; B400; MI400X; Apple M4; sm20",
}


@pytest.mark.parametrize(("text", "meant"), cases(GPU_TYPOS))
def test_what_a_misspelt_gpu_may_mean(text, meant):
    assert suggested(read_gpu, text) == meant


def test_slurms_sockets_are_no_list_of_targets():
    assert found("cuda=12.8 gpu_arch='gpu:a100:4(S:0,1),sm90' gpu=A100") == ""


def test_slurms_list_is_to_be_split():
    assert "each kind" in gpu_suggestion("gpu:a100:2,gpu:v100:2", CATALOG)


def test_no_gpu_left_out_gets_a_suggestion_of_another_target():
    names, offered, crossing = everyday_names(PRODUCTS), 0, set()
    for name, product in names.items():
        near = near_gpus(name, {other: p for other, p in names.items() if other != name})
        offered += bool(near)
        crossing |= {name for meant, _ in near if meant != target_of(product)}
    assert offered > 100
    assert crossing == set()


def test_a_new_number_gets_no_suggestion():
    older = replace(CATALOG, gpus=tuple(gpu for gpu in CATALOG.gpus if "3070" not in gpu.name))
    assert suggested(read_gpu, "RTX 3070 Ti Laptop GPU", older) is None


CPU_TYPOS = {
    "EPYC 9654": "EPIC 9654",
    "Xeon Platinum 8480C": "Xeon Platinium 8480C; Xoen Platinum 8480C",
    "Sapphire Rapids": "Saphire Rapid",
    "Graviton3": "Gravitn3",
    "avx512": "avx51",
    None: "Zen 6; Graviton6; Apple M5; EPYC 9656; Neoverse N3; Panther Lake",
}


@pytest.mark.parametrize(("text", "meant"), cases(CPU_TYPOS))
def test_what_a_misspelt_cpu_may_mean(text, meant):
    assert suggested(read_cpu, text) == meant


def test_no_cpu_left_out_gets_more_than_a_level_that_it_runs():
    for key, cpu in CATALOG.cpus.items():
        others = replace(CATALOG, cpus={k: v for k, v in CATALOG.cpus.items() if k != key})
        numbers = [re.sub(r"\[(.).*?\]", r"\1", model).strip("*") for model in cpu.models]
        for name in (cpu.name, *cpu.also, *(number.replace("?", "5") for number in numbers)):
            meant = None if find_cpu(name, others) else suggested(read_cpu, name, others)
            assert meant is None or set(CATALOG.isas[meant].features) <= cpu.features, name


def test_a_level_keeps_its_version():
    assert suggested(read_isa, "armv9.2") == "armv9"
