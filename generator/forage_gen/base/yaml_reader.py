"""A YAML document read as written, with a place for every node.

Each accessor records a problem and returns nothing when a node has the wrong shape, so that one
pass finds all the problems of a file.
"""

import os
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from forage_gen.base.files import fits_nix, locale_advice, read_text
from forage_gen.base.problems import Location, Problem, Severity
from forage_gen.base.suggestions import TRUTH, BadValue, did_you_mean, look_alike
from forage_gen.base.yaml_nodes import compose, place_of

T = TypeVar("T")

_TAG = "tag:yaml.org,2002:"
_NO_MATRIX = "Check the path, or write a first one with `forage-gen init`."


class Located(NamedTuple, Generic[T]):
    """A value with the user's spelling of it and its place."""

    value: T
    text: str
    location: Location


def matching(pattern: str, constraint: str, fix: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise BadValue(constraint, fix)
        return text

    return parse


def boolean(text: str) -> bool:
    if text.lower() not in TRUTH:
        raise BadValue("it must be true or false", "Write `true` or `false`.")
    return TRUTH[text.lower()]


def is_null(node: Node) -> bool:
    return bool(node.tag == _TAG + "null")


def describe(node: Node) -> str:
    """A node as messages name it, without the password of a URL."""
    if isinstance(node, ScalarNode):
        text = re.sub(r"(://[^/:@]*:)[^/]*@", r"\1***@", node.value)
        text = text if len(text) <= 200 else text[:197] + "..."
        return f"`{text}`" if text else "an empty value"
    return "a list" if isinstance(node, SequenceNode) else "a map"


def _space_after(key: str) -> str:
    return f"Put a space after `{key}:`."


class YamlReader:
    def __init__(self, path: Path, text: str | None = None, component: str = "matrix") -> None:
        """Read the file, or `text` under the name `path`. Raises InputError unless it is YAML."""
        self.path = path
        self.problems: list[Problem] = []
        self._reported: set[Problem] = set()
        if text is None:
            text = read_text(path, _NO_MATRIX) if component == "matrix" else read_text(path)
        # libyaml leaves a byte order mark out of its positions.
        self.text = text = text.lstrip("\ufeff")
        self.top = compose(text, str(path), component)

    def place(self, node: Node | None) -> Location:
        if node is None:
            return Location(str(self.path), 1, 1)
        return place_of(node.start_mark, str(self.path))

    def _look_alike(self, node: Node | None) -> str | None:
        """Advice on a pasted character in a scalar. One that is written as an escape is meant."""
        if not isinstance(node, ScalarNode) or node.value.isascii():
            return None
        source = self.text[node.start_mark.index : node.end_mark.index]
        return look_alike(source, quotes=not node.style)

    def report(
        self,
        node: Node | None,
        rule: str,
        where: str,
        detected: str,
        constraint: str,
        fix: str,
        severity: Severity = "error",
    ) -> None:
        if advice := self._look_alike(node):
            fix = f"{advice} {fix}"
        problem = Problem(rule, severity, where, constraint, detected, fix).at(self.place(node))
        if problem not in self._reported:
            self._reported.add(problem)
            self.problems.append(problem)

    def wrong_shape(self, node: Node, where: str, wanted: str, fix: str) -> None:
        detected = f"{describe(node)} in `{where}`"
        self.report(node, "wrong-type", where, detected, f"it must be {wanted}", fix)

    def missing(
        self, node: Node | None, where: str, key: str, why: str, example: str, otherwise: str = ""
    ) -> None:
        fix = f"Add `{key}: {example}`{otherwise and f', or {otherwise}'}."
        self.report(node, "key-missing", where, f"no `{key}` in `{where}`", why, fix)

    def pairs(self, node: Node | None, where: str) -> dict[str, tuple[Node, Node]]:
        """A map's key and value nodes by key, with `<<` merges applied."""
        if node is None or is_null(node):
            return {}
        if not isinstance(node, MappingNode):
            tight = isinstance(node, ScalarNode) and re.match(r"(\w+):[^\s/]", node.value)
            fix = _space_after(tight[1]) if tight else "Write `key: value` pairs."
            self.wrong_shape(node, where, "a map", fix)
            return {}
        own: dict[str, tuple[Node, Node]] = {}
        merged: dict[str, tuple[Node, Node]] = {}
        for key, value in node.value:
            if key.tag == _TAG + "merge":
                for other in self.items(value):
                    merged = self.pairs(other, where) | merged
            elif not isinstance(key, ScalarNode):
                self.wrong_shape(key, where, "a plain key", "Quote text that holds brackets.")
            elif key.value in own:
                first = self.place(own[key.value][0]).line
                self.report(
                    key,
                    "key-duplicate",
                    where,
                    f"a second `{key.value}` in `{where}`",
                    f"the first is on line {first}",
                    "Merge the two, or remove one.",
                )
            else:
                own[key.value] = (key, value)
        return merged | own

    def fields(
        self,
        node: Node | None,
        where: str,
        keys: Collection[str],
        misplaced: Callable[[str], str | None] = lambda key: None,
    ) -> dict[str, Node]:
        """A map with a closed set of keys. `misplaced` gives advice on keys that go elsewhere."""
        found = {}
        for name, (key, value) in self.pairs(node, where).items():
            if name in keys:
                found[name] = value
            elif (joined := name.partition(":"))[0] in keys:
                self.wrong_shape(key, where, "a key and a value", _space_after(joined[0]))
                found[joined[0]] = ScalarNode(key.tag, joined[2], key.start_mark, key.end_mark)
            else:
                fix = misplaced(name) or did_you_mean(name, keys)
                self.report(
                    key, "key-unknown", where, f"`{name}` in `{where}`", "there is no such key", fix
                )
        return found

    def items(self, node: Node | None) -> list[Node]:
        """A list's items. One value needs no list."""
        if node is None or is_null(node):
            return []
        return list(node.value) if isinstance(node, SequenceNode) else [node]

    def value(
        self, node: Node | None, where: str, parse: Callable[[str], T], verbatim: bool = False
    ) -> Located[T] | None:
        """Parse one scalar from its text, so that an unquoted 3.10 stays 3.10."""
        if node is None:
            return None
        if not isinstance(node, ScalarNode) or not (node.value or node.style):
            self.wrong_shape(node, where, "one value", "Write one value here, quoted if need be.")
            return None
        text = node.value if verbatim else node.value.strip()
        try:
            if not node.tag.startswith(_TAG):
                raise BadValue(f"the YAML tag `{node.tag}` has no meaning here", "Quote the value.")
            if not fits_nix(text):
                raise BadValue("Nix cannot hold a NUL or half a character", "Remove that escape.")
            written = Located(parse(text), text, self.place(node))
        except BadValue as bad:
            detected = f"{describe(node)} in `{where}`"
            self.report(node, "value-invalid", where, detected, bad.constraint, bad.fix)
            return None
        if not text.isascii() and self._look_alike(node):
            self.report(
                node,
                "text-look-alike",
                where,
                f"{describe(node)} in `{where}`",
                "it holds a character that only looks like ASCII, and is used as written",
                'If it is meant, write it in double quotes as an escape, such as "\\u00a0".',
                "warning",
            )
        return written

    def get(self, node: Node | None, where: str, parse: Callable[[str], T]) -> T | None:
        written = self.value(node, where, parse)
        return None if written is None else written.value

    def values(self, node: Node | None, where: str, parse: Callable[[str], T]) -> tuple[T, ...]:
        """The distinct values of a list, in order."""
        written = (self.value(item, where, parse) for item in self.items(node))
        return tuple(dict.fromkeys(item.value for item in written if item is not None))

    def project_path(self, text: str, folder: bool = False) -> str:
        """Parse the path of an existing file or folder in the project, resolving links."""
        if advice := locale_advice(text):
            raise BadValue("the path cannot be opened", advice)
        root = Path(os.path.realpath(self.path.parent))
        target = Path(os.path.realpath(root / text))
        kind = "folder" if folder else "file"
        if not target.is_relative_to(root):
            raise BadValue(
                "it leaves the project, and flakes and Flox see nothing outside",
                f"Move the {kind} below the folder of {self.path.name}.",
            )
        if not (os.path.isdir if folder else os.path.isfile)(target):
            near = Path(text).parent
            _, folders, files = next(os.walk(root / near), ("", [], []))
            raise BadValue(
                f"there is no such {kind}",
                did_you_mean(
                    text,
                    ((near / name).as_posix() for name in (folders if folder else files)),
                    f"Paths start at the folder of {self.path.name}.",
                ),
            )
        path = target.relative_to(root).as_posix()
        if not fits_nix(path):
            raise BadValue("it leads to a name that is not UTF-8", f"Rename that {kind}.")
        return path
