"""Finding the cause of a failed build or run in its log, which is read once and never held."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from forage_gen.base.files import MIB
from forage_gen.base.problems import InputError, Location, Problem, error
from forage_gen.base.rules import load_rules
from forage_gen.base.versions import Minor
from forage_gen.catalog.signatures import load_signatures
from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import Catalog
from forage_gen.compat.targets import toolkits_for
from forage_gen.project.nix.run import without_colour

_PIECE = MIB // 4
_LONGEST_LINE = 4096
_SHOWN = 300
# Of one pattern in one piece. A flood of errors has its cause at its start.
_MOST_HITS = 20
_FAILED, _SUCCEEDED, _UNKNOWN = "failed", "succeeded", "failure-unknown"

# What stands before a tool's own line: the job and time of a CI log, and the name of Nix's build.
_PREFIX = re.compile(
    r"(?:(?:[^\t]*\t){0,2}\ufeff?\[?\d{4}-\d\d-\d\d[T ][\d:.,]+Z?\]? )?(?:##\[error\])?"
    r"(?:([\w.+-]+)> )?[\s>]*"
)
_SECRET = re.compile(
    r"(?<=://)[^/\s@]+(?=@)"
    r"|(?<=[?&])([\w-]{0,30}(?:token|password|signature|credential|key|sig)=)(?!/)[^&\s'\"]+",
    re.IGNORECASE,
)
_PACKED = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"PK\x03\x04", b"\x28\xb5\x2f\xfd")


def without_secrets(text: str) -> str:
    """The text with the logins and tokens of its URLs masked."""
    return _SECRET.sub(r"\1***", text) if "://" in text else text


class _Hit(NamedTuple):
    """`kind` is a rule, or says that something failed or succeeded. `value` is the group's."""

    kind: str
    line: int
    build: str | None
    text: str
    value: str


@cache
def _patterns() -> list[tuple[str, str, re.Pattern[str]]]:
    known = load_signatures()
    kinds = {**known.causes, _FAILED: known.failed, _SUCCEEDED: known.succeeded}
    return [
        (kind, text, re.compile(re.escape(text) + "".join(rest), re.MULTILINE))
        for kind, signature in {**kinds, _UNKNOWN: known.errors}.items()
        for text, *rest in signature.lines
    ]


def _pieces(log: TextIO) -> Iterator[str]:
    """Whole lines. One that is too long is cut, and its end is read again."""
    rest = ""
    while piece := log.read(_PIECE):
        piece = rest + piece
        end = piece.rfind("\n") + 1
        rest = piece[end:][-_LONGEST_LINE:]
        yield piece if len(piece) - end > _LONGEST_LINE else piece[:end]
    yield rest


