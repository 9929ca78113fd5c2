"""Container images of environments."""

import re
from dataclasses import replace

from forage_gen.base.nixlang import INHERIT, Import, NixPath
from forage_gen.compat.facts import Catalog
from forage_gen.plan.packages import Package, Section, given, short_digest
from forage_gen.plan.variants import Variant

_SECTION = Section("Images", ("Environment", "Image"))
_LONGEST_TAG = 128


def _reference(environment: str, variant: Variant) -> tuple[str, str]:
    """The repository and the tag, as far as registries allow them to be the names."""
    repository = re.sub("[-_]{2,}", "-", environment.lower()).rstrip("-_")
    tag = variant.derivation_name.removeprefix("pytorch-")
    if len(tag) > _LONGEST_TAG:
        digest = f"-{short_digest(tag)}"
        tag = tag[: _LONGEST_TAG - len(digest)] + digest
    return repository, tag


def _labels(variant: Variant, catalog: Catalog) -> dict[str, str]:
    cell, backend = variant.cell, variant.cell.backend
    values = {
        "backend": backend.kind,
        "python": cell.python,
        "torch": variant.source.version,
        "toolkit": cell.toolkit,
        "gpu-arch": ",".join(cell.gpu_arch.targets),
        "cpu-isa": cell.cpu_isa,
        "min-driver": cell.toolkit and backend.minimum_driver(cell.gpu_arch, cell.toolkit, catalog),
    }
    return {f"forage-gen.{key}": str(value) for key, value in given(values).items()}


def image_of(environment: Package, variant: Variant, catalog: Catalog) -> Package:
    name, derivation = (f"{n}-image" for n in (environment.name, environment.settings["name"]))
    repository, tag = _reference(str(environment.alias), variant)
    labels, reference = _labels(variant, catalog), f"{repository}:{tag}"
    return replace(
        environment,
        name=name,
        kind="image",
        alias=f"{environment.alias}-image",
        builder="image",
        settings={
            "environment": Import(NixPath(".", f"{environment.name}.nix"), {"nixpkgsSrc": INHERIT}),
            "name": derivation,
            "repository": repository,
            "tag": tag,
            "labels": labels,
        },
        built_on=(environment.name,),
        origin=environment.origin._replace(what=f"the image of {environment.origin.what}"),
        outputs=(),
        for_flox=False,
        record={
            **(environment.record or {}),
            "name": name,
            "kind": "image",
            "built_against": environment.name,
            "image": reference,
        },
        inputs={"name": derivation, "labels": " ".join(labels.values())},
        section=_SECTION,
        cells=(f"`{environment.name}`", f"`{reference}`"),
    )
