"""The search for the newest releases that fit one toolkit, one Python and one cuDNN."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from packaging.version import Version

from forage_gen.base.problems import Problem, error
from forage_gen.base.versions import Minor
from forage_gen.compat.facts import Catalog
from forage_gen.compat.jetsons import jetpack_of
from forage_gen.compat.machine import operating_system
from forage_gen.compat.options import Options
from forage_gen.compat.packages import accepts
from forage_gen.compat.question import Arch, Question, Suffix, read_question
from forage_gen.compat.resolver.request import TABLES, Release, Request, on_torch, releases
from forage_gen.compat.rules.binaries import binaries_of, bundled_cudnn, cpu_binary
from forage_gen.compat.rules.engine import SOURCE_ONLY
from forage_gen.compat.rules.rocm import rocm_binary
from forage_gen.compat.rules.running import TOOLKIT_LACKS_GPU
from forage_gen.compat.rules.wheels import cudnn_needs
from forage_gen.compat.targets import FRAMEWORKS, WantedPackage, known_versions, label
from forage_gen.compat.what_if.repairs import all_problems

# What pip could not install from an official index is no candidate.
NO_WHEEL = SOURCE_ONLY | {"framework-separate-build"}


class Platform(NamedTuple):
    """A CUDA toolkit, a ROCm release, or with neither the CPU."""

    cuda: Minor | None = None
    rocm: Minor | None = None

    @property
    def versions(self) -> dict[str, Minor]:
        return {name: version for name, version in self._asdict().items() if version}


class Solution(NamedTuple):
    platform: Platform
    python: Minor
    releases: tuple[Release, ...]

    def release(self, table: str) -> Release | None:
        return next((release for release in self.releases if release.table == table), None)


def _lines(chosen: Sequence[Release]) -> dict[str, Minor]:
    return {release.table: release.line for release in chosen if not release.package}


def _agree(chosen: Sequence[Release]) -> bool:
    """Whether each package accepts the versions of the others."""
    versions = [item for release in chosen for item in release.versions.items()]
    return all(accepts(r.package, *item) for r in chosen if r.package for item in versions)


def pins_cudnn(chosen: Sequence[Release], catalog: Catalog) -> Minor | None:
    """The cuDNN that a framework's extra installs, where that allows only one."""
    for release in () if any(r.table == "torch" for r in chosen) else chosen:
        row = getattr(catalog, release.table)[release.line] if release.table in FRAMEWORKS else None
        if row and row.cuda_extra and row.cuda_max:
            return row.cudnn_min  # type: ignore[no-any-return]
    return None


