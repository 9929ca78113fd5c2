"""Reading `build`, `include` and `overrides`."""

import re
from collections.abc import Callable
from typing import Any

from yaml import MappingNode, Node

from forage_gen.base.nixlang import project_path
from forage_gen.base.suggestions import one_of
from forage_gen.base.yaml_reader import boolean, is_null, matching
from forage_gen.compat.facts import Catalog
from forage_gen.matrix.axes import AXIS_KEYS, BLAS, AxisParser, read_axes, read_match, require_axes
from forage_gen.matrix.crossing import MAX_COMBINATIONS, count, too_large
from forage_gen.matrix.flags import memory_size, read_cflags, read_env
from forage_gen.matrix.keys import BOOLEAN, PATH, TEXT, Fields, Key, KeyType, Many, Named, Scalar
from forage_gen.matrix.recipes import MatrixReader
from forage_gen.matrix.sources import PATCHES, SOURCE, read_patches, read_torch_source
from forage_gen.matrix.spec import AXES, Axes, Include, Override

BUILD_KEYS = {
    "source": Key(
        "`prebuilt` for an official binary, or a version or fork to compile in place of "
        "nixpkgs' own.",
        SOURCE,
    ),
    "patches": Key("Patches for torch, or by name for what it is built on.", PATCHES, recipe=2),
    "multi_gpu": Key(
        "`false` leaves NCCL and NVSHMEM out, so `torch.distributed` has no NCCL backend.",
        BOOLEAN,
        recipe=2,
    ),
    "specialise_libraries": Key(
        "Compile ROCm's libraries for these GPUs alone.", BOOLEAN, recipe=2
    ),
    "memory_per_job": Key(
        "What one compiler of torch needs, such as 5G, if not the catalog's figure.", recipe=2
    ),
    "blas": Key("The BLAS library. The default is OpenBLAS, for the CPU level.", BLAS),
    "ptx": Key("Also embed PTX for the highest SM, so that later GPUs can compile it.", BOOLEAN),
    "cflags": Key("Compiler flags, appended to those of the CPU level.", Many(TEXT)),
    "env": Key("Variables to export before configuring.", Named(TEXT)),
    "companions": Key(
        "torchvision or torchaudio, to build on this torch with its flags, `env` and GPUs.",
        Many(Scalar(hints=lambda catalog: catalog.companions)),
    ),
    "system_features": Key(
        "Added to `requiredSystemFeatures`, such as gccarch-x86-64-v4.", Many(TEXT)
    ),
    "extend": Key("A Nix file with a function from the torch derivation to a new one."),
}


def _misplaced(key: str) -> str | None:
    if re.fullmatch(r"(max_)?(jobs|cores)", key.lower().replace("-", "_")):
        return "Set `memory_per_job`, which suits every builder, or use `nix build --cores N`."
    return None


def _by_type(doc: MatrixReader, node: Node, name: str, shape: KeyType) -> object:
    """The value of a key that needs no reader of its own."""
    if isinstance(shape, Many):
        found = (_by_type(doc, item, name, shape.item) for item in doc.items(node))
        return tuple(value for value in found if value is not None)
    if shape is PATH:
        return doc.get(node, name, lambda text: project_path(doc.project_path(text)))
    if shape is BOOLEAN:
        return doc.get(node, name, boolean)
    choices = shape.choices if isinstance(shape, Scalar) else ()
    return doc.get(node, name, one_of(choices, name) if choices else str)


def read_build(doc: MatrixReader, node: Node | None, catalog: Catalog) -> dict[str, Any]:
    """The keys that are given, as changes to Settings."""
    feature = matching(r"\S+", "a system feature is one word", "List each feature by itself.")
    companion = one_of(catalog.companions, "companion")
    readers: dict[str, Callable[[Node], object]] = {
        "source": lambda n: read_torch_source(doc, n, catalog),
        "patches": lambda n: read_patches(doc, n, catalog),
        "blas": lambda n: doc.get(n, "blas", one_of(catalog.blas, "BLAS")),
        "memory_per_job": lambda n: doc.get(n, "memory_per_job", memory_size),
        "cflags": lambda n: read_cflags(doc, n),
        "env": lambda n: read_env(doc, n, catalog),
        "companions": lambda n: tuple(sorted(doc.values(n, "companions", companion))),
        "system_features": lambda n: tuple(sorted(doc.values(n, "system_features", feature))),
        "extend": lambda n: doc.get(n, "extend", doc.project_path),
    }
    read = {}
    for name, value in doc.fields(node, "build", BUILD_KEYS, _misplaced).items():
        if not is_null(value):
            key, own = BUILD_KEYS[name], readers.get(name)
            doc.needs_recipe(key.recipe, value, f"`{name}`")
            read[name] = own(value) if own else _by_type(doc, value, name, key.shape)
    return {name: value for name, value in read.items() if value is not None}


