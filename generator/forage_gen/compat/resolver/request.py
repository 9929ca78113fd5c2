"""A profile and its constraints as one request, and the releases that it chooses from."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version

from forage_gen.base.problems import (
    IncompatibilityError,
    InputError,
    Problem,
    UnknownVersionError,
    error,
    errors,
)
from forage_gen.base.suggestions import did_you_mean
from forage_gen.base.versions import Minor, line_of
from forage_gen.compat.facts import Catalog, Pin
from forage_gen.compat.further_facts import PackageRelease
from forage_gen.compat.options import Options, OptionValue
from forage_gen.compat.packages import release_of, releases_of, version_in
from forage_gen.compat.question import Suffix, find_suffix, package_name, read_question
from forage_gen.compat.resolver.profile import Constraint, EnvironmentProfile
from forage_gen.compat.rules.binaries import bundled_cudnn, installed_toolkit
from forage_gen.compat.rules.versions import version_refused
from forage_gen.compat.targets import FRAMEWORKS, LIBRARIES, Combination, known_versions

# The packages that have a table. The companions stand in torch's.
TABLES = ("torch", *FRAMEWORKS, *LIBRARIES)


class Release(NamedTuple):
    """One choice from a table. `versions` has its own, and those of torch's companions."""

    table: str
    line: Minor
    versions: Mapping[str, str]
    pythons: tuple[Minor, Minor] | None = None
    # A library has a wheel for each CUDA major.
    cuda_major: int | None = None
    # The facts of a package on torch, whose `table` is its name.
    package: PackageRelease | None = None

    @property
    def version(self) -> str:
        return self.versions[self.table]

    def takes(self, python: Minor) -> bool:
        return self.pythons is None or self.pythons[0] <= python <= self.pythons[1]


def on_torch(catalog: Catalog) -> list[str]:
    """The packages whose releases are chosen beside a torch's."""
    return list(dict.fromkeys(row.package for row in catalog.package_releases.values()))


def table_of(package: str, catalog: Catalog) -> str:
    return "torch" if package in catalog.companions else package


def _torch(wanted: Collection[str], pin: Pin | None, catalog: Catalog) -> Iterator[Release]:
    companions = [name for name in catalog.companions if name in wanted]
    for line, row in catalog.torch.items():
        lists = {name: getattr(row, name) for name in companions}
        patches = row.patches or (str(line),)
        last = (companions and row.companions_python_max) or row.python_max
        for index, patch in enumerate(patches if all(lists.values()) else ()):
            own = {name: known[min(index, len(known) - 1)] for name, known in lists.items()}
            if pin is None or pin.torch == patch:
                yield Release("torch", line, {"torch": patch, **own}, (row.python_min, last))
            elif pin.torch_minor == line and pin.torch not in patches and patch == patches[-1]:
                yield Release("torch", line, {"torch": pin.torch, **own}, (row.python_min, last))


def _others(table: str, catalog: Catalog) -> Iterator[Release]:
    for line, row in getattr(catalog, table).items():
        if table in FRAMEWORKS:
            for patch in row.patches or (str(line),):
                yield Release(table, line, {table: patch}, (row.python_min, row.python_max))
        else:
            yield from (Release(table, line, {table: v}, None, major) for major, v in row.wheels)
    for row in catalog.torch.values() if table == "cudnn" else ():
        for cuda in row.cuda_binaries:
            if own := bundled_cudnn(row, cuda, catalog):
                yield Release(table, line_of(own), {table: own}, None, cuda.major)


def _package(name: str, pin: Pin | None, catalog: Catalog) -> Iterator[Release]:
    row = catalog.packages.get(name)
    own = version_in(pin, row, catalog) if pin and row else None
    for version in filter(None, [own] if pin else releases_of(name, catalog)):
        facts = release_of(name, version, catalog) or PackageRelease(name=f"{name} {version}")
        if pin:
            # nixpkgs builds it for the pin's own torch, on any toolkit.
            facts = replace(facts, requires=(), wheel_cuda=None)
        pythons = facts.python_min or Minor(0, 0), facts.python_max or Minor(99, 0)
        yield Release(name, line_of(version), {name: version}, pythons, facts.wheel_cuda, facts)


