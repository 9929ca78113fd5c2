"""`forage-gen status`, and what it shares with `build`."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

from forage_gen.base.problems import errors
from forage_gen.cli.options import DEFAULT_MATRIX, AsJson, Matrix
from forage_gen.cli.output import (
    REFUSED,
    progress_bar,
    report,
    reporting,
    say,
    say_json,
    verdict_json,
)
from forage_gen.project.building.caches import with_options
from forage_gen.project.building.states import Standing, named, on_system, survey
from forage_gen.project.lock import load_plan
from forage_gen.project.nix import store

CacheOption = Annotated[
    list[str] | None,
    typer.Option("--cache", metavar="URL", help="A cache besides those of the matrix. Repeats."),
]
NixpkgsSource = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="Use this nixpkgs folder instead of the pins.", exists=True),
]


def standing_line(standing: Standing) -> str:
    place = f"  (in {standing.cache})" if standing.cache else ""
    return f"{standing.state:8} {standing.name}{place}"


def tally(standings: Collection[Standing]) -> str:
    counts = Counter(standing.state for standing in standings)
    return ", ".join(f"{count} {state}" for state, count in counts.items()) or "No packages"


def status(
    matrix: Matrix = DEFAULT_MATRIX,
    cache: CacheOption = None,
    nixpkgs_src: NixpkgsSource = None,
    as_json: AsJson = False,
) -> None:
    """Say which packages are in this store, in a cache, or missing. Nothing is built."""
    with reporting(as_json, packages=[]):
        plan = load_plan(matrix)
        caches = with_options(plan.spec.caches, cache or ())
        config = store.configuration()
        packages = [on_system(package, config["system"]) for package in named(plan, ())]
        with progress_bar(as_json) as progress:
            found = survey(plan, packages, caches, config, nixpkgs_src, progress)
    known = {item.name: found.standing(item) for item in found.buildables}
    standings = [known.get(p.name) or Standing(p.name, p.systems[0], "unknown") for p in packages]
    if as_json:
        say_json({"packages": [s._asdict() for s in standings], **verdict_json(found.problems)})
    else:
        report(found.problems)
        for standing in standings:
            say(standing_line(standing))
        say(f"{tally(standings)}.")
    if errors(found.problems):
        raise typer.Exit(REFUSED)
