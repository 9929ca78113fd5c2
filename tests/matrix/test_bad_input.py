"""A bad matrix gets every error at once, each with its place, and nothing is written."""

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from forage_gen import ForageError, load_plan, render_files
from support.project import matrix

CPU = "matrix: {python: 3.13, gpu_arch: cpu, cpu_isa: avx2}\n"


def test_all_problems_come_in_one_run(project):
    project.describe("""\
        nixpkgs: nixos-25.1
        matrix:
          python: [3.13, 3.12.1]
          gpu_arch: [sm900, RTX 5900]
          cpu_isa: [avx2, avx51]
          cuda: 12.7
          cuda: 12.8
        stratgy: minimal
        build: {ptx: maybe, companions: torchvison}
    """)
    problems = project.problems(status=2)
    assert [(p["line"], p["column"], p["suggestion"]) for p in problems] == [
        (1, 10, "Did you mean `nixos-25.11`?"),
        (3, 18, "Write `3.12`."),
        (4, 14, "Did you mean `sm90`?"),
        (4, 21, "Did you mean `RTX 5090` (sm120)?"),
        (5, 19, "Did you mean `avx512`?"),
        (6, 9, "Did you mean `12.6` or `12.8`?"),
        (7, 3, "Merge the two, or remove one."),
        (8, 1, "Did you mean `strategy`?"),
        (9, 14, "Write `true` or `false`."),
        (9, 33, "Did you mean `torchvision`?"),
    ]
    assert "`avx51`" in problems[4]["detected"]
    assert "matrix.yaml:5:19: error: `avx51` in `cpu_isa`" in project.run("render", status=2).stderr
    assert list(project.snapshot()) == ["matrix.yaml"]


def test_a_typo_does_not_hide_an_impossible_build(project):
    project.describe(matrix=matrix(cuda="12.6"), stratgy="full")
    assert set(project.rules(status=2)) == {"key-unknown", "toolkit-too-old-for-arch"}


def test_a_misspelt_nixpkgs_does_not_blame_the_builds(project):
    project.describe(matrix=matrix(cuda="13.0"), nixpkg="nixos-unstable")
    assert project.rules(status=2) == ["key-unknown"]


@pytest.mark.parametrize(
    ("text", "rule", "hint"),
    [
        ("# nothing\n", "key-missing", "matrix"),
        ("matrix: [", "yaml-syntax", "brackets"),
        ("matrix:\n\tpython: 3.13", "yaml-syntax", "tabs"),
        ("```yaml\n" + CPU + "```", "yaml-syntax", "Markdown"),
        ("version:\xa01\n" + CPU, "yaml-syntax", "no-break space on line 1"),
        ("matrix: \x07", "yaml-syntax", "control character"),
        ("matrix: " + "[" * 2000, "yaml-syntax", "nested too deeply"),
        (CPU + "---\n" + CPU, "yaml-syntax", "single document"),
        ("matrix: &m {<<: *m, python: 3.13, gpu_arch: mps}", "wrong-type", "a map"),
        ("matrix: 3.13", "wrong-type", "a map"),
        ("matrix: {python: 3.13, gpu_arch: sm90, cpu_isa: avx2}", "key-missing", "cuda"),
        ("matrix: {python: [], gpu_arch: mps}", "axis-empty", "python"),
        ("matrix: {python: '3.12, 3.13', gpu_arch: mps}", "value-invalid", "[3.12, 3.13]"),
        ("matrix: {python: 3.13, gpu_arch: cpu, cpu_isa: native}", "value-invalid", "machine"),
        (CPU + "python: 3.12", "key-unknown", "belongs in `matrix`"),
        (CPU + "version: 2", "value-invalid", "upgrade"),
        (CPU + "exclude: [{}]", "axis-empty", "every build"),
        (CPU + "exclude: [{gpu_arch: 9.0+PTX}]", "value-invalid", "ptx: true"),
        (CPU + "exclude: [{gpu_arch: Blackwell}]", "value-invalid", "sm100"),
        (CPU + "exclude: [{gpu_arch: [[cpu, sm90]]}]", "value-invalid", "beside the list"),
        (CPU + "exclude: [{gpu_arch: 3090}]", "value-invalid", "mean `RTX 3090` (sm86)?"),
        (CPU + "exclude: [{gpu_arch: RTX 6000}]", "value-invalid", "(sm75) or `RTX 6000 Ada`"),
        (CPU + "build: {env: {CMAKE_CXX_FLAGS: -O2}}", "value-invalid", "`cflags`"),
        (CPU + "build: {env: {A: -O2 -march=native}}", "value-invalid", "cpu_isa"),
        (CPU + "exclude: [{cuda: 13}]", "value-invalid", "`13.0`"),
        (CPU + "include: [{gpu_arch: sm90}]", "key-missing", "cuda"),
        (CPU + "include: [{python: 3.12, ptx: true}]", "key-unknown", "overrides"),
        (CPU + "overrides: [{build: {ptx: true}}]", "key-missing", "match"),
        (CPU + "build: {cflags: -march=native}", "value-invalid", "cpu_isa"),
        (CPU + "build: {cflags: [-O2 -mtune=native]}", "value-invalid", "cpu_isa"),
        (CPU + "build: {max_jobs: 4}", "key-unknown", "--cores"),
        (CPU + "build: {env: {MAX_JOBS: 4}}", "value-invalid", "--cores"),
        (CPU + "build: {env: {A-B: 1}}", "value-invalid", "variable name"),
        (CPU + 'build: {env: {A: "\\0"}}', "value-invalid", "NUL"),
        (CPU + "build: {extend: missing.nix}", "value-invalid", "no such file"),
        (CPU + "build: {extend: ../outside.nix}", "value-invalid", "leaves the project"),
        (CPU + "naming: {cpu: 'a-{cuda}'}", "value-invalid", "no {cuda}"),
        (CPU + "naming: {cpu: 'a b'}", "value-invalid", "only letters"),
        (CPU + "naming: {cpu: '{python.major}'}", "value-invalid", "{python}"),
        (
            CPU + "pins: {mine: {rev: abc, nar_hash: x, torch: 2.9, cuda: [], python: []}}",
            "value-invalid",
            "40 digits",
        ),
        (CPU + "pins: {mine: {}}", "key-missing", "nar_hash"),
    ],
    ids=lambda value: value.removeprefix(CPU)[:40],
)
def test_malformed(project, text, rule, hint):
    problems = project.describe(text).problems(status=2)
    assert {problem["rule"] for problem in problems} == {rule}
    assert all(problem["line"] >= 1 and problem["column"] >= 1 for problem in problems)
    assert hint in " ".join(str(value) for problem in problems for value in problem.values())


