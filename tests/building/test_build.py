"""`build` with real Nix, on the stand-in: its order, failures, interruptions and caches."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from building.workshop import AVX2, BASELINE, KILLED, configure, key_pair, rules, states, until
from forage_gen.project.building import builder
from kernel_builds.samples import kernel
from support import nix
from support.project import forage_gen, pin_of

pytestmark = pytest.mark.slow

AUDIO = BASELINE.replace("pytorch", "torchaudio")
COMMAND = [sys.executable, "-m", "forage_gen"]


def is_in(folder, path):
    return (folder / f"{Path(path).name[:32]}.narinfo").exists()


def cached_names(folder):
    lines = (file.read_text().splitlines()[0] for file in folder.glob("*.narinfo"))
    return {Path(line).name[33:] for line in lines}


def test_it_builds_what_the_flake_would_with_shared_dependencies_first(shop, monkeypatch):
    monkeypatch.setattr(builder, "memory_mib", lambda: 7 * 1024)
    configure(monkeypatch, cores="16")
    planned = shop.describe().run("build", "--dry-run")
    assert states(planned) == {AVX2: "missing", BASELINE: "missing"}
    assert planned["estimate"]["hours"] == [2, 4]
    assert (shop.started, list(shop.project.root.glob("result*"))) == ([], [])

    result = forage_gen("build")
    assert (
        "2 to 4 build hours" in result.stderr
        and "use 3 of 16 cores, which may take 11 to 21 hours" in result.stderr
    )
    assert "[1/3] Building shared dependencies" in result.stderr
    assert result.stdout.endswith("2 built.\n")
    assert (shop.started[0], sorted(shop.started[1:])) == ("library", [AVX2, BASELINE])
    assert (shop.switches / "cores-library").read_text() == "3\n"
    for name in (AVX2, BASELINE):
        made = os.readlink(shop.project / f"result-{name}")
        assert made == nix.evaluate(shop.project.flake(f"{name}.outPath"))
        checked = Path(nix.evaluate(shop.project.flake(f"{name}.tests.verify.outPath")))
        assert "ok    cpu-product" in checked.read_text()

    again = shop.run("build")
    assert (set(states(again).values()), again["derivations"]) == ({"local"}, 0)
    assert len(shop.started) == 3


def test_a_failure_is_diagnosed_and_the_rest_goes_on(shop, tmp_path):
    cache = tmp_path / "cache"
    only = [{"match": {"cpu_isa": "baseline"}, "build": {"companions": "torchaudio"}}]
    shop.describe(("baseline", "avx2"), overrides=only, cache=f"file://{cache}?trusted=1")
    cache.mkdir()
    fault = shop.switch("fail", BASELINE, f"[7/9] Building CXX object a.o\n{KILLED}")
    found = shop.run("build", status=1)
    assert states(found) == {BASELINE: "failed", AUDIO: "failed", AVX2: "built"}
    assert rules(found) == ["build-failed", "out-of-memory"]
    place = found["problems"][1]
    assert Path(place["file"]).read_text().splitlines()[place["line"] - 1] == KILLED
    assert shop.started.count(BASELINE) == 1
    assert {"library", AVX2} <= cached_names(cache)

    fault.unlink()
    assert states(shop.run("build", AUDIO)) == {BASELINE: "built", AUDIO: "built"}
    assert not Path(place["file"]).exists()
    assert {BASELINE, f"{BASELINE}-dev", AUDIO} <= cached_names(cache)


def test_a_shared_dependency_that_fails_is_tried_and_told_once(shop):
    shop.describe().switch("fail", "library", "a.c:1:1: error: no luck")
    found = shop.run("build", status=1)
    assert set(states(found).values()) == {"failed"}
    assert rules(found) == ["build-failed", "failure-unknown"]
    assert "no luck" in found["problems"][1]["detected"]
    assert shop.started == ["library"]


def test_a_result_that_fails_its_check_is_not_kept(shop, tmp_path):
    (cache := tmp_path / "cache").mkdir()
    shop.describe(["baseline"], {"companions": "torchaudio"}, cache=f"file://{cache}?trusted=1")
    shop.switch("wrong", BASELINE)
    for _ in range(2):
        found = shop.run("build", status=1)
        assert states(found) == {BASELINE: "failed", AUDIO: "failed"}
        assert rules(found) == ["build-failed", "verify-failed"]
        assert "a wrong result" in found["problems"][1]["detected"]
    assert "library" in cached_names(cache)
    assert not [name for name in cached_names(cache) if name.startswith(BASELINE)]

    assert states(shop.run("build", "--no-verify", BASELINE)) == {BASELINE: "local"}
    assert BASELINE in cached_names(cache)
    assert shop.started.count(BASELINE) == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_build_stops_nix_and_is_resumed(shop, tmp_path, number):
    first, second = states(shop.describe().run("status"))
    gate, heartbeat = shop.switch("wait", second), shop.switches / "heartbeat"
    (scratch := tmp_path / "scratch").mkdir()
    with subprocess.Popen(
        [*COMMAND, "build", "--json"],
        stdout=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            until(lambda: heartbeat.exists() or process.poll() is not None)
            process.send_signal(number)
            found = json.loads(process.communicate(timeout=60)[0])
            heartbeat.unlink()
            time.sleep(0.5)
            assert not heartbeat.exists()
        finally:
            gate.unlink()
    assert (process.returncode, rules(found)) == (128 + number, ["build-interrupted"])
    assert states(found) == {first: "built", second: "missing"}
    assert list(scratch.iterdir()) == []

    assert states(shop.run("build")) == {first: "local", second: "built"}
    assert shop.started == ["library", first, second, second]


def test_sigterm_ends_an_evaluation_that_prints_nothing(project, tmp_path):
    (mock := tmp_path / "nix").write_text(
        f'#!/bin/sh\ncase "$*" in *drvPaths*) echo $$ > {tmp_path}/pid; exec sleep 600;; esac\n'
    )
    mock.chmod(0o755)
    project.describe("matrix: {python: 3.13, gpu_arch: cpu, cpu_isa: avx2}")
    variables = {**os.environ, "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    with subprocess.Popen([*COMMAND, "check", "--nix"], env=variables) as process:
        until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_a_second_store_gets_everything_from_a_signed_cache(shop, server, tmp_path, monkeypatch):
    secret, public = key_pair(tmp_path)
    keys = {"environments": {"train": {"packages": ["numpy"]}}}
    shop.describe(["baseline"], cache={"url": server.url, "public_key": public}, **keys)
    built = shop.run("build", "--sign-key", str(secret))
    assert (list(states(built).values()), rules(built)) == (["built"] * 2, [])
    assert all("Sig: test-1:" in file.read_text() for file in server.folder.glob("*.narinfo"))
    started = shop.started

    second = f"local?real={tmp_path}/second/store&state={tmp_path}/second/state"
    nix.run("copy", "--no-check-sigs", "--to", second, nix.stand_in().path)
    monkeypatch.setenv("NIX_REMOTE", second)
    configure(monkeypatch, max_jobs="0", cores="1")
    assert set(states(shop.run("status")).values()) == {"cached"}

    shop.describe(["baseline"], cache={"url": server.url, "public_key": key_pair(tmp_path, "x")[1]})
    assert rules(shop.run("build", BASELINE, status=1)) == ["build-failed", "cache-not-trusted"]

    shop.describe(["baseline"], cache={"url": server.url, "public_key": public}, **keys)
    server.requests.clear()
    found = shop.run("build")
    assert (states(found), found["derivations"]) == (dict.fromkeys(states(built), "cached"), 0)
    assert "PUT" not in dict(server.requests)
    for package in found["packages"]:
        assert (tmp_path / "second/store" / Path(package["path"]).name).is_dir()
    assert set(states(shop.run("status")).values()) == {"local"}
    assert shop.started == started


def test_a_cache_that_takes_no_uploads_is_known_at_once_and_filled_later(shop, server):
    shop.describe(["baseline"], cache=server.url)
    server.forced = lambda method, path: method == "PUT" and (403, b"")
    assert rules(shop.run("build", "--must-push", status=1)) == ["cache-unwritable"]
    assert shop.started == []

    found = shop.run("build")
    assert (found["verdict"], rules(found)) == ("warn", ["cache-unwritable"])
    (package,) = found["packages"]
    assert (package["state"], package["cache"]) == ("built", None)

    ours = f"/{Path(package['path']).name[:32]}.narinfo"
    server.forced = lambda method, path: (method, path) == ("PUT", ours) and (403, b"")
    assert rules(shop.run("build", status=1)) == ["cache-unwritable"]

    server.forced = lambda method, path: None
    assert shop.run("build", "--no-push")["packages"][0]["cache"] is None
    assert not is_in(server.folder, package["path"])
    assert shop.run("build")["packages"][0]["cache"] == server.url
    assert is_in(server.folder, package["path"])
    assert shop.started == ["library", BASELINE]

    server.requests.clear()
    shop.run("build")
    assert "PUT" not in dict(server.requests)
    (dev,) = (
        f
        for f in server.folder.glob("*.narinfo")
        if "-dev\nURL" in f.read_text() and BASELINE in f.read_text()
    )
    dev.unlink()
    shop.run("build")
    assert dev.exists()


def test_remote_builders_get_their_work_at_once(shop, monkeypatch):
    """This builder fails to start, so Nix falls back to building here."""
    configure(monkeypatch, builders="ssh://localhost?remote-program=false - - 4 1 big-parallel")
    shop.describe().switch("fail", AVX2, KILLED)
    result = forage_gen("build", status=1)
    assert "and 1 more" in result.stderr and "[out-of-memory]" in result.stderr
    assert f"built    {BASELINE}" in result.stdout and f"failed   {AVX2}" in result.stdout


def test_a_kernel_that_needs_no_torch_and_its_bundle(shop):
    entry = {"path": "demo", "load_check": False}
    kernel(shop.project, "cpu").describe(kernels=entry, **pin_of(nix.stand_in())).render()
    assert set(states(shop.run("build", "kernel-demo")).values()) == {"built"}
    assert os.readlink(shop.project / "result-kernel-demo") == nix.evaluate(
        shop.project.flake("kernel-demo.outPath")
    )


def test_the_garbage_collector_takes_nothing_from_a_run(shop, tmp_path, monkeypatch):
    source = nix.stand_in().path
    shop.describe()
    first, second = states(shop.run("status"))
    gate = shop.switch("wait", first)
    with subprocess.Popen([*COMMAND, "build", "--json"], stdout=subprocess.PIPE) as process:
        try:
            until(lambda: first in shop.started or process.poll() is not None)
            live = subprocess.check_output(["nix-store", "--gc", "--print-live"], text=True).split()
        finally:
            gate.unlink()
        process.communicate()
    assert source.exists() and process.returncode == 0
    assert nix.evaluate(shop.project.flake(f"{second}.drvPath")) in live


def test_a_file_in_a_links_place_is_left_alone(shop):
    shop.describe(["baseline"]).project.write(f"result-{BASELINE}", "mine")
    assert rules(shop.run("build", status=1)) == ["file-unwritable"]
    assert (shop.project / f"result-{BASELINE}").read_text() == "mine"


@pytest.mark.parametrize("with_nom", [False, True])
def test_a_terminal_gets_a_bar_or_nix_output_monitor(shop, tmp_path, with_nom):
    if not with_nom and shutil.which("nom"):
        pytest.skip("nom is installed")
    if with_nom:
        (tmp_path / "nom").write_text(
            f'#!/bin/sh\necho "$@" > {tmp_path}/seen\ncat >> {tmp_path}/seen'
        )
        (tmp_path / "nom").chmod(0o755)
    shop.describe(["baseline"])
    ours, theirs = pty.openpty()
    variables = {**os.environ, "TERM": "xterm", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    with subprocess.Popen(
        [*COMMAND, "build"], stdout=subprocess.PIPE, stderr=theirs, env=variables
    ) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while data := os.read(ours, 4096):
                shown += data
        assert process.stdout.read().decode() == f"built    {BASELINE}\n1 built.\n"
    os.close(ours)
    assert (f"[1/1] Building {BASELINE}".encode() in shown) == with_nom
    assert (b"0/1" in shown.rpartition(b"Nix has")[2]) != with_nom
    if with_nom:
        assert (tmp_path / "seen").read_text().startswith('--json\n@nix {"action"')


def test_select_prints_a_command_that_installs_from_the_cache(shop, server, tmp_path, monkeypatch):
    secret, public = key_pair(tmp_path)
    shop.describe(["baseline"], cache={"url": server.url, "public_key": public})
    assert "install" not in shop.run("select", "--cpu", "avx2")["commands"]
    (built,) = shop.run("build", "--sign-key", str(secret))["packages"]
    command = shop.run("select", "--cpu", "avx2")["commands"]["install"]
    assert command in forage_gen("select --cpu avx2").stdout
    assert "install" not in shop.run("select", "--cpu", "avx2", "--offline")["commands"]

    monkeypatch.setenv(
        "NIX_REMOTE", f"local?real={tmp_path}/other/store&state={tmp_path}/other/var"
    )
    subprocess.run(f"{command} --profile {tmp_path}/profile", shell=True, check=True)
    assert (tmp_path / "other/store" / Path(built["path"]).name).is_dir()
    monkeypatch.setenv("PATH", "")
    found = shop.run("select", "--cpu", "avx2")
    assert (found["variant"], rules(found)) == (BASELINE, ["nix-missing"])