def _hits(piece: str, first_line: int, settled: set[str]) -> Iterator[_Hit]:
    by_line: dict[int, tuple[str, re.Match[str]]] = {}
    for kind, text, pattern in _patterns():
        if kind not in settled and (first := piece.find(text)) >= 0:
            for match in islice(pattern.finditer(piece, first), _MOST_HITS):
                by_line.setdefault(piece.rfind("\n", 0, match.start()) + 1, (kind, match))
    line, counted = first_line, 0
    for start, (kind, match) in sorted(by_line.items()):
        line, counted = line + piece.count("\n", counted, start), start
        prefix = _PREFIX.match(piece, start, match.start())
        assert prefix
        whole = piece[prefix.end() : match.start() + _LONGEST_LINE].partition("\n")[0]
        before = without_secrets(whole[: match.start() - prefix.end()])
        cut = max(0, len(before) - _SHOWN // 2)
        shown = "…" * bool(cut) + without_secrets(whole)[cut:].rstrip()
        shown = shown if len(shown) <= _SHOWN else shown[:_SHOWN] + "…"
        yield _Hit(kind, line, prefix[1], shown, match[1] if match.groups() else "")


def _findings(log: TextIO) -> list[_Hit]:
    """The first hit of each kind, except those after which their build went on to succeed."""
    certain: dict[str, _Hit] = {}
    pending: dict[str | None, dict[str, _Hit]] = {}
    line = 1

    def confirm(builds: Iterable[str | None]) -> None:
        hits = [hit for build in list(builds) for hit in pending.pop(build, {}).values()]
        for hit in sorted(hits, key=lambda hit: hit.line):
            certain.setdefault(hit.kind, hit)

    failed: set[str | None] = set()
    for piece in _pieces(log):
        # A log that was copied from a web page has no-break spaces.
        piece = (without_colour(piece) if "\x1b" in piece else piece).replace("\xa0", " ")
        for hit in _hits(piece, line, certain.keys() - {_FAILED}):
            if hit.kind == _SUCCEEDED:
                pending.pop(hit.build, None)
                continue
            pending.setdefault(hit.build, {}).setdefault(hit.kind, hit)
            if hit.kind == _FAILED:
                failed.add(hit.build)
            if hit.build in failed:
                confirm(pending if hit.build is None else [hit.build])
        line += piece.count("\n")
    confirm(pending)
    return sorted(certain.values(), key=lambda hit: hit.line)


def _span(name: str, versions: Iterable[Minor], what: str) -> str:
    found = sorted(versions)
    if not found:
        return f"The catalog knows no {name} that {what}."
    span = found[0] if len(found) == 1 else f"{found[0]} to {found[-1]}"
    return f"{name} {span} {what}."


def _toolkits(text: str, catalog: Catalog) -> str:
    sm = Capability.parse(text)
    return _span("CUDA", toolkits_for(sm, catalog), f"compiles for {sm}")


def _nixpkgs_toolkits(text: str, catalog: Catalog) -> str:
    sm = Capability.parse(text)
    row = catalog.capabilities.get(sm)
    least, most = (row.nixpkgs_min_cuda, row.nixpkgs_max_cuda) if row else (None, None)
    able = (v for v in toolkits_for(sm, catalog) if (least or v) <= v <= (most or v))
    return _span("CUDA", able, f"builds {sm} in nixpkgs")


def _torches(text: str, catalog: Catalog) -> str:
    sm = Capability.parse(text.removesuffix("+PTX"))
    return _span("torch", (v for v, r in catalog.torch.items() if sm in r.targets), f"lists {sm}")


def _newer_gcc(text: str, catalog: Catalog) -> str:
    able = (v for v, toolkit in catalog.toolkits.items() if (toolkit.gcc_max or 0) > int(text))
    return f"This one takes GCC {text}. {_span('CUDA', able, 'takes a later one')}"


def _specific_target(text: str, catalog: Catalog) -> str:
    sm = Capability.parse(text)
    specific = sm._replace(suffix="a")
    if sm == specific or not toolkits_for(specific, catalog):
        return f"For {sm} only a later SM can help."
    return _toolkits(specific.digits, catalog)


def _rocms(text: str, catalog: Catalog) -> str:
    able = (version for version, rocm in catalog.rocm.items() if text in rocm.gfx_in_rocblas)
    return _span("ROCm", able, f"has {text} in rocBLAS")


def _job_memory(_: str, catalog: Catalog) -> str:
    each = ", ".join(f"{gb} GB for {kind}" for kind, gb in catalog.job_memory_gb.items())
    return f"One compiler of torch needs about {each}."


_ENGINE: dict[str, Callable[[str, Catalog], str]] = {
    "toolkits": _toolkits,
    "nixpkgs_toolkits": _nixpkgs_toolkits,
    "torches": _torches,
    "newer_gcc": _newer_gcc,
    "specific_target": _specific_target,
    "rocms": _rocms,
    "job_memory": _job_memory,
    "scratch": lambda _, c: f"A build of torch needs an estimated {c.estimates.scratch_gb} GB.",
}


def _problem(hit: _Hit, name: str, catalog: Catalog) -> Problem:
    signature = load_signatures().causes.get(hit.kind)
    rule = load_rules()[hit.kind if signature else _UNKNOWN]
    fix = rule.fix
    if signature and signature.ask:
        # The log may hold anything where an SM should be.
        with suppress(ValueError):
            fix += " " + _ENGINE[signature.ask](hit.value, catalog)
    cause = rule.meaning.removesuffix(".")
    cause = cause[0].lower() + cause[1:] if re.match("[A-Z][a-z]* ", cause) else cause
    problem = error(
        rule.id, hit.build or "log", detected=f"`{hit.text}`", constraint=cause, fix=fix
    )
    return problem.at(Location(name, hit.line))


def _unreadable(name: str, reason: str | None, fix: str) -> InputError:
    detected, constraint = f"cannot read {name} ({reason})", "it must be a log, as text"
    problem = error("file-unreadable", "file", detected=detected, constraint=constraint, fix=fix)
    return InputError([problem.at(Location(name))])


def diagnose(log: io.BufferedReader, name: str, catalog: Catalog) -> list[Problem]:
    """The known causes in a log; failing that, its first error; and for a sound one, nothing."""
    start = log.peek(8)[:8]
    if start.startswith(_PACKED):
        raise _unreadable(
            name, "it is compressed", "Unpack it, as in `zcat LOG | forage-gen diagnose -`."
        )
    text = io.TextIOWrapper(log, json.detect_encoding(start), "replace")
    try:
        hits = _findings(text)
    finally:
        text.detach()
    known = [hit for hit in hits if hit.kind not in (_FAILED, _UNKNOWN)]
    first = sorted(hits, key=lambda hit: hit.kind == _FAILED)[:1]
    return [_problem(hit, name, catalog) for hit in known or first]


def diagnose_file(path: Path, catalog: Catalog) -> list[Problem]:
    try:
        with open(path, "rb") as log:
            if path.is_block_device() or (path.is_char_device() and not log.isatty()):
                raise OSError(0, "it is a device")
            return diagnose(log, str(path), catalog)
    except OSError as failure:
        fix = "Check the path and its permissions. `-` reads stdin."
        raise _unreadable(str(path), failure.strerror, fix) from failure
