"""The one description of anything that `nix build .#NAME` builds, and the check of its name."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from forage_gen.base.nixlang import INHERIT, Attrs, Import, NixPath, in_project, project_path
from forage_gen.base.problems import Location, Problem, error
from forage_gen.compat.facts import Pin
from forage_gen.compat.pin_url import NIXPKGS
from forage_gen.plan.naming import clash_key, name_defect
from forage_gen.plan.variants import Variant

Row = dict[str, Any]

ON_PIN = {"nixpkgsSrc": None}


class Origin(NamedTuple):
    """What a package is, where its name is decided, and how to give it another."""

    what: str
    location: Location | None
    renaming: str


class Section(NamedTuple):
    """A table of VARIANTS.md."""

    title: str
    columns: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Package:
    """A flake output, and all that the generated files and the lock say of it."""

    name: str
    kind: str
    systems: tuple[str, ...]
    # None for a bundle, whose members have their own.
    pin: Pin | None
    # Its file in nix/lib/, and exactly what that is given.
    builder: str
    settings: Mapping[str, object]
    # The packages that building it builds first.
    built_on: tuple[str, ...] = ()
    # The torch build that it is, or is built on.
    variant: Variant | None = None
    origin: Origin

    # The arguments of its own file, with their defaults, and the comment above them.
    arguments: Mapping[str, object]
    heading: str | None = None
    # Further generated files that it imports: Nix values, by path.
    imports: Mapping[str, object] = field(default_factory=dict)
    # False for one that only others are built on: it is no output, and Flox has no file for it.
    published: bool = True
    # False for one that Flox could not install.
    for_flox: bool = True
    # Its name beside the other packages of its variant, as in `fleet.MACHINE.ALIAS`.
    alias: str | None = None
    # Its flags in nix/default.nix: `shell` for one that runs, `overlay` for a torch.
    outputs: tuple[str, ...] = ()

    # Its item in `list --json`, and its row in the lock's `derivations`.
    record: Row | None = None
    inputs: Row | None = None
    # Its row in VARIANTS.md, and what the reader of that must know.
    section: Section
    cells: tuple[str, ...]
    remark: str | None = None

    @property
    def file(self) -> str:
        return f"nix/variants/{self.name}.nix"


def given(values: Mapping[str, object]) -> Row:
    """Without the empty values, which are the library's defaults."""
    return {name: value for name, value in values.items() if value}


def flattened(values: Mapping[str, Any], prefix: str = "") -> Row:
    """Nested settings as the lock has them, such as `source.rev` and `patches.torch.1`."""
    row: Row = {}
    for key, value in values.items():
        if isinstance(value, tuple) and value and in_project(value[0]):
            value = {str(number): path for number, path in enumerate(value, 1)}
        if isinstance(value, Mapping):
            row |= flattened(value, f"{prefix}{key}.")
        elif value is not None:
            row[prefix + key] = in_project(value) or value
    return row


def short_digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def host_of(variant: Variant) -> Import:
    """How another package's file reaches a torch, its Python and its nixpkgs."""
    return Import(NixPath(".", f"{variant.name}.nix"), {"nixpkgsSrc": INHERIT}, "forage")


def _download(pin: Pin) -> Row:
    if (url := pin.url or NIXPKGS) == NIXPKGS:
        return {}
    if archive := url.archive(pin.rev):
        return {"tarball": archive}
    return {"git": Attrs(given({"url": url.place, "ref": url.ref, "shallow": url.shallow}))}


@cache
def pin_settings(pin: Pin) -> Attrs:
    values = given(
        {
            "name": pin.name,
            **_download(pin),
            "rev": pin.rev,
            "narHash": pin.nar_hash,
            "torch": pin.torch,
            "overlays": tuple(map(project_path, pin.overlays)),
        }
    )
    return Attrs(values)


def name_problems(packages: Sequence[Package], matrix: Location) -> Iterator[Problem]:
    """A template that is at fault is at fault many times, so each place is reported once."""
    owners: dict[str, Package] = {}
    found: dict[tuple[str, Location | None], Problem] = {}
    for package in packages:
        name, (what, place, renaming) = package.name, package.origin
        if defect := name_defect(name):
            problem = error(
                "name-invalid",
                "naming",
                detected=f"the name `{name}`",
                constraint=defect,
                fix="Change the template, or the kernel's or environment's name.",
            )
            found.setdefault((problem.rule, place), problem)
        elif (other := owners.setdefault(clash_key(name), package)) is not package:
            problem = error(
                "name-clash",
                "naming",
                detected=f"`{name}` names both {other.origin.what} and {what}",
                constraint="each variant needs a name of its own",
                fix=renaming,
            )
            found.setdefault((problem.rule, place), problem)
    for (_, place), problem in found.items():
        yield problem.at(place or matrix)
