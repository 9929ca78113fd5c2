"""forage.lock, which records what a render chose and wrote, and loading a project with it."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from forage_gen.base.files import decode_utf8, read_bytes
from forage_gen.base.problems import InputError, Location, error
from forage_gen.catalog import load_catalog
from forage_gen.catalog.schema import columns, plain
from forage_gen.compat.facts import BuilderPin, Catalog, Pin
from forage_gen.matrix.recipes import RECIPE, rendered_recipe
from forage_gen.plan.planner import Lock, Plan, make_plan

LOCK_FILE = "forage.lock"
FORMAT = 1
# A lock without `default_pin` is of the release whose default this was.
_FIRST_DEFAULT_PIN = "nixos-25.11"

# The lock as JSON.
LockData = dict[str, Any]

_GENERATED = re.compile(r"flake\.(?:nix|lock)|(?:nix|\.flox/pkgs)(?:/[A-Za-z0-9_][A-Za-z0-9_.-]*)+")
_RESTORE = (
    "Restore it from version control. Or delete it and run "
    "`forage-gen render --force`, which takes the catalog's pins."
)


def is_generated(path: str) -> bool:
    """Whether render may write there, and so whether it may remove what a lock lists there."""
    return _GENERATED.fullmatch(path) is not None


def _record(record: type, what: str, row: Mapping[str, Any]) -> Any:
    from forage_gen.catalog.decoding import DECODING_ERRORS, causes, structure

    values = {}
    for key, column in columns(record).items():
        try:
            if column.required or key in row:
                values[key] = structure(row[key], column.annotation)
        except DECODING_ERRORS as failure:
            bad, _ = next(causes(failure))
            raise ValueError(f"`{key}` of {what} is invalid: {bad.constraint}") from failure
    return record(**values)


def _texts(table: Mapping[str, Any]) -> dict[str, str]:
    for key, value in table.items():
        if not isinstance(value, str):
            raise ValueError(f"the value of {key!r} is not text")
    return dict(table)


def _parse(document: LockData) -> Lock:
    files = _texts(document["files"])
    for path in files:
        if not is_generated(path):
            raise ValueError(f"{path!r} is not a path that render writes")
    pins = {
        # Nix overlays come from matrix.yaml alone, where their paths are checked.
        name: _record(Pin, f"the pin {name!r}", row | {"name": name, "overlays": []})
        for name, row in document["pins"].items()
        if row.get("origin") != "matrix"
    }
    return Lock(
        matrix=str(document.get("matrix", Lock.matrix)),
        recipe=document["recipe"],
        recipe_offered=int(document.get("recipe_offered") or document["recipe"]),
        pins=pins,
        default_pin=str(document.get("default_pin", _FIRST_DEFAULT_PIN)),
        kernel_hosts=_texts(document.get("kernel_hosts", {})),
        kernel_builders={
            name: _record(BuilderPin, f"the builder of {name!r}", row)
            for name, row in document.get("kernel_builders", {}).items()
        },
        files=files,
    )


def _damaged(place: Location, detected: str, reason: str, fix: str) -> InputError:
    problem = error("lock-damaged", "lock", detected=detected, constraint=reason, fix=fix)
    return InputError([problem.at(place)])


@contextmanager
def reading_lock(file: str, fix: str | None = None) -> Iterator[None]:
    """Report whatever goes wrong in taking a lock's JSON apart as damage to it."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as failure:
        place, reason = Location(file), "a value has the wrong type"
        if isinstance(failure, json.JSONDecodeError):
            place, reason = Location(file, failure.lineno, failure.colno), "it is not JSON"
        elif isinstance(failure, KeyError):
            reason = f"{failure} is missing"
        elif isinstance(failure, ValueError):
            reason = str(failure)
        raise _damaged(place, "a damaged lock", reason, fix or _RESTORE) from failure


def _refuse_conflict(text: str, file: str, fix: str | None) -> None:
    if marker := re.search(r"^(<{7}|={7}|>{7})", text, re.MULTILINE):
        raise _damaged(
            Location(file, text.count("\n", 0, marker.start()) + 1, 1),
            "a merge conflict",
            "the lock is generated, so it needs no merging by hand",
            fix
            or "Resolve the matrix first. Then take one side, with "
            f"`git checkout --ours {LOCK_FILE}` or `--theirs` (the side that moved a pin, if one "
            "did), and run `forage-gen render --force`.",
        )


