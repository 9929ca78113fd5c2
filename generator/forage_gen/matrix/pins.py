"""Reading the user's own nixpkgs pins."""

from collections.abc import Callable
from typing import Any

from yaml import Node

from forage_gen.base.suggestions import BadValue
from forage_gen.base.yaml_reader import YamlReader
from forage_gen.compat.fact_formats import (
    NAR_HASH,
    REV,
    TORCH_VERSION,
    Gfx,
    NarHash,
    PinName,
    Revision,
    TorchVersion,
)
from forage_gen.compat.facts import Pin
from forage_gen.compat.pin_url import PinUrl
from forage_gen.matrix.axes import AxisParser
from forage_gen.matrix.keys import BOOLEAN, TEXT, Key, Many, Scalar


def _parser(annotation: Any, fix: str = "") -> Callable[[str], Any]:
    """The catalog's parser of this type, with advice that suits matrix.yaml."""

    def parse(text: str) -> Any:
        from forage_gen.catalog.decoding import structure

        try:
            return structure(text, annotation)
        except BadValue as bad:
            raise BadValue(bad.constraint, fix or bad.fix) from None

    return parse


revision = _parser(Revision, "Write all 40 digits, in lower case.")
nar_hash = _parser(NarHash, "`nix flake prefetch github:OWNER/REPO/REV` prints it.")
pin_name = _parser(PinName)
_SCALARS = {
    "follows": str,
    "url": _parser(
        PinUrl, "Write it as in `github:OWNER/REPO` or `git+https://HOST/PATH?ref=BRANCH`."
    ),
    "rev": revision,
    "nar_hash": nar_hash,
    "last_modified": _parser(
        int, "`git show -s --format=%ct REV` prints these seconds since 1970."
    ),
    "torch": _parser(TorchVersion),
    "measured": _parser(bool),
}

PIN_KEYS = {
    "follows": Key("The flake reference that `pin update` locks again."),
    "url": Key("Where the revision is fetched from, unless that is github:NixOS/nixpkgs."),
    "rev": Key("The nixpkgs commit.", Scalar(REV), "<commit id>"),
    "nar_hash": Key(
        "The hash of its files: `narHash` in `nix flake metadata --json`.",
        Scalar(NAR_HASH),
        "sha256-...",
    ),
    "last_modified": Key(
        "Its time, in seconds since 1970, which lets Nix skip a download that it has.",
        Scalar("[0-9]{1,12}"),
    ),
    "torch": Key("Its torch version.", Scalar(TORCH_VERSION), "2.9.1"),
    "cuda": Key("The CUDA versions that its torch can use.", Many(TEXT), "[12.8]"),
    "python": Key("The Python versions that its torch can use.", Many(TEXT), "[3.13]"),
    "rocm": Key(
        "Its one ROCm version. `pin update` measures it, and `gfx`, where they are absent.",
        Many(TEXT),
    ),
    "gfx": Key("The AMD targets that its torch can be built for.", Many(TEXT)),
    "measured": Key(
        "Whether Nix evaluated torch on each of those, as `pin add` does. The catalog's marks "
        "of broken toolkits then do not apply.",
        BOOLEAN,
    ),
    "overlays": Key("Your own files, each a Nix overlay of this nixpkgs.", Many(TEXT)),
}


def read_pins(doc: YamlReader, node: Node | None, spellings: AxisParser) -> dict[str, Pin]:
    """The pins by name. One with errors is there too, so that its uses are not reported as well."""
    pins = {}
    for name, (key, entry) in doc.pairs(node, "pins").items():
        doc.value(key, "pins", pin_name, verbatim=True)
        where = f"pins.{name}"
        fields = doc.fields(entry, where, PIN_KEYS)
        for field, declared in PIN_KEYS.items():
            if declared.required and field not in fields:
                doc.missing(key, where, field, "every pin needs it", declared.required)
        values: dict[str, Any] = {"rev": "", "nar_hash": "", "torch": "0.0"}
        for field, parse in _SCALARS.items():
            if found := doc.value(fields.get(field), field, parse):
                values[field] = found.value
        if len(rocm := doc.values(fields.get("rocm"), "rocm", spellings.rocm)) > 1:
            doc.wrong_shape(fields["rocm"], "rocm", "one version", "Keep that of `rocmPackages`.")
        pins[name] = Pin(
            rocm=rocm,
            gfx=doc.values(fields.get("gfx"), "gfx", _parser(Gfx)),
            name=name,
            cuda=tuple(sorted(doc.values(fields.get("cuda"), "cuda", spellings.any_cuda))),
            python=tuple(sorted(doc.values(fields.get("python"), "python", spellings.python))),
            overlays=doc.values(fields.get("overlays"), "overlays", doc.project_path),
            **values,
        )
    return pins
