"""Checking a build.toml against the files of its project."""

import os
from collections.abc import Collection, Iterable, Iterator
from os.path import isdir, isfile, islink
from pathlib import Path, PurePosixPath

from forage_gen.base.files import is_inside, locale_advice, names_in
from forage_gen.base.problems import Location, Problem, errors
from forage_gen.base.suggestions import did_you_mean, nearest
from forage_gen.kernels.document import SOURCES, in_file_order
from forage_gen.kernels.includes import check_includes
from forage_gen.kernels.model import Build
from forage_gen.kernels.python_checks import check_python
from forage_gen.kernels.tree import SourceTree

_CORRECT_IT = "Correct the path, which counts from the folder of build.toml, or remove it."


def check_sources(build: Build, root: Path) -> list[Problem]:
    """Find what is missing from the project in `root`, or would not build or load."""
    return check_tree(SourceTree(build, root), build.backends)


def check_tree(tree: SourceTree, backends: Collection[str]) -> list[Problem]:
    """As `check_sources`. Only the code of these backends is read."""
    problems = list(_package(tree))
    for key, path, at in _listed(tree.build):
        problems += _listed_path(tree, key, path, at)
    # The two halves of a hipified v1 kernel share one table.
    problems = in_file_order(dict.fromkeys(problems))
    if not errors(problems) and tree.build.framework.python_folder:
        problems += [*check_python(tree), *check_includes(tree, backends)]
    return problems


def _listed(build: Build) -> Iterator[tuple[str, str, Location]]:
    framework = build.framework
    owners = [
        ((framework.kind,), framework.src, framework.include),
        *((("kernel", kernel.id), kernel.src, kernel.include) for kernel in build.kernels),
    ]
    for table, src, include in owners:
        for key, paths in (("src", src), ("include", include)):
            for index, path in enumerate(paths):
                yield key, path, build.locate(*table, key, index)
    for kernel in build.kernels:
        if kernel.cargo_manifest is not None:
            yield "src", kernel.cargo_manifest, build.locate("kernel", kernel.id, "cargo-manifest")


def _listed_path(tree: SourceTree, key: str, path: str, at: Location) -> Iterator[Problem]:
    root = tree.root
    if "\0" in path or locale_advice(path) or (key == "src" and not path):
        yield _missing(root, path, at)
    elif PurePosixPath(path).is_absolute() or os.path.normpath(path).split("/")[0] == "..":
        yield _outside(f"`{path}` is outside the project", at)
    elif not is_inside(root, root / path):
        yield _outside(f"`{path}` leads out of the project through a symlink", at)
    elif key == "include":
        if not isdir(root / path):
            yield SOURCES.warning(
                "include-missing",
                at,
                detected=f"no folder `{path}`",
                constraint="an include folder that does not exist has no effect",
                fix=_CORRECT_IT,
            )
    elif isdir(root / path):
        yield from _links_out(root, tree.links_below(path), at)
    elif not isfile(root / path):
        yield _missing(root, path, at)


def _package(tree: SourceTree) -> Iterator[Problem]:
    build, root, package = tree.build, tree.root, tree.package
    folder = build.framework.python_folder
    if folder is None:
        return
    at = build.locate("general", "name")
    if not is_inside(root, root / package):
        yield _outside(f"`{package}` leads out of the project through a symlink", at)
        return
    if not isfile(root / package / "__init__.py"):
        others = [n for n in names_in(root / folder) if isfile(root / folder / n / "__init__.py")]
        yield SOURCES.error(
            "package-missing",
            at,
            detected=f"no `{package}/__init__.py`",
            constraint="the kernel's Python package is named after `general.name`",
            fix=f"Rename `{folder}/{others[0]}`, or change the name." if others else "Create it.",
        )
    if "py" not in build.framework.pyext:
        yield SOURCES.error(
            "package-missing",
            build.locate(build.framework.kind, "pyext"),
            detected="`pyext` leaves out `__init__.py`",
            constraint="the list replaces the default suffixes",
            fix='Add "py" to it.',
        )
    # The build sees only shipped files, so a folder without any does not clash.
    twin = f"{package}/{build.module}"
    suffixes = build.framework.suffixes
    if any(file.endswith(suffixes) for file in tree.through_links(twin)):
        yield SOURCES.error(
            "package-nested",
            at,
            detected=f"`{package}/{build.module}` exists",
            constraint="the built layout reserves that name for older loaders",
            fix="Rename it.",
        )
    yield from _links_out(root, tree.links_below(package, suffixes), at)


def _links_out(root: Path, links: Iterable[str], at: Location) -> Iterator[Problem]:
    for link in links:
        if not is_inside(root, root / link):
            yield _outside(f"`{link}` is a symlink out of the project", at)


def _outside(detected: str, at: Location) -> Problem:
    return SOURCES.error(
        "source-outside",
        at,
        detected=detected,
        constraint="a build sees only the folder of build.toml",
        fix="Copy the files into the project, and name them relative to that folder.",
    )


def _missing(root: Path, path: str, at: Location) -> Problem:
    written = PurePosixPath(path)
    if advice := locale_advice(path):
        fix = advice
    elif islink(root / path):
        fix = "It is a symlink that leads nowhere. Repair it."
    elif "*" in path or "?" in path:
        fix = "List each file: patterns are not expanded."
    elif "\\" in path:
        fix = "Separate folders with `/`."
    else:
        near = nearest(written.name, names_in(root / written.parent))
        fix = did_you_mean(path, [str(written.parent / near)] if near else [], _CORRECT_IT)
    return SOURCES.error(
        "source-missing",
        at,
        detected=f"no file `{path}`",
        constraint="every listed source must exist",
        fix=fix,
    )
