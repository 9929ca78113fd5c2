"""Which recipes one matrix can hold, and on which pins. The planner decides."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from forage_gen.base.problems import Problem, errors
from forage_gen.base.versions import Minor
from forage_gen.base.yaml_editor import block
from forage_gen.compat.fact_formats import ANY_HASH
from forage_gen.compat.facts import Catalog
from forage_gen.compat.targets import needs
from forage_gen.matrix.reader import read_spec
from forage_gen.matrix.spec import Cell
from forage_gen.plan.cells import CellResolver
from forage_gen.plan.naming import name_defect
from forage_gen.project.importing.layout import Keys
from forage_gen.project.importing.losses import SHARED, Loss
from forage_gen.project.importing.pins import FoundPin
from forage_gen.project.importing.recipes import HandwrittenRecipe

_ANY_MATRIX = {"python": "3.13", "gpu_arch": "mps"}


@dataclass
class ImportedBuild:
    """A variant. `lead` gives it its torch, and `wanted` is that recipe's own nixpkgs."""

    lead: HandwrittenRecipe
    wanted: FoundPin | None
    pin: str = ""
    recipes: dict[str, HandwrittenRecipe] = field(default_factory=dict)
    packages: dict[str, Keys] = field(default_factory=dict)


def lacks_hash(keys: Keys) -> bool:
    return "hash" not in keys and bool(keys.keys() & {"version", "url", "rev"})


def completed(keys: Keys) -> dict[str, Any]:
    """The keys of `build` or of a package, as they will be after the user's steps."""
    return {
        **keys,
        **({"hash": ANY_HASH} if lacks_hash(keys) else {}),
        **({"permit_insecure": True} if "permit_insecure" in keys else {}),
        **({"source": completed(keys["source"])} if "source" in keys else {}),
    }


@contextmanager
def as_file(text: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="forage-gen-") as folder:
        file = Path(folder, "matrix.yaml")
        file.write_text(text, "utf-8")
        yield file


def torch_line(settings: Keys) -> Minor | None:
    """The X.Y of a torch source that states its version."""
    found = re.match(r"v?([0-9]{1,2})\.([0-9]{1,2})", settings.get("source", {}).get("version", ""))
    return Minor(int(found[1]), int(found[2])) if found else None


def common_templates(recipes: Sequence[HandwrittenRecipe]) -> dict[str, str]:
    """The commonest form of name for each kind of device. Recipes of other forms are left out."""
    templates: dict[str, str] = {}
    forms = Counter((r.cell.gpu_arch.kind, r.template) for r in recipes if r.cell)
    for (kind, template), _ in forms.most_common():
        templates.setdefault(kind, template)
    for recipe in recipes:
        if recipe.cell and recipe.template != (usual := templates[recipe.cell.gpu_arch.kind]):
            recipe.leave_out(f"a matrix has one form of name for such builds, here `{usual}`")
        elif recipe.cell and (defect := name_defect(re.sub(r"[.+]", "_", recipe.name))):
            recipe.leave_out(defect)
    return templates


def _companion_version(companion: str, settings: Keys, catalog: Catalog) -> str | None:
    """The release that belongs to a torch from another source."""
    line = torch_line(settings)
    if not (release := line and catalog.torch.get(line)):
        return None
    versions = [str(version) for version in getattr(release, companion, ())]
    by_patch = dict(zip(map(str, release.patches), versions, strict=False))
    return by_patch.get(settings["source"]["version"], versions[-1]) if versions else None


def _packages(
    recipe: HandwrittenRecipe, cell: Cell, build: ImportedBuild, catalog: Catalog
) -> dict[str, Keys]:
    """The entries that a recipe takes: its own, and any that what it is built on needs."""
    entries: dict[str, Keys] = {}
    for name in needs(recipe.package, cell.gpu_arch.kind, catalog):
        keys = dict(recipe.entry if name == recipe.package else build.packages.get(name, {}))
        if name in catalog.companions and not keys.keys() & {"version", "url", "rev"}:
            version = _companion_version(name, build.lead.settings, catalog)
            keys |= {"version": version} if version else {}
        if name in catalog.packages and catalog.packages[name].insecure_from:
            keys.setdefault("permit_insecure", recipe.permits_insecure)
        if name != "torch" and (keys or name == recipe.package):
            entries[name] = keys
    return entries


def _refuse(recipe: HandwrittenRecipe, problems: Sequence[Problem], more: str = "") -> None:
    # The first of a rule is that of the most wanted pin.
    first = {problem.rule: problem for problem in reversed(errors(problems))}
    reasons = [problem for problem in errors(problems) if first[problem.rule] is problem]
    recipe.cell = None
    recipe.warn(
        "import-impossible",
        f"{recipe.name} cannot be built, and is left out",
        "; ".join(f"{reason.detected}: {reason.constraint}" for reason in reasons),
        more or " ".join(dict.fromkeys(reason.suggestion for reason in reasons)),
    )


