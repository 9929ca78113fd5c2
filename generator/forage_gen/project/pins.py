"""The pins in a project's matrix.yaml and forage.lock: reading, adding and moving them."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from forage_gen.base.atomic import write_atomic
from forage_gen.base.files import MAX_TEXT_BYTES, decode_text, encode_like, read_bytes, unwritable
from forage_gen.base.problems import (
    ForageError,
    InputError,
    Location,
    Problem,
    error,
    errors,
)
from forage_gen.base.suggestions import BadValue, did_you_mean
from forage_gen.base.yaml_editor import CannotEdit, Edits, block, edited
from forage_gen.base.yaml_reader import YamlReader, is_null
from forage_gen.catalog import load_catalog
from forage_gen.catalog.schema import plain
from forage_gen.compat.facts import Catalog, Pin
from forage_gen.compat.pin_url import NIXPKGS
from forage_gen.matrix.axes import AxisParser
from forage_gen.matrix.pins import PIN_KEYS, pin_name, read_pins
from forage_gen.plan.planner import Plan, with_rocm
from forage_gen.project.end_of_life import end_of_life_problems
from forage_gen.project.lock import LOCK_FILE, load_plan, matrix_file, read_lock, with_pins
from forage_gen.project.nix.batches import Progress
from forage_gen.project.nix.pins import lock_reference, measure
from forage_gen.project.pin_warnings import (
    consequences,
    local_pin,
    meant_for,
    overlay_problems,
    passed_over,
)

PinOrigin = Literal["matrix", "lock", "catalog"]
_MEASURED = ("torch", "cuda", "python", "rocm", "gfx", "measured")


class ProjectPins(NamedTuple):
    """A project's pins: `own` win over `locked`, and those over the catalog's."""

    doc: YamlReader
    catalog: Catalog
    locked: Mapping[str, Pin]
    own: Mapping[str, Pin]
    # The `nixpkgs` key.
    preferred: tuple[str, ...]

    @property
    def root(self) -> Path:
        return self.doc.path.parent

    @property
    def all(self) -> dict[str, Pin]:
        return {**self.catalog.pins, **self.locked, **self.own}

    def origin(self, name: str) -> PinOrigin:
        return "matrix" if name in self.own else "lock" if name in self.locked else "catalog"

    def newer_in_catalog(self, name: str) -> Pin | None:
        """What a locked pin would move to. A colleague's newer release may have written it."""
        offered, held = self.catalog.pins.get(name), self.all[name]
        if offered is None or self.origin(name) != "lock" or facts(offered) == facts(held):
            return None
        return None if 0 < (offered.last_modified or 0) < (held.last_modified or 0) else offered

    def plan(self) -> Plan | ForageError:
        try:
            return load_plan(self.doc.path)
        except ForageError as failure:
            return failure


def facts(pin: Pin) -> dict[str, object]:
    """The pin as its entry under `pins` has it."""
    row = plain(pin)
    return {key: row[key] for key in PIN_KEYS}


def read_project(matrix: Path, text: str | None = None, incomplete: bool = False) -> ProjectPins:
    """Read a project's pins. With `incomplete`, one may lack the keys that measuring fills in."""
    doc = YamlReader(matrix_file(matrix), text)
    locked = read_lock(doc.path.parent).pins
    top = {k: v for k, (_, v) in doc.pairs(doc.top, doc.path.name).items() if not is_null(v)}
    overlay = doc.get(top.get("catalog"), "catalog", doc.project_path)
    catalog = load_catalog(doc.path.parent / overlay if overlay else None)
    own = read_pins(doc, top.get("pins"), AxisParser(catalog))
    preferred = doc.values(top.get("nixpkgs"), "nixpkgs", str)
    if problems := [
        p for p in errors(doc.problems) if not (incomplete and p.rule == "key-missing")
    ]:
        raise InputError(problems)
    return ProjectPins(doc, catalog, with_rocm(locked, catalog), own, preferred)


def _pin_error(rule: str, detected: str, constraint: str, fix: str) -> Problem:
    return error(rule, "pins", detected=detected, constraint=constraint, fix=fix)


def pin_entry(pin: Pin) -> dict[str, object]:
    return {k: v for k, v in facts(pin).items() if v or k == "cuda"}


def _changes(old: Pin | None, new: Pin) -> Edits:
    """The edits for what differs, so that the rest keeps its spelling, aliases and place."""
    if old is None:
        return {("pins", new.name): pin_entry(new)}
    before, after = facts(old), pin_entry(new)
    if old.rocm and not new.rocm:
        after |= {"rocm": [], "gfx": []}
    if old.url and not new.url:
        after["url"] = str(NIXPKGS)
    return {
        ("pins", new.name, key): value
        for key, value in after.items()
        if key != "overlays" and (value != before[key] or not value)
    }


