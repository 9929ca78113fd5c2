"""Planning the upgrade of one build.toml, and writing it once it is shown to be faithful."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from forage_gen.base.atomic import write_atomic
from forage_gen.base.files import MAX_TEXT_BYTES, decode_utf8, encode_like, read_bytes
from forage_gen.base.problems import ForageError, InputError, Location, Problem
from forage_gen.catalog.kernel_builds import OWN_BACKENDS, load_kernel_facts
from forage_gen.kernels import facts, upgrades
from forage_gen.kernels.checks import no_backend, odd_versions
from forage_gen.kernels.document import MIGRATION, in_file_order
from forage_gen.kernels.model import Build, Format, minor, version_parts
from forage_gen.kernels.reader import parse_build

LICENSE_NEEDED = "migrate-license"


@dataclass(frozen=True)
class Migration:
    """A verified upgrade of one file. Nothing is written until `write` is called."""

    path: Path
    old_format: Format
    new_format: Format
    before: bytes
    after: bytes
    notices: tuple[Problem, ...] = ()

    @property
    def due(self) -> bool:
        return self.after != self.before

    def write(self) -> None:
        """Replace the file in one step. Raises ForageError, and leaves it as it was, on failure."""
        if not self.due:
            return
        try:
            if self.path.is_file() and self.path.read_bytes() == self.before:
                write_atomic(self.path, self.after)
                return
            reason, fix = "it has changed, or is no regular file", "Run the command again."
        except OSError as failure:
            reason = str(failure.strerror).lower()
            fix = "Make its folder writable, or see the change with --diff."
        problem = MIGRATION.error(
            "migrate-write",
            Location(str(self.path)),
            detected=f"cannot replace the file ({reason})",
            constraint="it is left as it was",
            fix=fix,
        )
        raise ForageError([problem])


def plan_migration(path: Path, to: Format = Format.V3, license: str | None = None) -> Migration:
    """Work out the upgrade of a file to v3 or later. One that is there already stays as it is.

    `license` is used where the target needs one and the file has none. Raises InputError for a
    malformed file, and ForageError for one that cannot be upgraded faithfully.
    """
    if to.number < Format.V3.number:
        raise ValueError(f"cannot migrate to {to.label}; the oldest target is v3")
    before = read_bytes(path, limit=MAX_TEXT_BYTES)
    build = parse_build(decode_utf8(before, str(path)), str(path))
    if build.format.number >= to.number:
        return Migration(path, build.format, build.format, before, before)

    notices = []
    if license is not None and to.number >= Format.V4.number:
        if build.license is None:
            build = replace(build, license=license)
        elif build.license != license:
            notices.append(_license_kept(build, license))
    if refusals := in_file_order(_refusals(build, to)):
        raise ForageError(refusals)
    text, about_edits = upgrades.upgrade(build, to)
    _verify(build, to, text)
    notices = in_file_order([*about_edits, *notices, *_lost_variants(build, to)])
    return Migration(path, build.format, to, before, encode_like(text, before), tuple(notices))


def _license_kept(build: Build, license: str) -> Problem:
    return MIGRATION.warning(
        "migrate-license-kept",
        build.locate("general", "license"),
        detected=f"the licence stays {build.license}, not {license}",
        constraint="--license only fills a gap",
        fix="Edit the file to change its licence.",
    )


def _lost_variants(build: Build, target: Format) -> Iterator[Problem]:
    readable = {n for builder in load_kernel_facts().builders.values() for n in builder.formats}
    own = OWN_BACKENDS if build.framework.kind == "torch" else ()
    compiled = (
        b for b in build.backends if build.kernels_for(b) or build.framework.kind == "tvm-ffi"
    )
    if target.number not in readable and (lost := [b for b in compiled if b not in own]):
        yield MIGRATION.warning(
            "migrate-loses-variants",
            build.locate("general", "backends"),
            detected=f"as {target.label}, {build.name} gets no {', '.join(lost)} variants",
            constraint="only upstream's builder compiles those, and no pinned one reads that",
            fix=f"Use `--to {max(readable)}` to have them, or give the kernel an `upstream` with a "
            "later revision in the matrix.",
        )


def _meaning(build: Build, target: Format) -> tuple[object, ...]:
    """The model, less what differs only in how `target` spells the same thing."""
    strict = target.number >= Format.V4.number
    renamed = facts.RENAMED_DEPENDS
    kernels = {
        kernel.id: replace(kernel, depends=tuple(renamed.get(d, d) for d in kernel.depends))
        for kernel in build.kernels
    }
    rest = replace(
        build,
        format=target,
        name=build.module,
        version=facts.DEFAULT_VERSION if strict and build.version is None else build.version,
        framework=replace(build.framework, kind=upgrades.framework_in(build, target)),
        kernels=(),
    )
    return rest, kernels


def _comments(build: Build) -> Counter[str]:
    outline = build.document.outline
    return Counter(outline.text[comment] for comment in outline.comments)


def _verify(old: Build, target: Format, text: str) -> None:
    try:
        new = parse_build(text, old.document.file)
    except InputError as failure:
        flaw = f"would not parse ({failure.problems[0].detected})"
    else:
        if new.format is not target or _meaning(new, target) != _meaning(old, target):
            flaw = "would mean something else"
        elif _comments(new) != _comments(old):
            flaw = "would not keep the comments"
        else:
            return
    problem = MIGRATION.error(
        "migrate-unfaithful",
        Location(old.document.file),
        detected=f"the upgraded file {flaw}",
        constraint="an upgrade must keep the meaning and the comments",
        fix="This is a bug in forage-gen. Please report it, with the file.",
    )
    raise ForageError([problem])


def _refusals(build: Build, target: Format) -> Iterator[Problem]:
    if not build.backends:
        yield no_backend(build)
    if target.number < Format.V4.number:
        return
    if build.license is None:
        yield MIGRATION.error(
            LICENSE_NEEDED,
            build.locate("general"),
            detected="no `general.license`",
            constraint=f"{target.label} requires one",
            fix="Pass the kernel's licence with --license, as an SPDX identifier.",
        )
    if not facts.STRICT_NAME.fullmatch(build.name.replace("_", "-")):
        yield MIGRATION.error(
            "migrate-name",
            build.locate("general", "name"),
            detected=f"the name `{build.name}`",
            constraint=f"{target.label} takes two or more lower-case letters, digits and inner "
            "dashes, beginning with a letter",
            fix=f"Rename the kernel and its Python package `{build.module}`, then migrate again.",
        )
    for path, text in odd_versions(build):
        if any(version_parts(text)[2:]):
            yield MIGRATION.error(
                "migrate-version",
                build.locate(*path),
                detected=f'the version "{text}"',
                constraint="today's upstream parser takes only X.Y",
                fix=f'Write "{minor(text)}" if that is close enough, then migrate again.',
            )