def pin_order(pins: Sequence[FoundPin], catalog: Catalog) -> list[str]:
    """The pins for a recipe that its own does not serve, in order of preference."""
    commonest = [found.name for found in pins if found.is_commonest and found.pin]
    return list(dict.fromkeys([*commonest, catalog.default_pin, *catalog.pins]))


def _candidates(build: ImportedBuild, order: Sequence[str], catalog: Catalog) -> list[str]:
    if build.pin:
        return [build.pin]
    if not (build.wanted and build.wanted.pin):
        return list(order)
    own = build.wanted.name
    return [own] if own in catalog.pins else list(dict.fromkeys([own, *order]))


def possible_builds(
    recipes: Sequence[HandwrittenRecipe], pins: Sequence[FoundPin], catalog: Catalog
) -> Mapping[Cell, ImportedBuild]:
    """The variants for the recipes that can be built. The others are left out, with the reasons."""
    known = replace(catalog, pins={**catalog.pins, **{p.name: p.pin for p in pins if p.pin}})
    wanted = {recipe: found for found in pins for recipe in found.recipes}
    order, builds, publish_torch = pin_order(pins, catalog), dict[Cell, ImportedBuild](), False

    @cache
    def resolver(text: str) -> CellResolver | list[Problem]:
        with as_file(text) as file:
            parsed = read_spec(file, known)
        return errors(parsed.problems) or CellResolver(parsed.spec, parsed.catalog)

    def precedence(recipe: HandwrittenRecipe) -> tuple[bool, ...]:
        """Torch, what is built on it, the rest. Of two spellings, first that of `render`."""
        row = catalog.packages.get(recipe.package)
        return (
            recipe.package != "torch",
            bool(row and not row.with_torch),
            bool(row and row.needs),
            name_defect(recipe.name) is not None,
        )

    for recipe in sorted(recipes, key=precedence):
        if (cell := recipe.cell) is None:
            continue
        build = builds.get(cell) or ImportedBuild(recipe, wanted.get(recipe))
        if twin := build.recipes.get(recipe.package):
            recipe.leave_out(f"it is the same build as {twin.name}")
            continue
        packages = _packages(recipe, cell, build, catalog)
        keys = {
            "nixpkgs": _candidates(build, order, catalog),
            "matrix": _ANY_MATRIX,
            "build": completed(build.lead.settings),
            "packages": {name: completed(entry) for name, entry in packages.items()},
            "publish_torch": publish_torch or recipe.package == "torch",
        }
        found = resolver("\n".join(block(keys)))
        if isinstance(found, list):
            recipe.leave_out(f"{found[0].detected}: {found[0].constraint}")
            continue
        (outcome,) = found.resolve([cell], {})
        if (variant := outcome.variant) is None:
            is_unmeasured = build.wanted and not build.wanted.pin
            for_pin = all(problem.rule.endswith("-in-pin") for problem in errors(outcome.problems))
            advice = "`import --pin` judges it on its own nixpkgs."
            _refuse(recipe, outcome.problems, advice if is_unmeasured and for_pin else "")
        elif recipe.package in variant.stack.refused:
            _refuse(recipe, variant.stack.problems[recipe.package])
        else:
            builds[cell], build.pin = build, variant.pin.name
            build.recipes[recipe.package] = recipe
            build.packages |= packages
            publish_torch |= recipe.package == "torch"
            recipe.losses += _unshared(recipe, build.lead, catalog)
            recipe.losses += _unfollowed(recipe, packages)
    return builds


def _unfollowed(recipe: HandwrittenRecipe, packages: Mapping[str, Keys]) -> Iterator[Loss]:
    version = packages.get(recipe.package, {}).get("version")
    if version != recipe.entry.get("version"):
        fix = f"A companion must match its torch, so the matrix has {recipe.package} {version}."
        yield Loss(f"keeps the pin's {recipe.package} on another torch", fix)


def _unshared(
    recipe: HandwrittenRecipe, lead: HandwrittenRecipe, catalog: Catalog
) -> Iterator[Loss]:
    row = catalog.packages.get(recipe.package)
    if recipe.pins and recipe.pins[:1] != lead.pins[:1]:
        yield Loss("has another nixpkgs than the rest of its variant", SHARED)
    if not recipe.is_blank and (not row or row.with_torch) and recipe.settings != lead.settings:
        yield Loss("has another torch than the rest of its variant", SHARED)
