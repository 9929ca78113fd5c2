"""Reading matrix.yaml into a Spec."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from yaml import MappingNode, Node

from forage_gen.backends import BACKENDS
from forage_gen.base.problems import InputError, Problem, errors
from forage_gen.base.suggestions import BadValue, nearest, one_of
from forage_gen.base.versions import Minor
from forage_gen.base.yaml_reader import Located, boolean, is_null
from forage_gen.compat.facts import Catalog, Pin
from forage_gen.compat.rules.engine import judge
from forage_gen.compat.targets import Combination
from forage_gen.matrix.axes import (
    AXIS_KEYS,
    MACHINE_KEYS,
    AxisParser,
    gpu_names,
    read_axes,
    read_match,
    require_axes,
)
from forage_gen.matrix.builds import (
    BUILD_KEYS,
    INCLUDE_KEYS,
    OVERRIDE_KEYS,
    PIN_NAMES,
    read_build,
    read_includes,
    read_override,
    read_pin_names,
    within_limit,
)
from forage_gen.matrix.caches import CACHES, read_caches
from forage_gen.matrix.crossing import count
from forage_gen.matrix.kernels import KERNELS, read_kernels
from forage_gen.matrix.keys import BOOLEAN, Fields, Key, Many, Named, Scalar
from forage_gen.matrix.outputs import (
    ENVIRONMENTS,
    NAMING,
    read_environments,
    read_naming,
)
from forage_gen.matrix.packages import PACKAGES, read_packages
from forage_gen.matrix.pins import PIN_KEYS, read_pins
from forage_gen.matrix.recipes import RECIPE, MatrixReader, recipe_too_old
from forage_gen.matrix.spec import AXES, FLEET_STRATEGIES, STRATEGIES, Axes, Member, Settings, Spec

FORMAT_VERSION = 1
_STRATEGIES = (*STRATEGIES, *FLEET_STRATEGIES)

TOP_KEYS = {
    "version": Key("The format of this file.", Scalar(choices=[str(FORMAT_VERSION)])),
    "nixpkgs": Key(
        "The pins to build on. A build takes the first on which it has no error.", PIN_NAMES
    ),
    "catalog": Key("An overlay: a YAML file of facts to lay over the bundled catalog."),
    "pins": Key("Your own nixpkgs pins, by name.", Named(Fields(PIN_KEYS))),
    "matrix": Key(
        "The axes. Every combination of their values is a build. It may be left out beside "
        "`include`, `kernels` or a fleet strategy.",
        Fields(AXIS_KEYS),
    ),
    "strategy": Key(
        "Which of the possible builds to keep, by default all.", Scalar(choices=_STRATEGIES)
    ),
    "fleet": Key("Your machines, by name. Each must get a build.", Named(Fields(MACHINE_KEYS))),
    "legacy_gpus": Key(
        "The GPUs that also get the oldest toolkit under `strategy: hybrid`, by default sm86 "
        "and sm89.",
        Many(Scalar(hints=gpu_names)),
    ),
    "exclude": Key(
        "Builds to drop. Every axis of an entry must match, by any of its values.",
        Many(Fields(AXIS_KEYS)),
    ),
    "include": Key(
        "Builds to add after `exclude` and the strategy. Axes left out come from `matrix`.",
        Many(Fields(INCLUDE_KEYS)),
    ),
    "build": Key("Settings for every build.", Fields(BUILD_KEYS)),
    "overrides": Key("Settings for some builds. Later entries win.", Many(Fields(OVERRIDE_KEYS))),
    "naming": Key("A preset, or templates, for the names of packages.", NAMING),
    "default": Key(
        "The package of a bare `nix build` or `nix run`, by default the only environment or "
        "the only variant."
    ),
    "flox": Key("`false` writes nothing for Flox.", BOOLEAN),
    "kernels": Key("Kernel projects: folders that hold a build.toml.", KERNELS),
    "packages": Key(
        "Packages of nixpkgs' Python set to build on each variant, by name.", PACKAGES, recipe=2
    ),
    "publish_torch": Key("`false` offers only what is built on torch, not torch itself.", BOOLEAN),
    "default_torch": Key("The value of the `torch` axis that does not extend the names."),
    "environments": Key(
        "Pythons with a torch, packages and kernels, by name.", ENVIRONMENTS, recipe=2
    ),
    "cache": Key("The binary caches that keep the builds.", CACHES),
}
_SMALLEST = "{python: 3.13, gpu_arch: cpu, cpu_isa: avx2}"
_DECISIVE_KEYS = ("nixpkgs", "catalog", "pins", "matrix", "exclude", "include", "overrides", *AXES)


def _misplaced(key: str) -> str | None:
    homes = (("the top level", TOP_KEYS), ("`matrix`", AXES), ("`build`", BUILD_KEYS))
    return next((f"`{key}` belongs in {home}." for home, keys in homes if key in keys), None)


def _format_version(text: str) -> None:
    if text != str(FORMAT_VERSION):
        raise BadValue(
            f"this forage-gen reads version {FORMAT_VERSION}",
            f"Write `version: {FORMAT_VERSION}`, or upgrade forage-gen if the file is newer.",
        )


class ParsedMatrix(NamedTuple):
    """A file's readable part, and whether that part is enough to judge builds.

    `catalog` has the overlay, the lock's pins and the file's own pins over it, in that order.
    """

    spec: Spec
    catalog: Catalog
    problems: list[Problem]
    can_judge: bool


def _facts(
    doc: MatrixReader, overlay: str | None, base: Catalog, locked: Mapping[str, Pin]
) -> Catalog:
    if overlay is None:
        return replace(base, pins={**base.pins, **locked})
    from forage_gen.catalog.overlay_reader import lay_over

    catalog, warnings = lay_over(base, doc.path.parent / overlay, locked)
    doc.problems += warnings
    return catalog


def _fleet(
    doc: MatrixReader, top: Mapping[str, Node], required: bool, catalog: Catalog
) -> tuple[Member, ...]:
    before = len(doc.problems)
    members: tuple[Member, ...] = ()
    if "fleet" in top:
        from forage_gen.matrix.fleet import read_fleet

        members = read_fleet(doc, top["fleet"], catalog)
    if required and not members and not errors(doc.problems[before:]):
        example = "{NAME: {gpu: H100, driver: 580, cpu: Zen 4}}"
        why = "this strategy plans for its machines"
        doc.missing(top["strategy"], doc.path.name, "fleet", why, example)
    return members


def _with_python(
    doc: MatrixReader, strategy: Node, axes: Axes, nixpkgs: tuple[str, ...], catalog: Catalog
) -> Axes:
    """Of the axes that a fleet strategy supplies, only this one is `include`'s to inherit."""

    if "python" in axes:
        return axes
    pin = catalog.pins[nixpkgs[0] if nixpkgs else catalog.default_pin]
    if python := newest_python(pin, catalog):
        return {"python": (Located(python, str(python), doc.place(strategy)),), **axes}
    doc.missing(strategy, "matrix", "python", f"{pin.name} offers none", "[3.13]")
    return axes


