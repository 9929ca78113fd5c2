"""The cross product of the axes, and what becomes of each cell."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from forage_gen.compat.combination import Combination
from forage_gen.compat.engine import choose_pin
from forage_gen.compat.facts import Catalog
from forage_gen.compat.problems import Problem, error, warning
from forage_gen.matrix.naming import DEFAULT_NAMING, names_torch, variant_name
from forage_gen.matrix.plan import Variant
from forage_gen.matrix.spec import AXES, Axes, Cell, Settings, Spec, Written, axes_for
from forage_gen.matrix.spellings import Spellings

_OPTIONAL_AXES = ("torch", "blas")


@dataclass(frozen=True)
class Outcome:
    """A cell's variant and warnings, or no variant and the errors that rule it out.

    `resolved` is the cell with its torch and BLAS filled in (from the first pin, if none fits), so
    that `exclude` can match on them without those axes.
    """

    cell: Cell
    resolved: Cell
    variant: Variant | None
    problems: tuple[Problem, ...]


def cross(axes: Axes) -> Iterator[Cell]:
    def distinct(axis: str) -> list[Any]:
        return list(dict.fromkeys(item.value for item in axes.get(axis, ())))

    for device in distinct("gpu_arch"):
        used = [a for a in AXES if a in axes_for(device) or (a in _OPTIONAL_AXES and a in axes)]
        for values in product(*([device] if a == "gpu_arch" else distinct(a) for a in used)):
            yield Cell(**dict(zip(used, values, strict=True)))


def written_as(axes: Axes, axis: str, cell: Cell) -> list[Written[Any]]:
    """Where the user wrote this cell's value of an axis."""
    return [item for item in axes.get(axis, ()) if item.value == getattr(cell, axis)]


class Resolver:
    """Gives a cell its pin, settings and name. The catalog's pins include the user's own."""

    def __init__(self, spec: Spec, catalog: Catalog) -> None:
        self.spec = spec
        self.catalog = catalog
        self.spellings = Spellings(catalog)
        self.used_overrides: set[int] = set()

    def resolve(self, cell: Cell, axes: Axes, nixpkgs: tuple[str, ...] = ()) -> Outcome:
        """`nixpkgs` is an include entry's own choice, which no override changes."""
        catalog = self.catalog
        isa = catalog.isas[cell.cpu_isa] if cell.cpu_isa else None
        system = isa.system if isa else catalog.mps_system
        view = replace(cell, blas=cell.blas or self.spec.build.blas)
        pins = [catalog.pins[name] for name in nixpkgs or self._pin_names(view)]
        # An override may match on `torch`, so the settings can differ from pin to pin.
        settings = {pin.name: self._settings(replace(view, torch=pin.torch_minor)) for pin in pins}
        pin, problems = choose_pin(
            [
                Combination(
                    python=cell.python,
                    torch=cell.torch,
                    cuda=cell.cuda,
                    capabilities=cell.gpu_arch.capabilities,
                    ptx=settings[pin.name].ptx,
                    cpu_isa=isa,
                    cflags=settings[pin.name].cflags,
                    system=system,
                    blas=settings[pin.name].blas,
                    pin=pin,
                )
                for pin in pins
            ],
            catalog,
        )
        first = pin or pins[0]
        chosen = settings[first.name]
        resolved = replace(cell, torch=cell.torch or first.torch_minor, blas=chosen.blas)
        if pin is None:
            return Outcome(cell, resolved, None, tuple(problems))
        if cell.blas not in (None, catalog.default_blas, chosen.blas):
            problem = error(
                "blas-contradicts-name",
                "blas",
                detected=f"an override turns a {cell.blas} build into {chosen.blas}",
                constraint=f"its name promises {cell.blas}",
                fix=f"Add `blas: {catalog.default_blas}` to that override's `match`.",
            )
            return Outcome(cell, resolved, None, (problem,))
        variant = Variant(
            name=variant_name(self.spec.naming, cell, pin, chosen, catalog),
            derivation_name=variant_name(DEFAULT_NAMING, cell, pin, chosen, catalog),
            torch_in_name=names_torch(self.spec.naming, cell),
            system=system,
            cell=cell,
            isa=isa,
            pin=pin,
            settings=chosen,
        )
        return Outcome(cell, resolved, variant, (*problems, *self._arm_host(variant, axes)))

    def _pin_names(self, cell: Cell) -> tuple[str, ...]:
        names = self.spec.nixpkgs
        for index, override in enumerate(self.spec.overrides):
            if override.nixpkgs and override.match(cell):
                self.used_overrides.add(index)
                names = override.nixpkgs
        if names:
            return names
        others = (*self.spec.pins, *self.catalog.pins) if cell.torch else ()
        return tuple(dict.fromkeys((self.catalog.default_pin, *others)))

    def _settings(self, cell: Cell) -> Settings:
        settings = self.spec.build.updated({"blas": cell.blas})
        for index, override in enumerate(self.spec.overrides):
            if override.build and override.match(cell):
                self.used_overrides.add(index)
                settings = settings.updated(override.build)
        return settings

    def _arm_host(self, variant: Variant, axes: Axes) -> Iterator[Problem]:
        """A GH200 is an sm90, which x86 machines have too, but it never sits in one itself."""
        if variant.isa is None or variant.isa.is_arm:
            return
        texts = [item.text for item in written_as(axes, "gpu_arch", variant.cell)]
        if texts and all((gpu := self.spellings.gpu(text)) and gpu.arm_host for text in texts):
            yield warning(
                "gpu-has-arm-host",
                "gpu_arch",
                detected=f"{texts[0]} with {variant.isa.name}",
                constraint=f"a {texts[0]} comes with an Arm CPU, which cannot run this build",
                fix=f"Pair it with an Arm `cpu_isa`, or write {variant.cell.gpu_arch}.",
            )
