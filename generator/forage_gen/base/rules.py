"""The table of all rules, for `explain`, the manual and the tests. Raising one needs no table.

Each file of topics/ has rows of `id: [severity, meaning, what to do]`. For the severity `either`,
the meaning says when it is which. The text is printed as it stands, so it has no links. A topic of
build.toml is named after the anchor in its problems' `docs_url`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import yaml


@dataclass(frozen=True)
class Rule:
    """A kind of problem. `topic` is the key of its group, and `title` that group's heading."""

    id: str
    severity: Literal["error", "warning", "either"]
    meaning: str
    fix: str
    topic: str
    title: str


@cache
def load_rules() -> Mapping[str, Rule]:
    """Every rule by its id, in the order of the files' numbers."""
    files = sorted(Path(__file__).with_name("topics").glob("*.yaml"))
    topics = {file.stem.partition("-")[2]: yaml.safe_load(file.read_bytes()) for file in files}
    return {
        id: Rule(id, severity, meaning, fix, topic, group["title"])
        for topic, group in topics.items()
        for id, (severity, meaning, fix) in group["rules"].items()
    }


def by_title(rules: Iterable[Rule]) -> dict[str, list[Rule]]:
    groups: dict[str, list[Rule]] = {}
    for rule in rules:
        groups.setdefault(rule.title, []).append(rule)
    return groups
