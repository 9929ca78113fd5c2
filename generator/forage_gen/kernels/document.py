"""A parsed TOML file that can say where each of its keys is."""

import json
import re
import tomllib
from dataclasses import dataclass
from typing import Any

from forage_gen.compat.problems import Location
from forage_gen.errors import InputError
from forage_gen.kernels.findings import READING
from forage_gen.kernels.outline import KeyPath, Outline

Data = dict[str, Any]


@dataclass(frozen=True)
class Document:
    file: str
    data: Data
    outline: Outline

    def get(self, *path: str | int) -> Any:
        """The value at `path`, or None."""
        value: Any = self.data
        for part in path:
            try:
                value = value[part]
            except (LookupError, TypeError):
                return None
        return value

    def locate(self, *path: str | int) -> Location:
        """Where a key or an array item is written; for one that is absent, its nearest table."""
        while path:
            node = self.outline.get(path) or next(iter(self.outline.under(path)), None)
            if node is not None:
                key = node.key_at(len(path) - 1)
                return _location(self.file, self.outline.text, key.start if key else node.start)
            path = path[:-1]
        return Location(self.file, 1, 1)


def parse_document(text: str, file: str) -> Document:
    """Raises InputError unless `text` is TOML."""
    try:
        return Document(file, tomllib.loads(text), Outline(text))
    except (ValueError, RecursionError) as failure:
        reason = "values nested too deeply" if isinstance(failure, RecursionError) else str(failure)
        at = _location(file, text, len(text.rstrip()) if "end of document" in reason else 0)
        if match := re.search(r"\(at line (\d+), column (\d+)\)$", reason):
            at = Location(file, int(match[1]), int(match[2]))
        reason = re.sub(r" \(at [^()]*\)$|; use sys\..*", "", reason)
        problem = READING.problem(
            "error",
            "toml-syntax",
            at,
            detected=reason[0].lower() + reason[1:],
            constraint="the file must be valid TOML",
            fix=_syntax_advice(text.split("\n")[(at.line or 1) - 1], reason),
        )
        raise InputError([problem]) from failure


def quoted(text: str) -> str:
    """A TOML string."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def dotted(path: KeyPath) -> str:
    """A path as TOML spells it, with array positions in brackets."""
    parts = [
        f"[{part}]"
        if isinstance(part, int)
        else "." + (part if re.fullmatch(r"[A-Za-z0-9_-]+", part) else quoted(part))
        for part in path
    ]
    return "".join(parts).removeprefix(".")


def _location(file: str, text: str, offset: int) -> Location:
    return Location(file, text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))


def _syntax_advice(line: str, reason: str) -> str:
    if "{%" in line or "{{" in line:
        return "This looks like a template. Fill in its placeholders first."
    if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return "Resolve the merge conflict first."
    if line.startswith("```"):
        return "Remove the Markdown fence around the text."
    if re.search(r"\r(?!$)", line):
        return "Save the file with LF or CRLF line ends."
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return "Replace the typographic quotes with straight ones."
    if re.search("[\u00a0\u200b\u202f\u3000\ufeff]", line):
        return "Replace the invisible or non-breaking space on this line with an ordinary one."
    if reason.startswith("Cannot"):
        return "Define each key and each table once."
    if "\\" in reason or "hex" in reason:
        return "Write paths with `/`; a backslash in a string starts an escape."
    return "Look for a missing quote, comma or bracket here or just before."
