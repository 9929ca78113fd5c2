"""`pin add`, `pin update` and `pin list`, with real Nix on a Git repository of the stand-in."""

import json

import pytest
import yaml

from forage_gen.catalog import load_catalog
from forage_gen.project.nix.run import run_nix
from support import nix
from support.project import SM120, matrix

CPU = "pytorch-python313-cpu-baseline"
SMALL = {"cuda_sets": ["12.8", "13.0"], "removed_cuda_sets": ["12.4"], "pythons": ["3.13"]}
TEXT = """\
# Our builds.
matrix:  # the axes
  python: 3.13
  gpu_arch: sm120
  cpu_isa: avx512
  cuda: [12.8]
"""


def pins(project):
    return yaml.safe_load((project / "matrix.yaml").read_bytes())["pins"]


def listed(project):
    return {p["name"]: p for p in json.loads(project.run("pin", "list", "--json").stdout)["pins"]}


@pytest.mark.slow
def test_add_measures_what_really_evaluates(project, repository):
    rev = repository.commit(cuda_reports={"12.6": "12.9"})
    result = project.describe(TEXT).run("pin", "add", "mine", str(repository.path))
    pin = pins(project)["mine"]
    assert (pin["rev"], pin["torch"], pin["measured"]) == (rev, "2.9.1", True)
    assert pin["cuda"] == ["12.8", "12.9"]
    assert pin["rocm"] == ["6.4"] and "gfx942" in pin["gfx"] and "gfx1010" not in pin["gfx"]
    assert pin["python"] == ["3.11", "3.12", "3.13", "3.14"]
    assert (pin["follows"], pin["url"]) == (repository.url, f"{repository.url}?ref=main")
    assert (project / "matrix.yaml").read_text().startswith(TEXT)
    assert "CUDA 12.6: that set holds CUDA 12.9" in result.stdout
    assert "CUDA 13.0: Package" in result.stdout and "marked as broken" in result.stdout
    assert "CUDA 12.5: nixpkgs has removed it" in result.stdout
    assert "`nixpkgs: mine`" in result.stderr and "[pin-local]" in result.stderr


@pytest.mark.slow
def test_a_git_pin_evaluates_and_builds_with_and_without_flakes(project, repository):
    # Not a copy of anything in the store, so Nix must really fetch it.
    (repository.path / "only-here").write_text(str(repository.path))
    repository.commit(**SMALL)
    project.describe(matrix=matrix(gpu_arch="cpu", cpu_isa="baseline"))
    project.run("pin", "add", "mine", repository.url, "--use")
    repository.commit("nixos-unstable", **SMALL)
    project.render().run("check", "--nix")
    before = project.snapshot()

    plain = nix.add_source(project.root).call(f"nix/variants/{CPU}.nix")
    flake = project.flake(f"packages.x86_64-linux.{CPU}")
    assert nix.evaluate(plain.attr("version")) == "2.9.1"
    assert nix.evaluate(plain.attr("drvPath")) == nix.evaluate(f"{flake}.drvPath")
    assert project.snapshot() == before, "Nix found flake.lock out of date"
    assert nix.build(flake).library("cpu").is_file()


@pytest.mark.slow
def test_a_nixpkgs_newer_than_the_catalog(project, repository):
    repository.commit(
        "nixos-unstable",
        torch_version="2.99.1",
        cuda_sets=["14.1"],
        default_cuda="14.1",
        pythons=["3.25"],
        default_python="3.25",
    )
    project.describe(nixpkgs="next", matrix=matrix(python="3.25", cuda="14.1"))
    project.run("check", status=2)
    project.run("pin", "add", "next", repository.url)
    (variant,) = project.render().variants().values()
    assert (variant["torch"], variant["cuda"], variant["python"]) == ("2.99", "14.1", "3.25")
    project.run("check", "--nix")


@pytest.mark.slow
def test_measured_facts_win_over_the_catalog(project, repository):
    repository.commit(**SMALL, torch_accepts_cuda13=True)
    project.describe(matrix=matrix(cuda="13.0"))
    assert "torch-broken-on-toolkit" in project.rules(status=1)
    project.run("pin", "add", "nixos-25.11", repository.url)
    assert not [rule for rule in project.rules() if rule.startswith("torch-")]


@pytest.mark.slow
def test_update_keeps_comments_encoding_and_overlays(project, repository):
    old = repository.commit(**SMALL)
    project.write("no 3.12.nix", '_: _: { python312 = throw "not ours"; }').describe(TEXT)
    project.run("pin", "add", "mine", repository.url, "--use", "--overlay", "no 3.12.nix")
    file = project / "matrix.yaml"
    text = file.read_text().replace(old, f"{old}  # für Ada").replace("\n", "\r\n")
    file.write_bytes(text.encode("utf-16"))

    before = project.snapshot()
    assert "stays at" in project.run("pin", "update").stdout
    new = repository.commit(
        "nixos-26.05", **{**SMALL, "pythons": ["3.12", "3.13"]}, default_cuda="12.8"
    )
    assert "2.9.1 -> 2.11.0" in project.run("pin", "update", "--dry-run").stdout
    assert project.snapshot() == before

    (moved,) = json.loads(project.run("pin", "update", "--json").stdout)["pins"]
    assert (moved["previous"]["rev"], moved["rev"], moved["changed"]) == (old, new, True)
    pin = pins(project)["mine"]
    assert (pin["cuda"], pin["python"]) == (["12.8", "13.0"], ["3.13"])
    assert pin["overlays"] == ["no 3.12.nix"]
    after = file.read_bytes().decode("utf-16")
    assert f"{new}  # für Ada\r\n" in after and after.startswith(TEXT.replace("\n", "\r\n"))
    assert after.count("\r\n") == after.count("\n") == text.count("\n")


