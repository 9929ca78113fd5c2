"""Pushing an overlay file to a store, and pulling a stored version into a file."""

import getpass
import os
import re
from pathlib import Path
from typing import NamedTuple

from forage_gen.base.files import read_text
from forage_gen.base.problems import ForageError, InputError, Location, Problem, error, warning
from forage_gen.catalog.merge import merge
from forage_gen.catalog.overlay import FactChange, differences
from forage_gen.catalog.overlay_file import changing, write_file
from forage_gen.catalog.overlay_reader import overlay_document, read_overlay
from forage_gen.catalog.store import Store, Stored


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


class Pushed(NamedTuple):
    """A push: what it changed in the store, and what it `merged` into the file."""

    stored: Stored
    changes: list[FactChange]
    merged: list[FactChange]
    warnings: list[Problem]


def push_file(
    store: Store, path: Path, parent: int | None, message: str, force: bool = False
) -> Pushed:
    """Store the file as the version after `parent`, by default after the one that it records.

    What `parent` has changed since the recorded version is merged in.
    """
    doc = overlay_document(path)
    overlay = read_overlay(doc, store.base)
    recorded, warnings = overlay.store_version or 0, list[Problem]()

    def merged(newest: int, current: str) -> str:
        if recorded == newest:
            return doc.text
        # A later number than the store has is that of another store.
        old = store.text(recorded if recorded < newest else 0)
        text, found = merge(doc, old, (newest, current), store.base, force)
        warnings.extend(found)
        return text

    with changing(path):
        parent = recorded if parent is None else parent
        pushed = store.push(doc.text, parent, _user(), message, merged)
    _, before = store.catalog(pushed.version - pushed.is_new)
    after = store.overlay(pushed.version, pushed.text).over(store.base)
    taken = list(differences(overlay.over(store.base), after))
    try:
        write_file(path, pushed.text)
    except ForageError:
        problem = warning(
            "store-unrecorded",
            "store",
            detected=str(path),
            constraint="it cannot be written, so it does not record its version",
            fix=f"Next time, push with `--base {pushed.version}`.",
        )
        warnings.append(problem)
        taken = []
    return Pushed(pushed, list(differences(before, after)), taken, warnings)


def _is_pushed(store: Store, text: str) -> bool:
    """Whether the store holds all that this text does."""
    recorded = re.search(r"""store_version["']?: *["']?([0-9]{1,9})""", text)
    if recorded and int(recorded[1]) <= store.text()[0]:
        return store.text(int(recorded[1]))[1].splitlines() == text.splitlines()
    return not text.strip()


def pull_file(
    store: Store, path: Path, version: int | None, force: bool
) -> tuple[int, list[Problem]]:
    """Write a version, by default the current one, and return its number and the warnings."""
    number, text = store.text(version)
    if not number:
        problem = error(
            "store-version-unknown",
            "catalog",
            detected="an empty store",
            constraint="it has no version",
            fix="Push an overlay first, with `forage-gen catalog push`.",
        )
        raise InputError([problem])
    store.overlay(number, text)
    if os.path.isfile(path) and not force and not _is_pushed(store, read_text(path)):
        problem = error(
            "file-edited",
            "catalog",
            detected="changes that were not pushed",
            constraint="pull would lose them",
            fix="`forage-gen catalog diff` shows them. Push them, pull to another "
            "`--catalog FILE`, or drop them with `--force`.",
        )
        raise ForageError([problem.at(Location(str(path)))])
    bundled = next(entry.bundled for entry in store.log() if entry.version == number)
    write_file(path, text)
    if bundled == store.base.version:
        return number, []
    problem = warning(
        "store-other-release",
        "store",
        detected=f"version {number}, made over the bundled catalog of {bundled}",
        constraint=f"this forage-gen has that of {store.base.version}, whose facts may differ",
        fix="Use one release of forage-gen across the team.",
    )
    return number, [problem]
