"""The edits that take a build.toml from one format to the next.

Each step gets the text as the step before left it, and the model of the file as it was read.
It yields a notice for each edit that the author should look at.
"""

from collections.abc import Iterator

from forage_gen.base.problems import Problem
from forage_gen.kernels import facts
from forage_gen.kernels.checks import odd_versions, renamed_depends
from forage_gen.kernels.document import MIGRATION, dotted, quoted
from forage_gen.kernels.editor import Editor, TomlValue
from forage_gen.kernels.formats import HIPIFY, V1_BACKENDS, rocm_id
from forage_gen.kernels.model import Build, Format, FrameworkKind, minor
from forage_gen.kernels.outline import KeyPath

GENERAL = ("general",)


def framework_in(build: Build, target: Format) -> FrameworkKind:
    """The framework table after the upgrade.

    Until v3, a file without kernel tables is pure Python whatever else it has. From v4 on, that
    takes [torch-noarch], which has no room for sources or torch bounds.
    """
    kind = build.framework.kind
    if not build.format.number < Format.V4.number <= target.number:
        return kind
    settings = {key for key, value in (build.document.get("torch") or {}).items() if value}
    bare_torch = kind == "torch" and not build.kernels and settings <= {"pyext", "universal"}
    return "torch-noarch" if kind == "none" or bare_torch else kind


def _kernel_to_v2(editor: Editor, build: Build, id: str, target: Format) -> Iterator[Problem]:
    tables = build.document.data["kernel"]
    table = tables[id]
    path = ("kernel", id)
    language = table.get("language", "cuda")
    if "language" in table:
        tag = (*path, "language")
        editor.respell({tag: V1_BACKENDS[language]}, keys={tag: "backend"})
    else:
        editor.add(path, "backend", TomlValue(quoted(V1_BACKENDS[language])), first=True)
    if language == HIPIFY:
        twin = ("kernel", rocm_id(id, tables))
        editor.add(twin, "backend", TomlValue(quoted("rocm")), near=path)
        for key in table:
            if key == "rocm-archs":
                editor.move((*path, key), twin, key)
            elif key in ("src", "depends", "include"):
                editor.add(twin, key, editor.copy((*path, key)))
    used = {"cuda-capabilities": language != "metal", "rocm-archs": language == HIPIFY}
    for key in (key for key in table if not used.get(key, True)):
        editor.remove((*path, key))
        yield MIGRATION.warning(
            "migrate-unused-key",
            build.locate(*path, key),
            detected=f"`{dotted((*path, key))}` is dropped",
            constraint=f"it had no effect on this kernel, and {target.label} refuses it there",
            fix="If it was meant to apply, add a kernel table for that backend.",
        )


def _to_v2(editor: Editor, build: Build, target: Format) -> Iterator[Problem]:
    for id, part in editor.apart("kernel", build.document.data.get("kernel", {})):
        yield from _kernel_to_v2(part, build, id, target)
    if editor.has(("torch", "universal")):
        editor.move(("torch", "universal"), GENERAL, "universal")
        if not editor.has(("torch",)):
            editor.add_header(("torch",), GENERAL)


def _to_v3(editor: Editor, build: Build) -> Iterator[Problem]:
    backends = f"[{', '.join(map(quoted, build.backends))}]"
    if editor.has(universal := (*GENERAL, "universal")):
        editor.respell({universal: backends}, keys={universal: "backends"})
    else:
        editor.add(GENERAL, "backends", TomlValue(backends), after="name")
    for key in build.document.data["general"]:
        if key in ("cuda-minver", "cuda-maxver"):
            editor.move((*GENERAL, key), (*GENERAL, "cuda"), key.removeprefix("cuda-"))
    if build.document.get(*build.written_path(*GENERAL, "backends")):
        compiled = [backend for backend in build.backends if build.kernels_for(backend)]
        yield MIGRATION.warning(
            "migrate-universal",
            build.locate("general", "backends"),
            detected=f"`universal = true` becomes the backends {', '.join(build.backends)}",
            constraint="few kernels run on them all"
            + (f", and its kernel tables make {', '.join(compiled)} compiled" if compiled else ""),
            fix="Narrow `general.backends` to those that this kernel supports.",
        )


