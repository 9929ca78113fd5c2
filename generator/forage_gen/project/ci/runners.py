"""Which GitHub runner builds for which system and CPU level, from checked options."""

import re
from collections.abc import Iterable, Iterator, Sequence

from forage_gen.base.problems import InputError, Problem, error, warning
from forage_gen.base.suggestions import BadValue, did_you_mean
from forage_gen.catalog.builders import load_builder_facts
from forage_gen.compat.facts import Catalog
from forage_gen.matrix.axes import AxisParser


def invalid(option: str, text: str, constraint: str, fix: str) -> InputError:
    detected = f"`{text}` in `{option}`"
    problem = error("ci-option-invalid", option, detected=detected, constraint=constraint, fix=fix)
    return InputError([problem])


def checked(option: str, text: str, punctuation: str, example: str) -> str:
    """A name of letters, digits and that punctuation, which nothing would take for an option."""
    if re.fullmatch(f"[A-Za-z0-9][A-Za-z0-9{re.escape(punctuation)}]*", text):
        return text
    constraint = f"it starts with a letter or digit, and holds only those and `{punctuation}`"
    raise invalid(option, text, constraint, f"Write it as in `{option} {example}`.")


def read_shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if match and 1 <= int(match[1]) <= int(match[2]):
        return int(match[1]), int(match[2])
    fix = "Write it as in `--shard 2/3`."
    raise invalid("--shard", text, "it must be K/N, with K from 1 to N", fix)


Labels = tuple[str, ...]

# The key for the runner of the job that chooses the builds.
PLAN = "plan"
_EXAMPLE = "avx512=self-hosted,big-cpu"


class Runners:
    """The runner for each build. `given` holds the user's choices, by CPU level or system."""

    def __init__(self, options: Sequence[str], catalog: Catalog) -> None:
        self._catalog = catalog
        self._standard = load_builder_facts().runners
        self.given = dict(map(self._read, options))

    def _read(self, option: str) -> tuple[str, Labels]:
        key, _, labels = (part.strip() for part in option.partition("="))
        if not labels:
            fix = f"Write it as in `--runner {_EXAMPLE}`."
            raise invalid("--runner", option, "it must be SYSTEM=LABELS or ISA=LABELS", fix)
        if key not in self._standard and key != PLAN:
            try:
                key = AxisParser(self._catalog).cpu_isa(key)
            except BadValue:
                fix = did_you_mean(key, [*self._standard, *self._catalog.isas, PLAN])
                raise invalid("--runner", key, "it is no system and no CPU level", fix) from None
        return key, tuple(
            checked("--runner", label.strip(), " ._:/=+@-", _EXAMPLE) for label in labels.split(",")
        )

    def _standard_has(self, system: str, isa: str | None) -> bool:
        isas, highest = self._catalog.isas, self._standard[system].cpu_isa
        return not (isa and highest) or set(isas[isa].features) <= set(isas[highest].features)

    def labels(self, system: str, isa: str | None) -> Labels:
        if given := self.given.get(isa or system) or self.given.get(system):
            return given
        standard = self._standard[system]
        if isa and not self._standard_has(system, isa):
            return (*standard.self_hosted, isa)
        return (standard.hosted,)

    def is_standard(self, labels: Labels) -> bool:
        patterns = (runner.labels for runner in self._standard.values())
        return len(labels) == 1 and any(re.fullmatch(pattern, labels[0]) for pattern in patterns)

    def warnings(self, torch_builds: Iterable[tuple[str, str | None]]) -> Iterator[Problem]:
        """The warnings about the runners of torch builds with these systems and CPU levels."""
        small: dict[str, str] = {}
        for system, isa in dict.fromkeys(torch_builds):
            labels = self.labels(system, isa)
            if self.is_standard(labels):
                small.setdefault(system, labels[0])
            if self._standard_has(system, isa):
                continue
            if self.is_standard(labels):
                yield warning(
                    "ci-runner-doubtful",
                    "--runner",
                    detected=f"{isa} builds on {labels[0]}",
                    constraint=f"a builder must have {isa} itself, and GitHub does not promise it",
                    fix=f"Name a runner that has it, with `--runner {isa}=LABEL`.",
                )
            elif not self.given.keys() & {isa, system}:
                yield warning(
                    "ci-needs-own-runner",
                    "--runner",
                    detected=f"{isa} builds wait for a runner labelled {', '.join(labels)}",
                    constraint=f"a builder must have {isa} itself, and GitHub's may not",
                    fix=f"Register one, or name another with `--runner {isa}=LABEL`.",
                )
        if small:
            facts = load_builder_facts()
            yield warning(
                "ci-runner-doubtful",
                "--runner",
                detected=f"torch builds on {', '.join(small.values())}",
                constraint=f"GitHub promises {facts.hosted_disk_gb} GB of disk there and stops a "
                f"job after {facts.hosted_hours} hours, and a build needs an estimated "
                f"{self._catalog.estimates.scratch_gb} GB and many cores",
                fix=f"Name a larger runner or your own, with `--runner {next(iter(small))}=LABEL`.",
            )
