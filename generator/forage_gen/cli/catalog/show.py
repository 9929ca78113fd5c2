"""`forage-gen catalog show`."""

from typing import Annotated, Any

import typer

from forage_gen.base.yaml_editor import inline
from forage_gen.catalog import load_catalog
from forage_gen.catalog.overlay import (
    public_name,
    table_json,
    table_named,
)
from forage_gen.catalog.overlay_file import named_by, read_file
from forage_gen.catalog.schema import tables
from forage_gen.cli.catalog.changes import is_given
from forage_gen.cli.catalog.common import failing
from forage_gen.cli.options import DEFAULT_MATRIX, AsJson, CatalogFile
from forage_gen.cli.output import (
    paragraph,
    say,
    say_json,
    verdict_json,
)

_OVERLAID = "  # overlaid"


def _say_field(name: str, value: Any, mark: str) -> None:
    if name == "source":
        say(f"    source:{mark}")
        for source in value:
            say(f"      - {inline(source)}")
    else:
        say(paragraph(f"    {name}: {inline(value)}", "      ") + mark)


def show(
    table: Annotated[
        str | None, typer.Argument(help="Such as cuda, torch, gpus or pins. By default all.")
    ] = None,
    catalog: CatalogFile = None,
    as_json: AsJson = False,
) -> None:
    """Print the facts with their sources, marking those overlaid."""
    with failing(as_json, version=None, tables={}):
        chosen = [table_named(table)] if table else list(tables().values())
        base, path = load_catalog(), catalog or named_by(DEFAULT_MATRIX)
        overlay = read_file(path, base)
    facts = overlay.over(base)
    found = {public_name(one.name): table_json(facts, overlay, one) for one in chosen}
    if as_json:
        say_json({"version": base.version, "tables": found, **verdict_json([])})
        return
    say(f"# The catalog of {base.version}" + (f", with {path}" if path else ""))
    for name, content in found.items():
        say(f"{name}:")
        columns = table_named(name).columns
        for key, row in content["rows"].items():
            overlaid = content["overlaid"].get(key, ())
            say(f"  {inline(key)}:{_OVERLAID if key in content['overlaid'] else ''}")
            for field, value in row.items():
                if is_given(value) or field in overlaid or columns[field].required:
                    _say_field(field, value, _OVERLAID if field in overlaid else "")
