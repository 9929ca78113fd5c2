"""The variants that come from Hugging Face's builder."""

import re
import shlex
from collections.abc import Iterator

from forage_gen.base.problems import Problem
from forage_gen.catalog.kernel_builds import Builder, BuilderRow
from forage_gen.compat.facts import BuilderPin
from forage_gen.kernels.model import Build, Format
from forage_gen.plan.kernels.model import (
    Context,
    KernelProject,
    KernelResult,
    KernelVariant,
    LeftOut,
    Slot,
    Upstream,
    compiled_folder,
    kernel_warning,
    noarch_folder,
)
from forage_gen.plan.kernels.obstacles import obstacle

NO_BUILDER = "kernel-no-builder"


def _formats(builder: Builder, build: Build) -> tuple[int, ...]:
    """The formats in which this builder reads all that the file says."""
    return builder.formats if builder.later_additions or not build.later_additions else ()


def _newest(context: Context) -> Builder:
    return max(context.facts.builders.values(), key=lambda builder: max(builder.formats))


def _no_builder(project: KernelProject, context: Context) -> Problem:
    build = project.build
    newer = [
        (number, builder)
        for builder in context.facts.builders.values()
        for number in _formats(builder, build)
        if number > build.format.number
    ]
    detected = f"{build.format.label} build.toml"
    if build.format.number == Format.V3.number and build.later_additions:
        detected += f" with {', '.join(build.later_additions)}"
    if newer:
        number, builder = min(newer, key=lambda pair: pair[0])
        command = ["forage-gen", "migrate", "--to", str(number), str(project.folder)]
        if number >= Format.V4.number and build.license is None:
            command += ["--license", "SPDX-ID"]
        fix = (
            f"Run `{shlex.join(command)}`; {builder.pin.repo} at {builder.pin.rev[:7]} reads that."
        )
    else:
        latest = _newest(context).pin
        fix = (
            f"Give this kernel an `upstream` with a revision of {latest.repo} after "
            f"{latest.rev[:7]} that reads {build.format.label}."
        )
    return kernel_warning(
        NO_BUILDER,
        detected=f"this {detected}",
        constraint="none of the pinned upstream builders reads it",
        fix=fix,
    ).at(project.entry.location)


def _folder(build: Build, row: BuilderRow) -> str | None:
    where = (row.backend, row.toolkit, row.system)
    if build.framework.kind == "tvm-ffi":
        return compiled_folder("tvm-ffi", row.tvm_ffi, *where) if row.tvm_ffi else None
    if not build.kernels_for(row.backend):
        return noarch_folder(row.backend)
    if stable := build.framework.stable_abi.get(row.backend):
        return compiled_folder("torch-stable-abi", stable, *where)
    return compiled_folder("torch", row.torch, *where)


def _obstacle(slot: Slot, context: Context) -> Problem | None:
    build = slot.project.build
    bound = ("general", "cuda", "maxver")
    written = build.document.get(*build.written_path(*bound))
    if slot.cuda and slot.cuda == build.cuda.maxver and "." not in str(written):
        return kernel_warning(
            "kernel-out-of-bounds",
            detected=f"CUDA {slot.cuda}",
            constraint=f'upstream counts that as above `maxver = "{written}"`',
            fix=f'Write "{slot.cuda}".',
        ).at(build.locate(*bound))
    return obstacle(slot, build.kernels_for(slot.backend), context.facts)


def _from_rows(
    project: KernelProject, backend: str, builder: Builder, pin: BuilderPin, context: Context
) -> Iterator[KernelResult]:
    by_folder: dict[str, list[Slot]] = {}
    for row in builder.rows:
        if row.backend == backend and (folder := _folder(project.build, row)):
            cuda = row.toolkit if backend == "cuda" else None
            slot = Slot(project, backend, folder, row.system, row.torch, cuda)
            by_folder.setdefault(folder, []).append(slot)
    # Several rows share the folder of a noarch, stable-ABI or tvm-ffi variant.
    for folder, slots in by_folder.items():
        allowed = [slot for slot in slots if not _obstacle(slot, context)]
        slot = (allowed or slots)[-1]
        if problem := _obstacle(slot, context):
            yield LeftOut(slot, problem)
            continue
        if folder == noarch_folder(backend):
            slot = Slot(project, backend, folder)
        systems = tuple(sorted({other.system for other in allowed if other.system}))
        yield KernelVariant(slot, systems, context.pins[0], Upstream(pin))


def _from_names(
    project: KernelProject, backend: str, pin: BuilderPin, context: Context
) -> Iterator[KernelResult]:
    """The variants that the user names, whose revision may offer more than the catalog knows."""
    for folder in sorted({item.value for item in project.entry.upstream.variants}):
        named = re.search(r"-(cu|cuda|cpu|metal|rocm|xpu)[0-9]*(-|$)", folder)
        if named and {"cu": "cuda"}.get(named[1], named[1]) == backend:
            system = next((s for s in context.facts.systems if folder.endswith(s)), None)
            slot = Slot(project, backend, folder, system)
            systems = (system,) if system else context.facts.systems
            yield KernelVariant(slot, systems, context.pins[0], Upstream(pin))


def upstream_problems(
    project: KernelProject, variants: list[KernelVariant], context: Context
) -> Iterator[Problem]:
    options = project.entry.upstream
    planned = {v.slot.folder for v in variants if isinstance(v.recipe, Upstream)}
    for item in options.variants:
        if item.value not in planned:
            yield kernel_warning(
                "entry-unused",
                detected=f"the variant `{item.value}` is not built",
                constraint="it names none of this kernel's backends that upstream builds",
                fix="Check its spelling, `general.backends` and `builder`.",
            ).at(item.location)
    if planned and not options.arguments and (names := project.flake.arguments):
        yield kernel_warning(
            "kernel-builder-arguments",
            detected=f"the flake.nix of {project.build.name} sets {' and '.join(names)}",
            constraint="forage-gen calls upstream's builder without that flake",
            fix="Put them in a Nix file, named as `arguments` under this kernel's `upstream`.",
        ).at(project.entry.location)


def upstream_variants(
    project: KernelProject, backend: str, context: Context
) -> Iterator[KernelResult]:
    build, options = project.build, project.entry.upstream
    builders = context.facts.builders
    reader = next((b for b in builders.values() if build.format.number in _formats(b, build)), None)
    if pin := options.pin:
        reader = builders.get(pin.repo) or reader or _newest(context)
    elif reader:
        locked = context.locked_builders.get(build.name)
        pin = locked if locked and locked.repo == reader.pin.repo else reader.pin
    else:
        yield LeftOut(Slot(project, backend), _no_builder(project, context))
        return
    if options.variants:
        yield from _from_names(project, backend, pin, context)
    else:
        yield from _from_rows(project, backend, reader, pin, context)
