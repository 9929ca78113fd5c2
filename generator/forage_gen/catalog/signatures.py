"""The lines by which a log shows what went wrong."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from forage_gen.catalog.decoding import structure
from forage_gen.catalog.loading import read_data


@dataclass(frozen=True)
class Signature:
    """Each of `lines` is literal text, and then perhaps a pattern for what follows it."""

    lines: list[list[str]]
    source: list[str]
    ask: str | None = None


@dataclass(frozen=True)
class Signatures:
    causes: Mapping[str, Signature]
    failed: Signature
    succeeded: Signature
    errors: Signature


@cache
def load_signatures() -> Signatures:
    signatures: Signatures = structure(read_data("signatures"), Signatures)
    return signatures
