"""Fetching the matrix's own sources with Nix, and unpacking and patching them."""

import json
import os
import platform
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from forage_gen.base.nixlang import NixPath, rooted, to_nix
from forage_gen.base.problems import ForageError, Location, Problem, error, warning
from forage_gen.base.yaml_reader import Located
from forage_gen.compat.fact_formats import ANY_HASH
from forage_gen.compat.facts import Pin
from forage_gen.matrix.recipes import Source
from forage_gen.plan.packages import Package, pin_settings
from forage_gen.plan.planner import Plan
from forage_gen.project.nix.batches import Limits, Progress, evaluate_each, unseen
from forage_gen.project.nix.evaluate import about_packages, rendered
from forage_gen.project.nix.run import Run, cause, refuse_if_stranded, run_nix
from forage_gen.project.templates import FOLDER

_MISMATCH = re.compile(r"specified: +(\S+)\s+got: +(sha256-\S+)")
_LOG_LINE = re.compile(r"^\S+> (.*\S)", re.MULTILINE)
# with-patches.nix names the user's patches so.
_PATCH = re.compile(r"applying patch \S+/\w{32}-(?:(\S+)-([0-9]+)\.patch$|\S+)", re.MULTILINE)


def _build(file: Path, *arguments: str) -> Run:
    return run_nix(["build", "--json", "--no-link", "-L", "--file", str(file), *arguments])


def _last_words(run: Run) -> str:
    """What the builder said last, which tells more than that it failed."""
    return "; ".join(_LOG_LINE.findall(run.stderr)[-3:])[:400].rstrip(".") or cause(run)


def fetched_hash(item: Located[Source], pin: Pin, root: Path, nixpkgs_src: Path | None) -> str:
    """The hash of a source's files. What the store has under its hash is not fetched again."""
    source = item.value
    values = {
        "library": NixPath("/", str(FOLDER / "lib").lstrip("/")),
        "pin": rooted(pin_settings(pin), root),
        "nixpkgsSrc": nixpkgs_src and os.path.realpath(nixpkgs_src),
        "name": item.text,
        "source": source._asdict() | {"hash": source.hash or ANY_HASH},
    }
    given = (word for name, value in values.items() for word in ("--arg", name, to_nix(value)))
    run = _build(Path(__file__).with_name("source.nix"), *given)
    if run.status == 0 and source.hash:
        return source.hash
    if (found := _MISMATCH.search(run.stderr)) and found[1] == (source.hash or ANY_HASH):
        return found[2]
    refuse_if_stranded(run)
    problem = error(
        "source-not-fetched",
        item.text,
        detected=f"cannot fetch {source.url}" + f" at {source.rev}" * bool(source.rev),
        constraint=_last_words(run),
        fix="Check `version`, `url` and `rev`. Without a `rev`, the version's tag must exist.",
    )
    raise ForageError([problem.at(item.location)])


def _samples(plan: Plan) -> list[Package]:
    """One torch for each way in which sources are changed, for this machine if there is one."""
    samples: dict[str, Package] = {}
    machine = platform.machine().replace("arm64", "aarch64")
    for torch in sorted(plan.packages, key=lambda p: not p.systems[-1].startswith(machine)):
        changes = [torch.settings.get(key) for key in ("source", "patches", "packages")]
        if torch.kind == "torch" and any(changes):
            # nixpkgs' own patches differ with these.
            context = [torch.settings.get(key) for key in ("pin", "backend", "blas")]
            samples.setdefault(repr([changes, context]), torch)
    return list(samples.values())


def _patch_files(torch: Package, name: str) -> Sequence[str]:
    assert torch.variant
    entry = torch.variant.stack.entries.get(name)
    return torch.variant.settings.patches.get(name) or (entry.patches if entry else ())


def _problems(plan: Plan, torch: Package, name: str, run: Run) -> Iterator[Problem]:
    assert torch.variant
    entry, matrix = torch.variant.stack.entries.get(name), Location(str(plan.spec.file))
    source = entry.source if entry else torch.variant.settings.source if name == "torch" else None
    place = next((item.location for item in plan.spec.sources if item.value == source), matrix)
    if run.status == 0:
        out = Path(json.loads(run.stdout)[0]["outputs"]["out"])
        if skipped := (out / "skipped-patches").read_text("utf-8").split():
            yield warning(
                "source-skips-patches",
                name,
                detected=f"some of nixpkgs' patches do not apply to this {name}",
                constraint=f"the build leaves out {', '.join(skipped)}",
                fix="That release may have them already. If not, add your own under `patches`.",
            ).at(place)
    elif (found := _MISMATCH.search(run.stderr)) and isinstance(source, Source):
        yield error(
            "source-hash-wrong",
            name,
            detected=f"the `hash` of {name} is {found[1]}",
            constraint=f"its files have {found[2]}",
            fix="If you changed the version or expect that, run `forage-gen source hash`.",
        ).at(place)
    else:
        refuse_if_stranded(run)
        owner, number = [("", ""), *_PATCH.findall(run.stderr)][-1]
        files = _patch_files(torch, name)
        is_own = owner == name and int(number) <= len(files) and "patch" in _last_words(run)
        yield error(
            "source-not-patched",
            name,
            detected=f"this patch does not apply to {name}"
            if is_own
            else f"{name} cannot be fetched, unpacked and patched",
            constraint=_last_words(run),
            fix=f"Make it against the source that {torch.name} builds, with paths for `patch -p1`."
            if is_own
            else "Check the source, or use a pin that has that release.",
        ).at(Location(str(plan.spec.root / files[int(number) - 1])) if is_own else place)


def check_sources(
    plan: Plan, nixpkgs_src: Path | None, progress: Progress, limits: Limits
) -> list[Problem]:
    """Unpack and patch each changed source of a plan that evaluates."""
    src = os.path.realpath(nixpkgs_src) if nixpkgs_src else None
    samples, problems = _samples(plan), list[Problem]()
    with rendered(plan) as folder:
        arguments = partial(about_packages, "sourceChecks", folder, src)
        outcomes = evaluate_each(samples, arguments, lambda torch: torch.name, unseen, limits)
        checks: dict[str, tuple[Package, str]] = {}
        for torch, outcome in zip(samples, outcomes, strict=True):
            if outcome.failure:
                problems += _problems(plan, torch, "a source", outcome.failure)
            for name, derivation in (outcome.value or {}).items():
                checks.setdefault(derivation, (torch, name))
        for done, (torch, name) in enumerate(checks.values()):
            progress(done, len(checks), f"Patching {name}")
            options = ["--argstr", "nixpkgsSrc", src] if src else []
            run = _build(folder / torch.file, *options, f'forage.sourceChecks."{name}"')
            problems += _problems(plan, torch, name, run)
    return list({(p.rule, p.detected, p.file, p.line): p for p in problems}.values())