@pytest.mark.parametrize(
    ("text", "rule", "place"),
    [
        (
            "matrix: {python: 3.13, gpu_arch: sm120, cpu_isa: avx2, cuda: 12.6}",
            "toolkit-too-old-for-arch",
            (1, 62),
        ),
        (
            "matrix: {python: 3.13, gpu_arch: [sm90, sm120], cpu_isa: avx2, cuda: 12.6}",
            "toolkit-too-old-for-arch",
            (1, 41),
        ),
        (
            "matrix: {python: 3.13, gpu_arch: sm90, cpu_isa: avx2, cuda: [12.8, 13.0]}",
            "torch-broken-on-toolkit",
            (1, 68),
        ),
        ("matrix: {python: [3.9, 3.13], gpu_arch: mps}", "python-unsupported-by-torch", (1, 19)),
        ("matrix: {python: 3.13, gpu_arch: mps, torch: 2.8}", "torch-not-in-pin", (1, 46)),
        (CPU + "include: [{gpu_arch: sm87, cuda: 12.8}]", "arm-only-gpu", (2, 11)),
        (CPU + "include: [{cpu_isa: armv9, blas: mkl}]", "blas-needs-x86", (2, 11)),
        (
            CPU
            + "include: [{blas: mkl}]\n"
            + "overrides: [{match: {blas: mkl}, build: {blas: openblas}}]",
            "blas-contradicts-name",
            (2, 11),
        ),
        (CPU + "include: [{python: 3.12}]\nnaming: {cpu: torch}", "name-clash", (3, 9)),
        (CPU + "naming: {cpu: '{python}'}", "name-invalid", (2, 9)),
        (CPU + "naming: {cpu: default}", "name-invalid", (2, 9)),
        (CPU + "default: pytorch-python313-cpu-avx", "default-unknown", (2, 10)),
        (CPU + "exclude: [{python: 3.13}]", "plan-empty", (2, 11)),
    ],
)
def test_impossible(project, text, rule, place):
    problems = project.describe(text).problems(status=1)
    assert {(p["rule"], (p["line"], p["column"])) for p in problems} == {(rule, place)}
    project.run("render", status=1)
    assert list(project.snapshot()) == ["matrix.yaml"]


@pytest.mark.parametrize("more", [{}, {"blas": "openblas"}, {"torch": "2.9"}])
def test_an_excluded_value_need_not_be_possible(project, more):
    project.describe(matrix=matrix(cuda=["12.6", "12.8"]), exclude=[{"cuda": "12.6", **more}])
    assert project.rules() == []


def test_a_missing_file_suggests_init(project):
    (problem,) = project.problems(status=2)
    assert "forage-gen init" in problem["suggestion"]


WORDS = st.sampled_from(
    """version nixpkgs pins matrix strategy legacy_gpus exclude include build overrides naming
    default flox kernels python gpu_arch cpu_isa cuda torch blas match env cflags extend gpu cpu
    path builder upstream rev 3.13 sm90 sm121 mps avx2 armv9 12.8 13.0 2.9 mkl
    hybrid short .""".split()  # noqa: SIM905
)
VALUES = st.recursive(
    WORDS | st.none() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.slow
@settings(
    max_examples=300,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(
    axes=st.dictionaries(WORDS, VALUES, max_size=1), keys=st.dictionaries(WORDS, VALUES, max_size=2)
)
def test_any_document_renders_or_gets_a_located_error(project, axes, keys):
    (project / "matrix.yaml").write_text(yaml.safe_dump({"matrix": matrix() | axes} | keys))
    try:
        assert "nix/default.nix" in render_files(load_plan())
    except ForageError as failure:
        assert failure.problems
        assert all(problem.file and problem.suggestion for problem in failure.problems)


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("{python: 3.13, gpu_arch: sm80 sm90, cpu_isa: avx2}", "a list: [sm80, sm90]"),
        ("{python: 3.13, gpu_arch:sm90, cpu_isa: avx2, cuda: 12.8}", "space after `gpu_arch:`"),
        ("{python: 3.13, gpu_arch: cpu, cpu_isa: avx2}\nbuild:\n  ptx:true", "space after `ptx:`"),
    ],
)
def test_a_missing_comma_or_space_gets_one_error_that_names_it(project, text, fix):
    (problem,) = project.describe(f"matrix: {text}").problems(2)
    assert fix in problem["suggestion"]
