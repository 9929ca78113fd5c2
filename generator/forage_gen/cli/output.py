"""Printing results, problems and progress, and turning failures into exit statuses."""

import json
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

import typer

from forage_gen.base.problems import ForageError, InputError, Problem, errors, verdict

REFUSED = 1
MALFORMED = 2
# How many problems of one rule are printed. --json has them all.
MOST_OF_A_RULE = 20


def printable(text: str) -> str:
    """Show control characters as escapes, so that a user's text cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def one_line(text: str) -> str:
    """For a comment, which a line break in a user's text would end."""
    return printable(text).replace("\n", "\\n")


def say(text: str) -> None:
    """Print a result, on stdout."""
    sys.stdout.write(printable(text) + "\n")


def note(text: str, indent: str = "") -> None:
    """Print progress or advice, on stderr. An indented command is left whole, for copying."""
    is_command = text.startswith(" ") and not indent
    text = printable(text)
    sys.stderr.write((text if is_command else paragraph(text, indent, sys.stderr)) + "\n")


def say_json(document: object) -> None:
    sys.stdout.write(json.dumps(document, indent=2) + "\n")


def paragraph(text: str, indent: str = "", stream: TextIO | None = None) -> str:
    """Prose wrapped to the terminal, with `indent` before all lines but the first.

    Names and `quoted commands` stay whole, and a pipe gets the text as it is.
    """
    try:
        width = os.get_terminal_size((stream or sys.stdout).fileno()).columns or 80
    except (OSError, ValueError):
        return text
    first, newline, rest = text.partition("\n")
    lines = [""]
    for word in re.findall(r" *(?:`[^`]*`|\S)+", first):
        if lines[-1].strip() and len(lines[-1] + word) > width and not word.startswith("  "):
            lines.append(indent + word.lstrip())
        else:
            lines[-1] += word
    return "\n".join(lines) + newline + rest


def _coloured(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def report(problems: Iterable[Problem]) -> None:
    """Print problems on stderr, each starting with a place that editors can jump to."""
    stream = sys.stderr
    counts: Counter[tuple[str, str]] = Counter()
    for problem in problems:
        counts[problem.severity, problem.rule] += 1
        if counts[problem.severity, problem.rule] > MOST_OF_A_RULE:
            continue
        parts = [str(p) for p in (problem.file, problem.line, problem.column) if p is not None]
        label = f"{':'.join(parts)}: {problem.severity}" if parts else problem.severity
        finding = printable(f"{label}: {problem.detected}: {problem.constraint} [{problem.rule}]")
        finding = paragraph(finding, "    ", stream)
        if _coloured(stream):
            colour = "red" if problem.severity == "error" else "yellow"
            finding = finding.replace(label, typer.style(label, fg=colour, bold=True), 1)
        fix = paragraph(printable(f"  {problem.suggestion}"), "  ", stream)
        stream.write(f"{finding}\n{fix}\n")
    for (severity, rule), count in counts.items():
        if count > MOST_OF_A_RULE:
            note(f"{severity}: {count - MOST_OF_A_RULE:,} more of [{rule}]. `--json` lists all.")


def verdict_json(problems: Iterable[Problem]) -> dict[str, object]:
    problems = list(problems)
    return {"verdict": verdict(problems), "problems": [p.to_json() for p in problems]}


def exit_status(failure: ForageError) -> int:
    return MALFORMED if isinstance(failure, InputError) else REFUSED


@contextmanager
def reporting(as_json: bool = False, **empty_fields: object) -> Iterator[None]:
    """End a command that raises ForageError with its problems and its exit status."""
    try:
        yield
    except ForageError as failure:
        if as_json:
            say_json({**empty_fields, **verdict_json(failure.problems)})
        else:
            report(failure.problems)
            note(f"`forage-gen explain {errors(failure.problems)[0].rule}` says more.")
        raise typer.Exit(exit_status(failure)) from failure


@contextmanager
def progress_bar(quiet: bool = False) -> Iterator[Callable[[int, int, str], None]]:
    """Yield a function of how many are done, of how many (0 if unknown), and what is under way."""
    if quiet or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        seen = set()

        def log(done: int, total: int, label: str) -> None:
            if total and not quiet and label not in seen:
                seen.add(label)
                note(f"Evaluating {label}")

        yield log
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
    from rich.table import Column

    bar = Progress(
        BarColumn(bar_width=16),
        TextColumn("{task.fields[count]}"),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False, table_column=Column(overflow="fold")),
        console=Console(stderr=True),
        transient=True,
    )
    task = bar.add_task("", total=None, count="")

    def show(done: int, total: int, label: str) -> None:
        # Rich stops a task's clock once it is complete, and more steps may follow.
        steps = total + 0.01 if total else None
        count = f"{done}/{total}" if total else ""
        bar.update(task, completed=done, total=steps, description=printable(label), count=count)

    with bar:
        yield show
