"""Reading `kernels`."""

import glob
import os
from collections.abc import Iterator

from yaml import MappingNode, Node

from forage_gen.base.suggestions import BadValue, one_of
from forage_gen.base.yaml_reader import boolean, matching
from forage_gen.compat.fact_formats import NAR_HASH, REPO, REV
from forage_gen.compat.facts import BuilderPin
from forage_gen.matrix.flags import memory_size
from forage_gen.matrix.keys import BOOLEAN, TEXT, Either, Fields, Key, Many, Scalar
from forage_gen.matrix.packages import PACKAGE_NAME
from forage_gen.matrix.pins import nar_hash, revision
from forage_gen.matrix.recipes import MatrixReader
from forage_gen.matrix.spec import KernelEntry, UpstreamOptions


def _backends() -> tuple[str, ...]:
    from forage_gen.catalog.kernel_builds import kernel_backends

    return kernel_backends()


_MANIFEST = "build.toml"
_BUILDERS = ("forage", "upstream")
_VARIANT = r"[a-z][a-z0-9_-]*"
_GAP = r"sm[0-9]{2,3}|gfx[0-9a-f]+|[0-9]+\.[0-9]+|(aarch64|x86_64)-(darwin|linux)"
_UPSTREAM_KEYS = {
    "repo": Key("The builder's repository on GitHub. Needs `rev` and `nar_hash`.", Scalar(REPO)),
    "rev": Key("The builder's commit.", Scalar(REV)),
    "nar_hash": Key("The NAR hash of that commit.", Scalar(NAR_HASH)),
    "variants": Key(
        "Exactly the variants to build, if not those that the pinned builder offers.",
        Many(Scalar(_VARIANT)),
    ),
    "arguments": Key(
        "A Nix file with more arguments for the builder, which does not read the kernel's "
        "flake.nix."
    ),
}
_KERNEL_KEYS = {
    "path": Key("The folder that holds build.toml, or a glob.", required="kernels/relu"),
    "backends": Key(
        "Build only these of the kernel's backends.",
        Many(Scalar(hints=lambda _: _backends())),
    ),
    "builder": Key("Who builds it: forage-gen, or Hugging Face.", Scalar(choices=_BUILDERS)),
    "upstream": Key("Settings for Hugging Face's builder.", Fields(_UPSTREAM_KEYS)),
    "accept_gaps": Key(
        "The SMs, gfx targets, systems and versions that it may lack without a warning.",
        Many(Scalar(_GAP)),
    ),
    "submodules": Key(
        "It is in a Git submodule, and is built with `nix build '.?submodules=1#NAME'`, which "
        "Flox and the generated workflow do not do.",
        BOOLEAN,
    ),
    "load_check": Key("Whether each build ends by importing it.", BOOLEAN, recipe=2),
    "test_packages": Key(
        "More of nixpkgs' Python packages for its tests and shells.", Many(PACKAGE_NAME), recipe=2
    ),
    "memory_per_job": Key(
        "What one of its compilers needs, by default 2G for the CPU, 4G for CUDA and 6G with "
        "CUTLASS.",
        recipe=2,
    ),
}
KERNELS = Many(Either(TEXT, Fields(_KERNEL_KEYS)))

_repo = matching(REPO, "it must be OWNER/NAME on GitHub", "Write huggingface/kernels.")
_variant = matching(
    _VARIANT, "it is not a variant name", "Write it as the builder's own folder name."
)
_gap = matching(
    _GAP,
    "it is no SM, gfx target, system or version",
    "Write it as in `sm100`, `aarch64-linux` or `12.6`.",
)
_package = matching(
    r"[A-Za-z_][A-Za-z0-9_-]*", "it is no name in nixpkgs' Python set", "Write it as in `einops`."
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


def _folders(doc: MatrixReader, text: str) -> tuple[list[str], bool]:
    """The folders that a path or a glob names, and whether it is a glob."""
    if text.rpartition("/")[2] == _MANIFEST:
        text = text.removesuffix(_MANIFEST)
    root = doc.path.parent
    if glob.escape(text) == text or os.path.lexists(root / text):
        return [doc.project_path(text or ".", folder=True)], False
    found = glob.glob(os.path.join(text, _MANIFEST), root_dir=root, recursive=True)
    if not found:
        raise BadValue(
            f"no folder that it matches holds a {_MANIFEST}",
            f"Patterns start at the folder of {doc.path.name}, as in `kernels/*`.",
        )
    return sorted({doc.project_path(os.path.dirname(f) or ".", folder=True) for f in found}), True


def _entries(doc: MatrixReader, item: Node) -> Iterator[KernelEntry]:
    fields = {"path": item}
    if isinstance(item, MappingNode):
        fields = doc.fields(item, "kernels", _KERNEL_KEYS)
        if "path" not in fields:
            doc.missing(item, "kernels", "path", "it names the kernel's folder", "kernels/relu")
    for key, value in fields.items():
        doc.needs_recipe(_KERNEL_KEYS[key].recipe, value, f"`{key}` in `kernels`")
    path = doc.value(fields.get("path"), "kernels", lambda text: _folders(doc, text))
    builder = doc.get(fields.get("builder"), "builder", one_of(_BUILDERS, "builder"))
    entry = KernelEntry(
        path="",
        backends=doc.values(fields.get("backends"), "backends", one_of(_backends(), "backend")),
        all_upstream=builder == "upstream",
        upstream=_upstream(doc, fields.get("upstream")),
        location=path.location if path else doc.place(item),
        accepted_gaps=doc.values(fields.get("accept_gaps"), "accept_gaps", _gap),
        load_check=doc.get(fields.get("load_check"), "load_check", boolean) is not False,
        test_packages=doc.values(fields.get("test_packages"), "test_packages", _package),
        memory_per_job=doc.get(fields.get("memory_per_job"), "memory_per_job", memory_size),
        submodules=bool(doc.get(fields.get("submodules"), "submodules", boolean)),
    )
    folders, is_glob = path.value if path else ([], False)
    for folder in folders:
        yield entry._replace(path=folder, from_glob=is_glob)


def read_kernels(doc: MatrixReader, node: Node | None) -> tuple[KernelEntry, ...]:
    """A folder's own entry wins over a glob, and an earlier glob over a later one."""
    found = [entry for item in doc.items(node) for entry in _entries(doc, item)]
    entries = [entry for entry in found if not entry.from_glob]
    for entry in found:
        if all(entry.path != other.path for other in entries):
            entries.append(entry)
    return tuple(entries)
