"""Environments: for each matching variant, a Python with its torch, packages and kernels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from forage_gen.base.nixlang import NixPath
from forage_gen.base.problems import Problem, error, errors, warning
from forage_gen.base.suggestions import abridged, did_you_mean
from forage_gen.base.yaml_reader import Located
from forage_gen.compat.facts import Catalog
from forage_gen.matrix.spec import EnvironmentEntry
from forage_gen.plan.images import image_of
from forage_gen.plan.kernels.model import KernelVariant, PlannedKernel, Upstream
from forage_gen.plan.kernels.selection import loads_into
from forage_gen.plan.naming import clash_key
from forage_gen.plan.packages import ON_PIN, Origin, Package, Section, given, host_of
from forage_gen.plan.python_packages import stack_inputs
from forage_gen.plan.variants import Variant, name_beside

_SECTION = Section("Environments", ("torch", "Packages", "Kernels"))


def _matches(entry: EnvironmentEntry, variant: Variant) -> bool:
    torch, blas = variant.source.line, variant.settings.nominal_blas
    cells = (cell._replace(torch=torch, blas=cell.blas or blas) for cell in variant.cells)
    return entry.match is None or any(entry.match(cell) for cell in cells)


def _find_kernel(name: str, kernels: Sequence[PlannedKernel]) -> PlannedKernel | None:
    """By its name, or by its folder as `kernels` lists it."""
    for kernel in kernels:
        project = kernel.project
        folder = name.removeprefix("./").rstrip("/")
        if clash_key(name) == clash_key(project.build.name) or folder == project.entry.path:
            return kernel
    return None


def _unknown_kernel(item: Located[str], kernels: Sequence[PlannedKernel]) -> Problem:
    names = [kernel.project.build.name for kernel in kernels]
    add = "Add its folder to the top-level `kernels`"
    otherwise = f"{add}, or use one of: {', '.join(names)}." if names else f"{add}."
    return error(
        "environment-kernel-unknown",
        "environments",
        detected=f"`{item.text}` in an environment's `kernels`",
        constraint="the matrix has no kernel of that name",
        fix=did_you_mean(item.text, names, otherwise),
    ).at(item.location)


def _build_for(kernel: PlannedKernel, variant: Variant) -> KernelVariant | None:
    """For the torch's own device, or else for the CPU."""
    for backend in (None, "cpu"):
        loading = (built for built in kernel.variants if loads_into(built, variant, backend))
        # Our own CUDA builds have the SMs of their toolkit's variants only.
        toolkits = (None, variant.cell.cuda)
        if builds := [
            b for b in loading if isinstance(b.recipe, Upstream) or b.slot.cuda in toolkits
        ]:
            return max(builds, key=lambda built: built.slot.cuda or ())
    return None


def _package(
    entry: EnvironmentEntry,
    variant: Variant,
    kernels: Sequence[KernelVariant],
    torch: Package,
    catalog: Catalog,
) -> Package:
    wanted = {*catalog.environment_base, *variant.companions, *(p.value for p in entry.packages)}
    for kernel in kernels:
        needs = kernel.slot.project.build.python_depends_for(kernel.slot.backend)
        wanted.update(catalog.nixpkgs_names.get(name, name) for name in needs)
    packages = sorted(wanted - {"torch"})
    name = name_beside(variant.name, entry.name)
    derivation = name_beside(variant.derivation_name, entry.name)
    builds = {kernel.slot.project.build.module: kernel.name for kernel in kernels}
    names = [kernel.slot.project.build.name for kernel in kernels]
    own = given({"packages": packages, "kernels": sorted(builds.values())})
    # A companion asks for these even where torch does so by itself.
    features = wanted.intersection(catalog.companions) and variant.settings.system_features
    return Package(
        name=name,
        kind="environment",
        alias=entry.name,
        systems=torch.systems,
        pin=variant.pin,
        builder="environment",
        settings=given(
            {
                "host": host_of(variant),
                "name": derivation,
                "description": f"The environment {entry.name}, on {torch.settings['description']}",
                "packages": packages,
                "kernels": {
                    module: NixPath(".", f"{builds[module]}.nix") for module in sorted(builds)
                },
            }
        ),
        built_on=(variant.name, *variant.companions.values()),
        variant=variant,
        origin=Origin(
            f"the environment `{entry.name}` on {variant.name}", entry.location, "Rename it."
        ),
        arguments=ON_PIN,
        outputs=("shell",),
        record={
            **{key: value for key, value in (torch.record or {}).items() if key != "published"},
            "name": name,
            "kind": "environment",
            "environment": entry.name,
            "built_against": variant.name,
            "packages": packages,
            "kernels": own.get("kernels", []),
        },
        inputs=given(
            {"name": derivation != name and derivation, **own, "features": list(features or ())}
        )
        | stack_inputs(packages, torch, catalog),
        section=_SECTION,
        cells=(f"`{variant.name}`", ", ".join(packages), ", ".join(names) or "-"),
    )


