"""`diagnose`. The lines follow the tools' formats, and their causes are model-labelled."""

import csv
import gzip
import json
import subprocess
import sys

import pytest

from forage_gen.base.rules import load_rules
from forage_gen.catalog.signatures import load_signatures
from forage_gen.project import diagnosis
from support.project import REPOSITORY, forage_gen

# By rule: a line, and what the fix must say.
LINES = {
    "out-of-memory": (
        "c++: fatal error: Killed signal terminated program cc1plus",
        "4 GB for cuda",
    ),
    "disk-full": ("cp: error writing 'libtorch_cpu.so': No space left on device", "17 GB"),
    "library-too-large": ("a.o:(.text+0x1): relocation truncated to fit: R_X86_64_PLT32", "SMs"),
    "sm121-read-as-fermi": ("nvcc fatal : Unsupported gpu architecture 'compute_20'", "12.1"),
    "arch-not-in-toolkit": ("nvcc fatal : Unsupported gpu architecture 'compute_61'", "to 12.9"),
    "arch-unknown-to-torch": ("ValueError: Unknown CUDA arch (12.1+PTX) or GPU", "lists sm121"),
    "gcc-too-new-for-nvcc": (
        "unsupported GNU version! gcc versions later than 13 are",
        "CUDA 12.8",
    ),
    "gcc-refused-by-torch": ("g++ (14) is greater than the maximum required version by CUDA", "CC"),
    "glibc-too-new": (
        'exception specification is incompatible with that of previous function "rsqrt"',
        "2026",
    ),
    "torch-too-old-for-cuda13": (
        "error: 'CUFFT_INCOMPLETE_PARAMETER_LIST' was not declared",
        "2.9",
    ),
    "magma-too-old-for-cuda13": (
        "error: \u2018cudaDeviceProp\u2019 has no member named \u2018clockRate\u2019",
        "12.9",
    ),
    "nccl-without-half": ("x/reduce_copy__types.h(31): error: no operator matches", "multi_gpu"),
    "nvtx-missing": ("  Failed to find nvToolsExt", "12.8"),
    "fbgemm-werror": ("error: 'v' may be used uninitialized [-Werror=maybe-uninitialized]", "GCC"),
    "gcc-sve-crash": ("a.cpp:9:1: internal compiler error: in extract_insn, at recog.cc:1", "SVE"),
    "large-model-on-arm": ("cc1: sorry, unimplemented: code model 'large' with '-fPIC'", "flag"),
    "needs-a-target": ("error : Instruction 'wgmma' not supported on .target 'sm_90'", "sm90a"),
    "extension-toolkit-mismatch": (
        "(13.0) mismatches the version that was used to compile",
        "major",
    ),
    "nixpkgs-refuses-capability": (
        'Requested CUDA capabilities which are too old for CUDA 13.0: [ "7.0" ]',
        "sm70",
    ),
    "builder-cpu-too-low": (
        "forage-gen: this builder's CPU cannot run amx code; it lacks",
        "cpu_isa",
    ),
    "verify-failed": ("a-verify> fail  blas          mkl (expected openblas)", ""),
    "download-hash-wrong": ("error: hash mismatch in fixed-output derivation '/a.drv':", "hash"),
    "cache-not-trusted": ("as it's not signed by any of the keys in 'trusted-public-keys'", "key"),
    "nvrtc-too-old": ("RuntimeError: nvrtc: error: invalid value for --gpu-architecture", "SM"),
    "triton-ptxas-too-old": (
        "ptxas fatal   : Value 'sm_103a' is not defined for option 'gpu-name'",
        "CUDA 12.9",
    ),
    "extension-abi": ("ImportError: a.so: undefined symbol: _ZNK2at6Tensor4sizeEl", "this torch"),
    "torchaudio-toolkit": (
        "Detected that PyTorch and torchvision were compiled with different CUDA major",
        "both",
    ),
    "rocblas-lacks-gfx": (
        "rocBLAS error: Cannot read a.dat: No such file for GPU arch : gfx1201",
        "gfx1201",
    ),
    "hip-no-code": ("torch.AcceleratorError: HIP error: invalid device function", "gfx"),
    "cuda-no-code": ("CUDA error: no kernel image is available for execution on the device", "SM"),
    "illegal-instruction": ("Illegal instruction (core dumped)", "cpu_isa"),
    "driver-library-not-found": ("RuntimeError: Found no NVIDIA driver on your system.", "nix run"),
}
SOUND = """\
-- Performing Test HAS_WERROR_RETURN_TYPE - Failed
-- Could NOT find MKL (missing: MKL_ROOT)
fatal: not a git repository (or any of the parent directories): .git
ModuleNotFoundError: No module named 'expecttest'
-- Build files have been written to: /build/source/build
[1/3] Building CXX object c10/util/error.cpp.o -Werror=format -Wno-error=deprecated
a.cpp:3:1: warning: 'v' may be used uninitialized [-Wmaybe-uninitialized]
a.cpp:4:1: note: in 'c10::Error::Error(std::string)' and std::runtime_error::what
test/test_error.py::test_error: PASSED
ok    cpu-product   the right result
warn  torch         2.9.0 (expected 2.9.1)
ERROR: pip's dependency resolver does not currently take into account all the packages
"""
FAILING = SOUND + "FAILED: a.o\nnvcc fatal   : Unsupported gpu architecture 'compute_120'\n"


def found(log, status=1):
    data = log if isinstance(log, bytes) else log.encode()
    return json.loads(forage_gen("diagnose - --json", status, input=data).stdout)["problems"]


