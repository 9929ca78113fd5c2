"""Versions of the catalog, in SQLite and in a real PostgreSQL."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sql

from forage_gen import ForageError, load_catalog
from forage_gen.catalog.store import Store
from support.project import forage_gen, matrix

FIRST = "# Reviewed.\ngpus:\n  Z1: {capability: sm90}\n"
SECOND = "  Z2: {capability: sm89}\n"


def log():
    versions = json.loads(forage_gen("catalog log --json").stdout)["versions"]
    return [(entry["version"], entry["archived"], entry["message"]) for entry in versions]


def append(file, text):
    Path(file).write_text(Path(file).read_text() + text)


@pytest.fixture
def pushed(project, store_url):
    project.write("catalog.yaml", FIRST)
    forage_gen("catalog push -m one")
    return project


def test_push_log_diff_and_pull(pushed, monkeypatch):
    append("catalog.yaml", SECOND)
    assert forage_gen("catalog diff").stdout.startswith("+ gpus Z2")
    forage_gen("catalog push -m two")
    assert "Nothing to push" in forage_gen("catalog push").stdout
    assert log() == [(2, False, "two"), (1, True, "one")]
    assert forage_gen("catalog diff 2 1").stdout.startswith("- gpus Z2")
    forage_gen("catalog pull 1 --catalog old.yaml")
    assert "# Reviewed." in (pushed / "old.yaml").read_text()
    monkeypatch.delenv("FORAGE_CATALOG_STORE")
    pushed.describe(catalog="old.yaml", matrix=matrix(gpu_arch="Z1")).render()
    assert pushed.describe(catalog="old.yaml", matrix=matrix(gpu_arch="Z2")).rules(2)


def test_a_stale_push_is_refused(pushed):
    forage_gen("catalog pull --catalog theirs.yaml")
    append("theirs.yaml", SECOND)
    forage_gen("catalog push --catalog theirs.yaml")
    append("catalog.yaml", "  Z3: {capability: sm80}\n")
    assert "store-stale" in forage_gen("catalog push", 1).stderr
    assert "file-edited" in forage_gen("catalog pull", 1).stderr
    assert "Z3" in (pushed / "catalog.yaml").read_text()
    assert len(log()) == 2
    assert "store-stale" in forage_gen("catalog push --base 1", 1).stderr
    assert "Merged 1 row of version 2" in forage_gen("catalog push --base 2").stdout
    assert len(log()) == 3
    forage_gen("catalog pull --catalog theirs.yaml")
    assert (pushed / "theirs.yaml").read_text() == (pushed / "catalog.yaml").read_text()
    assert [gpu.name for gpu in load_catalog("theirs.yaml").gpus[-3:]] == ["Z1", "Z2", "Z3"]


def test_an_invalid_overlay_or_version_changes_nothing(pushed):
    append("catalog.yaml", "  Z2: {capability: sm150}\n")
    assert "catalog.yaml:6:" in forage_gen("catalog push", 2).stderr
    assert "newest is 1" in forage_gen("catalog pull 7", 1).stderr
    assert log() == [(1, False, "one")]


@pytest.mark.parametrize("verb", ["DELETE FROM {}", "UPDATE {} SET overlay = ''"])
def test_the_database_itself_keeps_versions_immutable(pushed, store_url, verb):
    url = store_url.replace("postgresql:", "postgresql+psycopg:")
    engine = sql.create_engine(url if "://" in url else f"sqlite:///{url}", poolclass=sql.NullPool)
    with pytest.raises(sql.exc.DBAPIError, match="immutable"), engine.begin() as connection:
        connection.exec_driver_sql(verb.format("forage_catalog_versions"))


@pytest.mark.slow
def test_twenty_writers_lose_no_version(store_url):
    def write(number):
        store = Store(store_url, load_catalog())
        store.create()
        while True:
            parent, text = store.text()
            text += "gpus:\n" * (not parent) + f"  Z{number}: {{capability: sm90}}\n"
            try:
                return store.push(text, parent, "writer", "").version
            except ForageError as refusal:
                assert refusal.problems[0].rule == "store-stale"

    with ThreadPoolExecutor(20) as pool:
        assert sorted(pool.map(write, range(20))) == list(range(1, 21))
    store = Store(store_url, load_catalog())
    sizes = [len(store.overlay(*store.text(n)).entries["gpus"]) for n in range(1, 21)]
    assert sizes == list(range(1, 21))


def test_a_store_of_format_1_opens(project):
    with closing(sqlite3.connect("old.db")) as database:
        database.executescript(Path(__file__).with_name("store-1.sql").read_text())
    forage_gen("catalog pull --store old.db")
    assert load_catalog("catalog.yaml").gpus[-1].name == "Z1"


@pytest.mark.parametrize(
    "url",
    ["postgresql://me:secret@/db?host={0}", "postgresql://me:se@cret@/db?host={0}", "{0}/no.db"],
)
def test_an_unreachable_store_is_told_without_the_password(project, url):
    error = forage_gen(f"catalog log --store {url.format(project.root)}", 2).stderr
    assert error.count("error") == 1
    assert "cret" not in error


@pytest.mark.parametrize(("command", "extra"), [("log", "store"), ("serve", "server")])
def test_a_missing_extra_gives_the_install_command(monkeypatch, command, extra):
    monkeypatch.setattr("forage_gen.cli.catalog.common.find_spec", lambda name: None)
    assert f"[{extra}]'" in forage_gen(f"catalog {command}", 2).stderr