def _hides(entry: EnvironmentEntry, kernel: PlannedKernel, item: Located[str]) -> Iterator[Problem]:
    module = kernel.project.build.module
    if clash_key(module) in {"torch", "numpy", *(clash_key(p.value) for p in entry.packages)}:
        yield error(
            "environment-module-clash",
            "environments",
            detected=f"a kernel and a package named `{module}` in `{entry.name}`",
            constraint=f"`import {module}` can give only one",
            fix="Rename the kernel, or leave one of the two out.",
        ).at(item.location)


def _absent(entry: EnvironmentEntry, variants: Sequence[Variant]) -> str:
    return f"no `{entry.name}` on {abridged(variant.name for variant in variants)}"


def _unserved(entry: EnvironmentEntry, item: Located[str], variants: Sequence[Variant]) -> Problem:
    return warning(
        "environment-kernel-unserved",
        "environments",
        detected=_absent(entry, variants),
        constraint=f"the kernel `{item.text}` has no variant that loads there",
        fix="Narrow the environment's `match`, or give the kernel that backend. "
        "`forage-gen list` says which of its variants are left out.",
    ).at(item.location)


def _cpu_only(entry: EnvironmentEntry, item: Located[str], variant: Variant) -> Problem:
    return warning(
        "environment-kernel-on-cpu",
        "environments",
        detected=f"`{entry.name}` for {variant.cell.gpu_arch.kind} has a CPU kernel `{item.text}`",
        constraint="it has no build for that device, so its ops fail on the GPU's tensors",
        fix="If that matters, give the kernel that backend, or narrow the environment's `match`.",
    ).at(item.location)


def _environment(
    entry: EnvironmentEntry,
    torches: Mapping[str, Package],
    kernels: Sequence[PlannedKernel],
    catalog: Catalog,
) -> Iterator[Package | Problem]:
    found = [(item, _find_kernel(item.value, kernels)) for item in entry.kernels]
    named = [(item, kernel) for item, kernel in found if kernel]
    yield from (_unknown_kernel(item, kernels) for item, kernel in found if kernel is None)
    for item, kernel in named:
        yield from _hides(entry, kernel, item)
    matching = [t.variant for t in torches.values() if t.variant and _matches(entry, t.variant)]
    if not matching:
        yield error(
            "environment-empty",
            "environments",
            detected=f"the environment `{entry.name}` is on no variant",
            constraint="no torch build matches all the keys of its `match`"
            if entry.match
            else "the matrix builds no torch",
            fix="Check its values against `forage-gen list`. `cuda` never matches a build without "
            "CUDA, and `sm80` does not match a build for several SMs."
            if entry.match
            else "Add a `matrix`.",
        ).at(entry.match.location if entry.match else entry.location)

    lacking: dict[Located[str], list[Variant]] = {}
    impossible: dict[Problem, list[Variant]] = {}
    served = False
    for variant in matching:
        problems = ((item, variant.stack.problems.get(item.value, ())) for item in entry.packages)
        if refusals := [p.at(item.location) for item, found in problems for p in errors(found)]:
            for problem in refusals:
                impossible.setdefault(problem, []).append(variant)
            continue
        builds = {item: _build_for(kernel, variant) for item, kernel in named}
        for item, built in builds.items():
            if built is None:
                lacking.setdefault(item, []).append(variant)
            elif not loads_into(built, variant):
                yield _cpu_only(entry, item, variant)
        if all(builds.values()):
            served = True
            distinct = {built.name: built for built in builds.values() if built}
            torch = torches[variant.name]
            environment = _package(entry, variant, list(distinct.values()), torch, catalog)
            yield environment
            if entry.image and variant.system.endswith("-linux"):
                yield image_of(environment, variant, catalog)
    for problem, variants in impossible.items():
        detected = f"{_absent(entry, variants)} ({problem.detected})"
        left_out = replace(problem, rule="environment-package-unserved", severity="warning")
        yield replace(left_out if served else problem, detected=detected)
    for item, variants in lacking.items():
        problem = _unserved(entry, item, variants)
        yield problem if served else replace(problem, severity="error")


def plan_environments(
    entries: Sequence[EnvironmentEntry],
    planned: Sequence[Package],
    kernels: Sequence[PlannedKernel],
    catalog: Catalog,
) -> tuple[list[Package], list[Problem]]:
    torches = {p.name: p for p in planned if p.variant and p.variant.name == p.name}
    found = [item for entry in entries for item in _environment(entry, torches, kernels, catalog)]
    packages = [item for item in found if isinstance(item, Package)]
    return packages, [item for item in found if isinstance(item, Problem)]
