"""Reading matrix.yaml into a Spec."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from yaml import MappingNode, Node

from forage_gen.compat.facts import Catalog
from forage_gen.compat.problems import Problem, errors
from forage_gen.matrix.document import BadValue, Document, boolean, is_null, one_of
from forage_gen.matrix.naming import DEFAULT_NAMING, PLACEHOLDERS, PRESETS
from forage_gen.matrix.read_axes import read_axes, read_match, require_axes
from forage_gen.matrix.read_build import BUILD_KEYS, read_build
from forage_gen.matrix.read_kernels import read_kernels
from forage_gen.matrix.read_pins import read_pins
from forage_gen.matrix.spec import AXES, Axes, Include, Naming, Override, Settings, Spec
from forage_gen.matrix.spellings import Spellings
from forage_gen.matrix.strategies import STRATEGIES
from forage_gen.spelling import did_you_mean, nearest

FORMAT_VERSION = 1

_KEYS = (
    "version",
    "nixpkgs",
    "pins",
    "matrix",
    "strategy",
    "legacy_gpus",
    "exclude",
    "include",
    "build",
    "overrides",
    "naming",
    "default",
    "flox",
    "kernels",
)
_DECISIVE_KEYS = ("nixpkgs", "pins", "matrix", "exclude", "include", "overrides", *AXES)
_NO_FLEETS = "This release does not choose builds by machine; list the GPUs under `matrix`."


def _misplaced(key: str) -> str | None:
    if key == "fleet":
        return _NO_FLEETS
    homes = (("the top level", _KEYS), ("`matrix`", AXES), ("`build`", BUILD_KEYS))
    return next((f"`{key}` belongs in {home}." for home, keys in homes if key in keys), None)


def _format_version(text: str) -> None:
    if text != str(FORMAT_VERSION):
        raise BadValue(
            f"this forage-gen reads version {FORMAT_VERSION}",
            f"Write `version: {FORMAT_VERSION}`, or upgrade forage-gen if the file is newer.",
        )


def _strategy(text: str) -> str:
    if text in ("fleet", "fleet-tuned"):
        raise BadValue(f"the strategies are {', '.join(STRATEGIES)}", _NO_FLEETS)
    return one_of(STRATEGIES, "strategy")(text)


def _template(kind: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        choices = [f"{{{name}}}" for name in PLACEHOLDERS[kind]]
        for placeholder in re.findall(r"\{[^{}]*\}", text):
            if placeholder not in choices:
                raise BadValue(
                    f"these builds have no {placeholder}", did_you_mean(placeholder, choices)
                )
        if not re.fullmatch(r"([A-Za-z0-9_.+-]|\{\w+\})+", text):
            raise BadValue(
                "a name holds only letters, digits, `_` and `-`",
                f"Write it as in `{DEFAULT_NAMING.templates[kind]}`.",
            )
        return text

    return parse


def _naming(doc: Document, node: Node | None) -> Naming:
    if not isinstance(node, MappingNode):
        preset = doc.get(node, "naming", one_of(PRESETS, "preset")) or "default"
        return Naming(PRESETS[preset], doc.place(node) if node else None)
    templates = dict(DEFAULT_NAMING.templates)
    for key, value in doc.fields(node, "naming", ("gpu", "cpu", "mps")).items():
        kind = "cuda" if key == "gpu" else key
        templates[kind] = doc.get(value, f"naming.{key}", _template(kind)) or templates[kind]
    return Naming(templates, doc.place(node))


def _pin_names(doc: Document, node: Node | None, catalog: Catalog) -> tuple[str, ...]:
    return doc.values(node, "nixpkgs", one_of(catalog.pins, "pin"))


def _include(doc: Document, node: Node, matrix: Axes, spellings: Spellings) -> Include:
    def misplaced(key: str) -> str | None:
        if key == "build" or key in set(BUILD_KEYS) - set(AXES):
            return "Build settings go in `overrides`, with a `match` for this entry."
        return None

    fields = doc.fields(node, "include", (*AXES, "nixpkgs"), misplaced)
    axes = {**matrix, **read_axes(doc, fields, spellings)}
    if isinstance(node, MappingNode):
        require_axes(doc, node, "include", axes)
    elif is_null(node):
        doc.wrong_shape(node, "include", "a map", "Name an axis, as in {gpu_arch: sm75}.")
    nixpkgs = _pin_names(doc, fields.get("nixpkgs"), spellings.catalog)
    return Include(axes, nixpkgs, doc.place(node))


def _override(doc: Document, node: Node, spellings: Spellings) -> Override | None:
    def misplaced(key: str) -> str | None:
        if key in BUILD_KEYS:
            return f"`{key}` belongs in this entry's `build`."
        return f"`{key}` belongs in this entry's `match`." if key in AXES else None

    fields = doc.fields(node, "overrides", ("match", "build", "nixpkgs"), misplaced)
    build = read_build(doc, fields.get("build"), spellings.catalog)
    nixpkgs = _pin_names(doc, fields.get("nixpkgs"), spellings.catalog)
    if "match" in fields:
        return Override(read_match(doc, fields["match"], "match", spellings), build, nixpkgs)
    if isinstance(node, MappingNode):
        doc.missing(node, "overrides", "match", "it selects the builds", "{gpu_arch: cpu}")
    return None


def read_spec(path: Path, catalog: Catalog) -> tuple[Spec, list[Problem], bool]:
    """The file's readable part, its problems, and whether that part is enough to judge builds.

    Raises InputError if the file is not YAML at all.
    """
    doc = Document(path)
    top = doc.fields(doc.top, path.name, _KEYS, _misplaced)
    top = {key: node for key, node in top.items() if not is_null(node)}
    if not top.keys() & {"matrix", "include", "kernels"}:
        example = "{python: 3.13, gpu_arch: cpu, cpu_isa: avx2}"
        doc.missing(doc.top, path.name, "matrix", "there is nothing to build", example)
    # A misspelt or repeated key may be the very `nixpkgs` or `exclude` that the builds rely on.
    unknown = doc.pairs(doc.top, path.name).keys() - set(_KEYS)
    keys_are_sound = all(problem.rule == "key-unknown" for problem in doc.problems) and not any(
        nearest(key, (*_KEYS, *AXES)) in _DECISIVE_KEYS for key in unknown
    )

    doc.value(top.get("version"), "version", _format_version)
    strategy = doc.get(top.get("strategy"), "strategy", _strategy) or "full"
    naming = _naming(doc, top.get("naming"))
    default = doc.value(top.get("default"), "default", str)
    flox = doc.get(top.get("flox"), "flox", boolean)
    build = Settings(catalog.default_blas).updated(read_build(doc, top.get("build"), catalog))
    kernels = read_kernels(doc, top.get("kernels"))
    legacy_gpus = catalog.legacy_gpus
    if "legacy_gpus" in top:
        legacy_gpus = doc.values(top["legacy_gpus"], "legacy_gpus", Spellings(catalog).capability)

    # From here on, a value that is dropped changes which builds are possible.
    before = len(doc.problems)
    pins = read_pins(doc, top.get("pins"), Spellings(catalog))
    spellings = Spellings(replace(catalog, pins={**catalog.pins, **pins}))
    nixpkgs = _pin_names(doc, top.get("nixpkgs"), spellings.catalog)
    axes = read_axes(doc, doc.fields(top.get("matrix"), "matrix", AXES, _misplaced), spellings)
    if isinstance(top.get("matrix"), MappingNode):
        require_axes(doc, top["matrix"], "matrix", axes)
    exclude = [read_match(doc, n, "exclude", spellings) for n in doc.items(top.get("exclude"))]
    include = [_include(doc, node, axes, spellings) for node in doc.items(top.get("include"))]
    overrides = [_override(doc, node, spellings) for node in doc.items(top.get("overrides"))]

    spec = Spec(
        file=path,
        pins=pins,
        nixpkgs=nixpkgs,
        axes=axes,
        strategy=strategy,
        legacy_gpus=legacy_gpus,
        exclude=tuple(exclude),
        include=tuple(include),
        build=build,
        overrides=tuple(filter(None, overrides)),
        naming=naming,
        default=default,
        flox=flox is not False,
        kernels=kernels,
    )
    return spec, doc.problems, keys_are_sound and not errors(doc.problems[before:])
