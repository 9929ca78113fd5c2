"""Variables in `env` that would undo what a variant's name promises."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from forage_gen.base.problems import Problem, error, warning
from forage_gen.compat.facts import Catalog
from forage_gen.matrix.spec import Spec
from forage_gen.plan.variants import Variant

if TYPE_CHECKING:
    from forage_gen.compat.further_facts import BuildVariable

# What CMake reads as false, in any letter case.
_OFF = ("", "0", "off", "no", "n", "false", "ignore", "notfound")


def _undoes(row: "BuildVariable", value: str, variant: Variant, catalog: Catalog) -> bool:
    text, blas = value.strip().lower(), variant.settings.nominal_blas
    is_wrong = {
        "set": True,
        "on": text not in _OFF,
        "off": text in _OFF,
        # Only a BLAS that the user chose is promised. `openblas-avx512` is an OpenBLAS.
        "other_blas": blas != catalog.default_blas and text != blas.partition("-")[0],
        "other_version": not f"{text.partition('+')[0]}.".startswith(f"{variant.source.version}."),
    }
    return (
        is_wrong[row.when]
        and (not row.containing or any(part in value for part in row.containing))
        and (not row.backends or variant.cell.gpu_arch.kind in row.backends)
        and row.package in ("torch", *variant.settings.companions)
    )


def variable_problems(
    spec: Spec, variants: Sequence[Variant], catalog: Catalog
) -> Iterator[Problem]:
    """Each setting once, with the first variant that it harms."""
    for (name, value), location in spec.variables.items():
        if row := catalog.variables.get(name):
            given = (v for v in variants if v.settings.env.get(name) == value)
            if harmed := next((v for v in given if _undoes(row, value, v, catalog)), None):
                yield (error if row.certain else warning)(
                    "env-undoes-name",
                    "env",
                    detected=f"`{name}: {value}` for {harmed.name}",
                    constraint=row.effect,
                    fix=row.fix,
                ).at(location)
