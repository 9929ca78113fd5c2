"""Following the `#include` lines of a kernel's sources, without a preprocessor."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from forage_gen.base.files import is_inside, read_text
from forage_gen.base.problems import InputError, Location, Problem
from forage_gen.kernels import facts
from forage_gen.kernels.document import SOURCES
from forage_gen.kernels.model import Binding, Kernel, is_compiled
from forage_gen.kernels.tree import SourceTree

_NO_CODE = re.compile(
    r'R"(\w{0,16})\(.*?(?:\)\1"|\Z)|/\*.*?(?:\*/|\Z)|//[^\n]*|(?P<kept>"(?:[^"\\\n]|\\.)*+")',
    re.DOTALL,
)
_DIRECTIVE = re.compile(
    r"^[ \t]*#[ \t]*(?:(?P<guard>ifndef[ \t]+(\w+)\s+#[ \t]*define[ \t]+\2\b)|(?P<opens>if)"
    r'|(?P<closes>endif)|include[ \t]*(?P<mark>["<])(?P<name>[^">\n\0]+))',
    re.MULTILINE,
)


class IncludeLine(NamedTuple):
    """An `#include` line. It is `certain` if no `#if` stands over it, or over the way to it."""

    name: str
    quoted: bool
    file: str
    line: int
    certain: bool


def _includes(root: Path, file: str) -> Iterator[IncludeLine]:
    try:
        text = read_text(root / file, lenient=True)
    except InputError:
        return
    text = _NO_CODE.sub(lambda match: match["kept"] or "\n" * match[0].count("\n"), text)
    conditions: list[bool] = []
    line, at = 1, 0
    for match in _DIRECTIVE.finditer(text):
        line, at = line + text.count("\n", at, match.start()), match.start()
        if match["name"]:
            yield IncludeLine(match["name"], match["mark"] == '"', file, line, not any(conditions))
        elif match["closes"]:
            del conditions[-1:]
        else:
            conditions.append(not match["guard"])


class IncludeGraph:
    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree
        self._lines: dict[str, list[IncludeLine]] = {}

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        """The include folders of each source, which has those of all tables that list it."""
        build = self._tree.build
        owners: list[Binding | Kernel] = [build.framework, *build.kernels]
        folders: dict[str, list[str]] = {}
        for owner in owners:
            for source in self.sources(owner):
                folders.setdefault(source, [*facts.INCLUDE_FOLDERS]).extend(owner.include)
        return folders

    def sources(self, owner: Binding | Kernel) -> list[str]:
        return list(filter(is_compiled, self._tree.expanded(owner.src)))

    def outside(self, sources: Sequence[str]) -> Iterator[tuple[IncludeLine, list[str]]]:
        """What these sources include that is no file of the build, and where it is looked for."""
        waiting = [(source, tuple(self._folders[source]), True) for source in sources]
        seen = set(waiting)
        while waiting:
            file, folders, certain = waiting.pop()
            if file not in self._lines:
                self._lines[file] = list(_includes(self._tree.root, file))
            for include in self._lines[file]:
                include = include._replace(certain=certain and include.certain)
                searched = [os.path.dirname(file)] * include.quoted + list(folders)
                places = [os.path.normpath(os.path.join(top, include.name)) for top in searched]
                found = next(filter(self._tree.holds, filter(self.exists, places)), None)
                if found is None:
                    yield include, places
                elif (step := (found, folders, include.certain)) not in seen:
                    seen.add(step)
                    waiting.append(step)

    def exists(self, path: str) -> bool:
        return os.path.isfile(os.path.join(self._tree.root, path))

    def uses_torch(self, sources: Sequence[str]) -> bool:
        """Whether they include torch's C++ headers, other than those of its stable ABI."""
        names = (include.name for include, _ in self.outside(sources) if include.certain)
        return any(
            name.startswith(facts.TORCH_HEADERS) and not name.startswith(facts.STABLE_HEADERS)
            for name in names
        )


def check_includes(tree: SourceTree, backends: Collection[str]) -> Iterator[Problem]:
    """Find the headers that are on disk, but that no table lists."""
    build, graph = tree.build, IncludeGraph(tree)
    kernels = [kernel for kernel in build.kernels if kernel.backend in backends]
    owners: list[Binding | Kernel] = [build.framework, *kernels] if kernels else []
    # A dependency such as CUTLASS may supply a header that the kernel also has a copy of.
    supplied = any(name != "torch" for kernel in kernels for name in kernel.depends)
    unlisted: dict[str, tuple[bool, IncludeLine]] = {}
    for include, places in graph.outside([s for owner in owners for s in graph.sources(owner)]):
        on_disk = (p for p in places if graph.exists(p) and is_inside(tree.root, tree.root / p))
        header = next(on_disk, None)
        if header and os.path.basename(header) != os.path.basename(facts.REGISTRATION_HEADER):
            fatal = include.certain and include.quoted and (header == places[0] or not supplied)
            if fatal or header not in unlisted:
                unlisted[header] = fatal, include
    for header, (fatal, include) in sorted(unlisted.items()):
        yield (SOURCES.error if fatal else SOURCES.warning)(
            "header-unlisted",
            Location(str(tree.root / include.file), include.line, 1),
            detected=f"`{header}` is included, but no `src` lists it",
            constraint="a build sees only the listed files"
            + ("" if fatal else ", so it fails if it needs this one"),
            fix=f'Add "{header}" to a `src` in build.toml.',
        )
