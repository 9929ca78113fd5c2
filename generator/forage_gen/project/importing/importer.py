"""Importing a tree: its matrix, and what the user has to know and to do."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from forage_gen.base.problems import ForageError, Location, Problem, error, warning
from forage_gen.base.suggestions import abridged
from forage_gen.base.versions import Minor
from forage_gen.compat.facts import Catalog
from forage_gen.matrix.axes import AxisParser
from forage_gen.matrix.spec import Cell
from forage_gen.plan.planner import Plan
from forage_gen.plan.variants import name_beside
from forage_gen.project.importing.document import MatrixText
from forage_gen.project.importing.judging import (
    ImportedBuild,
    as_file,
    common_templates,
    completed,
    lacks_hash,
    possible_builds,
    torch_line,
)
from forage_gen.project.importing.losses import SHARED, Loss
from forage_gen.project.importing.pins import FoundPin, found_pins, redirect
from forage_gen.project.importing.recipes import HandwrittenRecipe, read_recipes
from forage_gen.project.lock import load_plan
from forage_gen.project.nix.batches import Progress
from forage_gen.project.pin_warnings import local_pin, passed_over


class Imported(NamedTuple):
    """A tree as a matrix. `plan` is what that builds once it has its hashes and permissions.

    `unhashed` are the packages whose source has no hash, and `insecure` says of each package
    that needs a permission whether it has it.
    """

    text: str
    recipes: list[HandwrittenRecipe]
    pins: list[FoundPin]
    plan: Plan
    unhashed: list[str]
    insecure: dict[str, bool]
    problems: list[Problem]


def _fill_optional_axes(recipes: Sequence[HandwrittenRecipe], catalog: Catalog) -> Minor | None:
    """Where some names have a BLAS or a torch, give the others theirs. Returns `default_torch`."""
    cells = {recipe: recipe.cell for recipe in recipes if recipe.cell}
    plain = [recipe for recipe, cell in cells.items() if not cell.torch]
    lines = {torch_line(recipe.settings) for recipe in plain}
    named = {cell.torch for cell in cells.values()} - {None}
    torch = lines.pop() if named and len(lines) == 1 and not lines & named else None
    blas = catalog.default_blas if any(cell.blas for cell in cells.values()) else None
    for recipe, cell in cells.items():
        recipe.cell = cell._replace(torch=cell.torch or torch, blas=cell.blas or blas)
    return torch


def _planned(text: str, catalog: Catalog) -> Plan:
    with as_file(text) as file:
        try:
            return load_plan(file, catalog)
        except ForageError as failure:
            raise ForageError(p.at(Location("import")) for p in failure.problems) from failure


def _compare(plan: Plan, recipes: Sequence[HandwrittenRecipe]) -> Iterator[Problem]:
    """Hold the names that the matrix really yields against the tree's."""
    names: dict[tuple[Cell, str], str] = {}
    for variant in plan.variants:
        if plan.spec.publish_torch:
            names[variant.cell, "torch"] = variant.name
        for package in variant.stack.published:
            names[variant.cell, package] = name_beside(variant.name, package)
    for recipe in recipes:
        name = names.pop((recipe.cell, recipe.package), None) if recipe.cell else recipe.name
        if name is None:
            recipe.leave_out("no entry of a matrix yields it beside the others")
        elif name != recipe.name:
            recipe.is_renamed = True
            recipe.warn(
                "import-renamed",
                f"{recipe.name} becomes {name}",
                "names spell each value in one way, and Flox cannot build one with `.` or `+`",
                "Remove the old file once you have rendered.",
            )
    if surplus := list(names.values()):
        yield warning(
            "import-inexpressible",
            "import",
            detected=f"the matrix also yields {abridged(surplus)}",
            constraint="it offers torch on all variants or none, and every package that it lists",
            fix="`forage-gen list` shows them. Nothing is built until you ask for it.",
        )


def _on_other_sources(plan: Plan, builds: Mapping[Cell, ImportedBuild]) -> None:
    """A `match` for a name without a torch version also selects the same name with one."""
    for variant in plan.variants:
        build, source = builds[variant.cell], variant.settings.source
        asked = completed(build.lead.settings).get("source", {}).get("hash")
        if asked != (None if isinstance(source, str) else source.hash):
            build.lead.losses.append(Loss("has another torch than the name beside it", SHARED))


