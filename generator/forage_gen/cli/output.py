"""Printing results and problems, and turning failures into exit statuses."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import typer
from rich.console import Console
from rich.text import Text

from forage_gen.compat.problems import Problem, verdict
from forage_gen.errors import ForageError, InputError

REFUSED = 1
MALFORMED = 2


def printable(text: str) -> str:
    """Show control characters as escapes, so that a user's text cannot drive the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def say(text: str) -> None:
    """Print a result, on stdout."""
    sys.stdout.write(printable(text) + "\n")


def note(text: str) -> None:
    """Print progress or advice, on stderr."""
    sys.stderr.write(printable(text) + "\n")


def say_json(document: object) -> None:
    sys.stdout.write(json.dumps(document, indent=2) + "\n")


def report(problems: Iterable[Problem]) -> None:
    """Print problems on stderr, each starting with a place that editors can jump to."""
    console = Console(stderr=True, soft_wrap=True, highlight=False)
    for problem in problems:
        parts = [str(p) for p in (problem.file, problem.line, problem.column) if p is not None]
        console.print(
            Text.assemble(
                (printable(":".join(parts) + ": ") if parts else "", "bold"),
                (problem.severity, "bold red" if problem.severity == "error" else "bold yellow"),
                printable(f": {problem.detected}: {problem.constraint} "),
                (f"[{problem.rule}]", "dim"),
                printable(f"\n  {problem.suggestion}"),
            )
        )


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
        raise typer.Exit(exit_status(failure)) from failure
