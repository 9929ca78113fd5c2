"""From a Spec to its torch variants: cross, exclude, thin, include."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse
from operator import attrgetter, contains
from typing import Any, NamedTuple

from forage_gen.backends import Device
from forage_gen.base.problems import InputError, Location, Problem, warning
from forage_gen.base.yaml_reader import Located
from forage_gen.compat.facts import Catalog
from forage_gen.matrix.crossing import MAX_COMBINATIONS, Matcher, count, cross, distinct, too_large
from forage_gen.matrix.spec import AXES, Axes, Cell, Spec
from forage_gen.plan.cells import CellResolver, KernelJudge, ResolvedCell
from forage_gen.plan.prebuilt import merged
from forage_gen.plan.variants import Skipped, Variant


def _reasons(failed: Sequence[ResolvedCell]) -> list[Problem]:
    """The errors that all these cells share; else those of the cells nearest to possible."""
    shared = [p for p in failed[0].problems if all(p in other.problems for other in failed)]
    fewest = min(len(outcome.problems) for outcome in failed)
    nearest = (p for outcome in failed if len(outcome.problems) == fewest for p in outcome.problems)
    return shared or list(dict.fromkeys(nearest))


def _blamed(problem: Problem, what: str, location: Location) -> Problem:
    return replace(problem, detected=f"{what} yields no variant ({problem.detected})").at(location)


def dead_include(failed: Sequence[ResolvedCell], location: Location) -> list[Problem]:
    return [_blamed(problem, "this `include` entry", location) for problem in _reasons(failed)]


def _is_about(problem: Problem, axis: str, value: object) -> bool:
    named = problem.about.get(axis)
    return str(named) in value.targets if isinstance(value, Device) else named == value


def dead_values(
    axes: Axes, outcomes: Sequence[ResolvedCell], included: Sequence[ResolvedCell]
) -> list[Problem]:
    """One error for each reason, placed at the value that it is most about.

    When nothing at all is possible every value is dead, yet most of them are not at fault.
    """
    suspects: dict[Problem, list[tuple[str, Located[Any]]]] = {}
    possible = [outcome.cell for outcome in (*outcomes, *included) if outcome.variant]
    for axis, items in axes.items():
        alive = set(map(attrgetter(axis), possible))
        dead = [item for item in items if item.value not in alive]
        by_value: dict[object, list[ResolvedCell]] = {}
        for outcome in outcomes if dead else ():
            by_value.setdefault(getattr(outcome.cell, axis), []).append(outcome)
        for item in dead:
            failed = by_value.get(item.value)
            for problem in _reasons(failed) if failed else ():
                suspects.setdefault(problem, []).append((axis, item))
    problems = []
    for problem, found in suspects.items():
        named = [pair for pair in found if _is_about(problem, pair[0], pair[1].value)]
        about = [pair for pair in named if pair[0] == problem.component]
        for axis, item in about or named or found[:1]:
            problems.append(_blamed(problem, f"`{item.text}` in `{axis}`", item.location))
    return problems


class Expansion(NamedTuple):
    """With a fleet, `unthinned` has the variants that there would be without the strategy."""

    variants: tuple[Variant, ...]
    skipped: tuple[Skipped, ...]
    problems: tuple[Problem, ...]
    unthinned: tuple[Variant, ...]


def cell_order(cell: Cell, catalog: Catalog) -> tuple[object, ...]:
    """An order that does not depend on how the matrix is written."""
    rank = catalog.isas[cell.cpu_isa].rank if cell.cpu_isa else 0
    device = cell.gpu_arch
    return (
        cell.python,
        device.kind,
        cell.toolkit or (),
        device,
        rank,
        cell.torch or (),
        cell.blas or "",
    )


def _thin(possible: Sequence[ResolvedCell], spec: Spec) -> Iterator[ResolvedCell]:
    """The newest of the soundest toolkits, and for a legacy GPU the oldest sound one below it."""
    if spec.strategy == "full":
        yield from possible
        return
    groups: dict[Cell, list[ResolvedCell]] = defaultdict(list)
    for outcome in sorted(possible, key=lambda outcome: outcome.cell.toolkit or ()):
        groups[outcome.cell.with_toolkit(None)].append(outcome)
    for cell, group in groups.items():
        newest = min(reversed(group), key=_doubts)
        yield newest
        legacy = any(sm in spec.legacy_gpus for sm in cell.gpu_arch.capabilities)
        if spec.strategy == "hybrid" and legacy and (older := group[: group.index(newest)]):
            yield min(older, key=_doubts)


def _doubts(outcome: ResolvedCell) -> tuple[int, ...]:
    return outcome.variant.doubts if outcome.variant else ()


def _idle(what: str, location: Location) -> Problem:
    return warning(
        "entry-unused",
        what,
        detected=f"this `{what}` entry changes nothing",
        constraint="no build matches all its keys",
        fix="Check its values against `matrix`. `cuda` never matches a build without CUDA, "
        "and `sm80` does not match a build for several SMs.",
    ).at(location)


def _mixed_torch(variants: Sequence[Variant]) -> Iterator[Problem]:
    unnamed = (v for v in variants if not v.torch_in_name and v.stack.with_torch)
    sources = sorted({(v.pin.name, v.source.version, v.source.line) for v in unnamed})
    if len({line for *_, line in sources}) > 1:
        found = ", ".join(f"{version} from {name}" for name, version, _ in sources)
        yield warning(
            "torch-versions-mixed",
            "torch",
            detected=f"the builds have different torch versions ({found})",
            constraint="their names do not say which",
            fix="`forage-gen list` shows each build's. `{torch}` in a `naming` template puts it "
            "in the names, and rebuilds nothing.",
        )


class _Crossed(NamedTuple):
    """What becomes of `matrix`: the cells to answer for, those kept, and those that `full` keeps.

    A value in `promised` that yields no variant is an error.
    """

    axes: Axes
    promised: Axes
    outcomes: list[ResolvedCell]
    kept: list[ResolvedCell]
    full: list[ResolvedCell]
    problems: list[Problem]


def _resolved(axes: Axes, resolver: CellResolver, excluded: Matcher) -> list[ResolvedCell]:
    outcomes = resolver.resolve(filterfalse(excluded, cross(axes)), axes)
    if resolver.spec.exclude:
        return [outcome for outcome in outcomes if not excluded(outcome.resolved)]
    return outcomes


def _by_toolkit(spec: Spec, resolver: CellResolver, excluded: Matcher) -> _Crossed:
    outcomes = _resolved(spec.axes, resolver, excluded)
    possible = [outcome for outcome in outcomes if outcome.variant]
    promised = dict(spec.axes)
    if possible and spec.strategy != "full" and "cuda" in promised:
        # A strategy chooses among the toolkits, and passes over one that suits no listed GPU.
        failed = (o for o in outcomes if not o.variant)
        unfit = {o.cell.cuda for o in failed if all("gpu_arch" in p.about for p in o.problems)}
        promised["cuda"] = tuple(item for item in spec.axes["cuda"] if item.value not in unfit)
    return _Crossed(spec.axes, promised, outcomes, list(_thin(possible, spec)), possible, [])


def _by_fleet(spec: Spec, resolver: CellResolver, excluded: Matcher) -> _Crossed:

    from forage_gen.plan.fleet.choosing import CandidateAxes, choose

    catalog = resolver.catalog
    choices = CandidateAxes(spec, catalog)
    total = count(choices.axes) + sum(count(entry.axes) for entry in spec.include)
    if total > MAX_COMBINATIONS:
        raise InputError([too_large("fleet", choices.axes, total).at(spec.fleet[0].location)])
    outcomes = _resolved(choices.axes, resolver, excluded)
    possible = {outcome.cell: outcome for outcome in outcomes if outcome.variant}
    candidates = _in_order((o.variant for o in outcomes), catalog)
    chosen, problems = choose(spec, choices, candidates, catalog)
    # A binary was offered for every cell that it serves, and is kept for the machines' own.
    cells = (sorted(choices.full_matrix(v.cells) or v.cells, key=v.cells.index) for v in chosen)
    kept = [possible[cell] for own in cells for cell in own]
    full = [*kept, *(possible[cell] for cell in choices.full_matrix(possible))]
    # A listed toolkit or CPU level is only on offer, and need not suit the GPUs of the fleet.
    offers = () if "gpu_arch" in spec.axes else choices.derived
    promised = {axis: items for axis, items in spec.axes.items() if axis not in offers}
    return _Crossed(choices.axes, promised, outcomes, kept, full, problems)


def _listed(outcomes: Iterable[ResolvedCell], axes: Axes) -> list[ResolvedCell]:
    """Those of which the user wrote every value."""
    written = [{None, *distinct(axes, axis)} for axis in AXES]
    return [outcome for outcome in outcomes if all(map(contains, written, outcome.cell))]


def _in_order(variants: Iterable[Variant | None], catalog: Catalog) -> list[Variant]:
    """Entries that describe the same build are one build."""
    alike: dict[tuple[str, str], list[Variant]] = {}
    for variant in filter(None, variants):
        alike.setdefault((variant.derivation_name, variant.pin.name), []).append(variant)
    builds = (merged(group) if group[0].prebuilt else group[0] for group in alike.values())
    return sorted(builds, key=lambda v: (cell_order(v.cell, catalog), v.name))


def _warnings(kept: Iterable[tuple[ResolvedCell, Axes]], file: Location) -> Iterable[Problem]:
    """Each once, at the value that it is about."""
    warnings: dict[Problem, Problem] = {}
    for outcome, axes in kept:
        for problem in outcome.problems:
            if problem not in warnings:
                value = getattr(outcome.cell, problem.component, None)
                places = (i.location for i in axes.get(problem.component, ()) if i.value == value)
                warnings[problem] = problem.at(next(places, file))
    return warnings.values()


def _skipped(
    outcomes: Iterable[ResolvedCell], variants: Sequence[Variant], catalog: Catalog
) -> tuple[Skipped, ...]:
    failed = {outcome.cell: outcome.problems for outcome in outcomes if not outcome.variant}
    built = {cell for variant in variants for cell in variant.cells} if failed else set()
    skipped = (Skipped(cell, reasons) for cell, reasons in failed.items() if cell not in built)
    return tuple(sorted(skipped, key=lambda item: cell_order(item.cell, catalog)))


def expand(spec: Spec, catalog: Catalog, kernels: KernelJudge | None = None) -> Expansion:
    """The catalog's pins include the user's own."""
    resolver, excluded = CellResolver(spec, catalog, kernels), Matcher(spec.exclude)
    crossed = (_by_fleet if spec.plans_by_fleet else _by_toolkit)(spec, resolver, excluded)
    problems = crossed.problems
    kept = [(outcome, crossed.axes) for outcome in crossed.kept]

    included: list[ResolvedCell] = []
    for entry in spec.include:
        found = resolver.resolve(cross(entry.axes), entry.axes, entry.nixpkgs)
        if found and not any(outcome.variant for outcome in found):
            problems += dead_include(found, entry.location)
        included += found
        kept += [(outcome, entry.axes) for outcome in found if outcome.variant]
    dead = dead_values(crossed.promised, crossed.outcomes, included)
    answered_for = crossed.outcomes
    if crossed.axes != spec.axes:
        # Nobody asked for the values that the fleet supplied, so their failures are no news.
        dead = [problem for problem in dead if problem.component in crossed.promised]
        answered_for = _listed(crossed.outcomes, spec.axes)
    problems += dead

    file = Location(str(spec.file))
    variants = _in_order((outcome.variant for outcome, _ in kept), catalog)
    problems += _warnings(kept, file)
    problems += [problem.at(file) for problem in _mixed_torch(variants)]
    problems += [_idle("exclude", match.location) for match in excluded.idle()]
    problems += [
        _idle("overrides", override.match.location)
        for index, override in enumerate(spec.overrides)
        if index not in resolver.used_overrides and (override.build or override.nixpkgs)
    ]
    full = (*crossed.full, *included) if spec.fleet else ()
    return Expansion(
        variants=tuple(variants),
        skipped=_skipped((*answered_for, *included), variants, catalog),
        problems=tuple(problems),
        unthinned=tuple(_in_order((outcome.variant for outcome in full), catalog)),
    )
