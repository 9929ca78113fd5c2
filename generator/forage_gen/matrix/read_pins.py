"""Reading the user's own nixpkgs pins."""

from yaml import Node

from forage_gen.compat.facts import Pin
from forage_gen.matrix.document import Document, matching
from forage_gen.matrix.spellings import Spellings

REV = r"[0-9a-f]{40}"
NAR_HASH = r"sha256-[A-Za-z0-9+/]{43}="
PIN_NAME = r"[A-Za-z0-9][A-Za-z0-9._+-]*"
REPO = r"[A-Za-z0-9][A-Za-z0-9-]*/[A-Za-z0-9._-]+"
TORCH_VERSION = r"[0-9]{1,2}\.[0-9]{1,2}(\.[0-9]+)?"

revision = matching(REV, "it must be a whole commit id", "Write all 40 digits, in lower case.")
nar_hash = matching(
    NAR_HASH,
    "it must be `sha256-` and 44 characters of base64",
    "`nix flake prefetch github:OWNER/REPO/REV` prints it.",
)
_name = matching(
    PIN_NAME,
    "a pin's name holds letters, digits, `.`, `_`, `+` and `-`",
    "Rename it.",
)
_torch = matching(TORCH_VERSION, "it must be X.Y or X.Y.Z", "Write it as in `torch: 2.9.1`.")
_time = matching(
    r"[0-9]{1,12}", "it must be seconds since 1970", "`git show -s --format=%ct REV` prints it."
)

_REQUIRED = {
    "rev": "<commit id>",
    "nar_hash": "sha256-...",
    "torch": "2.9.1",
    "cuda": "[12.8]",
    "python": "[3.13]",
}


def read_pins(doc: Document, node: Node | None, spellings: Spellings) -> dict[str, Pin]:
    """A pin with errors is still returned, so that its uses are not reported as well."""
    pins = {}
    for name, (key, entry) in doc.pairs(node, "pins").items():
        doc.value(key, "pins", _name, verbatim=True)
        where = f"pins.{name}"
        fields = doc.fields(entry, where, [*_REQUIRED, "overlays", "last_modified"])
        time = doc.get(fields.get("last_modified"), "last_modified", _time)
        for missing in (required for required in _REQUIRED if required not in fields):
            doc.missing(key, where, missing, "every pin needs it", _REQUIRED[missing])
        pins[name] = Pin(
            name=name,
            rev=doc.get(fields.get("rev"), "rev", revision) or "",
            nar_hash=doc.get(fields.get("nar_hash"), "nar_hash", nar_hash) or "",
            torch=doc.get(fields.get("torch"), "torch", _torch) or "0.0",
            cuda=tuple(sorted(doc.values(fields.get("cuda"), "cuda", spellings.any_cuda))),
            python=tuple(sorted(doc.values(fields.get("python"), "python", spellings.python))),
            last_modified=int(time) if time else None,
            overlays=doc.values(fields.get("overlays"), "overlays", doc.project_path),
        )
    return pins