def _losses(recipes: Sequence[HandwrittenRecipe], folder: Path) -> Iterator[Problem]:
    """A warning for each way to get things back, which names each of those things once."""
    groups: dict[str, dict[HandwrittenRecipe, list[str]]] = defaultdict(dict)
    for recipe in recipes:
        for loss in recipe.losses:
            groups[loss.fix].setdefault(recipe, []).append(loss.what)
    for fix, losers in groups.items():
        first, *others = losers
        counts = Counter(what for found in losers.values() for what in found)
        words = [what + f" (in {n})" * (n < len(losers)) for what, n in counts.items()]
        yield warning(
            "import-not-carried",
            "import",
            detected=f"not carried over from {f'{len(losers)} recipes' if others else first.name}",
            constraint=", ".join(words),
            fix=fix,
        ).at(Location(str(folder if others else first.file)))


def _needs(
    recipes: Sequence[HandwrittenRecipe], insecure: Mapping[str, bool], folder: Path
) -> Iterator[Problem]:
    for package in dict.fromkeys(recipe.package for recipe in recipes if recipe.is_own):
        yield warning(
            "import-needs-file",
            "import",
            detected=f"{package} needs a recipe of your own",
            constraint="the recipes do not take it from nixpkgs, and nothing says that it is there",
            fix=f"Write {package}.nix for the Python set's `callPackage`, and add "
            f"`file: {package}.nix` under `packages.{package}`.",
        ).at(Location(str(folder)))
    for package in (package for package, permitted in insecure.items() if not permitted):
        yield warning(
            "import-needs-permission",
            "import",
            detected=f"{package} is not permitted yet",
            constraint="nixpkgs lists vulnerabilities for it, and the recipes do not accept them",
            fix="If you do, set its `permit_insecure` to true. Until then nixpkgs may refuse it.",
        ).at(Location(str(folder)))


def _about_pins(
    pins: Sequence[FoundPin], builds: Mapping[Cell, ImportedBuild], plan: Plan
) -> Iterator[Problem]:
    for found in pins:
        if found.pin:
            meant = (v for v in plan.variants if builds[v.cell].lead in found.recipes)
            yield from passed_over(found.pin, meant, plan.catalog)
    yield from (local_pin(pin) for pin in plan.spec.pins.values() if pin.url and pin.url.is_local)


def _nothing_left(recipes: Sequence[HandwrittenRecipe], folder: Path) -> ForageError:
    problem = error(
        "import-empty",
        "import",
        detected=f"no recipe in {folder} can be imported",
        constraint="a matrix must build something",
        fix="Names look like pytorch-python313-cuda12_8-sm90-avx512. "
        "`forage-gen init` starts a matrix afresh.",
    )
    return ForageError([*(p for recipe in recipes for p in recipe.problems), problem])


def import_recipes(
    folder: Path,
    catalog: Catalog,
    *,
    nixpkgs: Sequence[str] = (),
    permit_insecure: bool = False,
    measuring: Progress | None = None,
) -> Imported:
    """Read a tree, writing nothing. Raises ForageError if no recipe of it can be imported.

    `nixpkgs` replaces the recipes' addresses. With `measuring`, Nix fetches and measures them.
    """
    recipes = read_recipes(folder, AxisParser(catalog))
    redirect(recipes, nixpkgs)
    templates = common_templates(recipes)
    default_torch = _fill_optional_axes(recipes, catalog)
    for recipe in recipes:
        recipe.permits_insecure |= permit_insecure
    pins = found_pins([recipe for recipe in recipes if recipe.cell], catalog)
    if measuring:
        pins = [found if found.pin else found.measured(measuring) for found in pins]
    builds = possible_builds(recipes, pins, catalog)
    if not builds:
        raise _nothing_left(recipes, folder)
    pins = [found for found in pins if any(build.wanted is found for build in builds.values())]

    matrix = MatrixText(builds, pins, templates, default_torch, catalog)
    plan = _planned(matrix.text(completed), catalog)
    surplus = list(_compare(plan, recipes))
    _on_other_sources(plan, builds)
    entries = [
        entry
        for build in builds.values()
        for entry in (("torch", build.lead.settings.get("source", {})), *build.packages.items())
    ]
    unhashed = list(dict.fromkeys(name for name, keys in entries if lacks_hash(keys)))
    permissions = [(n, keys["permit_insecure"]) for n, keys in entries if "permit_insecure" in keys]
    insecure = dict(sorted(permissions, reverse=True))
    kept = [recipe for recipe in recipes if recipe.cell]
    problems = [
        *_losses(kept, folder),
        *(problem for recipe in recipes for problem in recipe.problems),
        *surplus,
        *_about_pins(pins, builds, plan),
        *_needs(kept, insecure, folder),
    ]
    return Imported(matrix.text(), recipes, pins, plan, unhashed, insecure, problems)