def _to_v4(editor: Editor, build: Build, target: Format) -> Iterator[Problem]:
    if not editor.has((*GENERAL, "version")):
        editor.add(GENERAL, "version", TomlValue(str(facts.DEFAULT_VERSION)), after="name")
        yield MIGRATION.warning(
            "migrate-default",
            build.locate("general"),
            detected=f"`general.version` is set to {facts.DEFAULT_VERSION}",
            constraint=f"{target.label} requires the version of the kernel's API",
            fix="Change it if the kernel is published under another.",
        )
    if not editor.has((*GENERAL, "license")) and build.license is not None:
        editor.add(GENERAL, "license", TomlValue(quoted(build.license)), after="version")
    if "_" in build.name:
        dashed = build.name.replace("_", "-")
        editor.respell({(*GENERAL, "name"): dashed})
        yield MIGRATION.warning(
            "migrate-renamed",
            build.locate("general", "name"),
            detected=f"the name becomes `{dashed}`",
            constraint=f"{target.label} allows no underscore in it",
            fix=f"Keep the Python package as `{build.module}`, and check `general.hub.repo-id`.",
        )
    editor.respell({path: new for path, _, new in renamed_depends(build)})
    if (kind := framework_in(build, Format.V4)) != build.framework.kind:
        for key in ("src", "include"):
            if editor.has(("torch", key)):
                editor.remove(("torch", key))
        editor.respell({}, keys={("torch",): kind})
        if not editor.has((kind,)):
            editor.add_header((kind,), GENERAL)
    if (kind == "torch-noarch") == bool(build.kernels):
        yield MIGRATION.warning(
            "framework-mismatch",
            build.locate(build.framework.kind),
            detected=f"the file has [{kind}] and {'' if build.kernels else 'no '}kernel tables",
            constraint=f"in {target.label} the framework table tells compiled from pure Python",
            fix="Use [torch] with binding sources for compiled code, and [torch-noarch] otherwise.",
        )


def _to_edition_6(editor: Editor, build: Build) -> None:
    editor.respell({(*GENERAL, "edition"): Format.EDITION_6})
    tags: dict[KeyPath, str] = {("kernel", k.id, "backend"): k.language for k in build.kernels}
    editor.respell(tags, keys=dict.fromkeys(tags, "language"))


def _place_python_depends(editor: Editor, build: Build) -> Iterator[Problem]:
    """Move each general dependency that only one backend allows to that backend's table."""
    key, owners = "python-depends", facts.PYTHON_DEPEND_OWNER
    names = build.document.get(*GENERAL, key) or []
    misplaced = [(index, name, owners[name]) for index, name in enumerate(names) if name in owners]
    for index, name, backend in misplaced:
        yield MIGRATION.warning(
            "migrate-python-depends",
            build.locate("general", "python-depends", index),
            detected=f"`{name}` moves to [general.{backend}]",
            constraint="upstream's builder and loader refuse it in the general list",
            fix=f"Check that the kernel imports it only on {backend}.",
        )
    if len(misplaced) == 1 == len(names):
        table = (*GENERAL, misplaced[0][2])
        if not editor.has((*table, key)):
            editor.move((*GENERAL, key), table, key)
            return
    for index, _, _ in reversed(misplaced):
        editor.remove((*GENERAL, key, index))
    for name, backend in {name: backend for _, name, backend in misplaced}.items():
        table = (*GENERAL, backend)
        if not editor.has((*table, key)):
            editor.add(table, key, TomlValue(f"[{quoted(name)}]"))
        elif name not in (build.document.get(*table, key) or ()):
            editor.append((*table, key), quoted(name))


def upgrade(build: Build, target: Format) -> tuple[str, list[Problem]]:
    """The text of `build` in the format `target`, which must be a later one, and the notices."""
    editor = Editor(build.document.outline)
    reached = [format for format in Format if build.format.number < format.number <= target.number]
    notices: list[Problem] = []
    if Format.V2 in reached:
        notices += _to_v2(editor, build, target)
    if Format.V3 in reached:
        notices += _to_v3(editor, build)
    if Format.V4 in reached:
        notices += _to_v4(editor, build, target)
    if Format.EDITION_5 in reached:
        editor.add(GENERAL, "edition", TomlValue(Format.EDITION_5), after="version")
    if Format.EDITION_6 in reached:
        _to_edition_6(editor, build)
    notices += _place_python_depends(editor, build)
    if target.number >= Format.V4.number:
        editor.respell({path: str(minor(text)) for path, text in odd_versions(build)})
    return editor.text, notices
