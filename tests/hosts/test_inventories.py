"""Machines from Slurm and from many hosts' output, and what the commands do with them."""

import json

import pytest
import yaml

from forage_gen import load_plan
from forage_gen.machines.inventory import formats, source
from hosts.inventories import (
    BOXES,
    KINDS,
    detect,
    kinds,
    kubectl_json,
    output,
    prefixed,
    rules,
)
from hosts.outputs import ROCMINFO, amd_smi, collect_env, cpuinfo, flags, lscpu, query, table
from support.project import forage_gen, matrix

# Output that lists no GPU does not show that there is none.
FROM_OUTPUT = [*KINDS[:3], (["web"], None, None, "armv8.4+sve")]
GATHERED = [("gpu[001-002]", BOXES[0]), *((box.name, box) for box in BOXES[1::2] + BOXES[4:])]
RULE = "-" * 15


@pytest.mark.parametrize(
    "text",
    [
        prefixed(BOXES),
        prefixed(BOXES, "\x1b[34m{}: \x1b[0m{}"),
        prefixed(BOXES, "> {}: {}\r"),
        f"[me@login ~]$ pdsh -a\n{prefixed(BOXES)}pdsh@login: web: ssh exited with exit code 1",
        prefixed(BOXES).encode("utf-16"),
        "".join(f"{RULE}\n{hosts} (2)\n{RULE}\n{output(box)}" for hosts, box in GATHERED),
        "".join(f"{RULE}-\n{hosts}\n{RULE}-\n{output(box)}" for hosts, box in GATHERED),
        prefixed([box._replace(name=hosts) for hosts, box in GATHERED]),
        "".join(f"{box.name} | CHANGED | rc=0 >>\n{output(box)}" for box in BOXES),
        "".join(f"{x[:72]}\n{x[72:]}\n" for x in prefixed(BOXES).splitlines()),
    ],
    ids=range(10),
)
def test_many_hosts_output(project, text):
    assert kinds(detect(text)) == FROM_OUTPUT


def test_whole_tables_and_cpuinfo_behind_prefixes(project):
    outputs = {
        "10.0.0.1": table("NVIDIA L4") + cpuinfo("Zen 4"),
        "b.example.org": ROCMINFO + cpuinfo("Zen 2"),
    }
    text = "".join(f"{h}: {line}\n" for h, own in outputs.items() for line in own.splitlines())
    assert kinds(detect(text)) == [
        (["10.0.0.1"], ["8.9"], "550.54.15", "avx512bf16"),
        (["b.example.org"], ["gfx942"], None, "avx2"),
    ]
    assert kinds(detect(prefixed(BOXES[:1]))) == [(["gpu001"], *KINDS[0][1:])]


@pytest.mark.parametrize(
    "line",
    [
        "lost: ssh: connect to host lost port 22: No route to host",
        "pdsh@login: lost: ssh exited with exit code 255",
        "clush: lost: command timeout",
    ],
)
def test_a_host_that_did_not_answer_is_unknown(project, line):
    found = detect(prefixed(BOXES[:2]) + line)
    assert kinds(found)[2] == (["lost"], None, None, None)
    assert [p["detected"] for p in found["problems"]] == [
        "`lost`: no output that shows its hardware"
    ]


def test_hosts_in_turn_whose_first_lines_show_nothing(project, monkeypatch):
    monkeypatch.setattr(formats, "_SAMPLE_LINES", 120)
    boxes = [BOXES[n % 2]._replace(name=f"n{n}") for n in range(120)]
    assert [machine["count"] for machine in detect(prefixed(boxes))["machines"]] == [60, 60]


def test_a_label_is_not_taken_for_a_host(project):
    found = detect("Card: NVIDIA L40S\n" + output(BOXES[1]))
    assert kinds(found) == [(["0"], *KINDS[1][1:])]


H100, L40S = query("NVIDIA H100, 9.0, 570.1.1"), query("NVIDIA L40S, 8.9, 570.1.1")


