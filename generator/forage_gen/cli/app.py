"""The `forage-gen` entry point."""

import typer

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def options() -> None:
    """Render a PyTorch build matrix and its kernels into Nix and Flox recipes."""


def main() -> None:
    app(prog_name="forage-gen")
