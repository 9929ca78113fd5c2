"""Rules about the packages beside a torch: as nixpkgs builds them on a pin, or else as released."""

from collections.abc import Callable, Iterator
from itertools import permutations
from typing import NamedTuple

from forage_gen.base.problems import Problem, error, errors, warning
from forage_gen.base.versions import line_of
from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Catalog
from forage_gen.compat.further_facts import PackageRelease, PythonPackage
from forage_gen.compat.packages import accepts, accepts_torch, release_of, releases_of, version_in
from forage_gen.compat.targets import (
    Combination,
    WantedPackage,
    below_cudnn_floor,
    label,
    listed,
    loads_cubin,
    needs,
)


class Subject(NamedTuple):
    """A package on a build. `is_certain` is false where a pin may have another `version`."""

    wanted: WantedPackage
    row: PythonPackage
    version: str | None
    release: PackageRelease | None
    is_certain: bool

    def __str__(self) -> str:
        name = " ".join(filter(None, (self.row.name, self.version)))
        return f"{name} (for {self.wanted.needed_by})" if self.wanted.needed_by else name

    @property
    def finding(self) -> Callable[..., Problem]:
        return error if self.is_certain else warning


def _is_stock(build: Combination) -> bool:
    """Whether the pin is one that the catalog's facts about nixpkgs can be trusted for."""
    return bool(build.pin and not (build.pin.measured or build.pin.overlays))


def _use_another(
    build: Combination, name: str, suits: Callable[[PackageRelease], bool], catalog: Catalog
) -> str | None:
    """The advice to take the oldest release that suits, which nixpkgs' recipe fits best."""
    able = [version for version, row in releases_of(name, catalog).items() if suits(row)]
    return _use(build, name, able[-1]) if able else None


def _use(build: Combination, name: str, version: str) -> str:
    if build.pin:
        return f"Write `{name}: {{version: {version}}}` in `packages`."
    return f"Use {name} {version}."


def is_permitted(build: Combination, it: Subject, catalog: Catalog) -> Iterator[Problem]:
    """Vulnerabilities are listed in older releases too, once they are found."""
    since, pin, name = it.row.insecure_from, build.pin, it.row.name
    if since and pin and not it.wanted.permit_insecure:
        is_listed = pin.torch_minor >= since
        yield (error if is_listed and it.wanted.permit_insecure is False else warning)(
            "package-insecure",
            "packages",
            detected=f"{name} on {pin.name}",
            constraint="nixpkgs lists vulnerabilities for it, and refuses to evaluate it"
            if is_listed
            else "later nixpkgs list vulnerabilities for it, and this one may refuse it too",
            fix=f"If you accept them, write `{name}: {{permit_insecure: true}}` in `packages`.",
        )


def against_backend(build: Combination, it: Subject, catalog: Catalog) -> Iterator[Problem]:
    if it.row.backends and build.backend not in it.row.backends:
        toolkits = " or ".join(map(label, it.row.backends))
        yield error(
            "package-needs-gpu",
            "packages",
            detected=f"{it.row.name} without {toolkits}",
            constraint=f"it is built only for GPUs with {toolkits}",
            fix="Give it a `match` for such GPUs." if build.pin else "Leave it out.",
        )


def against_nixpkgs(build: Combination, it: Subject, catalog: Catalog) -> Iterator[Problem]:
    pin, row, python = build.pin, it.row, build.python
    if pin is None:
        return
    finding = error if _is_stock(build) else warning
    if row.not_in_nixpkgs_until and pin.torch_minor <= row.not_in_nixpkgs_until:
        later = (p.name for p in catalog.pins.values() if p.torch_minor in dict(row.in_nixpkgs))
        yield finding(
            "package-not-in-pin",
            "packages",
            detected=f"{it} on {pin.name}",
            constraint="that nixpkgs does not have it yet",
            fix=f"Use one of the pins {listed(later)}, or give it a `file` of your own.",
        )
        return
    refusals = {
        f"on {build.nix_system}": build.nix_system in row.nixpkgs_not_on,
        "with ROCm": build.is_rocm and pin.torch_minor < (row.rocm_from or pin.torch_minor),
        f"with Python {python}": python and python > (row.nixpkgs_python_max or python),
    }
    for where in (where for where, is_refused in refusals.items() if is_refused):
        yield finding(
            "package-refused-by-nixpkgs",
            "packages",
            detected=f"{it} {where}",
            constraint="nixpkgs does not build it there",
            fix="Give it a `match` for the other variants, or a `file` of your own.",
        )
    if build.is_rocm and row.no_rocm_code and not it.wanted.needed_by:
        yield warning(
            "package-lacks-rocm",
            "packages",
            detected=f"{it} with ROCm",
            constraint="nixpkgs compiles none of its own operators for AMD's GPUs",
            fix="What it leaves to torch still uses the GPU. For the rest, give it a `file`.",
        )
    old = below_cudnn_floor(build.capabilities, catalog)
    if old and row.cudnn_floor_from and pin.torch_minor >= row.cudnn_floor_from:
        yield finding(
            "package-needs-cudnn",
            "packages",
            detected=f"{it} for {listed(old)}",
            constraint=f"it needs cuDNN, which {pin.name} has only from "
            f"{catalog.cudnn_min_capability} on",
            fix=f"Build it without {listed(old)}, or on a pin before torch {row.cudnn_floor_from}.",
        )