@pytest.mark.parametrize(
    "texts",
    [
        [H100 + lscpu("Zen 4") + L40S + lscpu("Zen 4")],
        [H100 + L40S],
        [table("Tesla T4"), table("NVIDIA A10")],
        [H100 + cpuinfo("Zen 4") + H100 + cpuinfo("Zen 3")],
        [lscpu("Haswell"), lscpu("Zen 4")],
        [f"flags : {flags('Zen 3')}\nflags : {flags('Zen 3')} avx512f avx512dq avx512vl avx512bw"],
        [amd_smi(("MI210", "gfx90a")) + amd_smi(("MI300X", "gfx942"))],
        ["machdep.cpu.brand_string: Apple M2\n", lscpu("Grace")],
        [prefixed(BOXES[:2]), prefixed([BOXES[1]._replace(name="gpu001")])],
        [H100 + lscpu("Zen 4"), output(BOXES[3])],
        [H100 + lscpu("Grace") + output(BOXES[4]._replace(cpu="Grace"))],
    ],
    ids=range(11),
)
def test_several_machines_without_names_are_never_merged(project, texts):
    assert "host-outputs-disagree" in rules(detect(*texts, status=2))


def test_one_machine_may_have_unlike_gpus_and_cores(project):
    cores = cpuinfo("Zen 4").replace(flags("Zen 4"), flags("Zen 3"), 1)
    both = query("NVIDIA H100, 9.0, 570.1.1", "NVIDIA L40S, 8.9, 570.1.1")
    assert kinds(detect(both, L40S, cores)) == [(["0"], ["9.0", "8.9"], "570.1.1", "avx2")]


SLURM = [
    (["g01", "g02", "g07"], ["9.0"], None, "amx"),
    (["r1n1", "r1n2", "r2n1", "r2n2", "login"], [], None, "avx2"),
]
ROWS = [
    ("g[01-02,07]", "ib,sapphirerapids", "gpu:nvidia_h100_80gb_hbm3:8(S:0,1),shard:64"),
    ("r[1-2]n[1-2],login", "CPU_GEN:zen3", "(null)"),
]


def sinfo(form):
    rows = [("NODELIST", "AVAIL_FEATURES", "GRES"), *ROWS]
    return "".join(form.format(*row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        sinfo("{} {} {}"),
        sinfo("{:<30}{:<30}{}   "),
        sinfo("{2}|{0}|{1}"),
        'me@login:~$ sinfo -o "%N %f %G"\nTue Jan 06 10:00:00 2026\n' + sinfo("{} {} {}") * 2,
        "PARTITION NODES NODELIST AVAIL_FEATURES GRES REASON\nempty 0 (null) (null) none\n"
        + "".join(f"{p} 3 {' '.join(row)} Not responding\n" for p in ("a*", "b") for row in ROWS),
        "".join(
            f"NodeName={name} Arch=x86_64 CoresPerSocket=8\n   AvailableFeatures={features}\n"
            f"   ActiveFeatures={features}\n   Gres={gres}\n   GresUsed=gpu:t4:0\n\n"
            for (names, *_), (_, features, gres) in zip(SLURM, ROWS, strict=True)
            for name in names
        ),
        "# NodeName=old Gres=gpu:k80:1\nNodeName=DEFAULT Feature=zen3\n"
        f"NodeName={ROWS[0][0]} Gres=gpu:h100:8 Feature=amx,avx2\nNodeName={ROWS[1][0]} CPUs=8\n",
    ],
    ids=range(7),
)
def test_slurm(project, text):
    found = detect(text)
    assert kinds(found) == SLURM
    (problem,) = found["problems"]
    assert problem["rule"] == "host-driver-unknown" and "nvidia-smi" in problem["suggestion"]


