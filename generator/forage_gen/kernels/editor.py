"""Editing TOML by splicing its text, so that whatever is not edited stays byte for byte.

No operation loses a comment, and a new key takes the style of its neighbours: a line under a
header, a dotted key, or an entry of an inline table.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from forage_gen.kernels.document import dotted
from forage_gen.kernels.outline import KeyPath, Node, Outline

_LINE_END = re.compile(r"[\r\n]")
_COMMENT_LINES = re.compile(r"(?:\r?\n[ \t]*#[^\r\n]*+)++(?=\r?\n[ \t]*(?:\r?\n|\Z)|\Z)")


@dataclass(frozen=True)
class TomlValue:
    """The text of a value, with the comments that go where it goes."""

    text: str
    above: tuple[str, ...] = ()
    beside: str = ""


class Editor:
    def __init__(self, outline: Outline) -> None:
        self.text = text = outline.text
        self._outline = outline
        self._newline = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
        # In a part of a section, a header would take over the rest of that section.
        self._takes_headers = True

    def apart(self, parent: str, names: Iterable[str]) -> Iterator[tuple[str, "Editor"]]:
        """Each of these tables below `parent`, with an editor for it. Iterate to the end.

        An edit parses the text again, so a table whose lines stand together gets those alone.
        """
        lines = [node for node in self._outline.nodes if node.is_section or node.is_statement]
        places = defaultdict(list)
        for index, node in enumerate(lines):
            places[node.path[:2]].append(index)
        own = {name: places[parent, name] for name in names}
        together = {n: (at[0], at[-1]) for n, at in own.items() if at and at[-1] - at[0] < len(at)}
        pieces, done = [], 0
        for name, (first, last) in sorted(together.items(), key=lambda item: item[1]):
            before, start, end, after = self._surroundings(lines, first, last)
            part = Editor(Outline(before + self.text[start:end] + after))
            part._newline, part._takes_headers = self._newline, lines[first].is_section
            yield name, part
            pieces += [self.text[done:start], part.text.removeprefix(before).removesuffix(after)]
            done = end
        self._splice(0, done, "".join(pieces))
        yield from ((name, self) for name in own if name not in together)

    def _surroundings(self, lines: list[Node], first: int, last: int) -> tuple[str, int, int, str]:
        """Where these lines start and end, and the headers that stand before and behind them."""
        node, following = lines[first], lines[last + 1 : last + 2]
        if node.is_section:
            end = self._line_start(following[0].start) if following else len(self.text)
            after = self.text[end : following[0].end] if following else ""
            return "", self._line_start(node.start), end, after
        section = node.parent or self._outline.root
        before = self.text[section.start : section.end] + self._newline * bool(section.path)
        start = self._next_line(lines[first - 1].end) if first else 0
        return before, start, self._next_line(lines[last].end), ""

    def has(self, path: KeyPath) -> bool:
        return bool(self._outline.under(path))

    def copy(self, path: KeyPath) -> TomlValue:
        """An array of strings, laid out as it is but without its comments."""
        node = self._outline.by_path[path]
        text, at = "", node.value_start
        for comment in self._comments(at, node.end):
            text += self.text[at : comment.start].rstrip()
            at = comment.stop
        return TomlValue(text + self.text[at : node.end])

    def respell(
        self, values: Mapping[KeyPath, str], keys: Mapping[KeyPath, str] | None = None
    ) -> None:
        """Replace scalars, and the last name of each path in `keys` wherever it is written.

        A string keeps its kind of quotes, so its new text must need no escapes.
        """
        changes: list[tuple[slice, str]] = []
        for path, new in values.items():
            node = self._outline.by_path[path]
            quote = first if (first := self.text[node.value_start]) in "\"'" else ""
            changes.append((slice(node.value_start, node.end), f"{quote}{new}{quote}"))
        for path, new in (keys or {}).items():
            written = (node.key_at(len(path) - 1) for node in self._outline.under(path))
            changes += [(key, new) for key in written if key]
        pieces, done = [], 0
        for place, new in sorted(changes):
            pieces += [self.text[done : place.start], new]
            done = place.stop
        self._splice(0, done, "".join(pieces))

    def move(self, path: KeyPath, table: KeyPath, name: str) -> None:
        """Move a key to another table, with the comments above and beside it."""
        node = self._outline.by_path[path]
        value = TomlValue(self.text[node.value_start : node.end])
        if node.is_statement:
            start = self._line_start(node.start)
            above: list[str] = []
            for comment in reversed(self._comments(0, start)):
                line = self._line_start(comment.start)
                if (
                    self._next_line(comment.stop) != start
                    or self.text[line : comment.start].strip()
                ):
                    break
                above.insert(0, self.text[comment])
                start = line
            beside = self.text[node.end : self._line_end(node.end)]
            value = TomlValue(value.text, tuple(above), beside if beside.strip() else "")
            self._drop_lines(start, node.end)
        else:
            self._cut(node)
        self.add(table, name, value)

    def remove(self, path: KeyPath) -> None:
        """Remove a key or an array item. Its comments stay behind."""
        node = self._outline.by_path[path]
        if not node.is_statement:
            inner = [self.text[comment] for comment in self._comments(node.start, node.end)]
            statement = _statement(node).start
            self._cut(node)
            self._put_above(statement, inner)
            return
        end = self._line_end(node.end)
        if comments := [self.text[comment] for comment in self._comments(node.start, end)]:
            self._splice(node.start, end, self._break(node.start).join(comments))
        else:
            self._drop_lines(self._line_start(node.start), end)

    def append(self, path: KeyPath, text: str) -> None:
        """Add an item to an array."""
        node = self._outline.by_path[path]
        at = node.children[-1].end if node.children else node.value_start + 1
        self._splice(at, at, f", {text}" if node.children else text)

    def add(
        self,
        table: KeyPath,
        name: str,
        value: TomlValue,
        *,
        after: str = "",
        first: bool = False,
        near: KeyPath = (),
    ) -> None:
        """Add a key to a table, behind the key `after`, `first` under its header, or at its end.

        A table that does not exist is made: under a header behind those of `near` if its
        surroundings have headers, and otherwise by a dotted key.
        """
        path = (*table, name)
        node, siblings = self._outline.by_path.get(table), self._entries(table)
        if node and node.is_section and (first or not siblings):
            self._add_line(node, dotted((name,)), value)
        elif siblings:
            named = [sibling for sibling in siblings if sibling.path == (*table, after)]
            self._add_behind((named or siblings)[-1], path, value)
        elif node:
            self._add_inline(node, node.value_start + 1, f"{dotted((name,))} = ", value)
        elif (outer := self._entries(table[:-1])) and not (
            self._takes_headers and _heads(table[:-1], outer[-1])
        ):
            nearby = [node for node in outer if node.path[: len(near)] == near]
            self._add_behind((nearby or outer)[-1], path, value)
        else:
            self.add_header(table, near or table[:-1])
            self.add(table, name, value)

    def add_header(self, table: KeyPath, near: KeyPath) -> None:
        """Start an empty table behind the last header of `near`, or else the last of all."""
        sections = [node for node in self._outline.nodes if node.is_section]
        nearby = [node for node in sections if node.path[: len(near)] == near]
        section = (nearby or sections or [self._outline.root])[-1]
        at = self._line_end((section.children or [section])[-1].end)
        # Comments that follow closely, and head nothing, still belong to the table above.
        if trailing := _COMMENT_LINES.match(self.text, at):
            at = trailing.end()
        self._splice(at, at, f"{self._newline}{self._break(section.start)}[{dotted(table)}]")

    def _entries(self, table: KeyPath) -> list[Node]:
        """The keys beside which another key of `table` may be written."""
        return [
            node
            for node in self._outline.under(table)
            if not node.is_section and node.parent
            if len(node.parent.path) <= len(table) < len(node.path)
        ]

    def _add_behind(self, anchor: Node, path: KeyPath, value: TomlValue) -> None:
        key = dotted(path[len(anchor.path) - len(anchor.keys) :])
        if anchor.is_statement:
            self._add_line(anchor, key, value)
        else:
            self._add_inline(anchor, anchor.end, f", {key}{self._equals(anchor)}", value)

    def _add_line(self, anchor: Node, key: str, value: TomlValue) -> None:
        lines = [*value.above, f"{key}{self._equals(anchor)}{value.text}{value.beside}"]
        at = self._line_end(anchor.end)
        newline = self._break(self._model(anchor).start)
        self._splice(at, at, "".join(newline + line for line in lines))

    def _add_inline(self, neighbour: Node, at: int, lead: str, value: TomlValue) -> None:
        self._splice(at, at, lead + value.text)
        comments = [*value.above, *filter(None, [value.beside.lstrip()])]
        self._put_above(_statement(neighbour).start, comments)

    def _model(self, anchor: Node) -> Node:
        """The key whose indentation and spacing a new key behind `anchor` takes."""
        if not anchor.is_section:
            return anchor
        earlier = [n for n in self._outline.nodes if n.is_statement and n.start < anchor.start]
        return (anchor.children or earlier[::-1] or [anchor])[0]

    def _equals(self, anchor: Node) -> str:
        model = self._model(anchor)
        return "=" if self.text[model.keys[-1].stop : model.value_start] == "=" else " = "

    def _cut(self, node: Node) -> None:
        """Take an entry out of its array or inline table, with one comma."""
        siblings = node.parent.children if node.parent else [node]
        previous = siblings[siblings.index(node) - 1].comma if node is not siblings[0] else None
        comma = previous if node.comma is None else node.comma
        text, start, end = self.text, node.start, node.end
        if comma is not None:
            text = text[:comma] + text[comma + 1 :]
            start, end = (start - 1, end - 1) if comma < start else (start, end)
        before, behind = text[:start], text[end:]
        bare_before, bare_behind = before.rstrip(" \t"), behind.lstrip(" \t")
        if bare_before.endswith("\n") and bare_behind.startswith(("\r", "\n")):
            text = bare_before + bare_behind.partition("\n")[2]
        elif bare_behind.startswith(("\r", "\n", "]", "}")) and not bare_before.endswith("\n"):
            text = bare_before + behind
        else:
            text = before + bare_behind
        self._splice(0, len(self.text), text)

    def _drop_lines(self, start: int, end: int) -> None:
        """Remove whole lines, leaving a text without a final line end without one."""
        stop = self._next_line(end)
        if stop == self._line_end(end):
            start = len(self.text[:start].rstrip("\r\n"))
        self._splice(start, stop, "")

    def _put_above(self, statement: int, comments: list[str]) -> None:
        self._splice(statement, statement, "".join(c + self._break(statement) for c in comments))

    def _comments(self, start: int, end: int) -> list[slice]:
        return [comment for comment in self._outline.comments if start <= comment.start < end]

    def _line_start(self, at: int) -> int:
        return self.text.rfind("\n", 0, at) + 1

    def _line_end(self, at: int) -> int:
        return match.start() if (match := _LINE_END.search(self.text, at)) else len(self.text)

    def _next_line(self, at: int) -> int:
        return self.text.find("\n", at) + 1 or len(self.text)

    def _break(self, at: int) -> str:
        """A line end, and the indentation of the line at `at`."""
        line = self.text[self._line_start(at) : self._line_end(at)]
        return self._newline + line.removesuffix(line.lstrip(" \t"))

    def _splice(self, start: int, end: int, text: str) -> None:
        if self.text[start:end] != text:
            self.text = self.text[:start] + text + self.text[end:]
            self._outline = Outline(self.text)


def _heads(table: KeyPath, entry: Node) -> bool:
    """Whether `entry` stands right under the header of `table`."""
    return entry.is_statement and entry.parent is not None and entry.parent.path == table


def _statement(node: Node) -> Node:
    while not node.is_statement and node.parent:
        node = node.parent
    return node
