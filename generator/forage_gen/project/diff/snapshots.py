"""A lock's packages, as values that are equal when their derivations are, and why two differ."""

import json
import posixpath
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

from forage_gen.base.suggestions import abridged
from forage_gen.catalog.builders import load_builder_facts
from forage_gen.compat.facts import Catalog
from forage_gen.plan.packages import Row
from forage_gen.plan.variants import name_beside
from forage_gen.project.lock import LockData
from forage_gen.project.sources import EVALUATED

# The keys of a row in `derivations` that name an entry of `sources`.
SOURCE_KEYS = ("extend", "arguments", "folder", "manifest")

# Those that are no setting, or are compared in their own way.
_APART = ("name", "nixpkgs", "kernels", "env", "open")
# The fields of a record that enter the derivation, for the kinds that have any.
_AXES = {
    "torch": ("system", "python", "cuda", "rocm", "gpu_arch", "cpu_isa", "blas"),
    "kernel": ("gpu_arch",),
}

Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class SourceDigests:
    """A file or folder of the user's. `digests` are by path from it, so moving it changes none."""

    path: str = field(compare=False)
    digests: Pairs


@dataclass(frozen=True)
class PinSnapshot:
    name: str = field(compare=False)
    torch: str = field(compare=False)
    rev: str
    nar_hash: str
    overlays: tuple[SourceDigests, ...]


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """A package in a lock, built on `torch`. `settings` is None if the lock does not tell.

    `kernels` are an environment's, which it builds on its own torch.
    """

    record: Row = field(compare=False)
    derivation: str
    axes: Pairs = ()
    settings: Pairs | None = ()
    sources: tuple[tuple[str, SourceDigests], ...] = ()
    nixpkgs: PinSnapshot | None = None
    torch: "Snapshot | None" = None
    kernels: tuple["Snapshot", ...] = ()

    @property
    def name(self) -> str:
        return str(self.record["name"])

    @property
    def kind(self) -> str:
        return str(self.record["kind"])


def _words(value: Any) -> str:
    if isinstance(value, list):
        return shlex.join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)


def _pairs(values: Mapping[str, Any]) -> Pairs:
    return tuple((key, _words(value)) for key, value in values.items() if value not in (None, []))


def _settings(row: Row, paths: Sequence[str], kind: str) -> Pairs:
    stock = load_builder_facts().torch_system_features if kind == "torch" else ()
    features = [name for name in row.get("system_features", ()) if name not in stock]
    plain = {key: value for key, value in row.items() if key not in (*_APART, *paths)}
    env = [(f"env.{name}", shlex.quote(value)) for name, value in row.get("env", {}).items()]
    return (*_pairs(plain | {"system_features": features}), *sorted(env))


def _companions(records: Mapping[str, Row], catalog: Catalog) -> dict[str, tuple[str, str]]:
    """The torch and the package of each companion, whose own record names neither."""
    torches = (name for name, record in records.items() if record["kind"] == "torch")
    pairs = ((torch, package) for torch in torches for package in catalog.companions)
    found = {name_beside(*pair): pair for pair in pairs}
    return {n: pair for n, pair in found.items() if records.get(n, {}).get("kind") == "companion"}


def read_packages(document: LockData, catalog: Catalog) -> dict[str, Snapshot]:
    """A lock's packages by name, in its order."""

    @cache
    def source(top: str) -> SourceDigests:
        digests = document["sources"].get(top, {top: f"? {top}"})
        relative = {posixpath.relpath(path, top): str(d) for path, d in digests.items()}
        return SourceDigests(top, tuple(sorted(relative.items())))

    @cache
    def nixpkgs(name: str) -> PinSnapshot:
        row = document["revisions"][name]
        overlays = tuple(map(source, row.get("overlays", ())))
        return PinSnapshot(name, str(row["torch"]), str(row["rev"]), str(row["nar_hash"]), overlays)

    records = {record["name"]: record for record in document["variants"]}
    companions, rows = _companions(records, catalog), document["derivations"]
    found: dict[str, Snapshot] = {}
    for name, record in records.items():
        row, host = rows.get(name, {}), record.get("built_against")
        derivation = str(row.get("name", name))
        if name in companions:
            host, package = companions[name]
            derivation = name_beside(found[host].derivation, package)
            row = (
                rows.get(host) and {"system_features": rows[host].get("system_features", ()), **row}
            ) or {}
        if record["kind"] == "torch":
            row = {key: value for key, value in row.items() if key != "packages"}
        elif row.get("open"):
            others = rows[host].get("packages", {}).items()
            row = row | {f"maybe.{key}": value for key, value in others if key not in row}
        pin = row.get("nixpkgs") or record["nixpkgs"]
        files = (k for k, v in row.items() if isinstance(v, str) and v in document["sources"])
        paths = [k for k in dict.fromkeys((*SOURCE_KEYS, *files)) if k in row and k != "nixpkgs"]
        kernels = (found[kernel] for kernel in row.get("kernels", ()))
        found[name] = Snapshot(
            record=record,
            derivation=derivation,
            axes=_pairs({axis: record.get(axis) for axis in _AXES.get(record["kind"], ())}),
            settings=_settings(row, paths, record["kind"]) if row else None,
            sources=tuple((key, source(row[key])) for key in paths),
            nixpkgs=nixpkgs(pin) if pin else None,
            torch=found[host] if host else None,
            kernels=tuple(replace(k, torch=None, nixpkgs=None) for k in kernels),
        )
    return found


