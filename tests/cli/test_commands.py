"""The real process: streams, exit statuses and JSON."""

import json
import subprocess
import sys

import pytest

from forage_gen import __version__
from forage_gen.cli.app import main
from support.project import SM120, matrix


def forage_gen(*arguments):
    command = [sys.executable, "-m", "forage_gen", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_version():
    assert forage_gen("--version").stdout == f"forage-gen {__version__}\n"


def test_init_then_render_in_the_working_directory(project):
    assert [forage_gen(command).returncode for command in ("init", "render")] == [0, 0]
    assert (project / f".flox/pkgs/{SM120}.nix").is_file()


def test_init_makes_the_folder(project):
    assert forage_gen("init", "new/").returncode == 0
    assert (project / "new/matrix.yaml").is_file()


def test_init_never_replaces_a_file(project):
    project.write("matrix.yaml", "mine").run("init", status=1)
    assert (project / "matrix.yaml").read_text() == "mine"


def test_init_suggests_an_example(project):
    assert "`hybrid`" in project.run("init", "--example", "hybird", status=2).stderr
    assert project.snapshot() == {}


def test_list_json(project):
    project.describe(matrix=matrix(gpu_arch=["cpu", "sm120"], cuda="12.9"))
    done = forage_gen("list", "--json")
    document = json.loads(done.stdout)
    assert (done.returncode, done.stderr, document["verdict"]) == (0, "", "ok")
    assert document["variants"][0] == {
        "name": "pytorch-python313-cpu-avx512",
        "kind": "torch",
        "system": "x86_64-linux",
        "python": "3.13",
        "gpu_arch": [],
        "cpu_isa": "avx512",
        "cuda": None,
        "torch": "2.9",
        "nixpkgs": "nixos-25.11",
        "blas": "openblas-avx512",
        "backend": "cpu",
    }
    assert document["estimate"] == {
        "hours": [4, 6],
        "dependencies": ["magma", "nccl", "triton"],
        "dependency_hours": [1, 1],
        "cores": 16,
        "memory_per_job_gb": 4,
        "memory_gb": 64,
        "store_gb": [2, 4],
        "scratch_gb": 17,
        "disk_gb": 21,
    }


@pytest.mark.slow
@pytest.mark.parametrize("command", ["list", "check"])
@pytest.mark.parametrize(
    ("cuda", "arguments", "status"),
    [("12.6", [], 1), ("twelve", [], 2), ("12.8", ["absent.yaml"], 2), ("12.8", ["--bogus"], 2)],
)
def test_json_is_one_document_on_failure_too(project, command, cuda, arguments, status):
    project.describe(matrix=matrix(cuda=cuda))
    done = forage_gen(command, "--json", *arguments)
    document = json.loads(done.stdout)
    assert (done.returncode, done.stderr, document["verdict"]) == (status, "", "fail")
    fields = {"rule", "severity", "component", "constraint", "detected", "suggestion", "docs_url"}
    assert document["problems"][0].keys() >= fields


def test_problems_go_to_stderr_as_plain_text(project):
    project.describe(matrix=matrix(cpu_isa="[bold]\x1b[2J"))
    done = forage_gen("check")
    assert done.stdout == ""
    assert "`[bold]\\x1b[2J` in `cpu_isa`" in done.stderr


@pytest.mark.slow
def test_check_takes_a_build_toml_or_its_folder(project):
    project.copy_example("clamp")
    assert forage_gen("check", "clamp").stdout.startswith("clamp/build.toml: ok (clamp, edition 5")
    (project / "clamp/cpu/clamp.cpp").unlink()
    done = forage_gen("check", "clamp/build.toml", "--json")
    assert done.returncode == 1
    assert [p["rule"] for p in json.loads(done.stdout)["problems"]] == ["source-missing"]
    project.write("clamp/build.toml", "[general\n")
    assert forage_gen("check", "clamp/build.toml").returncode == 2


def test_check_nix_without_nix(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "Install Nix" in project.describe(matrix=matrix()).run("check", "--nix", status=2).stderr


def test_an_unforeseen_failure_is_no_traceback(monkeypatch, capsys):
    monkeypatch.setattr("forage_gen.cli.list.load_plan", lambda matrix: 1 / 0)
    monkeypatch.setattr(sys, "argv", ["forage-gen", "list"])
    with pytest.raises(SystemExit, match="2"):
        main()
    assert "error: an unexpected ZeroDivisionError" in capsys.readouterr().err
