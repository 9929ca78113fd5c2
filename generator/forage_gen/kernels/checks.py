"""The checks of a build.toml that parses. Whatever upstream still builds is a warning."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from forage_gen.base.problems import Problem
from forage_gen.base.suggestions import did_you_mean, look_alike
from forage_gen.compat.capability import Capability
from forage_gen.kernels import facts
from forage_gen.kernels.document import CHECKS, dotted, in_file_order
from forage_gen.kernels.formats import strict_name_fix
from forage_gen.kernels.model import Build, CudaTarget, Format, minor, version_parts
from forage_gen.kernels.outline import KeyPath
from forage_gen.kernels.sources import check_sources

_BOUND_KEYS = ("minver", "maxver")


def check_build(
    build: Build, root: Path | None, known_capabilities: Collection[Capability]
) -> list[Problem]:
    """Every finding about `build`, in file order. With `root`, its source tree is checked too."""
    problems = [problem for rule in _RULES for problem in rule(build)]
    problems += _capabilities(build, known_capabilities)
    if root is not None:
        problems += check_sources(build, root)
    own = [problem for problem in problems if problem.file == build.document.file]
    return list(dict.fromkeys([*in_file_order(own), *problems]))


def odd_versions(build: Build) -> Iterator[tuple[KeyPath, str]]:
    """The versions not written as X.Y, each with its path in the newest format."""
    paths: list[KeyPath] = [
        *((*table, key) for table in (("general", "cuda"), ("torch",)) for key in _BOUND_KEYS),
        *(("kernel", kernel.id, "cuda-minver") for kernel in build.kernels),
        ("torch", "stable-abi"),
        *(("torch", "stable-abi", backend) for backend in build.framework.stable_abi),
    ]
    for path in paths:
        text = build.document.get(*build.written_path(*path))
        if isinstance(text, str) and len(version_parts(text)) != 2:
            yield path, text


def renamed_depends(build: Build) -> Iterator[tuple[KeyPath, str, str]]:
    """The path, old name and new name of each dependency that upstream has renamed."""
    for kernel in build.kernels:
        for index, name in enumerate(kernel.depends):
            if new := facts.RENAMED_DEPENDS.get(name):
                yield ("kernel", kernel.id, "depends", index), name, new


def _backends(build: Build) -> Iterator[Problem]:
    if not build.backends:
        yield no_backend(build)
    listed = build.document.get("general", "backends") or []
    for index, backend in enumerate(listed):
        if listed.index(backend) < index:
            yield CHECKS.warning(
                "backend-repeated",
                build.locate("general", "backends", index),
                detected=f"`{backend}` is listed again",
                constraint="each backend is built once",
                fix="Remove the repeat.",
            )
    for kernel in build.kernels:
        if kernel.backend not in build.backends:
            yield CHECKS.warning(
                "backend-unlisted",
                build.locate("kernel", kernel.id),
                detected=f"kernel `{kernel.id}` is for {kernel.backend}, which is not listed",
                constraint="only the backends in `general.backends` are built",
                fix=f'Add "{kernel.backend}" to `general.backends`, or remove the kernel.',
            )


def no_backend(build: Build) -> Problem:
    key = dotted(build.written_path("general", "backends"))
    return CHECKS.error(
        "no-backend",
        build.locate("general", "backends"),
        detected="the file has no backend",
        constraint="nothing can be built without one",
        fix='List one, as in `backends = ["cuda"]`.'
        if build.format.number >= Format.V3.number
        else f"Add a [kernel.*] table, or set `{key} = true` for a pure Python kernel.",
    )


def _bounds(build: Build) -> Iterator[Problem]:
    for name, table, bounds, fatal in (
        ("CUDA", ("general", "cuda"), build.cuda, build.backends == ("cuda",)),
        ("torch", ("torch",), build.torch, True),
    ):
        if bounds.minver and bounds.maxver and bounds.minver > bounds.maxver:
            yield (CHECKS.error if fatal else CHECKS.warning)(
                "bounds-empty",
                build.locate(*table, "minver"),
                detected=f"{name} minver {bounds.minver} is above maxver {bounds.maxver}",
                constraint=f"no {name} version fits, so no variant that needs one is built",
                fix="Swap the two, or remove one.",
            )
    for kernel in build.kernels:
        if kernel.cuda_minver and build.cuda.maxver and kernel.cuda_minver > build.cuda.maxver:
            yield CHECKS.warning(
                "bounds-empty",
                build.locate("kernel", kernel.id, "cuda-minver"),
                detected=f"kernel `{kernel.id}` needs CUDA {kernel.cuda_minver}, "
                f"above maxver {build.cuda.maxver}",
                constraint="its sources are left out of every variant",
                fix="Raise the CUDA maxver, or lower this `cuda-minver`.",
            )
    for path, text in odd_versions(build):
        excludes = path[-1] == "maxver" and "." not in text
        yield CHECKS.warning(
            "version-form",
            build.locate(*path),
            detected=f'`{dotted(build.written_path(*path))}` is "{text}"',
            constraint="today's upstream parser takes only X.Y"
            + (f", and its Nix builder counts {minor(text)} as above it" if excludes else ""),
            fix=f'Write "{minor(text)}", which is how forage-gen reads it.',
        )


def _framework(build: Build) -> Iterator[Problem]:
    kind = build.framework.kind
    compiled = [kernel for kernel in build.kernels if kernel.backend in build.backends]
    if compiled and kind not in ("torch", "tvm-ffi"):
        table = "no framework table" if kind == "none" else f"[{kind}]"
        # Upstream still builds the other backends, and an old universal file ignores kernels.
        fatal = kind == "none" and all(map(build.kernels_for, build.backends))
        yield (CHECKS.error if fatal else CHECKS.warning)(
            "framework-mismatch",
            build.locate("kernel", compiled[0].id),
            detected=f"kernel `{compiled[0].id}` is compiled, but the file has {table}",
            constraint="compiled code needs the binding sources of [torch] or [tvm-ffi]",
            fix="Use a [torch] table that lists them, or remove the kernel tables.",
        )
    if kind == "torch" and not build.kernels and build.format.number >= Format.V4.number:
        yield CHECKS.warning(
            "framework-mismatch",
            build.locate("torch"),
            detected="[torch] without any kernel table",
            constraint="from v4 on, upstream expects compiled code with [torch]",
            fix="Use [torch-noarch] for a pure Python kernel.",
        )
    if kind == "mlx-noarch" and (others := sorted({*build.backends} - {*facts.MLX_BACKENDS})):
        yield CHECKS.error(
            "framework-mismatch",
            build.locate("general", "backends"),
            detected=f"[mlx-noarch] with {', '.join(others)}",
            constraint=f"MLX runs only on {', '.join(facts.MLX_BACKENDS)}",
            fix="Remove the other backends.",
        )


def _rust(build: Build) -> Iterator[Problem]:
    for kernel in build.kernels:
        if kernel.cargo_manifest is not None and build.framework.kind != "tvm-ffi":
            yield CHECKS.error(
                "framework-mismatch",
                build.locate("kernel", kernel.id, "language"),
                detected=f"kernel `{kernel.id}` is {kernel.language}",
                constraint="Rust kernels need [tvm-ffi]",
                fix=f"Replace [{build.framework.kind}] with [tvm-ffi].",
            )
        if kernel.tileiras_minver and kernel.tileiras_minver < facts.TILEIRAS_MINVER:
            yield CHECKS.error(
                "tileiras-too-old",
                build.locate("kernel", kernel.id, "tileiras-minver"),
                detected=f"`tileiras-minver` is {kernel.tileiras_minver}",
                constraint=f"cuTile came with CUDA {facts.TILEIRAS_MINVER}",
                fix=f'Write "{facts.TILEIRAS_MINVER}" or later.',
            )


def _python_depends(build: Build) -> Iterator[Problem]:
    for backend in (None, *facts.BACKENDS):
        path = ("general", backend, "python-depends") if backend else ("general", "python-depends")
        allowed = (
            facts.BACKEND_PYTHON_DEPENDS.get(backend, ())
            if backend
            else facts.GENERAL_PYTHON_DEPENDS
        )
        for index, name in enumerate(build.document.get(*path) or ()):
            if name in allowed:
                continue
            owner = facts.PYTHON_DEPEND_OWNER.get(name)
            if owner and build.format is Format.V2:
                fix = f"Run `forage-gen migrate`, which moves it to [general.{owner}]."
            elif owner or name in facts.GENERAL_PYTHON_DEPENDS:
                fix = f"Move it to [{f'general.{owner}' if owner else 'general'}]."
            else:
                fix = did_you_mean(name, allowed, "Remove it, and have users install it.")
            fatal = bool(allowed) and (backend in build.backends if backend else not owner)
            yield (CHECKS.error if fatal else CHECKS.warning)(
                "python-depends",
                build.locate(*path, index),
                detected=f"`{name}` in `{dotted(path)}`",
                constraint=f"upstream's builder and loader allow only {', '.join(allowed)} there"
                if allowed
                else f"no allow-list is known for {backend}, so the loader may refuse it",
                fix=fix,
            )


def _retired_spellings(build: Build) -> Iterator[Problem]:
    if not facts.STRICT_NAME.fullmatch(build.name):
        yield CHECKS.warning(
            "spelling-retired",
            build.locate("general", "name"),
            detected=f"the name `{build.name}`",
            constraint="today's upstream tools take lower-case letters, digits and inner dashes",
            fix=strict_name_fix(build.name),
        )
    for path, name, new in renamed_depends(build):
        yield CHECKS.warning(
            "spelling-retired",
            build.locate(*path),
            detected=f"the dependency `{name}`",
            constraint=f"today's upstream tools call it `{new}`",
            fix="`forage-gen migrate --to 4` or later renames it.",
        )


def _look_alikes(build: Build) -> Iterator[Problem]:
    for path, _, source in build.document.strings():
        if advice := look_alike(source, quotes=str(path[-2]).endswith("-flags")):
            yield CHECKS.warning(
                "text-look-alike",
                build.locate(*path),
                detected=f"{source} in `{dotted(path)}`",
                constraint="it holds a character that only looks like ASCII",
                fix=f'{advice} If it is meant, write it as an escape, such as "\\u00a0".',
            )


def _capabilities(build: Build, known: Collection[Capability]) -> Iterator[Problem]:
    lists: list[tuple[KeyPath, tuple[str, ...] | None]] = [
        ((build.framework.kind, "cuda_capabilities"), build.framework.cuda_capabilities),
        *((("kernel", k.id, "cuda-capabilities"), k.cuda_capabilities) for k in build.kernels),
    ]
    for path, entries in lists:
        for index, text in enumerate(entries or ()):
            target = CudaTarget.parse(text)
            if target is None or target.capability not in known:
                yield CHECKS.warning(
                    "capability-unknown",
                    build.locate(*path, index),
                    detected=f'the capability "{text}"',
                    constraint="no known GPU has it"
                    if target
                    else "entries are written like 8.0, 9.0a or 12.0+PTX",
                    fix=_capability_fix(text, known),
                )


def _capability_fix(text: str, known: Collection[Capability]) -> str:
    bare, marks = re.subn(r"\s*\+\s*ptx$", "", text.strip(), flags=re.IGNORECASE)
    with suppress(ValueError):
        meant = Capability.parse(bare)
        for candidate in (meant, meant.plain):
            if candidate in known:
                return f'Write "{candidate.dotted}{"+PTX" * marks}".'
    return "Remove it. The list holds compute capabilities of GPUs, not CUDA versions."


_RULES = (_backends, _bounds, _framework, _rust, _python_depends, _retired_spellings, _look_alikes)
