"""A file of saved output, read in pieces: a large cluster's list of nodes fills no memory."""

import codecs
import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

from forage_gen.base.files import MAX_TEXT_BYTES, MIB, check_size, read_bytes, too_large
from forage_gen.base.problems import Location
from forage_gen.machines.reading import plain_line, plain_text

MAX_KUBERNETES_BYTES = 512 * MIB
MAX_LISTING_BYTES = 64 * MIB
MAX_LINES = 1_000_000

_SPLIT = "Split the inventory, or save less of each machine."
_NOISE = re.compile(
    r"""[$%] |(\(\S+\) )?\[?[\w.-]+@[\w.-]+[: ][^,;|\t]*[$#%]( |$)|[-=+|:,;"\s]*$"""
)


class TextLine(NamedTuple):
    """A line that is not blank, as `plain_line` leaves it."""

    number: int
    text: str
    is_comment: bool = False


class SavedFile:
    """`head` is its start, by which its format is known, and all of one machine's output."""

    def __init__(self, name: str, stream: BinaryIO) -> None:
        self.name, self._stream = name, stream
        start = stream.read(MAX_TEXT_BYTES + 1)
        self.size = len(start)
        self.is_zip = start.startswith(b"PK\x03\x04")
        decoder = codecs.getincrementaldecoder(json.detect_encoding(start))("replace")
        self._decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
        self._start = self._decoder.decode(start, self.size <= MAX_TEXT_BYTES)
        self.head = plain_text(self._start)

    def at(self, line: int | None = None) -> Location:
        return Location(self.name, line)

    def blocks(self, limit: int) -> Iterator[str]:
        """The text, in pieces that end with a line unless one is very long. It is read once."""
        held = self._start
        for data in chain([b""], iter(partial(self._stream.read, MIB), b"")):
            self.size += len(data)
            if self.size > limit:
                raise too_large(f"more than {limit // MIB} MiB", self.at(), _SPLIT)
            held += self._decoder.decode(data)
            end = held.rfind("\n") + 1 or (len(held) if len(held) > MIB else 0)
            yield plain_text(held[:end])
            held = held[end:]
        yield plain_text(held)

    def lines(self) -> Iterator[TextLine]:
        number = 0
        for block in filter(None, self.blocks(MAX_LISTING_BYTES)):
            if number + block.count("\n") > MAX_LINES:
                raise too_large(f"more than {MAX_LINES:,} lines", self.at(), _SPLIT)
            for line in block.removesuffix("\n").split("\n"):
                number += 1
                if (text := plain_line(line)).strip():
                    yield TextLine(number, text, line.startswith("#"))

    def check_is_small(self) -> None:
        check_size(self.size, MAX_TEXT_BYTES, self.name)


@contextmanager
def opened(path: Path) -> Iterator[SavedFile]:
    """`-` is stdin. Raises InputError if the file is unreadable."""
    with ExitStack() as stack:
        stream: BinaryIO | None = None
        if str(path) == "-":
            stream = sys.stdin.buffer if sys.stdin else io.BytesIO()
        else:
            with suppress(OSError, ValueError):
                if path.is_file() or path.is_fifo():
                    stream = stack.enter_context(open(path, "rb"))
        # `read_bytes` takes a terminal, and says what is wrong with anything else.
        yield SavedFile(str(path), stream or io.BytesIO(read_bytes(path, limit=MAX_TEXT_BYTES)))


def is_noise(text: str) -> bool:
    """Whether a line is a shell's prompt, or only rules and separators."""
    return bool(_NOISE.match(text))
