"""Turning the bundled YAML into the engine's records."""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib import resources
from typing import Any

import yaml

from forage_gen.compat.capability import Capability
from forage_gen.compat.facts import (
    Blas,
    Catalog,
    Estimates,
    Gpu,
    Isa,
    Pin,
    Target,
    Toolkit,
    TorchRelease,
)
from forage_gen.compat.versions import Minor

Row = Mapping[str, Any]


def read_data(name: str) -> Any:
    """The parsed content of `data/NAME.yaml`."""
    text = (resources.files("forage_gen.catalog") / "data" / f"{name}.yaml").read_text("utf-8")
    return yaml.load(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def provenance(row: Row) -> dict[str, Any]:
    """The arguments that every Fact takes."""
    return {"source": tuple(row["source"]), "inferred": frozenset(row.get("inferred", ()))}


def _minors(texts: Iterable[str]) -> tuple[Minor, ...]:
    return tuple(map(Minor.parse, texts))


def _optional_minor(text: str | None) -> Minor | None:
    return Minor.parse(text) if text else None


def _toolkit(version: str, row: Row) -> Toolkit:
    return Toolkit(
        version=Minor.parse(version),
        targets=frozenset(map(Capability.parse, row["targets"])),
        min_driver=row["min_driver"],
        native_driver=row["native_driver"],
        gcc_max=row["gcc_max"],
        **provenance(row),
    )


def _target(name: str, row: Row) -> Target:
    return Target(
        capability=Capability.parse(name),
        architecture=row.get("architecture"),
        jetson=row.get("jetson", False),
        tegra_libraries_until=_optional_minor(row.get("tegra_libraries_until")),
        arm_only=row.get("arm_only", False),
        min_driver=row.get("min_driver"),
        nixpkgs_min_cuda=_optional_minor(row.get("nixpkgs", {}).get("min")),
        nixpkgs_max_cuda=_optional_minor(row.get("nixpkgs", {}).get("max")),
        **provenance(row),
    )


def _gpu(name: str, row: Row) -> Gpu:
    return Gpu(
        name=name,
        also=tuple(row.get("also", ())),
        capability=Capability.parse(row["capability"]),
        arm_host=row.get("arm_host", False),
        **provenance(row),
    )


def _isa(rank: int, name: str, row: Row) -> Isa:
    return Isa(
        name=name,
        rank=rank,
        system=row["system"],
        flags=tuple(row["flags"]),
        features=tuple(row["features"]),
        runs_on=tuple(row["runs_on"]),
        gcc_min=row.get("gcc_min"),
        env=tuple(row.get("env", {}).items()),
        onednn=row.get("onednn", True),
        **provenance(row),
    )


def _torch(version: str, row: Row) -> TorchRelease:
    python_min, python_max = _minors(row["python"])
    return TorchRelease(
        version=Minor.parse(version),
        python_min=python_min,
        python_max=python_max,
        cuda_min=Minor.parse(row["cuda_min"]),
        cuda_tested=_minors(row["cuda_tested"]),
        targets=frozenset(map(Capability.parse, row["targets"])),
        nixpkgs_broken_cuda=tuple(row.get("nixpkgs_broken_cuda", ())),
        nixpkgs_doubtful_cuda=tuple(row.get("nixpkgs_doubtful_cuda", ())),
        nixpkgs_failing_targets=frozenset(
            map(Capability.parse, row.get("nixpkgs_failing_targets", ()))
        ),
        **provenance(row),
    )


def pin_from_row(name: str, row: Row) -> Pin:
    """Read a pin as the catalog and forage.lock store it."""
    return Pin(
        name=name,
        rev=row["rev"],
        nar_hash=row["nar_hash"],
        last_modified=row.get("last_modified"),
        torch=row["torch"],
        cuda=_minors(row["cuda"]),
        python=_minors(row["python"]),
        doubtful_python=_minors(row.get("doubtful_python", ())),
        **provenance({"source": (), **row}),
    )


def _estimates(row: Row) -> Estimates:
    return Estimates(
        hours_cpu=tuple(row["hours"]["cpu"]),
        hours_one_gpu=tuple(row["hours"]["one_gpu"]),
        hours_several_gpus=tuple(row["hours"]["several_gpus"]),
        store_gb=tuple(row["store_gb"]),
        scratch_gb=row["scratch_gb"],
        **provenance(row),
    )


@cache
def load_catalog() -> Catalog:
    """The catalog that ships with this release."""
    recipes = read_data("recipes")
    toolkits = [_toolkit(*item) for item in read_data("toolkits").items()]
    targets = [_target(*item) for item in read_data("capabilities").items()]
    releases = [_torch(*item) for item in read_data("torch").items()]
    isas = [_isa(rank, *item) for rank, item in enumerate(read_data("isas").items())]
    return Catalog(
        version=recipes["version"],
        toolkits={toolkit.version: toolkit for toolkit in toolkits},
        capabilities={target.capability: target for target in targets},
        gpus=tuple(_gpu(*item) for item in read_data("gpus")["gpus"].items()),
        isas={isa.name: isa for isa in isas},
        torch={release.version: release for release in releases},
        pins={name: pin_from_row(name, row) for name, row in read_data("pins").items()},
        blas={
            name: Blas(name=name, system=row.get("system"), **provenance(row))
            for name, row in recipes["blas"].items()
        },
        default_pin=recipes["defaults"]["pin"],
        default_blas=recipes["defaults"]["blas"],
        legacy_gpus=tuple(map(Capability.parse, recipes["defaults"]["legacy_gpus"])),
        cudnn_min_capability=Capability.parse(recipes["cudnn"]["min_capability"]),
        cuda_libraries=tuple(recipes["cuda_libraries"]["attributes"]),
        cudnn_library=recipes["cuda_libraries"]["cudnn"],
        companions=tuple(recipes["companions"]["names"]),
        mps_system=recipes["mps"]["system"],
        reserved_env=recipes["reserved_env"]["names"],
        estimates=_estimates(recipes["estimates"]),
    )
