"""Reading the kernel projects that a matrix lists."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from forage_gen.base.files import fits_nix, misnamed
from forage_gen.base.problems import InputError, Problem, error, errors
from forage_gen.compat.facts import Catalog
from forage_gen.kernels import Build, Format, check_build, read_build
from forage_gen.kernels.document import dotted
from forage_gen.kernels.facts import STRICT_NAME
from forage_gen.kernels.includes import IncludeGraph
from forage_gen.kernels.reader import FILE_NAME
from forage_gen.kernels.sources import check_tree
from forage_gen.kernels.tree import SourceTree
from forage_gen.matrix.spec import KernelEntry, Spec
from forage_gen.plan.kernels.checkout import submodule_problems
from forage_gen.plan.kernels.model import KernelProject, kernel_error, kernel_warning
from forage_gen.plan.kernels.own_flake import read_flake


def loader_name(build: Build) -> str:
    """The name in metadata.json, for which the loader has a stricter pattern than old files."""
    return build.name.lower().replace("_", "-")


def _usable(project: KernelProject, listed: Sequence[str]) -> Iterator[Problem]:
    build, folder = project.build, project.folder
    # With a glob, `backends` narrows each kernel to those that it has.
    named = () if project.entry.from_glob else project.entry.backends
    for backend in (name for name in named if name not in build.backends):
        yield error(
            "value-invalid",
            "backends",
            detected=f"`{backend}` in `backends`",
            constraint=f"{build.name} has only {', '.join(build.backends)}",
            fix="Remove it, or add it to that kernel's build.toml.",
        ).at(project.entry.location)
    if not STRICT_NAME.fullmatch(loader_name(build)):
        yield kernel_error(
            "kernel-name-invalid",
            detected=f"the kernel name `{build.name}`",
            constraint="the loader takes letters, digits and inner dashes, starting with a letter",
            fix="Rename the kernel and its Python package.",
        ).at(build.locate("general", "name"))
    if build.framework.python_folder is None:
        yield kernel_error(
            "kernel-unsupported",
            detected=f"[{build.framework.kind}]",
            constraint="neither forage-gen nor a pinned builder builds such kernels",
            fix="Remove it from `kernels`.",
        ).at(build.locate(build.framework.kind))
    for path in listed:
        if Path(path).is_absolute() or path.startswith("../"):
            yield kernel_error(
                "kernel-link-absolute",
                detected=f"a symlink in {folder} leads to `{path}`",
                constraint="the build sees a copy of the folder, where that link would dangle",
                fix="Make the link relative, within the kernel's folder.",
            ).at(project.entry.location)
    if build.format.number < Format.V3.number:
        yield kernel_warning(
            "kernel-format-old",
            detected=f"a {build.format.label} build.toml",
            constraint="forage-gen renders it, but upstream's builders no longer read it",
            fix=f"Run `forage-gen migrate {folder / FILE_NAME}`.",
        ).at(build.locate("general"))


def _unfit_for_nix(project: KernelProject, listed: Sequence[str]) -> Iterator[Problem]:
    build = project.build
    texts = [(path, value) for path, value, _ in build.document.strings()]
    texts += [(("kernel", kernel.id), kernel.id) for kernel in build.kernels]
    for path in (path for path, text in texts if not fits_nix(text)):
        yield kernel_error(
            "value-invalid",
            detected=f"a NUL in `{dotted(path)}`",
            constraint="Nix cannot hold one",
            fix="Remove that escape.",
        ).at(build.locate(*path))
    for file in (file for file in listed if not fits_nix(file)):
        yield kernel_error(
            "value-invalid",
            detected=f"the symlink or its target `{file}`",
            constraint="a recipe holds only names in UTF-8",
            fix="Rename it.",
        ).at(project.entry.location)


def _read(entry: KernelEntry, root: Path, catalog: Catalog) -> tuple[KernelProject, list[Problem]]:
    folder = root / entry.path
    if not os.path.lexists(folder / FILE_NAME):
        problem = kernel_error(
            "kernel-missing",
            detected=f"no {FILE_NAME} in `{entry.path}`",
            constraint="each entry of `kernels` is a folder that holds one",
            fix=misnamed(folder / FILE_NAME) or "Name the kernel's own folder.",
        )
        raise InputError([problem.at(entry.location)])
    build = read_build(folder / FILE_NAME)
    tree = SourceTree(build, folder)
    project = KernelProject(entry, build, tree, IncludeGraph(tree), read_flake(folder))
    in_sources = check_tree(tree, project.backends)
    sound = not errors(in_sources)
    listed = tree.listed if sound else ()
    return project, [
        *check_build(build, None, catalog.capabilities),
        *in_sources,
        *_usable(project, listed),
        *_unfit_for_nix(project, listed),
        *(submodule_problems(project, root) if sound else ()),
    ]


def _name_clash(project: KernelProject, other: KernelEntry) -> Problem:
    return kernel_error(
        "kernel-name-clash",
        detected=f"`{other.path}` and `{project.entry.path}` are both named `{project.build.name}`",
        constraint="each kernel needs a name of its own",
        fix="Remove one entry, or change `general.name` in its build.toml.",
    ).at(project.entry.location)


def read_projects(spec: Spec, catalog: Catalog) -> tuple[list[KernelProject], list[Problem]]:
    """The projects that have no error, by name, and the problems of all."""
    first: dict[str, KernelEntry] = {}
    projects = []
    problems: list[Problem] = []
    for entry in spec.kernels:
        try:
            project, found = _read(entry, spec.root, catalog)
        except InputError as failure:
            problems += failure.problems
            continue
        other = first.setdefault(loader_name(project.build), entry)
        if other is not entry:
            found.append(_name_clash(project, other))
        if not errors(found):
            projects.append(project)
        problems += found
    return sorted(projects, key=lambda project: project.build.name), problems
