"""Which of a kernel's files a build sees. Paths count from the folder of build.toml."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

from forage_gen.base.worktree import files_below, git_paths, may_be_in_repository
from forage_gen.kernels.model import Build


class SourceTree:
    """The listed sources and the Python folder. Below a folder, what Git ignores is left out."""

    def __init__(self, build: Build, root: Path) -> None:
        self.build = build
        self.root = root
        self.package = f"{build.framework.python_folder}/{build.module}"

    @cached_property
    def _ignored(self) -> set[PurePosixPath]:
        if not may_be_in_repository(self.root):
            return set()
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        found = set(map(PurePosixPath, git_paths(self.root, "ls-files", *options) or ()))
        # Then Git holds none of the kernel, and says nothing about its parts.
        entry = PurePosixPath(self.package, "__init__.py")
        return found if found.isdisjoint((entry, *entry.parents)) else set()

    def is_ignored(self, path: str) -> bool:
        file = PurePosixPath(path)
        return bool(self._ignored) and not self._ignored.isdisjoint((file, *file.parents))

    def below(self, path: str) -> list[str]:
        """The files and links in a folder. Anything else stands for itself."""
        top = self.root / path
        if not os.path.isdir(top) or os.path.islink(top):
            return [os.path.normpath(path)]
        files = (file.relative_to(self.root).as_posix() for file in files_below(top))
        return [file for file in files if not self.is_ignored(file)]

    def through_links(self, path: str, above: tuple[str, ...] = ()) -> Iterator[str]:
        """The files in a folder and in the folders that it links to."""
        real = os.path.realpath(self.root / path)
        if not os.path.isdir(real):
            yield os.path.normpath(path)
        elif real not in above:
            for file in files_below(self.root / path):
                if not self.is_ignored(name := file.relative_to(self.root).as_posix()):
                    yield from self.through_links(name, (*above, real))

    def links_below(self, path: str, suffixes: tuple[str, ...] = ("",)) -> list[str]:
        """The symlinks in a folder: those to folders, and those with one of the suffixes."""
        top = self.root / path
        links = (file for file in files_below(top) if os.path.islink(file))
        wanted = (file for file in links if file.name.endswith(suffixes) or os.path.isdir(file))
        names = (file.relative_to(self.root).as_posix() for file in wanted)
        return [name for name in names if not self.is_ignored(name)]

    def _with_link_targets(self, path: str, seen: set[str]) -> None:
        """Add `path`. Nix copies a symlink as it is, so add the link and what it leads to."""
        parts = Path(os.path.normpath(path)).parts
        for length in range(1, len(parts) + 1):
            link = Path(*parts[:length])
            if (self.root / link).is_symlink():
                seen.add(link.as_posix())
                target = os.path.normpath(
                    link.parent / (self.root / link).readlink() / Path(*parts[length:])
                )
                if target not in seen and (self.root / target).exists():
                    self._with_link_targets(target, seen)
                return
        seen.add(Path(*parts).as_posix())

    @cached_property
    def listed(self) -> tuple[str, ...]:
        """The listed files and folders, and what the symlinks among all sources lead to."""
        framework = self.build.framework
        paths = [*framework.src, *(path for kernel in self.build.kernels for path in kernel.src)]
        links = [link for path in paths for link in self.links_below(path)]
        if folder := framework.python_folder:
            links += [folder] * os.path.islink(self.root / folder)
            links += self.links_below(folder, framework.suffixes)
        seen: set[str] = set()
        for path in (*paths, *links):
            self._with_link_targets(path, seen)
        return tuple(sorted(seen))

    @cached_property
    def files(self) -> tuple[str, ...]:
        """Each file and link that templates/lib/kernel-source.nix copies."""
        framework = self.build.framework
        python = self.below(framework.python_folder) if framework.python_folder else ()
        # _ops.py is what a build outside Nix leaves behind.
        shipped = (
            file
            for file in python
            if file.endswith(framework.suffixes) and os.path.basename(file) != "_ops.py"
        )
        return tuple(sorted({*shipped, *self.expanded(self.listed)}))

    def expanded(self, paths: Iterable[str]) -> list[str]:
        return [file for path in paths for file in self.below(path)]

    @cached_property
    def _file_set(self) -> set[str]:
        return set(self.files)

    def holds(self, path: str) -> bool:
        """Whether the build sees this file, also where the way to it leads through a link."""
        if path in self._file_set:
            return True
        real = os.path.relpath(os.path.realpath(self.root / path), os.path.realpath(self.root))
        return real in self._file_set
