"""A small case for each rule that no other test asserts by its id."""

import json
import os
import socket
import sys
from dataclasses import replace

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from build_toml.samples import V2, V3, V4, general
from forage_gen import ForageError, load_catalog, plan_migration
from forage_gen.catalog.overlay import Overlay
from forage_gen.catalog.server import MAX_BODY_BYTES, make_app
from forage_gen.catalog.store import Store
from forage_gen.cli.app import app, main
from kernel_builds.samples import TORCH, kernel, table
from kernel_builds.samples import V4 as LICENSED
from support import nix
from support.project import forage_gen, matrix, pin_of

MATRIX = "matrix: {python: 3.13, gpu_arch: sm90, cpu_isa: avx2, cuda: 12.8}\n"
OVERLAY = "cuda: {'12.8': {min_driver: '526.1'}}\n"
PIN = f"{{rev: '{'a' * 40}', nar_hash: 'sha256-{'A' * 43}='}}"


def raised(line, status):
    """The rules that a command reports."""
    return [p["rule"] for p in json.loads(forage_gen(f"{line} --json", status).stdout)["problems"]]


def program(project, monkeypatch, name, script):
    """Make a shell script the only program on PATH."""
    (project.write(f"bin/{name}", f"#!/bin/sh\n{script}\n") / f"bin/{name}").chmod(0o755)
    monkeypatch.setenv("PATH", str(project / "bin"))


@pytest.fixture(autouse=True)
def no_store(monkeypatch):
    monkeypatch.delenv("FORAGE_CATALOG_STORE", raising=False)


def host(text):
    return "detect --from host.txt", {"host.txt": text}


def build_toml(text):
    return "check build.toml", {"build.toml": text}


# By rule: the exit status, the command line, and the files beside a plain matrix.yaml.
COMMANDS = {
    "key-duplicate": (2, "check", {"matrix.yaml": MATRIX * 2}),
    "build-bad-value": (2, *build_toml(general(V3, "version = true"))),
    "build-edition": (2, *build_toml(general(V4, "edition = 7"))),
    "build-framework": (2, *build_toml(V4 + "[torch-noarch]\n")),
    "build-missing-key": (2, *build_toml("")),
    "build-unknown-key": (2, *build_toml(general(V3, "colour = 1"))),
    "host-output-unknown": (2, *host("hello\n")),
    "host-cpu-unknown": (0, *host("name, compute_cap, driver_version\nNVIDIA L4, 8.9, 570.86\n")),
    "host-gpu-unknown": (0, *host("flags : fpu sse2 pni\n")),
    "host-driver-unknown": (0, *host("name, compute_cap\nNVIDIA L4, 8.9\n")),
    "host-driver-broken": (0, *host("Failed to initialize NVML: Driver/library version mismatch")),
    "select-no-variant": (1, "select --gpu T4 --driver 570 --cpu avx2", {}),
    "package-unknown": (2, "resolve numpy", {}),
    "pin-unknown": (2, "pin update absent", {}),
    "pin-exists": (1, "pin add mine ./nixpkgs", {"matrix.yaml": f"{MATRIX}pins: {{mine: {PIN}}}"}),
    "table-unknown": (2, "catalog show absent", {}),
    "store-url": (2, "catalog log", {}),
    "store-unreachable": (2, "catalog log --store store.db", {"store.db": "no database\n" * 20}),
    "store-version-unknown": (2, "catalog pull --store store.db", {"store.db": ""}),
    "import-renamed": (
        0,
        "import old --output new.yaml",
        {"old/pytorch-python313-cuda12.8-sm90-avx2.nix": ""},
    ),
}


@pytest.mark.parametrize("rule", COMMANDS)
def test_a_command(project, rule):
    status, line, files = COMMANDS[rule]
    for path, text in {"matrix.yaml": MATRIX, **files}.items():
        project.write(path, text)
    assert rule in raised(line, status)


MLX = f"{LICENSED}edition = 6\n[mlx-noarch]\n"
# By rule: the exit status, and the kernel's name, its backends and the rest of its build.toml.
KERNELS = {
    "kernel-format-old": (0, "demo", "", "universal = true\n"),
    "kernel-name-invalid": (2, "2fast", "cpu", ""),
    "kernel-unsupported": (2, "demo", "metal", MLX),
    "kernel-not-offered": (1, "demo", "cann", LICENSED + "[tvm-ffi]\nsrc = []\n"),
    "kernel-builder-arguments": (0, "demo", "rocm", LICENSED + TORCH + table("a", "rocm")),
}


@pytest.mark.parametrize("rule", KERNELS)
def test_a_kernel(project, rule):
    status, name, backends, text = KERNELS[rule]
    kernel(project, backends, text, name).write(f"{name}/flake.nix", "{ torchVersions = _: [ ]; }")
    assert rule in project.describe(kernels=[name]).rules(status)


@pytest.mark.parametrize(
    ("rule", "server_token", "token", "size"),
    [
        ("writes-off", None, "right", 0),
        ("token-wrong", "right", "wrong", 0),
        ("body-too-large", "right", "right", MAX_BODY_BYTES + 1),
    ],
)
def test_a_write_to_the_server(tmp_path, rule, server_token, token, size):
    source = Store(str(tmp_path / "store.db"), load_catalog()) if server_token else Overlay()
    client = TestClient(make_app(load_catalog(), source, server_token))
    headers = {"Authorization": f"Bearer {token}"}
    answer = client.put("/admin/matrix/cuda", content=b" " * size, headers=headers)
    assert [problem["rule"] for problem in answer.json()["problems"]] == [rule]


