"""The machines that Nix would build on, and what would stop a build there."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from forage_gen.base.files import MIB
from forage_gen.base.problems import Problem, error, warning
from forage_gen.base.suggestions import abridged
from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import processor
from forage_gen.machines.reading import host_from, read_output
from forage_gen.plan.costs import MIB_PER_GB, Cost, job_memory
from forage_gen.plan.packages import Package
from forage_gen.project.building.states import Buildable


class Remote(NamedTuple):
    """A line of Nix's `builders`."""

    systems: frozenset[str]
    supported: frozenset[str]
    mandatory: frozenset[str]

    def takes(self, item: Buildable) -> bool:
        offered = self.supported | self.mandatory
        return item.system in self.systems and self.mandatory <= item.features <= offered


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text("utf-8", "replace")
    return ""


def remotes(setting: str, system: str, depth: int = 0) -> Iterator[Remote]:
    lines = (line.partition("#")[0] for line in setting.splitlines())
    for entry in (part.strip() for line in lines for part in line.split(";")):
        if entry.startswith("@"):
            if depth < 8:
                yield from remotes(_text(Path(entry[1:].strip())), system, depth + 1)
        elif entry:
            columns = [frozenset(word.split(",")) - {"-"} for word in entry.split()]
            columns += [frozenset()] * 7
            yield Remote(columns[1] or frozenset([system]), columns[5], columns[6])


