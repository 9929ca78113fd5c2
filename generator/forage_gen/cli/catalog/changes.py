"""Printing the rows that differ between two catalogs."""

from collections.abc import Sequence
from typing import Any

from forage_gen.base.problems import Problem
from forage_gen.base.yaml_editor import inline
from forage_gen.catalog.overlay import (
    FactChange,
)
from forage_gen.cli.output import (
    paragraph,
    report,
    say,
    say_json,
    verdict_json,
)


def is_given(value: Any) -> bool:
    return value not in (None, [], {})


def _changed(old: Any, new: Any) -> str:
    if isinstance(old, list) and isinstance(new, list) and set(map(str, old)) != set(map(str, new)):
        gone = [f"-{item}" for item in old if item not in new]
        return ", ".join([*gone, *(f"+{item}" for item in new if item not in old)])
    return " -> ".join(_shown(value) for value in (old, new))


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return "unknown" if value is None else value if isinstance(value, str) else inline(value)


def report_changes(
    changes: Sequence[FactChange], warnings: Sequence[Problem], as_json: bool, **fields: object
) -> None:
    if as_json:
        say_json({**fields, "changes": [c._asdict() for c in changes], **verdict_json(warnings)})
        return
    report(warnings)
    for table, key, old, new in changes:
        say(f"{'+' if old is None else '-' if new is None else '~'} {table} {key}")
        for name, value in (new or old or {}).items():
            if old and new:
                say(paragraph(f"    {name}: {_changed(old[name], value)}", "      "))
            elif is_given(value):
                say(paragraph(f"    {name}: {_shown(value)}", "      "))
