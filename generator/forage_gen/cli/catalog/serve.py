"""`forage-gen catalog serve`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from forage_gen.base.files import read_text
from forage_gen.catalog import load_catalog
from forage_gen.catalog.overlay import (
    Overlay,
)
from forage_gen.catalog.overlay_file import named_by, read_file
from forage_gen.cli.catalog.common import (
    StoreUrl,
    failing,
    need_extra,
    open_store,
    refuse,
)
from forage_gen.cli.options import DEFAULT_MATRIX, CatalogFile
from forage_gen.cli.output import (
    note,
)

if TYPE_CHECKING:
    from forage_gen.catalog.store import Store


_TOKEN = "FORAGE_CATALOG_TOKEN"


def serve(
    url: StoreUrl = None,
    catalog: CatalogFile = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    token_file: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help=f"Holds the token for writes, as {_TOKEN} may.", readable=False
        ),
    ] = None,
) -> None:
    """Offer the tables, their versions and what-if over HTTP."""
    with failing():
        need_extra("server", "fastapi", "uvicorn", "sqlalchemy")
        from forage_gen.catalog import server

        base = load_catalog()
        token = (read_text(token_file) if token_file else os.environ.get(_TOKEN, "")).strip()
        source: Store | Overlay
        if url and catalog:
            fix = "Push the overlay to the store, or serve it alone."
            raise refuse("usage", "a store and `--catalog`", "only one can be served", fix)
        if url:
            source = open_store(url)
            # A server that only reads needs no right to write.
            if token:
                source.create()
            source.catalog()
        else:
            source = read_file(catalog or named_by(DEFAULT_MATRIX), base)

        def announce(address: str, number: int) -> None:
            shown = f"[{address}]" if ":" in address else address
            writes = "Writes need the token." if url and token else "Writes are off."
            note(f"Serving the catalog at http://{shown}:{number}/matrix. {writes}")
            if url and token and not address.startswith(("127.", "::1")):
                note("The token travels in the clear: put a proxy with TLS in front.")

        server.serve(server.make_app(base, source, token), host, port, announce)
