"""What `build` finds out before it builds anything."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from building.workshop import AVX2, BASELINE, configure, key_pair, rules, states, until
from changes.helpers import commit, git
from forage_gen.project.building import builder
from forage_gen.project.building.builder import Builders, Remote, memory_mib, remotes
from forage_gen.project.building.schedule import shared_derivations
from support import nix
from support.project import forage_gen, matrix, pin_of

slow = pytest.mark.slow
GB = 1 << 30


@pytest.fixture
def old_cpu(monkeypatch):
    monkeypatch.setattr(builder, "cpu_features", lambda catalog: frozenset(["sse2"]))


@slow
def test_a_cpu_level_that_this_machine_lacks(shop, old_cpu):
    (problem,) = shop.describe().run("build", status=1)["problems"]
    assert (problem["rule"], shop.started) == ("builder-cpu-too-low", [])
    assert AVX2 in problem["detected"] and "fma" in problem["constraint"]
    _, *command = shlex.split(problem["suggestion"].split("`")[-2])
    assert states(shop.run(*command, "--dry-run")) == {BASELINE: "missing"}

    assert rules(shop.run("build", "--shared-only")) == []
    assert shop.started == ["library"]


@slow
def test_remote_builders_are_respected(shop, old_cpu, monkeypatch, tmp_path):
    monkeypatch.setattr(builder, "memory_mib", lambda: 100)
    machines = tmp_path / "machines"
    machines.write_text("ssh://big.invalid x86_64-linux - 2 1 big-parallel,v3 # the rack\n")
    configure(monkeypatch, builders=f"@{machines}")
    doubted = shop.describe(["avx2"]).run("build", "--dry-run")
    assert (doubted["verdict"], rules(doubted)) == ("warn", ["builder-cpu-too-low"])
    shop.describe(["avx2"], {"system_features": "v3"})
    assert rules(shop.run("build", "--dry-run")) == []
    assert "Remote builders take 1 package." in forage_gen("build --dry-run").stdout
    shop.describe(["avx2"], {"system_features": "v4"})
    assert "builder-absent" in rules(shop.run("build", "--dry-run", status=1))


@slow
def test_other_systems_are_skipped_unless_they_are_named(shop):
    axes = matrix(gpu_arch=["cpu", "mps"], cpu_isa="baseline", cuda=None)
    shop.project.describe(matrix=axes, **pin_of(nix.stand_in())).render()
    found = shop.run("build", "--dry-run")
    assert states(found)["pytorch-python313-darwin-mps"] == "skipped"
    assert (found["verdict"], rules(found)) == ("warn", ["builder-absent"])
    assert rules(shop.run("build", "*-mps", status=1)) == ["builder-absent"]


@slow
def test_memory_and_disk(shop, monkeypatch):
    def with_room(gigabytes, status):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=gigabytes * GB))
        return rules(shop.run("build", "--dry-run", status=status))

    shop.describe()
    assert with_room(1.9, 1) == with_room(20.9, 0) == ["builder-disk-low"]
    monkeypatch.setattr(builder, "memory_mib", lambda: 2048)
    assert with_room(21, 0) == []
    monkeypatch.setattr(builder, "memory_mib", lambda: 2047)
    assert with_room(21, 0) == ["builder-memory-low"]


@slow
def test_stale_recipes_and_untracked_files(shop):
    project = shop.describe().project
    project.write("matrix.yaml", (project / "matrix.yaml").read_text() + "naming: short\n")
    assert rules(shop.run("build", status=1)) == ["recipes-stale"]

    shop.describe()
    project.write(".gitignore", "switched.nix\n")
    git(project.root, "init")
    (problem,) = shop.run("build", status=1)["problems"]
    assert problem["rule"] == "files-untracked"
    subprocess.run(problem["suggestion"].split("`")[1], shell=True, check=True)
    assert rules(shop.run("build", "--dry-run")) == []
    commit(project.root)
    assert shop.started == []


@slow
def test_nothing_is_built_unless_all_evaluates(shop):
    shop.project.write("broken.nix", "torch: torch.absent")
    shop.describe(overrides=[{"match": {"cpu_isa": "avx2"}, "build": {"extend": "broken.nix"}}])
    found = shop.run("build", status=1)
    assert states(found) == {AVX2: "failed", BASELINE: "missing"}
    assert (rules(found), shop.started) == (["nix-evaluation"], [])
    assert states(shop.run("status", status=1)) == {AVX2: "unknown", BASELINE: "missing"}


@slow
def test_names_and_patterns(shop):
    shop.describe()
    assert states(shop.run("build", "--dry-run", f".#{AVX2}")) == {AVX2: "missing"}
    assert states(shop.run("build", "--dry-run", "*line")) == {BASELINE: "missing"}
    found = shop.run("build", AVX2[:-1], "matrix.yaml", status=2)
    assert rules(found) == ["package-name-unknown"] * 2
    assert [
        AVX2 in p["suggestion"] or "--matrix" in p["suggestion"] for p in found["problems"]
    ] == [True] * 2


@slow
def test_the_signing_key(shop, tmp_path):
    (cache := tmp_path / "cache").mkdir()
    (secret, public), (other, _) = key_pair(tmp_path), key_pair(tmp_path, "other")
    shop.describe(cache={"url": f"file://{cache}", "public_key": public})
    assert rules(shop.run("build", "--dry-run")) == ["cache-unsigned"]
    assert rules(shop.run("build", "--dry-run", f"--sign-key={secret}")) == []
    for wrong in (other, secret.with_suffix(".public")):
        found = shop.run("build", f"--sign-key={wrong}", status=1)
        assert rules(found) == ["cache-key-wrong"]
        assert other.read_text().partition(":")[2][:20] not in str(found)
    assert (shop.started, list(cache.glob("*.narinfo"))) == ([], [])


@slow
def test_a_daemon_that_does_not_trust_the_user(shop, server, tmp_path, monkeypatch):
    shop.describe(["baseline"], cache=server.url)
    (package,) = shop.run("status")["packages"]
    socket = Path(os.environ["NIX_STATE_DIR"], "daemon-socket/socket")
    socket.parent.mkdir(exist_ok=True)
    variables = {**os.environ, **nix.environment(trusted_users="nobody")}
    with subprocess.Popen(["nix", "daemon"], env=variables, stderr=subprocess.DEVNULL) as daemon:
        try:
            until(socket.exists)
            monkeypatch.setenv("NIX_REMOTE", "daemon")
            narinfo = server.folder / f"{Path(package['path']).name[:32]}.narinfo"
            narinfo.write_text(f"StorePath: {package['path']}\n")
            assert rules(shop.run("build", status=1)) == ["cache-ignored"]
            narinfo.unlink()
            found = shop.run("build")
        finally:
            daemon.terminate()
    assert (states(found), rules(found)) == ({BASELINE: "built"}, ["cache-ignored"])
    assert package["path"] in narinfo.read_text()


@pytest.mark.parametrize(
    ("cores", "max_jobs", "memory_gb", "fitted"),
    [
        (16, 8, 32, (8, 1)),
        (4, 8, 64, (4, 4)),
        (4, 2, 64, (4, 2)),
        (8, 1, 3, (1, 1)),
        (8, 0, 64, (8, 0)),
    ],
)
def test_cores_and_jobs_fit_the_memory(cores, max_jobs, memory_gb, fitted):
    machine = SimpleNamespace(cores=cores, max_jobs=max_jobs, memory_mib=memory_gb * 1024)
    assert Builders.fitted(machine, 4096) == fitted


@pytest.mark.parametrize(
    ("groups", "limit"),
    [
        ("0::/a/b", "a/memory.max"),
        ("0::/", "memory.high"),
        ("3:cpu:/\n2:memory:/a", "memory/a/memory.limit_in_bytes"),
    ],
)
def test_a_cgroups_limit_counts(project, groups, limit):
    project.write("proc/self/cgroup", groups).write("sys/fs/cgroup/a/b/memory.max", "max\n")
    assert memory_mib(project.root) > 100
    assert memory_mib(project.write(f"sys/fs/cgroup/{limit}", f"{100 << 20}\n").root) == 100


def test_nixs_list_of_builders(tmp_path):
    (file := tmp_path / "machines").write_text("# none\nb x,y key 1 1 kvm big\n")
    assert list(remotes(f"a ; @{file} ; @{tmp_path}/absent", "own")) == [
        Remote({"own"}, set(), set()),
        Remote({"x", "y"}, {"kvm"}, {"big"}),
    ]
    remote = Remote({"x"}, {"kvm"}, {"big"})
    features = [set(), {"big"}, {"big", "kvm"}, {"big", "gpu"}]
    taken = [remote.takes(SimpleNamespace(system="x", features=each)) for each in features]
    assert taken == [False, True, True, False]


def test_only_what_two_variants_need_is_shared():
    def item(drv, variant):
        package = SimpleNamespace(record={"name": drv}, variant=SimpleNamespace(name=variant))
        return SimpleNamespace(drv=drv, check_drv=None, package=package)

    graph = {"a": {"magma", "own"}, "b": {"magma"}, "magma": {"nvcc"}, "vision": {"a", "own"}}
    graph |= {"nvcc": set(), "own": set()}
    work = [item("a", "a"), item("vision", "a"), item("b", "b")]
    assert shared_derivations(graph, work) == {"magma", "nvcc"}
