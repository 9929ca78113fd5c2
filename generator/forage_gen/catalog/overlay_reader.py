"""Reading and validating an overlay, be it a file, a stored version or a request's body."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from types import GenericAlias
from typing import Any, NamedTuple

from yaml import MappingNode, Node, ScalarNode

from forage_gen.base.problems import InputError, Problem, errors, warning
from forage_gen.base.suggestions import did_you_mean, nearest
from forage_gen.base.versions import Minor
from forage_gen.base.yaml_reader import YamlReader, describe
from forage_gen.catalog.decoding import DECODING_ERRORS, causes, node_at, structure
from forage_gen.catalog.overlay import (
    FORMAT,
    Edit,
    Overlay,
    corrected,
    public_name,
    rows_of,
    tables_by_name,
)
from forage_gen.catalog.schema import PROVENANCE, FactTable, as_written, tables
from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Catalog, Gpu, Isa, Pin, Target

_HEADER = ("format", "store_version")
_CLOSED = {
    "blas": "A BLAS provider needs Nix code, so an overlay cannot add one.",
    "pins.overlays": "A pin with Nix overlays belongs under `pins` in matrix.yaml.",
    "version": f"The format's version is `format: {FORMAT}`.",
}
_BAD = object()
# The fields that name rows of another table. A Capability does so wherever it stands.
_REFERS = {
    ("pins", "cuda"): "toolkits",
    ("pins", "torch"): "torch",
    ("torch", "cuda_tested"): "toolkits",
}


class RowFault(NamedTuple):
    """A fault in a row's `fields`, or with none in its key. `lacking` names a missing row."""

    fields: tuple[str, ...]
    detected: str
    constraint: str
    fix: str
    rule: str = "value-invalid"
    lacking: tuple[str, Any] | None = None


def open_tables() -> dict[str, FactTable]:
    """The tables that an overlay may change, by each of their names."""
    return {name: table for name, table in tables_by_name().items() if name not in _CLOSED}


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping):
        yield from _leaves(tuple(value.items()))
    elif isinstance(value, tuple | frozenset) and not hasattr(value, "parse"):
        for item in value:
            yield from _leaves(item)
    elif value is not None:
        yield value


def _references(table: FactTable, record: Any) -> Iterator[tuple[tuple[str, ...], str, Any]]:
    """Each row that a record names: the record's fields that do, and the row's table and key."""
    for field in table.columns:
        for leaf in _leaves(getattr(record, field)):
            if isinstance(leaf, Capability):
                yield (field,), "capabilities", leaf
            elif to := _REFERS.get((table.name, field)):
                yield (field,), to, Minor.parse(str(leaf))
    if isinstance(record, Target):
        yield (), "capabilities", record.capability.plain


def faults(table: FactTable, record: Any, catalog: Catalog) -> Iterator[RowFault]:
    """What is wrong between a record's fields, and between it and other tables."""
    for fields, to, key in _references(table, record):
        if key not in rows_of(catalog, tables()[to]):
            name = public_name(to)
            constraint = f"`{name}` has no such row"
            fix = f"Add it under `{name}`. `forage-gen catalog show {name}` lists the rows."
            yield RowFault(fields, f"`{key}`", constraint, fix, "catalog-reference", (to, key))
    for first in table.columns:
        last = first.replace("_min", "_max")
        low, high = getattr(record, first), getattr(record, last, None)
        if isinstance(low, Minor) and isinstance(high, Minor) and low > high:
            constraint = f"`{first}` cannot be above `{last}`"
            yield RowFault((first, last), f"{low} to {high}", constraint, "Correct one of them.")
    names = [name for name in table.columns if name not in PROVENANCE]
    for mark in sorted(record.inferred):
        if not any(f"{name}_".startswith(f"{mark}_") for name in names):
            constraint = "`inferred` lists fields of its row"
            yield RowFault(("inferred",), f"`{mark}`", constraint, did_you_mean(mark, names))
    if isinstance(record, Gpu) and record.capability.suffix:
        sm, constraint = record.capability, "only targets have a suffix"
        yield RowFault(("capability",), f"`{sm}`", constraint, f"Write `{sm.plain}`.")
    if isinstance(record, Isa):
        for flag in (flag for flag in record.flags if "native" in flag):
            constraint = "a recipe must not depend on the machine that builds it"
            yield RowFault(("flags",), f"`{flag}`", constraint, "Name the CPU or its features.")
        for name in (name for name, _ in record.env if name in catalog.reserved_env):
            constraint = "the recipe sets this variable"
            yield RowFault(("env",), f"`{name}`", constraint, "Remove it; flags go in `flags`.")
    if isinstance(record, Pin):
        for python in sorted(set(record.doubtful_python) - set(record.python)):
            constraint = "a doubtful Python must also be in `python`"
            yield RowFault(("doubtful_python",), f"`{python}`", constraint, "Add it there.")