def _identity(pin: Pin) -> tuple[object, ...]:
    return (pin.url or NIXPKGS, pin.rev, pin.nar_hash, pin.torch, pin.cuda, pin.python, pin.gfx)


def awaiting(name: str) -> str:
    """The comment after a `nixpkgs: [...]` that is to start with this pin once it exists."""
    return f"# pin add puts {name} first"


def _with_awaited(text: str, name: str) -> str:
    line = rf"^([ -]*nixpkgs: \[)([^\]\r\n]+\]) +{re.escape(awaiting(name))}(?=\r?$)"
    return re.sub(line, lambda match: f"{match[1]}{name}, {match[2]}", text, flags=re.MULTILINE)


def _new_matrix(path: Path, pins: Sequence[Pin], first: str | None) -> bytes:
    # Read anew: measuring takes minutes, in which the file may have been saved.
    data = read_bytes(path, limit=MAX_TEXT_BYTES)
    project = read_project(path, decode_text(data, str(path)), incomplete=True)
    changes = {k: v for pin in pins for k, v in _changes(project.own.get(pin.name), pin).items()}
    if first and project.preferred[:1] != (first,):
        names = list(dict.fromkeys([first, *project.preferred]))
        changes = {("nixpkgs",): names if names[1:] else first, **changes}
    wanted = {**project.own, **{pin.name: pin for pin in pins}}
    with suppress(CannotEdit, InputError):
        text = edited(project.doc.text, changes)
        for pin in pins:
            text = _with_awaited(text, pin.name)
        found = read_project(path, text, incomplete=True).own
        if all(n in found and _identity(found[n]) == _identity(pin) for n, pin in wanted.items()):
            return encode_like(text, data)
    entries = block({"pins": {pin.name: pin_entry(pin) for pin in pins}}, indent=4)
    detected = "the edit would change more than the pin"
    why = "an anchor or an alias ties its entry to other parts of the file"
    fix = "\n".join(["Write the entry out and try again, or put this in by hand:", *entries])
    problem = _pin_error("pin-not-written", detected, why, fix)
    raise ForageError([problem.at(Location(str(path)))])


def _unwritable(path: Path, reason: str) -> ForageError:
    fix = "Check the permissions of the file and its folder."
    return ForageError([unwritable(path, "pins", reason, fix)])


def _require_writable(path: Path) -> None:
    target = Path(os.path.realpath(path))
    if not (target.is_file() and os.access(target, os.W_OK) and os.access(target.parent, os.W_OK)):
        raise _unwritable(path, "it must be a file that you may replace")


def _save(
    project: ProjectPins, own: Sequence[Pin], locked: Sequence[Pin], first: str | None
) -> None:
    """Write the pins, with `first` at the head of `nixpkgs`, or nothing unless all can be."""
    files = {}
    if own:
        files[project.doc.path] = _new_matrix(project.doc.path, own, first)
    if locked:
        files[project.root / LOCK_FILE] = with_pins(project.root, locked).encode()
    for path in files:
        _require_writable(path)
    for path, data in files.items():
        try:
            write_atomic(path, data)
        except OSError as failure:
            raise _unwritable(path, str(failure.strerror)) from failure


class Move(NamedTuple):
    """A pin before and after. `origin` is where it then stands; `advice` is for one that stays."""

    old: Pin | None
    new: Pin
    origin: PinOrigin
    left_out: Mapping[str, str] = {}
    advice: str = ""
    problems: tuple[Problem, ...] = ()

    @property
    def changed(self) -> bool:
        return self.old is None or facts(self.old) != facts(self.new)


class PinResult(NamedTuple):
    """What a `pin` command did. `unused` are the moved pins that the matrix does not name."""

    moves: list[Move]
    problems: list[Problem]
    unused: tuple[str, ...] = ()


def _argument(text: str, what: str, parse: Callable[[str], str]) -> str:
    try:
        return parse(text)
    except BadValue as bad:
        problem = _pin_error("value-invalid", f"`{text}` as {what}", bad.constraint, bad.fix)
        raise InputError([problem]) from bad


