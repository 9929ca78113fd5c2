"""The `forage-gen` entry point. Each command is imported only when it is asked for."""

import errno
import io
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from forage_gen.base.problems import Problem, error
from forage_gen.cli.output import MALFORMED, report, say, say_json, verdict_json
from forage_gen.version import __version__

# The module under cli/, and its function or its Typer of subcommands.
_COMMANDS = {
    "init": "init:init",
    "render": "render:render",
    "list": "list:list_variants",
    "check": "check:check",
    "build": "build:build",
    "status": "status:status",
    "diagnose": "diagnose:diagnose",
    "migrate": "migrate:migrate",
    "what-if": "what_if:what_if",
    "resolve": "resolve:resolve",
    "detect": "detect:detect",
    "select": "select:select",
    "verify": "verify:verify",
    "deploy": "deploy:app",
    "diff": "diff:diff",
    "ci": "ci:app",
    "pin": "pin:app",
    "source": "source:app",
    "import": "import_tree:import_tree",
    "catalog": "catalog:app",
    "explain": "explain:explain",
    "schema": "schema:schema",
}


class _OnDemand(Mapping[str, Any]):
    def __getitem__(self, name: str) -> Any:
        module, attribute = _COMMANDS[name].split(":")
        definition = getattr(import_module(f"forage_gen.cli.{module}"), attribute)
        holder = typer.Typer(rich_markup_mode=None)
        if isinstance(definition, typer.Typer):
            holder.add_typer(definition, name=name)
        else:
            holder.command(name)(definition)
        return typer.main.get_group(holder).commands[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_COMMANDS)

    def __len__(self) -> int:
        return len(_COMMANDS)


class Commands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _OnDemand()  # type: ignore[assignment]


app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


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


def _as_problem(failure: Exception) -> Problem:
    # Which package the option parser's exceptions come from depends on Typer's version.
    if hasattr(failure, "format_message"):
        return error(
            "usage",
            "command line",
            detected="wrong usage",
            constraint=failure.format_message(),
            fix="See `forage-gen --help`.",
        )
    if isinstance(failure, OSError) and failure.errno in (errno.ENOSPC, errno.EDQUOT):
        return error(
            "file-unwritable",
            "forage-gen",
            detected=f"cannot write {failure.filename or 'the output'}",
            constraint=str(failure.strerror),
            fix="Make room there, and run the command again.",
        )
    return error(
        "unexpected",
        "forage-gen",
        detected=f"an unexpected {type(failure).__name__}",
        constraint=str(failure),
        fix="Unless that names a cause that you can fix, please report it. "
        "FORAGE_GEN_DEBUG=1 shows the traceback.",
    )


def _run(as_json: bool) -> Any:
    try:
        # With --json, wrong usage is a JSON document too, so the parser must not print it.
        return app(prog_name="forage-gen", standalone_mode=not as_json)
    except Exception as failure:
        if os.environ.get("FORAGE_GEN_DEBUG"):
            raise
        if as_json:
            say_json(verdict_json([_as_problem(failure)]))
        else:
            report([_as_problem(failure)])
        return MALFORMED
    finally:
        sys.stdout.flush()


def main() -> None:
    # Python leaves a stream out that was closed before it started.
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, io.StringIO())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = _run("--json" in sys.argv[1:])
    except OSError as failure:
        # What is left in the buffer would fail once more at the exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        status = MALFORMED
        if not isinstance(failure, BrokenPipeError):
            with suppress(OSError):
                report([_as_problem(failure)])
    sys.exit(status)