def parse_document(data: bytes, file: str, fix: str | None = None) -> LockData:
    """A lock of a format that this release knows. `fix` is the way out if it is damaged."""
    text = decode_utf8(data, file)
    with reading_lock(file, fix):
        try:
            document: LockData = json.loads(text)
        except json.JSONDecodeError:
            _refuse_conflict(text, file, fix)
            raise
        versions = (document["format"], document["recipe"])
        if not all(type(version) is int and version > 0 for version in versions):
            raise ValueError("`format` and `recipe` must be whole numbers from 1 up")
        if versions[0] == FORMAT and versions[1] <= RECIPE:
            return document
    problem = error(
        "lock-too-new",
        "lock",
        detected=f"format {versions[0]}, recipe {versions[1]}",
        constraint=f"this forage-gen knows format {FORMAT} and recipes up to {RECIPE}",
        fix="Upgrade forage-gen.",
    )
    raise InputError([problem.at(Location(file))])


def read_document(root: Path) -> LockData | None:
    path = root / LOCK_FILE
    return parse_document(read_bytes(path), str(path)) if os.path.lexists(path) else None


def read_lock(root: Path) -> Lock:
    document = read_document(root)
    if document is None:
        recipe = rendered_recipe(root)
        return Lock(recipe=recipe, recipe_offered=recipe)
    with reading_lock(str(root / LOCK_FILE)):
        return _parse(document)


def pin_row(pin: Pin, origin: str) -> dict[str, object]:
    row = plain(pin)
    always = ("rev", "nar_hash", "torch", "cuda", "python")
    if_set = (
        "last_modified",
        "doubtful_python",
        "rocm",
        "gfx",
        "inferred",
        "overlays",
        "url",
        "follows",
        "measured",
    )
    return {"origin": origin} | {k: row[k] for k in (*always, *if_set) if row[k] or k in always}


def revisions(pin_rows: Mapping[str, Mapping[str, Any]]) -> LockData:
    """What the recipes were rendered with. Unlike `pins`, it changes only by a render."""
    keys = ("rev", "nar_hash", "torch", "overlays")
    return {name: {key: row[key] for key in keys if key in row} for name, row in pin_rows.items()}


def _block(lines: Iterable[str], brackets: str = "{}") -> str:
    body = ",\n    ".join(lines)
    return f"{brackets[0]}\n    {body}\n  {brackets[1]}" if body else brackets


def _laid_out(key: str, value: Any) -> str:
    """One key's value as JSON. The tables that grow with the matrix have a row to a line.

    That is also the fast way: with `indent`, the encoder is pure Python.
    """
    quote = json.encoder.encode_basestring_ascii
    if key == "variants":
        rows = json.dumps(value, check_circular=False)[1:-1]
        return _block([rows.replace('}, {"name": ', '},\n    {"name": ')], "[]")
    if key == "files":
        return _block([f"{quote(path)}: {quote(value[path])}" for path in sorted(value)])
    if key in ("derivations", "fleet"):
        return _block([f"{quote(name)}: {json.dumps(value[name])}" for name in sorted(value)])
    # Git merges edits to two files only if an unchanged line stands between their digests.
    colon = ":\n      " if key == "sources" else ": "
    text = json.dumps(value, indent=2, separators=(",", colon)).replace(colon + "{", ": {")
    return text.replace("\n", "\n  ")


def lock_text(document: LockData) -> str:
    parts = ["{"]
    for key, value in document.items():
        parts += [f"\n  {json.dumps(key)}: ", _laid_out(key, value), ","]
    return "".join([*parts[:-1], "\n}\n"])


def with_pins(root: Path, pins: Sequence[Pin]) -> str:
    """The text of the present lock, holding these catalog pins in place of its own."""
    path = root / LOCK_FILE
    document = parse_document(read_bytes(path), str(path))
    with reading_lock(str(path)):
        document.setdefault("revisions", revisions(document["pins"]))
        rows = document["pins"] | {pin.name: pin_row(pin, "catalog") for pin in pins}
        return lock_text(document | {"pins": dict(sorted(rows.items()))})


def matrix_file(matrix: str | os.PathLike[str]) -> Path:
    """The matrix that a path names: a folder stands for the matrix.yaml in it."""
    return Path(matrix, "matrix.yaml") if os.path.isdir(Path(matrix)) else Path(matrix)


def load_plan(
    matrix: str | os.PathLike[str] = "matrix.yaml",
    catalog: Catalog | None = None,
    *,
    upgrade_recipe: bool = False,
) -> Plan:
    """Read and judge a matrix, writing nothing.

    The matrix's own overlay is laid over `catalog`, which defaults to the bundled one.
    With `upgrade_recipe` the plan is for the newest recipe, and not for the project's own.
    Raises InputError if a file is malformed, and ForageError if the builds are impossible.
    """
    path = matrix_file(matrix)
    lock = read_lock(path.parent)
    recipe = RECIPE if upgrade_recipe else lock.recipe
    return make_plan(path, catalog or load_catalog(), lock, recipe)