def _locked_anew(
    project: ProjectPins, name: str, reference: str, overlays: tuple[str, ...], progress: Progress
) -> Move:
    _require_writable(project.doc.path)
    progress(0, 0, f"Fetching {name}")
    old = project.all.get(name)
    pin = replace(lock_reference(name, reference), overlays=overlays)
    if old and old.measured and old.nar_hash == pin.nar_hash and old.gfx and not overlays:
        known = replace(pin, **{field: getattr(old, field) for field in _MEASURED})
        # Nix versions spell one reference in several ways, which is no reason to touch the file.
        stays = old.rev == pin.rev and reference == old.follows and name in project.own
        return Move(old, old if stays else known, "matrix")
    measured, left_out = measure(pin, project.root, progress)
    if not overlays:
        return Move(old, measured, "matrix", left_out)
    idle = overlay_problems(measured, project.plan(), project.root, project.catalog, progress)
    return Move(old, measured, "matrix", left_out, problems=tuple(idle))


def _carry_out(
    project: ProjectPins, moves: list[Move], dry_run: bool, first: str | None = None
) -> PinResult:
    moved = [move for move in moves if move.changed or first]
    file = Location(str(project.doc.path))
    problems = [problem for move in moves for problem in move.problems]
    problems += [
        local_pin(move.new).at(file)
        for move in moved
        if move.new.url and move.new.url.is_local and (not move.old or move.old.url != move.new.url)
    ]
    if dry_run or not moved:
        return PinResult(moves, problems)
    before = project.plan()
    own = [move.new for move in moved if move.origin == "matrix"]
    _save(project, own, [move.new for move in moved if move.origin == "lock"], first)
    after = project.plan()
    used = {pin.name for pin in after.pins} if isinstance(after, Plan) else project.preferred
    awaited = [pin.name for pin in own if awaiting(pin.name) in project.doc.text]
    unused = tuple(pin.name for pin in own if pin.name not in (*used, *awaited, first))
    if isinstance(after, Plan):
        for pin in (pin for pin in own if pin.name in (*awaited, first)):
            found = passed_over(pin, meant_for(pin.name, after), after.catalog)
            problems += [problem.at(file) for problem in found]
    return PinResult(moves, [*problems, *consequences(before, after)], unused)


def add_pin(
    matrix: Path,
    name: str,
    reference: str,
    overlays: Sequence[str],
    use: bool,
    dry_run: bool,
    progress: Progress,
) -> PinResult:
    """Lock and measure a nixpkgs, and write it under `pins`. `use` puts it first in `nixpkgs`."""
    _argument(name, "the name", pin_name)
    project = read_project(matrix, incomplete=True)
    paths = [_argument(path, "an overlay", project.doc.project_path) for path in overlays]
    if name in project.own:
        detected = f"there is a pin `{name}` already"
        fix = f"Choose another name, or run `forage-gen pin update {name} --to FLAKE-REF`."
        problem = _pin_error("pin-exists", detected, "pins move only by `pin update`", fix)
        raise ForageError([problem.at(Location(str(project.doc.path)))])
    move = _locked_anew(project, name, reference, tuple(dict.fromkeys(paths)), progress)
    return _carry_out(project, [move._replace(old=None)], dry_run, name if use else None)


def _updated(project: ProjectPins, name: str, to: str | None, progress: Progress) -> Move:
    pin, origin = project.all[name], project.origin(name)
    if reference := to or (pin.follows if origin == "matrix" else None):
        return _locked_anew(project, name, reference, pin.overlays, progress)
    if offered := project.newer_in_catalog(name):
        return Move(pin, offered, origin)
    command = f"forage-gen pin update {name} --to"
    advice = (
        f"It has no `follows`. `{command} FLAKE-REF` gives it one."
        if origin == "matrix"
        else "The catalog has no newer revision. To go past it, run "
        f"`{command} {pin.follows or f'github:NixOS/nixpkgs/{name}'}`."
    )
    return Move(pin, pin, origin, advice=advice)


def update_pins(
    matrix: Path, names: Sequence[str], to: str | None, dry_run: bool, progress: Progress
) -> PinResult:
    """Move the named pins, or all that matrix.yaml and forage.lock hold."""
    project = read_project(matrix, incomplete=True)
    known = project.all
    unknown = [
        _pin_error("pin-unknown", f"`{name}`", "there is no such pin", did_you_mean(name, known))
        for name in names
        if name not in known
    ]
    if unknown:
        raise InputError(unknown)
    chosen = dict.fromkeys(names or (*project.own, *project.locked))
    result = _carry_out(project, [_updated(project, n, to, progress) for n in chosen], dry_run)
    result.problems.extend(end_of_life_problems((m.new for m in result.moves), project.catalog))
    return result
