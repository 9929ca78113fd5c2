"""forage.lock: what a render chose and wrote."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from forage_gen.catalog.kernel_builds import BuilderPin
from forage_gen.catalog.loading import pin_from_row
from forage_gen.compat.facts import Pin
from forage_gen.compat.problems import Location, error
from forage_gen.errors import InputError
from forage_gen.files import decode_utf8, read_bytes
from forage_gen.matrix.read_pins import NAR_HASH, PIN_NAME, REPO, REV, TORCH_VERSION

LOCK_FILE = "forage.lock"
FORMAT = 1
# The version of all text that ends up inside a derivation.
RECIPE = 1

# Render removes what the lock lists, so the lock may list only places that render writes to.
_GENERATED = r"flake\.(nix|lock)|(nix|\.flox/pkgs)(/[A-Za-z0-9_][A-Za-z0-9_.-]*)+"


@dataclass(frozen=True, kw_only=True)
class Lock:
    """`pins` are those from the catalog. The user's own stand in matrix.yaml, which wins."""

    pins: Mapping[str, Pin] = field(default_factory=dict)
    kernel_hosts: Mapping[str, str] = field(default_factory=dict)
    kernel_builders: Mapping[str, BuilderPin] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)


def _checked(pattern: str, text: str, what: str) -> str:
    if not isinstance(text, str) or not re.fullmatch(pattern, text):
        raise ValueError(f"{text!r} is not {what}")
    return text


def _pin(name: str, row: Mapping[str, Any]) -> Pin:
    _checked(REV, row["rev"], "a commit id")
    _checked(NAR_HASH, row["nar_hash"], "a NAR hash")
    _checked(TORCH_VERSION, row["torch"], "a torch version")
    _checked("[0-9]+", repr(row.get("last_modified", 0)), "a time")
    return pin_from_row(_checked(PIN_NAME, name, "a pin's name"), row)


def _builder(row: Mapping[str, Any]) -> BuilderPin:
    return BuilderPin(
        _checked(REPO, row["repo"], "a repository"),
        _checked(REV, row["rev"], "a commit id"),
        _checked(NAR_HASH, row["nar_hash"], "a NAR hash"),
    )


def _parse(document: Any) -> Lock:
    return Lock(
        pins={
            name: _pin(name, row)
            for name, row in document["pins"].items()
            if row.get("origin") != "matrix"
        },
        kernel_hosts=dict(document.get("kernel_hosts", {})),
        kernel_builders={
            name: _builder(row) for name, row in document.get("kernel_builders", {}).items()
        },
        files={
            _checked(_GENERATED, path, "a path that render writes"): digest
            for path, digest in document["files"].items()
        },
    )


def read_lock(root: Path) -> Lock:
    path = root / LOCK_FILE
    if not os.path.lexists(path):
        return Lock()
    text = decode_utf8(read_bytes(path), str(path))
    place = Location(str(path))
    try:
        document = json.loads(text)
        if (document["format"], document["recipe"]) == (FORMAT, RECIPE):
            return _parse(document)
        problem = error(
            "lock-too-new",
            "lock",
            detected=f"format {document['format']}, recipe {document['recipe']}",
            constraint=f"this forage-gen knows format {FORMAT} and recipe {RECIPE}",
            fix="Upgrade forage-gen.",
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as failure:
        if isinstance(failure, json.JSONDecodeError):
            place, reason = Location(str(path), failure.lineno, failure.colno), "it is not JSON"
        elif isinstance(failure, KeyError):
            reason = f"{failure} is missing"
        else:
            reason = (
                str(failure) if isinstance(failure, ValueError) else "a value has the wrong type"
            )
        problem = error(
            "lock-damaged",
            "lock",
            detected="a damaged lock",
            constraint=reason,
            fix="Restore it from version control. Or delete it and run "
            "`forage-gen render --force`, which takes the catalog's pins.",
        )
    raise InputError([problem.at(place)])


def _pin_row(pin: Pin, origin: str) -> dict[str, object]:
    optional = {
        "last_modified": pin.last_modified,
        "doubtful_python": [str(version) for version in pin.doubtful_python],
        "inferred": sorted(pin.inferred),
        "overlays": list(pin.overlays),
    }
    return {
        "origin": origin,
        "rev": pin.rev,
        "nar_hash": pin.nar_hash,
        "torch": pin.torch,
        "cuda": [str(version) for version in pin.cuda],
        "python": [str(version) for version in pin.python],
        **{key: value for key, value in optional.items() if value},
    }


def lock_text(
    lock: Lock, own_pins: Sequence[Pin], catalog_version: str, variants: Sequence[object]
) -> str:
    pins = {name: _pin_row(pin, "catalog") for name, pin in lock.pins.items()}
    pins |= {pin.name: _pin_row(pin, "matrix") for pin in own_pins}
    document = {
        "format": FORMAT,
        "recipe": RECIPE,
        "catalog": catalog_version,
        "pins": dict(sorted(pins.items())),
        "variants": variants,
        "kernel_hosts": dict(sorted(lock.kernel_hosts.items())),
        "kernel_builders": {
            name: asdict(pin) for name, pin in sorted(lock.kernel_builders.items())
        },
        "files": dict(sorted(lock.files.items())),
    }
    return json.dumps(document, indent=2) + "\n"
