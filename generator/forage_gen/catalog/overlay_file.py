"""An overlay's text and file: finding, reading and editing them."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from yaml import MappingNode

from forage_gen.base.atomic import write_atomic
from forage_gen.base.files import encode_like, is_inside, read_bytes, unwritable
from forage_gen.base.problems import ForageError, InputError, errors
from forage_gen.base.suggestions import BadValue
from forage_gen.base.yaml_editor import CannotEdit, block, edited
from forage_gen.base.yaml_reader import YamlReader
from forage_gen.catalog.decoding import structure
from forage_gen.catalog.overlay import FORMAT, Overlay, plain_entry, public_name
from forage_gen.catalog.overlay_reader import entry_nodes, overlay_document, read_overlay
from forage_gen.catalog.schema import tables
from forage_gen.compat.facts import Catalog

DEFAULT_OVERLAY = Path("catalog.yaml")
EMPTY = f"format: {FORMAT}\n"


def overlay_text(overlay: Overlay) -> str:
    entries = {
        public_name(name): {str(key): plain_entry(tables()[name], row) for key, row in rows.items()}
        for name, rows in overlay.entries.items()
    }
    return "\n".join([EMPTY, *block(entries), ""])


def stamped(text: str, version: int) -> str:
    """An overlay's text that says its format, and which stored version it is. Raises CannotEdit."""
    doc = overlay_document("overlay", text)
    header = {"format": FORMAT, "store_version": version}
    if isinstance(doc.top, MappingNode) and not doc.top.flow_style:
        # New keys go to the top, where a reader looks for them.
        first, written = doc.top.value[0][0].start_mark, doc.pairs(doc.top, "catalog")
        at = first.line + (doc.top.value[0][0].value == "format")
        lines = text.splitlines(keepends=True)
        end = "\r\n" if "\r\n" in text else "\n"
        if at < len(lines) or text.endswith("\n"):
            lines[at:at] = [
                f"{' ' * first.column}{key}: 0{end}" for key in header if key not in written
            ]
        text = "".join(lines)
    return edited(text, {(key,): value for key, value in header.items()})


def with_fields(doc: YamlReader, fields: Overlay) -> str:
    """An overlay's text with each of these fields set. Raises CannotEdit."""
    written = doc.pairs(doc.top, "catalog")
    changes: dict[tuple[str, ...], object] = {}
    for name, entries in fields.entries.items():
        table = tables()[name]
        heading = name if name in written else public_name(name)
        rows = doc.pairs(written[heading][1], heading) if heading in written else {}
        spelt = {structure(key, table.key_type): key for key in rows if not key.startswith(".")}
        for key, entry in entries.items():
            values = plain_entry(table, entry)
            if key not in spelt:
                changes[heading, str(key)] = values or None
            else:
                changes |= {(heading, spelt[key], n): value for n, value in values.items()}
    return edited(doc.text, changes)


def without(doc: YamlReader, table: str, key: object, field: str = "") -> str:
    """An overlay's text without a row or a field. Read it back: aliases may get in the way."""
    text, nodes = doc.text, entry_nodes(doc, table, key, field)
    if nodes is None:
        return text
    parent, start, end = nodes[0], nodes[1].start_mark, nodes[2].end_mark
    if isinstance(parent, MappingNode) and parent.flow_style:
        before = text[: start.index]
        after, commas = re.subn(r"^\s*,\s*", "", text[end.index :])
        return (before if commas else before.rstrip().removesuffix(",")) + after
    # The key's line, and those below it that are indented further or are items of its list.
    lines = rf".*\n?((\s*\n)? {{{start.column}}}[ -].*\n?)*"
    return text[: start.index - start.column] + re.sub(lines, "", text[start.index :], count=1)


def with_entries(text: str, file: str, later: Overlay, base: Catalog) -> str:
    """An overlay's text with the entries of `later` written into it, keeping its comments.

    Raises CannotEdit where that would change more, as it may with anchors and merges.
    """
    doc = overlay_document(file, text)
    wanted = read_overlay(doc, base).updated(later)
    fields = {
        name: {key: {n: wanted.entries[name][key][n] for n in row} for key, row in rows.items()}
        for name, rows in later.entries.items()
    }
    result = with_fields(doc, Overlay(fields))
    with suppress(InputError):
        if read_overlay(overlay_document(file, result), base).over(base) == wanted.over(base):
            return result
    raise CannotEdit


def named_by(matrix: Path) -> Path | None:
    """The file of a matrix's `catalog` key, which need not exist yet."""
    if not os.path.isfile(matrix):
        return None
    doc = YamlReader(matrix)
    _, node = doc.pairs(doc.top, "matrix.yaml").get("catalog", (None, None))

    def inside(text: str) -> Path:
        if not is_inside(matrix.parent, matrix.parent / text):
            raise BadValue("it leaves the project", f"Keep it below the folder of {matrix.name}.")
        return matrix.parent / text

    path = doc.get(node, "catalog", inside) if doc.items(node) else None
    if errors(doc.problems):
        raise InputError(doc.problems)
    return path


def read_file(path: Path | None, base: Catalog) -> Overlay:
    """The overlay in a file, or without a path an empty one."""
    return read_overlay(overlay_document(path), base) if path else Overlay()


@contextmanager
def changing(path: Path) -> Iterator[None]:
    """Turn a failure to edit or write the file into its problem."""
    try:
        yield
    except CannotEdit:
        reason = "an edit would change more than it should"
        fix = "Write its anchors, aliases and merges out."
        raise ForageError([unwritable(path, "catalog", reason, fix)]) from None
    except OSError as failure:
        fix = "Check the folder and its permissions."
        raise ForageError([unwritable(path, "catalog", str(failure.strerror), fix)]) from None


def write_file(path: Path, text: str) -> None:
    with changing(path):
        if os.path.lexists(path) and not os.path.isfile(path):
            raise OSError(0, "it is not a plain file")
        old = read_bytes(path) if os.path.isfile(path) else b""
        if (data := encode_like(text, old)) != old:
            write_atomic(path, data)


def add_to_file(path: Path, later: Overlay, base: Catalog) -> None:
    """Write the entries into the file as it is now, or into a new one."""
    text = overlay_document(path).text if os.path.lexists(path) else EMPTY
    with changing(path):
        write_file(path, with_entries(text, str(path), later, base))
