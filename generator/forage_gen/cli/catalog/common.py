"""What the `catalog` commands share: their options, and how they fail."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from forage_gen.base.problems import InputError, error
from forage_gen.catalog import load_catalog
from forage_gen.catalog.overlay_file import DEFAULT_OVERLAY, named_by
from forage_gen.cli.options import DEFAULT_MATRIX
from forage_gen.cli.output import (
    MALFORMED,
    note,
    reporting,
)

if TYPE_CHECKING:
    from forage_gen.catalog.store import Store


STORE = "FORAGE_CATALOG_STORE"

StoreUrl = Annotated[
    str | None,
    typer.Option("--store", metavar="URL", envvar=STORE, help="postgresql://... or a SQLite file."),
]
OverlayFile = Annotated[
    Path | None,
    typer.Option(
        "--catalog",
        metavar="FILE",
        help="The overlay. By default that of ./matrix.yaml, or else catalog.yaml.",
        readable=False,
    ),
]


def overlay_path(given: Path | None) -> Path:
    return given or named_by(DEFAULT_MATRIX) or DEFAULT_OVERLAY


@contextmanager
def failing(as_json: bool = False, **empty_fields: object) -> Iterator[None]:
    """Report a failure. What cannot be reached takes one line, for the logs of scheduled jobs."""
    with reporting(as_json, **empty_fields):
        try:
            yield
        except InputError as failure:
            problem = failure.problems[0]
            if as_json or not problem.rule.endswith("-unreachable"):
                raise
            note(f"error: {problem.detected}: {problem.constraint} [{problem.rule}]")
            raise typer.Exit(MALFORMED) from None


def advise_use(path: Path) -> None:
    """Say how to put an overlay to use, unless the matrix here names one."""
    try:
        is_named = named_by(DEFAULT_MATRIX) is not None
    except InputError:
        return
    if os.path.isfile(DEFAULT_MATRIX) and not is_named:
        note(f"To render with it, add `catalog: {path}` to {DEFAULT_MATRIX}.")


def refuse(rule: str, detected: str, constraint: str, fix: str) -> InputError:
    return InputError([error(rule, "catalog", detected=detected, constraint=constraint, fix=fix)])


def need_extra(extra: str, *modules: str) -> None:
    if lacking := [module for module in modules if find_spec(module) is None]:
        # This Python's own pip takes the name for the forage-gen that it already has.
        fix = f"Run `{shlex.quote(sys.executable)} -m pip install 'forage-gen[{extra}]'`."
        raise refuse("extra-missing", f"no {lacking[0]}", f"this needs the extra `{extra}`", fix)


def open_store(url: str | None) -> "Store":
    need_extra("store", "sqlalchemy", *["psycopg"] * (url or "").startswith("postgres"))
    if not url:
        fix = f"Pass `--store URL`, or set {STORE}."
        raise refuse("store-url", "no store", "this needs a database or a file", fix)
    from forage_gen.catalog.store import Store

    return Store(url, load_catalog())
