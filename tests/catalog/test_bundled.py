"""The bundled facts pass the checks that a start leaves out."""

import pickle
from dataclasses import replace

import pytest
import yaml

from forage_gen import Minor, load_catalog
from forage_gen.catalog import overlay_reader
from forage_gen.catalog.decoding import structure
from forage_gen.catalog.loading import DATA, read_table
from forage_gen.catalog.overlay import rows_of
from forage_gen.catalog.overlay_reader import faults
from forage_gen.catalog.schema import as_written, columns, tables
from forage_gen.compat.facts import Catalog


@pytest.mark.parametrize("name", tables())
def test_a_table_passes_the_validator_of_overlays(name, monkeypatch):
    monkeypatch.setattr(overlay_reader, "_CLOSED", {})
    table, others = tables()[name], replace(load_catalog(), **{name: {}})
    doc = overlay_reader.overlay_document(DATA / f"{name}.yaml")
    entries = overlay_reader.read_rows(doc, table, others).entries[name]
    records = {key: table.record(**{table.key: key}, **row) for key, row in entries.items()}
    assert records == read_table(name) != {}


def test_every_other_field_passes_the_validator_too():
    groups = as_written(yaml.compose((DATA / "recipes.yaml").read_bytes(), yaml.BaseLoader))
    written = {name: value for group in groups.values() for name, value in group.items()}
    fields = {name: column for name, column in columns(Catalog).items() if name not in tables()}
    checked = {name: structure(written[name], fields[name].annotation) for name in fields}
    assert checked == {name: getattr(load_catalog(), name) for name in fields}


def test_tables_behave_as_the_dicts_and_tuples_of_the_api():
    catalog = load_catalog()
    assert catalog.torch[Minor(2, 10)] != catalog.torch[Minor(2, 1)]
    assert catalog.pins | {} == dict(catalog.pins) == catalog.pins
    assert isinstance(catalog.gpus, tuple)
    assert replace(catalog, pins={}).toolkits is catalog.toolkits
    assert pickle.loads(pickle.dumps(catalog)) == catalog


@pytest.mark.parametrize("table", tables().values(), ids=lambda table: table.name)
def test_a_table_refers_only_to_rows_that_exist(table):
    catalog = load_catalog()
    rows = rows_of(catalog, table).values()
    assert [fault for row in rows for fault in faults(table, row, catalog)] == []
