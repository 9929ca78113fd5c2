"""What becomes of each cell of the cross product."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from forage_gen.backends import Device
from forage_gen.base.problems import Problem, error, warning
from forage_gen.base.versions import Minor
from forage_gen.compat.facts import Catalog, Pin
from forage_gen.compat.rules.engine import choose_pin, judge
from forage_gen.compat.targets import Combination
from forage_gen.matrix.axes import AxisParser
from forage_gen.matrix.crossing import Matcher
from forage_gen.matrix.outputs import DEFAULT_NAMING
from forage_gen.matrix.spec import PREBUILT, Axes, Cell, Settings, Spec
from forage_gen.plan.naming import name_template, variant_name
from forage_gen.plan.prebuilt import binary_cell, binary_settings, ignored_settings
from forage_gen.plan.stack import NO_STACK, Stack, judged, purposeless, request
from forage_gen.plan.variants import TorchSource, Variant, combination

KernelJudge = Callable[[Variant], tuple[Problem, ...]]

# The axes that a cell may leave to its pin and its settings.
_FROM_PIN = ("torch", "blas", "rocm")


class ResolvedCell(NamedTuple):
    """A cell's variant and warnings, or no variant and the errors that rule it out.

    `torch` and `blas` are the cell's own, or else those of its pin (the first, if none fits), so
    that `exclude` can match on them without those axes.
    """

    cell: Cell
    torch: Minor
    blas: str
    variant: Variant | None
    problems: tuple[Problem, ...]

    @property
    def resolved(self) -> Cell:
        return self.cell._replace(torch=self.torch, blas=self.blas)


class _Offer(NamedTuple):
    """What a cell would be on one pin."""

    pin: Pin
    source: TorchSource
    settings: Settings


def _view(cell: Cell, offer: _Offer) -> Cell:
    """The cell as the `match` of a package or an environment sees it."""
    blas = cell.blas or offer.settings.nominal_blas
    return cell.on_pin(offer.pin)._replace(torch=offer.source.line, blas=blas)


class CellResolver:
    """Gives a cell its pin, settings and name. The catalog's pins include the user's own."""

    def __init__(self, spec: Spec, catalog: Catalog, kernels: KernelJudge | None = None) -> None:
        self._kernels = kernels
        self.spec = spec
        self.catalog = catalog
        self.used_overrides: set[int] = set()
        self._spellings = AxisParser(catalog)
        self._overrides = Matcher([o.match for o in spec.overrides], ignoring=_FROM_PIN)
        self._known_offers: dict[object, dict[str, _Offer]] = {}
        self._doubted: dict[object, bool] = {}
        self._verdicts: dict[object, tuple[Pin | None, list[Problem]]] = {}

    def resolve(
        self, cells: Iterable[Cell], axes: Axes, nixpkgs: tuple[str, ...] = ()
    ) -> list[ResolvedCell]:
        """`nixpkgs` is an include entry's own choice, which no override changes."""
        arm_hosted = dict(self._arm_hosted(axes))
        return [self._resolve(cell, nixpkgs, arm_hosted) for cell in cells]

    def _resolve(
        self, cell: Cell, nixpkgs: tuple[str, ...], arm_hosted: dict[Device, str]
    ) -> ResolvedCell:
        spec, catalog, offers = self.spec, self.catalog, self._offers(cell, nixpkgs)
        asked = {
            name: request(spec, _view(cell, offer), offer.settings, catalog)
            for name, offer in offers.items()
            if self._has_stack(offer) or (cell.gpu_arch.gfx and offer.settings.companions)
        }
        without_torch = frozenset(
            name for name, wanted in asked.items() if not wanted.needs_torch(wanted.listed, catalog)
        )
        pin, problems = self._choose_pin(cell, offers, without_torch)
        offer = offers[pin.name] if pin else next(iter(offers.values()))
        settings, variant, stack = offer.settings, None, NO_STACK
        if pin and pin.name in asked:
            build = self._build(cell, offer, pin.name not in without_torch)
            stack = judged(asked[pin.name], cell.gpu_arch.kind, build, catalog)
            if reasons := purposeless(stack, asked[pin.name]):
                pin, problems = None, reasons
        if pin and cell.blas not in (None, catalog.default_blas, settings.blas):
            problems = [_contradiction(cell, settings, catalog)]
        elif pin:
            cell = cell.on_pin(pin)
            variant = self._variant(cell, offer, stack, tuple(problems))
            if self._kernels and (lacking := self._kernels(variant)):
                variant = replace(variant, lacking_kernels=lacking)
            problems += ignored_settings(settings) if variant.prebuilt else ()
            if cell.gpu_arch in arm_hosted and variant.isa and not variant.isa.is_arm:
                problems.append(_wrong_host(cell, arm_hosted[cell.gpu_arch]))
        torch = cell.torch or offer.source.line
        return ResolvedCell(cell, torch, settings.nominal_blas, variant, tuple(problems))

    def _build(self, cell: Cell, offer: _Offer, with_torch: bool) -> Combination:
        build = combination(cell.on_pin(offer.pin), offer.pin, offer.settings, self.catalog)
        return build if with_torch else replace(build, with_torch=False)

    def _choose_pin(
        self, cell: Cell, offers: dict[str, _Offer], without_torch: frozenset[str]
    ) -> tuple[Pin | None, list[Problem]]:
        """No rule sets Python against the hardware, so the Pythons without a doubt share one."""
        group = id(offers), without_torch

        def builds() -> list[Combination]:
            return [self._build(cell, o, name not in without_torch) for name, o in offers.items()]

        if (group, cell.python) not in self._doubted:
            found = (problem for build in builds() for problem in judge(build, self.catalog))
            self._doubted[group, cell.python] = any(p.component == "python" for p in found)
        key = group, cell if self._doubted[group, cell.python] else cell.without_python
        if key not in self._verdicts:
            self._verdicts[key] = choose_pin(builds(), self.catalog)
        pin, problems = self._verdicts[key]
        return pin, list(problems)

    def _has_stack(self, offer: _Offer) -> bool:
        spec = self.spec
        return bool(
            spec.packages
            or spec.environments
            or not spec.publish_torch
            or offer.source.kind == "own"
        )

    def _variant(
        self, cell: Cell, offer: _Offer, stack: Stack, warnings: tuple[Problem, ...]
    ) -> Variant:
        catalog, naming, asked = self.catalog, self.spec.naming, tuple[Cell, ...]()
        pin, source, settings = offer
        if stack is not NO_STACK:
            companions = sorted(set(stack.published).intersection(catalog.companions))
            settings = replace(settings, companions=tuple(companions))
        named = cell._replace(torch=None) if cell.torch == self.spec.default_torch else cell
        own = name_template(naming, named, settings, catalog)
        default = name_template(DEFAULT_NAMING, named, settings, catalog)
        if source.kind == PREBUILT:
            settings, asked = binary_settings(settings, cell, source, catalog), (cell,)
            cell = binary_cell(cell, source, catalog)
        name = derivation_name = variant_name(own, cell, pin, source, settings.blas)
        if own != default:
            derivation_name = variant_name(default, cell, pin, source, settings.blas)
        isa = catalog.isas[cell.cpu_isa] if cell.cpu_isa else None
        return Variant(
            name=name,
            derivation_name=derivation_name,
            torch_in_name="{torch}" in own,
            system=cell.backend.system(isa, catalog),
            cell=cell,
            isa=isa,
            pin=pin,
            source=source,
            settings=settings,
            stack=stack,
            warnings=warnings,
            asked=asked,
        )

    def _offers(self, cell: Cell, nixpkgs: tuple[str, ...]) -> dict[str, _Offer]:
        """By pin, in order of preference. Cells that the same overrides may match share them."""
        level_blas = self._level_blas(cell)
        left = (cell.gpu_arch.kind, cell.torch, cell.blas, cell.rocm)
        key = (self._overrides(cell), nixpkgs, left, level_blas)
        if (offers := self._known_offers.get(key)) is None:
            offers = self._known_offers[key] = {}
            view = cell._replace(blas=cell.blas or self.spec.build.blas)
            for name in nixpkgs or self._pin_names(view):
                pin = self.catalog.pins[name]
                # An override may match on `torch`, so the settings can differ from pin to pin.
                torch = cell.torch or TorchSource.of(self.spec.build, pin).line
                settings = self._settings(view.on_pin(pin)._replace(torch=torch), cell.blas)
                if level_blas and not settings.asked_blas and settings.source != PREBUILT:
                    settings = replace(settings, blas=level_blas, asked_blas=settings.blas)
                offers[name] = _Offer(pin, TorchSource.of(settings, pin), settings)
        return offers

    def _level_blas(self, cell: Cell) -> str | None:
        """From recipe 2 on, a CPU level may have a default BLAS of its own."""
        by_level = cell.cpu_isa and self.spec.recipe > 1
        return self.catalog.isas[str(cell.cpu_isa)].blas if by_level else None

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

    def _settings(self, cell: Cell, blas: str | None) -> Settings:
        settings = self.spec.build.updated({"blas": blas} if blas else {})
        for index, override in enumerate(self.spec.overrides):
            if override.build and override.match(cell):
                self.used_overrides.add(index)
                settings = settings.updated(override.build)
        return settings

    def _arm_hosted(self, axes: Axes) -> Iterator[tuple[Device, str]]:
        """A GH200 is an sm90, which x86 machines have too, but it never sits in one itself."""
        spelled: dict[Device, list[str]] = {}
        for item in axes.get("gpu_arch", ()):
            if len(item.value.capabilities) == 1:
                spelled.setdefault(item.value, []).append(item.text.strip("[]"))
        for device, texts in spelled.items():
            if all((gpu := self._spellings.gpu(text)) and gpu.arm_host for text in texts):
                yield device, texts[0]


def _contradiction(cell: Cell, settings: Settings, catalog: Catalog) -> Problem:
    return error(
        "blas-contradicts-name",
        "blas",
        detected=f"an override turns a {cell.blas} build into {settings.blas}",
        constraint=f"its name promises {cell.blas}",
        fix=f"Add `blas: {catalog.default_blas}` to that override's `match`.",
        blas=cell.blas,
    )


def _wrong_host(cell: Cell, gpu: str) -> Problem:
    return warning(
        "gpu-has-arm-host",
        "gpu_arch",
        detected=f"{gpu} with {cell.cpu_isa}",
        constraint=f"a {gpu} comes with an Arm CPU, which cannot run this build",
        fix=f"Pair it with an Arm `cpu_isa`, or write {cell.gpu_arch}.",
    )