class _OverlayReader:
    def __init__(self, doc: YamlReader, base: Catalog) -> None:
        self.doc, self.base = doc, base
        self.entries: dict[str, dict[Any, dict[str, Any]]] = {}
        # By table and key: the node of each field, and under "" that of the key.
        self.nodes: dict[tuple[str, Any], dict[str, Node]] = {}
        self.refused: set[tuple[str, Any]] = set()

    def decode(self, annotation: Any, node: Node, where: str) -> Any:
        if isinstance(node, MappingNode):
            # It reports the repeated keys, which a dict cannot hold.
            self.doc.pairs(node, where)
        try:
            return structure(as_written(node), annotation)
        except DECODING_ERRORS as failure:
            for bad, path in causes(failure):
                at = node_at(node, path)
                detected = f"{describe(at)} in `{where}`"
                self.doc.report(at, bad.rule, where, detected, bad.constraint, bad.fix)
            return _BAD

    def field(self, table: FactTable, name: str, node: Node, where: str) -> Any:
        kind, item = table.list_type(name)
        if kind and isinstance(node, MappingNode):
            items = GenericAlias(tuple, (item, ...))
            parts = self.doc.fields(node, where, Edit._fields)
            return Edit(**{verb: self.decode(items, part, where) for verb, part in parts.items()})
        return self.decode(table.columns[name].annotation, node, where)

    def row(self, table: FactTable, key_node: Node, node: Node) -> None:
        doc, name = self.doc, public_name(table.name)
        key = self.decode(table.key_type, key_node, name)
        where = f"{name}.{key_node.value[:80]}"
        if (table.name, key) in self.nodes:
            first = doc.place(self.nodes[table.name, key][""]).line
            detected, fix = f"a second `{key}` in `{name}`", "Merge the two, or remove one."
            doc.report(
                key_node, "key-duplicate", name, detected, f"the first is on line {first}", fix
            )
        before = len(doc.problems)
        nodes = doc.fields(
            node, where, table.columns, lambda column: _CLOSED.get(f"{name}.{column}")
        )
        entry = {n: self.field(table, n, value, f"{where}.{n}") for n, value in nodes.items()}
        if key is _BAD:
            return
        self.nodes[table.name, key] = {"": key_node, **nodes}
        self.require(table, key, entry, where)
        if len(doc.problems) > before:
            self.refused.add((table.name, key))
        else:
            self.entries.setdefault(table.name, {})[key] = entry

    def require(self, table: FactTable, key: Any, entry: Mapping[str, Any], where: str) -> None:
        node, rows = self.nodes[table.name, key][""], rows_of(self.base, table)
        lacking = [f"`{n}`" for n, c in table.columns.items() if c.required and n not in entry]
        if lacking and key not in rows:
            fix = f"Add {'it' if len(lacking) == 1 else 'them'}."
            if isinstance(key, str) and nearest(key, rows):
                fix += f" Or is it a correction? {did_you_mean(key, rows)}"
            detected = f"no {', '.join(lacking)} in `{where}`"
            self.doc.report(node, "key-missing", where, detected, "a new row needs that", fix)
        elif table.record is Pin and ("rev" in entry) != ("nar_hash" in entry):
            why = "with another revision's hash, Nix fails or builds the other revision"
            detected = f"only one of `rev` and `nar_hash` in `{where}`"
            self.doc.report(node, "key-missing", where, detected, why, "Give both.")

    def table(self, table: FactTable, node: Node | None) -> None:
        for name, (key, row) in self.doc.pairs(node, public_name(table.name)).items():
            if not name.startswith("."):
                self.row(table, key, row)

    def finish(self, store_version: int | None = None) -> Overlay:
        overlay = Overlay(self.entries, store_version)
        catalog = overlay.over(self.base)
        for name, entries in self.entries.items():
            rows = rows_of(catalog, tables()[name])
            for key, entry in entries.items():
                nodes, where = self.nodes[name, key], f"{public_name(name)}.{key}"
                for fault in faults(tables()[name], rows[key], catalog):
                    # A later release's own rows must not make a stored overlay invalid.
                    own = [nodes[field] for field in fault.fields if field in entry]
                    if (own or not fault.fields) and fault.lacking not in self.refused:
                        detected = f"{fault.detected} in `{where}`"
                        node = own[0] if own else nodes[""]
                        self.doc.report(
                            node, fault.rule, where, detected, fault.constraint, fault.fix
                        )
        if errors(self.doc.problems):
            raise InputError(sorted(self.doc.problems, key=lambda p: (p.line, p.column)))
        return overlay