def _beyond_recipe(axes: Axes, recipe: int) -> Iterator[Problem]:
    for item in axes.get("gpu_arch", ()):
        if (needed := BACKENDS[item.value.kind].recipe) > recipe:
            yield recipe_too_old(f"`{item.text}` in `gpu_arch`", needed, recipe).at(item.location)


def read_spec(
    path: Path, catalog: Catalog, locked: Mapping[str, Pin] | None = None, recipe: int = RECIPE
) -> ParsedMatrix:
    """Raises InputError if the file is not YAML at all, or if its overlay cannot be used."""
    doc = MatrixReader(path, recipe)
    top = doc.fields(doc.top, path.name, TOP_KEYS, _misplaced)
    top = {key: node for key, node in top.items() if not is_null(node)}
    # A misspelt or repeated key may be the very `nixpkgs` or `exclude` that the builds rely on.
    unknown = doc.pairs(doc.top, path.name).keys() - set(TOP_KEYS)
    keys_are_sound = all(problem.rule == "key-unknown" for problem in doc.problems) and not any(
        nearest(key, (*TOP_KEYS, *AXES)) in _DECISIVE_KEYS for key in unknown
    )

    overlay = doc.get(top.get("catalog"), "catalog", doc.project_path)
    if "catalog" in top and overlay is None:
        # Without it, every value that it adds would be reported as well.
        raise InputError(doc.problems)
    catalog = _facts(doc, overlay, catalog, locked or {})

    doc.value(top.get("version"), "version", _format_version)
    strategy = doc.get(top.get("strategy"), "strategy", one_of(_STRATEGIES, "strategy"))
    # A misspelt `fleet` would make the axes that it supplies look missing.
    unknown_strategy = strategy is None and {"strategy", "fleet"} <= top.keys()
    by_fleet = strategy in FLEET_STRATEGIES
    naming = read_naming(doc, top.get("naming"))
    default = doc.value(top.get("default"), "default", str)
    flox = doc.get(top.get("flox"), "flox", boolean)
    build = read_build(doc, top.get("build"), catalog)
    kernels = read_kernels(doc, top.get("kernels"))
    legacy_gpus = catalog.legacy_gpus
    if "legacy_gpus" in top:
        devices = doc.values(top["legacy_gpus"], "legacy_gpus", AxisParser(catalog).targets)
        legacy_gpus = tuple(sm for device in devices for sm in device.capabilities)

    # From here on, a value that is dropped changes which builds are possible.
    before = len(doc.problems)
    pins = read_pins(doc, top.get("pins"), AxisParser(catalog))
    spellings = AxisParser(replace(catalog, pins={**catalog.pins, **pins}))
    nixpkgs = read_pin_names(doc, top.get("nixpkgs"), spellings.catalog)
    axes = read_axes(doc, doc.fields(top.get("matrix"), "matrix", AXIS_KEYS, _misplaced), spellings)
    if by_fleet:
        axes = _with_python(doc, top["strategy"], axes, nixpkgs, spellings.catalog)
    elif isinstance(top.get("matrix"), MappingNode) and not unknown_strategy:
        otherwise = "set `strategy: fleet` to let the machines decide" if "fleet" in top else ""
        require_axes(doc, top["matrix"], "matrix", axes, otherwise)
    elif not top.keys() & {"matrix", "include", "kernels"} and not unknown_strategy:
        key, example = ("strategy", "fleet") if "fleet" in top else ("matrix", _SMALLEST)
        doc.missing(doc.top, path.name, key, "there is nothing to build", example)
    fleet = _fleet(doc, top, by_fleet, spellings.catalog)
    within_limit(doc, top.get("matrix"), "matrix", axes, count(axes))
    exclude = [read_match(doc, n, "exclude", spellings) for n in doc.items(top.get("exclude"))]
    include = read_includes(doc, top.get("include"), axes, spellings)
    for crossed_axes in (axes, *(entry.axes for entry in include)):
        doc.problems += _beyond_recipe(crossed_axes, recipe)
    overrides = [read_override(doc, node, spellings) for node in doc.items(top.get("overrides"))]
    packages = read_packages(doc, top.get("packages"), spellings)
    publish_torch = doc.get(top.get("publish_torch"), "publish_torch", boolean) is not False
    default_torch = doc.get(top.get("default_torch"), "default_torch", spellings.torch)
    can_judge = keys_are_sound and not unknown_strategy and not errors(doc.problems[before:])

    own = [entry.name for entry in packages if entry.file]
    spec = Spec(
        file=path,
        pins=pins,
        nixpkgs=nixpkgs,
        axes=axes,
        strategy=strategy or "full",
        legacy_gpus=legacy_gpus,
        exclude=tuple(exclude),
        include=include,
        build=Settings(catalog.default_blas, recipe=recipe).updated(build),
        overrides=tuple(filter(None, overrides)),
        naming=naming,
        default=default,
        flox=flox is not False,
        kernels=kernels,
        catalog=overlay,
        fleet=fleet,
        variables=doc.variables,
        packages=packages,
        publish_torch=publish_torch,
        default_torch=default_torch,
        sources=tuple(doc.sources),
        caches=read_caches(doc, top.get("cache")),
        environments=read_environments(doc, top.get("environments"), spellings, own),
    )
    crossed = (spec.axes, *(entry.axes for entry in spec.include))
    torches = sorted({item.value for found in crossed for item in found.get("torch", ())})
    if default_torch and can_judge and default_torch not in torches:
        doc.report(
            top["default_torch"],
            "value-invalid",
            "default_torch",
            f"`{default_torch}` in `default_torch`",
            "it must be a value of the `torch` axis",
            f"Use one of {', '.join(map(str, torches))}." if torches else "Remove it.",
        )
    return ParsedMatrix(spec, spellings.catalog, doc.problems, can_judge)


def newest_python(pin: Pin, catalog: Catalog) -> Minor | None:
    """The pin's newest Python about which there is no doubt, or else simply its newest."""
    sound = [v for v in pin.python if not judge(Combination(python=v, pin=pin), catalog)]
    return max(sound or pin.python, default=None)