@pytest.mark.parametrize(
    ("features", "gres", "gpus", "level"),
    [
        ("a100,rome", "gpu:4", ["8.0"], "avx2"),
        ("(null)", "gpu:a100:2,gpu:1g.5gb:7,gpu:a100_3g.20gb:1", ["8.0"], None),
        ("avx,avx2,avx512", "gpu:t4:no_consume:1,gpu:mi210:2", ["7.5", "gfx90a"], "avx512"),
        ("haswell,icelake", "gpu:h100:0", [], "avx2"),
        ("ib,80", "gpu:4", None, None),
        ("(null)", "gpu:a10", None, None),
        ("a100,v100", "gpu:2", None, None),
        ("h100", "(null)", None, None),
        ("(null)", "gpu:tesla:2", [None], None),
    ],
)
def test_what_slurm_says_of_a_node(project, features, gres, gpus, level):
    found = detect(f"HOSTNAMES AVAIL_FEATURES GRES\nn {features} {gres}\n")
    assert kinds(found) == [(["n"], gpus, None, level)]


def test_the_default_sinfo_names_the_command_that_would_tell(project):
    found = detect("PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\ngpu* up 1-0 2 idle g[1-2]\n")
    assert kinds(found) == [(["g1", "g2"], None, None, None)]
    assert found["problems"][0]["suggestion"] == 'Save `sinfo -o "%N %f %G"`.'


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("NODELIST GRES\ngpu[001-0 gpu:h100:8\n", "inventory-malformed"),
        ("NODELIST GRES\ngpu[9-1] gpu:h100:8\n", "inventory-malformed"),
        ("NODELIST AVAIL_FEATURES GRES\ngpu1 sapphirerapids,ibgpu:h100:8\n", "inventory-malformed"),
        ("NODELIST GRES\n", "inventory-malformed"),
        ("NODELIST GRES\nn[0-100000] (null)\n", "file-too-large"),
        ("NODELIST GRES\nn[0-999][0-999][0-999999999999] (null)\n", "file-too-large"),
        ("g[1-2] gpu:h100:8\nh1 gpu:t4:1\n", "host-output-unknown"),
        (
            json.dumps({"nodes": [{"features": [x, "ib"]} for x in ("h100", "t4")]}, indent=1),
            "host-output-unknown",
        ),
        (b"PK\x03\x04\x14\x00", "inventory-malformed"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_refused(project, text, rule):
    assert rules(detect(text, status=2)) == [rule]


def test_the_limits(project, monkeypatch):
    assert detect("NODELIST GRES\nn[1-100000] (null)\n")["machines"][0]["count"] == 100_000
    drivers = "host,gpu,driver\n" + "".join(f"n{n},T4,570.{n}\n" for n in range(2001))
    assert "2,000 kinds" in detect(drivers, status=2)["problems"][0]["detected"]
    monkeypatch.setattr(source, "MAX_LINES", 10)
    assert "10 lines" in detect(prefixed(BOXES), status=2)["problems"][0]["detected"]
    monkeypatch.setattr(source, "MAX_LISTING_BYTES", 100)
    assert rules(detect(prefixed(BOXES[:1]), status=2)) == ["file-too-large"]


def test_a_hosts_own_output_completes_and_outranks_slurm(project):
    listed = "NODELIST AVAIL_FEATURES GRES\ngpu[001-002] avx2 gpu:8\nweb graviton2 (null)\n"
    measured = prefixed([BOXES[0], BOXES[2], BOXES[4]])
    for texts in ([listed, measured], [measured, listed], [listed + measured]):
        found = detect(*texts)
        assert (kinds(found), rules(found)) == ([KINDS[0], KINDS[3]], [])


def test_lscpus_json_sysctl_and_amd_smis_table(project):
    fields = [line.split(None, 1) for line in lscpu("Zen 4").splitlines()[::2]]
    document = {"lscpu": [{"field": field, "data": data} for field, data in fields]}
    for indent in (None, 3):
        assert detect(json.dumps(document, indent=indent))["cpu_isa"] == "avx512bf16"
    for text, system in [
        ("machdep.cpu.brand_string: Apple M3 Max\n", "aarch64-darwin"),
        ("machdep.cpu.features: FPU SSE2\nhw.optional.arm64: 1\n", "aarch64-darwin"),
        ("machdep.cpu.features: FPU SSE2 AVX1.0\n", "x86_64-darwin"),
    ]:
        found = detect(text)
        assert (found["system"], found["os"], found["gpus"], rules(found)) == (
            system,
            "macos",
            [],
            [],
        )
    rows = "| AMD-SMI 26.0.2 |\n| 0000:05:00.0    AMD Instinct MI210 | 0 %  35 C |\n"
    assert kinds(detect(rows))[0][1] == ["gfx90a"]


def fleet(project, text, **keys):
    entry = {"from": "all.txt", **keys}
    project.write("all.txt", text)
    return project.describe(strategy="fleet-tuned", matrix={"python": "3.13"}, fleet={"c": entry})


def members(project):
    return {member.name: member for member in load_plan(project.root).spec.fleet}


def test_a_fleet_has_an_entry_for_each_kind_whatever_the_order(project):
    wanted = {"c-sm90-amx": 2, "c-sm89-avx2": 1, "c-gfx942-avx512bf16": 1, "c-cpu-armv8_4-sve": 1}
    for boxes in (BOXES[::-1], BOXES):
        found = members(fleet(project, kubectl_json(boxes)))
        assert {name: member.size for name, member in found.items()} == wanted
    assert found["c-sm90-amx"].hosts == ("gpu001", "gpu002")
    assert "Fleet of 5 machines" in project.run("list").stdout
    older = BOXES[0]._replace(name="old", driver="550.54.15")
    assert list(members(fleet(project, kubectl_json([BOXES[0], older])))) == [
        "c-sm90-amx-570_172_08",
        "c-sm90-amx-550_54_15",
    ]


def test_what_detect_prints_plans_as_the_file_does(project):
    from_file = fleet(project, kubectl_json(BOXES)).listing()["fleet"]
    printed = forage_gen("detect --from all.txt --name c").stdout
    assert yaml.safe_load(printed)["fleet"]["c-sm90-amx"]["count"] == 2
    project.describe(f"strategy: fleet-tuned\nmatrix: {{python: 3.13}}\n{printed}")
    assert [row["variants"] for row in project.listing()["fleet"]] == [
        r["variants"] for r in from_file
    ]
    assert members(project)["c-sm90-amx"].size == 2


def test_keys_complete_an_inventory_without_making_its_machines_alike(project):
    text = "NODELIST AVAIL_FEATURES GRES\na zen3 gpu:t4:1\nb (null) gpu:2\nc graviton3 (null)\n"
    (problem,) = [p for p in fleet(project, text).problems(2) if p["severity"] == "error"]
    assert (problem["rule"], problem["detected"]) == (
        "select-gpu-unknown",
        "`b`: the GPU is unknown",
    )
    found = members(fleet(project, text, gpu="H100", cpu="avx512", driver="580"))
    assert {name: str(member.machine.driver) for name, member in found.items()} == {
        "c-sm75-avx2": "580",
        "c-sm90-avx512": "580",
        "c-cpu-armv8_4-sve": "None",
    }
    assert project.rules() == []
    assert fleet(project, prefixed(BOXES[:1]), cpu="avx2").rules() == ["entry-unused"]
    assert fleet(project, prefixed(BOXES[:1]), count=3).rules(2) == ["value-invalid"]


@pytest.mark.parametrize("count", ["0", "-1", "2.5", "many", "9" * 30])
def test_a_bad_count(project, count):
    project.describe(f"strategy: fleet\nfleet:\n  a: {{cpu: avx2, count: {count}}}\n")
    assert project.rules(2) == ["value-invalid"]


def test_a_name_from_an_inventory_may_clash(project):
    entries = {"c": {"from": "all.txt"}, "c-sm89-avx2": {"cpu": "avx2"}}
    fleet(project, prefixed(BOXES[:2])).describe(strategy="fleet", fleet=entries)
    assert project.rules(2) == ["key-duplicate"]


def test_commands_about_one_machine_take_one_kind(project):
    project.describe(matrix=matrix(gpu_arch="sm90")).write("two.txt", prefixed(BOXES[:2]))
    project.write("alike.txt", prefixed(BOXES[:3:2]))
    for command in ("select", "what-if --cuda 12.8"):
        refusal = json.loads(forage_gen(f"{command} --from two.txt --json", 2).stdout)
        assert rules(refusal) == ["host-several"]
        assert (
            json.loads(forage_gen(f"{command} --from alike.txt --json").stdout)["verdict"] == "ok"
        )


def test_a_thousand_bad_machines_fill_no_screen(project):
    entries = "".join(f"  m{n}: {{gpu: Z{n}, cpu: avx2}}\n" for n in range(1000))
    project.describe(f"strategy: fleet\nfleet:\n{entries}")
    printed = project.run("check", status=2).stderr
    assert len(printed.splitlines()) < 50 and "980 more of [value-invalid]" in printed
    assert len(project.problems(2)) == 1000


def test_names_stay_text(project):
    name = "no: {x} #\u2028fleet: 'a\\"
    project.write("a.csv", f'host,gpu\n"{name}",H100\nb,"Z\x85: [1"\n')
    printed = forage_gen('detect --from a.csv --name "x\ny: #"').stdout
    assert list(yaml.safe_load(printed)) == ["fleet"]
    assert list(yaml.safe_load(printed)["fleet"]) == ["x\ny: #-sm90", "x\ny: #-gpu"]


REPORT = (
    "PyTorch version{0}: 2.5.1+cu124\nCUDA used to build PyTorch{0}: 12.4\n"
    "ROCM used to build PyTorch{0}: N/A\nPython version{0}: 3.12.3 [GCC 13] (64-bit runtime)\n"
    "[pip3] numpy==2.1.0\n[pip3] torch==2.5.1\n[pip3] torchvision==0.20.1+cu124\n"
)


def what_if(project, text, more="", status=None):
    project.write("env.txt", text)
    return json.loads(forage_gen(f"what-if --from env.txt {more} --json", status).stdout)


@pytest.mark.parametrize("gap", ["", "   "])
def test_what_if_takes_the_versions_from_collect_env(project, gap):
    text = REPORT.format(gap) + collect_env("GPU 0: NVIDIA B200", "570.86.16", gap=gap)
    found = what_if(project, text + lscpu("Zen 3"), status=1)
    assert found.pop("from") == {
        "gpu": ["NVIDIA B200"],
        "driver": "570.86.16",
        "cpu": "avx2",
        "torch": "2.5.1+cu124",
        "python": "3.12.3",
        "cuda": "12.4",
        "package": ["torchvision==0.20.1+cu124"],
    }
    typed = "--gpu 'NVIDIA B200' --driver 570.86.16 --cpu avx2 --torch 2.5.1+cu124 --python 3.12.3"
    typed += " --cuda 12.4 --package torchvision==0.20.1"
    assert found == json.loads(forage_gen(f"what-if {typed} --json", 1).stdout)
    for change in ("--torch 2.8 --cuda 12.8", "--torch 2.8.0+cu128"):
        assert what_if(project, text + lscpu("Zen 3"), change)["verdict"] == "ok"


def test_what_if_on_other_reports(project):
    rocm = "PyTorch version: 2.8.0+rocm6.4\nROCM used to build PyTorch: 6.4.43482-0f2d60242\n"
    found = what_if(project, rocm + "vLLM Version : 0.11.0\n" + collect_env("MI300X (gfx942)"))
    assert (found["from"]["rocm"], found["from"]["package"]) == ("6.4.43482", ["vllm==0.11.0"])
    idle = "PyTorch version: 2.8.0\nCUDA used to build PyTorch: None\n" + collect_env("NVIDIA L4")
    assert what_if(project, idle)["from"]["torch"] == "2.8.0+cpu"
    assert rules(what_if(project, idle + rocm, status=2)) == ["host-outputs-disagree"]
