"""Reading a kernel's Python for what would keep it from loading.

A finding is an error where importing the package is sure to meet it, and otherwise a warning.
"""

import ast
import os
import posixpath
import re
import sys
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence

from forage_gen.base.files import MAX_TEXT_BYTES, read_bytes
from forage_gen.base.problems import InputError, Location, Problem
from forage_gen.kernels import facts
from forage_gen.kernels.document import SOURCES, quoted
from forage_gen.kernels.tree import SourceTree

_PLAIN = (ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign, ast.Expr)
_READS = re.compile(r"\b(open|read_text|read_bytes)\(")


def _parse(tree: SourceTree, file: str) -> tuple[bytes, ast.Module | SyntaxError] | None:
    """None for a file that this Python cannot judge."""
    try:
        data = read_bytes(tree.root / file, limit=MAX_TEXT_BYTES)
        with warnings.catch_warnings(action="ignore"):
            return data, ast.parse(data)
    except SyntaxError as failure:
        later = (p for version, p in facts.LATER_SYNTAX.items() if version > sys.version_info[:2])
        return None if any(re.search(p, failure.text or "") for p in later) else (data, failure)
    except (InputError, ValueError, RecursionError, MemoryError):
        return None


def _always_run(module: ast.Module) -> Iterator[ast.AST]:
    """The parts of a module that no condition, handler or function stands over."""
    for statement in module.body:
        if isinstance(statement, ast.With):
            yield from (item.context_expr for item in statement.items)
        elif isinstance(statement, _PLAIN):
            yield statement


def _imported(file: str, module: ast.Module) -> Iterator[str]:
    """The files that its relative imports may name."""
    for node in _always_run(module):
        if isinstance(node, ast.ImportFrom) and node.level:
            folder = posixpath.normpath(file + "/.." * node.level)
            stems = [folder]
            for part in node.module.split(".") if node.module else ():
                stems.append(f"{stems[-1]}/{part}")
            stems += [f"{stems[-1]}/{alias.name}" for alias in node.names]
            yield from (stem + ending for stem in stems for ending in (".py", "/__init__.py"))


def _loaded(entry: str, modules: Mapping[str, ast.Module | SyntaxError]) -> set[str]:
    seen, waiting = set(), [entry]
    while waiting:
        if (file := waiting.pop()) in modules and file not in seen:
            seen.add(file)
            if isinstance(module := modules[file], ast.Module):
                waiting += _imported(file, module)
    return seen


def _absolute_imports(
    tree: SourceTree, file: str, module: ast.Module, certain: Collection[ast.AST]
) -> Iterator[Problem]:
    own = tree.build.module
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names = [node.module or ""]
        else:
            continue
        if name := next((name for name in names if name.partition(".")[0] == own), None):
            dots = "." * file.removeprefix(tree.package).count("/")
            yield (SOURCES.error if node in certain else SOURCES.warning)(
                "python-absolute-import",
                Location(str(tree.root / file), node.lineno, node.col_offset + 1),
                detected=f"the kernel imports `{name}`, which is itself",
                constraint="the loader imports a kernel under another name",
                fix=f"Write `from {dots}{name.partition('.')[2]} import ...`.",
            )


def _unshipped_data(
    tree: SourceTree, file: str, module: ast.Module, certain: Sequence[ast.AST], data: Sequence[str]
) -> Iterator[Problem]:
    texts = (n for n in ast.walk(module) if isinstance(n, ast.Constant))
    for node, text in ((node, node.value) for node in texts if isinstance(node.value, str)):
        # The whole name, or the end of a pattern or of a name that is put together.
        name = text.rpartition("/")[2]
        named = [path for path in data if os.path.basename(path) == name]
        ending = name.rpartition("*")[2]
        alike = [path for path in data if ending and os.path.splitext(path)[1] == ending]
        if not (named or alike):
            continue
        path = (named or alike)[0]
        lines = (ast.unparse(part) for part in certain if node in ast.walk(part))
        fatal = named and any("__file__" in line and _READS.search(line) for line in lines)
        pyext = [*tree.build.framework.pyext, path.rpartition(".")[2]]
        yield (SOURCES.error if fatal else SOURCES.warning)(
            "data-unlisted",
            Location(str(tree.root / file), node.lineno, node.col_offset + 1),
            detected=f"`{path}` is {'read' if fatal else 'named'} here, but is not shipped",
            constraint="a build takes only the package's files with a suffix in `pyext`",
            fix=f"Write `pyext = [{', '.join(map(quoted, pyext))}]` in build.toml.",
        )


def check_python(tree: SourceTree) -> Iterator[Problem]:
    build = tree.build
    files = [f for f in tree.through_links(tree.package) if os.path.isfile(tree.root / f)]
    suffixes = (*build.framework.suffixes, ".pyc")
    data = [file for file in files if os.path.splitext(file)[1] and not file.endswith(suffixes)]
    own = (file for file in files if file.endswith(".py") and file != f"{tree.package}/_ops.py")
    parsed = {file: found for file in own if (found := _parse(tree, file))}
    loaded = _loaded(f"{tree.package}/__init__.py", {f: found[1] for f, found in parsed.items()})
    # A kernel may wrap the package that it is named after.
    wraps = any(build.name in build.python_depends_for(backend) for backend in build.backends)
    itself = re.compile(rb"(?:from|import|,)\s+%b\b" % re.escape(build.module.encode()))
    endings = {os.fsencode(os.path.splitext(file)[1]) for file in data}
    for file, (source, module) in parsed.items():
        if isinstance(module, SyntaxError):
            yield (SOURCES.error if file in loaded else SOURCES.warning)(
                "python-syntax",
                Location(str(tree.root / file), module.lineno or 1, max(module.offset or 1, 1)),
                detected=module.msg,
                constraint="Python cannot import this file",
                fix="Correct it.",
            )
            continue
        certain = list(_always_run(module)) if file in loaded else []
        if not wraps and itself.search(source):
            yield from _absolute_imports(tree, file, module, certain)
        if any(ending in source for ending in endings):
            yield from _unshipped_data(tree, file, module, certain, data)
