"""`forage-gen diagnose`."""

import io
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from forage_gen.base.problems import ForageError
from forage_gen.catalog import load_catalog
from forage_gen.cli.options import AsJson, CatalogFile
from forage_gen.cli.output import note, reporting, say_json, verdict_json
from forage_gen.project import diagnosis


def diagnose(
    log: Annotated[
        Path, typer.Argument(help="The log of Nix, Flox or pip, or `-` for stdin.", readable=False)
    ],
    catalog: CatalogFile = None,
    as_json: AsJson = False,
) -> None:
    """Find the cause and the fix of a failed build or run in its log."""
    with reporting(as_json):
        facts = load_catalog(catalog)
        if str(log) == "-":
            stdin: Any = sys.stdin.buffer if sys.stdin else io.BytesIO()
            problems = diagnosis.diagnose(io.BufferedReader(stdin), "-", facts)
        else:
            problems = diagnosis.diagnose_file(log, facts)
        if problems:
            raise ForageError(problems)
    if as_json:
        say_json(verdict_json([]))
    else:
        note("No failure found.")
