"""What the rest of the plan offers a kernel."""

from collections.abc import Mapping
from dataclasses import dataclass

from forage_gen.catalog.kernel_builds import BuilderPin, KernelFacts
from forage_gen.compat.facts import Catalog, Pin
from forage_gen.matrix.plan import Variant


@dataclass(frozen=True, kw_only=True)
class Context:
    """`pins` are in order of preference. The locked choices are by package and by kernel name."""

    catalog: Catalog
    facts: KernelFacts
    pins: tuple[Pin, ...]
    variants: tuple[Variant, ...]
    locked_hosts: Mapping[str, str]
    locked_builders: Mapping[str, BuilderPin]
