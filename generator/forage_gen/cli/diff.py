"""`forage-gen diff`, for a terminal, a pull request or a program."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Annotated

import typer

from forage_gen.cli.options import DEFAULT_MATRIX, AsJson, Matrix, UpgradeRecipe
from forage_gen.cli.output import paragraph, report, reporting, say, say_json, verdict_json
from forage_gen.cli.summary import counted, describe_cost
from forage_gen.project.diff.compare import Affected, Diff, compare
from forage_gen.project.diff.snapshots import Reason
from forage_gen.project.lock import load_plan

# GitHub takes 65,536 characters in a comment, and there are five sections.
_SECTION_CHARACTERS = 12_000
_OPEN_UP_TO = 15
_KINDS = ("added", "removed", "renamed", "rebuilt", "unchanged")
_UNCERTAIN = (
    "Only Nix can tell whether a change marked (?) reaches the derivation; "
    "it is counted as if it did."
)


# Names, under the heading that they have in common.
_Groups = Mapping[tuple[Reason, ...], list[str]]


def _machine_changes(machine: Affected, renames: Mapping[str, str]) -> Iterator[Reason]:
    before = [renames.get(name, name) for name in machine.before or ()]
    for name in machine.after:
        if name in machine.builds:
            yield Reason("needs a rebuild of" if name in before else "gets a new build", name)
        elif name in before and name not in (machine.before or ()):
            yield Reason("its build is renamed to", name)
        elif name not in before:
            yield Reason("gets an existing build", name)
    yield from (Reason("no longer gets", name) for name in before if name not in machine.after)


def _size(groups: _Groups) -> int:
    return sum(map(len, groups.values()))


def _sections(found: Diff) -> dict[str, _Groups]:
    rebuilt, machines = defaultdict(list), defaultdict(list)
    for change in found.rebuilt:
        name = change.package.name
        rebuilt[change.reasons].append(name if change.was == name else f"{change.was} -> {name}")
    renames = {change.was: change.package.name for change in (*found.renamed, *found.rebuilt)}
    for machine in found.machines:
        machines[tuple(_machine_changes(machine, renames))].append(machine.name)
    sections: dict[str, _Groups] = {
        "Added": {(): [package.name for package in found.added]},
        "Removed": {(): [package.name for package in found.removed]},
        "Renamed": {(): [f"{c.was} -> {c.package.name}" for c in found.renamed]},
        "Rebuilt": rebuilt,
        "Fleet machines affected": machines,
    }
    return {f"{title} ({n})": groups for title, groups in sections.items() if (n := _size(groups))}


def _counts(found: Diff) -> str:
    counts = ", ".join(f"{n} {kind}" for kind in _KINDS if (n := len(getattr(found, kind))))
    return counts or "no variants"


def _closing(found: Diff) -> Iterator[str]:
    cost, others = found.cost, len(found.to_build) - found.torch_builds
    if found.torch_builds:
        yield describe_cost(cost, counted(found.torch_builds, "torch build"))
    if others:
        yield f"Not estimated: {counted(others, 'other build')}."
    if not found.to_build:
        yield "Nothing needs building."
    if any(not reason.certain for change in found.rebuilt for reason in change.reasons):
        yield _UNCERTAIN


def _one_line(text: str) -> str:
    return text.replace("\n", "\\n")


def _mark(reason: Reason) -> str:
    return "" if reason.certain else " (?)"


def as_text(found: Diff) -> Iterator[str]:
    sections = _sections(found)
    for title, groups in sections.items():
        yield f"{title}:"
        for heading, items in groups.items():
            for reason in heading:
                yield paragraph(f"  {_one_line(str(reason))}{_mark(reason)}", "      ")
            for item in items:
                indent = "    " if heading else "  "
                yield paragraph(indent + _one_line(item), indent + "  ")
        yield ""
    yield paragraph(f"Against {found.baseline.file}: {_counts(found)}.")
    yield from map(paragraph, _closing(found))
    if not sections and not found.baseline.ref:
        yield "After a render, `--against HEAD` shows what it changed."


def _code(text: str) -> str:
    """A code span, in which GitHub sees no markup, link or mention."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    space = " " if len(fence) > 1 else ""
    return f"{fence}{space}{_one_line(text)}{space}{fence}"


def _bullets(groups: _Groups) -> Iterator[str]:
    left, room = _size(groups), _SECTION_CHARACTERS
    for heading, items in groups.items():
        # A variable's name stands in `what`, and its underscores must not become emphasis.
        parts = [
            r.what.replace("_", "\\_") + (r.detail and f": {_code(r.detail)}") + _mark(r)
            for r in heading
        ]
        before = f"- {'; '.join(parts)}\n" if parts else ""
        for item in items:
            line = f"{before}{'  ' if parts else ''}- {_code(item)}"
            room -= len(line) + 1
            if room < 0:
                yield f"- and {left} more, which `forage-gen diff` lists"
                return
            yield line
            before, left = "", left - 1


def as_markdown(found: Diff) -> Iterator[str]:
    yield f"### Builds: {_counts(found)}\n"
    yield " ".join([f"Against {_code(found.baseline.file)}.", *_closing(found)])
    for problem in found.problems:
        yield f"\n> {_code(problem.detected)}: {problem.constraint}."
    for title, groups in _sections(found).items():
        short = _size(groups) <= _OPEN_UP_TO
        yield f"\n<details{' open' if short else ''}><summary>{title}</summary>\n"
        yield from _bullets(groups)
        yield "\n</details>"


def _document(found: Diff) -> dict[str, object]:
    return {
        "against": found.baseline.commit,
        "added": [package.record for package in found.added],
        "removed": [package.record for package in found.removed],
        "renamed": [change.package.record | {"was": change.was} for change in found.renamed],
        "rebuilt": [
            change.package.record
            | {
                "was": change.was,
                "reasons": [str(reason) for reason in change.reasons],
                "certain": change.certain,
            }
            for change in found.rebuilt
        ],
        "unchanged": [package.name for package in found.unchanged],
        "machines": [machine._asdict() for machine in found.machines],
        "estimate": {
            "torch_builds": found.torch_builds,
            **found.cost._asdict(),
        },
    }


def diff(
    matrix: Matrix = DEFAULT_MATRIX,
    against: Annotated[
        str | None,
        typer.Option(metavar="GIT-REF", help="Compare with the lock in that commit."),
    ] = None,
    as_json: AsJson = False,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print a comment for a pull request.")
    ] = False,
    upgrade_recipe: UpgradeRecipe = False,
) -> None:
    """Show what a change adds, removes and rebuilds, and what it costs."""
    if as_json and markdown:
        raise typer.BadParameter("choose it or --json", param_hint="--markdown")
    with reporting(as_json, against=None, **dict.fromkeys(_KINDS, ()), machines=[], estimate=None):
        plan = load_plan(matrix, upgrade_recipe=upgrade_recipe)
        found = compare(plan, against)
    problems = (*plan.warnings, *found.problems)
    if as_json:
        say_json(_document(found) | verdict_json(problems))
        return
    report(problems)
    say("\n".join(as_markdown(found) if markdown else as_text(found)))
