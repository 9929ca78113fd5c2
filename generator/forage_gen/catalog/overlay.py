"""An overlay: the rows that a user adds and the fields that they correct."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from forage_gen.base.problems import InputError, error
from forage_gen.base.suggestions import did_you_mean
from forage_gen.base.versions import Minor
from forage_gen.catalog.schema import FactTable, plain, tables
from forage_gen.compat.facts import Catalog, Isa, Pin

# The version of the file format. Every later release must read every earlier format.
FORMAT = 1
# What users call a table, where that is not its field of Catalog.
_NAMES = {"toolkits": "cuda"}

Entry = Mapping[str, Any]


def public_name(table: str) -> str:
    return _NAMES.get(table, table)


def tables_by_name() -> dict[str, FactTable]:
    """The tables, by the names that users know and also by their fields of Catalog."""
    return {public_name(name): table for name, table in tables().items()} | tables()


def table_named(name: str) -> FactTable:
    if name not in tables_by_name():
        fix = did_you_mean(name, map(public_name, tables()))
        constraint = "there is no such table"
        problem = error(
            "table-unknown", "catalog", detected=f"`{name}`", constraint=constraint, fix=fix
        )
        raise InputError([problem])
    return tables_by_name()[name]


def rows_of(catalog: Catalog, table: FactTable) -> Mapping[Any, Any]:
    rows = getattr(catalog, table.name)
    return {getattr(row, table.key): row for row in rows} if table.is_tuple else rows


class Edit(NamedTuple):
    """A change to a list that keeps the rest of it, whatever a later release puts there."""

    add: tuple[Any, ...] = ()
    remove: tuple[Any, ...] = ()

    def applied(self, items: Iterable[Any]) -> list[Any]:
        return [item for item in dict.fromkeys((*items, *self.add)) if item not in self.remove]


def corrected(table: FactTable, key: Any, old: Any, entry: Entry) -> Any:
    """The record that an entry makes of `old`, which is None for a new row."""
    values = dict(entry)
    for name, value in entry.items():
        kind, item = table.list_type(name)
        if kind and value is not None:
            is_edit = isinstance(value, Edit)
            items = value.applied(getattr(old, name, None) or ()) if is_edit else value
            # Versions stand in order. The order of flags and names is the writer's.
            values[name] = kind(sorted(set(items)) if item is Minor else items)
    if old is None:
        return table.record(**{table.key: key}, **values)
    if "inferred" not in entry:
        stated = {name for name, value in entry.items() if not isinstance(value, Edit)}
        values["inferred"] = old.inferred - stated
    values["source"] = tuple(dict.fromkeys((*values.get("source", ()), *old.source)))
    if isinstance(old, Pin) and entry.get("rev", old.rev) != old.rev:
        values = {"last_modified": None, "measured": False} | values
    return replace(old, **values)


def _ranked(isas: Iterable[Isa]) -> dict[str, Isa]:
    """The levels with distinct ranks: one that shares a rank comes directly after the earlier."""
    ranked, highest = {}, dict[str, int]()
    for isa in sorted(isas, key=lambda isa: isa.rank):
        highest[isa.system] = max(isa.rank, highest.get(isa.system, -1) + 1)
        ranked[isa.name] = replace(isa, rank=highest[isa.system])
    return ranked


class Overlay(NamedTuple):
    """Entries by table and key. `store_version` is the stored version that it was made from."""

    entries: Mapping[str, Mapping[Any, Entry]] = {}
    store_version: int | None = None

    def over(self, base: Catalog) -> Catalog:
        changed: dict[str, Any] = {}
        for name, entries in self.entries.items():
            table = tables()[name]
            rows = dict(rows_of(base, table))
            for key, entry in entries.items():
                rows[key] = corrected(table, key, rows.get(key), entry)
            if table.record is Isa:
                rows = _ranked(rows.values())
            elif all(isinstance(key, tuple) for key in rows):
                rows = dict(sorted(rows.items()))
            changed[name] = tuple(rows.values()) if table.is_tuple else rows
        return replace(base, version=f"{base.version}+overlay", **changed) if changed else base

    def updated(self, later: "Overlay") -> "Overlay":
        """This overlay with the fields of `later` in place of its own. Edits of a list add up."""
        merged = {name: dict(entries) for name, entries in self.entries.items()}
        for name, entries in later.entries.items():
            for key, entry in entries.items():
                old = merged.setdefault(name, {}).get(key, {})
                both = {field: _merged_field(old, field, value) for field, value in entry.items()}
                merged[name][key] = {**old, **both}
        return self._replace(entries=merged)


def _merged_field(old: Entry, field: str, value: Any) -> Any:
    """One field's value after a second entry for its row."""
    if field not in old or not isinstance(value, Edit):
        return value
    first = old[field]
    if isinstance(first, Edit):
        undone = Edit(value.remove, value.add).applied(first.remove)
        return Edit(tuple(value.applied(first.add)), tuple(undone))
    return (frozenset if isinstance(first, frozenset) else tuple)(value.applied(first or ()))


def _plain_field(value: Any, annotation: Any) -> Any:
    # An empty map is written as no value, which would turn an empty edit into an empty list.
    if isinstance(value, Edit):
        return {verb: plain(items) for verb, items in value._asdict().items() if items} or {
            "add": []
        }
    written = plain(value, annotation)
    return None if written == {} else written


def plain_entry(table: FactTable, entry: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _plain_field(v, table.columns[name].annotation) for name, v in entry.items()}


def plain_rows(catalog: Catalog, table: FactTable) -> dict[str, dict[str, Any]]:
    rows = {str(key): plain(row) for key, row in rows_of(catalog, table).items()}
    return {key: {name: row[name] for name in table.columns} for key, row in rows.items()}


def table_json(catalog: Catalog, overlay: Overlay, table: FactTable) -> dict[str, Any]:
    """The rows, and under `overlaid` the fields of each that the overlay sets."""
    entries = overlay.entries.get(table.name, {})
    return {
        "rows": plain_rows(catalog, table),
        "overlaid": {str(key): list(entry) for key, entry in entries.items()},
    }


class FactChange(NamedTuple):
    """The fields of one row that differ. A row that one side lacks is None there."""

    table: str
    key: str
    old: dict[str, Any] | None
    new: dict[str, Any] | None


def differences(old: Catalog, new: Catalog) -> Iterator[FactChange]:
    for name, table in tables().items():
        if getattr(old, name) is getattr(new, name):
            continue
        before, after = plain_rows(old, table), plain_rows(new, table)
        for key in {**after, **before}:
            was, now = before.get(key), after.get(key)
            if was == now:
                continue
            if was and now:
                differing = [field for field in was if was[field] != now[field]]
                was, now = ({field: row[field] for field in differing} for row in (was, now))
            yield FactChange(public_name(name), key, was, now)