def against_torch(build: Combination, it: Subject, catalog: Catalog) -> Iterator[Problem]:
    """nixpkgs has made its own pair fit, whatever the package asks for."""
    torch, pin, name = build.torch_version, build.pin, it.row.name
    if not (torch and it.version) or (pin and not it.wanted.version and torch == pin.torch_minor):
        return
    if name in catalog.companions:
        own = getattr(build.release(catalog), name, ())
        if not own or line_of(it.version) in map(line_of, own):
            return
        finding, fix = error, _use(build, name, own[-1])
        constraint = f"that torch's is {name} {own[-1]}"
    elif it.release and not accepts_torch(it.release, torch, catalog):
        finding = it.finding if it.row.bound_to_torch or not pin else warning
        constraint = f"it is made for torch{dict(it.release.requires)['torch']}"
        fix = _use_another(
            build, name, lambda row: accepts_torch(row, torch, catalog), catalog
        ) or ("Use a torch that it is made for.")
    else:
        return
    detected = f"{it} with torch {torch}"
    yield finding(
        "package-for-other-torch", "packages", detected=detected, constraint=constraint, fix=fix
    )


def against_python(build: Combination, it: Subject, catalog: Catalog) -> Iterator[Problem]:
    """On a pin a warning, since the limit may be only that of its wheels."""
    python, release = build.python, it.release
    if not (python and release):
        return
    low, high = release.python_min or python, release.python_max or python
    if not low <= python <= high:
        bound = f"{low} or later" if python < low else f"{high} or earlier"
        yield (warning if build.pin else error)(
            "package-for-other-python",
            "packages",
            detected=f"{it} with Python {python}",
            constraint=f"it is released for Python {bound}",
            fix=f"Use Python {bound}.",
        )


def against_toolkit(build: Combination, it: Subject, catalog: Catalog) -> Iterator[Problem]:
    cuda, last = build.cuda, it.release and it.release.cuda_major_max
    if cuda and last and cuda.major > last:
        other = _use_another(build, it.row.name, lambda row: not row.cuda_major_max, catalog)
        yield it.finding(
            "package-toolkit-too-new",
            "packages",
            detected=f"{it} with CUDA {cuda}",
            constraint=f"its setup.py names SMs that nvcc has only up to CUDA {last}",
            fix=f"Use a CUDA {last} toolkit." + f" Or: {other}" * bool(other),
        )


def _unserved(build: Combination, release: PackageRelease, catalog: Catalog) -> list[Capability]:
    toolkit = build.toolkit(catalog)
    known = toolkit.targets if toolkit else ()
    compiled = [sm for sm in release.targets if sm in known or not known]

    def has_code(gpu: Capability) -> bool:
        return any(loads_cubin(sm, build.cuda, gpu, catalog) for sm in compiled)

    gpus = list(dict.fromkeys(sm.plain for sm in build.capabilities))
    is_limited = release.targets and (not release.picks_targets or any(map(has_code, gpus)))
    return [
        gpu
        for gpu in gpus
        if gpu < (release.min_capability or gpu) or (is_limited and not has_code(gpu))
    ]


def against_gpus(build: Combination, it: Subject, catalog: Catalog) -> Iterator[Problem]:
    """An error where it would serve none of the build's GPUs."""
    if it.release is None:
        return
    name, gpus = it.row.name, {sm.plain for sm in build.capabilities}
    if lacking := _unserved(build, it.release, catalog):
        floor = it.release.min_capability
        other = _use_another(build, name, lambda row: not _unserved(build, row, catalog), catalog)
        yield (it.finding if len(lacking) == len(gpus) else warning)(
            "package-lacks-arch",
            "packages",
            detected=f"{it} for {listed(lacking)}",
            constraint=f"it needs {floor} or later"
            if floor and lacking[0] < floor
            else f"its setup.py compiles only for {listed(it.release.targets)}",
            fix=other or f"Leave {name} out for {listed(lacking)}.",
        )
    if failing := sorted(gpus.intersection(it.release.fails_on)):

        def is_mended(row: PackageRelease) -> bool:
            return not row.fails_on and row.versions > (str(it.version),)

        yield warning(
            "package-fails-on-arch",
            "packages",
            detected=f"{it} for {listed(failing)}",
            constraint="that release sends the GPU to another one's attention kernels, which fail",
            fix=_use_another(build, name, is_mended, catalog) or "Use another release.",
        )


