"""Turning the bundled YAML into the engine's records, the further ones when first used."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin

import yaml

from forage_gen.base.yaml_reader import boolean
from forage_gen.catalog.schema import as_written, columns, fact_table, pair_type
from forage_gen.compat.facts import Catalog

DATA = Path(__file__).with_name("data")


def read_data(name: str) -> Any:
    """The content of `data/NAME.yaml`, with YAML's own numbers and booleans."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load((DATA / f"{name}.yaml").read_bytes(), loader)


def _read_as_written(name: str) -> Any:
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    return as_written(yaml.compose((DATA / f"{name}.yaml").read_bytes(), loader))


@cache
def _reader(annotation: Any) -> Callable[[Any], Any]:
    """What gives bundled data this type. It checks nothing, which spares importing cattrs.

    The tests hold that `decoding.structure` accepts the same data, and gives the same values.
    """
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return _reader(inner[0])
    if hasattr(annotation, "__dataclass_fields__"):
        known = {name: _reader(column.annotation) for name, column in columns(annotation).items()}
        return lambda row: annotation(**{name: known[name](row[name]) for name in row})
    if origin is Mapping or pair_type(annotation):
        key, item = map(_reader, get_args(pair_type(annotation) or annotation))
        kind: Any = dict if origin is Mapping else tuple
        return lambda rows: kind((key(name), item(rows[name])) for name in rows)
    if origin in (tuple, frozenset):
        item = _reader(inner[0])
        return lambda items: origin(map(item, items if isinstance(items, list) else [items]))
    if hasattr(annotation, "parse"):
        return cache(annotation.parse)
    return boolean if annotation is bool else int if annotation is int else str


def read_table(name: str) -> dict[Any, Any]:
    """The records of `data/NAME.yaml` by key. An entry that starts with `.` only holds anchors."""
    table = fact_table(name)
    assert table, f"{name} is no table"
    records = (
        _reader(table.record)({**row, table.key: key})
        for key, row in _read_as_written(name).items()
        if not key.startswith(".")
    )
    return {getattr(record, table.key): record for record in records}


class _LazyTable(Mapping[Any, Any]):
    """A table that is read when it is first used, and then behaves as a read-only dict."""

    def __init__(self, name: str) -> None:
        self._name = name

    @cached_property
    def _rows(self) -> dict[Any, Any]:
        return read_table(self._name)

    def __getitem__(self, key: Any) -> Any:
        return self._rows[key]

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __iter__(self) -> Iterator[Any]:
        return iter(self._rows)

    def __reversed__(self) -> Iterator[Any]:
        yield from reversed(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def keys(self) -> Any:
        return self._rows.keys()

    def values(self) -> Any:
        return self._rows.values()

    def items(self) -> Any:
        return self._rows.items()

    def __or__(self, other: Mapping[Any, Any]) -> dict[Any, Any]:
        return {**self._rows, **other}

    def __repr__(self) -> str:
        return repr(self._rows)


@cache
def _bundled() -> Catalog:
    """A field of Catalog is in recipes.yaml, or else is a table with a file of its own."""
    groups = _read_as_written("recipes").values()
    single = {name: value for group in groups for name, value in group.items()}
    values: dict[str, Any] = {}
    for name, (annotation, _) in columns(Catalog).items():
        if name in single:
            values[name] = _reader(annotation)(single[name])
        elif isinstance(annotation, str):
            # Its record is one of further_facts.py.
            values[name] = _LazyTable(name)
        else:
            rows = read_table(name)
            values[name] = tuple(rows.values()) if get_origin(annotation) is tuple else rows
    return Catalog(**values)


def load_catalog(overlay: str | os.PathLike[str] | None = None) -> Catalog:
    """The catalog that ships with this release, with the facts of an overlay file laid over it.

    Raises InputError if the overlay is unreadable or invalid.
    """
    if overlay is None:
        return _bundled()
    from forage_gen.catalog.overlay_reader import lay_over

    return lay_over(_bundled(), Path(overlay))[0]