def test_a_port_that_is_taken(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = forage_gen(f"catalog serve --port {taken.getsockname()[1]}", 2)
    assert "[server-address]" in result.stderr


def test_an_index_that_does_not_listen(project, monkeypatch):
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{bound.getsockname()[1]}/simple/"
        assert raised(f"catalog update --index-url {url}", 2) == ["index-unreachable"]


def test_a_store_without_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlalchemy", None)
    assert raised("catalog log", 2) == ["extra-missing"]


def test_a_version_from_another_release(project):
    Store("store.db", replace(load_catalog(), version="2020-01-01")).push(OVERLAY, 0, "me", "")
    assert raised("catalog pull --store store.db", 0) == ["store-other-release"]


def test_a_pushed_overlay_that_cannot_be_written(project, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    project.write("catalog.yaml", OVERLAY)
    monkeypatch.setattr("os.replace", refuse)
    assert raised("catalog push --store store.db", 0) == ["store-unrecorded"]


def test_an_overlay_that_would_move_a_locked_pin(project):
    (name,) = {v["nixpkgs"] for v in project.describe(MATRIX).render().variants().values()}
    project.write("catalog.yaml", f"pins: {{{name}: {PIN}}}")
    assert project.describe(MATRIX + "catalog: catalog.yaml").rules() == ["pin-held"]


def test_a_pin_that_loses_a_toolkit(project):
    other = {"gpu_arch": "sm90", "cuda": "12.9", "nixpkgs": "nixos-26.05"}
    axes = matrix(cuda=["12.8", "12.9"])
    project.describe(matrix=axes, include=other, nixpkgs="nixos-25.11").render()
    project.write("catalog.yaml", f"pins: {{nixos-25.11: {PIN[:-1]}, cuda: ['12.8']}}}}")
    project.describe((project / "matrix.yaml").read_text() + "catalog: catalog.yaml")
    assert raised("pin update", 0) == ["pin-loses-variants"]


def test_a_link_out_of_the_project(project, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (project.describe(MATRIX) / "nix").symlink_to(tmp_path / "elsewhere")
    assert "[file-outside-project]" in project.run("render", status=1).stderr


def test_a_file_that_changes_during_its_migration(project):
    migration = plan_migration(project.write("build.toml", V2) / "build.toml")
    project.write("build.toml", V2 + "# More.\n")
    with pytest.raises(ForageError) as failure:
        migration.write()
    assert [problem.rule for problem in failure.value.problems] == ["migrate-write"]


def test_an_upgrade_that_changes_the_meaning(project, monkeypatch):
    monkeypatch.setattr("forage_gen.kernels.upgrades.upgrade", lambda *_: (V4, []))
    project.write("build.toml", V2)
    assert "[migrate-unfaithful]" in forage_gen("migrate build.toml", 1).stderr


def test_a_variant_for_another_device(project):
    project.describe(MATRIX)
    (other,) = json.loads(forage_gen("select --gpu none --json", 1).stdout)["passed_over"]
    assert "select-wrong-device" in [problem["rule"] for problem in other["problems"]]


def test_a_job_matrix_beyond_what_a_job_hands_on(project):
    project.describe(MATRIX)
    words = ["ci", "github", "--runner", f"avx2={'x' * 500_000}"]
    assert "[ci-matrix-too-large]" in CliRunner().invoke(app, words).stderr


def test_no_nix(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    project.describe(MATRIX)
    assert raised("check --nix", 2) == ["nix-missing"]


@pytest.mark.slow
def test_a_nix_without_its_daemon(project, monkeypatch):
    program(project, monkeypatch, "nix", "echo 'error: cannot connect to socket' >&2; exit 1")
    project.describe(MATRIX)
    assert raised("check --nix", 2) == ["nix-unusable"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "status", "extension"),
    [
        ("nix-evaluation", 1, '_: throw "no"'),
        ("nix-warning", 0, 'builtins.trace "warning: odd" (torch: torch)'),
    ],
)
def test_what_nix_says_of_a_variant(project, monkeypatch, rule, status, extension):
    for name, value in nix.environment().items():
        monkeypatch.setenv(name, value)
    project.write("extend.nix", extension)
    project.describe(matrix=matrix(), build={"extend": "extend.nix"}, **pin_of(nix.stand_in()))
    assert raised("check --nix", status) == [rule]


def test_a_check_that_is_in_doubt(project, monkeypatch):
    checks = (["blas", "warn", "openblas", "generic"], ["cpu-product", "ok", "4", "4"])
    script = "\n".join(f"echo 'forage-gen: {json.dumps(check)}'" for check in checks)
    program(project, monkeypatch, "python", script)
    line = "verify pytorch-python313-cpu-baseline --interpreter bin/python"
    assert raised(line, 0) == ["verify-doubt"]


@pytest.mark.parametrize(("rule", "word"), [("usage", "--absent"), ("unexpected", ".")])
def test_the_entry_point(project, monkeypatch, capsys, rule, word):
    monkeypatch.setattr("forage_gen.cli.list.load_plan", lambda *_: 1 / 0)
    monkeypatch.setattr(sys, "argv", ["forage-gen", "list", "--json", word])
    with pytest.raises(SystemExit, match="2"):
        main()
    assert [p["rule"] for p in json.loads(capsys.readouterr().out)["problems"]] == [rule]