def _join_surrogates(node: Node | None) -> None:
    """JSON escapes an emoji as two halves, which YAML leaves apart."""
    if isinstance(node, ScalarNode):
        halves = node.value.encode("utf-16-le", "surrogatepass")
        node.value = halves.decode("utf-16-le", "surrogatepass")
    elif node:
        for inner in chain(*node.value) if isinstance(node, MappingNode) else node.value:
            _join_surrogates(inner)


def overlay_document(path: Path | str, text: str | None = None) -> YamlReader:
    """The YAML or JSON of a file, or of `text` under that name."""
    doc = YamlReader(Path(path), text, component="catalog")
    _join_surrogates(doc.top)
    return doc


def entry_nodes(
    doc: YamlReader, table: str, key: Any, field: str = ""
) -> tuple[Node, Node, Node] | None:
    """The map, key and value of a row or a field in a valid overlay, if it has that."""
    for name, (_, rows) in doc.pairs(doc.top, "catalog").items():
        if name in (table, public_name(table)):
            for spelt, pair in doc.pairs(rows, name).items():
                if not spelt.startswith(".") and structure(spelt, tables()[table].key_type) == key:
                    fields = doc.pairs(pair[1], name)
                    if not field or field in fields:
                        return (pair[1], *fields[field]) if field else (rows, *pair)
    return None


def read_overlay(doc: YamlReader, base: Catalog) -> Overlay:
    """The overlay in a document. Raises InputError with all its problems."""
    reader = _OverlayReader(doc, base)
    pairs = doc.pairs(doc.top, "catalog")
    header = {
        name: reader.decode(int | None, pairs[name][1], name) for name in _HEADER if name in pairs
    }
    if header.get("format") not in (None, FORMAT, _BAD):
        detected, known = f"format {header['format']}", f"this forage-gen knows format {FORMAT}"
        fix = "Upgrade forage-gen."
        doc.report(pairs["format"][1], "catalog-too-new", "catalog", detected, known, fix)
        raise InputError(doc.problems)
    allowed = open_tables()
    for name, (key, node) in pairs.items():
        if name in allowed:
            reader.table(allowed[name], node)
        elif name not in _HEADER and not name.startswith("."):
            fix = _CLOSED.get(name) or did_you_mean(name, allowed)
            doc.report(key, "key-unknown", "catalog", f"`{name}`", "there is no such table", fix)
    return reader.finish(header.get("store_version"))


def read_rows(doc: YamlReader, table: FactTable, base: Catalog) -> Overlay:
    """The overlay in a document that holds only the rows of one table. Raises InputError."""
    reader = _OverlayReader(doc, base)
    if table.name in _CLOSED:
        detected, fix = f"`{table.name}`", _CLOSED[table.name]
        doc.report(doc.top, "key-unknown", "catalog", detected, "it is read-only", fix)
    else:
        reader.table(table, doc.top)
    return reader.finish()


def lay_over(
    base: Catalog, path: Path, locked: Mapping[str, Pin] | None = None
) -> tuple[Catalog, list[Problem]]:
    """The catalog with an overlay file and then forage.lock's pins over it, and the warnings.

    An overlay may correct a locked pin, but not move it.
    """
    doc = overlay_document(path)
    overlay = read_overlay(doc, base)
    catalog = overlay.over(base)
    if not locked:
        return catalog, []
    pins, held = {**catalog.pins, **locked}, []
    for name, entry in overlay.entries.get("pins", {}).items():
        if (pin := locked.get(name)) is None:
            continue
        if entry.get("rev", pin.rev) == pin.rev:
            # The lock has the last render's corrections, which edits must not build on.
            old = base.pins.get(name)
            old = old if old and old.rev == pin.rev else pin
            pins[name] = corrected(tables()["pins"], name, old, entry)
        else:
            key, _ = doc.pairs(doc.pairs(doc.top, "catalog")["pins"][1], "pins")[name]
            problem = warning(
                "pin-held",
                "catalog",
                detected=f"`{name}` at {entry['rev'][:12]} in the overlay",
                constraint=f"forage.lock holds it at {pin.rev[:12]}",
                fix=f"Run `forage-gen pin update {name}` to move it, which rebuilds its variants.",
            )
            held.append(problem.at(doc.place(key)))
    return replace(catalog, pins=pins), held