def memory_mib(root: Path = Path("/")) -> int:
    """This machine's memory, or the least limit of this process's cgroup and its ancestors."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for line in _text(root / "proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        base = root / "sys/fs/cgroup" / ("memory" if controllers else "")
        for folder in (own := Path(group.lstrip("/")), *own.parents):
            for name in ("max", "high", "limit_in_bytes"):
                value = _text(base / folder / f"memory.{name}").strip()
                limits += [int(value)] if value.isdigit() else []
    return min(limits) // MIB


def cpu_features(catalog: Catalog) -> frozenset[str] | None:
    described = read_output(_text(Path("/proc/cpuinfo")).encode(), None, catalog)
    return host_from([described], catalog).machine.cpu_features


def package_job_memory(package: Package, catalog: Catalog) -> int:
    """The MiB for one compiler of a package, or of anything that it may build first."""
    if not (variant := package.variant):
        return max(catalog.job_memory_gb.values(), default=0) * MIB_PER_GB
    usual = catalog.job_memory_gb.get(variant.cell.gpu_arch.kind, 0) * MIB_PER_GB
    entries = () if package.name == variant.name else variant.stack.built.values()
    own = (job_memory(variant, catalog, entry) or 0 for entry in entries)
    return max([job_memory(variant, catalog) or usual, *own])


@dataclass(frozen=True, kw_only=True)
class Builders:
    """This machine, as Nix is set up on it, and its remote builders."""

    system: str
    systems: frozenset[str]
    features: frozenset[str]
    cpu: frozenset[str] | None
    cores: int
    max_jobs: int
    memory_mib: int
    build_folder: str | None
    remotes: tuple[Remote, ...]

    @classmethod
    def of(cls, config: Mapping[str, Any], catalog: Catalog) -> "Builders":
        affinity = getattr(os, "sched_getaffinity", None)
        return cls(
            system=config["system"],
            systems=frozenset([config["system"], *config["extra-platforms"]]),
            features=frozenset(config["system-features"]),
            cpu=cpu_features(catalog),
            cores=config["cores"] or (len(affinity(0)) if affinity else os.cpu_count() or 1),
            max_jobs=config["max-jobs"],
            memory_mib=memory_mib(),
            build_folder=config.get("build-dir"),
            remotes=tuple(remotes(config["builders"], config["system"])),
        )

    def is_remote(self, item: Buildable) -> bool:
        """Nix prefers a remote builder to this machine."""
        return any(remote.takes(item) for remote in self.remotes)

    def has_system(self, system: str) -> bool:
        return system in self.systems or any(system in remote.systems for remote in self.remotes)

    def fitted(self, per_job_mib: int) -> tuple[int, int]:
        """The `--cores` and `--max-jobs` within Nix's own whose compilers fit in the memory."""
        compilers = max(1, self.memory_mib // max(1, per_job_mib))
        cores = min(self.cores, compilers)
        return cores, min(self.max_jobs, compilers // cores)

    def _cpu_lacks(self, item: Buildable) -> tuple[str, ...]:
        variant = item.package.variant
        # An emulated system's features cannot be read here.
        if not (variant and variant.isa) or processor(item.system) != processor(self.system):
            return ()
        stated = variant.settings.env.get("FORAGE_CPU_FLAGS")
        has = stated.split() if stated else self.cpu
        return tuple(f for f in variant.isa.features if has is not None and f not in has)

    def placement_problems(self, items: Sequence[Buildable]) -> Iterator[Problem]:
        """What no builder can take, by system, system feature or CPU level."""
        untaken: dict[tuple[str, frozenset[str]], list[Buildable]] = {}
        too_high: dict[tuple[str, tuple[str, ...], bool], list[Buildable]] = {}
        for item in items:
            remote, variant = self.is_remote(item), item.package.variant
            here = self.max_jobs and item.system in self.systems and item.features <= self.features
            if not (remote or here):
                untaken.setdefault((item.system, item.features), []).append(item)
            elif remote and variant and variant.settings.system_features:
                continue
            elif variant and variant.isa and (lacks := self._cpu_lacks(item)):
                too_high.setdefault((variant.isa.name, lacks, remote), []).append(item)
        for (system, features), group in untaken.items():
            needs = f" with the system features {', '.join(sorted(features))}" if features else ""
            yield error(
                "builder-absent",
                "builder",
                detected=f"no builder takes {abridged(item.name for item in group)}",
                constraint=f"that needs {system}{needs}",
                fix="Add one to Nix's `builders`, or check `system-features` and `max-jobs`.",
            )
        refused = {item.name for group in (*untaken.values(), *too_high.values()) for item in group}
        others = [item.name for item in items if item.name not in refused]
        rest = f"`{shlex.join(['forage-gen', 'build', *others])}`" if 0 < len(others) < 5 else None
        for (level, lacks, remote), group in too_high.items():
            yield (warning if remote else error)(
                "builder-cpu-too-low",
                "cpu_isa",
                detected=f"{abridged(item.name for item in group)} cannot be built on this CPU",
                constraint=f"a build runs its own {level} code, and this CPU lacks "
                + ", ".join(lacks),
                fix="A remote builder's CPU is unknown. Give these builds a `system_features` "
                f"entry that only builders with {level} list."
                if remote
                else f"Build on a machine with {level}, or add one to Nix's `builders`. Here, "
                + (f"run {rest}." if rest else "name other packages, or lower `cpu_isa`."),
            )

    def memory_problems(self, items: Sequence[Buildable], catalog: Catalog) -> Iterator[Problem]:
        needs = {item.name: package_job_memory(item.package, catalog) for item in items}
        if short := [item for item in items if needs[item.name] > self.memory_mib]:
            yield warning(
                "builder-memory-low",
                "builder",
                detected=f"this machine has {self.memory_mib / MIB_PER_GB:.1f} GB for builds",
                constraint=f"one compiler of {abridged(item.name for item in short)} may need "
                f"{max(needs.values()) / MIB_PER_GB:g}",
                fix="Add memory or swap, or use a remote builder.",
            )

    def disk_problems(self, store: Path, cost: Cost, scratch_gb: int) -> Iterator[Problem]:
        """`scratch_gb` is for the folder that this machine builds in."""
        # Nix 2.30 moved the builds from the temporary folder to its own.
        folders = (self.build_folder, store.parent / "var/nix/builds", tempfile.gettempdir())
        scratch = next(Path(folder) for folder in folders if folder and os.path.isdir(folder))
        store = next(folder for folder in (store, *store.parents) if folder.is_dir())
        low, high = cost.store_gb
        needs = {store: (low, high), scratch: (0, scratch_gb)}
        if store.stat().st_dev == scratch.stat().st_dev:
            needs = {store: (low, high + scratch_gb)}
        for folder, (least, most) in needs.items():
            if (free := shutil.disk_usage(folder).free / MIB / MIB_PER_GB) < most:
                yield (error if free < least else warning)(
                    "builder-disk-low",
                    "builder",
                    detected=f"{folder} has {free:.1f} GB free",
                    constraint=f"the builds need an estimated {most} GB there",
                    fix="Free some, as with `nix store gc`, or name fewer packages."
                    if folder == store
                    else "Point Nix's `build-dir`, or its daemon's TMPDIR, to a larger disk.",
                )
