"""`forage-gen pin`."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from forage_gen.cli.options import DEFAULT_MATRIX, AsJson, Matrix
from forage_gen.cli.output import (
    note,
    paragraph,
    progress_bar,
    report,
    reporting,
    say,
    say_json,
    verdict_json,
)
from forage_gen.cli.summary import counted
from forage_gen.compat.facts import Pin
from forage_gen.compat.pin_url import NIXPKGS
from forage_gen.plan.planner import Plan
from forage_gen.project.end_of_life import end_of_life_problems, last_day
from forage_gen.project.pins import Move, PinResult, add_pin, facts, read_project, update_pins

app = typer.Typer(
    help="Add, move and list nixpkgs pins.", no_args_is_help=True, rich_markup_mode=None
)

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the result, and write nothing.")]

_ORIGINS = {"matrix": "under `pins`", "lock": "held by forage.lock", "catalog": "in the catalog"}


def _record(pin: Pin) -> dict[str, object]:
    return {"name": pin.name, **facts(pin), "url": str(pin.url or NIXPKGS)}


def _revision(pin: Pin) -> str:
    # The reader allows times that no calendar date is known for.
    if not 0 < (pin.last_modified or 0) < datetime.max.replace(tzinfo=UTC).timestamp():
        return pin.rev[:12]
    return f"{pin.rev[:12]} ({datetime.fromtimestamp(pin.last_modified or 0, UTC):%Y-%m-%d})"


def _rows(pin: Pin) -> dict[str, str]:
    return {
        "follows": pin.follows or "",
        "from": str(pin.url or "") if not pin.follows else "",
        "revision": _revision(pin),
        "torch": pin.torch,
        "CUDA": " ".join(map(str, pin.cuda)) or "none",
        "ROCm": " ".join(map(str, (*pin.rocm, *pin.gfx))),
        "Python": " ".join(map(str, pin.python)),
        "overlays": " ".join(pin.overlays),
    }


def _row(label: str, text: str) -> str:
    return paragraph(f"  {label:<9} {text}", " " * 12)


def _described(move: Move, dry_run: bool) -> Iterator[str]:
    if not move.changed:
        yield f"{move.new.name} stays at {_revision(move.new)}."
        yield from [paragraph(f"  {move.advice}", "  ")] if move.advice else []
        return
    verbs = ("Added", "Would add") if move.old is None else ("Updated", "Would update")
    yield f"{verbs[dry_run]} {move.new.name}:"
    before = _rows(move.old) if move.old and move.old.rev else {}
    for label, text in _rows(move.new).items():
        was = before.get(label) or text
        yield from [_row(label, text if was == text else f"{was} -> {text}")] if text else []
    by_reason: dict[str, list[str]] = {}
    for what, reason in move.left_out.items():
        by_reason.setdefault(reason, []).append(what)
    yield from (_row("left out", f"{', '.join(all)}: {why}") for why, all in by_reason.items())


def _show(outcome: PinResult, dry_run: bool, as_json: bool) -> None:
    if as_json:
        records = [
            {
                **_record(move.new),
                "origin": move.origin,
                "changed": move.changed,
                "previous": move.old and _record(move.old),
                "left_out": [{"name": k, "reason": v} for k, v in move.left_out.items()],
            }
            for move in outcome.moves
        ]
        say_json({"pins": records, **verdict_json(outcome.problems)})
        return
    for move in outcome.moves:
        say("\n".join(_described(move, dry_run)))
    if not outcome.moves:
        say("There is no pin to update: none under `pins`, and none in forage.lock.")
    report(outcome.problems)
    for name in outcome.unused:
        note(f"To build on it, write `nixpkgs: {name}` in the matrix.")
    if not dry_run and any(m.changed and m.new.name not in outcome.unused for m in outcome.moves):
        note("`forage-gen diff` shows what this rebuilds. Then run `forage-gen render`.")


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="What `nixpkgs` in the matrix will call it.")],
    reference: Annotated[
        str,
        typer.Argument(
            metavar="FLAKE-REF",
            help="Such as github:NixOS/nixpkgs/nixos-unstable, git+https://... or ./nixpkgs.",
        ),
    ],
    matrix: Matrix = DEFAULT_MATRIX,
    overlay: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE", help="Measure and build with this Nix overlay. It may repeat."
        ),
    ] = None,
    use: Annotated[bool, typer.Option("--use", help="Also put it first in `nixpkgs`.")] = False,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Lock a nixpkgs, measure what it offers, and write that under `pins`."""
    with reporting(as_json, pins=[]), progress_bar(as_json) as progress:
        outcome = add_pin(matrix, name, reference, overlay or (), use, dry_run, progress)
    _show(outcome, dry_run, as_json)


@app.command()
def update(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]... [MATRIX]",
            help="The pins, by default all; then the matrix or its folder, as a path.",
        ),
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="FLAKE-REF", help="Follow this from now on.")
    ] = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Move pins to the newest revision of what they follow."""
    names = list(arguments or ())
    last = names[-1] if names else ""
    is_path = "/" in last or last.startswith(".") or last.endswith((".yaml", ".yml"))
    if ":" in last and not Path(last).exists():
        raise typer.BadParameter("a flake reference goes after --to.", param_hint="NAME")
    matrix = Path(names.pop()) if is_path else DEFAULT_MATRIX
    if to is not None and (len(names) != 1 or not to):
        raise typer.BadParameter("it takes a reference, for one named pin.", param_hint="--to")
    with reporting(as_json, pins=[]), progress_bar(as_json) as progress:
        outcome = update_pins(matrix, names, to, dry_run, progress)
    _show(outcome, dry_run, as_json)


@app.command("list")
def list_pins(matrix: Matrix = DEFAULT_MATRIX, as_json: AsJson = False) -> None:
    """Show the pins, what they offer and how many builds use them. It needs no Nix."""
    with reporting(as_json, pins=[]):
        absent = matrix == DEFAULT_MATRIX and not matrix.is_symlink() and not matrix.exists()
        project = read_project(matrix, "" if absent else None)
    plan = project.plan()
    uses = None
    if isinstance(plan, Plan):
        uses = Counter(variant.pin.name for variant in plan.variants)
    pins = [project.all[name] for name in {**project.own, **project.locked, **project.all}]
    in_use = uses or project.preferred or [project.catalog.default_pin]
    ended = list(end_of_life_problems((p for p in pins if p.name in in_use), project.catalog))
    if as_json:
        records = [
            {
                **_record(pin),
                "end_of_life": last_day(pin, project.catalog),
                "origin": project.origin(pin.name),
                "builds": None if uses is None else uses[pin.name],
                "catalog_rev": (newer := project.newer_in_catalog(pin.name)) and newer.rev,
            }
            for pin in pins
        ]
        say_json({"pins": records, **verdict_json(ended)})
        return
    for pin in pins:
        status = [
            _ORIGINS[project.origin(pin.name)],
            "measured" if pin.measured else "not measured",
        ]
        status += [counted(uses[pin.name], "torch build")] if uses and uses[pin.name] else []
        rows = _rows(pin) | {"ends": last_day(pin, project.catalog) or ""}
        if newer := project.newer_in_catalog(pin.name):
            rows["update"] = f"`forage-gen pin update {pin.name}` takes {_revision(newer)}"
        say(f"{pin.name}: {', '.join(status)}")
        say("\n".join(_row(label, text) for label, text in rows.items() if text))
    report(ended)
