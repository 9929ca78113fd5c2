"""`diff` against the lock on disk."""

import json
import re
from dataclasses import replace

import pytest

from changes.helpers import diff, is_quiet, reasons, rules
from forage_gen import InputError, load_catalog, load_plan
from forage_gen.cli.diff import as_markdown, as_text
from forage_gen.project.diff.compare import compare
from forage_gen.project.lock import with_pins
from kernel_builds.samples import TORCH, kernel, table
from support.project import SM120, matrix

CPU = "pytorch-python313-cpu-avx512"
KERNEL = "kernel-demo-torch29-cxx11-cu128-x86_64-linux"


def test_before_the_first_render_everything_is_added(project):
    found = diff(project.describe(matrix=matrix(gpu_arch=["cpu", "sm120", ["sm80", "sm90"]])))
    assert found["added"] == project.listing()["variants"]
    assert rules(found) == ["lock-absent"]
    assert found["estimate"] == {"torch_builds": 3, **project.listing()["estimate"]}
    assert list(project.snapshot()) == ["matrix.yaml"]


def test_after_a_render_nothing_differs(project):
    found = diff(project.describe(matrix=matrix()).render())
    assert is_quiet(found)
    assert (found["unchanged"], found["estimate"]["hours"]) == ([SM120], [0, 0])
    assert "--against HEAD" in project.run("diff").stdout


def test_the_whole_report(project):
    project.describe(matrix=matrix(gpu_arch=["cpu", "sm90", "sm120"])).render()
    project.describe(
        matrix=matrix(gpu_arch=["cpu", "sm89", "sm120"]),
        overrides=[{"match": {"gpu_arch": "sm120"}, "build": {"ptx": True, "env": {"A": "b c"}}}],
        naming={"cpu": "torch-{cpu_isa}"},
    )
    before = project.snapshot()
    assert project.run("diff").stdout.replace(f"{project.root}/", "").splitlines() == [
        "Added (1):",
        "  pytorch-python313-cuda12_8-sm89-avx512",
        "",
        "Removed (1):",
        "  pytorch-python313-cuda12_8-sm90-avx512",
        "",
        "Renamed (1):",
        f"  {CPU} -> torch-avx512",
        "",
        "Rebuilt (1):",
        "  ptx changed: false -> true",
        "  env.A changed: (none) -> 'b c'",
        f"    {SM120}",
        "",
        "Against forage.lock: 1 added, 1 removed, 1 renamed, 1 rebuilt.",
        "Estimated for 2 torch builds: 5 to 8 build hours on 16 cores, including 1 to 2 for magma, "
        "nccl, triton. Memory: 4 GB for each job, so 64 GB to use all 16 cores. "
        "Disk: up to 21 GB, of which 2 to 4 GB of results stay.",
    ]
    assert project.snapshot() == before


def test_a_build_that_is_renamed_and_changed_is_rebuilt(project):
    project.describe(matrix=matrix()).render()
    (item,) = diff(project.describe(matrix=matrix(), naming="short", build={"blas": "mkl"}))[
        "rebuilt"
    ]
    assert (item["was"], item["reasons"]) == (SM120, ["blas changed: openblas-avx512 -> mkl"])


def test_another_pin(project):
    project.describe(matrix=matrix(), build={"companions": "torchaudio"}).render()
    project.describe(matrix=matrix(), build={"companions": "torchaudio"}, nixpkgs="nixos-26.05")
    why = ["nixpkgs moved: nixos-25.11 b77b3de -> nixos-26.05 5880666, torch 2.9.1 -> 2.11.0"]
    assert reasons(diff(project)) == {SM120: why, SM120.replace("pytorch", "torchaudio"): why}
    assert "Not estimated: 1 other build" in project.run("diff").stdout


def test_a_pin_that_moved_in_the_lock_is_yet_to_be_rendered(project):
    project.describe(matrix=matrix()).render()
    moved = replace(load_catalog().pins["nixos-25.11"], rev="1" * 40)
    project.write("forage.lock", with_pins(project.root, [moved]))
    assert reasons(diff(project)) == {
        SM120: ["nixpkgs moved: nixos-25.11 b77b3de -> nixos-25.11 1111111"]
    }
    assert is_quiet(diff(project.render()))


def test_other_flags_in_the_catalog(project):
    project.describe(matrix=matrix(cpu_isa=["avx2", "avx512"])).render()
    catalog = load_catalog()
    isas = {**catalog.isas, "avx512": replace(catalog.isas["avx512"], flags=("-mavx512f",))}
    (change,) = compare(load_plan(project.root, replace(catalog, isas=isas))).rebuilt
    assert change.package.name == SM120
    assert "the catalog's flags" in str(change.reasons[0])


