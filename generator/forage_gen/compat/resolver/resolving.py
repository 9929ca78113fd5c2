"""The newest versions that fit together for a machine, and how pip installs them."""

import re
from collections.abc import Iterable, Iterator

from forage_gen.base.problems import IncompatibilityError
from forage_gen.compat import drivers
from forage_gen.compat.facts import Catalog
from forage_gen.compat.machine import Machine, operating_system, processor
from forage_gen.compat.names import machine_system
from forage_gen.compat.question import Question
from forage_gen.compat.resolver.diagnosis import diagnose
from forage_gen.compat.resolver.profile import (
    Constraint,
    EnvironmentProfile,
    ResolvedEnvironment,
    ResolvedPackage,
)
from forage_gen.compat.resolver.request import Release, Request, exactly, read_request
from forage_gen.compat.resolver.solving import Solution, Solver, pins_cudnn
from forage_gen.compat.rules.binaries import bundled_cudnn
from forage_gen.compat.rules.rocm import rocm_binary
from forage_gen.compat.targets import FRAMEWORKS, label


def is_x86_linux(machine: Machine, catalog: Catalog) -> bool:
    """Whether the catalog's wheels are those for the machine. What is not known counts as so."""
    system = operating_system(machine, catalog)
    is_x86 = processor(machine_system(machine, catalog) or "x86_64") == "x86_64"
    return is_x86 and (system is None or system.nix == "linux")


def _index_folder(solution: Solution, question: Question, catalog: Catalog) -> str | None:
    """The folder of PyTorch's index that has the binary, unless the package index's is right."""
    torch, (cuda, rocm) = solution.release("torch"), solution.platform
    system = operating_system(question.machine, catalog)
    if torch is None or question.pin:
        return None
    row, is_linux = catalog.torch[torch.line], system is None or system.nix == "linux"
    if rocm:
        return f"rocm{rocm_binary(row, rocm)}" if is_linux else None
    if cuda is None:
        return "cpu" if is_linux and not question.build(catalog).system else None
    # Only for Linux on x86-64 has the package index always had a CUDA build.
    is_default = is_x86_linux(question.machine, catalog) and cuda == row.cuda_default
    return None if is_default else f"cu{cuda.joined()}"


def pip_options(solution: Solution, question: Question, catalog: Catalog) -> Iterator[str]:
    if folder := _index_folder(solution, question, catalog):
        yield f"--extra-index-url {catalog.torch_index}/{folder}"
    rocm = solution.platform.rocm
    if rocm and question.build(catalog).on_windows:
        folder = f"rocm-rel-{catalog.rocm[rocm].windows_release or rocm}"
        yield f"--find-links {catalog.rocm_windows_wheels}/{folder}/"
    elif rocm and solution.release("tensorflow"):
        yield f"--find-links {catalog.rocm_wheels}/rocm-rel-{rocm}/"


def _project(release: Release, solution: Solution, catalog: Catalog) -> tuple[str | None, str]:
    """Its name on the index with any extras, and the version to ask for."""
    (cuda, rocm), table, version = solution.platform, release.table, release.version
    row, has_torch = getattr(catalog, table).get(release.line), solution.release("torch")
    if table in FRAMEWORKS:
        if rocm:
            return f"{table}-rocm", str(release.line)
        # torch pins NVIDIA's libraries, and another package's extra would contend for them.
        project, extra = catalog.projects[table]
        return project + f"[{extra}]" * bool(cuda and row.cuda_extra and not has_torch), version
    if table == "cudnn" and has_torch:
        return None, version
    if table == "cudnn" and pins_cudnn(solution.releases, catalog):
        version = str(release.line)
    own = row and row.package
    return own or f"{catalog.projects[table][0]}-cu{release.cuda_major}", version


