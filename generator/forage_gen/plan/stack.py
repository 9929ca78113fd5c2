"""Which packages a variant has beside torch, and which are impossible on it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from forage_gen.base.problems import Location, Problem, error, errors
from forage_gen.compat.facts import Catalog
from forage_gen.compat.targets import Combination, WantedPackage, needs
from forage_gen.matrix.spec import Cell, PackageEntry, Settings, Spec


class Stack(NamedTuple):
    """A variant's packages, by name.

    `entries` has those that `packages` lists, those of its environments, and what they need.
    `published` are the listed ones that can be built. `problems` are about each that was asked
    for, and what it needs.
    """

    entries: Mapping[str, PackageEntry] = {}
    published: tuple[str, ...] = ()
    problems: Mapping[str, tuple[Problem, ...]] = {}
    # The listed ones that cannot be built.
    refused: tuple[str, ...] = ()
    with_torch: bool = True
    # On a binary for several cells: the entries that gave way to another of the same name.
    displaced: tuple[PackageEntry, ...] = ()

    @property
    def built(self) -> dict[str, PackageEntry]:
        return {name: self.entries[name] for name in sorted(self.entries.keys() - {*self.refused})}

    @property
    def impossible(self) -> list[str]:
        """Those that were asked for, by `packages` or an environment, and cannot be built."""
        return [name for name, found in self.problems.items() if errors(found)]


NO_STACK = Stack()


def uses_torch(entry: PackageEntry, catalog: Catalog) -> bool:
    row = catalog.packages.get(entry.name)
    return not row or row.with_torch or bool(entry.file)


def _wanted(entry: PackageEntry) -> WantedPackage:
    version = entry.source.version if entry.source else None
    return WantedPackage(entry.name, version, entry.permit_insecure, bool(entry.file))


def _unmatched(what: str) -> Problem:
    return error(
        "package-unmatched",
        "packages",
        detected=what,
        constraint="no `match` in `packages` selects that build",
        fix="Check the values of `match` against `forage-gen list`. `cuda` never matches a build "
        "without CUDA, and `sm80` does not match a build for several SMs.",
    )


class StackRequest(NamedTuple):
    """What the matrix asks for on one cell, before it is judged."""

    listed: Mapping[str, PackageEntry]
    in_environments: Mapping[str, PackageEntry]
    # Whether torch is built even if no listed package needs it.
    torch_anyway: bool

    def needs_torch(self, names: Iterable[str], catalog: Catalog) -> bool:
        return self.torch_anyway or any(uses_torch(self.listed[name], catalog) for name in names)


def request(spec: Spec, cell: Cell, settings: Settings, catalog: Catalog) -> StackRequest:
    """`cell` has the torch and BLAS that a `match` sees."""
    listed: dict[str, PackageEntry] = {}
    for entry in spec.packages:
        if entry.match is None or entry.match(cell):
            listed.setdefault(entry.name, entry)
    for name in settings.companions:
        listed.setdefault(name, PackageEntry(name, Location(str(spec.file))))
    environments = [e for e in spec.environments if e.match is None or e.match(cell)]
    own = {entry.name for entry in spec.packages if entry.file}
    others = {
        item.value: PackageEntry(item.value, item.location)
        for environment in environments
        for item in environment.packages
        if item.value in catalog.packages or item.value in own
    }
    return StackRequest(listed, others, bool(spec.publish_torch or environments or spec.kernels))


def judged(asked: StackRequest, backend: str, build: Combination, catalog: Catalog) -> Stack:
    from forage_gen.compat.rules.packages import judge_package

    entries = {**asked.in_environments, **asked.listed}
    problems = {}
    for name, entry in list(entries.items()):
        found: list[Problem] = []
        for other in [name] if entry.file else needs(name, backend, catalog):
            part = entries.setdefault(other, PackageEntry(other, entry.location))
            if other == name and name not in asked.listed and name not in catalog.packages:
                found.append(_unmatched(f"no recipe for {name}"))
            else:
                wanted = _wanted(part)._replace(needed_by=None if other == name else name)
                found += judge_package(build, wanted, catalog)
        problems[name] = tuple(errors(found) or found)
    refused = tuple(name for name in asked.listed if errors(problems[name]))
    published = tuple(name for name in asked.listed if name not in refused)
    return Stack(entries, published, problems, refused, asked.needs_torch(published, catalog))


def purposeless(stack: Stack, asked: StackRequest) -> list[Problem]:
    """Why nothing is built on a variant whose torch is not published, if that is so."""
    if asked.torch_anyway or stack.published:
        return []
    reasons = [problem for name in stack.refused for problem in stack.problems[name]]
    return reasons or [_unmatched("a build without a package, under `publish_torch: false`")]


def _merged_problems(verdicts: Sequence[tuple[Problem, ...]]) -> tuple[Problem, ...]:
    """Where one cell has the package, the errors of the others are warnings."""
    found = tuple(dict.fromkeys(problem for verdict in verdicts for problem in verdict))
    if all(map(errors, verdicts)):
        return tuple(errors(found))
    return tuple(replace(problem, severity="warning") for problem in found)


def merged_stack(stacks: Sequence[Stack]) -> Stack:
    """That of one binary which stands for several cells. A package needs only one of them."""
    published = tuple(dict.fromkeys(name for stack in stacks for name in stack.published))
    listed = [stack.entries[name] for stack in stacks for name in stack.published]
    entries = {name: entry for stack in stacks[::-1] for name, entry in stack.entries.items()}
    entries |= {entry.name: entry for entry in listed[::-1]}
    return Stack(
        entries=entries,
        published=published,
        problems={
            name: _merged_problems([s.problems[name] for s in stacks if name in s.problems])
            for stack in stacks
            for name in stack.problems
        },
        refused=tuple({n: n for stack in stacks for n in stack.refused if n not in published}),
        with_torch=any(stack.with_torch for stack in stacks),
        displaced=tuple(entry for entry in listed if entry != entries[entry.name]),
    )


def _judged_on(
    stack: Stack, backend: str, build: Combination, catalog: Catalog
) -> Iterator[tuple[str, list[Problem]]]:
    """Each package that was asked for, with its problems on another build than its own."""
    from forage_gen.compat.rules.packages import judge_package

    for name in stack.problems:
        parts = [name] if stack.entries[name].file else needs(name, backend, catalog)
        wanted = (_wanted(stack.entries[part]) for part in parts)
        yield name, [problem for part in wanted for problem in judge_package(build, part, catalog)]


def lacking_code(
    stack: Stack, backend: str, build: Combination, catalog: Catalog
) -> Iterator[tuple[str, Problem]]:
    """The packages that have no code for one of `build`'s GPUs, each with the reason."""
    for name, found in _judged_on(stack, backend, build, catalog):
        if reason := next((p for p in found if p.rule == "package-lacks-arch"), None):
            yield name, reason


