"""Reading `cache`: the binary caches that keep a project's builds."""

from typing import NamedTuple

from yaml import Node

from forage_gen.matrix.keys import TEXT, Many
from forage_gen.matrix.recipes import MatrixReader

CACHES = Many(TEXT)


class Cache(NamedTuple):
    url: str


def read_caches(doc: MatrixReader, node: Node | None) -> tuple[Cache, ...]:
    return doc.values(node, "cache", Cache)
