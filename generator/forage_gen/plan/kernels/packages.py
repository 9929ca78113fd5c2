"""The packages of kernel variants and their bundles."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import PurePosixPath
from typing import Any

from forage_gen.base.files import fits_nix
from forage_gen.base.nixlang import INHERIT, Builtin, Import, NixPath, project_path
from forage_gen.kernels.facts import DEFAULT_VERSION
from forage_gen.kernels.model import Binding, Build, Kernel, KernelDependency
from forage_gen.kernels.reader import FILE_NAME
from forage_gen.plan.costs import MIB_PER_GB
from forage_gen.plan.kernels.compiled import host_preference
from forage_gen.plan.kernels.development import (
    default_variants,
    development_settings,
    nixpkgs_names,
    test_files,
    test_runs,
    torches_for,
    variant_file,
)
from forage_gen.plan.kernels.model import (
    Compiled,
    CompileUnit,
    Context,
    KernelProject,
    KernelVariant,
    Noarch,
    PlannedKernel,
    Slot,
    Upstream,
    spelled,
)
from forage_gen.plan.kernels.projects import loader_name
from forage_gen.plan.packages import (
    ON_PIN,
    Origin,
    Package,
    Row,
    Section,
    given,
    host_of,
    pin_settings,
    short_digest,
)

_SECTION = Section("Kernels", ("System", "GPU", "Built by"))
_CACHIX = (
    "Run `cachix use huggingface` first, or Hugging Face's builder compiles its own torch and "
    "toolchains."
)
# The loader requires a licence. This is SPDX's word for "not stated".
_NO_LICENSE = "NOASSERTION"
# The lock has the files' digests apart, and shells and tests are no part of a build.
_NOT_SETTINGS = ("root", "files", "found", "development")


def _project_settings(project: KernelProject, context: Context) -> Row:
    build, tree = project.build, project.tree
    settings: Row = {
        "name": build.name,
        "loaderName": loader_name(build),
        "module": build.module,
        "version": DEFAULT_VERSION if build.version is None else build.version,
        "license": build.license or _NO_LICENSE,
        "root": project_path(project.entry.path),
        "pythonFolder": build.framework.python_folder,
        "pyext": build.framework.pyext,
        "files": tree.listed,
    }
    if context.recipe == 1:
        return settings
    return settings | {
        "found": [file for file in tree.files if file not in tree.listed and fits_nix(file)],
        **given({"links": given({"upstream": build.upstream, "source": build.source})}),
        "development": development_settings(project, context.catalog),
    }


def _sources(owner: Binding | Kernel) -> dict[str, object]:
    return given({"src": owner.src, "include": owner.include, "cxxFlags": owner.cxx_flags})


def _dependency(dependency: KernelDependency) -> dict[str, object]:
    if dependency.version is None:
        return {"repo-id": dependency.repo_id, "revision": dependency.revision}
    return {"repo-id": dependency.repo_id, "version": dependency.version}


def _table(table: CompileUnit) -> dict[str, object]:
    kernel = table.kernel
    targets = [spelled(target) for target in table.targets]
    return _sources(kernel) | given({"cudaFlags": kernel.cuda_flags, "capabilities": targets})


def _compilation(build: Build, backend: str, recipe: Compiled) -> dict[str, object]:
    stable = build.framework.stable_abi.get(backend)
    cutlass = [asdict(release) for release in recipe.cutlass]
    return {
        "cxxStandard": recipe.cxx_standard,
        "binding": _sources(build.framework),
        "tables": {table.kernel.id: _table(table) for table in recipe.tables},
        **given({"stableAbi": stable and str(stable), "cutlass": cutlass}),
    }


def _loading(variant: KernelVariant, context: Context) -> Row:
    """What recipe 2 adds: the archs for the loader, and the means to load the result."""
    project, backend, recipe = variant.slot.project, variant.slot.backend, variant.recipe
    framework, catalog = project.build.framework, context.catalog
    if isinstance(recipe, Compiled):
        archs: Sequence[str] | None = sorted(map(spelled, recipe.targets))
    else:
        archs = {"cuda": framework.cuda_capabilities, "rocm": framework.rocm_archs}.get(backend)
    needed = (*catalog.environment_base, *project.build.python_depends_for(backend))
    can_load = not isinstance(recipe, Noarch) or recipe.can_load
    checked = project.entry.load_check and project.flake.load_check and can_load
    return {
        "pythonPackages": nixpkgs_names(needed, catalog),
        **given({"archs": archs}),
        **({} if checked else {"loadCheck": False}),
    }


def _job_memory(slot: Slot, recipe: Compiled, context: Context) -> int:
    gigabytes = context.catalog.job_memory_gb[slot.backend]
    if recipe.cutlass:
        gigabytes = max(gigabytes, context.facts.cost.cutlass_job_memory_gb)
    return slot.project.entry.memory_per_job or gigabytes * MIB_PER_GB


def _shell_hosts(variant: KernelVariant, context: Context) -> Row:
    """A noarch variant for a GPU is worked on with a torch for that GPU, a prebuilt one first."""
    if not isinstance(variant.recipe, Noarch) or variant.slot.backend == "cpu":
        return {}
    hosts: Row = {}
    torches = torches_for(variant, context.variants, context.catalog)
    for torch in sorted(torches, key=host_preference):
        if torch.pin == variant.pin:
            hosts.setdefault(torch.system, host_of(torch))
    return given({"shellHosts": hosts})


def _own_settings(variant: KernelVariant, context: Context) -> tuple[str, dict[str, object]]:
    """The library that builds it, and what that is given."""
    slot, recipe = variant.slot, variant.recipe
    build = slot.project.build
    own = given(
        {
            "backend": slot.backend,
            "pythonDepends": build.python_depends_for(slot.backend),
            "kernelDepends": [_dependency(d) for d in build.kernel_depends_for(slot.backend)],
        }
    )
    first = context.recipe == 1
    if not first and not isinstance(recipe, Upstream):
        own |= _loading(variant, context)
    if isinstance(recipe, Noarch):
        library, settings = (
            "noarch" if first else "variant",
            own | given({"aliases": recipe.aliases}),
        )
    elif isinstance(recipe, Compiled):
        compilation = _compilation(build, slot.backend, recipe)
        memory = _job_memory(slot, recipe, context)
        apart = {"memoryPerJob": memory, "compilation": compilation}
        library, settings = "compiled", own | (compilation if first else apart)
    else:
        pin = recipe.builder
        builder = {"repo": pin.repo, "rev": pin.rev, "narHash": pin.nar_hash}
        library, settings = "upstream", {"systems": variant.systems, "builder": builder}
        if arguments := slot.project.entry.upstream.arguments:
            settings["arguments"] = project_path(arguments)
    return library, {"variant": slot.folder, **settings}


def manifest(folder: str) -> str:
    return PurePosixPath(folder, FILE_NAME).as_posix()


def kernel_inputs(pin: str, project: Mapping[str, Any], variant: Mapping[str, Any]) -> Row:
    """A kernel variant's row in the lock, from the settings of the kernel's file and its own."""
    folder = project["root"].relative
    row = {"nixpkgs": pin, "folder": folder}
    if builder := variant.get("builder"):
        return row | given(
            {
                "manifest": manifest(folder),
                "builder": f"{builder['repo']}@{builder['rev']}",
                "arguments": "arguments" in variant and variant["arguments"].relative,
            }
        )
    kept = {key: value for key, value in project.items() if key not in _NOT_SETTINGS}
    return row | {"settings": short_digest([kept, variant])}


def _origin(project: KernelProject) -> Origin:
    entry = project.entry
    renaming = "Rename the kernel in its build.toml."
    return Origin(f"the kernel in `{entry.path}`", entry.location, renaming)


def _package(variant: KernelVariant, project: Row, context: Context) -> Package:
    slot, recipe, pin = variant.slot, variant.recipe, variant.pin
    library, own = _own_settings(variant, context)
    record = slot.record | {"nixpkgs": pin.name, "builder": "forage", "built_against": None}
    arguments: Row = dict(ON_PIN)
    passed: Row = {}
    stock = {"nixpkgsSrc": INHERIT, "system": INHERIT, "pin": pin_settings(pin)}
    torch, gpus, built_by = None, "", "forage-gen"
    if isinstance(recipe, Upstream):
        arguments["builderFlake"], passed["builderFlake"] = None, INHERIT
        record |= {"nixpkgs": None, "builder": "upstream"}
        built_by = f"`{recipe.builder.repo}`"
    elif isinstance(recipe, Compiled):
        torch, gpus = recipe.host, " ".join(map(spelled, recipe.targets))
        passed["system"], stock["system"] = INHERIT, slot.system
        record["gpu_arch"] = list(dict.fromkeys(str(t.capability) for t in recipe.targets))
        record["built_against"] = torch and torch.name
        built_by += f", against `{torch.name}`" if torch else f", against the torch of `{pin.name}`"
    arguments["system"] = slot.system or Builtin.CURRENT_SYSTEM
    host: object = host_of(torch) if torch else Import(NixPath("..", "lib/stock-torch.nix"), stock)
    develops = context.recipe > 1 and not isinstance(recipe, Upstream)
    shell = _shell_hosts(variant, context) if develops else {}
    if context.recipe > 1:
        # An environment gives its own.
        arguments["host"], host = host, INHERIT
    file = f"kernels/{slot.project.bundle_name}.nix"
    return Package(
        name=variant.name,
        kind="kernel",
        systems=variant.systems,
        pin=pin,
        builder=f"kernel-{library}",
        settings={**passed, "kernel": Import(NixPath("..", file)), "host": host, **own, **shell},
        built_on=(torch.name,) if torch else (),
        variant=torch,
        origin=_origin(slot.project),
        arguments=arguments,
        imports={f"nix/{file}": project},
        record=record,
        outputs=("develop",) if develops else (),
        inputs=kernel_inputs(pin.name, project, own)
        | given({"recipe": develops and context.recipe}),
        section=_SECTION,
        cells=(", ".join(variant.systems), gpus or "-", built_by),
        remark=_CACHIX if isinstance(recipe, Upstream) else None,
    )


def kernel_packages(kernel: PlannedKernel, context: Context) -> Iterator[Package]:
    """Its variants, the bundle of them all, and the program that tests it."""
    if not kernel.variants:
        return
    project = _project_settings(kernel.project, context)
    yield from (_package(variant, project, context) for variant in kernel.variants)
    name = kernel.project.bundle_name
    arguments: Row = {**ON_PIN, "nixpkgsSrcs": {}, "system": Builtin.CURRENT_SYSTEM}
    common = {
        **dict.fromkeys(arguments, INHERIT),
        "name": name,
        "pin": pin_settings(context.pins[0]),
    }
    members = [{**variant_file(v.name, v.pin), "systems": v.systems} for v in kernel.variants]
    defaults = default_variants(kernel, context.variants, context.catalog)
    shells = {system: NixPath(".", f"{v.name}.nix") for system, v in defaults.items()}
    shells = shells if context.recipe > 1 else {}
    bundle = Package(
        name=name,
        kind="bundle",
        systems=kernel.systems,
        pin=None,
        builder="kernel-bundle",
        settings={**common, "variants": members, **given({"shells": shells})},
        built_on=tuple(variant.name for variant in kernel.variants),
        origin=_origin(kernel.project),
        arguments=arguments,
        outputs=("develop",) if shells else (),
        section=_SECTION,
        cells=(", ".join(kernel.systems), "-", "all of the above"),
    )
    yield bundle
    if shells and test_files(kernel.project):
        runs = dict(test_runs(kernel, context.variants, context.catalog))
        own = {"name": f"{name}-tests", "kernel": Import(NixPath("..", f"kernels/{name}.nix"))}
        yield replace(
            bundle,
            name=f"{name}-tests",
            kind="tests",
            systems=tuple(shells),
            builder="kernel-tests",
            settings={**common, **own, "runs": runs},
            built_on=(),
            outputs=(),
            cells=(", ".join(shells), "-", "`nix run` tests it on each torch"),
        )
