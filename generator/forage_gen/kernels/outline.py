"""Where each key, value and comment stands in a TOML text.

tomllib gives values and tomlkit gives layout, but neither gives positions. This scanner adds only
those. It takes more than is TOML, and stops where it cannot go on; tomllib then says why.
"""

import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

KeyPath = tuple[str | int, ...]

_BLANK = re.compile(r"[ \t]*")
_SPACE = re.compile(r"[ \t\r\n]*")
_COMMENT = re.compile(r"#[^\r\n]*")
_EQUALS = re.compile(r"=[ \t]*")
_CLOSING = re.compile(r"[\]}]")
_BASIC = r'"(?:[^"\\]|\\.)*+"'
_LITERAL = r"'[^']*'"
_KEY = re.compile(rf"{_BASIC}|{_LITERAL}|[^\s.=\]]+")
_SCALAR = re.compile(
    r'"""(?:[^"\\]|\\.|"(?!""))*+"{3,5}'
    r"|'''.*?'{3,5}"
    rf"|{_BASIC}|{_LITERAL}"
    r"|[^\s,\]}#]+(?: [0-9][^\s,\]}#]*)?",  # a space may part a date from its time
    re.DOTALL,
)


@dataclass(eq=False, slots=True)
class Node:
    """A table header with its statements, a `key = value`, or an item of an array.

    `start:end` covers the header, or the key and the value. The root has no parent.
    """

    path: KeyPath
    parent: "Node | None"
    start: int
    end: int = 0
    is_section: bool = False
    keys: list[slice] = field(default_factory=list)
    """The parts of the key as written. They spell the last names of `path`."""
    value_start: int = 0
    comma: int | None = None
    """The comma after an item of an array or an inline table."""
    children: list["Node"] = field(default_factory=list)

    @property
    def is_statement(self) -> bool:
        """Whether this is a `key = value` that has its lines to itself."""
        return not self.is_section and self.parent is not None and self.parent.is_section

    def key_at(self, depth: int) -> slice | None:
        """Where this node spells `path[depth]`, if it does."""
        named = [index for index, part in enumerate(self.path) if isinstance(part, str)]
        spelled = dict(zip(reversed(named), reversed(self.keys), strict=False))
        return spelled.get(depth)


class Outline:
    """The nodes and comments of a text, in the order in which they are written.

    `check` is told the keys and values so far, the depth and the offset, and may raise to stop.
    """

    def __init__(self, text: str, check: Callable[[int, int, int], None] | None = None) -> None:
        self.text = text
        self.root = section = Node((), None, 0, is_section=True)
        self.nodes: list[Node] = []
        self.comments: list[slice] = []
        self._check = check
        self._at = self._values = 0
        self._last_index: dict[KeyPath, int] = {}

        with suppress(ValueError, IndexError):
            while self._peek():
                if text[self._at] == "[":
                    section = self._header()
                else:
                    self._entry(section, len(section.keys), keyed=True)
        # Dotted keys imply tables that have no node.
        self.by_path = {node.path: node for node in self.nodes}

    @cached_property
    def _by_table(self) -> dict[KeyPath, list[Node]]:
        groups: dict[KeyPath, list[Node]] = {}
        for node in self.nodes:
            groups.setdefault(node.path[:2], []).append(node)
        return groups

    def under(self, path: KeyPath) -> list[Node]:
        nodes = self._by_table.get(path[:2], ()) if len(path) > 1 else self.nodes
        return [node for node in nodes if node.path[: len(path)] == path]

    def _take(self, pattern: re.Pattern[str]) -> slice:
        match = pattern.match(self.text, self._at)
        if match is None:
            raise ValueError(f"unexpected text at offset {self._at}")
        self._at = match.end()
        return slice(*match.span())

    def _count(self, values: int, depth: int) -> None:
        self._values += values
        if self._check:
            self._check(self._values, depth, self._at)

    def _peek(self) -> str:
        """Pass space and comments, and give the next character, if there is one."""
        while self.text.startswith("#", self._take(_SPACE).stop):
            self.comments.append(self._take(_COMMENT))
        return self.text[self._at : self._at + 1]

    def _keys(self, depth: int) -> list[slice]:
        keys = []
        while True:
            self._take(_BLANK)
            keys.append(self._take(_KEY))
            self._take(_BLANK)
            if self.text[self._at] != ".":
                return keys
            self._count(1, depth + len(keys))
            self._at += 1

    def _name(self, key: slice) -> str:
        written = self.text[key]
        return next(iter(tomllib.loads(f"{written}=0"))) if written[0] in "\"'" else written

    def _header(self) -> Node:
        node = Node((), self.root, self._at, is_section=True)
        brackets = 2 if self.text.startswith("[[", self._at) else 1
        self._count(brackets, 1)
        self._at += brackets
        node.keys = self._keys(1)
        for key in node.keys:
            node.path += (self._name(key),)
            if brackets == 2 and key is node.keys[-1]:
                self._last_index[node.path] = self._last_index.get(node.path, -1) + 1
            if node.path in self._last_index:
                node.path += (self._last_index[node.path],)
        node.end = self._at = self._at + brackets
        self.nodes.append(node)
        return node

    def _entry(self, parent: Node, depth: int, keyed: bool) -> Node:
        node = Node((*parent.path, len(parent.children)), parent, self._at)
        if keyed:
            node.keys = self._keys(depth)
            node.path = (*parent.path, *map(self._name, node.keys))
            depth += len(node.keys) - 1
            self._count(2, depth)
            self._take(_EQUALS)
        parent.children.append(node)
        self.nodes.append(node)

        node.value_start = self._at
        if (opening := self.text[self._at]) not in "[{":
            node.end = self._take(_SCALAR).stop
            return node
        self._count(1, depth + 1)
        self._at += 1
        while self._peek() not in "]}":
            item = self._entry(node, depth + 1, keyed=opening == "{")
            if self._peek() != ",":
                break
            self._count(1, depth + 1)
            item.comma = self._at
            self._at += 1
        node.end = self._take(_CLOSING).stop
        return node
