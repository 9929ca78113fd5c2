"""Evaluating many things in few Nix processes, with an outcome for each."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import Any, NamedTuple, TypeVar

from forage_gen.project.nix.run import ProcessGroup, Run, refuse_if_stranded, run_nix, warnings

T = TypeVar("T")

# Takes how many are done, of how many, and what is under way.
Progress = Callable[[int, int, str], None]

# in-turn.nix prints these.
_NEXT = "trace: forage-gen: next"
_VALUE = "trace: forage-gen: value "


def unseen(done: int, total: int, label: str) -> None:
    """Progress that nobody watches."""


class Limits(NamedTuple):
    """Bounds on memory: each item imports nixpkgs anew, and Nix frees little before it ends."""

    batch_size: int = 8
    jobs: int = 2


class Evaluated(NamedTuple):
    """An item's value, or the run that it stopped."""

    value: Any
    failure: Run | None
    warnings: list[str]


def _outcome(printed: str, failure: Run) -> Evaluated:
    before, found, after = printed.partition(_VALUE)
    if found:
        return Evaluated(json.loads(after.partition("\n")[0]), None, warnings(before))
    return Evaluated(None, failure._replace(stderr=printed), warnings(printed))


def _until_failure(
    items: Sequence[T], arguments: list[str], advance: Callable[[T, int], None], group: ProcessGroup
) -> list[Evaluated]:
    """The outcomes of one Nix process, which stops at the first error."""
    upcoming = iter(items)
    current = items[0]

    def watch(line: str) -> None:
        nonlocal current
        if line == _NEXT:
            current = next(upcoming, current)
            advance(current, 0)
        elif line.startswith(_VALUE):
            advance(current, 1)

    run = run_nix(arguments, watch, group)
    if group.stopped:
        return []
    parts = run.stderr.split(_NEXT + "\n")[1 : len(items) + 1] or [run.stderr]
    outcomes = [_outcome(part, run) for part in parts]
    if failure := outcomes[-1].failure:
        refuse_if_stranded(failure)
        # A signal may be the cost of all the items so far, so the last gets a fresh process.
        if run.status < 0 and len(outcomes) > 1:
            return outcomes[:-1]
        advance(current, 1)
    return outcomes


def evaluate_each(
    items: Sequence[T],
    arguments: Callable[[Sequence[T]], list[str]],
    label: Callable[[T], str],
    progress: Progress,
    limits: Limits,
) -> list[Evaluated]:
    """The outcomes, in the items' order. `arguments` makes Nix put a batch through in-turn.nix."""
    done, counting, group = 0, Lock(), ProcessGroup()

    def advance(item: T, finished: int) -> None:
        nonlocal done
        with counting:
            done += finished
            progress(done, len(items), label(item))

    def evaluate(batch: Sequence[T]) -> list[Evaluated]:
        outcomes: list[Evaluated] = []
        while (rest := batch[len(outcomes) :]) and not group.stopped:
            outcomes += _until_failure(rest, arguments(rest), advance, group)
        return outcomes

    size = max(1, min(limits.batch_size, -(-len(items) // limits.jobs)))
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    with ThreadPoolExecutor(limits.jobs) as pool:
        try:
            return [outcome for found in pool.map(evaluate, batches) for outcome in found]
        finally:
            group.stop()
