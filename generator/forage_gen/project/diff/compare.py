"""Comparing a plan with a lock."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from forage_gen.base.problems import Location, Problem, warning
from forage_gen.plan.costs import Cost, estimate
from forage_gen.plan.planner import Plan
from forage_gen.project.diff.baseline import Baseline, at_ref
from forage_gen.project.diff.older_locks import completed
from forage_gen.project.diff.snapshots import Reason, Snapshot, read_packages, reasons
from forage_gen.project.lock import LOCK_FILE, reading_lock
from forage_gen.project.render.lock import new_document


class PackageChange(NamedTuple):
    """A package, under the name `was` before. Without reasons it is the same derivation."""

    package: Snapshot
    was: str
    reasons: tuple[Reason, ...] = ()

    @property
    def certain(self) -> bool:
        return any(reason.certain for reason in self.reasons)


class Affected(NamedTuple):
    """A machine of the fleet, and the torch builds that it gets.

    `before` is None if the lock does not know the machine. `builds` are those of `after` that
    have yet to be built.
    """

    name: str
    before: tuple[str, ...] | None
    after: tuple[str, ...]
    builds: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Diff:
    baseline: Baseline
    added: tuple[Snapshot, ...]
    removed: tuple[Snapshot, ...]
    renamed: tuple[PackageChange, ...]
    rebuilt: tuple[PackageChange, ...]
    unchanged: tuple[Snapshot, ...]
    machines: tuple[Affected, ...]
    torch_builds: int
    cost: Cost
    problems: tuple[Problem, ...]

    @property
    def to_build(self) -> set[str]:
        return {p.name for p in self.added} | {change.package.name for change in self.rebuilt}


def _pair(old: Mapping[str, Snapshot], new: Mapping[str, Snapshot]) -> dict[str, Snapshot]:
    """The old package of each new one: by name, else by derivation, else by derivation name."""
    keys: list[Callable[[Snapshot], Hashable]] = [
        lambda package: package.name,
        lambda package: package,
        lambda package: package.derivation,
    ]
    free = dict(old)
    pairs: dict[str, Snapshot] = {}
    for key in keys:
        offered = {key(package): package for package in free.values()}
        for name, package in new.items():
            if name not in pairs and (former := offered.pop(key(package), None)):
                pairs[name] = free.pop(former.name)
    return pairs


def _affected(
    before: Mapping[str, tuple[str, ...]] | None,
    after: Mapping[str, list[str]],
    fresh: set[str],
    unchanged: set[str],
) -> Iterator[Affected]:
    """The machines whose builds change. `before` is None if the lock has no fleet."""
    for machine, names in after.items():
        had = None if before is None else before.get(machine)
        moved = before is not None and had != tuple(names)
        if moved or not unchanged.issuperset(names):
            yield Affected(machine, had, tuple(names), tuple(n for n in names if n in fresh))


def _no_lock(baseline: Baseline) -> Problem:
    return warning(
        "lock-absent",
        "lock",
        detected=f"no {LOCK_FILE}" + (f" in this folder at {baseline.ref}" if baseline.ref else ""),
        constraint="without one, every variant counts as added",
        fix="That is right for a new project. `forage-gen render` writes the lock; commit it.",
    ).at(None if baseline.ref else Location(baseline.file))


def compare(plan: Plan, ref: str | None = None) -> Diff:
    """Compare a plan with the lock on disk, or with the one at a Git ref. Raises InputError."""
    root = plan.spec.root
    baseline = Baseline(root) if ref is None else at_ref(root, ref)
    now = new_document(plan, {})
    new = read_packages(now, plan.catalog)
    old: dict[str, Snapshot] = {}
    fleet = None
    problems = [_no_lock(baseline)]
    if (before := baseline.document()) is not None:
        with reading_lock(baseline.file, baseline.fix_if_damaged):
            before, problems = completed(before, now, plan, baseline)
            old = read_packages(before, plan.catalog)
            if "fleet" in before:
                fleet = {name: tuple(map(str, had)) for name, had in before["fleet"].items()}

    pairs = _pair(old, new)
    changes = [
        PackageChange(package, former.name, () if former == package else reasons(former, package))
        for name, package in new.items()
        if (former := pairs.get(name))
    ]
    kept = {change.was for change in changes}
    unchanged = [c.package for c in changes if not c.reasons and c.was == c.package.name]
    fresh = new.keys() - {change.package.name for change in changes if not change.reasons}
    builds = [variant for variant in plan.variants if variant.name in fresh]
    built = [variant for variant in plan.variants if variant.name not in fresh]
    return Diff(
        baseline=baseline,
        added=tuple(package for name, package in new.items() if name not in pairs),
        removed=tuple(package for name, package in old.items() if name not in kept),
        renamed=tuple(c for c in changes if not c.reasons and c.was != c.package.name),
        rebuilt=tuple(change for change in changes if change.reasons),
        unchanged=tuple(unchanged),
        machines=tuple(_affected(fleet, now.get("fleet", {}), fresh, {p.name for p in unchanged})),
        torch_builds=sum(variant.compiles_torch for variant in builds),
        cost=estimate(builds, plan.catalog, built),
        problems=tuple(problems),
    )
