"""`forage-gen catalog`: show the facts, bring them up to date, and share them."""

import typer

from forage_gen.cli.catalog import serve, show, store, update

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Show the facts, add new releases, and share them with a team.",
)
for command in (
    show.show,
    update.update,
    store.push,
    store.pull,
    store.log,
    store.diff,
    serve.serve,
):
    app.command()(command)
