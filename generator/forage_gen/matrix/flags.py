"""Reading `cflags` and `env`, whose text reaches the compiler as it is written."""

import re
from collections.abc import Sequence
from itertools import pairwise

from yaml import Node, ScalarNode

from forage_gen.base.suggestions import BadValue
from forage_gen.base.yaml_reader import is_null
from forage_gen.compat.facts import Catalog
from forage_gen.matrix.recipes import MatrixReader

_LEAST_MIB = 100


def _not_native(text: str) -> str:
    if re.search(r"(^|[\s=,])-m\w+=native\b", text):
        raise BadValue(
            "`native` makes the result depend on the machine that builds it",
            "Choose a `cpu_isa`, and name the CPU in `-mtune=` if you want tuning.",
        )
    return text


def _flags(text: str) -> list[str]:
    """An item is one argument, unless it is plainly several: `-O2 -g`, `-include config.h`."""
    if not _not_native(text):
        raise BadValue("a flag cannot be empty", "Remove it.")
    words = text.split()
    plain = all(re.fullmatch(r"[\w=+,./:-]+", word) for word in words)
    separate = all(
        word.startswith("-") or re.fullmatch(r"--?[A-Za-z-]+", before)
        for before, word in pairwise(words)
    )
    return words if plain and separate else [text]


def _split_at_comma(first: Node, second: Node) -> bool:
    """Whether only a comma stands between two unquoted values in brackets."""
    end, start = first.end_mark, second.start_mark
    unquoted = all(isinstance(node, ScalarNode) and not node.style for node in (first, second))
    return unquoted and (end.line, end.column + 1) == (start.line, start.column)


def _refuse_split(doc: MatrixReader, parts: Sequence[Node], where: str) -> None:
    whole = ",".join(part.value for part in parts)
    constraint = "inside brackets, YAML splits it at each comma"
    doc.report(
        parts[0],
        "value-split",
        where,
        f"`{whole}` in `{where}`",
        constraint,
        f'Quote it: "{whole}".',
    )


def _runs(nodes: Sequence[Node]) -> list[list[Node]]:
    """Items with nothing but a comma between them stand together."""
    runs: list[list[Node]] = []
    for node in nodes:
        if runs and _split_at_comma(runs[-1][-1], node):
            runs[-1].append(node)
        else:
            runs.append([node])
    return runs


def _doubt_expansion(doc: MatrixReader, node: Node, where: str, name: str = "") -> None:
    """The linker's own `$ORIGIN` and `$LIB` are meant to stay."""
    found = re.findall(r"\$[{(]?((?!ORIGIN|LIB\b)[A-Za-z_]\w*)", node.value)
    if found:
        replaces = name in found
        doc.report(
            node,
            "value-not-expanded",
            where,
            f"`${found[0]}` in `{name or where}`",
            f"nothing expands it, so the build would lose its own {name}"
            if replaces
            else "nothing expands it, and the build gets those very characters",
            "Write the value out. To build on what nixpkgs sets, use `extend`.",
            "error" if replaces else "warning",
        )


def memory_size(text: str) -> int:
    """In MiB. A gigabyte of memory is 1,024 MiB however it is spelt."""
    found = re.fullmatch(r"([0-9]{1,7}(?:\.[0-9]{1,3})?) ?([MG])(?:i?B|i)?", text, re.IGNORECASE)
    if not found:
        raise BadValue("it is a number with the unit M or G", "Write it as in `5G` or `1500M`.")
    size = round(float(found[1]) * (1024 if found[2] in "Gg" else 1))
    if size < _LEAST_MIB:
        raise BadValue(f"no compiler makes do with under {_LEAST_MIB}M", "Did you mean G for M?")
    return size


def read_cflags(doc: MatrixReader, node: Node) -> tuple[str, ...]:
    items = doc.items(node)
    # The compiler's options that pass a list on, and any whose value was cut short.
    passes_on = {"-Wl", "-Wa", "-Wp"}
    for run in _runs(items):
        for index, (first, second) in enumerate(pairwise(run)):
            if first.value in passes_on or ("=" in first.value and second.value[:1] not in "-@"):
                _refuse_split(doc, run[index:], "cflags")
                break
    flags = []
    for item in items:
        if found := doc.value(item, "cflags", _flags):
            flags += found.value
            _doubt_expansion(doc, item, "cflags")
            for level in (flag for flag in found.value if re.fullmatch("-O(?!3)\\w*", flag)):
                doc.report(
                    item,
                    "cflags-overridden",
                    "cflags",
                    f"`{level}` in `cflags`",
                    "PyTorch puts its own `-O2` and `-O3` after it, so torch is compiled without",
                    "Remove it.",
                    "warning",
                )
    return tuple(flags)


def read_env(doc: MatrixReader, node: Node, catalog: Catalog) -> dict[str, str]:
    def variable(name: str) -> str:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise BadValue("it is not a variable name", "Use letters, digits and `_`.")
        if name in catalog.reserved_env:
            raise BadValue("the recipe sets this variable itself", catalog.reserved_env[name])
        return name

    pairs = list(doc.pairs(node, "env").values())
    # The rest of a value that YAML has split is a key without one.
    pieces = [key if is_null(value) and not value.value else value for key, value in pairs]
    split = [run for run in _runs(pieces) if len(run) > 1]
    for run in split:
        _refuse_split(doc, run, "env")
    env = {}
    for key, value in () if split else pairs:
        name = doc.value(key, "env", variable)
        text = doc.value(value, "env", _not_native, verbatim=True)
        if name and text:
            env[name.value] = text.value
            doc.variables.setdefault((name.value, text.value), name.location)
            _doubt_expansion(doc, value, "env", name.value)
    return env
