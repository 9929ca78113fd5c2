"""Reading the `kernels` list."""

from yaml import MappingNode, Node

from forage_gen.catalog.kernel_builds import BuilderPin
from forage_gen.kernels.facts import BACKENDS
from forage_gen.matrix.document import Document, matching, one_of
from forage_gen.matrix.read_pins import REPO, nar_hash, revision
from forage_gen.matrix.spec import KernelEntry, UpstreamOptions

_repo = matching(REPO, "it must be OWNER/NAME on GitHub", "Write huggingface/kernels.")
_variant = matching(
    r"[a-z][a-z0-9_-]*", "it is not a variant name", "Write it as the builder's own folder name."
)


_PIN = {"repo": "huggingface/kernels", "rev": "<commit id>", "nar_hash": "sha256-..."}


def _upstream(doc: Document, node: Node | None) -> UpstreamOptions:
    fields = doc.fields(node, "upstream", [*_PIN, "variants", "arguments"])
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


def read_kernels(doc: Document, node: Node | None) -> tuple[KernelEntry, ...]:
    def folder(text: str) -> str:
        if text.rpartition("/")[2] == "build.toml":
            text = text.removesuffix("build.toml")
        return doc.project_path(text or ".", folder=True)

    entries = []
    for item in doc.items(node):
        fields = {"path": item}
        if isinstance(item, MappingNode):
            fields = doc.fields(item, "kernels", ("path", "backends", "builder", "upstream"))
            if "path" not in fields:
                doc.missing(item, "kernels", "path", "it names the kernel's folder", "kernels/relu")
        path = doc.value(fields.get("path"), "kernels", folder)
        builder = doc.get(
            fields.get("builder"), "builder", one_of(("forage", "upstream"), "builder")
        )
        backends = doc.values(fields.get("backends"), "backends", one_of(BACKENDS, "backend"))
        upstream = _upstream(doc, fields.get("upstream"))
        if path:
            entries.append(
                KernelEntry(path.value, backends, builder == "upstream", upstream, path.location)
            )
    return tuple(entries)
