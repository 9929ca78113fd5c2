"""The one ranking of a plan's variants for a machine."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from forage_gen.backends import BACKENDS
from forage_gen.base.problems import Problem, error, errors, warning
from forage_gen.base.versions import Minor
from forage_gen.compat.facts import Catalog
from forage_gen.compat.further_facts import JetPack
from forage_gen.compat.jetsons import jetpack_of
from forage_gen.compat.machine import Machine, amd_gpus_in_use
from forage_gen.compat.rules.rocm_pin import pins_for
from forage_gen.compat.rules.running import TOOLKIT_LACKS_GPU, build_against_cpu, judge_run
from forage_gen.compat.targets import Combination, label, listed
from forage_gen.matrix.recipes import UPGRADE
from forage_gen.plan.variants import Variant

GPU_IDLE = "select-gpu-idle"
# Only warnings, yet any build without them is the better choice.
FAULTS = (TOOLKIT_LACKS_GPU, GPU_IDLE)


class Rank(NamedTuple):
    """What makes one running variant better than another, most important first. Lower is better."""

    fault: int
    kernels: int
    caveat: int
    inexact_gpus: int
    lacking: int
    isa: int
    doubts: int
    untested: int
    cuda: int
    python: int
    torch: int
    ptx_gpus: int
    sm_distance: int
    sms: int
    blas: int


class Fit(NamedTuple):
    """A variant on a machine. Errors mean that it does not serve it, and warnings are caveats."""

    variant: Variant
    problems: tuple[Problem, ...]
    runs: bool
    key: Rank


def _idle_gpu(variant: Variant, machine: Machine, catalog: Catalog) -> Problem:
    """Only a warning: an AMD GPU may be a processor's graphics, for which nothing builds."""
    gpus = amd_gpus_in_use(machine, catalog)
    targets = list(dict.fromkeys(gfx for _, gfx in gpus))
    pins = [pin.name for pin in pins_for(targets, catalog)]
    if variant.recipe < BACKENDS["rocm"].recipe:
        fix = f"Recipe {BACKENDS['rocm'].recipe} builds for AMD's GPUs. {UPGRADE}"
    elif variant.prebuilt and pins:
        fix = "No ROCm torch is prebuilt. Give its GPU `source: nixpkgs` in `overrides`."
    elif variant.pin.name in pins:
        own = [gfx if gfx in variant.pin.gfx else catalog.gfx_family[gfx] for gfx in targets]
        fix = f"Add `{'_'.join(dict.fromkeys(own))}` to `gpu_arch`."
    elif pins:
        fix = f"It can be built for on {listed(pins)}. Add one of those to `nixpkgs`."
    else:
        fix = f"No pin builds for {listed(targets)}. Leave out a GPU that only drives a display."
    return warning(
        GPU_IDLE,
        "gpu_arch",
        detected=f"a CPU build on a machine with {gpus[0][0]}",
        constraint="that GPU stays idle",
        fix=fix,
    )


def _device_problems(variant: Variant, machine: Machine, catalog: Catalog) -> list[Problem]:
    axis = variant.cell.backend.toolkit_axis
    kind = label(axis) if axis else "CPU"
    if axis and not machine.gpus:
        return [
            error(
                "select-wrong-device",
                "gpu_arch",
                detected=f"a {kind} build on a machine without a GPU",
                constraint="such a machine gets a CPU build",
                fix="Add `cpu` to `gpu_arch`.",
            )
        ]
    if variant.capabilities or not machine.gpus:
        return []
    if others := [gpu for gpu in machine.gpus if not gpu.gfx]:
        return [
            error(
                "select-wrong-device",
                "gpu_arch",
                detected=f"a {kind} build on a machine with {'an NVIDIA' if axis else 'a'} GPU",
                constraint=f"it would leave {others[0]} idle",
                fix="Use a CUDA build.",
            )
        ]
    return [] if axis else [_idle_gpu(variant, machine, catalog)]


def _newest_first(version: Minor | None) -> int:
    return -(version.major * 1000 + version.minor) if version else 0


