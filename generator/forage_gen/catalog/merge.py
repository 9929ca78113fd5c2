"""Merging two overlays that were made from the same one, by row and then by field."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

from forage_gen.base.problems import ForageError, InputError, Location, Problem, Severity, errors
from forage_gen.base.yaml_editor import CannotEdit, inline
from forage_gen.base.yaml_reader import YamlReader
from forage_gen.catalog.overlay import Edit, Entry, Overlay, plain_entry, public_name
from forage_gen.catalog.overlay_file import overlay_text, stamped, with_fields, without
from forage_gen.catalog.overlay_reader import entry_nodes, overlay_document, read_overlay
from forage_gen.catalog.schema import PROVENANCE, tables
from forage_gen.compat.facts import Catalog

_ABSENT: Any = object()
_CONFLICT: Any = object()


def _merged_value(old: Any, ours: Any, theirs: Any) -> Any:
    return theirs if ours == old else ours if theirs in (old, ours) else _CONFLICT


def _merged_items(old: Any, ours: Any, theirs: Any) -> tuple[Any, ...]:
    """The items that either side added, and those that both kept."""
    items = dict.fromkeys((*theirs, *ours))
    return tuple(item for item in items if item not in old or (item in ours and item in theirs))


def _merged_field(name: str, *sides: Any) -> Any:
    if (value := _merged_value(*sides)) is not _CONFLICT:
        return value
    given = [side for side in sides if side is not _ABSENT]
    edits = [isinstance(side, Edit) for side in given]
    if all(edits):
        edit = Edit(*map(_merged_items, *(Edit() if side is _ABSENT else side for side in sides)))
        return edit if set(edit.add).isdisjoint(edit.remove) else _CONFLICT
    if name in PROVENANCE and not any(edits):
        return type(given[0])(_merged_items(*(() if side is _ABSENT else side for side in sides)))
    return _CONFLICT


def _by_key(*maps: Mapping[Any, Any], absent: Any) -> Iterator[tuple[Any, list[Any]]]:
    for key in dict.fromkeys(key for one in maps for key in one):
        yield key, [one.get(key, absent) for one in maps]


def _changed_lines(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, list[str]]]:
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [(start, end, list(new[a:b])) for verb, start, end, a, b in steps if verb != "equal"]


def _merged_text(*texts: str) -> str:
    """Our text, with those of their changed lines that do not overlap ours."""
    old, ours, theirs = (re.split(r"\r?\n", stamped(text, 0).rstrip("\r\n")) for text in texts)
    own = _changed_lines(old, ours)
    others = [
        (start, end, lines)
        for start, end, lines in _changed_lines(old, theirs)
        if (start, end, lines) not in own and not any(start < b and a < end for a, b, _ in own)
    ]
    for start, end, lines in sorted([*own, *others], key=lambda change: change[:2], reverse=True):
        old[start:end] = lines
    return ("\r\n" if "\r\n" in texts[1] else "\n").join([*old, ""])


def _comments(text: str) -> list[str]:
    return [comment.rstrip() for comment in re.findall(r"(?<!\S)#.*", text)]


class _Merger:
    def __init__(self, doc: YamlReader, old: int, new: int, base: Catalog, force: bool) -> None:
        self.doc, self.other, self.base, self.force = doc, f"version {new}", base, force
        self.see = f"`forage-gen catalog diff {old} {new}` shows its changes."
        self.problems: list[Problem] = []

    def report(
        self, path: Sequence[Any], detected: str, why: str, fix: str, severity: Severity = "error"
    ) -> None:
        problem = Problem("store-conflict", severity, "store", why, detected, fix)
        nodes = entry_nodes(self.doc, *path) if path else None
        place = self.doc.place(nodes[1]) if nodes else Location(str(self.doc.path))
        self.problems.append(problem.at(place))

    def conflict(self, path: Sequence[Any], ours: str, theirs: str) -> None:
        detected = f"`{_dotted(path)}` is {ours} here and {theirs} in {self.other}"
        if self.force:
            fix = f"To undo that, take it from {self.other} and push again."
            self.report(path, detected, "`--force` keeps the overlay's", fix, "warning")
        else:
            fix = f"Write it as in {self.other}, or keep the overlay's with `--force`."
            self.report(path, detected, "both changed it", fix)

    def row(self, table: str, key: Any, old: Any, ours: Any, theirs: Any) -> Entry | None:
        row: Entry | None = _merged_value(old, ours, theirs)
        if row is not _CONFLICT:
            return row
        if ours is None or theirs is None:
            words = ("removed" if side is None else "changed" for side in (ours, theirs))
            self.conflict((table, key), *words)
            return None if ours is None else dict(ours)
        fields = {}
        for name, sides in _by_key(old or {}, ours, theirs, absent=_ABSENT):
            value = _merged_field(name, *sides)
            if value is _CONFLICT:
                self.conflict((table, key, name), *(_shown(table, name, v) for v in sides[1:]))
                value = sides[1]
            if value is not _ABSENT:
                fields[name] = value
        return fields

    def overlay(self, *sides: Overlay) -> Overlay:
        entries: dict[str, dict[Any, Entry]] = {}
        for table, rows in _by_key(*(side.entries for side in sides), absent={}):
            for key, versions in _by_key(*rows, absent=None):
                if (row := self.row(table, key, *versions)) is not None:
                    entries.setdefault(table, {})[key] = row
        return Overlay(entries)

    def read(self, text: str) -> Overlay:
        return read_overlay(overlay_document(self.doc.path, text), self.base)

    def check(self, merged: Overlay) -> None:
        """Report what each side allows alone, such as a row that one removed and the other uses."""
        try:
            self.read(overlay_text(merged))
        except InputError as failure:
            for problem in failure.problems:
                detected = f"{problem.detected}, once {self.other} is merged"
                fix = f"Change the overlay to suit it. {self.see}"
                self.report((), detected, problem.constraint, fix)

    def written(self, text: str, merged: Overlay) -> str | None:
        """The text, edited to say what `merged` does. None if that fails."""
        with suppress(InputError, CannotEdit):
            held = self.read(text)
            for path in _removed(held, merged):
                text = without(overlay_document(self.doc.path, text), *path)
            text = with_fields(overlay_document(self.doc.path, text), _beyond(merged, held))
            if self.read(text).entries == merged.entries:
                return text
        return None


def _dotted(path: Sequence[Any]) -> str:
    return ".".join((public_name(path[0]), *map(str, path[1:])))


def _shown(table: str, name: str, value: Any) -> str:
    if value is _ABSENT:
        return "removed"
    return f"`{inline(plain_entry(tables()[table], {name: value})[name])}`"


def _removed(old: Overlay, new: Overlay) -> Iterator[tuple[str, Any, str]]:
    """The table, key and field of what only `old` has. The field of a whole row is empty."""
    for table, rows in old.entries.items():
        for key, row in rows.items():
            kept = new.entries.get(table, {}).get(key)
            for field in [""] if kept is None else row.keys() - kept.keys():
                yield table, key, field


def _beyond(one: Overlay, other: Overlay) -> Overlay:
    """The rows and fields of `one` that `other` lacks or has otherwise."""
    entries: dict[str, dict[Any, Entry]] = {}
    for table, rows in one.entries.items():
        for key, row in rows.items():
            known = other.entries.get(table, {}).get(key)
            fields = {
                n: value for n, value in row.items() if (known or {}).get(n, _ABSENT) != value
            }
            if fields or known is None:
                entries.setdefault(table, {})[key] = fields
    return Overlay(entries)


def merge(
    doc: YamlReader, old: tuple[int, str], new: tuple[int, str], base: Catalog, force: bool
) -> tuple[str, list[Problem]]:
    """The document's text with the changes between two stored versions, and the warnings.

    Raises CannotEdit, or ForageError with every conflict. With `force`, the document wins each.
    """
    merger, ours = _Merger(doc, old[0], new[0], base, force), read_overlay(doc, base)
    before, theirs = (
        read_overlay(overlay_document(f"version {n}", t), base) for n, t in (old, new)
    )
    merged = merger.overlay(before, ours, theirs)
    merger.check(merged)
    if conflicts := errors(merger.problems):
        raise ForageError(conflicts)
    # Only whole lines bring their comments along, but the entries decide what is right.
    text = merger.written(_merged_text(old[1], doc.text, new[1]), merged)
    text = text or merger.written(doc.text, merged)
    if text is None:
        raise CannotEdit
    known = {*_comments(old[1]), *_comments(text)}
    for comment in (c for c in (*_comments(doc.text), *_comments(new[1])) if c not in known):
        detected, fix = f"the comment `{comment}`", "To keep it, add it and push again."
        merger.report((), detected, "the merged text has no place for it", fix, "warning")
    return text, merger.problems
