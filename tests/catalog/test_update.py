"""`catalog update`, against an index of our own."""

import json
import os
import sys
from dataclasses import replace

import pytest

from catalog.index import Index
from forage_gen import Minor, load_catalog
from support.project import forage_gen

CATALOG = load_catalog()
TOLD = ("patches", "python_min", "python_max", "cuda_default", "cudnn_default", "torchvision")
NEW = ("cuda-toolkit[cublas]==13.2.1; platform_system == 'Linux'", "nvidia-cudnn-cu13==9.30.0.1")


@pytest.fixture(autouse=True)
def no_other_index(monkeypatch):
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("PIP_INDEX_URL", raising=False)


def update(index, options="", status=0):
    with index.running() as url:
        return forage_gen(f"catalog update --index-url {url} {options}", status)


@pytest.mark.slow
@pytest.mark.parametrize("serves", ["metadata", "ranges"])
def test_a_catalog_cut_off_at_2_9_recovers_the_later_rows(project, monkeypatch, serves):
    index = Index(serves)
    for row in CATALOG.torch.values():
        pythons = range(row.python_min.minor, row.python_max.minor + 1)
        runtime = f"nvidia-cuda-runtime-cu{row.cuda_default.major}=={row.cuda_default}.90"
        for patch, vision in zip(row.patches, row.torchvision, strict=True):
            index.add("torch", patch, pythons, runtime, f"nvidia-cudnn-cu12=={row.cudnn_default}")
            if patch != "2.16.0":
                wanted = f"torch{'>=' if patch == '2.15.0' else '=='}{patch}"
                index.add("torchvision", vision, pythons, wanted)
    cut = replace(CATALOG, torch={v: row for v, row in CATALOG.torch.items() if v <= Minor(2, 9)})
    monkeypatch.setattr("forage_gen.catalog.loading._bundled", lambda: cut)
    assert "+ torch 2.10" in update(index).stdout
    recovered = load_catalog("catalog.yaml").torch
    assert list(recovered) == list(CATALOG.torch)
    for version, row in recovered.items():
        assert [getattr(row, n) for n in TOLD] == [getattr(CATALOG.torch[version], n) for n in TOLD]
    newest = recovered[Minor(2, 16)]
    assert (newest.targets, newest.cuda_min, newest.torchaudio) == (frozenset(), None, ())


def test_new_releases_join_the_users_overlay(project):
    project.write("catalog.yaml", "# Ours.\ngpus:\n  Z1: {capability: sm90} # a sample\n")
    index = Index().add("torch", "2.17.0", [12, 16], *NEW)
    index.add("torch", "2.18.0", [12], yanked=True).add("torch", "2.19.0rc1", [12])
    index.add("tensorflow", "2.23.0", [11, 14], "nvidia-cudnn-cu12>=9.10,<10; extra == 'and-cuda'")
    index.add("onnxruntime-gpu", "1.33.0", [12], "nvidia-cuda-runtime~=13.0; extra == 'cuda'")
    before = project.snapshot()
    update(index, "--check", status=1)
    assert project.snapshot() == before
    changes = json.loads(update(index, "--json").stdout)["changes"]
    assert [change["key"] for change in changes] == ["2.17", "2.23", "1.33"]
    assert (changes[1]["new"]["cuda_major"], changes[2]["new"]["cuda_major"]) == (None, 13)
    assert "Z1: {capability: sm90} # a sample" in (project / "catalog.yaml").read_text()
    resolved = forage_gen("resolve torch --catalog catalog.yaml").stdout
    assert resolved.split()[1:6:2] == ["2.17.0", "3.16", "13.2"]
    assert "every release" in update(index).stdout


def test_what_the_index_cannot_tell_stays_unknown(project):
    result = update(Index("nothing").add("torch", "2.17.0", [12, 13], *NEW))
    assert "index-silent" in result.stderr
    assert load_catalog("catalog.yaml").torch[Minor(2, 17)].cuda_default is None