def _isa_order(variant: Variant, machine: Machine) -> int:
    """The highest level; but on an unknown CPU the lowest, which is likeliest to run."""
    if variant.isa is None:
        return 0 if machine.cpu_system else 1000
    return variant.isa.rank if machine.cpu_features is None else -variant.isa.rank


def _toolkit_order(variant: Variant, problems: Iterable[Problem], jetpack: JetPack | None) -> int:
    """The nearest to the driver: the newest that it runs in full, or the oldest beyond that."""
    is_beyond = any(problem.rule == "minor-version-compatibility" for problem in problems)
    if jetpack and variant.cell.cuda:
        is_beyond = variant.cell.cuda > jetpack.cuda
    newest_first = _newest_first(variant.cell.toolkit)
    return -newest_first if is_beyond and variant.recipe > 1 else newest_first


class _OnGpus(NamedTuple):
    """The part of a fit that does not depend on the CPU level."""

    problems: tuple[Problem, ...]
    inexact: int
    by_ptx: int
    distance: int


class Fitter:
    """Fits variants to one machine. Those that differ only in their CPU level share the work."""

    def __init__(self, machine: Machine, catalog: Catalog) -> None:
        self._machine, self._catalog = machine, catalog
        self._jetpack = jetpack_of(machine, catalog)
        self._known: dict[object, _OnGpus] = {}

    def _on_gpus(self, variant: Variant) -> _OnGpus:
        machine, catalog, sms = self._machine, self._catalog, variant.capabilities
        cell, ptx = variant.cell, variant.settings.ptx
        key = (cell.toolkit, cell.gpu_arch, ptx, variant.pin.name, variant.prebuilt)
        if key not in self._known:
            build = Combination(
                cuda=cell.cuda,
                capabilities=sms,
                rocm=cell.rocm,
                gfx=cell.gpu_arch.gfx,
                ptx=ptx,
                pin=variant.pin,
                prebuilt=variant.prebuilt,
                plain_targets=variant.recipe == 1,
            )
            # The engine only warns of a CUDA build without a GPU, which here is no choice at all.
            judged = machine if machine.gpus else replace(machine, gpus=None)
            gpus = {sm for _, sm in machine.nvidia_gpus}
            kinds = {gpu._replace(name=None) for gpu in machine.gpus or ()}
            ways = [variant.cell.backend.coverage(build, gpu, catalog) for gpu in kinds]
            gaps = (
                min((abs(int(gpu.digits) - int(sm.plain.digits)) for sm in sms), default=0)
                for gpu in gpus
            )
            problems = tuple(judge_run(build, judged, catalog))
            inexact = sum(way != "exact" for way in ways)
            self._known[key] = _OnGpus(problems, inexact, ways.count("ptx"), sum(gaps))
        return self._known[key]

    def __call__(self, variant: Variant) -> Fit:
        machine, catalog, gpus = self._machine, self._catalog, self._on_gpus(variant)
        level = Combination(cpu_isa=variant.isa, system=variant.system)
        on_cpu = build_against_cpu(level, machine, catalog)
        problems = (*_device_problems(variant, machine, catalog), *on_cpu, *gpus.problems)
        kernels, lacking, doubts, untested = variant.doubts
        key = Rank(
            fault=int(any(problem.rule in FAULTS for problem in problems)),
            kernels=kernels,
            caveat=int(bool(problems)),
            inexact_gpus=gpus.inexact,
            lacking=lacking,
            isa=_isa_order(variant, machine),
            doubts=doubts,
            untested=untested,
            cuda=_toolkit_order(variant, problems, self._jetpack),
            python=_newest_first(variant.cell.python),
            torch=_newest_first(variant.source.line),
            ptx_gpus=gpus.by_ptx,
            sm_distance=gpus.distance,
            sms=len(variant.cell.gpu_arch.targets),
            blas=int(variant.settings.nominal_blas != catalog.default_blas),
        )
        return Fit(variant, problems, not errors(problems), key)


def order(fit: Fit) -> tuple[int, Rank, str]:
    """Those that run, best first; then the others, nearest first."""
    return len(errors(fit.problems)), fit.key, fit.variant.derivation_name


def rank(variants: Iterable[Variant], machine: Machine, catalog: Catalog) -> list[Fit]:
    return sorted(map(Fitter(machine, catalog), variants), key=order)
