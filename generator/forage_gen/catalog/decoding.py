"""The cattrs converter that checks plain data and turns it into records, and its errors' places."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from types import GenericAlias
from typing import Annotated, Any, Literal, get_args, get_origin

from cattrs import BaseConverter, IterableValidationError
from yaml import MappingNode, Node, SequenceNode

from forage_gen.base.suggestions import BadValue
from forage_gen.base.yaml_reader import boolean
from forage_gen.catalog.schema import is_list, pair_type

_Hook = Callable[[Any, Any], Any]


class Invalid(BadValue):
    """A value that its annotation does not allow. `path` leads to the part of it that is wrong."""

    def __init__(
        self, constraint: str, fix: str, rule: str = "value-invalid", path: tuple[int, ...] = ()
    ) -> None:
        super().__init__(constraint, fix)
        self.rule, self.path = rule, path


DECODING_ERRORS = (Invalid, IterableValidationError)


def _is_kind(origin: object) -> Callable[[Any], bool]:
    return lambda annotation: get_origin(annotation) is origin


def _scalar(parse: Callable[[str], Any], fix: str, *native: type) -> _Hook:
    """A hook that parses text. JSON may give a value of a `native` type instead."""
    # The tables repeat a few versions and SMs many times.
    parse = lru_cache(1024)(parse)

    def hook(value: Any, _: Any) -> Any:
        if type(value) not in (str, *native):
            raise Invalid("it must be one value", fix, "wrong-type")
        try:
            return parse(str(value))
        except (ValueError, BadValue) as failure:
            raise Invalid(str(failure), fix) from None

    return hook


def _line(text: str) -> str:
    if not text.isprintable() or not text.strip() or len(text) > 1000:
        raise ValueError("it must be one line of 1 to 1000 printable characters")
    return text


def _integer(text: str) -> int:
    if not re.fullmatch("[0-9]{1,12}", text):
        raise ValueError("it must be a whole number")
    return int(text)


def _formatted(annotation: Any) -> _Hook:
    (shape,) = annotation.__metadata__

    def parse(text: str) -> str:
        if not re.fullmatch(shape.pattern, _line(text)):
            raise ValueError(f"it must be {shape.meaning}")
        return text

    return _scalar(parse, f"Write it as in `{shape.example}`.")


def _choice(annotation: Any) -> _Hook:
    def parse(text: str) -> str:
        if text not in get_args(annotation):
            raise ValueError("there is no such value")
        return text

    return _scalar(parse, f"Use one of: {', '.join(get_args(annotation))}.")


def _list(annotation: Any) -> _Hook:
    kind, as_list = get_origin(annotation), GenericAlias(list, get_args(annotation)[0])

    def hook(value: Any, _: Any) -> Any:
        # One value needs no list.
        items = value if isinstance(value, list) else [] if value is None else [value]
        return kind(structure(items, as_list))

    return hook


def _pairs(value: Any, annotation: Any) -> Any:
    if value is None:
        return ()
    if not isinstance(value, dict):
        raise Invalid("it must be a map", "Write `key: value` pairs.", "wrong-type")
    pairs = structure(value.items(), GenericAlias(list, pair_type(annotation)))
    seen = set()
    for index, (key, _) in enumerate(pairs):
        if key in seen:
            raise Invalid("a key may stand only once", "Remove one.", "key-duplicate", (index, 0))
        seen.add(key)
    return tuple(pairs)


def _two_numbers(value: Any, _: Any) -> tuple[int, ...]:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise Invalid(
            "it must be a list of two numbers", "Write it as in `[20, 40]`.", "wrong-type"
        )
    return tuple(structure(value, list[int]))


# Converter would compile a function for each record at every start.
_converter = BaseConverter()
_converter.register_structure_hook(str, _scalar(_line, "Write one line of text."))
_converter.register_structure_hook(int, _scalar(_integer, "Write digits only.", int))
_converter.register_structure_hook(bool, _scalar(boolean, "Write `true` or `false`.", bool))
_converter.register_structure_hook_factory(is_list, _list)
_converter.register_structure_hook_func(pair_type, _pairs)
_converter.register_structure_hook_func(lambda kind: kind == tuple[int, int], _two_numbers)
_converter.register_structure_hook_factory(_is_kind(Literal), _choice)
_converter.register_structure_hook_factory(_is_kind(Annotated), _formatted)
_converter.register_structure_hook_factory(
    lambda kind: hasattr(kind, "parse"),
    lambda kind: _scalar(kind.parse, "`forage-gen catalog show` has examples."),
)


def structure(data: Any, annotation: Any) -> Any:
    """The value of this type that plain data stands for. Raises one of DECODING_ERRORS."""
    return _converter.structure(data, annotation)


def _entries(node: Node) -> dict[str, tuple[Node, Node]]:
    return {key.value: (key, value) for key, value in node.value if isinstance(key.value, str)}


def causes(failure: Exception, path: tuple[Any, ...] = ()) -> Iterator[tuple[Invalid, Any]]:
    """Each invalid value behind one of DECODING_ERRORS, with the indices that lead to it."""
    if isinstance(failure, IterableValidationError):
        for inner, note in failure.group_exceptions()[0]:
            yield from causes(inner, (*path, note.index))
    elif isinstance(failure, Invalid):
        yield failure, (*path, *failure.path)
    else:
        raise failure


def node_at(node: Node, path: tuple[int, ...]) -> Node:
    """The node of an error's path: a list's item, or the key (0) or value (1) of a map's entry."""
    if isinstance(node, SequenceNode) and path:
        return node_at(node.value[path[0]], path[1:])
    if isinstance(node, MappingNode) and path[1:]:
        return node_at(list(_entries(node).values())[path[0]][path[1]], path[2:])
    return node