def packages(
    solution: Solution, request: Request, question: Question, catalog: Catalog
) -> list[ResolvedPackage]:
    """The solution's packages, in the order in which they were asked for."""
    folder, found = _index_folder(solution, question, catalog), {}
    for release in solution.releases:
        for name, version in release.versions.items():
            project: str | None = None if question.pin else name
            if release.package:
                project = project and (getattr(catalog.packages.get(name), "project", None) or name)
            elif release.table != "torch":
                project, version = _project(release, solution, catalog)
            requirement = project and f"{project}{exactly(version)}"
            # With the local version, pip fails where it would take another toolkit's binary.
            if name == "torch" and folder not in (None, "cpu") and version.count(".") > 1:
                requirement = f"{requirement}+{folder}"
            found[name] = ResolvedPackage(request.names.get(name, name), version, requirement)
    return [found[name] for name in request.limits if name in found]


def _sentence(text: str) -> str:
    """With a capital, unless it starts with a name such as gfx942 or cuDNN."""
    return re.sub(r"^[a-z]+\b", lambda word: word[0].capitalize(), text) + "."


def _notes(solution: Solution, request: Request, solver: Solver) -> Iterator[str]:
    catalog, question, cuda = solver.catalog, solver.question, solution.platform.cuda
    machine = question.machine
    has_torch, candidates = solution.release("torch"), solver.candidates(request)
    for release in solution.releases:
        name, newest = label(release.table), candidates[release.table][0]
        if newest.line != release.line or (release.package and newest != release):
            yield f"{name} {newest.version} is newer, but does not fit."
        if release.table == "torch" and question.pin:
            yield f"torch comes from {question.pin.name}, and is built from source."
        elif getattr(catalog.packages.get(name), "no_wheel", False) and not question.pin:
            yield f"{name} has no wheel on the index: install it last, with `--no-build-isolation`."
        elif cuda and release.table in FRAMEWORKS:
            if has_torch:
                yield f"{name} uses the CUDA libraries that come with torch."
            elif not getattr(catalog, release.table)[release.line].cuda_extra:
                yield f"{name} {release.line} needs CUDA and cuDNN from the system."
        elif release.table == "cudnn" and has_torch and not question.pin:
            is_known = cuda and bundled_cudnn(catalog.torch[has_torch.line], cuda, catalog)
            which = "this cuDNN" if is_known else "a cuDNN of this major, perhaps another release"
            yield f"torch's binary brings {which}, so pip is not asked for it."
    if cuda and machine.driver is None:
        on_windows = drivers.uses_windows_driver(machine, catalog)
        floor = drivers.toolkit_floor(catalog.toolkits[cuda], on_windows)
        if floor := drivers.lowest_driver(machine, catalog, floor):
            yield f"No driver was given. This needs {floor} or later."
    if not question.pin and not is_x86_linux(machine, catalog):
        yield "Only torch's GPU wheels are known by platform. The others may be missing there."


class CompatibilityResolver:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog

    def resolve(
        self, profile: EnvironmentProfile, constraints: Iterable[Constraint] = ()
    ) -> ResolvedEnvironment:
        """The newest official binaries that fit. A package named earlier has the first choice.

        Raises IncompatibilityError if none do, UnknownVersionError for a version that the catalog
        lacks, and InputError for a malformed value.
        """
        catalog = self.catalog
        request = read_request(profile, constraints, catalog)
        solver = Solver(request.options, catalog)
        solution = solver.solve(request)
        if solution is None:
            raise IncompatibilityError(diagnose(request, solver))
        warnings, (cuda, rocm) = solver.warnings(solution), solution.platform
        sentences = (_sentence(f"{p.detected}: {p.constraint}") for p in warnings)
        return ResolvedEnvironment(
            packages=tuple(packages(solution, request, solver.question, catalog)),
            python_version=str(solution.python),
            cuda_version=str(cuda) if cuda else None,
            rocm_version=str(rocm) if rocm else None,
            notes=(*sentences, *_notes(solution, request, solver)),
            problems=tuple(warnings),
            pip_options=tuple(pip_options(solution, solver.question, catalog)),
        )
