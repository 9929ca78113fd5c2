"""`judge`, which runs every rule about making a build, and the choice of a build's pin."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from forage_gen.base.problems import Problem, errors
from forage_gen.compat.facts import Catalog, Pin
from forage_gen.compat.rules import ceilings, cpu, gpu, versions
from forage_gen.compat.targets import Combination

# The warnings which say that no official binary serves.
SOURCE_ONLY = frozenset(
    (
        "toolkit-untested",
        "rocm-untested",
        "binary-omits-gpu",
        "binary-lacks-platform",
        "binary-has-other-cudnn",
    )
)

_COMPILED_RULES = (*gpu.RULES, *cpu.RULES, *versions.RULES, *ceilings.RULES)


def _rules(build: Combination) -> Iterator[Callable[[Combination, Catalog], Iterable[Problem]]]:
    """Those that a torch compiled on a pin does not need are imported only for other builds."""
    if build.prebuilt:
        from forage_gen.compat.rules import prebuilt

        yield from prebuilt.RULES
    else:
        yield from _COMPILED_RULES
    if not build.pin or build.is_rocm or build.has_packages:
        from forage_gen.compat.rules import binaries, rocm, rocm_pin, wheels

        yield from (wheels.current_cudnn_against_gpus, versions.packages_are_known, *binaries.RULES)
        yield from (wheels.frameworks, wheels.libraries, wheels.cudnn_against_frameworks)
        yield from (rocm.rocm_build, rocm_pin.rocm_on_pin)
    if build.python_packages:
        from forage_gen.compat.rules.packages import judge_packages

        yield judge_packages


def run_rules(build: Combination, catalog: Catalog) -> list[Problem]:
    """All that the rules find. A search for a change needs even what an error makes moot."""
    return [problem for rule in _rules(build) for problem in rule(build, catalog)]


def judge(build: Combination, catalog: Catalog) -> list[Problem]:
    """Every error and warning about making a build."""
    problems = run_rules(build, catalog)
    # Whether a binary exists says nothing where no build can.
    if any(problem.rule not in SOURCE_ONLY for problem in errors(problems)):
        return [p for p in problems if p.severity == "error" or p.rule not in SOURCE_ONLY]
    return problems


def choose_pin(
    candidates: Sequence[Combination], catalog: Catalog
) -> tuple[Pin | None, list[Problem]]:
    """The first pin on which a build has no error, and the warnings there.

    Failing that, None and the errors on the pins that come nearest.
    """
    with_that_torch = [c for c in candidates if c.pin and c.torch_version == c.pin.torch_minor]
    failures = []
    for build in with_that_torch or candidates:
        problems = judge(build, catalog)
        if not (refusals := errors(problems)):
            return build.pin, problems
        failures.append(refusals)
    fewest = min(map(len, failures), default=0)
    return None, list(dict.fromkeys(p for found in failures if len(found) == fewest for p in found))
