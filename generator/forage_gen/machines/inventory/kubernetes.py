"""Kubernetes nodes, from `kubectl get nodes` as JSON, as YAML or with labels, and from `describe`.

A real node takes some 20 kB, nearly all of it images and conditions, so each reader streams.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import yaml

from forage_gen.base.files import MAX_DEPTH, MAX_TEXT_BYTES, MAX_VALUES
from forage_gen.base.problems import InputError
from forage_gen.machines.gaps import ASK_NODES
from forage_gen.machines.inventory.labels import is_telling
from forage_gen.machines.inventory.records import malformed
from forage_gen.machines.inventory.source import MAX_KUBERNETES_BYTES, SavedFile


class ClusterNode(NamedTuple):
    name: str
    line: int
    labels: Mapping[str, Any]
    capacity: Mapping[str, Any]


def _is_other_kind(kind: object) -> bool:
    return isinstance(kind, str) and kind.isascii() and kind.isalnum() and kind.lower() != "node"


def _damaged(file: SavedFile, line: int | None, detected: str) -> InputError:
    constraint = "it must be a whole list of Kubernetes nodes"
    return InputError([malformed(detected, constraint, f"Save `{ASK_NODES}`.", file.at(line))])


def _map(value: Any, key: str) -> Mapping[str, Any]:
    found = value.get(key) if isinstance(value, dict) else None
    return found if isinstance(found, dict) else {}


def _nodes_in(value: Any, line: int, file: SavedFile) -> Iterator[ClusterNode]:
    """The API's own lists leave out the `kind` of their items."""
    if isinstance(value, dict) and value.keys() == {"apiVersion", "items"}:
        raise _damaged(file, line, "a list that is cut off before its `kind`")
    items = value.get("items", [value]) if isinstance(value, dict) else value
    for item in items if isinstance(items, list) else ():
        if isinstance(item, dict) and not _is_other_kind(item.get("kind")):
            metadata = _map(item, "metadata")
            if not (isinstance(name := metadata.get("name"), str) and name):
                raise _damaged(file, line, "a node without a name")
            yield ClusterNode(
                name, line, _map(metadata, "labels"), _map(_map(item, "status"), "capacity")
            )


_FIELD = r'"\w+"\s*:\s*(?:"[^"]*"|\{[^{}]*\})'
_LIST_START = re.compile(rf'\{{\s*(?:{_FIELD}\s*,\s*)*"items"\s*:\s*\[|\[(?=\s*\{{)')
_LIST_END = re.compile(rf"\](?:(?:\s*,\s*{_FIELD})*\s*\}})?")
_GAP = re.compile(r"[\s,]*")


def _from_json(file: SavedFile) -> Iterator[ClusterNode]:
    """A list, an array, or nodes one after another as from jq. Lines around them are ignored."""
    blocks, decode = file.blocks(MAX_KUBERNETES_BYTES), json.JSONDecoder().raw_decode
    text, at, line, in_list = "", 0, 1, False
    while True:
        while len(text) - at < MAX_TEXT_BYTES // 2 and (block := next(blocks, None)) is not None:
            text, at = text[at:] + block, 0
        if at == len(text):
            break
        if (match := _GAP.match(text, at)) and match[0]:
            end = match.end()
        elif match := (_LIST_END if in_list else _LIST_START).match(text, at):
            end, in_list = match.end(), not in_list
        elif in_list or text[at] in '{"}':
            try:
                value, end = decode(text, at)
            except (ValueError, RecursionError) as failure:
                line += text.count("\n", at, getattr(failure, "pos", at))
                raise _damaged(file, line, "JSON that is damaged or cut off") from None
            yield from _nodes_in(value, line, file)
        else:
            end = text.find("\n", at) + 1 or len(text)
        line, at = line + text.count("\n", at, end), end
    if in_list:
        raise _damaged(file, line, "JSON that is cut off")


# What says nothing of hardware, in the block layout: parsing it would take most of the time.
_BULK = re.compile(
    r"\n( ++)(?:images|conditions|addresses|annotations|allocatable|nodeInfo|managedFields|spec):"
    r"(?:\n++\1(?: |- ).*+)++"
)
_LABEL = re.compile(r"""\n ++([\w.-]++/[\w.-]++): (?:[\w.-]++|"[\w.-]*+"|'[\w.-]*+')(?=\n)""")
_PROMPT = re.compile(r"(?m)^(?:```.*|\S.*[$%#>] kubectl .*|[$%] .*|\[?\w[\w.-]*@.*[$#] *)$")


class _Pruned:
    """The YAML as a stream for its parser, with empty lines in place of what is not needed.

    One more line comes first, so the parser's count from 0 gives the file's from 1.
    """

    def __init__(self, file: SavedFile) -> None:
        self._blocks, self._held = file.blocks(MAX_KUBERNETES_BYTES), "\n"
        self._file = file
        # How much the parser has taken since it last finished a node.
        self.taken = 0

    def read(self, size: int = 0) -> str:
        if self.taken > 4 * MAX_TEXT_BYTES:
            raise _damaged(self._file, None, "a node that is too large")
        text = ""
        while self._held and not text:
            block = next(self._blocks, None)
            text = self._held + (block or "")
            # A piece ends with a node, so that it cuts no bulk in two.
            end = len(text) if block is None else self._cut(text)
            text, self._held = text[:end], text[end:]
        self.taken += len(text)
        text = _BULK.sub(lambda bulk: "\n" * bulk[0].count("\n"), _PROMPT.sub("", text))
        return _LABEL.sub(lambda label: label[0] if is_telling(label[1]) else "\n", text)

    @staticmethod
    def _cut(text: str) -> int:
        ends = (text.rfind(start) for start in ("\n- ", "\n  - apiVersion", "\n---"))
        return max(*ends, 0) or (len(text) - 1 if len(text) > 2 * MAX_TEXT_BYTES else 0)


