"""What a variant's name and settings promise of its torch."""

import re
from typing import Any, NamedTuple

from forage_gen.base.problems import InputError, error
from forage_gen.base.suggestions import BadValue, did_you_mean
from forage_gen.compat.facts import Catalog
from forage_gen.compat.targets import compiled_targets, ptx_target
from forage_gen.matrix.axes import AxisParser
from forage_gen.matrix.spec import Cell
from forage_gen.plan.planner import Plan
from forage_gen.plan.variants import Variant, combination

_RUNNABLE = ("torch", "environment")
_SMS = r"(?P<sms>sm[0-9]+[af]?(?:_sm[0-9]+[af]?)*)"
_GFX = r"(?P<sms>gfx[0-9a-f]+(?:_gfx[0-9a-f]+)*)"
_ISA = r"(?P<isa>[a-z0-9_]+)"
_SUFFIXES = r"(?:-torch(?P<torch>[0-9]+_[0-9]+))?(?:-(?P<blas>[a-z][a-z0-9-]*))?"
# The names of the three presets.
_NAMES = [
    rf"pytorch-(?:python|py)(?P<python>[0-9]+)-{hardware}{_SUFFIXES}"
    for hardware in (
        rf"cuda(?P<cuda>[0-9]+_[0-9]+)-{_SMS}-{_ISA}(?:-cu[0-9]+)?",
        rf"{_SMS}-{_ISA}-cu(?P<cuda>[0-9]+)",
        rf"rocm(?P<rocm>[0-9]+_[0-9]+)-{_GFX}-{_ISA}",
        rf"{_GFX}-{_ISA}-rocm(?P<rocm>[0-9]+_[0-9]+)",
        rf"cpu-{_ISA}",
        "darwin-mps",
    )
]


class Promises(NamedTuple):
    """As verify.py takes them, and as verify.nix gives them. None is not promised."""

    system: str
    python: str
    torch: str | None
    backend: str
    cuda: str | None
    capabilities: list[str]
    ptx: str | None
    isa: str | None
    flags: list[str]
    features: list[str]
    cflags: list[str] | None
    blas: str | None
    rocm: str | None = None


def _of_hardware(cell: Cell, catalog: Catalog) -> Promises:
    isa, device = catalog.isas.get(cell.cpu_isa or ""), cell.gpu_arch
    return Promises(
        system=cell.backend.system(isa, catalog),
        python=str(cell.python),
        torch=None,
        backend=device.kind,
        cuda=str(cell.cuda) if cell.cuda else None,
        rocm=str(cell.rocm) if cell.rocm else None,
        capabilities=[*(sm.dotted for sm in device.capabilities), *device.gfx],
        ptx=None,
        isa=isa.name if isa else None,
        flags=list(isa.flags) if isa else [],
        features=list(isa.features) if isa else [],
        cflags=None,
        blas=None,
    )


def of_variant(variant: Variant, catalog: Catalog) -> Promises:
    cell, settings, sms = variant.cell, variant.settings, variant.capabilities
    targets = compiled_targets(combination(cell, variant.pin, settings, catalog), catalog)
    compiled = cell._replace(gpu_arch=cell.gpu_arch._replace(capabilities=targets))
    return _of_hardware(compiled, catalog)._replace(
        torch=variant.source.version,
        ptx=ptx_target(sms).dotted if sms and settings.ptx else None,
        cflags=list(settings.cflags),
        # With BLAS set, torch's own build chooses.
        blas=None if "BLAS" in settings.env else settings.blas,
    )


def of_name(name: str, catalog: Catalog) -> Promises | None:
    """What a preset's name says by itself. Without a suffix it says nothing of torch or BLAS."""
    match = next(filter(None, (re.fullmatch(pattern, name) for pattern in _NAMES)), None)
    if match is None:
        return None
    parts = {key: text for key, text in match.groupdict().items() if text}
    read = AxisParser(catalog)
    try:
        cell = Cell(
            python=read.python(parts["python"]),
            gpu_arch=read.device(parts.get("sms", "cpu" if "isa" in parts else "mps")),
            cpu_isa=read.cpu_isa(parts["isa"]) if "isa" in parts else None,
            cuda=read.any_cuda(parts["cuda"]) if "cuda" in parts else None,
            rocm=read.rocm(parts["rocm"]) if "rocm" in parts else None,
        )
        return _of_hardware(cell, catalog)._replace(
            torch=str(read.torch(parts["torch"])) if "torch" in parts else None,
            blas=read.blas(parts["blas"]) if "blas" in parts else None,
        )
    except BadValue:
        return None


def of_package(name: str, plan: Plan) -> tuple[Promises, list[str]] | None:
    """Those of a torch or an environment, and the modules of the latter's kernels."""
    for package in plan.packages:
        if package.name == name and package.variant and package.kind in _RUNNABLE:
            kernels: Any = package.settings.get("kernels", ())
            return of_variant(package.variant, plan.catalog), list(kernels)
    return None


def unknown_name(name: str, plan: Plan | None) -> InputError:
    variants = plan.variants if plan else ()
    if torch := next((v.name for v in variants if name in v.companions.values()), None):
        fix = f"That is a companion. Verify its torch: `forage-gen verify {torch}`."
    elif plan and any(p.name == name and p.kind == "package" for p in plan.packages):
        fix = f"That is a package. `nix build .#{name}.tests.verify` imports it."
    elif plan:
        names = [package.name for package in plan.packages if package.kind in _RUNNABLE]
        fix = did_you_mean(name, names, "`forage-gen list` shows the names.")
    else:
        fix = "Give `--matrix`, or a name such as `pytorch-python313-cuda12_8-sm120-avx512`."
    constraint = (
        "the matrix has no such torch or environment"
        if plan
        else "it is not a torch variant's name"
    )
    return InputError(
        [error("verify-name", "verify", detected=f"`{name}`", constraint=constraint, fix=fix)]
    )
