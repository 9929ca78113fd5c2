"""Problems about a build.toml, each linked to its section of the manual."""

from dataclasses import dataclass

from forage_gen.compat.problems import Location, Problem, Severity


@dataclass(frozen=True)
class Topic:
    """A group of rules that share a section of docs/build-toml.md."""

    anchor: str

    def problem(
        self,
        severity: Severity,
        rule: str,
        at: Location,
        *,
        detected: str,
        constraint: str,
        fix: str,
    ) -> Problem:
        url = f"docs/build-toml.md#{self.anchor}"
        return Problem(rule, severity, "build.toml", constraint, detected, fix, url).at(at)


READING = Topic("reading-errors")
CHECKS = Topic("checks")
SOURCES = Topic("source-checks")
MIGRATION = Topic("refusals-and-notices")


def in_file_order(problems: list[Problem]) -> list[Problem]:
    return sorted(problems, key=lambda problem: (problem.line or 0, problem.column or 0))