def drops_targets(build: Combination, it: Subject, catalog: Catalog) -> Iterator[Problem]:
    if not (it.release and it.release.picks_targets):
        return
    known, lacking = it.release.targets, _unserved(build, it.release, catalog)
    gpus = sorted({sm.plain for sm in build.capabilities}.difference(lacking))
    picked = [gpu for gpu in gpus if gpu in known]
    for gpu in gpus if picked else ():
        if not any(loads_cubin(sm, build.cuda, gpu, catalog) for sm in picked):
            own = next(sm for sm in known if loads_cubin(sm, build.cuda, gpu, catalog))
            yield warning(
                "package-drops-arch",
                "packages",
                detected=f"{it} for {gpu} beside {listed(picked)}",
                constraint=f"its setup.py knows only {listed(known)}, and silently drops {gpu}",
                fix=f"The recipe has it compile for {own} in its place, which that GPU runs."
                if build.pin
                else f"Build it for {own} in place of {gpu}.",
            )


RULES = (
    is_permitted,
    against_backend,
    against_nixpkgs,
    against_torch,
    against_python,
    against_toolkit,
    against_gpus,
    drops_targets,
)


def _unjudged(what: str, why: str) -> Problem:
    return warning(
        "package-unjudged",
        "packages",
        detected=f"{what} is not judged",
        constraint=why,
        fix="It may well work. In a matrix, `forage-gen check --nix` shows that it evaluates.",
    )


def _judge_version(
    build: Combination, wanted: WantedPackage, version: str | None, catalog: Catalog
) -> list[Problem]:
    row = catalog.packages[wanted.name]
    release = release_of(row.name, version, catalog) if version else None
    is_known_pin = _is_stock(build) and build.pin and build.pin.torch_minor in dict(row.in_nixpkgs)
    it = Subject(
        wanted, row, version, release, bool(wanted.version or not build.pin or is_known_pin)
    )
    found = [problem for rule in RULES for problem in rule(build, it, catalog)]
    if wanted.version and not release and row.name not in catalog.companions:
        found.append(_unjudged(str(it), "the catalog has no facts about that release"))
    return found


def judge_package(build: Combination, wanted: WantedPackage, catalog: Catalog) -> list[Problem]:
    """Every error and warning about one package on a build.

    With neither a version nor a pin, those of the newest release that has the fewest errors.
    """
    row = catalog.packages.get(wanted.name)
    if wanted.own_recipe:
        return [_unjudged(wanted.name, "its recipe is your own")]
    if row is None:
        return [_unjudged(wanted.name, "the catalog has no facts about it")]
    version = wanted.version or (build.pin and version_in(build.pin, row, catalog)) or None
    choices = () if version or build.pin else tuple(releases_of(row.name, catalog))
    verdicts = (_judge_version(build, wanted, one, catalog) for one in choices or (version,))
    return min(verdicts, key=lambda found: len(errors(found)))


def _conflicts(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    """Released packages in one environment: each one's requirements, and one torch for all."""
    versions = {p.name: p.version for p in build.python_packages if p.version}
    rows = {n: row for n, v in versions.items() if (row := release_of(n, v, catalog))}
    for (name, row), (other, theirs) in permutations(rows.items(), 2):
        if not accepts(row, other, versions[other]):
            why = f"{name} needs {other}{dict(row.requires)[other]}"
        elif name < other and not any(
            accepts_torch(row, torch, catalog) and accepts_torch(theirs, torch, catalog)
            for torch in catalog.torch
        ):
            why = "they are made for no one torch"
        else:
            continue
        yield error(
            "versions-conflict",
            "packages",
            detected=f"{name} {versions[name]} with {other} {versions[other]}",
            constraint=why,
            fix=f"`forage-gen resolve {name}=={versions[name]} {other}` finds a pair.",
        )


def judge_packages(build: Combination, catalog: Catalog) -> Iterator[Problem]:
    """About `build`'s own packages. nixpkgs also builds what they need, and ignores their pins."""
    wanted = {package.name: package for package in build.python_packages}
    for name in list(wanted) if build.pin else ():
        for other in needs(name, build.backend, catalog):
            wanted.setdefault(other, WantedPackage(other, needed_by=name))
    for package in wanted.values():
        yield from judge_package(build, package, catalog)
    if not build.pin:
        yield from _conflicts(build, catalog)
