"""`cache` in the matrix, and `status`."""

import json
import socket

import pytest

from building.workshop import AVX2, BASELINE, key_pair, on_loopback, rules, serving, states
from forage_gen.matrix.caches import Cache, cache_at
from forage_gen.project.building import caches
from forage_gen.project.building.caches import ask_caches, cache_to_fill, with_options
from forage_gen.project.lock import load_plan
from forage_gen.project.nix import store
from support import nix
from support.project import forage_gen, matrix

KEY = "ours-1:" + "A" * 43 + "="
SECRET = "hunter2"
THERE, ABSENT = (f"/nix/store/{letter * 32}-torch" for letter in "ab")


def read(project, cache):
    return load_plan(project.describe(matrix=matrix(), cache=cache).root).spec.caches


def test_the_forms_of_a_cache(project):
    assert read(project, " HTTPS://a.example/ ") == (
        Cache("https://a.example", None, "https://a.example"),
    )
    found = read(
        project,
        [
            "https://cache.nixos-cuda.org",
            {"url": "https://a.example", "public_key": KEY, "push": False},
            {"url": "https://b.example", "push": "ssh://nix@b.example"},
            "file:///srv/cache?secret-key=/etc/key&priority=9",
        ],
    )
    assert [cache.url for cache in found[2:]] == [
        "https://b.example",
        "file:///srv/cache?priority=9",
    ]
    assert cache_to_fill(found).push == "ssh://nix@b.example"
    assert cache_to_fill(found[:2]) is None
    assert with_options(found[:2], ["https://a.example/"]) == (found[1], found[0])


@pytest.mark.parametrize(
    "url",
    [
        f"https://me:{SECRET}@a.example",
        f"https://{SECRET}@a.example",
        f"https://me:x/{SECRET}@a.example",
        f"https://me:x?{SECRET}@a.example",
        f"me:{SECRET}@a.example",
        f"ssh://me:{SECRET}@a.example",
        f"https://a.example?token={SECRET}",
        f"https://a.example?{SECRET}",
        f"https://a.example/#{SECRET}",
        f"https://a.example:{SECRET}",
        f"s3://bucket?endpoint=me:{SECRET}@a.example",
        f"file:///srv/cache?secret-key=ours-1:{SECRET}",
        f"file://{SECRET}",
    ],
)
def test_a_url_with_a_secret_is_refused_and_never_repeated(project, url):
    results = []
    for cache in (url, [[url]], {url: None}, {"url": "https://a.example", "push": url}):
        project.describe(matrix=matrix(), cache=cache)
        results += [project.run("render", status=2), project.run("check", "--json", status=2)]
    project.describe(matrix=matrix())
    for command in ("status", "build --json", "ci github --workflow"):
        results.append(forage_gen(f"{command} '--cache={url}'", 2))
    for result in results:
        assert "cache`" in result.output and SECRET not in result.output
    assert list(project.snapshot()) == ["matrix.yaml"]


@pytest.mark.parametrize(
    ("key", "said"), [(f"k:{'s' * 86}==", "a secret key"), ("s" * 44, "a name")]
)
def test_a_public_key_that_is_none(project, key, said):
    project.describe(matrix=matrix(), cache={"url": "https://a.example", "public_key": key})
    (problem,) = project.problems(status=2)
    assert said in problem["constraint"] and "sss" not in json.dumps(problem)


@pytest.mark.slow
def test_caches_go_into_the_flake_and_change_no_derivation(project):
    project.describe(matrix=matrix()).render()
    before = project.snapshot()
    assert "nixConfig" not in (project / "flake.nix").read_text()
    listed = [{"url": "https://a.example", "public_key": KEY}, "file:///c?secret-key=/etc/key"]
    project.describe(matrix=matrix(), cache=listed).render()
    assert nix.evaluate(nix.Expr((project / "flake.nix").read_text()).attr("nixConfig")) == {
        "extra-substituters": ["https://a.example", "file:///c"],
        "extra-trusted-public-keys": [KEY],
    }
    after = project.snapshot()
    changed = {path for path in after if after[path][0] != before[path][0]}
    assert changed == {"matrix.yaml", "flake.nix", "forage.lock"}


@pytest.fixture
def served(tmp_path, monkeypatch):
    on_loopback(monkeypatch)
    with serving(tmp_path / "served") as server:
        (server.folder / f"{'a' * 32}.narinfo").write_text(f"StorePath: {THERE}\nURL: nar/a\n")
        yield server


