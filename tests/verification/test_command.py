"""`forage-gen verify`, on the installed torch and on stubs of other builds."""

import json
import platform
import shlex
import shutil
import subprocess
import sys

import pytest

from forage_gen import load_catalog
from forage_gen.project.lock import load_plan
from forage_gen.project.verify import checking
from forage_gen.project.verify.promises import of_name, of_variant
from support import nix
from support.project import forage_gen, matrix, pin_of

PYTHON = ".".join(platform.python_version_tuple()[:2])
PREFIX = f"pytorch-python{PYTHON.replace('.', '')}"
AVX2 = "-mavx2 -mfma -mf16c"
SM90 = f"{PREFIX}-cuda12_8-sm90-avx2"
SCRIPT = str(checking.FOLDER / "lib/verify.py")
RIGHT = {"cuda": "12.8", "sms": "sm_90", "flags": AVX2}

pytestmark = pytest.mark.skipif(
    nix.HOST_SYSTEM != "x86_64-linux", reason="the variants here are for x86_64-linux"
)


def run(*arguments, status):
    return forage_gen(shlex.join(["verify", *map(str, arguments)]), status)


def verified(*arguments, status=0):
    return json.loads(run(*arguments, "--json", status=status).stdout)


def with_status(document, status):
    return [check["check"] for check in document["checks"] if check["status"] == status]


@pytest.fixture
def sm90(project):
    return project.describe(matrix=matrix(PYTHON, "sm90", "avx2"))


@pytest.mark.slow
def test_the_real_torch_passes_where_it_matches(project):
    version = nix.require_torch()["torch"]["version"]
    pins = pin_of(nix.Source(None, "sha256-" + "A" * 43 + "="), torch=version, python=[PYTHON])
    project.describe(matrix=matrix(PYTHON, "cpu", "baseline"), build={"blas": "mkl"}, **pins)
    document = verified(f"{PREFIX}-cpu-baseline", "--interpreter", sys.executable)
    assert document["verdict"] == "ok"
    assert {"torch", "python", "cuda", "flags", "blas", "cpu-product"} < set(
        with_status(document, "ok")
    )


@pytest.mark.slow
def test_the_real_torch_fails_where_it_does_not(sm90):
    nix.require_torch()
    document = verified(SM90, "--interpreter", sys.executable, status=1)
    assert with_status(document, "fail") == ["torch", "cuda", "flags", "blas"]
    assert {problem["rule"] for problem in document["problems"]} == {"verify-failed"}


def test_a_right_build_without_a_gpu(sm90, stub):
    result = run(f".#{SM90}", "--interpreter", stub(**RIGHT), status=0)
    assert "ok    sms           sm_90" in result.stdout
    assert result.stdout.endswith(f"{SM90}: verified.\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "check"),
    [
        ({"version": "2.10.0"}, "torch"),
        ({"cuda": "12.9"}, "cuda"),
        ({"cuda": None}, "cuda"),
        ({"sms": "sm_89"}, "sms"),
        ({"sms": "sm_100a"}, "sms"),
        ({"sms": "compute_90"}, "sms"),
        ({"flags": "-mavx2 -mfma"}, "flags"),
        ({"flags": f"{AVX2} -mavx512f"}, "flags"),
        ({"flags": f"{AVX2} -march=native"}, "flags"),
        ({"blas": "mkl"}, "blas"),
        ({"off_by": 1}, "cpu-product"),
        ({"gpus": [[9, 0]], "gpu_error": "no kernel image is available"}, "gpu-product"),
        ({"on_import": "libcudnn.so.9: cannot open shared object file"}, "import"),
        ({"on_import": "SIGILL"}, "run"),
        ({"on_import": "exit"}, "run"),
    ],
)
def test_each_broken_promise_fails_alone(sm90, stub, change, check):
    document = verified(SM90, "--interpreter", stub(**RIGHT | change), status=1)
    assert with_status(document, "fail") == [check]


@pytest.mark.parametrize(
    ("change", "check"),
    [
        ({"version": "2.9.10"}, "torch"),
        ({"sms": "sm_80 sm_90"}, "sms"),
        ({"blas": "generic"}, "blas"),
        ({"gpus": [[8, 6]], "gpu_error": "no kernel image is available"}, "gpu-product"),
        ({"gpus": [[9, 0]], "gpu_error": "CUDA error: out of memory"}, "gpu-product"),
    ],
)
def test_what_a_right_build_may_show_is_a_warning(sm90, stub, change, check):
    assert check in with_status(verified(SM90, "--interpreter", stub(**RIGHT | change)), "warn")