@pytest.mark.parametrize("setting", ["PIP_INDEX_URL", "PIP_CONFIG_FILE"])
def test_the_users_index_and_login_are_used(project, monkeypatch, setting):
    index = Index().add("torch", "2.17.0", [12], *NEW)
    with index.running() as url:
        url = url.replace("//", "//me:secret@")
        project.write("pip.conf", f"[global]\nindex-url = {url}\n")
        monkeypatch.setenv(setting, url if setting == "PIP_INDEX_URL" else "pip.conf")
        forage_gen("catalog update")
    assert set(index.logins) == {"Basic bWU6c2VjcmV0"}
    assert "secret" not in (project / "catalog.yaml").read_text()


def test_an_unreachable_index_takes_one_line_without_the_password(project):
    with Index().running() as url:
        pass
    error = forage_gen(f"catalog update --index-url {url.replace('//', '//me:secret@')}", 2).stderr
    assert error.count("\n") == 1
    assert "no connection" in error
    assert "secret" not in error
    assert project.snapshot() == {}


def test_versions_with_a_suffix_are_releases_and_name_their_binaries(project):
    index = Index()
    for suffix in ("cu132", "cu130", "cu990", "rocm7.14", "cpu"):
        index.add("torch", f"2.17.0+{suffix}", [12, 13], *NEW)
        index.add("torchvision", f"0.32.0+{suffix}", [12], f"torch==2.17.0+{suffix}")
    index.add("torch", "2.18.0.dev20270101+cu132", [12])
    assert "CUDA 99.0" in update(index).stderr
    row = list(load_catalog("catalog.yaml").torch.values())[-1]
    assert (row.patches, row.python_max) == (("2.17.0",), Minor(3, 13))
    assert (row.cuda_tested, row.rocm_binaries) == ((Minor(13, 0), Minor(13, 2)), ("7.14",))
    assert (row.torchvision, row.inferred, row.cuda_default) == (("0.32.0",), frozenset(), None)
    answer = forage_gen("what-if --catalog catalog.yaml --torch 2.17.0+cu132 --json").stdout
    assert json.loads(answer)["availability"] == "binary"
    assert "every release" in update(index).stdout


def test_the_wheel_without_a_suffix_gives_the_default(project):
    index = Index().add("torch", "2.17.0", [12], *NEW)
    index.add("torch", "2.17.0+cu126", [13], "nvidia-cuda-runtime-cu12==12.6.77")
    update(index.add("torch", "2.16.1+cu130", [12]))
    torch = load_catalog("catalog.yaml").torch
    assert torch[Minor(2, 17)].cuda_default == Minor(13, 2)
    assert torch[Minor(2, 17)].cuda_tested == (Minor(12, 6),)
    known = {Minor(13, 0), *CATALOG.torch[Minor(2, 16)].cuda_tested}
    assert set(torch[Minor(2, 16)].cuda_tested) == known


def test_a_403_for_an_absent_project_or_metadata_is_no_failure(project):
    index = Index().add("torch", "2.17.0", [12], *NEW)
    index.absent, index.failures = 403, {".metadata": [403]}
    assert "tensorflow: the index lacks it, or wants another login" in update(index).stderr
    assert Minor(2, 17) in load_catalog("catalog.yaml").torch


def test_a_403_for_everything_points_at_the_login(project):
    index = Index()
    index.absent = 403
    assert "another login" in update(index, status=2).stderr
    assert project.snapshot() == {}


@pytest.mark.parametrize(
    ("serves", "path"), [("metadata", "/torch/"), ("metadata", ".metadata"), ("ranges", ".whl")]
)
def test_a_busy_index_is_asked_again_three_times(project, monkeypatch, serves, path):
    monkeypatch.setattr("urllib3.Retry.sleep", lambda *_: None)
    index = Index(serves).add("torch", "2.17.0", [12], *NEW)
    index.failures = {path: [503] * 4}
    assert "HTTP status 503" in update(index, status=2).stderr
    assert project.snapshot() == {}
    index.failures = {path: [503, 429, 502]}
    update(index)
    assert load_catalog("catalog.yaml").torch[Minor(2, 17)].cuda_default == Minor(13, 2)


def test_without_pypi_simple_it_says_what_to_install(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypi_simple", None)
    assert "no pypi-simple: this needs that library" in update(Index(), status=2).stderr