def test_every_signature_has_a_case_and_a_row():
    assert LINES.keys() == load_signatures().causes.keys() <= load_rules().keys()
    assert all(signature.source for signature in load_signatures().causes.values())


@pytest.mark.parametrize("rule", LINES)
def test_a_known_failure(rule):
    line, advice = LINES[rule]
    (problem,) = found(f"{SOUND}FAILED: a.o\n{line}\nninja: build stopped: subcommand failed.\n")
    assert (problem["rule"], problem["line"]) == (rule, SOUND.count("\n") + 2)
    assert problem["detected"].strip("`") in line and advice in problem["suggestion"]


@pytest.mark.needs_shared
def test_the_public_reports():
    table = REPOSITORY.parent / "shared/cases/build-logs.tsv"
    if not table.exists():
        pytest.skip("the public samples are not here")
    rows = list(
        csv.DictReader(table.read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    )
    assert len(rows) > 20
    assert [[p["rule"] for p in found(row["line"])] for row in rows] == [
        [row["id"]] for row in rows
    ]


@pytest.mark.parametrize("log", ["", SOUND, f"Failed to find nvToolsExt\n{SOUND}"])
def test_a_sound_log_gives_nothing(log):
    assert found(log, 0) == []
    assert forage_gen("diagnose -", input=log).stdout == ""


@pytest.mark.parametrize(
    ("log", "first"),
    [
        ("FAILED: a.o\na.c:1:2: error: odd\nb.c:1:2: error: later\n", "a.c:1:2: error: odd"),
        ('Traceback (most recent call last):\n  File "a"\nKeyError: 3\n', "KeyError: 3"),
        ("error: subprocess-exited-with-error\n  OSError: no home\n", "OSError: no home"),
        (
            "a.cu(3): error: odd\nmake[2]: *** [a.o] Error 1\nSuccessfully built b\n",
            "a.cu(3): error: odd",
        ),
        (
            "a> ld: undefined reference to `f'\nb> Running phase: fixupPhase\n",
            "ld: undefined reference to `f'",
        ),
        ("error: builder for '/a.drv' failed\n       > ValueError: odd\n", "ValueError: odd"),
        ("make: *** [all] Error 2\n", "make: *** [all] Error 2"),
    ],
)
def test_an_unknown_failure_shows_its_first_real_error(log, first):
    (problem,) = found(SOUND + log)
    assert (problem["rule"], problem["detected"]) == ("failure-unknown", f"`{first}`")
    assert "unknown" in problem["constraint"]


def test_each_cause_is_told_once_and_in_order():
    log = [LINES[rule][0] for rule in ("disk-full", "out-of-memory", "disk-full")]
    assert [problem["line"] for problem in found("\n".join(log))] == [1, 2]


def each_line(form):
    return "".join(form.format(line) for line in FAILING.splitlines())


@pytest.mark.parametrize(
    "saved",
    [
        FAILING.encode("utf-16"),
        FAILING.encode("utf-16-be"),
        FAILING.encode("utf-8-sig"),
        b"caf\xe9 \0" + FAILING.encode(),
        FAILING.rstrip(),
        FAILING.replace(" ", "\xa0"),
        each_line("{}\r\n"),
        each_line("{}\r"),
        each_line("2026-01-02T03:04:05.6789012Z {}\n"),
        each_line("build\tBuild\t2026-01-02T03:04:05.6789012Z torch> {}\n"),
        each_line("       > {}\n"),
        FAILING.replace("gpu arch", "\x1b[01;31m\x1b[Kgpu\x1b[m\x1b[K arch"),
    ],
    ids=range(12),
)
def test_a_log_as_it_is_saved(saved):
    (problem,), (clean,) = found(saved), found(FAILING)
    assert problem | {"component": "log"} == clean
    assert "CUDA 12.8 to" in clean["suggestion"]


@pytest.mark.parametrize("shift", [-30, -5, 0])
def test_a_line_across_two_pieces(shift):
    line = LINES["out-of-memory"][0]
    for filler, number in (("x\n", (diagnosis._PIECE + shift) // 2 + 1), ("xx", 1)):
        (problem,) = found(filler * ((diagnosis._PIECE + shift) // 2) + line)
        assert (problem["rule"], problem["line"]) == ("out-of-memory", number)
        assert "Killed signal" in problem["detected"] and len(problem["detected"]) < 400


def test_no_secret_is_shown():
    (problem,) = found("error: unable to download 'https://me:hunter2@a.example/x?token=hunter2'")
    assert "https://***@a.example/x?token=***" in problem["detected"]


def test_an_sm_that_does_not_exist():
    assert "knows no CUDA" in found("Unsupported gpu architecture 'compute_99'")[0]["suggestion"]
    assert found("Unknown CUDA arch (Hoper) or GPU")[0]["rule"] == "arch-unknown-to-torch"


def test_what_is_no_log(project):
    (project / "log.gz").write_bytes(gzip.compress(FAILING.encode()))
    for name in ("log.gz", "absent", ".", "/dev/zero"):
        assert "[file-unreadable]" in forage_gen(f"diagnose {name}", 2).stderr


@pytest.mark.slow
@pytest.mark.parametrize("line", ["a.c:1:1: error: odd\n", "[1/9] no line end "])
def test_a_long_log_needs_little_memory(line):
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
    )
    command = [sys.executable, "-c", measure, sys.executable, "-m", "forage_gen", "diagnose", "-"]
    log = line.encode() * ((101 << 20) // len(line)) + LINES["disk-full"][0].encode()
    *said, kib = (
        subprocess.run(command, input=log, capture_output=True).stderr.decode().splitlines()
    )
    assert "[disk-full]" in said[0] and int(kib) < 100_000