def test_every_gpu_computes(sm90, stub):
    python = stub(**RIGHT, gpus=[[9, 0], [9, 0]], version="2.9.1a0+git1234567")
    assert with_status(verified(SM90, "--interpreter", python), "ok").count("gpu-product") == 2


def test_ptx_and_the_users_flags(project, stub):
    build = {"ptx": True, "cflags": ["-mavx512f", "-DA=a b"]}
    project.describe(matrix=matrix(PYTHON, [["sm80", "sm90"]], "avx2"), build=build)
    name, right = SM90.replace("sm90", "sm80_sm90"), RIGHT | {"flags": f"{AVX2} -mavx512f @file"}
    with_ptx = verified(name, "--interpreter", stub(**right | {"sms": "sm_80 sm_90 compute_90"}))
    assert {"sms", "flags", "cflags"} < set(with_status(with_ptx, "ok"))
    without = verified(name, "--interpreter", stub(**right | {"sms": "sm_80 sm_90"}), status=1)
    assert with_status(without, "fail") == ["sms"]


def test_without_a_matrix_the_name_is_all(project, stub):
    python = stub(**RIGHT, version="2.12.0", blas="mkl")
    assert {"torch", "blas"} < set(with_status(verified(SM90, "--interpreter", python), "skip"))
    assert verified(f"{SM90}-torch2_12-mkl", "--interpreter", python)
    wrong = "pytorch-py38-sm90-armv9-cu128-torch2_9-openblas-avx512"
    failed = with_status(verified(wrong, "--interpreter", python, status=1), "fail")
    assert failed == ["python", "system", "torch", "flags", "blas"]


@pytest.mark.parametrize("naming", ["default", "short", "suffixed"])
def test_a_presets_name_says_what_the_matrix_does(project, naming):
    devices = ["cpu", "mps", "sm90a", ["sm80", "sm120"]]
    axes = matrix("3.13", devices, list(load_catalog().isas), torch="2.9", blas="mkl")
    plan = load_plan(
        project.describe(matrix=axes | {"blas": ["openblas", "mkl"]}, naming=naming).root
    )
    assert len(plan.variants) > 40
    for variant in plan.variants:
        blas = "mkl" if variant.name.endswith("mkl") else None
        planned = of_variant(variant, plan.catalog)._replace(torch="2.9", cflags=None, blas=blas)
        assert of_name(variant.name, plan.catalog) == planned


def test_result_may_be_an_environment_and_floxs_link_comes_first(sm90, stub):
    (sm90 / "result").symlink_to(stub(**RIGHT | {"sms": "sm_86"}).parents[1])
    run(SM90, status=1)
    (sm90 / f"result-{SM90}").symlink_to(stub(**RIGHT).parents[1])
    run(SM90, status=0)
    run(SM90, "--result", "result", status=1)


def test_a_bare_package_with_a_given_interpreter(sm90, stub):
    prefix = stub(**RIGHT).parents[1]
    shutil.rmtree(prefix / "bin")
    document = verified(SM90, "--result", prefix, "--interpreter", sys.executable)
    assert any(check["found"].startswith(str(prefix)) for check in document["checks"])


def test_a_package_for_another_python_fails_without_running(sm90):
    (sm90 / "result/lib/python3.8/site-packages/torch").mkdir(parents=True)
    assert with_status(verified(SM90, status=1), "fail") == ["python"]


def test_a_torch_that_hangs(sm90, monkeypatch):
    sm90.write("python", "#!/bin/sh\nexec sleep 30\n")
    (sm90 / "python").chmod(0o755)
    monkeypatch.setattr(checking, "TIMEOUT_SECONDS", 0.2)
    assert "no answer in 0.2 seconds" in run(SM90, "--interpreter", "./python", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "rule", "advice"),
    [
        ([SM90], "verify-no-torch", f"nix build .#{SM90}"),
        ([SM90, "--result", "."], "verify-no-torch", "nix build"),
        ([SM90, "--interpreter", "missing"], "verify-no-torch", "Check the path"),
        ([SM90, "--interpreter", "true"], "verify-no-torch", "--interpreter"),
        ([SM90.replace("avx2", "axv2")], "verify-name", SM90),
        ([SM90.replace("pytorch", "torchvision")], "verify-name", f"verify {SM90}"),
    ],
)
def test_bad_input(project, arguments, rule, advice):
    project.describe(matrix=matrix(PYTHON, "sm90", "avx2"), build={"companions": "torchvision"})
    (problem,) = verified(*arguments, status=2)["problems"]
    assert problem["rule"] == rule
    assert advice in problem["suggestion"]


