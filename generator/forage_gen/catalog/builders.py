"""Facts about the machines that builds are handed to."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from forage_gen.catalog.decoding import structure
from forage_gen.catalog.loading import read_data


@dataclass(frozen=True)
class StandardRunner:
    """GitHub's runner for one system. `labels` is a pattern."""

    hosted: str
    labels: str
    self_hosted: list[str]
    cpu_isa: str | None = None


@dataclass(frozen=True)
class BuilderFacts:
    torch_system_features: list[str]
    matrix_jobs: int
    hosted_hours: int
    self_hosted_hours: int
    queue_hours: int
    output_characters: int
    hosted_disk_gb: int
    runners: Mapping[str, StandardRunner]
    public_caches: list[str]


@cache
def load_builder_facts() -> BuilderFacts:
    data = read_data("builders")
    row = data["github_limits"] | {
        "torch_system_features": data["torch"]["system_features"],
        "hosted_disk_gb": data["github_runners"]["disk_gb"],
        "runners": data["github_runners"]["systems"],
        "public_caches": data["public_caches"]["hosts"],
    }
    facts: BuilderFacts = structure(row, BuilderFacts)
    return facts