@pytest.mark.slow
def test_update_to_another_branch_tells_what_is_lost(project, repository):
    repository.commit(**{**SMALL, "cuda_sets": ["12.8", "12.9"]})
    repository.git("branch", "old")
    repository.commit(**SMALL)
    project.describe(
        matrix=matrix(gpu_arch=["sm120", "sm90"], cuda="12.9"),
        include=[{"cuda": "12.8"}],
    )
    project.run("pin", "add", "mine", f"{repository.url}?ref=old", "--use")
    assert "stays at" in project.run("pin", "update", "mine").stdout
    result = project.run("pin", "update", "mine", "--to", f"{repository.url}?ref=main", "--json")
    assert pins(project)["mine"]["follows"].endswith("?ref=main")
    rules = {(p["rule"], p["severity"]) for p in json.loads(result.stdout)["problems"]}
    assert ("toolkit-not-in-pin", "warning") in rules


@pytest.mark.slow
def test_update_names_the_variants_that_become_impossible(project, repository):
    both = {
        **SMALL,
        "cuda_sets": ["12.8", "12.9"],
        "default_cuda": "12.8",
        "default_python": "3.13",
    }
    repository.commit("nixos-unstable", **both)
    project.describe(matrix=matrix(cuda=["12.8", "12.9"]))
    project.run("pin", "add", "mine", repository.url, "--use")
    project.describe(
        (project / "matrix.yaml").read_text()
        + "include: {gpu_arch: sm90, cuda: 12.9, nixpkgs: nixos-26.05}"
    )
    repository.commit("nixos-unstable", **{**both, "cuda_sets": ["12.8"]})
    stderr = project.run("pin", "update").stderr
    assert f"no longer builds {SM120.replace('12_8', '12_9')}:" in stderr


@pytest.mark.slow
def test_update_fills_in_an_entry_that_only_follows(project, repository):
    rev = repository.commit(**SMALL)
    project.describe(TEXT + f"nixpkgs: mine\npins: {{mine: {{follows: '{repository.url}'}}}}\n")
    project.run("pin", "update")
    assert listed(project)["mine"]["rev"] == rev
    assert listed(project)["mine"]["builds"] == 1


@pytest.mark.slow
def test_an_entry_that_others_repeat_is_not_edited(project, repository):
    repository.commit(**SMALL)
    project.describe(TEXT + f"pins:\n  a: &a {{follows: '{repository.url}'}}\n  b: *a\n")
    before = project.snapshot()
    stderr = project.run("pin", "update", "a", status=1).stderr
    assert "[pin-not-written]" in stderr and "nar_hash: " in stderr
    assert project.snapshot() == before


@pytest.mark.parametrize(("age", "moves"), [(-1000, True), (1000, False)])
def test_a_catalog_pin_moves_by_update_alone_and_never_back(project, monkeypatch, age, moves):
    monkeypatch.setenv("PATH", "")
    shipped = load_catalog().pins["nixos-25.11"]
    lock = project.describe(TEXT).render() / "forage.lock"
    text = lock.read_text().replace(shipped.rev, "a" * 40)
    lock.write_text(text.replace(str(shipped.last_modified), str(shipped.last_modified + age)))
    recipe = project.render() / f"nix/variants/{SM120}.nix"
    assert "a" * 40 in recipe.read_text()
    assert listed(project)["nixos-25.11"]["catalog_rev"] == (shipped.rev if moves else None)

    project.run("pin", "update")
    project.render()
    assert (shipped.rev in recipe.read_text()) == moves
    assert (project / "matrix.yaml").read_text() == TEXT


def test_list_shows_where_each_pin_stands(project):
    own = {
        "rev": "b" * 40,
        "nar_hash": f"sha256-{'A' * 43}=",
        "torch": "2.8",
        "cuda": [],
        "python": 3.13,
    }
    project.describe(matrix=matrix(), pins={"own": own}).render()
    found = listed(project)
    assert [(p["origin"], p["builds"]) for p in found.values()][:3] == [
        ("matrix", 0),
        ("lock", 1),
        ("catalog", 0),
    ]
    assert "own: under `pins`, not measured" in project.run("pin", "list").stdout
    assert "It has no `follows`" in project.run("pin", "update", "own").stdout


@pytest.mark.slow
def test_update_measures_the_rocm_of_a_pin_that_was_stored_without_it(project, repository):
    repository.commit(**SMALL)
    project.describe(TEXT).run("pin", "add", "mine", repository.url)
    measured = pins(project)["mine"]
    older = {key: value for key, value in measured.items() if key not in ("rocm", "gfx")}
    project.describe(matrix=matrix(), pins={"mine": older}).run("pin", "update")
    assert pins(project)["mine"] == measured


@pytest.mark.slow
def test_add_takes_the_hash_from_prefetch_where_nix_gives_none(project, repository, monkeypatch):
    def determinate(arguments):
        run = run_nix(["--option", "flake-registry", str(project / "registry.json"), *arguments])
        if "metadata" not in arguments:
            return run
        answer = json.loads(run.stdout)
        hashes.append(answer["locked"].pop("narHash"))
        return run._replace(stdout=json.dumps(answer))

    hashes = []
    project.write("registry.json", '{"version": 2, "flakes": []}')
    monkeypatch.setattr("forage_gen.project.nix.pins.run_nix", determinate)
    repository.commit(**SMALL)
    project.describe(TEXT).run("pin", "add", "mine", repository.url)
    assert [pins(project)["mine"]["nar_hash"]] == hashes
