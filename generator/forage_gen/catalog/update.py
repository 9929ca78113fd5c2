"""The releases that a package index has and the catalog lacks, as entries of an overlay."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from forage_gen.base.problems import Problem, warning
from forage_gen.base.versions import Minor, line_of
from forage_gen.catalog.index import Index, IndexRelease
from forage_gen.catalog.overlay import Edit, Overlay
from forage_gen.compat.facts import Catalog
from forage_gen.compat.question import find_suffix
from forage_gen.compat.targets import FRAMEWORKS

# The requirements whose versions are those of CUDA and of cuDNN.
_CUDA = r"cuda-toolkit|nvidia-cuda-runtime(-cu[0-9]+)?"
_CUDNN = r"nvidia-cudnn(-cu[0-9]+)?"
_FORBIDDEN = "the index lacks it, or wants another login (HTTP 403)"


def _floor(requirements: Sequence[Requirement], names: str) -> tuple[str, bool] | None:
    """The lowest version that the requirements allow of a package, and whether it is pinned."""
    for requirement in requirements:
        if re.fullmatch(names, canonicalize_name(requirement.name)):
            for clause in sorted(requirement.specifier, key=str):
                numbers = re.match(r"[0-9]{1,6}(\.[0-9]{1,6}){0,3}", clause.version)
                if numbers and clause.operator in ("==", ">=", "~="):
                    return numbers[0], clause.operator == "==" and "." in numbers[0]
    return None


def _gpu_facts(table: str, requirements: Sequence[Requirement]) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    cuda, cudnn = _floor(requirements, _CUDA), _floor(requirements, _CUDNN)
    if table == "torch":
        if cuda and cuda[1]:
            facts["cuda_default"] = line_of(cuda[0])
        if cudnn and cudnn[1]:
            facts["cudnn_default"] = cudnn[0]
        return facts
    for prefix, found in (("cuda", cuda), ("cudnn", cudnn)):
        if found:
            lowest = line_of(found[0])
            facts[f"{prefix}_major"] = lowest.major
            # A floor of X.0 says no more than the major.
            if lowest.minor:
                facts[f"{prefix}_min"] = lowest
    if cuda and cuda[1]:
        facts |= dict.fromkeys(("cuda_built_with", "cuda_min", "cuda_max"), line_of(cuda[0]))
    return facts


class _Updater:
    def __init__(self, catalog: Catalog, index: Index) -> None:
        self.catalog, self.index = catalog, index
        self.projects = {"torch": "torch"} | {n: catalog.projects[n][0] for n in FRAMEWORKS}
        self.releases = cache(index.releases)
        self.warnings: list[Problem] = []

    def unknown(self, detected: str, constraint: str, fix: str) -> None:
        problem = warning(
            "index-silent", "index", detected=detected, constraint=constraint, fix=fix
        )
        self.warnings.append(problem)

    def companion(self, project: str, torch: IndexRelease) -> tuple[str, bool] | None:
        """The release that goes with this torch, and whether it asks for exactly this one."""
        later = (r.published for r in self.releases("torch") if r.version > torch.version)
        superseded = min(filter(None, later), default=None)
        loose = None
        for release in reversed(self.releases(project)):
            requirements = self.index.requirements(release)
            if requirements is None:
                return None
            # `torch==2.8.0+cu128` asks for one build of that release.
            wanted = [
                SpecifierSet(re.sub(r"\+[^,]*", "", str(r.specifier)))
                for r in requirements
                if canonicalize_name(r.name) == "torch"
            ]
            floor, is_pinned = _floor(requirements, "torch") or ("0", False)
            fits = all(torch.version in specifier for specifier in wanted)
            if is_pinned and fits:
                return str(release.version), True
            if is_pinned and Version(floor) < torch.version:
                break
            # One that accepts many torches belongs to those that were current when it came out.
            times = release.published, superseded
            is_late = times[0] and times[1] and times[0].date() >= times[1].date()
            if fits and not is_late:
                loose = loose or (str(release.version), False)
        return loose

    def companions(self, patches: Sequence[IndexRelease], old: Any) -> dict[str, Any]:
        """Each companion's releases, one for each of the row's patches and then for these."""
        facts: dict[str, Any] = {}
        guessed = []
        for project in self.catalog.companions:
            found = [self.companion(project, patch) for patch in patches]
            known, count = (getattr(old, project), len(old.patches)) if old else ((), 0)
            if None in found or (count and not known):
                continue
            earlier = (*known, *known[-1:] * count)[:count]
            versions = [*earlier, *(version for version, _ in filter(None, found))]
            # The last one serves all later patches.
            while versions[1:] and versions[-1] == versions[-2]:
                versions.pop()
            if tuple(versions) != known:
                facts[project] = tuple(versions)
                if not all(is_pinned for _, is_pinned in filter(None, found)):
                    guessed.append(project)
        if guessed:
            facts["inferred"] = Edit(tuple(guessed))
        return facts

    def facts(self, table: str, release: IndexRelease) -> dict[str, Any]:
        pythons = release.pythons
        found = {"python_min": pythons[0], "python_max": pythons[-1]} if pythons else {}
        if "" not in release.suffixes:
            return found
        return found | _gpu_facts(table, self.index.requirements(release) or ())

    def has_toolkit(self, cuda: Minor, name: str) -> bool:
        if cuda not in self.catalog.toolkits:
            fix = "Add its drivers and targets under `cuda`, from NVIDIA's release notes."
            self.unknown(f"CUDA {cuda}, which {name} uses", "the index has no facts on it", fix)
        return cuda in self.catalog.toolkits

    def binaries(self, release: IndexRelease, old: Any) -> dict[str, Any]:
        """The toolkits that a torch's suffixes name, and its row lacks."""
        found: dict[str, list[Any]] = {"cuda_tested": [], "rocm_binaries": []}
        for local in sorted(filter(None, release.suffixes)):
            version = f"{release.version}+{local}"
            suffix = find_suffix(version, self.catalog)
            cuda = suffix.toolkit if suffix and suffix.kind == "cuda" else None
            if rocm := re.fullmatch(r"rocm([0-9]{1,2}(\.[0-9]{1,2}){1,2})", local):
                found["rocm_binaries"].append(rocm[1])
            elif cuda and self.has_toolkit(cuda, f"torch {version}"):
                found["cuda_tested"].append(cuda)
        new = {
            field: tuple(v for v in dict.fromkeys(values) if v not in getattr(old, field, ()))
            for field, values in found.items()
        }
        return {field: Edit(values) if old else values for field, values in new.items() if values}

    def entry(self, table: str, patches: Sequence[IndexRelease], old: Any) -> dict[str, Any] | None:
        """For a known row: its new patches, and only what the last of them has changed."""
        last_known = max(map(Version, old.patches), default=None) if old else None
        new = [r for r in patches if last_known is None or r.version > last_known]
        if not new:
            return None
        name = f"{self.projects[table]} {new[-1].version}"
        facts = self.facts(table, new[-1])
        if old:
            previous = next((r for r in patches if r.version == last_known), None)
            before = self.facts(table, previous) if previous else facts
            facts = {
                field: value
                for field, value in facts.items()
                if getattr(old, field) is None or before.get(field, value) != value
            }
        elif "python_min" not in facts:
            self.unknown(name, "its wheels name no range of Pythons", "Add its row yourself.")
            return None
        if "" not in new[-1].suffixes:
            fix = "Its default CUDA and cuDNN stay unknown. Fill them in, or use another index."
            self.unknown(name, "the index has it only with a suffix after a `+`", fix)
        elif self.index.requirements(new[-1]) is None:
            fix = "Its CUDA and cuDNN stay unknown. Fill them in, or use another index."
            self.unknown(name, "the index serves neither its metadata nor parts of wheels", fix)
        if cuda := facts.get("cuda_default") or facts.get("cuda_built_with"):
            self.has_toolkit(cuda, name)
        if table == "torch":
            facts |= self.binaries(new[-1], old) | self.companions(new, old)
        versions = tuple(str(release.version) for release in new)
        source = (f"package index metadata for {name}",)
        return {
            "patches": (*old.patches, *versions) if old else versions,
            **facts,
            "source": Edit(source) if old else source,
        }

    def entries(self, table: str) -> Iterator[tuple[Minor, dict[str, Any]]]:
        rows, project = getattr(self.catalog, table), self.projects[table]
        lines: dict[Minor, list[IndexRelease]] = {}
        for release in self.releases(project):
            lines.setdefault(line_of(release.version), []).append(release)
        if not lines:
            fix = "Its table stays as it is. Another `--index-url` may have it."
            reason = "the index has no final release of it for Linux"
            self.unknown(project, _FORBIDDEN if project in self.index.forbidden else reason, fix)
        for line, patches in lines.items():
            if line >= min(rows, default=line) and (
                entry := self.entry(table, patches, rows.get(line))
            ):
                yield line, entry


def new_releases(catalog: Catalog, index: Index) -> tuple[Overlay, list[Problem]]:
    """The entries to add, and warnings about what stays unknown. Raises InputError."""
    updater = _Updater(catalog, index)
    entries = {table: dict(updater.entries(table)) for table in updater.projects}
    if not any(map(updater.releases, updater.projects.values())):
        reason = f"it has none of {', '.join(updater.projects.values())}"
        raise index.unreachable(
            reason + ", or wants another login (HTTP 403)" * bool(index.forbidden)
        )
    return Overlay({table: rows for table, rows in entries.items() if rows}), updater.warnings
