"""`forage-gen catalog update`."""

import os
from importlib.util import find_spec
from typing import Annotated

import typer

from forage_gen.catalog import load_catalog
from forage_gen.catalog.overlay import (
    differences,
)
from forage_gen.catalog.overlay_file import add_to_file, read_file
from forage_gen.cli.catalog.changes import report_changes
from forage_gen.cli.catalog.common import (
    OverlayFile,
    advise_use,
    failing,
    overlay_path,
    refuse,
)
from forage_gen.cli.options import AsJson
from forage_gen.cli.output import (
    say,
)
from forage_gen.cli.summary import counted


def update(
    catalog: OverlayFile = None,
    index_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The package index. By default the one that pip uses."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and exit 1 if there is anything new.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write the package index's new framework releases to an overlay."""
    with failing(as_json, file=None, changes=[]):
        if find_spec("pypi_simple") is None:
            fix = "Install forage-gen with pip. Nix's package lacks it where nixpkgs does."
            raise refuse("extra-missing", "no pypi-simple", "this needs that library", fix)
        from forage_gen.catalog.index import Index, pip_settings
        from forage_gen.catalog.update import new_releases

        base, path = load_catalog(), overlay_path(catalog)
        current = read_file(path, base).over(base) if os.path.lexists(path) else base
        index = Index(pip_settings() | ({"index-url": index_url} if index_url else {}))
        found, warnings = new_releases(current, index)
        changes = list(differences(current, found.over(current)))
        if changes and not check:
            # It reads the file again, which may have been edited while the index answered.
            add_to_file(path, found, base)
    report_changes(changes, warnings, as_json, file=str(path))
    if not as_json:
        count = counted(len(changes), "row")
        if not changes:
            say("The catalog has every release of the index.")
        elif check:
            say(f"`forage-gen catalog update` would write {count} to {path}.")
        else:
            say(f"Wrote {count} to {path}.")
            advise_use(path)
    if changes and check:
        raise typer.Exit(1)