_MOST_FILES = 3
_DIGESTS = {
    "catalog": "the catalog's flags or libraries for it changed",
    "settings": "its settings from build.toml changed",
}
_UNSET = {"ptx": "false", "multi_gpu": "true", "specialise_libraries": "false", "recipe": "1"}
_SOURCES = {
    "arguments": "the builder's arguments",
    "folder": "its source",
    "manifest": "its build.toml",
}


class Reason(NamedTuple):
    """A cause of a rebuild. `detail` may hold the user's text.

    Unless it is `certain`, only Nix can tell whether it matters.
    """

    what: str
    detail: str = ""
    certain: bool = True

    def __str__(self) -> str:
        return f"{self.what}: {self.detail}" if self.detail else self.what


def _values(old: Pairs, new: Pairs) -> Iterator[Reason]:
    before, after = dict(old), dict(new)
    for key in before | after:
        if before.get(key) == after.get(key):
            continue
        if key in _DIGESTS:
            yield Reason(_DIGESTS[key])
        else:
            unset = _UNSET.get(key, "(none)")
            yield Reason(f"{key} changed", f"{before.get(key, unset)} -> {after.get(key, unset)}")


def _paths(sources: Sequence[SourceDigests]) -> str:
    return ", ".join(source.path for source in sources) or "(none)"


def _sources(
    what: str, old: Sequence[SourceDigests], new: Sequence[SourceDigests]
) -> Iterator[Reason]:
    if old == new:
        return
    if [source.path for source in old] != [source.path for source in new]:
        copied = what in (_SOURCES["folder"], _SOURCES["manifest"]) or "patches" in what.split(".")
        yield Reason(f"{what} changed", f"{_paths(old)} -> {_paths(new)}", copied)
        return
    edited = {}
    for one, other in zip(old, new, strict=True):
        for path, digest in set(one.digests) ^ set(other.digests):
            edited[posixpath.normpath(posixpath.join(other.path, path))] = digest
    certain = not any(digest.startswith(EVALUATED) for _, digest in new[0].digests)
    yield Reason(f"{what} changed", abridged(sorted(edited), _MOST_FILES), certain)


def _nixpkgs(old: PinSnapshot, new: PinSnapshot) -> Iterator[Reason]:
    if old.rev != new.rev:
        detail = f"{old.name} {old.rev[:7]} -> {new.name} {new.rev[:7]}"
        torch = f", torch {old.torch} -> {new.torch}" if old.torch != new.torch else ""
        yield Reason("nixpkgs moved", detail + torch)
    elif old.nar_hash != new.nar_hash:
        yield Reason("the nar_hash of its nixpkgs changed", new.name)
    yield from _sources("the pin's overlays", old.overlays, new.overlays)


def _torch(old: Snapshot | None, new: Snapshot | None, kind: str) -> Iterator[Reason]:
    if old is None or new is None or old == new:
        return
    found = reasons(old, new)
    if kind == "companion":
        yield from found
    elif old.derivation == new.derivation:
        yield Reason(
            f"its {new.kind} is rebuilt", new.name, any(reason.certain for reason in found)
        )
    else:
        yield Reason("it is compiled against another torch", f"{old.name} -> {new.name}")


def _kernels(old: Sequence[Snapshot], new: Sequence[Snapshot]) -> Iterator[Reason]:
    before, after = (" ".join(kernel.name for kernel in side) or "(none)" for side in (old, new))
    if before != after:
        yield Reason("kernels changed", f"{before} -> {after}")
        return
    for one, other in zip(old, new, strict=True):
        if one != other:
            certain = any(reason.certain for reason in reasons(one, other))
            yield Reason("its kernel is rebuilt", other.name, certain)


def _reasons(old: Snapshot, new: Snapshot) -> Iterator[Reason]:
    if old.nixpkgs and new.nixpkgs:
        yield from _nixpkgs(old.nixpkgs, new.nixpkgs)
    yield from _torch(old.torch, new.torch, new.kind)
    yield from _kernels(old.kernels, new.kernels)
    yield from _values(old.axes, new.axes)
    if old.settings is None or new.settings is None:
        return
    if (old.record.get("builder"), old.kind) != (new.record.get("builder"), new.kind):
        yield Reason("another builder makes it")
        return
    for reason in _values(old.settings, new.settings):
        # A kernel's GPUs are among its settings.
        if old.axes == new.axes or reason.what != _DIGESTS["settings"]:
            yield reason
    before, after = dict(old.sources), dict(new.sources)
    for key in before | after:
        sides = ([side[key]] if key in side else [] for side in (before, after))
        yield from _sources(_SOURCES.get(key, key), *sides)


def _qualified(reason: Reason) -> Reason:
    """Only Nix knows whether a package is built on one that stands under `maybe`."""
    what = reason.what.removeprefix("maybe.")
    return reason if what == reason.what else Reason(what, reason.detail, certain=False)


def reasons(old: Snapshot, new: Snapshot) -> tuple[Reason, ...]:
    """Why two packages differ. There is at least one reason."""
    if found := tuple(dict.fromkeys(map(_qualified, _reasons(old, new)))):
        return found
    if old.settings is None:
        return (Reason("its recipe differs, and the lock is too old to say how", certain=False),)
    return (Reason("its derivation's name changed", f"{old.derivation} -> {new.derivation}"),)