def releases(
    table: str, wanted: Collection[str], pin: Pin | None, catalog: Catalog
) -> list[Release]:
    """A table's releases, newest first. Of torch only the pin's, with the `wanted` companions."""
    if table == "torch":
        found = _torch(wanted, pin, catalog)
    else:
        found = _others(table, catalog) if table in TABLES else _package(table, pin, catalog)
    return sorted(found, key=lambda release: Version(release.version), reverse=True)


# What is chosen by release line, with no patch.
LINES = ("python", "cuda", "rocm")
_OTHER_NAMES = {"pytorch": "torch", "onnxruntime-gpu": "onnxruntime"}


class Request(NamedTuple):
    """What to resolve. `limits` has the packages in the user's order, and any limited LINES."""

    options: Options
    limits: Mapping[str, SpecifierSet]
    # The user's word for each package.
    names: Mapping[str, str]
    # The packages whose suffixes chose the toolkit.
    suffixed: tuple[str, ...] = ()

    def allows(self, name: str, version: object) -> bool:
        limit, probes = self.limits.get(name, SpecifierSet()), [str(version)]
        if name in LINES:
            # The line 3.11 holds 3.11.9, and so meets `>=3.11.9`.
            probes += (v for v in _bounds(limit) if v.startswith(f"{version}."))
        return any(Version(probe) in limit for probe in probes)

    def changed(self, change: Options) -> "Request":
        """With a version in place of a package's limit, or another value for an option."""
        limits = {n: exactly(str(value)) for n, value in change.items() if n in self.limits}
        options = {name: value for name, value in change.items() if name not in limits}
        return self._replace(options={**self.options, **options}, limits={**self.limits, **limits})


def exactly(version: str) -> SpecifierSet:
    return SpecifierSet(f"=={version}{'.*' * (version.count('.') < 2)}")


def _bounds(limit: SpecifierSet) -> list[str]:
    found = (re.match(r"[0-9]+(\.[0-9]+)*", clause.version) for clause in limit)
    return sorted((match[0] for match in found if match), key=Version)


def _refusal(constraint: Constraint, rule: str, why: str, fix: str) -> InputError:
    detected = f"`{str(constraint)[:80]}`"
    problem = error(rule, "packages", detected=detected, constraint=why, fix=fix, asked=constraint)
    return InputError([problem])


def _limit(constraint: Constraint, catalog: Catalog) -> tuple[str, SpecifierSet]:
    """The package that a constraint names, and its limit less any suffix."""
    known, text = [*TABLES, *catalog.companions, *on_torch(catalog), *LINES], constraint.specifier
    name = package_name(constraint.name, catalog)
    name = _OTHER_NAMES.get(name, name)
    if name not in known:
        fix = did_you_mean(
            name, known, f"Use one of {', '.join(known)}, and leave the rest to pip."
        )
        raise _refusal(constraint, "package-unknown", "the catalog has no such package", fix)
    if not isinstance(text, str) or len(text) > 200:
        raise _refusal(constraint, "value-invalid", "it must be a short text", "Quote it.")
    if re.search(r"\+[\w.]+$", text) and find_suffix(text, catalog):
        text = text.partition("+")[0]
    if re.fullmatch(r"=?[0-9]+\.[0-9]+(\.[0-9]+)*", text):
        return name, exactly(text.lstrip("="))
    if name in LINES and text[:1].isalnum():
        return name, exactly(str(read_question({name: text}, catalog).versions[name]))
    try:
        limit = SpecifierSet(text.replace("===", "=="))
    except InvalidSpecifier:
        limit = None
    if limit is None or any(Version(c.version.removesuffix(".*")).local for c in limit):
        fix = f"Write it as in `{name}`, `{name}==1.2.*` or `'{name}>=1.2,<2'`."
        raise _refusal(constraint, "value-invalid", "that is no version specifier", fix)
    return name, limit


def known(name: str, catalog: Catalog) -> list[str]:
    """Every version that the catalog has of it, oldest first."""
    if name in LINES:
        return [str(version) for version in known_versions(name, catalog)]
    found = releases(table_of(name, catalog), [name], None, catalog)
    return sorted({release.versions[name] for release in found}, key=Version)


