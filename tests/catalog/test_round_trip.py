"""Facts come back the same from `catalog show`, an overlay, the store and the server."""

import json
import re
from dataclasses import replace

import pytest
from fastapi.testclient import TestClient

from forage_gen import InputError, load_catalog
from forage_gen.catalog.overlay import plain_rows, public_name, rows_of
from forage_gen.catalog.overlay_file import overlay_text
from forage_gen.catalog.overlay_reader import overlay_document, read_overlay
from forage_gen.catalog.schema import tables
from forage_gen.catalog.server import make_app
from forage_gen.catalog.store import Store
from support.project import REPOSITORY, forage_gen

CATALOG = load_catalog()
OPEN = [name for name in tables() if name != "blas"]
TOKEN = {"Authorization": "Bearer right"}


def read(text, base=CATALOG):
    return read_overlay(overlay_document("overlay", text), base)


@pytest.mark.parametrize("name", OPEN)
def test_what_show_prints_is_an_overlay_with_the_whole_table(project, name):
    table, without = tables()[name], replace(CATALOG, **{name: {}})
    overlay = read(forage_gen(f"catalog show {name}").stdout, without)
    assert rows_of(overlay.over(without), table) == dict(rows_of(CATALOG, table))
    assert read(overlay_text(overlay), without) == overlay


@pytest.mark.parametrize("name", ["dependencies", "pins"])
def test_rows_pass_through_the_server_the_store_and_a_file(project, name):
    store = Store("store.db", CATALOG)
    store.create()
    client = TestClient(make_app(CATALOG, store, "right"))
    rows = client.get(f"/matrix/{name}").json()["rows"]
    assert rows == plain_rows(CATALOG, tables()[name])
    copies = {f"{key}-copy": row for key, row in rows.items()}
    assert client.put(f"/admin/matrix/{name}", json=copies, headers=TOKEN).status_code == 200
    forage_gen("catalog pull --store store.db")
    shown = json.loads(forage_gen(f"catalog show {name} --catalog catalog.yaml --json").stdout)
    assert shown["tables"][name]["rows"] == rows | copies
    forage_gen("catalog push --store other.db")
    assert Store("other.db", CATALOG).catalog()[1] == load_catalog("catalog.yaml")


@pytest.mark.parametrize("fields", ["{}", "{gfx: {}}", "{once_per: {}}", "{once_per: []}"])
def test_what_is_empty_is_written_back_the_same(fields):
    overlay = read(f"dependencies: {{magma: {fields}}}")
    assert read(overlay_text(overlay)) == overlay


@pytest.mark.parametrize("minutes", ["12", "[1]", "[1, 2, 3]", "null", "{1: 2, 3: 4}"])
def test_minutes_are_two_numbers(minutes):
    with pytest.raises(InputError, match="a list of two numbers"):
        read(f"dependencies: {{magma: {{minutes: {minutes}}}}}")


def test_the_manual_lists_the_tables():
    listed = re.search(r"(?s)The tables are (.*?)\.", (REPOSITORY / "docs/catalog.md").read_text())
    assert sorted(re.findall("`(.*?)`", listed[1])) == sorted(map(public_name, OPEN))