def test_why_a_kernel_is_rebuilt(project):
    def why(**keys):
        found = reasons(diff(project.describe(**{"matrix": matrix(), **keys}, kernels="demo")))
        return found[KERNEL]

    kernel(project, "cuda", TORCH + table("a", "cuda"))
    project.describe(matrix=matrix(), kernels="demo").render()
    assert why(build={"cflags": "-g"}) == [f"its torch is rebuilt: {SM120}"]
    assert why(matrix=matrix(gpu_arch=["sm90", "sm120"])) == [
        "gpu_arch changed: sm120 -> sm90 sm120"
    ]
    assert why(matrix=matrix(cpu_isa="avx2")) == [
        f"it is compiled against another torch: {SM120} -> {SM120.replace('512', '2')}"
    ]
    project.write("demo/a.cpp", "// edited")
    assert why() == ["its source changed: demo/a.cpp"]


def test_an_edit_to_nix_code_is_marked_as_uncertain(project):
    project.write("own.nix", "import ./more.nix").write("more.nix", "torch: torch")
    project.describe(matrix=matrix(), build={"extend": "own.nix"}).render()
    project.write("more.nix", "same: same")
    (item,) = diff(project)["rebuilt"]
    assert (item["reasons"], item["certain"]) == (["extend changed: more.nix"], False)
    assert "more.nix (?)" in project.run("diff").stdout
    assert "Only Nix can tell" in project.run("diff", "--markdown").stdout


def test_markdown_keeps_the_users_text_in_code_spans(project):
    project.describe(matrix=matrix()).render()
    text = "``x` @all </details>\n# <b>"
    project.describe(matrix=matrix(), build={"env": {"_A_": text}})
    page = project.run("diff", "--markdown").stdout
    assert page.startswith("### Builds: 1 rebuilt\n")
    assert "- env.\\_A\\_ changed: ``` (none) -> '``x` @all </details>\\n# <b>' ```\n" in page
    outside = re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", page)
    assert (outside.count("</details>"), "@all" in outside, "<b>" in outside) == (1, False, False)


def test_markdown_fits_in_a_comment(project):
    gpus = ["sm75", "sm80", "sm86", "sm89", "sm90", "sm100", "sm120"]
    pairs = [[a, b] for index, a in enumerate(gpus) for b in gpus[:index]]
    project.describe(
        matrix=matrix(["3.12", "3.13"], pairs, ["avx2", "avx512", "amx"], ["12.8", "12.9"])
    )
    project.describe((project / "matrix.yaml").read_text() + "build: {companions: torchvision}")
    page = project.run("diff", "--markdown").stdout
    (more,) = re.findall(r"- and (\d+) more", page)
    assert page.count("\n- `") + int(more) == len(project.variants()) == 504
    assert len(page) < 65_536 / 5


def test_a_matrix_with_errors_is_still_one_document(project):
    found = diff(project.describe(matrix=matrix(cuda="12.6")), status=1)
    assert (found["verdict"], found["rebuilt"]) == ("fail", [])


def test_one_format_at_a_time(project):
    project.describe(matrix=matrix()).run("diff", "--json", "--markdown", status=2)


def places(value):
    children = value.items() if isinstance(value, dict) else enumerate(value)
    for key, child in list(children):
        yield value, key
        if isinstance(child, (dict, list)):
            yield from places(child)


@pytest.mark.slow
@pytest.mark.parametrize("wrong", [None, 7, "", [[]], {"a": {}}], ids=repr)
def test_no_value_in_a_lock_gives_a_traceback(project, wrong):
    kernel(project, "cuda", TORCH + table("a", "cuda")).write("own.nix", "torch: torch")
    build = {"extend": "own.nix", "env": {"A": "b"}, "companions": "torchaudio"}
    project.describe(matrix=matrix(), kernels="demo", build=build).render()
    plan = load_plan(project.root)
    lock = json.loads((project / "forage.lock").read_text())
    lock["files"] = {}
    refused = 0
    for holder, key in places(lock):
        kept, holder[key] = holder[key], wrong
        (project / "forage.lock").write_text(json.dumps(lock))
        holder[key] = kept
        try:
            found = compare(plan)
        except InputError as failure:
            assert [problem.rule[:5] for problem in failure.problems] == ["lock-"]
            refused += 1
        else:
            assert "Against" in "".join([*as_text(found), *as_markdown(found)])
    assert refused > 5


def test_an_estimate_with_equal_ends_is_one_number(project):
    project.describe(matrix=matrix()).render().describe(matrix=matrix(), build={"ptx": True})
    assert "cores, including 1 for magma" in project.run("diff").stdout
