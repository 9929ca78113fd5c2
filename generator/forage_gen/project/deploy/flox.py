"""The lines of a Flox manifest that install a machine's published build."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from forage_gen.base.problems import ForageError, InputError, Problem, error, errors, warning
from forage_gen.base.suggestions import did_you_mean
from forage_gen.compat.machine import Machine
from forage_gen.machines.gaps import named, undecided
from forage_gen.plan.planner import Plan
from forage_gen.plan.selection import select_variant
from forage_gen.project.deploy.offers import Offers, cannot_deploy


class Install(NamedTuple):
    """An entry of `[install]`. Its `id` stays when the machine's variant changes."""

    id: str
    pkg_path: str
    systems: tuple[str, ...]


def fleet_machine(plan: Plan, name: str) -> Machine:
    """By its entry's name, or by its own in an inventory. Raises InputError."""
    fleet = plan.spec.fleet
    found = [m for m in fleet if m.name == name] or [m for m in fleet if name in m.hosts]
    if len({member.machine for member in found}) == 1:
        return found[0].machine
    entries = [member.name for member in found or fleet]
    listed = (
        f"Name one of {named(entries, 10)}." if fleet else "Add it to `fleet`, or use `--from`."
    )
    choices = (own for member in fleet for own in (member.name, *member.hosts[:1000]))
    problem = error(
        "usage",
        "machine",
        detected=f"`{name}` for `--machine`",
        constraint="several entries have that host" if found else "the fleet has no such machine",
        fix=listed if found else did_you_mean(name, choices, listed),
    )
    raise InputError([problem])


def _check(plan: Plan, org: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", org):
        why, fix = "it must be a FloxHub user or organisation", "Give what `flox publish -o` got."
        raise InputError(
            [error("usage", "org", detected=f"`{org}` for `--org`", constraint=why, fix=fix)]
        )
    if not plan.spec.flox:
        why = "`flox publish` needs the recipes in .flox/pkgs"
        raise ForageError(
            [cannot_deploy("`flox: false`", why, "Remove that line, render and publish.")]
        )


def installs(offers: Offers, machine: Machine, org: str) -> tuple[list[Install], list[Problem]]:
    """An environment, or else torch and its packages. Raises ForageError if no build serves."""
    plan = offers.plan
    _check(plan, org)
    if unknown := undecided(machine):
        raise ForageError(unknown)
    best = offers.best(machine)
    if best is None:
        why = "none of those with that Python and environment runs there"
        fallback = cannot_deploy("no build for the machine", why, "See `forage-gen select`.")
        raise ForageError(errors(select_variant(plan, machine).problems) or [fallback])
    packages = [offers.packages[best.variant.name]]
    if packages[0].kind != "environment":
        own = (
            p for p in plan.published if p.variant is best.variant and offers.has_code(p, machine)
        )
        packages = [p for p in own if p.kind in ("torch", "companion", "package")]
    problems = list(best.problems)
    if plan.recipe == 1:
        problems.append(
            warning(
                "deploy-bare-torch",
                "deploy",
                detected="a torch of recipe 1",
                constraint="it does not tell Flox which Python and packages it needs",
                fix="Install those too, or publish again after `render --upgrade-recipe`.",
            )
        )
    found = []
    for package in packages:
        name = (package.record or {}).get("environment") or package.settings.get("package", "torch")
        found.append(Install(str(name), f"{org}/{package.name}", package.systems))
    return found, problems


def manifest_lines(entries: list[Install]) -> Iterator[str]:
    """Flox resolves a group on one revision of its catalog, and each build is published alone."""
    yield "[install]"
    for name, path, systems in entries:
        key = name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name)
        for field, value in (("pkg-path", path), ("pkg-group", name), ("systems", list(systems))):
            yield f"{key}.{field} = {json.dumps(value)}"