def asked(url, **config):
    found = ask_caches([Cache(url)], [THERE, ABSENT], config)
    return [problem.constraint for problem in found.problems] or list(found.places)


def test_a_cache_over_http_or_in_a_folder(served, tmp_path):
    assert asked(served.url) == asked(f"file://{served.folder}?priority=1") == [THERE]
    served.forced = lambda method, path: path.startswith("/b") and (403, b"")
    assert asked(served.url) == [THERE]
    assert asked(f"file://{tmp_path}") == []
    assert "No such file" in asked(f"file://{tmp_path}/unmounted")[0]
    assert not (tmp_path / "unmounted").exists()


@pytest.mark.parametrize(
    ("only", "answer", "reason"),
    [
        ("", (403, b""), "status 403"),
        ("", (404, b""), "status 404"),
        ("", (200, b"<html>Sign in</html>"), "not that of a Nix cache"),
        (".narinfo", (200, b"<html>Welcome</html>"), "not that of a Nix cache"),
        (".narinfo", (503, b""), "status 503"),
        (".narinfo", (401, b""), "status 401"),
    ],
)
def test_a_doubtful_answer_is_no_answer(served, only, answer, reason):
    served.forced = lambda method, path: path.endswith(only) and answer
    (said,) = asked(served.url)
    assert reason in said


def test_a_cache_that_is_silent_or_gone(monkeypatch):
    on_loopback(monkeypatch)
    monkeypatch.setattr(caches, "TIMEOUT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        assert asked(url) == ["no connection can be made"]
        silent.listen()
        assert asked(url) == ["it does not answer in 0.2 seconds"]


def test_the_login_comes_from_nixs_netrc(served, tmp_path):
    served.login = f":{SECRET}"
    assert asked(served.url) == ["it answers with HTTP status 401"]
    (tmp_path / "netrc").write_text(f"machine 127.0.0.1 password {SECRET}\n")
    assert asked(served.url, **{"netrc-file": str(tmp_path / "netrc")}) == [THERE]


@pytest.mark.slow
def test_status_builds_and_writes_nothing(shop, server, monkeypatch):
    project = shop.describe().project
    found = shop.run("status")
    assert (states(found), rules(found)) == ({AVX2: "missing", BASELINE: "missing"}, [])
    path = {package["name"]: package["path"] for package in found["packages"]}[AVX2]
    (server.folder / f"{path.rpartition('/')[2][:32]}.narinfo").write_text(f"StorePath: {path}\n")
    before = project.snapshot()
    assert sorted(forage_gen(f"status --cache {server.url}").stdout.splitlines()[:2]) == [
        f"cached   {AVX2}  (in {server.url})",
        f"missing  {BASELINE}",
    ]
    assert {method for method, _ in server.requests} == {"GET"}
    assert (project.snapshot(), shop.started) == (before, [])

    shop.describe(cache=[f"{server.url}/gone", server.url])
    found = shop.run("status")
    assert states(found) == {AVX2: "cached", BASELINE: "unknown"}
    assert rules(found) == ["cache-unreachable"]


@pytest.mark.slow
def test_another_store_is_asked_through_nix(with_nix):
    """For `localhost` Nix starts no ssh, so the remote store is the tests' own."""
    source = str(nix.stand_in().path)
    absent = f"{source.rpartition('/')[0]}/{'b' * 32}-torch"
    found = ask_caches([Cache("ssh://localhost")], [source, absent], {})
    assert (list(found.places), found.problems) == ([source], ())
    found = ask_caches([Cache("ssh://localhost?remote-program=false")], [source], {})
    assert [problem.rule for problem in found.problems] == ["cache-unreachable"]


@pytest.mark.slow
def test_what_goes_to_another_store_is_signed_first(with_nix, tmp_path):
    path = store.add_text("note", str(tmp_path))
    uploader = caches.Uploader(cache_at("ssh://localhost"), {}, key_pair(tmp_path)[0])
    assert uploader.upload([path]) is None
    assert "test-1:" in nix.run("path-info", "--sigs", path).stdout


@pytest.mark.slow
def test_cachix_is_filled_by_its_own_program(tmp_path, monkeypatch):
    uploader = caches.Uploader(
        Cache("https://acme.cachix.org", None, "https://acme.cachix.org"), {}
    )
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "no `cachix`" in uploader.upload([THERE])
    (tmp_path / "cachix").write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/seen\n')
    (tmp_path / "cachix").chmod(0o755)
    assert uploader.upload([THERE]) is None
    assert (tmp_path / "seen").read_text() == f"push acme {THERE}\n"