def _unmet(request: Request, catalog: Catalog) -> Iterator[Problem]:
    """The limits that no version meets, whatever else is asked."""
    for name, limit in request.limits.items():
        versions = known(name, catalog)
        if any(request.allows(name, version) for version in versions):
            continue
        for clause in sorted(map(str, limit)):
            alone = request._replace(limits={name: SpecifierSet(clause)})
            if not any(alone.allows(name, version) for version in versions):
                wanted = Version(_bounds(alone.limits[name])[0])
                yield version_refused(name, wanted, map(Version, versions))
                break
        else:
            yield error(
                "limits-conflict",
                name,
                detected=f"{name}{limit}",
                constraint="no release meets all of these",
                fix="Drop one of them.",
            )


def _apply(
    suffixes: Sequence[Suffix],
    limits: dict[str, SpecifierSet],
    options: dict[str, OptionValue],
    catalog: Catalog,
) -> list[Problem]:
    """Limit the device to that of the suffixes. Returns the errors of a toolkit beside one."""
    found, given = list[Problem](), dict(limits)
    for kind, toolkit, _ in suffixes:
        if toolkit is None:
            continue
        # One exact toolkit is the machine's own, which the wheel does not run on.
        clauses = list(given.pop(kind, ()))
        if len(clauses) == 1 and clauses[0].operator == "==":
            installed = line_of(_bounds(limits.pop(kind))[0])
            build = Combination(**{kind: toolkit}, installed_toolkit=installed)  # type: ignore[arg-type]
            found += errors(installed_toolkit(build, catalog))
        limits[kind] = limits.get(kind, SpecifierSet()) & exactly(str(toolkit))
    if Suffix("cpu") in suffixes and limits.keys().isdisjoint(("cuda", "rocm")):
        options["gpu_arch"] = "cpu"
    elif Suffix("cpu") in suffixes:
        why, fix = "one environment is resolved for one device", "Drop the suffix or the toolkit."
        detected = "a `+cpu` wheel with a GPU's toolkit"
        found.append(error("limits-conflict", "torch", detected=detected, constraint=why, fix=fix))
    return found


def read_request(
    profile: EnvironmentProfile, constraints: Iterable[Constraint], catalog: Catalog
) -> Request:
    """Raises InputError, UnknownVersionError, or IncompatibilityError for contradictory limits."""
    options, problems = profile.options(), list[Problem]()
    packages = [profile.packages] if isinstance(profile.packages, str) else profile.packages
    asked = [*map(Constraint.parse, packages), *constraints]
    asked += (Constraint(n, options.pop(n)) for n in LINES if n in options)  # type: ignore[arg-type]
    limits: dict[str, SpecifierSet] = {}
    names = {}
    suffixes = list[tuple[str, Suffix]]()
    for constraint in asked:
        try:
            name, limit = _limit(constraint, catalog)
        except InputError as refusal:
            problems += refusal.problems
            continue
        limits.setdefault(table_of(name, catalog), SpecifierSet())
        limits[name] = limits.get(name, SpecifierSet()) & limit
        if name in on_torch(catalog):
            limits.setdefault("torch", SpecifierSet())
        names[name] = constraint.name.lower().replace("_", "-").replace("pytorch", "torch")
        if suffix := find_suffix(constraint.specifier, catalog):
            suffixes.append((name, suffix))
    unfit = _apply([suffix for _, suffix in suffixes], limits, options, catalog)
    # Any version stands in for the toolkit, so that the other options are checked against its kind.
    kinds = {name: known(name, catalog)[-1] for name in LINES[1:] if name in limits}
    try:
        read_question({**options, **kinds}, catalog)
    except InputError as refusal:
        problems += refusal.problems
    if problems:
        raise InputError(problems)
    request = Request(options, limits, names, tuple(n for n, suffix in suffixes if suffix.toolkit))
    unmet = sorted(_unmet(request, catalog), key=lambda problem: problem.rule != "version-unknown")
    if unmet := unmet or unfit:
        is_unknown = unmet[0].rule == "version-unknown"
        raise (UnknownVersionError if is_unknown else IncompatibilityError)(unmet)
    return request
