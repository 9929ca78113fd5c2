"""Machines from a table, however it was typed or saved."""

import csv
import io

import pytest

from hosts.inventories import detect, kinds, rules

HEADER = ("host", "gpu", "driver", "cpu")
ROWS = [
    ("gpu01", "8x H100", "570.172.08", "Zen 4"),
    ("ws", "RTX 3090", "550.54.15", "Haswell"),
    ("gpu02", "H100", "570.172.08", "2x EPYC 9654"),
    ("web", "none", "", "Graviton3"),
]
WANTED = [
    (["gpu01", "gpu02"], ["9.0"], "570.172.08", "avx512bf16"),
    (["ws"], ["8.6"], "550.54.15", "avx2"),
    (["web"], [], None, "armv8.4+sve"),
]


def saved(header=HEADER, rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    return text.getvalue()


def typed(form):
    return "".join(form.format(*row) + "\n" for row in (HEADER, *ROWS))


FORMS = {
    **{f"separator {mark!r}": saved(delimiter=mark) for mark in ",;\t|"},
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "single quotes": saved(quoting=csv.QUOTE_ALL, quotechar="'"),
    "each row in one cell": saved([",".join(HEADER)], [[",".join(row)] for row in ROWS]),
    "Unicode text": saved(delimiter="\t").encode("utf-16"),
    "code page": ("Gr\xf6\xdfe\n" + saved()).encode("cp1252"),
    "old Mac": saved(lineterminator="\r"),
    "hint": "sep=;\n" + saved(delimiter=";"),
    "titles": 'H100 and A100 cluster,,,\n,,,\n"Hosts, GPUs, drivers",,,\n' + saved(),
    "empty rows": saved().replace("\n", "\n,,,\n\n"),
    "footer": saved() + "Total,10,,\nLast checked in May,,,\n",
    "sections": saved(rows=[["Rack 1"], *ROWS[:2], ["Rack 2", "", "", ""], HEADER, *ROWS[2:]]),
    "comments": "# " + saved() + "# old,V100,470,Haswell\n",
    "margin": typed(",{},{},{},{},,"),
    "spaces": typed(" {} , {} , {} , {} "),
    "guarded numbers": saved().replace("570.172.08", '="570.172.08"').replace(",550", ",'550"),
    "commas in numbers": saved(delimiter=";").replace(".", ","),
    "Markdown": typed("| {} | {} | {} | {} |").replace("\n", "\n|:--|---|---|--:|\n", 1),
    "aligned": typed("{:<8}{:<12}{:<13}{}"),
    "aligned by tabs": typed("{}\t\t{}\t{}\t{}"),
    "other words": saved(("Node Name", "GPU Model", "NVIDIA Driver Version", "Processor (model)")),
    "capitals": saved(("NAME", "GPUs", "DRIVER", "CPU_TYPE")),
    "other order": typed("{3};{2};{0};{1}"),
    "more columns": saved(
        ("#", *HEADER, "CPUs", "Notes"), [(1, *row, 64, 'was a "T4",\n19" rack') for row in ROWS]
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_machines(project, form):
    found = detect(FORMS[form])
    assert (kinds(found), rules(found)) == (WANTED, [])


@pytest.mark.parametrize(
    ("cells", "gpus"),
    [
        (["8 x H100", "8\u00d7H100", "8xH100", "8 H100", "H100 x8", "H100x8", "H100 (8)"], ["9.0"]),
        (["H100 * 8", "4x NVIDIA H100 80GB HBM3", "H100, 80GB", "gpu:h100:8", "h100:8"], ["9.0"]),
        (["sm90", "9.0", "9,0", "**H100**", "2x H100 + 0x T4"], ["9.0"]),
        (
            ["2x A100 + 1x T4", "A100, T4", "A100/T4", "A100 and T4", "2x A100 1x T4"],
            ["8.0", "7.5"],
        ),
        (["A100\nT4"], ["8.0", "7.5"]),
        (["2x 4090", "RTX4090", "dual RTX 4090"], ["8.9"]),
        (["8x MI300X", "MI300X x 8", "gfx942"], ["gfx942"]),
        (["-", "None", "n/a", "0", "CPU only", "0x H100"], []),
        (["?", "yes", "8", "TBD"], None),
        (["H10O", "90x", "120", "H100..."], [None]),
        (["H100 + Z9"], ["9.0", None]),
    ],
)
def test_the_ways_to_write_a_gpu(project, cells, gpus):
    for cell in cells:
        assert kinds(detect(saved(rows=[("a", cell, "", "avx2")])))[0][1] == gpus, cell


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("host,gpus,gpu type\na,8.0,H100\nb,0,\n", [(1, ["9.0"]), (1, [])]),
        ("host,GPU 1,GPU 2\na,H100,T4\nb,T4,\n", [(1, ["9.0", "7.5"]), (1, ["7.5"])]),
        ("gpu,cpu,count\nH100,avx2,40\nT4,avx2,2.0\nA100,avx2,0\n", [(40, ["9.0"]), (2, ["7.5"])]),
        ("Nodes;GPUs per node;GPU\n40;8;H100\n3;1;T4\n", [(40, ["9.0"]), (3, ["7.5"])]),
        ("name,gpu,qty\ntrainers,H100,40\n", [(40, ["9.0"])]),
        ('hosts,gpu\n"g[01-08],h",H100\n', [(9, ["9.0"])]),
        ("gpu,driver\nH100,570\nT4,570\nH100,570\n", [(2, ["9.0"]), (1, ["7.5"])]),
        ("host gpu cpu\na H100 Zen 4\nb T4 avx2\n", [(1, ["9.0"]), (1, ["7.5"])]),
        ("machine,hostname,gpu\nDGX,a,H100\nDGX,b,T4\n", [(1, ["9.0"]), (1, ["7.5"])]),
        ('name,nodes,gpu\na,"1,200",H100\nb,1 300,T4\n', [(1200, ["9.0"]), (1300, ["7.5"])]),
        ("host,gpu,notes\na,H100,was: A100\nb,T4,was: P4\n", [(1, ["9.0"]), (1, ["7.5"])]),
        ("HOSTNAMES,GPUS\na,H100\n", [(1, ["9.0"])]),
        ("GPU\nH100\nT4\n", [(1, ["9.0"]), (1, ["7.5"])]),
        (
            "hostname, name, compute_cap, driver_version\n"
            "a, NVIDIA Z1, 15.0, 700.1\na, NVIDIA Z1, 15.0, 700.1\nb, Tesla T4, 7.5, 570.1\n",
            [(1, ["15.0"]), (1, ["7.5"])],
        ),
        ("host,gpu,jetpack\nbot,,6.2\n", [(1, ["8.7"])]),
    ],
)
def test_other_columns(project, text, wanted):
    found = detect(text)
    assert [
        (m["count"], kind[1]) for m, kind in zip(found["machines"], kinds(found), strict=True)
    ] == wanted
    assert "inventory-cell" not in rules(found)


def test_the_system(project):
    text = (
        "host,gpu,cpu,os\na,none,Apple M2,macOS 15\nb,T4,avx2,Windows 11 (WSL2)\nc,T4,avx2,Rocky 9"
    )
    assert [(m["system"], m["os"]) for m in detect(text)["machines"]] == [
        ("aarch64-darwin", "macos"),
        ("x86_64-linux", "wsl"),
        ("x86_64-linux", None),
    ]


@pytest.mark.parametrize(
    ("row", "kind", "said"),
    [
        ("a,,,avx2,", ([], None, "avx2"), "an empty GPU cell"),
        ("a,H100,12.8,avx2,", (["9.0"], None, "avx2"), "the driver `12.8`"),
        ("a,H100,57017208,avx2,", (["9.0"], None, "avx2"), "the driver `57017208`"),
        ("a,H100,570,Xeon,", (["9.0"], "570", None), "the CPU `Xeon`"),
        ("a1,H100,570,avx2,8", (["9.0"], "570", "avx2"), "a count beside one host's name"),
    ],
)
def test_a_doubtful_cell_is_named_in_a_fleet_too(project, row, kind, said):
    found = detect(f"host,gpu,driver,cpu,count\n{row}\n")
    assert kinds(found)[0][1:] == kind
    project.describe(strategy="fleet", fleet={"c": {"from": "0.txt"}})
    for problems in (found["problems"], project.problems()):
        (problem,) = [p for p in problems if p["rule"] == "inventory-cell"]
        assert problem["detected"].endswith(said) and problem["line"] == 2


@pytest.mark.parametrize(
    ("cell", "driver"),
    [("570.0", "570"), ("570,0", "570"), ("580.00", "580.00"), ("540.4.0", "540.4.0")],
)
def test_a_branch_saved_as_a_decimal_number_is_still_the_branch(project, cell, driver):
    assert kinds(detect(f"host;gpu;driver\na;H100;{cell}\n")) == [(["a"], ["9.0"], driver, None)]


def test_a_driver_without_a_gpu_is_an_unknown_gpu(project):
    assert kinds(detect("host,gpu,driver\na,,570\nb,,\n")) == [
        (["a"], None, "570", None),
        (["b"], None, None, None),
    ]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (saved(ROWS[0], ROWS[1:]), 1),
        ("a,H100,570.172.08\nb,L40S,570.172.08\n", 2),
        ("Rechner;Name;Treiber\na;H100;570.172.08\nb;L40S;570.172.08\n", 3),
        ("host,a,b\ngpu,H100,none\n", 2),
        ("| a | H100 | 570.1 |\n| b | T4 | 570.1 |\n", 2),
        ("host,gpu,cpu\na,A100,T4,avx2\n", 2),
        ("host,gpu\na,A100\n,T4\n", 3),
        ("host,gpu,count\na,A100,some\n", 2),
        ("host,gpu,count\na[1-4],A100,8\n", 2),
    ],
)
def test_an_unclear_table_is_refused_at_its_line(project, text, line):
    errors = [p for p in detect(text, status=2)["problems"] if p["severity"] == "error"]
    assert [(p["rule"], p["line"]) for p in errors] == [("inventory-malformed", line)]


def test_a_host_with_two_unlike_rows_is_refused(project):
    assert "host-outputs-disagree" in rules(detect("host,gpu\na,A100\na,T4\n", status=2))


@pytest.mark.parametrize(
    "text",
    [
        "index, gpu_name, driver_version\n0, NVIDIA A10, 550.54.15\n1, Tesla T4, 550.54.15\n",
        "name, count, driver_version\nNVIDIA A10, 2, 550.54.15\nTesla T4, 2, 550.54.15\n",
        "0, NVIDIA A10, P0, Enabled, GPU-1a, 550.54.15\n1, T4, P8, Disabled, GPU-2b, 550.54.15",
    ],
)
def test_nvidia_smis_rows_stay_one_machine(project, text):
    assert kinds(detect(text)) == [(["0"], ["8.6", "7.5"], "550.54.15", None)]
