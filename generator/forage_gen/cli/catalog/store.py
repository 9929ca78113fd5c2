"""`forage-gen catalog push`, `pull`, `log` and `diff`."""

from typing import Annotated

import typer

from forage_gen.catalog.overlay import (
    differences,
)
from forage_gen.catalog.overlay_file import read_file
from forage_gen.cli.catalog.changes import report_changes
from forage_gen.cli.catalog.common import (
    OverlayFile,
    StoreUrl,
    advise_use,
    failing,
    open_store,
    overlay_path,
)
from forage_gen.cli.options import AsJson
from forage_gen.cli.output import (
    paragraph,
    report,
    say,
    say_json,
    verdict_json,
)
from forage_gen.cli.summary import counted


def push(
    catalog: OverlayFile = None,
    url: StoreUrl = None,
    message: Annotated[str, typer.Option("--message", "-m", help="Why, for the log.")] = "",
    base: Annotated[
        int | None,
        typer.Option(metavar="VERSION", min=0, help="Merge with this version, the current one."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="In a conflict of that merge, the overlay wins.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Store the overlay as a new version."""
    with failing(as_json, version=None, merged=[], changes=[]):
        store, path = open_store(url), overlay_path(catalog)
        from forage_gen.catalog.sync import push_file

        pushed, changes, merged, warnings = push_file(store, path, base, message, force)
    taken = [change._asdict() for change in merged]
    report_changes(changes, warnings, as_json, version=pushed.version, merged=taken)
    if not as_json:
        if merged:
            say(f"Merged {counted(len(merged), 'row')} of version {base} into {path}.")
        say(f"{'Pushed' if pushed.is_new else 'Nothing to push: it is'} version {pushed.version}.")


def pull(
    version: Annotated[int | None, typer.Argument(min=1, help="By default the current.")] = None,
    catalog: OverlayFile = None,
    url: StoreUrl = None,
    force: Annotated[bool, typer.Option("--force", help="Drop changes not pushed.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a version as an overlay, which rendering uses offline."""
    with failing(as_json, version=None, file=None):
        store, path = open_store(url), overlay_path(catalog)
        from forage_gen.catalog.sync import pull_file

        number, warnings = pull_file(store, path, version, force)
    if as_json:
        say_json({"version": number, "file": str(path), **verdict_json(warnings)})
        return
    report(warnings)
    say(f"Wrote version {number} to {path}.")
    advise_use(path)


def log(url: StoreUrl = None, as_json: AsJson = False) -> None:
    """List the stored versions, newest first."""
    with failing(as_json, versions=[]):
        versions = open_store(url).log()
    if as_json:
        say_json({"versions": [version._asdict() for version in versions], **verdict_json([])})
        return
    for entry in versions:
        state = "archived" if entry.archived else "current"
        number = str(entry.version).rjust(len(str(versions[0].version)))
        line = f"{number}  {state:8}  {entry.created}  {entry.author}  {entry.message}"
        say(paragraph(line.rstrip(), "    "))
    if not versions:
        say("The store has no versions.")


def diff(
    old: Annotated[
        int | None, typer.Argument(min=0, help="A version; 0 is the bundled catalog.")
    ] = None,
    new: Annotated[int | None, typer.Argument(min=0, help="By default the current.")] = None,
    catalog: OverlayFile = None,
    url: StoreUrl = None,
    as_json: AsJson = False,
) -> None:
    """Compare two versions, or with none, the overlay and the version it was made from."""
    with failing(as_json, old=None, new=None, changes=[]):
        store = open_store(url)
        second: int | str
        if old is None or (catalog and new is None):
            second = str(path := overlay_path(catalog))
            overlay = read_file(path, store.base)
            after = overlay.over(store.base)
            old = overlay.store_version if old is None else old
        else:
            second, after = store.catalog(new)
        first, before = store.catalog(old)
    changes = list(differences(before, after))
    report_changes(changes, [], as_json, old=first, new=second)
    if not (changes or as_json):
        other = second if isinstance(second, str) else f"version {second}"
        say(f"The facts of version {first} and {other} are the same.")
