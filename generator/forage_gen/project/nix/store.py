"""Asking Nix's store what it has and lacks, building in it, and copying from it.

`nix-store` is used where it can be, since its arguments and output are the same in every version.
"""

import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from forage_gen.base.problems import InputError, error
from forage_gen.project.nix.run import (
    Run,
    cause,
    refuse_if_stranded,
    run_nix,
    run_program,
    without_colour,
)

# Paths on one command line.
_AT_ONCE = 1000
# Numbers of Nix's `--log-format internal-json`, from libutil's logging.hh.
_BUILD, _SUBSTITUTE, _LOG_LINE, _PHASE = 105, 108, 101, 104
_LEVEL_INFO = 3


class BuildEvent(NamedTuple):
    """`kind` is `start`, `phase` or `line` of a store path's build, or Nix's own `message`."""

    kind: str
    path: str
    text: str = ""


class Missing(NamedTuple):
    """The derivations that Nix would build, how many paths it would fetch, and all that it said."""

    builds: frozenset[str]
    downloads: int
    said: str


def name_of(path: str) -> str:
    return Path(path).name.partition("-")[2].removesuffix(".drv")


def options(settings: Mapping[str, Sequence[str]]) -> list[str]:
    return [
        word for name, values in settings.items() for word in ("--option", name, " ".join(values))
    ]


def _checked(run: Run) -> Run:
    if run.status == 0:
        return run
    refuse_if_stranded(run)
    problem = error(
        "nix-unusable",
        "nix",
        detected="Nix cannot answer for its store",
        constraint=cause(run),
        fix="Mend that, and try again.",
    )
    raise InputError([problem])


def _in_parts(paths: Iterable[str]) -> Iterator[list[str]]:
    listed = sorted(set(paths))
    return (listed[start : start + _AT_ONCE] for start in range(0, len(listed), _AT_ONCE))


def _each(arguments: Sequence[str], paths: Iterable[str]) -> list[Run]:
    return [_checked(run_program("nix-store", [*arguments, *part])) for part in _in_parts(paths)]


def _listed(arguments: Sequence[str], paths: Iterable[str]) -> set[str]:
    return {line for run in _each(arguments, paths) for line in run.stdout.splitlines()}


def configuration() -> dict[str, Any]:
    """Nix's settings. `nix config show` is this command's newer name, which 2.8 lacks."""
    shown = json.loads(_checked(run_nix(["show-config", "--json"])).stdout)
    return {name: setting["value"] for name, setting in shown.items()}


def valid(paths: Iterable[str], store: str | None = None) -> set[str]:
    """Those of the paths that are in this machine's store, or in another."""
    wanted = set(paths)
    other = ["--store", store, *fresh()] if store else []
    return wanted - _listed([*other, "--check-validity", "--print-invalid"], wanted)


def fresh() -> list[str]:
    """The options under which Nix asks a cache again, and not its own notes about that cache."""
    return options({f"narinfo-cache-{answer}-ttl": ["0"] for answer in ("positive", "negative")})


def outputs(derivations: Iterable[str]) -> set[str]:
    return _listed(["--query", "--outputs"], derivations)


def inputs(derivations: Iterable[str]) -> dict[str, set[str]]:
    """The derivations that each one takes directly."""
    found: dict[str, set[str]] = {}
    for part in _in_parts(derivations):
        answer = json.loads(
            _checked(run_nix(["path-info", "--json", "--derivation", *part])).stdout
        )
        # A list up to Nix 2.18, and a map since.
        rows = answer.items() if isinstance(answer, dict) else ((r["path"], r) for r in answer)
        for path, row in rows:
            found[path] = {other for other in row["references"] if other.endswith(".drv")}
    return found


def missing(paths: Iterable[str], settings: Sequence[str]) -> Missing:
    said = "".join(run.stderr for run in _each(["--realise", "--dry-run", *settings], paths))
    sections = re.findall(r"^th.* will be (built|fetched).*\n((?:  /.*\n)+)", said, re.MULTILINE)
    built, fetched = (
        {line.strip() for found, lines in sections if found == kind for line in lines.splitlines()}
        for kind in ("built", "fetched")
    )
    return Missing(frozenset(built), len(fetched), said)


def add_root(paths: Sequence[str], link: Path) -> Run:
    """Link to valid paths, which keeps them from the garbage collector. Nix numbers more links."""
    return run_program("nix-store", ["--realise", "--add-root", str(link), "--indirect", *paths])


def hold(paths: Iterable[str], folder: Path) -> None:
    """Keep valid paths for as long as `folder` is there."""
    for part in _in_parts(paths):
        _checked(add_root(part, Path(tempfile.mkdtemp(dir=folder), "root")))


def _events(line: str, running: dict[int, str]) -> Iterator[BuildEvent]:
    try:
        entry = json.loads(line.removeprefix("@nix ")) if line.startswith("@nix {") else None
    except ValueError:
        entry = None
    match entry:
        case None:
            yield BuildEvent("message", "", line)
        case {"action": "msg", "level": level, "msg": text} if level <= _LEVEL_INFO:
            yield BuildEvent("message", "", without_colour(text))
        case {"action": "start", "type": kind, "fields": [path, *_]} if kind in (
            _BUILD,
            _SUBSTITUTE,
        ):
            running[entry["id"]] = path
            yield BuildEvent("start", path)
        case {"action": "result", "type": kind, "fields": [text]} if entry["id"] in running:
            if kind in (_LOG_LINE, _PHASE):
                label = "line" if kind == _LOG_LINE else "phase"
                yield BuildEvent(label, running[entry["id"]], without_colour(text))


def realise(
    paths: Sequence[str],
    settings: Sequence[str],
    on_event: Callable[[BuildEvent], None],
    on_json: Callable[[str], None],
) -> Run:
    """Build derivations or fetch outputs, as many as can be. `on_json` gets Nix's raw log."""
    running: dict[int, str] = {}

    def read(line: str) -> None:
        on_json(line)
        for event in _events(line, running):
            on_event(event)

    quiet = options({"log-lines": ["0"]})
    arguments = ["--realise", "--keep-going", "--log-format", "internal-json", *quiet, *settings]
    return run_program("nix-store", [*arguments, *paths], read, kept_lines=0)


def add_text(name: str, text: str) -> str:
    with tempfile.TemporaryDirectory(prefix="forage-gen-") as folder:
        (file := Path(folder, name)).write_text(text, "utf-8")
        return _listed(["--add"], [str(file)]).pop()


def copy(paths: Iterable[str], url: str) -> Run | None:
    """Copy paths and their closures to another store. Returns the run that failed, if any."""
    runs = (run_nix(["copy", *fresh(), "--to", url, *part]) for part in _in_parts(paths))
    return next((run for run in runs if run.status), None)


def sign(paths: Iterable[str], key_file: Path) -> Run | None:
    signing = ["store", "sign", "--recursive", "--key-file", str(key_file)]
    runs = (run_nix([*signing, *part]) for part in _in_parts(paths))
    return next((run for run in runs if run.status), None)


def copy_to_cachix(paths: Iterable[str], name: str) -> Run | None:
    runs = (run_program("cachix", ["push", name, *part]) for part in _in_parts(paths))
    return next((run for run in runs if run.status), None)