PIN_NAMES = Many(Scalar(hints=lambda catalog: catalog.pins))
INCLUDE_KEYS = {
    **AXIS_KEYS,
    "nixpkgs": Key("This entry's own pins, which no override changes.", PIN_NAMES),
}
OVERRIDE_KEYS = {
    "match": Key(
        "The builds to change. Every axis must match, by any of its values.",
        Fields(AXIS_KEYS),
        required="{gpu_arch: cpu}",
    ),
    "build": Key(
        "Their settings. `env` and `patches` merge, and lists replace.", Fields(BUILD_KEYS)
    ),
    "nixpkgs": Key("Their pins, in order of preference.", PIN_NAMES),
}


def read_pin_names(doc: MatrixReader, node: Node | None, catalog: Catalog) -> tuple[str, ...]:
    return doc.values(node, "nixpkgs", one_of(catalog.pins, "pin"))


def _include(doc: MatrixReader, node: Node, matrix: Axes, spellings: AxisParser) -> Include:
    def misplaced(key: str) -> str | None:
        if key == "build" or key in set(BUILD_KEYS) - set(AXES):
            return "Build settings go in `overrides`, with a `match` for this entry."
        return None

    fields = doc.fields(node, "include", INCLUDE_KEYS, misplaced)
    axes = {**matrix, **read_axes(doc, fields, spellings)}
    if isinstance(node, MappingNode):
        require_axes(doc, node, "include", axes)
    elif is_null(node):
        doc.wrong_shape(node, "include", "a map", "Name an axis, as in {gpu_arch: sm75}.")
    nixpkgs = read_pin_names(doc, fields.get("nixpkgs"), spellings.catalog)
    return Include(axes, nixpkgs, doc.place(node))


def within_limit(doc: MatrixReader, node: Node | None, where: str, axes: Axes, total: int) -> bool:
    """`total` is the number of combinations so far, those of `axes` included."""
    if total > MAX_COMBINATIONS:
        doc.problems.append(too_large(where, axes, total).at(doc.place(node)))
    return total <= MAX_COMBINATIONS


def read_includes(
    doc: MatrixReader, node: Node | None, matrix: Axes, spellings: AxisParser
) -> tuple[Include, ...]:
    """Reading stops at the entry that passes the limit on combinations."""
    entries = []
    total = count(matrix)
    for item in doc.items(node) if total <= MAX_COMBINATIONS else ():
        entry = _include(doc, item, matrix, spellings)
        total += count(entry.axes)
        if not within_limit(doc, item, "include", entry.axes, total):
            break
        entries.append(entry)
    return tuple(entries)


def read_override(doc: MatrixReader, node: Node, spellings: AxisParser) -> Override | None:
    def misplaced(key: str) -> str | None:
        if key in BUILD_KEYS:
            return f"`{key}` belongs in this entry's `build`."
        return f"`{key}` belongs in this entry's `match`." if key in AXES else None

    fields = doc.fields(node, "overrides", OVERRIDE_KEYS, misplaced)
    build = read_build(doc, fields.get("build"), spellings.catalog)
    nixpkgs = read_pin_names(doc, fields.get("nixpkgs"), spellings.catalog)
    if "match" in fields:
        return Override(read_match(doc, fields["match"], "match", spellings), build, nixpkgs)
    if isinstance(node, MappingNode):
        example = OVERRIDE_KEYS["match"].required or ""
        doc.missing(node, "overrides", "match", "it selects the builds", example)
    return None
