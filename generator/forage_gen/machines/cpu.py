"""Reading `lscpu`, its JSON, /proc/cpuinfo and macOS's `sysctl`."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

# lscpu translates its labels, so a list of flags is known by how it starts.
_FLAGS = re.compile(r"(?i:^\s*(?:flags|features)\s*:)(.*)|:\s*((?:fpu|fp asimd) .*)")
_MORE_FLAGS = re.compile(r"[a-z0-9_ \t]+(\.\.\.|>)?\s*")
_ARCHITECTURE = re.compile(
    r"[^:]+:\s+(x86_64|aarch64|i[3-6]86|armv[5-8]l|ppc64(?:le)?|riscv64|s390x|loongarch64)\s*"
)
_MODEL = re.compile(r"\s*(?:model name|machdep\.cpu\.brand_string)\s*:(.*)", re.IGNORECASE)
_CORE = re.compile(r"\s*processor\s*:\s*([0-9]{1,6})\s*")
_JSON_FIELD = re.compile(r'"field"\s*:\s*"([^"]*)"\s*,\s*"data"\s*:\s*"([^"]*)"')
# Under Rosetta an Apple CPU shows Intel's features too, so the first that matches counts.
_MACS = {
    "aarch64": re.compile(
        r"(?m)^\s*(hw\.optional\.arm64\s*: 1|machdep\.cpu\.brand_string\s*: Apple"
        r"|Python platform\s*: macOS-\S*-arm64)"
    ),
    "x86_64": re.compile(
        r"(?m)^\s*(machdep\.cpu\.(features\s*:|brand_string\s*:.*Intel)"
        r"|Python platform\s*: macOS-\S*-x86_64)"
    ),
}
# Every CPU of an architecture has the first of these, so a list without any of them is cut off.
_SIGNS = {"x86_64": {"sse2", "pni", "avx"}, "aarch64": {"asimd"}}


class CpuOutput(NamedTuple):
    """What is said of the CPU. `flags` has, for each run of a command, those of every core."""

    architectures: frozenset[str]
    flags: tuple[frozenset[str], ...]
    model: str | None
    cut_off: bool
    is_mac: bool = False

    @property
    def found(self) -> bool:
        return bool(self.architectures or self.model or self.cut_off)


def _runs(lines: Sequence[str]) -> Iterator[list[tuple[str, ...]]]:
    """The lists of flags of each run of a command, as the lines that they were wrapped into.

    Only the cores of one /proc/cpuinfo, which are numbered upwards, share a run.
    """
    run: list[tuple[str, ...]] = []
    last = core = -1
    for index, line in enumerate(lines):
        if match := _CORE.fullmatch(line):
            core = int(match[1])
        elif match := _FLAGS.search(line):
            if not core > last >= 0:
                yield run
                run = []
            following = (lines[after] for after in range(index + 1, len(lines)))
            rest = islice(takewhile(_MORE_FLAGS.fullmatch, following), 1000)
            run.append((match[1] or match[2] or "", *rest))
            last, core = core, -1
    yield run


def _words(pieces: Sequence[str]) -> frozenset[str]:
    """Lines break between words or inside one, so each break counts both ways.

    Half a flag that spells another (`avx` of `avx512f`) is one that the whole implies.
    """
    rows = [words for piece in pieces if (words := piece.split())]
    mended = (before[-1] + after[0] for before, after in pairwise(rows))
    return frozenset((*mended, *(word for words in rows for word in words)))


def read_cpu(lines: Sequence[str]) -> CpuOutput:
    everything = "\n".join(lines)
    if fields := _JSON_FIELD.findall(everything):
        others = _JSON_FIELD.sub("", everything).split("\n")
        lines = [*others, *(f"{label.rstrip(':')}: {value}" for label, value in fields)]
    models = (match[1].strip() for line in lines if (match := _MODEL.match(line)))
    model = next(filter(None, models), None)
    architectures = {match[1] for line in lines if (match := _ARCHITECTURE.fullmatch(line))}
    mac = next((name for name, sign in _MACS.items() if sign.search(everything)), None)
    flags, cut_off = [], False
    for run in _runs(lines):
        lists, whole = {"".join("".join(pieces).split()): pieces for pieces in run}, []
        for text, pieces in lists.items():
            words = _words(pieces)
            signs = {name for name, wanted in _SIGNS.items() if wanted & words}
            architectures |= signs
            # `head` leaves the last core with the start of the others' list.
            if any(other != text and other.startswith(text) for other in lists):
                continue
            if signs and "..." not in text and not text.endswith(">"):
                whole.append(words)
            elif signs or "fpu" in words:
                cut_off = True
        flags += [frozenset.intersection(*whole)] if whole else []
    architectures.update([mac] if mac else ())
    return CpuOutput(frozenset(architectures), tuple(flags), model, cut_off, bool(mac))
