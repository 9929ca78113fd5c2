"""Carrying a schedule out: fetch, build, verify and upload, going on past each failure.

Nix's store is the only record of progress, so a run that was cut short is simply started again.
"""

import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol, TextIO

from forage_gen.base.files import unwritable
from forage_gen.base.problems import Problem, error
from forage_gen.base.suggestions import abridged
from forage_gen.project.building.builder import package_job_memory
from forage_gen.project.building.caches import Uploader
from forage_gen.project.building.schedule import Schedule, below
from forage_gen.project.building.states import Buildable, BuildState, Standing
from forage_gen.project.diagnosis import diagnose_file, without_secrets
from forage_gen.project.nix import store
from forage_gen.project.nix.run import cause
from forage_gen.project.nix.store import BuildEvent


class Watcher(Protocol):
    """Whoever shows a build's progress."""

    def step(self, done: int, total: int, label: str) -> None: ...
    def event(self, event: BuildEvent) -> None: ...
    def json_line(self, line: str) -> None: ...
    def settled(self, standing: Standing) -> None: ...


class BuildRun:
    """One run. `standings` and `problems` are true at any moment, also after an interruption."""

    def __init__(
        self, schedule: Schedule, uploader: Uploader | None, out_dir: Path, watcher: Watcher
    ) -> None:
        self.standings = {standing.name: standing for standing in schedule.standings}
        self.problems: list[Problem] = []
        self._schedule, self._uploader = schedule, uploader
        self._out_dir, self._watcher = out_dir, watcher
        self._left = set(schedule.graph)
        self._failed: set[str] = set()
        self._done = self._total = 0
        self._folder = Path()

    def run(self, shared_only: bool = False) -> None:
        schedule = self._schedule
        busy = {item.name for item in schedule.work}
        ready = [item for item in schedule.found.buildables if item.name not in busy]
        batches = [] if shared_only else list(self._batches())
        self._total = len(batches) + bool(schedule.shared) + len(ready) * (not shared_only)
        with tempfile.TemporaryDirectory(prefix="forage-gen-") as folder:
            self._folder = Path(folder)
            # The garbage collector may run in the hours between evaluating and building.
            store.hold((item.holder for item in schedule.work), self._folder)
            for item in () if shared_only else ready:
                self._collect(item)
            if schedule.shared:
                self._step("Building shared dependencies")
                built = self._build(schedule.shared, schedule.work, "shared")
                self._upload(store.outputs(built), "the shared dependencies")
            for batch in batches:
                self._make(batch)

    def _batches(self) -> Iterator[list[Buildable]]:
        """Remote builders get all their work at once, and this machine one package at a time."""
        work, in_turn = self._schedule.work, dict[str, Buildable]()
        for item in work:
            waits = not in_turn.keys().isdisjoint(item.package.built_on)
            if waits or not self._schedule.builders.is_remote(item):
                in_turn[item.name] = item
        if remote := [item for item in work if item.name not in in_turn]:
            yield remote
        yield from ([item] for item in in_turn.values())

    def _step(self, label: str) -> None:
        self._watcher.step(self._done, self._total, label)
        self._done += 1

    def _settle(self, item: Buildable, state: BuildState, uploaded: bool = False) -> None:
        standing = self.standings[item.name]._replace(state=state)
        if uploaded and self._uploader:
            standing = standing._replace(cache=self._uploader.cache.url)
        self.standings[item.name] = standing
        self._watcher.settled(standing)

    def _realise(self, paths: Sequence[str], settings: Sequence[str]) -> tuple[bool, list[str]]:
        """Whether Nix succeeded, and its own messages. Each build's log is saved."""
        messages: list[str] = []
        logs: dict[str, TextIO] = {}

        def record(event: BuildEvent) -> None:
            event = event._replace(text=without_secrets(event.text))
            self._watcher.event(event)
            if event.kind == "message":
                messages.append(event.text)
            elif event.kind == "line":
                # Nix keeps its own copy, so a full disk must not end the run.
                with suppress(OSError):
                    if event.path not in logs:
                        close_logs()
                        logs[event.path] = self._log(event.path).open("a", -1, "utf-8", "replace")
                    logs[event.path].write(event.text + "\n")

        def close_logs() -> None:
            while logs:
                with suppress(OSError):
                    logs.popitem()[1].close()

        settings = [*self._schedule.settings, *store.fresh(), *settings]
        try:
            run = store.realise(paths, settings, record, self._watcher.json_line)
        finally:
            close_logs()
        return run.status == 0, messages + [f"error: {cause(run)}"] * (run.status < 0)

    def _log(self, path: str) -> Path:
        return self._folder / f"{Path(path).name}.log"

    def _saved_log(self, label: str) -> Path:
        return self._out_dir / f"result-{label}.log"

    def _report(self, path: str, messages: Sequence[str], label: str) -> None:
        """Save a failure's log, and say what it shows."""
        own = [text for text in messages if path in text and text.startswith("error")]
        said = [text for text in messages if text.startswith("warning") or not own] + own
        log, saved = self._log(path), self._saved_log(label)
        try:
            with log.open("a", encoding="utf-8", errors="replace") as file:
                file.writelines(text + "\n" for text in said)
            saved.unlink(missing_ok=True)
            shutil.move(log, saved)
            found, where = diagnose_file(saved, self._schedule.plan.catalog), f"Its log is {saved}."
        except OSError as failure:
            found, where = (
                [],
                f"Its log cannot be saved ({failure.strerror}): try `nix log {path}`.",
            )
        verb = "built" if path.endswith(".drv") else "fetched"
        failed = error(
            "build-failed",
            "build",
            detected=f"{store.name_of(path)} was not {verb}",
            constraint=" ".join(said[-1].removeprefix("error:").split()) if said else "Nix failed",
            fix=where,
        )
        self.problems += [failed, *found]

    def _build(self, wanted: Collection[str], users: Sequence[Buildable], label: str) -> set[str]:
        """Build derivations, except those above an earlier failure. Returns all that were built."""
        graph, catalog = self._schedule.graph, self._schedule.plan.catalog
        tops = {drv for drv in wanted if drv in self._left}
        if self._failed:
            tops = {drv for drv in tops if self._failed.isdisjoint(below(graph, [drv]))}
        needed = below(graph, tops) & self._left
        if not needed:
            return set()
        tops -= {other for drv in needed for other in graph[drv]}
        per_job = max(package_job_memory(item.package, catalog) for item in users)
        cores, jobs = self._schedule.builders.fitted(per_job)
        limits = ["--cores", str(cores), "--max-jobs", str(jobs)]
        succeeded, messages = self._realise(sorted(tops), limits)
        unbuilt = (
            set() if succeeded else store.missing(tops, self._schedule.settings).builds & needed
        )
        # With --keep-going, Nix has tried each derivation whose inputs are all there.
        for drv in sorted(drv for drv in unbuilt if graph[drv].isdisjoint(unbuilt)):
            self._failed.add(drv)
            owner = next((i.name for i in users if drv in (i.drv, i.check_drv)), None)
            self._report(drv, messages, owner or f"{label}-{store.name_of(drv)}")
        built = needed - unbuilt
        self._left -= built
        store.hold(store.valid(store.outputs(built)), self._folder)
        for drv in built:
            self._log(drv).unlink(missing_ok=True)
        return built

    def _upload(self, paths: Collection[str], what: str) -> bool:
        if not (self._uploader and paths):
            return False
        self._watcher.step(self._done - 1, self._total, f"Copying {what} to the cache")
        if reason := self._uploader.upload(store.valid(paths)):
            self.problems.append(self._uploader.failure(f"{what} could not be copied", reason))
        return not reason

    def _link(self, item: Buildable) -> None:
        link = self._out_dir / f"result-{item.name}"
        if (run := store.add_root([item.out], link)).status:
            fix = "Move it away, or give another `--out-dir`."
            self.problems.append(unwritable(link, "build", cause(run), fix))
        else:
            self._saved_log(item.name).unlink(missing_ok=True)

    def _fetch(self, item: Buildable) -> bool:
        """Asked for an output, Nix never builds, and fetches even what it would rather build."""
        succeeded, messages = self._realise([item.out], [])
        if not succeeded:
            self._report(item.out, messages, item.name)
            self._failed.add(item.drv)
        return succeeded

    def _collect(self, item: Buildable) -> None:
        """Link a package that needs no build, and fetch or upload it as need be."""
        standing = self.standings[item.name]
        self._step(f"{'Fetching' if standing.state == 'cached' else 'Keeping'} {item.name}")
        if standing.state == "cached" and not self._fetch(item):
            self._settle(item, "failed")
            return
        self._link(item)
        paths: set[str] = set()
        if (uploader := self._uploader) and standing.state == "local":
            paths = store.valid(store.outputs([item.drv]))
            # An upload that was cut short may have left some outputs out.
            if standing.cache and (standing.cache != uploader.cache.url or uploader.has_all(paths)):
                paths = set()
        self._settle(item, standing.state, self._upload(paths, item.name))

    def _make(self, batch: Sequence[Buildable]) -> None:
        """Build and verify packages. Only what passes goes to the cache."""
        graph = self._schedule.graph
        self._step(f"Building {abridged(item.name for item in batch)}")
        sound = [item for item in batch if self._has_its_bases(item)]
        drvs = [drv for item in sound for drv in (item.drv, item.check_drv) if drv]
        built = self._build(drvs, sound, batch[0].name)
        rejected: set[str] = set()
        for item in batch:
            finished = self._left.isdisjoint((item.drv, item.check_drv))
            passed = finished and self._has_its_bases(item)
            if not (passed and (store.valid([item.out]) or self._fetch(item))):
                rejected.add(item.drv)
                self._settle(item, "failed")
                continue
            self._link(item)
            made = {item.drv, *(below(graph, [item.drv, item.check_drv]) & built)}
            built -= made
            state: BuildState = "local" if item.out in self._schedule.found.local else "built"
            self._settle(item, state, self._upload(store.outputs(made), item.name))
        # A failed build's dependencies took their hours too.
        spared = (drv for drv in built if rejected.isdisjoint(below(graph, [drv])))
        self._upload(store.outputs(spared), "the dependencies that were built")

    def _has_its_bases(self, item: Buildable) -> bool:
        bases = (self.standings.get(name) for name in item.package.built_on)
        return all(base.state != "failed" for base in bases if base)