def carries_over(stack: Stack, backend: str, build: Combination, catalog: Catalog) -> bool:
    """Whether every package that the stack has is possible on that build too."""
    verdicts = _judged_on(stack, backend, build, catalog) if stack.problems else ()
    return not any(errors(found) for name, found in verdicts if name not in stack.impossible)


def stack_problems(spec: Spec, stacks: Iterable[Stack]) -> Iterator[Problem]:
    """Each warning at its entry, and an error for an entry that is built nowhere."""
    built: set[PackageEntry] = set()
    reasons: dict[PackageEntry, dict[Problem, None]] = {entry: {} for entry in spec.packages}
    for stack in stacks:
        for entry in stack.displaced:
            yield error(
                "package-entries-conflict",
                "packages",
                detected=f"a second entry for {entry.name} on one prebuilt torch",
                constraint="that torch serves all its GPUs, and has one build of each package",
                fix="Keep one entry whose `match` has all those GPUs, or compile torch.",
            ).at(entry.location)
            built.add(entry)
        for name, found in stack.problems.items():
            entry = stack.entries[name]
            if name in stack.refused:
                reasons.setdefault(entry, {}).update(dict.fromkeys(found))
            elif not errors(found):
                built.add(entry)
                yield from (problem.at(entry.location) for problem in found)
    for entry, refusals in reasons.items():
        if entry not in built:
            place = entry.match.location if entry.match and not refusals else entry.location
            why = refusals or [_unmatched(f"{entry.name} is on no variant")]
            yield from (problem.at(place) for problem in why)
