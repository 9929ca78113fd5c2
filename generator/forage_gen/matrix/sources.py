"""Reading another source for torch or a package, and patches."""

import re
from collections.abc import Mapping

from yaml import MappingNode, Node

from forage_gen.base.suggestions import BadValue, nearest, one_of
from forage_gen.base.yaml_reader import Located, boolean, is_null, matching
from forage_gen.compat.fact_formats import NAR_HASH
from forage_gen.compat.facts import Catalog
from forage_gen.matrix.keys import BOOLEAN, PATH, Either, Fields, Key, Many, Named, Scalar
from forage_gen.matrix.recipes import MatrixReader, Source
from forage_gen.matrix.spec import PREBUILT, SOURCES

SOURCE_KEYS = {
    "version": Key(
        "The release to build in place of the pin's. It is what is judged, locked and verified."
    ),
    "url": Key(
        "A public Git repository or an archive, if not the project's own repository. A "
        "package that the catalog lacks needs it."
    ),
    "rev": Key("The commit or tag, if not that of `version`."),
    "submodules": Key(
        "Whether to fetch Git's submodules too, by default as the project needs.", BOOLEAN
    ),
    "hash": Key("The hash of the files. `forage-gen source hash` writes it.", Scalar(NAR_HASH)),
}
SOURCE = Either(Scalar(choices=SOURCES), Fields(SOURCE_KEYS))
PATCHES = Either(Many(PATH), Named(Many(PATH)))

_ARCHIVE = re.compile(r".*\.(zip|tgz|tar(\.(gz|xz|bz2|zst))?)")
_hash = matching(
    NAR_HASH,
    "it must be `sha256-` and 44 characters of base64",
    "Remove it, and run `forage-gen source hash`.",
)
_rev = matching(r"\w[\w./+-]*", "it is no commit or tag", "Write it as in `v2.10.0`.")
_attribute = matching(
    r"([A-Za-z]\w*\.)?[A-Za-z_][\w-]*",
    "it is no attribute of nixpkgs",
    "Write it as in `magma`, `cudaPackages.nccl` or `pythonPackages.sympy`.",
)


def _url(text: str) -> str:
    url = re.sub("^github:", "https://github.com/", text.removeprefix("git+")).rstrip("/")
    if re.match(r"\w+://[^/]*@|\w+@|ssh:", url):
        raise BadValue(
            "Nix fetches a source without your login, and the address goes into its store",
            "Use a public address, or keep your changes as `patches`.",
        )
    if not re.fullmatch(r"(https?|git|file)://[^\s#]+", url):
        raise BadValue("it is no address", "Write it as in `https://github.com/OWNER/REPO`.")
    if found := re.fullmatch(r"(https://github\.com/[^/]+/[^/]+)/(?:tree|commit)/(.+)", url):
        raise BadValue("it is a web page", f"Write `url: {found[1]}` and `rev: {found[2]}`.")
    return url.removesuffix(".git") if url.startswith("https://github.com/") else url


def _version(text: str, name: str, is_known: bool) -> str:
    version = text.removeprefix("v")
    if not re.fullmatch(
        r"[0-9]{1,2}\.[0-9]{1,2}([.a-z][0-9a-z.]*)?" if name == "torch" else r"[0-9][0-9a-z.]*",
        version,
    ):
        raise BadValue(
            "it is no version", "Write it as in `2.10.0`. A commit or tag goes in `rev`."
        )
    # The catalog's projects all tag their releases with three numbers.
    return f"{version}.0" if is_known and re.fullmatch(r"\d+\.\d+", version) else version


def read_source(
    doc: MatrixReader, node: Node, fields: Mapping[str, Node], name: str, catalog: Catalog
) -> Source | None:
    """The source that the SOURCE_KEYS among a map's fields describe, if there are any."""
    given = {key: fields[key] for key in SOURCE_KEYS if key in fields and not is_null(fields[key])}
    if not given:
        return None
    from forage_gen.compat.further_facts import PythonPackage

    row, before = catalog.packages.get(name) or PythonPackage(name=name), len(doc.problems)
    version = doc.get(
        given.get("version"), "version", lambda text: _version(text, name, name in catalog.packages)
    )
    url = doc.get(given.get("url"), "url", _url) or row.repository
    rev = doc.get(given.get("rev"), "rev", _rev)
    submodules = doc.get(given.get("submodules"), "submodules", boolean)
    digest = doc.get(given.get("hash"), "hash", _hash)
    if len(doc.problems) > before:
        return None
    if not url:
        why = "the catalog does not know where its source is"
        doc.missing(node, name, "url", why, "https://github.com/OWNER/REPO")
        return None
    if _ARCHIVE.fullmatch(url):
        rev, submodules = None, False
    elif not (rev := rev or (version and row.tag.replace("VERSION", version))):
        doc.missing(node, name, "version", "it says what to fetch", "X.Y.Z", "a `rev`")
        return None
    source = Source(version, url, rev, digest, row.submodules if submodules is None else submodules)
    doc.sources.append(Located(source, name, doc.place(node)))
    if digest is None:
        doc.report(
            node,
            "source-hash-missing",
            name,
            f"no `hash` for {name} {version or rev or url}",
            "Nix fetches only what it can check",
            "Run `forage-gen source hash`, which fetches it and writes the hash here.",
        )
    return source


def read_torch_source(doc: MatrixReader, node: Node, catalog: Catalog) -> str | Source | None:
    if isinstance(node, MappingNode):
        doc.needs_recipe(2, node, "a `source` of your own")
        return read_source(doc, node, doc.fields(node, "source", SOURCE_KEYS), "torch", catalog)

    def named(text: str) -> str:
        if re.match("v?[0-9]", text):
            raise BadValue("a version goes in a map", f"Write `source: {{version: {text}}}`.")
        return one_of(SOURCES, "source")(text)

    source = doc.get(node, "source", named)
    if source == PREBUILT:
        doc.needs_recipe(2, node, "`source: prebuilt`")
    return source


def read_patch_files(doc: MatrixReader, node: Node | None) -> tuple[str, ...]:
    return doc.values(node, "patches", doc.project_path)


def read_patches(doc: MatrixReader, node: Node, catalog: Catalog) -> dict[str, tuple[str, ...]]:
    """The files by attribute of nixpkgs. A plain list is torch's."""

    def attribute(text: str) -> str:
        if text != "torch" and text in catalog.packages:
            raise BadValue("it is built on torch", f"Put its `patches` under `packages.{text}`.")
        return row.attribute if (row := catalog.dependencies.get(text)) else _attribute(text)

    if not isinstance(node, MappingNode):
        return {"torch": read_patch_files(doc, node)}
    pairs = doc.pairs(node, "patches").values()
    known = ("torch", *catalog.dependencies)
    for key, _ in pairs:
        near = None if key.value in catalog.packages else nearest(key.value, known, cutoff=0.75)
        if near not in (None, key.value):
            doc.report(
                key,
                "patch-target-doubtful",
                "patches",
                f"`{key.value}` in `patches`",
                "nixpkgs may have no such attribute",
                f"Did you mean `{near}`? `forage-gen check --nix` tells for certain.",
                "warning",
            )
    found = ((doc.get(key, "patches", attribute), read_patch_files(doc, v)) for key, v in pairs)
    return {name: files for name, files in found if name}
