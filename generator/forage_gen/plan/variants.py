"""The torch builds that a matrix asks for."""

from dataclasses import dataclass
from typing import NamedTuple

from forage_gen.base.problems import Problem
from forage_gen.base.versions import Minor, line_of
from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Catalog, Isa, Pin
from forage_gen.compat.targets import Combination
from forage_gen.matrix.spec import PREBUILT, Cell, Settings
from forage_gen.plan.stack import NO_STACK, Stack


class TorchSource(NamedTuple):
    """Where a variant's torch comes from. `version` is X.Y or X.Y.Z, and `line` its X.Y."""

    kind: str
    version: str
    line: Minor

    @classmethod
    def of(cls, settings: Settings, pin: Pin) -> "TorchSource":
        if isinstance(settings.source, str):
            return cls(settings.source, pin.torch, pin.torch_minor)
        version = settings.source.version or pin.torch
        return cls("own", version, line_of(version))


def combination(cell: Cell, pin: Pin, settings: Settings, catalog: Catalog) -> Combination:
    """A cell as the engine judges it."""
    isa = catalog.isas[cell.cpu_isa] if cell.cpu_isa else None
    return Combination(
        torch=cell.torch,
        pin=pin,
        python=cell.python,
        cuda=cell.cuda,
        capabilities=cell.gpu_arch.capabilities,
        rocm=cell.rocm,
        gfx=cell.gpu_arch.gfx,
        specialise_libraries=settings.specialise_libraries,
        ptx=settings.ptx,
        cpu_isa=isa,
        cflags=settings.cflags,
        system=cell.backend.system(isa, catalog),
        blas=settings.blas,
        prebuilt=settings.source == PREBUILT,
        plain_targets=settings.recipe == 1,
        source=None if isinstance(settings.source, str) else TorchSource.of(settings, pin).line,
        multi_gpu=settings.multi_gpu,
        without_gpu=not cell.gpu_arch.targets,
    )


def name_beside(torch_name: str, package: str) -> str:
    """The name of a package or an environment on a torch."""
    if "pytorch" in torch_name:
        return torch_name.replace("pytorch", package, 1)
    return f"{package}-{torch_name}"


@dataclass(frozen=True, kw_only=True)
class Variant:
    """One torch build. `derivation_name` is the default name, whatever `naming` says.

    The `cell` of a prebuilt one describes the binary, and `asked` has the matrix's cells for it.
    """

    name: str
    derivation_name: str
    torch_in_name: bool
    system: str
    cell: Cell
    isa: Isa | None
    pin: Pin
    source: TorchSource
    settings: Settings
    stack: Stack = NO_STACK
    warnings: tuple[Problem, ...] = ()
    asked: tuple[Cell, ...] = ()
    # Why each kernel that it rules out cannot be built on it or used with it.
    lacking_kernels: tuple[Problem, ...] = ()

    @property
    def recipe(self) -> int:
        return self.settings.recipe

    @property
    def doubts(self) -> tuple[int, ...]:
        """How many kernels and packages it lacks, how doubtful it is, and how untested.

        Recipe 1 chooses builds without that.
        """
        if self.recipe == 1:
            return 0, 0, 0, 0
        lacking = len(self.stack.impossible)
        about_packages = sum(map(len, self.stack.problems.values()))
        untested = sum(problem.rule == "toolkit-untested" for problem in self.warnings)
        doubts = len(self.warnings) + about_packages - untested
        return len(self.lacking_kernels), lacking, doubts, untested

    @property
    def cells(self) -> tuple[Cell, ...]:
        return self.asked or (self.cell,)

    @property
    def prebuilt(self) -> bool:
        return self.source.kind == PREBUILT

    @property
    def compiles_torch(self) -> bool:
        return self.stack.with_torch and not self.prebuilt

    @property
    def capabilities(self) -> tuple[Capability, ...]:
        return self.cell.gpu_arch.capabilities

    @property
    def companions(self) -> dict[str, str]:
        """The name of each companion package, by its Python package."""
        return {package: name_beside(self.name, package) for package in self.settings.companions}


class Skipped(NamedTuple):
    """An impossible cell of the cross product."""

    cell: Cell
    problems: tuple[Problem, ...]


class Assignment(NamedTuple):
    """A machine of the fleet, by name, with its builds and their caveats there.

    It gets one build for each Python, newest first, and for each value of a torch or blas axis.
    """

    machine: str
    variants: tuple[Variant, ...]
    problems: tuple[Problem, ...]