@pytest.mark.parametrize(
    ("gpu", "ops"),
    [((8, 6), ["jit-op"]), ((8, 9), ["jit-op", "fp8"]), ((9, 0), ["jit-op", "fp8", "grouped-mm"])],
)
def test_the_ops_that_a_gpu_has_are_tried(sm90, stub, gpu, ops):
    passed = with_status(verified(SM90, "--interpreter", stub(**RIGHT, gpus=[gpu])), "ok")
    assert passed[passed.index("gpu-product") + 1 :] == ops


@pytest.mark.parametrize(
    ("function", "error", "check", "status"),
    [
        ("prod", "nvrtc: error: invalid value for --gpu-architecture", "jit-op", "fail"),
        ("_scaled_mm", "CUDA error: unspecified launch failure", "fp8", "fail"),
        ("_scaled_mm", "Rowwise scaling is not currently supported on your device", "fp8", "skip"),
        ("_grouped_mm", "CUDA out of memory", "grouped-mm", "warn"),
    ],
)
def test_an_op_that_fails_where_a_product_works(sm90, stub, function, error, check, status):
    python = stub(**RIGHT, gpus=[(10, 3)], op_errors={function: error})
    document = verified(SM90, "--interpreter", python, status=int(status == "fail"))
    assert check in with_status(document, status)


@pytest.mark.slow
def test_a_real_torch_takes_the_calls_that_are_made_on_a_gpu():
    nix.require_torch()
    code = (
        f"import runpy, torch; script = runpy.run_path({SCRIPT!r}); "
        "print(*(op(torch, 'cpu') for *_, op in script['GPU_OPS']))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True True True\n"


@pytest.mark.slow
@pytest.mark.parametrize(("core", "status"), [("SkylakeX", "ok"), ("Haswell", "warn")])
def test_the_blas_kernels_in_use_are_reported(project, tmp_path, core, status):
    nix.require_compiler(nix.HOST_SYSTEM)
    library = tmp_path / "libblas.so.3"
    source = f'const char *openblas_get_corename(void) {{ return "{core}"; }}'
    command = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(command, input=source, text=True, check=True)
    code = (
        f"import ctypes, runpy; ctypes.CDLL({str(library)!r}); "
        f"check = runpy.run_path({SCRIPT!r})['check_blas_kernels']; "
        "check.__globals__['cpu_features'] = lambda: ['avx512vl']; "
        "print(*check({'blas': 'openblas-avx512'}, {'BLAS_INFO': 'open'}))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed == f"blas-kernels {status} AVX-512 kernels OpenBLAS's {core}\n"


@pytest.mark.parametrize(
    ("answers", "failed", "doubted"),
    [
        ({}, [], []),
        ({"sms": "gfx90a"}, ["gfx"], []),
        ({"sms": "gfx90a gfx942"}, [], ["gfx"]),
        ({"hip": "7.2.0"}, ["rocm"], []),
        ({"hip": None}, ["rocm"], []),
        (
            {"gpus": ["gfx942:sramecc+"], "gpu_error": "invalid device function"},
            ["gpu-product"],
            [],
        ),
        ({"gpus": ["gfx90a"], "gpu_error": "invalid device function"}, [], ["gpu-product"]),
    ],
)
def test_a_rocm_build_is_held_to_its_name(project, stub, answers, failed, doubted):
    python = stub(**{"hip": "6.4.43484", "sms": "gfx942", "flags": AVX2, **answers})
    found = verified(f"{PREFIX}-rocm6_4-gfx942-avx2", "--interpreter", python, status=len(failed))
    assert (with_status(found, "fail"), with_status(found, "warn")) == (failed, doubted)


def test_a_matrix_with_errors_nearby_does_not_stop_it(project, stub):
    project.describe("matrix: {python: snake}")
    assert "matrix.yaml has errors" in run(SM90, "--interpreter", stub(**RIGHT), status=0).stderr
    assert "snake" in run(SM90, "--matrix", project.root, status=2).stderr
    assert "snake" in run("train-python313-cpu-avx2", status=2).stderr
