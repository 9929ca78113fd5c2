"""The catalog's tables and their columns, and the plain data that stands for a record.

Scalars arrive as they were written, so 2.10 is not 2.1. The records' annotations are the format.
"""

from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, NamedTuple, Union, get_args, get_origin, get_type_hints

from yaml import SequenceNode

from forage_gen.compat.fact_formats import Fact
from forage_gen.compat.facts import Catalog

PROVENANCE = tuple(field.name for field in fields(Fact))


class Column(NamedTuple):
    annotation: Any
    required: bool


class FactTable(NamedTuple):
    """A field of Catalog that holds records. `key` is the record's field that names a row."""

    name: str
    record: Any
    key: str
    is_tuple: bool

    @property
    def columns(self) -> dict[str, Column]:
        """What a row may hold. A pin's Nix overlays are files of a project, and no facts."""
        known = columns(self.record).items()
        return {name: column for name, column in known if name not in (self.key, "overlays")}

    @property
    def key_type(self) -> Any:
        return columns(self.record)[self.key].annotation

    def list_type(self, name: str) -> tuple[Any, Any]:
        """A list column's container and item type, and otherwise (None, None)."""
        annotation = columns(self.record)[name].annotation
        if get_origin(annotation) in (Union, UnionType):
            annotation = get_args(annotation)[0]
        if is_list(annotation):
            return get_origin(annotation), get_args(annotation)[0]
        return None, None


@cache
def columns(record: Any) -> dict[str, Column]:
    """The fields of a dataclass, with `source` and `inferred` last."""
    return {
        field.name: Column(field.type, field.default is field.default_factory is MISSING)
        for field in sorted(fields(record), key=lambda field: field.name in PROVENANCE)
    }


@cache
def _with_further_facts() -> dict[str, Any]:
    from forage_gen.compat import further_facts

    return get_type_hints(Catalog, localns=vars(further_facts))


@cache
def fact_table(name: str) -> FactTable | None:
    """None for a field of Catalog that is no table."""
    annotation = columns(Catalog)[name].annotation
    if isinstance(annotation, str):
        annotation = _with_further_facts()[name]
    for record in get_args(annotation):
        if Fact in getattr(record, "__mro__", ()):
            key = next(iter(columns(record)))
            return FactTable(name, record, key, get_origin(annotation) is tuple)
    return None


@cache
def tables() -> dict[str, FactTable]:
    return {table.name: table for table in map(fact_table, columns(Catalog)) if table}


def pair_type(annotation: Any) -> Any:
    """The item of `tuple[tuple[K, V], ...]`, a hashable map that is written as a map, or None."""
    item = get_args(annotation)[0] if get_origin(annotation) is tuple else None
    return item if get_origin(item) is tuple and ... not in get_args(item) else None


def is_list(annotation: Any) -> bool:
    is_open = get_origin(annotation) is frozenset or ... in get_args(annotation)
    return is_open and not pair_type(annotation)


def plain(value: Any, annotation: Any = None) -> Any:
    """The JSON-like data that `decoding.structure` reads back as `value`."""
    if value is None or isinstance(value, str | int):
        return value
    if hasattr(value, "parse"):
        return str(value)
    if is_dataclass(value):
        known = columns(value.__class__).items()
        return {name: plain(getattr(value, name), column.annotation) for name, column in known}
    if isinstance(value, Mapping) or pair_type(annotation):
        return {str(key): plain(item) for key, item in dict(value).items()}
    return [plain(item) for item in (sorted(value) if isinstance(value, frozenset) else value)]


def as_written(node: Any) -> Any:
    """A node as lists, dicts, None and text."""
    value = node.value
    if isinstance(value, str):
        return None if not node.style and value in ("", "~", "null") else value
    if isinstance(node, SequenceNode):
        return list(map(as_written, value))
    return {key.value: as_written(item) for key, item in value if isinstance(key.value, str)}
