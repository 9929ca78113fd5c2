"""Reading `kernels`."""

from yaml import MappingNode, Node

from forage_gen.base.suggestions import one_of
from forage_gen.base.yaml_reader import matching
from forage_gen.catalog.kernel_builds import REPO, BuilderPin, kernel_backends
from forage_gen.compat.facts import NAR_HASH, REV
from forage_gen.matrix.keys import TEXT, Either, Fields, Key, Many, Scalar
from forage_gen.matrix.pins import nar_hash, revision
from forage_gen.matrix.recipes import MatrixReader
from forage_gen.matrix.spec import KernelEntry, UpstreamOptions

_BUILDERS = ("forage", "upstream")
_VARIANT = r"[a-z][a-z0-9_-]*"
_UPSTREAM_KEYS = {
    "repo": Key("The builder's repository on GitHub. Needs `rev` and `nar_hash`.", Scalar(REPO)),
    "rev": Key("The builder's commit.", Scalar(REV)),
    "nar_hash": Key("The NAR hash of that commit.", Scalar(NAR_HASH)),
    "variants": Key("Exactly the variants to build.", Many(Scalar(_VARIANT))),
    "arguments": Key("A Nix file with more arguments for the builder."),
}
_KERNEL_KEYS = {
    "path": Key("The folder that holds build.toml.", required="kernels/relu"),
    "backends": Key(
        "Build only these of the kernel's backends.",
        Many(Scalar(hints=lambda _: kernel_backends())),
    ),
    "builder": Key("Who builds it: forage-gen, or Hugging Face.", Scalar(choices=_BUILDERS)),
    "upstream": Key("Settings for Hugging Face's builder.", Fields(_UPSTREAM_KEYS)),
}
KERNELS = Many(Either(TEXT, Fields(_KERNEL_KEYS)))

_repo = matching(REPO, "it must be OWNER/NAME on GitHub", "Write huggingface/kernels.")
_variant = matching(
    _VARIANT, "it is not a variant name", "Write it as the builder's own folder name."
)


_PIN = {"repo": "huggingface/kernels", "rev": "<commit id>", "nar_hash": "sha256-..."}


def _upstream(doc: MatrixReader, node: Node | None) -> UpstreamOptions:

    fields = doc.fields(node, "upstream", _UPSTREAM_KEYS)
    pin = None
    if fields.keys() & _PIN:
        for key in (key for key in _PIN if key not in fields):
            doc.missing(node, "upstream", key, "it pins the builder", _PIN[key])
        pin = BuilderPin(
            doc.get(fields.get("repo"), "repo", _repo) or "",
            doc.get(fields.get("rev"), "rev", revision) or "",
            doc.get(fields.get("nar_hash"), "nar_hash", nar_hash) or "",
        )
    variants = (doc.value(item, "variants", _variant) for item in doc.items(fields.get("variants")))
    return UpstreamOptions(
        pin=pin,
        variants=tuple(variant for variant in variants if variant is not None),
        arguments=doc.get(fields.get("arguments"), "arguments", doc.project_path),
    )


def read_kernels(doc: MatrixReader, node: Node | None) -> tuple[KernelEntry, ...]:
    def folder(text: str) -> str:
        if text.rpartition("/")[2] == "build.toml":
            text = text.removesuffix("build.toml")
        return doc.project_path(text or ".", folder=True)

    entries = []
    for item in doc.items(node):
        fields = {"path": item}
        if isinstance(item, MappingNode):
            fields = doc.fields(item, "kernels", _KERNEL_KEYS)
            if "path" not in fields:
                doc.missing(item, "kernels", "path", "it names the kernel's folder", "kernels/relu")
        path = doc.value(fields.get("path"), "kernels", folder)
        builder = doc.get(fields.get("builder"), "builder", one_of(_BUILDERS, "builder"))
        backends = doc.values(
            fields.get("backends"), "backends", one_of(kernel_backends(), "backend")
        )
        upstream = _upstream(doc, fields.get("upstream"))
        if path:
            entries.append(
                KernelEntry(path.value, backends, builder == "upstream", upstream, path.location)
            )
    return tuple(entries)
