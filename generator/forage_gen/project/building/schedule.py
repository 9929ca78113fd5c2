"""What a `build` has to do, in which order, and all that can be known against it beforehand."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from forage_gen.base.problems import Location, Problem, error, warning
from forage_gen.base.suggestions import abridged
from forage_gen.matrix.caches import Cache, nix_settings
from forage_gen.plan.costs import Cost, estimate
from forage_gen.plan.packages import Package
from forage_gen.plan.planner import Plan
from forage_gen.project.building.builder import Builders
from forage_gen.project.building.states import Buildable, Standing, Survey, named, on_system, survey
from forage_gen.project.git import untracked, users_files
from forage_gen.project.nix import store
from forage_gen.project.nix.batches import Progress
from forage_gen.project.render.changes import pending_changes

Graph = Mapping[str, set[str]]


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """`graph` has each derivation that Nix would build, with those of them that it takes directly.

    `work` is what must be built or verified, and `shared` what several variants of it need.
    `settings` are the options under which Nix uses the caches.
    """

    plan: Plan
    builders: Builders
    found: Survey
    standings: Sequence[Standing]
    work: Sequence[Buildable]
    graph: Graph
    shared: frozenset[str]
    downloads: int
    settings: Sequence[str]
    cost: Cost
    problems: Sequence[Problem]


def below(graph: Graph, tops: Iterable[str | None]) -> set[str]:
    """Those of `tops` that are in the graph, and all that they need of it."""
    found: set[str] = set()
    waiting = [top for top in tops if top and top in graph]
    while waiting:
        if (drv := waiting.pop()) not in found:
            found.add(drv)
            waiting += graph[drv]
    return found


def shared_derivations(graph: Graph, work: Sequence[Buildable]) -> frozenset[str]:
    """What several variants need, other than the packages themselves and what is built on them."""
    tops: dict[str, list[str | None]] = {}
    for item in work:
        # A bundle only joins other packages.
        if item.package.record:
            owner = item.package.variant.name if item.package.variant else item.name
            tops.setdefault(owner, []).extend((item.drv, item.check_drv))
    seen, shared = set[str](), set[str]()
    for needed in (below(graph, drvs) for drvs in tops.values()):
        shared |= needed & seen
        seen |= needed
    excluded = {item.drv for item in work}
    for drv in TopologicalSorter(graph).static_order():
        if not excluded.isdisjoint(graph[drv]):
            excluded.add(drv)
    return frozenset(shared - excluded)


def _project_problems(plan: Plan) -> Iterator[Problem]:
    """What would keep `nix build .#NAME` and Flox from finding the results."""
    changes, root = pending_changes(plan), plan.spec.root
    stale = sorted({*changes.write, *changes.remove} - {*changes.converted})
    if stale := [path for path in stale if path.endswith(".nix") or path.startswith("nix/lib/")]:
        yield error(
            "recipes-stale",
            "render",
            detected=f"{stale[0]} is not what the matrix renders to",
            constraint="flakes and Flox would build something else",
            fix="Run `forage-gen render`.",
        ).at(Location(str(plan.spec.file)))
        return
    generated = (path for path in changes.unchanged if path.startswith(("nix/", "flake.")))
    new, ignored = untracked(root, {*generated, *users_files(plan)}) or ((), ())
    if unseen := sorted({*new, *ignored}):
        git = ["git"] if str(root) == "." else ["git", "-C", str(root)]
        commands = [[*git, "add", *sorted({path.partition("/")[0] for path in new})]] * bool(new)
        commands += [[*git, "add", "-f", *sorted(ignored)]] * bool(ignored)
        yield error(
            "files-untracked",
            "git",
            detected=f"Git does not track {abridged(unseen)}",
            constraint="flakes, Flox and CI see only tracked files",
            fix=f"Run `{' && '.join(map(shlex.join, commands))}`.",
        )


def _with_bases(packages: Sequence[Package], asked: Set[str], built: Set[str]) -> list[Package]:
    """The `asked`, and what those not yet `built` are built on, so that it is verified too."""
    names, systems = set(asked), {package.name: package.systems for package in packages}
    for package in reversed(packages):
        if package.name in names and package.name not in built:
            names.update(name for name in package.built_on if systems.get(name) == package.systems)
    return [package for package in packages if package.name in names]


def _cost(plan: Plan, compiled: Sequence[Buildable], have: Set[str]) -> Cost:
    names = {item.name for item in compiled}
    return estimate(
        [variant for variant in plan.variants if variant.name in names],
        plan.catalog,
        [variant for variant in plan.variants if variant.name in have],
    )


def _foreign(packages: Sequence[Package], is_all: bool) -> Problem:
    systems = ", ".join(sorted({package.systems[-1] for package in packages}))
    return (error if is_all else warning)(
        "builder-absent",
        "builder",
        detected=f"{len(packages)} of the packages cannot be built here",
        constraint=f"Nix has no builder for {systems}",
        fix="Build them on such a machine, or add one to Nix's `builders`.",
    )


def _ignored_caches(said: str, found: Survey) -> Iterator[Problem]:
    needed = {cache for path, cache in found.holdings.places.items() if path not in found.local}
    for cache in found.holdings.reachable:
        if f"ignoring untrusted substituter '{cache.url.partition('?')[0]}" in said:
            yield (error if cache in needed else warning)(
                "cache-ignored",
                "cache",
                detected=f"Nix's daemon ignores {cache.url}",
                constraint="only a trusted user may add a cache, so its builds would be repeated",
                fix="Add it to `trusted-substituters` in /etc/nix/nix.conf and its key to "
                "`trusted-public-keys`, and restart the daemon.",
            )


def schedule(
    plan: Plan,
    names: Sequence[str],
    caches: Sequence[Cache],
    config: Mapping[str, Any],
    nixpkgs_src: Path | None,
    progress: Progress,
    *,
    shared_only: bool = False,
    verify: bool = True,
) -> Schedule:
    """Check the project and the builders, and ask Nix what is left to do. Nothing is built."""
    builders = Builders.of(config, plan.catalog)
    asked = {package.name for package in named(plan, names)}
    packages = _with_bases([on_system(p, builders.system) for p in plan.packages], asked, set())
    foreign = [p for p in packages if not (names or builders.has_system(p.systems[-1]))]
    problems = list(_project_problems(plan))
    if foreign:
        problems.append(_foreign(foreign, len(foreign) == len(packages)))
    skipped = {p.name: Standing(p.name, p.systems[-1], "skipped") for p in foreign}
    wanted = (package for package in packages if package.name not in skipped)
    found = survey(plan, wanted, caches, config, nixpkgs_src, progress)
    problems += found.problems
    have = {
        i.name for i in found.buildables if i.out in found.local or i.out in found.holdings.places
    }
    packages = _with_bases(packages, asked, have)
    involved = {package.name for package in packages}
    kept = [item for item in found.buildables if item.name in involved]
    unchecked = [item._replace(check_drv=None, check_out=None) for item in kept]
    found = found._replace(buildables=kept if verify else unchecked)

    # What a cache has was verified before it was copied there.
    uncached = [item for item in found.buildables if item.out not in found.holdings.places]
    verified = store.valid(item.check_out for item in uncached if item.check_out) | {None}
    work = [i for i in uncached if i.out not in found.local or i.check_out not in verified]
    compiled = [item for item in work if item.out not in found.local]
    fetched = [item.out for item in found.buildables if found.standing(item).state == "cached"]
    settings = store.options(nix_settings(found.holdings.reachable))
    progress(0, 0, "Asking Nix what is left to build")
    tops = [*(item.drv for item in compiled), *(item.check_drv for item in work if item.check_drv)]
    left = store.missing([*tops, *fetched], [*settings, *store.fresh()])
    graph = {drv: taken & left.builds for drv, taken in store.inputs(left.builds).items()}
    problems += _ignored_caches(left.said, found)

    compiled = [item for item in compiled if item.drv in graph]
    cost = _cost(plan, compiled, have)
    if not shared_only:
        placed = [item for item in work if graph.keys() & {item.drv, item.check_drv}]
        problems += builders.placement_problems(placed)
    if compiled:
        here = [item for item in compiled if not builders.is_remote(item)]
        problems += builders.memory_problems(here, plan.catalog)
        folder = Path(compiled[0].drv).parent
        stored = cost._replace(store_gb=(0, 0)) if shared_only else cost
        problems += builders.disk_problems(folder, stored, cost.scratch_gb if here else 0)
    states = skipped | {item.name: found.standing(item) for item in found.buildables}
    return Schedule(
        plan=plan,
        builders=builders,
        found=found,
        standings=[
            states.get(p.name) or Standing(p.name, p.systems[-1], "failed") for p in packages
        ],
        work=work,
        graph=graph,
        shared=shared_derivations(graph, work),
        downloads=left.downloads,
        settings=settings,
        cost=cost,
        problems=problems,
    )
