"""`forage-gen build`."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from forage_gen.base.files import unwritable
from forage_gen.base.problems import ForageError, InputError, Problem, error, errors
from forage_gen.cli.options import DEFAULT_MATRIX, AsJson
from forage_gen.cli.output import (
    REFUSED,
    exit_status,
    note,
    paragraph,
    printable,
    progress_bar,
    report,
    reporting,
    say,
    say_json,
    verdict_json,
)
from forage_gen.cli.status import CacheOption, NixpkgsSource, standing_line, tally
from forage_gen.cli.summary import counted, describe_cost, span
from forage_gen.plan.costs import MIB_PER_GB
from forage_gen.project.building.builder import package_job_memory
from forage_gen.project.building.caches import Uploader, cache_to_fill, with_options
from forage_gen.project.building.running import BuildRun
from forage_gen.project.building.schedule import Schedule, schedule
from forage_gen.project.building.states import Standing
from forage_gen.project.diagnosis import without_secrets
from forage_gen.project.lock import load_plan
from forage_gen.project.nix import store

# Ninja's and Make's own counts.
_COUNT = re.compile(r"\[ *([0-9]+/[0-9]+|[0-9]+%)\]")
_INTERRUPTED = error(
    "build-interrupted",
    "build",
    detected="the build was stopped",
    constraint="what had finished is kept",
    fix="Run the same command to go on from there.",
)


class _Display:
    """A run's progress: in nix-output-monitor, in a bar, or as plain lines."""

    def __init__(self, quiet: bool, logs: bool) -> None:
        self._quiet, self._logs = quiet, logs
        self._is_live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._is_live &= not (quiet or logs)
        self._nom = shutil.which("nom") if self._is_live else None
        self._monitor: subprocess.Popen[bytes] | None = None
        self._bar: Callable[[int, int, str], None] | None = None
        self._shown = ExitStack()
        self._count = (0, 0)

    def close(self) -> None:
        """Give the terminal back."""
        self._shown.close()
        monitor, self._monitor, self._bar = self._monitor, None, None
        if monitor:
            monitor.communicate()

    def step(self, done: int, total: int, label: str) -> None:
        self.close()
        self._count = (done, total)
        if self._is_live and not self._nom:
            self._bar = self._shown.enter_context(progress_bar())
            self._bar(done, total, label)
        elif not self._quiet:
            note(f"[{done + 1}/{total}] {label}")

    def event(self, event: store.BuildEvent) -> None:
        if self._nom or (self._quiet and not self._logs):
            return
        name = store.name_of(event.path)
        is_notice = event.kind == "line" and event.text.startswith("forage-gen: lowering")
        if is_notice or (self._logs and event.kind in ("line", "message")):
            sys.stderr.write(printable(f"{name and f'{name}> '}{event.text}".expandtabs()) + "\n")
        elif self._bar and event.kind in ("start", "phase"):
            self._bar(*self._count, f"{name} {event.text}")
        elif self._bar and event.kind == "line" and (count := _COUNT.match(event.text)):
            self._bar(*self._count, f"{name} {count[1]}")
        elif event.kind == "start" and event.path.endswith(".drv"):
            note(f"  {name}")

    def json_line(self, line: str) -> None:
        if not self._nom:
            return
        # A monitor that fails must not end the build.
        with suppress(OSError):
            self._monitor = self._monitor or subprocess.Popen(
                [self._nom, "--json"], stdin=subprocess.PIPE, stdout=sys.stderr, bufsize=0
            )
            assert self._monitor.stdin
            self._monitor.stdin.write(f"{without_secrets(line)}\n".encode())

    def settled(self, standing: Standing) -> None:
        self.close()
        if not self._quiet:
            say(standing_line(standing))
            sys.stdout.flush()


def _summary(planned: Schedule, uploader: Uploader | None) -> Iterator[str]:
    builders = planned.builders
    shared = f", {len(planned.shared)} of them shared and first" if planned.shared else ""
    yield (
        f"{tally(planned.standings)}. Nix has {counted(len(planned.graph), 'derivation')} to "
        f"build{shared}, and {counted(planned.downloads, 'path')} to fetch."
    )
    if planned.cost.hours[1]:
        yield describe_cost(planned.cost, "these")
    if here := [item for item in planned.work if not builders.is_remote(item)]:
        needs = (package_job_memory(item.package, planned.plan.catalog) for item in here)
        cores = sorted({builders.fitted(need)[0] for need in needs})
        used = span(cores[0], cores[-1])
        low, high = (round(hours * planned.cost.cores / cores[0]) for hours in planned.cost.hours)
        is_slower = high > planned.cost.hours[1] and len(here) == len(planned.work)
        slower = f", which may take {span(low, high, 'hour')}" if is_slower else ""
        yield (
            f"With {builders.memory_mib / MIB_PER_GB:.0f} GB of memory, builds here use {used} of "
            f"{counted(builders.cores, 'core')}{slower}."
        )
    if remote := len(planned.work) - len(here):
        yield f"Remote builders take {counted(remote, 'package')}."
    if uploader:
        yield f"Results are copied to {uploader.cache.url}."