class Solver:
    """Solves requests that differ only in their limits, judging each release once."""

    def __init__(self, options: Options, catalog: Catalog) -> None:
        self.catalog = catalog
        self.question = read_question(options, catalog)
        self.on_windows = self.question.build(catalog).on_windows
        self._obstacles: dict[object, list[Problem]] = {}
        self._releases: dict[tuple[str, ...], list[Release]] = {}

    def platforms(self, request: Request) -> list[Platform]:
        """The platforms to try, newest first. Where nothing tells the device, it is CUDA."""
        machine, build = self.question.machine, self.question.build(self.catalog)
        system = operating_system(machine, self.catalog)
        is_cpu = (
            self.question.gpu_arch or machine.gpus == () or (system and "cuda" in system.without)
        )
        is_amd = build.is_rocm or (machine.driver and not machine.driver.is_nvidia)
        kinds = [name for name in ("cuda", "rocm") if name in request.limits]
        if is_cpu and not (kinds or build.is_cuda or is_amd):
            return [Platform()]
        kind = kinds[0] if kinds else "rocm" if is_amd and not build.is_cuda else "cuda"
        versions = reversed(known_versions(kind, self.catalog))
        return [Platform(**{kind: v}) for v in versions if request.allows(kind, v)]

    def pythons(self, request: Request) -> list[Minor]:
        versions = reversed(known_versions("python", self.catalog))
        return [version for version in versions if request.allows("python", version)]

    def candidates(self, request: Request) -> dict[str, list[Release]]:
        """Each table's releases that the limits allow, newest first."""
        found = {}
        companions = [name for name in self.catalog.companions if name in request.limits]
        tables = (*TABLES, *on_torch(self.catalog))
        for table in (name for name in request.limits if name in tables):
            if (key := (table, *companions)) not in self._releases:
                self._releases[key] = releases(table, companions, self.question.pin, self.catalog)
            found[table] = [
                release
                for release in self._releases[key]
                if all(request.allows(*item) for item in release.versions.items())
            ]
        return found

    def asking(self, platform: Platform, **versions: Minor) -> Question:
        question = self.question.using(**platform.versions, **versions)
        if not (platform.versions or question.gpu_arch):
            return question._replace(gpu_arch=(Arch("cpu"),))
        if platform.rocm and not self.on_windows:
            # On Linux pip is given PyTorch's wheel, which has other targets than AMD's.
            return question._replace(suffix=Suffix("rocm", platform.rocm, from_index=True))
        return question

    def _with(self, question: Question, chosen: Sequence[Release]) -> Question:
        pin = self.question.pin
        wanted = (WantedPackage(r.table, None if pin else r.version) for r in chosen if r.package)
        return question.using(**_lines(chosen))._replace(packages=tuple(wanted))

    def obstacles(self, platform: Platform, *chosen: Release, **versions: Minor) -> list[Problem]:
        named = (r.version if r.package else r.line for r in chosen)
        key = platform, *(r.table for r in chosen), *named, *versions.items()
        if key not in self._obstacles:
            question = self._with(self.asking(platform, **versions), chosen)
            problems = all_problems(question, self.catalog)
            # A pin's torch is built from source in any case.
            refused = NO_WHEEL - SOURCE_ONLY if self.question.pin else NO_WHEEL
            self._obstacles[key] = [
                p for p in problems if p.severity == "error" or p.rule in refused
            ]
        return self._obstacles[key]

    def no_wheel(self, platform: Platform, release: Release) -> list[Problem]:
        """What `what_if` lets pass, but pip has nothing for."""
        cuda, rocm = platform
        is_torch = release.table == "torch" and not self.question.pin
        row = binaries_of(release.line, self.catalog)
        without, first = dict(row.without), dict(row.from_patch)
        if release.cuda_major and release.cuda_major != (cuda and cuda.major):
            why = f"its wheel is for CUDA {release.cuda_major}"
        elif is_torch and cuda and (lacking := release.versions.keys() & without.get(cuda, ())):
            why = f"PyTorch publishes no {min(lacking)} beside it for CUDA {cuda}"
        elif is_torch and cuda and Version(release.version) < Version(first.get(cuda, "0")):
            why = f"its binaries for CUDA {cuda} begin with {first[cuda]}"
        elif is_torch and rocm and self.on_windows:
            if release.version == self.catalog.rocm[rocm].windows_torch:
                return []
            why = f"AMD publishes no final release of it for ROCm {rocm} on Windows"
        elif is_torch and rocm and not rocm_binary(self.catalog.torch[release.line], rocm):
            why = f"PyTorch publishes no binary of it for ROCm {rocm}"
        else:
            return []
        detected, fix = f"{label(release.table)} {release.version}", "Leave it out."
        return [error("no-wheel", release.table, detected=detected, constraint=why, fix=fix)]

    def fits(self, platform: Platform, release: Release) -> bool:
        return not (
            self.no_wheel(platform, release)
            or self.obstacles(platform)
            or self.obstacles(platform, release)
        )

    def _is_early(self, platform: Platform, release: Release) -> bool:
        """Whether the toolkit is older than the framework was made for."""
        if release.table not in FRAMEWORKS or platform.cuda is None:
            return False
        row = getattr(self.catalog, release.table)[release.line]
        return platform.cuda < (row.cuda_min or platform.cuda)

    def _share_cudnn(self, platform: Platform, chosen: Sequence[Release]) -> bool:
        if platform.cuda is None or not chosen[1:]:
            return True
        lines = _lines(chosen)
        needs = list(cudnn_needs(self.asking(platform, **lines).build(self.catalog), self.catalog))
        cudnn = next((release for release in chosen if release.table == "cudnn"), None)
        if cudnn is None:
            return all(one.agrees(other) for one in needs for other in needs)
        exact = (self.catalog.torch[lines["torch"]] for need in needs if need.exact)
        bundled = [bundled_cudnn(row, platform.cuda, self.catalog) for row in exact]
        return (
            all(need.takes(cudnn.line) for need in needs)
            and bundled in ([], [cudnn.version])
            and pins_cudnn(chosen, self.catalog) in (None, cudnn.line)
        )

    def _newest(
        self,
        platform: Platform,
        pythons: Sequence[Minor],
        lists: Sequence[Sequence[Release]],
        chosen: tuple[Release, ...] = (),
    ) -> Solution | None:
        """Take each list's first release that leaves a Python, going back where none follows."""
        if len(chosen) == len(lists):
            return Solution(platform, pythons[0], chosen)
        for release in lists[len(chosen)]:
            left, more = [python for python in pythons if release.takes(python)], (*chosen, release)
            fits = left and _agree(more) and self.fits(platform, release)
            if (
                fits
                and self._share_cudnn(platform, more)
                and (solution := self._newest(platform, left, lists, more))
            ):
                return solution
        return None

    def _solutions(self, request: Request, early: bool) -> Iterator[Solution]:
        candidates, pin = self.candidates(request), self.question.pin
        # TensorRT limits no other package, so going back never needs to pass through it.
        order = sorted(candidates, key=lambda table: (table == "tensorrt", table == "cudnn"))
        for platform in self.platforms(request):
            pythons = self.pythons(request)
            if pin:
                pythons = [p for p in pythons if not self.obstacles(platform, python=p)]
                pythons.sort(key=lambda p: p not in pin.python or p in pin.doubtful_python)
            elif platform.rocm and self.on_windows:
                pythons = [
                    p for p in pythons if p in self.catalog.rocm[platform.rocm].windows_python
                ]
            lists = [
                [r for r in candidates[table] if early or not self._is_early(platform, r)]
                for table in order
            ]
            has_each = all(any(self.fits(platform, r) for r in options) for options in lists)
            if pythons and has_each and not self.obstacles(platform):
                yield from filter(None, [self._newest(platform, pythons, lists)])

    def warnings(self, solution: Solution) -> list[Problem]:
        question = self._with(
            self.asking(solution.platform, python=solution.python), solution.releases
        )
        found = all_problems(question, self.catalog)
        if solution.release("torch") and question.machine.gpus and not solution.platform.versions:
            idle = replace(question.build(self.catalog), gpu_idle=not question.pin)
            found += cpu_binary(idle, self.catalog)
        return found

    def _default_toolkit(self, solution: Solution) -> Minor | None:
        """That of the wheel on the package index, for the first package where it is known."""
        rows = (
            getattr(self.catalog, name).get(line)
            for name, line in _lines(solution.releases).items()
        )
        fields = ("cuda_default", "cuda_built_with", "cuda_min")
        return next(filter(None, (getattr(row, f, None) for row in rows for f in fields)), None)

    def _rank(self, solution: Solution) -> tuple[object, ...]:
        """A toolkit that knows the GPU, the newest packages, fewest warnings, the default toolkit.

        Where a driver is given the last gives way to the newest toolkit, unless torch's cuDNN is
        asked for, which is always known for that wheel. A Jetson's own toolkit outranks both.
        """
        is_bundled = solution.release("torch") and solution.release("cudnn")
        chosen = (r for r in solution.releases if not (is_bundled and r.table == "cudnn"))
        is_default = solution.platform.cuda == self._default_toolkit(solution)
        jetpack, warnings = jetpack_of(self.question.machine, self.catalog), self.warnings(solution)
        return (
            all(problem.rule != TOOLKIT_LACKS_GPU for problem in warnings),
            [Version(release.version) for release in chosen],
            -len(warnings),
            bool(jetpack and jetpack.cuda == solution.platform.cuda),
            is_default and bool(is_bundled or self.question.machine.driver is None),
        )

    def has_solution(self, request: Request) -> bool:
        return any(self._solutions(request, early=True))

    def solve(self, request: Request) -> Solution | None:
        """The best solution. A toolkit older than a framework was made for is the last resort."""
        for early in (False, True):
            if best := max(self._solutions(request, early), key=self._rank, default=None):
                return best
        return None
