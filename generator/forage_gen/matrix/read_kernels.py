"""Reading the `kernels` list."""

from yaml import MappingNode, Node

from forage_gen.matrix.document import Document, matching, one_of
from forage_gen.matrix.read_pins import REPO, nar_hash, revision
from forage_gen.matrix.spec import BuilderOverride, KernelEntry

_repo = matching(REPO, "it must be OWNER/NAME on GitHub", "Write huggingface/kernels.")
_variant = matching(
    r"[a-z][a-z0-9_-]*", "it is not a variant name", "Write it as the builder's own folder name."
)


def _override(doc: Document, node: Node | None) -> BuilderOverride | None:
    if node is None:
        return None
    required = {"repo": "huggingface/kernels", "rev": "<commit id>", "nar_hash": "sha256-..."}
    fields = doc.fields(node, "upstream", [*required, "variants"])
    for key, example in required.items():
        if key not in fields:
            doc.missing(node, "upstream", key, "it pins the builder", example)
    variants = (doc.value(item, "variants", _variant) for item in doc.items(fields.get("variants")))
    return BuilderOverride(
        repo=doc.get(fields.get("repo"), "repo", _repo) or "",
        rev=doc.get(fields.get("rev"), "rev", revision) or "",
        nar_hash=doc.get(fields.get("nar_hash"), "nar_hash", nar_hash) or "",
        variants=tuple(variant for variant in variants if variant is not None),
        location=doc.place(node),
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
            fields = doc.fields(item, "kernels", ("path", "builder", "upstream"))
            if "path" not in fields:
                doc.missing(item, "kernels", "path", "it names the kernel's folder", "kernels/relu")
        path = doc.value(fields.get("path"), "kernels", folder)
        builder = doc.get(
            fields.get("builder"), "builder", one_of(("forage", "upstream"), "builder")
        )
        override = _override(doc, fields.get("upstream"))
        if path:
            entries.append(KernelEntry(path.value, builder == "upstream", override, path.location))
    return tuple(entries)