def _finish(
    standings: Collection[Standing], problems: Sequence[Problem], as_json: bool, **more: Any
) -> None:
    if as_json:
        say_json({"packages": [s._asdict() for s in standings], **more, **verdict_json(problems)})


def _made(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise PermissionError(0, "Permission denied")
    except OSError as failure:
        problem = unwritable(folder, "build", str(failure.strerror), "Give another `--out-dir`.")
        raise InputError([problem]) from failure
    return folder


def _flag(name: str, text: str, *more: str) -> Any:
    return typer.Option(name, *more, help=text)


def _path(text: str) -> Any:
    return typer.Option(metavar="PATH", help=text, readable=False)


def build(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="Packages, or patterns such as '*-sm90-*'."),
    ] = None,
    matrix: Annotated[Path, _path("The matrix, or its folder.")] = DEFAULT_MATRIX,
    dry_run: Annotated[bool, _flag("--dry-run", "Only check, and show what is to do.")] = False,
    cache: CacheOption = None,
    sign_key: Annotated[Path | None, _path("Sign what is copied with this secret key.")] = None,
    no_push: Annotated[bool, _flag("--no-push", "Copy nothing to the cache.")] = False,
    no_verify: Annotated[bool, _flag("--no-verify", "Keep results without verifying.")] = False,
    must_push: Annotated[
        bool, _flag("--must-push", "Build nothing unless the cache takes uploads.")
    ] = False,
    shared_only: Annotated[
        bool, _flag("--shared-only", "Build only the dependencies that variants share.")
    ] = False,
    cores: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="At most N cores for each build.")
    ] = None,
    out_dir: Annotated[Path | None, _path("For links and logs, if not beside the matrix.")] = None,
    logs: Annotated[bool, _flag("--print-build-logs", "Print the builds' output.", "-L")] = False,
    nixpkgs_src: NixpkgsSource = None,
    as_json: AsJson = False,
) -> None:
    """Check the builder, then build what is missing, verify it and copy it to the cache."""
    with reporting(as_json, packages=[]):
        plan = load_plan(matrix)
        caches = with_options(plan.spec.caches, cache or ())
        filled = None if no_push else cache_to_fill(caches)
        if not filled and (must_push or sign_key):
            option = "--must-push" if must_push else "--sign-key"
            raise typer.BadParameter("there is no cache to copy to.", param_hint=option)
        config = store.configuration() | ({"cores": cores} if cores else {})
        uploader = Uploader(filled, config, sign_key) if filled else None
        with progress_bar(as_json) as progress:
            planned = schedule(
                plan,
                names or (),
                caches,
                config,
                nixpkgs_src,
                progress,
                shared_only=shared_only,
                verify=not no_verify,
            )
        problems = list(planned.problems)
        starts = not (dry_run or errors(problems))
        has_uploads = planned.work or any(
            s.state == "local" and not s.cache for s in planned.standings
        )
        if uploader and has_uploads:
            problems += uploader.key_problems()
            if starts and not errors(problems) and (refusal := uploader.probe(must_push)):
                problems.append(refusal)
                uploader = None
        starts = starts and not errors(problems)
        folder = _made(out_dir or plan.spec.root) if starts else Path()

    facts = {"derivations": len(planned.graph), "estimate": planned.cost._asdict()}
    if not as_json:
        for standing in planned.standings:
            if not starts or standing.state in ("missing", "unknown", "skipped"):
                (note if starts else say)(standing_line(standing))
        for line in _summary(planned, uploader):
            if starts:
                note(line)
            else:
                say(paragraph(line))
        report(problems)
    if not starts:
        _finish(planned.standings, problems, as_json, **facts)
        raise typer.Exit(REFUSED if errors(problems) else 0)

    status = 0
    with closing(_Display(as_json, logs)) as display:
        run = BuildRun(planned, uploader, folder, display)
        try:
            run.run(shared_only)
        except ForageError as failure:
            run.problems += failure.problems
            status = exit_status(failure)
        except (KeyboardInterrupt, SystemExit) as stop:
            run.problems.append(_INTERRUPTED)
            code = getattr(stop, "code", None)
            status = code if isinstance(code, int) else 128 + signal.SIGINT
    if not as_json:
        report(run.problems)
        say(f"{tally(run.standings.values())}.")
    _finish(run.standings.values(), [*problems, *run.problems], as_json, **facts)
    raise typer.Exit(status or (REFUSED if errors(run.problems) else 0))