def _from_yaml(file: SavedFile) -> Iterator[ClusterNode]:
    """Each item is built from the parser's events and handed on, so the list is never held."""
    text = _Pruned(file)
    parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)(text)
    anchors: dict[str | None, Any] = {}
    # The open collections, as their values so far, and the event that opened each.
    stack: list[tuple[list[Any], Any]] = [([], None)]
    values, room = stack[0][0], MAX_VALUES
    try:
        for event in iter(parser.get_event, None):
            kind, start = type(event), event
            if kind is yaml.ScalarEvent:
                value = event.value
            elif kind is yaml.AliasEvent:
                value = anchors.get(event.anchor)
            elif isinstance(event, yaml.CollectionStartEvent):
                stack.append((values := [], event))
                if len(stack) > MAX_DEPTH:
                    raise _damaged(file, start.start_mark.line, "YAML nested too deeply")
                continue
            elif isinstance(event, yaml.CollectionEndEvent):
                value, start = stack.pop()
                values = stack[-1][0]
                if kind is yaml.MappingEndEvent:
                    pairs = zip(value[::2], value[1::2], strict=True)
                    value = {key: item for key, item in pairs if isinstance(key, str)}
                    value = {**_map(value, "<<"), **value} if "<<" in value else value
                    if _is_item(stack):
                        yield from _nodes_in(value, start.start_mark.line, file)
                        room, text.taken = MAX_VALUES - len(anchors), 0
                        continue
            else:
                continue
            if start.anchor:
                anchors[start.anchor] = value
            values.append(value)
            if (room := room - 1) < 0:
                raise _damaged(file, start.start_mark.line, "a node with too many values")
    except (yaml.YAMLError, ValueError, OverflowError) as failure:
        mark = getattr(failure, "problem_mark", None)
        raise _damaged(file, mark.line if mark else 1, "text that is not valid YAML") from None


def _is_item(stack: list[tuple[list[Any], Any]]) -> bool:
    """Whether a map that has just ended is a document, or in a top list or in `items`."""
    if len(stack) == 1:
        return True
    in_list = isinstance(stack[-1][1], yaml.SequenceStartEvent)
    return in_list and (len(stack) == 2 or (len(stack) == 3 and stack[1][0][-1:] == ["items"]))


_MARGIN = r"[> \t]*+"
_SECTION = re.compile(rf"\n{_MARGIN}([A-Z][A-Za-z -]*+):")


def _from_description(file: SavedFile) -> Iterator[ClusterNode]:
    name, line, section = None, 0, ""
    labels: dict[str, str] = {}
    capacity: dict[str, str] = {}
    start = 1
    for block in file.blocks(MAX_KUBERNETES_BYTES):
        parts = _SECTION.split(f"\n{block}".removesuffix("\n"))
        for heading, body in zip([None, *parts[1::2]], parts[::2], strict=True):
            section = heading or section
            line += bool(heading)
            if heading == "Name":
                if name:
                    yield ClusterNode(name, start, labels, capacity)
                name, start, labels, capacity = body.partition("\n")[0].strip(), line, {}, {}
            elif section == "Labels":
                labels.update(word.partition("=")[::2] for word in body.split())
            elif section == "Capacity":
                capacity.update(re.findall(r"([\w./-]++):[ \t]++(\w+)", body))
            line += body.count("\n")
            if len(labels) + len(capacity) > MAX_VALUES:
                raise _damaged(file, start, "a node with too many values")
    if name:
        yield ClusterNode(name, start, labels, capacity)


def _from_rows(file: SavedFile) -> Iterator[ClusterNode]:
    for number, text, _ in file.lines():
        name, *others = text.split()
        if others and "kubernetes.io/" in others[-1]:
            labels = dict(pair.partition("=")[::2] for pair in others[-1].split(","))
            yield ClusterNode(name, number, labels, {})


_FORMATS = {
    r'"kind"\s*:\s*"(Node|NodeList|List)"': _from_json,
    r"""(?m)^[ -]*+kind: ["']?(Node|NodeList|List)["']? *$""": _from_yaml,
    rf"(?m)^{_MARGIN}Name:.*\n+(?:{_MARGIN}Roles:.*\n+)?{_MARGIN}Labels:": _from_description,
    r"kubernetes\.io/(arch|os)=\w+,": _from_rows,
}


def read_nodes(file: SavedFile) -> Iterable[ClusterNode] | None:
    """None if the file is of another format. Raises InputError if it is damaged."""
    reader = next((read for sign, read in _FORMATS.items() if re.search(sign, file.head)), None)
    return reader and reader(file)
