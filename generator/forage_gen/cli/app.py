"""The `forage-gen` entry point."""

import io
import sys
from typing import Annotated

import typer

from forage_gen.cli.check import check
from forage_gen.cli.init import init
from forage_gen.cli.list import list_variants
from forage_gen.cli.migrate import migrate
from forage_gen.cli.output import MALFORMED, say, say_json, verdict_json
from forage_gen.cli.render import render
from forage_gen.compat.problems import error
from forage_gen.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(init)
app.command()(render)
app.command("list")(list_variants)
app.command()(check)
app.command()(migrate)


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"forage-gen {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Render a PyTorch build matrix and its kernels into Nix and Flox recipes."""


def _run_for_json() -> int:
    """With --json, wrong usage is a JSON document too."""
    try:
        return int(app(prog_name="forage-gen", standalone_mode=False) or 0)
    except Exception as failure:
        # Which package the parser's exceptions come from depends on Typer's version.
        if not hasattr(failure, "format_message"):
            raise
        problem = error(
            "usage",
            "command line",
            detected="wrong usage",
            constraint=failure.format_message(),
            fix="See `forage-gen --help`.",
        )
        say_json(verdict_json([problem]))
        return MALFORMED


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if "--json" in sys.argv[1:]:
        sys.exit(_run_for_json())
    app(prog_name="forage-gen")
