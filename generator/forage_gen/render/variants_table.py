"""nix/VARIANTS.md. It holds checked names and catalog facts, and no other text of the user's."""

from collections.abc import Iterator

from forage_gen.compat.capability import Capability
from forage_gen.compat.coverage import runs_on
from forage_gen.compat.facts import Catalog
from forage_gen.kernel_plan.model import Compiled, PlannedKernel, Upstream
from forage_gen.kernel_plan.targets import spelled
from forage_gen.matrix.plan import Variant
from forage_gen.planning import Plan
from forage_gen.render.templates import fill


def _driver(variant: Variant, catalog: Catalog) -> str:
    """The toolkit's floor, raised where a GPU came later than that."""
    if variant.cell.cuda is None:
        return "-"
    if variant.cell.cuda not in catalog.toolkits:
        return "unknown"
    floor = catalog.toolkits[variant.cell.cuda].min_driver
    needs = {
        sm: max(floor, catalog.capabilities[sm].min_driver or floor, key=_driver_order)
        for sm in variant.capabilities
    }
    lowest = min(needs.values(), key=_driver_order)
    return "; ".join(
        [lowest, *(f"{need} for {sm}" for sm, need in needs.items() if need != lowest)]
    )


def _driver_order(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def _build_rows(variant: Variant, catalog: Catalog) -> Iterator[dict[str, object]]:
    row = {
        "python": variant.cell.python,
        "torch": variant.pin.torch_minor,
        "gpu": " ".join(map(str, variant.capabilities)) or ("-" if variant.isa else "MPS"),
        "cpu": variant.isa.name if variant.isa else "Apple silicon",
        "cuda": variant.cell.cuda or "-",
        "driver": _driver(variant, catalog),
    }
    for name in (variant.name, *variant.companions.values()):
        yield {"name": name, **row}


def _gpus(target: Capability, catalog: Catalog) -> list[str]:
    """Its own GPUs by name, and other capabilities that also run its code."""
    own = [gpu for gpu in catalog.gpus if gpu.capability == target.plain]
    names = [(gpu.also or (gpu.name,))[0].removeprefix("NVIDIA ") for gpu in own]
    others = sorted({gpu.capability for gpu in catalog.gpus} - {target.plain})
    later = [f"any {sm} GPU" for sm in others if runs_on(target, False, sm, catalog)]
    return [*dict.fromkeys(name.removeprefix("GeForce ") for name in names), *later] or ["unknown"]


def _kernel_rows(kernel: PlannedKernel) -> Iterator[dict[str, object]]:
    for variant in kernel.variants:
        recipe = variant.recipe
        gpu, builder = "-", "forage-gen"
        if isinstance(recipe, Upstream):
            builder = f"`{recipe.builder.repo}`"
        elif isinstance(recipe, Compiled):
            gpu = " ".join(map(spelled, recipe.targets)) or "-"
            torch = f"`{recipe.host.name}`" if recipe.host else f"the torch of `{variant.pin.name}`"
            builder += f", against {torch}"
        yield {"name": variant.name, "systems": variant.systems, "gpu": gpu, "builder": builder}
    if kernel.variants:
        name = kernel.project.bundle_name
        yield {"name": name, "systems": kernel.systems, "gpu": "-", "builder": "all of the above"}


def variants_table(plan: Plan) -> str:
    catalog = plan.catalog
    targets = sorted({sm for variant in plan.variants for sm in variant.capabilities})
    isas = sorted({v.isa for v in plan.variants if v.isa}, key=lambda isa: isa.rank)
    used = {variant.cell.cuda for variant in plan.variants}
    return fill(
        "VARIANTS.md",
        builds=[row for variant in plan.variants for row in _build_rows(variant, catalog)],
        toolkits=[toolkit for version, toolkit in catalog.toolkits.items() if version in used],
        hardware={str(sm): _gpus(sm, catalog) for sm in targets}
        | {isa.name: list(isa.runs_on) for isa in isas},
        uses_upstream=any(isinstance(v.recipe, Upstream) for v in plan.kernel_variants),
        kernels=[row for kernel in plan.kernels for row in _kernel_rows(kernel)],
    )
